//! Adding blocks, and changing their parameters and what they use.

use cranelift_entity::SecondaryMap;
use loupec_ir::{Block, ControlFlowGraph, Edge, Function, Terminator, Value};

use crate::analysis::LoopForest;

/// Drops the block parameters that `keep` rejects, with their arguments. The function's own stay.
pub fn retain_parameters(function: &mut Function, keep: impl Fn(Value) -> bool) -> bool {
    let mut masks = SecondaryMap::<Block, Vec<bool>>::new();
    let mut changed = false;
    for block in function.layout.clone().into_iter().skip(1) {
        let parameters = &mut function[block].parameters;
        if !parameters.iter().all(|&parameter| keep(parameter)) {
            masks[block] = parameters.iter().map(|&parameter| keep(parameter)).collect();
            parameters.retain(|&parameter| keep(parameter));
            changed = true;
        }
    }
    if changed {
        for block in function.layout.clone() {
            for edge in function[block].terminator.edges_mut() {
                let mut mask = masks[edge.target].iter();
                edge.arguments.retain(|_| mask.next() != Some(&false));
            }
        }
    }
    changed
}

/// Puts a new, empty block on the edge that leaves `block` at `position`.
pub fn split_edge(function: &mut Function, block: Block, position: usize, stem: &str) -> Block {
    let middle = function.add_block(stem);
    let edge = &mut function[block].terminator.edges_mut()[position];
    let onward = std::mem::replace(edge, Edge::new(middle, &[]));
    function[middle].terminator = Terminator::Jump(onward);
    middle
}

/// Sends the edges that lead from `sources` to `old` to `new` instead.
pub(crate) fn redirect(function: &mut Function, sources: &[Block], old: Block, new: Block) {
    for &block in sources {
        let edges = function[block].terminator.edges_mut().iter_mut();
        edges.filter(|edge| edge.target == old).for_each(|edge| edge.target = new);
    }
}

/// Gives every loop a [preheader](LoopForest::preheader), and says whether one was missing.
pub fn add_preheaders(function: &mut Function, forest: &LoopForest) -> bool {
    let graph = ControlFlowGraph::new(function);
    let lacking: Vec<_> =
        forest.loops().filter(|&id| forest.preheader(id, function, &graph).is_none()).collect();
    for &id in &lacking {
        let header = forest[id].header;
        let preheader = function.add_block("preheader");
        let is_outside = |block: &Block| !forest.contains(id, *block);
        let outside: Vec<_> =
            graph.predecessors(header).iter().copied().filter(is_outside).collect();
        let edges = outside.iter().flat_map(|&block| function[block].terminator.edges());
        let entries: Vec<_> = edges.filter(|edge| edge.target == header).cloned().collect();
        // A counter that starts at 0 on every entry must still be seen to, so only the arguments
        // that differ go through a parameter.
        let mut onward = entries[0].clone();
        let differs =
            |&at: &usize| entries.iter().any(|edge| edge.arguments[at] != onward.arguments[at]);
        let merged: Vec<_> = (0..onward.arguments.len()).filter(differs).collect();
        for &at in &merged {
            let model = function[header].parameters[at];
            onward.arguments[at] = copy_parameter(function, model, preheader);
        }
        function[preheader].terminator = Terminator::Jump(onward);
        for block in outside {
            let edges = function[block].terminator.edges_mut().iter_mut();
            for edge in edges.filter(|edge| edge.target == header) {
                let arguments = merged.iter().map(|&at| edge.arguments[at]).collect();
                *edge = Edge { target: preheader, arguments };
            }
        }
    }
    if !lacking.is_empty() {
        function.normalize();
    }
    !lacking.is_empty()
}

/// Gives `block` a parameter with the type and the name of `model`.
pub fn copy_parameter(function: &mut Function, model: Value, block: Block) -> Value {
    let stem = function[model].name().stem.clone();
    function.add_parameter(block, function.type_of(model), stem.as_deref())
}

/// Gives `block` parameters like those of `model`.
pub(crate) fn copy_parameters(function: &mut Function, model: Block, block: Block) -> Vec<Value> {
    let parameters = function[model].parameters.clone();
    parameters.into_iter().map(|parameter| copy_parameter(function, parameter, block)).collect()
}

/// Makes each use of a value in `block` a use of what `replacement` gives for it.
pub fn replace_uses(function: &mut Function, block: Block, replacement: impl Fn(Value) -> Value) {
    for value in function[block].instructions.clone() {
        let instruction = function.instruction_mut(value).expect("a block holds instructions");
        instruction.operands.iter_mut().for_each(|operand| *operand = replacement(*operand));
    }
    function[block].terminator.map_uses(replacement);
}
