//! Conversions of vectors, which change the number of parts when they change the lanes' width.

use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Scalar, Type, Value};

use super::Translator;
use super::values::{Parts, integer_type, part_count, register_of};

/// How integer lanes change their width.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resizing {
    /// They keep their signed values, and below 32 bits saturate.
    Signed,
    /// They are filled with zeros, or cut.
    Bits,
    /// From signed values of 32 bits, they saturate as unsigned.
    ToUnsigned,
}

impl Translator<'_> {
    /// There is no result where the processor has no better way than lane by lane.
    pub(super) fn convert_vector(
        &mut self,
        opcode: Opcode,
        operand: Value,
        to: Type,
    ) -> Option<Parts> {
        let (from, lanes, bits) = (self.type_of(operand).scalar, to.lanes, to.scalar.bits());
        if from == Scalar::Bool {
            return Some(
                self.mask(operand, bits).iter().map(|&part| self.ins().ineg(part)).collect(),
            );
        }
        let parts = self.parts(operand);
        Some(match opcode {
            SignExtend => self.resize(parts, lanes, bits, Resizing::Signed),
            ZeroExtend | Truncate => self.resize(parts, lanes, bits, Resizing::Bits),
            FloatWiden => {
                self.each_half(&parts, lanes, |this, half| this.ins().fvpromote_low(half))
            }
            FloatNarrow => self.join_halves(&parts, |this, part| this.ins().fvdemote(part)),
            SignedToFloat | UnsignedToFloat => {
                self.integers_to_floats(opcode == SignedToFloat, parts, from, to)?
            }
            _ if bits == 64 => return None,
            _ => {
                let is_signed = opcode == FloatToSigned || bits < 32;
                let integers = self.floats_to_words(is_signed, &parts, from);
                let resizing =
                    if opcode == FloatToSigned { Resizing::Signed } else { Resizing::ToUnsigned };
                self.resize(integers, lanes, bits, resizing)
            }
        })
    }

    fn integers_to_floats(
        &mut self,
        is_signed: bool,
        parts: Parts,
        from: Scalar,
        to: Type,
    ) -> Option<Parts> {
        let resizing = if is_signed { Resizing::Signed } else { Resizing::Bits };
        // Once it is widened, a narrow unsigned integer takes the cheaper signed conversion.
        let is_signed = is_signed || from.bits() < 32;
        let convert = |this: &mut Self, ty, part| match is_signed {
            true => this.ins().fcvt_from_sint(ty, part),
            false => this.ins().fcvt_from_uint(ty, part),
        };
        let parts = self.resize(parts, to.lanes, from.bits().max(32), resizing);
        Some(match (from, to.scalar) {
            (Scalar::I64, Scalar::F32) => return None,
            (Scalar::I64, _) => {
                parts.iter().map(|&part| convert(self, types::F64X2, part)).collect()
            }
            (_, Scalar::F32) => {
                parts.iter().map(|&part| convert(self, types::F32X4, part)).collect()
            }
            // Cranelift fuses the widening of a low half with the conversion.
            _ => self.each_half(&parts, to.lanes, |this, half| {
                let wide = this.widen_half(half, false, is_signed);
                convert(this, types::F64X2, wide)
            }),
        })
    }

    /// To lanes of 32 bits, saturating.
    fn floats_to_words(&mut self, is_signed: bool, parts: &Parts, from: Scalar) -> Parts {
        let convert = |this: &mut Self, ty, part| match is_signed {
            true => this.ins().fcvt_to_sint_sat(ty, part),
            false => this.ins().fcvt_to_uint_sat(ty, part),
        };
        if from == Scalar::F32 {
            return parts.iter().map(|&part| convert(self, types::I32X4, part)).collect();
        }
        // Cranelift knows the conversion to 64 bits only when it is at once narrowed like this.
        self.join_halves(parts, |this, part| {
            let (wide, zero) = (convert(this, types::I64X2, part), this.bits(types::I64X2, 0));
            if is_signed { this.ins().snarrow(wide, zero) } else { this.ins().uunarrow(wide, zero) }
        })
    }

    /// Applies `widen` to each pair of 32-bit lanes, moved to the low half of a register.
    fn each_half(
        &mut self,
        parts: &Parts,
        lanes: u8,
        widen: impl Fn(&mut Self, clif::Value) -> clif::Value,
    ) -> Parts {
        let widen_half = |half: usize| {
            let mut part = parts[half / 2];
            if half % 2 == 1 {
                part = self.permute(self.register_type(part), [part; 2], |lane| lane ^ 2);
            }
            widen(self, part)
        };
        (0..part_count(lanes, 64)).map(widen_half).collect()
    }

    /// Applies `narrow`, which leaves two 32-bit lanes in the low half, and joins the halves.
    fn join_halves(
        &mut self,
        parts: &Parts,
        narrow: impl Fn(&mut Self, clif::Value) -> clif::Value,
    ) -> Parts {
        let halves: Parts = parts.iter().map(|&part| narrow(self, part)).collect();
        let join = |pair: &[clif::Value]| match *pair {
            [low, high] => {
                self.permute(self.register_type(low), [low, high], |lane| lane + (lane & 2))
            }
            _ => pair[0],
        };
        halves.chunks(2).map(join).collect()
    }

    /// Integer lanes at the width `bits`, reached by doubling or halving.
    pub(super) fn resize(
        &mut self,
        mut parts: Parts,
        lanes: u8,
        bits: u32,
        resizing: Resizing,
    ) -> Parts {
        loop {
            let width = self.register_type(parts[0]).lane_bits();
            parts = match width.cmp(&bits) {
                std::cmp::Ordering::Equal => return parts,
                std::cmp::Ordering::Less => (0..part_count(lanes, 2 * width))
                    .map(|half| {
                        self.widen_half(
                            parts[half / 2],
                            half % 2 == 1,
                            resizing == Resizing::Signed,
                        )
                    })
                    .collect(),
                std::cmp::Ordering::Greater => {
                    let is_last = width == 2 * bits;
                    let resizing = if resizing == Resizing::ToUnsigned && !is_last {
                        Resizing::Signed
                    } else {
                        resizing
                    };
                    parts
                        .chunks(2)
                        .map(|pair| self.narrow([pair[0], pair[pair.len() - 1]], resizing))
                        .collect()
                }
            };
        }
    }

    pub(super) fn widen_half(
        &mut self,
        part: clif::Value,
        is_high: bool,
        is_signed: bool,
    ) -> clif::Value {
        match (is_high, is_signed) {
            (false, true) => self.ins().swiden_low(part),
            (true, true) => self.ins().swiden_high(part),
            (false, false) => self.ins().uwiden_low(part),
            (true, false) => self.ins().uwiden_high(part),
        }
    }

    fn narrow(&mut self, pair: [clif::Value; 2], resizing: Resizing) -> clif::Value {
        let wide = self.register_type(pair[0]);
        let bits = wide.lane_bits() / 2;
        match resizing {
            _ if bits == 32 => self.permute(register_of(integer_type(bits)), pair, |lane| 2 * lane),
            Resizing::Signed => self.ins().snarrow(pair[0], pair[1]),
            Resizing::ToUnsigned => self.ins().unarrow(pair[0], pair[1]),
            // The processor narrows only with saturation, which has no effect once the lanes fit.
            Resizing::Bits => {
                let kept = self.bits(wide, (1 << bits) - 1);
                let low = self.ins().band(pair[0], kept);
                let high = if pair[1] == pair[0] { low } else { self.ins().band(pair[1], kept) };
                self.ins().unarrow(low, high)
            }
        }
    }
}
