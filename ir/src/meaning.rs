//! What each operation computes. The constant folder and the interpreter both ask here.
//!
//! A lane is held as its bits, zero-extended to a `u64`. The functions for one lane are always
//! inlined, so that a caller that knows the opcode and the type pays for that case alone.

use crate::Opcode::{self, *};
use crate::{Constant, Scalar, Shape, Type};

/// The result of a lanewise operation on constants, with a result of type `ty`.
///
/// There is none for any other operation, nor for a division by zero.
pub fn evaluate(opcode: Opcode, ty: Type, operands: &[Constant]) -> Option<Constant> {
    let bits = match (opcode.shape(), operands) {
        (Shape::Unary, [x]) => unary(opcode, ty.scalar, x.bits()),
        (Shape::Binary, [x, y]) => binary(opcode, ty.scalar, x.bits(), y.bits())?,
        (Shape::Ternary, [x, y, z]) => fused_multiply_add(ty.scalar, x.bits(), y.bits(), z.bits()),
        (Shape::Compare, [x, y]) => compare(opcode, x.ty().scalar, x.bits(), y.bits()).into(),
        (Shape::Convert, [x]) => convert(opcode, x.ty().scalar, ty.scalar, x.bits()),
        (Shape::Select, [condition, x, y]) => if condition.bits() != 0 { x } else { y }.bits(),
        _ => return None,
    };
    Some(Constant::from_bits(ty, bits))
}

/// Evaluates an expression in the precision of a floating-point type, from bits to bits.
macro_rules! in_precision {
    ($scalar:expr, |$($operand:ident),+| $result:expr) => {
        if $scalar == Scalar::F32 {
            $(let $operand = f32::from_bits($operand as u32);)+
            u64::from(f32::to_bits($result))
        } else {
            $(let $operand = f64::from_bits($operand);)+
            f64::to_bits($result)
        }
    };
}

/// One lane of an operation of [`Shape::Unary`].
#[inline(always)]
pub fn unary(opcode: Opcode, scalar: Scalar, x: u64) -> u64 {
    let bits = match opcode {
        Negate => x.wrapping_neg(),
        Not => !x,
        Absolute => sign_extend(scalar, x).unsigned_abs(),
        LeadingZeros => u64::from(x.leading_zeros() - (64 - scalar.bits())),
        FloatNegate => in_precision!(scalar, |x| -x),
        FloatAbsolute => in_precision!(scalar, |x| x.abs()),
        SquareRoot => in_precision!(scalar, |x| x.sqrt()),
        Floor => in_precision!(scalar, |x| x.floor()),
        Ceiling => in_precision!(scalar, |x| x.ceil()),
        RoundTowardZero => in_precision!(scalar, |x| x.trunc()),
        Round => in_precision!(scalar, |x| x.round()),
        Exponential => in_precision!(scalar, |x| x.exp()),
        Logarithm => in_precision!(scalar, |x| x.ln()),
        Sine => in_precision!(scalar, |x| x.sin()),
        Cosine => in_precision!(scalar, |x| x.cos()),
        _ => mathematical(opcode, scalar, x, 0),
    };
    bits & scalar.mask()
}

/// One lane of an operation of [`Shape::Binary`]. A division by zero has no result.
#[inline(always)]
pub fn binary(opcode: Opcode, scalar: Scalar, x: u64, y: u64) -> Option<u64> {
    let width = scalar.bits();
    let (signed_x, signed_y) = (sign_extend(scalar, x), sign_extend(scalar, y));
    let count = y as u32 & (width - 1);
    let bits = match opcode {
        Add => x.wrapping_add(y),
        Subtract => x.wrapping_sub(y),
        Multiply => x.wrapping_mul(y),
        SignedMultiplyHigh => ((i128::from(signed_x) * i128::from(signed_y)) >> width) as u64,
        UnsignedMultiplyHigh => ((u128::from(x) * u128::from(y)) >> width) as u64,
        SignedDivide | SignedRemainder if y == 0 => return None,
        SignedDivide => signed_x.wrapping_div(signed_y) as u64,
        SignedRemainder => signed_x.wrapping_rem(signed_y) as u64,
        UnsignedDivide => x.checked_div(y)?,
        UnsignedRemainder => x.checked_rem(y)?,
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        ShiftLeft => x << count,
        SignedShiftRight => (signed_x >> count) as u64,
        UnsignedShiftRight => x >> count,
        SignedMinimum => signed_x.min(signed_y) as u64,
        SignedMaximum => signed_x.max(signed_y) as u64,
        UnsignedMinimum => x.min(y),
        UnsignedMaximum => x.max(y),
        FloatAdd => in_precision!(scalar, |x, y| x + y),
        FloatSubtract => in_precision!(scalar, |x, y| x - y),
        FloatMultiply => in_precision!(scalar, |x, y| x * y),
        FloatDivide => in_precision!(scalar, |x, y| x / y),
        FloatRemainder => in_precision!(scalar, |x, y| x % y),
        // Between zeros of opposite sign, glibc on x86-64 picks the second operand.
        FloatMinimum => in_precision!(scalar, |x, y| if x < y || y.is_nan() { x } else { y }),
        FloatMaximum => in_precision!(scalar, |x, y| if x > y || y.is_nan() { x } else { y }),
        SignedSaturatingAdd => saturated(scalar, signed_x + signed_y),
        SignedSaturatingSubtract => saturated(scalar, signed_x - signed_y),
        UnsignedSaturatingAdd => (x + y).min(scalar.mask()),
        UnsignedSaturatingSubtract => x.saturating_sub(y),
        UnsignedAverage => (x + y).div_ceil(2),
        Power => in_precision!(scalar, |x, y| x.powf(y)),
        _ => mathematical(opcode, scalar, x, y),
    };
    Some(bits & scalar.mask())
}

/// The rarer functions of `math.h`. What Rust does not take from the host comes from the crate `libm`.
fn mathematical(opcode: Opcode, scalar: Scalar, x: u64, y: u64) -> u64 {
    let [first, second] = [x, y].map(|bits| float_value(scalar, bits));
    let rounded = |value| float_bits(scalar, value);
    match opcode {
        Tangent => in_precision!(scalar, |x| x.tan()),
        ArcSine => in_precision!(scalar, |x| x.asin()),
        ArcCosine => in_precision!(scalar, |x| x.acos()),
        ArcTangent => in_precision!(scalar, |x| x.atan()),
        HyperbolicSine => in_precision!(scalar, |x| x.sinh()),
        HyperbolicCosine => in_precision!(scalar, |x| x.cosh()),
        HyperbolicTangent => in_precision!(scalar, |x| x.tanh()),
        InverseHyperbolicSine => rounded(libm::asinh(first)),
        InverseHyperbolicCosine => rounded(libm::acosh(first)),
        InverseHyperbolicTangent => rounded(libm::atanh(first)),
        BinaryExponential => in_precision!(scalar, |x| x.exp2()),
        ExponentialMinusOne => in_precision!(scalar, |x| x.exp_m1()),
        BinaryLogarithm => in_precision!(scalar, |x| x.log2()),
        DecimalLogarithm => in_precision!(scalar, |x| x.log10()),
        LogarithmOfOnePlus => in_precision!(scalar, |x| x.ln_1p()),
        CubeRoot => in_precision!(scalar, |x| x.cbrt()),
        ErrorFunction => rounded(libm::erf(first)),
        ComplementaryErrorFunction => rounded(libm::erfc(first)),
        Gamma => rounded(libm::tgamma(first)),
        LogarithmOfGamma => rounded(libm::lgamma(first)),
        RoundToEven => rounded(first.round_ties_even()),
        Exponent if first == 0.0 => rounded(f64::NEG_INFINITY),
        Exponent if first.is_finite() => rounded(libm::ilogb(first).into()),
        Exponent => rounded(first.abs()),
        Angle => in_precision!(scalar, |x, y| x.atan2(y)),
        Hypotenuse => in_precision!(scalar, |x, y| x.hypot(y)),
        NearestRemainder => rounded(libm::remainder(first, second)),
        Scale => rounded(libm::scalbn(first, second as i32)),
        NextAfter if first < second => in_precision!(scalar, |x| x.next_up()),
        NextAfter if first > second => in_precision!(scalar, |x| x.next_down()),
        NextAfter if first == second => y,
        NextAfter => rounded(f64::NAN),
        _ => unreachable!("{opcode:?} is not arithmetic"),
    }
}

/// The signed integer of this type that is nearest to `number`.
#[inline(always)]
fn saturated(scalar: Scalar, number: i64) -> u64 {
    let greatest = (scalar.mask() >> 1) as i64;
    number.clamp(-greatest - 1, greatest) as u64
}

/// One lane of `fma`.
#[inline(always)]
pub fn fused_multiply_add(scalar: Scalar, x: u64, y: u64, z: u64) -> u64 {
    if scalar == Scalar::F32 {
        let [x, y, z] = [x, y, z].map(|bits| float_value(scalar, bits));
        // `f32::mul_add` misrounds some subnormal results on a processor without the instruction.
        // The product is exact, and a sum that is rounded to odd can safely be rounded again.
        return float_bits(scalar, sum_rounded_to_odd(x * y, z));
    }
    f64::from_bits(x).mul_add(f64::from_bits(y), f64::from_bits(z)).to_bits()
}

/// `x + y` if that is exact, and otherwise whichever neighbour has a last bit of 1.
fn sum_rounded_to_odd(x: f64, y: f64) -> f64 {
    // Knuth's two-sum gives the error of the rounded sum exactly.
    let sum = x + y;
    let from_y = sum - x;
    let error = (x - (sum - from_y)) + (y - from_y);
    match sum.to_bits() % 2 {
        0 if error > 0.0 => sum.next_up(),
        0 if error < 0.0 => sum.next_down(),
        _ => sum,
    }
}

/// One lane of an operation of [`Shape::Compare`] on operands of type `scalar`.
#[inline(always)]
pub fn compare(opcode: Opcode, scalar: Scalar, x: u64, y: u64) -> bool {
    let signed = |bits| sign_extend(scalar, bits);
    let float = |bits| float_value(scalar, bits);
    match opcode {
        Equal => x == y,
        NotEqual => x != y,
        SignedLess => signed(x) < signed(y),
        SignedLessOrEqual => signed(x) <= signed(y),
        SignedGreater => signed(x) > signed(y),
        SignedGreaterOrEqual => signed(x) >= signed(y),
        UnsignedLess => x < y,
        UnsignedLessOrEqual => x <= y,
        UnsignedGreater => x > y,
        UnsignedGreaterOrEqual => x >= y,
        FloatEqual => float(x) == float(y),
        FloatNotEqual => float(x) != float(y),
        FloatLess => float(x) < float(y),
        FloatLessOrEqual => float(x) <= float(y),
        FloatGreater => float(x) > float(y),
        FloatGreaterOrEqual => float(x) >= float(y),
        _ => unreachable!("{opcode:?} is not a comparison"),
    }
}

/// One lane of an operation of [`Shape::Convert`].
#[inline(always)]
pub fn convert(opcode: Opcode, from: Scalar, to: Scalar, x: u64) -> u64 {
    let bits = match opcode {
        SignExtend => sign_extend(from, x) as u64,
        ZeroExtend | Truncate | Address => x,
        // Straight to `f32`: by way of `f64`, a large integer would be rounded twice.
        SignedToFloat if to == Scalar::F32 => (sign_extend(from, x) as f32).to_bits().into(),
        UnsignedToFloat if to == Scalar::F32 => (x as f32).to_bits().into(),
        SignedToFloat => (sign_extend(from, x) as f64).to_bits(),
        UnsignedToFloat => (x as f64).to_bits(),
        FloatToSigned => saturated(to, float_value(from, x) as i64),
        FloatToUnsigned => (float_value(from, x) as u64).min(to.mask()),
        FloatWiden | FloatNarrow => float_bits(to, float_value(from, x)),
        _ => unreachable!("{opcode:?} is not a conversion"),
    };
    bits & to.mask()
}

/// Both bounds of a pointer whose memory is gone. Those of `NULL` are 0, so each fails every check.
pub const DANGLING: i64 = -1;

/// Whether a check lets the program go on, given its [tested operands](tested_operands).
#[inline(always)]
pub fn check_passes(opcode: Opcode, tested: &[u64]) -> bool {
    match (opcode, tested) {
        // One unsigned comparison tests both ends: below `low`, the difference wraps and is huge.
        (CheckBounds, &[index, low, high]) => index.wrapping_sub(low) < high.wrapping_sub(low),
        (CheckAddress, &[index, low, high]) => index.wrapping_sub(low) <= high.wrapping_sub(low),
        (CheckExtent, &[extent]) => extent as i64 >= 0,
        (CheckDivisor | CheckAssert | CheckAssume | CheckReturn | CheckUse, &[value]) => value != 0,
        _ => unreachable!("{opcode:?} does not test {} operands", tested.len()),
    }
}

/// The operands of a check that decide it: all but the last, which is for the message.
#[inline(always)]
pub fn tested_operands<T>(operands: &[T]) -> &[T] {
    &operands[..operands.len() - 1]
}

/// The signed value of an integer's bits.
#[inline(always)]
pub fn sign_extend(scalar: Scalar, bits: u64) -> i64 {
    let unused = (64 - scalar.bits()) % 64;
    (bits << unused) as i64 >> unused
}

/// The value of a float's bits.
#[inline(always)]
pub fn float_value(scalar: Scalar, bits: u64) -> f64 {
    if scalar == Scalar::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// The bits of the float that is nearest to `value`.
#[inline(always)]
pub fn float_bits(scalar: Scalar, value: f64) -> u64 {
    if scalar == Scalar::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}
