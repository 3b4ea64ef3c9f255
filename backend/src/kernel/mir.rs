//! The machine IR: x86-64 instructions, over virtual registers until those are allocated.
//!
//! It is close to SSA. Blocks keep their parameters, and all writes of a virtual register lie in one
//! block. But there may be several, since a two-address instruction overwrites its first operand.
//! Only a `jmp` passes arguments, so there is always a place for the moves that they turn into.

use cranelift_entity::{PrimaryMap, entity_impl};
use loupec_ir::Value;
use smallvec::SmallVec;

use super::operations::{Condition, Field, Operation, Role};
use super::registers::{Class, PHYSICAL_COUNT, RSP, Register};
use crate::origin::Origin;

/// The size of a vector register, and of each entry of the pool of constants.
pub(super) const VECTOR_BYTES: u32 = 32;
pub(super) const WORD_BYTES: u32 = 8;

/// A block of a [`Code`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Label(u32);
entity_impl!(Label, "label");

/// Something outside the kernel, whose address the linker fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum External {
    Globals,
    Deadline,
    CheckFailed,
    TimeIsUp,
    Unreachable,
}

/// `[base + index * scale + displacement]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    /// Without one, the displacement counts from the start of the pool of constants.
    pub base: Option<Register>,
    pub index: Option<Register>,
    pub scale: u8,
    pub displacement: i32,
}

impl Address {
    pub fn new(base: Register, displacement: i32) -> Self {
        Self { base: Some(base), index: None, scale: 1, displacement }
    }

    pub fn plus(self, bytes: u32) -> Self {
        Self { displacement: self.displacement + bytes as i32, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    Register(Register),
    Memory(Address),
    Immediate(i64),
    External(External),
    Label(Label),
    Condition(Condition),
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl Operand {
    pub fn register(self) -> Option<Register> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Instruction {
    pub operation: Operation,
    /// The width at which it works: 32 or 64 in general registers, and 128 or 256 in vector ones.
    pub bits: u32,
    pub operands: SmallVec<[Operand; 3]>,
    pub origin: Option<Origin>,
}

/// One mention of a register by an instruction.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub register: Register,
    pub role: Role,
    pub field: Field,
}

impl Instruction {
    pub fn new(operation: Operation, bits: u32, operands: &[Operand]) -> Self {
        Self { operation, bits, operands: operands.into(), origin: None }
    }

    /// The registers that it mentions, other than the stack pointer.
    pub fn references(&self) -> impl Iterator<Item = Reference> + '_ {
        let of_operand = |(position, operand): (usize, &Operand)| {
            let (field, role) = self.operation.operand(position);
            let in_address = |register| Reference { register, role: Role::Read, field: Field::Reg };
            match *operand {
                Operand::Register(register) => [Some(Reference { register, role, field }), None],
                Operand::Memory(at) => [at.base.map(in_address), at.index.map(in_address)],
                _ => [None, None],
            }
        };
        let all = self.operands.iter().enumerate().flat_map(of_operand).flatten();
        all.filter(|reference| reference.register != RSP)
    }

    /// Replaces each register, given its role. One in an address must become a register again.
    pub fn replace_registers(&mut self, mut replace: impl FnMut(Register, Role) -> Operand) {
        for (position, operand) in self.operands.iter_mut().enumerate() {
            match operand {
                Operand::Register(register) => {
                    *operand = replace(*register, self.operation.operand(position).1)
                }
                Operand::Memory(Address { base, index, .. }) => {
                    for register in base.iter_mut().chain(index) {
                        let place = replace(*register, Role::Read);
                        *register = place.register().expect("addresses need registers");
                    }
                }
                _ => {}
            }
        }
    }

    /// The block that it may jump to.
    pub fn target(&self) -> Option<Label> {
        if let Some(&Operand::Label(label)) = self.operands.first() { Some(label) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    /// The block of the IR that it is, or else the two of the edge that it lies on.
    pub source: Option<loupec_ir::Block>,
    pub edge_to: Option<loupec_ir::Block>,
    pub parameters: Vec<Register>,
    /// The last leaves the block.
    pub instructions: Vec<Instruction>,
    /// How often it is guessed to run, for each call.
    pub frequency: u64,
    pub is_loop_header: bool,
    /// Whether it lies in a loop that has no other inside, and whether that is only a fallback.
    pub is_innermost: bool,
    pub is_fallback: bool,
}

impl Block {
    pub fn successors(&self) -> impl Iterator<Item = Label> + '_ {
        self.instructions.iter().rev().map_while(Instruction::target)
    }
}

/// What a register holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contents {
    pub class: Class,
    /// How much of the register a move must carry: 64, 128 or 256 bits.
    pub bits: u32,
    /// The value of the IR, and which part of it this is if it takes several registers.
    pub value: Option<(Value, Option<u8>)>,
    /// The constant, if that is all that it ever holds. It can then be made again and not stored.
    pub constant: Option<Operand>,
}

impl Contents {
    pub const GENERAL: Self = Self { class: Class::General, bits: 64, value: None, constant: None };

    pub fn vector(bits: u32) -> Self {
        Self { class: Class::Vector, bits, ..Self::GENERAL }
    }
}

/// A function's stack frame, which is aligned as a vector is. Its first word is the address of the
/// arguments that the caller has put on the stack.
#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    /// Zero if the function needs no frame.
    pub bytes: u32,
}

impl Frame {
    pub fn first_word(&mut self) -> Address {
        self.bytes = self.bytes.max(WORD_BYTES);
        Address::new(RSP, 0)
    }

    pub fn reserve(&mut self, bytes: u32) -> Address {
        let alignment = if bytes >= VECTOR_BYTES { VECTOR_BYTES } else { WORD_BYTES };
        let start = self.bytes.max(WORD_BYTES).next_multiple_of(alignment);
        self.bytes = start + bytes;
        Address::new(RSP, start as i32)
    }
}

/// One function.
#[derive(Clone, Debug)]
pub(super) struct Code {
    /// In the order of the layout, the entry first.
    pub blocks: PrimaryMap<Label, Block>,
    pub registers: PrimaryMap<Register, Contents>,
    pub frame: Frame,
    pub pool: Vec<[u8; VECTOR_BYTES as usize]>,
}

impl Code {
    pub fn new() -> Self {
        let contents = |number| match Register::from_u32(number).class() {
            Class::General => Contents::GENERAL,
            Class::Vector => Contents::vector(128),
        };
        let registers = (0..PHYSICAL_COUNT).map(contents).collect();
        Self { blocks: PrimaryMap::new(), registers, frame: Frame::default(), pool: Vec::new() }
    }

    /// The place of these bytes in the pool of constants.
    pub fn pooled(&mut self, bytes: [u8; VECTOR_BYTES as usize]) -> Operand {
        let position = self.pool.iter().position(|&known| known == bytes).unwrap_or_else(|| {
            self.pool.push(bytes);
            self.pool.len() - 1
        });
        let displacement = (position as u32 * VECTOR_BYTES) as i32;
        Operand::Memory(Address { base: None, index: None, scale: 1, displacement })
    }

    /// Every instruction with its block, in the order that gives them their numbers.
    pub fn instructions(&self) -> impl Iterator<Item = (&Block, &Instruction)> {
        self.blocks.values().flat_map(|block| block.instructions.iter().map(move |it| (block, it)))
    }
}
