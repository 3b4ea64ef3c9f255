//! Arithmetic on single integers. Those of 8 and 16 bits are computed in 32.

use loupec_ir::Opcode::{self, *};
use loupec_ir::meaning::sign_extend;
use loupec_ir::{Scalar, Type};
use smallvec::SmallVec;

use super::Selector;
use super::values::width;
use crate::kernel::mir::Operand::{self, Immediate, Register};
use crate::kernel::mir::{Address, Contents};
use crate::kernel::operations::{Condition, Operation};
use crate::kernel::registers::{RAX, RDX};
use crate::origin::Origin;

/// Whether an operation reads its operands as signed, unless the bits above them do not matter.
pub(super) fn signedness(opcode: Opcode) -> Option<bool> {
    match opcode {
        Negate | Not | Add | Subtract | Multiply | And | Or | Xor | ShiftLeft => None,
        LeadingZeros
        | UnsignedMultiplyHigh
        | UnsignedDivide
        | UnsignedRemainder
        | UnsignedShiftRight
        | UnsignedMinimum
        | UnsignedMaximum
        | UnsignedLess
        | UnsignedLessOrEqual
        | UnsignedGreater
        | UnsignedGreaterOrEqual => Some(false),
        _ => Some(true),
    }
}

/// The type in which a scalar is computed.
pub(super) fn computed_type(scalar: Scalar) -> Type {
    if scalar.bits() == 64 { Type::I64 } else { Type::I32 }
}

impl Selector<'_> {
    pub(super) fn integer(
        &mut self,
        opcode: Opcode,
        scalar: Scalar,
        inputs: &[Operand],
    ) -> Operand {
        let is_high = matches!(opcode, SignedMultiplyHigh | UnsignedMultiplyHigh);
        let ty = if is_high { Type::I64 } else { computed_type(scalar) };
        let widened = |&input: &Operand| match signedness(opcode) {
            None if input.register().is_some() => input,
            is_signed => self.extended(input, scalar, ty, is_signed.unwrap_or(true)),
        };
        let mut inputs: SmallVec<[_; 2]> = inputs.iter().map(widened).collect();
        if opcode.is_commutative() && self.is_better_second(inputs[0], inputs[1]) {
            inputs.swap(0, 1);
        }
        match (opcode, &inputs[..]) {
            (Not, &[x]) if scalar == Scalar::Bool => self.integer(Xor, scalar, &[x, Immediate(1)]),
            (Not, &[x]) => self.compute(Operation::Not, ty, &[x]),
            (Negate, &[x]) => self.compute(Operation::Neg, ty, &[x]),
            (Absolute, &[x]) => {
                let x = self.in_register(x, ty).into();
                let negated = self.compute(Operation::Neg, ty, &[x]);
                self.conditional_move(ty, Condition::Sign, x, negated)
            }
            (LeadingZeros, &[x]) => {
                match (self.compute(Operation::Lzcnt, ty, &[x]), width(ty) - scalar.bits()) {
                    (zeros, 0) => zeros,
                    (zeros, above) => {
                        self.integer(Subtract, scalar, &[zeros, Immediate(above.into())])
                    }
                }
            }
            // `lea` adds without overwriting an operand.
            (Add, &[Register(x), Register(y)]) => {
                let sum = Address { index: Some(y), ..Address::new(x, 0) };
                self.compute(Operation::Lea, ty, &[Operand::Memory(sum)])
            }
            (Add, &[Register(x), y @ Immediate(known)]) if self.fits_immediate(y) => {
                self.compute(Operation::Lea, ty, &[Operand::Memory(Address::new(x, known as i32))])
            }
            (Add | Subtract | Multiply | And | Or | Xor, &[x, y]) => {
                let operations = match opcode {
                    Add => [Operation::Add, Operation::AddImmediate],
                    Subtract => [Operation::Sub, Operation::SubImmediate],
                    Multiply => [Operation::Imul, Operation::ImulImmediate],
                    And => [Operation::And, Operation::AndImmediate],
                    Or => [Operation::Or, Operation::OrImmediate],
                    _ => [Operation::Xor, Operation::XorImmediate],
                };
                self.compute(operations[usize::from(self.fits_immediate(y))], ty, &[x, y])
            }
            (ShiftLeft | SignedShiftRight | UnsignedShiftRight, &[x, count]) => {
                self.shift(opcode, scalar, x, count)
            }
            (_, &[x, y]) if is_high => self.multiply_high(opcode, scalar, x, y),
            (_, &[x, y]) if opcode.is_division() => self.divide(opcode, scalar, x, y),
            (_, &[x, y]) => {
                let second_wins = match opcode {
                    SignedMinimum => SignedGreater,
                    SignedMaximum => SignedLess,
                    UnsignedMinimum => UnsignedGreater,
                    _ => UnsignedLess,
                };
                let x = self.in_register(x, ty).into();
                let y = if let Immediate(_) = y { y } else { self.in_register(y, ty).into() };
                let condition = self.compare(second_wins, ty.scalar, x, y);
                self.conditional_move(ty, condition, y, x)
            }
            _ => unreachable!("{opcode:?} does not work on integers"),
        }
    }

    /// Whether operands that can be exchanged should be. Only the second can be a constant or memory,
    /// and the first is overwritten, which best suits a value that a loop hands on to itself.
    pub(super) fn is_better_second(&self, first: Operand, second: Operand) -> bool {
        let is_parameter = |Contents { value, .. }: Contents| {
            value.is_some_and(|(value, _)| {
                self.function.instruction(value).is_none() && self.homes[value] == Some(self.block)
            })
        };
        let rank = |operand| match operand {
            Register(register) if is_parameter(self.code.registers[register]) => 0,
            Register(_) => 1,
            Operand::Memory(_) => 2,
            _ => 3,
        };
        rank(first) > rank(second)
    }

    /// Whether an operand can be part of an instruction, which has room for 32 bits.
    pub(super) fn fits_immediate(&self, operand: Operand) -> bool {
        matches!(operand, Immediate(known) if i32::try_from(known).is_ok())
    }

    /// An integer as one of 32 or 64 bits with the same value.
    pub(super) fn extended(
        &mut self,
        x: Operand,
        from: Scalar,
        to: Type,
        is_signed: bool,
    ) -> Operand {
        let (operation, ty) = match (x, from, is_signed) {
            _ if from.bits() >= width(to) => return x,
            (Immediate(_) | Register(_), Scalar::Bool, _) => return x,
            (Immediate(known), _, true) => return Immediate(sign_extend(from, known as u64)),
            (Immediate(known), _, false) => return Immediate(known & from.mask() as i64),
            (_, Scalar::I8, true) => (Operation::MovsxByte, to),
            (_, Scalar::I16, true) => (Operation::MovsxWord, to),
            (_, Scalar::I32, true) => (Operation::Movsxd, to),
            // Any instruction of 32 bits clears the upper half of its result.
            (_, Scalar::I32, false) => (Operation::Mov, Type::I32),
            (_, Scalar::I16, false) => (Operation::MovzxWord, Type::I32),
            _ => (Operation::MovzxByte, Type::I32),
        };
        self.compute(operation, ty, &[x])
    }

    fn shift(&mut self, opcode: Opcode, scalar: Scalar, x: Operand, count: Operand) -> Operand {
        let (ty, last_bit) = (computed_type(scalar), i64::from(scalar.bits() - 1));
        let [by_constant, by_register] = match opcode {
            ShiftLeft => [Operation::Shl, Operation::Shlx],
            SignedShiftRight => [Operation::Sar, Operation::Sarx],
            _ => [Operation::Shr, Operation::Shrx],
        };
        // The processor takes a count modulo 32 or 64.
        let count = match count {
            Immediate(count) => {
                return self.compute(by_constant, ty, &[x, Immediate(count & last_bit)]);
            }
            _ if scalar.bits() < 32 => {
                self.integer(And, Scalar::I32, &[count, Immediate(last_bit)])
            }
            _ => count,
        };
        self.compute(by_register, ty, &[x, count])
    }

    /// The upper half of the product of two operands that have been extended to 64 bits.
    fn multiply_high(&mut self, opcode: Opcode, scalar: Scalar, x: Operand, y: Operand) -> Operand {
        if scalar != Scalar::I64 {
            let product = self.integer(Multiply, Scalar::I64, &[x, y]);
            return self.shift(
                UnsignedShiftRight,
                Scalar::I64,
                product,
                Immediate(scalar.bits().into()),
            );
        }
        let operation =
            if opcode == SignedMultiplyHigh { Operation::ImulWide } else { Operation::Mul };
        let x = self.in_register(x, Type::I64);
        self.assign(RAX, y, Type::I64);
        self.emit(operation, 64, &[x, RAX, RDX].map(Register));
        self.copy_of(RDX.into())
    }

    /// The processor divides `rdx:rax`, and leaves the quotient in `rax` and the remainder in `rdx`.
    fn divide(&mut self, opcode: Opcode, scalar: Scalar, x: Operand, y: Operand) -> Operand {
        let (ty, is_signed) = (computed_type(scalar), signedness(opcode) == Some(true));
        let is_flagged = matches!(self.origin, Some(Origin::Instruction(value)) if self.function.flags(value).no_overflow);
        let is_safe =
            is_flagged || scalar.bits() < 32 || matches!(y, Immediate(known) if known != -1);
        let (mut x, mut y) = (x, self.in_register(y, ty).into());
        if is_signed && !is_safe {
            // It traps on the most negative integer divided by -1, so -x is divided by 1 instead.
            let negated = self.compute(Operation::Neg, ty, &[x]);
            let is_minus_one = self.compare(Equal, ty.scalar, y, Immediate(-1));
            x = self.conditional_move(ty, is_minus_one, negated, x);
            y = self.conditional_move(ty, is_minus_one, Immediate(1), y);
        }
        self.assign(RAX, x, ty);
        if is_signed {
            self.assign(RDX, RAX.into(), ty);
            self.emit(Operation::Sar, width(ty), &[RDX.into(), Immediate((width(ty) - 1).into())]);
        } else {
            self.emit(Operation::XorItself, 32, &[RDX.into(); 2]);
        }
        let operation = if is_signed { Operation::Idiv } else { Operation::Div };
        self.emit(operation, width(ty), &[y, RAX.into(), RDX.into()]);
        let is_quotient = matches!(opcode, SignedDivide | UnsignedDivide);
        self.copy_of(if is_quotient { RAX.into() } else { RDX.into() })
    }

    /// Frees a physical register at once. If nothing else wants it, the allocator drops the copy.
    fn copy_of(&mut self, operand: Operand) -> Operand {
        self.compute(Operation::Copy, Type::I64, &[operand])
    }
}
