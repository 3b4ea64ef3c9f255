//! The command line. Each command has a file, with its own arguments and a `main`.
//!
//! The playground runs it as WebAssembly, without the commands that are of no use in a browser.

#![cfg_attr(target_family = "wasm", allow(dead_code))]

mod analyze;
mod arguments;
mod assignments;
mod behaviour;
mod catalog;
#[cfg(not(target_family = "wasm"))]
mod check;
mod compare;
mod deps;
mod dump;
mod emit;
mod examples;
mod explain;
mod graphviz;
mod listing;
#[cfg(not(target_family = "wasm"))]
mod mark;
mod report;
mod run;
mod save;
mod session;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{ArgMatches, ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};
use loupec_passes::Pass;

use self::catalog::Catalog;
use self::terminal::tell;
use crate::style::{BAD, styled};
use crate::{Error, host};

/// A compile error, a refused transformation or a failed `check`.
const FAILURE: u8 = 1;
const WRONG_USAGE: u8 = 2;
const RUN_TIME_ERROR: u8 = 70;

/// An optimizing compiler for a small subset of C that you can look inside
#[derive(Debug, Parser)]
#[command(name = "loupec", version, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// When to use colour; NO_COLOR turns `auto` off
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Compile a program and run it
    Run(run::Arguments),
    /// Print one stage of the compilation
    Emit(emit::Arguments),
    /// Show on the source what each pass did and did not do, and why
    Explain(explain::Arguments),
    /// Print one analysis, such as dominators or liveness, as a table
    Analyze(analyze::Arguments),
    /// Write the whole compilation as one page of HTML
    Report(report::Arguments),
    /// List each loop nest's dependences, and judge a transformation
    Deps(deps::Arguments),
    /// Set two pipelines side by side: their IR, the remarks that differ, and their scores
    Compare(compare::Arguments),
    /// Run programs after every pass, and name the first pass that changes their behaviour
    #[cfg(not(target_family = "wasm"))]
    Check(check::Arguments),
    /// Mark a class's passes: is each correct, and how much of a reference's saving does it achieve?
    #[cfg(not(target_family = "wasm"))]
    Mark(mark::Arguments),
    /// List the assignments for `mark`, or write them out
    #[cfg(not(target_family = "wasm"))]
    Assignments(assignments::Arguments),
    /// List the passes, or explain one
    Passes(catalog::Arguments),
    /// List the example programs, or print one
    Examples(examples::Arguments),
    /// Print a script that teaches a shell to complete these commands
    #[cfg(not(target_family = "wasm"))]
    Completions { shell: clap_complete::Shell },
}

/// The whole `loupec` command, to which passes of your own can be added.
///
/// ```no_run
/// use loupec::passes::Pass;
///
/// static MINE: Pass = Pass::new("mine", "Changes nothing, so far", |_module, _context| false);
///
/// fn main() -> std::process::ExitCode {
///     loupec::CommandLine::new().with_pass(&MINE).main()
/// }
/// ```
#[derive(Debug, Default)]
pub struct CommandLine {
    catalog: Catalog,
}

impl CommandLine {
    /// The command with the built-in passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets `--passes` and the other options name `pass`. It hides any other of its name.
    pub fn with_pass(mut self, pass: &'static Pass) -> Self {
        self.catalog.0.push(pass);
        self
    }

    /// Does what the process's arguments say, and returns the status to exit with at once: the
    /// memory of the compilation is left for the exit to free.
    pub fn main(self) -> ExitCode {
        let matches = Arguments::command().try_get_matches_from(loupec_system::arguments());
        let parsed = matches.and_then(|it| Ok((Arguments::from_arg_matches(&it)?, it)));
        let (arguments, matches) = match parsed {
            Ok(parsed) => parsed,
            Err(answer) => return report_on_usage(&answer).into(),
        };
        let (_, typed) = matches.subcommand().expect("a command is required");
        match arguments.color {
            ColorChoice::Auto => {}
            ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        let status = host::with_large_stack(|| self.dispatch(&arguments.command, typed));
        status.unwrap_or_else(|error| report(&error)).into()
    }

    /// `typed` has the command's arguments as they were written.
    fn dispatch(&self, command: &Command, typed: &ArgMatches) -> Result<u8, Error> {
        let catalog = &self.catalog;
        match command {
            Command::Run(arguments) => return run::main(arguments, catalog),
            #[cfg(not(target_family = "wasm"))]
            Command::Check(arguments) => return check::main(arguments, catalog),
            Command::Emit(arguments) => emit::main(arguments, catalog)?,
            Command::Deps(arguments) => deps::main(arguments, catalog)?,
            Command::Analyze(arguments) => analyze::main(arguments, catalog)?,
            Command::Explain(arguments) => explain::main(arguments, catalog)?,
            Command::Report(arguments) => report::main(arguments, catalog)?,
            Command::Compare(arguments) => compare::main(arguments, typed, catalog)?,
            #[cfg(not(target_family = "wasm"))]
            Command::Mark(arguments) => mark::main(arguments, catalog)?,
            #[cfg(not(target_family = "wasm"))]
            Command::Assignments(arguments) => assignments::main(arguments)?,
            Command::Passes(arguments) => catalog::main(arguments, catalog)?,
            Command::Examples(arguments) => examples::main(arguments)?,
            #[cfg(not(target_family = "wasm"))]
            Command::Completions { shell } => print_completions(*shell)?,
        }
        Ok(0)
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<(), Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "loupec", &mut script);
    terminal::print(&String::from_utf8_lossy(&script))
}

/// Gives the help that was asked for, or says what is wrong with the arguments.
fn report_on_usage(answer: &clap::Error) -> u8 {
    let text = answer.render().ansi().to_string();
    if answer.use_stderr() {
        tell(&text);
        return WRONG_USAGE;
    }
    terminal::print_styled(&text).map_or_else(|error| report(&error), |()| 0)
}

/// Tells the user about `error`, and returns its exit status.
fn report(error: &Error) -> u8 {
    // A running program was stopped because its reader, such as `head`, has had all that it wants.
    if matches!(error, Error::Io { cause, .. } if cause.kind() == ErrorKind::BrokenPipe) {
        return 0;
    }
    let reports: Vec<_> = error.diagnostics().iter().map(|found| found.styled.as_str()).collect();
    match reports.is_empty() {
        true => tell(&format!("{}: {error}\n", styled(BAD.bold(), "error"))),
        false => tell(&(reports.join("\n\n") + "\n")),
    }
    match error {
        Error::Usage(_) => WRONG_USAGE,
        Error::Fault(_) | Error::Limit(_) => RUN_TIME_ERROR,
        Error::Refused(_)
        | Error::Io { .. }
        | Error::Compile(_)
        | Error::InvalidIr { .. }
        | Error::Pass(..) => FAILURE,
    }
}
