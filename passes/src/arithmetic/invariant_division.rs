//! Division by a value that is fixed during a loop. See `invariant-division.md`.
//!
//! The sequences are figures 4.1 and 5.2 of Granlund and Montgomery, "Division by Invariant
//! Integers using Multiplication" (1994). A remainder alone takes the shorter way of Barrett,
//! "Implementing the Rivest Shamir and Adleman Public Key Encryption Algorithm" (1986).

use loupec_ir::Opcode::*;
use loupec_ir::{Block, Builder, Function, LoopMark, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Induction, Loop, LoopForest, has_loop};
use crate::edit::{Outcome, Scope, add_preheaders, each_function, rewrite};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "invariant-division",
    summary: "Computes the magic number of a run-time divisor once, ahead of its loop",
    explanation: include_str!("invariant-division.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// Preparing takes as long as a few divisions, so fewer iterations than this do not repay it.
const FEWEST_ITERATIONS: u64 = 16;

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    if !function.instructions().any(|value| divisor(function, value).is_some())
        || !has_loop(function)
    {
        return false;
    }
    let changed = add_preheaders(function, &LoopForest::of(function));
    let induction = Induction::new(function);
    let mut verdicts = FxHashMap::default();
    let mut prepared = FxHashMap::default();
    let mut reciprocals = FxHashMap::default();
    let quotients =
        function.instructions().filter(|&it| function.opcode(it) == Some(UnsignedDivide));
    let has_quotient: FxHashSet<_> = quotients.map(|it| function.operands(it)[1]).collect();
    for block in function.layout.clone() {
        for value in function[block].instructions.clone() {
            let Some(divisor) = divisor(function, value) else { continue };
            let Some(id) = choose_loop(function, &induction, block, value, &mut verdicts, scope)
            else {
                continue;
            };
            let Some(preheader) = induction.forest.preheader(id, function, &induction.graph) else {
                continue;
            };
            let (opcode, flags) = (function.opcode(value), function.flags(value));
            let is_signed = matches!(opcode, Some(SignedDivide | SignedRemainder));
            let mut builder =
                Builder { location: function[value].location, function, block: preheader };
            let reciprocal =
                prepared.entry((preheader, divisor, is_signed)).or_insert_with(|| match opcode {
                    Some(FloatDivide) => {
                        let ty = builder.function.type_of(divisor);
                        let one = builder.float(ty, 1.0);
                        Reciprocal::Float(builder.flagged(FloatDivide, flags, ty, &[one, divisor]))
                    }
                    Some(UnsignedRemainder) if !has_quotient.contains(&divisor) => {
                        Reciprocal::rounded_down(&mut builder, divisor)
                    }
                    _ => Reciprocal::new(&mut builder, divisor, is_signed),
                });
            reciprocals.insert(value, *reciprocal);
        }
    }
    for &value in reciprocals.keys() {
        scope.remarks.note_replaced(function, function[value].location);
    }
    changed
        | rewrite(function, |builder, value| {
            reciprocals.get(&value).map_or(Outcome::Keep, |reciprocal| {
                Outcome::Replace(reciprocal.divide(builder, value))
            })
        })
}

/// The divisor of `value`, if it is a division that this pass might speed up.
fn divisor(function: &Function, value: Value) -> Option<Value> {
    let (opcode, &[_, divisor]) = function.operation(value)? else { return None };
    let is_integer =
        opcode.is_division() && matches!(function.type_of(value), Type::I32 | Type::I64);
    ((is_integer || opcode == FloatDivide) && function.as_constant(divisor).is_none())
        .then_some(divisor)
}

/// The outermost loop during which the divisor is fixed, if preparing ahead of it pays.
fn choose_loop(
    function: &Function,
    induction: &Induction,
    block: Block,
    value: Value,
    iterations: &mut FxHashMap<Loop, Option<u64>>,
    scope: &mut Scope,
) -> Option<Loop> {
    let (forest, divisor) = (&induction.forest, function.operands(value)[1]);
    let loops: Vec<_> =
        forest.around(block).take_while(|&id| induction.is_invariant(id, divisor)).collect();
    let outermost = *loops.last()?;
    if loops
        .iter()
        .any(|&id| matches!(function[forest[id].header].mark, LoopMark::Fallback | LoopMark::Spare))
    {
        return None;
    }
    // A loop with a counter is taken to be long unless it is known not to be. Any other may well be
    // as short as `while (n % d == 0)`.
    let counts = loops.iter().map(|&id| {
        let count = || {
            induction
                .exit_test(function, id)
                .map(|test| test.passes(function).map_or(u64::MAX, |passes| passes + 1))
        };
        iterations.entry(id).or_insert_with(count).unwrap_or(FEWEST_ITERATIONS.isqrt())
    });
    let is_long = counts.fold(1, u64::saturating_mul) >= FEWEST_ITERATIONS;
    let is_float = function.opcode(value) == Some(FloatDivide);
    let refusal = match is_float {
        true if !function.flags(value).reciprocal => {
            "multiplying by its reciprocal would change the last bit\n\
             allow that with `#pragma loupec fp(reciprocal)`"
        }
        false if !is_long => "the loop may be too short to repay computing a magic number",
        _ => {
            scope.applied(function, value, |words| {
                let (text, divisor) = (words.expression(value), words.operand_of(value, 1));
                let line = function[forest[outermost].header].location.line;
                let what = if is_float { "reciprocal" } else { "magic number" };
                format!(
                    "`{text}` multiplies instead: the {what} of `{divisor}` is computed once, \
                     ahead of the loop on line {line}"
                )
            });
            return Some(outermost);
        }
    };
    scope.missed(function, value, |words| {
        format!(
            "`{}` stays: `{}` is invariant, but {refusal}",
            words.expression(value),
            words.operand_of(value, 1)
        )
    });
    None
}

/// What is computed ahead of the loop for one divisor.
#[derive(Clone, Copy)]
pub(super) enum Reciprocal {
    Float(Value),
    /// It gives the quotient or one less, which will do for an unsigned remainder.
    RoundedDown(Value),
    Unsigned {
        multiplier: Value,
        first_shift: Value,
        second_shift: Value,
    },
    Signed {
        multiplier: Value,
        shift: Value,
        sign: Value,
    },
}

impl Reciprocal {
    pub fn new(builder: &mut Builder, divisor: Value, is_signed: bool) -> Self {
        let ty = builder.function.type_of(divisor);
        let bits = i64::from(ty.scalar.bits());
        let magnitude = if is_signed { builder.unary(Absolute, divisor) } else { divisor };
        // Zero must not fault here: its check is still in the loop.
        let magnitude = builder.binary_with(UnsignedMaximum, magnitude, 1);
        // With l = ceil(log2 d): `shift` is l - 1 and `half` is 2^(l - 1), but both are 0 for d = 1.
        let below = builder.binary_with(Add, magnitude, -1);
        let zeros = builder.binary_with(Or, below, 1);
        let zeros = builder.unary(LeadingZeros, zeros);
        let shift = builder.binary_with(Xor, zeros, bits - 1);
        let exceeds_one = builder.binary_with(UnsignedMinimum, below, 1);
        let half = builder.binary(ShiftLeft, exceeds_one, shift);
        let high = if is_signed {
            half
        } else {
            let power = builder.binary(Add, half, half);
            let excess = builder.binary(Subtract, power, magnitude);
            builder.binary(Multiply, excess, exceeds_one)
        };
        let quotient = divide_wide(builder, high, magnitude);
        let multiplier = builder.binary_with(Add, quotient, 1);
        builder.function.rename(multiplier, "magic");
        match is_signed {
            true => Self::Signed {
                multiplier,
                shift,
                sign: builder.binary_with(SignedShiftRight, divisor, bits - 1),
            },
            false => Self::Unsigned { multiplier, first_shift: exceeds_one, second_shift: shift },
        }
    }

    pub fn rounded_down(builder: &mut Builder, divisor: Value) -> Self {
        let greatest = builder.integer(builder.function.type_of(divisor), -1);
        let nonzero = builder.binary_with(UnsignedMaximum, divisor, 1);
        let multiplier = builder.binary(UnsignedDivide, greatest, nonzero);
        builder.function.rename(multiplier, "magic");
        Self::RoundedDown(multiplier)
    }

    /// Builds the replacement of the division or remainder `value`.
    pub fn divide(self, builder: &mut Builder, value: Value) -> Value {
        let function = &*builder.function;
        let (x, divisor, ty) =
            (function.operands(value)[0], function.operands(value)[1], function.type_of(value));
        let is_remainder =
            matches!(function.opcode(value), Some(SignedRemainder | UnsignedRemainder));
        let quotient = match self {
            Self::Float(reciprocal) => {
                builder.flagged(FloatMultiply, function.flags(value), ty, &[x, reciprocal])
            }
            Self::RoundedDown(multiplier) => builder.binary(UnsignedMultiplyHigh, x, multiplier),
            Self::Unsigned { multiplier, first_shift, second_shift } => {
                let high = builder.binary(UnsignedMultiplyHigh, x, multiplier);
                let gap = builder.binary(Subtract, x, high);
                let half = builder.binary(UnsignedShiftRight, gap, first_shift);
                let sum = builder.binary(Add, high, half);
                builder.binary(UnsignedShiftRight, sum, second_shift)
            }
            Self::Signed { multiplier, shift, sign } => {
                let high = builder.binary(SignedMultiplyHigh, x, multiplier);
                let sum = builder.binary(Add, x, high);
                let rounded_down = builder.binary(SignedShiftRight, sum, shift);
                let x_sign =
                    builder.binary_with(SignedShiftRight, x, i64::from(ty.scalar.bits()) - 1);
                let by_magnitude = builder.binary(Subtract, rounded_down, x_sign);
                let flipped = builder.binary(Xor, by_magnitude, sign);
                builder.binary(Subtract, flipped, sign)
            }
        };
        if !is_remainder {
            return quotient;
        }
        let product = builder.binary(Multiply, quotient, divisor);
        let rest = builder.binary(Subtract, x, product);
        let Self::RoundedDown(_) = self else { return rest };
        let is_reduced = builder.compare(UnsignedLess, rest, divisor);
        let less = builder.binary(Subtract, rest, divisor);
        builder.select(is_reduced, rest, less)
    }
}

/// Builds `high * 2^bits / divisor`, where `high < divisor`.
fn divide_wide(builder: &mut Builder, high: Value, divisor: Value) -> Value {
    if builder.function.type_of(high) == Type::I32 {
        let [high, divisor] =
            [high, divisor].map(|narrow| builder.instruction(ZeroExtend, Type::I64, &[narrow]));
        let dividend = builder.binary_with(ShiftLeft, high, 32);
        let quotient = builder.binary(UnsignedDivide, dividend, divisor);
        return builder.instruction(Truncate, Type::I32, &[quotient]);
    }
    // Long division with two digits of 32 bits (Knuth, volume 2, algorithm 4.3.1 D).
    let zeros = builder.unary(LeadingZeros, divisor);
    let [high, divisor] = [high, divisor].map(|operand| builder.binary(ShiftLeft, operand, zeros));
    let (upper, rest) = next_digit(builder, high, divisor);
    let (lower, _) = next_digit(builder, rest, divisor);
    let upper = builder.binary_with(ShiftLeft, upper, 32);
    builder.binary(Or, upper, lower)
}

/// Builds the quotient and remainder of `rest * 2^32 / divisor`, where the divisor's top bit is set.
fn next_digit(builder: &mut Builder, rest: Value, divisor: Value) -> (Value, Value) {
    let leading = builder.binary_with(UnsignedShiftRight, divisor, 32);
    let estimate = builder.binary(UnsignedDivide, rest, leading);
    let mut digit = builder.binary_with(UnsignedMinimum, estimate, u32::MAX.into());
    // The estimate is at most 2 too large. It is too large while digit * divisor > rest * 2^32.
    for _ in 0..2 {
        let scaled = builder.binary_with(ShiftLeft, digit, 32);
        let (high, low) = (
            builder.binary(UnsignedMultiplyHigh, scaled, divisor),
            builder.binary(Multiply, scaled, divisor),
        );
        let carry = builder.binary_with(UnsignedMinimum, low, 1);
        let rounded_up = builder.binary(Add, high, carry);
        let is_too_large = builder.compare(UnsignedGreater, rounded_up, rest);
        let excess = builder.instruction(ZeroExtend, Type::I64, &[is_too_large]);
        digit = builder.binary(Subtract, digit, excess);
    }
    let (shifted, product) =
        (builder.binary_with(ShiftLeft, rest, 32), builder.binary(Multiply, digit, divisor));
    (digit, builder.binary(Subtract, shifted, product))
}
