//! Flat subscripts such as `i * n + j`, which are affine but for their run-time strides.

use std::collections::BTreeMap;

use loupec_ir::Value;

use super::{Affine, Symbol};

/// A sum of affine forms, each multiplied by a product of parameters: its stride.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
