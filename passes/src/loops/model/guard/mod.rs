//! The guard: one test, ahead of a nest, of everything that the model of the nest assumes.
//!
//! The model says that subscripts are in range, that counters do not wrap and that arrays do not
//! overlap. Each such claim is about every iteration. Eliminating the counters from "some iteration
//! breaks it" leaves [constraints](shadow) on values that are known on entry, and the guard tests that
//! they do not all hold. If they do, the original nest runs, with all of its checks. See Doerfert,
//! Grosser and Hack, "Optimistic Loop Optimization" (2017).

mod shadow;
mod sum;

use loupec_ir::{Function, Value};

use self::shadow::Shadows;
pub(crate) use self::sum::{Sum, Term, parameter_range};
use super::ArrayId;
use crate::loops::math::{Affine, Formula, Polyhedron, Polynomial, Symbol, gcd};
use crate::loops::reason::{Attempt, require};

/// The guard keeps 64-bit parameters within this size, so that no formula in them overflows.
pub(crate) const LARGEST_PARAMETER: i64 = 1 << 33;

/// The most bits in a product of run-time strides, and in what it multiplies.
pub(crate) const STRIDE_BITS: usize = 28;
const MULTIPLIED_BITS: usize = 32;

/// A shadow with more constraints would take too long to simplify, and to test.
const LONGEST_SHADOW: usize = 16;

/// Clauses that must all hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Guard {
    pub(crate) clauses: Vec<Clause>,
    /// Pairs of forms that the clauses keep from both being at least zero, to rule out a dependence.
    pub(crate) exclusions: Vec<[Affine; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Clause {
    /// The value is no larger than [`LARGEST_PARAMETER`], either way.
    Modest(Value),
    /// What some iterations need, provided that there are any.
    Provided(Premises, Vec<Need>),
    NotZero(Value),
    Apart(Box<[Span; 2]>),
}

/// Tests that all pass if a domain has an iteration.
pub(crate) type Premises = Vec<Sum>;

/// Tests of which at least one must pass.
pub(crate) type Need = Vec<Sum>;

/// Lower bounds on one quantity, of which the greatest counts.
pub(crate) type Floor = Vec<Sum>;

/// The part of an array that the old or the new code of a nest may touch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) array: ArrayId,
    /// For each set of premises, the floor of each access's row, and that of its negation.
    pub(crate) rows: Vec<(Premises, [Vec<Floor>; 2])>,
}

impl Guard {
    /// Demands that every one of `claims` is at least zero throughout `domain`. If that cannot
    /// be tested, or is plainly false, it demands nothing.
    pub(crate) fn demand(
        &mut self,
        function: &Function,
        claims: &[Polynomial],
        domain: &Polyhedron,
    ) -> Attempt {
        if claims.is_empty() {
            return Ok(());
        }
        let (shadows, (needs, relied_on)) = (Shadows::of(domain), Default::default());
        let mut demand = Claims { function, domain, shadows, needs, relied_on };
        if let Err(reason) = claims.iter().try_for_each(|claim| demand.claim(claim)) {
            return require(domain.is_empty(), reason);
        }
        demand.relied_on.iter().for_each(|form| self.demand_modest(function, form));
        if !demand.needs.is_empty() {
            let premises = self.premises(function, &mut demand.shadows);
            demand.needs.into_iter().for_each(|need| self.add_need(&premises, need));
        }
        Ok(())
    }

    /// Demands that `form` can be computed without overflow.
    pub(crate) fn demand_modest(&mut self, function: &Function, form: &Affine) {
        for symbol in form.symbols() {
            if let Symbol::Parameter(value) = symbol
                && function.type_of(value).scalar.bits() == 64
            {
                self.add(Clause::Modest(value));
            }
        }
    }

    pub(crate) fn add(&mut self, clause: Clause) {
        if !self.clauses.contains(&clause) {
            self.clauses.push(clause);
        }
    }

    /// Demands that one of two forms, whose parameters are modest, is negative.
    pub(crate) fn exclude(&mut self, forms: [Affine; 2]) {
        self.add_need(&Premises::new(), forms.iter().map(|form| form.opposite().into()).collect());
        self.exclusions.push(forms);
    }

    /// What is left of `pairs` where the guard passes.
    pub(crate) fn narrowed(&self, mut pairs: Polyhedron) -> Polyhedron {
        for [first, second] in &self.exclusions {
            for (implied, other) in [(first, second), (second, first)] {
                if pairs.implies(implied) {
                    pairs.require(other.opposite());
                }
            }
        }
        pairs
    }

    /// Demands all that `other` does.
    pub(crate) fn include(&mut self, other: &Self) {
        for clause in &other.clauses {
            match clause {
                Clause::Provided(premises, needs) => {
                    needs.iter().for_each(|need| self.add_need(premises, need.clone()));
                }
                _ => self.add(clause.clone()),
            }
        }
    }

    /// Widens `span` by the rows from `first` to `last` throughout `domain`, if those have bounds.
    pub(crate) fn cover(
        &mut self,
        function: &Function,
        span: &mut Span,
        [first, last]: [Affine; 2],
        domain: &Polyhedron,
    ) -> Option<()> {
        let mut shadows = Shadows::of(domain);
        let floors = [shadows.floor(&first)?, shadows.floor(&-last)?];
        let forms = floors.iter().flatten().flat_map(Sum::forms);
        forms.for_each(|form| self.demand_modest(function, form));
        let premises = self.premises(function, &mut shadows);
        let is_within = |known: &[Vec<Floor>; 2], side: usize| {
            known[side].iter().any(|known| is_below(known, &floors[side]))
        };
        let covers = |(its_premises, known): &(Premises, _)| {
            all_follow(its_premises, &premises) && is_within(known, 0) && is_within(known, 1)
        };
        if !span.rows.iter().any(covers) {
            let position = span.rows.iter().position(|known| known.0 == premises);
            let position = position.unwrap_or(span.rows.len());
            span.rows.extend((position == span.rows.len()).then(|| (premises, Default::default())));
            for (known, floor) in span.rows[position].1.iter_mut().zip(floors) {
                if !known.iter().any(|known| is_below(known, &floor)) {
                    known.retain(|known| !is_below(&floor, known));
                    known.push(floor);
                }
            }
        }
        Some(())
    }

    /// Demands that there are at most `length` values from `first` to `last`.
    pub(crate) fn limit_range(&mut self, [first, last]: &[Formula; 2], length: i64) {
        let mut room = Sum::from(Affine::from(length - 1));
        room.add(1, &[], first.clone());
        room.add(-1, &[], last.clone());
        if room.as_affine().and_then(Affine::as_constant).is_none_or(|spare| spare < 0) {
            self.add_need(&Premises::new(), vec![room]);
        }
    }

    /// Makes what is demanded of the parameters in `formula` hold even if their loops are empty.
    pub(crate) fn insist_on(&mut self, formula: &Formula) {
        let is_about = |test: &Sum| test.affine.symbols().any(|symbol| formula.mentions(symbol));
        let needs = self.needs().map(|(_, need)| need).filter(|need| need.iter().any(is_about));
        for need in Vec::from_iter(needs.cloned()) {
            self.add_need(&Premises::new(), need);
        }
    }

    pub(crate) fn needs(&self) -> impl Iterator<Item = (&Premises, &Need)> {
        let groups = self.clauses.iter().filter_map(|clause| match clause {
            Clause::Provided(premises, needs) => Some((premises, needs)),
            _ => None,
        });
        groups.flat_map(|(premises, needs)| needs.iter().map(move |need| (premises, need)))
    }

    /// The forms in `parameter` that the guard makes at least zero, given what is `known`.
    pub(crate) fn facts_about(&self, parameter: Symbol, known: &Polyhedron) -> Vec<Affine> {
        let fact = |(premises, need): (&Premises, &Need)| {
            let [test] = &need[..] else { return None };
            let fact = test.as_affine().filter(|fact| fact.mentions(parameter))?;
            let holds = |premise: &Sum| {
                premise.follows_from(&test.opposite())
                    || premise.as_affine().is_some_and(|premise| known.implies(premise))
            };
            premises.iter().all(holds).then(|| fact.clone())
        };
        self.needs().filter_map(fact).collect()
    }

    fn premises(&mut self, function: &Function, shadows: &mut Shadows) -> Premises {
        let mut premises: Premises =
            abridged(shadows.whole()).iter().map(|form| shadows.test(form)).collect();
        premises.iter().flat_map(Sum::forms).for_each(|form| self.demand_modest(function, form));
        premises.retain(|premise| !premise.range(function).is_at_least(0));
        premises
    }

    /// Of two needs that differ only by constants, the stronger stays.
    fn add_need(&mut self, premises: &Premises, need: Need) {
        if self.needs().any(|known| is_below(known.1, &need) && all_follow(known.0, premises)) {
            return;
        }
        for clause in &mut self.clauses {
            if let Clause::Provided(same, needs) = clause
                && same == premises
            {
                needs.retain(|known| !is_below(&need, known));
                return needs.push(need);
            }
        }
        self.clauses.push(Clause::Provided(premises.clone(), vec![need]));
    }
}

/// The simplest constraints of a long shadow. A larger shadow only makes the guard more cautious.
fn abridged(mut shadow: Vec<Affine>) -> Vec<Affine> {
    if shadow.len() > LONGEST_SHADOW {
        shadow.sort_by_key(|form| form.terms().len());
        shadow.truncate(LONGEST_SHADOW);
    }
    shadow
}

fn all_follow(tests: &[Sum], given: &[Sum]) -> bool {
    tests.iter().all(|test| given.iter().any(|known| test.follows_from(known)))
}

/// Whether the greatest of `low` is plainly no greater than the greatest of `high`.
fn is_below(low: &[Sum], high: &[Sum]) -> bool {
    low.iter().all(|bound| high.iter().any(|other| other.follows_from(bound)))
}

/// Turns claims about the iterations of one domain into needs.
struct Claims<'a> {
    function: &'a Function,
    domain: &'a Polyhedron,
    shadows: Shadows,
    needs: Vec<Need>,
    /// The forms whose parameters must be modest.
    relied_on: Vec<Affine>,
}

impl Claims<'_> {
    fn claim(&mut self, claim: &Polynomial) -> Attempt {
        if let Some(form) = claim.as_affine() {
            return self.affine_claim(form);
        }
        // With no stride negative, the sum of the parts' least values is below the whole.
        let mut least = Sum::default();
        for (strides, form) in claim.parts() {
            for stride in strides.iter().map(|&stride| Affine::from(Symbol::Parameter(stride))) {
                self.affine_claim(stride.clone())?;
                self.affine_claim(-stride + (1 << (STRIDE_BITS / strides.len())))?;
            }
            let pieces = self.least_value(form).ok_or("a value has no bound")?;
            let bits = MULTIPLIED_BITS + 8 * usize::from(strides.is_empty());
            let room = Affine::from((1 << bits) / pieces.len() as i64);
            for (multiple, formula) in pieces {
                for sign in [1, -1] {
                    let mut fits = Sum::from(room.clone());
                    fits.add(sign * multiple, &[], formula.clone());
                    self.invariant_claim(fits)?;
                }
                least.add(multiple, strides, formula);
            }
        }
        self.invariant_claim(least)
    }

    /// Multiples of formulas whose sum no value of `form` is below. A counter that moves in steps
    /// is rounded before it is multiplied.
    fn least_value(&self, form: &Affine) -> Option<Vec<(i64, Formula)>> {
        let moving = form.part(|symbol| !symbol.is_parameter());
        let step = gcd::of_coefficients(&moving);
        if step < 2 {
            return Some(vec![(1, Formula::floor_of(form, self.domain)?)]);
        }
        let steps = Formula::floor_of(&moving.split_multiples(step).0, self.domain)?;
        Some(vec![(step, steps), (1, (form.clone() - moving).into())])
    }

    fn invariant_claim(&mut self, claim: Sum) -> Attempt {
        if let Some(form) = claim.as_affine() {
            return self.affine_claim(form.clone());
        }
        if !self.always_passes(&claim) {
            self.needs.push(vec![claim]);
        }
        Ok(())
    }

    fn affine_claim(&mut self, claim: Affine) -> Attempt {
        if claim.is_invariant() && self.always_passes(&claim.clone().into()) {
            return Ok(());
        }
        let mut failure = self.shadows.part(claim.opposite());
        if failure.len() > LONGEST_SHADOW {
            let whole = self.shadows.whole();
            failure.retain(|form| !whole.iter().any(|known| form.follows_from(known)));
            failure = abridged(failure);
        }
        let escapes = failure.iter().map(|form| self.shadows.test(&form.opposite()));
        if Vec::from_iter(escapes).iter().any(|escape| self.always_passes(escape))
            || self.shadows.system(&failure).is_empty()
        {
            return Ok(());
        }
        // What holds whenever there is an iteration is left to the premises.
        let whole = abridged(self.shadows.whole());
        failure.retain(|form| !self.shadows.implies(&whole, form));
        let mut need: Need = failure.iter().map(|x| self.shadows.test(&x.opposite())).collect();
        need.retain(|test| !test.range(self.function).is_at_most(-1));
        require(!need.is_empty(), "the guard would always fail")?;
        self.needs.push(need);
        Ok(())
    }

    /// Whether `test` passes for all modest values of its parameters.
    fn always_passes(&mut self, test: &Sum) -> bool {
        self.relied_on.extend(test.forms().cloned());
        test.range(self.function).is_at_least(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_shadow_is_abridged_and_its_simplest_constraints_stay() {
        let [x, y] = [0, 1].map(|at| Affine::from(Symbol::Parameter(Value::from_u32(at))));
        let tangled = (1..LONGEST_SHADOW as i64).map(|factor| x.clone() * factor + y.clone());
        let short = Vec::from_iter(tangled.chain([x.clone()]));
        assert_eq!(abridged(short.clone()), short);
        let long = abridged([short, vec![y.clone()]].concat());
        assert_eq!((long.len(), &long[..2]), (LONGEST_SHADOW, &[x, y][..]));
    }
}
