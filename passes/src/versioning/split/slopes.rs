//! Values that are linear in pieces: which they are, and how long the present piece lasts.
//!
//! `(i + 1) % n` grows by one with each iteration, except where it wraps around. So does
//! `i > 0 ? i - 1 : 0`, once it has left its edge, and a variable that trails the counter. That growth is
//! the value's *slope*. A piece ends where an operand of some comparison, remainder or conversion in it
//! meets the other operand, or the end of its type.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Builder, Function, Shape, Type, Value};
use rustc_hash::FxHashMap;

use crate::analysis::{Induction, Loop};

/// How far the computation of a value is followed.
const GREATEST_DEPTH: u32 = 12;

/// A constant modulus below this makes pieces that are too short.
const LEAST_MODULUS: u64 = 32;

/// The values of a loop that have slopes. A condition has the slope 0, since it holds throughout a piece.
#[derive(Clone, Default)]
pub(super) struct Slopes {
    of: FxHashMap<Value, i64>,
    /// The instructions among them, operands first.
    instructions: Vec<Value>,
    /// The header's parameters among them that are no counters, each with its next value.
    pub(super) trailing: Vec<(Value, Value)>,
}

/// Whether an instruction takes one of several forms.
pub(super) fn has_pieces(function: &Function, value: Value) -> bool {
    matches!(
        function.opcode(value),
        Some(
            SignedRemainder
                | UnsignedRemainder
                | And
                | Select
                | SignedMinimum
                | SignedMaximum
                | UnsignedMinimum
                | UnsignedMaximum
        )
    )
}

pub(super) struct SlopeFinder<'a> {
    pub(super) function: &'a Function,
    pub(super) induction: &'a Induction,
    pub(super) id: Loop,
    pub(super) found: Slopes,
}

impl SlopeFinder<'_> {
    /// Takes in `value`, if it has the slope 1 or -1.
    pub(super) fn admit(&mut self, value: Value) -> bool {
        self.attempt(|finder| {
            finder.slope(value, GREATEST_DEPTH).is_some_and(|slope| slope.abs() == 1)
        })
    }

    /// What a failed attempt has found may rest on a wrong guess.
    fn attempt(&mut self, succeeds: impl FnOnce(&mut Self) -> bool) -> bool {
        let before = self.found.clone();
        succeeds(self) || {
            self.found = before;
            false
        }
    }

    fn slope(&mut self, value: Value, depth: u32) -> Option<i64> {
        let (function, depth) = (self.function, depth.checked_sub(1)?);
        if self.induction.is_invariant(self.id, value) {
            return Some(0);
        } else if let Some(&known) = self.found.of.get(&value) {
            return Some(known);
        }
        let Some((opcode, operands)) = function.operation(value) else {
            return self.of_parameter(value, depth);
        };
        let slopes: Vec<_> =
            operands.iter().map(|&it| self.slope(it, depth)).collect::<Option<_>>()?;
        let is_long = |modulus| {
            function.as_integer(modulus).is_none_or(|it| it.unsigned_abs() + 1 >= LEAST_MODULUS)
        };
        let is_condition = function.type_of(value) == Type::BOOL;
        let slope = match (opcode, &slopes[..]) {
            (And | Or | Not, _) if is_condition => 0,
            (_, [1 | -1, 0] | [0, 1 | -1]) if opcode.shape() == Shape::Compare => 0,
            (Add, &[x, y]) => x + y,
            (Subtract, &[x, y]) => x - y,
            (SignExtend | ZeroExtend | Truncate, &[x @ (1 | -1)]) => x,
            (SignedRemainder | UnsignedRemainder | And, &[x @ (1 | -1), 0])
                if is_long(operands[1]) =>
            {
                x
            }
            (Select, &[_, x @ (1 | -1), y]) if x == y => x,
            (Select, &[_, x @ (1 | -1), 0] | &[_, 0, x @ (1 | -1)]) => x,
            (
                SignedMinimum | SignedMaximum | UnsignedMinimum | UnsignedMaximum,
                &[x @ (1 | -1), 0] | &[0, x @ (1 | -1)],
            ) => x,
            _ => return None,
        };
        self.found.of.insert(value, slope);
        self.found.instructions.push(value);
        Some(slope)
    }

    fn of_parameter(&mut self, parameter: Value, depth: u32) -> Option<i64> {
        let (function, data) = (self.function, &self.induction.forest[self.id]);
        let position = function[data.header].parameters.iter().position(|&it| it == parameter)?;
        if let Some(step) = self.induction.constant_step(function, self.id, parameter) {
            self.found.of.insert(parameter, step);
            return Some(step);
        }
        // Guess the slope, and see whether the next value then has it too.
        let next = function[data.latches[0]].terminator.edges()[0].arguments[position];
        [1, -1].into_iter().find(|&guess| {
            self.attempt(|finder| {
                finder.found.of.insert(parameter, guess);
                finder.found.trailing.push((parameter, next));
                finder.slope(next, depth) == Some(guess)
            })
        })
    }
}

/// The code that looks at the first iteration of a piece.
pub(super) struct Probe<'a, 'b> {
    builder: &'a mut Builder<'b>,
    slopes: &'a Slopes,
    /// What each value of the loop is there.
    pub(super) values: FxHashMap<Value, Value>,
    /// Conditions under which each has its slope, and `i64` numbers of iterations for which that lasts.
    pub(super) conditions: Vec<Value>,
    pub(super) lengths: Vec<Value>,
}

impl Slopes {
    pub(super) fn of(&self, value: Value) -> i64 {
        self.of.get(&value).copied().unwrap_or(0)
    }

    /// Probes the iteration in which the header's parameters have these `values`.
    pub(super) fn probe<'a, 'b>(
        &'a self,
        builder: &'a mut Builder<'b>,
        values: FxHashMap<Value, Value>,
    ) -> Probe<'a, 'b> {
        let mut probe =
            Probe { builder, slopes: self, values, conditions: Vec::new(), lengths: Vec::new() };
        self.instructions.iter().for_each(|&value| probe.instruction(value));
        for &(parameter, next) in &self.trailing {
            let expected =
                probe.builder.binary_with(Add, probe.value(parameter), self.of(parameter));
            probe.require(Equal, probe.value(next), expected);
        }
        probe
    }
}

impl Probe<'_, '_> {
    fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    fn instruction(&mut self, value: Value) {
        let (opcode, operands) =
            self.builder.function.operation(value).expect("it is an instruction");
        let slopes: Vec<_> = operands.iter().map(|&it| self.slopes.of(it)).collect();
        let (mut operands, ty) = (
            Vec::from_iter(operands.iter().map(|&it| self.value(it))),
            self.builder.function.type_of(value),
        );
        let is_positive = |modulus| self.builder.function.as_integer(modulus) > Some(0);
        if opcode.is_division() && !is_positive(operands[1]) {
            // The loop's own check has yet to run.
            let (modulus, zero) = (operands[1], self.builder.integer(ty, 0));
            self.require(SignedGreater, modulus, zero);
            operands[1] = self.builder.binary_with(SignedMaximum, modulus, 1);
        }
        let result = self.builder.instruction(opcode, ty, &operands);
        self.builder.function.inherit_name(result, value);
        self.values.insert(value, result);

        let Some(moving) = slopes.iter().position(|&slope| slope != 0) else { return };
        let (x, slope) = (operands[moving], slopes[moving]);
        match opcode {
            Select if slopes[1] != slopes[2] => {
                let side = self.builder.boolean(moving == 1);
                return self.require(Equal, operands[0], side);
            }
            Add | Subtract | Truncate | Select => return,
            SignExtend | ZeroExtend => {}
            SignedRemainder | UnsignedRemainder | And => {
                self.remainder(opcode, [x, operands[1], result], slope)
            }
            _ => {
                self.until(x, slope, operands[1 - moving]);
                if opcode.shape() != Shape::Compare {
                    self.require(Equal, result, x);
                }
            }
        }
        let is_signed =
            matches!(opcode, SignExtend | SignedRemainder | SignedMinimum | SignedMaximum)
                || (SignedLess..=SignedGreaterOrEqual).contains(&opcode);
        let ty = self.builder.function.type_of(x);
        let greatest = (ty.scalar.mask() >> u32::from(is_signed)) as i64;
        let end = self.builder.integer(ty, if slope > 0 { greatest } else { !greatest });
        self.until(x, slope, end);
    }

    fn remainder(
        &mut self,
        opcode: Opcode,
        [dividend, operand, remainder]: [Value; 3],
        slope: i64,
    ) {
        let (zero, mut modulus) =
            (self.builder.integer(self.builder.function.type_of(dividend), 0), operand);
        if opcode == And {
            modulus = self.builder.binary_with(Add, operand, 1);
            let common = self.builder.binary(And, operand, modulus);
            self.require(Equal, common, zero);
        } else if opcode == SignedRemainder {
            self.require(SignedGreaterOrEqual, dividend, zero);
        }
        self.until(remainder, slope, if slope > 0 { modulus } else { zero });
    }

    fn require(&mut self, comparison: Opcode, x: Value, y: Value) {
        self.conditions.push(self.builder.compare(comparison, x, y));
    }

    /// Ends the piece before `x` reaches `end`.
    fn until(&mut self, x: Value, slope: i64, end: Value) {
        self.lengths.push(distance(self.builder, x, slope, end));
    }
}

/// The number of steps of 1 or -1 that lead from `x` to `end`, as an unsigned `i64`.
pub(super) fn distance(builder: &mut Builder, x: Value, step: i64, end: Value) -> Value {
    let gap =
        if step > 0 { builder.binary(Subtract, end, x) } else { builder.binary(Subtract, x, end) };
    if builder.function.type_of(gap) == Type::I64 {
        gap
    } else {
        builder.instruction(ZeroExtend, Type::I64, &[gap])
    }
}
