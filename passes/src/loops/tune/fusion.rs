//! Loop fusion, for two loops that share more data than the cache can keep from one to the other.
//!
//! If the second needs what the first makes a few iterations later, it is shifted by that many. See
//! Manjikian and Abdelrahman, "Fusion of Loops for Parallelism and Locality" (1997).

use crate::CacheSizes;
use crate::loops::cost;
use crate::loops::driver::PlanEditor;
use crate::loops::model::{ArrayCell, Nest};
use crate::loops::plan::{Expansion, Plan, Rejection};
use crate::loops::reason::require;
use crate::loops::scan::{Code, scan_literally};
use crate::loops::schedule::{LoopNode, Node, sibling};

/// The most iterations that a loop is delayed by, so that it can be fused.
const LONGEST_SHIFT: i64 = 4;

pub(super) fn fuse_all(editor: &mut PlanEditor) {
    let inner_loops = |plan: &Plan| plan.schedule.paths(|path, _| path.len() > 1);
    while inner_loops(editor.plan).iter().any(|path| fuse_with_next(editor, path)) {}
}

/// The next loop after the one at `path`, and the bytes that they share, if fusion would help.
pub(super) fn partner<'a>(
    plan: &'a Plan,
    path: &[usize],
    caches: CacheSizes,
) -> Option<(&'a LoopNode, f64)> {
    let (first, (position, outer)) = (plan.schedule.at(path), path.split_last()?);
    let second = plan.schedule.at(outer).body[position + 1..].iter().find_map(Node::as_loop)?;
    let shared = shared_bytes(&plan.nest, first, second);
    let is_alike = first.origin != second.origin && first.is_innermost() == second.is_innermost();
    (is_alike && shared > caches.second as f64).then_some((second, shared))
}

/// Says whether the loop at `path` has been fused.
fn fuse_with_next(editor: &mut PlanEditor, path: &[usize]) -> bool {
    let Some((second, shared)) = partner(editor.plan, path, editor.options.caches) else {
        return false;
    };
    let names = format!("{} and {}", editor.name(editor.at(path)), editor.name(second));
    let (shared, outcome) = (cost::size_text(shared), fuse(editor.plan, path));
    match &outcome {
        Ok(shift) => editor.applied(|_| {
            let delay = if *shift == 0 { "" } else { &format!(", the second shifted by {shift}") };
            let gain = format!("the {shared} that they share pass through the cache once");
            format!("fusion: {names} are one loop{delay}, so {gain}")
        }),
        Err(why) => editor.missed(|editor| {
            format!("{names} share {shared}, and fusion would help, but {}", editor.reason(why))
        }),
    }
    outcome.is_ok()
}

/// The bytes that `first` goes through of the arrays that `second` goes through too.
fn shared_bytes(nest: &Nest, first: &LoopNode, second: &LoopNode) -> f64 {
    let moves = |level: &LoopNode, id, cell: &_| cost::moves(nest, cell, level.source_loop(id));
    let is_in_second = |wanted: &ArrayCell| {
        let is_wanted =
            |id, cell: &ArrayCell| cell.array == wanted.array && moves(second, id, cell);
        second.statements().any(|id| cost::cells(nest, id).any(|cell| is_wanted(id, cell)))
    };
    cost::footprint(nest, first, 0, |id, cell| moves(first, id, cell) && is_in_second(cell))
}

/// Fuses the loop at `path` with the next, and returns the shift of that one.
pub(super) fn fuse(plan: &mut Plan, first: &[usize]) -> Result<i64, Rejection> {
    // The statements between the two, such as the start of a sum, go ahead of both.
    let (mut schedule, mut shift) = (plan.schedule.clone(), 0);
    let (sequence, position) = schedule.sequence_of(first);
    let between = sequence[position + 1..].iter().take_while(|it| it.as_loop().is_none()).count();
    sequence[position..=position + between].rotate_left(1);
    let (path, next) = (&sibling(first, between), sibling(first, between + 1));
    let delayed = schedule.node(&next).statements();
    schedule.fuse(path);
    for rest in schedule.unsatisfied(path, &plan.dependences) {
        if let [false, true] = rest.dependence.statements().map(|id| delayed.contains(&id))
            && let Some(distances) = rest.distances(&schedule.at(path).rows)
        {
            require(distances.is_at_least(-LONGEST_SHIFT), "the second needs the first's end")?;
            shift = shift.max(-distances.low.unwrap_or(0));
        }
    }
    schedule.shift(path, &delayed, shift);
    let was_parallel = plan.is_parallel(first) || plan.is_parallel(&next);
    let is_parallel = schedule.is_parallel(path, &plan.dependences);
    require(is_parallel || !was_parallel, "the fused loop would not be parallel")?;

    let mut fused = plan.clone();
    fused.adopt(schedule, Expansion::InPlace)?;
    let is_test = |code: &&Code| matches!(code, Code::If(..));
    let tests = |plan: &Plan| {
        scan_literally(&plan.nest, &plan.schedule)
            .map(|ast| Code::all(&ast.body).into_iter().filter(is_test).count())
    };
    let is_cheap = !plan.schedule.at(first).is_innermost() || tests(&fused)? <= tests(plan)?;
    require(is_cheap, "it would need a test inside an innermost loop")?;
    *plan = fused;
    Ok(shift)
}
