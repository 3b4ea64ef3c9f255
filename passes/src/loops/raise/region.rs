//! The shape of a nest: a tree of loops that test at the top, and that do nothing but compute.

use loupec_ir::{
    Block, Definition, Edge, Function, Location, LoopMark, Opcode, Shape, Terminator, Value,
};
use rustc_hash::FxHashSet;

use super::{Obstacle, Surroundings};
use crate::analysis::Loop;

/// The budget of one nest. The work of analysis grows faster than any of these.
const MOST_INSTRUCTIONS: usize = 1200;
const MOST_BLOCKS: usize = 200;
const MOST_LOOPS: usize = 16;
const GREATEST_DEPTH: usize = 8;

/// An edge, as the block that it leaves and its position there.
pub(super) type EdgeId = (Block, usize);

pub(super) struct LoopShape {
    pub(super) id: Loop,
    pub(super) header: Block,
    pub(super) preheader: Block,
    pub(super) back_edges: Vec<EdgeId>,
    /// The header's test, and the outcome that goes on with the loop.
    pub(super) test: (Value, bool),
    /// The blocks directly in the loop, after the header. An inner loop's header stands for it.
    pub(super) body: Vec<Block>,
}

pub(super) struct Region<'a> {
    pub(super) around: &'a Surroundings<'a>,
    pub(super) function: &'a Function,
    /// In source order.
    pub(super) loops: Vec<LoopShape>,
    /// The instructions whose results are the same in every iteration, operands first.
    pub(super) invariants: Vec<Value>,
    is_invariant: FxHashSet<Value>,
}

impl<'a> Region<'a> {
    pub(super) fn new(around: &'a Surroundings<'a>, root: Loop) -> Result<Self, Obstacle> {
        let function = around.function;
        let (loops, invariants, is_invariant) = Default::default();
        let mut region = Self { around, function, loops, invariants, is_invariant };
        let blocks = &around.forest[root].blocks;
        let size = || blocks.iter().map(|&block| function[block].instructions.len()).sum::<usize>();
        if blocks.len() > MOST_BLOCKS || size() > MOST_INSTRUCTIONS {
            return Obstacle::at(
                Location::UNKNOWN,
                "it is larger than the loop optimizer's budget",
            );
        }
        region.add_loop(root, 1)?;
        for &block in blocks {
            let data = &function[block];
            data.parameters
                .iter()
                .chain(&data.instructions)
                .try_for_each(|&value| region.admit(value))?;
        }
        region.find_invariants();
        Ok(region)
    }

    fn add_loop(&mut self, id: Loop, depth: usize) -> Result<(), Obstacle> {
        let (function, forest) = (self.function, &self.around.forest);
        let header = forest[id].header;
        let location = function[header].location;
        if depth > GREATEST_DEPTH || self.loops.len() == MOST_LOOPS {
            return Obstacle::at(location, "it has more loops than the loop optimizer's budget");
        }
        if function[header].mark != LoopMark::None {
            return Obstacle::at(location, "the order of a loop inside it is settled already");
        }
        let exits = forest.exits(id, function);
        let test = match (&function[header].terminator, &exits[..]) {
            (Terminator::Branch { condition, edges, .. }, &[(from, to)]) if from == header => {
                (*condition, edges[1].target == to)
            }
            (_, []) => return Obstacle::at(location, "a loop never ends"),
            (_, [_]) => {
                return Obstacle::at(
                    location,
                    "a loop does not test at its top, as `for` and `while` do",
                );
            }
            (_, [.., (last, _)]) => {
                let Terminator::Branch { location, .. } = function[*last].terminator else {
                    unreachable!()
                };
                return Obstacle::at(location, "a loop has a second way out");
            }
        };
        let preheader =
            forest.preheader(id, function, &self.around.graph).expect("preheaders were added");
        let mut back_edges = self.edges_into(header);
        back_edges.retain(|&(from, _)| from != preheader);
        let is_direct = |&block: &Block| {
            let inner = forest.headed_by(block);
            inner.map_or(forest.innermost(block), |inner| forest[inner].parent) == Some(id)
        };
        let body: Vec<_> = forest[id].blocks.iter().copied().filter(is_direct).collect();
        let children: Vec<_> = body.iter().filter_map(|&block| forest.headed_by(block)).collect();
        self.loops.push(LoopShape { id, header, preheader, back_edges, test, body });
        children.into_iter().try_for_each(|child| self.add_loop(child, depth + 1))
    }

    fn admit(&self, value: Value) -> Result<(), Obstacle> {
        let function = self.function;
        let opcode = function.opcode(value);
        let mut involved = function.operands(value).iter().chain([&value]);
        let reason = match opcode.map(|opcode| (opcode, opcode.shape())) {
            Some((Opcode::Call(callee) | Opcode::Parallel(callee), _)) => {
                format!("it calls `{}`", self.around.module.functions[callee].source_name())
            }
            Some((Opcode::Exit, _)) => "it may `exit`".into(),
            Some((_, Shape::InputOutput)) => {
                "it does input or output, whose order must stay".into()
            }
            Some((Opcode::Zero(_) | Opcode::Allocate(_) | Opcode::Release, _)) => {
                "it declares an array; declare that ahead of the nest".into()
            }
            _ if involved.any(|&value| function.type_of(value).is_vector()) => {
                "it has vectors already".into()
            }
            Some((Opcode::Element(_), _)) => return Ok(()),
            _ if function.type_of(value) == loupec_ir::Type::POINTER
                || opcode == Some(Opcode::Address) =>
            {
                "it computes with addresses".into()
            }
            _ => return Ok(()),
        };
        Obstacle::at(function[value].location, reason)
    }

    /// A scalar in memory counts as invariant unless the nest names it in a store. The guard rules
    /// out stores under another name.
    fn find_invariants(&mut self) {
        let function = self.function;
        let stores =
            self.instructions().filter(|&value| function.opcode(value) == Some(Opcode::Store));
        let written: FxHashSet<_> =
            stores.filter_map(|store| Some(self.object(function.access(store)?.base()))).collect();
        for value in self.instructions().collect::<Vec<_>>() {
            let is_invariant = match function.operation(value) {
                Some((Opcode::Load, &[base])) => self.is_named(base) && !written.contains(&base),
                _ => {
                    function.is_speculatable(value)
                        && function
                            .operands(value)
                            .iter()
                            .all(|&operand| self.is_invariant(operand))
                }
            };
            if is_invariant {
                self.invariants.push(value);
                self.is_invariant.insert(value);
            }
        }
    }

    pub(super) fn instructions(&self) -> impl Iterator<Item = Value> + use<'a> {
        let function = self.function;
        let blocks = &self.around.forest[self.loops[0].id].blocks;
        blocks.iter().flat_map(move |&block| function[block].instructions.iter().copied())
    }

    /// The block that defines `value`, if that is in the nest.
    pub(super) fn block_of(&self, value: Value) -> Option<Block> {
        self.around.blocks[value]
            .filter(|&block| self.around.forest.contains(self.loops[0].id, block))
    }

    pub(super) fn is_invariant(&self, value: Value) -> bool {
        self.block_of(value).is_none() || self.is_invariant.contains(&value)
    }

    /// Whether `pointer` is the address of a global or a local.
    pub(super) fn is_named(&self, pointer: Value) -> bool {
        matches!(self.function[pointer].definition, Definition::Global(_) | Definition::Slot { .. })
    }

    /// The pointer that `pointer` was derived from by subscripts.
    pub(super) fn object(&self, mut pointer: Value) -> Value {
        while let Some((Opcode::Element(_), &[base, ..])) = self.function.operation(pointer) {
            pointer = base;
        }
        pointer
    }

    /// The loop of the nest that `block` is the header of.
    pub(super) fn headed_by(&self, block: Block) -> Option<usize> {
        self.loops.iter().position(|shape| shape.header == block)
    }

    pub(super) fn edges_into(&self, block: Block) -> Vec<EdgeId> {
        let edges = |&from: &Block| {
            (0..self.function[from].terminator.edges().len()).map(move |at| (from, at))
        };
        let all = self.around.graph.predecessors(block).iter().flat_map(edges);
        all.filter(|&edge| self.edge(edge).target == block).collect()
    }

    pub(super) fn edge(&self, (from, position): EdgeId) -> &'a Edge {
        &self.function[from].terminator.edges()[position]
    }

    /// What `edge` passes for `parameter`, which belongs to its target.
    pub(super) fn argument(&self, edge: EdgeId, parameter: Value) -> Value {
        let edge = self.edge(edge);
        let position =
            self.function[edge.target].parameters.iter().position(|&own| own == parameter);
        edge.arguments[position.expect("the parameter belongs to the edge's target")]
    }

    /// The source's name for `value`, or else `otherwise`.
    pub(super) fn name(&self, value: Value, otherwise: &str) -> String {
        match self.function[value].definition {
            Definition::Global(global) => self.around.module.globals[global].name.clone(),
            _ => self.function[value].name().stem.as_deref().unwrap_or(otherwise).into(),
        }
    }
}
