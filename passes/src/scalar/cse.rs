//! Common subexpression elimination, by value numbering down the dominator tree. See `cse.md`.
//!
//! Read more in Briggs, Cooper and Simpson, "Value Numbering" (1997).

use loupec_ir::meaning::tested_operands;
use loupec_ir::{
    Block, Constant, ControlFlowGraph, DominatorTree, Function, Instruction, Module, Opcode,
    Replacements, Shape, Terminator, Type, Value,
};
use rustc_hash::FxHashSet;

use crate::analysis::{Aliases, Effects, Scoped, accessed_type};
use crate::edit::{Scope, each_function};
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "cse",
    summary: "Reuses a value, load or check that every path has computed already",
    explanation: include_str!("cse.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| run(module, context, Reach::Dominated)),
};

pub(crate) static LOCAL_PASS: Pass = Pass {
    name: "lvn",
    summary: "Reuses a value, load or check within one block: local value numbering",
    explanation: include_str!("lvn.md"),
    level: None,
    action: Action::Transform(|module, context| run(module, context, Reach::Block)),
};

/// The most writes, and the most blocks, that are searched for one that spoils a load.
const SEARCH_LIMIT: usize = 100;

/// How far from its instruction a value is reused.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Block,
    Dominated,
}

/// What an instruction computes. Two instructions with one key have one value number.
pub(super) type Key = (Instruction, Type);

/// A value that can be reused, and how many writes had happened when it was computed.
#[derive(Clone, Copy)]
struct Available {
    value: Value,
    origin: Value,
    writes: usize,
}

struct Numbering<'a> {
    effects: &'a Effects,
    table: Scoped<'a, Key, Available>,
    /// The outcomes of the branches that lead here.
    outcomes: Scoped<'a, Value, bool>,
    /// What may have written memory on the way here. `None` stands for too many to list.
    writes: Vec<Option<Value>>,
    replacements: Replacements,
}

fn run(module: &mut Module, context: &mut Context, reach: Reach) -> bool {
    let effects = context.effects(module);
    each_function(module, context, |function, scope| number(function, &effects, reach, scope))
}

fn number(function: &mut Function, effects: &Effects, reach: Reach, scope: &mut Scope) -> bool {
    let graph = ControlFlowGraph::new(function);
    let tree = DominatorTree::new(function, &graph);
    let (table, outcomes) = (Scoped::new(&tree), Scoped::new(&tree));
    let (writes, replacements) = Default::default();
    let mut numbering = Numbering { effects, table, outcomes, writes, replacements };
    let mut writes_at_end = function.block_table::<usize>();
    let mut changed = false;
    for &block in tree.preorder() {
        numbering.table.enter(block);
        numbering.outcomes.enter(block);
        if let Some(parent) = tree.parent(block).filter(|_| reach == Reach::Dominated) {
            numbering.writes.truncate(writes_at_end[parent]);
            numbering.arrive(function, &graph, parent, block);
        }
        let mark = numbering.table.mark();
        let mut instructions = function[block].instructions.clone();
        instructions.retain(|&value| !numbering.is_redundant(function, value, scope));
        changed |= instructions.len() < function[block].instructions.len();
        function[block].instructions = instructions;
        changed |= numbering.finish_block(function, block, scope);
        writes_at_end[block] = numbering.writes.len();
        if reach == Reach::Block {
            numbering.table.roll_back(mark);
        }
    }
    changed
}

impl Numbering<'_> {
    /// Notes what may happen between the end of `parent` and the start of its child `block`.
    fn arrive(
        &mut self,
        function: &Function,
        graph: &ControlFlowGraph,
        parent: Block,
        block: Block,
    ) {
        if graph.predecessors(block) == [parent] {
            if let Terminator::Branch { condition, edges, .. } = &function[parent].terminator
                && edges[0].target != edges[1].target
            {
                self.outcomes.insert(*condition, edges[0].target == block);
            }
            return;
        }
        let aliases = Aliases::new(function, self.effects);
        let mut seen = FxHashSet::from_iter([parent]);
        let mut pending = graph.predecessors(block).to_vec();
        while let Some(between) = pending.pop() {
            if seen.len() > SEARCH_LIMIT {
                return self.writes.push(None);
            } else if seen.insert(between) {
                let instructions = function[between].instructions.iter().copied();
                self.writes
                    .extend(instructions.filter(|&value| aliases.is_writer(value)).map(Some));
                pending.extend(graph.predecessors(between));
            }
        }
    }

    fn is_redundant(&mut self, function: &mut Function, value: Value, scope: &mut Scope) -> bool {
        self.replacements.apply_to_instruction(function, value);
        if Aliases::new(function, self.effects).is_writer(value) {
            self.writes.push(Some(value));
        }
        let key = self.key(function, value).filter(|_| !scope.options.pins(function, value));
        let Some(key) = key else { return false };
        let mut here = Available { value, origin: value, writes: self.writes.len() };
        if let Some((Opcode::Store, &[stored, ..])) = function.operation(value) {
            here.value = stored;
        } else if let Some(earlier) = self.table.get(&key)
            && (key.0.opcode != Opcode::Load || self.is_intact(function, earlier, value, scope))
        {
            if key.0.opcode.shape() != Shape::Convert {
                scope.applied(function, value, |words| {
                    let line = function[earlier.origin].location.line;
                    match function.opcode(earlier.origin) {
                        Some(Opcode::Store) => {
                            format!("{} reuses what line {line} stored", words.phrase(value))
                        }
                        _ => format!("{} repeats line {line}, so it goes", words.phrase(value)),
                    }
                });
            }
            self.replacements.insert(value, earlier.value);
            return true;
        }
        self.table.insert(key, here);
        false
    }

    /// The key of an instruction that can be reused. A store has the key of the load that reads it.
    fn key(&self, function: &Function, value: Value) -> Option<Key> {
        let (opcode, operands) = function.operation(value)?;
        let ty = accessed_type(function, value);
        match opcode {
            Opcode::Store => Some((Instruction::new(Opcode::Load, &operands[1..]), ty)),
            Opcode::Load => Some((Instruction::new(opcode, operands), ty)),
            Opcode::Call(callee) if self.effects[callee].is_pure() && ty != Type::POINTER => {
                Some((Instruction::new(opcode, operands), ty))
            }
            _ if opcode.shape() == Shape::Check => {
                Some((Instruction::new(opcode, tested_operands(operands)), ty))
            }
            _ => expression_key(function, value),
        }
    }

    /// Whether the memory that `load` reads is as it was when `earlier` was noted.
    fn is_intact(
        &self,
        function: &Function,
        earlier: Available,
        load: Value,
        scope: &mut Scope,
    ) -> bool {
        let aliases = Aliases::new(function, self.effects);
        let since = &self.writes[earlier.writes..];
        if since.len() > SEARCH_LIMIT {
            return false;
        }
        let spoiler =
            since.iter().find(|write| write.is_none_or(|write| aliases.may_write(write, load)));
        if let Some(&Some(write)) = spoiler {
            scope.missed(function, load, |words| {
                format!(
                    "`{}` is loaded again: {} may have changed it",
                    words.expression(load),
                    words.phrase(write)
                )
            });
        }
        spoiler.is_none()
    }

    /// Rewrites the terminator, and says whether an earlier branch has decided it.
    fn finish_block(&mut self, function: &mut Function, block: Block, scope: &mut Scope) -> bool {
        function[block].terminator.map_uses(|value| self.replacements.resolve(value));
        let Terminator::Branch { condition, location, .. } = function[block].terminator else {
            return false;
        };
        let Some(outcome) =
            self.outcomes.get(&condition).filter(|_| function.as_constant(condition).is_none())
        else {
            return false;
        };
        scope.applied_at(function, location, |words| {
            format!(
                "`{}` is {outcome} here: an earlier branch has tested it",
                words.name(condition)
            )
        });
        let known = function.constant(Constant::boolean(outcome));
        function[block].terminator.map_uses(|value| if value == condition { known } else { value });
        true
    }
}

/// The key of a pure instruction, which is the same for `x + y` and `y + x`, or `x < y` and `y > x`.
pub(super) fn expression_key(function: &Function, value: Value) -> Option<Key> {
    let instruction = function.instruction(value).filter(|found| found.opcode.is_pure())?;
    Some((in_order(instruction.clone()), function.type_of(value)))
}

/// The same computation, with operands that may change places in a fixed order.
pub(super) fn in_order(mut instruction: Instruction) -> Instruction {
    if let (Some(swapped), [x, y]) = (instruction.opcode.swapped(), &mut instruction.operands[..])
        && x > y
    {
        std::mem::swap(x, y);
        instruction.opcode = swapped;
    }
    instruction
}
