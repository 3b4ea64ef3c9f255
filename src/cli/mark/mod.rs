//! `loupec mark`: one table for a class's passes.
//!
//! Each pass goes through [`check`] on each program. Its *saving* is measured from the same pipeline
//! with a pass that changes nothing in its place, so it gets no credit for the work of the others.

mod sheet;
mod submission;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use loupec_passes::{CacheSizes, Pass};

use self::sheet::{Sheet, Standard};
use self::submission::{Submission, stage};
use super::arguments::{CompileArguments, Format, ResourceArguments};
use super::catalog::Catalog;
use super::check::{self, Finding, Verdict, examine, worker};
use super::session::Session;
use super::terminal::{note, print, print_json, print_styled, progress_bar};
use crate::Error;
use crate::external::ExternalPass;

/// What `--passes` calls the pass that is being marked.
const NAME: &str = "submission";

/// The environment variable that names a worker's pass. Without it, the pass is [`IDLE`].
const SCRIPT: &str = "LOUPEC_MARK_SCRIPT";

/// Programs for marking are small, and a class may have many a pass that prints for ever.
const OUTPUT_LIMIT: usize = 64 << 20;

/// Marks must not depend on whose machine gives them.
const DEFAULT_CACHES: CacheSizes = CacheSizes { first: 32 << 10, second: 1 << 20 };

/// Like any external pass it has the IR printed and read back, which later passes may notice.
static IDLE: Pass = Pass::new(NAME, "Changes nothing", |module, _| {
    *module = loupec_ir::parse(&module.to_string()).expect("printed IR parses");
    true
});

#[derive(Args, Debug)]
#[command(after_help = "Each pass runs as in `--passes ssa,submission`, unless `--passes` puts \
    `submission` among others.")]
pub(super) struct Arguments {
    /// A folder with a pass or a folder for each student; or a single pass
    submissions: PathBuf,
    /// A folder of programs, or a single one
    programs: PathBuf,
    /// The pass whose saving counts as 100%
    #[arg(long, value_name = "PASS")]
    reference: PathBuf,
    /// The file to run, where a student's folder has several [default: pass or main]
    #[arg(long, value_name = "NAME")]
    entry: Option<OsString>,
    /// The form of the IR that the passes read
    #[arg(long, value_name = "FORM", default_value = "json")]
    ir: Form,
    #[command(flatten)]
    resources: ResourceArguments,
    #[command(flatten)]
    compile: CompileArguments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Form {
    Json,
    Text,
}

pub(super) fn main(arguments: &Arguments, catalog: &Catalog) -> Result<(), Error> {
    arguments.compile.require_program("mark")?;
    let format = arguments.compile.format("mark", &[Format::Json, Format::Csv])?;
    if let Some(file) = worker::assignment() {
        let limits = check::limits(&arguments.resources);
        // Without a score there is no mark, so the interpreter has the whole timeout.
        return worker::work(|| {
            examine(&file, arguments.session(catalog)?, &limits, Duration::MAX)
        });
    }
    arguments.session(catalog)?;
    let programs = check::programs(std::slice::from_ref(&arguments.programs))?;
    let (class, strays) = submission::collect(&arguments.submissions, &arguments.programs)?;
    for stray in &strays {
        note(&format!(
            "{} is not a pass, so it is left out",
            sheet::shown(&stray.to_string_lossy())
        ));
    }
    let mut sheet = Sheet::new(arguments.standards(&programs)?, &strays);
    let progress = progress_bar(class.len());
    for Submission { student, path } in class {
        progress.set_message(sheet::shown(&student));
        let findings = match stage(&path, arguments.entry.as_deref()) {
            Ok(staged) => arguments.findings(&programs, Some(&staged.script))?,
            Err(reason) => {
                programs.iter().map(|_| Finding::new(Verdict::Error, None, &reason)).collect()
            }
        };
        sheet.add(student, findings);
        progress.inc(1);
    }
    progress.finish_and_clear();
    match format {
        Format::Json => print_json(&sheet),
        Format::Csv => print(&sheet.as_csv().expect("memory takes any text")),
        _ => print_styled(&sheet.as_text()),
    }
}

impl Arguments {
    /// How this process compiles, with its own pass in the place of [`NAME`].
    fn session(&self, catalog: &Catalog) -> Result<Session<'_>, Error> {
        let external = env::var_os(SCRIPT).map(|script| self.external_pass(script.as_ref()));
        let external = external.transpose()?;
        let pass = external.as_ref().map_or(&IDLE, |external| external.stand_in);
        let mut session = Session::new(&self.compile, &catalog.with([pass].into_iter()))?;
        let options = &mut session.options;
        if !self.compile.chooses_passes() {
            options.passes = Some(vec![catalog.find("ssa")?, pass]);
        }
        if !options.pipeline().into_iter().any(|other| std::ptr::eq(other, pass)) {
            return Err(Error::Usage(format!(
                "`--passes` must say where the students' pass runs, as in `--passes ssa,{NAME},dce`"
            )));
        }
        options.external_passes.extend(external);
        options.caches.get_or_insert(DEFAULT_CACHES);
        Ok(session)
    }

    fn external_pass(&self, script: &Path) -> Result<ExternalPass, Error> {
        let words = submission::command(script);
        let words =
            words.ok_or_else(|| Error::Usage("the pass has removed its own file".into()))?;
        let mut pass = ExternalPass::new(NAME, words, self.ir == Form::Json);
        (pass.folder, pass.is_quiet) = (script.parent().map(Path::to_owned), true);
        pass.output_limit = OUTPUT_LIMIT;
        Ok(pass)
    }

    /// What each program costs with a pass that does nothing, and with the reference.
    fn standards(&self, programs: &[PathBuf]) -> Result<Vec<Standard>, Error> {
        let reference = stage(&self.reference, self.entry.as_deref())
            .map_err(|reason| Error::Usage(format!("the reference cannot run: {reason}")))?;
        let idle = self.findings(programs, None)?;
        require_correct(programs, &idle, "no pass can be marked on")?;
        let best = self.findings(programs, Some(&reference.script))?;
        require_correct(programs, &best, "the reference is not correct on")?;

        let mut standards = Vec::new();
        for ((path, idle), best) in programs.iter().zip(idle).zip(best) {
            let name = path.strip_prefix(&self.programs).ok().filter(|name| *name != "");
            let name = name.unwrap_or(path).to_string_lossy().into_owned();
            if idle.after.is_none() || best.after.is_none() {
                note(&format!(
                    "{name} has no `main` or is too slow to interpret, so it has no score"
                ));
            }
            standards.push(Standard::new(name, &idle, &best));
        }
        Ok(standards)
    }

    fn findings(&self, programs: &[PathBuf], script: Option<&Path>) -> Result<Vec<Finding>, Error> {
        let (variable, limits) =
            (script.map(|path| (SCRIPT, path)), check::limits(&self.resources));
        programs.iter().map(|program| worker::supervise(program, variable, &limits)).collect()
    }
}

fn require_correct(programs: &[PathBuf], findings: &[Finding], lead: &str) -> Result<(), Error> {
    match programs.iter().zip(findings).find(|(_, finding)| finding.verdict != Verdict::Correct) {
        Some((program, finding)) => {
            Err(Error::Refused(format!("{lead} {}: {}", program.display(), finding.message)))
        }
        None => Ok(()),
    }
}
