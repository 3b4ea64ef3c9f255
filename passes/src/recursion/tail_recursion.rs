//! Tail recursion, and recursion with an accumulator, become loops. See `tail-recursion.md`.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{
    Block, Builder, Constant, Edge, Function, FunctionId, Module, Terminator, Type, Value,
};

use super::tail_call::{Obstacle, TailCall};
use crate::analysis::{CallGraph, Effects, c_syntax};
use crate::edit::{Scope, clear_slots, copy_parameters};
use crate::scalar::simplify_cfg::drop_redundant_parameters;
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "tail-recursion",
    summary: "Turns a function's last call of itself into a loop, with an accumulator if need be",
    explanation: include_str!("tail-recursion.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| make_loops(module, context, |_| true)),
};

/// Runs the pass on the functions that `is_wanted` accepts.
pub(super) fn make_loops(
    module: &mut Module,
    context: &mut Context,
    is_wanted: impl Fn(FunctionId) -> bool,
) -> bool {
    let graph = CallGraph::new(module);
    let calls_itself = |&id: &FunctionId| is_wanted(id) && graph.callees(id).contains(&id);
    let recursive: Vec<_> = module.functions.keys().filter(calls_itself).collect();
    if recursive.is_empty() {
        return false;
    }
    let effects = Effects::new(module, &graph);
    let mut scope = Scope::new(&module.globals, context);
    let mut changed = false;
    for id in recursive {
        let mut calls = find_calls(&module.functions[id], id, &effects, &mut scope);
        if !calls.is_empty() {
            let function = &mut module.functions[id];
            make_loop(function, &mut calls);
            // An argument that is only passed on stays a parameter, where `specialize` can see it.
            function.normalize();
            drop_redundant_parameters(function);
            changed = true;
        }
    }
    changed
}

/// The calls that can become jumps. Those that leave work to do all leave the same operator.
fn find_calls(
    function: &Function,
    id: FunctionId,
    effects: &Effects,
    scope: &mut Scope,
) -> Vec<TailCall> {
    let mut calls = Vec::new();
    let mut operator = None;
    for &block in &function.layout {
        let instructions = function[block].instructions.iter().copied();
        for call in instructions.filter(|&value| function.opcode(value) == Some(Call(id))) {
            let found = TailCall::new(function, block, call, effects).and_then(|found| {
                match (found.operator, operator) {
                    // As a loop it would hang, where an exhausted stack points at the mistake.
                    _ if block == function.entry() && !effects[id].has_input_output => {
                        Err(Obstacle::NoBaseCase)
                    }
                    (Some(this), Some(other)) if this != other => Err(Obstacle::OtherOperator),
                    _ => Ok(found),
                }
            });
            match found {
                Ok(found) => {
                    scope.applied(function, call, |_| match found.operator {
                        None => "this tail call became a jump to the function's start".into(),
                        Some(opcode) => format!(
                            "this call became a jump: an accumulator collects the pending `{}`",
                            c_syntax::operator(opcode, function.result.scalar).0
                        ),
                    });
                    operator = operator.or(found.operator);
                    calls.push(found);
                }
                Err(obstacle) => scope.missed(function, call, |words| {
                    format!("this call stays a call: {}", obstacle.describe(words))
                }),
            }
        }
    }
    calls
}

fn make_loop(function: &mut Function, calls: &mut [TailCall]) {
    let (slots, header) = (function.slots_to_clear(), split_entry(function));
    clear_slots(function, header, &slots);
    let in_entry = calls.iter_mut().filter(|call| call.block == function.entry());
    in_entry.for_each(|call| call.block = header);
    let with_work = calls.iter().find_map(|call| Some((call.operator?, call.flags)));
    let accumulator = with_work.map(|(operator, _)| add_accumulator(function, header, operator));
    for call in calls {
        let mut arguments = function.operands(call.call).to_vec();
        let mut builder = call.cut(function);
        if let Some(mut total) = accumulator {
            for &(opcode, operand) in &call.pending {
                total =
                    builder.flagged(opcode, call.flags, builder.function.result, &[total, operand]);
            }
            arguments.push(total);
        }
        builder.jump(header, &arguments);
    }
    function.normalize();
    if let (Some(total), Some((operator, flags))) = (accumulator, with_work) {
        for block in function.layout.clone() {
            if let Terminator::Return(Some(result)) = function[block].terminator {
                let mut builder = Builder::new(function, block);
                let result =
                    builder.flagged(operator, flags, builder.function.result, &[total, result]);
                builder.terminate(Terminator::Return(Some(result)));
            }
        }
    }
}

/// Moves the function's code behind a new block with the same parameters, which a jump may enter.
fn split_entry(function: &mut Function) -> Block {
    let entry = function.entry();
    let header = function.add_block("recurse");
    function[header].location = function.location;
    function[header].instructions = std::mem::take(&mut function[entry].instructions);
    function[header].terminator = std::mem::take(&mut function[entry].terminator);
    // The code goes on using the old parameters, which now belong to the header.
    function[header].parameters = std::mem::take(&mut function[entry].parameters);
    copy_parameters(function, header, entry);
    function[entry].terminator = Terminator::Jump(Edge::new(header, function.parameters()));
    header
}

fn add_accumulator(function: &mut Function, header: Block, operator: Opcode) -> Value {
    let (entry, ty) = (function.entry(), function.result);
    let start = function.constant(identity(operator, ty));
    function[entry].terminator.edges_mut()[0].arguments.push(start);
    function.add_parameter(header, ty, Some("accumulator"))
}

/// The value that leaves the operator's other operand as it is.
fn identity(operator: Opcode, ty: Type) -> Constant {
    let greatest = ty.scalar.mask() >> 1;
    match operator {
        Multiply => Constant::integer(ty, 1),
        And | UnsignedMinimum => Constant::integer(ty, -1),
        SignedMinimum => Constant::from_bits(ty, greatest),
        SignedMaximum => Constant::from_bits(ty, !greatest),
        FloatAdd => Constant::float(ty, -0.0),
        FloatMultiply => Constant::float(ty, 1.0),
        _ => Constant::zero(ty),
    }
}
