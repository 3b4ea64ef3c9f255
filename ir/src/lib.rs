//! The intermediate representation: typed SSA with block parameters.
//!
//! A [`Module`] holds globals and functions. A [`Function`] is a list of blocks; a block has
//! parameters (the textbook's φ-functions), instructions and one [`Terminator`]. Everything that
//! can be an operand is a [`Value`], and an instruction is the value that it computes.
//!
//! Two choices keep loop nests analysable. Subscripts stay structured (see [`Access`]), and the
//! run-time checks are instructions of their own, so the access behind a check is a plain load.

mod access;
mod builder;
mod cfg;
mod constant;
mod cost;
mod declaration;
mod dominators;
pub mod format;
mod frame;
mod function;
mod location;
pub mod meaning;
mod module;
mod name;
mod opcode;
mod replacements;
mod signature;
mod terminator;
mod text;
mod types;
mod verify;

pub use access::{Access, Subscript};
pub use builder::Builder;
pub use cfg::ControlFlowGraph;
pub use constant::Constant;
pub use cost::Target;
pub use declaration::{Assignment, Declaration};
pub use dominators::DominatorTree;
pub use function::{
    Block, BlockData, Definition, Function, Instruction, LoopMark, Operands, Value, ValueData,
};
pub use location::Location;
pub use module::{FunctionId, Global, GlobalId, Module, TextId, Texts};
pub use name::Name;
pub use opcode::{Flags, Opcode, Shape};
pub use replacements::Replacements;
pub use terminator::{Edge, Terminator};
pub use text::{Line, ParseError, Printer, parse};
pub use types::{Scalar, Type};
pub use verify::{VerifyError, verify, verify_any_graph};
