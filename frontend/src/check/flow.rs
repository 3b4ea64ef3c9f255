//! Whether control can reach the end of a function. In doubt, it can.

use loupec_ir::Opcode;

use crate::typed::{Expression, ExpressionKind, Statement};

/// The ways in which control may leave a statement and stay in the function.
#[derive(Clone, Copy, Default)]
struct Exits {
    completes: bool,
    breaks: bool,
}

pub(super) fn may_complete(statement: &Statement) -> bool {
    exits(statement).completes
}

fn exits(statement: &Statement) -> Exits {
    const ONWARD: Exits = Exits { completes: true, breaks: false };
    match statement {
        Statement::Evaluate(Expression {
            kind: ExpressionKind::Instruction(Opcode::Exit, _),
            ..
        })
        | Statement::Return(_)
        | Statement::Continue => Exits::default(),
        Statement::Evaluate(_) | Statement::Declare { .. } => ONWARD,
        Statement::Break => Exits { completes: false, breaks: true },
        Statement::Sequence(statements) | Statement::Block(_, statements) => {
            statements.iter().map(exits).fold(ONWARD, |before, next| match before.completes {
                true => Exits { breaks: before.breaks || next.breaks, ..next },
                false => before,
            })
        }
        Statement::If(_, branches) => {
            let (first, second) = (exits(&branches[0]), exits(&branches[1]));
            Exits {
                completes: first.completes || second.completes,
                breaks: first.breaks || second.breaks,
            }
        }
        Statement::Loop(repeated) => Exits {
            completes: repeated.condition.is_some() || exits(&repeated.body).breaks,
            breaks: false,
        },
    }
}
