//! Running code in another frame than one of its own.

use loupec_ir::{Block, Builder, Definition, Function, Opcode, Type, Value};

/// The most bytes of slots that a pass may add to the frame of a recursive function. That is room
/// for a few variables, as a spill would take, and not for an array on each level.
pub(crate) const LARGEST_RECURSIVE_GROWTH: u64 = 64;

/// The bytes that a function's slots take.
pub(crate) fn frame_bytes(function: &Function) -> u64 {
    let bytes = |&slot: &Value| match function[slot].definition {
        Definition::Slot { element, count } => count.saturating_mul(element.bytes().into()),
        _ => 0,
    };
    function.slots.iter().map(bytes).fold(0, u64::saturating_add)
}

/// Clears `slots` at the start of `block`, as the call that it stands for would have.
pub(crate) fn clear_slots(function: &mut Function, block: Block, slots: &[Value]) {
    let rest = std::mem::take(&mut function[block].instructions);
    for &slot in slots {
        if let Definition::Slot { element, count } = function[slot].definition {
            let mut builder = Builder { location: function[slot].location, function, block };
            let count = builder.integer(Type::I64, count as i64);
            builder.effect(Opcode::Zero(element), &[slot, count]);
        }
    }
    function[block].instructions.extend(rest);
}
