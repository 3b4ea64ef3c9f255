//! Simplification of the control-flow graph. See `simplify-cfg.md`.

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::{Block, Edge, Function, Opcode, Replacements, Terminator, Value};

use crate::analysis::{incoming_arguments, loop_headers, uses_in};
use crate::edit::{Scope, each_function, retain_parameters};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "simplify-cfg",
    summary: "Merges blocks, skips empty ones, and drops needless branches and merges",
    explanation: include_str!("simplify-cfg.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// Each step opens chances for the others, but nearly all are taken within this many rounds.
const ROUNDS: usize = 4;

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    let before = function.layout.len();
    let mut changed = false;
    for _ in 0..ROUNDS {
        let mut progress = drop_redundant_parameters(function);
        progress |= merge_blocks(function);
        progress |= shorten_edges(function, scope);
        if !progress {
            break;
        }
        changed = true;
    }
    let after = function.layout.len();
    if after < before {
        scope
            .applied_at(function, function.location, |_| format!("{before} blocks became {after}"));
    }
    changed
}

/// Replaces each parameter that only ever receives one value, besides itself, by that value.
pub(crate) fn drop_redundant_parameters(function: &mut Function) -> bool {
    let incoming = incoming_arguments(function);
    let blocks = function.layout[1..].iter();
    let mut pending: Vec<_> =
        blocks.flat_map(|&block| &function[block].parameters).copied().rev().collect();
    // Who must be looked at again if a parameter goes.
    let mut watchers = SecondaryMap::<Value, Vec<Value>>::new();
    let mut replacements = Replacements::default();
    while let Some(parameter) = pending.pop() {
        if replacements.contains(parameter) {
            continue;
        }
        let arguments = incoming[parameter].iter().map(|&argument| replacements.resolve(argument));
        let mut others = arguments.filter(|&argument| argument != parameter);
        let Some(first) = others.next() else { continue };
        match others.find(|&other| other != first) {
            Some(second) => {
                [first, second].into_iter().for_each(|value| watchers[value].push(parameter))
            }
            None => {
                replacements.insert(parameter, first);
                pending.append(&mut watchers[parameter]);
            }
        }
    }
    replacements.apply(function);
    retain_parameters(function, |parameter| !replacements.contains(parameter))
}

/// Appends each block to its only predecessor, if that leads nowhere else.
pub(crate) fn merge_blocks(function: &mut Function) -> bool {
    let mut entries = function.block_table::<u32>();
    for &block in &function.layout {
        function[block].terminator.successors().for_each(|target| entries[target] += 1);
    }
    let mut replacements = Replacements::default();
    let mut merged = EntitySet::new();
    for block in function.layout.clone() {
        while let Terminator::Jump(edge) = &function[block].terminator
            && entries[edge.target] == 1
        {
            let next = edge.target;
            for (&parameter, &argument) in function[next].parameters.iter().zip(&edge.arguments) {
                replacements.insert(parameter, argument);
            }
            let instructions = std::mem::take(&mut function[next].instructions);
            function[block].instructions.extend(instructions);
            function[block].terminator = std::mem::take(&mut function[next].terminator);
            merged.insert(next);
        }
    }
    function.layout.retain(|&block| !merged.contains(block));
    replacements.apply(function);
    !merged.is_empty()
}

/// Leads edges past the blocks that would only send them on, and drops needless branches.
fn shorten_edges(function: &mut Function, scope: &mut Scope) -> bool {
    let can_skip = skippable_blocks(function);
    let is_header = loop_headers(function);
    let mut changed = false;
    // Later blocks first, so that an edge skips a whole chain in one step.
    for block in function.layout.clone().into_iter().rev() {
        let mut terminator = function[block].terminator.clone();
        for edge in terminator.edges_mut() {
            while can_skip.contains(edge.target)
                && let Some(onward) = onward_edge(function, edge)
                // A loop keeps the one block that enters it, and the one that closes it.
                && !is_header[onward.target]
            {
                if let Terminator::Branch { location, .. } = function[edge.target].terminator {
                    scope.applied_at(function, location, |_| {
                        "a path on which this test's outcome is known now jumps past it".into()
                    });
                }
                (*edge, changed) = (onward, true);
            }
        }
        changed |= simplify_branch(function, &mut terminator);
        function[block].terminator = terminator;
    }
    if changed {
        function.normalize();
    }
    changed
}

/// The blocks that compute nothing, head no loop, and whose parameters no other block uses.
fn skippable_blocks(function: &Function) -> EntitySet<Block> {
    let is_header = loop_headers(function);
    let mut skippable = EntitySet::new();
    let mut homes = function.value_table::<Option<Block>>();
    for &block in &function.layout {
        if function[block].instructions.is_empty() && !is_header[block] {
            skippable.insert(block);
            function[block].parameters.iter().for_each(|&parameter| homes[parameter] = Some(block));
        }
        for home in uses_in(function, block).filter_map(|used| homes[used]) {
            if home != block {
                skippable.remove(home);
            }
        }
    }
    skippable
}

/// Where control goes next after `edge` has led it to an empty block, if that is known.
fn onward_edge(function: &Function, edge: &Edge) -> Option<Edge> {
    let target = &function[edge.target];
    let passed = |value: Value| {
        let position = target.parameters.iter().position(|&parameter| parameter == value);
        position.map_or(value, |position| edge.arguments[position])
    };
    let onward = match &target.terminator {
        Terminator::Jump(onward) => onward,
        Terminator::Branch { condition, edges, .. } => {
            &edges[usize::from(function.as_constant(passed(*condition))?.bits() == 0)]
        }
        _ => return None,
    };
    Some(Edge {
        target: onward.target,
        arguments: onward.arguments.iter().map(|&argument| passed(argument)).collect(),
    })
}

fn simplify_branch(function: &Function, terminator: &mut Terminator) -> bool {
    let Terminator::Branch { condition, edges, .. } = terminator else { return false };
    if let Some(known) = function.as_constant(*condition) {
        *terminator = Terminator::Jump(edges[usize::from(known.bits() == 0)].clone());
    } else if edges[0] == edges[1] {
        *terminator = Terminator::Jump(edges[0].clone());
    } else if let Some((Opcode::Not, &[opposite])) = function.operation(*condition) {
        *condition = opposite;
        edges.swap(0, 1);
    } else {
        return false;
    }
    true
}
