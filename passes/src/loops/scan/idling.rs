//! Keeping a new loop from running long where the source had nothing to do.
//!
//! ```c
//! for (int i = 0; i < n; i++)
//!     for (int j = 0; j < m; j++) a[j][i] = 0;
//! ```
//!
//! With n = 0 this ends at once, and m may be as large as it likes. After an interchange, the loop
//! over j would count to m for nothing. So it runs only where the shadow of some statement has points.

use super::bounds::covering_bounds;
use super::image::Image;
use super::{BusyRange, Scanner, Vicinity};
use crate::loops::math::{Affine, Symbol};
use crate::loops::schedule::LoopNode;

impl Scanner<'_> {
    /// The range of each statement in `level`, unless its bounds and their `facts` say as much.
    pub(super) fn busy_ranges(
        &self,
        level: &LoopNode,
        images: &[&Image],
        outside: &Vicinity,
        facts: &[Affine],
    ) -> Vec<BusyRange> {
        let depth = outside.kinds.iter().filter(|kind| kind.is_point_loop()).count();
        let is_in_place = |image: &&Image| {
            let statement = image.instance.statement;
            let own = self.nest.statements[statement].loops.get(depth);
            own.is_some_and(|&id| level.rows[&statement] == id.into())
        };
        if level.is_innermost() || outside.is_in_strip() || images.iter().all(is_in_place) {
            return Vec::new();
        }
        let (counter, mut known) = (Symbol::from(self.counter(level)), outside.context.clone());
        known.extend(facts.iter().cloned());
        let mut ranges = Vec::new();
        for shadow in images.iter().map(|image| &image.shadows[outside.depth()]) {
            let is_open = |form: &Affine| !form.mentions(counter) && !known.implies(form);
            let premises = shadow.constraints().filter(is_open).collect();
            let Ok((bounds, _)) = covering_bounds(&[shadow], counter, &outside.context) else {
                return Vec::new();
            };
            let range = BusyRange { premises, bounds };
            ranges.extend((!ranges.contains(&range)).then_some(range));
        }
        let is_sure = |range: &BusyRange| range.premises.is_empty();
        let is_covered = |range: &BusyRange| {
            ranges.iter().any(|other| is_sure(other) && other.bounds == range.bounds)
        };
        if ranges.iter().all(is_covered) { Vec::new() } else { ranges }
    }
}
