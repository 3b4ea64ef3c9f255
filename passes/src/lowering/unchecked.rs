//! Dropping the run-time checks, as C does. See `unchecked.md` and `trust.md`.

use loupec_ir::{Module, Opcode, Shape};

use crate::edit::{Outcome, all_functions, rewrite};
use crate::{Action, Context, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "unchecked",
    summary: "Drops the run-time checks other than assert and assume (--unchecked)",
    explanation: include_str!("unchecked.md"),
    level: None,
    action: Action::Transform(|module, context| {
        drop_checks(module, context, |opcode| {
            !matches!(opcode, Opcode::CheckAssert | Opcode::CheckAssume)
        })
    }),
};

pub(crate) static TRUST_PASS: Pass = Pass {
    name: "trust",
    summary: "Drops each assume, once the other passes have learnt from it (--unchecked)",
    explanation: include_str!("trust.md"),
    level: None,
    action: Action::Transform(|module, context| {
        drop_checks(module, context, |opcode| opcode == Opcode::CheckAssume)
    }),
};

fn drop_checks(module: &mut Module, context: &mut Context, is_dropped: fn(Opcode) -> bool) -> bool {
    all_functions(module, context, |function, scope| {
        rewrite(function, |builder, value| match builder.function.opcode(value) {
            Some(opcode) if opcode.shape() == Shape::Check && is_dropped(opcode) => {
                scope.applied(builder.function, value, |words| {
                    format!("dropped {}", words.phrase(value))
                });
                Outcome::Delete
            }
            _ => Outcome::Keep,
        })
    })
}
