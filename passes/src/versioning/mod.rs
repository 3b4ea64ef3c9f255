//! Passes that give an innermost loop a second version, which the loop optimizer can model.

pub(crate) mod split;
pub(crate) mod unit_stride;

use loupec_ir::{Block, Function, LoopMark, Opcode, Value};

use crate::analysis::{Induction, Loop, LoopForest, has_loop, size_of};
use crate::edit::add_preheaders;

/// The largest loop that is copied.
const LARGEST_LOOP: usize = 200;

/// A loop, its preheader, and what has been found in it.
type AptLoop<Finding> = (Loop, Block, Finding);

/// The function's loops, and what `choose` finds in those that could gain from a second version.
/// If it finds anything, each loop has been given a preheader.
fn candidates<Finding>(
    function: &mut Function,
    choose: impl Fn(&Function, &Induction, Loop) -> Option<Finding>,
) -> Option<(Induction, Vec<AptLoop<Finding>>)> {
    let find = |function: &Function, induction: &Induction| {
        let apt = induction.forest.loops().filter(|&id| is_apt(function, &induction.forest, id));
        Vec::from_iter(apt.filter_map(|id| Some((id, choose(function, induction, id)?))))
    };
    let mut induction = has_loop(function).then(|| Induction::new(function))?;
    let mut found = find(function, &induction);
    if !found.is_empty() && add_preheaders(function, &induction.forest) {
        induction = Induction::new(function);
        found = find(function, &induction);
    }
    let with_preheader = |(id, finding)| {
        Some((id, induction.forest.preheader(id, function, &induction.graph)?, finding))
    };
    let found: Vec<_> = found.into_iter().filter_map(with_preheader).collect();
    (!found.is_empty()).then_some((induction, found))
}

fn is_apt(function: &Function, forest: &LoopForest, id: Loop) -> bool {
    let data = &forest[id];
    let calls = |value: Value| {
        function.opcode(value).is_some_and(|it| it.needs_call() && !it.is_library_call())
    };
    data.children.is_empty()
        && function[data.header].mark == LoopMark::None
        && size_of(function, &data.blocks) <= LARGEST_LOOP
        && !instructions(function, &data.blocks).any(calls)
}

fn instructions<'a>(
    function: &'a Function,
    blocks: &'a [Block],
) -> impl Iterator<Item = Value> + 'a {
    blocks.iter().flat_map(|&block| function[block].instructions.iter().copied())
}

/// The values in a loop that its subscripts are computed from, down to loads and to those that
/// `is_leaf` accepts.
fn parts_of_subscripts(
    function: &Function,
    induction: &Induction,
    id: Loop,
    is_leaf: impl Fn(Value) -> bool,
) -> Vec<Value> {
    let accesses =
        instructions(function, &induction.forest[id].blocks).filter_map(|it| function.access(it));
    let (mut pending, mut parts) =
        (Vec::from_iter(accesses.flat_map(|it| it.indices())), Vec::new());
    while let Some(value) = pending.pop() {
        if !induction.is_invariant(id, value) && !parts.contains(&value) {
            parts.push(value);
            if !is_leaf(value) && function.opcode(value) != Some(Opcode::Load) {
                pending.extend(function.operands(value));
            }
        }
    }
    parts
}

/// Whether `value` is a sum or a product that has the counter of a loop around `id` in it.
fn has_outer_counter(
    function: &Function,
    induction: &Induction,
    id: Loop,
    value: Value,
    depth: u32,
) -> bool {
    use Opcode::*;
    match function.operation(value) {
        Some((Add | Subtract | Multiply | ShiftLeft | SignExtend | ZeroExtend, operands)) => {
            depth > 0
                && operands
                    .iter()
                    .any(|&it| has_outer_counter(function, induction, id, it, depth - 1))
        }
        Some(_) => false,
        None => induction
            .home(value)
            .and_then(|block| induction.forest.headed_by(block))
            .is_some_and(|outer| {
                outer != id && induction.forest.contains(outer, induction.forest[id].header)
            }),
    }
}
