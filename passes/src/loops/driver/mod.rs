//! The driver of the loop passes, which edit [plans](Plan) and not IR.
//!
//! A tiled or vectorized nest cannot be raised again, so the loop passes cannot hand each other IR.
//! Instead [`edit`] raises every nest, unless the context has plans already, and lets a pass edit
//! each. [`generate`] then makes the IR afresh, from the function as it was when it was raised.
//! A change by a pass of the other kind [ends the plans](Context::note_change).

mod editor;

use cranelift_entity::EntityRef;
use loupec_ir::{Function, FunctionId, Location, LoopMark, Module, Target};

pub(crate) use self::editor::PlanEditor;
use crate::analysis::{LoopForest, has_loop, tasks};
use crate::edit::{add_preheaders, is_within_budget};
use crate::loops::generate::{Tasks, install};
use crate::loops::model::Speller;
use crate::loops::plan::{Plan, Status};
use crate::loops::raise::{ONLY_COUNTS, Purpose, Refusal, Surroundings};
use crate::loops::scan::scan;
use crate::remark::{Anchor, Reworking};
use crate::{Context, Remarks, Verdict};

/// How many trees of loops are looked at in one program.
const MOST_NESTS: usize = 400;

/// The listing of the loop that `split` puts around a nest.
const AROUND_PIECES: &str =
    "// not modelled: `split` cuts its range into pieces, and the next listing is of one piece\n";

/// A nest as the loop passes have left it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NestListing {
    /// The source function that the nest was in when it was optimized.
    pub function: String,
    /// The place of its outermost loop.
    pub location: Location,
    /// The nest as C, with comments on what it assumes, or only a comment on why it has no model.
    pub text: String,
}

#[derive(Debug)]
pub(crate) struct Plans {
    pub(crate) functions: Vec<FunctionPlans>,
    /// The number of functions before any was made for threads.
    function_count: usize,
}

#[derive(Debug)]
pub(crate) struct FunctionPlans {
    pub(crate) id: FunctionId,
    /// The function as it was raised, with preheaders.
    pub(crate) baseline: Function,
    forest: LoopForest,
    pub(crate) nests: Vec<Result<Plan, Refusal>>,
}

/// The place of the outermost loop.
pub(crate) fn location_of(nest: &Result<Plan, Refusal>) -> Location {
    nest.as_ref().map_or_else(|refusal| refusal.location, |plan| plan.nest.location())
}

/// Lets `pass` edit the plan of every nest. The module stays as it is.
pub(crate) fn edit(module: &Module, context: &mut Context, pass: fn(&mut PlanEditor)) {
    let Context { plans, options, remarks, .. } = context;
    let is_fresh = plans.is_none();
    let plans = plans.get_or_insert_with(|| Plans::raise(module, Purpose::Speed, None, remarks));
    for FunctionPlans { baseline, nests, .. } in &mut plans.functions {
        for nest in nests {
            match nest {
                Ok(plan) => PlanEditor::run(pass, module, baseline, plan, options, remarks),
                Err(refusal) if is_fresh && refusal.reason != ONLY_COUNTS => remarks.add(
                    Verdict::Missed,
                    baseline,
                    refusal.location,
                    Anchor::Loop(None),
                    || format!("the loop optimizer cannot model this nest: {}", refusal.reason),
                ),
                Err(_) => {}
            }
        }
    }
}

/// Brings the module up to date with the plans, and says whether that has changed it.
pub(crate) fn generate(module: &mut Module, context: &mut Context) -> bool {
    let Some(plans) = &mut context.plans else { return false };
    let has_changed = plans.generate(module, context.options.target, &mut context.remarks);
    if !context.remarks.is_wanted() {
        return has_changed;
    }
    let mut listings = Vec::new();
    for FunctionPlans { baseline, nests, forest, .. } in &plans.functions {
        for nest in nests {
            let text = match nest {
                Ok(plan) => plan.text(&Speller::new(module, baseline, &plan.nest)),
                Err(refusal) => format!("// not modelled: {}\n", refusal.reason),
            };
            let (function, location) = (baseline.source_name().to_owned(), location_of(nest));
            context.listings.retain(|old| (&old.function, old.location) != (&function, location));
            if nest.as_ref().is_ok_and(|plan| is_piece(baseline, forest, plan)) {
                let (function, text) = (function.clone(), AROUND_PIECES.into());
                listings.push(NestListing { function, location, text });
            }
            listings.push(NestListing { function, location, text });
        }
        let rebuilt = nests.iter().flatten().filter(|plan| plan.ast.is_some());
        for root in rebuilt.filter_map(|plan| forest.headed_by(plan.nest.outermost().header)) {
            context.remarks.note_reworked(baseline, &forest[root].blocks, Reworking::Rebuilt);
        }
    }
    context.listings.extend(listings);
    has_changed
}

/// Whether the nest runs only a piece of its source loop, in a loop that `split` has made.
fn is_piece(function: &Function, forest: &LoopForest, Plan { nest, .. }: &Plan) -> bool {
    let parent = forest.headed_by(nest.outermost().header).and_then(|root| forest[root].parent);
    parent
        .map(|outer| &function[forest[outer].header])
        .is_some_and(|header| header.mark == LoopMark::Tuned && header.location == nest.location())
}

impl Plans {
    /// The plans of all nests. If a `line` is given, the loops around the one there are passed over.
    pub(crate) fn raise(
        module: &Module,
        purpose: Purpose,
        line: Option<u32>,
        remarks: &mut Remarks,
    ) -> Self {
        let (tasks, mut budget, mut functions) =
            (Vec::from_iter(tasks(module)), MOST_NESTS, Vec::new());
        for (id, function) in &module.functions {
            // A task must not write what its neighbours use, not even to put back the same value.
            if !tasks.contains(&id) && has_loop(function) && is_within_budget(function, remarks) {
                let mut baseline = function.clone();
                add_preheaders(&mut baseline, &LoopForest::of(function));
                let surroundings = Surroundings::new(module, &baseline, purpose);
                let nests = surroundings.raise_all(&mut budget, line).into_iter();
                let nests = nests.map(|nest| nest.map(Plan::new)).collect();
                let forest = surroundings.induction.forest;
                functions.push(FunctionPlans { id, baseline, forest, nests });
            }
        }
        Self { functions, function_count: module.functions.len() }
    }

    /// If any plan has been edited, makes every function that has a new nest again.
    fn generate(&mut self, module: &mut Module, target: Target, remarks: &mut Remarks) -> bool {
        let mut has_changed = false;
        for FunctionPlans { baseline, nests, .. } in &mut self.functions {
            for plan in nests.iter_mut().flatten().filter(|plan| plan.status == Status::Edited) {
                match plan.ast.take().map_or_else(|| scan(&plan.nest, &plan.schedule), Ok) {
                    Ok(ast) => plan.ast = Some(ast),
                    Err(reason) => {
                        let (at, header) = (plan.nest.location(), plan.nest.outermost().header);
                        remarks.retract_loop(baseline, at);
                        remarks.add(
                            Verdict::Missed,
                            baseline,
                            at,
                            Anchor::Loop(Some(header)),
                            || format!("the nest stays as it is: {reason}"),
                        );
                    }
                }
                (plan.status, has_changed) = (Status::Generated, true);
            }
        }
        if !has_changed {
            return false;
        }
        let is_new = |plan: &Plan| plan.status == Status::Generated;
        let changed =
            self.functions.iter().filter(|plans| plans.nests.iter().flatten().any(is_new));
        changed.clone().for_each(|plans| module.functions[plans.id] = plans.baseline.clone());
        if module.functions.len() > self.function_count {
            module.retain_functions(|id| id.index() < self.function_count);
        }
        let mut tasks = Tasks::new(module);
        for FunctionPlans { id, forest, nests, .. } in changed {
            let new = nests
                .iter()
                .flatten()
                .filter_map(|plan| Some((&plan.nest, plan.ast.as_ref()?, plan.target(target))));
            install(&mut module.functions[*id], forest, new, &mut tasks);
        }
        module.functions.extend(tasks.functions);
        true
    }
}
