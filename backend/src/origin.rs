//! Tracing machine instructions back to the IR.

use loupec_ir::{Block, Function, Location, Terminator, Value};

/// The part of the IR that some machine instructions stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Instruction(Value),
    Terminator(Block),
}

impl Origin {
    pub fn location(self, function: &Function) -> Location {
        match self {
            Self::Instruction(value) => function[value].location,
            Self::Terminator(block) => match function[block].terminator {
                Terminator::Branch { location, .. } => location,
                _ => Location::UNKNOWN,
            },
        }
    }
}
