//! The cost table: what each operation takes, in cycles.
//!
//! The figures are round latencies for a recent x86-64 core, with memory in the first-level cache.
//! They are the same on every host, so that remarks and scores are too.

use crate::Opcode::{self, *};
use crate::{Function, Scalar, Type, Value};

/// The machine that the passes tune for. A back end runs their code whatever it has itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The width of a vector register.
    pub vector_bits: u32,
    /// How many of those there are.
    pub vector_registers: u32,
}

impl Target {
    /// What every x86-64 processor has.
    pub const BASELINE: Self = Self { vector_bits: 128, vector_registers: 16 };

    /// What a processor with AVX2 has.
    pub const AVX2: Self = Self { vector_bits: 256, vector_registers: 16 };

    /// The number of registers that a value of type `ty` takes.
    pub fn registers_for(self, ty: Type) -> u32 {
        (8 * ty.bytes()).div_ceil(self.vector_bits).max(1)
    }

    /// Whether an instruction has vectors that take fewer registers here than on the baseline.
    pub fn widens(self, function: &Function, instruction: Value) -> bool {
        let gains =
            |ty: Type| ty.is_vector() && self.registers_for(ty) < Self::BASELINE.registers_for(ty);
        gains(function.type_of(instruction)) || gains(function.written_type(instruction))
    }

    /// The estimated cycles of an operation on values of type `ty`.
    pub fn cycles(self, opcode: Opcode, ty: Type) -> u32 {
        let once = opcode.scalar_cycles(ty.scalar);
        if ty.is_vector() && !opcode.has_vector_form(ty.scalar) {
            // Each lane is taken out, computed and put back.
            (once + 2) * u32::from(ty.lanes)
        } else {
            once * self.registers_for(ty)
        }
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::BASELINE
    }
}

impl Type {
    /// The width of the default [`Target`]'s vector registers.
    #[deprecated = "use `Target::vector_bits`"]
    pub const REGISTER_BITS: u32 = Target::BASELINE.vector_bits;

    /// The number of the default [`Target`]'s registers that a value of this type takes.
    #[deprecated = "use `Target::registers_for`"]
    pub fn registers(self) -> u32 {
        Target::BASELINE.registers_for(self)
    }
}

impl Opcode {
    /// The estimated cycles of this operation on values of type `ty`, on the default [`Target`].
    pub fn cycles(self, ty: Type) -> u32 {
        Target::BASELINE.cycles(self, ty)
    }

    /// Whether the machine can do this to a whole register of `scalar` lanes at once.
    pub fn has_vector_form(self, scalar: Scalar) -> bool {
        match self {
            SignedMultiplyHigh | UnsignedMultiplyHigh => scalar != Scalar::I64,
            LeadingZeros | Pack | Gather => false,
            _ => !self.is_division() && !self.is_library_call(),
        }
    }

    /// Whether the host's math library computes this.
    pub fn is_library_call(self) -> bool {
        matches!(self, Round | Exponential | Logarithm | Sine | Cosine | FloatRemainder | Power)
            || (Tangent..=NextAfter).contains(&self)
    }

    fn scalar_cycles(self, scalar: Scalar) -> u32 {
        let is_wide = scalar.bits() == 64;
        match self {
            _ if self.is_division() && is_wide => 40,
            _ if self.is_division() => 25,
            _ if self.is_library_call() => 50,
            Multiply | SignedMultiplyHigh | UnsignedMultiplyHigh => 3,
            FloatAdd | FloatSubtract | FloatMultiply | FusedMultiplyAdd => 4,
            FloatMinimum | FloatMaximum | Floor | Ceiling | RoundTowardZero => 4,
            SignedToFloat | UnsignedToFloat | FloatToSigned | FloatToUnsigned => 4,
            FloatWiden | FloatNarrow => 4,
            FloatDivide if is_wide => 14,
            FloatDivide => 11,
            SquareRoot if is_wide => 18,
            SquareRoot => 12,
            Load | MaskedLoad | CompressedStore | Sum => 4,
            Shuffle | DotProducts | AbsoluteDifferences | Count => 3,
            Call(_) | Allocate(_) | Zero(_) => 10,
            Print | Scan | PutCharacter | GetCharacter | PrintTo | PrintInto | ScanFrom => 50,
            Flush | Clock | Reserve | Malloc(_) | Free => 50,
            Random | Seed | Argument => 10,
            Parallel(_) => 2000,
            Truncate | Address | LowHalf => 0,
            _ => 1,
        }
    }
}
