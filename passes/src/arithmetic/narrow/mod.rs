//! Computing vectors in lanes of 8 or 16 bits where C asks for 32. See `narrow.md`.
//!
//! [`twins`] builds the narrow twin of a value, [`idioms`] knows the instructions that spare it a ninth or
//! a seventeenth bit, and [`sums`] adds up narrow lanes without widening each.

mod idioms;
mod sums;
mod twins;

use loupec_ir::Opcode::*;
use loupec_ir::{Builder, Function, Scalar, Shape, Value};

use self::twins::{Narrower, WIDTHS};
use crate::analysis::use_counts;
use crate::edit::{Scope, each_function, rewrite};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "narrow",
    summary: "Computes on vectors of small integers in 8- or 16-bit lanes, more to a register",
    explanation: include_str!("narrow.md"),
    level: Some(Level::O2),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    let widens = |value: Value| match function.operation(value) {
        Some((SignExtend | ZeroExtend, &[x])) => {
            function.type_of(x).is_vector() && function.type_of(x).scalar.bits() <= 16
        }
        _ => false,
    };
    if !function.instructions().any(widens) {
        return false;
    }
    let mut narrower = Narrower::new(function);
    let mut changed = sums::regroup(function, &mut narrower, scope);
    // Fewer lanes of 32 bits fill only one register anyway.
    let least_lanes = 2 * (scope.options.target.vector_bits / 32) as u8;
    let is_long = |builder: &Builder, value| builder.function.type_of(value).lanes >= least_lanes;
    // Whole chains come first, since the second sweep would hide their idioms behind extensions.
    changed |= rewrite(function, |builder, value| {
        is_long(builder, value)
            .then(|| end_of_chain(builder, &mut narrower, value, scope))
            .flatten()
            .into()
    });
    narrower.forget();
    drop_unused_vectors(function);
    changed |= rewrite(function, |builder, value| {
        is_long(builder, value)
            .then(|| start_of_chain(builder, &mut narrower, value))
            .flatten()
            .into()
    });
    changed
}

/// A truncation or a comparison, computed with no wide lanes at all.
fn end_of_chain(
    builder: &mut Builder,
    narrower: &mut Narrower,
    value: Value,
    scope: &mut Scope,
) -> Option<Value> {
    let (opcode, ty) = (builder.function.opcode(value)?, builder.function.type_of(value));
    if opcode.shape() == Shape::Compare {
        return narrower.condition(builder, value, Scalar::I16).filter(|&narrow| narrow != value);
    }
    let (Truncate, &[wide]) = builder.function.operation(value)? else { return None };
    let is_apt = |width: &Scalar| {
        (ty.scalar.bits()..builder.function.type_of(wide).scalar.bits()).contains(&width.bits())
    };
    let widths: Vec<_> = WIDTHS.into_iter().filter(is_apt).collect();
    let twin = widths.into_iter().find_map(|width| narrower.twin(builder, wide, width))?;
    let (width, range) =
        (builder.function.type_of(twin).scalar, narrower.range(builder.function, wide));
    scope.applied(builder.function, value, |words| {
        let (name, bits) = (words.operand_of(value, 0), width.bits());
        let finding = match narrower.readings(builder.function, &[wide], width).next() {
            Some(_) => format!("`{name}` is in {range}"),
            None => format!("only the low bits of `{name}` are kept"),
        };
        format!(
            "{finding}, so its lanes have {bits} bits, not {}",
            builder.function.type_of(wide).scalar.bits()
        )
    });
    Some(if width == ty.scalar { twin } else { builder.instruction(Truncate, ty, &[twin]) })
}

/// Arithmetic whose result is needed in wide lanes, but fits narrow ones.
fn start_of_chain(builder: &mut Builder, narrower: &mut Narrower, value: Value) -> Option<Value> {
    let (function, ty) = (&*builder.function, builder.function.type_of(value));
    let is_arithmetic =
        matches!(function.opcode(value)?.shape(), Shape::Unary | Shape::Binary | Shape::Select);
    let is_signed = narrower
        .readings(function, &[value], Scalar::I16)
        .next()
        .filter(|_| is_arithmetic && ty.scalar == Scalar::I32)?;
    let (range, twin) =
        (narrower.range(function, value), narrower.twin(builder, value, Scalar::I16)?);
    let wide = builder.instruction(if is_signed { SignExtend } else { ZeroExtend }, ty, &[twin]);
    narrower.ranges[wide] = Some(range);
    Some(wide)
}

/// Deletes the wide code that a chain has left behind, which is not worth narrowing.
fn drop_unused_vectors(function: &mut Function) {
    let mut uses = use_counts(function);
    for block in function.layout.clone().into_iter().rev() {
        let mut kept = std::mem::take(&mut function[block].instructions);
        kept.reverse();
        kept.retain(|&value| {
            let is_unused = uses[value] == 0
                && function.type_of(value).is_vector()
                && function.is_speculatable(value);
            if is_unused {
                function.operands(value).iter().for_each(|&operand| uses[operand] -= 1);
            }
            !is_unused
        });
        kept.reverse();
        function[block].instructions = kept;
    }
}
