//! The order of loops: distribution and interchange for locality. See `schedule.md`.

use super::{fusion, splitting};
use crate::loops::cost::{self, CACHE_LINE, Stride};
use crate::loops::driver::PlanEditor;
use crate::loops::model::{Nest, StatementId};
use crate::loops::plan::Expansion;
use crate::loops::scan::runs_once;
use crate::loops::schedule::LoopNode;
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "schedule",
    summary: "Distributes, interchanges and fuses loops, so that memory is walked in order",
    explanation: include_str!("schedule.md"),
    level: Some(Level::O2),
    action: Action::EditPlan(reorder),
};

/// A new order must cut the cache lines per iteration to this share of the old.
const WORTHWHILE: f64 = 0.7;

/// A shorter loop would make a poor innermost one, whatever its strides.
const LEAST_TRIPS: f64 = 8.0;

fn reorder(editor: &mut PlanEditor) {
    if editor.plan.schedule.loops().iter().all(|(_, level)| level.is_sequential()) {
        solve_for_loops(editor);
        editor.innermost_statements().into_iter().for_each(|id| choose_innermost(editor, id));
        fusion::fuse_all(editor);
        splitting::split_all(editor);
    }
}

/// New code has no loop that runs its statements only once, so that is reason enough to make some.
fn solve_for_loops(editor: &mut PlanEditor) {
    for path in editor.plan.schedule.paths(|_, level| runs_once(&editor.plan.nest, level)) {
        if editor.propose(|_| {}).is_ok() {
            editor.applied(|editor| {
                let name = editor.name(editor.at(&path));
                format!("{name} is solved for: each of its statements runs in one iteration only")
            });
        }
    }
}

/// The new cache lines that an iteration of `innermost` would touch, were `level` in its place
/// (McKinley, Carr and Tseng, "Improving Data Locality with Loop Transformations", 1996).
fn lines_per_iteration(nest: &Nest, innermost: &LoopNode, level: &LoopNode) -> Option<f64> {
    let mut lines = 0.0;
    for statement in innermost.statements() {
        let along = level.source_loop(statement)?;
        for cell in cost::cells(nest, statement) {
            let bytes = f64::from(nest.arrays[cell.array].element.bytes());
            lines += match cost::stride(nest, cell, along) {
                Stride::Along(step) => (step as f64 * bytes / CACHE_LINE).min(1.0),
                Stride::Across => 1.0,
            };
        }
    }
    Some(lines)
}

/// Whether `level` would walk the statement's arrays in better order than `innermost` does. A loop
/// that moves nothing, as one of time steps, has no lines to save: tiling is for that.
fn streams_better(
    nest: &Nest,
    statement: StatementId,
    level: &LoopNode,
    innermost: &LoopNode,
) -> bool {
    let [Some(new), Some(old)] = [level, innermost].map(|level| level.source_loop(statement))
    else {
        return false;
    };
    let count = |along, stride| {
        cost::cells(nest, statement)
            .filter(|cell| cost::stride(nest, cell, along) == stride)
            .count()
    };
    count(new, Stride::Along(1)) > 0
        && cost::trips(nest, statement, new) >= LEAST_TRIPS
        && count(new, Stride::Across) < count(old, Stride::Across)
}

/// Moves inward the loop along which the statement's innermost loop would touch the fewest lines.
fn choose_innermost(editor: &mut PlanEditor, statement: StatementId) {
    let Some(path) = editor.path_of(statement).filter(|path| path.len() > 1) else { return };
    let (nest, innermost) = (&editor.plan.nest, editor.at(&path));
    let Some(present) = lines_per_iteration(nest, innermost, innermost) else { return };
    let rate = |(depth, level)| {
        let lines = lines_per_iteration(nest, innermost, level)?;
        let is_apt =
            lines <= WORTHWHILE * present && streams_better(nest, statement, level, innermost);
        is_apt.then_some((lines, depth, level))
    };
    let rated = editor.plan.schedule.around(&path).into_iter().enumerate().rev().filter_map(rate);
    let old = editor.name(innermost);
    let Some((lines, depth, best)) = rated.min_by(|(a, ..), (b, ..)| a.total_cmp(b)) else {
        return editor.missed(|_| {
            format!(
                "{old} stays innermost: it touches {present:.2} new cache lines an iteration, and \
                 no other loop would do much better"
            )
        });
    };
    let (new, is_perfect) = (editor.name(best), best.band().count() == path.len() - depth);

    let mut schedule = editor.plan.schedule.clone();
    let mut sinking = schedule.isolate(&path[..=depth], &path);
    while sinking.len() < path.len() {
        schedule.interchange(&sinking, 1);
        sinking.push(0);
    }
    // One row of a temporary is shared by all iterations of the outer loops, which would tie them.
    let has_parallel_outer = (0..depth).any(|outer| editor.plan.is_parallel(&path[..=outer]));
    let expansion = if has_parallel_outer { Expansion::InPlace } else { Expansion::OneRow };
    let earlier_notes = editor.plan.expanded.len();
    match editor.plan.adopt(schedule, expansion) {
        Ok(()) => editor.applied(|editor| {
            let how = if is_perfect { "interchange" } else { "distribution and interchange" };
            let headline = format!(
                "{how}: {new} is innermost in place of {old}, and touches {lines:.2} new cache \
                 lines an iteration, not {present:.2}"
            );
            let notes = editor.plan.expansion_notes(&editor.speller());
            [&[headline], &notes[earlier_notes..]].concat().join("\n")
        }),
        Err(rejection) => editor.missed(|editor| {
            let reason = editor.reason(&rejection);
            format!("{new} would be a better innermost loop than {old}, but {reason}")
        }),
    }
}
