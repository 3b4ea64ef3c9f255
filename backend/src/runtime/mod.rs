//! What a running program needs, whether it is interpreted or compiled.

mod clock;
mod console;
mod deadline;
mod input;
mod memory;
mod operands;
mod print;
mod random;
mod scan;
pub(crate) mod threads;

pub(crate) use console::Console;
pub(crate) use deadline::Deadline;
pub(crate) use memory::{
    ArrayStack, Budget, GlobalLayout, PAGE, SlotLayout, has_room, large_slots, refused, reserve,
    wrong_free,
};
pub(crate) use operands::{Cells, Operands};
