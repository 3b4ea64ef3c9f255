//! Skewing, to make loops fully permutable.
//!
//! Loops can be tiled if no dependence goes backward along any of them. Where an inner loop has a
//! negative distance and the outer one a positive, adding a multiple of the outer counter to the
//! inner one mends that: (1, -1) becomes (1, 0). See Wolf and Lam, "A Loop Transformation Theory and
//! an Algorithm to Maximize Parallelism" (1991).

use crate::loops::model::StatementId;
use crate::loops::plan::Rejection;
use crate::loops::schedule::{LoopNode, Rows, Unsatisfied};

/// A stencil reaches a few cells. Beyond these, tiles would lean too far to share anything.
const STEEPEST_SKEW: i64 = 4;
const LONGEST_REACH: i64 = 8;

/// The rows of the loops `depth` levels into `level`, and a factor. They are skewed by that many
/// times the rows of `level`, and shifted for each node of its body, so that nothing goes backward.
pub(super) fn skewed(
    level: &LoopNode,
    depth: usize,
    dependences: &[Unsatisfied],
) -> Result<(Rows, i64), Rejection> {
    let mut rows = Rows::new();
    for statement in level.statements() {
        let inner = level.toward(statement).nth(depth).filter(|inner| inner.is_sequential());
        let inner = inner.ok_or("not every statement lies in as many loops")?;
        rows.insert(statement, inner.rows[&statement].clone());
    }
    let child = |id: StatementId| {
        level.body.iter().take_while(|node| !node.statements().contains(&id)).count()
    };
    let obstacle = |rest: &Unsatisfied| Rejection::Reverses(rest.dependence.clone().into(), None);
    let mut demands = Vec::new();
    for rest in dependences {
        if let Some((inner, outer)) = rest.distances(&rows).zip(rest.distances(&level.rows)) {
            let inner =
                inner.low.filter(|&low| low >= -LONGEST_REACH).ok_or_else(|| obstacle(rest))?;
            let outer = outer.low.unwrap_or(0).max(0);
            demands.push((rest, rest.dependence.statements().map(child), inner, outer));
        }
    }
    let mut culprit = None;
    for factor in 0..=STEEPEST_SKEW {
        // Bellman and Ford's relaxation: shifts that still grow after this many rounds always will.
        let mut shifts = vec![0; level.body.len()];
        for _ in 0..=shifts.len() {
            culprit = None;
            for &(rest, [from, to], inner, outer) in &demands {
                let least = shifts[from] - inner - factor * outer;
                if shifts[to] < least {
                    (shifts[to], culprit) = (least, Some(rest));
                }
            }
        }
        if culprit.is_none() {
            for (id, row) in &mut rows {
                *row = row.clone() + level.rows[id].clone() * factor + shifts[child(*id)];
            }
            return Ok((rows, factor));
        }
    }
    Err(obstacle(culprit.expect("the last factor failed")))
}
