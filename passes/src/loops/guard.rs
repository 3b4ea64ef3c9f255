//! The guard: one test, ahead of a nest, of everything that the model of the nest assumes.
//!
//! The model says that subscripts are in range, that counters do not wrap and that arrays do not
//! overlap. Each such claim is about every iteration; eliminating the counters turns it into a
//! clause about values that are known on entry. If a clause fails, the original nest runs, with all
//! of its checks. See Doerfert, Grosser and Hack, "Optimistic Loop Optimization" (2017).

use loupec_ir::{Function, Value};

use super::math::{Affine, Formula, Interval, Polynomial, Symbol, System};
use super::model::Speller;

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
    pub(crate) array: usize,
    pub(crate) first: Formula,
    pub(crate) last: Formula,
}

impl Guard {
    /// Demands that every one of `claims` is at least zero throughout `domain`. If that cannot
    /// be tested, or is plainly false, it demands nothing and returns false.
    pub(crate) fn demand(
        &mut self,
        function: &Function,
        claims: &[Polynomial],
        domain: &System,
    ) -> bool {
        let mut demands = Demands { function, guard: Self::default() };
        let is_testable = claims.iter().all(|claim| demands.claim(claim, domain).is_some());
        if is_testable {
            demands.guard.clauses.into_iter().for_each(|clause| self.add(clause));
        }
        is_testable || domain.is_empty()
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
        self.clauses.iter().filter_map(move |clause| match clause {
            Clause::NotNegative(parts) => match &parts[..] {
                [(factors, Formula::Affine(form))] if factors.is_empty() => {
                    Some(form).filter(|form| form.mentions(parameter))
                }
                _ => None,
            },
            _ => None,
        })
    }

    /// The clauses, as C, but for those that only keep the guard's own arithmetic safe.
    pub(crate) fn texts(&self, speller: &Speller) -> Vec<String> {
        let name = |&value: &Value| speller.symbol(Symbol::Parameter(value));
        let text = |clause: &Clause| match clause {
            Clause::Modest(_) => None,
            Clause::NotZero(value) => Some(format!("{} != 0", name(value))),
            Clause::Apart(spans) => {
                let [first, second] =
                    spans.each_ref().map(|span| &speller.nest.arrays[span.array].name);
                Some(format!("apart({first}, {second})"))
            }
            Clause::NotNegative(parts) => Some(match &parts[..] {
                [(factors, Formula::Affine(form))] if factors.is_empty() => {
                    speller.relation(form, ">=")
                }
                _ => {
                    let part = |(factors, formula): &(Vec<Value>, Formula)| {
                        let factors: String =
                            factors.iter().map(|factor| name(factor) + " * ").collect();
                        format!("{factors}({})", speller.formula(formula))
                    };
                    let is_zero = |formula: &Formula| *formula == Affine::default().into();
                    let parts = parts.iter().filter(|(_, formula)| !is_zero(formula));
                    format!("{} >= 0", parts.map(part).collect::<Vec<_>>().join(" + "))
                }
            }),
        };
        self.clauses.iter().filter_map(text).collect()
    }
}

impl Clause {
    /// How much easier this is to meet than `other`, if they differ only by a constant.
    fn slack_over(&self, other: &Self) -> Option<i64> {
        match (self, other) {
            _ if self == other => Some(0),
            (Self::NotNegative(own), Self::NotNegative(others)) if own[1..] == others[1..] => {
                let are_plain = own[0].0.is_empty() && others[0].0.is_empty();
                own[0].1.offset_from(&others[0].1).filter(|_| are_plain)
            }
            _ => None,
        }
    }
}

/// The clauses for some claims, before it is known that all of them can be tested.
struct Demands<'a> {
    function: &'a Function,
    guard: Guard,
}

impl Demands<'_> {
    fn claim(&mut self, claim: &Polynomial, domain: &System) -> Option<()> {
        if let Some(form) = claim.as_affine() {
            return self.not_negative(Formula::floor_of(&form, domain)?);
        }
        // With no stride negative, the sum of the parts' least values is below the whole.
        let mut parts = Vec::new();
        for (factors, form) in claim.parts() {
            let floor = Formula::floor_of(form, domain)?;
            self.not_negative(
                floor.plus(1 << (MULTIPLIED_BITS + 8 * usize::from(factors.is_empty()))),
            )?;
            if !factors.is_empty() {
                self.not_negative(floor.negated().plus(1 << MULTIPLIED_BITS))?;
            }
            for &factor in factors {
                let stride = Affine::from(Symbol::Parameter(factor));
                self.not_negative(stride.clone().into())?;
                self.not_negative((-stride + (1 << (STRIDE_BITS / factors.len()))).into())?;
            }
            parts.push((factors.to_vec(), floor));
        }
        self.guard.add(Clause::NotNegative(parts));
        Some(())
    }

    fn not_negative(&mut self, formula: Formula) -> Option<()> {
        let range = formula.range(&|symbol| match symbol {
            Symbol::Parameter(value) => {
                let size =
                    LARGEST_PARAMETER.min((self.function.type_of(value).scalar.mask() >> 1) as i64);
                Interval::between(-size - 1, size)
            }
            _ => Interval::ANY,
        });
        formula.forms().into_iter().for_each(|form| self.guard.demand_modest(self.function, form));
        if !range.is_at_least(0) {
            self.guard.add(Clause::NotNegative(vec![(Vec::new(), formula)]));
        }
        (!range.is_at_most(-1)).then_some(())
    }
}
