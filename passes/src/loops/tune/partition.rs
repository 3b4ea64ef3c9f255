//! An [affine partition](crate::loops::schedule::partition) of one loop, for threads.
//!
//! The optimizer is in a hurry, so it goes by the equalities that a dependence has written down,
//! and takes one dimension with small numbers.

use crate::loops::cost;
use crate::loops::math::Affine;
use crate::loops::reason::{Reason, TOO_LARGE, require};
use crate::loops::schedule::partition::{KnownForms, PartitionEquations, Unknown};
use crate::loops::schedule::{LoopNode, Rows, Unsatisfied};

/// The work grows as the cube of this.
const MOST_UNKNOWNS: usize = 32;

/// A row for each statement of `level` along which none of `dependences` has a distance.
pub(super) fn partition(level: &LoopNode, dependences: &[Unsatisfied]) -> Result<Rows, Reason> {
    let (mut unknowns, mut constants) = (Vec::new(), Vec::new());
    for statement in level.statements() {
        let unknown = |term| Unknown { statements: vec![statement], term };
        let iterations = cost::source_loops(level, statement).into_iter().map(Affine::from);
        unknowns.extend(iterations.map(unknown));
        constants.push(unknown(1.into()));
    }
    unknowns.append(&mut constants);
    require(unknowns.len() <= MOST_UNKNOWNS, "it has too many statements")?;
    let mut system = PartitionEquations::new(unknowns);
    for rest in dependences {
        system.add(&system.demanded(rest.dependence.statements(), rest.pairs().equations())?)?;
    }
    let solution = system.next_dimension(&system.basis()?.rows, &mut KnownForms::new())?;
    let rows = system.rows(&solution.ok_or("it has no affine partition")?);
    let mut terms = rows.values().flat_map(Affine::terms);
    require(terms.all(|(_, factor)| factor.abs() <= 4), TOO_LARGE)?;
    Ok(rows)
}
