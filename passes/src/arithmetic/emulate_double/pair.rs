//! Arithmetic on a number that is held as the sum of two floats.
//!
//! The algorithms and their error bounds, in units of 2^-48, are in Joldes, Muller and Popescu,
//! "Tight and Rigorous Error Bounds for Basic Building Blocks of Double-Word Arithmetic" (2017).

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Builder, Type, Value};

/// `2^12 + 1`, which splits a float's 24 bits into two halves whose products are exact.
const SPLITTER: f64 = 4097.0;

/// The number `high + low`, where `high` is the float nearest to it.
#[derive(Clone, Copy)]
pub(in crate::arithmetic) struct Pair {
    pub high: Value,
    pub low: Value,
}

/// The two floats for a constant.
pub(super) fn split_constant(number: f64) -> [f32; 2] {
    let high = number as f32;
    let low = (number - f64::from(high)) as f32;
    // Rounding `low` may have moved the sum half-way to the next float.
    let sum = high + low;
    if sum.is_finite() && low != 0.0 { [sum, low - (sum - high)] } else { [high, 0.0] }
}

/// Builds operations on pairs.
pub(in crate::arithmetic) struct Pairs<'a, 'b>(pub &'a mut Builder<'b>);

impl Pairs<'_, '_> {
    pub fn number(&mut self, number: f64) -> Value {
        self.0.float(Type::F32, number)
    }

    /// The pair for a float.
    pub fn exactly(&mut self, high: Value) -> Pair {
        Pair { high, low: self.number(0.0) }
    }

    /// The error is at most 3 units.
    pub fn add(&mut self, x: Pair, y: Pair) -> Pair {
        let (highs, lows) = (self.two_sum(x.high, y.high), self.two_sum(x.low, y.low));
        let middle = self.0.binary(FloatAdd, highs.low, lows.high);
        let sum = self.fast_two_sum(highs.high, middle);
        let rest = self.0.binary(FloatAdd, lows.low, sum.low);
        self.finish(sum.high, rest, highs.high)
    }

    /// The error is at most 7 units.
    pub fn multiply(&mut self, x: Pair, y: Pair) -> Pair {
        let product = self.two_product(x.high, y.high);
        let (left, right) = (
            self.0.binary(FloatMultiply, x.high, y.low),
            self.0.binary(FloatMultiply, x.low, y.high),
        );
        let cross = self.0.binary(FloatAdd, left, right);
        let rest = self.0.binary(FloatAdd, product.low, cross);
        self.finish(product.high, rest, product.high)
    }

    /// A float quotient, corrected by what it leaves over. The error is at most about 15 units.
    pub fn divide(&mut self, x: Pair, y: Pair) -> Pair {
        let estimate = self.0.binary(FloatDivide, x.high, y.high);
        let left_over = self.left_over(x, y.high, estimate);
        let cross = self.0.binary(FloatMultiply, y.low, estimate);
        let left_over = self.0.binary(FloatSubtract, left_over, cross);
        let correction = self.0.binary(FloatDivide, left_over, y.high);
        self.finish(estimate, correction, estimate)
    }

    /// A float root, corrected by one step of Newton's method.
    pub fn square_root(&mut self, x: Pair) -> Pair {
        let estimate = self.0.unary(SquareRoot, x.high);
        let (left_over, slope) =
            (self.left_over(x, estimate, estimate), self.0.binary(FloatAdd, estimate, estimate));
        let correction = self.0.binary(FloatDivide, left_over, slope);
        self.finish(estimate, correction, estimate)
    }

    pub fn negate(&mut self, x: Pair) -> Pair {
        Pair { high: self.0.unary(FloatNegate, x.high), low: self.0.unary(FloatNegate, x.low) }
    }

    pub fn absolute(&mut self, x: Pair) -> Pair {
        let (is_negative, negated) = (self.is_negative(x), self.0.unary(FloatNegate, x.low));
        Pair {
            high: self.0.unary(FloatAbsolute, x.high),
            low: self.0.select(is_negative, negated, x.low),
        }
    }

    pub fn select(&mut self, condition: Value, x: Pair, y: Pair) -> Pair {
        Pair {
            high: self.0.select(condition, x.high, y.high),
            low: self.0.select(condition, x.low, y.low),
        }
    }

    /// The high parts decide, unless they are equal.
    pub fn compare(&mut self, opcode: Opcode, x: Pair, y: Pair) -> Value {
        let is_tie = self.0.compare(FloatEqual, x.high, y.high);
        let Pair { high, low } = Pair {
            high: self.0.compare(opcode, x.high, y.high),
            low: self.0.compare(opcode, x.low, y.low),
        };
        self.0.select(is_tie, low, high)
    }

    /// Adds up pieces of the integer that are each exact as a float.
    pub fn of_integer(&mut self, mut x: Value, is_signed: bool) -> Pair {
        const PIECE: i64 = 22;
        let bits = i64::from(self.0.function.type_of(x).scalar.bits());
        if bits < 64 {
            x = self.0.instruction(
                if is_signed { SignExtend } else { ZeroExtend },
                Type::I64,
                &[x],
            );
        }
        let top = (bits - 1) / PIECE * PIECE;
        let mut sum = None;
        for shift in (0..=top).rev().step_by(PIECE as usize) {
            let mut piece = self.0.binary_with(
                if is_signed { SignedShiftRight } else { UnsignedShiftRight },
                x,
                shift,
            );
            if shift < top {
                piece = self.0.binary_with(And, piece, (1 << PIECE) - 1);
            }
            let (piece, weight) = (
                self.0.instruction(SignedToFloat, Type::F32, &[piece]),
                self.number((1u64 << shift) as f64),
            );
            let term = self.0.binary(FloatMultiply, piece, weight);
            let term = self.exactly(term);
            sum = Some(sum.map_or(term, |sum| self.add(sum, term)));
        }
        sum.expect("an integer has at least one piece")
    }

    /// Rounds toward zero, saturating.
    pub fn truncate(&mut self, x: Pair, ty: Type, is_signed: bool) -> Value {
        let (is_negative, magnitude) = (self.is_negative(x), self.absolute(x));
        let magnitude = self.whole_part(magnitude);
        let greatest = ty.scalar.mask() >> u32::from(is_signed);
        let upward = self.0.binary_with(UnsignedMinimum, magnitude, greatest as i64);
        let downward = self.0.binary_with(
            UnsignedMinimum,
            magnitude,
            if is_signed { (greatest + 1) as i64 } else { 0 },
        );
        let downward = self.0.unary(Negate, downward);
        let result = self.0.select(is_negative, downward, upward);
        if ty == Type::I64 { result } else { self.0.instruction(Truncate, ty, &[result]) }
    }

    /// The `u64` below a pair that is not negative, saturating.
    fn whole_part(&mut self, x: Pair) -> Value {
        // If the high part has a fraction, the low part is too small to reach an integer.
        let (floor, low_floor, zero) =
            (self.0.unary(Floor, x.high), self.0.unary(Floor, x.low), self.number(0.0));
        let is_whole = self.0.compare(FloatEqual, floor, x.high);
        let adjustment = self.0.select(is_whole, low_floor, zero);
        let adjustment = self.0.instruction(FloatToSigned, Type::I64, &[adjustment]);
        // A high part of 2^64 converts to one less than it should.
        let limit = self.number(2f64.powi(64));
        let is_at_limit = self.0.compare(FloatEqual, x.high, limit);
        let missing = self.0.instruction(ZeroExtend, Type::I64, &[is_at_limit]);
        let whole = self.0.instruction(FloatToUnsigned, Type::I64, &[x.high]);
        let whole = [adjustment, missing]
            .into_iter()
            .fold(whole, |sum, term| self.0.binary(Add, sum, term));
        let limit = self.exactly(limit);
        let (is_too_large, greatest) =
            (self.compare(FloatGreaterOrEqual, x, limit), self.0.integer(Type::I64, -1));
        self.0.select(is_too_large, greatest, whole)
    }

    /// The pair for a `double` that the library has produced.
    pub fn of_double(&mut self, x: Value) -> Pair {
        let high = self.0.instruction(FloatNarrow, Type::F32, &[x]);
        let wide = self.0.instruction(FloatWiden, Type::F64, &[high]);
        let rest = self.0.binary(FloatSubtract, x, wide);
        let low = self.0.instruction(FloatNarrow, Type::F32, &[rest]);
        self.finish(high, low, high)
    }

    /// The `double` to hand to the library.
    pub fn join(&mut self, x: Pair) -> Value {
        let [high, low] =
            [x.high, x.low].map(|part| self.0.instruction(FloatWiden, Type::F64, &[part]));
        // -0.0 + 0.0 would lose the sign.
        let (sum, zero) = (self.0.binary(FloatAdd, high, low), self.number(0.0));
        let is_exact = self.0.compare(FloatEqual, x.low, zero);
        self.0.select(is_exact, high, sum)
    }

    fn is_negative(&mut self, x: Pair) -> Value {
        let zero = self.number(0.0);
        self.0.compare(FloatLess, x.high, zero)
    }

    /// `x - a * b`, where the product is close to `x`.
    fn left_over(&mut self, x: Pair, a: Value, b: Value) -> Value {
        let product = self.two_product(a, b);
        let rest = [product.high, product.low]
            .into_iter()
            .fold(x.high, |rest, part| self.0.binary(FloatSubtract, rest, part));
        self.0.binary(FloatAdd, rest, x.low)
    }

    /// The pair for `high + low`. An error term turns an infinity into NaN and loses the sign of a
    /// zero, so for those the `plain` result of float arithmetic stands.
    fn finish(&mut self, high: Value, low: Value, plain: Value) -> Pair {
        let (sum, zero) = (self.fast_two_sum(high, low), self.number(0.0));
        let (error, infinity) = (self.0.unary(FloatAbsolute, sum.low), self.number(f64::INFINITY));
        let is_finite = self.0.compare(FloatLess, error, infinity);
        let [first, second] =
            [sum.high, plain].map(|part| self.0.compare(FloatNotEqual, part, zero));
        let is_nonzero = self.0.binary(Or, first, second);
        let (is_ordinary, plain) = (self.0.binary(And, is_finite, is_nonzero), self.exactly(plain));
        self.select(is_ordinary, sum, plain)
    }

    /// Knuth's two-sum: `a + b` and its rounding error, exactly.
    fn two_sum(&mut self, a: Value, b: Value) -> Pair {
        let high = self.0.binary(FloatAdd, a, b);
        let b_kept = self.0.binary(FloatSubtract, high, a);
        let a_kept = self.0.binary(FloatSubtract, high, b_kept);
        let (a_lost, b_lost) =
            (self.0.binary(FloatSubtract, a, a_kept), self.0.binary(FloatSubtract, b, b_kept));
        Pair { high, low: self.0.binary(FloatAdd, a_lost, b_lost) }
    }

    /// The same, if `|a| >= |b|`.
    fn fast_two_sum(&mut self, a: Value, b: Value) -> Pair {
        let high = self.0.binary(FloatAdd, a, b);
        let b_kept = self.0.binary(FloatSubtract, high, a);
        Pair { high, low: self.0.binary(FloatSubtract, b, b_kept) }
    }

    /// Dekker's product: `a * b` and its rounding error, exactly.
    fn two_product(&mut self, a: Value, b: Value) -> Pair {
        let high = self.0.binary(FloatMultiply, a, b);
        let (a, b) = (self.halves(a), self.halves(b));
        let mut low = self.0.unary(FloatNegate, high);
        for (x, y) in [(a.high, b.high), (a.high, b.low), (a.low, b.high), (a.low, b.low)] {
            let part = self.0.binary(FloatMultiply, x, y);
            low = self.0.binary(FloatAdd, part, low);
        }
        Pair { high, low }
    }

    fn halves(&mut self, a: Value) -> Pair {
        let splitter = self.number(SPLITTER);
        let scaled = self.0.binary(FloatMultiply, a, splitter);
        let excess = self.0.binary(FloatSubtract, scaled, a);
        let high = self.0.binary(FloatSubtract, scaled, excess);
        Pair { high, low: self.0.binary(FloatSubtract, a, high) }
    }
}
