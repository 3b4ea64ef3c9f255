//! Loop fusion, for two loops that share more data than the cache can keep from one to the other.
//!
//! If the second needs what the first makes a few iterations later, it is shifted by that many. See
//! Manjikian and Abdelrahman, "Fusion of Loops for Parallelism and Locality" (1997).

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

/// Says whether the loop at `path` has been fused.
fn fuse_with_next(editor: &mut PlanEditor, path: &[usize]) -> bool {
    let (first, (position, outer)) = (editor.at(path), path.split_last().expect("it is a path"));
    let Some(Node::Loop(second)) = editor.at(outer).body.get(position + 1) else { return false };
    let shared = shared_bytes(&editor.plan.nest, first, second);
    let is_alike = first.origin != second.origin && first.is_innermost() == second.is_innermost();
    if !is_alike || shared <= editor.options.caches.second as f64 {
        return false;
    }
    let names = format!("{} and {}", editor.name(first), editor.name(second));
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
fn fuse(plan: &mut Plan, path: &[usize]) -> Result<i64, Rejection> {
    let (next, mut schedule, mut shift) = (sibling(path, 1), plan.schedule.clone(), 0);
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
    let was_parallel = plan.is_parallel(path) || plan.is_parallel(&next);
    let is_parallel = schedule.is_parallel(path, &plan.dependences);
    require(is_parallel || !was_parallel, "the fused loop would not be parallel")?;

    let mut fused = plan.clone();
    fused.adopt(schedule, Expansion::InPlace)?;
    let is_test = |code: &&Code| matches!(code, Code::If(..));
    let tests = |plan: &Plan| {
        scan_literally(&plan.nest, &plan.schedule)
            .map(|ast| Code::all(&ast.body).into_iter().filter(is_test).count())
    };
    let is_cheap = !plan.schedule.at(path).is_innermost() || tests(&fused)? <= tests(plan)?;
    require(is_cheap, "it would need a test inside an innermost loop")?;
    *plan = fused;
    Ok(shift)
}
