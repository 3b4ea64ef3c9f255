//! Where each pointer variable may point: the flow of addresses through assignments and calls.
//!
//! This is Andersen's analysis ("Program Analysis and Specialization for the C Programming
//! Language", 1994), which goes by neither the order of statements nor the caller. Since no pointer
//! leads to a pointer variable, it comes down to reachability in one graph.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::span::Span;
use crate::typed::{
    Argument, FunctionIndex, Operand, Origin, Place, Pointer, PointerKind, Program, Root,
    VariableIndex,
};

/// Where an address comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// The value of this pointer variable.
    Pointer(VariableIndex),
    /// The memory of this variable.
    Object(VariableIndex),
    /// The `malloc` of this number.
    Block(usize),
}

/// Where an address goes.
#[derive(Clone, Copy)]
enum Sink {
    Variable(VariableIndex),
    /// A parameter, by its position. The variable may as yet be that of a prototype.
    Parameter(FunctionIndex, usize),
}

/// What is done with pointers, in the whole file.
#[derive(Default)]
pub(super) struct Flows {
    copies: Vec<(Source, Sink, Span)>,
    /// What goes into an array or a `struct`.
    stored: Vec<(Source, Span)>,
    /// Each place where memory is written.
    pub writes: Vec<(Source, Span)>,
    /// For each `free`, the function that has it and what it is given.
    pub frees: Vec<(FunctionIndex, Vec<Source>)>,
    /// The callers of each function.
    pub callers: FxHashMap<FunctionIndex, FxHashSet<FunctionIndex>>,
    blocks: usize,
}

/// An address goes into a variable.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: Source,
    pub to: VariableIndex,
    /// The function that is called, if the variable is its parameter.
    pub callee: Option<FunctionIndex>,
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Graph {
    pub edges: Vec<Edge>,
    outgoing: FxHashMap<Source, Vec<Edge>>,
    incoming: FxHashMap<VariableIndex, Vec<Edge>>,
}

impl Graph {
    /// The edges that an address from `start` may take.
    pub fn reach(&self, start: Source) -> Vec<Edge> {
        let (mut taken, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![start]);
        while let Some(source) = pending.pop() {
            for &edge in self.outgoing.get(&source).into_iter().flatten() {
                taken.push(edge);
                pending.extend(seen.insert(edge.to).then_some(Source::Pointer(edge.to)));
            }
        }
        taken
    }

    pub fn edges_into(&self, variable: VariableIndex) -> &[Edge] {
        self.incoming.get(&variable).map_or(&[], Vec::as_slice)
    }
}

impl Flows {
    pub fn new_block(&mut self) -> usize {
        self.blocks += 1;
        self.blocks - 1
    }

    pub fn note_call(&mut self, caller: FunctionIndex, callee: FunctionIndex) {
        self.callers.entry(callee).or_default().insert(caller);
    }

    pub fn is_called(&self, function: FunctionIndex) -> bool {
        self.callers.contains_key(&function)
    }

    pub fn graph(&self, program: &Program<'_>) -> Graph {
        let mut graph = Graph::default();
        for &(from, sink, span) in &self.copies {
            let (to, callee) = match sink {
                Sink::Variable(variable) => (variable, None),
                Sink::Parameter(callee, position) => {
                    (program.functions[callee].parameters[position], Some(callee))
                }
            };
            let edge = Edge { from, to, callee, span };
            graph.edges.push(edge);
            graph.outgoing.entry(from).or_default().push(edge);
            graph.incoming.entry(to).or_default().push(edge);
        }
        graph
    }
}

impl Checker<'_, '_> {
    /// A pointer in a table has none: it leads to a literal, or to an argument of the program.
    pub(super) fn sources(&self, pointer: &Pointer) -> Vec<Source> {
        use PointerKind::*;
        match &pointer.kind {
            Null => Vec::new(),
            Read(place) | Assign(place, _) | Update { place, .. } => {
                Vec::from_iter(place.as_variable().map(Source::Pointer))
            }
            Address(place) | Decay(place) => self.sources_of_place(place),
            Offset(inner, _) | Reshape(inner) | After(_, inner) => self.sources(inner),
            Conditional(_, [first, second]) => {
                let mut sources = self.sources(second);
                sources.extend(self.sources(first));
                sources
            }
            Call(call) => Vec::from_iter(
                self.program.functions[call.callee].result_variable.map(Source::Pointer),
            ),
            Allocate { number, .. } => vec![Source::Block(*number)],
        }
    }

    pub(super) fn sources_of_place(&self, place: &Place) -> Vec<Source> {
        match &place.root {
            Root::Variable(variable) => vec![Source::Object(*variable)],
            Root::Pointee(pointer) => self.sources(pointer),
            Root::After(_, inner) => self.sources_of_place(inner),
            Root::Copy(places) => self.sources_of_place(&places[0]),
        }
    }

    /// Notes that a pointer goes into a variable or, if there is none, into an array or a `struct`.
    pub(super) fn store_pointer(
        &mut self,
        variable: Option<VariableIndex>,
        pointer: &Pointer,
        span: Span,
    ) {
        for source in self.sources(pointer) {
            match variable {
                Some(variable) => self.flows.copies.push((source, Sink::Variable(variable), span)),
                // The library fills `argv` with blocks that last.
                None if self.expansion.is_some() => {}
                None => self.flows.stored.push((source, span)),
            }
        }
    }

    /// Only a literal, which lasts for ever, may be reached from an array or a `struct`.
    pub(super) fn refuse_stored_pointers(&mut self, graph: &Graph) {
        let mut seen = FxHashSet::default();
        for (stored, span) in std::mem::take(&mut self.flows.stored) {
            let mut pending = vec![stored];
            while let Some(source) = pending.pop() {
                match source {
                    Source::Pointer(variable) if seen.insert(variable) => {
                        pending.extend(graph.edges_into(variable).iter().map(|edge| edge.from))
                    }
                    Source::Pointer(_) => {}
                    // What becomes of it there is not followed, so it may be written.
                    Source::Object(it) if self.program.variables[it].origin == Origin::Literal => {
                        self.program.variables[it].ty.is_const = false
                    }
                    _ => {
                        let message =
                            "pointers in arrays and structs are not supported, except to literals";
                        let hint = "keep the characters themselves, as in `char names[10][20]`, and copy with `strcpy`";
                        self.error(span, message).hint(hint);
                        break;
                    }
                }
            }
        }
    }

    /// Notes what goes to the parameter at a position.
    pub(super) fn pass(
        &mut self,
        argument: &Argument,
        (callee, position): (FunctionIndex, usize),
        span: Span,
    ) {
        let sources = match argument {
            Argument::Value(Operand::Pointer(pointer)) => self.sources(pointer),
            Argument::Reference(place) => self.sources_of_place(place),
            Argument::Value(_) => return,
        };
        self.flows.copies.extend(
            sources.into_iter().map(|source| (source, Sink::Parameter(callee, position), span)),
        );
    }

    pub(super) fn note_write(&mut self, sources: Vec<Source>, span: Span) {
        let variables = &self.program.variables;
        let is_plain =
            |source: &Source| matches!(*source, Source::Object(it) if !variables[it].ty.is_const);
        self.flows
            .writes
            .extend(sources.into_iter().filter(|it| !is_plain(it)).map(|source| (source, span)));
    }

    /// Returns the number of this `free`.
    pub(super) fn note_free(&mut self, pointer: &Pointer) -> usize {
        self.flows.frees.push((self.current_function, self.sources(pointer)));
        self.flows.frees.len() - 1
    }
}
