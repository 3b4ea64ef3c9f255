//! `loupec run`.

use std::ffi::OsString;

use clap::Args;
use loupec_system::{is_watched, stdin, stdout};

use super::arguments::{FileArguments, ResourceArguments};
use super::catalog::Catalog;
use super::session::Session;
use super::terminal::tell;
use crate::columns::table;
use crate::{Error, RunOptions, Statistics};

#[derive(Args, Debug)]
#[command(next_help_heading = "Running")]
pub(super) struct Arguments {
    /// Use the IR interpreter in place of machine code
    #[arg(long)]
    interpret: bool,
    /// Interpret, then show the executed operations, estimated cycles and simulated cache misses
    #[arg(long)]
    stats: bool,
    /// Stop once the machine code exists
    #[arg(long, conflicts_with_all = ["interpret", "stats"])]
    no_run: bool,
    #[command(flatten)]
    resources: ResourceArguments,
    #[command(flatten)]
    input: FileArguments,
    /// After `--`, what the program's `main` gets in `argv`
    #[arg(value_name = "ARGUMENT", help_heading = None)]
    words: Vec<OsString>,
}

pub(super) fn main(arguments: &Arguments, catalog: &Catalog) -> Result<u8, Error> {
    let FileArguments { file, compile } = &arguments.input;
    // Clap could demand the `--` itself, but would then refuse `run -- FILE`.
    let typed = Vec::from_iter(loupec_system::arguments());
    let after_dashes = typed.iter().skip_while(|&word| word != "--").skip(1);
    if after_dashes.count() < arguments.words.len() {
        return Err(Error::Usage(
            "`run` takes one file; the program's own arguments go after `--`".into(),
        ));
    }
    compile.require_text("run")?;
    compile.require_program("run")?;
    let mut session = Session::new(compile, catalog)?;
    let program = session.compile_to_run(file)?;
    let (input, output) = (&mut stdin(), &mut stdout());
    let options = RunOptions {
        interprets: arguments.interpret,
        is_interactive: is_watched(),
        arguments: arguments.words.iter().map(|word| word.as_encoded_bytes().into()).collect(),
        ..arguments.resources.options()
    };
    if arguments.stats {
        let (status, statistics) =
            session.timed("run", || program.measure(&options, input, output));
        if statistics.operations > 0 {
            tell(&statistics_table(&statistics));
        }
        return Ok(status? as u8);
    }
    let prepared = match arguments.interpret {
        true => program.prepare(&options)?,
        false => session.timed("machine code", || program.prepare(&options))?,
    };
    match arguments.no_run {
        true => Ok(0),
        false => Ok(session.timed("run", || prepared.run(input, output))? as u8),
    }
}

fn statistics_table(statistics: &Statistics) -> String {
    let Statistics { kinds, operations, cycles, misses, miss_cycles, .. } = statistics;
    let row =
        |name: &str, count: &str, cycles: u64| vec![name.into(), count.into(), cycles.to_string()];
    let mut rows: Vec<_> =
        kinds.iter().map(|(kind, count, cycles)| row(kind, &count.to_string(), *cycles)).collect();
    rows.extend([
        row("all operations", &operations.to_string(), cycles - miss_cycles.iter().sum::<u64>()),
        row("L1 misses", &misses[0].to_string(), miss_cycles[0]),
        row("L2 misses", &misses[1].to_string(), miss_cycles[1]),
        row("estimated cycles", "", *cycles),
    ]);
    table(&["kind", "count", "cycles"], &rows)
}
