//! If-conversion: short branches become selects. See `if-convert.md`.
//!
//! Read more in Allen, Kennedy, Porterfield and Warren, "Conversion of Control Dependence to Data
//! Dependence" (1983).

mod loop_tests;
mod stores;

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::{
    Block, Builder, ControlFlowGraph, DominatorTree, Edge, Function, Location, Opcode,
    Replacements, Terminator, Type, Value,
};

use crate::analysis::{LoopForest, is_always_in_bounds, is_covered_at};
use crate::edit::{Scope, each_function};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "if-convert",
    summary: "Computes both arms of a short branch, and selects between them",
    explanation: include_str!("if-convert.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| {
        each_function(module, context, |function, scope| {
            stores::sink_stores(function, scope) | convert(function, scope)
        })
    }),
};

/// The most cycles that both arms and their selects may take: about what a branch costs that is
/// often mispredicted.
const SELECT_BUDGET: u32 = 12;
/// The same for a test of a number's lowest bit, which no predictor guesses better than a coin.
const PARITY_BUDGET: u32 = 20;
/// The most cycles that the second test of `&&` or `||` may take.
const TEST_BUDGET: u32 = 4;

struct Converter<'a, 'b> {
    function: &'a mut Function,
    scope: &'a mut Scope<'b>,
    tree: DominatorTree,
    forest: LoopForest,
    /// The blocks that are converted [whatever they cost](loop_tests).
    loop_tests: EntitySet<Block>,
    /// The number of edges into each block.
    entries: SecondaryMap<Block, u32>,
    replacements: Replacements,
}

/// A block that ends in a branch.
#[derive(Clone)]
struct Fork {
    block: Block,
    condition: Value,
    edges: [Edge; 2],
    location: Location,
}

fn convert(function: &mut Function, scope: &mut Scope) -> bool {
    let mut changed = false;
    let mut entries = function.block_table();
    for &block in &function.layout {
        function[block].terminator.successors().for_each(|target| entries[target] += 1);
    }
    let (graph, layout) = (ControlFlowGraph::new(function), function.layout.clone());
    let tree = DominatorTree::new(function, &graph);
    let forest = LoopForest::new(function, &graph, &tree);
    let (loop_tests, replacements) =
        (loop_tests::counting_tests(function, &forest), Default::default());
    let mut converter =
        Converter { function, scope, tree, forest, loop_tests, entries, replacements };
    // Later blocks first, so that an inner `if` is a select by the time its outer one is seen.
    for &block in layout.iter().rev() {
        while let Some(fork) = converter.fork(block)
            && (converter.select_arms(&fork) || converter.join_tests(&fork))
        {
            changed = true;
        }
    }
    converter.replacements.apply(converter.function);
    changed
}

fn tests_parity(function: &Function, condition: Value) -> bool {
    let Some((Opcode::Equal | Opcode::NotEqual, &[tested, _])) = function.operation(condition)
    else {
        return false;
    };
    matches!(function.operation(tested),
        Some((Opcode::And, &[_, mask])) if function.as_integer(mask) == Some(1))
}

impl Converter<'_, '_> {
    fn fork(&self, block: Block) -> Option<Fork> {
        match self.function[block].terminator.clone() {
            Terminator::Branch { condition, edges, location } => {
                Some(Fork { block, condition, edges, location })
            }
            _ => None,
        }
    }

    /// Whether `edge` is the only way into its target, and passes it nothing.
    fn is_private(&self, edge: &Edge) -> bool {
        self.entries[edge.target] == 1 && edge.arguments.is_empty()
    }

    /// The cycles that a block takes, or an instruction in it that must not run unasked.
    fn cost(&self, block: Block) -> Result<u32, Value> {
        let function = &*self.function;
        let instructions = function[block].instructions.iter();
        let cycles = |&value: &Value| match function.opcode(value) {
            Some(Opcode::Load) if self.is_safe_before(block, value) => {
                Ok(Opcode::Load.cycles(function.type_of(value)))
            }
            Some(opcode) if function.is_speculatable(value) => {
                Ok(opcode.cycles(function.type_of(value)))
            }
            _ => Err(value),
        };
        let total = instructions.map(cycles).sum::<Result<u32, _>>()?;
        Ok(if self.loop_tests.contains(block) { 0 } else { total })
    }

    /// Whether a load in `block` stays within its array even if it runs ahead of that. A reader of
    /// `deps` expects it to keep its condition.
    fn is_safe_before(&self, block: Block, load: Value) -> bool {
        let (function, globals) = (&*self.function, self.scope.globals);
        let is_checked = |above| is_covered_at(function, globals, load, &self.tree, above);
        is_always_in_bounds(function, globals, load)
            || !self.scope.options.keeps_source && self.tree.parent(block).is_some_and(is_checked)
    }

    /// Converts a diamond or a triangle.
    fn select_arms(&mut self, fork: &Fork) -> bool {
        let follow = |edge: &Edge| match &self.function[edge.target].terminator {
            Terminator::Jump(onward) if self.is_private(edge) => {
                (Some(edge.target), onward.clone())
            }
            _ => (None, edge.clone()),
        };
        let [(first, if_true), (second, if_false)] = fork.edges.each_ref().map(follow);
        if if_true.target != if_false.target {
            return false;
        }
        let arms: Vec<_> = first.into_iter().chain(second).collect();
        let pairs = || if_true.arguments.iter().zip(&if_false.arguments).filter(|(x, y)| x != y);
        // Selecting a pointer would hide its object from the alias analysis.
        if pairs().any(|(&x, _)| self.function.type_of(x) == Type::POINTER) {
            return false;
        }
        let selects = pairs().count() as u32;
        let (function, at) = (&*self.function, fork.location);
        let budget =
            if tests_parity(function, fork.condition) { PARITY_BUDGET } else { SELECT_BUDGET };
        match arms.iter().map(|&arm| self.cost(arm)).sum::<Result<u32, _>>() {
            Err(obstacle) if selects > 0 => self.scope.missed_at(function, at, |words| {
                format!(
                    "the branch stays: {} must not run on the other path",
                    words.phrase(obstacle)
                )
            }),
            Err(_) => {}
            Ok(cycles) if cycles + selects > budget => self.scope.missed_at(function, at, |_| {
                let cycles = cycles + selects;
                format!(
                    "the branch stays: both arms together take {cycles} cycles, and the \
                         budget is {budget}"
                )
            }),
            Ok(_) => {
                self.scope.applied_at(function, at, |words| {
                    format!("the branch on `{}` became a select", words.name(fork.condition))
                });
                arms.iter().for_each(|&arm| self.absorb(fork.block, arm));
                let onward = self.select_edge(fork, fork.condition, &if_true, &if_false);
                self.jump(fork.block, onward);
                return true;
            }
        }
        false
    }

    /// Converts the two branches of `a && b` or `a || b` into one.
    fn join_tests(&mut self, fork: &Fork) -> bool {
        for (side, operator) in [(0, Opcode::And), (1, Opcode::Or)] {
            let (toward, shared) = (&fork.edges[side], &fork.edges[1 - side]);
            let Some(mut second) = self.fork(toward.target).filter(|_| self.is_private(toward))
            else {
                continue;
            };
            let is_inverted = second.edges[1 - side] != *shared;
            if is_inverted {
                second.edges.swap(0, 1);
            }
            // Any other exit test stays by itself, where the passes on loops can read it.
            let around = self.forest.innermost(fork.block);
            let stays = |edge: &Edge| around.is_none_or(|id| self.forest.contains(id, edge.target));
            if second.edges[1 - side] != *shared
                || !(second.edges.iter().all(stays) || self.loop_tests.contains(second.block))
                || !self.cost(second.block).is_ok_and(|cycles| cycles <= TEST_BUDGET)
            {
                continue;
            }
            self.scope.applied_at(self.function, second.location, |words| {
                let (first, second) = (words.name(fork.condition), words.name(second.condition));
                format!("`{first}` and `{second}` are both computed, and share one branch")
            });
            self.absorb(fork.block, second.block);
            self.entries[shared.target] -= 1;
            let mut builder = self.builder(fork);
            if is_inverted {
                second.condition = builder.unary(Opcode::Not, second.condition);
            }
            let condition = builder.binary(operator, fork.condition, second.condition);
            let [if_true, if_false] = second.edges;
            builder.branch(condition, if_true, if_false);
            return true;
        }
        false
    }

    fn select_edge(
        &mut self,
        fork: &Fork,
        condition: Value,
        if_true: &Edge,
        if_false: &Edge,
    ) -> Edge {
        let mut builder = self.builder(fork);
        let mut onward = if_true.clone();
        for (position, (x, &y)) in onward.arguments.iter_mut().zip(&if_false.arguments).enumerate()
        {
            if *x != y {
                let ty = builder.function.type_of(y).with_scalar(Type::BOOL.scalar);
                let test = if ty.is_vector() {
                    builder.instruction(Opcode::Splat, ty, &[condition])
                } else {
                    condition
                };
                *x = builder.select(test, *x, y);
                builder
                    .function
                    .inherit_name(*x, builder.function[if_true.target].parameters[position]);
            }
        }
        self.entries[onward.target] -= 1;
        onward
    }

    /// Ends `block` with a jump, or with the target itself if that is short and is entered only here.
    fn jump(&mut self, block: Block, edge: Edge) {
        let next = &self.function[edge.target];
        if self.entries[edge.target] > 1 || next.instructions.len() > SELECT_BUDGET as usize {
            self.function[block].terminator = Terminator::Jump(edge);
            return;
        }
        for (&parameter, &argument) in next.parameters.iter().zip(&edge.arguments) {
            self.replacements.insert(parameter, argument);
        }
        self.function[block].terminator = next.terminator.clone();
        self.absorb(block, edge.target);
    }

    fn absorb(&mut self, block: Block, other: Block) {
        let instructions = std::mem::take(&mut self.function[other].instructions);
        self.function[block].instructions.extend(instructions);
    }

    fn builder(&mut self, fork: &Fork) -> Builder<'_> {
        Builder { function: self.function, block: fork.block, location: fork.location }
    }
}
