//! Live-range splitting, for the floats that a loop carries.
//!
//! No vector register survives a call. Cranelift coalesces all versions of `sum`, before, in and after a
//! loop, and after two splits it keeps the whole in memory: then each iteration waits for a store and a
//! load. So a loop without calls works on copies, and hands on copies. Each is `x | x`, which the
//! allocator cannot coalesce. See Cooper and Simpson, "Live Range Splitting in a Graph Coloring Register
//! Allocator" (1998).

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use cranelift_entity::SecondaryMap;
use cranelift_frontend::Variable;
use loupec_ir::{Block, ControlFlowGraph, DominatorTree, Edge, Function, Opcode, Scalar, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;
use super::values::Parts;
use crate::plan::Plan;

/// The loops that work on copies: the outermost ones without a call, if they carry a float or a vector.
#[derive(Default)]
pub(super) struct SplitLoops {
    /// The header of the one that holds each block.
    around: SecondaryMap<Block, Option<Block>>,
    /// For each block that may leave one, the values of the loop that it has and that later code uses.
    results: FxHashMap<Block, Vec<Value>>,
    /// The loop that each of those comes from, and a variable for the copy of each part.
    copies: FxHashMap<Value, (Block, Vec<Variable>)>,
}

/// A way out of such a loop, which has a block of its own for the copies.
pub(super) struct Exit {
    start: clif::Block,
    target: clif::Block,
    arguments: Vec<BlockArg>,
}

impl SplitLoops {
    pub(super) fn of(function: &Function, plan: &Plan) -> Self {
        let is_call = |&value: &Value| function.opcode(value).is_some_and(Opcode::needs_call);
        let has_call = |block: &&Block| function[**block].instructions.iter().any(is_call);
        let (mut found, mut callers) = (Self::default(), function.layout.iter().filter(has_call));
        let Some(first) = callers.next() else { return found };
        let calling: FxHashSet<_> =
            callers.chain([first]).flat_map(|&it| plan.around(it)).collect();
        let carries = |&header: &Block| {
            function[header].parameters.iter().any(|&value| is_clobbered(function, value))
        };
        for &block in &function.layout {
            let quiet = plan.around(block).take_while(|&header| !calling.contains(&header));
            found.around[block] = quiet.last().filter(carries);
        }
        if found.around.values().any(Option::is_some) {
            found.find_results(function, &plan.graph);
        }
        found
    }

    fn find_results(&mut self, function: &Function, graph: &ControlFlowGraph) {
        let (homes, tree) = (function.defining_blocks(), DominatorTree::new(function, graph));
        let mut of_loop = FxHashMap::<Block, Vec<_>>::default();
        for &block in &function.layout {
            let operands =
                function[block].instructions.iter().flat_map(|&it| function.operands(it));
            for value in operands.copied().chain(function[block].terminator.uses()) {
                if let Some(home) = homes[value].filter(|_| is_clobbered(function, value))
                    && let Some(header) =
                        self.around[home].filter(|&it| self.around[block] != Some(it))
                    && self.copies.insert(value, (header, Vec::new())).is_none()
                {
                    of_loop.entry(header).or_default().push((value, home));
                }
            }
        }
        for &block in &function.layout {
            if function[block].terminator.successors().any(|next| self.leaves(block, next))
                && let Some(all) = self.around[block].and_then(|header| of_loop.get(&header))
            {
                let at_hand = all.iter().filter(|&&(_, home)| tree.dominates(home, block));
                self.results.insert(block, at_hand.map(|&(value, _)| value).collect());
            }
        }
    }

    fn leaves(&self, from: Block, to: Block) -> bool {
        self.around[from].is_some() && self.around[from] != self.around[to]
    }
}

/// Whether `value` is data in a vector register.
fn is_clobbered(function: &Function, value: Value) -> bool {
    let ty = function.type_of(value);
    ty.scalar.is_float() || ty.is_vector() && ty.scalar != Scalar::Bool
}

impl Translator<'_> {
    /// What the loop at `header` starts from, if it is given these `parts`.
    pub(super) fn carried_into(&mut self, header: Block, parts: &[clif::Value]) -> Vec<BlockArg> {
        let is_split = self.split_loops.around[header] == Some(header);
        parts.iter().map(|&part| if is_split { self.copy(part) } else { part }.into()).collect()
    }

    /// [`edge`](Self::edge), but one that leaves a split loop is added to `exits`, and goes by its block.
    pub(super) fn branch_edge(
        &mut self,
        edge: &Edge,
        exits: &mut Vec<Exit>,
    ) -> (clif::Block, Vec<BlockArg>) {
        let (target, arguments) = self.edge(edge);
        if !self.split_loops.leaves(self.block, edge.target) {
            return (target, arguments);
        }
        let start = self.builder.create_block();
        exits.push(Exit { start, target, arguments });
        (start, Vec::new())
    }

    pub(super) fn leave_loop(&mut self, Exit { start, target, mut arguments }: Exit) {
        self.builder.switch_to_block(start);
        for value in self.split_loops.results.get(&self.block).cloned().unwrap_or_default() {
            for (position, part) in self.values[value].clone().into_iter().enumerate() {
                let (copy, ty) = (self.copy(part), self.register_type(part));
                let (_, variables) =
                    self.split_loops.copies.get_mut(&value).expect("it is a result");
                if position == variables.len() {
                    variables.push(self.builder.declare_var(ty));
                }
                self.builder.def_var(variables[position], copy);
            }
        }
        for argument in &mut arguments {
            *argument = argument.map_value(|part| self.copy(part));
        }
        self.ins().jump(target, &arguments);
    }

    /// The copy of `value`, if it comes from a split loop that has been left.
    pub(super) fn copy_after_loop(&mut self, value: Value) -> Option<Parts> {
        let (header, variables) = self.split_loops.copies.get(&value)?;
        let has_left = self.split_loops.around[self.block] != Some(*header);
        has_left.then(|| variables.iter().map(|&variable| self.builder.use_var(variable)).collect())
    }

    fn copy(&mut self, part: clif::Value) -> clif::Value {
        if self.register_type(part).is_int() { part } else { self.ins().bor(part, part) }
    }
}
