//! Intervals of integers, such as the entries of dependence vectors.

use std::iter::Sum;
use std::ops::{Add, Mul};

/// The integers from `low` to `high`, where a missing end is unbounded.
///
/// It prints as the textbook's entry: a distance, or one of the directions `+ - 0+ 0- *`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub(crate) low: Option<i64>,
    pub(crate) high: Option<i64>,
}

impl Interval {
    pub(crate) const ANY: Self = Self { low: None, high: None };
    pub(crate) const ZERO: Self = Self::exactly(0);

    pub(crate) const fn exactly(value: i64) -> Self {
        Self { low: Some(value), high: Some(value) }
    }

    pub(crate) const fn between(low: i64, high: i64) -> Self {
        Self { low: Some(low), high: Some(high) }
    }

    /// The only integer in the interval, if there is just one.
    pub fn distance(self) -> Option<i64> {
        self.low.filter(|_| self.low == self.high)
    }

    pub(crate) fn is_at_least(self, bound: i64) -> bool {
        self.low.is_some_and(|low| low >= bound)
    }

    pub(crate) fn is_at_most(self, bound: i64) -> bool {
        self.high.is_some_and(|high| high <= bound)
    }

    pub(crate) fn contains(self, value: i64) -> bool {
        !self.is_at_least(value + 1) && !self.is_at_most(value - 1)
    }

    /// How many integers it holds, if that is finite.
    pub(crate) fn count(self) -> Option<i64> {
        Some(self.high? - self.low? + 1)
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.zip(other.low).map(|(a, b)| a.min(b)),
            high: self.high.zip(other.high).map(|(a, b)| a.max(b)),
        }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = |a: Option<i64>, b: Option<i64>| a?.checked_add(b?);
        Self { low: sum(self.low, other.low), high: sum(self.high, other.high) }
    }
}

impl Mul<i64> for Interval {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        let scaled = |end: Option<i64>| end?.checked_mul(factor);
        match factor {
            0 => Self::ZERO,
            1.. => Self { low: scaled(self.low), high: scaled(self.high) },
            _ => Self { low: scaled(self.high), high: scaled(self.low) },
        }
    }
}

impl Sum for Interval {
    fn sum<Terms: Iterator<Item = Self>>(terms: Terms) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}
