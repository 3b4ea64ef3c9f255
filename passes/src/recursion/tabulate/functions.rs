//! The three functions that a tabulated one becomes.
//!
//! The *worker* has the old body between a look-up and a store. The *owner* has the table in its
//! frame, and calls the worker. Even that costs more than a tiny call does, so the function itself
//! first tries a few levels of plain recursion, and starts again in the owner if they do not suffice.

use loupec_ir::Opcode::Call;
use loupec_ir::{Builder, Edge, Function, FunctionId, Module, Terminator, Type, Value};

use super::table::{EntryLayout, MemoTable};
use crate::edit::{Copier, FreshNames, emptied, rewrite};
use crate::recursion::self_inline::{inline_into_itself, obstacle};

/// Gives a function its table. `keys` are the positions of the varying parameters.
pub(super) fn install(module: &mut Module, id: FunctionId, keys: &[usize], names: &mut FreshNames) {
    let (original, worker_id) = (&module.functions[id], module.functions.next_key());
    let layout = EntryLayout::new(original, keys);
    let mut worker = worker(original, id, worker_id, &layout, keys);
    let mut owner = owner(original, worker_id, &layout);
    names.derive(&mut worker, original, "tabulated");
    names.derive(&mut owner, original, "with_table");
    module.functions.push(worker);
    let owner_id = module.functions.push(owner);
    try_without_table(&mut module.functions[id], id, owner_id);
}

fn worker(
    original: &Function,
    id: FunctionId,
    worker_id: FunctionId,
    layout: &EntryLayout,
    keys: &[usize],
) -> Function {
    let (mut worker, entry) = (original.clone(), original.entry());
    let keys: Vec<_> = keys.iter().map(|&key| worker.parameters()[key]).collect();
    let add_parameter = |(stem, _, _)| worker.add_parameter(entry, Type::POINTER, Some(stem));
    let arrays: Vec<_> = layout.arrays().map(add_parameter).collect();
    rewrite(&mut worker, |builder, value| {
        let is_own = builder.function.opcode(value) == Some(Call(id));
        let operands = is_own.then(|| [builder.function.operands(value), &arrays].concat());
        let result = builder.function.result;
        operands.map(|operands| builder.instruction(Call(worker_id), result, &operands)).into()
    });
    wrap_body(&mut worker, &MemoTable { layout, arrays: &arrays }, &keys);
    worker
}

/// Puts a look-up before the function's body, and a store after it. While the table takes a rest, a
/// plain copy of the body runs instead, which the later passes treat as they would the original.
fn wrap_body(function: &mut Function, table: &MemoTable, keys: &[Value]) {
    let (entry, mut body) = (function.entry(), function.layout.clone());
    let [compute, record] = ["table.compute", "table.record"].map(|stem| function.add_block(stem));
    function[compute].instructions = std::mem::take(&mut function[entry].instructions);
    function[compute].terminator = std::mem::take(&mut function[entry].terminator);
    body[0] = compute;
    let plain = Copier::default().copy_blocks(function, &body);
    for block in body {
        if let Terminator::Return(Some(result)) = function[block].terminator {
            function[block].terminator = Terminator::Jump(Edge::new(record, &[result]));
        }
    }
    let result = function.add_parameter(record, function.result, Some("result"));

    let mut builder = Builder { location: function.location, function, block: entry };
    table.look_up(&mut builder, keys, [compute, plain[0]]);
    builder.block = record;
    table.record(&mut builder, keys, result);
    builder.terminate(Terminator::Return(Some(result)));
    function.normalize();
}

fn owner(original: &Function, worker_id: FunctionId, layout: &EntryLayout) -> Function {
    let mut owner = emptied(original);
    let add_slot = |(stem, element, count)| owner.add_slot(stem, element, count);
    let arrays: Vec<_> = layout.arrays().map(add_slot).collect();
    // Clearing all of the entries would cost a small call more than the table saves it.
    arrays.iter().for_each(|&array| owner[array].is_uncleared = true);
    let operands = [owner.parameters(), &arrays].concat();
    let mut builder =
        Builder { block: owner.entry(), location: owner.location, function: &mut owner };
    MemoTable { layout, arrays: &arrays }.start(&mut builder);
    let result = builder.instruction(Call(worker_id), original.result, &operands);
    builder.terminate(Terminator::Return(Some(result)));
    owner
}

/// Makes a function give up at the first call of itself that inlining leaves, and ask `owner_id`
/// instead. It is pure, so nothing of the attempt has to be undone.
fn try_without_table(function: &mut Function, id: FunctionId, owner_id: FunctionId) {
    if obstacle(function).is_none() {
        inline_into_itself(function, id);
    }
    let restart = function.add_block("table.needed");
    for block in function.layout.clone() {
        let is_own_call = |&value: &Value| function.opcode(value) == Some(Call(id));
        if let Some(position) = function[block].instructions.iter().position(is_own_call) {
            function[block].instructions.truncate(position);
            function[block].terminator = Terminator::Jump(Edge::new(restart, &[]));
        }
    }
    let (arguments, ty) = (function.parameters().to_vec(), function.result);
    let mut builder = Builder { location: function.location, function, block: restart };
    let result = builder.instruction(Call(owner_id), ty, &arguments);
    builder.terminate(Terminator::Return(Some(result)));
    function.normalize();
}
