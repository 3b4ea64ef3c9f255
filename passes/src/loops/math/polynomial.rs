//! Flat subscripts such as `i * n + j`, which are affine but for their run-time strides.

use std::collections::BTreeMap;

use loupec_ir::Value;

use super::{Affine, Symbol};

/// A sum of affine forms, each multiplied by a product of parameters: its stride.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Polynomial {
    /// From a sorted list of factors to a form that is not zero.
    parts: BTreeMap<Vec<Value>, Affine>,
}

impl Polynomial {
    /// Each stride's factors, and the form that it multiplies.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (&[Value], &Affine)> {
        self.parts.iter().map(|(stride, form)| (&stride[..], form))
    }

    pub(crate) fn as_affine(&self) -> Option<Affine> {
        let plain = self.parts.keys().all(Vec::is_empty);
        plain.then(|| self.parts.values().next().cloned().unwrap_or_default())
    }

    pub(crate) fn with(&self, symbol: Symbol, value: &Affine) -> Self {
        let parts =
            self.parts.iter().map(|(stride, form)| (stride.clone(), form.with(symbol, value)));
        Self { parts: parts.filter(|(_, form)| *form != Affine::default()).collect() }
    }

    /// `self + factor * other`, if the result is modest.
    pub(crate) fn plus_multiple(mut self, factor: i64, other: &Self) -> Option<Self> {
        for (stride, form) in &other.parts {
            let sum = self.parts.remove(stride).unwrap_or_default().combined(1, form, factor)?;
            if sum != Affine::default() {
                self.parts.insert(stride.clone(), sum);
            }
        }
        Some(self)
    }

    /// `self * parameter`, unless a stride would get more factors than any array is worth.
    pub(crate) fn times_parameter(&self, parameter: Value) -> Option<Self> {
        let extended = self.parts.iter().map(|(stride, form)| {
            let mut stride = [&stride[..], &[parameter]].concat();
            stride.sort();
            (stride.len() <= 3).then(|| (stride, form.clone()))
        });
        Some(Self { parts: extended.collect::<Option<_>>()? })
    }

    /// `self * other`, where `other` has only parameters, if the result is modest.
    pub(crate) fn times(&self, other: &Self) -> Option<Self> {
        let mut product = Self::default();
        for (stride, form) in &other.parts {
            let scaled =
                stride.iter().try_fold(self.clone(), |x, &factor| x.times_parameter(factor))?;
            product = product.plus_multiple(form.constant, &scaled)?;
            for &(symbol, factor) in form.terms() {
                let Symbol::Parameter(parameter) = symbol else { return None };
                product = product.plus_multiple(factor, &scaled.times_parameter(parameter)?)?;
            }
        }
        Some(product)
    }

    /// The quotient and remainder by `parameter`: `i * n + j` by `n` gives `i` and `j`.
    pub(crate) fn divided_by(&self, parameter: Value) -> (Self, Self) {
        let (mut quotient, mut remainder) = (Self::default(), Self::default());
        for (stride, form) in &self.parts {
            let mut stride = stride.clone();
            let place = stride.iter().position(|&factor| factor == parameter);
            let half = if place.is_some() { &mut quotient } else { &mut remainder };
            place.map(|place| stride.remove(place));
            half.parts.insert(stride, form.clone());
        }
        (quotient, remainder)
    }
}

impl From<Affine> for Polynomial {
    fn from(form: Affine) -> Self {
        let part = (form != Affine::default()).then(|| (Vec::new(), form));
        Self { parts: part.into_iter().collect() }
    }
}
