//! `loupec check`: runs programs after every pass, and names the first pass that changes one.
//!
//! The pass under test may be a student's, and may crash or never end. So each file is examined
//! in a process of its own, which says what it is about to do before it does it.

mod examine;
mod group;
mod rules;
pub(super) mod worker;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use annotate_snippets::renderer::Style;
use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::examine::INTERPRETER_PATIENCE;
pub(super) use self::examine::examine;
use super::FAILURE;
use super::arguments::{CompileArguments, Format, ResourceArguments};
use super::catalog::Catalog;
use super::dump::colored;
use super::session::Session;
use super::terminal::{print, print_json, print_styled, progress_bar, text_cell};
use crate::score::Score;
use crate::style::{BAD, BOLD, DOUBTFUL, GOOD, styled};
use crate::{Error, PassFault, RunOptions};

/// How long one run of a program may take, unless `--timeout` says otherwise.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

const HEADING: &str = "verdict      cycles before cycles after  file";

#[derive(Args, Debug)]
pub(super) struct Arguments {
    /// Programs, or folders to search for them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    resources: ResourceArguments,
    #[command(flatten)]
    compile: CompileArguments,
}

/// What each run of a program may use.
pub(super) fn limits(resources: &ResourceArguments) -> RunOptions {
    let mut limits = resources.options();
    limits.timeout.get_or_insert(DEFAULT_TIMEOUT);
    limits
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Verdict {
    Correct,
    /// A limit was reached, or the options allow the behaviour to change.
    Inconclusive,
    WrongOutput,
    InvalidIr,
    Crash,
    /// A pass did not end.
    TimeOut,
    /// The file cannot be read or compiled.
    Error,
}

impl Verdict {
    /// The verdict on a pass that ended with `error`, if the pass is to blame.
    fn of_pass(error: &Error) -> Option<Self> {
        match error {
            Error::InvalidIr { .. } | Error::Pass(PassFault::NotIr, _) => Some(Self::InvalidIr),
            Error::Pass(PassFault::Crash, _) => Some(Self::Crash),
            Error::Pass(PassFault::TimeOut, _) => Some(Self::TimeOut),
            _ => None,
        }
    }

    fn is_failure(self) -> bool {
        !matches!(self, Self::Correct | Self::Inconclusive)
    }

    pub fn appearance(self) -> (&'static str, Style) {
        match self {
            Self::Correct => ("correct", GOOD),
            Self::Inconclusive => ("inconclusive", DOUBTFUL),
            Self::WrongOutput => ("wrong-output", BAD),
            Self::InvalidIr => ("invalid-ir", BAD),
            Self::Crash => ("crash", BAD),
            Self::TimeOut => ("time-out", BAD),
            Self::Error => ("error", BAD),
        }
    }
}

/// What became of one file.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Finding {
    pub verdict: Verdict,
    /// The pass that the verdict is about.
    pass: Option<String>,
    pub message: String,
    /// What that pass did to the IR.
    diff: Option<String>,
    /// The score before the first pass of the user's own or, without one, before any pass.
    before: Option<Score>,
    /// The score after all passes.
    pub after: Option<Score>,
}

impl Finding {
    pub fn new(verdict: Verdict, pass: Option<&str>, message: impl Into<String>) -> Self {
        let (pass, message) = (pass.map(str::to_owned), message.into());
        Self { verdict, pass, message, diff: None, before: None, after: None }
    }

    fn text(&self, file: &Path) -> String {
        let (word, style) = self.verdict.appearance();
        let verdict = styled(style.bold(), format_args!("{word:12}"));
        let [before, after] = [self.before, self.after]
            .map(|score| score.map_or("-".into(), |score| score.cycles.to_string()));
        let message = self.message.replace('\n', "\n    ");
        let heading = format!("{verdict} {before:>13} {after:>12}  {}: {message}", file.display());
        format!("{heading}\n{}", colored(self.diff.as_deref().unwrap_or_default()))
    }
}

#[derive(Serialize)]
struct Row {
    file: String,
    #[serde(flatten)]
    finding: Finding,
}

pub(super) fn main(arguments: &Arguments, catalog: &Catalog) -> Result<u8, Error> {
    arguments.compile.require_program("check")?;
    let session = Session::new(&arguments.compile, catalog)?;
    let format = arguments.compile.format("check", &[Format::Json, Format::Csv])?;
    let limits = limits(&arguments.resources);
    if let Some(file) = worker::assignment() {
        return worker::work(|| examine(&file, session, &limits, INTERPRETER_PATIENCE)).map(|()| 0);
    }
    let mut rows = Vec::new();
    let (files, is_text) = (programs(&arguments.files)?, format == Format::Text);
    if is_text {
        print_styled(&(styled(BOLD, HEADING) + "\n"))?;
    }
    let progress = progress_bar(files.len());
    for file in files {
        progress.set_message(file.display().to_string());
        let finding = worker::supervise(&file, None, &limits)?;
        if is_text {
            progress.suspend(|| print_styled(&finding.text(&file)))?;
        }
        progress.inc(1);
        rows.push(Row { file: file.display().to_string(), finding });
    }
    progress.finish_and_clear();
    let count =
        |test: fn(Verdict) -> bool| rows.iter().filter(|row| test(row.finding.verdict)).count();
    let (correct, failed) =
        (count(|verdict| verdict == Verdict::Correct), count(Verdict::is_failure));
    let inconclusive = rows.len() - correct - failed;
    match format {
        Format::Json => print_json(&json!({ "files": rows }))?,
        Format::Csv => print(&spreadsheet(&rows).expect("memory takes any text"))?,
        _ if rows.len() == 1 => {}
        _ => {
            print(&format!("\n{correct} correct, {inconclusive} inconclusive, {failed} failed\n"))?
        }
    }
    Ok(if failed == 0 { 0 } else { FAILURE })
}

/// A row for each file, with all but the diff.
fn spreadsheet(rows: &[Row]) -> Result<String, Box<dyn std::error::Error>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    let scores =
        ["before", "after"].map(|when| Score::COLUMNS.map(|column| format!("{column}_{when}")));
    writer.serialize((["file", "verdict", "pass"], scores, "message"))?;
    for Row { file, finding: Finding { verdict, pass, message, before, after, .. } } in rows {
        let scores =
            [before, after].map(|score| score.map_or([None; 4], |score| score.columns().map(Some)));
        let pass = pass.as_deref().map(text_cell);
        writer.serialize((text_cell(file), verdict, pass, scores, text_cell(message)))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// The files that were named, with each folder replaced by the programs in and below it.
pub(super) fn programs(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut programs = Vec::new();
    for path in paths {
        let count = programs.len();
        if path.is_dir() {
            search(path, &mut programs)?;
        } else {
            programs.push(path.clone());
        }
        if programs.len() == count {
            return Err(Error::Usage(format!("{} has no .c, .sy or .ir file", path.display())));
        }
    }
    Ok(programs)
}

fn search(folder: &Path, programs: &mut Vec<PathBuf>) -> Result<(), Error> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries =
        entries.map_err(|cause| Error::io(format!("read {}", folder.display()), cause))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        // A link is not followed into a folder, for it may lead in a circle.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            search(&path, programs)?;
        } else if path.extension().is_some_and(|end| end == "c" || end == "sy" || end == "ir") {
            programs.push(path);
        }
    }
    Ok(())
}
