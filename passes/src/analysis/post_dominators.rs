//! Post-dominators and control dependence.
//!
//! A post-dominates B if every path from B out of the function passes through A. B is control
//! dependent on a branch if one of its edges makes B certain, and B was not certain before it
//! (Ferrante, Ottenstein and Warren, "The Program Dependence Graph and Its Use in Optimization",
//! 1987). Paths that never leave the function do not count.

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::{Block, ControlFlowGraph, Function};

/// The post-dominator tree, whose root is the function's exit, which is no block.
#[derive(Clone, Debug)]
pub struct PostDominators {
    /// The blocks that can reach the exit, in reverse postorder from there.
    order: Vec<Block>,
    /// Each block's position in `order`, counted from 1. The exit has position 0.
    positions: SecondaryMap<Block, Option<usize>>,
    parents: Vec<usize>,
}

impl PostDominators {
    /// The dominators of the reversed graph, by the algorithm that [`loupec_ir::DominatorTree`] uses.
    pub fn new(function: &Function, graph: &ControlFlowGraph) -> Self {
        const UNKNOWN: usize = usize::MAX;
        let order = backward_order(function, graph);
        let mut positions = SecondaryMap::new();
        (1..).zip(&order).for_each(|(position, &block)| positions[block] = Some(position));
        let mut parents = vec![UNKNOWN; order.len() + 1];
        parents[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (position, &block) in (1..).zip(&order) {
                let common_ancestor = |mut first: usize, mut second: usize| {
                    while first != second {
                        (first, second) = (parents[first.max(second)], first.min(second));
                    }
                    first
                };
                let successors =
                    function[block].terminator.successors().filter_map(|to| positions[to]);
                let parent = successors
                    .filter(|&to| parents[to] != UNKNOWN)
                    .reduce(common_ancestor)
                    .unwrap_or(0);
                changed |= std::mem::replace(&mut parents[position], parent) != parent;
            }
        }
        Self { order, positions, parents }
    }

    /// Whether some path leads from `block` out of the function.
    pub fn can_exit(&self, block: Block) -> bool {
        self.positions[block].is_some()
    }

    /// The nearest other block that post-dominates `block`.
    pub fn parent(&self, block: Block) -> Option<Block> {
        Some(self.order[self.parents[self.positions[block]?].checked_sub(1)?])
    }

    /// The blocks that post-dominate `block`, from itself upward.
    pub fn chain(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(Some(block).filter(|&block| self.can_exit(block)), |&at| {
            self.parent(at)
        })
    }

    /// For each block, the edges that it is control dependent on: each as its source, and its
    /// position in that block's branch.
    pub fn control_dependences(
        &self,
        function: &Function,
    ) -> SecondaryMap<Block, Vec<(Block, usize)>> {
        let mut dependences = SecondaryMap::<Block, Vec<_>>::new();
        for &block in &function.layout {
            for (position, target) in function[block].terminator.successors().enumerate() {
                for dependent in self.chain(target).take_while(|&at| Some(at) != self.parent(block))
                {
                    dependences[dependent].push((block, position));
                }
            }
        }
        dependences
    }
}

fn backward_order(function: &Function, graph: &ControlFlowGraph) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), EntitySet::new());
    for &last in
        function.layout.iter().filter(|&&block| function[block].terminator.edges().is_empty())
    {
        let mut path = vec![(last, graph.predecessors(last).iter())];
        while let Some((block, predecessors)) = path.last_mut() {
            match predecessors.find(|&&predecessor| seen.insert(predecessor)) {
                Some(&predecessor) => {
                    path.push((predecessor, graph.predecessors(predecessor).iter()))
                }
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
    }
    order.reverse();
    order
}
