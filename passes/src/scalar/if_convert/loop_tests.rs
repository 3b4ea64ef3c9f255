//! The blocks that make up the test of a counted loop.
//!
//! `t < 9 && t <= i` gives a loop two ways out, and `i < (half ? n / 2 : n)` puts its only one behind
//! a diamond. The loop passes read one branch, in the header. So such a test is converted whatever it
//! costs, which is little once `licm` has moved its invariant parts out. A test of data, as in
//! `i < n && sum < 100`, keeps its branches, so that `i < n` still tells the range of `i`.

use cranelift_entity::EntitySet;
use loupec_ir::{Block, Function, Opcode, Terminator, Value};

use crate::analysis::{Induction, Loop, LoopForest};

/// No one writes a test of more blocks than this.
const MOST_BLOCKS: usize = 16;

/// The blocks between a loop's header and its ways out that compute only from counters and invariants.
pub(super) fn counting_tests(function: &Function, forest: &LoopForest) -> EntitySet<Block> {
    let (mut induction, mut found) = (None, EntitySet::new());
    for id in forest.loops() {
        if forest.exits(id, function).iter().any(|&(from, _)| from != forest[id].header) {
            let induction = induction.get_or_insert_with(|| Induction::new(function));
            found.extend(test_of(function, induction, id));
        }
    }
    found
}

fn test_of(function: &Function, induction: &Induction, id: Loop) -> Vec<Block> {
    let Induction { forest, graph, .. } = induction;
    let header = forest[id].header;
    let is_data = |&value: &Value| {
        function[header].parameters.contains(&value)
            && induction.constant_step(function, id, value).is_none()
    };
    let only_counts = |&value: &Value| match function.operation(value) {
        Some((Opcode::Load, address)) => address.iter().all(|&x| induction.is_invariant(id, x)),
        _ => function.is_speculatable(value) && !function.operands(value).iter().any(is_data),
    };
    let mut blocks = Vec::new();
    for &block in forest[id].blocks.iter().take(MOST_BLOCKS) {
        let follows_them = graph.predecessors(block).iter().all(|from| blocks.contains(from));
        let tests_data = matches!(&function[block].terminator,
            Terminator::Branch { condition, .. } if is_data(condition));
        if (block == header || follows_them)
            && !tests_data
            && function[block].instructions.iter().all(only_counts)
        {
            blocks.push(block);
        }
    }
    // What comes after the last way out is the loop's body.
    let mut test = Vec::new();
    for block in blocks.into_iter().rev() {
        let mut successors = function[block].terminator.successors();
        if successors.any(|next| !forest.contains(id, next) || test.contains(&next)) {
            test.push(block);
        }
    }
    test
}
