//! Making one nest of several that follow each other, so that a request can fuse them.
//!
//! A loop that runs once is put around them. The result is raised like any nest, and then
//! loses that loop again.

use loupec_ir::{
    Block, Builder, Constant, ControlFlowGraph, Edge, Function, Opcode, Terminator, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::analysis::{LoopForest, uses_in};
use crate::edit::{copy_parameter, replace_uses};

/// Wraps everything from the end of `preheader` to the exit of the loop that `last` heads, and
/// returns the new header. There is none unless every way to `last` passes through `preheader`.
pub(super) fn add_one_trip_loop(
    function: &mut Function,
    preheader: Block,
    last: Block,
) -> Option<Block> {
    let (graph, forest) = (ControlFlowGraph::new(function), LoopForest::of(function));
    let (mut inside, mut pending) = (Vec::new(), vec![last]);
    while let Some(block) = pending.pop() {
        if block == function.entry() && block != preheader {
            return None;
        } else if block != preheader && !inside.contains(&block) {
            inside.push(block);
            pending.extend(graph.predecessors(block));
        }
    }

    let entry = function[preheader].terminator.clone();
    let location = function[entry.edges()[0].target].location;
    let [header, body, latch, exit] =
        ["once.head", "once.body", "once.step", "once.exit"].map(|label| function.add_block(label));
    let (id, edges) = (forest.headed_by(last)?, function[last].terminator.edges_mut());
    let way_out = edges.iter_mut().find(|edge| !forest.contains(id, edge.target))?;
    let onward = std::mem::replace(way_out, Edge::new(latch, &[]));
    (function[body].terminator, function[exit].terminator) = (entry, Terminator::Jump(onward));

    // What the code after the loops uses must go round the new loop, as its header's parameters.
    let trip = function.add_parameter(header, Type::I32, Some("once"));
    let blocks = function.defining_blocks();
    let outside: Vec<_> =
        function.layout.iter().copied().filter(|block| !inside.contains(block)).collect();
    let (mut escaping, mut parameters) = (Vec::new(), FxHashMap::default());
    for value in Vec::from_iter(outside.iter().flat_map(|&block| uses_in(function, block))) {
        if blocks[value].is_some_and(|block| inside.contains(&block)) && !escaping.contains(&value)
        {
            escaping.push(value);
            parameters.insert(value, copy_parameter(function, value, header));
        }
    }
    for block in outside {
        replace_uses(function, block, |value| parameters.get(&value).copied().unwrap_or(value));
    }

    function[header].location = location;
    let zero = |&parameter: &Value| function.constant(Constant::zero(function.type_of(parameter)));
    let zeros: Vec<_> = [&[trip], &escaping[..]].concat().iter().map(zero).collect();
    Builder::new(function, preheader).jump(header, &zeros);
    let mut builder = Builder::new(function, header);
    let is_first = builder.compare(Opcode::SignedLessOrEqual, trip, zeros[0]);
    builder.branch(is_first, Edge::new(body, &[]), Edge::new(exit, &[]));
    builder.block = latch;
    let next = builder.binary_with(Opcode::Add, trip, 1);
    builder.jump(header, &[&[next], &escaping[..]].concat());
    function.normalize();
    Some(header)
}
