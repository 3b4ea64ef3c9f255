//! The table of passes, and the order in which they run.

use loupec_ir::Module;

use crate::analysis::Effects;
use crate::arithmetic::{
    emulate_double, induction, invariant_division, liberties, narrow, ranges, slp, strength, widen,
};
use crate::edit::detach_wrong_accesses;
use crate::loops::driver::{self, PlanEditor};
use crate::loops::request;
use crate::loops::tune::{
    adjoin, disambiguate, hoist_checks, order, parallelize, reductions, tile, unroll_and_jam,
    vectorize,
};
use crate::lowering::{lower, outline, rotate, unchecked};
use crate::recursion::{mutual_recursion, self_inline, tabulate, tail_recursion};
use crate::scalar::{
    cse, dce, dse, fold, if_convert, inline, licm, pre, promote, simplify, simplify_cfg,
    specialize, ssa, unroll, unroll_rows, unswitch,
};
use crate::versioning::{split, unit_stride};
use crate::{Context, Options};

/// How hard to optimize.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// SSA construction alone.
    O0,
    /// The scalar, arithmetic and recursion passes.
    O1,
    /// Those, and loop nests, SIMD and threads.
    #[default]
    O2,
}

/// A pass: one row of the table.
#[derive(Debug)]
pub struct Pass {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// In Markdown: what it does, a tested example, why it is sound, and where to read more.
    pub explanation: &'static str,
    /// The lowest level that runs it, or none if only an option of its own does.
    pub level: Option<Level>,
    pub(crate) action: Action,
}

/// The two kinds of pass.
#[derive(Debug)]
pub(crate) enum Action {
    /// Changes the module, and says whether it did.
    Transform(fn(&mut Module, &mut Context) -> bool),
    /// Edits the plan of one loop nest. The [`driver`] raises the nests and generates their code.
    EditPlan(fn(&mut PlanEditor)),
}

impl Pass {
    /// A pass of your own, which no level runs. `transform` says whether it changed the module.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        transform: fn(&mut Module, &mut Context) -> bool,
    ) -> Self {
        Self { name, summary, explanation: "", level: None, action: Action::Transform(transform) }
    }

    /// The pass called `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        PASSES.iter().copied().find(|pass| pass.name == name)
    }

    /// Runs the pass, and says whether it changed the module.
    pub fn run(&self, module: &mut Module, context: &mut Context) -> bool {
        self.run_before(None, module, context)
    }

    /// The same, for a caller that will run `next` with no one looking at the module in between.
    /// Of several loop passes in a row, only the last then generates code, for them all. Until it
    /// has, the module is valid and behaves the same, but lacks their work.
    pub fn run_before(
        &self,
        next: Option<&Self>,
        module: &mut Module,
        context: &mut Context,
    ) -> bool {
        context.remarks.begin_pass(self.name);
        let changed = match self.action {
            Action::Transform(transform) => transform(module, context),
            Action::EditPlan(edit) => {
                driver::edit(module, context, edit);
                !next.is_some_and(Self::edits_plans) && driver::generate(module, context)
            }
        };
        if changed {
            module.functions.values_mut().for_each(|function| function.normalize());
            detach_wrong_accesses(module);
        }
        if changed && !self.edits_plans() {
            context.note_change();
        }
        changed
    }

    fn edits_plans(&self) -> bool {
        matches!(self.action, Action::EditPlan(_))
    }
}

/// Every pass, once.
pub static PASSES: &[&Pass] = &[
    &ssa::PASS,
    &fold::PASS,
    &simplify::PASS,
    &dce::PASS,
    &simplify_cfg::PASS,
    &cse::LOCAL_PASS,
    &cse::PASS,
    &pre::PASS,
    &dse::PASS,
    &if_convert::PASS,
    &licm::PASS,
    &promote::PASS,
    &unswitch::PASS,
    &unroll::PASS,
    &unroll_rows::PASS,
    &inline::PASS,
    &specialize::PASS,
    &tail_recursion::PASS,
    &mutual_recursion::PASS,
    &tabulate::PASS,
    &self_inline::PASS,
    &ranges::PASS,
    &widen::PASS,
    &narrow::PASS,
    &slp::PASS,
    &induction::PASS,
    &strength::PASS,
    &invariant_division::PASS,
    &liberties::REASSOCIATE_PASS,
    &liberties::CONTRACT_PASS,
    &emulate_double::PASS,
    &unit_stride::PASS,
    &split::PASS,
    &adjoin::PASS,
    &reductions::PASS,
    &disambiguate::PASS,
    &hoist_checks::PASS,
    &order::PASS,
    &tile::PASS,
    &parallelize::PASS,
    &vectorize::PASS,
    &unroll_and_jam::PASS,
    &request::PASS,
    &rotate::PASS,
    &lower::PASS,
    &outline::PASS,
    &unchecked::PASS,
    &unchecked::TRUST_PASS,
];

/// The full pipeline, with the reason for each pass's place in it.
static ORDER: &[&Pass] = &[
    &ssa::PASS,
    // Tidy each function, so that the inliner sees its true size.
    &simplify::PASS,
    &simplify_cfg::PASS,
    // Overlapping calls must be seen before one of them turns into a loop.
    &tabulate::PASS,
    &mutual_recursion::PASS,
    // A function that has become a loop is no longer recursive, and can be inlined.
    &tail_recursion::PASS,
    &inline::PASS,
    &specialize::PASS,
    // A variable whose address went only to an inlined function can now leave memory.
    &ssa::PASS,
    // The tidying that inlined code needs will do for unrolled code too.
    &unroll_rows::PASS,
    &fold::PASS,
    &simplify::PASS,
    &simplify_cfg::PASS,
    // A global that a loop updates becomes a value, which the passes below can reason about.
    &promote::PASS,
    // With repeated loads and checks gone, more branches have arms that are safe to select between.
    &cse::PASS,
    &dse::PASS,
    &liberties::REASSOCIATE_PASS,
    &dce::PASS,
    &if_convert::PASS,
    &simplify::PASS,
    &simplify_cfg::PASS,
    &dce::PASS,
    // Inlining and tidying may have brought a call to the end of its function.
    &tail_recursion::PASS,
    // A bound that a loop's test loads, as in `j < length[i]`, becomes a value that stays the same.
    &licm::PASS,
    // What has moved out of several branches may now be repeated, and must be one parameter.
    &cse::PASS,
    // Two passes make versions of loops that the next ones can model.
    &unit_stride::PASS,
    &split::PASS,
    // And one makes a single nest of those that are worth fusing.
    &adjoin::PASS,
    // The loop-nest passes, while loops test at the top and subscripts are whole. They work from
    // the outside in: the order of loops, then tiles, threads, vectors and registers.
    &reductions::PASS,
    &disambiguate::PASS,
    &hoist_checks::PASS,
    &order::PASS,
    &tile::PASS,
    &parallelize::PASS,
    &vectorize::PASS,
    &unroll_and_jam::PASS,
    // These three would disguise a nest or a reduction.
    &liberties::CONTRACT_PASS,
    &self_inline::PASS,
    &unroll::PASS,
    &fold::PASS,
    &simplify_cfg::PASS,
    // The loop around an unrolled one is now innermost, as in a filter's window.
    &unroll::PASS,
    &fold::PASS,
    &simplify::PASS,
    &simplify_cfg::PASS,
    // A test at the top of a loop tells the most about its counter.
    &ranges::PASS,
    &widen::PASS,
    &narrow::PASS,
    &dce::PASS,
    // The body of a rotated loop is sure to run, so its loads and checks can move out.
    &rotate::PASS,
    &simplify::PASS,
    &simplify_cfg::PASS,
    &cse::PASS,
    // These compare subscripts, so they come before `lower`.
    &slp::PASS,
    &licm::PASS,
    &promote::PASS,
    // `licm` has moved the invariant conditions out.
    &unswitch::PASS,
    &pre::PASS,
    &simplify_cfg::PASS,
    &lower::PASS,
    &invariant_division::PASS,
    &cse::PASS,
    &licm::PASS,
    &dce::PASS,
    &induction::PASS,
    &simplify::PASS,
    // Shifts and magic numbers would hide the arithmetic from everything above.
    &strength::PASS,
    &cse::PASS,
    &dce::PASS,
    // An arm that held a division or a check may be short enough now.
    &if_convert::PASS,
    &simplify_cfg::PASS,
    // Every other pass gains from seeing a loop together with the code around it.
    &outline::PASS,
];

/// The passes that run at `level`, in order. Some run more than once.
pub fn pipeline(level: Level) -> Vec<&'static Pass> {
    let is_wanted = |pass: &&Pass| pass.level.is_some_and(|lowest| lowest <= level);
    let mut passes: Vec<_> = ORDER.iter().copied().filter(is_wanted).collect();
    // With nothing in between, a second run would find nothing.
    passes.dedup_by_key(|pass| pass.name);
    passes
}

/// The program as the pipeline prepares it for the loop passes, for a reader who must find in it
/// each function and array access that they wrote. So the passes that replace those are left out, and
/// the others [spare them](Options::keeps_source).
pub(crate) fn prepare_as_written(module: &Module) -> Module {
    let replacing = [
        &tabulate::PASS,
        &mutual_recursion::PASS,
        &tail_recursion::PASS,
        &specialize::PASS,
        &dse::PASS,
        &liberties::REASSOCIATE_PASS,
        &unroll_rows::PASS,
        &unit_stride::PASS,
        &split::PASS,
        &adjoin::PASS,
    ];
    let mut module = module.clone();
    let mut context = Context::new(Options { keeps_source: true, ..Options::default() });
    // A function is described, or transformed, for the calls that it has in the source. One that
    // passes it the address of a global still counts when it has been inlined here.
    context.source_effects = Some(Effects::of(&module));
    let preparation = ORDER.iter().take_while(|pass| !pass.edits_plans());
    for pass in preparation.filter(|pass| replacing.iter().all(|other| other.name != pass.name)) {
        pass.run(&mut module, &mut context);
    }
    module
}
