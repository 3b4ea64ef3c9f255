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

    /// In `c ? total + x : total`, choosing between `x` and 0 is cheaper, and before `x` is extended it
    /// takes fewer registers.
    pub(super) fn narrow_addend(&mut self, condition: Value, sum: Value, total: Value) -> Rewrite {
        let (left, right) =
            self.operands_of(Add, sum).filter(|_| self.ty.is_vector() && self.uses[sum] <= 1)?;
        let (_, addend) =
            [(left, right), (right, left)].into_iter().find(|pair| pair.0 == total)?;
        let extension = self.operation(addend).filter(|(opcode, operands)| {
            matches!(opcode, SignExtend | ZeroExtend)
                && self.type_of(operands[0]).scalar.is_integer()
        });
        let narrow = extension.as_ref().map_or(addend, |(_, operands)| operands[0]);
        let zero = self.builder.integer(self.type_of(narrow), 0);
        let chosen = self.builder.select(condition, narrow, zero);
        let addend = extension.map_or(chosen, |(extension, _)| self.build(extension, &[chosen]));
        Some((CANONICAL, self.build(Add, &[total, addend])))
    }
}
