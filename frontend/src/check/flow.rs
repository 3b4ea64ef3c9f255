//! Whether control can reach the end of a function. In doubt, it can.

use loupec_ir::Opcode;

use crate::typed::{Expression, ExpressionKind, Statement};

/// The ways in which control may leave a statement and stay in the function.
#[derive(Clone, Copy, Default)]
struct Exits {
    completes: bool,
    breaks: bool,
}

/// A label may be reached from anywhere, so where there is one only the last statement counts.
pub(super) fn may_complete(body: &Statement, has_labels: bool) -> bool {
    match body {
        Statement::Block(_, _, statements) if has_labels => {
            !matches!(statements.last(), Some(Statement::Return(_)))
        }
        _ => exits(body).completes,
    }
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
        Statement::Break => Exits { completes: false, breaks: true },
        Statement::Sequence(statements) | Statement::Block(_, _, statements) => {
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
        _ => ONWARD,
    }
}
