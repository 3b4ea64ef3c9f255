//! The guard: one test, ahead of a nest, of everything that the model of the nest assumes.
//!
//! The model says that subscripts are in range, that counters do not wrap and that arrays do not
//! overlap. Each such claim is about every iteration; eliminating the counters turns it into a
//! clause about values that are known on entry. If a clause fails, the original nest runs, with all
//! of its checks. See Doerfert, Grosser and Hack, "Optimistic Loop Optimization" (2017).

use loupec_ir::{Function, Value};

use super::ArrayId;
use crate::loops::math::{Affine, Formula, Interval, Polyhedron, Polynomial, Symbol};
use crate::loops::reason::{Attempt, require};

/// The guard keeps 64-bit parameters within this size, so that no formula in them overflows.
pub(crate) const LARGEST_PARAMETER: i64 = 1 << 33;

/// The most bits in a product of run-time strides, and in what it multiplies.
const STRIDE_BITS: usize = 28;
const MULTIPLIED_BITS: usize = 32;

/// Clauses that must all hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Guard {
    pub(crate) clauses: Vec<Clause>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Clause {
    /// The value is no larger than [`LARGEST_PARAMETER`], either way.
    Modest(Value),
    /// The sum of the formulas, each times its factors, is at least zero.
    NotNegative(Vec<(Vec<Value>, Formula)>),
    NotZero(Value),
    Apart(Box<[Span; 2]>),
}

/// The part of an array that a nest touches, as a range of its first subscript.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) array: ArrayId,
    pub(crate) first: Formula,
    pub(crate) last: Formula,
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
        let mut trial = Self::default();
        match claims.iter().try_for_each(|claim| trial.claim(function, claim, domain)) {
            Ok(()) => trial.clauses.into_iter().for_each(|clause| self.add(clause)),
            Err(reason) => require(domain.is_empty(), reason)?,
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

    /// Adds a clause. Of two that differ only by a constant, the stronger stays.
    pub(crate) fn add(&mut self, clause: Clause) {
        for known in &mut self.clauses {
            match known.slack_over(&clause) {
                Some(1..) => return *known = clause,
                Some(_) => return,
                None => {}
            }
        }
        self.clauses.push(clause);
    }

    /// The forms in `parameter` that are at least zero wherever the guard holds.
    pub(crate) fn facts_about(&self, parameter: Symbol) -> impl Iterator<Item = &Affine> {
        let facts = self.clauses.iter().filter_map(Clause::as_constraint);
        facts.filter(move |fact| fact.mentions(parameter))
    }

    /// Demands that `claim` is at least zero throughout `domain`.
    fn claim(&mut self, function: &Function, claim: &Polynomial, domain: &Polyhedron) -> Attempt {
        let floor_of =
            |form: &Affine| Formula::floor_of(form, domain).ok_or("a value has no bound");
        if let Some(form) = &claim.as_affine() {
            return self.not_negative(function, floor_of(form)?);
        }
        // With no stride negative, the sum of the parts' least values is below the whole.
        let mut parts = Vec::new();
        for (factors, form) in claim.parts() {
            let floor = floor_of(form)?;
            let bits = MULTIPLIED_BITS + 8 * usize::from(factors.is_empty());
            self.not_negative(function, floor.plus(1 << bits))?;
            if !factors.is_empty() {
                self.not_negative(function, floor.negated().plus(1 << MULTIPLIED_BITS))?;
            }
            for &factor in factors {
                let stride = Formula::Affine(Symbol::Parameter(factor).into());
                let room = stride.negated().plus(1 << (STRIDE_BITS / factors.len()));
                self.not_negative(function, stride)?;
                self.not_negative(function, room)?;
            }
            parts.push((factors.to_vec(), floor));
        }
        self.add(Clause::NotNegative(parts));
        Ok(())
    }

    fn not_negative(&mut self, function: &Function, formula: Formula) -> Attempt {
        let range = formula.range(&|symbol| match symbol {
            Symbol::Parameter(value) => {
                let size =
                    LARGEST_PARAMETER.min((function.type_of(value).scalar.mask() >> 1) as i64);
                Interval::between(-size - 1, size)
            }
            _ => Interval::ANY,
        });
        formula.forms().into_iter().for_each(|form| self.demand_modest(function, form));
        if !range.is_at_least(0) {
            self.add(Clause::NotNegative(vec![(Vec::new(), formula)]));
        }
        require(!range.is_at_most(-1), "the guard would always fail")
    }
}

impl Clause {
    /// The form, if the clause says no more than that one is at least zero.
    pub(crate) fn as_constraint(&self) -> Option<&Affine> {
        let Self::NotNegative(parts) = self else { return None };
        let [(factors, Formula::Affine(form))] = &parts[..] else { return None };
        factors.is_empty().then_some(form)
    }

    /// How much easier this is to meet than `other`, if they differ only by a constant.
    fn slack_over(&self, other: &Self) -> Option<i64> {
        match (self, other) {
            _ if self == other => Some(0),
            (Self::NotNegative(left), Self::NotNegative(right)) if left[1..] == right[1..] => {
                let are_plain = left[0].0.is_empty() && right[0].0.is_empty();
                left[0].1.offset_from(&right[0].1).filter(|_| are_plain)
            }
            _ => None,
        }
    }
}
