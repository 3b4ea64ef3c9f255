//! The form in which the interpreter runs a module: steps that each work on one lane.

use cranelift_entity::PrimaryMap;
use loupec_ir::{Block, FunctionId, Module, Opcode, Scalar, Value};

use super::memory::Local;
use crate::runtime::{GlobalLayout, SlotLayout};

/// A register of the current frame or, if it is negative, the constant whose number is `!register`.
/// A pointer is named by the first of its two.
pub(super) type Register = i32;

/// Where a `load`, `store` or `element` goes: `index + lane` elements past `base`.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub base: Register,
    pub index: Register,
    pub lane: u8,
    pub scalar: Scalar,
    pub bytes: u8,
}

/// A run of [`Program::lists`].
#[derive(Clone, Copy)]
pub(super) struct List {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy)]
#[rustfmt::skip]
pub(super) enum Step {
    Move { to: Register, x: Register },
    Unary { opcode: Opcode, scalar: Scalar, to: Register, x: Register },
    Binary { opcode: Opcode, scalar: Scalar, to: Register, x: Register, y: Register },
    /// The commonest arithmetic has steps of its own, which need not look at the opcode or type.
    Add32 { to: Register, x: Register, y: Register },
    Add64 { to: Register, x: Register, y: Register },
    AddDoubles { to: Register, x: Register, y: Register },
    MultiplyDoubles { to: Register, x: Register, y: Register },
    Extend32 { to: Register, x: Register },
    MultiplyAdd { scalar: Scalar, to: Register, x: Register, y: Register, z: Register },
    Compare { opcode: Opcode, scalar: Scalar, to: Register, x: Register, y: Register },
    Convert { opcode: Opcode, from: Scalar, scalar: Scalar, to: Register, x: Register },
    Select { to: Register, condition: Register, x: Register, y: Register },
    Load { to: Register, place: Place },
    Store { x: Register, place: Place },
    /// A `load` with no subscript, which is how every variable is read before `ssa`.
    LoadVariable { to: Register, place: Place },
    LoadPointer { to: Register, place: Place },
    StorePointer { x: Register, place: Place },
    Element { to: Register, place: Place },
    /// `row * extent + index`, for a `load` or `store`, whose index must lie within the extent.
    Subscript { to: Register, row: Register, index: Register, extent: Register },
    Address { to: Register, pointer: Register },
    Zero { pointer: Register, count: Register, scalar: Scalar },
    Allocate { to: Register, count: Register, scalar: Scalar },
    Release { pointer: Register },
    Reserve { to: Register, bytes: Register },
    Malloc { to: Register, count: Register, lock: Register, scalar: Scalar },
    Free { lock: Register, first: Register },
    /// The commonest checks have steps of their own.
    CheckBounds { index: Register, low: Register, high: Register },
    CheckAddress { index: Register, low: Register, high: Register },
    Check { opcode: Opcode, operands: List },
    /// Holds a division to its flag `no_overflow`.
    NoOverflow { scalar: Scalar, x: Register, y: Register },
    /// Holds an array parameter to the two after it, which say what its array spans.
    Span { pointer: Register },
    InputOutput { opcode: Opcode, to: Register, operands: List },
    Call { callee: FunctionId, to: Register, arguments: List },
    /// The start of a `parallel`, the end of each of its tasks, and its own end.
    Fork,
    EndTask,
    Join,
    Return { results: List },
    /// Goes to one of [`Program::blocks`].
    Jump { block: u32 },
    /// Goes to the step `target` if the condition is false.
    Unless { condition: Register, target: u32 },
    Goto { target: u32 },
    Unreachable,
}

pub(super) struct FlatBlock {
    pub function: FunctionId,
    pub block: Block,
    pub first_step: u32,
    pub operations: u32,
}

/// A frame starts with the parameters, and the pointers to the slots follow.
pub(super) struct FlatFunction {
    pub entry: u32,
    pub registers: usize,
    pub layout: SlotLayout,
    /// The slots, in the order of the layout.
    pub slots: Vec<Local>,
}

pub(super) struct Program<'a> {
    pub module: &'a Module,
    pub globals: GlobalLayout,
    pub functions: PrimaryMap<FunctionId, FlatFunction>,
    pub blocks: Vec<FlatBlock>,
    pub steps: Vec<Step>,
    /// The instruction that each step is part of, for messages.
    pub origins: Vec<(FunctionId, Option<Value>)>,
    pub constants: Vec<u64>,
    pub lists: Vec<Register>,
}

impl Program<'_> {
    #[inline]
    pub fn list(&self, list: List) -> &[Register] {
        &self.lists[list.start as usize..list.end as usize]
    }
}
