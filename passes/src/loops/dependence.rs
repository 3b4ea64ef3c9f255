//! Data dependence analysis: which statement instances must stay in order.
//!
//! Two instances depend on each other if they touch the same cell and one of them writes it. For
//! each pair of accesses that is a polyhedron: both instances lie in their iteration domains, their
//! subscripts are equal, and the first runs earlier. "Earlier" is a choice of the loop that carries
//! the dependence, so a pair has one polyhedron for each loop around both, and one more for "in the
//! same iteration". One that is not proved empty is a loop-carried or a loop-independent dependence,
//! and the range of each loop's distance over it is an entry of its [vector](DependenceVector).
//!
//! ```c
//! for (int i = 1; i < n; i++)
//!     for (int j = 0; j < n; j++) a[i] = a[i - 1] + j;
//! ```
//!
//! The write at (i, j) meets the read at (i′, j′) if i = i′ - 1. With i < i′ that has solutions, in
//! which j′ - j is anything: a flow dependence (1, *), carried by i. With i = i′ it has none. The write
//! meets itself only if i = i′, and with j < j′ that is an output dependence (0, +), carried by j.
//!
//! The optimizer stops at Fourier-Motzkin elimination, which is quick, but may take fractional
//! iterations for a dependence. `deps` and `--transform` go on to make each [exact](Dependence::exact).
//!
//! Every access that is executed counts, whatever its value. `a[i] *= 1` leaves its cell as it was,
//! yet out of order it would undo another statement's write.
//!
//! See Allen and Kennedy, "Optimizing Compilers for Modern Architectures" (2001), chapters 2 and 3.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::loops::math::{Affine, DependenceVector, Interval, LoopId, Polyhedron, Search, Symbol};
use crate::loops::model::guard::Guard;
use crate::loops::model::{Nest, Place, Reduction, Speller, StatementId};

/// An access, by its place in the order of the source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AccessId(u32);
entity_impl!(AccessId, "access");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DependenceId(u32);
entity_impl!(DependenceId, "dependence");

/// The edges of the dependence graph, whose nodes are the statements.
pub(crate) type Dependences = PrimaryMap<DependenceId, Dependence>;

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

/// A read or a write, as it stands in a statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StaticAccess {
    pub(crate) statement: StatementId,
    pub(crate) place: Place,
    pub(crate) is_write: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Dependence {
    pub(crate) from: StaticAccess,
    pub(crate) to: StaticAccess,
    /// The loops around both, outermost first.
    pub(crate) loops: Vec<LoopId>,
    pub(crate) vector: DependenceVector,
    /// The pairs of instances, in `Symbol::Iteration` and `Symbol::Later`. Any other symbol may
    /// have whatever value makes a pair.
    pub(crate) pairs: Polyhedron,
    pub(crate) precision: Precision,
    /// Where this is the reason to reject a schedule, the pairs that would be out of order.
    pub(crate) suspects: Option<Box<Polyhedron>>,
    /// The reduction, if all that this orders is two of its updates.
    pub(crate) reduction: Option<Reduction>,
}

/// How far the tests have gone on a dependence's pairs. See [`Dependence::doubt`] for what is proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    /// The Omega test has not been asked, or has given up.
    Rough,
    /// The Omega test has found one of its pairs, and the tightest vector.
    Exact,
    /// It ignores pieces of a subscript or a condition that were too many to try.
    SkipsPieces,
}

/// All the dependences of a nest.
pub(crate) fn dependences(nest: &Nest) -> Dependences {
    let (accesses, mut found) = (StaticAccess::all(nest), Dependences::new());
    // Many pairs of accesses have the same domains and subscripts.
    let mut answers = FxHashMap::default();
    for (from_id, from) in &accesses {
        for (to_id, to) in accesses.iter().filter(|(_, to)| from.conflicts_with(to)) {
            let loops =
                nest.statements[from.statement].common_loops(&nest.statements[to.statement]);
            let answer = answers.entry((from.meetings(to, nest), loops, from_id < to_id));
            let parts = answer.or_insert_with_key(|(pairs, loops, is_in_source_order)| {
                split_by_carrier(pairs.clone(), loops, *is_in_source_order, &nest.guard)
            });
            for (pairs, vector) in parts.iter().cloned() {
                found.push(Dependence {
                    from: from.clone(),
                    to: to.clone(),
                    loops: loops.to_vec(),
                    vector,
                    pairs,
                    precision: Precision::Rough,
                    suspects: None,
                    reduction: from.reduction_with(to, nest),
                });
            }
        }
    }
    found
}

/// The dependences among the `pairs` in which two accesses meet: one for each loop that may carry
/// it, and a loop-independent one if the first access comes first within an iteration.
fn split_by_carrier(
    mut pairs: Polyhedron,
    loops: &[LoopId],
    is_in_source_order: bool,
    guard: &Guard,
) -> Vec<(Polyhedron, DependenceVector)> {
    // The distances that are known without an elimination.
    let mut known: Vec<_> = loops.iter().map(|&id| forced_distance(&pairs, id)).collect();
    let part = |pairs, known: &[_]| {
        let pairs = guard.narrowed(pairs);
        vector_of(&pairs, loops, known).map(|vector| (pairs, vector))
    };
    let mut parts = Vec::new();
    for (depth, &id) in loops.iter().enumerate() {
        // Either this loop carries the dependence, or both instances are in one iteration of it.
        if known[depth].is_none_or(|distance| distance > 0) {
            parts.extend(part(pairs.and(distance_in(id) - 1), &known));
        }
        match known[depth].replace(0) {
            None => pairs.equate(distance_in(id)),
            Some(0) => {}
            Some(_) => return parts,
        }
    }
    if is_in_source_order {
        parts.extend(part(pairs, &known));
    }
    parts
}

/// The distances that some pairs have in each of `loops`, unless there is proved to be no pair.
fn vector_of(
    pairs: &Polyhedron,
    loops: &[LoopId],
    known: &[Option<i64>],
) -> Option<DependenceVector> {
    let entry = |(&id, known): (&LoopId, &Option<i64>)| {
        known.map(Interval::exactly).or_else(|| pairs.range(&distance_in(id)))
    };
    if pairs.is_empty() { None } else { loops.iter().zip(known).map(entry).collect() }
}

/// i′ - i: how many iterations of a loop the later instance is ahead.
pub(crate) fn distance_in(id: LoopId) -> Affine {
    Affine::from(Symbol::Later(id)) - id
}

/// The distance that one subscript settles by itself, as `a[i + 2]` against `a[i]` does: the strong
/// SIV test. Most are settled so, which spares an elimination.
fn forced_distance(pairs: &Polyhedron, id: LoopId) -> Option<i64> {
    let distance = distance_in(id);
    pairs.equations().iter().find_map(|equation| {
        distance.offset_from(equation).or_else(|| distance.offset_from(&-equation.clone()))
    })
}

impl Dependence {
    /// The dependence with the tightest vector, or none if no pair of its instances is in integers.
    pub(crate) fn exact(&self) -> Option<Self> {
        if self.precision != Precision::Rough {
            return Some(self.clone());
        }
        let point = match self.pairs.search() {
            Search::Found(point) => point,
            Search::Empty => return None,
            Search::Unknown => return Some(self.clone()),
        };
        let entry = |(&id, &range)| self.pairs.tightest_entry(&distance_in(id), range, &point);
        let vector = self.loops.iter().zip(&self.vector.entries).map(entry).collect();
        Some(Self { vector, precision: Precision::Exact, ..self.clone() })
    }

    pub(crate) fn kind(&self) -> DependenceKind {
        match (self.from.is_write, self.to.is_write) {
            (true, false) => DependenceKind::Flow,
            (false, _) => DependenceKind::Anti,
            (true, true) => DependenceKind::Output,
        }
    }

    /// The statements of the earlier and the later instance.
    pub(crate) fn statements(&self) -> [StatementId; 2] {
        [self.from.statement, self.to.statement]
    }

    /// Whether lanes would reverse it, if its instances shared a strip. Each statement runs for all
    /// lanes before the next one does, and reads before it writes.
    pub(crate) fn goes_backward(&self) -> bool {
        let [from, to] = self.statements();
        from > to || from == to && self.kind() != DependenceKind::Anti
    }

    /// The outermost loop in which the two instances differ.
    pub(crate) fn carrier(&self) -> Option<LoopId> {
        self.vector.carrying_depth().map(|depth| self.loops[depth])
    }

    /// Whether it merely orders two updates that can happen in either order.
    pub(crate) fn is_reorderable(&self) -> bool {
        self.reduction.is_some_and(|reduction| reduction.is_reorderable)
    }

    /// The advice to give if it is in the way, which ends a sentence.
    pub(crate) fn advice(&self) -> &'static str {
        match self.reduction {
            Some(_) if !self.is_reorderable() => "; `--fp reassociate` would allow it",
            Some(_) if self.from.place.cell().is_some() => {
                "; this cell cannot have partial results, but a scalar in its place could"
            }
            _ => "",
        }
    }

    /// "the flow dependence (1, -1) from `a[i][j]` in S1 to `a[i - 1][j + 1]` in S1".
    ///
    /// It claims only what is proved. That takes the exact test, so ask only if someone will read it.
    pub(crate) fn text(&self, speller: &Speller) -> String {
        let [from, to] = [&self.from, &self.to].map(|end| end.text(speller));
        let exact = self.exact().filter(|_| !self.loops.is_empty());
        let vector = exact.map(|exact| format!(" {}", exact.vector)).unwrap_or_default();
        let name = format!("{} dependence{vector} from {from} to {to}", self.kind().name());
        match (self.doubt(speller.nest), self.suspects.as_deref().map(Polyhedron::search)) {
            (Some(doubt), _) => format!("a possible {name} (not proven: {doubt})"),
            (None, None | Some(Search::Found(_))) => format!("the {name}"),
            (None, _) => {
                format!("the {name} (not proven to be in the way: the quick test cannot tell)")
            }
        }
    }
}

impl StaticAccess {
    /// Every access of the nest, by statement, with a statement's reads before its write.
    pub(crate) fn all(nest: &Nest) -> PrimaryMap<AccessId, Self> {
        let mut accesses = Vec::new();
        for (statement, data) in nest.statements.iter().filter(|(_, data)| !data.never_runs()) {
            let access =
                |place: &Place, is_write| Self { statement, place: place.clone(), is_write };
            accesses.extend(nest.reads(statement).map(|place| access(place, false)));
            accesses.push(access(&data.target, true));
        }
        let whole = |id: StatementId| nest.statements[id].piece_of.unwrap_or(id);
        accesses.sort_by_key(|access| whole(access.statement));
        accesses.into()
    }

    pub(crate) fn conflicts_with(&self, other: &Self) -> bool {
        (self.is_write || other.is_write) && self.place.shares_storage(&other.place)
    }

    /// Whether it happens only if its statement's condition holds, which is not affine.
    pub(crate) fn is_conditional(&self, nest: &Nest) -> bool {
        nest.statements[self.statement].condition.is_some_and(|condition| {
            let is_this = |part| nest.expressions[part].place() == Some(&self.place);
            self.is_write || !nest.expressions.parts(&[condition]).into_iter().any(is_this)
        })
    }

    /// For each affine dimension, the form that is zero when this and `later` agree in it.
    pub(crate) fn equations(&self, later: &Self, nest: &Nest) -> Vec<Affine> {
        let [first, second] = [self, later].map(|access| nest.access_function(&access.place));
        let subscripts = first.into_iter().zip(second);
        subscripts.filter_map(|(first, second)| Some(second?.later() - first?)).collect()
    }

    /// The pairs of an instance of this and an instance of `other` that touch the same cell.
    pub(crate) fn meetings(&self, other: &Self, nest: &Nest) -> Polyhedron {
        let mut pairs = nest.statements[self.statement].domain.clone();
        pairs
            .extend(nest.statements[other.statement].domain.constraints().map(|form| form.later()));
        for equation in self.equations(other, nest) {
            // The guard may know the sign of a run-time offset, as in `a[i] = a[i - offset]`.
            for parameter in equation.symbols().filter(|symbol| symbol.is_parameter()) {
                pairs.extend(nest.guard.facts_about(parameter, &pairs));
            }
            pairs.equate(equation);
        }
        pairs
    }

    /// The reduction that both accesses are to the accumulator of.
    pub(crate) fn reduction_with(&self, other: &Self, nest: &Nest) -> Option<Reduction> {
        let reduction_of = |access: &Self| {
            let statement = &nest.statements[access.statement];
            statement.reduction.filter(|_| access.place == statement.target)
        };
        let (first, second) = (reduction_of(self)?, reduction_of(other)?);
        let is_reorderable = first.is_reorderable && second.is_reorderable;
        (first.combiner == second.combiner).then_some(Reduction { is_reorderable, ..first })
    }

    /// "`a[i][j]` in S1".
    pub(crate) fn text(&self, speller: &Speller) -> String {
        format!("`{}` in {}", speller.place(&self.place), speller.nest.label(self.statement))
    }
}
