//! Operations across the lanes of vectors: choosing among them, and adding them up.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use loupec_ir::{Opcode, Scalar, Type, Value};

use super::Translator;
use super::values::{Parts, REGISTER_BYTES};

impl Translator<'_> {
    /// The instruction `shuffle`. Cranelift's takes two registers, so more are taken in one by one.
    pub(super) fn choose_lanes(&mut self, ty: Type, operands: &[Value]) -> Parts {
        let (vectors, choices) = operands.split_at(operands.len() - usize::from(ty.lanes));
        let mask_bits = (ty.scalar == Scalar::Bool).then(|| self.mask_bits(vectors));
        let parts = |&vector: &Value| match mask_bits {
            Some(bits) => self.mask(vector, bits),
            None => self.parts(vector),
        };
        let sources: Vec<_> = vectors.iter().flat_map(parts).collect();
        let register = self.register_type(sources[0]);
        let (per_part, room) = (register.lane_count().min(ty.lanes.into()), register.lane_count());
        let choice =
            |&lane: &Value| self.function.as_integer(lane).expect("a lane is a constant") as u32;
        let choices: Vec<_> = choices.iter().map(choice).collect();
        let choose_part = |choices: &[u32]| {
            let mut needed: Vec<_> = choices.iter().map(|choice| choice / per_part).collect();
            needed.sort_unstable();
            needed.dedup();
            let (mut result, mut is_in_place) = (sources[needed[0] as usize], false);
            for &next in &needed[usize::from(needed.len() > 1)..] {
                let source = |lane: u32| match choices.get(lane as usize) {
                    Some(choice) if choice / per_part == next => room + choice % per_part,
                    Some(choice) if !is_in_place => choice % per_part,
                    _ => lane,
                };
                result = self.permute(register, [result, sources[next as usize]], source);
                is_in_place = true;
            }
            result
        };
        choices.chunks(per_part as usize).map(choose_part).collect()
    }

    pub(super) fn add_up(&mut self, opcode: Opcode, operands: &[Value]) -> Parts {
        let (ty, mut parts) = (self.type_of(operands[0]), self.parts(operands[0]));
        if let [_, second] = *operands {
            let pairs = parts.into_iter().zip(self.parts(second));
            return match opcode {
                Opcode::DotProducts => pairs.map(|(x, y)| self.dot_products(x, y)).collect(),
                _ => pairs.map(|(x, y)| self.absolute_differences(x, y)).collect(),
            };
        }
        let register = self.register_type(parts[0]);
        let lanes = register.lane_count().min(ty.lanes.into());
        let mut whole = parts.remove(0);
        for part in parts {
            // The lanes of a mask are 0 or -1, so their sum is minus their count.
            whole = if opcode == Opcode::Any {
                self.ins().bor(whole, part)
            } else {
                self.ins().iadd(whole, part)
            };
        }
        if opcode == Opcode::Any {
            let bytes = self.cast(types::I8X16, whole);
            let mut bits = self.ins().vhigh_bits(types::I32, bytes);
            let used = lanes * register.lane_type().bytes();
            if used < REGISTER_BYTES {
                bits = self.ins().band_imm_u(bits, (1 << used) - 1);
            }
            return Parts::from_elem(self.ins().icmp_imm_u(IntCC::NotEqual, bits, 0), 1);
        }
        for half in (0..lanes.ilog2()).rev().map(|power| 1 << power) {
            let upper = self.permute(register, [whole; 2], |lane| lane ^ half);
            whole = self.ins().iadd(whole, upper);
        }
        let mut total = self.ins().extractlane(whole, 0);
        if opcode == Opcode::Count {
            let count = self.ins().ineg(total);
            total = self.resize_scalar(types::I64, count, false);
        }
        Parts::from_elem(total, 1)
    }

    /// Cranelift has `pmaddwd` for exactly this form.
    fn dot_products(&mut self, x: clif::Value, y: clif::Value) -> clif::Value {
        let [low, high] = [false, true].map(|is_high| {
            let [x, y] = [x, y].map(|whole| self.widen_half(whole, is_high, true));
            self.ins().imul(x, y)
        });
        self.ins().iadd_pairwise(low, high)
    }

    /// Three times over, neighbouring lanes are added up in one that is twice as wide.
    fn absolute_differences(&mut self, x: clif::Value, y: clif::Value) -> clif::Value {
        let (over, under) = (self.ins().usub_sat(x, y), self.ins().usub_sat(y, x));
        let mut sums = self.ins().bor(over, under);
        for ty in [types::I16X8, types::I32X4, types::I64X2] {
            let (pairs, half) = (self.cast(ty, sums), u64::from(ty.lane_bits() / 2));
            let (kept, count) = (self.bits(ty, (1 << half) - 1), self.word(half));
            let (low, high) = (self.ins().band(pairs, kept), self.ins().ushr(pairs, count));
            sums = self.ins().iadd(low, high);
        }
        sums
    }
}
