//! The expressions that lazy code motion is tried on.
//!
//! SSA gives each assignment a name of its own, so the source's two `b + c` may be `b + c.1` in one
//! place and `b + c.3` in the other. Replacing block parameters by their arguments leads back from
//! the later to the earlier. The expressions on the way are candidates too, though nothing computes
//! them.

use std::collections::hash_map::Entry;

use cranelift_entity::SecondaryMap;
use loupec_ir::{
    Block, ControlFlowGraph, Edge, Function, Instruction, LoopMark, Opcode, Shape, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::dataflow::{Expressions, Translations};
use crate::analysis::{LoopForest, has_loop};
use crate::scalar::cse::{Key, expression_key, in_order};

/// The most expressions that are moved at once. The bound keeps the pass linear.
const MOST_EXPRESSIONS: usize = 256;

/// A search follows this many edges, and one more for each expression that the function computes.
const MOST_EDGES: usize = 1024;

/// The expressions that might be redundant somewhere.
pub(super) struct Candidates {
    /// What the blocks and the edges do to them.
    pub expressions: Expressions,
    /// How each is computed.
    pub instructions: Vec<Instruction>,
}

/// An expression that the function computes, or that such a one translates to.
struct Candidate {
    key: Key,
    /// The first instruction that computes it, or else the one that it is a translation of.
    origin: Value,
    is_computed: bool,
    /// Whether some path may compute it twice.
    is_repeated: bool,
    /// The block whose parameters it is translated through.
    join: Option<Block>,
    /// What it is at the end of each block that leads there.
    translations: SmallVec<[(Block, usize); 2]>,
}

struct CandidateSearch<'a> {
    function: &'a Function,
    graph: ControlFlowGraph,
    homes: SecondaryMap<Value, Option<Block>>,
    /// Each block's place in the layout.
    positions: SecondaryMap<Block, usize>,
    candidates: Vec<Candidate>,
    numbers: FxHashMap<Key, usize>,
}

impl Candidates {
    pub fn find(function: &Function) -> Option<Self> {
        if function.layout.len() == 1 {
            return None;
        }
        let mut search = CandidateSearch::new(function);
        let computations = search.add_computations();
        search.add_translations();
        let chosen = search.choose();
        (!chosen.is_empty()).then(|| search.describe(&chosen, &computations))
    }
}

impl<'a> CandidateSearch<'a> {
    fn new(function: &'a Function) -> Self {
        let (graph, homes) = (ControlFlowGraph::new(function), function.defining_blocks());
        let positions = function.layout.iter().copied().zip(0..).collect();
        Self {
            function,
            graph,
            homes,
            positions,
            candidates: Vec::new(),
            numbers: Default::default(),
        }
    }

    /// The instructions that are worth a register, each with its candidate.
    fn add_computations(&mut self) -> Vec<(Value, usize)> {
        let function = self.function;
        let forest = has_loop(function).then(|| LoopForest::of(function));
        let mut computations = Vec::new();
        for &block in &function.layout {
            let around = forest.as_ref().and_then(|forest| Some(&forest[forest.innermost(block)?]));
            // As in `licm`, a loop that rarely runs is not worth a register.
            let around = around.filter(|data| function[data.header].mark != LoopMark::Fallback);
            for &value in
                function[block].instructions.iter().filter(|&&it| is_worthwhile(function, it))
            {
                let Some(key) = expression_key(function, value) else { continue };
                // What a loop does not change is repeated by its next iteration.
                let is_invariant = around.is_some_and(|data| {
                    self.birthplace(&key.0)
                        .is_none_or(|home| self.positions[home] < self.positions[data.header])
                });
                let number = self.add(key, value);
                let candidate = &mut self.candidates[number];
                candidate.is_repeated = candidate.is_computed || is_invariant;
                candidate.is_computed = true;
                computations.push((value, number));
            }
        }
        computations
    }

    fn add(&mut self, key: Key, origin: Value) -> usize {
        match self.numbers.entry(key) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let (key, translations) = (new.key().clone(), SmallVec::new());
                let (is_computed, is_repeated, join) = (false, false, None);
                self.candidates.push(Candidate {
                    key,
                    origin,
                    is_computed,
                    is_repeated,
                    join,
                    translations,
                });
                *new.insert(self.candidates.len() - 1)
            }
        }
    }

    /// The block that defines the last of the operands. It is dominated by those of the others.
    fn birthplace(&self, instruction: &Instruction) -> Option<Block> {
        let homes = instruction.operands.iter().filter_map(|&operand| self.homes[operand]);
        homes.max_by_key(|&home| self.positions[home])
    }

    /// The block at whose start the expression comes to exist, because of its parameters alone.
    fn join(&self, instruction: &Instruction) -> Option<Block> {
        let home = self.birthplace(instruction)?;
        let mut operands = instruction.operands.iter().copied();
        let is_computed_there =
            |operand| self.homes[operand] == Some(home) && self.function.opcode(operand).is_some();
        (!operands.any(is_computed_there)).then_some(home)
    }

    /// Translates each candidate, and the translations in their turn, the nearest first.
    fn add_translations(&mut self) {
        let function = self.function;
        let (mut fuel, mut number) = (MOST_EDGES + self.candidates.len(), 0);
        while let Some(Candidate { key: (instruction, ty), origin, .. }) =
            self.candidates.get(number)
        {
            if let Some(join) = self.join(instruction) {
                let Some(rest) = fuel.checked_sub(self.graph.predecessors(join).len()) else {
                    break;
                };
                let (instruction, ty, origin) = (instruction.clone(), *ty, *origin);
                for from in SmallVec::<[Block; 2]>::from(self.graph.predecessors(join)) {
                    if let Some(edge) = only_edge(function, from, join) {
                        let before = in_order(translate(function, &instruction, edge));
                        let before = self.add((before, ty), origin);
                        self.candidates[number].translations.push((from, before));
                    }
                }
                (fuel, self.candidates[number].join) = (rest, Some(join));
            }
            number += 1;
        }
    }

    /// The candidates that are repeated, and those on a way from one computation back to another.
    fn choose(&mut self) -> Vec<usize> {
        let mut successors = vec![SmallVec::<[usize; 2]>::new(); self.candidates.len()];
        for (number, candidate) in self.candidates.iter().enumerate() {
            candidate.translations.iter().for_each(|&(_, before)| successors[before].push(number));
        }
        let mut is_promising: Vec<_> =
            self.candidates.iter().map(|candidate| candidate.is_computed).collect();
        let mut pending: Vec<_> =
            (0..self.candidates.len()).filter(|&it| is_promising[it]).collect();
        while let Some(number) = pending.pop() {
            let later = successors[number].iter().copied();
            pending.extend(later.filter(|&it| !std::mem::replace(&mut is_promising[it], true)));
        }

        let mut is_chosen: Vec<_> =
            self.candidates.iter().map(|candidate| candidate.is_repeated).collect();
        for (number, candidate) in self.candidates.iter_mut().enumerate() {
            // Each iteration would take one more jump, to save the first a computation.
            let lengthens_loop = |&(from, before): &(Block, usize)| {
                !is_promising[before]
                    && candidate
                        .join
                        .is_some_and(|join| self.positions[join] <= self.positions[from])
                    && self.function[from].terminator.edges().len() > 1
            };
            if candidate.translations.iter().any(lengthens_loop) {
                candidate.translations.clear();
            }
            for &(_, before) in candidate.translations.iter().filter(|&&(_, it)| is_promising[it]) {
                (is_chosen[number], is_chosen[before]) = (true, true);
            }
        }
        (0..self.candidates.len())
            .filter(|&number| is_chosen[number])
            .take(MOST_EXPRESSIONS)
            .collect()
    }

    fn describe(&self, chosen: &[usize], computations: &[(Value, usize)]) -> Candidates {
        let function = self.function;
        let renumbered = |candidate: usize| chosen.binary_search(&candidate).ok();
        let candidates = || chosen.iter().map(|&number| &self.candidates[number]);
        // An instruction kills what uses its result. A parameter changes what it is about.
        let mut killed = SecondaryMap::<Value, Vec<usize>>::new();
        let mut translations = Translations::default();
        for (number, candidate) in candidates().enumerate() {
            for &operand in &candidate.key.0.operands {
                if function.opcode(operand).is_some() {
                    killed[operand].push(number);
                } else if let Some(home) = self.homes[operand] {
                    for &from in self.graph.predecessors(home) {
                        translations.insert((from, home), number, None);
                    }
                }
            }
            for (&(from, before), &join) in
                candidate.translations.iter().zip(candidate.join.iter().cycle())
            {
                translations.insert((from, join), number, renumbered(before));
            }
        }
        let examples = candidates().map(|candidate| candidate.origin).collect();
        let numbers =
            computations.iter().map(|&(value, candidate)| (value, renumbered(candidate))).collect();
        let mut expressions =
            Expressions::in_blocks_of(function, examples, numbers, |it| killed[it].iter().copied());
        expressions.translations = translations;
        // Later passes look for a constant on the right, where a key may not have it.
        let instruction = |candidate: &Candidate| {
            function
                .instruction(candidate.origin)
                .filter(|_| candidate.is_computed)
                .unwrap_or(&candidate.key.0)
                .clone()
        };
        Candidates { expressions, instructions: candidates().map(instruction).collect() }
    }
}

fn is_worthwhile(function: &Function, value: Value) -> bool {
    match function.operation(value) {
        // These fold into the branch or the address that uses them.
        Some((Opcode::Add, &[_, y])) if function.as_constant(y).is_some() => false,
        Some((opcode, _)) => {
            matches!(opcode.shape(), Shape::Unary | Shape::Binary | Shape::Ternary)
                && function.is_speculatable(value)
        }
        None => false,
    }
}

/// The edge between two blocks, unless there are two that pass different arguments.
fn only_edge(function: &Function, from: Block, to: Block) -> Option<&Edge> {
    let mut edges = function[from].terminator.edges().iter().filter(|edge| edge.target == to);
    edges.next().filter(|&first| edges.all(|other| other == first))
}

/// The instruction that computes before `edge` what `instruction` does after it.
pub(super) fn translate(
    function: &Function,
    instruction: &Instruction,
    edge: &Edge,
) -> Instruction {
    let mut translated = instruction.clone();
    for operand in &mut translated.operands {
        let position = function[edge.target].parameters.iter().position(|it| it == operand);
        *operand = position.map_or(*operand, |position| edge.arguments[position]);
    }
    translated
}
