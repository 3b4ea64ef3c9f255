//! Loop unswitching: an invariant test chooses between two copies of a loop. See `unswitch.md`.

use loupec_ir::{Block, Builder, Constant, Function, LoopMark, Terminator, Value};

use crate::analysis::{Induction, Loop, LoopForest, has_loop, size_of};
use crate::edit::{Copier, Scope, add_preheaders, each_function, repair_uses};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "unswitch",
    summary: "Takes an invariant branch out of a loop, by making a loop for each outcome",
    explanation: include_str!("unswitch.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// The largest loop that is copied.
const LARGEST_LOOP: usize = 80;

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    if !has_loop(function) {
        return false;
    }
    let changed = add_preheaders(function, &LoopForest::of(function));
    let induction = Induction::new(function);
    let choose = |id| {
        Some((
            id,
            induction.forest.preheader(id, function, &induction.graph)?,
            invariant_test(function, &induction, id, scope)?,
        ))
    };
    let chosen: Vec<_> = induction.forest.loops().filter_map(choose).collect();
    let mut copies = Vec::new();
    for &(id, preheader, condition) in &chosen {
        copies.extend(unswitch(function, preheader, &induction.forest[id].blocks, condition));
    }
    if !chosen.is_empty() {
        repair_uses(function, &copies);
    }
    changed || !chosen.is_empty()
}

/// The condition of the first invariant branch in an innermost loop that is worth copying.
fn invariant_test(
    function: &Function,
    induction: &Induction,
    id: Loop,
    scope: &mut Scope,
) -> Option<Value> {
    let data = &induction.forest[id];
    if !data.children.is_empty() || function[data.header].mark == LoopMark::Fallback {
        return None;
    }
    let (condition, at) =
        data.blocks.iter().find_map(|&block| match function[block].terminator {
            Terminator::Branch { condition, location, .. }
                if function.as_constant(condition).is_none() =>
            {
                induction.is_invariant(id, condition).then_some((condition, location))
            }
            _ => None,
        })?;
    let size = size_of(function, &data.blocks);
    if size > LARGEST_LOOP {
        scope.missed_at(function, at, |words| {
            format!(
                "`{}` is invariant, but the loop's size is {size}, and at most {LARGEST_LOOP} is \
                 copied",
                words.name(condition)
            )
        });
        return None;
    }
    scope.applied_at(function, at, |words| {
        format!(
            "`{}` is tested once, and chooses between two copies of the loop",
            words.name(condition)
        )
    });
    Some(condition)
}

/// Keeps `blocks` for a true condition, and adds a copy for a false one. Returns the copied values.
fn unswitch(
    function: &mut Function,
    preheader: Block,
    blocks: &[Block],
    condition: Value,
) -> Vec<(Value, Value)> {
    let mut copier = Copier::default();
    let others = copier.copy_blocks(function, blocks);
    for (version, outcome) in [(blocks, true), (&others, false)] {
        let known = function.constant(Constant::boolean(outcome));
        for &block in version {
            function[block]
                .terminator
                .map_uses(|value| if value == condition { known } else { value });
        }
    }
    let if_true = function[preheader].terminator.edges()[0].clone();
    let mut if_false = if_true.clone();
    if_false.target = others[0];
    Builder { location: function[blocks[0]].location, function, block: preheader }
        .branch(condition, if_true, if_false);
    copier.copies
}
