//! Plans: the nests that the loop passes are working on, and the schedule that each has so far.
//!
//! A tiled or vectorized nest cannot be raised again, so the loop passes do not hand each other IR.
//! The first one raises every nest; each edits the schedules, and generates the IR afresh from the
//! function as it was. A change by any other pass ends the plans.

use cranelift_entity::EntityRef;
use loupec_ir::{Function, FunctionId, Module, Opcode};

use super::code::Listing;
use super::generate::{Tasks, install};
use super::model::{Dependence, Nest, Place, Speller, dependences};
use super::print::print;
use super::raise::{Refusal, Surroundings};
use super::scan::scan;
use super::schedule::{Judge, Schedule, Violation};
use crate::Remarks;
use crate::analysis::{LoopForest, has_loop};
use crate::edit::{add_preheaders, is_within_budget};

/// How many trees of loops are looked at in one program.
const MOST_NESTS: usize = 400;

/// One nest, and what is to become of it.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) nest: Nest,
    pub(crate) dependences: Vec<Dependence>,
    pub(crate) schedule: Schedule,
    /// Whether a pass has decided to replace the nest.
    pub(crate) is_replaced: bool,
    /// The code of the schedule, if that has been needed yet.
    pub(crate) listing: Option<Listing>,
    /// Whether the updates of a reduction may change places.
    pub(crate) reorders: bool,
    /// The scalars that have been given cells, and those cells.
    pub(crate) moved: Vec<(usize, Place)>,
}

/// What may be done for a private scalar that has no cell of its own, if one register is too little.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expansion {
    Never,
    /// An array over the innermost loop that it is private to.
    OneRow,
    Whole,
}

/// Why a schedule was not adopted.
#[derive(Debug)]
pub(crate) enum Rejection {
    Reverses(Box<Dependence>, Violation),
    /// This variable would need an array.
    Storage(usize),
    /// Its loops cannot be generated.
    Shape,
}

impl Plan {
    pub(crate) fn new(nest: Nest) -> Self {
        let (dependences, schedule) = (dependences(&nest), Schedule::as_written(&nest));
        Self {
            nest,
            dependences,
            schedule,
            is_replaced: false,
            listing: None,
            reorders: false,
            moved: Vec::new(),
        }
    }

    pub(crate) fn judge(&self) -> Judge<'_> {
        Judge {
            nest: &self.nest,
            dependences: &self.dependences,
            reorders: self.reorders,
            is_thorough: false,
        }
    }

    /// Makes `schedule` the plan's, if it is legal and can be generated.
    pub(crate) fn adopt(
        &mut self,
        mut schedule: Schedule,
        expansion: Expansion,
    ) -> Result<(), Rejection> {
        self.require_legal(&schedule, &self.schedule)?;
        let housed = self.with_storage_for(&mut schedule, expansion)?;
        if let Some(housed) = &housed {
            let verdict = housed.require_legal(&schedule, &Schedule::default());
            verdict.map_err(|rejection| housed.without_temporaries(rejection))?;
        }
        // Only the bounds can tell whether iterations that should run together take the same path.
        let has_lockstep = schedule
            .placements()
            .iter()
            .flat_map(|it| &it.1)
            .any(|level| level.manner.is_lockstep());
        let nest = &housed.as_ref().unwrap_or(self).nest;
        let listing =
            has_lockstep.then(|| scan(nest, &schedule).ok_or(Rejection::Shape)).transpose()?;
        if let Some(housed) = housed {
            *self = housed;
        }
        (self.schedule, self.listing, self.is_replaced) = (schedule, listing, true);
        Ok(())
    }

    /// The plan for `nest`, in which statements have been cut into pieces, if `schedule` is legal.
    pub(crate) fn with_pieces(&self, nest: Nest, schedule: Schedule) -> Result<Self, Rejection> {
        let (reorders, moved) = (self.reorders, self.moved.clone());
        // No schedule of the pieces is known to be legal yet.
        let mut plan = Self { schedule: Schedule::default(), reorders, moved, ..Self::new(nest) };
        plan.adopt(schedule, Expansion::Never)?;
        Ok(plan)
    }

    fn require_legal(&self, schedule: &Schedule, known: &Schedule) -> Result<(), Rejection> {
        match self.judge().violations(schedule, known).next() {
            Some(violation) => Err(Rejection::Reverses(
                self.dependences[violation.dependence].clone().into(),
                violation,
            )),
            None => Ok(()),
        }
    }

    /// A temporary array is gone with the plan that is rejected, so its scalar takes the blame.
    fn without_temporaries(&self, rejection: Rejection) -> Rejection {
        let Rejection::Reverses(dependence, _) = &rejection else { return rejection };
        let is_culprit = |place: &Place| {
            self.nest.is_temporary(place) && place.shares_storage(&dependence.from.place)
        };
        let culprit = self.moved.iter().find(|(_, place)| is_culprit(place));
        culprit.map_or(rejection, |&(variable, _)| Rejection::Storage(variable))
    }

    /// The plan with cells for the scalars that need them under `schedule`, if any do.
    pub(crate) fn with_storage_for(
        &self,
        schedule: &mut Schedule,
        expansion: Expansion,
    ) -> Result<Option<Self>, Rejection> {
        let privacies = schedule.privacies(&self.nest);
        let homeless: Vec<_> =
            (0..privacies.len()).filter(|&variable| privacies[variable].is_none()).collect();
        if homeless.is_empty() {
            return Ok(None);
        }
        let (mut nest, mut moved) = (self.nest.clone(), self.moved.clone());
        for variable in homeless {
            let loops = nest.variables[variable].private_to.clone();
            let place = match expansion {
                Expansion::Never => nest.map_onto_cell(variable),
                Expansion::OneRow => nest
                    .map_onto_cell(variable)
                    .or_else(|| nest.expand(variable, &loops[loops.len() - 1..])),
                // A cell of the program brings dependences of its own, which may forbid the schedule.
                Expansion::Whole => nest.expand(variable, &loops),
            };
            moved.push((variable, place.ok_or(Rejection::Storage(variable))?));
        }
        schedule.nodes = schedule
            .nodes
            .iter()
            .filter_map(|node| node.restricted(&|index| !nest.statements[index].never_runs()))
            .collect();
        let (dependences, schedule) = (dependences(&nest), schedule.clone());
        Ok(Some(Self { nest, dependences, schedule, listing: None, moved, ..*self }))
    }

    /// The nest as C, after comments on what it assumes.
    pub(crate) fn text(&self, speller: &Speller) -> String {
        let Some(listing) = &self.listing else {
            let written = scan(&self.nest, &self.schedule).map(|listing| print(speller, &listing));
            return format!("// left as it is\n{}", written.unwrap_or_default());
        };
        let guard = self.nest.guard.texts(speller).join(" && ");
        let guard = (!guard.is_empty()).then(|| format!("the original nest runs unless {guard}"));
        let comments = guard.into_iter().chain(self.storage_notes(speller, 0));
        comments.map(|comment| format!("// {comment}\n")).chain([print(speller, listing)]).collect()
    }

    /// What has become of the scalars that were given cells, from the `first` of them on.
    pub(crate) fn storage_notes(&self, speller: &Speller, first: usize) -> Vec<String> {
        let note = |(variable, place): &(usize, Place)| {
            let name = &self.nest.variables[*variable].name;
            match self.nest.is_temporary(place) {
                true => format!("`{name}` is expanded to an array, `{}`", speller.place(place)),
                false => {
                    format!("`{name}` lives in `{}`, where it ends up anyway", speller.place(place))
                }
            }
        };
        self.moved[first..].iter().map(note).collect()
    }
}

/// The plans for one function.
#[derive(Debug)]
pub(crate) struct FunctionPlans {
    pub(crate) id: FunctionId,
    /// The function before any loop pass, with preheaders.
    pub(crate) baseline: Function,
    forest: LoopForest,
    pub(crate) nests: Vec<Result<Plan, Refusal>>,
}

#[derive(Debug)]
pub(crate) struct Plans {
    pub(crate) functions: Vec<FunctionPlans>,
    /// The number of functions before any was made for threads.
    function_count: usize,
}

impl Plans {
    pub(crate) fn new(module: &Module, remarks: &mut Remarks) -> Self {
        let opcodes = module
            .functions
            .values()
            .flat_map(|it| it.instructions().filter_map(|value| it.opcode(value)));
        let tasks: Vec<_> = opcodes
            .filter(|it| matches!(it, Opcode::Parallel(_)))
            .filter_map(Opcode::callee)
            .collect();
        let mut budget = MOST_NESTS;
        let mut functions = Vec::new();
        // A task must not write what its neighbours use, not even to put back the same value.
        for (id, function) in
            module.functions.iter().filter(|it| !tasks.contains(&it.0) && has_loop(it.1))
        {
            if !is_within_budget(function, remarks) {
                continue;
            }
            let mut baseline = function.clone();
            add_preheaders(&mut baseline, &LoopForest::of(function));
            let surroundings = Surroundings::new(module, &baseline);
            let nests = surroundings
                .raise_all(&mut budget)
                .into_iter()
                .map(|nest| nest.map(Plan::new))
                .collect();
            let forest = surroundings.forest;
            functions.push(FunctionPlans { id, baseline, forest, nests });
        }
        Self { functions, function_count: module.functions.len() }
    }

    /// Replaces each function that has a new nest.
    pub(crate) fn generate(&mut self, module: &mut Module) {
        for plan in self.functions.iter_mut().flat_map(|own| &mut own.nests).flatten() {
            if plan.is_replaced && plan.listing.is_none() {
                plan.listing = scan(&plan.nest, &plan.schedule);
            }
        }
        if module.functions.len() > self.function_count {
            let changed = self
                .functions
                .iter()
                .filter(|plans| plans.nests.iter().flatten().any(|it| it.is_replaced));
            changed.for_each(|plans| module.functions[plans.id].layout.clear());
            module.retain_functions(|id| id.index() < self.function_count);
        }
        let mut tasks = Tasks::new(module);
        for FunctionPlans { id, baseline, forest, nests } in &self.functions {
            let new: Vec<_> = nests
                .iter()
                .flatten()
                .filter_map(|plan| Some((&plan.nest, plan.listing.as_ref()?)))
                .collect();
            if nests.iter().flatten().any(|plan| plan.is_replaced) {
                module.functions[*id] = baseline.clone();
                install(&mut module.functions[*id], forest, &new, &mut tasks);
            }
        }
        module.functions.extend(tasks.functions);
    }
}
