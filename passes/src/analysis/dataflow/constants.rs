//! Constant propagation by iteration (Aho, Lam, Sethi and Ullman, "Compilers", section 9.4).
//!
//! What flows is not a set, but a [`Fact`] for each variable. Every edge counts, whatever its branch
//! tests: the pass `fold` has the same lattice, and finds more because it does look at the branches.

use std::fmt;

use cranelift_entity::SecondaryMap;
use loupec_ir::meaning::evaluate;
use loupec_ir::{Block, Constant, ControlFlowGraph, Definition, Function, Opcode, Value};
use rustc_hash::FxHashMap;

use super::variables::{accessed_variable, argument_stores};
use crate::analysis::{Aliases, accessed_type};

/// What is known of a value. It only ever moves down this list, so a solver ends.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Fact {
    /// No path that defines it has been found yet: the book's UNDEF.
    #[default]
    Undefined,
    Constant(Constant),
    /// The book's NAC, for "not a constant".
    Varying,
}

impl Fact {
    /// What is known of an operand, given the facts about the parameters and the instructions.
    pub fn of(function: &Function, facts: &SecondaryMap<Value, Self>, value: Value) -> Self {
        match function[value].definition {
            Definition::Constant(constant) => Self::Constant(constant),
            Definition::Parameter | Definition::Instruction(_) => facts[value],
            _ => Self::Varying,
        }
    }

    pub fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Undefined, fact) | (fact, Self::Undefined) => fact,
            _ if self == other => self,
            _ => Self::Varying,
        }
    }

    pub fn constant(self) -> Option<Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined => formatter.write_str("UNDEF"),
            Self::Constant(constant) => constant.fmt(formatter),
            Self::Varying => formatter.write_str("NAC"),
        }
    }
}

/// The state of the solver for one function.
pub(crate) struct Constants<'a> {
    function: &'a Function,
    aliases: Aliases<'a>,
    graph: ControlFlowGraph,
    /// The scalars in memory, and then the SSA values that have names.
    pub variables: Vec<Value>,
    /// A fact for each of the variables, at the start of each block.
    pub at_start: SecondaryMap<Block, Vec<Fact>>,
    /// The same at its end.
    pub at_end: SecondaryMap<Block, Vec<Fact>>,
    numbers: FxHashMap<Value, usize>,
    /// A load or a store of each scalar in memory, with which to ask what else may write it.
    accesses: Vec<Value>,
    /// An SSA value has one definition, and so one fact wherever it is used.
    values: SecondaryMap<Value, Fact>,
}

impl<'a> Constants<'a> {
    /// The state before the first round, in which all is undefined.
    pub fn new(function: &'a Function, aliases: Aliases<'a>) -> Self {
        let scalar = |access| Some((scalar_of(function, access)?, access));
        let mut scalars: Vec<_> = function.instructions().filter_map(scalar).collect();
        scalars.sort_by_key(|&(variable, _)| variable);
        scalars.dedup_by_key(|(variable, _)| *variable);
        let (mut variables, accesses): (Vec<_>, Vec<_>) = scalars.into_iter().unzip();
        let blocks = function.layout.iter().map(|&block| &function[block]);
        let values = blocks.flat_map(|block| block.parameters.iter().chain(&block.instructions));
        variables.extend(values.filter(|&&value| function[value].name().stem.is_some()));

        let numbers = variables.iter().copied().zip(0..).collect();
        let at_start = SecondaryMap::with_default(vec![Fact::Undefined; variables.len()]);
        let (graph, at_end, values) =
            (ControlFlowGraph::new(function), at_start.clone(), SecondaryMap::new());
        Self { function, aliases, graph, variables, at_start, at_end, numbers, accesses, values }
    }

    /// Visits each block once, and says whether anything changed.
    pub fn run_round(&mut self) -> bool {
        let before = (self.at_start.clone(), self.at_end.clone(), self.values.clone());
        for &block in &self.function.layout {
            let mut facts = self.arriving(block);
            self.at_start[block].clone_from(&facts);
            for &value in &self.function[block].instructions {
                self.execute(value, &mut facts);
            }
            self.at_end[block] = facts;
        }
        (&before.0, &before.1, &before.2) != (&self.at_start, &self.at_end, &self.values)
    }

    /// The meet of what the block's predecessors know, with its parameters defined.
    fn arriving(&mut self, block: Block) -> Vec<Fact> {
        let (function, is_entry) = (self.function, block == self.function.entry());
        let predecessors = self.graph.predecessors(block).to_vec();
        // Only the caller knows the globals and the arguments.
        let initial = |is_given| if is_entry && is_given { Fact::Varying } else { Fact::Undefined };
        let stores = if is_entry { argument_stores(function) } else { Vec::new() };
        let meet = |(number, &variable): (usize, &Value)| {
            let is_global = matches!(function[variable].definition, Definition::Global(_));
            let is_parameter = stores.iter().any(|&store| function.operands(store)[1] == variable);
            let known = predecessors.iter().map(|&from| self.at_end[from][number]);
            known.fold(initial(is_global || is_parameter), Fact::meet)
        };
        let mut facts: Vec<_> = self.variables.iter().enumerate().map(meet).collect();
        for (position, &parameter) in function[block].parameters.iter().enumerate() {
            let edges = predecessors.iter().flat_map(|&from| function[from].terminator.edges());
            let edges = edges.filter(|edge| edge.target == block);
            let arguments = edges.map(|edge| self.fact(edge.arguments[position]));
            self.define(parameter, arguments.fold(initial(true), Fact::meet), &mut facts);
        }
        facts
    }

    /// The transfer function of one instruction.
    fn execute(&mut self, value: Value, facts: &mut [Fact]) {
        let scalar = scalar_of(self.function, value).map(|variable| self.numbers[&variable]);
        if self.aliases.is_writer(value) {
            for (number, &access) in self.accesses.iter().enumerate() {
                if self.aliases.may_write(value, access) {
                    facts[number] = Fact::Varying;
                }
            }
        }
        match (self.function.operation(value), scalar) {
            (Some((Opcode::Store, &[stored, _])), Some(number)) => {
                facts[number] = self.fact(stored)
            }
            (Some((Opcode::Load, _)), Some(number)) => self.define(value, facts[number], facts),
            (Some((opcode, operands)), _) if opcode.is_lanewise() => {
                self.define(value, self.compute(value, opcode, operands), facts)
            }
            _ => self.define(value, Fact::Varying, facts),
        }
    }

    fn compute(&self, value: Value, opcode: Opcode, operands: &[Value]) -> Fact {
        let operands: Vec<_> = operands.iter().map(|&operand| self.fact(operand)).collect();
        match operands.iter().map(|fact| fact.constant()).collect::<Option<Vec<_>>>() {
            Some(known) => evaluate(opcode, self.function.type_of(value), &known)
                .map_or(Fact::Varying, Fact::Constant),
            None if operands.contains(&Fact::Varying) => Fact::Varying,
            None => Fact::Undefined,
        }
    }

    fn define(&mut self, value: Value, fact: Fact, facts: &mut [Fact]) {
        self.values[value] = fact;
        if let Some(&number) = self.numbers.get(&value) {
            facts[number] = fact;
        }
    }

    fn fact(&self, value: Value) -> Fact {
        Fact::of(self.function, &self.values, value)
    }
}

/// The variable that `access` loads or stores, if it moves just one number.
fn scalar_of(function: &Function, access: Value) -> Option<Value> {
    accessed_variable(function, access).filter(|_| !accessed_type(function, access).is_vector())
}
