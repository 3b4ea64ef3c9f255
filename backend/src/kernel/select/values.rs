//! How the values of the IR lie in registers, and how a tile asks for them.
//!
//! - An integer of fewer than 64 bits has rubbish above them. A `bool` is exactly 0 or 1.
//! - A vector takes a register for every 256 bits. A shorter one has rubbish in the other lanes.
//! - A vector of `bool` is a *mask*: integers that are all ones or all zeros, as wide as the lanes
//!   of the comparison that made it.

use loupec_ir::{Definition, Opcode, Scalar, Shape, Type, Value};

use super::{Parts, Selector};
use crate::kernel::mir::{Contents, Operand, VECTOR_BYTES};
use crate::kernel::registers::Register;

pub(super) fn integer_of_bytes(bytes: u32) -> Scalar {
    [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64][bytes.ilog2() as usize]
}

/// The type of each of a value's [`Parts`].
pub(super) fn part_type(ty: Type) -> Type {
    ty.with_lanes(ty.lanes.min((VECTOR_BYTES / ty.scalar.bytes()) as u8))
}

pub(super) fn part_count(ty: Type) -> u32 {
    ty.bytes().div_ceil(VECTOR_BYTES)
}

pub(super) fn is_general(ty: Type) -> bool {
    !ty.is_vector() && !ty.scalar.is_float()
}

/// The width of the instructions that work on a part of this type.
pub(super) fn width(ty: Type) -> u32 {
    (8 * ty.bytes()).clamp(if is_general(ty) { 32 } else { 128 }, 8 * VECTOR_BYTES)
}

pub(super) fn contents(ty: Type) -> Contents {
    if is_general(ty) { Contents::GENERAL } else { Contents::vector(width(ty)) }
}

impl Selector<'_> {
    pub(super) fn is_mask(&self, value: Value) -> bool {
        let ty = self.function.type_of(value);
        ty.is_vector() && ty.scalar == Scalar::Bool
    }

    /// The type as which `value` lies in registers. Unless it has reason not to, a mask fills one.
    pub(super) fn held_type(&self, value: Value) -> Type {
        let ty = self.function.type_of(value);
        if !self.is_mask(value) {
            return ty;
        }
        let filling = integer_of_bytes((VECTOR_BYTES / u32::from(ty.lanes)).min(8));
        ty.with_scalar(self.mask_lanes[value].unwrap_or(filling))
    }

    /// The lanes in which the instruction `value` leaves a mask at no extra cost.
    pub(super) fn natural_lanes(&self, value: Value) -> Option<Scalar> {
        let (opcode, operands) = self.function.operation(value).filter(|_| self.is_mask(value))?;
        match opcode.shape() {
            Shape::Memory => Some(Scalar::I8),
            Shape::Compare if !self.is_mask(operands[0]) => {
                Some(integer_of_bytes(self.function.type_of(operands[0]).scalar.bytes()))
            }
            _ => {
                let is_computed = |&&x: &&Value| self.function.as_constant(x).is_none();
                let model = operands.iter().filter(is_computed).find(|&&x| self.is_mask(x))?;
                Some(self.held_type(*model).scalar)
            }
        }
    }

    /// The registers of an instruction or a parameter.
    pub(super) fn request(&mut self, value: Value) -> &[Register] {
        if self.requests[value].is_empty() {
            let ty = self.held_type(value);
            for part in 0..part_count(ty) as u8 {
                let part = (part_count(ty) > 1).then_some(part);
                let contents = Contents { value: Some((value, part)), ..contents(ty) };
                self.requests[value].push(self.code.registers.push(contents));
            }
        }
        &self.requests[value]
    }

    /// Says that the tile of `value` has left it in `parts`.
    pub(super) fn define(&mut self, value: Value, parts: &[Operand]) {
        for (requested, &part) in self.requests[value].clone().into_iter().zip(parts) {
            let ty = part_type(self.held_type(value));
            let (found, name) = (self.in_register(part, ty), self.code.registers[requested].value);
            self.code.registers[found].value = self.code.registers[found].value.or(name);
            self.aliases[requested] = Some(found);
        }
    }

    /// `value` as operands of the current tile, which takes in a constant, and a load if it can.
    pub(super) fn parts(&mut self, value: Value) -> Parts {
        let ty = self.held_type(value);
        match self.function[value].definition {
            Definition::Constant(constant) => {
                let is_signed = ty.scalar.is_integer();
                let lane = if is_signed { constant.signed() } else { constant.bits() as i64 };
                Parts::from_elem(Operand::Immediate(lane), part_count(ty) as usize)
            }
            Definition::Global(_) | Definition::Slot { .. } => {
                let address = self.pointee(value, 0);
                Parts::from_elem(self.address_value(address), 1)
            }
            _ if self.plan.uses[value] == 1 && self.can_load_here(value) => {
                self.memory_parts(value, ty)
            }
            _ => self.request(value).iter().map(|&register| register.into()).collect(),
        }
    }

    /// The same, with a mask brought to the lanes of `ty`.
    pub(super) fn parts_as(&mut self, value: Value, ty: Type) -> Parts {
        let (held, parts) = (self.held_type(value), self.parts(value));
        if self.is_mask(value) { self.resize_mask(&parts, held, ty.scalar) } else { parts }
    }

    /// A scalar as an operand.
    pub(super) fn operand(&mut self, value: Value) -> Operand {
        self.parts(value)[0]
    }

    /// A scalar in a register.
    pub(super) fn register(&mut self, value: Value) -> Register {
        let operand = self.operand(value);
        self.in_register(operand, self.function.type_of(value))
    }

    /// Whether `value` is a load that would give the same in the current tile.
    pub(super) fn can_load_here(&self, value: Value) -> bool {
        self.function.opcode(value) == Some(Opcode::Load)
            && self.epochs[value] == self.epoch
            && !self.is_mask(value)
            // Otherwise a long chain of loads would be selected by as deep a recursion.
            && !self.is_in_address
    }
}
