//! `loupec report`: the whole compilation as one page of HTML that works offline.
//!
//! This side gathers the facts as JSON, and the script in `page/` draws them. `page/src/data.js`
//! describes the JSON.

mod history;
mod nests;
mod page;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use clap::Args;
use loupec_backend::{ListingLine, MachineCode};
use loupec_ir::Function;
use same_file::Handle;
use serde_json::{Value, json};

use self::history::History;
use super::arguments::{FileArguments, ResourceArguments};
use super::catalog::Catalog;
use super::dump::Selection;
use super::score::Score;
use super::session::{Session, companion, warn};
use super::terminal::print;
use super::{explain, save};
use crate::{Error, Options, Program, RunOptions};

#[derive(Args, Debug)]
pub(super) struct Arguments {
    /// The page to write [default: standard output]
    #[arg(short, long, value_name = "OUT.html")]
    output: Option<PathBuf>,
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
    let input = if arguments.run { companion(file, "in")? } else { None };
    let cost = |program: &Program| {
        arguments.run.then(|| cost(program, arguments, input.as_deref())).transpose()
    };

    let nests = nests::of(program.module(), session.selection)?;
    let mut history = History::new(session.selection);
    let (step, _) = history.record(program.module());
    let mut stages = vec![json!({
        "pass": "front end",
        "changed": true,
        "step": step,
        "remarks": [],
        "cost": cost(&program)?,
    })];
    let mut passes = BTreeMap::new();
    while let Some(pass) = program.next_pass() {
        let earlier_remarks = program.all_remarks().len();
        session.run_next_pass(&mut program)?;
        let (step, changed) = history.record(program.module());
        let remarks = program.all_remarks()[earlier_remarks..].iter();
        let remarks: Vec<_> = remarks
            .filter(|remark| session.selection.has_name(&remark.function))
            .map(explain::as_json)
            .collect();
        let cost = if changed { cost(&program)? } else { None };
        stages.push(json!({
            "pass": pass.name,
            "changed": changed,
            "step": step,
            "remarks": remarks,
            "cost": cost,
        }));
        passes.entry(pass.name).or_insert_with(
            || json!({ "summary": pass.summary, "html": page::markdown(pass.explanation) }),
        );
    }
    let source = program.source();
    let text = page::assemble(&json!({
        "file": source.name(),
        "source": if source.is_ir() { Vec::new() } else { source.text().lines().collect() },
        "options": options_of_program(&session.options),
        "passes": passes,
        "stages": stages,
        "lines": history.lines,
        "bodies": history.bodies,
        "machine": machine_code(&program, session.selection)?,
        "nests": nests,
    }));
    match &arguments.output {
        Some(path) => save::file(path, &text)
            .map_err(|cause| Error::io(format!("write {}", path.display()), cause)),
        None => print(&text),
    }
}

/// The options that decide what a nest's dependences are, for the commands that the page suggests.
fn options_of_program(options: &Options) -> Vec<String> {
    let definitions = options.definitions.iter().map(|(name, value)| format!("-D{name}={value}"));
    definitions.chain(options.liberties.words().map(|word| format!("--fp={word}"))).collect()
}

/// Whether `output` is the file that the program comes from, by whatever name.
fn is_source(output: &Path, source: &Path) -> bool {
    // Only regular files are opened to be compared, since opening a named pipe would block.
    let identity = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let source = if source == "-" { Handle::stdin().ok() } else { identity(source) };
    source.is_some() && source == identity(output)
}

/// The score of a run, and why it was cut short if it was.
fn cost(program: &Program, arguments: &Arguments, input: Option<&[u8]>) -> Result<Value, Error> {
    let options =
        RunOptions { maximum_operations: Some(arguments.steps), ..arguments.resources.options() };
    let (status, statistics) =
        program.measure(&options, &mut input.unwrap_or_default(), &mut io::sink());
    let stopped = match status {
        Ok(_) => None,
        Err(Error::Fault(diagnostic) | Error::Limit(diagnostic)) => Some(diagnostic.message),
        Err(other) => return Err(other),
    };
    Ok(json!({ "score": Score::of(&statistics), "stopped": stopped }))
}

fn machine_code(program: &Program, selection: Selection) -> Result<Vec<Value>, Error> {
    if !MachineCode::is_supported() {
        return Ok(Vec::new());
    }
    let entry = |(function, listing): (&Function, loupec_backend::Listing)| {
        let line = |line: &ListingLine| {
            history::Line::new(function, line.text.clone(), line.location, line.value)
        };
        let [clif, assembly] =
            [&listing.clif, &listing.assembly].map(|lines| Vec::from_iter(lines.iter().map(line)));
        json!({
            "name": function.name,
            "origin": function.source_name(),
            "clif": clif,
            "assembly": assembly,
        })
    };
    Ok(selection
        .functions(program.module())
        .zip(super::listing::listings(program, selection)?)
        .map(entry)
        .collect())
}
