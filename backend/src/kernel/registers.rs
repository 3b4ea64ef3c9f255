//! The registers of x86-64, the virtual ones that stand in for them, and the calling convention.

use cranelift_entity::entity_impl;

/// A register. The first 32 are the machine's own, and any number of *virtual* ones follow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Register(u32);
entity_impl!(Register, "register");

/// A kind of register. A value can move between the two, but an instruction asks for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// For integers, `bool` and pointers.
    General,
    /// For vectors, and for single floats in the first lane.
    Vector,
}

pub(super) const RAX: Register = Register(0);
pub(super) const RCX: Register = Register(1);
pub(super) const RDX: Register = Register(2);
pub(super) const RSP: Register = Register(4);
pub(super) const RSI: Register = Register(6);
pub(super) const RDI: Register = Register(7);

pub(super) const PER_CLASS: u32 = 16;
pub(super) const PHYSICAL_COUNT: u32 = 2 * PER_CLASS;

const GENERAL_NAMES: [&str; 8] = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"];

/// The order in which they are handed out. Those that need no saving come first.
const GENERAL_ORDER: [u32; 15] = [0, 1, 2, 6, 7, 8, 9, 10, 11, 3, 5, 12, 13, 14, 15];

/// The System V ABI passes the first integers in `rdi`, `rsi`, `rdx`, `rcx`, `r8` and `r9`, the first
/// floats in `xmm0` to `xmm7`, and all further arguments on the stack.
const GENERAL_ARGUMENTS: [u32; 6] = [7, 6, 2, 1, 8, 9];
const VECTOR_ARGUMENTS: u32 = 8;

impl Register {
    pub fn is_physical(self) -> bool {
        self.0 < PHYSICAL_COUNT
    }

    /// What the encoding calls a physical register, within its class.
    pub fn number(self) -> u8 {
        debug_assert!(self.is_physical(), "{self} was never allocated");
        (self.0 % PER_CLASS) as u8
    }

    /// The class of a physical register.
    pub fn class(self) -> Class {
        if self.0 < PER_CLASS { Class::General } else { Class::Vector }
    }

    /// The name of a physical register, at its full width.
    pub fn name(self) -> String {
        match (self.class(), self.number()) {
            (Class::General, number @ ..8) => GENERAL_NAMES[usize::from(number)].into(),
            (Class::General, number) => format!("r{number}"),
            (Class::Vector, number) => format!("ymm{number}"),
        }
    }

    /// Whether a function must leave the register as it found it.
    pub fn is_callee_saved(self) -> bool {
        matches!(self.0, 3 | 5 | 12..=15)
    }
}

impl Class {
    /// The register with this number.
    pub fn register(self, number: u32) -> Register {
        Register(if self == Self::General { number } else { PER_CLASS + number })
    }

    /// The registers that values can be given: all but the stack pointer.
    pub fn allocatable(self) -> Vec<Register> {
        match self {
            Self::General => GENERAL_ORDER.map(Register).into(),
            Self::Vector => (0..PER_CLASS).map(|number| self.register(number)).collect(),
        }
    }

    /// The registers in which a call passes its first arguments of this class.
    pub fn arguments(self) -> Vec<Register> {
        match self {
            Self::General => GENERAL_ARGUMENTS.map(Register).into(),
            Self::Vector => (0..VECTOR_ARGUMENTS).map(|number| self.register(number)).collect(),
        }
    }

    /// The register in which a function returns its result.
    pub fn result(self) -> Register {
        self.register(0)
    }
}
