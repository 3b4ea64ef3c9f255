//! Races loupec against whichever C compilers are installed, and checks every output.
//! `docs/performance.md` has the method and the results.

mod chart;
mod racer;
mod table;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use racer::{Racer, loupec, peer};
use table::{Row, Table};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Races loupec against gcc, clang and Polly, and prints the times as Markdown.
#[derive(Parser)]
struct Arguments {
    /// Run only the races whose name, as in `loops/matmul`, contains this
    #[arg(default_value = "")]
    filter: String,
    /// How often to run each racer. The fastest run counts
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Draw the first race of loops into this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
    /// What `cargo bench` passes
    #[arg(long, hide = true)]
    bench: bool,
}

/// Some programs, and the ways of running them that are compared.
struct Race {
    name: &'static str,
    /// Files or folders in `benches/programs`.
    programs: &'static [&'static str],
    racers: Vec<Racer>,
}

fn races() -> Vec<Race> {
    let race = |name, programs, racers: &[Racer]| Race { name, programs, racers: racers.into() };
    let on_loops = [
        loupec(""),
        loupec("--threads 1"),
        loupec("--threads 1 --vector-bits 128"),
        loupec("--unchecked"),
        loupec("-O1"),
        peer("gcc -O2"),
        peer("gcc -O3"),
        peer("clang -O3"),
        peer("Polly"),
        peer("Polly, threads"),
    ];
    let on_scalars =
        [loupec(""), loupec("--unchecked"), peer("gcc -O2"), peer("gcc -O3"), peer("clang -O3")];
    let on_idioms = [loupec("--threads 1"), peer("gcc -O2"), peer("gcc -O3"), peer("clang -O3")];
    let on_pointers = [loupec(""), loupec("--threads 1"), peer("gcc -O3")];
    let levels = ["", "--threads 1", "-O1", "-O0"].map(loupec);
    let all = &["loops", "assorted", "idioms", "more-idioms", "scalar", "claims", "no-slower"];
    let compilers = [loupec(""), peer("gcc -O0"), peer("gcc -O2"), peer("clang -O3")];
    let against_gcc = |options| [loupec(options), peer("gcc -O2")];
    vec![
        race("loops", &["loops"], &on_loops),
        race("assorted", &["assorted"], &on_loops),
        race("idioms", &["idioms"], &on_idioms),
        race("more-idioms", &["more-idioms"], &on_idioms),
        race("scalar", &["scalar"], &on_scalars),
        race("pointers", &["loops/matmul.c", "loops/jacobi-2d.c", "pointers"], &on_pointers),
        race("levels", all, &levels),
        race("compile", &["loops", "scalar"], &compilers.map(Racer::compiling_only)),
        race("division", &["claims/invariant-division.c"], &against_gcc("--threads 1")),
        race("calls", &["claims/fibonacci.c"], &against_gcc("--disable tabulate")),
        race("partition", &["claims/chains.c"], &[loupec(""), loupec("--disable parallelize")]),
    ]
}

fn main() -> ExitCode {
    match run_all(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run_all(arguments: &Arguments) -> Result<()> {
    let mut tables = Vec::new();
    for race in races() {
        if let Some(table) = run(&race, arguments)? {
            println!("## {}\n\n{table}", race.name);
            tables.push(table);
        }
    }
    if tables.is_empty() {
        return Err(format!("no race has `{}` in its name", arguments.filter).into());
    }
    if let Some(file) = &arguments.chart {
        let picture = tables.iter().find_map(chart::draw);
        fs::write(file, picture.ok_or("the chart needs gcc, and `loops` or `assorted`")?)?;
    }
    Ok(())
}

/// The times of the race's programs that the filter lets through, if there are any.
fn run(race: &Race, arguments: &Arguments) -> Result<Option<Table>> {
    let program = |source: &Path| source.file_stem().unwrap_or_default().display().to_string();
    let mut sources = sources(race.programs)?;
    sources.retain(|it| format!("{}/{}", race.name, program(it)).contains(&arguments.filter));
    if sources.is_empty() {
        return Ok(None);
    }
    let (folder, mut table) = (tempfile::tempdir()?, Table { racers: vec![], rows: vec![] });
    for racer in &race.racers {
        match racer.is_usable(folder.path())? {
            true => table.racers.push(racer.clone()),
            false => eprintln!("`{}` cannot build a program here, and is left out", racer.name),
        }
    }
    for source in sources {
        eprintln!("{}/{}", race.name, program(&source));
        let times = fastest_times(&table.racers, &source, arguments.runs)?;
        table.rows.push(Row { program: program(&source), times });
    }
    Ok(Some(table))
}

fn sources(places: &[&str]) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for place in places {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs").join(place);
        let mut files = match fs::read_dir(&path) {
            Ok(entries) => entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?,
            Err(_) => vec![path],
        };
        files.retain(|file| file.extension().is_some_and(|end| end == "c"));
        files.sort();
        sources.extend(files);
    }
    Ok(sources)
}

/// The racers take turns, so that a slow spell of the machine falls on all of them.
fn fastest_times(racers: &[Racer], source: &Path, runs: usize) -> Result<Vec<Duration>> {
    let folder = tempfile::tempdir()?;
    let prepare = |(index, racer): (usize, &Racer)| {
        racer.prepare(source, &folder.path().join(index.to_string()))
    };
    let mut laps = racers.iter().enumerate().map(prepare).collect::<Result<Vec<_>>>()?;
    let mut fastest = vec![Duration::MAX; racers.len()];
    for _ in 0..runs.max(1) {
        for (lap, time) in laps.iter_mut().zip(&mut fastest) {
            *time = lap.time()?.min(*time);
        }
    }
    Ok(fastest)
}
