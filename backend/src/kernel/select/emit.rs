//! Adding instructions to a tile.
//!
//! A tile is written as if each instruction took any operands and gave a new result. Here a constant
//! or memory goes into a register where the encoding asks for one, and a two-address instruction
//! gets a copy to overwrite.

use loupec_ir::{Scalar, Type};
use smallvec::SmallVec;

use super::values::{contents, is_general, part_type, width};
use super::{Parts, Selector};
use crate::kernel::mir::{Contents, Instruction, Operand, VECTOR_BYTES};
use crate::kernel::operations::{Field, Operation, Role};
use crate::kernel::registers::Register;

impl Selector<'_> {
    /// Adds an instruction whose operands fit it.
    pub(super) fn emit(&mut self, operation: Operation, bits: u32, operands: &[Operand]) {
        let instruction = Instruction::new(operation, bits, operands);
        self.tile.push(Instruction { origin: self.origin, ..instruction });
    }

    /// Adds an instruction that works on `sources` of type `ty`, and returns its result.
    pub(super) fn compute(
        &mut self,
        operation: Operation,
        ty: Type,
        sources: &[Operand],
    ) -> Operand {
        let result = self.code.registers.push(contents(ty));
        let mut sources = sources;
        if operation.operand(0).1 == Role::Modify {
            self.assign(result, sources[0], ty);
            sources = &sources[1..];
        }
        self.perform(operation, ty, &[&[result.into()], sources].concat());
        result.into()
    }

    /// The same for an instruction that leaves a result of another type. Its sources must fit it
    /// as they are.
    pub(super) fn compute_as(
        &mut self,
        operation: Operation,
        bits: u32,
        result: Type,
        sources: &[Operand],
    ) -> Operand {
        let result = self.code.registers.push(contents(result)).into();
        self.emit(operation, bits, &[&[result], sources].concat());
        result
    }

    /// Adds an instruction on `operands` of type `ty`, after moving those that do not fit it.
    pub(super) fn perform(&mut self, operation: Operation, ty: Type, operands: &[Operand]) {
        let fitted = |(position, &operand): (usize, &Operand)| {
            let (field, role) = operation.operand(position);
            match operand {
                Operand::Immediate(_) if field.takes_constant() => operand,
                Operand::Immediate(lane) if field == Field::Rm && !is_general(ty) => {
                    let constant = self.pooled_lanes(lane, ty.scalar);
                    self.hoisted(constant, contents(ty)).map_or(constant, Operand::Register)
                }
                // An instruction would read more than a short vector, whose array may end there.
                Operand::Memory(_) if field == Field::Rm && !is_short(ty) => operand,
                Operand::Memory(_) | Operand::Immediate(_) if role == Role::Read => {
                    self.in_register(operand, ty).into()
                }
                _ => operand,
            }
        };
        let operands: SmallVec<[_; 4]> = operands.iter().enumerate().map(fitted).collect();
        self.emit(operation, width(ty), &operands);
    }

    /// An operand of type `ty`, in a register that must not be changed. No flag is changed either.
    pub(super) fn in_register(&mut self, operand: Operand, ty: Type) -> Register {
        match operand {
            Operand::Register(register) => register,
            Operand::Memory(address) if address.base.is_some() => {
                let result = self.code.registers.push(contents(ty));
                self.load(result, address, ty);
                result
            }
            _ => {
                let constant = self.as_source(operand, ty);
                self.hoisted(constant, contents(ty)).unwrap_or_else(|| {
                    let contents = Contents { constant: Some(constant), ..contents(ty) };
                    let result = self.code.registers.push(contents);
                    self.assign(result, operand, ty);
                    result
                })
            }
        }
    }

    /// The same for each part of a vector.
    pub(super) fn in_registers(&mut self, parts: &[Operand], ty: Type) -> Parts {
        parts.iter().map(|&part| self.in_register(part, part_type(ty)).into()).collect()
    }

    /// Puts an operand of type `ty` into `register`.
    pub(super) fn assign(&mut self, register: Register, operand: Operand, ty: Type) {
        match self.as_source(operand, ty) {
            Operand::Memory(address) if address.base.is_some() => self.load(register, address, ty),
            source => self.emit(Operation::Copy, contents(ty).bits, &[register.into(), source]),
        }
    }

    pub(super) fn copying(register: Register, source: Operand, bits: u32) -> Instruction {
        Instruction::new(Operation::Copy, bits, &[register.into(), source])
    }

    /// The operand in the form that can be copied: a constant for vector registers lies in the pool.
    pub(super) fn as_source(&mut self, operand: Operand, ty: Type) -> Operand {
        match operand {
            Operand::Immediate(lane) if !is_general(ty) => self.pooled_lanes(lane, ty.scalar),
            _ => operand,
        }
    }

    /// The register in which the innermost loop keeps a constant, if there is a loop.
    fn hoisted(&mut self, constant: Operand, contents: Contents) -> Option<Register> {
        let preheader = self.preheaders[self.plan.loops[self.block]?]?;
        let new = || self.code.registers.push(Contents { constant: Some(constant), ..contents });
        Some(*self.hoisted.entry((preheader, constant, contents.bits)).or_insert_with(new))
    }

    fn pooled_lanes(&mut self, lane: i64, scalar: Scalar) -> Operand {
        self.pooled(scalar, |_| lane)
    }

    /// The vector in the pool whose each lane is what `lane` says.
    pub(super) fn pooled(&mut self, scalar: Scalar, lane: impl Fn(usize) -> i64) -> Operand {
        let size = scalar.bytes() as usize;
        let bytes: [u8; VECTOR_BYTES as usize] =
            std::array::from_fn(|byte| lane(byte / size).to_le_bytes()[byte % size]);
        self.code.pooled(bytes)
    }
}

/// Whether a vector fills less than the smallest vector register.
pub(super) fn is_short(ty: Type) -> bool {
    ty.is_vector() && ty.bytes() < 16
}
