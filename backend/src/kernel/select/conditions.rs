//! Comparisons of scalars, and `select`.
//!
//! A comparison leaves its result in the processor's *flags*, which most arithmetic overwrites. So
//! each branch, check and `select` makes its own comparison, and has its operands ready beforehand.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Scalar, Shape, Type, Value};

use super::integers::{computed_type, signedness};
use super::values::{integer_of_bytes, is_general, part_type};
use super::{Parts, Selector};
use crate::kernel::mir::Contents;
use crate::kernel::mir::Operand::{self, Immediate};
use crate::kernel::operations::{Condition, Operation};

impl Selector<'_> {
    /// Sets the flags by a `bool`, and returns the condition under which it is true.
    pub(super) fn flags(&mut self, condition: Value) -> Condition {
        match self.comparison(condition) {
            None if let Some((Any, &[mask])) = self.function.operation(condition)
                && self.homes[condition] == Some(self.block) =>
            {
                self.test_lanes(mask)
            }
            // These would take two conditions, because of NaN.
            None | Some((FloatEqual | FloatNotEqual, ..)) => {
                let truth = self.register(condition).into();
                self.perform(Operation::Test, Type::I32, &[truth, truth]);
                Condition::NotEqual
            }
            Some((opcode, x, y)) => {
                let scalar = self.function.type_of(x).scalar;
                let (x, y) = (self.operand(x), self.operand(y));
                self.compare(opcode, scalar, x, y)
            }
        }
    }

    /// The comparison that `value` is. One from another block stays there, as outside a loop.
    fn comparison(&self, value: Value) -> Option<(Opcode, Value, Value)> {
        match self.function.operation(value).filter(|_| self.homes[value] == Some(self.block))? {
            (opcode, &[x, y]) if opcode.shape() == Shape::Compare => Some((opcode, x, y)),
            _ => None,
        }
    }

    /// Sets the flags by a comparison, and returns the condition under which it holds.
    pub(super) fn compare(
        &mut self,
        opcode: Opcode,
        scalar: Scalar,
        x: Operand,
        y: Operand,
    ) -> Condition {
        // A NaN sets the flags as "below" does, so floats ask only for "above".
        let is_backward = matches!(opcode, FloatLess | FloatLessOrEqual)
            || !scalar.is_float() && matches!(x, Immediate(_)) && !matches!(y, Immediate(_));
        if let Some(swapped) = opcode.swapped().filter(|_| is_backward) {
            return self.compare(swapped, scalar, y, x);
        }
        if scalar.is_float() {
            let operation =
                if scalar == Scalar::F32 { Operation::Vucomiss } else { Operation::Vucomisd };
            self.perform(operation, scalar.into(), &[x, y]);
        } else {
            let (ty, is_signed) = (computed_type(scalar), signedness(opcode) == Some(true));
            let [x, y] = [x, y].map(|operand| self.extended(operand, scalar, ty, is_signed));
            let operation =
                if self.fits_immediate(y) { Operation::CmpImmediate } else { Operation::Cmp };
            self.perform(operation, ty, &[x, y]);
        }
        match opcode {
            Equal => Condition::Equal,
            NotEqual => Condition::NotEqual,
            SignedLess => Condition::Less,
            SignedLessOrEqual => Condition::LessOrEqual,
            SignedGreater => Condition::Greater,
            SignedGreaterOrEqual => Condition::GreaterOrEqual,
            UnsignedLess => Condition::Below,
            UnsignedLessOrEqual => Condition::BelowOrEqual,
            UnsignedGreater | FloatGreater => Condition::Above,
            UnsignedGreaterOrEqual | FloatGreaterOrEqual => Condition::AboveOrEqual,
            _ => unreachable!("no one condition stands for {opcode:?}"),
        }
    }

    /// A comparison of scalars as a `bool`.
    pub(super) fn truth(
        &mut self,
        opcode: Opcode,
        scalar: Scalar,
        x: Operand,
        y: Operand,
    ) -> Operand {
        if matches!(opcode, FloatEqual | FloatNotEqual) {
            let mask = self.compare_floats(opcode, scalar.into(), x, y);
            let bits = self.compute_as(Operation::VmovdStore, 128, Type::I32, &[mask]);
            return self.integer(And, Scalar::I32, &[bits, Immediate(1)]);
        }
        self.as_truth(|this| this.compare(opcode, scalar, x, y))
    }

    /// The `bool` that says whether the condition holds for which `test` sets the flags.
    pub(super) fn as_truth(&mut self, test: impl FnOnce(&mut Self) -> Condition) -> Operand {
        // `set` writes only a byte.
        let result = self.code.registers.push(Contents::GENERAL).into();
        self.emit(Operation::XorItself, 32, &[result; 2]);
        let condition = Operand::Condition(test(self));
        self.emit(Operation::Set, 32, &[result, condition]);
        result
    }

    pub(super) fn conditional_move(
        &mut self,
        ty: Type,
        condition: Condition,
        if_true: Operand,
        if_false: Operand,
    ) -> Operand {
        self.compute(Operation::Cmov, ty, &[if_false, if_true, Operand::Condition(condition)])
    }

    /// The instruction `select`.
    pub(super) fn choose(&mut self, value: Value, operands: &[Value]) -> Parts {
        let &[condition, if_true, if_false] = operands else { unreachable!("it has three") };
        let ty = self.held_type(value);
        let [x, y] = [if_true, if_false].map(|choice| self.parts_as(choice, ty));
        if is_general(ty) {
            let [x, y] = [x[0], y[0]].map(|choice| match choice {
                Operand::Memory(_) if ty.bytes() < 4 => self.in_register(choice, ty).into(),
                _ => choice,
            });
            let (ty, condition) = (computed_type(ty.scalar), self.flags(condition));
            let chosen = match self.is_better_second(y, x) {
                true => self.conditional_move(ty, condition.negated(), y, x),
                false => self.conditional_move(ty, condition, x, y),
            };
            return Parts::from_elem(chosen, 1);
        }
        // `x < y ? x : y` is exactly what the processor calls a minimum, even of NaN.
        if let Some((opcode @ (FloatLess | FloatGreater), left, right)) = self.comparison(condition)
            && [(left, right), (right, left)].contains(&(if_true, if_false))
        {
            let is_least = (opcode == FloatLess) == (left == if_true);
            let extremum = |(x, y)| self.extremum(is_least, part_type(ty), x, y);
            return x.into_iter().zip(y).map(extremum).collect();
        }
        let mask = match self.comparison(condition) {
            _ if ty.is_vector() => {
                self.parts_as(condition, ty.with_scalar(integer_of_bytes(ty.scalar.bytes())))
            }
            Some((opcode, left, right)) if self.function.type_of(left) == ty => {
                let (left, right) = (self.operand(left), self.operand(right));
                Parts::from_elem(self.compare_floats(opcode, ty, left, right), 1)
            }
            _ => {
                let truth = self.register(condition).into();
                let mask = self.integer(Negate, Scalar::I64, &[truth]);
                Parts::from_elem(self.in_first_lane(mask, Scalar::I64), 1)
            }
        };
        (0..x.len())
            .map(|part| match y[part] {
                Immediate(0) if ty.is_vector() => {
                    self.compute(Operation::Vpand, part_type(ty), &[mask[part], x[part]])
                }
                _ => self.blend(part_type(ty), mask[part], x[part], y[part]),
            })
            .collect()
    }
}
