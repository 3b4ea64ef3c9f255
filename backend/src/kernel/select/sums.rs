//! Operations that add up lanes, or ask whether any is true.

use loupec_ir::{Opcode, Scalar, Type, Value};

use super::emit::is_short;
use super::values::{part_type, width};
use super::{Parts, Selector};
use crate::kernel::mir::Operand::{self, Immediate};
use crate::kernel::operations::Condition;
use crate::kernel::operations::Operation::*;

impl Selector<'_> {
    pub(super) fn add_up(&mut self, opcode: Opcode, operands: &[Value]) -> Parts {
        let ty = self.held_type(operands[0]);
        let total = match opcode {
            Opcode::Any => self.as_truth(|this| this.test_lanes(operands[0])),
            Opcode::Count => {
                let mut bytes = Immediate(0);
                for part in self.parts(operands[0]) {
                    let bits = self.highest_bits(part, part_type(ty));
                    let more = self.compute(Popcnt, Type::I64, &[bits]);
                    bytes = if bytes == Immediate(0) {
                        more
                    } else {
                        self.integer(Opcode::Add, Scalar::I64, &[bytes, more])
                    };
                }
                let shift = Immediate(ty.scalar.bytes().ilog2().into());
                self.integer(Opcode::UnsignedShiftRight, Scalar::I64, &[bytes, shift])
            }
            Opcode::Sum => {
                let (mut sums, mut piece) =
                    (self.fold_parts(Opcode::Add, operands[0]), part_type(ty));
                while piece.is_vector() {
                    let upper = self.slice(&[sums], piece.bytes() / 2);
                    let half = piece.with_lanes((piece.lanes / 2).max(2));
                    (sums, piece.lanes) =
                        (self.packed(Opcode::Add, half, &[sums, upper]), piece.lanes / 2);
                }
                self.lane(&[sums], ty, 0)
            }
            _ => {
                let operation = if opcode == Opcode::DotProducts { Vpmaddwd } else { Vpsadbw };
                let pairs = self.parts(operands[0]).into_iter().zip(self.parts(operands[1]));
                return pairs
                    .map(|(x, y)| self.compute(operation, part_type(ty), &[x, y]))
                    .collect();
            }
        };
        Parts::from_elem(total, 1)
    }

    /// Sets the flags, and returns the condition under which some lane of `mask` is true.
    pub(super) fn test_lanes(&mut self, mask: Value) -> Condition {
        let whole = self.fold_parts(Opcode::Or, mask);
        let bits = self.highest_bits(whole, part_type(self.held_type(mask)));
        self.perform(Test, Type::I32, &[bits; 2]);
        Condition::NotEqual
    }

    /// The parts of a vector, joined lane by lane in one register.
    fn fold_parts(&mut self, opcode: Opcode, vector: Value) -> Operand {
        let (ty, parts) = (part_type(self.held_type(vector)), self.parts(vector));
        let whole = parts.into_iter().reduce(|x, y| self.packed(opcode, ty, &[x, y]));
        self.in_register(whole.expect("a vector has a part"), ty).into()
    }

    /// The highest bit of each byte of a part.
    fn highest_bits(&mut self, part: Operand, ty: Type) -> Operand {
        let part = self.in_register(part, ty).into();
        let bits = self.compute_as(Vpmovmskb, width(ty), Type::I64, &[part]);
        let used = Immediate((1 << ty.bytes()) - 1);
        if is_short(ty) { self.integer(Opcode::And, Scalar::I64, &[bits, used]) } else { bits }
    }
}
