//! One solver for the classical bit-vector problems, and its instances.
//!
//! Each block turns the set on one side of it into the set on the other by the equation
//! `after = generated ∪ (before − killed)`, and sets meet where edges do. The solver sweeps the
//! blocks until nothing changes (Aho, Lam, Sethi and Ullman, "Compilers", section 9.3).

mod constants;
mod expressions;
mod lazy_code_motion;
mod translation;
mod variables;

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
pub use fixedbitset::FixedBitSet as BitSet;
use loupec_ir::{Block, ControlFlowGraph, Function};
use rustc_hash::FxHashMap;

pub(crate) use self::constants::{Constants, Fact};
pub use self::expressions::Expressions;
pub use self::lazy_code_motion::LazyCodeMotion;
pub(crate) use self::translation::Translations;
pub(crate) use self::variables::{argument_stores, written_variable};
pub use self::variables::{liveness, reaching_definitions};

/// The way that facts travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Along the edges, from the entry.
    Forward,
    /// Against them, from the returns.
    Backward,
}

/// What becomes of facts where paths meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meet {
    /// A fact holds if it does on some path.
    Union,
    /// A fact holds if it does on every path.
    Intersection,
}

/// A dataflow problem over the facts `0..size`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// The way that facts travel.
    pub direction: Direction,
    /// What becomes of them where paths meet.
    pub meet: Meet,
    /// The facts that each block makes true.
    pub generated: SecondaryMap<Block, BitSet>,
    /// The facts that do not pass through each block.
    pub killed: SecondaryMap<Block, BitSet>,
    /// The facts that an edge, from the first block to the second, makes true.
    pub on_edges: FxHashMap<(Block, Block), BitSet>,
    /// The facts that hold where the flow starts.
    pub boundary: BitSet,
    pub(crate) translations: Translations,
}

/// The facts on both sides of each block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// Those at its start.
    pub at_start: SecondaryMap<Block, BitSet>,
    /// Those at its end.
    pub at_end: SecondaryMap<Block, BitSet>,
}

impl Problem {
    /// A problem in which nothing is generated or killed yet.
    pub fn new(direction: Direction, meet: Meet, size: usize) -> Self {
        let boundary = BitSet::with_capacity(size);
        let sets = SecondaryMap::with_default(boundary.clone());
        Self {
            direction,
            meet,
            generated: sets.clone(),
            killed: sets,
            on_edges: FxHashMap::default(),
            boundary,
            translations: Translations::default(),
        }
    }

    /// The fixed point.
    pub fn solve(&self, function: &Function) -> Solution {
        self.solve_in_steps(function, |_| {})
    }

    /// The fixed point. `show` sees the state after each round, the last of which changes nothing.
    pub fn solve_in_steps(&self, function: &Function, mut show: impl FnMut(&Solution)) -> Solution {
        let graph = ControlFlowGraph::new(function);
        // Start from the set that the meet ignores, and so reach the most precise fixed point.
        let mut neutral = self.boundary.clone();
        neutral.set_range(.., self.meet == Meet::Intersection);
        let sets = SecondaryMap::with_default(neutral.clone());
        let mut solution = Solution { at_start: sets.clone(), at_end: sets };
        let mut order = function.layout.clone();
        if self.direction == Direction::Backward {
            order.reverse();
        }
        loop {
            let mut changed = false;
            for &block in &order {
                let Solution { at_start, at_end } = &mut solution;
                let (before, after, edges): (_, _, Vec<_>) = match self.direction {
                    Direction::Forward => (
                        at_start,
                        at_end,
                        graph
                            .predecessors(block)
                            .iter()
                            .map(|&from| (from, (from, block)))
                            .collect(),
                    ),
                    Direction::Backward => (
                        at_end,
                        at_start,
                        function[block]
                            .terminator
                            .successors()
                            .map(|to| (to, (block, to)))
                            .collect(),
                    ),
                };
                let mut facts = if edges.is_empty() { &self.boundary } else { &neutral }.clone();
                for (neighbour, edge) in edges {
                    let arriving = &self.across(edge, &after[neighbour]);
                    match self.meet {
                        Meet::Union => facts.union_with(arriving),
                        Meet::Intersection => facts.intersect_with(arriving),
                    }
                }
                changed |= before[block] != facts;
                before[block].clone_from(&facts);
                facts.difference_with(&self.killed[block]);
                facts.union_with(&self.generated[block]);
                changed |= after[block] != facts;
                after[block] = facts;
            }
            show(&solution);
            if !changed {
                return solution;
            }
        }
    }

    /// What arrives over an edge, if `facts` set out on it.
    fn across<'a>(&self, edge: (Block, Block), facts: &'a BitSet) -> Cow<'a, BitSet> {
        let mut arriving = match self.direction {
            Direction::Forward => self.translations.forward(edge, facts),
            Direction::Backward => self.translations.backward(edge, facts),
        };
        if let Some(added) = self.on_edges.get(&edge) {
            arriving.to_mut().union_with(added);
        }
        arriving
    }
}
