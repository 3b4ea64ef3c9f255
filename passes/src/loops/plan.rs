//! A plan: a nest, and the schedule that has been chosen for it so far.

use std::borrow::Cow;

use loupec_ir::Target;

use crate::loops::dependence::{Dependence, Dependences, dependences};
use crate::loops::model::{Nest, Place, Speller, VariableId};
use crate::loops::reason::{Reason, require};
use crate::loops::scan::{Ast, print, scan, scan_literally};
use crate::loops::schedule::legality::{Effort, violations};
use crate::loops::schedule::{LoopKind, Schedule, Unsatisfied};

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) nest: Nest,
    pub(crate) dependences: Dependences,
    /// Whether those, and the verdicts on schedules, are exact.
    pub(crate) effort: Effort,
    pub(crate) schedule: Schedule,
    pub(crate) status: Status,
    /// The code of the schedule, if that has been needed yet.
    pub(crate) ast: Option<Ast>,
    /// The scalars that have been given cells, and those cells.
    pub(crate) expanded: Vec<(VariableId, Place)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// The nest is to stay as it is.
    Original,
    /// The module does not have the latest schedule yet.
    Edited,
    Generated,
}

/// What may be done for a private scalar, if one register is too little for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expansion {
    /// It may move into the cell that it ends up in.
    InPlace,
    /// That, or else into an array over the innermost loop that it is private to.
    OneRow,
    /// It moves into an array over all of those loops.
    Whole,
}

/// Why a plan stays as it is.
#[derive(Debug)]
pub(crate) enum Rejection {
    /// The schedule is illegal: in a loop of this kind, or in the order of its statements.
    Reverses(Box<Dependence>, Option<LoopKind>),
    /// This variable would need an array.
    Storage(VariableId),
    Because(Cow<'static, str>),
}

impl From<Reason> for Rejection {
    fn from(reason: Reason) -> Self {
        Self::Because(reason.into())
    }
}

impl Plan {
    pub(crate) fn new(nest: Nest) -> Self {
        let (dependences, schedule) = (dependences(&nest), Schedule::as_written(&nest));
        let (status, ast, expanded) = (Status::Original, None, Vec::new());
        Self { nest, dependences, effort: Effort::Elimination, schedule, status, ast, expanded }
    }

    /// The machine to tune the nest for, if the program is for `target`.
    ///
    /// Under a floating-point liberty, lanes and register tiles decide how results are rounded. Those
    /// must be the same on every machine, so such a nest is always tuned for one.
    pub(crate) fn target(&self, target: Target) -> Target {
        if self.nest.expressions.takes_liberties() { Target::AVX2 } else { target }
    }

    /// Drops the dependences that have no solution in integers, and tightens the others' vectors.
    pub(crate) fn make_exact(&mut self) {
        let refinement = &mut Default::default();
        let refined =
            self.dependences.values().flat_map(|rough| rough.refined(&self.nest, refinement));
        self.dependences = refined.collect();
        self.effort = Effort::Search;
    }

    /// A fresh plan for `nest`, which is as exact as this one.
    pub(crate) fn for_nest(&self, nest: Nest) -> Self {
        let mut plan = Self::new(nest);
        if self.effort == Effort::Search {
            plan.make_exact();
        }
        plan
    }

    /// Makes `schedule` the plan's, if it is legal and can be generated. This is the only way in
    /// which the optimizer changes a schedule.
    pub(crate) fn adopt(
        &mut self,
        mut schedule: Schedule,
        expansion: Expansion,
    ) -> Result<(), Rejection> {
        self.require_legal(&schedule, &self.schedule)?;
        let expanded = self.expanded_for(&mut schedule, expansion)?;
        if let Some(expanded) = &expanded {
            let verdict = expanded.require_legal(&schedule, &Schedule::default());
            verdict.map_err(|rejection| expanded.without_temporaries(rejection))?;
        }
        // Only the bounds can tell whether the iterations of a strip take the same path.
        let has_strips = schedule.loops().iter().any(|(_, level)| level.kind.is_strip_mined());
        let nest = &expanded.as_ref().unwrap_or(self).nest;
        let ast = has_strips.then(|| scan(nest, &schedule)).transpose()?;
        require(
            !nest.is_search() || ast.as_ref().is_some_and(Ast::is_one_vector_loop),
            "it may leave early",
        )?;
        if let Some(expanded) = expanded {
            *self = expanded;
        }
        (self.schedule, self.ast, self.status) = (schedule, ast, Status::Edited);
        Ok(())
    }

    pub(crate) fn require_legal(
        &self,
        schedule: &Schedule,
        known: &Schedule,
    ) -> Result<(), Rejection> {
        let mut found = violations(&self.dependences, schedule, known, self.effort);
        let Some(violation) = found.next() else { return Ok(()) };
        let mut dependence = self.dependences[violation.dependence].clone();
        dependence.suspects = Some(violation.suspects.into());
        Err(Rejection::Reverses(dependence.into(), violation.culprit.map(|(_, kind)| kind)))
    }

    /// A temporary array is gone with the plan that is rejected, so its scalar takes the blame.
    fn without_temporaries(&self, rejection: Rejection) -> Rejection {
        let Rejection::Reverses(dependence, _) = &rejection else { return rejection };
        let is_culprit = |(_, cell): &&(_, Place)| {
            self.nest.is_temporary(cell) && cell.shares_storage(&dependence.from.place)
        };
        self.expanded.iter().find(is_culprit).map_or(rejection, |&(id, _)| Rejection::Storage(id))
    }

    /// The plan with cells for the scalars that need them under `schedule`, if any do.
    pub(crate) fn expanded_for(
        &self,
        schedule: &mut Schedule,
        expansion: Expansion,
    ) -> Result<Option<Self>, Rejection> {
        let needy = schedule.needing_expansion(&self.nest);
        if needy.is_empty() {
            return Ok(None);
        }
        let (mut nest, mut expanded) = (self.nest.clone(), self.expanded.clone());
        for variable in needy {
            let loops = &self.nest.variables[variable].private_to;
            let place = match expansion {
                Expansion::Whole => nest.expand(variable, loops),
                _ if let Some(cell) = nest.map_onto_cell(variable) => Some(cell),
                Expansion::OneRow => nest.expand(variable, &loops[loops.len() - 1..]),
                Expansion::InPlace => None,
            };
            expanded.push((variable, place.ok_or(Rejection::Storage(variable))?));
        }
        let runs = |statement| !nest.statements[statement].never_runs();
        schedule.nodes = schedule.nodes.iter().filter_map(|node| node.restricted(&runs)).collect();
        Ok(Some(Self { expanded, ..self.for_nest(nest) }))
    }

    /// The dependences inside the loop at `path` that the loops around it leave unsatisfied.
    pub(crate) fn unsatisfied(&self, path: &[usize]) -> Vec<Unsatisfied<'_>> {
        self.schedule.unsatisfied(path, &self.dependences)
    }

    pub(crate) fn is_parallel(&self, path: &[usize]) -> bool {
        self.schedule.is_parallel(path, &self.dependences)
    }

    /// The nest as C, after comments on what it assumes.
    pub(crate) fn text(&self, speller: &Speller) -> String {
        let Some(ast) = &self.ast else {
            let written =
                scan_literally(&self.nest, &self.schedule).map(|ast| print(speller, &ast));
            return format!("// left as it is\n{}", written.unwrap_or_default());
        };
        let guard = speller.guard().join(" && ");
        let guard = (!guard.is_empty()).then(|| format!("the original nest runs unless {guard}"));
        let comments = guard.into_iter().chain(self.expansion_notes(speller));
        comments.map(|comment| format!("// {comment}\n")).chain([print(speller, ast)]).collect()
    }

    /// What has become of each scalar that was given cells.
    pub(crate) fn expansion_notes(&self, speller: &Speller) -> Vec<String> {
        let note = |(variable, place): &(VariableId, Place)| {
            let (name, cell) = (&self.nest.variables[*variable].name, speller.place(place));
            match self.nest.is_temporary(place) {
                true => format!("`{name}` is expanded to an array, `{cell}`"),
                false => format!("`{name}` lives in `{cell}`, where it ends up anyway"),
            }
        };
        self.expanded.iter().map(note).collect()
    }
}
