//! SSA construction: local variables move from memory into values. See `ssa.md`.

use cranelift_entity::SecondaryMap;
use loupec_ir::{Constant, Definition, Function, Opcode, Type, Value};

use crate::analysis::{accessed_type, constant_position};
use crate::edit::{Merge, Scope, Variable, Variables, all_functions};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "ssa",
    summary: "Turns local variables into SSA values",
    explanation: include_str!("ssa.md"),
    level: Some(Level::O0),
    action: Action::Transform(|module, context| all_functions(module, context, run)),
};

/// The longest array that is split into one variable for each element.
const LONGEST_ARRAY: u64 = 16;

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let obstacles = obstacles(function);
    let mut variables = Variables::default();
    let mut elements = SecondaryMap::<Value, Vec<Variable>>::new();
    let mut slot_of = SecondaryMap::<Variable, Option<Value>>::new();
    let mut promoted = Vec::new();
    for slot in std::mem::take(&mut function.slots) {
        let Definition::Slot { element, count } = function[slot].definition else { continue };
        if obstacles[slot].is_some() || !(1..=LONGEST_ARRAY).contains(&count) {
            if let Some(obstacle) = obstacles[slot].filter(|_| count == 1) {
                scope.missed(function, slot, |words| {
                    format!("`{}` stays in memory: {obstacle}", words.name(slot))
                });
            }
            function.slots.push(slot);
            continue;
        }
        for _ in 0..count {
            let variable = variables.declare(element.into(), function[slot].name().stem.clone());
            elements[slot].push(variable);
            slot_of[variable] = Some(slot);
        }
        promoted.push(slot);
    }
    if promoted.is_empty() {
        return false;
    }
    take_accesses(function, &elements, &mut variables);
    let merges = variables.finish_with_merges(function);

    let mut merges_of = SecondaryMap::<Value, Vec<&Merge>>::new();
    merges.iter().for_each(|merge| {
        slot_of[merge.variable].into_iter().for_each(|slot| merges_of[slot].push(merge))
    });
    for slot in promoted {
        scope.applied(function, slot, |words| {
            explain(function, &words.name(slot), &merges_of[slot])
        });
    }
    true
}

/// For each slot that must stay in memory, the reason.
fn obstacles(function: &Function) -> SecondaryMap<Value, Option<&'static str>> {
    let mut obstacles = SecondaryMap::new();
    for &block in &function.layout {
        for &value in &function[block].instructions {
            for &used in function.operands(value) {
                if let Definition::Slot { count, .. } = function[used].definition {
                    obstacles[used] = obstacle(function, value, used, count).or(obstacles[used]);
                }
            }
        }
        for used in function[block].terminator.uses() {
            obstacles[used] = Some("its address is passed on");
        }
    }
    obstacles
}

/// Why `user` needs a `slot` of `count` elements to be in memory, if it does.
fn obstacle(function: &Function, user: Value, slot: Value, count: u64) -> Option<&'static str> {
    match function.operation(user)? {
        (Opcode::Store, &[stored, ..]) if stored == slot => Some("a pointer holds its address"),
        (Opcode::Load | Opcode::Store, _) if accessed_type(function, user).is_vector() => {
            Some("it is accessed as a vector")
        }
        (Opcode::Load | Opcode::Store, _) => (position(function, user)
            .is_none_or(|at| at >= count))
        .then_some("a subscript is not a constant within it"),
        (Opcode::Zero(_), &[_, cleared]) if function.as_integer(cleared) == Some(count as i64) => {
            None
        }
        (Opcode::Call(_), _) => Some("its address is passed to a function that is not inlined yet"),
        (Opcode::Scan | Opcode::ScanFrom, _) => Some("`scanf` writes through its address"),
        _ => Some("its address is taken"),
    }
}

fn position(function: &Function, access: Value) -> Option<u64> {
    constant_position(function.access(access)?, |index| function.as_integer(index))
}

/// Drops the loads and stores of the promoted slots, and notes them as reads and writes.
fn take_accesses(
    function: &mut Function,
    elements: &SecondaryMap<Value, Vec<Variable>>,
    variables: &mut Variables,
) {
    let mut received = function.value_table::<Option<Value>>();
    for block in function.layout.clone() {
        for value in std::mem::take(&mut function[block].instructions) {
            let variable =
                |slot: Value| elements[slot].get(position(function, value)? as usize).copied();
            match function.operation(value) {
                Some((Opcode::Load, &[slot, ..])) if let Some(variable) = variable(slot) => {
                    // A block that an inlined call returns goes by its name in the caller.
                    if let Some((block, stem)) =
                        received[slot].zip(function[value].name().stem.clone())
                    {
                        function.rename(block, &stem);
                    }
                    variables.read_as(block, variable, value);
                }
                Some((Opcode::Store, &[stored, slot, ..]))
                    if let Some(variable) = variable(slot) =>
                {
                    if let Some(Opcode::Malloc(_)) = function.opcode(stored) {
                        received[slot] = Some(stored);
                    }
                    function.inherit_name(stored, slot);
                    variables.write(block, variable, stored);
                }
                Some((Opcode::Zero(element), &[slot, _])) if !elements[slot].is_empty() => {
                    let zero = function.constant(Constant::zero(Type::of(element)));
                    elements[slot]
                        .iter()
                        .for_each(|&variable| variables.write(block, variable, zero));
                }
                _ => function[block].instructions.push(value),
            }
        }
    }
}

fn explain(function: &Function, name: &str, merges: &[&Merge]) -> String {
    let mut text = match merges.iter().filter(|merge| merge.parameter.is_some()).count() {
        0 => format!("`{name}` now lives in SSA values, and needs no merge"),
        1 => format!("`{name}` now lives in SSA values, with 1 merge"),
        count => format!("`{name}` now lives in SSA values, with {count} merges"),
    };
    for merge in merges {
        let (block, cause) = (function[merge.block].name(), function[merge.cause].name());
        let reason = format!("in the dominance frontier of `{cause}`, which defines `{name}`");
        text += &match merge.parameter {
            Some(parameter) => {
                format!("\n%{} merges at `{block}`: it is {reason}", function[parameter].name())
            }
            None => format!("\nno merge at `{block}`: it is {reason}, but nothing would read it"),
        };
    }
    text
}
