//! Reduction recognition: finding the updates whose order does not matter. See `reductions.md`.
//!
//! ```c
//! for (int i = 0; i < n; i++) sum += a[i];
//! ```
//!
//! Each iteration depends on the one before, through `sum`. But `+` is associative and commutative,
//! so any order gives the same total, and those dependences need bind no schedule.
//!
//! A statement is an *update* if its target's old value reaches the new one through operators of
//! one family and in no other way. So `s = s - a[i] + 1` and `s = c ? s + x : s` are updates, while
//! `s = a[i] - s`, `s = s * 3 + x`, `s /= d` on integers and `if (s < 9) s++` are not. Any other
//! use of the running value, as in a prefix sum, has dependences of its own, and those still bind.
//!
//! See Allen and Kennedy, "Optimizing Compilers for Modern Architectures" (2001), section 5.6.

use loupec_ir::Constant;
use loupec_ir::Opcode::{self, *};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::loops::dependence::Dependence;
use crate::loops::driver::PlanEditor;
use crate::loops::math::LoopId;
use crate::loops::model::{
    Combiner, ExpressionId, ExpressionPool, Kind, Place, Reduction, Statement,
};
use crate::loops::plan::Plan;
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "reductions",
    summary: "Finds the sums and their like, whose updates later loop passes may reorder",
    explanation: include_str!("reductions.md"),
    level: Some(Level::O2),
    action: Action::EditPlan(|editor| {
        recognize(editor.plan);
        explain(editor);
    }),
};

/// Marks each update, and each dependence that only orders two updates of one reduction.
pub(crate) fn recognize(Plan { nest, dependences, .. }: &mut Plan) {
    for statement in nest.statements.values_mut() {
        statement.reduction = as_update(&nest.expressions, statement);
    }
    for dependence in dependences.values_mut() {
        dependence.reduction = dependence.from.reduction_with(&dependence.to, nest);
    }
}

fn as_update(expressions: &ExpressionPool, statement: &Statement) -> Option<Reduction> {
    let is_old = |&part: &ExpressionId| expressions[part].place() == Some(&statement.target);
    let old = expressions.parts(&[statement.value]).into_iter().rfind(is_old)?;
    match (statement.condition, logical_update(expressions, old, statement.value)) {
        (Some(condition), _) if expressions.contains(condition, old) => None,
        (Some(_), Some(_)) => None,
        (_, Some(combiner)) => Some(Reduction { combiner, is_reorderable: true }),
        (_, None) => through_one_family(expressions, old, statement.value),
    }
}

/// The reduction, if the `old` value reaches the `new` one only through operations of one family.
/// An expression is *tainted* if it is computed from `old`. Many paths may lead through an
/// operation, as after `if (c) s += x;`, but one look is enough.
fn through_one_family(
    expressions: &ExpressionPool,
    old: ExpressionId,
    new: ExpressionId,
) -> Option<Reduction> {
    let bits = |id: ExpressionId| expressions[id].ty.scalar.bits();
    let mut tainted = FxHashSet::from_iter([old]);
    let (mut found, mut changes_width) = (None, false);
    for part in expressions.parts(&[new]) {
        let operands = expressions[part].operands().into_iter();
        let has_old: SmallVec<[bool; 3]> = operands.map(|id| tainted.contains(&id)).collect();
        if !has_old.contains(&true) {
            continue;
        }
        tainted.insert(part);
        let Kind::Operation(opcode, flags, _) = expressions[part].kind else { return None };
        match (opcode, &has_old[..]) {
            (Select, [false, true, true]) => continue,
            // `char` and `short` are updated as `int`, and cut back.
            (SignExtend | ZeroExtend | Truncate, _) if bits(part) >= bits(old) => {
                changes_width = true;
                continue;
            }
            (_, [true, false]) | (FloatMinimum | FloatMaximum, [false, true]) => {}
            (_, [false, true]) if opcode.is_commutative() => {}
            _ => return None,
        }
        let combiner = family(opcode)?;
        let reduction = found.get_or_insert(Reduction { combiner, is_reorderable: true });
        reduction.is_reorderable &= !opcode.takes_floats() || flags.reassociate;
        if reduction.combiner != combiner {
            return None;
        }
    }
    // For these, the low bits of a result depend only on the low bits of the operands.
    let wraps = |combiner| matches!(combiner, Combiner::Operation(Add | Multiply | And | Or | Xor));
    found.filter(|reduction| !changes_width || wraps(reduction.combiner))
}

fn family(opcode: Opcode) -> Option<Combiner> {
    Some(Combiner::Operation(match opcode {
        Add | Subtract => Add,
        FloatAdd | FloatSubtract => FloatAdd,
        FloatMultiply | FloatDivide => FloatMultiply,
        Multiply | And | Or | Xor | FloatMinimum | FloatMaximum => opcode,
        SignedMinimum | SignedMaximum | UnsignedMinimum | UnsignedMaximum => opcode,
        ShiftLeft | SignedShiftRight | UnsignedShiftRight => return Some(Combiner::Shift(opcode)),
        _ => return None,
    }))
}

/// The `&&` or `||` of `old = old && test` on an integer.
fn logical_update(all: &ExpressionPool, old: ExpressionId, new: ExpressionId) -> Option<Combiner> {
    let (ZeroExtend, &[truth]) = all[new].operation()? else { return None };
    let (opcode @ (And | Or), &[first, second]) = all[truth].operation()? else { return None };
    let is_zero = |id: ExpressionId| all[id].kind == Kind::Constant(Constant::zero(all[old].ty));
    let fits = |(test, other): (ExpressionId, _)| match all[test].operation() {
        Some((NotEqual, &[x, y])) => x == old && is_zero(y) && !all.contains(other, old),
        _ => false,
    };
    [(first, second), (second, first)].into_iter().any(fits).then_some(Combiner::Logical(opcode))
}

/// What a nest does to a place that it updates in more than one iteration.
pub(crate) struct Accumulation<'a> {
    pub(crate) place: &'a Place,
    pub(crate) operator: &'static str,
    pub(crate) is_reorderable: bool,
    /// The loops across whose iterations the place is updated, and nothing else is done with it.
    pub(crate) loops: Vec<LoopId>,
    /// A dependence that keeps some other loop from being one of those.
    spoiler: Option<&'a Dependence>,
}

pub(crate) fn accumulations(Plan { nest, dependences, .. }: &Plan) -> Vec<Accumulation<'_>> {
    let mut found: Vec<Accumulation> = Vec::new();
    for (id, Statement { target: place, reduction, loops: around, .. }) in &nest.statements {
        let Some(Reduction { combiner, mut is_reorderable }) = *reduction else { continue };
        let is_update =
            |edge: &&Dependence| edge.reduction.is_some_and(|of| of.combiner == combiner);
        let (mut loops, mut spoiler) = (Vec::new(), None);
        for &carrier in around {
            let on_place =
                dependences.values().filter(|edge| edge.from.place.shares_storage(place));
            let carried = on_place.filter(|edge| edge.carrier() == Some(carrier));
            let (updates, others): (Vec<_>, Vec<_>) = carried.partition(is_update);
            if updates.iter().any(|edge| edge.statements() == [id, id]) {
                spoiler = spoiler.or(others.first().copied());
                loops.extend(others.is_empty().then_some(carrier));
                is_reorderable &=
                    !others.is_empty() || updates.into_iter().all(Dependence::is_reorderable);
            }
        }
        let is_known = found.iter().any(|known| known.place == place && !known.loops.is_empty());
        if !is_known && (!loops.is_empty() || spoiler.is_some()) {
            let operator = combiner.symbol(nest.element_type(place));
            found.push(Accumulation { place, operator, is_reorderable, loops, spoiler });
        }
    }
    found
}

fn explain(editor: &mut PlanEditor) {
    let Some(plan) = editor.wants_remarks.then(|| editor.plan.clone()) else { return };
    for Accumulation { place, operator, is_reorderable, loops, spoiler } in accumulations(&plan) {
        let place = editor.speller().place(place);
        let names: Vec<_> =
            loops.iter().map(|&id| format!("`{}`", plan.nest.loop_name(id))).collect();
        let finding = format!("`{place}` is a `{operator}` reduction over {}", names.join(", "));
        match spoiler.filter(|_| loops.is_empty()) {
            Some(spoiler) => editor.missed(|editor| {
                let why = format!("there is {}", spoiler.text(&editor.speller()));
                format!("`{place}` is not a reduction, because its running value matters: {why}")
            }),
            None if is_reorderable => {
                editor.applied(|_| finding + ", so its updates may run in any order")
            }
            None => editor.missed(|_| {
                finding
                    + ", but its rounding depends on the order; `--fp reassociate` would free it"
            }),
        }
    }
}
