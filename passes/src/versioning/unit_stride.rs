//! A version of a loop for the case that its run-time strides are 1. See `unit-stride.md`.

use loupec_ir::Opcode::*;
use loupec_ir::{Block, Builder, Function, Value};

use super::{candidates, has_outer_counter, parts_of_subscripts};
use crate::analysis::{Induction, Loop, unextended};
use crate::edit::{Copier, Scope, each_function, repair_uses, replace_uses};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "unit-stride",
    summary: "Gives a loop whose step is known only at run time a version for a step of 1",
    explanation: include_str!("unit-stride.md"),
    level: Some(Level::O2),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// How far the computation of a stride is followed.
const DEPTH: u32 = 4;

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    let Some((induction, found)) = candidates(function, strides) else { return false };
    let mut copies = Vec::new();
    for (id, preheader, strides) in found {
        let blocks = &induction.forest[id].blocks;
        scope.applied_at(function, function[blocks[0]].location, |words| {
            let tests = strides.iter().map(|&stride| format!("{} == 1", words.name(stride)));
            format!(
                "the loop has a version for `{}`, which walks its arrays in order",
                Vec::from_iter(tests).join(" && ")
            )
        });
        copies.extend(add_version(function, preheader, blocks, &strides));
    }
    repair_uses(function, &copies);
    true
}

/// The values by which the loop's subscripts move, if those are not constants and may well be 1.
fn strides(function: &Function, induction: &Induction, id: Loop) -> Option<Vec<Value>> {
    let (counters, parts) =
        (induction.counters(function, id), parts_of_subscripts(function, induction, id, |_| false));
    let is_counter =
        |value: Value| counters.iter().any(|it| it.value == unextended(function, value));
    let mut strides = Vec::new();
    for &part in &parts {
        let stride = match function.operation(part) {
            None => {
                counters.iter().find(|counter| counter.value == part).map(|counter| counter.step)
            }
            Some((Multiply, &[x, y])) if is_counter(x) => Some(y),
            Some((Multiply, &[x, y])) if is_counter(y) => Some(x),
            _ => None,
        };
        let is_new = |&stride: &Value| {
            induction.is_invariant(id, stride)
                && function.as_constant(stride).is_none()
                && !strides.contains(&stride)
        };
        strides.extend(stride.filter(is_new));
    }
    // With an outer counter beside it, as in `b[k * n + j]`, or as a loop's bound, it is the length of a row.
    let is_column = || {
        let beside = parts.iter().flat_map(|&part| function.operands(part));
        beside
            .chain(&strides)
            .any(|&value| has_outer_counter(function, induction, id, value, DEPTH))
    };
    let is_extent = |outer| {
        let bound =
            induction.exit_test(function, outer).map(|test| unextended(function, test.bound));
        strides.iter().any(|&stride| Some(unextended(function, stride)) == bound)
    };
    let mut around = induction.forest.around(induction.forest[id].header);
    (!strides.is_empty() && !is_column() && !around.any(is_extent)).then_some(strides)
}

/// Adds a copy of `blocks` in which the `strides` are 1, and returns the copied values.
fn add_version(
    function: &mut Function,
    preheader: Block,
    blocks: &[Block],
    strides: &[Value],
) -> Vec<(Value, Value)> {
    let mut copier = Copier::default();
    let version = copier.copy_blocks(function, blocks);
    let general = function[preheader].terminator.edges()[0].clone();
    let mut builder =
        Builder { location: function[blocks[0]].location, function, block: preheader };
    let mut are_all_one = None;
    for &stride in strides {
        let one = builder.integer(builder.function.type_of(stride), 1);
        for &block in &version {
            replace_uses(
                builder.function,
                block,
                |value| if value == stride { one } else { value },
            );
        }
        let is_one = builder.compare(Equal, stride, one);
        are_all_one =
            Some(are_all_one.map_or(is_one, |others| builder.binary(And, others, is_one)));
    }
    let mut unit = general.clone();
    unit.target = version[0];
    builder.branch(are_all_one.expect("there is a stride"), unit, general);
    copier.copies
}
