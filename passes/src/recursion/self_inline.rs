//! Bounded inlining of a function into itself. See `self-inline.md`.

use loupec_ir::{Function, FunctionId, Module, Opcode, Value};

use crate::analysis::size_of;
use crate::remark::Reworking;
use crate::scalar::inline::inline_calls;
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "self-inline",
    summary: "Inlines a small recursive function into itself, a few levels deep",
    explanation: include_str!("self-inline.md"),
    level: Some(Level::O1),
    action: Action::Transform(run),
};

/// In a larger body, the call itself is a small part of the cost.
const LARGEST_BODY: usize = 32;
/// The size that a function may grow to, and the most levels that it gains.
const LARGEST_RESULT: usize = 130;
const MOST_LEVELS: usize = 7;

fn run(module: &mut Module, context: &mut Context) -> bool {
    let mut changed = false;
    for (id, function) in &mut module.functions {
        let Some(&first) = own_calls(function, id).first() else { continue };
        let (size, at) = (size_of(function, &function.layout), function[first].location);
        if !function.slots.is_empty() || function.may_leave_allocations() {
            context.remarks.missed(function, at, || {
                "the function is not inlined into itself: each copy would keep its own local \
                 memory until the outermost returns"
                    .into()
            });
            continue;
        } else if size > LARGEST_BODY {
            context.remarks.missed(function, at, || {
                format!(
                    "the function is not inlined into itself: its size is {size}, and the limit \
                     is {LARGEST_BODY}"
                )
            });
            continue;
        }
        let body = function.clone();
        let mut levels = 0;
        while let calls = own_calls(function, id)
            && levels < MOST_LEVELS
            && size_of(function, &function.layout) + calls.len() * size <= LARGEST_RESULT
        {
            inline_calls(function, &calls, |_| &body, None);
            levels += 1;
        }
        if levels > 0 {
            context.remarks.applied(function, at, || {
                format!(
                    "inlined the function into itself: each call now does {} levels of the \
                     recursion",
                    levels + 1
                )
            });
            context.remarks.note_reworked(function, &function.layout, Reworking::Copied);
            changed = true;
        }
    }
    changed
}

/// The calls of `id` in its own body, in layout order.
pub(super) fn own_calls(function: &Function, id: FunctionId) -> Vec<Value> {
    function
        .instructions()
        .filter(|&value| function.opcode(value) == Some(Opcode::Call(id)))
        .collect()
}
