//! A nest's iteration space in plain numbers. [`Inequalities`](super::Inequalities) has it exactly.
//!
//! It has the loops around every statement, on which a matrix acts. Inner loops and run-time values
//! are projected away, so a point is in it if some values of theirs put it there.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use crate::loops::dependence::{Dependence, distance_in};
use crate::loops::math::{Affine, CounterId, Interval, Polyhedron, Symbol};
use crate::loops::model::{Nest, StatementId};

/// Inequalities. Each is a coefficient for every unknown and then a constant, and says that their
/// sum is not negative.
pub type Constraints = Vec<Vec<i64>>;

/// The least and the greatest value, where there is one.
pub type Bounds = (Option<i64>, Option<i64>);

/// The iterations of a nest, and the pairs of them that depend on each other.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Space {
    /// The iterations of each loop, outermost first.
    pub bounds: Vec<Bounds>,
    /// What each loop's counter grows by from one iteration to the next.
    pub steps: Vec<i64>,
    /// The iterations in which each statement runs.
    pub domains: Vec<Constraints>,
    /// The pairs of each dependence.
    pub dependences: Vec<Pairs>,
}

/// The pairs of iterations of one dependence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pairs {
    /// On the earlier iteration, followed by the later one.
    pub iterations: Constraints,
    /// On the later iteration less the earlier one.
    pub distances: Constraints,
    /// The bounds of that distance in each loop.
    pub bounds: Vec<Bounds>,
}

impl Space {
    pub(super) fn new(
        nest: &Nest,
        statements: &[StatementId],
        dependences: &[&Dependence],
    ) -> Self {
        let loops = nest.common_loops();
        let earlier: Vec<_> = loops.iter().copied().map(Symbol::Iteration).collect();
        let both: Vec<_> =
            earlier.iter().copied().chain(loops.iter().copied().map(Symbol::Later)).collect();
        let distances: Vec<_> =
            (0..loops.len()).map(|depth| CounterId::new(depth).into()).collect();
        let domains = || statements.iter().map(|&id| &nest.statements[id].domain);
        let range = |&symbol: &Symbol| {
            let ranges = domains().filter_map(|domain| domain.range(&symbol.into()));
            bounds(ranges.reduce(Interval::hull).unwrap_or(Interval::ANY))
        };
        let shadows = |pairs: &Polyhedron| {
            let mut with_distances = pairs.clone();
            for (&id, &distance) in loops.iter().zip(&distances) {
                with_distances.equate(distance_in(id) - distance);
            }
            [shadow(pairs, &both), shadow(&with_distances, &distances)]
        };
        // Many dependences have the same pairs.
        let mut known = FxHashMap::default();
        let dependences = dependences.iter().map(|Dependence { pairs, vector, .. }| {
            let [iterations, distances] =
                known.entry(pairs).or_insert_with(|| shadows(pairs)).clone();
            let bounds = vector.entries[..loops.len()].iter().copied().map(bounds).collect();
            Pairs { iterations, distances, bounds }
        });
        Self {
            bounds: earlier.iter().map(range).collect(),
            steps: loops.iter().map(|&id| nest.loops[id].step).collect(),
            domains: domains().map(|domain| shadow(domain, &earlier)).collect(),
            dependences: dependences.collect(),
        }
    }
}

fn bounds(range: Interval) -> Bounds {
    (range.low, range.high)
}

fn shadow(polyhedron: &Polyhedron, unknowns: &[Symbol]) -> Constraints {
    let projected = polyhedron.clone().projected(|symbol| unknowns.contains(&symbol));
    let row = |form: Affine| {
        unknowns.iter().map(|&symbol| form.coefficient(symbol)).chain([form.constant]).collect()
    };
    projected.constraints().map(row).collect()
}
