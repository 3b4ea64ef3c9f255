//! Arithmetic, comparisons and `select` on scalars. A `bool` is a byte that holds 0 or 1.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Scalar, Shape, Value};

use super::Translator;
use super::values::{Parts, register_of, scalar_type};
use crate::jit::symbol::Symbol;

impl Translator<'_> {
    pub(super) fn scalar(
        &mut self,
        value: Value,
        opcode: Opcode,
        operands: &[Value],
    ) -> clif::Value {
        if opcode == Select {
            return self.select(operands[0], operands[1], operands[2]);
        }
        let inputs: Parts = operands.iter().map(|&operand| self.single(operand)).collect();
        self.one_lane(value, &inputs)
    }

    /// What the instruction `value` does to one lane of each operand.
    pub(super) fn one_lane(&mut self, value: Value, inputs: &[clif::Value]) -> clif::Value {
        let (opcode, operands) = self.function.operation(value).expect("it is an instruction");
        let scalar = self.type_of(value).scalar;
        match (opcode, inputs) {
            (Not, &[x]) if scalar == Scalar::Bool => self.ins().bxor_imm_u(x, 1),
            (LeadingZeros, &[x]) => self.ins().clz(x),
            (SignedMultiplyHigh, &[x, y]) => self.ins().smulhi(x, y),
            (UnsignedMultiplyHigh, &[x, y]) => self.ins().umulhi(x, y),
            (SignedDivide, &[x, y]) => {
                let is_harmless = self.function.as_integer(operands[1]).is_some_and(|y| y != -1);
                match is_harmless || self.function.flags(value).no_overflow {
                    true => self.ins().sdiv(x, y),
                    false => self.wrapping_divide(x, y),
                }
            }
            (UnsignedDivide, &[x, y]) => self.ins().udiv(x, y),
            (SignedRemainder, &[x, y]) => self.ins().srem(x, y),
            (UnsignedRemainder, &[x, y]) => self.ins().urem(x, y),
            (FloatMinimum | FloatMaximum, &[x, y]) => {
                // The first `select` is `minsd` or `maxsd`, and the second a branch that is rare.
                let wins = self.compare(
                    if opcode == FloatMinimum { FloatLess } else { FloatGreater },
                    x,
                    y,
                    true,
                );
                let chosen = self.ins().select(wins, x, y);
                let is_number = self.ins().fcmp(FloatCC::Ordered, y, y);
                self.ins().select(is_number, chosen, x)
            }
            (_, &[x]) if opcode.shape() == Shape::Convert => self.convert_scalar(opcode, scalar, x),
            _ if opcode.is_library_call() => {
                let function = Symbol::Mathematics(opcode, scalar);
                self.call_symbol(function, inputs, &[scalar_type(scalar)])[0]
            }
            _ => self.direct(opcode, inputs),
        }
    }

    /// The operations that are one of Cranelift's, for scalars and for vectors alike.
    pub(super) fn direct(&mut self, opcode: Opcode, inputs: &[clif::Value]) -> clif::Value {
        let code = self.ins();
        match (opcode, inputs) {
            (Negate, &[x]) => code.ineg(x),
            (Not, &[x]) => code.bnot(x),
            (Absolute, &[x]) => code.iabs(x),
            (FloatNegate, &[x]) => code.fneg(x),
            (FloatAbsolute, &[x]) => code.fabs(x),
            (SquareRoot, &[x]) => code.sqrt(x),
            (Floor, &[x]) => code.floor(x),
            (Ceiling, &[x]) => code.ceil(x),
            (RoundTowardZero, &[x]) => code.trunc(x),
            (Add, &[x, y]) => code.iadd(x, y),
            (Subtract, &[x, y]) => code.isub(x, y),
            (Multiply, &[x, y]) => code.imul(x, y),
            (And, &[x, y]) => code.band(x, y),
            (Or, &[x, y]) => code.bor(x, y),
            (Xor, &[x, y]) => code.bxor(x, y),
            (ShiftLeft, &[x, y]) => code.ishl(x, y),
            (SignedShiftRight, &[x, y]) => code.sshr(x, y),
            (UnsignedShiftRight, &[x, y]) => code.ushr(x, y),
            (SignedMinimum, &[x, y]) => code.smin(x, y),
            (SignedMaximum, &[x, y]) => code.smax(x, y),
            (UnsignedMinimum, &[x, y]) => code.umin(x, y),
            (UnsignedMaximum, &[x, y]) => code.umax(x, y),
            (FloatAdd, &[x, y]) => code.fadd(x, y),
            (FloatSubtract, &[x, y]) => code.fsub(x, y),
            (FloatMultiply, &[x, y]) => code.fmul(x, y),
            (FloatDivide, &[x, y]) => code.fdiv(x, y),
            (FusedMultiplyAdd, &[x, y, z]) => code.fma(x, y, z),
            (_, &[x, y]) => self.compare(opcode, x, y, true),
            _ => unreachable!("{opcode:?} has no direct translation"),
        }
    }

    /// Whether the comparison comes out as `expected`.
    pub(super) fn compare(
        &mut self,
        opcode: Opcode,
        x: clif::Value,
        y: clif::Value,
        expected: bool,
    ) -> clif::Value {
        if opcode.takes_floats() {
            // Cranelift's patterns for a minimum and a maximum know only `<`.
            let (code, x, y) = match opcode {
                FloatEqual => (FloatCC::Equal, x, y),
                FloatNotEqual => (FloatCC::NotEqual, x, y),
                FloatLess => (FloatCC::LessThan, x, y),
                FloatLessOrEqual => (FloatCC::LessThanOrEqual, x, y),
                FloatGreater => (FloatCC::LessThan, y, x),
                _ => (FloatCC::LessThanOrEqual, y, x),
            };
            return self.ins().fcmp(if expected { code } else { code.complement() }, x, y);
        }
        let code = match opcode {
            Equal => IntCC::Equal,
            NotEqual => IntCC::NotEqual,
            SignedLess => IntCC::SignedLessThan,
            SignedLessOrEqual => IntCC::SignedLessThanOrEqual,
            SignedGreater => IntCC::SignedGreaterThan,
            SignedGreaterOrEqual => IntCC::SignedGreaterThanOrEqual,
            UnsignedLess => IntCC::UnsignedLessThan,
            UnsignedLessOrEqual => IntCC::UnsignedLessThanOrEqual,
            UnsignedGreater => IntCC::UnsignedGreaterThan,
            UnsignedGreaterOrEqual => IntCC::UnsignedGreaterThanOrEqual,
            _ => unreachable!("{opcode:?} is not a comparison"),
        };
        self.ins().icmp(if expected { code } else { code.complement() }, x, y)
    }

    /// The same for two values of the IR. Only a second operand can be an immediate.
    pub(super) fn compare_values(
        &mut self,
        opcode: Opcode,
        x: Value,
        y: Value,
        expected: bool,
    ) -> clif::Value {
        let swapped = opcode.swapped().filter(|_| self.function.as_integer(x).is_some());
        let (opcode, x, y) = swapped.map_or((opcode, x, y), |swapped| (swapped, y, x));
        let (x, y) = (self.single(x), self.single(y));
        self.compare(opcode, x, y, expected)
    }

    /// Whether the `bool` is `expected`, in a form that a branch can take from the flags.
    pub(super) fn test(&mut self, condition: Value, expected: bool) -> clif::Value {
        if let Some((opcode, x, y)) = self.comparison(condition) {
            return self.compare_values(opcode, x, y, expected);
        }
        let byte = self.single(condition);
        if expected { byte } else { self.ins().icmp_imm_u(IntCC::Equal, byte, 0) }
    }

    fn comparison(&self, value: Value) -> Option<(Opcode, Value, Value)> {
        match self.function.operation(value)? {
            (opcode, &[x, y]) if opcode.shape() == Shape::Compare => Some((opcode, x, y)),
            _ => None,
        }
    }

    /// Cranelift makes a branch of most `select`s of floats, which is what the passes got rid of.
    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> clif::Value {
        let (x, y) = (self.single(if_true), self.single(if_false));
        let (ty, comparison) = (self.register_type(x), self.comparison(condition));
        let is_extremum = comparison.is_some_and(|(opcode, left, right)| {
            let compares_them = [(if_true, if_false), (if_false, if_true)].contains(&(left, right));
            compares_them && matches!(opcode, FloatLess | FloatGreater)
        });
        if !ty.is_float() || is_extremum {
            // The patterns want the very same registers, which a constant does not have twice.
            let test = match comparison {
                Some((opcode, left, _)) if is_extremum && left == if_true => {
                    self.compare(opcode, x, y, true)
                }
                Some((opcode, ..)) if is_extremum => self.compare(opcode, y, x, true),
                _ => self.test(condition, true),
            };
            return self.ins().select(test, x, y);
        }
        if let Some((opcode, left, right)) = comparison
            && self.type_of(left) == self.type_of(if_true)
        {
            let scalars = [self.single(left), self.single(right), x, y];
            let [left, right, x, y] =
                scalars.map(|scalar| self.ins().splat(register_of(ty), scalar));
            let mask = self.compare(opcode, left, right, true);
            let chosen = self.blend(mask, x, y);
            return self.ins().extractlane(chosen, 0);
        }
        let (x, y) = (self.cast(ty.as_int(), x), self.cast(ty.as_int(), y));
        let test = self.test(condition, true);
        let chosen = self.ins().select(test, x, y);
        self.cast(ty, chosen)
    }

    /// The processor traps on the most negative integer divided by -1, so -1 negates instead.
    fn wrapping_divide(&mut self, x: clif::Value, y: clif::Value) -> clif::Value {
        let ty = self.register_type(x);
        let [negating, dividing, done] = [(); 3].map(|()| self.builder.create_block());
        let quotient = self.builder.append_block_param(done, ty);
        let minus_one = self.bits(ty, u64::MAX);
        let is_minus_one = self.ins().icmp(IntCC::Equal, y, minus_one);
        self.ins().brif(is_minus_one, negating, &[], dividing, &[]);
        self.builder.set_cold_block(negating);
        self.builder.switch_to_block(negating);
        let negated = self.ins().ineg(x);
        self.ins().jump(done, &[negated.into()]);
        self.builder.switch_to_block(dividing);
        let divided = self.ins().sdiv(x, y);
        self.ins().jump(done, &[divided.into()]);
        self.builder.switch_to_block(done);
        quotient
    }

    fn convert_scalar(&mut self, opcode: Opcode, to: Scalar, x: clif::Value) -> clif::Value {
        let ty = scalar_type(to);
        match opcode {
            SignedToFloat => self.ins().fcvt_from_sint(ty, x),
            UnsignedToFloat => self.ins().fcvt_from_uint(ty, x),
            FloatToSigned if to.bits() >= 32 => self.ins().fcvt_to_sint_sat(ty, x),
            FloatToUnsigned if to.bits() >= 32 => self.ins().fcvt_to_uint_sat(ty, x),
            FloatToSigned | FloatToUnsigned => {
                let greatest = to.mask() >> u32::from(opcode == FloatToSigned);
                let least = if opcode == FloatToSigned { !greatest } else { 0 };
                let [least, greatest] = [least, greatest].map(|bound| self.bits(types::I32, bound));
                let wide = self.ins().fcvt_to_sint_sat(types::I32, x);
                let wide = self.ins().smax(wide, least);
                let wide = self.ins().smin(wide, greatest);
                self.ins().ireduce(ty, wide)
            }
            FloatWiden => self.ins().fpromote(ty, x),
            FloatNarrow => self.ins().fdemote(ty, x),
            _ => self.resize_scalar(ty, x, opcode == SignExtend),
        }
    }
}
