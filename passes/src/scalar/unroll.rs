//! Complete unrolling of a loop with few iterations. See `unroll.md`.

use loupec_ir::{Block, Function, LoopMark, Value};

use crate::analysis::{Induction, Loop, has_loop, size_of};
use crate::edit::{Copier, Scope, each_function, redirect, repair_uses};
use crate::remark::Reworking;
use crate::{Action, Level, Pass, Verdict};

pub(crate) static PASS: Pass = Pass {
    name: "unroll",
    summary: "Writes out each iteration of a short loop with a constant count",
    explanation: include_str!("unroll.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| {
        each_function(module, context, |function, scope| run(function, scope, |_, _, _| true))
    }),
};

/// The most iterations that are written out, and the size that they may have together.
const MOST_ITERATIONS: u64 = 16;
const LARGEST_RESULT: u64 = 128;

pub(super) fn run(
    function: &mut Function,
    scope: &mut Scope,
    is_wanted: fn(&Function, &Induction, Loop) -> bool,
) -> bool {
    if !has_loop(function) {
        return false;
    }
    let induction = Induction::new(function);
    let forest = &induction.forest;
    let chosen: Vec<_> = forest
        .loops()
        .filter(|&id| is_wanted(function, &induction, id))
        .filter_map(|id| Some((id, iterations(function, &induction, id, scope)?)))
        .collect();
    let mut copies = Vec::new();
    // Later loops first: a copy of an earlier one may lead straight into them.
    for &(id, count) in chosen.iter().rev() {
        let mut entries = induction.graph.predecessors(forest[id].header).to_vec();
        entries.retain(|&block| !forest.contains(id, block));
        for _ in 0..count {
            entries = peel(function, &entries, &forest[id].blocks, &mut copies);
        }
    }
    if !chosen.is_empty() {
        repair_uses(function, &copies);
    }
    !chosen.is_empty()
}

/// How often an innermost loop goes round, if it is worth unrolling.
fn iterations(
    function: &Function,
    induction: &Induction,
    id: Loop,
    scope: &mut Scope,
) -> Option<u64> {
    let data = &induction.forest[id];
    let header = &function[data.header];
    if !data.children.is_empty() || header.mark == LoopMark::Fallback {
        return None;
    }
    let count = induction
        .exit_test(function, id)?
        .passes(function)
        .filter(|count| (1..=MOST_ITERATIONS).contains(count))?;
    let size = count * size_of(function, &data.blocks) as u64;
    if size > LARGEST_RESULT {
        scope.on_loop(Verdict::Missed, function, data.header, || {
            format!(
                "the loop is not unrolled: its {count} iterations would have size {size}, and the \
                 limit is {LARGEST_RESULT}"
            )
        });
        return None;
    }
    scope.on_loop(Verdict::Applied, function, data.header, || {
        format!("unrolled the loop's {count} iterations")
    });
    scope.remarks.note_reworked(function, &data.blocks, Reworking::Copied);
    Some(count)
}

/// Sends the edges from `entries` through a copy of one iteration, and returns that copy's blocks.
fn peel(
    function: &mut Function,
    entries: &[Block],
    blocks: &[Block],
    copies: &mut Vec<(Value, Value)>,
) -> Vec<Block> {
    let mut copier = Copier::default();
    let peeled = copier.copy_blocks(function, blocks);
    function[peeled[0]].mark = LoopMark::None;
    redirect(function, entries, blocks[0], peeled[0]);
    redirect(function, &peeled, peeled[0], blocks[0]);
    copies.append(&mut copier.copies);
    peeled
}
