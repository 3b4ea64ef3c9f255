//! An `i64` value, multiplied out into a sum of products, so that two ways to compute it compare equal.

use std::collections::BTreeMap;

use loupec_ir::Opcode::*;
use loupec_ir::{Access, Function, Value};

/// How many levels of arithmetic are looked into.
const DEPTH: u32 = 4;

/// The coefficient of each product of values, modulo 2⁶⁴. None is zero.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct WrappingSum(BTreeMap<Vec<Value>, i64>);

impl WrappingSum {
    pub(super) fn of(function: &Function, value: Value) -> Self {
        Self::expanded(function, value, DEPTH)
    }

    /// How many elements past its base an access lies.
    pub(super) fn offset(function: &Function, access: Access) -> Self {
        let sum = |value| Self::of(function, value);
        access.inner().fold(access.first().map(sum).unwrap_or_default(), |rows, inner| {
            rows.times(&sum(inner.extent)).plus(1, &sum(inner.index))
        })
    }

    fn expanded(function: &Function, value: Value, depth: u32) -> Self {
        let part = |operand| Self::expanded(function, operand, depth - 1);
        match function.operation(value).filter(|_| depth > 0) {
            Some((Add, &[x, y])) => part(x).plus(1, &part(y)),
            Some((Subtract, &[x, y])) => part(x).plus(-1, &part(y)),
            Some((Negate, &[x])) => Self::default().plus(-1, &part(x)),
            Some((Multiply, &[x, y])) => part(x).times(&part(y)),
            _ => match function.as_integer(value) {
                Some(constant) => Self::default().with_term(Vec::new(), constant),
                None => Self::default().with_term(vec![value], 1),
            },
        }
    }

    pub(super) fn as_constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().sum())
    }

    /// `self + factor * other`.
    pub(super) fn plus(self, factor: i64, other: &Self) -> Self {
        other.0.iter().fold(self, |sum, (product, coefficient)| {
            sum.with_term(product.clone(), coefficient.wrapping_mul(factor))
        })
    }

    fn times(&self, other: &Self) -> Self {
        let pairs = self.0.iter().flat_map(|left| other.0.iter().map(move |right| (left, right)));
        pairs.fold(Self::default(), |sum, ((left, x), (right, y))| {
            sum.with_term([&left[..], right].concat(), x.wrapping_mul(*y))
        })
    }

    fn with_term(mut self, mut product: Vec<Value>, coefficient: i64) -> Self {
        product.sort();
        let total = self.0.remove(&product).unwrap_or(0).wrapping_add(coefficient);
        self.0.extend((total != 0).then_some((product, total)));
        self
    }
}
