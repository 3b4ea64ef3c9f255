//! Affine partitioning: splitting a nest into chains of instances that never depend on each other.
//!
//! Give each statement an unknown affine map from its counters to a chain's number, P. Both ends of
//! every dependence must have the same P, which makes [linear equations](equations) in the maps'
//! coefficients. Any solution that is not constant is a parallel loop, and each further one that is
//! independent of those is another dimension of parallelism. In
//!
//! ```c
//! for (int i = 1; i <= n; i++)
//!     for (int j = 1; j <= n; j++) {
//!         a[i][j] += b[i - 1][j];           // S1: P = C11·i + C12·j + c1
//!         b[i][j] = a[i][j - 1] * b[i][j];  // S2: P = C21·i + C22·j + c2
//!     }
//! ```
//!
//! S2 at (i, j + 1) reads what S1 wrote at (i, j), so C11 = C21, C12 = C22 and c1 = C22 + c2. S1 at
//! (i + 1, j) reads what S2 wrote at (i, j), which adds c2 = C21 + c1. With C11 = 1 and c1 = 0,
//! P = i - j for S1 and P = i - j + 1 for S2.
//!
//! See Lim and Lam, "Maximizing Parallelism and Minimizing Synchronization with Affine Transforms"
//! (1997), and Aho, Lam, Sethi and Ullman, "Compilers", second edition, section 11.7.

mod equations;
mod hull;

use std::collections::BTreeSet;

pub(crate) use self::equations::{KnownForms, PartitionEquations, Unknown};
use rustc_hash::FxHashMap;

use self::hull::affine_hull;
use super::Rows;
use crate::loops::dependence::{DependenceId, Dependences};
use crate::loops::math::{Affine, LoopId, Matrix, Symbol};
use crate::loops::model::{Nest, StatementId};
use crate::loops::reason::Reason;

/// The finest partition of a whole nest, with its working.
pub(crate) struct Partition {
    pub(crate) system: PartitionEquations,
    /// The dependences that ruled out a solution, in the order that they did.
    pub(crate) demands: Vec<Demand>,
    /// A value for each unknown, in each dimension.
    pub(crate) dimensions: Vec<Vec<i64>>,
}

/// What one dependence asks of the unknowns.
pub(crate) struct Demand {
    pub(crate) dependence: DependenceId,
    /// The forms that are zero at each of its pairs of instances.
    pub(crate) equalities: Vec<Affine>,
    pub(crate) equations: Matrix,
}

/// Why a nest has no partition.
pub(crate) enum Indivisible {
    /// With this dependence, only constant solutions are left.
    Tied(DependenceId),
    Because(Reason),
}

impl From<Reason> for Indivisible {
    fn from(reason: Reason) -> Self {
        Self::Because(reason)
    }
}

impl Partition {
    pub(crate) fn of(nest: &Nest, dependences: &Dependences) -> Result<Self, Indivisible> {
        let mut system = PartitionEquations::new(unknowns(nest, dependences));
        // Under `if (i == j)`, the map i - j only looks as if it told instances apart.
        let mut known = KnownForms::new();
        for (id, statement) in &nest.statements {
            let all_counters = || statement.loops.iter().map(|&id| id.into()).collect();
            known.insert(id, affine_hull(&statement.domain).unwrap_or_else(all_counters));
        }
        if !system.can_divide(&known)? {
            return Err("no statement runs more than once".into());
        }

        let (mut demands, mut hulls) = (Vec::new(), FxHashMap::default());
        for (id, dependence) in dependences {
            // The equalities that are written down often suffice, which spares a search for more.
            let ends = dependence.statements();
            if system.implies(&system.demanded(ends, dependence.pairs.equations())?) {
                continue;
            }
            let hull =
                hulls.entry(&dependence.pairs).or_insert_with(|| affine_hull(&dependence.pairs));
            let Some(equalities) = hull.clone() else { continue };
            let equations = system.demanded(ends, &equalities)?;
            if !system.implies(&equations) {
                system.add(&equations)?;
                if !system.can_divide(&known)? {
                    return Err(Indivisible::Tied(id));
                }
                demands.push(Demand { dependence: id, equalities, equations });
            }
        }

        // Outer loops that are parallel as they stand are the plainest answer.
        let as_map = |&id: &LoopId| {
            let term = counter(nest, id);
            Vec::from_iter(system.unknowns.iter().map(|unknown| i64::from(unknown.term == term)))
        };
        let plain = nest.common_loops().iter().map(as_map).take_while(|map| system.is_met(map));
        let candidates = [plain.collect(), system.basis()?.rows].concat();
        let mut dimensions = Vec::new();
        while let Some(dimension) = system.next_dimension(&candidates, &mut known)? {
            dimensions.push(dimension);
        }
        Ok(Self { system, demands, dimensions })
    }

    /// The rows of a loop for each dimension.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Rows> {
        self.dimensions.iter().map(|dimension| self.system.rows(dimension))
    }

    /// `P` or, for several dimensions, `P1`, `P2` and so on, unless the nest has such a loop.
    pub(crate) fn names(&self, nest: &Nest) -> Vec<String> {
        let name = |number: usize| {
            let mut name =
                if self.dimensions.len() == 1 { "P".into() } else { format!("P{number}") };
            while nest.loops.values().any(|source| source.name == name) {
                name.push('_');
            }
            name
        };
        (1..=self.dimensions.len()).map(name).collect()
    }
}

/// The counter of a source loop, in terms of iterations.
pub(crate) fn counter(nest: &Nest, id: LoopId) -> Affine {
    Affine::from(id) * nest.loops[id].step + nest.loops[id].offset.clone()
}

/// The coefficients of the counters, then those of the symbolic constants, then the constant terms.
/// In this order, a [basis](PartitionEquations::basis) makes the least use of the last two kinds.
fn unknowns(nest: &Nest, dependences: &Dependences) -> Vec<Unknown> {
    let constraints = dependences.values().flat_map(|dependence| dependence.pairs.constraints());
    let mut parameters = BTreeSet::<Symbol>::new();
    constraints.for_each(|form| parameters.extend(form.symbols().filter(|x| x.is_parameter())));
    // The pieces of a statement share its map.
    let whole = |id: StatementId| nest.statements[id].piece_of.unwrap_or(id);
    let (mut counters, mut symbolic, mut constants) = <(Vec<_>, Vec<_>, Vec<_>)>::default();
    for (id, statement) in nest.statements.iter().filter(|&(id, _)| whole(id) == id) {
        let statements: Vec<_> = nest.statements.keys().filter(|&own| whole(own) == id).collect();
        let unknown = |term| Unknown { statements: statements.clone(), term };
        counters.extend(statement.loops.iter().map(|&id| unknown(counter(nest, id))));
        symbolic.extend(parameters.iter().map(|&symbol| unknown(symbol.into())));
        constants.push(unknown(1.into()));
    }
    [counters, symbolic, constants].concat()
}
