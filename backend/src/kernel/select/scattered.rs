//! Masked and compressed stores, masked loads, and gathers. AVX2 has the means for lanes of 32 and 64 bits; narrower lanes
//! go one by one.

use loupec_ir::{Opcode, Scalar, Type, Value};

use super::emit::is_short;
use super::permutations::DOUBLEWORDS;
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

    /// `stored` must be in registers.
    pub(super) fn compressed_store(
        &mut self,
        ty: Type,
        stored: &[Operand],
        pointer: Value,
        mask: Value,
    ) {
        let (mut next, mask) = (self.pointee(pointer, 0), self.exact_mask(mask, ty));
        let mut advance = |this: &mut Self, count: Operand, size: u32| {
            let (here, index) = (next, Some(this.in_register(count, Type::I64)));
            let after = this.address_value(Address { index, scale: size as u8, ..here });
            next = Address::new(this.in_register(after, Type::POINTER), 0);
            here
        };
        if ty.scalar.bytes() >= 4 && ty.bytes() >= VECTOR_BYTES {
            for (&stored, mask) in stored.iter().zip(mask) {
                let (packed, count) = self.compressed(stored, mask);
                let counts = self.splat(count, DOUBLEWORDS)[0];
                let numbers = self.pooled(Scalar::I32, |lane| lane as i64);
                let is_filled = self.compute(Vpcmpgtd, DOUBLEWORDS, &[counts, numbers]);
                let memory = Operand::Memory(advance(self, count, 4));
                self.emit(VpmaskmovdStore, width(ty), &[memory, is_filled, packed]);
            }
            return;
        }
        // No branch could be predicted, so the lanes that are not wanted go to a word in the frame.
        let decoy = self.code.frame.reserve(WORD_BYTES);
        let (decoy, mask_type) =
            (self.address_value(decoy), ty.with_scalar(integer_of_bytes(ty.scalar.bytes())));
        for lane in 0..ty.lanes {
            let (scalar, is_wanted) =
                (self.lane(stored, ty, lane), self.lane(&mask, mask_type, lane));
            let count = self.integer(Opcode::And, Scalar::I64, &[is_wanted, Operand::Immediate(1)]);
            let own = advance(self, count, ty.scalar.bytes());
            let own = self.address_value(own);
            let is_false = self.compare(Opcode::Equal, Scalar::I64, count, Operand::Immediate(0));
            let chosen = self.conditional_move(Type::POINTER, is_false, decoy, own);
            let address = Address::new(self.in_register(chosen, Type::POINTER), 0);
            self.store(address, scalar, ty.with_lanes(1));
        }
    }

    /// The doublewords of a register that a mask wants, moved to its start, and their number. The
    /// mask's bits become bytes, which then pick out the numbers of their lanes.
    fn compressed(&mut self, whole: Operand, mask: Operand) -> (Operand, Operand) {
        let bits = self.compute_as(Vmovmskps, 256, Type::I64, &[mask]);
        let ones =
            self.compute(Pdep, Type::I64, &[bits, Operand::Immediate(0x0101_0101_0101_0101)]);
        let bytes = self.integer(Opcode::Multiply, Scalar::I64, &[ones, Operand::Immediate(0xFF)]);
        let numbers =
            self.compute(Pext, Type::I64, &[Operand::Immediate(0x0706_0504_0302_0100), bytes]);
        let numbers = self.in_first_lane(numbers, Scalar::I64);
        let order = self.compute_as(Vpmovzxbd, 256, DOUBLEWORDS, &[numbers]);
        (
            self.compute(Vpermd, DOUBLEWORDS, &[order, whole]),
            self.compute(Popcnt, Type::I64, &[bits]),
        )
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

    pub(super) fn gather(&mut self, ty: Type, pointer: Value, wide: Value) -> Parts {
        let start = Address { scale: ty.scalar.bytes() as u8, ..self.pointee(pointer, 0) };
        let (narrow, is_signed) = match self.function.operation(wide) {
            Some((Opcode::SignExtend, &[narrow])) => (narrow, true),
            Some((Opcode::ZeroExtend, &[narrow])) => (narrow, false),
            _ => (wide, true),
        };
        let narrow_type = self.function.type_of(narrow);
        // Plain loads beat the instruction for gathers, if no index has to be extracted from a vector.
        if self.can_load_here(narrow) {
            let indices = self.memory_parts(narrow, narrow_type);
            return self.gather_singly(ty, start, (&indices, narrow_type, is_signed));
        }
        let indices = if is_signed && narrow_type.scalar == Scalar::I32 { narrow } else { wide };
        let (index_type, indices) = (self.function.type_of(indices), self.parts(indices));
        let operation = match (index_type.scalar.bytes(), ty.scalar.bytes()) {
            (4, 4) if !is_short(ty) => Vpgatherdd,
            (4, 8) => Vpgatherdq,
            (8, 4) => Vpgatherqd,
            (8, 8) => Vpgatherqq,
            _ => return self.gather_singly(ty, start, (&indices, index_type, true)),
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

    /// A load for each lane. They go in pairs, so that few indices need a register at once.
    fn gather_singly(
        &mut self,
        ty: Type,
        start: Address,
        (indices, index_type, is_signed): (&[Operand], Type, bool),
    ) -> Parts {
        let gather_pair = |first: u8| {
            let elements = [first, first + 1].map(|lane| {
                let index = self.lane(indices, index_type, lane);
                let index = self.extended(index, index_type.scalar, Type::I64, is_signed);
                let index = Some(self.in_register(index, Type::I64));
                Operand::Memory(Address { index, ..start })
            });
            self.pack(&elements, ty.with_lanes(2))[0]
        };
        let pairs = (0..ty.lanes).step_by(2).map(gather_pair).collect();
        self.join(pairs, 2 * ty.scalar.bytes())
    }
}
