//! A nest's iteration space in plain numbers, for drawing it.
//!
//! It has the loops around every statement, on which a matrix acts. Inner loops and run-time values
//! are projected away, so a point is in it if some values of theirs put it there.

use super::math::{Affine, Interval, Symbol, System};
use super::model::{Dependence, Nest, Statement, difference};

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
    pub(super) fn new<'a>(
        nest: &'a Nest,
        statements: impl Iterator<Item = &'a Statement> + Clone,
        dependences: impl Iterator<Item = &'a Dependence>,
    ) -> Self {
        let loops = nest.shared_loops();
        let symbols = |kind: fn(usize) -> Symbol| Vec::from_iter(loops.iter().copied().map(kind));
        let (earlier, later) = (symbols(Symbol::Iteration), symbols(Symbol::Later));
        let range = |&symbol: &Symbol| {
            let ranges = statements.clone().filter_map(|it| it.domain.range(&symbol.into()));
            bounds(ranges.reduce(Interval::hull).unwrap_or(Interval::ANY))
        };
        let pairs = |dependence: &Dependence| {
            let mut with_distances = dependence.pairs.clone();
            for &index in loops {
                with_distances.equate(difference(index) - Symbol::Generated(index));
            }
            Pairs {
                iterations: shadow(&dependence.pairs, &[&earlier[..], &later].concat()),
                distances: shadow(&with_distances, &symbols(Symbol::Generated)),
                bounds: dependence.vector[..loops.len()].iter().copied().map(bounds).collect(),
            }
        };
        Self {
            bounds: earlier.iter().map(range).collect(),
            steps: loops.iter().map(|&index| nest.loops[index].step).collect(),
            domains: statements.map(|statement| shadow(&statement.domain, &earlier)).collect(),
            dependences: dependences.map(pairs).collect(),
        }
    }
}

fn bounds(range: Interval) -> Bounds {
    (range.low, range.high)
}

fn shadow(system: &System, unknowns: &[Symbol]) -> Constraints {
    let projected = system.clone().projected(|symbol| unknowns.contains(&symbol));
    let is_within = |form: &Affine| form.symbols().all(|symbol| unknowns.contains(&symbol));
    let row = |form: Affine| {
        unknowns.iter().map(|&symbol| form.coefficient(symbol)).chain([form.constant]).collect()
    };
    projected.constraints().filter(is_within).map(row).collect()
}
