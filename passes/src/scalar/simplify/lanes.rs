//! Rules for the order of a vector's lanes. A loop that counts down reverses what it loads and what
//! it stores; moving the reversals toward each other lets them cancel.

use loupec_ir::Opcode::{self, Reverse, Splat};
use loupec_ir::{Operands, Value};

use super::{CANONICAL, Rewrite, Site};

impl Site<'_, '_> {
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
}
