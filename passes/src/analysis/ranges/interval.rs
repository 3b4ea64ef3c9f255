//! Intervals of signed integers, and what arithmetic does to them.

use std::fmt;

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Function, Scalar, Shape, Value};

/// The integers `low..=high`. A `bool` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueRange {
    /// The least.
    pub low: i64,
    /// The greatest.
    pub high: i64,
}

impl Default for ValueRange {
    fn default() -> Self {
        Self::of_type(Scalar::I64)
    }
}

impl ValueRange {
    pub(crate) fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub(crate) fn point(value: i64) -> Self {
        Self::new(value, value)
    }

    /// Every value of an integer type or of `bool`.
    pub fn of_type(scalar: Scalar) -> Self {
        let greatest = (scalar.mask() >> 1) as i64;
        if scalar == Scalar::Bool { Self::new(0, 1) } else { Self::new(!greatest, greatest) }
    }

    /// The interval between two exact results, unless one of them wraps.
    fn fitting(scalar: Scalar, low: i128, high: i128) -> Option<Self> {
        let exact = Self::new(low.try_into().ok()?, high.try_into().ok()?);
        Self::of_type(scalar).includes(exact).then_some(exact)
    }

    /// Whether `value` is in the interval.
    pub fn contains(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub(crate) fn as_point(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The common part. If there is none the code never runs, and any answer is true.
    pub(crate) fn intersection(self, other: Self) -> Self {
        let common = Self::new(self.low.max(other.low), self.high.min(other.high));
        if common.low <= common.high { common } else { self }
    }

    /// The results of `+`, `-`, `*` or `<<`, if none of them wraps.
    pub(crate) fn exact(opcode: Opcode, scalar: Scalar, x: Self, y: Self) -> Option<Self> {
        match opcode {
            Add => x.corners(scalar, y, |x, y| x + y),
            Subtract => x.corners(scalar, y, |x, y| x - y),
            Multiply => x.corners(scalar, y, |x, y| x * y),
            ShiftLeft => x.corners(scalar, y.as_count(scalar), |x, y| x << y),
            _ => None,
        }
    }

    /// Where an integer lies wherever it is computed, by its type and its last `depth` operations.
    pub(crate) fn evident(function: &Function, value: Value, depth: u32) -> Self {
        let scalar = |value| function.type_of(value).scalar;
        let of = |operand| Self::evident(function, operand, depth - 1);
        let known = match function.operation(value) {
            None => function.as_integer(value).map(Self::point),
            Some((_, operands))
                if depth == 0 || !operands.iter().all(|&x| scalar(x).is_integer()) =>
            {
                None
            }
            Some((opcode @ (SignExtend | ZeroExtend | Truncate), &[x])) => {
                Self::unary(opcode, scalar(x), scalar(value), of(x))
            }
            Some((opcode, &[x, y])) if opcode.shape() == Shape::Binary => {
                Self::binary(opcode, scalar(value), of(x), of(y))
            }
            Some(_) => None,
        };
        known.unwrap_or(Self::of_type(scalar(value)))
    }

    /// The results of a binary operation on integers, if anything is known of them.
    pub(crate) fn binary(opcode: Opcode, scalar: Scalar, x: Self, y: Self) -> Option<Self> {
        let (x_is_natural, y_is_natural) = (x.low >= 0, y.low >= 0);
        let are_natural = x_is_natural && y_is_natural;
        let up_to = |high: i64| Some(Self::new(0, high.max(0)));
        match opcode {
            SignedDivide | UnsignedDivide
                if y_is_natural && (x_is_natural || opcode == SignedDivide) =>
            {
                x.corners(scalar, Self::new(y.low.max(1), y.high.max(1)), |x, y| x / y)
            }
            UnsignedDivide if x_is_natural => up_to(x.high),
            UnsignedDivide if y.low >= 2 => up_to((scalar.mask() / y.low as u64) as i64),
            SignedRemainder => {
                let greatest = (y.low.unsigned_abs().max(y.high.unsigned_abs()).max(1) - 1) as i64;
                Some(Self::new(x.low.clamp(-greatest, 0), x.high.clamp(0, greatest)))
            }
            UnsignedRemainder if are_natural => up_to(x.high.min(y.high - 1)),
            UnsignedRemainder if y_is_natural => up_to(y.high - 1),
            And | UnsignedMinimum if are_natural => up_to(x.high.min(y.high)),
            And | UnsignedMinimum | UnsignedRemainder if x_is_natural => up_to(x.high),
            And | UnsignedMinimum if y_is_natural => up_to(y.high),
            Or | Xor if are_natural => up_to(i64::MAX >> ((x.high | y.high).leading_zeros() - 1)),
            SignedShiftRight | UnsignedShiftRight if x_is_natural || opcode == SignedShiftRight => {
                x.corners(scalar, y.as_count(scalar), |x, y| x >> y)
            }
            UnsignedShiftRight => {
                Self::fitting(scalar, 0, (scalar.mask() >> y.as_count(scalar).low).into())
            }
            SignedMinimum => x.corners(scalar, y, i128::min),
            SignedMaximum => x.corners(scalar, y, i128::max),
            _ => Self::exact(opcode, scalar, x, y),
        }
    }

    /// The results of a unary operation or a conversion, if anything is known of them.
    pub(crate) fn unary(opcode: Opcode, from: Scalar, to: Scalar, x: Self) -> Option<Self> {
        let (low, high) = (i128::from(x.low), i128::from(x.high));
        match opcode {
            Negate => Self::fitting(to, -high, -low),
            Not if to == Scalar::Bool => Self::fitting(to, 1 - high, 1 - low),
            Not => Self::fitting(to, !high, !low),
            Absolute => Self::fitting(to, low.max(-high).max(0), high.max(-low)),
            LeadingZeros => Self::fitting(to, 0, to.bits().into()),
            ZeroExtend if low < 0 => Self::fitting(to, 0, from.mask().into()),
            SignExtend | ZeroExtend | Truncate => Self::fitting(to, low, high),
            _ => None,
        }
    }

    /// The results of an operation that is monotonic in each operand: its extremes are at corners.
    fn corners(
        self,
        scalar: Scalar,
        other: Self,
        operation: impl Fn(i128, i128) -> i128,
    ) -> Option<Self> {
        let corners = [
            (self.low, other.low),
            (self.low, other.high),
            (self.high, other.low),
            (self.high, other.high),
        ];
        let [a, b, c, d] = corners.map(|(x, y)| operation(x.into(), y.into()));
        Self::fitting(scalar, a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// The same as a shift count, which is taken modulo the width.
    fn as_count(self, scalar: Scalar) -> Self {
        let counts = Self::new(0, i64::from(scalar.bits()) - 1);
        if counts.includes(self) { self } else { counts }
    }
}

impl fmt::Display for ValueRange {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{}, {}]", self.low, self.high)
    }
}
