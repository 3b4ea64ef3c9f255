//! Algebraic simplification: rules that each look at one instruction and its operands.
//! See `simplify.md`.

mod floats;
mod integers;
mod lanes;
mod logic;

use cranelift_entity::SecondaryMap;
use loupec_ir::meaning::evaluate;
use loupec_ir::{Builder, Constant, Flags, Function, Opcode, Operands, Shape, Type, Value};
use smallvec::SmallVec;

use super::fold::always_passes;
use crate::analysis::use_counts;
use crate::edit::{Outcome, Scope, all_functions, rewrite_repeatedly};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "simplify",
    summary: "Applies algebraic identities, such as x * 1 = x",
    explanation: include_str!("simplify.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| all_functions(module, context, run)),
};

/// The name of the rule that applies, and the value that it gives. A rule that merely puts an
/// instruction into its usual form is named [`CANONICAL`], and leaves no remark.
type Rewrite = Option<(&'static str, Value)>;

const CANONICAL: &str = "";

/// The instruction that the rules are tried on, and the means to build its replacement.
struct Site<'a, 'b> {
    builder: &'a mut Builder<'b>,
    uses: &'a SecondaryMap<Value, u32>,
    ty: Type,
    flags: Flags,
}

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    let uses = use_counts(function);
    rewrite_repeatedly(function, |builder, value| {
        if always_passes(builder.function, value) {
            return Outcome::Delete;
        }
        let (ty, flags) = (builder.function.type_of(value), builder.function.flags(value));
        let Some((rule, new)) = Site { builder, uses: &uses, ty, flags }.simplify(value) else {
            return Outcome::Keep;
        };
        if rule != CANONICAL {
            scope.applied(builder.function, value, |words| {
                format!("simplified `{}` by the rule {rule}", words.expression(value))
            });
        }
        Outcome::Replace(new)
    })
}

impl Site<'_, '_> {
    fn simplify(&mut self, value: Value) -> Rewrite {
        let (opcode, operands) = self.operation(value)?;
        let constants: Option<SmallVec<[_; 4]>> =
            operands.iter().map(|&x| self.constant(x)).collect();
        if let Some(result) = constants.and_then(|constants| evaluate(opcode, self.ty, &constants))
        {
            return Some((CANONICAL, self.builder.function.constant(result)));
        }
        if self.ty.is_vector()
            && let found @ Some(_) = self.reversal(opcode, &operands)
        {
            return found;
        }
        match (opcode.shape(), &operands[..]) {
            // With constants on the right, every other rule needs only one form.
            (_, &[x, y])
                if self.constant(x).is_some()
                    && let Some(swapped) = opcode.swapped() =>
            {
                Some((CANONICAL, self.build(swapped, &[y, x])))
            }
            (Shape::Memory, _) => self.memory(opcode, &operands),
            _ if opcode.takes_floats() => self.float(opcode, &operands),
            (Shape::Unary, &[x]) => self.unary(opcode, x),
            (Shape::Binary, &[x, y]) => self.binary(opcode, x, y),
            (Shape::Convert, &[x]) => self.conversion(opcode, x),
            (Shape::Compare, &[x, y]) => self.comparison(opcode, x, y),
            (Shape::Select, &[condition, x, y]) => self.select(condition, x, y),
            _ => None,
        }
    }

    fn memory(&mut self, opcode: Opcode, operands: &[Value]) -> Rewrite {
        let (stored, access) = operands.split_at(usize::from(opcode == Opcode::Store));
        let is_at_base =
            access.len() == 1 || access.len() == 2 && self.integer(access[1]) == Some(0);
        match (opcode, self.operation(access[0])) {
            (Opcode::Element(_), _) if is_at_base => Some((CANONICAL, access[0])),
            (Opcode::Load | Opcode::Store, Some((Opcode::Element(element), inner)))
                if is_at_base && inner.len() == 2 =>
            {
                let accessed = stored.first().map_or(self.ty, |&stored| self.type_of(stored));
                (accessed.scalar == element)
                    .then(|| (CANONICAL, self.build(opcode, &[stored, &inner].concat())))
            }
            _ => None,
        }
    }

    fn operation(&self, value: Value) -> Option<(Opcode, Operands)> {
        let instruction = self.builder.function.instruction(value)?;
        Some((instruction.opcode, instruction.operands.clone()))
    }

    /// The operand of `value`, if it is this unary operation or conversion.
    fn operand_of(&self, opcode: Opcode, value: Value) -> Option<Value> {
        match self.builder.function.operation(value)? {
            (found, &[x]) if found == opcode => Some(x),
            _ => None,
        }
    }

    /// The operands of `value`, if it is this binary operation.
    fn operands_of(&self, opcode: Opcode, value: Value) -> Option<(Value, Value)> {
        match self.builder.function.operation(value)? {
            (found, &[x, y]) if found == opcode => Some((x, y)),
            _ => None,
        }
    }

    /// `(a, x, y)`, if `left` and `right` are `a * x` and `a * y` in any order, with `inner` for `*`,
    /// and nothing else needs them.
    fn common_factor(
        &self,
        inner: Opcode,
        left: Value,
        right: Value,
    ) -> Option<(Value, Value, Value)> {
        let ((a, b), (c, d)) = (self.operands_of(inner, left)?, self.operands_of(inner, right)?);
        let orders = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)];
        let (factor, x, _, y) = orders.into_iter().find(|(first, _, second, _)| first == second)?;
        // Two equal products are for `cse`, which may find a third.
        (x != y && self.uses[left] <= 1 && self.uses[right] <= 1).then_some((factor, x, y))
    }

    fn type_of(&self, value: Value) -> Type {
        self.builder.function.type_of(value)
    }

    fn constant(&self, value: Value) -> Option<Constant> {
        self.builder.function.as_constant(value)
    }

    /// The signed value of a constant integer or `bool`, so `true` is -1: all ones.
    fn integer(&self, value: Value) -> Option<i64> {
        self.constant(value).filter(|known| !known.ty().scalar.is_float()).map(Constant::signed)
    }

    /// An integer or `bool` constant of the result's type.
    fn number(&mut self, value: i64) -> Value {
        self.builder.integer(self.ty, value)
    }

    /// A new instruction of the result's type.
    fn build(&mut self, opcode: Opcode, operands: &[Value]) -> Value {
        self.builder.flagged(opcode, self.flags, self.ty, operands)
    }
}
