//! Where values flow.

use cranelift_entity::SecondaryMap;
use loupec_ir::{Block, Function, Value};
use smallvec::SmallVec;

/// How often each value is used, by instructions and by terminators.
pub(crate) fn use_counts(function: &Function) -> SecondaryMap<Value, u32> {
    let mut counts = function.value_table();
    for &block in &function.layout {
        uses_in(function, block).for_each(|used| counts[used] += 1);
    }
    counts
}

/// Every use of a value in `block`.
pub(crate) fn uses_in(function: &Function, block: Block) -> impl Iterator<Item = Value> + '_ {
    let operands = function[block].instructions.iter().flat_map(|&value| function.operands(value));
    operands.copied().chain(function[block].terminator.uses())
}

/// The arguments that each block parameter receives, one for each edge, in layout order.
pub(crate) fn incoming_arguments(function: &Function) -> SecondaryMap<Value, SmallVec<[Value; 2]>> {
    let mut incoming = function.value_table::<SmallVec<_>>();
    for edge in function.layout.iter().flat_map(|&block| function[block].terminator.edges()) {
        for (&parameter, &argument) in function[edge.target].parameters.iter().zip(&edge.arguments)
        {
            incoming[parameter].push(argument);
        }
    }
    incoming
}

/// The number of instructions and terminators in `blocks`: the measure of code size.
pub(crate) fn size_of(function: &Function, blocks: &[Block]) -> usize {
    blocks.iter().map(|&block| function[block].instructions.len() + 1).sum()
}
