//! What a running program needs, whether it is interpreted or compiled.

mod console;
mod deadline;
mod memory;
mod print;
mod scan;
pub(crate) mod threads;

pub(crate) use console::Console;
pub(crate) use deadline::Deadline;
pub(crate) use memory::{
    ArrayStack, Budget, GlobalLayout, PAGE, SlotLayout, has_room, large_slots, refused, reserve,
};
