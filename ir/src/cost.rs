//! The cost table: what each operation takes, in cycles.
//!
//! The figures are round latencies for a recent x86-64 core, with memory in the first-level cache.
//! They are the same on every host, so that remarks and scores are too.

use crate::Opcode::{self, *};
use crate::{Scalar, Type};

impl Type {
    /// The width of the machine's vector registers, as far as the back end can use them.
    pub const REGISTER_BITS: u32 = 128;

    /// The number of machine registers that a value of this type takes.
    pub fn registers(self) -> u32 {
        (self.scalar.bytes() * 8 * u32::from(self.lanes)).div_ceil(Self::REGISTER_BITS).max(1)
    }
}

impl Opcode {
    /// The estimated cycles of this operation on values of type `ty`.
    pub fn cycles(self, ty: Type) -> u32 {
        let once = self.scalar_cycles(ty.scalar);
        if ty.is_vector() && !self.has_vector_form(ty.scalar) {
            // Each lane is taken out, computed and put back.
            (once + 2) * u32::from(ty.lanes)
        } else {
            once * ty.registers()
        }
    }

    /// Whether the machine can do this to a whole register of `scalar` lanes at once.
    pub fn has_vector_form(self, scalar: Scalar) -> bool {
        match self {
            SignedMultiplyHigh | UnsignedMultiplyHigh => scalar != Scalar::I64,
            LeadingZeros | Pack => false,
            _ => !self.is_division() && !self.is_library_call(),
        }
    }

    /// Whether the host's math library computes this.
    pub fn is_library_call(self) -> bool {
        matches!(self, Round | Exponential | Logarithm | Sine | Cosine | FloatRemainder | Power)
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
            Load => 4,
            Call(_) | Allocate(_) | Zero(_) => 10,
            Print | Scan | PutCharacter | GetCharacter => 50,
            Parallel(_) => 2000,
            Truncate | Address => 0,
            _ => 1,
        }
    }
}
