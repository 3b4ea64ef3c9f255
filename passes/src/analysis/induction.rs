//! Induction variables: the values that change by the same amount in every iteration of a loop.

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::{self, *};
use loupec_ir::meaning::compare;
use loupec_ir::{Block, ControlFlowGraph, DominatorTree, Function, Operands, Terminator, Value};

use super::{Loop, LoopForest, ValueRange};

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

    /// The block that defines `value`, if one does.
    pub(crate) fn home(&self, value: Value) -> Option<Block> {
        self.homes[value]
    }

    /// The basic induction variables of a loop.
    pub fn counters(&self, function: &Function, id: Loop) -> Vec<Counter> {
        let counter = |&value: &Value| {
            let only_argument = |is_inside| only(self.arguments(function, value, id, is_inside));
            let next = only_argument(true).filter(|_| !function.type_of(value).is_vector())?;
            let (Add, &[x, y]) = function.operation(next)? else { return None };
            let is_step = |&(addend, step): &_| addend == value && self.is_invariant(id, step);
            let (_, step) = [(x, y), (y, x)].into_iter().find(is_step)?;
            Some(Counter { value, start: only_argument(false)?, step, next })
        };
        function[self.forest[id].header].parameters.iter().filter_map(counter).collect()
    }

    /// What a parameter of the loop's header grows by, if that is one small constant on every path.
    ///
    /// A [`Counter`] has one addition, which a pass can rewrite. This asks only for the total, so
    /// the additions may be several, lie in the arms of an `if`, or be made in a wider type.
    pub(crate) fn constant_step(&self, function: &Function, id: Loop, value: Value) -> Option<i64> {
        let mut walk = StepWalk { induction: self, function, id, counter: value, fuel: 64 };
        let is_integer = function.type_of(value).scalar.is_integer();
        walk.merged_gain(value).filter(|&step| is_integer && step != 0 && is_small(step))
    }

    /// What `parameter` receives on the edges from inside the loop, or on those from outside it.
    fn arguments(&self, function: &Function, parameter: Value, id: Loop, inside: bool) -> Operands {
        let block = self.homes[parameter].expect("a parameter has a block");
        let position =
            function[block].parameters.iter().take_while(|&&other| other != parameter).count();
        let sources = self.graph.predecessors(block).iter();
        let sources = sources.filter(|&&from| self.forest.contains(id, from) == inside);
        let edges = sources.flat_map(|&from| function[from].terminator.edges());
        edges.filter(|edge| edge.target == block).map(|edge| edge.arguments[position]).collect()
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

/// The item, if all are the same.
fn only<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|first| items.all(|other| other == *first))
}

fn is_small(step: i64) -> bool {
    step.unsigned_abs() < 1 << 20
}

/// A walk back from the end of an iteration to the `counter` at its start.
struct StepWalk<'a> {
    induction: &'a Induction,
    function: &'a Function,
    id: Loop,
    counter: Value,
    fuel: u32,
}

impl StepWalk<'_> {
    /// `value - counter`, modulo 2 to the counter's width, if that is a constant.
    fn gain(&mut self, value: Value) -> Option<i64> {
        let (function, forest) = (self.function, &self.induction.forest);
        let bits = |value: Value| function.type_of(value).scalar.bits();
        let small = |value: Value| function.as_integer(value).filter(|&step| is_small(step));
        let is_merge = |block| forest.contains(self.id, block) && forest.headed_by(block).is_none();
        self.fuel = self.fuel.checked_sub(1).filter(|_| bits(value) >= bits(self.counter))?;
        match function.operation(value) {
            _ if value == self.counter => Some(0),
            Some((Add, &[x, y])) if small(x).is_some() => Some(small(x)? + self.gain(y)?),
            Some((Add, &[x, y])) => Some(small(y)? + self.gain(x)?),
            Some((Subtract, &[x, y])) => Some(-small(y)? + self.gain(x)?),
            Some((SignExtend | ZeroExtend | Truncate, &[x])) => self.gain(x),
            None if self.induction.homes[value].is_some_and(is_merge) => self.merged_gain(value),
            _ => None,
        }
    }

    fn merged_gain(&mut self, parameter: Value) -> Option<i64> {
        let arguments = self.induction.arguments(self.function, parameter, self.id, true);
        only(arguments.into_iter().map(|argument| self.gain(argument)))?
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
        let mut allowed = ValueRange::of_type(scalar);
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

/// A subscript as it was before it was made 64 bits wide.
pub(crate) fn unextended(function: &Function, value: Value) -> Value {
    match function.operation(value) {
        Some((Opcode::SignExtend | Opcode::ZeroExtend, &[narrow])) => narrow,
        _ => value,
    }
}
