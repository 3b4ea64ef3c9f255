//! Building vectors and taking them apart.
//!
//! Most of AVX2 works on the two 128-bit halves of a register apart, so whatever crosses between them
//! takes an instruction of its own. Two functions hide that: [`slice`](Selector::slice) and
//! [`join`](Selector::join).

use loupec_ir::{Opcode, Scalar, Type, Value};

use super::values::{part_count, part_type, width};
use super::{Parts, Selector};
use crate::kernel::mir::Operand::{self, Immediate, Memory};
use crate::kernel::mir::VECTOR_BYTES;
use crate::kernel::operations::Operation::*;

const HALF_BYTES: u32 = VECTOR_BYTES / 2;

/// A vector of this many bytes, for an instruction that does not care what they mean.
pub(super) fn of_bytes(bytes: u32) -> Type {
    Type::I8.with_lanes(bytes as u8)
}

impl Selector<'_> {
    pub(super) fn shuffle(&mut self, value: Value, opcode: Opcode, operands: &[Value]) -> Parts {
        let ty = self.held_type(value);
        if matches!(opcode, Opcode::Splat | Opcode::Pack) {
            let is_mask = self.is_mask(value);
            let as_lane = |&scalar: &Value| match self.operand(scalar) {
                Immediate(truth) if is_mask => Immediate(-truth),
                truth if is_mask => {
                    let truth = self.in_register(truth, Type::BOOL).into();
                    self.integer(Opcode::Negate, Scalar::I64, &[truth])
                }
                operand => operand,
            };
            let lanes: Vec<_> = operands.iter().map(as_lane).collect();
            return if opcode == Opcode::Splat {
                self.splat(lanes[0], ty)
            } else {
                self.pack(&lanes, ty)
            };
        }
        let mut whole = self.held_type(operands[0]);
        whole.scalar = if ty.is_vector() { ty.scalar } else { whole.scalar };
        let parts = self.parts_as(operands[0], whole);
        match opcode {
            Opcode::Extract => {
                let lane = self.function.as_integer(operands[1]).expect("a lane is a constant");
                let mut scalar = self.lane(&parts, whole, lane as u8);
                if ty == Type::BOOL {
                    scalar = self.integer(Opcode::And, Scalar::I32, &[scalar, Immediate(1)]);
                }
                Parts::from_elem(scalar, 1)
            }
            Opcode::Reverse => {
                parts.iter().rev().map(|&part| self.reverse(part, part_type(ty))).collect()
            }
            _ => {
                let start = if opcode == Opcode::HighHalf { ty.bytes() } else { 0 };
                (0..part_count(ty))
                    .map(|part| self.slice(&parts, start + part * VECTOR_BYTES))
                    .collect()
            }
        }
    }

    /// An operand that starts with the byte `offset` of a vector, and holds as many more as the
    /// largest power of two that divides `offset`.
    pub(super) fn slice(&mut self, parts: &[Operand], offset: u32) -> Operand {
        let (mut part, offset) = (parts[(offset / VECTOR_BYTES) as usize], offset % VECTOR_BYTES);
        match part {
            Immediate(_) => return part,
            Memory(address) => return Memory(address.plus(offset)),
            _ if offset < HALF_BYTES => {}
            _ => {
                part =
                    self.compute_as(Vextracti128, 256, of_bytes(HALF_BYTES), &[part, Immediate(1)])
            }
        }
        match offset % HALF_BYTES {
            0 => part,
            bytes => self.compute(Vpsrldq, of_bytes(HALF_BYTES), &[part, Immediate(bytes.into())]),
        }
    }

    /// The vector that is made of the first `bytes` of each of the `pieces`, which are no constants.
    pub(super) fn join(&mut self, mut pieces: Parts, mut bytes: u32) -> Parts {
        while pieces.len() > 1 && bytes < VECTOR_BYTES {
            let (piece, pair) = (of_bytes(bytes.max(2)), of_bytes(2 * bytes));
            let join_pair = |pair_of_pieces: &[Operand]| {
                let (low, high) =
                    (self.in_register(pair_of_pieces[0], piece).into(), pair_of_pieces[1]);
                let (operation, place) = match (bytes, high) {
                    (1, _) => (Vpunpcklbw, None),
                    (2, _) => (Vpunpcklwd, None),
                    (4, _) => (Vinsertps, Some(1 << 4)),
                    (8, Memory(_)) => (Vmovhps, None),
                    (8, _) => (Vpunpcklqdq, None),
                    _ => (Vinserti128, Some(1)),
                };
                let sources: Parts = [low, high].into_iter().chain(place.map(Immediate)).collect();
                self.compute_as(operation, width(pair), pair, &sources)
            };
            (pieces, bytes) = (pieces.chunks(2).map(join_pair).collect(), 2 * bytes);
        }
        pieces
    }

    /// One lane of a vector of type `ty`, as a scalar.
    pub(super) fn lane(&mut self, parts: &[Operand], ty: Type, lane: u8) -> Operand {
        match self.slice(parts, u32::from(lane) * ty.scalar.bytes()) {
            vector @ Operand::Register(_) if !ty.scalar.is_float() => {
                let operation = if ty.scalar == Scalar::I64 { VmovqStore } else { VmovdStore };
                self.compute_as(operation, 128, ty.with_lanes(1), &[vector])
            }
            scalar => scalar,
        }
    }

    /// A scalar in the first lane of a vector register, or in memory that can stand for one.
    pub(super) fn in_first_lane(&mut self, scalar: Operand, ty: Scalar) -> Operand {
        match scalar {
            Memory(_) if ty.bytes() >= 4 => scalar,
            _ if ty.is_float() => self.in_register(scalar, ty.into()).into(),
            _ => {
                let integer = self.in_register(scalar, ty.into()).into();
                let operation = if ty == Scalar::I64 { Vmovq } else { Vmovd };
                self.compute_as(operation, 128, of_bytes(HALF_BYTES), &[integer])
            }
        }
    }

    /// The vector of type `ty` that has these scalars as its lanes.
    pub(super) fn pack(&mut self, lanes: &[Operand], ty: Type) -> Parts {
        let known = |lane: &Operand| if let Immediate(known) = *lane { Some(known) } else { None };
        if let Some(constants) = lanes.iter().map(known).collect::<Option<Vec<_>>>() {
            let load_part = |lanes: &[i64]| {
                let constant = self.pooled(ty.scalar, |lane| lanes[lane % lanes.len()]);
                self.in_register(constant, part_type(ty)).into()
            };
            return constants.chunks(part_type(ty).lanes.into()).map(load_part).collect();
        }
        let pieces = lanes.iter().map(|&lane| self.in_first_lane(lane, ty.scalar)).collect();
        self.join(pieces, ty.scalar.bytes())
    }

    pub(super) fn splat(&mut self, scalar: Operand, ty: Type) -> Parts {
        let broadcasts = [Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq];
        let operation = broadcasts[ty.scalar.bytes().ilog2() as usize];
        let first = self.in_first_lane(scalar, ty.scalar);
        let part = self.compute_as(operation, width(ty), part_type(ty), &[first]);
        Parts::from_elem(part, part_count(ty) as usize)
    }

    fn reverse(&mut self, part: Operand, ty: Type) -> Operand {
        if ty.bytes() == VECTOR_BYTES && ty.scalar.bytes() == 8 {
            return self.compute(Vpermq, ty, &[part, Immediate(0b00_01_10_11)]);
        }
        // Within a half, this flips the bits of a byte's position that number its lane.
        let flip = (ty.bytes().min(HALF_BYTES) - ty.scalar.bytes()) as usize;
        let order = self.pooled(Scalar::I8, |byte| ((byte ^ flip) % HALF_BYTES as usize) as i64);
        let halves = self.compute(Vpshufb, ty, &[part, order]);
        if ty.bytes() < VECTOR_BYTES {
            halves
        } else {
            self.compute(Vpermq, ty, &[halves, Immediate(0b01_00_11_10)])
        }
    }
}
