//! The rules for integer arithmetic. Integers wrap, so the laws of a ring hold exactly.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Scalar, Value};

use super::{CANONICAL, Rewrite, Site};

impl Site<'_, '_> {
    pub(super) fn unary(&mut self, opcode: Opcode, x: Value) -> Rewrite {
        let (inner, operands) = self.operation(x)?;
        Some(match (opcode, inner, &operands[..]) {
            (Negate, Negate, &[y]) => ("-(-x) = x", y),
            (Not, Not, &[y]) => ("!!x = x", y),
            (Absolute, Absolute, _) => ("abs(abs(x)) = abs(x)", x),
            (Not, _, _) if let Some(negated) = inner.negated() => {
                (CANONICAL, self.build(negated, &operands))
            }
            _ => return None,
        })
    }

    pub(super) fn binary(&mut self, opcode: Opcode, x: Value, y: Value) -> Rewrite {
        if let Some(constant) = self.integer(y) {
            return self.with_constant(opcode, x, y, constant);
        }
        let (sum, difference) = (self.operands_of(Add, x), self.operands_of(Subtract, x));
        Some(match opcode {
            Subtract if x == y => ("x - x = 0", self.number(0)),
            Xor if x == y => ("x ^ x = 0", self.number(0)),
            And | Or | SignedMinimum | SignedMaximum | UnsignedMinimum | UnsignedMaximum
                if x == y =>
            {
                ("x op x = x", x)
            }
            Subtract if self.integer(x) == Some(0) => (CANONICAL, self.build(Negate, &[y])),
            Subtract
                if let Some((a, b)) = sum
                    && (a == y || b == y) =>
            {
                ("(x + y) - y = x", if b == y { a } else { b })
            }
            Add if let Some((a, b)) = difference
                && b == y =>
            {
                ("(x - y) + y = x", a)
            }
            Add if let Some(z) = self.operand_of(Negate, y) => {
                ("x + -y = x - y", self.build(Subtract, &[x, z]))
            }
            Subtract if let Some(z) = self.operand_of(Negate, y) => {
                ("x - -y = x + y", self.build(Add, &[x, z]))
            }
            Add | Subtract
                if let Some((z, product)) = sum.filter(|_| self.uses[x] <= 1)
                    && let Some(factored) = self.factor(opcode, Multiply, product, y) =>
            {
                ("z + a*x + a*y = z + a*(x + y)", self.build(Add, &[z, factored]))
            }
            Add | Subtract => ("a*x + a*y = a*(x + y)", self.factor(opcode, Multiply, x, y)?),
            And | Or | Xor => return self.bitwise(opcode, x, y),
            _ => return None,
        })
    }

    fn with_constant(&mut self, opcode: Opcode, x: Value, y: Value, constant: i64) -> Rewrite {
        let count = constant & i64::from(self.ty.scalar.bits() - 1);
        Some(match (opcode, constant) {
            (Add | Subtract, 0) => ("x + 0 = x", x),
            (Or | Xor, 0) => ("x | 0 = x", x),
            (ShiftLeft | SignedShiftRight | UnsignedShiftRight, _) if count == 0 => {
                ("x << 0 = x", x)
            }
            (Multiply, 1) => ("x * 1 = x", x),
            (SignedDivide | UnsignedDivide, 1) => ("x / 1 = x", x),
            (Multiply, 0) => ("x * 0 = 0", y),
            (And, 0) => ("x & 0 = 0", y),
            (And, -1) => ("x & ~0 = x", x),
            (Or, -1) => ("x | ~0 = ~0", y),
            (Xor, -1) => (CANONICAL, self.build(Not, &[x])),
            (Multiply | SignedDivide, -1) => ("x * -1 = -x", self.builder.unary(Negate, x)),
            (SignedRemainder, 1 | -1) | (UnsignedRemainder, 1) => ("x % 1 = 0", self.number(0)),
            (Subtract, _) => (CANONICAL, self.builder.binary_with(Add, x, constant.wrapping_neg())),
            (Add | Multiply | And | Or | Xor | SignedMinimum | SignedMaximum, _) => {
                let (z, inner) = self.operands_of(opcode, x)?;
                self.constant(inner)?;
                let both = self.build(opcode, &[inner, y]);
                ("(x op a) op b = x op (a op b)", self.build(opcode, &[z, both]))
            }
            _ => return None,
        })
    }

    fn bitwise(&mut self, opcode: Opcode, x: Value, y: Value) -> Rewrite {
        if self.operand_of(Not, x) == Some(y) || self.operand_of(Not, y) == Some(x) {
            return Some((
                "x & ~x = 0, and x | ~x = ~0",
                self.number(if opcode == And { 0 } else { -1 }),
            ));
        }
        // Logic on truth values that were widened to `int` is logic on the truth values.
        if let (Some(a), Some(b)) = (self.operand_of(ZeroExtend, x), self.operand_of(ZeroExtend, y))
            && [a, b].iter().all(|&x| self.type_of(x).scalar == Scalar::Bool)
        {
            let narrow = self.builder.binary(opcode, a, b);
            return Some((CANONICAL, self.build(ZeroExtend, &[narrow])));
        }
        for less in [SignedLess, SignedLessOrEqual].into_iter().filter(|_| opcode != Xor) {
            if let Some(((z, a), (other, b))) =
                self.operands_of(less, x).zip(self.operands_of(less, y))
                && z == other
            {
                let (rule, extreme) = match opcode {
                    And => ("x < a && x < b is x < min(a, b)", SignedMinimum),
                    _ => ("x < a || x < b is x < max(a, b)", SignedMaximum),
                };
                let bound = self.builder.binary(extreme, a, b);
                return Some((rule, self.build(less, &[z, bound])));
            }
        }
        match opcode {
            And => Some(("(a | x) & (a | y) = a | (x & y)", self.factor(And, Or, x, y)?)),
            _ => Some(("(a & x) | (a & y) = a & (x | y)", self.factor(opcode, And, x, y)?)),
        }
    }

    /// The distributive law, from `(a inner x) outer (a inner y)` to `a inner (x outer y)`.
    pub(super) fn factor(
        &mut self,
        outer: Opcode,
        inner: Opcode,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let (factor, x, y) = self.common_factor(inner, left, right)?;
        let rest = self.build(outer, &[x, y]);
        Some(self.build(inner, &[factor, rest]))
    }

    pub(super) fn conversion(&mut self, opcode: Opcode, x: Value) -> Rewrite {
        let (inner, operands) = self.operation(x)?;
        let &[source] = &operands[..] else {
            return self.cut_sum(opcode, inner, &operands);
        };
        let (from, to) = (self.type_of(source).scalar.bits(), self.ty.scalar.bits());
        let result = match (opcode, inner) {
            (Truncate, SignExtend | ZeroExtend) if from == to => source,
            (Truncate, SignExtend | ZeroExtend) if from < to => self.build(inner, &[source]),
            (Truncate, SignExtend | ZeroExtend | Truncate) => self.build(Truncate, &[source]),
            (SignExtend, SignExtend) | (SignExtend | ZeroExtend, ZeroExtend) => {
                self.build(inner, &[source])
            }
            _ => return None,
        };
        Some((CANONICAL, result))
    }

    /// `(int)(x + (long)y)` is `(int)x + y`, which shows an accumulator in a recursive function.
    fn cut_sum(&mut self, opcode: Opcode, inner: Opcode, operands: &[Value]) -> Rewrite {
        let (Truncate, Add, &[x, y], Scalar::I32) = (opcode, inner, operands, self.ty.scalar)
        else {
            return None;
        };
        let is_promoted =
            |wide| self.extension(wide).is_some_and(|(_, x)| self.type_of(x) == self.ty);
        (is_promoted(x) != is_promoted(y)).then(|| {
            let cut = [x, y].map(|operand| self.build(Truncate, &[operand]));
            (CANONICAL, self.build(Add, &cut))
        })
    }

    /// The opcode and the operand of an extension of an integer.
    fn extension(&self, value: Value) -> Option<(Opcode, Value)> {
        let operand = |opcode| Some((opcode, self.operand_of(opcode, value)?));
        let found = [SignExtend, ZeroExtend].into_iter().find_map(operand);
        found.filter(|&(_, narrow)| self.type_of(narrow).scalar.is_integer())
    }

    /// The extension and its two operands, if both values are a `char` or `short` promoted alike.
    pub(super) fn promoted(&self, x: Value, y: Value) -> Option<(Opcode, Value, Value)> {
        let ((extension, x), (other, y)) = (self.extension(x)?, self.extension(y)?);
        let is_promotion = self.type_of(x).scalar.bits() < 32 && self.type_of(x) == self.type_of(y);
        (extension == other && is_promotion).then_some((extension, x, y))
    }
}
