//! Following a dependence down the loops of a schedule.
//!
//! In each loop, a pair of instances has a *distance*: the later one's row less the earlier one's.
//! For a unimodular T that is an entry of T·v. A loop in which the distance is positive carries, or
//! *satisfies*, that pair, and the loops inside need not heed it. A loop that takes several values
//! at a time (a tile, a vector) satisfies nothing within them.
//!
//! The term is that of Bondhugula and others, "A Practical Automatic Polyhedral Parallelizer and
//! Locality Optimizer" (2008).

use super::{LoopKind, LoopNode, Rows, Schedule};
use crate::loops::dependence::{Dependence, Dependences, distance_in};
use crate::loops::math::{Affine, DependenceVector, Interval, Polyhedron};

/// The pairs of a dependence that some outer loops have not satisfied.
#[derive(Clone)]
pub(crate) struct Unsatisfied<'a> {
    pub(crate) dependence: &'a Dependence,
    /// The dependence's vector, with the entries that are now known to be zero.
    vector: DependenceVector,
    /// The distance in each of those loops, and how far from zero it can be.
    narrowings: Vec<(Affine, i64)>,
}

impl<'a> Unsatisfied<'a> {
    pub(super) fn new(dependence: &'a Dependence) -> Self {
        Self { dependence, vector: dependence.vector.clone(), narrowings: Vec::new() }
    }

    /// The pairs, in `Symbol::Iteration` and `Symbol::Later`.
    pub(crate) fn pairs(&self) -> Polyhedron {
        let mut pairs = self.dependence.pairs.clone();
        for (distance, reach) in self.narrowings.iter().cloned() {
            match reach {
                0 => pairs.equate(distance),
                _ => pairs.extend([distance.clone() + reach, -distance + reach]),
            }
        }
        pairs
    }

    /// The distance in a loop with these rows, as a form in both instances.
    pub(super) fn distance(&self, rows: &Rows) -> Affine {
        let [from, to] = self.dependence.statements();
        rows[&to].later() - rows[&from].clone()
    }

    /// An interval that holds the distance of every pair, or none if there is no pair.
    pub(crate) fn distances(&self, rows: &Rows) -> Option<Interval> {
        let [from, to] = self.dependence.statements().map(|statement| &rows[&statement]);
        // If both statements have the same row of T, that times the vector is often answer enough.
        if let Some(shift) = to.offset_from(from) {
            let row = self.dependence.loops.iter().map(|&id| to.coefficient(id));
            let range = self.vector.dot(row) + Interval::exactly(shift);
            if range.is_at_least(0) || range.distance().is_some() {
                return Some(range);
            }
        }
        self.pairs().range(&self.distance(rows))
    }

    /// Whether a loop with these rows may carry the dependence.
    pub(crate) fn is_carried_by(&self, rows: &Rows) -> bool {
        self.distances(rows).is_some_and(|distances| distances != Interval::ZERO)
    }

    /// The pairs that may fall into one iteration of `level`, in which they have these `distances`.
    pub(super) fn within(mut self, level: &LoopNode, distances: Interval) -> Option<Self> {
        let reach = level.kind.width() - 1;
        if level.kind == LoopKind::Threads || distances == Interval::ZERO {
            return Some(self);
        } else if distances.is_at_least(reach + 1) || distances.is_at_most(-reach - 1) {
            return None;
        }
        let distance = self.distance(&level.rows);
        let depth = self.dependence.loops.iter().position(|&id| distance == distance_in(id));
        if let (Some(depth), 0) = (depth, reach) {
            self.vector.entries[depth] = Interval::ZERO;
        }
        self.narrowings.push((distance, reach));
        Some(self)
    }
}

impl Schedule {
    /// The dependences inside the loop at `path` that the loops around it leave unsatisfied.
    pub(crate) fn unsatisfied<'a>(
        &self,
        path: &[usize],
        all: &'a Dependences,
    ) -> Vec<Unsatisfied<'a>> {
        let (level, around) = (self.at(path), self.around(path));
        let is_inside = |edge: &&Dependence| edge.statements().iter().all(|&id| level.contains(id));
        let narrow = |rest: Unsatisfied<'a>, outer: &&LoopNode| {
            let distances = rest.distances(&outer.rows)?;
            rest.within(outer, distances)
        };
        let inside = all.values().filter(is_inside).map(Unsatisfied::new);
        inside.filter_map(|whole| around.iter().try_fold(whole, narrow)).collect()
    }

    /// Whether the loop at `path` carries no dependence, reorderable reductions aside.
    pub(crate) fn is_parallel(&self, path: &[usize], all: &Dependences) -> bool {
        let (unsatisfied, rows) = (self.unsatisfied(path, all), &self.at(path).rows);
        unsatisfied.iter().all(|rest| rest.dependence.is_reorderable() || !rest.is_carried_by(rows))
    }
}
