//! Banerjee's bounds: the least and the greatest value that one side of an equation can have.
//!
//! ```c
//! for (int i = 0; i <= 9; i++)
//!     for (int j = 0; j <= 9; j++) a[10 * i + j + 150] = a[2 * i + 3 * j];
//! ```
//!
//! The subscripts are equal if 10i + j - 2i′ - 3j′ = -150. Within the loops' limits 10i - 2i′ lies
//! between -18 and 90, and j - 3j′ between -27 and 9. So the sum is at least -45, and never -150.
//!
//! Each loop adds a term a·i + b·i′. That is linear, so its extremes lie at the corners of the region
//! that (i, i′) ranges over: a square, or under a direction such as i < i′ a triangle or the diagonal.
//! The test is quick because it takes each loop and each subscript by itself, and inexact for the
//! same reason, and because a value between the bounds may be reached only by fractions.
//!
//! See Banerjee, "Dependence Analysis for Supercomputing" (1988), and Allen and Kennedy, "Optimizing
//! Compilers for Modern Architectures" (2001), section 3.3.

use std::cmp::Ordering;

use super::{Affine, LoopId, Symbol};

/// What the test knows of one loop.
pub(crate) struct LoopRange {
    pub(crate) id: LoopId,
    /// The first and the last iteration, in parameters alone.
    pub(crate) limits: [Affine; 2],
    /// How i compares with i′, or none for the direction `*`.
    pub(crate) direction: Option<Ordering>,
}

/// The least and the greatest value of the terms that `form` has in the counters of `loops`.
pub(crate) fn bounds(form: &Affine, loops: &[LoopRange]) -> Option<[Affine; 2]> {
    let (mut least, mut greatest) = (Affine::default(), Affine::default());
    for LoopRange { id, limits: [first, last], direction } in loops {
        let (a, b) = (form.coefficient(*id), form.coefficient(Symbol::Later(*id)));
        // From the corner where i and i′ are least, the others are `side` steps away. These are
        // what the term gains by the one step that keeps i and i′ apart, and by each of those.
        let (apart, slopes) = match direction {
            None => (None, vec![a, b, a + b]),
            Some(Ordering::Equal) => (None, vec![a + b]),
            Some(Ordering::Less) => (Some(b), vec![b, a + b]),
            Some(Ordering::Greater) => (Some(a), vec![a, a + b]),
        };
        let corner = Affine::from(apart.unwrap_or(0)).combined(1, first, a + b)?;
        let side = last.clone() - first.clone() - i64::from(apart.is_some());
        let steepest = |pick: fn(i64, i64) -> i64| slopes.iter().copied().fold(0, pick);
        least = least + corner.combined(1, &side, steepest(i64::min))?;
        greatest = greatest + corner.combined(1, &side, steepest(i64::max))?;
    }
    Some([least, greatest])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bounds_of_a_term_are_its_extremes() {
        let (mut random, id) = (fastrand::Rng::with_seed(4), LoopId::OUTERMOST);
        for _ in 0..500 {
            let [a, b, first] = [(); 3].map(|()| random.i64(-4..=4));
            let last = first + random.i64(1..6);
            let direction = random.bool().then(|| random.i8(-1..=1).cmp(&0));
            let square = (first..=last).flat_map(|i| (first..=last).map(move |later| (i, later)));
            let region = square.filter(|(i, later)| direction.is_none_or(|it| i.cmp(later) == it));
            let values = region.map(|(i, later)| a * i + b * later);
            let extremes = [values.clone().min(), values.max()].map(|end| end.unwrap().into());

            let form = Affine::from(id) * a + Affine::from(Symbol::Later(id)) * b;
            let range = LoopRange { id, limits: [first.into(), last.into()], direction };
            assert_eq!(bounds(&form, &[range]), Some(extremes));
        }
    }
}
