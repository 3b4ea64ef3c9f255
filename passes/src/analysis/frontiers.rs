//! Dominance frontiers: where a block's dominance ends.
//!
//! B is in the frontier of A if A dominates a predecessor of B, but does not strictly dominate B.
//! The algorithm is from Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001).

use cranelift_entity::SecondaryMap;
use loupec_ir::{Block, ControlFlowGraph, DominatorTree, Function};
use smallvec::SmallVec;

/// The dominance frontier of each block of one function.
#[derive(Clone, Debug)]
pub struct Frontiers {
    frontiers: SecondaryMap<Block, SmallVec<[Block; 2]>>,
}

impl Frontiers {
    /// The frontiers in a normalized function.
    pub fn new(function: &Function, graph: &ControlFlowGraph, tree: &DominatorTree) -> Self {
        let mut frontiers = SecondaryMap::<Block, SmallVec<_>>::new();
        for &block in &function.layout {
            for &predecessor in graph.predecessors(block) {
                let above = std::iter::successors(Some(predecessor), |&at| tree.parent(at));
                for runner in above.take_while(|&runner| Some(runner) != tree.parent(block)) {
                    // The walk from another predecessor has been here, and all the way up.
                    if frontiers[runner].last() == Some(&block) {
                        break;
                    }
                    frontiers[runner].push(block);
                }
            }
        }
        Self { frontiers }
    }

    /// The frontier of `block`, in layout order.
    pub fn of(&self, block: Block) -> &[Block] {
        &self.frontiers[block]
    }
}
