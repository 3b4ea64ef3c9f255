//! `loupec report`: the whole compilation as one page of HTML that works offline.

use std::path::{Path, PathBuf};

use clap::Args;
use same_file::Handle;

use super::arguments::{FileArguments, ResourceArguments};
use super::catalog::Catalog;
use super::save;
use super::session::{Session, companion, warn};
use super::terminal::print;
use crate::report::{Part, Report, Trial};
use crate::{Error, RunOptions};

#[derive(Args, Debug)]
pub(super) struct Arguments {
    /// The page to write [default: standard output]
    #[arg(short, long, value_name = "OUT.html")]
    output: Option<PathBuf>,
    /// Only these parts of the page [default: all]
    #[arg(long, value_name = "PART,...", value_delimiter = ',', conflicts_with = "run")]
    only: Vec<Part>,
    /// Interpret the program after each pass, with NAME.in as its input, and chart what it costs
    #[arg(long)]
    run: bool,
    /// Stop each of those runs after this many operations
    #[arg(long, value_name = "N", default_value_t = 20_000_000, requires = "run")]
    steps: u64,
    #[command(flatten)]
    resources: ResourceArguments,
    #[command(flatten)]
    input: FileArguments,
}

pub(super) fn main(arguments: &Arguments, catalog: &Catalog) -> Result<(), Error> {
    let FileArguments { file, compile } = &arguments.input;
    compile.require_text("report")?;
    if arguments.run {
        compile.require_program("report --run")?;
    }
    if let Some(output) = arguments.output.as_ref().filter(|output| is_source(output, file)) {
        return Err(Error::Usage(format!(
            "the page would overwrite the program {}",
            output.display()
        )));
    }
    let mut session = Session::new(compile, catalog)?;
    session.options.wants_remarks = true;
    let mut program = session.translate(file)?;
    warn(program.source_warnings());
    let trial = arguments.run.then(|| trial(arguments)).transpose()?;

    let parts = if arguments.only.is_empty() { &Part::ALL } else { &arguments.only[..] };
    let mut report = Report::start(&program, session.selection, parts, trial)?;
    if parts.contains(&Part::Passes) {
        while let Some(pass) = program.next_pass() {
            let has_changed = session.run_next_pass(&mut program)?;
            report.add_pass(pass, has_changed, &program)?;
        }
    } else if parts.contains(&Part::Machine) {
        session.optimize(&mut program)?;
    }
    warn(&program.pass_warnings());
    let text = report.finish(&program, &session.options)?;
    match &arguments.output {
        Some(path) => save::file(path, &text)
            .map_err(|cause| Error::io(format!("write {}", path.display()), cause)),
        None => print(&text),
    }
}

/// How `--run` runs the program.
fn trial(arguments: &Arguments) -> Result<Trial, Error> {
    let options = RunOptions {
        maximum_operations: Some(arguments.steps),
        is_quiet: true,
        ..arguments.resources.options()
    };
    let input = companion(&arguments.input.file, "in")?.unwrap_or_default();
    Ok(Trial { options, input })
}

/// Whether `output` is the file that the program comes from, by whatever name.
fn is_source(output: &Path, source: &Path) -> bool {
    // Only regular files are opened to be compared, since opening a named pipe would block.
    let identity = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let source = if source == "-" { Handle::stdin().ok() } else { identity(source) };
    source.is_some() && source == identity(output)
}
