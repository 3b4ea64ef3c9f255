//! Induction variables: the values that change by the same amount in every iteration of a loop.

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::{self, *};
use loupec_ir::meaning::compare;
use loupec_ir::{Block, ControlFlowGraph, DominatorTree, Function, Terminator, Value};

use super::{Interval, Loop, LoopForest};

/// A basic induction variable: a loop's parameter to which each iteration adds an invariant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counter {
    /// The parameter.
    pub value: Value,
    /// What it is in the first iteration.
    pub start: Value,
    /// What is added. The addition wraps.
    pub step: Value,
    /// The sum, which the next iteration gets.
    pub next: Value,
}

/// A test that every iteration makes: the loop goes on while `tested opcode bound`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ExitTest {
    /// The block that ends in the test.
    pub block: Block,
    /// The counter that decides.
    pub counter: Counter,
    /// The counter's value or its next value.
    pub tested: Value,
    /// The comparison.
    pub opcode: Opcode,
    /// An invariant.
    pub bound: Value,
}

/// A function's loops, with what is needed to tell what changes in them.
pub struct Induction {
    /// The control-flow graph.
    pub graph: ControlFlowGraph,
    /// The dominator tree.
    pub tree: DominatorTree,
    /// The loops.
    pub forest: LoopForest,
    homes: SecondaryMap<Value, Option<Block>>,
}

impl Induction {
    /// Analyses a normalized function.
    pub fn new(function: &Function) -> Self {
        let graph = ControlFlowGraph::new(function);
        let tree = DominatorTree::new(function, &graph);
        let forest = LoopForest::new(function, &graph, &tree);
        Self { graph, tree, forest, homes: function.defining_blocks() }
    }

    /// Whether `value` is computed outside the loop.
    pub fn is_invariant(&self, id: Loop, value: Value) -> bool {
        self.homes[value].is_none_or(|home| !self.forest.contains(id, home))
    }

    /// Whether each iteration that goes round again has run `block`.
    pub fn runs_every_iteration(&self, id: Loop, block: Block) -> bool {
        self.forest[id].latches.iter().all(|&latch| self.tree.dominates(block, latch))
    }

    /// The basic induction variables of a loop.
    pub fn counters(&self, function: &Function, id: Loop) -> Vec<Counter> {
        let header = self.forest[id].header;
        let counter = |(position, &value): (usize, &Value)| {
            let only_argument = |is_inside: bool| {
                let blocks = self.graph.predecessors(header).iter();
                let blocks = blocks.filter(|&&from| self.forest.contains(id, from) == is_inside);
                let edges = blocks.flat_map(|&from| function[from].terminator.edges());
                let mut arguments =
                    edges.filter(|edge| edge.target == header).map(|edge| edge.arguments[position]);
                arguments.next().filter(|&first| arguments.all(|other| other == first))
            };
            let next = only_argument(true).filter(|_| !function.type_of(value).is_vector())?;
            let (Add, &[x, y]) = function.operation(next)? else { return None };
            let step = [(x, y), (y, x)]
                .into_iter()
                .find(|&(own, step)| own == value && self.is_invariant(id, step))?
                .1;
            Some(Counter { value, start: only_argument(false)?, step, next })
        };
        function[header].parameters.iter().enumerate().filter_map(counter).collect()
    }

    /// The first test of a counter against an invariant that can end the loop in any iteration.
    pub fn exit_test(&self, function: &Function, id: Loop) -> Option<ExitTest> {
        let counters = self.counters(function, id);
        self.forest.exits(id, function).into_iter().find_map(|(block, outside)| {
            let Terminator::Branch { condition, edges, .. } = &function[block].terminator else {
                return None;
            };
            let (opcode, &[x, y]) = function.operation(*condition)? else { return None };
            let opcode = if edges[0].target == outside {
                opcode.negated()?
            } else {
                opcode.negated().and(Some(opcode))?
            };
            let (tested, opcode, bound) =
                if self.is_invariant(id, y) { (x, opcode, y) } else { (y, opcode.swapped()?, x) };
            let counter = *counters
                .iter()
                .find(|counter| counter.value == tested || counter.next == tested)?;
            let is_sure =
                self.forest.innermost(block) == Some(id) && self.runs_every_iteration(id, block);
            (is_sure && self.is_invariant(id, bound)).then_some(ExitTest {
                block,
                counter,
                tested,
                opcode,
                bound,
            })
        })
    }
}

impl ExitTest {
    /// How often the test lets the loop go on, if that is a constant and the counter does not wrap.
    pub fn passes(&self, function: &Function) -> Option<u64> {
        let scalar = function.type_of(self.bound).scalar;
        let known = |value| function.as_integer(value).map(i128::from);
        let (step, bound) =
            (known(self.counter.step).filter(|&step| step != 0)?, known(self.bound)?);
        let first =
            known(self.counter.start)? + if self.tested == self.counter.next { step } else { 0 };
        let at = |count: i128| i64::try_from(first + count * step).ok();
        let goes_on = |value: i64| {
            compare(self.opcode, scalar, value as u64 & scalar.mask(), bound as u64 & scalar.mask())
        };
        // The outcome changes only next to the bound, if the counter neither wraps nor changes sign
        // under an unsigned test.
        let mut allowed = Interval::of_type(scalar);
        if (UnsignedLess..=UnsignedGreaterOrEqual).contains(&self.opcode) {
            allowed.low = 0;
        }
        let near = ((bound - first) / step).max(0);
        for count in [0, near, near + 1] {
            if !goes_on(at(count).filter(|&value| allowed.contains(value))?) {
                return count.try_into().ok();
            }
        }
        None
    }

    /// Whether the test ends the loop sooner or later, whatever the bound is.
    pub fn is_finite(&self, function: &Function) -> bool {
        let step = function.as_integer(self.counter.step);
        matches!(
            (self.opcode, step),
            (SignedLess | UnsignedLess | NotEqual, Some(1))
                | (SignedGreater | UnsignedGreater | NotEqual, Some(-1))
        ) || self.passes(function).is_some()
    }
}
