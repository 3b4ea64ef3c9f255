//! The quantities that a guard compares with zero.

use loupec_ir::{Function, Value};

use super::LARGEST_PARAMETER;
use crate::loops::math::{Affine, Formula, Interval, Symbol};

/// An affine form in the parameters, plus terms that are not affine. As a test, it means "this is
/// at least zero".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sum {
    pub(crate) affine: Affine,
    pub(crate) terms: Vec<Term>,
}

/// `multiple * strides * formula`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Term {
    pub(crate) multiple: i64,
    /// Parameters that the guard keeps from being negative.
    pub(crate) strides: Vec<Value>,
    pub(crate) formula: Formula,
}

impl Sum {
    pub(super) fn add(&mut self, multiple: i64, strides: &[Value], formula: Formula) {
        match formula {
            Formula::Affine(form) if strides.is_empty() || form == Affine::default() => {
                self.affine = self.affine.clone() + form * multiple
            }
            formula => self.terms.push(Term { multiple, strides: strides.to_vec(), formula }),
        }
    }

    pub(crate) fn as_affine(&self) -> Option<&Affine> {
        self.terms.is_empty().then_some(&self.affine)
    }

    /// The test that passes exactly when this one fails.
    pub(crate) fn opposite(&self) -> Self {
        let negated = |term: &Term| Term { multiple: -term.multiple, ..term.clone() };
        Self { affine: self.affine.opposite(), terms: self.terms.iter().map(negated).collect() }
    }

    /// Whether this test is `known` with a constant that is no smaller.
    pub(crate) fn follows_from(&self, known: &Self) -> bool {
        self.terms == known.terms && self.affine.follows_from(&known.affine)
    }

    pub(super) fn forms(&self) -> impl Iterator<Item = &Affine> {
        self.terms.iter().flat_map(|term| term.formula.forms()).chain([&self.affine])
    }

    /// An interval that holds its value, whatever the parameters are.
    pub(super) fn range(&self, function: &Function) -> Interval {
        let of_symbol = &|symbol| parameter_range(function, symbol);
        let of_term = |Term { multiple, strides, formula }: &Term| {
            let range = formula.range(of_symbol) * *multiple;
            match strides[..] {
                [] => range,
                _ if range.is_at_least(0) => Interval { low: Some(0), high: None },
                _ => Interval::ANY,
            }
        };
        self.terms.iter().map(of_term).sum::<Interval>() + self.affine.range(of_symbol)
    }
}

impl From<Formula> for Sum {
    fn from(formula: Formula) -> Self {
        let mut sum = Self::default();
        sum.add(1, &[], formula);
        sum
    }
}

impl From<Affine> for Sum {
    fn from(affine: Affine) -> Self {
        Self { affine, terms: Vec::new() }
    }
}

/// The values that a parameter can have once the guard has found it modest.
pub(crate) fn parameter_range(function: &Function, symbol: Symbol) -> Interval {
    let Symbol::Parameter(value) = symbol else { return Interval::ANY };
    let size = LARGEST_PARAMETER.min((function.type_of(value).scalar.mask() >> 1) as i64);
    Interval::between(-size - 1, size)
}
