//! The floating-point rewrites that change results, and so wait for the programmer's permission.
//! See `reassociate.md` and `contract.md`.

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Builder, Function, Value};

use crate::analysis::use_counts;
use crate::edit::{Outcome, Scope, each_function, rewrite};
use crate::{Action, Level, Pass};

pub(crate) static REASSOCIATE_PASS: Pass = Pass {
    name: "reassociate",
    summary: "Treats floats as real numbers where `fp(reassociate)` allows it",
    explanation: include_str!("reassociate.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, reassociate)),
};

pub(crate) static CONTRACT_PASS: Pass = Pass {
    name: "contract",
    summary: "Fuses a multiplication and an addition where `fp(contract)` allows it",
    explanation: include_str!("contract.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, contract)),
};

/// A law of the real numbers that applies to an instruction.
enum Law {
    /// `(x + y) - x = y`, or the like. What is lost is the rounding error of the inner operation.
    Cancel { rest: Value, is_negated: bool },
    /// `a*x + a*y = a*(x + y)`.
    Factor { factor: Value, x: Value, y: Value },
    /// `(x + a) + b = x + (a + b)` for constants, and the same with `*`.
    Combine { x: Value, a: Value, b: Value },
}

fn reassociate(function: &mut Function, scope: &mut Scope) -> bool {
    let is_allowed = |function: &Function, value| function.flags(value).reassociate;
    if !scope.remarks.is_wanted()
        && !function.instructions().any(|value| is_allowed(function, value))
    {
        return false;
    }
    let uses = use_counts(function);
    rewrite(function, |builder, value| {
        let function = &*builder.function;
        let Some((opcode, &[left, right])) = function.operation(value) else {
            return Outcome::Keep;
        };
        let Some((law, inner)) = find_law(function, &uses, opcode, left, right) else {
            return Outcome::Keep;
        };
        if !inner.iter().chain([&value]).all(|&part| is_allowed(function, part)) {
            if !matches!(law, Law::Cancel { .. }) {
                scope.missed(function, value, |words| {
                    format!(
                        "`{}` stays: regrouping it would round differently\n\
                         allow that with `#pragma loupec fp(reassociate)`",
                        words.expression(value)
                    )
                });
            }
            return Outcome::Keep;
        }
        let (flags, ty) = (function.flags(value), function.type_of(value));
        let rule = match law {
            Law::Cancel { .. } => "(x + y) - x = y",
            Law::Factor { .. } => "a*x + a*y = a*(x + y)",
            Law::Combine { .. } => "(x op a) op b = x op (a op b)",
        };
        scope.applied(function, value, |words| {
            format!("regrouped `{}` by the rule {rule}", words.expression(value))
        });
        if matches!(law, Law::Cancel { .. }) {
            warn_of_lost_error(function, value, scope);
        }
        let mut build = |opcode, operands: &[Value]| builder.flagged(opcode, flags, ty, operands);
        Outcome::Replace(match law {
            Law::Cancel { rest, is_negated: false } => rest,
            Law::Cancel { rest, is_negated: true } => build(FloatNegate, &[rest]),
            Law::Factor { factor, x, y } => {
                let sum = build(opcode, &[x, y]);
                build(FloatMultiply, &[factor, sum])
            }
            Law::Combine { x, a, b } => {
                let both = build(opcode, &[a, b]);
                build(opcode, &[x, both])
            }
        })
    })
}

/// The law for `left opcode right`, and the two operands, or the one twice, that it looks into.
fn find_law(
    function: &Function,
    uses: &SecondaryMap<Value, u32>,
    opcode: Opcode,
    left: Value,
    right: Value,
) -> Option<(Law, [Value; 2])> {
    let cancel = |rest, is_negated, inner| Some((Law::Cancel { rest, is_negated }, [inner; 2]));
    let is_constant = |value| function.as_constant(value).is_some();
    match (opcode, function.operation(left), function.operation(right)) {
        (FloatSubtract, Some((FloatAdd, &[x, y])), _) if right == x || right == y => {
            cancel(if right == x { y } else { x }, false, left)
        }
        (FloatSubtract, _, Some((FloatAdd, &[x, y]))) if left == x || left == y => {
            cancel(if left == x { y } else { x }, true, right)
        }
        (FloatSubtract, _, Some((FloatSubtract, &[x, y]))) if left == x => cancel(y, false, right),
        (FloatSubtract, Some((FloatSubtract, &[x, y])), _) if right == x => cancel(y, true, left),
        (
            FloatAdd | FloatSubtract,
            Some((FloatMultiply, &[a, b])),
            Some((FloatMultiply, &[c, d])),
        ) if uses[left].max(uses[right]) <= 1 => {
            let orders = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)];
            let (factor, x, _, y) =
                orders.into_iter().find(|(first, _, second, _)| first == second)?;
            Some((Law::Factor { factor, x, y }, [left, right]))
        }
        (FloatAdd | FloatMultiply, Some((inner, &[x, a])), _)
            if inner == opcode && is_constant(a) && is_constant(right) =>
        {
            Some((Law::Combine { x, a, b: right }, [left; 2]))
        }
        _ => None,
    }
}

/// Nobody writes `(x + y) - x` for its real value: this is how Dekker, Knuth and Kahan recover
/// what an operation rounded away.
fn warn_of_lost_error(function: &Function, value: Value, scope: &mut Scope) {
    scope.warning(function, value, |words| {
        format!(
            "`reassociate` cancels `{}`, which destroys the rounding error that it measures\n\
             start this block with `#pragma loupec fp(strict)` to keep it",
            words.expression(value)
        )
    });
}

fn contract(function: &mut Function, scope: &mut Scope) -> bool {
    if !function.instructions().any(|value| function.flags(value).contract) {
        return false;
    }
    let uses = use_counts(function);
    rewrite(function, |builder, value| {
        let fused = fuse(builder, &uses, value);
        if fused.is_some() {
            scope.applied(builder.function, value, |words| {
                format!("`{}` became one `fma`, which rounds once", words.expression(value))
            });
        }
        fused.into()
    })
}

fn fuse(builder: &mut Builder, uses: &SecondaryMap<Value, u32>, value: Value) -> Option<Value> {
    let function = &*builder.function;
    let (opcode @ (FloatAdd | FloatSubtract), &[left, right]) = function.operation(value)? else {
        return None;
    };
    // A product with other uses stays rounded for all of them, so error terms stay consistent.
    let is_product = |operand: Value| {
        function.opcode(operand) == Some(FloatMultiply)
            && function.flags(operand).contract
            && uses[operand] == 1
    };
    let product = [right, left]
        .into_iter()
        .find(|&operand| is_product(operand) && function.flags(value).contract)?;
    let (mut x, y) = (function.operands(product)[0], function.operands(product)[1]);
    let mut addend = if product == right { left } else { right };
    if opcode == FloatSubtract {
        let subtracted = if product == right { &mut x } else { &mut addend };
        *subtracted = builder.unary(FloatNegate, *subtracted);
    }
    Some(builder.instruction(FusedMultiplyAdd, builder.function.type_of(value), &[x, y, addend]))
}
