//! The whole compilation as one page of HTML that works offline.
//!
//! This side gathers the facts as JSON, and the script in `page/` draws them. `page/src/data.js`
//! describes the JSON.

mod history;
mod kernels;
mod machine_code;
mod nests;
mod page;
mod trial;

use std::collections::BTreeMap;

use loupec_passes::Pass;
use serde_json::{Value, json};

use self::history::History;
pub(crate) use self::trial::Trial;
use crate::selection::Selection;
use crate::{Error, Options, Program, Source, host, remark};

/// Compiles `source`, and returns the page of HTML that `loupec report` writes about it. The
/// program is not run.
///
/// ```
/// use loupec::{Options, Source};
///
/// let source = Source::new("answer.c", "int main(void) { return 6 * 7; }");
/// let html = loupec::report(source, &Options::default())?;
/// assert!(html.contains("answer.c"));
/// # Ok::<(), loupec::Error>(())
/// ```
pub fn report(source: Source, options: &Options) -> Result<String, Error> {
    let options = Options { wants_remarks: true, ..options.clone() };
    host::with_large_stack(|| {
        let mut program = Program::translate(source, &options)?;
        let mut report = Report::start(&program, Selection::ALL, None)?;
        while let Some(pass) = program.next_pass() {
            program.run_next_pass()?;
            report.add_pass(pass, &program)?;
        }
        report.finish(&program, &options)
    })
}

/// A report in the making. The caller runs the passes, so that it can also time and dump them.
pub(crate) struct Report<'a> {
    selection: Selection<'a>,
    /// How to run the program, if its cost is to be charted.
    trial: Option<Trial>,
    nests: Vec<Value>,
    history: History<'a>,
    /// The front end, then each run of a pass.
    stages: Vec<Value>,
    /// What each pass is for, by its name.
    passes: BTreeMap<&'static str, Value>,
}

impl<'a> Report<'a> {
    /// Starts from a program that has been through no pass.
    pub fn start(
        program: &Program,
        selection: Selection<'a>,
        trial: Option<Trial>,
    ) -> Result<Self, Error> {
        let mut report = Self {
            selection,
            trial,
            nests: nests::of(program.module(), selection)?,
            history: History::new(selection),
            stages: Vec::new(),
            passes: BTreeMap::new(),
        };
        report.add_stage("front end", program)?;
        Ok(report)
    }

    /// Records what `pass` has just done to `program`.
    pub fn add_pass(&mut self, pass: &'static Pass, program: &Program) -> Result<(), Error> {
        self.passes.entry(pass.name).or_insert_with(
            || json!({ "summary": pass.summary, "html": page::markdown(pass.explanation) }),
        );
        self.add_stage(pass.name, program)
    }

    fn add_stage(&mut self, name: &str, program: &Program) -> Result<(), Error> {
        let (step, has_changed) = self.history.record(program.module());
        // The first stage is always shown, even if the program is empty.
        let has_changed = has_changed || self.stages.is_empty();
        let cost = match &self.trial {
            Some(trial) if has_changed => Some(trial.cost(program)?),
            _ => None,
        };
        self.stages.push(json!({
            "pass": name,
            "changed": has_changed,
            "step": step,
            "remarks": [],
            "cost": cost,
        }));
        Ok(())
    }

    /// The page, once `program` has been through all of its passes.
    pub fn finish(mut self, program: &Program, options: &Options) -> Result<String, Error> {
        // Only now is it known which remarks stand.
        let mut last_remarks = Vec::new();
        for (stage, remark) in program.staged_remarks() {
            // The back end speaks after the last stage.
            let remarks =
                self.stages.get_mut(*stage).and_then(|stage| stage["remarks"].as_array_mut());
            if remark::is_selected(remark, self.selection) {
                remarks.unwrap_or(&mut last_remarks).push(remark::as_json(remark));
            }
        }
        let source = program.source();
        Ok(page::assemble(&json!({
            "file": source.name(),
            "source": if source.is_ir() { Vec::new() } else { source.text().lines().collect() },
            "options": options_of_program(options),
            "canRun": !options.is_snippet && program.module().function_named("main").is_some(),
            "passes": self.passes,
            "stages": self.stages,
            "lines": self.history.lines,
            "bodies": self.history.bodies,
            "machine": machine_code::of(program, self.selection)?,
            "kernels": kernels::of(program, self.selection),
            "machineRemarks": last_remarks,
            "nests": self.nests,
        })))
    }
}

/// The options that decide what a nest's dependences are, for the commands that the page suggests.
fn options_of_program(options: &Options) -> Vec<String> {
    let definitions = options.definitions.iter().map(|(name, value)| format!("-D{name}={value}"));
    let liberties = options.liberties.words().map(|word| format!("--fp={word}"));
    definitions.chain(liberties).chain(options.is_snippet.then(|| "--snippet".into())).collect()
}
