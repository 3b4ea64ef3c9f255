//! Dead code elimination. See `dce.md`.

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::{Definition, Function, Module, Opcode, Shape, Value};

use crate::analysis::{CallGraph, Effects, incoming_arguments, loop_headers};
use crate::edit::{Scope, each_function, retain_parameters};
use crate::{Action, Context, Level, Options, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "dce",
    summary: "Deletes the instructions, variables and static functions that nothing needs",
    explanation: include_str!("dce.md"),
    level: Some(Level::O1),
    action: Action::Transform(run),
};

fn run(module: &mut Module, context: &mut Context) -> bool {
    let effects = context.effects(module);
    let changed =
        each_function(module, context, |function, scope| sweep(function, &effects, scope));
    let only_main = context.options.keeps_only_main && module.function_named("main").is_some();
    changed | delete_functions(module, context, only_main)
}

/// Deletes the static functions that no other kind of function can reach, or all that `main` cannot.
pub(super) fn delete_functions(
    module: &mut Module,
    context: &mut Context,
    only_main: bool,
) -> bool {
    let is_root =
        |function: &Function| function.name == "main" || !(function.is_static || only_main);
    if context.options.keeps_source || module.functions.values().all(is_root) {
        return false;
    }
    let roots = module.functions.iter().filter(|(_, function)| is_root(function));
    let needed = CallGraph::new(module).reachable_from(roots.map(|(id, _)| id));
    let mut changed = false;
    for (_, function) in module.functions.iter().filter(|&(id, _)| !needed.contains(id)) {
        context.remarks.applied(function, function.location, || {
            format!("deleted `{}`: it is static, and nothing calls it any more", function.name)
        });
        changed = true;
    }
    if changed {
        module.retain_functions(|id| needed.contains(id));
    }
    changed
}

fn sweep(function: &mut Function, effects: &Effects, scope: &mut Scope) -> bool {
    let live = mark(function, effects, spared(function, scope.options));
    let mut changed = false;
    for value in function.instructions().filter(|&value| !live.contains(value)) {
        changed = true;
        // The temporaries that other passes leave behind are no news.
        let is_pure = function.opcode(value).is_some_and(Opcode::is_pure);
        let is_conversion =
            function.opcode(value).is_some_and(|opcode| opcode.shape() == Shape::Convert);
        if !is_pure || function[value].name().stem.is_some() && !is_conversion {
            scope.applied(function, value, |words| {
                format!("deleted {}: nothing uses it", words.phrase(value))
            });
        }
    }
    for block in function.layout.clone() {
        function[block].instructions.retain(|&value| live.contains(value));
    }
    let slots = function.slots.len();
    function.slots.retain(|&slot| live.contains(slot));
    changed
        | (function.slots.len() < slots)
        | retain_parameters(function, |value| live.contains(value))
}

/// What a reader of the source's loops must find, used or not: stores to arrays, and carried scalars.
fn spared(function: &Function, options: &Options) -> Vec<Value> {
    if !options.keeps_source {
        return Vec::new();
    }
    let is_header = loop_headers(function);
    let headers = function.layout.iter().filter(|&&block| is_header[block]);
    let carried = headers.flat_map(|&block| &function[block].parameters).copied();
    function.instructions().filter(|&value| options.pins(function, value)).chain(carried).collect()
}

/// The values that an effect, a branch, a result or one of `pending` depends on.
fn mark(function: &Function, effects: &Effects, mut pending: Vec<Value>) -> EntitySet<Value> {
    // Writing a slot matters only if the slot turns out to be needed for something else.
    let mut needs = incoming_arguments(function);
    for &block in &function.layout {
        for &value in &function[block].instructions {
            match function.operation(value) {
                Some((Opcode::Store, &[_, base, ..]) | (Opcode::Zero(_), &[base, _]))
                    if matches!(function[base].definition, Definition::Slot { .. }) =>
                {
                    needs[base].push(value);
                }
                Some((Opcode::Call(callee), _)) if effects[callee].is_removable() => {}
                Some((opcode, _)) if opcode.has_effect() => pending.push(value),
                _ => {}
            }
        }
        pending.extend(function[block].terminator.operand());
    }
    let (needs, mut live): (&SecondaryMap<_, _>, _) = (&needs, EntitySet::new());
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            pending.extend(function.operands(value).iter().chain(&needs[value]));
        }
    }
    live
}
