//! Whether a nest is better modelled whole, or by the loops inside it.
//!
//! ```c
//! for (int t = 0; t < steps; t++)
//!     for (int i = 1; i < n; i++) u[(t + 1) % 2][i] = u[t % 2][i - 1];
//! ```
//!
//! In the whole nest `t % 2` is not affine, so nothing is known of `u`. To the inner loop alone it is
//! just a parameter, and the checks and dependences of that loop can be settled.

use super::Surroundings;
use crate::loops::math::LoopId;
use crate::loops::model::{Nest, Place, Subscript};

/// A loop of fewer iterations would not pay for a guard of its own.
const LEAST_TRIPS: u64 = 16;

impl Surroundings<'_> {
    /// Whether some inner loop of `nest` has more affine subscripts if it is taken alone.
    pub(super) fn is_better_in_parts(&self, nest: &Nest) -> bool {
        let forest = &self.induction.forest;
        let gains = |id: LoopId| {
            let natural = forest.headed_by(nest.loops[id].header).expect("it is a loop");
            let trips = || self.induction.exit_test(self.function, natural)?.passes(self.function);
            let in_nest =
                if forest[natural].children.is_empty() { computed_subscripts(nest, id) } else { 0 };
            in_nest > 0
                && trips().is_none_or(|trips| trips >= LEAST_TRIPS)
                && self
                    .raise(natural)
                    .is_ok_and(|alone| computed_subscripts(&alone, LoopId::OUTERMOST) < in_nest)
        };
        !self.is_precise() && nest.loops.keys().skip(1).any(gains)
    }
}

/// How many subscripts in a loop are not affine.
fn computed_subscripts(nest: &Nest, id: LoopId) -> usize {
    let inside = nest.statements.iter().filter(|(_, statement)| statement.loops.contains(&id));
    let places = inside.flat_map(|(statement, _)| nest.places(statement));
    let mut indices: Vec<_> =
        places.flat_map(Place::subscripts).filter_map(Subscript::computed).collect();
    indices.sort();
    indices.dedup();
    indices.len()
}
