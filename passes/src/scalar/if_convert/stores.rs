//! Where every arm of a branch ends by storing to the same place, one store after the branch does.
//! The arms then only choose a value, which a select can do.

use loupec_ir::{Block, Builder, ControlFlowGraph, Function, Opcode, Terminator, Value};

use crate::analysis::loop_headers;
use crate::edit::Scope;

/// How far the computations of two subscripts are compared.
const DEPTH: u32 = 3;

pub(super) fn sink_stores(function: &mut Function, scope: &mut Scope) -> bool {
    if function.layout.iter().filter_map(|&block| closing_store(function, block)).count() < 2 {
        return false;
    }
    let (graph, is_header) = (ControlFlowGraph::new(function), loop_headers(function));
    let mut changed = false;
    // At the top of a loop, a subscript would mean the next iteration's.
    for join in function.layout.clone().into_iter().filter(|&block| !is_header[block]) {
        let arms = graph.predecessors(join);
        let stores: Option<Vec<_>> = arms.iter().map(|&arm| closing_store(function, arm)).collect();
        if let Some(stores) = stores.filter(|stores| have_one_target(function, stores))
            && !scope.options.pins(function, stores[0])
        {
            scope.applied(function, stores[0], |words| {
                format!("the {} stores to `{}` become one", arms.len(), words.expression(stores[0]))
            });
            sink(function, join, arms, &stores);
            changed = true;
        }
    }
    changed
}

/// The last instruction of a block that ends in a jump, if it is a store.
fn closing_store(function: &Function, block: Block) -> Option<Value> {
    let last = *function[block].instructions.last()?;
    let jumps = matches!(function[block].terminator, Terminator::Jump(_));
    (jumps && function.opcode(last) == Some(Opcode::Store)).then_some(last)
}

fn have_one_target(function: &Function, stores: &[Value]) -> bool {
    let [first, others @ ..] = stores else { return false };
    let (stored, access) = function.operands(*first).split_first().expect("a store has a value");
    let is_alike = |&other: &Value| {
        let operands = function.operands(other);
        function.type_of(operands[0]) == function.type_of(*stored)
            && are_alike(function, access, &operands[1..], DEPTH)
    };
    !others.is_empty() && others.iter().all(is_alike)
}

/// Whether the values are the same, or are computed in the same harmless way from the same.
fn are_alike(function: &Function, firsts: &[Value], seconds: &[Value], depth: u32) -> bool {
    let is_alike = |(&first, &second): (&Value, &Value)| {
        let kind = |value| (function.opcode(value), function.flags(value), function.type_of(value));
        first == second
            || depth > 0
                && function.is_speculatable(first)
                && kind(first) == kind(second)
                && are_alike(
                    function,
                    function.operands(first),
                    function.operands(second),
                    depth - 1,
                )
    };
    firsts.len() == seconds.len() && firsts.iter().zip(seconds).all(is_alike)
}

fn sink(function: &mut Function, join: Block, arms: &[Block], stores: &[Value]) {
    for (&arm, &store) in arms.iter().zip(stores) {
        let stored = function.operands(store)[0];
        function[arm].instructions.pop();
        function[arm].terminator.edges_mut()[0].arguments.push(stored);
    }
    let ty = function.type_of(function.operands(stores[0])[0]);
    let chosen = function.add_parameter(join, ty, None);
    let rest = std::mem::take(&mut function[join].instructions);
    let mut builder = Builder { location: function[stores[0]].location, function, block: join };
    let access = shared_operands(&mut builder, stores, 1);
    builder.store(chosen, &access);
    rest.into_iter().for_each(|value| builder.keep(value));
}

/// The operands of `instructions` from `first` on, computed again where each arm has its own.
fn shared_operands(builder: &mut Builder, instructions: &[Value], first: usize) -> Vec<Value> {
    let positions = first..builder.function.operands(instructions[0]).len();
    let shared = |position: usize| {
        let function = &*builder.function;
        let all: Vec<_> =
            instructions.iter().map(|&value| function.operands(value)[position]).collect();
        match function.opcode(all[0]).filter(|_| all.iter().any(|&other| other != all[0])) {
            None => all[0],
            Some(opcode) => {
                let (flags, ty) = (function.flags(all[0]), function.type_of(all[0]));
                let operands = shared_operands(builder, &all, 0);
                builder.flagged(opcode, flags, ty, &operands)
            }
        }
    };
    positions.map(shared).collect()
}
