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
        let at = function[first].location;
        if let Some(why) = obstacle(function) {
            let message = || format!("the function is not inlined into itself: {why}");
            context.remarks.missed(function, at, message);
            continue;
        }
        let levels = inline_into_itself(function, id);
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

/// Why the function is better not inlined into itself.
pub(super) fn obstacle(function: &Function) -> Option<String> {
    if !function.slots.is_empty() || function.may_leave_allocations() {
        return Some(
            "each copy would keep its own local memory until the outermost returns".into(),
        );
    }
    let size = size_of(function, &function.layout);
    (size > LARGEST_BODY).then(|| format!("its size is {size}, and the limit is {LARGEST_BODY}"))
}

/// Inlines as many levels as there is room for, and says how many.
pub(super) fn inline_into_itself(function: &mut Function, id: FunctionId) -> usize {
    let (body, size) = (function.clone(), size_of(function, &function.layout));
    let mut levels = 0;
    while let calls = own_calls(function, id)
        && levels < MOST_LEVELS
        && size_of(function, &function.layout) + calls.len() * size <= LARGEST_RESULT
    {
        inline_calls(function, &calls, |_| &body, None);
        levels += 1;
    }
    levels
}

/// The calls of `id` in its own body, in layout order.
pub(super) fn own_calls(function: &Function, id: FunctionId) -> Vec<Value> {
    function
        .instructions()
        .filter(|&value| function.opcode(value) == Some(Opcode::Call(id)))
        .collect()
}
