//! The dominator tree: A dominates B if every path from the entry to B passes through A.
//!
//! The algorithm is from Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001).

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use crate::{Block, ControlFlowGraph, Function};

#[derive(Clone, Debug, Default)]
struct Node {
    parent: Option<Block>,
    children: SmallVec<[Block; 4]>,
    /// The positions, in the tree's preorder, of this block and all that it dominates.
    subtree: Range<usize>,
}

/// Who dominates whom in one function.
#[derive(Clone, Debug)]
pub struct DominatorTree {
    nodes: SecondaryMap<Block, Node>,
    preorder: Vec<Block>,
}

impl DominatorTree {
    /// The tree of a [normalized](Function::normalize) function.
    pub fn new(function: &Function, graph: &ControlFlowGraph) -> Self {
        let layout = &function.layout;
        let parents = immediate_dominators(function, graph);

        // A parent comes before its children in the layout, so sizes can be summed backward and
        // positions dealt out forward, with no recursion.
        let mut sizes = vec![1; layout.len()];
        for child in (1..layout.len()).rev() {
            sizes[parents[child]] += sizes[child];
        }
        let mut nodes = function.block_table::<Node>();
        let mut preorder = layout.clone();
        let mut next_free = vec![1; layout.len()];
        nodes[layout[0]].subtree = 0..layout.len();
        for (child, &block) in layout.iter().enumerate().skip(1) {
            let parent = parents[child];
            let start = next_free[parent];
            next_free[parent] += sizes[child];
            next_free[child] = start + 1;
            preorder[start] = block;
            nodes[layout[parent]].children.push(block);
            nodes[block].parent = Some(layout[parent]);
            nodes[block].subtree = start..start + sizes[child];
        }
        Self { nodes, preorder }
    }

    /// The nearest block, other than `block` itself, that dominates it. The entry has none.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent
    }

    /// The blocks whose parent is `block`, in layout order.
    pub fn children(&self, block: Block) -> &[Block] {
        &self.nodes[block].children
    }

    /// Whether every path to `block` passes through `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.nodes[dominator].subtree.contains(&self.nodes[block].subtree.start)
    }

    /// Every block, each directly followed by those that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The edges that retreat in the layout, and yet are not back edges: their targets do not
    /// dominate their sources. A graph is reducible just if it has none.
    pub fn irreducible_edges(&self, function: &Function) -> Vec<(Block, Block)> {
        let (mut seen, mut edges) = (EntitySet::new(), Vec::new());
        for &from in &function.layout {
            seen.insert(from);
            let retreating = function[from].terminator.successors().filter(|&to| seen.contains(to));
            edges.extend(retreating.filter(|&to| !self.dominates(to, from)).map(|to| (from, to)));
        }
        edges.dedup();
        edges
    }
}

/// The position in the layout of each block's immediate dominator.
fn immediate_dominators(function: &Function, graph: &ControlFlowGraph) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let layout = &function.layout;
    let mut positions = function.block_table();
    for (position, &block) in layout.iter().enumerate() {
        positions[block] = position;
    }
    let mut parents = vec![UNKNOWN; layout.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (position, &block) in layout.iter().enumerate().skip(1) {
            // Last first: the walk up then passes each block of a long `else if` chain only once.
            let parent = (graph.predecessors(block).iter().rev())
                .map(|&predecessor| positions[predecessor])
                .filter(|&predecessor| parents[predecessor] != UNKNOWN)
                .reduce(|first, second| common_ancestor(&parents, first, second))
                .expect("in reverse postorder, a block follows one of its predecessors");
            changed |= std::mem::replace(&mut parents[position], parent) != parent;
        }
    }
    parents
}

fn common_ancestor(parents: &[usize], mut first: usize, mut second: usize) -> usize {
    while first != second {
        let deeper = if first > second { &mut first } else { &mut second };
        *deeper = parents[*deeper];
    }
    first
}
