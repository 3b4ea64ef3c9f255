//! What calling each function may do, summed bottom-up over the call graph.

use std::ops::Index;

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::Opcode::*;
use loupec_ir::{Function, FunctionId, GlobalId, Module, Shape, Terminator, Type, Value};

use super::aliases::{Object, object_of, reads_through_operands, writes_through_operands};
use super::{CallGraph, has_loop};

/// The most globals that a footprint lists. The bound keeps the analysis linear.
const LISTED_GLOBALS: usize = 64;

/// The memory, outside its own frame, that a function may read or may write.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Footprint {
    /// The globals that it names, in order.
    pub globals: Vec<GlobalId>,
    /// Whether it names more globals than are listed.
    pub is_incomplete: bool,
    /// Whether it goes through a pointer that it was passed.
    pub has_arguments: bool,
    /// Whether it goes through a pointer that it found in memory, or frees a block. It may then touch
    /// whatever has had its address taken.
    pub is_unbounded: bool,
}

impl Footprint {
    /// Whether there is no such memory.
    pub fn is_empty(&self) -> bool {
        self.globals.is_empty() && !self.has_arguments && !self.is_unbounded
    }

    /// Whether the function may touch `global` by its name.
    pub fn names(&self, global: GlobalId) -> bool {
        self.is_incomplete || self.globals.binary_search(&global).is_ok()
    }

    fn add(&mut self, module: &Module, object: Object, unknown: &Whereabouts) {
        if let Object::Unknown(_) = object {
            self.is_unbounded |= unknown.is_unbounded;
            unknown.globals.iter().for_each(|&id| self.add(module, Object::Global(id), unknown));
        }
        match object {
            Object::Global(global) if module.globals[global].is_constant => {}
            Object::Global(global) => match self.globals.binary_search(&global) {
                Ok(_) => {}
                Err(_) if self.globals.len() == LISTED_GLOBALS => self.is_incomplete = true,
                Err(position) => self.globals.insert(position, global),
            },
            Object::Local(_) | Object::Heap(_) => {}
            Object::Unknown(_) | Object::Argument(_) => self.has_arguments = true,
        }
    }

    fn add_call(
        &mut self,
        module: &Module,
        callee: &Self,
        passed: &[Object],
        unknown: &Whereabouts,
    ) {
        callee.globals.iter().for_each(|&global| self.add(module, Object::Global(global), unknown));
        self.is_incomplete |= callee.is_incomplete;
        self.is_unbounded |= callee.is_unbounded;
        if callee.has_arguments {
            passed.iter().for_each(|&object| self.add(module, object, unknown));
        }
    }
}

/// What the [unknown](Object::Unknown) pointers of one function may lead to, beside its arguments
/// and its own memory.
#[derive(Default)]
struct Whereabouts {
    /// The globals that it chooses between, by a merge or a `select`.
    globals: Vec<GlobalId>,
    /// Whether it gets a pointer from memory or from a call.
    is_unbounded: bool,
}

impl Whereabouts {
    fn of(function: &Function) -> Self {
        let mut unknown = Self::default();
        let is_pointer = |&value: &Value| function[value].ty == Type::POINTER;
        let mut chosen = Vec::new();
        for block in function.layout.iter().map(|&block| &function[block]) {
            chosen.extend(block.terminator.uses().filter(is_pointer));
            for value in block.instructions.iter().copied().filter(is_pointer) {
                match function.operation(value) {
                    Some((Select, &[_, first, second])) => chosen.extend([first, second]),
                    Some((Load | Call(_), _)) => unknown.is_unbounded = true,
                    _ => {}
                }
            }
        }
        for pointer in chosen {
            if let Object::Global(global) = object_of(function, pointer) {
                unknown.globals.push(global);
            }
        }
        unknown.globals.sort();
        unknown.globals.dedup();
        unknown
    }
}

/// What a call of one function may do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// What it may read, other than constants.
    pub reads: Footprint,
    /// What it may write.
    pub writes: Footprint,
    /// Whether it may do input or output, or exit.
    pub has_input_output: bool,
    /// Whether it may end in a run-time error.
    pub may_fault: bool,
    /// Whether it has a loop or recursion, and so may not return.
    pub may_not_end: bool,
}

impl Summary {
    /// Whether its outcome depends on the arguments' values alone, and it changes nothing.
    pub fn is_pure(&self) -> bool {
        self.reads.is_empty() && self.writes.is_empty() && !self.has_input_output
    }

    /// Whether a call whose result is unused may be left out.
    pub fn is_removable(&self) -> bool {
        self.writes.is_empty() && !(self.has_input_output || self.may_fault || self.may_not_end)
    }
}

/// The [`Summary`] of each function of a module.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    summaries: SecondaryMap<FunctionId, Summary>,
    exposed: EntitySet<GlobalId>,
}

impl Effects {
    /// The effects of the module's functions.
    pub fn new(module: &Module, graph: &CallGraph) -> Self {
        let mut effects = Self::default();
        for members in graph.components() {
            // Mutually recursive functions share one summary. The second round sees what they do
            // to the arrays that they pass each other.
            let is_recursive = graph.is_recursive(members[0]);
            let mut summary = Summary { may_not_end: is_recursive, ..Summary::default() };
            for _ in 0..=usize::from(is_recursive) {
                for &id in members {
                    effects.add_function(module, &module.functions[id], &mut summary);
                }
                members.iter().for_each(|&id| effects.summaries[id] = summary.clone());
            }
        }
        effects
    }

    /// The effects, for a caller that has no use for the call graph.
    pub fn of(module: &Module) -> Self {
        Self::new(module, &CallGraph::new(module))
    }

    /// Whether the global's address is passed on, so that it may be reached without its name.
    pub fn is_exposed(&self, global: GlobalId) -> bool {
        self.exposed.contains(global)
    }

    fn add_function(&mut self, module: &Module, function: &Function, summary: &mut Summary) {
        summary.may_not_end |= has_loop(function);
        let unknown = Whereabouts::of(function);
        for value in function.instructions() {
            self.add_instruction(module, (function, &unknown), value, summary);
        }
        for &block in &function.layout {
            let terminator = &function[block].terminator;
            summary.may_fault |= *terminator == Terminator::Unreachable;
            terminator.uses().for_each(|used| self.expose(function, used));
        }
    }

    fn add_instruction(
        &mut self,
        module: &Module,
        (function, unknown): (&Function, &Whereabouts),
        value: Value,
        summary: &mut Summary,
    ) {
        let Some((opcode, operands)) = function.operation(value) else { return };
        let pointers =
            || operands.iter().copied().filter(|&used| function[used].ty == Type::POINTER);
        let objects = || pointers().map(|pointer| object_of(function, pointer));
        if reads_through_operands(opcode) {
            objects().for_each(|object| summary.reads.add(module, object, unknown));
        }
        if writes_through_operands(opcode) {
            objects().for_each(|object| summary.writes.add(module, object, unknown));
        }
        match opcode {
            Store => self.expose(function, operands[0]),
            Free => summary.writes.is_unbounded = true,
            Select => pointers().for_each(|pointer| self.expose(function, pointer)),
            Call(callee) | Parallel(callee) => {
                pointers().for_each(|pointer| self.expose(function, pointer));
                let (callee, passed) = (&self.summaries[callee], objects().collect::<Vec<_>>());
                summary.reads.add_call(module, &callee.reads, &passed, unknown);
                summary.writes.add_call(module, &callee.writes, &passed, unknown);
                summary.has_input_output |= callee.has_input_output;
                summary.may_fault |= callee.may_fault;
                summary.may_not_end |= callee.may_not_end;
            }
            _ => {}
        }
        summary.has_input_output |= opcode.shape() == Shape::InputOutput;
        summary.may_fault |= opcode.shape() == Shape::Check || matches!(opcode, Allocate(_));
    }

    fn expose(&mut self, function: &Function, pointer: Value) {
        if function[pointer].ty == Type::POINTER
            && let Object::Global(global) = object_of(function, pointer)
        {
            self.exposed.insert(global);
        }
    }
}

impl Index<FunctionId> for Effects {
    type Output = Summary;

    fn index(&self, id: FunctionId) -> &Summary {
        &self.summaries[id]
    }
}
