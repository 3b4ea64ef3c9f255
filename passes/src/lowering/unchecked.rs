//! Dropping the run-time checks, as C does. See `unchecked.md`.

use loupec_ir::{Function, Opcode, Shape};

use crate::Pass;
use crate::edit::{Outcome, Scope, each_function, rewrite};

pub(crate) static PASS: Pass = Pass {
    name: "unchecked",
    summary: "Drops the run-time checks except assert, and trusts assume (--unchecked)",
    explanation: include_str!("unchecked.md"),
    level: None,
    transform: |module, context| each_function(module, context, run),
};

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    rewrite(function, |builder, value| match builder.function.opcode(value) {
        Some(opcode) if opcode.shape() == Shape::Check && opcode != Opcode::CheckAssert => {
            scope.applied(builder.function, value, |words| {
                format!("dropped {}", words.phrase(value))
            });
            Outcome::Delete
        }
        _ => Outcome::Keep,
    })
}
