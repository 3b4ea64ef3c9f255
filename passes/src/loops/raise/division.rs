//! Quotients and remainders by a constant, in each of their spellings.

use loupec_ir::Opcode::*;
use loupec_ir::{Function, Value};

use crate::loops::math::Affine;

/// Larger divisors would make the inequalities overflow.
const LARGEST_DIVISOR: u64 = 1 << 20;

/// `x / 8`, `x % 8`, `x >> 3` or `x & 7`.
#[derive(Clone, Copy)]
pub(super) struct Division {
    pub(super) dividend: Value,
    pub(super) divisor: i64,
    /// How the dividend is read.
    pub(super) is_signed: bool,
    /// Whether it rounds down, as a shift does, and not toward zero.
    pub(super) rounds_down: bool,
    pub(super) is_remainder: bool,
}

impl Division {
    pub(super) fn of(function: &Function, value: Value) -> Option<Self> {
        let (opcode, &[dividend, operand]) = function.operation(value)? else { return None };
        let (scalar, operand) = (function.type_of(value).scalar, function.as_integer(operand)?);
        let divisor = match opcode {
            SignedDivide | SignedRemainder => operand,
            UnsignedDivide | UnsignedRemainder if operand > 0 => operand,
            SignedShiftRight | UnsignedShiftRight => 1 << (operand & i64::from(scalar.bits() - 1)),
            And if operand > 0 && (operand as u64 + 1).is_power_of_two() => {
                operand.checked_add(1)?
            }
            _ => return None,
        };
        let is_fit = scalar.is_integer() && (2..=LARGEST_DIVISOR).contains(&divisor.unsigned_abs());
        is_fit.then_some(Self {
            dividend,
            divisor,
            is_signed: !matches!(opcode, UnsignedDivide | UnsignedRemainder | UnsignedShiftRight),
            rounds_down: !matches!(opcode, SignedDivide | SignedRemainder),
            is_remainder: matches!(opcode, SignedRemainder | UnsignedRemainder | And),
        })
    }

    /// The result, if the divisor divides every coefficient of the `dividend`, as in `i / 2` where `i`
    /// moves by 2, and the sign of the dividend makes no difference.
    pub(super) fn as_affine(&self, dividend: &Affine) -> Option<Affine> {
        let (whole, rest) = dividend.split_multiples(self.divisor);
        let rest =
            rest.as_constant().filter(|rest| self.rounds_down || rest % self.divisor == 0)?;
        let (carry, remainder) = (rest.div_euclid(self.divisor), rest.rem_euclid(self.divisor));
        Some(if self.is_remainder { remainder.into() } else { whole + carry })
    }
}
