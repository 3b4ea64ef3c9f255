//! The rules for integer comparisons and for selects.

use loupec_ir::Opcode::{self, *};
use loupec_ir::meaning::{compare, convert};
use loupec_ir::{Constant, Scalar, Value};

use super::{CANONICAL, Rewrite, Site};

impl Site<'_, '_> {
    pub(super) fn comparison(&mut self, opcode: Opcode, x: Value, y: Value) -> Rewrite {
        let scalar = self.type_of(x).scalar;
        if x == y {
            return Some(("x == x", self.number(compare(opcode, scalar, 0, 0).into())));
        }
        // Comparing the values before their promotion lets a minimum of bytes be seen as one.
        if let Some((extension, x, y)) = self.promoted(x, y) {
            let opcode = match (extension, opcode) {
                (ZeroExtend, SignedLess) => UnsignedLess,
                (ZeroExtend, SignedLessOrEqual) => UnsignedLessOrEqual,
                (ZeroExtend, SignedGreater) => UnsignedGreater,
                (ZeroExtend, SignedGreaterOrEqual) => UnsignedGreaterOrEqual,
                _ => opcode,
            };
            return Some((CANONICAL, self.build(opcode, &[x, y])));
        }
        let constant = self.constant(y)?;
        // A truth value has two cases, so try both.
        let truth = if scalar == Scalar::Bool { Some(x) } else { self.operand_of(ZeroExtend, x) };
        if let Some(truth) = truth.filter(|&truth| self.type_of(truth).scalar == Scalar::Bool) {
            let result = match [0, 1].map(|bit| compare(opcode, scalar, bit, constant.bits())) {
                [false, true] => truth,
                [true, false] => self.build(Not, &[truth]),
                [always, _] => self.number(always.into()),
            };
            return Some((CANONICAL, result));
        }
        let (Equal | NotEqual, (inner, operands)) = (opcode, self.operation(x)?) else {
            return None;
        };
        match (inner, &operands[..]) {
            (Subtract | Xor, &[a, b]) if constant.bits() == 0 => {
                Some(("x - y == 0 is x == y", self.build(opcode, &[a, b])))
            }
            (SignExtend | ZeroExtend, &[narrow]) => {
                let ty = self.type_of(narrow);
                let truncated = Constant::from_bits(ty, constant.bits());
                if convert(inner, ty.scalar, scalar, truncated.bits()) != constant.bits() {
                    return Some((
                        "a narrow value never equals a wide constant",
                        self.number((opcode == NotEqual).into()),
                    ));
                }
                let truncated = self.builder.function.constant(truncated);
                Some((CANONICAL, self.build(opcode, &[narrow, truncated])))
            }
            _ => None,
        }
    }

    pub(super) fn select(&mut self, condition: Value, x: Value, y: Value) -> Rewrite {
        if let Some(known) = self.integer(condition) {
            return Some((CANONICAL, if known != 0 { x } else { y }));
        } else if x == y {
            return Some(("c ? x : x = x", x));
        } else if let Some(opposite) = self.operand_of(Not, condition) {
            return Some((CANONICAL, self.build(Select, &[opposite, y, x])));
        }
        let (is_bool, is_integer) = (self.ty.scalar == Scalar::Bool, self.ty.scalar.is_integer());
        Some(match (self.integer(x), self.integer(y)) {
            (_, Some(0)) if is_bool => (CANONICAL, self.build(And, &[condition, x])),
            (Some(-1), _) if is_bool => (CANONICAL, self.build(Or, &[condition, y])),
            (Some(0), _) if is_bool => {
                let opposite = self.build(Not, &[condition]);
                (CANONICAL, self.build(And, &[opposite, y]))
            }
            (_, Some(-1)) if is_bool => {
                let opposite = self.build(Not, &[condition]);
                (CANONICAL, self.build(Or, &[opposite, x]))
            }
            (Some(1), Some(0)) if is_integer => {
                ("c ? 1 : 0 = c", self.build(ZeroExtend, &[condition]))
            }
            _ if let Some((extension, x, y)) = self.promoted(x, y) => {
                let narrow = self.builder.select(condition, x, y);
                (CANONICAL, self.build(extension, &[narrow]))
            }
            _ if let Some(rewritten) = self.narrow_addend(condition, x, y) => rewritten,
            _ if is_integer => return self.extremum(condition, x, y),
            _ => return None,
        })
    }

    /// Recognises `min`, `max` and `abs`. On floats they would differ for NaN and for -0.0.
    fn extremum(&mut self, condition: Value, x: Value, y: Value) -> Rewrite {
        let (test, operands) = self.operation(condition)?;
        let &[a, b] = &operands[..] else { return None };
        let (if_same, if_crossed) = match test {
            SignedLess | SignedLessOrEqual => (SignedMinimum, SignedMaximum),
            SignedGreater | SignedGreaterOrEqual => (SignedMaximum, SignedMinimum),
            UnsignedLess | UnsignedLessOrEqual => (UnsignedMinimum, UnsignedMaximum),
            UnsignedGreater | UnsignedGreaterOrEqual => (UnsignedMaximum, UnsignedMinimum),
            _ => return None,
        };
        let (if_negative, if_positive) = if if_same == SignedMinimum { (x, y) } else { (y, x) };
        if (x, y) == (a, b) || (x, y) == (b, a) {
            let opcode = if x == a { if_same } else { if_crossed };
            let is_minimum = matches!(opcode, SignedMinimum | UnsignedMinimum);
            let rule =
                if is_minimum { "x < y ? x : y = min(x, y)" } else { "x > y ? x : y = max(x, y)" };
            Some((rule, self.build(opcode, &[x, y])))
        } else if matches!(if_same, SignedMinimum | SignedMaximum)
            && self.integer(b) == Some(0)
            && if_positive == a
            && self.operand_of(Negate, if_negative) == Some(a)
        {
            Some(("x < 0 ? -x : x = abs(x)", self.build(Absolute, &[a])))
        } else {
            None
        }
    }
}
