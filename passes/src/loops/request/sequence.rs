//! Making one nest of several that follow each other, so that a request can fuse them.
//!
//! A loop that runs once is put around them. The result is raised like any nest, and then
//! [loses that loop](crate::loops::model::Nest::drop_outermost_loop) again.

use loupec_ir::{
    Block, Builder, Constant, ControlFlowGraph, Edge, Function, Opcode, Terminator, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::analysis::LoopForest;

/// Wraps everything from the end of `preheader` to the exit of the loop that `last` heads, and
/// returns the new header. There is none unless every way to `last` passes through `preheader`.
pub(super) fn wrap_in_one_trip(
    function: &mut Function,
    preheader: Block,
    last: Block,
) -> Option<Block> {
    let (graph, forest) = (ControlFlowGraph::new(function), LoopForest::of(function));
    let mut inside = vec![last];
    for next in 0.. {
        let Some(&block) = inside.get(next) else { break };
        (block != function.entry()).then_some(())?;
        let new = graph
            .predecessors(block)
            .iter()
            .filter(|&&it| it != preheader && !inside.contains(&it));
        inside.extend(new.collect::<Vec<_>>());
    }

    let entry = function[preheader].terminator.clone();
    let location = function[entry.edges()[0].target].location;
    let [header, body, latch, exit] =
        ["once.head", "once.body", "once.step", "once.exit"].map(|label| function.add_block(label));
    let own = forest.headed_by(last)?;
    let way_out = function[last]
        .terminator
        .edges_mut()
        .iter_mut()
        .find(|edge| !forest.contains(own, edge.target))?;
    let onward = std::mem::replace(way_out, Edge::new(latch, &[]));
    (function[body].terminator, function[exit].terminator) = (entry, Terminator::Jump(onward));

    // What the code after the loops uses must go round the new loop, as its header's parameters.
    let trip = function.add_parameter(header, Type::I32, Some("once"));
    let (blocks, mut escaping, mut parameters) =
        (function.defining_blocks(), Vec::new(), FxHashMap::default());
    for block in function.layout.clone().into_iter().filter(|block| !inside.contains(block)) {
        let (mut terminator, instructions) =
            (function[block].terminator.clone(), function[block].instructions.clone());
        let mut replace = |function: &mut Function, value: Value| match blocks[value] {
            Some(block) if inside.contains(&block) => {
                *parameters.entry(value).or_insert_with(|| {
                    escaping.push(value);
                    let stem = function[value].name().stem.clone();
                    function.add_parameter(header, function.type_of(value), stem.as_deref())
                })
            }
            _ => value,
        };
        for value in instructions {
            let mut instruction = function.instruction(value)?.clone();
            instruction
                .operands
                .iter_mut()
                .for_each(|operand| *operand = replace(function, *operand));
            *function.instruction_mut(value)? = instruction;
        }
        terminator.map_uses(|value| replace(function, value));
        function[block].terminator = terminator;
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
