//! A loop's counters, and the bounds that its start and its test put on its iterations.

use loupec_ir::Opcode::*;
use loupec_ir::Value;

use super::cases::CaseFinder;
use super::domains::{Domain, DomainFinder};
use super::forms::{AffineTest, Form};
use super::piecewise_loops::{FirstIteration, Iterations, PiecewiseLoop};
use super::{Refusal, refuse};
use crate::loops::math::{Affine, Formula, LoopId, Polyhedron, Polynomial};
use crate::loops::model::SourceLoop;

impl DomainFinder<'_, '_> {
    /// Finds the loop's counters, and returns the domain of its body.
    pub(super) fn bound_loop(&mut self, id: LoopId, outside: &Domain) -> Result<Domain, Refusal> {
        let (region, function, header) =
            (self.region, self.region.function, self.region.loops[id].header);
        let (location, (counter, step)) = (function[header].location, self.tested_counter(id)?);
        let (name, start) =
            (region.name(counter, "counter"), self.start(id, counter, step, outside));
        // Where no form gives the start, each value that the counter passes is an iteration.
        let (stride, offset) = match &start {
            Some((offset, _)) => (step, offset.clone()),
            None => (step.signum(), Affine::default()),
        };
        self.forms.counters.insert(counter, (Affine::from(id) * stride + offset.clone()).into());
        let firsts = start.map(|(_, firsts)| firsts);
        if let Some([first]) = firsts.as_deref() {
            self.add_followers(id, Affine::from(id) - first.clone(), outside);
        }

        let loops = [&outside.loops[..], &[id]].concat();
        let test = firsts.as_ref().and_then(|firsts| self.test(id, firsts, &loops));
        self.note_extent(id, firsts.as_deref().zip(test.as_ref()));
        let inside = match (firsts, test) {
            (Some(firsts), Some(test)) => self
                .affine_body(id, &firsts, &test, outside)
                .ok_or_else(|| format!("`{name}` may wrap around before its loop ends")),
            (firsts, _) => {
                let start = match firsts {
                    Some(firsts) => FirstIteration::Affine(lower_bounds(id, &firsts)),
                    None => FirstIteration::Piecewise(
                        region.argument(region.loops[id].entry(), counter),
                        step,
                    ),
                };
                self.piecewise_body(
                    &PiecewiseLoop { id, outside, counter, test: region.loops[id].test, start },
                    &name,
                )
            }
        };
        let inside = inside.or_else(|reason| refuse(location, reason))?;
        inside.constraints.iter().for_each(|form| self.guard.demand_modest(function, form));
        let shadows = outside.loops.iter().filter(|&&id| self.found.loops[id].name == name).count();
        self.found.loops.push(SourceLoop { name, shadows, header, location, step: stride, offset });
        Ok(inside)
    }

    /// The counter that the loop's test depends on, and its step.
    fn tested_counter(&self, id: LoopId) -> Result<(Value, i64), Refusal> {
        let (region, function, shape) = (self.region, self.region.function, &self.region.loops[id]);
        let (parameters, test) = (function[shape.header].parameters.iter(), shape.test.0);
        let mut tested = parameters.copied().filter(|&parameter| self.feeds(parameter, test, 8));
        if let Some(found) = tested.clone().find_map(|x| Some((x, self.constant_step(id, x)?))) {
            return Ok(found);
        }
        let reason = match tested.next().map(|value| region.name(value, "")) {
            Some(name) if !name.is_empty() => {
                format!("a loop tests `{name}`, which is no integer that moves by a constant step")
            }
            _ => format!("a loop's test, `{}`, has no counter", region.words().expression(test)),
        };
        refuse(function[shape.header].location, reason)
    }

    pub(super) fn constant_step(&self, id: LoopId, parameter: Value) -> Option<i64> {
        let region = self.region;
        region.around.induction.constant_step(region.function, region.loops[id].natural, parameter)
    }

    /// The domain of the body, unless the test may wrap around.
    fn affine_body(
        &mut self,
        id: LoopId,
        firsts: &[Affine],
        test: &AffineTest,
        outside: &Domain,
    ) -> Option<Domain> {
        let bounds = [&lower_bounds(id, firsts)[..], &test.constraints].concat();
        let inside = outside.around(id, self.region.loops[id].header, bounds);
        // The test runs once on entry, and again after each iteration.
        let needs_at = |when: &Affine| {
            Vec::from_iter(test.needs.iter().map(|need| need.with(id.into(), when)))
        };
        let on_entry: Vec<_> = firsts.iter().flat_map(needs_at).collect();
        let is_safe = self.demand(&on_entry, outside)
            && self.demand(&needs_at(&(Affine::from(id) + 1)), &inside);
        is_safe.then_some(inside)
    }

    /// The domain of the body, or why the loop has none.
    fn piecewise_body(&mut self, source: &PiecewiseLoop, name: &str) -> Result<Domain, String> {
        let (region, id, outside) = (self.region, source.id, source.outside);
        let loops = [&outside.loops[..], &[id]].concat();
        let question = |finder: &mut CaseFinder| source.iterations(finder);
        let found = CaseFinder::ask((self.forms, &self.found, self.guard), &loops, question);
        let found = found.map_err(|irregularity| {
            format!("the bounds of `{name}` are not affine, since {}", irregularity.text(region))
        })?;
        let Some(Iterations { bounds, tests, cases }) = found else {
            let test = region.words().expression(source.test.0);
            return Err(format!(
                "`{test}` is no bound on `{name}`, since it may hold again after it has failed"
            ));
        };
        let mut inside = outside.around(id, region.loops[id].header, bounds);
        if !tests.is_empty() {
            if !region.around.is_precise() {
                return Err(format!(
                    "the bounds of `{name}` are affine only in pieces, which `deps` and `--transform` model but the optimizer does not"
                ));
            }
            inside.other_tests.iter_mut().for_each(|path| path.extend(&tests));
            inside.cases = Some(cases);
        }
        Ok(inside)
    }

    /// Records where the loop ends and how many trips it makes, if its start and test are affine.
    pub(super) fn note_extent(&mut self, id: LoopId, affine: Option<(&[Affine], &AffineTest)>) {
        let extent = affine.map(|(firsts, test)| {
            let lasts = test.constraints.iter().map(|form| Formula::bound_on(id.into(), form));
            [
                Formula::greatest(firsts.iter().cloned().map(Formula::from)),
                Formula::least(lasts).plus(1),
            ]
        });
        self.found.trips.push(match &extent {
            Some([Formula::Affine(first), Formula::Affine(end)]) => {
                Some(end.clone() - first.clone())
            }
            _ => None,
        });
        self.found.ends.push(extent.map(Formula::greatest));
    }

    pub(super) fn feeds(&self, source: Value, value: Value, depth: u32) -> bool {
        let mut operands = self.region.function.operands(value).iter();
        value == source || depth > 0 && operands.any(|&x| self.feeds(source, x, depth - 1))
    }

    /// The counter's offset, and forms of which the greatest is its first iteration.
    pub(super) fn start(
        &mut self,
        id: LoopId,
        counter: Value,
        step: i64,
        outside: &Domain,
    ) -> Option<(Affine, Vec<Affine>)> {
        let initial = self.region.argument(self.region.loops[id].entry(), counter);
        let alternatives = match step {
            1 => self.forms.alternatives(initial, SignedMaximum),
            -1 => self.forms.alternatives(initial, SignedMinimum),
            _ => vec![initial],
        };
        let (mut offset, mut firsts) = (Affine::default(), Vec::new());
        for value in alternatives {
            let form = if value == initial {
                self.forms.of(value)
            } else {
                self.forms.exactly(value, true)
            };
            let form = form.filter(|form| form.lies_in(&outside.loops))?;
            let start =
                form.polynomial.as_affine().filter(|_| self.demand(&form.needs, outside))?;
            let (quotient, rest) = start.split_multiples(step);
            let whole = rest.constant.div_euclid(step);
            firsts.push(quotient + whole);
            offset = rest - whole * step;
        }
        Some((offset, firsts))
    }

    /// Finds the formulas of the loop's other counters, which have made `trips` steps.
    pub(super) fn add_followers(&mut self, id: LoopId, trips: Affine, outside: &Domain) {
        for &parameter in &self.region.function[self.region.loops[id].header].parameters {
            if !self.forms.counters.contains_key(&parameter)
                && let Some(formula) = self.follower(id, parameter, &trips, outside)
            {
                self.forms.counters.insert(parameter, formula);
            }
        }
    }

    fn follower(
        &mut self,
        id: LoopId,
        counter: Value,
        trips: &Affine,
        outside: &Domain,
    ) -> Option<Polynomial> {
        let step = self.constant_step(id, counter).map(|step| Form::from(Affine::from(step)));
        let step = step.or_else(|| self.running.get(&counter).cloned())?;
        let polynomial = Polynomial::from(trips.clone()).times(&step.polynomial)?;
        let initial = self.region.argument(self.region.loops[id].entry(), counter);
        let start = self.forms.of(initial).filter(|form| form.lies_in(&outside.loops))?;
        let Form { polynomial, needs } = start.plus_multiple(1, Form { polynomial, ..step })?;
        self.demand(&needs, outside).then_some(polynomial)
    }

    /// The loop's test, as upper bounds on its iteration.
    fn test(&mut self, id: LoopId, firsts: &[Affine], loops: &[LoopId]) -> Option<AffineTest> {
        let outcome = self.region.loops[id].test;
        let test = match (self.forms.comparison(outcome), firsts) {
            // `i != n` means `i < n`, if `i` goes up by ones and does not start past `n`.
            (Some((NotEqual, left, right)), [first]) => {
                let mut form =
                    self.forms.difference(left, right, true).filter(|form| form.lies_in(loops))?;
                let gap =
                    form.polynomial.as_affine().filter(|gap| gap.coefficient(id).abs() == 1)?;
                let remaining = gap.clone() * -gap.coefficient(id);
                form.needs.push(remaining.with(id.into(), first).into());
                AffineTest { constraints: vec![remaining - 1], needs: form.needs }
            }
            _ => self.forms.test(outcome, loops, &Polyhedron::default())?,
        };
        test.constraints.iter().all(|constraint| constraint.coefficient(id) < 0).then_some(test)
    }
}

pub(super) fn lower_bounds(id: LoopId, firsts: &[Affine]) -> Vec<Affine> {
    firsts.iter().map(|first| Affine::from(id) - first.clone()).collect()
}
