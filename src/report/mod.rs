//! The whole compilation as one page of HTML that works offline.
//!
//! This side gathers the facts as JSON, and the script in `page/` draws them. `page/src/data.js`
//! describes the JSON.

mod edits;
mod history;
mod kernels;
mod machine_code;
mod nests;
mod page;
mod trial;

use std::collections::BTreeMap;

use loupec_passes::Pass;
use serde::Serialize;
use serde_json::{Value, json};

use self::history::{Change, History};
pub(crate) use self::trial::Trial;
use crate::compile::is_built_in;
use crate::kernels::BACKEND;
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
        let mut report = Report::start(&program, Selection::ALL, &Part::ALL, None)?;
        while let Some(pass) = program.next_pass() {
            let has_changed = program.run_next_pass()?;
            report.add_pass(pass, has_changed, &program)?;
        }
        report.finish(&program, &options)
    })
}

/// Some views of the page, which can be left out to save time and space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    /// The IR, the graphs and the remarks of each pass
    Passes,
    /// The loop nests
    Nests,
    /// The machine code and the registers
    Machine,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Passes, Self::Nests, Self::Machine];
}

/// A report in the making. The caller runs the passes, so that it can also time and dump them.
pub(crate) struct Report<'a> {
    selection: Selection<'a>,
    parts: &'a [Part],
    /// How to run the program, if its cost is to be charted.
    trial: Option<Trial>,
    nests: Vec<Value>,
    history: History<'a>,
    /// The front end, then each run of a pass.
    stages: Vec<Stage>,
    /// What each pass is for, by its name.
    passes: BTreeMap<&'static str, Value>,
}

#[derive(Serialize)]
struct Stage {
    pass: &'static str,
    step: Vec<Change>,
    remarks: Vec<Value>,
    cost: Option<Value>,
}

/// All that the page is told. The large parts go straight to text, with no tree of JSON between.
#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    history: History<'a>,
    stages: Vec<Stage>,
    machine: Vec<Value>,
    kernels: Vec<Value>,
    #[serde(flatten)]
    rest: Value,
}

impl<'a> Report<'a> {
    /// Starts from a program that has been through no pass.
    pub fn start(
        program: &Program,
        selection: Selection<'a>,
        parts: &'a [Part],
        trial: Option<Trial>,
    ) -> Result<Self, Error> {
        let nests = parts.contains(&Part::Nests).then(|| nests::of(program.module(), selection));
        let mut report = Self {
            selection,
            parts,
            trial,
            nests: nests.transpose()?.unwrap_or_default(),
            history: History::new(selection),
            stages: Vec::new(),
            passes: BTreeMap::new(),
        };
        report.add_stage("front end", true, program)?;
        Ok(report)
    }

    /// Records what `pass` has just done to `program`.
    pub fn add_pass(
        &mut self,
        pass: &'static Pass,
        has_changed: bool,
        program: &Program,
    ) -> Result<(), Error> {
        self.passes.entry(pass.name).or_insert_with(
            || json!({ "summary": pass.summary, "html": page::markdown(pass.explanation) }),
        );
        // A pass of the user's may be wrong about whether it has changed anything.
        self.add_stage(pass.name, has_changed || !is_built_in(pass), program)
    }

    fn add_stage(
        &mut self,
        pass: &'static str,
        may_differ: bool,
        program: &Program,
    ) -> Result<(), Error> {
        let (step, has_changed) = match may_differ {
            true => self.history.record(program.module()),
            false => (self.history.repeat(), false),
        };
        // The first stage is always shown, even if the program is empty.
        let has_changed = has_changed || self.stages.is_empty();
        let cost = match &self.trial {
            Some(trial) if has_changed => Some(trial.cost(program)?),
            _ => None,
        };
        self.stages.push(Stage { pass, step, remarks: Vec::new(), cost });
        Ok(())
    }

    /// The page, once `program` has been through all of its passes. Without [`Part::Passes`] they
    /// need not have been added, and for [`Part::Nests`] alone they need not have run.
    pub fn finish(mut self, program: &Program, options: &Options) -> Result<String, Error> {
        if self.parts.contains(&Part::Passes) {
            // Only now is it known which remarks stand. The back end's come after the last stage.
            for (stage, remark) in program.staged_remarks() {
                let is_selected = remark::is_selected(remark, self.selection);
                if let Some(stage) = self.stages.get_mut(*stage).filter(|_| is_selected) {
                    stage.remarks.push(remark::as_json(remark));
                }
            }
        } else {
            // One stage stands for all passes, since the back ends' views refer to the last IR.
            self.add_stage("a pass", true, program)?;
        }
        let (mut machine, mut kernels, mut machine_remarks) = (Vec::new(), Vec::new(), Vec::new());
        if self.parts.contains(&Part::Machine) {
            machine = machine_code::of(program, self.selection)?;
            kernels = kernels::of(program, self.selection);
            for (_, remark) in program.context.remarks.standing(program.module()) {
                let is_wanted =
                    remark.pass == BACKEND && remark::is_selected(&remark, self.selection);
                machine_remarks.extend(is_wanted.then(|| remark::as_json(&remark)));
            }
        }
        let source = program.source();
        let rest = json!({
            "file": source.name(),
            "source": if source.is_ir() { Vec::new() } else { source.all_lines() },
            "options": options_of_program(options),
            "canRun": !options.is_snippet && program.module().function_named("main").is_some(),
            "passes": self.passes,
            "parts": self.parts,
            "machineRemarks": machine_remarks,
            "nests": self.nests,
        });
        Ok(page::assemble(&Data {
            history: self.history,
            stages: self.stages,
            machine,
            kernels,
            rest,
        }))
    }
}

/// The options that decide what a nest's dependences are, for the commands that the page suggests.
fn options_of_program(options: &Options) -> Vec<String> {
    let definitions = options.definitions.iter().map(|(name, value)| format!("-D{name}={value}"));
    let liberties = options.liberties.words().map(|word| format!("--fp={word}"));
    definitions.chain(liberties).chain(options.is_snippet.then(|| "--snippet".into())).collect()
}
