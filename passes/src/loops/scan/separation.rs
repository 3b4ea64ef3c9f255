//! Separation: cutting a loop into ranges that need no tests, and solving for loops that run once.
//!
//! A loop that covers several statements must test which of them run:
//!
//! ```c
//! for (long j = i - P; j <= i - P + 1; j++) {
//!     if (j <= i - P) S1(i, j);
//!     if (j >= i - P + 1) S2(i, j);
//! }
//! ```
//!
//! An affine test changes its answer once at most as the counter grows. So the loop can become two,
//! one for each answer, and the order of the instances stays as it was. Here each of them has equal
//! bounds, so it is no loop at all: what is left is `S1(i, i - P); S2(i, i - P + 1);`. The loop around
//! that is now innermost, and the same cuts peel off its end cases.
//!
//! See Quilleré, Rajopadhye and Wilde, "Generation of Efficient Nested Loops from Polyhedra" (2000),
//! and Aho, Lam, Sethi and Ullman, "Compilers", second edition, sections 11.7.6 and 11.7.7. The tests
//! of outer loops cost little, and stay.

use super::bounds::equalities;
use super::image::Image;
use super::{Code, Scanner, Vicinity};
use crate::loops::math::{Affine, CounterId, Polyhedron};
use crate::loops::model::Nest;
use crate::loops::schedule::LoopNode;

/// Each test can double a loop, so one that would gain more statements than this keeps its tests.
const MOST_COPIES: usize = 24;

/// How many cuts are tried in one nest.
pub(super) const MOST_CUTS: usize = 256;

impl Scanner<'_> {
    /// The code of `level` as two loops, on either side of `test`, if that leaves no test in an
    /// innermost loop and is not too long.
    pub(super) fn separated(
        &self,
        level: &LoopNode,
        images: &[&Image],
        outside: &Vicinity,
        test: &Affine,
    ) -> Option<Vec<Code>> {
        let slope = test.coefficient(self.counter(level));
        if !self.separates || outside.is_in_strip() || !level.kind.is_point_loop() {
            return None;
        }
        self.cuts_left.set(self.cuts_left.get().checked_sub(1)?);
        let mut sides = [test.clone(), test.opposite()];
        if slope > 0 {
            sides.reverse();
        }
        let mut code = Vec::new();
        for side in &sides {
            let part = |image: &&Image| image.part(side, outside.depth(), &outside.context);
            let parts: Vec<_> = images.iter().filter_map(part).collect();
            code.extend(self.guarded_loop(level, &Vec::from_iter(&parts), outside).ok()?);
            let has_tests = |code: &Code| matches!(code, Code::For(inner) if innermost_test(&inner.body).is_some());
            if Code::instances(&code).count() > images.len() + MOST_COPIES
                || Code::all(&code).into_iter().any(has_tests)
            {
                return None;
            }
        }
        // A cut through a jammed loop would leave more remainders, unless it only peels an end off.
        let is_range =
            |code: &&Code| matches!(code, Code::For(range) if range.counter == self.counter(level));
        let ranges = Code::all(&code).into_iter().filter(is_range).count();
        let is_jammed = level.kind.is_strip_mined() && !level.is_innermost();
        (!is_jammed || slope == 0 || ranges <= 1).then_some(code)
    }

    /// The images without the counter of `level`, if the `facts` of its bounds allow it one value.
    /// The iterations of a strip take turns by that counter, so it must be the same for all of them.
    pub(super) fn solved(
        &self,
        level: &LoopNode,
        images: &[&Image],
        facts: &[Affine],
    ) -> Option<Vec<Image>> {
        let counter = self.counter(level);
        let value =
            only_value(facts, counter).filter(|_| self.separates && level.kind.is_point_loop())?;
        let mut strips = self.levels.iter().filter(|(other, _)| other.kind.is_strip_mined());
        if strips.any(|(_, strip)| value.mentions(strip.counter)) {
            return None;
        }
        images.iter().map(|image| image.with(counter, &value)).collect()
    }
}

/// The first test in the body of a loop, if the loop is an innermost one.
pub(super) fn innermost_test(body: &[Code]) -> Option<&Affine> {
    let is_innermost =
        Code::all(body).iter().all(|code| matches!(code, Code::If(..) | Code::Run(_)));
    let mut codes = body.iter().filter(|_| is_innermost);
    codes.find_map(|code| if let Code::If(tests, _) = code { tests.first() } else { None })
}

/// Whether an equation in its domain confines each statement of `level` to one iteration of it.
pub(crate) fn runs_once(nest: &Nest, level: &LoopNode) -> bool {
    level.statements().all(|statement| {
        let constraints: Vec<_> = nest.statements[statement].domain.constraints().collect();
        let innermost = |form: &Affine| form.terms().last().copied();
        equalities(&constraints).any(|form| innermost(form) == Some((level.origin.into(), 1)))
    })
}

/// The one value that `constraints` allow `counter`.
fn only_value(constraints: &[Affine], counter: CounterId) -> Option<Affine> {
    let equality = equalities(constraints).find(|form| form.coefficient(counter) == -1)?;
    Some(equality.without(counter.into()))
}

/// If each statement runs in just one iteration of a loop, a test that parts those iterations. The
/// loop's bounds enforce `facts`.
pub(super) fn parting_test(
    shadows: &[&Polyhedron],
    counter: CounterId,
    facts: &[Affine],
) -> Option<Affine> {
    let value = |shadow: &&Polyhedron| only_value(&Vec::from_iter(shadow.constraints()), counter);
    let values: Vec<_> = shadows.iter().map(value).collect::<Option<_>>()?;
    let sides = values.into_iter().flat_map(|value| [value.clone() - counter, -value + counter]);
    sides.into_iter().find(|side| !facts.contains(side))
}
