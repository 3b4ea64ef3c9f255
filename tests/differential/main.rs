//! Differential testing: random programs must behave alike however they are compiled and run.
//! `docs/testing.md` says how to use it.

mod commands;
mod gcc;
mod generate;
mod setup;
mod shrink;
mod trial;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs, io};

use clap::Parser;
use loupec::passes::PASSES;

use setup::{Engine, Setup};
use shrink::Shrinker;
use trial::{Failure, Trial};

/// The passes that change results on purpose, so that there is nothing to compare them with.
const EXEMPT: [&str; 1] = ["emulate-double"];

/// Compares every way of running random programs. Without options, it tries a quick slice.
#[derive(Parser)]
#[command(ignore_errors = true)]
struct Arguments {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many programs to try
    #[arg(long, default_value_t = 40)]
    programs: u64,
    /// Fail unless every pass has changed some program
    #[arg(long)]
    every_pass: bool,
    /// Stop after this many failures
    #[arg(long, default_value_t = 1)]
    failures: usize,
    /// The most seconds to spend on shrinking a failure
    #[arg(long, default_value_t = 120)]
    shrink_seconds: u64,
    /// Print the first seed's program, and run nothing
    #[arg(long)]
    print: bool,
    /// What `cargo test` filters tests by
    filter: Option<String>,
}

fn main() -> io::Result<ExitCode> {
    if env::var_os(commands::BUDGET).is_some() {
        return Ok(commands::serve());
    }
    if env::args().nth(1).as_deref() == Some(trial::WORKER) {
        trial::work();
    }
    let arguments = Arguments::parse();
    if arguments.print {
        print!("{}", generate::generate(arguments.from).text);
    }
    if arguments.print || arguments.filter.as_ref().is_some_and(|it| !"differential".contains(it)) {
        return Ok(ExitCode::SUCCESS);
    }
    let has_gcc = gcc::is_available();
    if !has_gcc {
        println!("There is no gcc 12 or later for x86-64 Linux, so nothing is compared with it.");
    }

    let passes = PASSES.iter().map(|pass| pass.name).filter(|name| !EXEMPT.contains(name));
    let mut counts: BTreeMap<_, u64> = passes.map(|name| (name.to_owned(), 0)).collect();
    let (mut programs, mut failures) = (0, 0);
    while programs < arguments.programs && failures < arguments.failures {
        let seed = arguments.from + programs;
        let trial = trial_for(seed, has_gcc);
        let report = trial.run()?;
        report.seen.into_iter().for_each(|what| *counts.entry(what).or_default() += 1);
        if let Some(failure) = report.failure {
            explain(seed, trial.text, failure, Duration::from_secs(arguments.shrink_seconds))?;
            failures += 1;
        }
        programs += 1;
    }

    println!("programs that each pass changed:");
    counts.iter().for_each(|(what, count)| println!("{count:8}  {what}"));
    println!("{programs} programs from seed {}, {failures} failed", arguments.from);
    let idle: Vec<_> = counts.iter().filter(|it| arguments.every_pass && *it.1 == 0).collect();
    idle.iter().for_each(|(pass, _)| println!("the pass `{pass}` never changed a program"));
    Ok(if failures == 0 && idle.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn trial_for(seed: u64, has_gcc: bool) -> Trial {
    let (program, mut random) = (generate::generate(seed), fastrand::Rng::with_seed(!seed));
    let mut setups = setup::setups(&mut random);
    if has_gcc && program.is_portable {
        setups.push(Setup::new([], &[Engine::Gcc]));
    }
    let commands = commands::some(&mut random).into_iter();
    setups.extend(commands.map(|words| Setup::new([], &[Engine::Command(words)])));
    Trial { text: setup::mark_a_nest(&program.text, &mut random), setups }
}

fn explain(seed: u64, text: String, failure: Failure, patience: Duration) -> io::Result<()> {
    println!("seed {seed} fails; shrinking it");
    let mut shrinker = Shrinker::new(text, failure, patience);
    shrinker.shrink()?;
    let Shrinker { text, failure, .. } = &shrinker;
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("seed-{seed}.c"));
    fs::write(&file, text)?;
    fs::write(file.with_extension("in"), generate::INPUT)?;
    println!("\n{text}\nseed {seed}: {:?}, in {}", failure.symptom, shrinker.culprit()?);
    println!("{}", failure.details);
    let (arguments, input) = (failure.setup.arguments(text, &file), file.with_extension("in"));
    println!("loupec {arguments} < {}\n", input.display());
    Ok(())
}
