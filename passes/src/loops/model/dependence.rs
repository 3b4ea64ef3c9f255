//! Dependence analysis: which statement instances must stay in order.
//!
//! Two instances depend on each other if they touch the same cell and one of them writes it. For
//! each pair of references that is a system of constraints: both instances lie in their domains,
//! their subscripts are equal, and the first runs earlier. "Earlier" is a choice of the loop that
//! carries the dependence, so a pair has one system for each loop around both, and one more for
//! "in the same iteration". A system that is not proved empty is a dependence, and the range of
//! each loop's difference over it is an entry of its vector.
//!
//! Every access that is executed counts, whatever its value. `a[i] *= 1` leaves its cell as it was,
//! yet out of order it would undo another statement's write.
//!
//! See Allen and Kennedy, "Optimizing Compilers for Modern Architectures" (2001), chapters 2 and 3.

use super::{Nest, Place, Reduction};
use crate::loops::math::{Affine, Interval, Symbol, System};

/// Which of the two accesses of a dependence write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum DependenceKind {
    /// A write, then a read.
    Flow,
    /// A read, then a write.
    Anti,
    /// A write, then another.
    Output,
}

impl DependenceKind {
    /// `flow`, `anti` or `output`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flow => "flow",
            Self::Anti => "anti",
            Self::Output => "output",
        }
    }
}

/// A statement's read or write of a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    pub(crate) statement: usize,
    pub(crate) place: Place,
    pub(crate) is_write: bool,
    /// The reduction that this is the accumulator of.
    pub(crate) reduction: Option<Reduction>,
}

#[derive(Clone, Debug)]
pub(crate) struct Dependence {
    pub(crate) from: Reference,
    pub(crate) to: Reference,
    /// The loops around both, outermost first.
    pub(crate) loops: Vec<usize>,
    /// For each of those, the later instance's iteration less the earlier one's.
    pub(crate) vector: Vec<Interval>,
    /// The pairs of instances, in `Symbol::Iteration` and `Symbol::Later`.
    pub(crate) pairs: System,
}

impl Dependence {
    pub(crate) fn kind(&self) -> DependenceKind {
        match (self.from.is_write, self.to.is_write) {
            (true, false) => DependenceKind::Flow,
            (false, _) => DependenceKind::Anti,
            (true, true) => DependenceKind::Output,
        }
    }

    /// The outermost loop in which the two instances differ.
    pub(crate) fn carrier(&self) -> Option<usize> {
        let position = self.vector.iter().position(|&entry| entry != Interval::ZERO)?;
        Some(self.loops[position])
    }

    /// Whether it merely orders two updates of one reduction, which can happen in either order.
    pub(crate) fn is_reorderable(&self) -> bool {
        let reorderable =
            |reference: &Reference| reference.reduction.filter(|it| it.is_reorderable);
        let (first, second) = (reorderable(&self.from), reorderable(&self.to));
        first.zip(second).is_some_and(|(first, second)| first.combiner == second.combiner)
    }

    /// The vector as the textbook writes it: `(1, -1)`.
    pub(crate) fn vector_text(&self) -> String {
        let entries: Vec<_> = self.vector.iter().map(Interval::to_string).collect();
        format!("({})", entries.join(", "))
    }
}

impl Reference {
    /// Every reference of the nest, by statement, with a statement's reads before its write.
    pub(crate) fn all(nest: &Nest) -> Vec<Self> {
        let mut references = Vec::new();
        for (index, statement) in nest.statements.iter().enumerate() {
            if statement.never_runs() {
                continue;
            }
            let reduction = Reduction::of(nest, statement);
            let reads = nest.reads(statement).into_iter().map(|place| (place, false));
            references.extend(reads.chain([(&statement.target, true)]).map(|(place, is_write)| {
                let reduction = reduction.filter(|_| *place == statement.target);
                Self { statement: index, place: place.clone(), is_write, reduction }
            }));
        }
        references.sort_by_key(|it: &Self| {
            nest.statements[it.statement].piece_of.unwrap_or(it.statement)
        });
        references
    }

    pub(crate) fn conflicts_with(&self, other: &Self) -> bool {
        (self.is_write || other.is_write) && self.place.shares_storage(&other.place)
    }

    /// For each affine dimension, the form that is zero when this and `later` agree in it.
    pub(crate) fn equations(&self, later: &Self, nest: &Nest) -> Vec<Affine> {
        let pairs = nest.coordinates(&self.place).into_iter().zip(nest.coordinates(&later.place));
        pairs.filter_map(|(own, others)| Some(others?.later() - own?)).collect()
    }

    /// The pairs of an instance of this and an instance of `other` that touch the same cell.
    pub(crate) fn meetings(&self, other: &Self, nest: &Nest) -> System {
        let mut system = nest.statements[self.statement].domain.clone();
        let others = nest.statements[other.statement].domain.constraints();
        others.for_each(|constraint| system.require(constraint.later()));
        for equation in self.equations(other, nest) {
            // The guard may know the sign of a run-time offset, as in `a[i] = a[i - offset]`.
            let parameters = equation.symbols().filter(|symbol| symbol.is_parameter());
            let facts = parameters.flat_map(|parameter| nest.guard.facts_about(parameter));
            facts.for_each(|fact| system.require(fact.clone()));
            system.equate(equation);
        }
        system
    }
}

/// All the dependences of a nest, each with a lexicographically non-negative vector.
pub(crate) fn dependences(nest: &Nest) -> Vec<Dependence> {
    let references = Reference::all(nest);
    let mut found = Vec::new();
    for (from_position, from) in references.iter().enumerate() {
        for (to_position, to) in references.iter().enumerate() {
            if from.conflicts_with(to) {
                split_by_carrier(nest, from, to, from_position < to_position, &mut found);
            }
        }
    }
    found
}

fn split_by_carrier(
    nest: &Nest,
    from: &Reference,
    to: &Reference,
    is_written_first: bool,
    found: &mut Vec<Dependence>,
) {
    let loops = nest.statements[from.statement].shared_loops(&nest.statements[to.statement]);
    let mut pairs = from.meetings(to, nest);
    let forced: Vec<_> = loops.iter().map(|&index| forced_distance(&pairs, index)).collect();
    let mut record = |pairs: System, carrier: usize| {
        let entry = |position: usize| match forced[position] {
            _ if position < carrier => Some(Interval::ZERO),
            Some(distance) => Some(Interval::exactly(distance)),
            None => pairs.range(&difference(loops[position])),
        };
        let vector = (!pairs.is_empty()).then(|| (0..loops.len()).map(entry).collect()).flatten();
        let (from, to, loops) = (from.clone(), to.clone(), loops.to_vec());
        found.extend(vector.map(|vector| Dependence { from, to, loops, vector, pairs }));
    };
    for (position, &index) in loops.iter().enumerate() {
        if forced[position].is_none_or(|distance| distance > 0) {
            record(pairs.and(difference(index) - 1), position);
        }
        match forced[position] {
            None => pairs.equate(difference(index)),
            Some(0) => {}
            Some(_) => return,
        }
    }
    if is_written_first {
        record(pairs, loops.len());
    }
}

/// How many iterations of a loop the later instance is ahead.
pub(crate) fn difference(index: usize) -> Affine {
    Affine::from(Symbol::Later(index)) - Symbol::Iteration(index)
}

/// The distance that one subscript settles by itself, as `a[i + 2]` against `a[i]` does. Most are
/// settled so, which spares an elimination.
fn forced_distance(pairs: &System, index: usize) -> Option<i64> {
    let difference = difference(index);
    pairs.equations().iter().find_map(|equation| {
        difference.offset_from(equation).or_else(|| difference.offset_from(&-equation.clone()))
    })
}
