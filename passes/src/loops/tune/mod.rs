//! The passes that choose a schedule. Each proposes edits by the estimates of [`cost`], and
//! [`Plan::adopt`] lets through only the legal ones, so a poor estimate can cost time but never a
//! result.

pub(crate) mod cost;
pub(crate) mod hoist_checks;
pub(crate) mod jam;
pub(crate) mod order;
pub(crate) mod parallelize;
mod partition;
mod pivot;
pub(crate) mod reductions;
pub(crate) mod tile;
pub(crate) mod vectorize;

use loupec_ir::{Function, Module};

use super::model::{Combiner, Place, Speller};
use super::plan::{Expansion, FunctionPlans, Plan, Plans, Rejection};
use super::schedule::{Level, Manner, Path, Schedule};
use crate::{CacheSizes, Context, Pass};

/// Whether `pass` is one of these, which work on the plans and not on the module.
pub(crate) fn is_tuner(pass: &Pass) -> bool {
    let all = [
        &reductions::PASS,
        &hoist_checks::PASS,
        &order::PASS,
        &tile::PASS,
        &parallelize::PASS,
        &vectorize::PASS,
        &jam::PASS,
    ];
    all.into_iter().any(|own| std::ptr::eq(own, pass))
}

/// One pass's work on one nest.
struct Tuner<'a> {
    module: &'a Module,
    function: &'a Function,
    plan: &'a mut Plan,
    caches: CacheSizes,
    wants_remarks: bool,
    has_changed: bool,
    /// What was done, and what was not: the lines of the nest's remark.
    done: Vec<String>,
    not_done: Vec<String>,
}

/// Lets `improve` work on every nest, and generates the code if it changed any.
fn for_each_nest(module: &mut Module, context: &mut Context, improve: fn(&mut Tuner)) -> bool {
    let is_first = context.loops.plans.is_none();
    let mut plans =
        context.loops.plans.take().unwrap_or_else(|| Plans::new(module, &mut context.remarks));
    let mut has_changed = false;
    for FunctionPlans { baseline: function, nests, .. } in &mut plans.functions {
        for nest in nests {
            let plan = match nest {
                Ok(plan) => plan,
                Err(refusal) if is_first => {
                    let message =
                        || format!("the loop optimizer cannot model this nest: {}", refusal.reason);
                    context.remarks.missed(function, refusal.nest, message);
                    continue;
                }
                Err(_) => continue,
            };
            let (caches, wants_remarks, location) =
                (context.options.caches, context.remarks.is_wanted(), plan.nest.location());
            let mut tuner = Tuner {
                module,
                function,
                plan,
                caches,
                wants_remarks,
                has_changed: false,
                done: Vec::new(),
                not_done: Vec::new(),
            };
            improve(&mut tuner);
            has_changed |= tuner.has_changed;
            match (&tuner.done[..], &tuner.not_done[..]) {
                ([], []) => {}
                ([], lines) => context.remarks.missed(function, location, || lines.join("\n")),
                (done, rest) => {
                    context.remarks.applied(function, location, || [done, rest].concat().join("\n"))
                }
            }
        }
    }
    context.loops.keep(plans, module, has_changed, &mut context.remarks)
}

impl Tuner<'_> {
    fn speller(&self) -> Speller<'_> {
        Speller::new(self.module, self.function, &self.plan.nest)
    }

    fn at(&self, path: &[usize]) -> &Level {
        self.plan.schedule.at(path)
    }

    /// The name of a loop, as remarks show it.
    fn name(&self, level: &Level) -> String {
        format!("`{}`", self.plan.nest.loop_name(level.origin))
    }

    /// The path of the innermost loop around `statement`, if the statement is still there.
    fn path_of(&self, statement: usize) -> Option<Path> {
        self.plan
            .schedule
            .paths()
            .into_iter()
            .rfind(|path| self.at(path).rows.contains_key(&statement))
    }

    /// A statement from each innermost loop. Unlike a path, it outlasts edits to other loops.
    fn innermost_statements(&self) -> Vec<usize> {
        let levels = self.plan.schedule.paths().into_iter().map(|path| self.at(&path));
        levels
            .filter(|level| level.is_innermost())
            .map(|level| cost::heaviest(&self.plan.nest, level))
            .collect()
    }

    fn is_parallel(&self, schedule: &Schedule, path: &[usize]) -> bool {
        let judge = self.plan.judge();
        judge.is_parallel(&judge.open_at(schedule, path), &schedule.at(path).rows)
    }

    fn adopt(&mut self, schedule: Schedule, expansion: Expansion) -> Result<(), Rejection> {
        self.plan.adopt(schedule, expansion)?;
        self.has_changed = true;
        Ok(())
    }

    fn did(&mut self, line: impl FnOnce(&Self) -> String) {
        // The parts of a distributed loop often fare alike, and once is enough to say so.
        let line = self.wants_remarks.then(|| line(self));
        self.done.extend(line.filter(|line| !self.done.contains(line)));
    }

    fn did_not(&mut self, line: impl FnOnce(&Self) -> String) {
        let line = self.wants_remarks.then(|| line(self));
        self.not_done.extend(line.filter(|line| !self.not_done.contains(line)));
    }

    /// ", each with a partial result of `a` and `b`", or nothing.
    fn partial_results(&self, accumulators: &[(Place, Combiner)]) -> String {
        let name = |it: &(Place, Combiner)| format!("`{}`", self.speller().place(&it.0));
        match &accumulators.iter().map(name).collect::<Vec<_>>()[..] {
            [] => String::new(),
            [only] => format!(", each with a partial result of {only}"),
            [most @ .., last] => {
                format!(", each with a partial result of {} and {last}", most.join(", "))
            }
        }
    }

    /// Why a schedule was not adopted, as the end of a sentence.
    fn reason(&self, rejection: &Rejection) -> String {
        match rejection {
            Rejection::Reverses(dependence, violation) => {
                let verb = match violation.level {
                    Some((_, Manner::Threads | Manner::Vector(_))) => "it carries",
                    _ => "that would reverse",
                };
                let is_strict_sum = [&dependence.from, &dependence.to]
                    .iter()
                    .all(|end| end.reduction.is_some_and(|it| !it.is_reorderable));
                let hint = if is_strict_sum {
                    "; `--fp reassociate` would allow it"
                } else if dependence.is_reorderable() && dependence.from.place.cell().is_some() {
                    "; this cell cannot have partial results, but a scalar in its place could"
                } else {
                    ""
                };
                format!("{verb} {}{hint}", self.speller().dependence(dependence))
            }
            Rejection::Storage(variable) => {
                format!("`{}` would need a large array", self.plan.nest.variables[*variable].name)
            }
            Rejection::Shape => "neighbouring iterations do not take the same path".into(),
        }
    }
}
