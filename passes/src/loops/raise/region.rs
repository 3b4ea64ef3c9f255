//! The shape of a nest: a tree of loops that test at the top, and that do nothing but compute.
//! The literature calls such a region a static control part, or SCoP.

use cranelift_entity::PrimaryMap;
use loupec_ir::{
    Block, Definition, Edge, Function, Location, LoopMark, Opcode, Shape, Terminator, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Refusal, Surroundings, refuse};
use crate::analysis::{Induction, Loop, LoopData, ValueRange, Wording, object_of, root_pointer};
use crate::loops::math::LoopId;

/// The budget of one nest. The work of analysis grows faster than any of these.
const MOST_INSTRUCTIONS: usize = 1200;
const MOST_BLOCKS: usize = 200;
const MOST_LOOPS: usize = 16;
const GREATEST_DEPTH: usize = 8;

/// So many tests of one value become a table of jumps.
const CASES_OF_A_SWITCH: usize = 5;

/// An edge, as the block that it leaves and its position there.
pub(super) type EdgeId = (Block, usize);

pub(super) struct LoopShape {
    pub(super) natural: Loop,
    pub(super) header: Block,
    pub(super) preheader: Block,
    pub(super) back_edges: Vec<EdgeId>,
    /// The header's test, and the outcome that goes on with the loop.
    pub(super) test: (Value, bool),
    /// The blocks directly in the loop, after the header. An inner loop's header stands for it.
    pub(super) body: Vec<Block>,
}

impl LoopShape {
    pub(super) fn entry(&self) -> EdgeId {
        (self.preheader, 0)
    }

    pub(super) fn exit(&self) -> EdgeId {
        (self.header, usize::from(self.test.1))
    }
}

pub(super) struct Region<'a> {
    pub(super) around: &'a Surroundings<'a>,
    pub(super) function: &'a Function,
    root: Loop,
    /// Whether it is taken as a [search](super::search).
    pub(super) is_search: bool,
    /// In source order.
    pub(super) loops: PrimaryMap<LoopId, LoopShape>,
    /// The instructions whose results are the same in every iteration, operands first.
    pub(super) invariants: Vec<Value>,
    is_invariant: FxHashSet<Value>,
}

impl<'a> Region<'a> {
    pub(super) fn new(
        around: &'a Surroundings<'a>,
        root: Loop,
        is_search: bool,
    ) -> Result<Self, Refusal> {
        let (function, (loops, invariants, is_invariant)) = (around.function, Default::default());
        let mut region =
            Self { around, function, root, is_search, loops, invariants, is_invariant };
        let blocks = &around.induction.forest[root].blocks;
        if blocks.len() > MOST_BLOCKS || region.instructions().count() > MOST_INSTRUCTIONS {
            return refuse(Location::UNKNOWN, "it is larger than the loop optimizer's budget");
        }
        region.add_loop(root, 1)?;
        let mut values = blocks.iter().flat_map(|&block| region.defined_in(block));
        values.try_for_each(|value| region.admit(value))?;
        region.find_invariants();
        Ok(region)
    }

    fn add_loop(&mut self, natural: Loop, depth: usize) -> Result<(), Refusal> {
        let (function, Induction { forest, graph, .. }) = (self.function, &self.around.induction);
        let LoopData { header, ref blocks, ref children, .. } = forest[natural];
        let at = function[header].location;
        if depth > GREATEST_DEPTH || self.loops.len() == MOST_LOOPS {
            return refuse(at, "it has more loops than the loop optimizer's budget");
        } else if function[header].mark != LoopMark::None {
            return refuse(at, "the order of a loop inside it is settled already");
        }
        let exits = forest.exits(natural, function);
        let Some(&(from, to)) = exits.last() else { return refuse(at, "a loop never ends") };
        let Terminator::Branch { condition, ref edges, location } = function[from].terminator
        else {
            return refuse(at, "a loop never ends");
        };
        let test = (condition, edges[1].target == to);
        if self.is_search {
            // Any block may leave it.
        } else if exits.len() > 1 {
            let test = self.words().name(condition);
            return refuse(location, format!("a loop has a second way out, on `{test}`"));
        } else if from != header || forest[natural].latches.contains(&header) {
            return refuse(
                at,
                match forest[natural].latches.contains(&from) {
                    true => "a loop tests at its bottom, as `do` does",
                    false => "a loop branches before it comes to its test",
                },
            );
        }
        let preheader = forest.preheader(natural, function, graph).expect("preheaders were added");
        let mut back_edges = self.edges_into(header);
        back_edges.retain(|&(from, _)| from != preheader);
        let owner =
            |block| forest.headed_by(block).map_or(forest.innermost(block), |id| forest[id].parent);
        let body = blocks.iter().copied().filter(|&block| owner(block) == Some(natural)).collect();
        self.loops.push(LoopShape { natural, header, preheader, back_edges, test, body });
        children.iter().try_for_each(|&child| self.add_loop(child, depth + 1))
    }

    fn admit(&self, value: Value) -> Result<(), Refusal> {
        use Opcode::*;
        let function = self.function;
        let mut involved = function.operands(value).iter().chain([&value]);
        let reason = match function.opcode(value) {
            Some(Call(callee) | Parallel(callee)) => {
                &format!("it calls `{}`", self.around.module.functions[callee].source_name())
            }
            Some(Exit) => "it may `exit`",
            Some(Volatile) => "it reads or writes a `volatile` variable",
            Some(Random | Seed) => "it calls `rand`, whose order must stay",
            Some(Reserve | Malloc(_) | Free) => "it takes memory from the heap, or frees it",
            Some(opcode) if opcode.shape() == Shape::InputOutput => {
                "it does input or output, whose order must stay"
            }
            Some(Zero(_) | Allocate(_) | Release) => {
                "it declares an array; declare that ahead of the nest"
            }
            _ if involved.any(|&value| function.type_of(value).is_vector()) => {
                "it has vectors already"
            }
            Some(Element(_)) => return Ok(()),
            Some(Store) if function.type_of(function.operands(value)[0]) == Type::POINTER => {
                "it changes a pointer"
            }
            None if function.type_of(value) == Type::POINTER => "it changes a pointer",
            opcode if opcode == Some(Address) || function.type_of(value) == Type::POINTER => {
                "it computes with addresses"
            }
            _ => return Ok(()),
        };
        refuse(function[value].location, reason)
    }

    /// A scalar in memory counts as invariant unless the nest names it in a store. The guard rules
    /// out stores under another name.
    fn find_invariants(&mut self) {
        let function = self.function;
        let written = |value| match function.operation(value) {
            Some((Opcode::Store, &[_, base, ..])) => Some(root_pointer(function, base)),
            _ => None,
        };
        // That is how the rows of an array of run-time size are counted.
        let has_positive_divisor = |value| match function.operation(value) {
            Some((opcode, &[_, divisor])) if opcode.is_division() => {
                ValueRange::evident(function, divisor, 2).low > 0
            }
            _ => false,
        };
        let written: FxHashSet<_> = self.instructions().filter_map(written).collect();
        for value in self.instructions() {
            let mut operands = function.operands(value).iter();
            let is_invariant = match function.operation(value) {
                Some((Opcode::Load, &[base])) => self.is_named(base) && !written.contains(&base),
                _ => {
                    (function.is_speculatable(value) || has_positive_divisor(value))
                        && operands.all(|&x| self.is_invariant(x))
                }
            };
            if is_invariant {
                self.invariants.push(value);
                self.is_invariant.insert(value);
            }
        }
    }

    pub(super) fn instructions(&self) -> impl Iterator<Item = Value> + use<'a> {
        let (function, blocks) = (self.function, &self.around.induction.forest[self.root].blocks);
        blocks.iter().flat_map(move |&block| function[block].instructions.iter().copied())
    }

    pub(super) fn has_switch(&self) -> bool {
        let (function, mut cases) = (self.function, FxHashMap::<Value, usize>::default());
        for &block in &self.around.induction.forest[self.root].blocks {
            if let Terminator::Branch { condition, .. } = function[block].terminator
                && let Some((Opcode::Equal, &[tested, constant])) = function.operation(condition)
                && function.as_constant(constant).is_some()
            {
                *cases.entry(tested).or_default() += 1;
            }
        }
        cases.values().any(|&count| count >= CASES_OF_A_SWITCH)
    }

    /// The parameters and instructions of `block`.
    pub(super) fn defined_in(&self, block: Block) -> impl Iterator<Item = Value> + use<'a> {
        self.function[block].parameters.iter().chain(&self.function[block].instructions).copied()
    }

    /// The block that defines `value`, if that is in the nest.
    pub(super) fn block_of(&self, value: Value) -> Option<Block> {
        let induction = &self.around.induction;
        induction.home(value).filter(|&block| induction.forest.contains(self.root, block))
    }

    pub(super) fn dominates(&self, above: Block, below: Block) -> bool {
        self.around.induction.tree.dominates(above, below)
    }

    pub(super) fn is_invariant(&self, value: Value) -> bool {
        self.block_of(value).is_none() || self.is_invariant.contains(&value)
    }

    /// Whether `pointer` is the address of a global or a local.
    pub(super) fn is_named(&self, pointer: Value) -> bool {
        matches!(self.function[pointer].definition, Definition::Global(_) | Definition::Slot { .. })
    }

    pub(super) fn may_overlap(&self, first: Value, second: Value) -> bool {
        object_of(self.function, first).may_overlap(object_of(self.function, second))
    }

    /// The loop of the nest that `block` is the header of.
    pub(super) fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.loops.keys().find(|&id| self.loops[id].header == block)
    }

    /// The loop of the nest in whose header `value` is defined. The instructions in the header of a
    /// search count as part of its body.
    pub(super) fn header_defining(&self, value: Value) -> Option<LoopId> {
        let is_in_body = self.is_search && self.function.instruction(value).is_some();
        self.headed_by(self.block_of(value).filter(|_| !is_in_body)?)
    }

    /// If `block` may leave a search, its test and the outcome that stays.
    pub(super) fn way_out(&self, block: Block) -> Option<(Value, bool)> {
        let Terminator::Branch { condition, edges, .. } = &self.function[block].terminator else {
            return None;
        };
        let stays = |edge: &Edge| self.around.induction.forest.contains(self.root, edge.target);
        (self.is_search && !edges.iter().all(stays)).then(|| (*condition, stays(&edges[0])))
    }

    pub(super) fn edges_into(&self, block: Block) -> Vec<EdgeId> {
        let count = |from: Block| self.function[from].terminator.edges().len();
        let sources = self.around.induction.graph.predecessors(block).iter();
        let all = sources.flat_map(|&from| (0..count(from)).map(move |position| (from, position)));
        all.filter(|&edge| self.edge(edge).target == block).collect()
    }

    fn edge(&self, (from, position): EdgeId) -> &'a Edge {
        &self.function[from].terminator.edges()[position]
    }

    /// What `edge` passes for `parameter`, which belongs to its target.
    pub(super) fn argument(&self, edge: EdgeId, parameter: Value) -> Value {
        let Edge { target, arguments } = self.edge(edge);
        let position = self.function[*target].parameters.iter().position(|&x| x == parameter);
        arguments[position.expect("the parameter belongs to the edge's target")]
    }

    pub(super) fn words(&self) -> Wording<'a> {
        Wording::new(self.function, &self.around.module.globals)
    }

    /// The source's name for `value`, or else `otherwise`.
    pub(super) fn name(&self, value: Value, otherwise: &str) -> String {
        match self.function[value].definition {
            Definition::Global(global) => self.around.module.globals[global].name.clone(),
            _ => self.function[value].name().stem.as_deref().unwrap_or(otherwise).into(),
        }
    }
}
