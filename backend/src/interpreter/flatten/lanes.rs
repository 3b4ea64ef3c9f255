//! The steps of instructions that work on lanes. A scalar has one.

use loupec_ir::{Opcode, Scalar, Shape, Value};

use super::Flattener;
use crate::interpreter::steps::{Place, Register, Step};

impl Flattener<'_, '_> {
    pub(super) fn one_lane(&mut self, value: Value, to: Register, lane: u8) {
        let (opcode, operands) = self.function.operation(value).expect("it is in a block");
        let ty = self.function.type_of(value);
        let (to, scalar) = (to + Register::from(lane), ty.scalar);
        let from = self.function.type_of(operands[0]).scalar;
        let step = match (opcode.shape(), opcode) {
            (Shape::Unary, _) => {
                Step::Unary { opcode, scalar, to, x: self.lane(operands[0], lane) }
            }
            (Shape::Binary, _) => {
                let [x, y] = self.first(operands, lane);
                let is_signed = matches!(opcode, Opcode::SignedDivide | Opcode::SignedRemainder);
                if is_signed && self.function.flags(value).no_overflow {
                    self.push(Step::NoOverflow { scalar, x, y });
                }
                match (opcode, scalar) {
                    (Opcode::Add, Scalar::I32) => Step::Add32 { to, x, y },
                    (Opcode::Add, Scalar::I64) => Step::Add64 { to, x, y },
                    (Opcode::FloatAdd, Scalar::F64) => Step::AddDoubles { to, x, y },
                    (Opcode::FloatMultiply, Scalar::F64) => Step::MultiplyDoubles { to, x, y },
                    _ => Step::Binary { opcode, scalar, to, x, y },
                }
            }
            (Shape::Ternary, _) => {
                let [x, y, z] = self.first(operands, lane);
                Step::MultiplyAdd { scalar, to, x, y, z }
            }
            (Shape::Compare, _) => {
                let [x, y] = self.first(operands, lane);
                Step::Compare { opcode, scalar: from, to, x, y }
            }
            (_, Opcode::SignExtend) if from == Scalar::I32 => {
                Step::Extend32 { to, x: self.lane(operands[0], lane) }
            }
            (Shape::Convert, _) => {
                Step::Convert { opcode, from, scalar, to, x: self.lane(operands[0], lane) }
            }
            (Shape::Select, _) => {
                // Both halves of a pointer have the one condition.
                let (condition, [x, y]) =
                    (self.lane(operands[0], lane % ty.lanes), self.first(&operands[1..], lane));
                Step::Select { to, condition, x, y }
            }
            (_, Opcode::Splat) => Step::Move { to, x: self.lane(operands[0], 0) },
            (_, Opcode::Pack) => Step::Move { to, x: self.lane(operands[usize::from(lane)], 0) },
            (_, Opcode::Shuffle) => {
                let choice = operands[operands.len() - usize::from(ty.lanes - lane)];
                let chosen =
                    self.function.as_integer(choice).expect("a lane is a constant") as usize;
                let lanes = usize::from(ty.lanes);
                Step::Move { to, x: self.lane(operands[chosen / lanes], (chosen % lanes) as u8) }
            }
            (_, Opcode::LowHalf) => Step::Move { to, x: self.lane(operands[0], lane) },
            (_, Opcode::HighHalf) => Step::Move { to, x: self.lane(operands[0], ty.lanes + lane) },
            (_, Opcode::Reverse) => {
                Step::Move { to, x: self.lane(operands[0], ty.lanes - 1 - lane) }
            }
            _ => {
                let chosen = self.function.as_integer(operands[1]).expect("a lane is a constant");
                Step::Move { to, x: self.lane(operands[0], chosen as u8) }
            }
        };
        self.push(step);
    }

    /// One lane of a masked access, or of a gather.
    pub(super) fn access_lane(&mut self, value: Value, to: Register, lane: u8) {
        let (opcode, operands) = self.function.operation(value).expect("it is in a block");
        let &[.., pointer, last] = operands else { unreachable!("it has a mask or indices") };
        let (to, scalar) = (to + Register::from(lane), self.function.written_type(value).scalar);
        let (base, last, zero) = (self.lane(pointer, 0), self.lane(last, lane), self.constant(0));
        let place = Place { base, index: zero, lane, scalar, bytes: scalar.bytes() as u8 };
        match opcode {
            Opcode::Gather => {
                self.push(Step::Load { to, place: Place { index: last, lane: 0, ..place } })
            }
            Opcode::MaskedLoad => {
                self.push(Step::Move { to, x: zero });
                self.when(last, |this| this.push(Step::Load { to, place }));
            }
            _ => {
                let x = self.lane(operands[0], lane);
                self.when(last, |this| this.push(Step::Store { x, place }));
            }
        }
    }

    pub(super) fn store_compressed(&mut self, value: Value) {
        let (operands, ty) = (self.function.operands(value), self.function.written_type(value));
        let (base, index, zero) = (self.lane(operands[1], 0), self.temporary(), self.constant(0));
        let place =
            Place { base, index, lane: 0, scalar: ty.scalar, bytes: ty.scalar.bytes() as u8 };
        self.push(Step::Move { to: index, x: zero });
        for lane in 0..ty.lanes {
            let [x, is_wanted] = self.first(&[operands[0], operands[2]], lane);
            self.when(is_wanted, |this| this.push(Step::Store { x, place }));
            self.push(Step::Add64 { to: index, x: index, y: is_wanted });
        }
    }

    /// An instruction of which each lane sums up several neighbouring lanes of its operands.
    pub(super) fn add_up(&mut self, value: Value, to: Register) {
        let (opcode, operands) = self.function.operation(value).expect("it is in a block");
        let (from, ty) = (self.function.written_type(value), self.function.type_of(value));
        let (scalar, zero) = (ty.scalar, self.constant(0));
        let terms = [self.temporary(), self.temporary()];
        for lane in 0..from.lanes {
            let (to, group) =
                (to + Register::from(lane / (from.lanes / ty.lanes)), from.lanes / ty.lanes);
            let extension =
                if opcode == Opcode::DotProducts { Opcode::SignExtend } else { Opcode::ZeroExtend };
            for (&operand, to) in operands.iter().zip(terms) {
                let x = self.lane(operand, lane);
                self.push(Step::Convert { opcode: extension, from: from.scalar, scalar, to, x });
            }
            let [x, y] = terms;
            if opcode == Opcode::DotProducts {
                self.push(Step::Binary { opcode: Opcode::Multiply, scalar, to: x, x, y });
            } else if opcode == Opcode::AbsoluteDifferences {
                self.push(Step::Binary { opcode: Opcode::Subtract, scalar, to: x, x, y });
                self.push(Step::Unary { opcode: Opcode::Absolute, scalar, to: x, x });
            }
            let opcode = if opcode == Opcode::Any { Opcode::Or } else { Opcode::Add };
            self.push(Step::Binary {
                opcode,
                scalar,
                to,
                x,
                y: if lane % group == 0 { zero } else { to },
            });
        }
    }
}
