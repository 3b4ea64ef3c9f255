//! Masked loads and stores, and gathers. AVX2 has them for lanes of 32 and 64 bits; narrower lanes
//! go one by one.

use loupec_ir::{Opcode, Scalar, Type, Value};

use super::emit::is_short;
use super::values::{contents, integer_of_bytes, part_type, width};
use super::{Parts, Selector};
use crate::kernel::mir::{Address, Operand, VECTOR_BYTES, WORD_BYTES};
use crate::kernel::operations::Operation::*;

impl Selector<'_> {
    pub(super) fn masked_load(&mut self, ty: Type, pointer: Value, mask: Value) -> Parts {
        let (start, mask) = (self.pointee(pointer, 0), self.exact_mask(mask, ty));
        let operation = match ty.scalar.bytes() {
            4 => Vpmaskmovd,
            8 => Vpmaskmovq,
            _ => {
                let addresses = self.masked_addresses(start, &mask, ty);
                return self.pack(&Vec::from_iter(addresses.into_iter().map(Operand::Memory)), ty);
            }
        };
        let load = |(part, mask)| {
            let memory = Operand::Memory(start.plus(part * VECTOR_BYTES));
            self.compute_as(operation, width(ty), part_type(ty), &[mask, memory])
        };
        (0..).zip(mask).map(load).collect()
    }

    /// `stored` must be in registers.
    pub(super) fn masked_store(
        &mut self,
        ty: Type,
        stored: &[Operand],
        pointer: Value,
        mask: Value,
    ) {
        let (start, mask) = (self.pointee(pointer, 0), self.exact_mask(mask, ty));
        let operation = match ty.scalar.bytes() {
            4 => VpmaskmovdStore,
            8 => VpmaskmovqStore,
            _ => {
                for (lane, address) in (0..).zip(self.masked_addresses(start, &mask, ty)) {
                    let scalar = self.lane(stored, ty, lane);
                    self.store(address, scalar, ty.with_lanes(1));
                }
                return;
            }
        };
        for (part, (mask, &stored)) in (0..).zip(mask.into_iter().zip(stored)) {
            let memory = Operand::Memory(start.plus(part * VECTOR_BYTES));
            self.emit(operation, width(ty), &[memory, mask, stored]);
        }
    }

    /// A mask for lanes of `ty`, in registers, and with no rubbish that would touch memory.
    fn exact_mask(&mut self, mask: Value, ty: Type) -> Parts {
        let ty = ty.with_scalar(integer_of_bytes(ty.scalar.bytes()));
        let mut parts = self.parts_as(mask, ty);
        if is_short(ty) {
            let is_used = self.pooled(ty.scalar, |lane| -i64::from(lane < ty.lanes.into()));
            parts[0] = self.compute(Vpand, ty, &[parts[0], is_used]);
        }
        self.in_registers(&parts, ty)
    }

    /// The address of each lane or, where the mask is false, of a zero in the frame.
    fn masked_addresses(&mut self, start: Address, mask: &[Operand], ty: Type) -> Vec<Address> {
        let decoy = self.code.frame.reserve(WORD_BYTES);
        self.store(decoy, Operand::Immediate(0), Type::I64);
        let decoy = self.address_value(decoy);
        let of_lane = |lane: u8| {
            let is_wanted = self.lane(mask, ty, lane);
            let own = self.address_value(start.plus(u32::from(lane) * ty.scalar.bytes()));
            let is_false = self.compare(Opcode::Equal, ty.scalar, is_wanted, Operand::Immediate(0));
            let chosen = self.conditional_move(Type::POINTER, is_false.negated(), own, decoy);
            Address::new(self.in_register(chosen, Type::POINTER), 0)
        };
        (0..ty.lanes).map(of_lane).collect()
    }

    pub(super) fn gather(&mut self, ty: Type, pointer: Value, mut indices: Value) -> Parts {
        if let Some((Opcode::SignExtend, &[narrow])) = self.function.operation(indices)
            && self.function.type_of(narrow).scalar == Scalar::I32
        {
            indices = narrow;
        }
        let (index_type, indices) = (self.function.type_of(indices), self.parts(indices));
        let start = Address { scale: ty.scalar.bytes() as u8, ..self.pointee(pointer, 0) };
        let operation = match (index_type.scalar.bytes(), ty.scalar.bytes()) {
            (4, 4) if !is_short(ty) => Vpgatherdd,
            (4, 8) => Vpgatherdq,
            (8, 4) => Vpgatherqd,
            (8, 8) => Vpgatherqq,
            _ => {
                let of_lane = |lane| {
                    let index = self.lane(&indices, index_type, lane);
                    let index = self.extended(index, index_type.scalar, Type::I64, true);
                    Operand::Memory(Address {
                        index: Some(self.in_register(index, Type::I64)),
                        ..start
                    })
                };
                let lanes: Vec<_> = (0..ty.lanes).map(of_lane).collect();
                return self.pack(&lanes, ty);
            }
        };
        // One instruction takes as many lanes as fit a register, as indices and as elements.
        let lanes = part_type(ty).lanes.min(part_type(index_type).lanes);
        let [piece, piece_indices] = [ty, index_type].map(|ty| ty.with_lanes(lanes));
        let gather_piece = |first: u8| {
            let slice = self.slice(&indices, u32::from(first) * index_type.scalar.bytes());
            let index = Some(self.in_register(slice, piece_indices));
            let [result, mask] = [0, -1].map(|bits| {
                let register = self.code.registers.push(contents(piece));
                self.assign(register, Operand::Immediate(bits), piece);
                Operand::from(register)
            });
            let memory = Operand::Memory(Address { index, ..start });
            self.emit(operation, width(piece).max(width(piece_indices)), &[result, memory, mask]);
            result
        };
        let pieces = (0..ty.lanes).step_by(lanes.into()).map(gather_piece).collect();
        self.join(pieces, piece.bytes())
    }
}
