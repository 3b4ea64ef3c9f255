//! Results that fit narrow lanes although a value on the way does not: a sum that is clamped, an average,
//! an absolute difference. The machine has instructions for them.

use loupec_ir::Opcode::*;
use loupec_ir::{Builder, Function, Scalar, Value};

use super::twins::{Narrower, capacity};
use crate::analysis::ValueRange;

/// No one clamps a value more often than this.
const MOST_CLAMPS: u32 = 3;

impl Narrower {
    pub(super) fn idiom(
        &mut self,
        builder: &mut Builder,
        value: Value,
        width: Scalar,
    ) -> Option<Value> {
        self.saturation(builder, value, width)
            .or_else(|| self.average(builder, value, width))
            .or_else(|| self.absolute_difference(builder, value, width))
    }

    /// A `?:` knows more than that it is one of its arms.
    pub(super) fn range_of_idiom(&self, function: &Function, value: Value) -> Option<ValueRange> {
        let scalar = function.type_of(value).scalar;
        if let Some([x, y]) =
            difference(function, value).filter(|_| function.opcode(value) == Some(Select))
        {
            let (x, y) = (self.range(function, x), self.range(function, y));
            return ValueRange::unary(
                Absolute,
                scalar,
                scalar,
                ValueRange::exact(Subtract, scalar, x, y)?,
            );
        }
        let (x, limits) = clamp(function, value, MOST_CLAMPS);
        (x != value).then(|| clamped(self.range(function, x), limits))
    }

    fn saturation(&mut self, builder: &mut Builder, value: Value, width: Scalar) -> Option<Value> {
        let function = &*builder.function;
        let (whole, limits) = clamp(function, value, MOST_CLAMPS);
        let (opcode @ (Add | Subtract), &[x, y]) =
            function.operation(whole).filter(|_| whole != value)?
        else {
            return None;
        };
        let range = self.range(function, whole);
        let saturates = |&is_signed: &bool| {
            clamped(range, limits) == clamped(range, capacity(width, is_signed))
        };
        let opcode = match (opcode, self.readings(function, &[x, y], width).find(saturates)?) {
            (Add, true) => SignedSaturatingAdd,
            (Add, false) => UnsignedSaturatingAdd,
            (_, true) => SignedSaturatingSubtract,
            (_, false) => UnsignedSaturatingSubtract,
        };
        let [x, y] = self.twins(builder, [x, y], width)?;
        Some(builder.binary(opcode, x, y))
    }

    /// `(x + y + 1) / 2`, or `(x + y) / 2`, which is one less just where the sum is odd.
    fn average(&mut self, builder: &mut Builder, value: Value, width: Scalar) -> Option<Value> {
        let function = &*builder.function;
        let (opcode, &[mut sum, by]) = function.operation(value)? else { return None };
        let halving = (opcode, function.as_integer(by)?);
        let ((SignedShiftRight | UnsignedShiftRight, 1) | (SignedDivide | UnsignedDivide, 2)) =
            halving
        else {
            return None;
        };
        let (Add, &[x, y]) = function.operation(sum)? else { return None };
        let rounds_up = function.as_integer(y) == Some(1) && function.opcode(x) == Some(Add);
        sum = if rounds_up { x } else { sum };
        let [x, y] = function.operands(sum).try_into().ok()?;
        self.readings(function, &[x, y], width).find(|is_signed| !is_signed)?;
        let [x, y] = self.twins(builder, [x, y], width)?;
        let average = builder.binary(UnsignedAverage, x, y);
        if rounds_up {
            return Some(average);
        }
        let unlike = builder.binary(Xor, x, y);
        let is_odd = builder.binary_with(And, unlike, 1);
        Some(builder.binary(Subtract, average, is_odd))
    }

    /// `max(x, y) - min(x, y)`.
    fn absolute_difference(
        &mut self,
        builder: &mut Builder,
        value: Value,
        width: Scalar,
    ) -> Option<Value> {
        let operands = difference(builder.function, value)?;
        let extremes = match self.readings(builder.function, &operands, width).next()? {
            true => [SignedMaximum, SignedMinimum],
            false => [UnsignedMaximum, UnsignedMinimum],
        };
        let [x, y] = self.twins(builder, operands, width)?;
        let [greater, lesser] = extremes.map(|extreme| builder.binary(extreme, x, y));
        Some(builder.binary(Subtract, greater, lesser))
    }
}

/// The `x` and `y` of `abs(x - y)`, or of `x > y ? x - y : y - x`.
pub(super) fn difference(function: &Function, value: Value) -> Option<[Value; 2]> {
    let subtracted = |value| match function.operation(value) {
        Some((Subtract, &[x, y])) => Some([x, y]),
        _ => None,
    };
    match function.operation(value)? {
        (Absolute, &[signed]) => subtracted(signed),
        (Select, &[condition, chosen, otherwise]) => {
            let [x, y] =
                subtracted(chosen).filter(|&[x, y]| subtracted(otherwise) == Some([y, x]))?;
            let is_ordered = match function.operation(condition)? {
                (SignedGreater | SignedGreaterOrEqual, compared) => compared == [x, y],
                (SignedLess | SignedLessOrEqual, compared) => compared == [y, x],
                _ => false,
            };
            is_ordered.then_some([x, y])
        }
        _ => None,
    }
}

/// `value` as another that is kept within constant limits.
fn clamp(function: &Function, value: Value, depth: u32) -> (Value, ValueRange) {
    let limited = |inner, limit, is_upper: bool| {
        let (limit, (x, limits)) =
            (function.as_integer(limit)?, clamp(function, inner, depth.checked_sub(1)?));
        let narrower = if is_upper {
            ValueRange::new(limits.low, limit)
        } else {
            ValueRange::new(limit, limits.high)
        };
        limits.contains(limit).then_some((x, narrower))
    };
    let found = match function.operation(value) {
        Some((opcode @ (SignedMinimum | SignedMaximum), &[x, y])) => {
            limited(x, y, opcode == SignedMinimum)
                .or_else(|| limited(y, x, opcode == SignedMinimum))
        }
        // `x > 255 ? 255 : max(x, 0)`
        Some((Select, &[condition, limit, inner])) => match function.operation(condition) {
            Some((
                test @ (SignedGreater | SignedGreaterOrEqual | SignedLess | SignedLessOrEqual),
                &[x, same],
            )) if same == limit => {
                limited(inner, limit, matches!(test, SignedGreater | SignedGreaterOrEqual))
                    .filter(|found| found.0 == x)
            }
            _ => None,
        },
        _ => None,
    };
    found.unwrap_or((value, ValueRange::default()))
}

fn clamped(range: ValueRange, limits: ValueRange) -> ValueRange {
    ValueRange::new(
        range.low.clamp(limits.low, limits.high),
        range.high.clamp(limits.low, limits.high),
    )
}
