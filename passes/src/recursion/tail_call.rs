//! Recognising a call after which its function has nothing left to do, or only to combine the
//! result with values that could have been computed before.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Block, Builder, Flags, Function, Terminator, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Aliases, Effects, Object, Wording, object_of};

/// The most instructions and jumps between a call and the `return` that are looked at.
const LONGEST_TAIL: usize = 64;

/// A call whose frame is not needed afterwards.
pub(super) struct TailCall {
    pub block: Block,
    pub call: Value,
    /// The associative and commutative operator that is applied to its result, if any is.
    pub operator: Option<Opcode>,
    pub flags: Flags,
    /// Each application, with the other operand. A subtraction counts as an addition.
    pub pending: Vec<(Opcode, Value)>,
    /// The instructions after the call in its block that do not depend on it.
    independent: Vec<Value>,
}

/// Why a call is not a [`TailCall`].
pub(super) enum Obstacle {
    PassesLocal(Value),
    Follows(Value),
    NeedsReassociation(Value),
    NotAssociative(Value),
    OtherOperator,
    NotReturned,
    NoBaseCase,
}

impl Obstacle {
    pub fn describe(&self, words: Wording) -> String {
        match *self {
            Self::PassesLocal(pointer) => {
                format!(
                    "it is passed `{}`, which may live in the frame that a jump would reuse",
                    words.name(pointer)
                )
            }
            Self::Follows(value) => {
                format!("{} comes after it, and cannot move ahead of it", words.phrase(value))
            }
            Self::NeedsReassociation(value) => format!(
                "an accumulator would regroup `{}`, which changes the last bits\n\
                 allow that with `#pragma loupec fp(reassociate)` or `--fp reassociate`",
                words.expression(value)
            ),
            Self::NotAssociative(value) => format!(
                "its result goes into `{}`, which is not one associative and commutative operator",
                words.expression(value)
            ),
            Self::OtherOperator => {
                "the accumulator serves another call, with another operator".into()
            }
            Self::NoBaseCase => {
                "every call of the function makes it, so there is no base case".into()
            }
            Self::NotReturned => "the function does not go straight on to return its result".into(),
        }
    }
}

impl TailCall {
    pub fn new(
        function: &Function,
        block: Block,
        call: Value,
        effects: &Effects,
    ) -> Result<Self, Obstacle> {
        let has_locals = || {
            !function.slots.is_empty()
                || function
                    .instructions()
                    .any(|value| matches!(function.opcode(value), Some(Allocate(_))))
        };
        for &argument in
            function.operands(call).iter().filter(|&&operand| function[operand].ty == Type::POINTER)
        {
            match object_of(function, argument) {
                Object::Global(_) | Object::Argument(_) | Object::Heap(_) => {}
                Object::Unknown(_) if !has_locals() => {}
                _ => return Err(Obstacle::PassesLocal(argument)),
            }
        }
        let (pending, independent) = Default::default();
        let mut found =
            Self { block, call, operator: None, flags: Flags::default(), pending, independent };
        found.follow(function, effects)?;
        Ok(found)
    }

    /// Follows the result from the call to the `return`.
    fn follow(&mut self, function: &Function, effects: &Effects) -> Result<(), Obstacle> {
        let instructions = function[self.block].instructions.iter().rev().take(LONGEST_TAIL);
        let distance = instructions
            .clone()
            .position(|&value| value == self.call)
            .ok_or(Obstacle::NotReturned)?;
        let mut rest = &function[self.block].instructions
            [function[self.block].instructions.len() - distance..];
        let mut block = self.block;
        let (mut result, mut promoted) = (self.call, None);
        let mut tainted = FxHashSet::from_iter([self.call]);
        let mut passed = FxHashMap::default();
        for _ in 0..LONGEST_TAIL {
            let resolve = |passed: &FxHashMap<Value, Value>, value| {
                passed.get(&value).copied().unwrap_or(value)
            };
            for &value in rest {
                let operands: Vec<_> = function
                    .operands(value)
                    .iter()
                    .map(|&operand| resolve(&passed, operand))
                    .collect();
                if let (Some(SignExtend | ZeroExtend), true) =
                    (function.opcode(value), operands == [result])
                {
                    // `c ? f(x) : y` promotes a narrow result to `int`, and `return` takes it back.
                    promoted = Some((value, result));
                    tainted.insert(value);
                } else if promoted.is_some_and(|(wide, narrow)| {
                    narrow == result && undoes(function, value, &operands, wide, narrow)
                }) {
                    passed.insert(value, result);
                } else if operands.iter().any(|operand| tainted.contains(operand)) {
                    let (opcode, other) = self.step(function, value, &operands, result)?;
                    if tainted.contains(&other) {
                        return Err(Obstacle::NotAssociative(value));
                    }
                    self.pending.push((opcode, other));
                    tainted.insert(value);
                    result = value;
                } else if block == self.block && self.can_precede(function, value, effects) {
                    self.independent.push(value);
                } else if function.is_speculatable(value) {
                    return Err(Obstacle::NotReturned);
                } else {
                    return Err(Obstacle::Follows(value));
                }
            }
            match &function[block].terminator {
                Terminator::Return(returned)
                    if returned.is_none_or(|value| resolve(&passed, value) == result) =>
                {
                    return if returned.is_some() || self.pending.is_empty() {
                        Ok(())
                    } else {
                        Err(Obstacle::NotReturned)
                    };
                }
                Terminator::Jump(edge) => {
                    let arguments: Vec<_> =
                        edge.arguments.iter().map(|&argument| resolve(&passed, argument)).collect();
                    passed.extend(function[edge.target].parameters.iter().copied().zip(arguments));
                    (block, rest) = (edge.target, &function[edge.target].instructions);
                }
                _ => break,
            }
        }
        Err(Obstacle::NotReturned)
    }

    /// What `value` does to the `result` so far, and with what.
    fn step(
        &mut self,
        function: &Function,
        value: Value,
        operands: &[Value],
        result: Value,
    ) -> Result<(Opcode, Value), Obstacle> {
        let opcode = function.opcode(value).ok_or(Obstacle::NotReturned)?;
        let (operator, other) = match (opcode, operands) {
            _ if !opcode.is_pure() => return Err(Obstacle::Follows(value)),
            (Subtract, &[x, y]) if x == result => (Add, y),
            (FloatSubtract, &[x, y]) if x == result => (FloatAdd, y),
            (
                Add | Multiply | And | Or | Xor | SignedMinimum | SignedMaximum | UnsignedMinimum
                | UnsignedMaximum | FloatAdd | FloatMultiply,
                &[x, y],
            ) if x == result || y == result => (opcode, if x == result { y } else { x }),
            _ => return Err(Obstacle::NotAssociative(value)),
        };
        if self.operator.replace(operator).is_some_and(|earlier| earlier != operator) {
            return Err(Obstacle::NotAssociative(value));
        }
        self.flags = function.flags(value);
        if opcode.takes_floats() && !self.flags.reassociate {
            return Err(Obstacle::NeedsReassociation(value));
        }
        Ok((opcode, other))
    }

    /// Whether `value`, which comes after the call, may run before it.
    fn can_precede(&self, function: &Function, value: Value, effects: &Effects) -> bool {
        match function.operation(value) {
            Some((Call(callee), _)) => effects[callee].is_pure() && effects[callee].is_removable(),
            // With no subscript, a load of a variable cannot fault.
            Some((Load, &[_])) => !Aliases::new(function, effects).may_write(self.call, value),
            _ => function.is_speculatable(value),
        }
    }

    /// Takes the call and what depends on it out of its block, and returns a builder at the end.
    pub fn cut<'a>(&self, function: &'a mut Function) -> Builder<'a> {
        let instructions = &mut function[self.block].instructions;
        instructions.truncate(
            instructions.iter().rposition(|&value| value == self.call).expect("it is in its block"),
        );
        instructions.extend(&self.independent);
        Builder { location: function[self.call].location, function, block: self.block }
    }
}

/// Whether `value`, with these operands, gives back the `narrow` that `wide` is an extension of.
fn undoes(
    function: &Function,
    value: Value,
    operands: &[Value],
    wide: Value,
    narrow: Value,
) -> bool {
    function.type_of(value) == function.type_of(narrow)
        && match (function.opcode(value), operands) {
            (Some(Truncate), &[x]) => x == wide,
            (Some(NotEqual), &[x, zero]) => x == wide && function.as_integer(zero) == Some(0),
            _ => false,
        }
}
