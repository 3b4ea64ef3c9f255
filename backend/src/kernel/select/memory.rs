//! Addresses, loads and stores.
//!
//! Every access aims for the mode `[base + index * scale + displacement]`. All globals share one
//! base register, and slots lie at the stack pointer.

use loupec_ir::{Definition, Opcode, Scalar, Type, Value};

use super::values::{integer_of_bytes, is_general, part_count, part_type, width};
use super::{Parts, Selector};
use crate::kernel::mir::{Address, External, Operand, VECTOR_BYTES};
use crate::kernel::operations::Operation::*;
use crate::kernel::registers::{RAX, RCX, RDI, Register};
use crate::runtime::SlotLayout;

/// More than this is cleared by the processor's own loop, which is slow to start.
const LARGEST_UNROLLED_ZERO: u64 = 256;

/// A displacement has 32 bits, and must leave room for the offsets of a vector's parts.
const LARGEST_DISPLACEMENT: u64 = 1 << 30;

impl Selector<'_> {
    pub(super) fn memory(&mut self, value: Value, opcode: Opcode, operands: &[Value]) -> Parts {
        let written = self.function.written_type(value);
        // In memory, each lane of a mask is a byte that holds 0 or 1.
        let is_mask = written.is_vector() && written.scalar == Scalar::Bool;
        let ty = if is_mask { written.with_scalar(Scalar::I8) } else { written };
        let loaded = match opcode {
            Opcode::Load => self.memory_parts(value, ty),
            Opcode::MaskedLoad => self.masked_load(ty, operands[0], operands[1]),
            Opcode::Gather => self.gather(ty, operands[0], operands[1]),
            Opcode::Element(scalar) => {
                let address = self.address(value, scalar);
                return Parts::from_elem(self.address_value(address), 1);
            }
            Opcode::Zero(scalar) => {
                let count = self.operand(operands[1]);
                self.zero(operands[0], count, scalar.bytes());
                return Parts::new();
            }
            _ => {
                let (held, mut stored) = (self.held_type(operands[0]), self.parts(operands[0]));
                if is_mask {
                    stored = self.mask_to_ones(&stored, held, Scalar::I8);
                }
                // One part may be stored where the next would have been loaded from.
                if ty.is_vector() {
                    stored = self.in_registers(&stored, ty);
                }
                if opcode == Opcode::MaskedStore {
                    self.masked_store(ty, &stored, operands[1], operands[2]);
                } else if opcode == Opcode::CompressedStore {
                    self.compressed_store(ty, &stored, operands[1], operands[2]);
                } else {
                    let address = self.address(value, ty.scalar);
                    for (part, stored) in (0..).zip(stored) {
                        self.store(address.plus(part * VECTOR_BYTES), stored, part_type(ty));
                    }
                }
                return Parts::new();
            }
        };
        if is_mask { self.lanewise(Opcode::Negate, ty, &[loaded]) } else { loaded }
    }

    /// The memory that the instruction `load` reads.
    pub(super) fn memory_parts(&mut self, load: Value, ty: Type) -> Parts {
        let address = self.address(load, ty.scalar);
        (0..part_count(ty)).map(|part| Operand::Memory(address.plus(part * VECTOR_BYTES))).collect()
    }

    /// Loads exactly the bytes of `ty`, which is at most one register's worth.
    pub(super) fn load(&mut self, result: Register, address: Address, ty: Type) {
        let mut source = Operand::Memory(address);
        let operation = match (is_general(ty), ty.bytes()) {
            (true, 1) => MovzxByte,
            (true, 2) => MovzxWord,
            (true, _) => Mov,
            (false, 2) => {
                source = self.in_register(source, Type::I16).into();
                Vmovd
            }
            (false, 4) => Vmovss,
            (false, 8) => Vmovsd,
            (false, _) => Vmovups,
        };
        self.emit(operation, width(ty), &[result.into(), source]);
    }

    /// Stores exactly the bytes of `ty`, which is at most one register's worth.
    pub(super) fn store(&mut self, address: Address, stored: Operand, ty: Type) {
        let operation = match (is_general(ty), ty.bytes()) {
            (true, 1) => MovStoreByte,
            (true, 2) => MovStoreWord,
            (true, _) if self.fits_immediate(stored) => MovImmediate,
            (true, _) => MovStore,
            (false, 2) => {
                let vector = self.in_register(stored, ty).into();
                let word = self.compute_as(VmovdStore, 128, Type::I16, &[vector]);
                return self.store(address, word, Type::I16);
            }
            (false, 4) => VmovssStore,
            (false, 8) => VmovsdStore,
            (false, _) => VmovupsStore,
        };
        self.perform(operation, ty, &[Operand::Memory(address), stored]);
    }

    pub(super) fn place_slots(&mut self) {
        for &slot in &self.function.slots {
            let bytes = SlotLayout::bytes_of(self.function, slot);
            self.slots.insert(slot, self.code.frame.reserve(bytes as u32));
        }
    }

    pub(super) fn clear_slots(&mut self) {
        for slot in self.function.slots_to_clear() {
            self.zero(
                slot,
                Operand::Immediate(SlotLayout::bytes_of(self.function, slot) as i64),
                1,
            );
        }
    }

    /// Clears `count` elements of `size` bytes each.
    fn zero(&mut self, pointer: Value, count: Operand, size: u32) {
        let (start, zero) = (self.pointee(pointer, 0), Operand::Immediate(0));
        if let Operand::Immediate(count) = count
            && let bytes @ ..=LARGEST_UNROLLED_ZERO = (count as u64).saturating_mul(size.into())
        {
            let bytes = bytes as u32;
            let step = (1 << bytes.max(1).ilog2()).min(16);
            let ty =
                if step == 16 { Type::I64.with_lanes(2) } else { integer_of_bytes(step).into() };
            let zero = self.in_register(zero, ty).into();
            // The last store may overlap the one before it.
            for offset in (0..bytes).step_by(step as usize) {
                self.store(start.plus(offset.min(bytes - step)), zero, ty);
            }
            return;
        }
        let bytes =
            self.integer(Opcode::Multiply, Scalar::I64, &[count, Operand::Immediate(size.into())]);
        let start = self.address_value(start);
        for (register, operand) in [(RCX, bytes), (RDI, start), (RAX, zero)] {
            self.assign(register, operand, Type::I64);
        }
        self.emit(Stosb, 32, &[RAX, RCX, RDI].map(Operand::from));
    }

    /// The address itself, as a value.
    pub(super) fn address_value(&mut self, address: Address) -> Operand {
        self.compute(Lea, Type::I64, &[Operand::Memory(address)])
    }

    /// The element that a `load`, `store` or `element` names.
    fn address(&mut self, value: Value, scalar: Scalar) -> Address {
        let access = self.function.access(value).expect("it names an element");
        let was_in_address = std::mem::replace(&mut self.is_in_address, true);
        let (mut index, mut constant) = access.first().map_or((None, 0), |first| self.split(first));
        for subscript in access.inner() {
            let extent = self.operand(subscript.extent);
            let mut row = index;
            match extent {
                Operand::Immediate(extent) => constant = constant.wrapping_mul(extent),
                _ => row = self.sum(row, Some(Operand::Immediate(std::mem::take(&mut constant)))),
            }
            let row = row.map(|row| self.integer(Opcode::Multiply, Scalar::I64, &[row, extent]));
            let (inner, inner_constant) = self.split(subscript.index);
            (index, constant) = (self.sum(row, inner), constant.wrapping_add(inner_constant));
        }
        let address = self.pointee(access.base(), constant.wrapping_mul(scalar.bytes().into()));
        let index = index.map(|index| self.in_register(index, Type::I64));
        self.is_in_address = was_in_address;
        Address { index, scale: scalar.bytes() as u8, ..address }
    }

    /// The address that lies `offset` bytes past a pointer.
    pub(super) fn pointee(&mut self, pointer: Value, offset: i64) -> Address {
        let (base, start) = match self.function[pointer].definition {
            Definition::Global(global) => {
                let base = self.in_register(Operand::External(External::Globals), Type::POINTER);
                (base, self.linkage.globals.offsets[global] as i64)
            }
            Definition::Slot { .. } => {
                let Address { base, displacement, .. } = self.slots[&pointer];
                (base.expect("a slot is in the frame"), displacement.into())
            }
            _ => (self.register(pointer), 0),
        };
        let displacement = start.wrapping_add(offset);
        if displacement.unsigned_abs() <= LARGEST_DISPLACEMENT {
            return Address::new(base, displacement as i32);
        }
        let index = Some(self.in_register(Operand::Immediate(displacement), Type::I64));
        let sum = self.address_value(Address { index, ..Address::new(base, 0) });
        Address::new(self.in_register(sum, Type::POINTER), 0)
    }

    /// An index as an operand, if it needs one, plus a constant.
    fn split(&mut self, index: Value) -> (Option<Operand>, i64) {
        let (variable, constant) = self.plan.split_subscript(self.function, index);
        (variable.map(|variable| self.operand(variable)), constant)
    }

    fn sum(&mut self, x: Option<Operand>, y: Option<Operand>) -> Option<Operand> {
        let y = y.filter(|&y| y != Operand::Immediate(0));
        x.zip(y).map(|(x, y)| self.integer(Opcode::Add, Scalar::I64, &[x, y])).or(x).or(y)
    }
}
