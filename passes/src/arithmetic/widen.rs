//! Widening: an `int` counter that serves as a subscript is kept in 64 bits. See `widen.md`.

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::Opcode::*;
use loupec_ir::{Builder, Function, Instruction, Replacements, Type, Value};

use crate::analysis::{Induction, Ranges, has_loop};
use crate::edit::{Outcome, Scope, each_function, rewrite};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "widen",
    summary: "Keeps a 32-bit counter in 64 bits, so that subscripts need no extension",
    explanation: include_str!("widen.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    if !has_loop(function)
        || function.instructions().all(|value| extended(function, value).is_none())
    {
        return false;
    }
    let induction = Induction::new(function);
    let plan = Widening::new(function, &induction);
    let mut wide = SecondaryMap::<Value, Option<Value>>::new();
    if !widen_counters(function, &plan.chosen, &mut wide, scope) {
        return false;
    }
    rewrite(function, |builder, value| {
        let Some((opcode, operands)) = builder.function.operation(value) else {
            return Outcome::Keep;
        };
        let is_steady = |other: Value| {
            let innermost = induction.forest.innermost(builder.block);
            wide[other].is_some() || innermost.is_some_and(|id| induction.is_invariant(id, other))
        };
        match (opcode, operands) {
            (_, &[x]) if plan.extensions.contains(value) => wide[x].into(),
            (_, &[x, y]) if plan.chosen.contains(value) => {
                let [x, y] = [x, y].map(|operand| widened(builder, &wide, operand));
                let result = builder.binary(opcode, x, y);
                builder.function.inherit_name(result, value);
                let narrow = builder.instruction(Truncate, Type::I32, &[result]);
                wide[narrow] = Some(result);
                Outcome::Replace(narrow)
            }
            // Sign extension keeps the order of both signed and unsigned numbers.
            (_, &[x, y])
                if opcode.negated().is_some()
                    && wide[x].or(wide[y]).is_some()
                    && is_steady(x)
                    && is_steady(y) =>
            {
                let [x, y] = [x, y].map(|operand| widened(builder, &wide, operand));
                Outcome::Replace(builder.compare(opcode, x, y))
            }
            _ => Outcome::Keep,
        }
    });
    widen_arguments(function, &wide);
    true
}

/// The `i32` that `value` extends to `i64`, if it does.
fn extended(function: &Function, value: Value) -> Option<Value> {
    let (SignExtend | ZeroExtend, &[x]) = function.operation(value)? else { return None };
    (function.type_of(x) == Type::I32 && function.type_of(value) == Type::I64).then_some(x)
}

struct Widening {
    /// The extensions that keep their operand's signed value.
    extensions: EntitySet<Value>,
    /// The counters, and the arithmetic on them, to be done in 64 bits.
    chosen: EntitySet<Value>,
}

impl Widening {
    fn new(function: &Function, induction: &Induction) -> Self {
        let (mut exact, mut extensions) = (EntitySet::new(), EntitySet::new());
        Ranges::new(function).visit(|known, _, value| {
            match (function.operation(value), extended(function, value)) {
                (Some((opcode, _)), Some(x)) if opcode == SignExtend || known.range(x).low >= 0 => {
                    extensions.insert(value);
                }
                // In 64 bits, a count from 32 on would mean something else.
                (Some((ShiftLeft, &[_, count])), _)
                    if !(0..32).contains(&function.as_integer(count).unwrap_or(-1)) => {}
                _ if function.type_of(value) == Type::I32 && known.is_exact(value) => {
                    exact.insert(value);
                }
                _ => {}
            }
        });

        // What could be wide: a counter that never wraps, and exact arithmetic on one.
        let (mut possible, mut next_of) = (EntitySet::new(), SecondaryMap::new());
        for counter in induction.forest.loops().flat_map(|id| induction.counters(function, id)) {
            if exact.contains(counter.next) {
                possible.insert(counter.value);
                next_of[counter.value] = Some(counter.next);
            }
        }
        for value in function.instructions().filter(|&value| exact.contains(value)) {
            if function.operands(value).iter().any(|&operand| possible.contains(operand)) {
                possible.insert(value);
            }
        }

        // Of those, what an extension needs.
        let mut chosen = EntitySet::new();
        let mut pending: Vec<_> =
            extensions.iter().map(|value| function.operands(value)[0]).collect();
        while let Some(value) = pending.pop() {
            if possible.contains(value) && chosen.insert(value) {
                pending.extend(function.operands(value).iter().copied().chain(next_of[value]));
            }
        }
        Self { extensions, chosen }
    }
}

/// Gives each chosen parameter a wide one in its place. The edges still pass narrow values.
fn widen_counters(
    function: &mut Function,
    chosen: &EntitySet<Value>,
    wide: &mut SecondaryMap<Value, Option<Value>>,
    scope: &mut Scope,
) -> bool {
    let mut replacements = Replacements::default();
    for block in function.layout.clone() {
        for position in 0..function[block].parameters.len() {
            let counter = function[block].parameters[position];
            if !chosen.contains(counter) {
                continue;
            }
            let at = function[block].location;
            scope.applied_at(function, at, |words| {
                format!(
                    "`{}` never wraps, so it counts in 64 bits and needs no extension",
                    words.name(counter)
                )
            });
            let stem = function[counter].name().stem.clone();
            let parameter = function.add_parameter(block, Type::I64, stem.as_deref());
            function[block].parameters.swap_remove(position);
            let narrow =
                function.add_instruction(Instruction::new(Truncate, &[parameter]), Type::I32, at);
            function[block].instructions.insert(0, narrow);
            wide[narrow] = Some(parameter);
            replacements.insert(counter, narrow);
        }
    }
    replacements.apply(function);
    !replacements.is_empty()
}

fn widen_arguments(function: &mut Function, wide: &SecondaryMap<Value, Option<Value>>) {
    for block in function.layout.clone() {
        let mut terminator = std::mem::take(&mut function[block].terminator);
        let mut builder = Builder::new(function, block);
        for edge in terminator.edges_mut() {
            for (position, argument) in edge.arguments.iter_mut().enumerate() {
                let parameter = builder.function[edge.target].parameters[position];
                if builder.function.type_of(parameter) != builder.function.type_of(*argument) {
                    *argument = widened(&mut builder, wide, *argument);
                }
            }
        }
        builder.terminate(terminator);
    }
}

/// The signed value of an `i32`, as an `i64`.
fn widened(
    builder: &mut Builder,
    wide: &SecondaryMap<Value, Option<Value>>,
    value: Value,
) -> Value {
    match (wide[value], builder.function.as_integer(value)) {
        (Some(known), _) => known,
        (_, Some(constant)) => builder.integer(Type::I64, constant),
        _ => builder.instruction(SignExtend, Type::I64, &[value]),
    }
}
