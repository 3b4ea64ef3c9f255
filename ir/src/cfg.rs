//! The control-flow graph.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use crate::{Block, Function};

/// The predecessors of each block. Its successors are in its terminator.
#[derive(Clone, Debug)]
pub struct ControlFlowGraph {
    predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
}

impl ControlFlowGraph {
    /// The graph of the blocks in the function's layout.
    pub fn new(function: &Function) -> Self {
        let mut predecessors = function.block_table::<SmallVec<_>>();
        for &block in &function.layout {
            for successor in function[block].terminator.successors() {
                if predecessors[successor].last() != Some(&block) {
                    predecessors[successor].push(block);
                }
            }
        }
        Self { predecessors }
    }

    /// The blocks with an edge to `block`, in layout order. One with two such edges is listed once.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }
}

/// The reachable blocks, each before its successors unless the edge closes a loop.
pub(crate) fn reverse_postorder(function: &Function) -> Vec<Block> {
    // What the search visits first ends up last. Visiting the false edge first therefore gives the
    // source's order: `then` before `else`, and a loop's body before what follows the loop.
    let unvisited_edges = |block: Block| (block, function[block].terminator.successors().rev());
    let mut order = Vec::with_capacity(function.layout.len());
    let mut seen = EntitySet::new();
    seen.insert(function.entry());
    let mut path = vec![unvisited_edges(function.entry())];
    while let Some((block, successors)) = path.last_mut() {
        match successors.find(|&successor| seen.insert(successor)) {
            Some(successor) => path.push(unvisited_edges(successor)),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
