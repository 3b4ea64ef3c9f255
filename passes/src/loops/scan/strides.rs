//! Strides: skipping the values of a counter at which the loops inside have nothing to do.
//!
//! In the chain P = i - 2j only every other i has a j. So the counter gives way to 2i + P, which goes
//! through just those, and j can be solved for. A second statement with P = i - 2j + 1 runs at the
//! values between: it has the same stride and another *phase*, and each iteration runs both in turn.
//! A statement that runs at every value has a copy in each phase.

use super::bounds::equalities;
use super::image::Image;
use super::{Scanner, Vicinity};
use crate::loops::math::{Affine, CounterId, gcd};
use crate::loops::schedule::LoopNode;

const LONGEST_STRIDE: i64 = 1 << 10;

/// Copies may not make a loop longer than this.
const MOST_STATEMENTS: usize = 8;

impl Scanner<'_> {
    /// The images in a counter of `level` that takes longer steps, if they have one stride.
    pub(super) fn in_strides(
        &self,
        level: &LoopNode,
        images: &[&Image],
        outside: &Vicinity,
    ) -> Option<Vec<Image>> {
        if !self.separates || !level.is_sequential() || outside.is_in_strip() {
            return None;
        }
        let (counter, depth) = (self.counter(level), outside.depth());
        let busy: Vec<_> = images.iter().map(|image| busy_values(image, counter, depth)).collect();
        let first = busy.iter().flatten().next()?;
        let (start, stride) = (first.clone() - first.constant, first.coefficient(counter));
        let mut strided = Vec::new();
        for (image, values) in images.iter().zip(&busy) {
            let phases = match values {
                Some(values) => vec![values.offset_from(&start)?],
                None => (0..stride).collect(),
            };
            for phase in phases {
                let mut part = image.with(counter, &(start.clone() + phase))?;
                part.phases[depth] = phase;
                strided.push(part);
            }
            if strided.len() > MOST_STATEMENTS.max(images.len()) {
                return None;
            }
        }
        strided.retain(|image| !image.never_runs());
        Some(strided)
    }
}

/// The values of `counter`, at `depth`, for which the image can have an instance, as a multiple of
/// the counter plus outer terms. Its constant is less than the stride, and not negative.
fn busy_values(image: &Image, counter: CounterId, depth: usize) -> Option<Affine> {
    let solve = |equality: &Affine| {
        // The equality says a·counter + outer ≡ 0, modulo what divides all of its inner terms.
        let a = Some(equality.coefficient(counter)).filter(|&a| a > 0)?;
        let outer = equality.substituted(|symbol| (symbol >= counter.into()).then(Affine::default));
        let stride = gcd::of_coefficients(&(equality.without(counter.into()) - outer.clone()));
        let inverse = (1..stride.min(LONGEST_STRIDE)).find(|inverse| a * inverse % stride == 1)?;
        let residue = |factor: i64| (-factor * inverse).rem_euclid(stride);
        let start = outer.terms().iter().map(|&(x, factor)| Affine::from(x) * residue(factor));
        Some(Affine::from(counter) * stride + start.sum::<Affine>() + residue(outer.constant))
    };
    let mut inner_shadows = image.shadows[depth + 1..].iter();
    inner_shadows
        .find_map(|shadow| equalities(&Vec::from_iter(shadow.constraints())).find_map(solve))
}
