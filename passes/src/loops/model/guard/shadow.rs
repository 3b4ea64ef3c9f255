//! The values of the parameters for which some iteration does a thing.
//!
//! ```c
//! for (int i = 0; i < n; i += 2) p[i + 1] = 0;
//! ```
//!
//! Iteration t overruns an array of m elements if 0 ≤ 2t ≤ n - 1 and 2t + 1 ≥ m. Eliminating t as it
//! stands leaves n ≥ m, which is too cautious: for n = m = 100 the only such t is 49.5. Elimination is
//! exact if all the bounds on one side have the coefficient 1 (Pugh, "The Omega Test", 1991). So the
//! bound is first made t ≤ q, with a new parameter q = ⌊(n - 1) / 2⌋, and that leaves 2q + 1 ≥ m.

use cranelift_entity::PrimaryMap;

use super::{Floor, Sum};
use crate::loops::math::{Affine, CounterId, Formula, Polyhedron, Symbol, gcd};

/// Casts the shadows of parts of one domain onto the parameters.
pub(super) struct Shadows {
    domain: Polyhedron,
    /// The dividend and divisor that each `Symbol::Generated` stands for.
    quotients: PrimaryMap<CounterId, (Affine, i64)>,
    /// The shadow of the whole domain, once that has been needed.
    whole: Option<Vec<Affine>>,
}

fn is_counter(symbol: Symbol) -> bool {
    !matches!(symbol, Symbol::Parameter(_) | Symbol::Generated(_) | Symbol::Sought)
}

impl Shadows {
    pub(super) fn of(domain: &Polyhedron) -> Self {
        let (quotients, whole) = Default::default();
        let mut shadows = Self { domain: Polyhedron::default(), quotients, whole };
        shadows.domain = shadows.with_quotients(domain);
        shadows
    }

    /// Constraints that hold if the domain has a point.
    pub(super) fn whole(&mut self) -> Vec<Affine> {
        let whole = self.whole.take().unwrap_or_else(|| self.cast(self.domain.clone()));
        self.whole.insert(whole).clone()
    }

    /// Constraints that hold if the domain has a point at which `form` is at least zero.
    pub(super) fn part(&mut self, form: Affine) -> Vec<Affine> {
        self.cast(self.domain.and(form))
    }

    /// Lower bounds on `form` in the domain.
    pub(super) fn floor(&mut self, form: &Affine) -> Option<Floor> {
        let mut floor = Floor::new();
        if form.is_invariant() {
            return Some(vec![form.clone().into()]);
        }
        for constraint in self.part(Affine::from(Symbol::Sought) - form.clone()) {
            let rest = constraint.without(Symbol::Sought);
            match constraint.coefficient(Symbol::Sought) {
                1 => floor.push(self.test(&-rest)),
                2.. if rest.is_invariant() => {
                    floor.push(Formula::bound_on(Symbol::Sought, &constraint).into())
                }
                // The domain is empty after all, so any bound will do.
                0 if rest.as_constant().is_some() => floor.push(Sum::default()),
                _ => {}
            }
        }
        (!floor.is_empty()).then_some(floor)
    }

    /// The constraints, with what is known of the quotients in them.
    pub(super) fn system(&self, constraints: &[Affine]) -> Polyhedron {
        let is_used = |id| constraints.iter().any(|form| form.mentions(id));
        let used = self.quotients.iter().filter(|&(id, _)| is_used(id));
        let definitions = used.flat_map(|(id, (form, by))| form.quotient_bounds(id.into(), *by));
        Polyhedron::new(constraints.iter().cloned().chain(definitions))
    }

    /// Whether `form` is proved to be at least zero where all of `given` are.
    pub(super) fn implies(&self, given: &[Affine], form: &Affine) -> bool {
        given.iter().any(|known| form.follows_from(known))
            || self.system(&[given, &[form.opposite()]].concat()).is_empty()
    }

    /// The constraint in the parameters alone.
    pub(super) fn test(&self, constraint: &Affine) -> Sum {
        let mut sum = Sum::from(constraint.clone());
        for (id, (dividend, divisor)) in &self.quotients {
            if constraint.mentions(id) {
                sum.affine = sum.affine.without(id.into());
                sum.add(
                    constraint.coefficient(id),
                    &[],
                    Formula::Quotient(dividend.clone(), *divisor),
                );
            }
        }
        sum
    }

    fn cast(&mut self, mut system: Polyhedron) -> Vec<Affine> {
        while let Some((_, is_exact)) = next_to_go(&system) {
            if !is_exact {
                system = self.with_quotients(&system);
            }
            let Some((counter, _)) = next_to_go(&system) else { break };
            system = system.projected(|symbol| symbol != counter);
        }
        if system.is_plainly_empty() {
            return vec![Affine::from(-1)];
        }
        Polyhedron::new(system.constraints().map(|form| self.unfolded(form)))
            .constraints()
            .collect()
    }

    /// Divides each constraint by the common divisor of its counters' coefficients.
    fn with_quotients(&mut self, system: &Polyhedron) -> Polyhedron {
        let divided = |constraint: Affine| {
            let divisor = gcd::of_coefficients(&constraint.part(is_counter));
            if divisor < 2 {
                return constraint;
            }
            let (whole, rest) = constraint.split_multiples(divisor);
            if !rest.is_invariant() {
                return constraint;
            }
            let quotient = (rest, divisor);
            let known = self.quotients.iter().find(|(_, known)| **known == quotient);
            whole + known.map(|(id, _)| id).unwrap_or_else(|| self.quotients.push(quotient))
        };
        Polyhedron::new(system.constraints().map(divided))
    }

    /// A bound on a single quotient is one on its dividend: ⌊x / 2⌋ ≥ 50 is x ≥ 100.
    fn unfolded(&self, constraint: Affine) -> Affine {
        let quotients = constraint.part(|symbol| matches!(symbol, Symbol::Generated(_)));
        let &[(symbol @ Symbol::Generated(id), sign @ (1 | -1))] = quotients.terms() else {
            return constraint;
        };
        let (dividend, divisor) = &self.quotients[id];
        let slack = if sign < 0 { divisor - 1 } else { 0 };
        let unfolded = constraint.without(symbol).combined(*divisor, dividend, sign);
        unfolded.map_or(constraint, |form| form + slack)
    }
}

/// The innermost counter that can be eliminated exactly, or else the innermost; and which it is.
fn next_to_go(system: &Polyhedron) -> Option<(Symbol, bool)> {
    let terms = || system.inequalities().iter().chain(system.equations()).flat_map(Affine::terms);
    let is_exact = |counter: Symbol| {
        let factors = || terms().filter(|term| term.0 == counter).map(|term| term.1);
        // An equation is a bound on both sides.
        system.equations().iter().all(|form| form.coefficient(counter).abs() <= 1)
            && (factors().all(|factor| factor <= 1) || factors().all(|factor| factor >= -1))
    };
    let counters = terms().map(|term| term.0).filter(|&symbol| is_counter(symbol));
    let best = counters.map(|counter| (is_exact(counter), counter)).max();
    best.map(|(is_exact, counter)| (counter, is_exact)).filter(|_| !system.is_plainly_empty())
}
