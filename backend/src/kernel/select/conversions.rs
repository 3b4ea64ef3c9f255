//! Conversions. In a vector they change the number of parts when they change the lanes' width.
//!
//! From a float to an integer, the IR saturates and makes NaN zero. The processor gives the most
//! negative integer for all of those, so the float is clamped first or the result mended after.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Constant, Scalar, Type, meaning};

use super::emit::is_short;
use super::floats::float_constant;
use super::integers::computed_type;
use super::shuffles::of_bytes;
use super::values::{integer_of_bytes, part_count, part_type, width};
use super::{Parts, Selector};
use crate::kernel::mir::Operand::{self, Immediate};
use crate::kernel::mir::VECTOR_BYTES;
use crate::kernel::operations::Condition;
use crate::kernel::operations::Operation::{self, *};

const TWO_TO_THE_31: f64 = (1u64 << 31) as f64;
const TWO_TO_THE_63: f64 = (1u64 << 63) as f64;

impl Selector<'_> {
    /// Converts a scalar or a vector of type `from` to lanes of type `to`.
    pub(super) fn convert(
        &mut self,
        opcode: Opcode,
        parts: &[Operand],
        from: Type,
        to: Scalar,
    ) -> Parts {
        let result = from.with_scalar(to);
        let (count, is_signed) = (
            part_count(result) as usize,
            matches!(opcode, SignExtend | SignedToFloat | FloatToSigned),
        );
        match (opcode, parts[0]) {
            _ if from.scalar == to => parts.into(),
            (_, Immediate(lane)) => {
                let bits =
                    meaning::convert(opcode, from.scalar, to, lane as u64 & from.scalar.mask());
                let lane = Constant::from_bits(to.into(), bits).signed();
                Parts::from_elem(Immediate(lane), count)
            }
            (_, x) if !from.is_vector() => {
                Parts::from_elem(self.convert_scalar(opcode, x, from.scalar, to), 1)
            }
            (SignExtend | ZeroExtend, _) => {
                let [signed, unsigned] = match (from.scalar, to) {
                    (Scalar::I8, Scalar::I16) => [Vpmovsxbw, Vpmovzxbw],
                    (Scalar::I8, Scalar::I32) => [Vpmovsxbd, Vpmovzxbd],
                    (Scalar::I8, _) => [Vpmovsxbq, Vpmovzxbq],
                    (Scalar::I16, Scalar::I32) => [Vpmovsxwd, Vpmovzxwd],
                    (Scalar::I16, _) => [Vpmovsxwq, Vpmovzxwq],
                    _ => [Vpmovsxdq, Vpmovzxdq],
                };
                self.widen(if is_signed { signed } else { unsigned }, parts, from, to)
            }
            (Truncate, _) => self.narrow(parts, from, to, false),
            (FloatWiden, _) => self.widen(Vcvtps2pd, parts, from, to),
            (FloatNarrow, _) => self.narrow_doubles(Vcvtpd2ps, parts, from),
            (SignedToFloat | UnsignedToFloat, _) if from.scalar != Scalar::I64 => {
                self.integers_to_floats(is_signed, parts, from, to)
            }
            (FloatToSigned | FloatToUnsigned, _)
                if to.bits() < 32 || is_signed && to == Scalar::I32 =>
            {
                self.floats_to_integers(is_signed, parts, from, to)
            }
            _ => {
                let of_lane = |lane| {
                    let scalar = self.lane(parts, from, lane);
                    self.convert_scalar(opcode, scalar, from.scalar, to)
                };
                let lanes: Vec<_> = (0..from.lanes).map(of_lane).collect();
                self.pack(&lanes, result)
            }
        }
    }

    /// A mask, in lanes of another width.
    pub(super) fn resize_mask(&mut self, parts: &[Operand], from: Type, to: Scalar) -> Parts {
        match parts[0] {
            Operand::Register(_) if to.bits() < from.scalar.bits() => {
                self.narrow(parts, from, to, true)
            }
            _ => self.convert(SignExtend, parts, from, to),
        }
    }

    /// Lanes that are 1 where a mask is true, and 0 elsewhere.
    pub(super) fn mask_to_ones(&mut self, parts: &[Operand], from: Type, to: Scalar) -> Parts {
        let mask = self.resize_mask(parts, from, to);
        self.lanewise(Negate, from.with_scalar(to), &[mask])
    }

    /// Applies an instruction that fills a register with wider lanes, from the start of its operand.
    fn widen(&mut self, operation: Operation, parts: &[Operand], from: Type, to: Scalar) -> Parts {
        let (result, piece) = (from.with_scalar(to), part_type(from.with_scalar(to)));
        let source = piece.with_scalar(from.scalar);
        let widen_part = |part| {
            let mut slice = self.slice(parts, part * source.bytes());
            if is_short(piece) {
                slice = self.in_register(slice, source).into();
            }
            self.compute_as(operation, width(piece), piece, &[slice])
        };
        (0..part_count(result)).map(widen_part).collect()
    }

    /// Halves the width of integer lanes until it is that of `to`, two registers at a time.
    fn narrow(&mut self, parts: &[Operand], from: Type, to: Scalar, is_mask: bool) -> Parts {
        let (mut parts, mut ty) = (Parts::from(parts), from);
        while ty.scalar != to {
            let (narrower, mut piece) = (integer_of_bytes(ty.scalar.bytes() / 2), part_type(ty));
            // The processor narrows only with saturation, which has no effect once the lanes fit.
            if !is_mask && ty.scalar != Scalar::I64 {
                let kept = Parts::from_elem(Immediate(narrower.mask() as i64), parts.len());
                parts = self.lanewise(Opcode::And, ty, &[parts, kept]);
            }
            if let [only] = parts[..] {
                let is_whole = ty.bytes() == VECTOR_BYTES;
                parts.push(if is_whole { self.slice(&[only], VECTOR_BYTES / 2) } else { only });
                piece.lanes /= 1 + u8::from(is_whole);
            }
            let narrow_pair = |pair: &[Operand]| {
                let packed = match (ty.scalar, is_mask) {
                    (Scalar::I64, _) => {
                        self.compute(Vshufps, piece, &[pair[0], pair[1], Immediate(0b10_00_10_00)])
                    }
                    (Scalar::I32, true) => self.compute(Vpackssdw, piece, pair),
                    (Scalar::I32, false) => self.compute(Vpackusdw, piece, pair),
                    (_, true) => self.compute(Vpacksswb, piece, pair),
                    (_, false) => self.compute(Vpackuswb, piece, pair),
                };
                // Each half of the result has come from the same half of both operands.
                let in_order = [packed, Immediate(0b11_01_10_00)];
                if piece.bytes() == VECTOR_BYTES {
                    self.compute(Vpermq, piece, &in_order)
                } else {
                    packed
                }
            };
            (parts, ty) = (parts.chunks(2).map(narrow_pair).collect(), ty.with_scalar(narrower));
        }
        parts
    }

    /// Applies an instruction that makes lanes of 32 bits of doubles.
    fn narrow_doubles(&mut self, operation: Operation, parts: &[Operand], from: Type) -> Parts {
        let (piece, half) = (part_type(from), of_bytes(part_type(from).bytes() / 2));
        let narrow_part = |&part: &Operand| self.compute_as(operation, width(piece), half, &[part]);
        let halves = parts.iter().map(narrow_part).collect();
        self.join(halves, half.bytes())
    }

    fn integers_to_floats(
        &mut self,
        is_signed: bool,
        parts: &[Operand],
        from: Type,
        to: Scalar,
    ) -> Parts {
        let [words, doubles] = [Scalar::I32, Scalar::F64].map(|scalar| from.with_scalar(scalar));
        if from == words && !is_signed {
            // The processor converts only signed ones, and a double holds each exactly.
            let sign = Parts::from_elem(Immediate(i32::MIN.into()), parts.len());
            let lowered = self.lanewise(Opcode::Xor, words, &[parts.into(), sign]);
            let lowered = self.widen(Vcvtdq2pd, &lowered, words, Scalar::F64);
            let bias = Parts::from_elem(float_constant(doubles, TWO_TO_THE_31), lowered.len());
            let exact = self.lanewise(FloatAdd, doubles, &[lowered, bias]);
            return self.convert(FloatNarrow, &exact, doubles, to);
        }
        let parts =
            self.convert(if is_signed { SignExtend } else { ZeroExtend }, parts, from, Scalar::I32);
        if to == Scalar::F64 {
            return self.widen(Vcvtdq2pd, &parts, words, to);
        }
        parts.iter().map(|&part| self.compute(Vcvtdq2ps, part_type(words), &[part])).collect()
    }

    /// To integers that fit a signed one of 32 bits.
    fn floats_to_integers(
        &mut self,
        is_signed: bool,
        parts: &[Operand],
        from: Type,
        to: Scalar,
    ) -> Parts {
        let (piece, words) = (part_type(from), from.with_scalar(Scalar::I32));
        if (from.scalar, to) == (Scalar::F32, Scalar::I32) {
            // No float is the greatest integer. But with all its bits flipped, the least one is.
            let convert_part = |&part: &Operand| {
                let number = self.without_nan(piece, part);
                let converted = self.compute(Vcvttps2dq, piece, &[number]);
                let limit = float_constant(piece, TWO_TO_THE_31);
                let is_too_large = self.compare_floats(FloatGreaterOrEqual, piece, number, limit);
                self.compute(Vpxor, piece, &[converted, is_too_large])
            };
            return parts.iter().map(convert_part).collect();
        }
        let clamped: Parts =
            parts.iter().map(|&part| self.clamped(piece, part, to, is_signed)).collect();
        let integers = match from.scalar {
            Scalar::F32 => {
                clamped.iter().map(|&part| self.compute(Vcvttps2dq, piece, &[part])).collect()
            }
            _ => self.narrow_doubles(Vcvttpd2dq, &clamped, from),
        };
        self.narrow(&integers, words, to, false)
    }

    /// Floats, brought into the range of the integer type `to`.
    fn clamped(&mut self, ty: Type, x: Operand, to: Scalar, is_signed: bool) -> Operand {
        let greatest = (to.mask() >> u32::from(is_signed)) as f64;
        let least = if is_signed { -greatest - 1.0 } else { 0.0 };
        let number = self.without_nan(ty, x);
        let raised = self.extremum(false, ty, number, float_constant(ty, least));
        self.extremum(true, ty, raised, float_constant(ty, greatest))
    }

    fn without_nan(&mut self, ty: Type, x: Operand) -> Operand {
        let x = self.in_register(x, ty).into();
        let is_number = self.compare_floats(FloatEqual, ty, x, x);
        self.compute(Vandps, ty, &[x, is_number])
    }

    fn convert_scalar(&mut self, opcode: Opcode, x: Operand, from: Scalar, to: Scalar) -> Operand {
        match opcode {
            SignExtend | ZeroExtend => {
                self.extended(x, from, computed_type(to), opcode == SignExtend)
            }
            FloatWiden | FloatNarrow => {
                let x = self.in_register(x, from.into()).into();
                self.compute(
                    if opcode == FloatWiden { Vcvtss2sd } else { Vcvtsd2ss },
                    to.into(),
                    &[x, x],
                )
            }
            UnsignedToFloat if from == Scalar::I64 => self.unsigned_long_to_float(x, to),
            SignedToFloat | UnsignedToFloat => {
                let long = self.extended(x, from, Type::I64, opcode == SignedToFloat);
                let other_lanes = self.in_register(Immediate(0), to.into()).into();
                let operation = if to == Scalar::F32 { Vcvtsi2ss } else { Vcvtsi2sd };
                self.compute_as(operation, 128, to.into(), &[other_lanes, long])
            }
            FloatToSigned | FloatToUnsigned if from == Scalar::F32 => {
                let double = self.convert_scalar(FloatWiden, x, from, Scalar::F64);
                self.convert_scalar(opcode, double, Scalar::F64, to)
            }
            FloatToSigned | FloatToUnsigned if to == Scalar::I64 => {
                self.double_to_long(x, opcode == FloatToSigned)
            }
            FloatToSigned | FloatToUnsigned => {
                let clamped = self.clamped(Type::F64, x, to, opcode == FloatToSigned);
                self.compute_as(Vcvttsd2si, 128, Type::I64, &[clamped])
            }
            // The bits are there already.
            _ => x,
        }
    }

    /// One of 2^63 or more is halved and doubled. Its last bit stays, since the rounding may need it.
    fn unsigned_long_to_float(&mut self, x: Operand, to: Scalar) -> Operand {
        let x = self.in_register(x, Type::I64).into();
        let half = self.integer(UnsignedShiftRight, Scalar::I64, &[x, Immediate(1)]);
        let last_bit = self.integer(Opcode::And, Scalar::I64, &[x, Immediate(1)]);
        let half = self.integer(Opcode::Or, Scalar::I64, &[half, last_bit]);
        let is_large = self.compare(SignedLess, Scalar::I64, x, Immediate(0));
        let fitting = self.conditional_move(Type::I64, is_large, half, x);
        let converted = self.convert_scalar(SignedToFloat, fitting, Scalar::I64, to);
        let doubled = self.float(FloatAdd, to.into(), &[converted; 2]);
        let sign = self.integer(SignedShiftRight, Scalar::I64, &[x, Immediate(63)]);
        let is_large = self.in_first_lane(sign, Scalar::I64);
        self.blend(to.into(), is_large, doubled, converted)
    }

    fn double_to_long(&mut self, x: Operand, is_signed: bool) -> Operand {
        let constant = |number| float_constant(Type::F64, number);
        let number = match is_signed {
            true => self.without_nan(Type::F64, x),
            false => self.extremum(false, Type::F64, x, constant(0.0)),
        };
        let mut long = self.compute_as(Vcvttsd2si, 128, Type::I64, &[number]);
        if !is_signed {
            // From 2^63 on, that has set just the highest bit.
            let excess = self.float(FloatSubtract, Type::F64, &[number, constant(TWO_TO_THE_63)]);
            let excess = self.compute_as(Vcvttsd2si, 128, Type::I64, &[excess]);
            let large = self.integer(Opcode::Or, Scalar::I64, &[long, excess]);
            self.perform(Test, Type::I64, &[long; 2]);
            long = self.conditional_move(Type::I64, Condition::Sign, large, long);
        }
        let (limit, greatest) =
            if is_signed { (TWO_TO_THE_63, i64::MAX) } else { (2.0 * TWO_TO_THE_63, -1) };
        let is_too_large = self.compare(FloatGreaterOrEqual, Scalar::F64, number, constant(limit));
        self.conditional_move(Type::I64, is_too_large, Immediate(greatest), long)
    }
}
