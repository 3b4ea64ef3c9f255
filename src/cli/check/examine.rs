//! Taking one program through the passes, and running it after each.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;
use std::time::Duration;

use loupec_ir::Module;

use super::rules::{Auditor, leeway};
use super::worker::{Step, announce};
use super::{Finding, Verdict};
use crate::cli::behaviour::{Behaviour, EXPECTED_AND_FOUND, Ending};
use crate::cli::dump::difference;
use crate::cli::session::{Session, companion};
use crate::compile::is_built_in;
use crate::passes::Pass;
use crate::score::Score;
use crate::{Error, Language, Program, RunOptions};

/// A program that takes longer than this to interpret is compiled after each pass instead.
pub(super) const INTERPRETER_PATIENCE: Duration = Duration::from_secs(1);

/// An external pass may take this long even if the programs' timeout is shorter.
const PASS_PATIENCE: Duration = Duration::from_secs(2);

/// Each run has the `limits`. If the first takes the interpreter longer than its `patience`, the
/// others are compiled, and there is no score.
pub(in crate::cli) fn examine(
    file: &Path,
    mut session: Session,
    limits: &RunOptions,
    patience: Duration,
) -> Result<Finding, Error> {
    (session.options.verifies, session.options.confines_includes) = (true, true);
    for external in &mut session.options.external_passes {
        external.timeout = limits.timeout.max(Some(PASS_PATIENCE));
    }
    let mut program = session.translate(file)?;
    // A macro on the command line makes it another program than the one that NAME.out is for.
    let expected = companion(file, "out")?.filter(|_| session.options.definitions.is_empty());
    let input = companion(file, "in")?.unwrap_or_default();
    let mut examiner = Examiner {
        original: program.module().clone(),
        input: &input,
        auditor: Auditor::new(limits, &input),
        expected,
        options: RunOptions { interprets: true, ..limits.clone() },
        reference: None,
        doubt: None,
        runs_after_passes: program.module().function_named("main").is_some(),
        changes: 0,
    };
    if let Break(finding) = examiner.begin(&program, patience)? {
        return Ok(finding);
    }
    let mut earlier = program.module().to_string();
    let (mut before, mut has_met_own_pass) = (examiner.score(), false);
    while let Some(pass) = program.next_pass() {
        // What is scored is the user's own pass, so the score before it is the one to beat.
        if !is_built_in(pass) && !std::mem::replace(&mut has_met_own_pass, true) {
            before = examiner.score();
        }
        announce(Step::Pass(pass.name.into()))?;
        let result = session.run_next_pass(&mut program);
        if let Err(error) = &result
            && let Some(verdict) = Verdict::of_pass(error)
        {
            return Ok(Finding {
                before,
                ..Finding::new(verdict, Some(pass.name), error.to_string())
            });
        }
        // The text decides, and not the pass's own word on whether it changed anything.
        let later = result.map(|_| program.module().to_string())?;
        if earlier != later
            && let Break(finding) = examiner.after_pass(pass, &earlier, &program)?
        {
            let own = || finding.verdict.is_failure().then(|| difference(&earlier, &later));
            return Ok(Finding { diff: finding.diff.clone().or_else(own), before, ..finding });
        }
        earlier = later;
    }
    let after = examiner.score();
    let finding = examiner.finish(&program)?;
    Ok(Finding { before, after: after.filter(|_| !finding.verdict.is_failure()), ..finding })
}

struct Examiner<'a> {
    original: Module,
    input: &'a [u8],
    auditor: Auditor<'a>,
    /// The contents of `NAME.out`.
    expected: Option<Vec<u8>>,
    options: RunOptions,
    /// What the program did before, and must go on doing.
    reference: Option<Behaviour>,
    /// The first reason why the program cannot be called correct.
    doubt: Option<Finding>,
    /// Runs stop at the first that reaches a limit, since each further one might take as long.
    runs_after_passes: bool,
    /// How many passes have changed the program.
    changes: usize,
}

impl Examiner<'_> {
    /// What the program costs as it is now.
    fn score(&self) -> Option<Score> {
        self.reference.as_ref().filter(|_| self.runs_after_passes)?.score
    }

    fn faulty_run(&self) -> Option<&Behaviour> {
        self.reference.as_ref().filter(|run| matches!(run.ending, Ending::Error(_)))
    }

    /// Runs the program as the front end made it.
    fn begin(
        &mut self,
        program: &Program,
        patience: Duration,
    ) -> Result<ControlFlow<Finding>, Error> {
        if !self.runs_after_passes {
            return Ok(Continue(()));
        }
        announce(Step::Run(None))?;
        let timeout = self.options.timeout.map(|timeout| timeout.min(patience));
        let brief = RunOptions { timeout, ..self.options.clone() };
        let mut first = Behaviour::observe(program, &brief, self.input)?;
        // The front end checks all that it accesses, so only IR can break a rule.
        let is_ir = program.source().language() == Language::Ir;
        let violation = if is_ir { self.auditor.audit(program.module(), None)? } else { None };
        if let Some(violation) = &violation {
            first.ending = Ending::CutShort(violation.message.clone());
        }
        let (when, is_cut_short) = ("before any pass", first.is_cut_short());
        self.reference = Some(first);
        if let Break(finding) = self.compare_with_file(program, when)? {
            return Ok(Break(finding));
        } else if let Some(violation) = violation {
            return Ok(Break(violation));
        }
        self.options.interprets = !is_cut_short;
        if is_cut_short { self.compare(program, None, when) } else { Ok(Continue(())) }
    }

    /// `earlier` is the text of the IR that the pass was given.
    fn after_pass(
        &mut self,
        pass: &Pass,
        earlier: &str,
        program: &Program,
    ) -> Result<ControlFlow<Finding>, Error> {
        self.changes += 1;
        if !is_built_in(pass)
            && let Some(violation) =
                self.auditor.audit(program.module(), Some((pass.name, earlier)))?
        {
            return Ok(Break(violation));
        }
        let pass = pass.name;
        let is_faulty = self.faulty_run().is_some();
        if pass == "unchecked" && is_faulty {
            let message =
                "the program has a run-time error, so without its checks it may do anything";
            return Ok(Break(Finding::new(Verdict::Inconclusive, Some(pass), message)));
        } else if pass == "emulate-double" {
            // It changes results on purpose, so what it leaves is what later passes must keep.
            (self.reference, self.expected) = (None, None);
        }
        match self.runs_after_passes {
            true => self.compare(program, Some(pass), &format!("after the pass `{pass}`")),
            false => Ok(Continue(())),
        }
    }

    /// Runs the finished program as machine code.
    fn finish(mut self, program: &Program) -> Result<Finding, Error> {
        let changes = format!("{} pass{}", self.changes, if self.changes == 1 { "" } else { "es" });
        if program.module().function_named("main").is_none() {
            let message = format!("valid after {changes}; it has no `main` to run");
            return Ok(Finding::new(Verdict::Correct, None, message));
        }
        self.options.interprets = false;
        if let Break(finding) = self.compare(program, None, "as machine code after all passes")? {
            return Ok(finding);
        }
        let mut message = format!("the same after {changes}");
        message.extend(self.expected.is_some().then_some(", with the expected output"));
        let faulty = self.faulty_run();
        message.extend(faulty.map(|faulty| format!("; it ends with {}", faulty.describe())));
        Ok(self.doubt.unwrap_or_else(|| Finding::new(Verdict::Correct, None, message)))
    }

    /// Runs the program, and holds it to the reference. What a run printed before it reached a
    /// limit counts too.
    fn compare(
        &mut self,
        program: &Program,
        pass: Option<&str>,
        when: &str,
    ) -> Result<ControlFlow<Finding>, Error> {
        announce(Step::Run(pass.map(str::to_owned)))?;
        let later = Behaviour::observe(program, &self.options, self.input)?;
        if let Ending::CutShort(limit) = &later.ending {
            self.runs_after_passes = false;
            let message = format!("{when}: {limit}");
            self.doubt.get_or_insert(Finding::new(Verdict::Inconclusive, pass, message));
        }
        let earlier = self.reference.take();
        let difference = earlier
            .as_ref()
            .and_then(|run| run.difference(&later, &self.original, EXPECTED_AND_FOUND));
        let has_met_file = earlier.as_ref().is_some_and(|run| !run.is_cut_short());
        self.reference = Some(match earlier {
            Some(earlier) => earlier.fuller(later),
            None => later,
        });
        match difference {
            Some(difference) => {
                self.judge(pass, format!("{when}, the program differs in {difference}"))
            }
            None if has_met_file => Ok(Continue(())),
            None => self.compare_with_file(program, when),
        }
    }

    fn compare_with_file(
        &mut self,
        program: &Program,
        when: &str,
    ) -> Result<ControlFlow<Finding>, Error> {
        let is_sysy = program.source().language() == Language::SysY;
        let both = self.reference.as_ref().zip(self.expected.as_ref());
        match both.and_then(|(run, file)| run.difference_from_file(file, is_sysy)) {
            Some(difference) => self.judge(
                None,
                format!("{when}, the program differs from its .out file in {difference}"),
            ),
            None => Ok(Continue(())),
        }
    }

    /// Decides who is to blame for a difference that showed after `pass`.
    fn judge(
        &mut self,
        pass: Option<&str>,
        message: String,
    ) -> Result<ControlFlow<Finding>, Error> {
        // Only in the first interpreted run can no earlier violation have slipped through.
        let is_first_run = self.options.interprets && self.changes == 0;
        if !is_first_run && let Some(violation) = self.auditor.audit_suspects()? {
            return Ok(Break(violation));
        }
        let Some(excuse) = leeway(&self.original) else {
            return Ok(Break(Finding::new(Verdict::WrongOutput, pass, message)));
        };
        let message = format!("{message}\n{excuse}");
        self.doubt.get_or_insert(Finding::new(Verdict::Inconclusive, pass, message));
        Ok(Continue(()))
    }
}
