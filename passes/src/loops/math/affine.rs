//! Affine forms: a constant plus integer multiples of symbols, such as `2i - j + n - 1`.

use std::ops::{Add, Mul, Neg, Sub};

use smallvec::SmallVec;

use super::{Interval, LoopId, Symbol, gcd};

/// An affine form. As a constraint it means "this is at least zero".
///
/// The operators do not check for overflow. Forms are only ever made from [modest](Self::is_modest)
/// ones and small factors, which leaves them ample room.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Affine {
    /// Sorted by symbol, and without zeros.
    terms: SmallVec<[(Symbol, i64); 4]>,
    pub(crate) constant: i64,
}

impl Affine {
    pub(crate) fn terms(&self) -> &[(Symbol, i64)] {
        &self.terms
    }

    pub(crate) fn symbols(&self) -> impl DoubleEndedIterator<Item = Symbol> + '_ {
        self.terms.iter().map(|&(symbol, _)| symbol)
    }

    pub(crate) fn coefficient(&self, symbol: impl Into<Symbol>) -> i64 {
        let symbol = symbol.into();
        self.terms.iter().find(|term| term.0 == symbol).map_or(0, |term| term.1)
    }

    /// The coefficient of each of `loops`: the form as a row of a matrix.
    pub(crate) fn as_row(&self, loops: &[LoopId]) -> Vec<i64> {
        loops.iter().map(|&source| self.coefficient(source)).collect()
    }

    pub(crate) fn mentions(&self, symbol: impl Into<Symbol>) -> bool {
        self.coefficient(symbol) != 0
    }

    pub(crate) fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Whether it stays the same while the nest runs.
    pub(crate) fn is_invariant(&self) -> bool {
        self.symbols().all(Symbol::is_parameter)
    }

    /// `self - other`, if that is a constant.
    pub(crate) fn offset_from(&self, other: &Self) -> Option<i64> {
        (self.terms == other.terms).then(|| self.constant - other.constant)
    }

    /// Whether this constraint is `known` with a constant that is no smaller.
    pub(crate) fn follows_from(&self, known: &Self) -> bool {
        self.offset_from(known).is_some_and(|gap| gap >= 0)
    }

    pub(crate) fn is_modest(&self) -> bool {
        let is_small = |term: &(Symbol, i64)| term.1.unsigned_abs() <= 1 << 24;
        self.constant.unsigned_abs() <= 1 << 40 && self.terms.iter().all(is_small)
    }

    /// `factor * self + other_factor * other`, if the result is modest.
    pub(crate) fn combined(&self, factor: i64, other: &Self, other_factor: i64) -> Option<Self> {
        let mix = |a: i64, b: i64| a.checked_mul(factor)?.checked_add(b.checked_mul(other_factor)?);
        self.merged(other, mix).filter(Self::is_modest)
    }

    fn merged(&self, other: &Self, mix: impl Fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let mut result = Self::from(mix(self.constant, other.constant)?);
        let (mut lefts, mut rights) = (&self.terms[..], &other.terms[..]);
        loop {
            let (symbol, left, right) = match (lefts.first(), rights.first()) {
                (Some(left), Some(right)) if left.0 == right.0 => (left.0, left.1, right.1),
                (Some(left), right) if right.is_none_or(|right| left.0 < right.0) => {
                    (left.0, left.1, 0)
                }
                (_, Some(right)) => (right.0, 0, right.1),
                _ => break,
            };
            (lefts, rights) =
                (&lefts[usize::from(left != 0)..], &rights[usize::from(right != 0)..]);
            match mix(left, right)? {
                0 => {}
                coefficient => result.terms.push((symbol, coefficient)),
            }
        }
        Some(result)
    }

    /// The form with each symbol that `replacement` knows replaced, all at once.
    pub(crate) fn substituted(&self, mut replacement: impl FnMut(Symbol) -> Option<Self>) -> Self {
        self.terms.iter().fold(Self::from(self.constant), |sum, &(symbol, coefficient)| {
            sum + replacement(symbol).unwrap_or_else(|| symbol.into()) * coefficient
        })
    }

    /// The form with each of some loops' iterations replaced.
    pub(crate) fn at(&self, iterations: &[(LoopId, Self)]) -> Self {
        let known = |symbol| iterations.iter().find(|(id, _)| Symbol::from(*id) == symbol);
        self.substituted(|symbol| known(symbol).map(|(_, iteration)| iteration.clone()))
    }

    /// The form with `symbol` replaced by `value`.
    pub(crate) fn with(&self, symbol: Symbol, value: &Self) -> Self {
        self.without(symbol) + value.clone() * self.coefficient(symbol)
    }

    pub(crate) fn without(&self, symbol: Symbol) -> Self {
        let mut result = self.clone();
        result.terms.retain(|term| term.0 != symbol);
        result
    }

    /// The terms in the symbols that `keep` accepts, without the constant.
    pub(crate) fn part(&self, keep: impl Fn(Symbol) -> bool) -> Self {
        Self {
            terms: self.terms.iter().copied().filter(|term| keep(term.0)).collect(),
            constant: 0,
        }
    }

    /// An interval that holds its value, given one for each symbol.
    pub(crate) fn range(&self, of_symbol: &dyn Fn(Symbol) -> Interval) -> Interval {
        let terms = self.terms.iter().map(|&(symbol, factor)| of_symbol(symbol) * factor);
        terms.sum::<Interval>() + Interval::exactly(self.constant)
    }

    /// The constraints that make `quotient` this form divided by `divisor`, rounded down.
    pub(crate) fn quotient_bounds(&self, quotient: Symbol, divisor: i64) -> [Self; 2] {
        let remainder = self.clone() - Self::from(quotient) * divisor;
        [-remainder.clone() + (divisor - 1), remainder]
    }

    /// The same form, of the later of two instances.
    pub(crate) fn later(&self) -> Self {
        let mut result = self.clone();
        result.terms.iter_mut().for_each(|(symbol, _)| *symbol = symbol.later());
        result
    }

    /// The terms that `divisor` divides, divided by it, and the rest with the constant.
    pub(crate) fn split_multiples(&self, divisor: i64) -> (Self, Self) {
        let (mut quotient, mut rest) = (Self::default(), Self::from(self.constant));
        for &(symbol, coefficient) in &self.terms {
            match coefficient % divisor {
                0 => quotient.terms.push((symbol, coefficient / divisor)),
                _ => rest.terms.push((symbol, coefficient)),
            }
        }
        (quotient, rest)
    }

    /// The same constraint on integers, with the common divisor taken out: `2x - 3 >= 0` becomes
    /// `x - 2 >= 0`. The rounding cuts off fractional points, and only those.
    pub(crate) fn tightened(mut self) -> Self {
        let divisor = gcd::of_coefficients(&self);
        if divisor > 1 {
            self.terms.iter_mut().for_each(|term| term.1 /= divisor);
            self.constant = self.constant.div_euclid(divisor);
        }
        self
    }

    /// The constraint that holds exactly when this one does not.
    pub(crate) fn opposite(&self) -> Self {
        -self.clone() - 1
    }

    /// The form as a C expression.
    pub(crate) fn text(&self, name: &dyn Fn(Symbol) -> String) -> String {
        let spell = |&(symbol, coefficient): &(Symbol, i64)| match coefficient.abs() {
            1 => (coefficient, name(symbol)),
            size => (coefficient, format!("{size} * {}", name(symbol))),
        };
        let (parameters, counters): (Vec<_>, Vec<_>) =
            self.terms.iter().partition(|term| term.0.is_parameter());
        let mut parts: Vec<_> = counters.into_iter().chain(parameters).map(spell).collect();
        if self.constant != 0 || parts.is_empty() {
            parts.push((self.constant, self.constant.abs().to_string()));
        }
        // People write `n - i`, not `-i + n`.
        if let Some(positive) = parts.iter().position(|part| part.0 > 0) {
            parts[..=positive].rotate_right(1);
        }
        let mut text = String::new();
        for (value, part) in parts {
            let [plus, minus] = if text.is_empty() { ["", "-"] } else { [" + ", " - "] };
            text.extend([if value < 0 { minus } else { plus }, &part]);
        }
        text
    }

    /// The constraint `self >= 0` or, with `"=="`, the equation, as people would write it.
    pub(crate) fn relation_text(&self, relation: &str, name: &dyn Fn(Symbol) -> String) -> String {
        let Some(&(symbol, coefficient)) = self.terms.last() else {
            return format!("{} {relation} 0", self.constant);
        };
        let subject = (Self::from(symbol) * coefficient.abs()).text(name);
        let other_side = (self.without(symbol) * -coefficient.signum()).text(name);
        let relation = if coefficient < 0 { relation.replace('>', "<") } else { relation.into() };
        format!("{subject} {relation} {other_side}")
    }
}

impl From<i64> for Affine {
    fn from(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }
}

impl<Unknown: Into<Symbol>> From<Unknown> for Affine {
    fn from(symbol: Unknown) -> Self {
        Self { terms: SmallVec::from_slice(&[(symbol.into(), 1)]), constant: 0 }
    }
}

impl<Other: Into<Affine>> Add<Other> for Affine {
    type Output = Self;

    fn add(self, other: Other) -> Self {
        self.merged(&other.into(), i64::checked_add).expect("modest forms leave room to add")
    }
}

impl<Other: Into<Affine>> Sub<Other> for Affine {
    type Output = Self;

    fn sub(self, other: Other) -> Self {
        self.merged(&other.into(), i64::checked_sub).expect("modest forms leave room to subtract")
    }
}

impl Mul<i64> for Affine {
    type Output = Self;

    fn mul(mut self, factor: i64) -> Self {
        self.terms.retain(|_| factor != 0);
        self.terms.iter_mut().for_each(|term| term.1 *= factor);
        self.constant *= factor;
        self
    }
}

impl Neg for Affine {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl std::iter::Sum for Affine {
    fn sum<Forms: Iterator<Item = Self>>(forms: Forms) -> Self {
        forms.fold(Self::default(), Add::add)
    }
}
