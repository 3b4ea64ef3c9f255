//! The words by which machine code tells the run time where it is.

use loupec_ir::{Block, Function, FunctionId, Location, Value};

/// An instruction of the IR, packed into a word. A helper finds there all that is constant.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Site(pub u64);

impl Site {
    pub fn new(function: FunctionId, value: Value) -> Self {
        Self(u64::from(function.as_u32()) << 32 | u64::from(value.as_u32()))
    }

    pub fn function(self) -> FunctionId {
        FunctionId::from_u32((self.0 >> 32) as u32)
    }

    pub fn value(self) -> Value {
        Value::from_u32(self.0 as u32)
    }
}

/// The place in the source at which a block looks at the deadline, packed into a word.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Poll(pub u64);

impl Poll {
    pub fn new(function: &Function, block: Block) -> Self {
        let own =
            Some(function[block].location).filter(|at| at.is_known() && block != function.entry());
        let Location { line, column } = own.unwrap_or(function.location);
        Self(u64::from(line) << 32 | u64::from(column))
    }

    pub fn location(self) -> Location {
        Location { line: (self.0 >> 32) as u32, column: self.0 as u32 }
    }
}
