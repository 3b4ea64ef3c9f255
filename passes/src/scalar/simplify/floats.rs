//! The rules for floating point. Few identities survive NaN, the infinities and -0.0: not
//! `x + 0.0 = x`, nor `x * 0.0 = 0.0`, nor `x - x = 0.0`, nor `x == x`.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Constant, Value};

use super::{Rewrite, Site};

impl Site<'_, '_> {
    pub(super) fn float(&mut self, opcode: Opcode, operands: &[Value]) -> Rewrite {
        let is =
            |value, number: f64| self.constant(value) == Some(Constant::float(self.ty, number));
        Some(match (opcode, operands) {
            (FloatMultiply | FloatDivide, &[x, y]) if is(y, 1.0) => ("x * 1.0 = x", x),
            (FloatMultiply | FloatDivide, &[x, y]) if is(y, -1.0) => {
                ("x * -1.0 = -x", self.build(FloatNegate, &[x]))
            }
            (FloatAdd, &[x, y]) if is(y, -0.0) => ("x + -0.0 = x", x),
            (FloatSubtract, &[x, y]) if is(y, 0.0) => ("x - 0.0 = x", x),
            (FloatNegate, &[x]) => ("-(-x) = x", self.operand_of(FloatNegate, x)?),
            (FloatNarrow, &[x]) => ("(float)(double)x = x", self.operand_of(FloatWiden, x)?),
            (FloatAdd, &[x, y]) if let Some(z) = self.operand_of(FloatNegate, y) => {
                ("x + -y = x - y", self.build(FloatSubtract, &[x, z]))
            }
            (FloatSubtract, &[x, y]) if let Some(z) = self.operand_of(FloatNegate, y) => {
                ("x - -y = x + y", self.build(FloatAdd, &[x, z]))
            }
            _ => return None,
        })
    }
}
