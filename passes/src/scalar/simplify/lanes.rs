//! Rules for vectors.

use loupec_ir::Opcode::{self, Add, Reverse, SignExtend, Splat, ZeroExtend};
use loupec_ir::{Operands, Value};

use super::{CANONICAL, Rewrite, Site};

impl Site<'_, '_> {
    /// A loop that counts down reverses what it loads and what it stores. Moving the reversals toward
    /// each other lets them cancel.
    pub(super) fn reversal(&mut self, opcode: Opcode, operands: &[Value]) -> Rewrite {
        let is_uniform = |x| self.constant(x).is_some() || self.operand_of(Splat, x).is_some();
        let forward = |&x: &Value| self.operand_of(Reverse, x).or(is_uniform(x).then_some(x));
        let forward: Operands = operands.iter().map(forward).collect::<Option<_>>()?;
        if opcode == Reverse {
            return Some(("reverse(reverse(x)) = x", forward[0]));
        }
        (opcode.is_lanewise() && forward[..] != *operands).then(|| {
            let result = self.build(opcode, &forward);
            (CANONICAL, self.builder.unary(Reverse, result))
        })
    }

    /// In `c ? total + (long)x : total`, choosing between `x` and 0 takes fewer registers.
    pub(super) fn narrow_addend(&mut self, condition: Value, sum: Value, total: Value) -> Rewrite {
        let (left, right) =
            self.operands_of(Add, sum).filter(|_| self.ty.is_vector() && self.uses[sum] <= 1)?;
        let (_, addend) =
            [(left, right), (right, left)].into_iter().find(|pair| pair.0 == total)?;
        let (extension @ (SignExtend | ZeroExtend), operands) = self.operation(addend)? else {
            return None;
        };
        let narrow = Some(self.type_of(operands[0])).filter(|ty| ty.scalar.is_integer())?;
        let zero = self.builder.integer(narrow, 0);
        let chosen = self.builder.select(condition, operands[0], zero);
        let addend = self.build(extension, &[chosen]);
        Some((CANONICAL, self.build(Add, &[total, addend])))
    }
}
