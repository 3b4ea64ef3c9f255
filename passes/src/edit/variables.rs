//! Turning variables that are assigned many times into SSA values.
//!
//! A pass lists the reads and writes in each block, and this places the merges and tells each read
//! which value it gets. The algorithm is from Cytron, Ferrante, Rosen, Wegman and Zadeck,
//! "Efficiently Computing Static Single Assignment Form and the Control Dependence Graph" (1991).

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use loupec_ir::{
    Block, Constant, ControlFlowGraph, DominatorTree, Function, Instruction, Opcode, Replacements,
    Type, Value,
};
use rustc_hash::FxHashMap;

use crate::analysis::{Frontiers, Scoped};

/// A variable of a [`Variables`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable(u32);
entity_impl!(Variable, "variable");

/// A place where two values of a variable meet: the textbook's φ-function.
pub(crate) struct Merge {
    pub variable: Variable,
    pub block: Block,
    /// The block whose dominance frontier asked for it, which writes or merges the variable.
    pub cause: Block,
    /// The parameter that it became, unless nothing reads it.
    pub parameter: Option<Value>,
    incoming: Vec<(Block, Source)>,
}

/// What a variable holds at some point.
#[derive(Clone, Copy, Default)]
enum Source {
    #[default]
    Nothing,
    Value(Value),
    Merge(usize),
}

/// A variable, the value that stands for a read of it, and what that read gets.
type Read = (Variable, Value, Source);

#[derive(Clone, Copy)]
enum Event {
    Write(Variable, Value),
    /// The value stands for what is read, until that is known.
    Read(Variable, Value),
}

struct VariableData {
    ty: Type,
    stem: Option<Arc<str>>,
    writers: Vec<Block>,
}

/// Some variables, with their reads and writes. Those of one block must be given in order.
#[derive(Default)]
pub struct Variables {
    variables: PrimaryMap<Variable, VariableData>,
    events: SecondaryMap<Block, Vec<Event>>,
}

impl Variables {
    /// A new variable, which is zero until it is written.
    pub fn declare(&mut self, ty: Type, stem: Option<Arc<str>>) -> Variable {
        self.variables.push(VariableData { ty, stem, writers: Vec::new() })
    }

    /// Notes that the variable is given `value`.
    pub fn write(&mut self, block: Block, variable: Variable, value: Value) {
        self.variables[variable].writers.push(block);
        self.events[block].push(Event::Write(variable, value));
    }

    /// Notes that the uses of `reader`, which the caller drops, are to get the variable's value.
    pub fn read_as(&mut self, block: Block, variable: Variable, reader: Value) {
        self.events[block].push(Event::Read(variable, reader));
    }

    /// A value to use for what the variable holds here.
    pub fn read(&mut self, function: &mut Function, block: Block, variable: Variable) -> Value {
        let (ty, at) = (self.variables[variable].ty, function[block].location);
        let reader = function.add_instruction(Instruction::new(Opcode::Load, &[]), ty, at);
        self.read_as(block, variable, reader);
        reader
    }

    /// Rewrites the reads in a normalized function.
    pub fn finish(self, function: &mut Function) {
        self.finish_with_merges(function);
    }

    /// The same, and returns the merges that it considered.
    pub(crate) fn finish_with_merges(self, function: &mut Function) -> Vec<Merge> {
        if self.variables.is_empty() {
            return Vec::new();
        }
        let graph = ControlFlowGraph::new(function);
        let tree = DominatorTree::new(function, &graph);
        let mut merges = self.place_merges(&Frontiers::new(function, &graph, &tree));
        let reads = self.resolve_reads(&tree, &merges);
        self.find_incoming(function, &tree, &reads, &mut merges);
        self.add_parameters(function, &reads, &mut merges);

        let value_of = |function: &mut Function, variable: Variable, source| match source {
            Source::Nothing => function.constant(Constant::zero(self.variables[variable].ty)),
            Source::Value(value) => value,
            Source::Merge(merge) => merges[merge].parameter.expect("a merge that is read is kept"),
        };
        for merge in merges.iter().filter(|merge| merge.parameter.is_some()) {
            for &(from, source) in &merge.incoming {
                let argument = value_of(function, merge.variable, source);
                let edges = function[from].terminator.edges_mut().iter_mut();
                (edges.filter(|edge| edge.target == merge.block))
                    .for_each(|edge| edge.arguments.push(argument));
            }
        }
        let mut replacements = Replacements::default();
        for &(variable, reader, source) in &reads {
            replacements.insert(reader, value_of(function, variable, source));
        }
        replacements.apply(function);
        merges
    }

    /// A variable needs a merge in the iterated dominance frontier of the blocks that write it.
    fn place_merges(&self, frontiers: &Frontiers) -> Vec<Merge> {
        let mut merges = Vec::new();
        let mut last_merged = SecondaryMap::<Block, Option<Variable>>::new();
        for (variable, data) in &self.variables {
            let mut pending = data.writers.clone();
            while let Some(cause) = pending.pop() {
                for &block in frontiers.of(cause) {
                    if last_merged[block].replace(variable) != Some(variable) {
                        let (parameter, incoming) = (None, Vec::new());
                        merges.push(Merge { variable, block, cause, parameter, incoming });
                        pending.push(block);
                    }
                }
            }
        }
        merges
    }

    /// A read gets the nearest write or merge above it in the dominator tree.
    fn resolve_reads(&self, tree: &DominatorTree, merges: &[Merge]) -> Vec<Read> {
        let merges_at = by_block(merges, |_| true);
        let mut current = Scoped::<Variable, Source>::new(tree);
        let mut reads = Vec::new();
        for &block in tree.preorder() {
            current.enter(block);
            for &merge in &merges_at[block] {
                current.insert(merges[merge].variable, Source::Merge(merge));
            }
            for &event in &self.events[block] {
                match event {
                    Event::Write(variable, value) => current.insert(variable, Source::Value(value)),
                    Event::Read(variable, reader) => {
                        reads.push((variable, reader, current.get(&variable).unwrap_or_default()));
                    }
                }
            }
        }
        reads
    }

    /// Tells the merges what reaches them along each edge. It leaves out the variables whose merges
    /// nothing reads: with many locals and many edges to one block, those would take quadratic time.
    fn find_incoming(
        &self,
        function: &Function,
        tree: &DominatorTree,
        reads: &[Read],
        merges: &mut [Merge],
    ) {
        let mut is_merged = SecondaryMap::<Variable, bool>::new();
        for &(variable, _, source) in reads {
            is_merged[variable] |= matches!(source, Source::Merge(_));
        }
        let merges_at = by_block(merges, |merge| is_merged[merge.variable]);
        let mut current = Scoped::<Variable, Source>::new(tree);
        for &block in tree.preorder() {
            current.enter(block);
            for &merge in &merges_at[block] {
                current.insert(merges[merge].variable, Source::Merge(merge));
            }
            for &event in &self.events[block] {
                if let Event::Write(variable, value) = event
                    && is_merged[variable]
                {
                    current.insert(variable, Source::Value(value));
                }
            }
            for successor in function[block].terminator.successors() {
                for &merge in &merges_at[successor] {
                    let Merge { variable, incoming, .. } = &mut merges[merge];
                    if incoming.last().is_none_or(|&(from, _)| from != block) {
                        incoming.push((block, current.get(variable).unwrap_or_default()));
                    }
                }
            }
        }
    }

    /// Only a merge that is read, directly or through other merges, becomes a parameter.
    fn add_parameters(&self, function: &mut Function, reads: &[Read], merges: &mut [Merge]) {
        let mut is_read = vec![false; merges.len()];
        let mut pending: Vec<_> = reads.iter().map(|&(_, _, source)| source).collect();
        while let Some(source) = pending.pop() {
            if let Source::Merge(merge) = source
                && !std::mem::replace(&mut is_read[merge], true)
            {
                pending.extend(merges[merge].incoming.iter().map(|&(_, source)| source));
            }
        }
        for (merge, _) in merges.iter_mut().zip(is_read).filter(|(_, is_read)| *is_read) {
            let VariableData { ty, stem, .. } = &self.variables[merge.variable];
            merge.parameter = Some(function.add_parameter(merge.block, *ty, stem.as_deref()));
        }
    }
}

/// The positions of the wanted merges at each block.
fn by_block(
    merges: &[Merge],
    is_wanted: impl Fn(&Merge) -> bool,
) -> SecondaryMap<Block, Vec<usize>> {
    let mut positions = SecondaryMap::<Block, Vec<usize>>::new();
    for (position, merge) in merges.iter().enumerate().filter(|(_, merge)| is_wanted(merge)) {
        positions[merge.block].push(position);
    }
    positions
}

/// Restores SSA form after code was duplicated. `copies` pairs each original with a copy; a use of
/// an original gets whichever of them ran last.
pub fn repair_uses(function: &mut Function, copies: &[(Value, Value)]) {
    let homes = function.defining_blocks();
    function.normalize();
    let mut is_copied = SecondaryMap::<Value, bool>::new();
    copies.iter().for_each(|&(original, _)| is_copied[original] = true);

    let mut variables = Variables::default();
    let mut variable_of = FxHashMap::default();
    for block in function.layout.clone() {
        let mut readers = FxHashMap::default();
        let mut reaching = |function: &mut Function, used: Value| {
            if !is_copied[used] || homes[used] == Some(block) {
                return used;
            }
            let variable = *variable_of.entry(used).or_insert_with(|| {
                variables.declare(function.type_of(used), function[used].name().stem.clone())
            });
            *readers.entry(used).or_insert_with(|| variables.read(function, block, variable))
        };
        for value in function[block].instructions.clone() {
            let mut instruction = function.instruction(value).expect("it is in a block").clone();
            instruction.operands.iter_mut().for_each(|used| *used = reaching(function, *used));
            *function.instruction_mut(value).expect("it is in a block") = instruction;
        }
        let mut terminator = std::mem::take(&mut function[block].terminator);
        terminator.map_uses(|used| reaching(function, used));
        function[block].terminator = terminator;
    }
    // A block never reads what it writes itself, so the writes may come last.
    for &(original, copy) in copies {
        for value in [original, copy] {
            if let (Some(&variable), Some(home)) = (variable_of.get(&original), homes[value]) {
                variables.write(home, variable, value);
            }
        }
    }
    variables.finish(function);
}
