//! Which inner loops are unrolled ahead of the loop optimizer. See `unroll-rows.md`.

use loupec_ir::Opcode::*;
use loupec_ir::{Access, Function};

use super::unroll::run;
use crate::analysis::{Induction, Loop, unextended};
use crate::edit::each_function;
use crate::loops::INTERLEAVED;
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "unroll-rows",
    summary: "Writes out an inner loop over a short row, so that lanes can run across rows",
    explanation: include_str!("unroll-rows.md"),
    level: Some(Level::O2),
    action: Action::Transform(|module, context| {
        each_function(module, context, |function, scope| run(function, scope, walks_rows))
    }),
};

/// Whether an inner loop stores to memory, and goes through one whole row of each array that it moves in.
fn walks_rows(function: &Function, induction: &Induction, id: Loop) -> bool {
    let data = &induction.forest[id];
    let is_inner = data.parent.is_some() && data.children.is_empty();
    let Some(test) = is_inner.then(|| induction.exit_test(function, id)).flatten() else {
        return false;
    };
    let (counter, count) = (test.counter.value, test.passes(function).map(|count| count as i64));
    let count = count.filter(|count| INTERLEAVED.contains(count));
    let is_count = |value| count.is_some() && function.as_integer(value) == count;
    let is_counter = |value| unextended(function, value) == counter;
    let starts_row = |value| match function.operation(value) {
        Some((Multiply, &[_, length])) => is_count(length),
        _ => false,
    };
    let is_row = |access: Access| match (access.inner().last(), access.first()) {
        (Some(last), _) => is_counter(last.index) && is_count(last.extent),
        (None, first) => match first.and_then(|it| function.operation(unextended(function, it))) {
            Some((Add, &[x, y])) => {
                starts_row(x) && is_counter(y) || is_counter(x) && starts_row(y)
            }
            _ => false,
        },
    };
    let instructions = data.blocks.iter().flat_map(|&block| &function[block].instructions);
    let (mut moving, mut stores) = (vec![counter], false);
    for &value in instructions {
        if let Some(access) = function.access(value)
            && access.indices().any(|index| moving.contains(&index))
        {
            if !is_row(access) {
                return false;
            }
            stores |= function.opcode(value) == Some(Store);
        } else if function.operands(value).iter().any(|operand| moving.contains(operand)) {
            moving.push(value);
        }
    }
    stores
}
