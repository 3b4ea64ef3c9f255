//! The legality of any schedule, the user's or the optimizer's.
//!
//! This extends [the rule for a matrix](unimodular), that T·v be lexicographically non-negative.
//! Read an entry at a time, that rule says: in each loop, no pair that the loops around it have left
//! [unsatisfied](Unsatisfied) may have a negative distance. In this form it needs no T and no v:
//!
//! - each statement may have rows of its own, as after a shift or a fusion;
//! - what is unsatisfied at the end must be in order by the places of the statements;
//! - a loop on threads allows no positive distance either;
//! - two updates of a reduction may run in either order, but only at once on separate accumulators;
//! - lanes keep the order of the accesses to a place whose writer has a [role](Role) that sees to it.

use std::cmp::Ordering;

use super::{LoopKind, LoopNode, Placement, Schedule, Unsatisfied};
use crate::loops::dependence::{
    Dependence, DependenceId, DependenceKind, Dependences, distance_in,
};
use crate::loops::math::{
    Affine, DependenceVector, Interval, LoopId, Matrix, Point, Polyhedron, Search, unimodular,
};
use crate::loops::model::Role;

/// A dependence that a schedule may reverse.
#[derive(Clone, Debug)]
pub(crate) struct Violation {
    pub(crate) dependence: DependenceId,
    /// The pairs of instances that may be out of order.
    pub(crate) suspects: Polyhedron,
    /// Two instances that are reversed, if some were found: their v, and their T·v.
    pub(crate) witness: Option<[DependenceVector; 2]>,
    /// The loop in which it goes wrong. None if the order of the statements is what does.
    pub(crate) culprit: Option<(LoopId, LoopKind)>,
}

/// How hard to look for pairs of instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effort {
    /// The quick test, which may take a fractional point for a pair.
    Elimination,
    /// The exact search for integer points, which also finds a witness.
    Search,
}

/// Where a schedule puts the two statements of a dependence.
struct Meeting<'a> {
    /// The loops around both.
    levels: Vec<&'a LoopNode>,
    /// How the place of the earlier instance's statement compares with that of the later one's.
    order: Ordering,
}

/// The dependences that `schedule` may reverse. Those that it treats just as `known` does, which
/// is legal, are not looked at again.
pub(crate) fn violations<'a>(
    dependences: &'a Dependences,
    schedule: &'a Schedule,
    known: &'a Schedule,
    effort: Effort,
) -> impl Iterator<Item = Violation> + 'a {
    let [placements, known] = [schedule, known].map(Schedule::placements);
    // A flow dependence is the one to name, since no renaming could remove it.
    let mut by_kind: Vec<_> = dependences.iter().collect();
    by_kind.sort_by_key(|(_, dependence)| dependence.kind());
    by_kind.into_iter().filter_map(move |(id, dependence)| {
        let meeting = Meeting::new(&placements, dependence)?;
        let is_known =
            Meeting::new(&known, dependence).is_some_and(|old| meeting.is_like(&old, dependence));
        if is_known || meeting.is_legal_matrix(dependence) {
            return None;
        }
        meeting.violation(id, dependence, effort)
    })
}

impl<'a> Meeting<'a> {
    fn new(placements: &[Placement<'a>], dependence: &Dependence) -> Option<Self> {
        let position = |statement| placements.iter().position(|(id, _)| *id == statement);
        let [Some(from), Some(to)] = dependence.statements().map(position) else { return None };
        let around = placements[from].1.iter().copied();
        let is_common = |level: &&LoopNode| level.contains(dependence.to.statement);
        Some(Self { levels: around.take_while(is_common).collect(), order: from.cmp(&to) })
    }

    fn is_like(&self, other: &Self, dependence: &Dependence) -> bool {
        let is_alike = |(new, old): (&&LoopNode, &&LoopNode)| {
            (new.kind, &new.accumulators, &new.roles) == (old.kind, &old.accumulators, &old.roles)
                && dependence.statements().iter().all(|id| new.rows[id] == old.rows[id])
        };
        (self.order, self.levels.len()) == (other.order, other.levels.len())
            && self.levels.iter().zip(&other.levels).all(is_alike)
    }

    /// Whether the loops are just a matrix T, and the textbook's rule is enough to accept that.
    /// Where T·v is zero, the statements must be in order as well.
    fn is_legal_matrix(&self, dependence: &Dependence) -> bool {
        let row = |level: &&LoopNode| {
            let [from, to] = dependence.statements().map(|statement| &level.rows[&statement]);
            (level.is_sequential() && from == to).then(|| to.as_row(&dependence.loops))
        };
        let Some(rows) = self.levels.iter().map(row).collect() else { return false };
        self.order.is_le() && unimodular::is_legal(&Matrix { rows }, &dependence.vector)
    }

    /// The general rule: follows the dependence down the loops, and lists the pairs that would be
    /// out of order, each set with the loop that is to blame.
    fn suspects(&self, dependence: &Dependence) -> Vec<(Polyhedron, Option<&LoopNode>)> {
        let (mut rest, mut suspects) = (Unsatisfied::new(dependence), Vec::new());
        let mut in_later_lane = None;
        for (depth, &level) in self.levels.iter().enumerate() {
            let Some(distances) = rest.distances(&level.rows) else { return suspects };
            let (distance, allowed) = (rest.distance(&level.rows), self.allowed(depth, dependence));
            let (negative, positive) = (distance.opposite(), distance - 1);
            if allowed.is_at_least(0) && !distances.is_at_least(0) {
                suspects.push((rest.pairs().and(negative), Some(level)));
            }
            if allowed.is_at_most(0) && !distances.is_at_most(0) {
                suspects.push((rest.pairs().and(positive.clone()), Some(level)));
            }
            if level.kind.is_vector() && !distances.is_at_most(0) {
                in_later_lane = Some((level, positive));
            }
            // Once a loop has satisfied every pair, those inside it can do no harm.
            let Some(inside) = rest.within(level, distances) else { return suspects };
            rest = inside;
        }
        let is_anti = dependence.kind() == DependenceKind::Anti;
        match (self.order, in_later_lane) {
            _ if dependence.is_reorderable() || self.is_kept_by_role(dependence) => {}
            (Ordering::Greater, _) => suspects.push((rest.pairs(), None)),
            // All the lanes of a statement read before any of them writes.
            (Ordering::Equal, Some((level, later))) if !is_anti => {
                suspects.push((rest.pairs().and(later), Some(level)));
            }
            _ => {}
        }
        suspects
    }

    fn is_kept_by_role(&self, Dependence { from, to, .. }: &Dependence) -> bool {
        let writer = if from.is_write { from } else { to };
        let role = self.levels.last().and_then(|level| level.roles.get(&writer.statement));
        role.copied().is_some_and(Role::keeps_order)
    }

    /// The distances that an unsatisfied pair may have in the loop at `depth`.
    fn allowed(&self, depth: usize, dependence: &Dependence) -> Interval {
        let (level, is_reorderable) = (self.levels[depth], dependence.is_reorderable());
        let mut this_and_parent = self.levels[depth.saturating_sub(1)..=depth].iter();
        let is_wavefront =
            this_and_parent.any(|level| matches!(level.kind, LoopKind::Wavefront(_)));
        match level.kind {
            _ if is_reorderable && level.accumulates(&dependence.from.place) => Interval::ANY,
            LoopKind::Threads => Interval::ZERO,
            LoopKind::Vector(_) if is_reorderable && !self.is_kept_by_role(dependence) => {
                Interval::ZERO
            }
            _ if is_reorderable && !is_wavefront => Interval::ANY,
            _ => Interval { low: Some(0), high: None },
        }
    }

    /// The first of the suspects that is not proved to have no pairs.
    fn violation(
        &self,
        id: DependenceId,
        dependence: &Dependence,
        effort: Effort,
    ) -> Option<Violation> {
        for (pairs, culprit) in self.suspects(dependence) {
            let witness = match (effort == Effort::Search).then(|| pairs.search()) {
                Some(Search::Found(point)) => {
                    Some(self.witness(dependence, &pairs.simplest_point(point)))
                }
                Some(Search::Empty) => continue,
                _ if pairs.is_empty() => continue,
                _ => None,
            };
            let culprit = culprit.map(|level| (level.origin, level.kind));
            return Some(Violation { dependence: id, suspects: pairs, witness, culprit });
        }
        None
    }

    /// v and T·v for the pair of instances at `point`.
    fn witness(&self, dependence: &Dependence, point: &Point) -> [DependenceVector; 2] {
        let at_point = |form: Affine| Interval::exactly(point.value_of(&form));
        let (whole, levels) = (Unsatisfied::new(dependence), self.levels.iter());
        let point_loops = levels.filter(|level| level.kind.is_point_loop());
        let before = dependence.loops.iter().map(|&id| at_point(distance_in(id))).collect();
        [before, point_loops.map(|level| at_point(whole.distance(&level.rows))).collect()]
    }
}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;

    use super::super::{Node, Rows};
    use super::*;
    use crate::loops::dependence::Precision;
    use crate::loops::dependence::StaticAccess;
    use crate::loops::model::{Place, StatementId, VariableId};

    const DEPTH: usize = 3;

    /// A dependence of one statement on itself, in a nest with no bounds.
    fn dependence(vector: DependenceVector) -> Dependence {
        let loops: Vec<_> = (0..DEPTH).map(LoopId::new).collect();
        let mut pairs = Polyhedron::default();
        for (&id, entry) in loops.iter().zip(&vector.entries) {
            pairs.extend(entry.low.map(|low| distance_in(id) - low));
            pairs.extend(entry.high.map(|high| -distance_in(id) + high));
        }
        let (statement, place) = (StatementId::new(0), Place::Variable(VariableId::new(0)));
        let access = StaticAccess { statement, place, is_write: true };
        let (from, to) = (access.clone(), access);
        Dependence {
            from,
            to,
            loops,
            vector,
            pairs,
            precision: Precision::Rough,
            suspects: None,
            reduction: None,
        }
    }

    fn perfect_nest() -> Schedule {
        let statement = StatementId::new(0);
        let mut nodes = vec![Node::Statement(statement)];
        for id in (0..DEPTH).rev().map(LoopId::new) {
            let level =
                LoopNode::new(id, Rows::from([(statement, id.into())]), LoopKind::Sequential);
            nodes = vec![Node::Loop(LoopNode { body: nodes, ..level })];
        }
        Schedule { nodes }
    }

    /// On distance vectors the two rules are one. On direction vectors, T·v forgets how its entries
    /// are related, so the general rule may accept more, but never less.
    #[test]
    fn the_general_rule_extends_the_rule_for_matrices() {
        let mut random = fastrand::Rng::with_seed(3);
        let (mut legal, mut illegal) = (0, 0);
        for _ in 0..3000 {
            let mut entry = || match (random.u8(..6), random.i64(-2..=2)) {
                (0, low) => Interval { low: Some(low), high: None },
                (1, high) => Interval { low: None, high: Some(high) },
                (_, distance) => Interval::exactly(distance),
            };
            let vector: DependenceVector = (0..DEPTH).map(|_| entry()).collect();
            if !vector.is_lexicographically_non_negative() {
                continue;
            }
            let mut schedule = perfect_nest();
            for _ in 0..random.usize(1..=4) {
                let first = random.usize(..DEPTH);
                let second = (first + random.usize(1..DEPTH)) % DEPTH;
                let step = match random.u8(..3) {
                    0 => unimodular::interchange(DEPTH, first, second),
                    1 => unimodular::reversal(DEPTH, first),
                    _ => unimodular::skewing(DEPTH, first, second, random.i64(-2..=2)),
                };
                schedule.transform(&schedule.common_band(), &step);
            }

            let dependence = dependence(vector);
            let meeting = Meeting::new(&schedule.placements(), &dependence).unwrap();
            let by_matrix = meeting.is_legal_matrix(&dependence);
            let violation = meeting.violation(DependenceId::new(0), &dependence, Effort::Search);
            if by_matrix || dependence.vector.entries.iter().all(|entry| entry.distance().is_some())
            {
                assert_eq!(
                    violation.is_none(),
                    by_matrix,
                    "{} under {schedule:?}",
                    dependence.vector
                );
                *(if by_matrix { &mut legal } else { &mut illegal }) += 1;
            }
            if let Some([_, image]) = violation.and_then(|violation| violation.witness) {
                assert!(!image.is_lexicographically_non_negative());
            }
        }
        assert!(legal > 100 && illegal > 100);
    }
}
