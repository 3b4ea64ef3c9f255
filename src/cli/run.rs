//! `loupec run`.

use std::io;

use clap::Args;

use super::arguments::{FileArguments, ResourceArguments};
use super::catalog::Catalog;
use super::session::Session;
use crate::{Error, RunOptions};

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
}

pub(super) fn main(arguments: &Arguments, catalog: &Catalog) -> Result<u8, Error> {
    let FileArguments { file, compile } = &arguments.input;
    compile.require_text("run")?;
    let mut session = Session::new(compile, catalog)?;
    let program = session.compile(file)?;
    if arguments.stats || arguments.no_run {
        todo!("ask the back end for statistics, or for machine code alone");
    }
    let options = RunOptions { interprets: arguments.interpret, ..arguments.resources.options() };
    let status =
        session.timed("run", || program.run(&options, &mut io::stdin(), &mut io::stdout()));
    Ok(status? as u8)
}
