//! The instructions that stand in for `/`, `%` and `% == 0` with a constant divisor.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Builder, Constant, Type, Value};

use super::magic::{Magic, inverse};

/// How a division was done, for the remark.
#[derive(Clone, Copy, Debug)]
pub(super) enum Method {
    Trivial,
    Shift(u32),
    BiasedShift(u32),
    Mask(u64),
    Comparison,
    Multiplication { magic: Magic, divisor: u64, bits: u32 },
}

impl Method {
    pub fn describe(self) -> String {
        match self {
            Self::Trivial => "no division at all".into(),
            Self::Shift(count) => format!("a shift right by {count}"),
            Self::BiasedShift(count) => format!(
                "a shift right by {count}, after a bias\n\
                 a shift rounds down but C rounds toward zero, so a negative dividend first gains {}\n\
                 an unsigned dividend, or an `[[assume]]` that it is not negative, would need no bias",
                (1u64 << count) - 1
            ),
            Self::Mask(mask) => format!("an `and` with {mask}"),
            Self::Comparison => "a comparison, since the quotient is 0 or 1".into(),
            Self::Multiplication { magic, divisor, bits } => format!(
                "a multiplication by {} and a shift by {}\n{}",
                magic.multiplier,
                magic.shift,
                magic.working(divisor, bits)
            ),
        }
    }
}

/// Builds the division or remainder `x opcode divisor`. The divisor is not zero.
pub(super) fn divide(
    builder: &mut Builder,
    opcode: Opcode,
    x: Value,
    divisor: Constant,
) -> (Value, Method) {
    let (unsigned, signed) = (divisor.bits(), divisor.signed());
    match opcode {
        UnsignedDivide => unsigned_quotient(builder, x, unsigned),
        UnsignedRemainder if unsigned.is_power_of_two() => {
            (builder.binary_with(And, x, (unsigned - 1) as i64), Method::Mask(unsigned - 1))
        }
        UnsignedRemainder => {
            let (quotient, method) = unsigned_quotient(builder, x, unsigned);
            (remainder(builder, x, quotient, unsigned), method)
        }
        _ => {
            let (quotient, method) = signed_quotient(builder, x, signed.unsigned_abs());
            let result = match opcode {
                SignedRemainder => remainder(builder, x, quotient, signed.unsigned_abs()),
                _ if signed < 0 => builder.unary(Negate, quotient),
                _ => quotient,
            };
            (result, method)
        }
    }
}

fn remainder(builder: &mut Builder, x: Value, quotient: Value, divisor: u64) -> Value {
    let product = multiply(builder, quotient, divisor as i64).map(|(product, _)| product);
    let product =
        product.unwrap_or_else(|| builder.binary_with(Multiply, quotient, divisor as i64));
    builder.binary(Subtract, x, product)
}

/// Builds `x * factor` from at most two one-cycle instructions, and says how.
pub(super) fn multiply(
    builder: &mut Builder,
    x: Value,
    factor: i64,
) -> Option<(Value, &'static str)> {
    let mask = builder.function.type_of(x).scalar.mask();
    let mut shifted = |power: i64| {
        let power = Some(power as u64 & mask).filter(|power| power.is_power_of_two())?;
        Some(shift(builder, ShiftLeft, x, power.ilog2()))
    };
    Some(if let Some(product) = shifted(factor) {
        (product, "a shift")
    } else if let Some(product) = shifted(factor.wrapping_neg()) {
        (builder.unary(Negate, product), "a shift and a negation")
    } else if let Some(product) = shifted(factor.wrapping_sub(1)) {
        let how = if matches!(factor, 3 | 5 | 9) {
            "a shift and an addition: one `lea`"
        } else {
            "a shift and an addition"
        };
        (builder.binary(Add, x, product), how)
    } else {
        let product = shifted(factor.wrapping_add(1))?;
        (builder.binary(Subtract, product, x), "a shift and a subtraction")
    })
}

fn shift(builder: &mut Builder, opcode: Opcode, x: Value, count: u32) -> Value {
    if count == 0 { x } else { builder.binary_with(opcode, x, count.into()) }
}

/// Whether the whole product of two values of this type fits one machine register.
fn fits_twice(ty: Type) -> bool {
    !ty.is_vector() && ty.scalar.bits() <= 32
}

fn unsigned_quotient(builder: &mut Builder, x: Value, divisor: u64) -> (Value, Method) {
    let ty = builder.function.type_of(x);
    let bits = ty.scalar.bits();
    if divisor.is_power_of_two() {
        return (
            shift(builder, UnsignedShiftRight, x, divisor.ilog2()),
            Method::Shift(divisor.ilog2()),
        );
    } else if divisor >> (bits - 1) == 1 {
        let divisor = builder.integer(ty, divisor as i64);
        let fits = builder.compare(UnsignedGreaterOrEqual, x, divisor);
        return (builder.instruction(ZeroExtend, ty, &[fits]), Method::Comparison);
    }
    let mut magic = Magic::new(divisor, bits, bits);
    let quotient = if fits_twice(ty) {
        let wide = builder.instruction(ZeroExtend, Type::I64, &[x]);
        let quotient = if magic.multiplier >> (64 - bits) == 0 {
            let product = builder.binary_with(Multiply, wide, magic.multiplier as i64);
            shift(builder, UnsignedShiftRight, product, magic.shift)
        } else {
            // The product needs 65 bits. With a shift of 64, its upper half is the quotient.
            magic = Magic::new(divisor, bits, 64);
            builder.binary_with(UnsignedMultiplyHigh, wide, magic.multiplier as i64)
        };
        builder.instruction(Truncate, ty, &[quotient])
    } else {
        let high = builder.binary_with(UnsignedMultiplyHigh, x, magic.multiplier as i64);
        if magic.multiplier >> bits == 0 {
            shift(builder, UnsignedShiftRight, high, magic.shift - bits)
        } else {
            // The multiplier's lost top bit adds x. Averaging does that without overflow.
            let gap = builder.binary(Subtract, x, high);
            let half = shift(builder, UnsignedShiftRight, gap, 1);
            let average = builder.binary(Add, half, high);
            shift(builder, UnsignedShiftRight, average, magic.shift - bits - 1)
        }
    };
    (quotient, Method::Multiplication { magic, divisor, bits })
}

/// Builds `x / divisor` for a signed `x` and a positive divisor.
fn signed_quotient(builder: &mut Builder, x: Value, divisor: u64) -> (Value, Method) {
    let ty = builder.function.type_of(x);
    let bits = ty.scalar.bits();
    if divisor == 1 {
        return (x, Method::Trivial);
    } else if divisor.is_power_of_two() {
        let count = divisor.ilog2();
        let sign = if count == 1 { x } else { shift(builder, SignedShiftRight, x, bits - 1) };
        let bias = shift(builder, UnsignedShiftRight, sign, bits - count);
        let biased = builder.binary(Add, x, bias);
        return (shift(builder, SignedShiftRight, biased, count), Method::BiasedShift(count));
    }
    let magic = Magic::new(divisor, bits - 1, bits);
    let rounded_down = if fits_twice(ty) {
        let wide = builder.instruction(SignExtend, Type::I64, &[x]);
        let product = builder.binary_with(Multiply, wide, magic.multiplier as i64);
        let quotient = shift(builder, SignedShiftRight, product, magic.shift);
        builder.instruction(Truncate, ty, &[quotient])
    } else {
        let mut high = builder.binary_with(SignedMultiplyHigh, x, magic.multiplier as i64);
        if magic.multiplier >> (bits - 1) == 1 {
            // Read as signed, the multiplier is 2^bits too small, which takes x off the upper half.
            high = builder.binary(Add, high, x);
        }
        shift(builder, SignedShiftRight, high, magic.shift - bits)
    };
    let sign = shift(builder, SignedShiftRight, x, bits - 1);
    (
        builder.binary(Subtract, rounded_down, sign),
        Method::Multiplication { magic, divisor, bits: bits - 1 },
    )
}

/// Builds `x % divisor == 0` with no remainder. The divisor is not zero.
///
/// Multiplying by the inverse of an odd `d` permutes the integers and takes `k * d` to `k`, so the
/// multiples of `d` are just those that land near zero. For an even divisor, a rotation then moves
/// the bits that must be clear to the top. See Warren, "Hacker's Delight", section 10-17.
pub(super) fn is_multiple(
    builder: &mut Builder,
    is_signed: bool,
    x: Value,
    divisor: Constant,
) -> Value {
    let (ty, mask) = (divisor.ty(), divisor.ty().scalar.mask());
    let divisor = if is_signed { divisor.signed().unsigned_abs() } else { divisor.bits() };
    if divisor.is_power_of_two() {
        let (low, zero) =
            (builder.binary_with(And, x, (divisor - 1) as i64), builder.integer(ty, 0));
        return builder.compare(Equal, low, zero);
    }
    let twos = divisor.trailing_zeros();
    let mut image = builder.binary_with(Multiply, x, inverse(divisor >> twos) as i64);
    let mut greatest = mask / divisor;
    if is_signed {
        // The quotients run from -half to half. Move them to start at zero.
        let half = (mask >> 1) / divisor;
        image = builder.binary_with(Add, image, (half << twos) as i64);
        greatest = 2 * half;
    }
    if twos > 0 {
        let low = shift(builder, UnsignedShiftRight, image, twos);
        let high = shift(builder, ShiftLeft, image, ty.scalar.bits() - twos);
        image = builder.binary(Or, low, high);
    }
    let greatest = builder.integer(ty, greatest as i64);
    builder.compare(UnsignedLessOrEqual, image, greatest)
}
