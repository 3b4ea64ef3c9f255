//! Operations that work lane by lane, and among them those on vectors of integers.
//!
//! AVX2 has gaps. Where no short sequence fills one, the lanes are made twice as wide or, failing
//! that, computed one at a time.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Scalar, Shape, Type};
use smallvec::SmallVec;

use super::integers::signedness;
use super::values::{integer_of_bytes, part_type};
use super::{Parts, Selector};
use crate::kernel::mir::Operand::{self, Immediate};
use crate::kernel::operations::Operation::{self, *};

/// The instructions that do an operation on bytes, words and so on, as far as there are any.
fn direct(opcode: Opcode) -> [Option<Operation>; 4] {
    let up_to_32 =
        |[byte, word, double]: [Operation; 3]| [Some(byte), Some(word), Some(double), None];
    match opcode {
        Opcode::Add => [Vpaddb, Vpaddw, Vpaddd, Vpaddq].map(Some),
        Subtract => [Vpsubb, Vpsubw, Vpsubd, Vpsubq].map(Some),
        Opcode::And => [Some(Vpand); 4],
        Opcode::Or => [Some(Vpor); 4],
        Opcode::Xor => [Some(Vpxor); 4],
        Equal => [Vpcmpeqb, Vpcmpeqw, Vpcmpeqd, Vpcmpeqq].map(Some),
        SignedGreater => [Vpcmpgtb, Vpcmpgtw, Vpcmpgtd, Vpcmpgtq].map(Some),
        Absolute => up_to_32([Vpabsb, Vpabsw, Vpabsd]),
        SignedMinimum => up_to_32([Vpminsb, Vpminsw, Vpminsd]),
        SignedMaximum => up_to_32([Vpmaxsb, Vpmaxsw, Vpmaxsd]),
        UnsignedMinimum => up_to_32([Vpminub, Vpminuw, Vpminud]),
        UnsignedMaximum => up_to_32([Vpmaxub, Vpmaxuw, Vpmaxud]),
        Multiply => [None, Some(Vpmullw), Some(Vpmulld), None],
        SignedMultiplyHigh => [None, Some(Vpmulhw), None, None],
        UnsignedMultiplyHigh => [None, Some(Vpmulhuw), None, None],
        SignedSaturatingAdd => [Some(Vpaddsb), Some(Vpaddsw), None, None],
        UnsignedSaturatingAdd => [Some(Vpaddusb), Some(Vpaddusw), None, None],
        SignedSaturatingSubtract => [Some(Vpsubsb), Some(Vpsubsw), None, None],
        UnsignedSaturatingSubtract => [Some(Vpsubusb), Some(Vpsubusw), None, None],
        UnsignedAverage => [Some(Vpavgb), Some(Vpavgw), None, None],
        _ => [None; 4],
    }
}

fn for_lanes(ty: Type, operations: [Option<Operation>; 4]) -> Option<Operation> {
    operations[ty.scalar.bytes().ilog2() as usize]
}

impl Selector<'_> {
    /// Arithmetic or a comparison on `inputs` of type `ty`, which may be a scalar.
    pub(super) fn lanewise(&mut self, opcode: Opcode, ty: Type, inputs: &[Parts]) -> Parts {
        let one_part = |part: usize| {
            let inputs: SmallVec<[_; 3]> = inputs.iter().map(|input| input[part]).collect();
            match inputs[..] {
                [x, y] if opcode.shape() == Shape::Compare && !ty.is_vector() => {
                    self.truth(opcode, ty.scalar, x, y)
                }
                _ if ty.scalar.is_float() => self.float(opcode, part_type(ty), &inputs),
                _ if ty.is_vector() => self.packed(opcode, part_type(ty), &inputs),
                _ => self.integer(opcode, ty.scalar, &inputs),
            }
        };
        (0..inputs[0].len()).map(one_part).collect()
    }

    /// An operation on one register of integers.
    pub(super) fn packed(&mut self, opcode: Opcode, ty: Type, inputs: &[Operand]) -> Operand {
        let sign = Immediate(-1 << (ty.scalar.bits() - 1));
        match (opcode, inputs) {
            (_, &[x, y]) if opcode.is_commutative() && self.is_better_second(x, y) => {
                self.packed(opcode, ty, &[y, x])
            }
            _ if let Some(operation) = for_lanes(ty, direct(opcode)) => {
                self.compute(operation, ty, inputs)
            }
            (Negate, &[x]) => self.packed(Subtract, ty, &[Immediate(0), x]),
            (Opcode::Not, &[x]) => self.packed(Opcode::Xor, ty, &[x, Immediate(-1)]),
            (Absolute, &[x]) => {
                let x = self.in_register(x, ty).into();
                let negated = self.packed(Negate, ty, &[x]);
                self.blend(ty, x, negated, x)
            }
            (SignedLess, &[x, y]) => self.packed(SignedGreater, ty, &[y, x]),
            // With their signs flipped, unsigned numbers are in the order of signed ones.
            (UnsignedLess | UnsignedGreater, &[x, y]) => {
                let flipped = [x, y].map(|operand| self.packed(Opcode::Xor, ty, &[operand, sign]));
                self.packed(
                    if opcode == UnsignedLess { SignedLess } else { SignedGreater },
                    ty,
                    &flipped,
                )
            }
            _ if let Some(opposite) = opcode.negated() => {
                let mask = self.packed(opposite, ty, inputs);
                self.packed(Opcode::Not, ty, &[mask])
            }
            (SignedMinimum | SignedMaximum | UnsignedMinimum | UnsignedMaximum, &[x, y]) => {
                let [x, y] = [x, y].map(|operand| self.in_register(operand, ty).into());
                let less = if signedness(opcode) == Some(true) { SignedLess } else { UnsignedLess };
                let is_less = self.packed(less, ty, &[x, y]);
                let is_least = matches!(opcode, SignedMinimum | UnsignedMinimum);
                if is_least { self.blend(ty, is_less, x, y) } else { self.blend(ty, is_less, y, x) }
            }
            (ShiftLeft | SignedShiftRight | UnsignedShiftRight, &[x, count]) => {
                self.shift_lanes(opcode, ty, x, count)
            }
            (Multiply, &[x, y]) if ty.scalar == Scalar::I64 => self.multiply_quadwords(ty, x, y),
            (SignedMultiplyHigh | UnsignedMultiplyHigh, &[x, y]) if ty.scalar == Scalar::I32 => {
                self.multiply_doublewords_high(opcode, ty, x, y)
            }
            (Multiply | SignedMultiplyHigh | UnsignedMultiplyHigh, &[x, y])
                if ty.scalar == Scalar::I8 =>
            {
                self.in_wider_lanes(opcode, ty, [x, y], |this, wide, inputs| {
                    let product = this.packed(Multiply, wide, &inputs);
                    let low_bits = Immediate(if opcode == Multiply { 0 } else { 8 });
                    this.shift_lanes(UnsignedShiftRight, wide, product, low_bits)
                })
            }
            _ => {
                let inputs = self.in_registers(inputs, ty);
                let of_lane = |lane| {
                    let scalars: Parts =
                        inputs.iter().map(|&x| self.lane(&[x], ty, lane)).collect();
                    self.integer(opcode, ty.scalar, &scalars)
                };
                let lanes: Vec<_> = (0..ty.lanes).map(of_lane).collect();
                self.pack(&lanes, ty)[0]
            }
        }
    }

    /// `if_true` in the lanes whose mask has its highest bit set, and `if_false` in the others.
    pub(super) fn blend(
        &mut self,
        ty: Type,
        mask: Operand,
        if_true: Operand,
        if_false: Operand,
    ) -> Operand {
        let operation = match ty.scalar.bytes() {
            8 => Vblendvpd,
            4 => Vblendvps,
            _ => Vpblendvb,
        };
        // It has no scalar form, and would read a whole vector from memory.
        let if_true = if ty.is_vector() { if_true } else { self.in_register(if_true, ty).into() };
        self.compute(operation, ty, &[if_false, if_true, mask])
    }

    fn shift_lanes(&mut self, opcode: Opcode, ty: Type, x: Operand, count: Operand) -> Operand {
        let last_bit = i64::from(ty.scalar.bits() - 1);
        // The processor does not take a count modulo the width.
        let count = match count {
            Immediate(count) if count & last_bit == 0 => return x,
            Immediate(count) => Immediate(count & last_bit),
            _ => self.packed(Opcode::And, ty, &[count, Immediate(last_bit)]),
        };
        let operations = match (opcode, count) {
            (ShiftLeft, Immediate(_)) => [None, Some(Vpsllw), Some(Vpslld), Some(Vpsllq)],
            (UnsignedShiftRight, Immediate(_)) => [None, Some(Vpsrlw), Some(Vpsrld), Some(Vpsrlq)],
            (_, Immediate(_)) => [None, Some(Vpsraw), Some(Vpsrad), None],
            (ShiftLeft, _) => [None, None, Some(Vpsllvd), Some(Vpsllvq)],
            (UnsignedShiftRight, _) => [None, None, Some(Vpsrlvd), Some(Vpsrlvq)],
            _ => [None, None, Some(Vpsravd), None],
        };
        if let Some(operation) = for_lanes(ty, operations) {
            return self.compute(operation, ty, &[x, count]);
        }
        if ty.scalar != Scalar::I64 {
            let shift = |this: &mut Self, wide, [x, count]: [_; 2]| {
                this.shift_lanes(opcode, wide, x, count)
            };
            return self.in_wider_lanes(opcode, ty, [x, count], shift);
        }
        // For a negative x, x >> n is ~(~x >> n), and ~x is not negative.
        let x = self.in_register(x, ty).into();
        let is_negative = self.packed(SignedLess, ty, &[x, Immediate(0)]);
        let magnitude = self.packed(Opcode::Xor, ty, &[x, is_negative]);
        let shifted = self.shift_lanes(UnsignedShiftRight, ty, magnitude, count);
        self.packed(Opcode::Xor, ty, &[shifted, is_negative])
    }

    /// With halves of 32 bits, `(a:b) * (c:d)` is `(a * d + b * c):0 + b * d`.
    fn multiply_quadwords(&mut self, ty: Type, x: Operand, y: Operand) -> Operand {
        let [b, d] = [x, y].map(|operand| self.in_register(operand, ty).into());
        let [a, c] = [b, d].map(|whole| self.compute(Vpsrlq, ty, &[whole, Immediate(32)]));
        let [ad, bc, bd] = [[a, d], [b, c], [b, d]].map(|pair| self.compute(Vpmuludq, ty, &pair));
        let middle = self.compute(Vpaddq, ty, &[ad, bc]);
        let upper = self.compute(Vpsllq, ty, &[middle, Immediate(32)]);
        self.compute(Vpaddq, ty, &[upper, bd])
    }

    /// The processor makes whole products of only the even lanes, so the odd ones take a turn there.
    fn multiply_doublewords_high(
        &mut self,
        opcode: Opcode,
        ty: Type,
        x: Operand,
        y: Operand,
    ) -> Operand {
        let multiply = if opcode == SignedMultiplyHigh { Vpmuldq } else { Vpmuludq };
        let [x, y] = [x, y].map(|operand| match operand {
            Immediate(_) => [operand; 2],
            _ => {
                let even = self.in_register(operand, ty).into();
                [even, self.compute(Vpsrlq, ty, &[even, Immediate(32)])]
            }
        });
        let [even, odd] = [0, 1].map(|parity| self.compute(multiply, ty, &[x[parity], y[parity]]));
        let even = self.compute(Vpsrlq, ty, &[even, Immediate(32)]);
        self.compute(Vpblendd, ty, &[even, odd, Immediate(0b1010_1010)])
    }

    /// Extends the lanes of `inputs` as `opcode` reads them, computes, and cuts the result back.
    fn in_wider_lanes(
        &mut self,
        opcode: Opcode,
        ty: Type,
        inputs: [Operand; 2],
        compute: impl Fn(&mut Self, Type, [Operand; 2]) -> Operand,
    ) -> Operand {
        let wide = ty.with_scalar(integer_of_bytes(2 * ty.scalar.bytes()));
        let extension = if signedness(opcode) == Some(true) { SignExtend } else { ZeroExtend };
        let [x, y] = inputs.map(|input| self.convert(extension, &[input], ty, wide.scalar));
        let results: Parts =
            x.into_iter().zip(y).map(|(x, y)| compute(self, part_type(wide), [x, y])).collect();
        self.convert(Truncate, &results, wide, ty.scalar)[0]
    }
}
