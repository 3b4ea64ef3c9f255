//! Arithmetic on floats. A single float and a vector of them differ only in the instruction's prefix.

use loupec_ir::Opcode::{self, *};
use loupec_ir::meaning::float_bits;
use loupec_ir::{Scalar, Shape, Type};

use super::Selector;
use crate::kernel::mir::Operand::{self, Immediate};
use crate::kernel::operations::Operation::{self, *};

/// Of the packed single, packed double, scalar single and scalar double forms, the one for `ty`.
fn form_for(ty: Type, forms: [Operation; 4]) -> Operation {
    forms[2 * usize::from(!ty.is_vector()) + usize::from(ty.scalar == Scalar::F64)]
}

pub(super) fn float_constant(ty: Type, number: f64) -> Operand {
    Immediate(float_bits(ty.scalar, number) as i64)
}

impl Selector<'_> {
    /// An operation on a float, or on one register of them.
    pub(super) fn float(&mut self, opcode: Opcode, ty: Type, inputs: &[Operand]) -> Operand {
        let sign = 1 << (ty.scalar.bits() - 1);
        match (opcode, inputs) {
            (_, &[x, y]) if opcode.is_commutative() && self.is_better_second(x, y) => {
                self.float(opcode, ty, &[y, x])
            }
            (_, &[x, y]) if opcode.shape() == Shape::Compare => {
                self.compare_floats(opcode, ty, x, y)
            }
            (FloatNegate, &[x]) => self.compute(Vxorps, ty, &[x, Immediate(sign)]),
            (FloatAbsolute, &[x]) => self.compute(Vandps, ty, &[x, Immediate(!sign)]),
            (SquareRoot, &[x]) => self.unary([Vsqrtps, Vsqrtpd, Vsqrtss, Vsqrtsd], ty, x, &[]),
            (_, &[x]) => {
                let direction = match opcode {
                    Floor => 1,
                    Ceiling => 2,
                    _ => 3,
                };
                self.unary([Vroundps, Vroundpd, Vroundss, Vroundsd], ty, x, &[Immediate(direction)])
            }
            (FloatMinimum | FloatMaximum, &[x, y]) => {
                // The processor's own gives `y` if either is NaN.
                let [x, y] = [x, y].map(|operand| self.in_register(operand, ty).into());
                let extremum = self.extremum(opcode == FloatMinimum, ty, x, y);
                let is_nan = self.compare_floats(FloatNotEqual, ty, y, y);
                self.blend(ty, is_nan, x, extremum)
            }
            (FusedMultiplyAdd, &[x, y, z]) => {
                let [x, y] = if self.is_better_second(x, y) { [y, x] } else { [x, y] };
                let forms = [Vfmadd231ps, Vfmadd231pd, Vfmadd231ss, Vfmadd231sd];
                self.compute(form_for(ty, forms), ty, &[z, x, y])
            }
            _ => {
                let forms = match opcode {
                    FloatAdd => [Vaddps, Vaddpd, Vaddss, Vaddsd],
                    FloatSubtract => [Vsubps, Vsubpd, Vsubss, Vsubsd],
                    FloatMultiply => [Vmulps, Vmulpd, Vmulss, Vmulsd],
                    FloatDivide => [Vdivps, Vdivpd, Vdivss, Vdivsd],
                    _ => unreachable!("{opcode:?} needs a call"),
                };
                self.compute(form_for(ty, forms), ty, inputs)
            }
        }
    }

    /// A scalar form copies the other lanes from one more operand, which had best be ready anyway.
    fn unary(&mut self, forms: [Operation; 4], ty: Type, x: Operand, rest: &[Operand]) -> Operand {
        let sources = if ty.is_vector() { &[x][..] } else { &[self.in_register(x, ty).into(); 2] };
        self.compute(form_for(ty, forms), ty, &[sources, rest].concat())
    }

    /// `x < y ? x : y`, or the same with `>`.
    pub(super) fn extremum(&mut self, is_least: bool, ty: Type, x: Operand, y: Operand) -> Operand {
        let forms = if is_least {
            [Vminps, Vminpd, Vminss, Vminsd]
        } else {
            [Vmaxps, Vmaxpd, Vmaxss, Vmaxsd]
        };
        self.compute(form_for(ty, forms), ty, &[x, y])
    }

    /// A mask with all ones in the lanes where the comparison holds.
    pub(super) fn compare_floats(
        &mut self,
        opcode: Opcode,
        ty: Type,
        x: Operand,
        y: Operand,
    ) -> Operand {
        let predicate = match opcode {
            FloatEqual => 0,
            FloatLess => 1,
            FloatLessOrEqual => 2,
            FloatNotEqual => 4,
            FloatGreaterOrEqual => 13,
            _ => 14,
        };
        self.compute(
            form_for(ty, [Vcmpps, Vcmppd, Vcmpss, Vcmpsd]),
            ty,
            &[x, y, Immediate(predicate)],
        )
    }
}
