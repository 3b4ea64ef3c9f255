//! Loop rotation: the test moves from the top of a loop to its bottom. See `rotate.md`.

use loupec_ir::{Block, Builder, Function, Location, LoopMark, Opcode, Terminator, Value};

use crate::analysis::{Loop, LoopForest, has_loop};
use crate::edit::{
    Copier, Scope, add_preheaders, each_function, repair_uses, replace_uses, split_edge,
};
use crate::remark::Reworking;
use crate::scalar::simplify_cfg::{drop_redundant_parameters, merge_blocks};
use crate::{Action, Level, Pass, Verdict};

pub(crate) static PASS: Pass = Pass {
    name: "rotate",
    summary: "Moves a loop's test to its bottom, behind a copy that guards the way in",
    explanation: include_str!("rotate.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// The most instructions that a test may have, since it is copied.
const LONGEST_TEST: usize = 24;

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    if !has_loop(function) {
        return false;
    }
    let mut forest = LoopForest::of(function);
    let chosen: Vec<_> = (forest.loops())
        .filter_map(|id| Some((forest[id].header, way_in(function, &forest, id, scope)?)))
        .collect();
    if chosen.is_empty() {
        return false;
    }
    if add_preheaders(function, &forest) {
        forest = LoopForest::of(function);
    }
    let graph = loupec_ir::ControlFlowGraph::new(function);
    let preheader = |header| forest.preheader(forest.headed_by(header)?, function, &graph);
    let preheaders: Vec<_> =
        chosen.iter().map(|&(header, _)| preheader(header).expect("it was just added")).collect();
    let mut copies = Vec::new();
    for ((header, side), preheader) in chosen.into_iter().zip(preheaders) {
        let id = forest.headed_by(header).expect("it still is one");
        copies.extend(rotate(function, preheader, &forest[id].blocks, side));
    }
    repair_uses(function, &copies);
    drop_redundant_parameters(function);
    merge_blocks(function);
    true
}

/// Which edge of the header's branch leads into the body, if the loop is worth rotating.
fn way_in(function: &Function, forest: &LoopForest, id: Loop, scope: &mut Scope) -> Option<usize> {
    let header = &function[forest[id].header];
    let exit_of = |block: Block| {
        function[block].terminator.successors().position(|to| !forest.contains(id, to))
    };
    let is_bottom_tested = forest[id].latches.iter().any(|&latch| exit_of(latch).is_some());
    if is_bottom_tested || header.mark == LoopMark::Fallback {
        return None;
    }
    let side = 1 - exit_of(forest[id].header)?;
    let size = header.instructions.len();
    if size > LONGEST_TEST {
        scope.on_loop(Verdict::Missed, function, forest[id].header, || {
            format!(
                "the loop is not rotated: its test has {size} instructions, and at most \
                 {LONGEST_TEST} are copied"
            )
        });
        return None;
    }
    scope.on_loop(Verdict::Applied, function, forest[id].header, || {
        "rotated the loop: it tests once on the way in, and then at its bottom".into()
    });
    scope.remarks.note_reworked(function, &[forest[id].header], Reworking::Copied);
    Some(side)
}

/// Sends the way in through a copy of the header. The original is then reached only from the end
/// of the body. Returns the copied values.
fn rotate(
    function: &mut Function,
    preheader: Block,
    blocks: &[Block],
    side: usize,
) -> Vec<(Value, Value)> {
    let header = blocks[0];
    let top = split_edge(function, header, side, "loop");
    truncate_again(function, header, top, &blocks[1..]);
    function[top].location = std::mem::replace(&mut function[header].location, Location::UNKNOWN);
    function[top].mark = std::mem::take(&mut function[header].mark);
    let mut copier = Copier::default();
    let guard = copier.copy_blocks(function, &[header])[0];
    if let Terminator::Jump(edge) = &mut function[preheader].terminator {
        edge.target = guard;
    }
    copier.copies
}

/// What the header computes for the body would now go round the loop in a register of its own. A
/// truncation costs nothing, so the body makes its own at its `top`.
fn truncate_again(function: &mut Function, header: Block, top: Block, body: &[Block]) {
    for narrow in function[header].instructions.clone() {
        let Some((Opcode::Truncate, &[wide])) = function.operation(narrow) else { continue };
        let (ty, location) = (function.type_of(narrow), function[narrow].location);
        let again =
            Builder { function, block: top, location }.instruction(Opcode::Truncate, ty, &[wide]);
        for &block in body {
            replace_uses(function, block, |value| if value == narrow { again } else { value });
        }
    }
}
