//! Loops whose start or test is [affine in pieces](super::cases).
//!
//! The iterations of such a loop are a union of polyhedra. The loop takes the bounds that all of them
//! have, and its statements test for the rest:
//!
//! ```c
//! for (j = 0; j < i / 2; j++) S;       // is just 0 <= j, 2j + 2 <= i
//! for (j = i % 2; j < n; j += 2) S;    // for (j = 0; j < n; j++) if (j is reached) S;
//! ```

use loupec_ir::Value;

use super::cases::{Case, CaseFinder, Cases, each};
use super::domains::Domain;
use super::irregularity::Irregularity;
use crate::loops::math::{Affine, LoopId, Polyhedron, Search, Symbol};
use crate::loops::model::Outcomes;

/// What is known of a loop before its bounds are.
pub(super) struct PiecewiseLoop<'a> {
    pub(super) id: LoopId,
    pub(super) outside: &'a Domain,
    pub(super) counter: Value,
    pub(super) test: (Value, bool),
    pub(super) start: FirstIteration,
}

pub(super) enum FirstIteration {
    /// Lower bounds on the iteration.
    Affine(Vec<Affine>),
    /// The counter's first value and its step. Each value on the way is an iteration.
    Piecewise(Value, i64),
}

/// The iterations of a loop.
pub(super) struct Iterations {
    pub(super) bounds: Vec<Affine>,
    /// What must hold besides the bounds.
    pub(super) tests: Outcomes,
    pub(super) cases: Vec<Case>,
}

impl PiecewiseLoop<'_> {
    /// The iterations, or none if the test may hold again after it has failed.
    pub(super) fn iterations(
        &self,
        finder: &mut CaseFinder,
    ) -> Result<Option<Iterations>, Irregularity> {
        // Past the loop's end the counter would wrap around, so the guard is asked afterwards.
        finder.is_trusting = true;
        let reached = self.reached(finder)?;
        let cases = finder.along(reached.clone(), &vec![self.test])?;
        let beyond = finder.along(reached, &vec![(self.test.0, !self.test.1)])?;
        let bounds = self.common_bounds(&cases);
        if beyond.iter().any(|stop| cases.iter().any(|case| self.may_follow(stop, case))) {
            return Ok(None);
        }
        let within = |case: &Case| case.and(bounds.iter().cloned());
        let has_point = |case: Case| case.polyhedron.search() != Search::Empty;
        let mut tests = Outcomes::new();
        if let FirstIteration::Piecewise(start, step) = self.start {
            let before = each(self.outside.parts(), |case| self.travelled(finder, case, start))?;
            let mut before = before.iter().filter_map(|(case, gone)| case.and([gone.opposite()]));
            if step.abs() > 1 || before.any(|case| within(&case).is_some_and(has_point)) {
                tests.push((self.counter, true));
            }
        }
        tests.extend(beyond.iter().filter_map(within).any(has_point).then_some(self.test));

        finder.is_trusting = false;
        for tested in self.tested(finder, &cases, &bounds)? {
            if let FirstIteration::Piecewise(..) = self.start {
                finder.exactly(tested.clone(), self.counter, true)?;
            }
            each(vec![true, false], |outcome| {
                finder.given(tested.clone(), (self.test.0, outcome))
            })?;
        }
        Ok(Some(Iterations { bounds, tests, cases }))
    }

    /// The iterations that the counter would reach if the loop never ended.
    fn reached(&self, finder: &mut CaseFinder) -> Cases {
        each(self.outside.parts(), |case| match self.start {
            FirstIteration::Affine(ref bounds) => Ok(Vec::from_iter(case.and(bounds.clone()))),
            FirstIteration::Piecewise(start, step) => {
                let trips = Affine::from(finder.forms.add_auxiliary(self.counter));
                let in_step = |(case, gone): (Case, Affine)| {
                    case.and([gone.clone()])?.with_range(gone - trips.clone() * step.abs(), [0, 0])
                };
                Ok(self.travelled(finder, case, start)?.into_iter().filter_map(in_step).collect())
            }
        })
    }

    /// How far the counter is from its start.
    fn travelled(
        &self,
        finder: &mut CaseFinder,
        case: Case,
        start: Value,
    ) -> Cases<(Case, Affine)> {
        let sign = if matches!(self.start, FirstIteration::Piecewise(_, ..0)) { -1 } else { 1 };
        let starts = finder.exactly(case, start, true)?.into_iter();
        Ok(starts.map(|(case, start)| (case, Affine::from(self.id) - start * sign)).collect())
    }

    /// Whether an iteration of `case` may come after one of `stop`, in one run of the loop.
    fn may_follow(&self, stop: &Case, case: &Case) -> bool {
        let mut pairs = stop.polyhedron.and(Affine::from(Symbol::Later(self.id)) - self.id - 1);
        pairs.extend(case.polyhedron.constraints().map(|form| form.later()));
        for &outer in &self.outside.loops {
            pairs.equate(Affine::from(Symbol::Later(outer)) - outer);
        }
        pairs.search() != Search::Empty
    }

    /// The bounds on the iteration that hold in every case, less those that the others imply.
    fn common_bounds(&self, cases: &[Case]) -> Vec<Affine> {
        let shadows: Vec<_> = cases.iter().map(shadow).collect();
        let holds = |bound: &Affine| cases.iter().all(|case| case.polyhedron.implies(bound));
        let all = shadows.iter().flat_map(Polyhedron::constraints);
        let common = Polyhedron::new(all.filter(|bound| bound.mentions(self.id) && holds(bound)));
        let mut bounds: Vec<_> = common.constraints().collect();
        for position in (0..bounds.len()).rev() {
            let (bound, mut others) = (bounds.remove(position), self.outside.polyhedron());
            others.extend(bounds.iter().cloned());
            if !others.implies(&bound) {
                bounds.insert(position, bound);
            }
        }
        bounds.extend(cases.is_empty().then(|| Affine::from(-1)));
        bounds
    }

    /// Where the test is made, and so must not wrap around: on entry, after each iteration, and
    /// throughout the bounds if new code can be made from those.
    fn tested(&self, finder: &mut CaseFinder, cases: &[Case], bounds: &[Affine]) -> Cases {
        let (iteration, outside) = (Affine::from(self.id), self.outside.parts());
        let (mut tested, step) = match self.start {
            FirstIteration::Affine(ref firsts) => {
                let at = |first: &Affine| {
                    Vec::from_iter(
                        outside.iter().filter_map(|case| case.with_range(first.clone(), [0, 0])),
                    )
                };
                (firsts.iter().flat_map(at).collect(), 1)
            }
            FirstIteration::Piecewise(start, step) => {
                let gone = each(outside.clone(), |case| self.travelled(finder, case, start))?;
                let entry =
                    gone.into_iter().filter_map(|(case, gone)| case.with_range(gone, [0, 0]));
                (Vec::from_iter(entry), step.abs())
            }
        };
        for case in cases {
            let previous = |form: Affine| form.with(self.id.into(), &(iteration.clone() - step));
            tested.push(Polyhedron::new(shadow(case).constraints().map(previous)).into());
        }
        if [1, -1].iter().all(|sign| bounds.iter().any(|form| form.coefficient(self.id) * sign > 0))
        {
            tested.extend(Case::from(self.outside.polyhedron()).and(bounds.iter().cloned()));
        }
        Ok(tested)
    }
}

/// The case without its auxiliary symbols.
fn shadow(case: &Case) -> Polyhedron {
    case.polyhedron.clone().projected(|symbol| !matches!(symbol, Symbol::Auxiliary(_)))
}
