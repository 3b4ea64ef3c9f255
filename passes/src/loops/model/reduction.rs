//! What the model records of a reduction: its operator, and how partial results are put together.
//! The pass [`reductions`](crate::loops::tune::reductions) finds them.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Builder, Constant, Type, Value};

use super::Place;
use crate::analysis::c_syntax::operator;

/// How partial results are put together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combiner {
    /// By an associative and commutative operation.
    Operation(Opcode),
    /// A partial result is a known pattern, shifted. It shows how far to shift.
    Shift(Opcode),
    /// `&&` or `||` on an integer that is not a `bool`.
    Logical(Opcode),
}

/// What makes a statement an update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reduction {
    pub(crate) combiner: Combiner,
    /// False for floats without `reassociate`, whose rounding depends on the order.
    pub(crate) is_reorderable: bool,
}

/// A place of which each lane or task of a loop keeps a partial result.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Accumulator {
    pub(crate) place: Place,
    pub(crate) combiner: Combiner,
}

impl Combiner {
    /// The operator, as C writes it.
    pub(crate) fn symbol(self, ty: Type) -> &'static str {
        match self {
            Self::Logical(opcode) => operator(opcode, Type::BOOL.scalar).0,
            Self::Operation(opcode) | Self::Shift(opcode) => operator(opcode, ty.scalar).0,
        }
    }

    /// What a partial result starts as.
    pub(crate) fn identity(self, ty: Type) -> Constant {
        let greatest_signed = ty.scalar.mask() >> 1;
        let bits = match self {
            // `-0.0 + x` is `x` for every `x`; `0.0 + -0.0` is not.
            Self::Operation(FloatAdd) => return Constant::float(ty, -0.0),
            Self::Operation(FloatMultiply) => return Constant::float(ty, 1.0),
            Self::Operation(FloatMinimum | FloatMaximum) => return Constant::float(ty, f64::NAN),
            Self::Operation(Multiply) | Self::Shift(ShiftLeft) | Self::Logical(And) => 1,
            Self::Operation(And | UnsignedMinimum) | Self::Shift(UnsignedShiftRight) => u64::MAX,
            Self::Operation(SignedMinimum) => greatest_signed,
            Self::Operation(SignedMaximum) | Self::Shift(SignedShiftRight) => !greatest_signed,
            _ => 0,
        };
        Constant::from_bits(ty, bits)
    }

    /// Emits `total` with the updates that made the scalar `partial` applied to it.
    pub(crate) fn combine(self, builder: &mut Builder, total: Value, partial: Value) -> Value {
        let ty = builder.function.type_of(total);
        let zero = builder.function.constant(Constant::zero(ty));
        match self {
            Self::Operation(opcode) => builder.binary(opcode, total, partial),
            Self::Shift(ShiftLeft) => builder.binary(Multiply, total, partial),
            Self::Shift(SignedShiftRight) => {
                let inverted = builder.unary(Not, partial);
                let ones = builder.unary(LeadingZeros, inverted);
                let count = builder.binary_with(Subtract, ones, 1);
                builder.binary(SignedShiftRight, total, count)
            }
            Self::Shift(opcode) => {
                let count = builder.unary(LeadingZeros, partial);
                let shifted = builder.binary(opcode, total, count);
                let is_all_gone = builder.compare(Equal, partial, zero);
                builder.select(is_all_gone, zero, shifted)
            }
            Self::Logical(opcode) => {
                let [left, right] = [total, partial].map(|x| builder.compare(NotEqual, x, zero));
                let truth = builder.binary(opcode, left, right);
                builder.instruction(ZeroExtend, ty, &[truth])
            }
        }
    }
}
