//! The natural loops of a function, and how they nest.
//!
//! An edge whose target dominates its source is a back edge. Its target is a loop's header, and
//! the loop is every block that can reach the back edge without passing the header (Aho, Lam, Sethi
//! and Ullman, "Compilers", second edition, section 9.6). Back edges to one header make one loop.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use loupec_ir::{Block, ControlFlowGraph, DominatorTree, Function, Terminator};

/// A loop of a [`LoopForest`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

/// One natural loop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoopData {
    /// The only block through which control enters.
    pub header: Block,
    /// The blocks with a back edge to the header.
    pub latches: Vec<Block>,
    /// Its blocks, those of inner loops included, in layout order: the header comes first.
    pub blocks: Vec<Block>,
    /// The loop directly around it.
    pub parent: Option<Loop>,
    /// The loops directly inside it, in layout order.
    pub children: Vec<Loop>,
    /// 1 for an outermost loop, 2 for its children, and so on.
    pub depth: usize,
}

/// All the loops of one function.
#[derive(Clone, Debug)]
pub struct LoopForest {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, Option<Loop>>,
}

impl LoopForest {
    /// The loops of a normalized function.
    pub fn new(function: &Function, graph: &ControlFlowGraph, dominators: &DominatorTree) -> Self {
        let mut forest = Self { loops: PrimaryMap::new(), innermost: function.block_table() };
        // Outer headers come first in the layout, so inner loops overwrite `innermost` later.
        for &header in &function.layout {
            let mut latches = graph.predecessors(header).to_vec();
            latches.retain(|&predecessor| dominators.dominates(header, predecessor));
            if !latches.is_empty() {
                forest.add_loop(header, latches, graph);
            }
        }
        for &block in &function.layout {
            let mut around = forest.innermost[block];
            while let Some(id) = around {
                forest.loops[id].blocks.push(block);
                around = forest.loops[id].parent;
            }
        }
        forest
    }

    /// The loops of a normalized function, for a caller that needs no other analysis.
    pub fn of(function: &Function) -> Self {
        let graph = ControlFlowGraph::new(function);
        Self::new(function, &graph, &DominatorTree::new(function, &graph))
    }

    fn add_loop(&mut self, header: Block, latches: Vec<Block>, graph: &ControlFlowGraph) {
        let parent = self.innermost[header];
        let depth = parent.map_or(1, |parent| self.loops[parent].depth + 1);
        let mut pending = latches.clone();
        let (blocks, children) = (Vec::new(), Vec::new());
        let id = self.loops.push(LoopData { header, latches, blocks, parent, children, depth });
        if let Some(parent) = parent {
            self.loops[parent].children.push(id);
        }
        self.innermost[header] = Some(id);
        while let Some(block) = pending.pop() {
            if self.innermost[block].replace(id) != Some(id) {
                pending.extend(graph.predecessors(block));
            }
        }
    }

    /// Every loop, each before those inside it.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    /// The outermost loops, in layout order.
    pub fn roots(&self) -> impl Iterator<Item = Loop> + '_ {
        self.loops().filter(|&id| self[id].parent.is_none())
    }

    /// The innermost loop around `block`.
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The loop that `block` is the header of.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&id| self[id].header == block)
    }

    /// The loops around `block`, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> + '_ {
        std::iter::successors(self.innermost(block), |&id| self[id].parent)
    }

    /// Whether `block` is in the loop, or in one inside it.
    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.around(block).find(|&around| self[around].depth <= self[id].depth) == Some(id)
    }

    /// The edges that leave the loop, as pairs of the block inside and the block outside.
    pub fn exits(&self, id: Loop, function: &Function) -> Vec<(Block, Block)> {
        let edges =
            |&from: &Block| function[from].terminator.successors().map(move |to| (from, to));
        self[id].blocks.iter().flat_map(edges).filter(|&(_, to)| !self.contains(id, to)).collect()
    }

    /// The one block outside the loop that leads to its header, if it leads nowhere else.
    pub fn preheader(
        &self,
        id: Loop,
        function: &Function,
        graph: &ControlFlowGraph,
    ) -> Option<Block> {
        let predecessors = graph.predecessors(self[id].header).iter().copied();
        let mut outside = predecessors.filter(|&block| !self.contains(id, block));
        let (block, None) = (outside.next()?, outside.next()) else { return None };
        matches!(function[block].terminator, Terminator::Jump(_)).then_some(block)
    }
}

impl Index<Loop> for LoopForest {
    type Output = LoopData;

    fn index(&self, id: Loop) -> &LoopData {
        &self.loops[id]
    }
}

/// Whether each block is the target of a back edge, in a normalized function.
///
/// Most passes ask only this, of every function. A forest would need dominators, whereas in reverse
/// postorder the back edges of a reducible graph are just those that lead to an earlier block.
pub(crate) fn loop_headers(function: &Function) -> SecondaryMap<Block, bool> {
    let (mut is_seen, mut is_header) = (function.block_table::<bool>(), function.block_table());
    for &block in &function.layout {
        is_seen[block] = true;
        for successor in function[block].terminator.successors() {
            is_header[successor] |= is_seen[successor];
        }
    }
    is_header
}

/// Whether a normalized function has a loop.
pub(crate) fn has_loop(function: &Function) -> bool {
    loop_headers(function).values().any(|&is_header| is_header)
}
