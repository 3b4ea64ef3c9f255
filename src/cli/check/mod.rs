//! `loupec check`: runs programs after every pass, and names the first pass that changes one.
//!
//! The pass under test may be a student's, and may crash or never end. So each file is examined
//! in a process of its own, which says what it is about to do before it does it.

mod behaviour;
mod examine;
mod worker;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use annotate_snippets::renderer::Style;
use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::FAILURE;
use super::arguments::{CompileArguments, Format, ResourceArguments};
use super::catalog::Catalog;
use super::dump::colored;
use super::terminal::{BAD, DOUBTFUL, GOOD, print, print_json, print_styled, styled};
use crate::{Error, RunOptions};

/// How long one run of a program may take, unless `--timeout` says otherwise.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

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

impl Arguments {
    fn timeout(&self) -> Duration {
        self.resources.options().timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    fn run_options(&self) -> RunOptions {
        RunOptions { timeout: Some(self.timeout()), ..self.resources.options() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Verdict {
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
    fn is_failure(self) -> bool {
        !matches!(self, Self::Correct | Self::Inconclusive)
    }

    fn appearance(self) -> (&'static str, Style) {
        match self {
            Self::Correct => ("correct", GOOD),
            Self::Inconclusive => ("inconclusive", DOUBTFUL),
            Self::WrongOutput => ("wrong output", BAD),
            Self::InvalidIr => ("invalid IR", BAD),
            Self::Crash => ("crash", BAD),
            Self::TimeOut => ("time-out", BAD),
            Self::Error => ("error", BAD),
        }
    }
}

/// What became of one file.
#[derive(Debug, Serialize, Deserialize)]
struct Finding {
    verdict: Verdict,
    /// The pass that the verdict is about.
    pass: Option<String>,
    message: String,
    /// What that pass did to the IR.
    diff: Option<String>,
}

impl Finding {
    fn new(verdict: Verdict, pass: Option<&str>, message: impl Into<String>) -> Self {
        Self { verdict, pass: pass.map(str::to_owned), message: message.into(), diff: None }
    }

    fn text(&self, file: &Path) -> String {
        let (word, style) = self.verdict.appearance();
        let verdict = styled(style.bold(), format_args!("{word:12}"));
        let heading =
            format!("{verdict} {}: {}", file.display(), self.message.replace('\n', "\n    "));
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
    arguments.compile.options(catalog)?.pipeline()?;
    if let Some(file) = worker::assignment() {
        return worker::work(&file, arguments, catalog).map(|()| 0);
    }
    let mut rows = Vec::new();
    for file in programs(&arguments.files)? {
        let finding = worker::supervise(&file, arguments.timeout())?;
        if arguments.compile.format == Format::Text {
            print_styled(&finding.text(&file))?;
        }
        rows.push(Row { file: file.display().to_string(), finding });
    }
    let count =
        |test: fn(Verdict) -> bool| rows.iter().filter(|row| test(row.finding.verdict)).count();
    let (correct, failed) =
        (count(|verdict| verdict == Verdict::Correct), count(Verdict::is_failure));
    let inconclusive = rows.len() - correct - failed;
    match arguments.compile.format {
        Format::Json => print_json(&json!({ "files": rows }))?,
        Format::Text if rows.len() == 1 => {}
        Format::Text => {
            print(&format!("\n{correct} correct, {inconclusive} inconclusive, {failed} failed\n"))?
        }
    }
    Ok(if failed == 0 { 0 } else { FAILURE })
}

/// The files that were named, with each folder replaced by the programs in and below it.
fn programs(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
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
