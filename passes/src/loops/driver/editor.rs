//! What a loop pass is given: one plan to edit, and the means to remark on it.

use loupec_ir::{Function, Module, Target};

use crate::loops::cost;
use crate::loops::model::{Accumulator, Speller, StatementId};
use crate::loops::plan::{Expansion, Plan, Rejection};
use crate::loops::schedule::{LoopKind, LoopNode, Path, Schedule};
use crate::remark::Anchor;
use crate::{Options, Remarks, Verdict};

pub(crate) struct PlanEditor<'a> {
    pub(crate) module: &'a Module,
    pub(crate) function: &'a Function,
    pub(crate) plan: &'a mut Plan,
    pub(crate) options: &'a Options,
    pub(crate) wants_remarks: bool,
    /// What was done, and what was not: the lines of the nest's one remark.
    pub(crate) done: Vec<String>,
    pub(crate) not_done: Vec<String>,
}

impl<'a> PlanEditor<'a> {
    pub(super) fn run(
        pass: fn(&mut PlanEditor),
        module: &'a Module,
        function: &'a Function,
        plan: &'a mut Plan,
        options: &'a Options,
        remarks: &mut Remarks,
    ) {
        let (location, wants_remarks) = (plan.nest.location(), remarks.is_wanted());
        let (done, not_done) = Default::default();
        let mut editor = Self { module, function, plan, options, wants_remarks, done, not_done };
        pass(&mut editor);
        let verdict = if editor.done.is_empty() { Verdict::Missed } else { Verdict::Applied };
        let lines = [editor.done, editor.not_done].concat();
        if !lines.is_empty() {
            let anchor = Anchor::Loop(Some(editor.plan.nest.outermost().header));
            remarks.add(verdict, function, location, anchor, || lines.join("\n"));
        }
    }

    pub(crate) fn target(&self) -> Target {
        self.plan.target(self.options.target)
    }

    pub(crate) fn at(&self, path: &[usize]) -> &LoopNode {
        self.plan.schedule.at(path)
    }

    /// The path of the innermost loop around `statement`, if the statement is still there.
    pub(crate) fn path_of(&self, statement: StatementId) -> Option<Path> {
        self.plan.schedule.paths(|_, level| level.contains(statement)).pop()
    }

    /// A statement from each innermost loop. Unlike a path, it outlasts edits to other loops.
    pub(crate) fn innermost_statements(&self) -> Vec<StatementId> {
        let innermost =
            self.plan.schedule.loops().into_iter().filter(|(_, level)| level.is_innermost());
        innermost.map(|(_, level)| cost::heaviest(&self.plan.nest, level)).collect()
    }

    /// [Adopts](Plan::adopt) the schedule as `change` leaves it.
    pub(crate) fn propose(&mut self, change: impl FnOnce(&mut Schedule)) -> Result<(), Rejection> {
        let mut schedule = self.plan.schedule.clone();
        change(&mut schedule);
        self.plan.adopt(schedule, Expansion::InPlace)
    }

    /// Says what the pass did. The parts of a distributed loop often fare alike, and once is enough.
    pub(crate) fn applied(&mut self, line: impl FnOnce(&Self) -> String) {
        let line = self.wants_remarks.then(|| line(self));
        self.done.extend(line.filter(|line| !self.done.contains(line)));
    }

    /// Says what the pass did not do.
    pub(crate) fn missed(&mut self, line: impl FnOnce(&Self) -> String) {
        let line = self.wants_remarks.then(|| line(self));
        self.not_done.extend(line.filter(|line| !self.not_done.contains(line)));
    }

    pub(crate) fn speller(&self) -> Speller<'_> {
        Speller::new(self.module, self.function, &self.plan.nest).for_prose()
    }

    /// The name of a loop, as remarks show it.
    pub(crate) fn name(&self, level: &LoopNode) -> String {
        format!("`{}`", self.plan.nest.loop_name(level.origin))
    }

    /// "on line 22, " if another loop of the plan has the name of this one, or else nothing.
    pub(crate) fn part(&self, level: &LoopNode) -> String {
        let (nest, schedule) = (&self.plan.nest, &self.plan.schedule);
        let is_namesake = |other: &LoopNode| {
            let is_apart = other.statements().all(|statement| !level.contains(statement));
            is_apart && nest.loop_name(other.origin) == nest.loop_name(level.origin)
        };
        if !self.wants_remarks || !schedule.loops().iter().any(|(_, other)| is_namesake(other)) {
            return String::new();
        }
        format!("on line {}, ", nest.statements[cost::heaviest(nest, level)].location.line)
    }

    /// ", each with a partial result of `a` and `b`", or nothing.
    pub(crate) fn partial_results(&self, accumulators: &[Accumulator]) -> String {
        let name = |of: &Accumulator| format!("`{}`", self.speller().place(&of.place));
        let list = match &Vec::from_iter(accumulators.iter().map(name))[..] {
            [] => return String::new(),
            [only] => only.clone(),
            [most @ .., last] => format!("{} and {last}", most.join(", ")),
        };
        format!(", each with a partial result of {list}")
    }

    /// Why the plan stays as it is, as the end of a sentence.
    pub(crate) fn reason(&self, rejection: &Rejection) -> String {
        match rejection {
            Rejection::Reverses(dependence, kind) => {
                let is_at_once = matches!(kind, Some(LoopKind::Threads | LoopKind::Vector(_)));
                let verb = if is_at_once { "it carries" } else { "that would reverse" };
                format!("{verb} {}{}", dependence.text(&self.speller()), dependence.advice())
            }
            Rejection::Storage(variable) => {
                format!("`{}` would need a large array", self.plan.nest.variables[*variable].name)
            }
            Rejection::Because(reason) => reason.to_string(),
        }
    }
}
