//! Values that are known at compile time.

use std::fmt;

use crate::meaning::{float_bits, float_value, sign_extend};
use crate::{Scalar, Type};

/// A number of some type. With a vector type, it stands for that number in every lane.
///
/// Constants are equal when their bits are, so `0.0` is not `-0.0` and a NaN equals itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constant {
    ty: Type,
    bits: u64,
}

impl Constant {
    /// The constant with the low bits of `bits`.
    pub fn from_bits(ty: Type, bits: u64) -> Self {
        Self { ty, bits: bits & ty.scalar.mask() }
    }

    /// The integer `value`, wrapped to the type's width.
    pub fn integer(ty: Type, value: i64) -> Self {
        Self::from_bits(ty, value as u64)
    }

    /// The number `value`, rounded to the type's precision.
    pub fn float(ty: Type, value: f64) -> Self {
        Self::from_bits(ty, float_bits(ty.scalar, value))
    }

    /// `true` or `false`.
    pub fn boolean(value: bool) -> Self {
        Self::from_bits(Type::BOOL, value.into())
    }

    /// All bits clear: `0`, `0.0` or `false`.
    pub fn zero(ty: Type) -> Self {
        Self::from_bits(ty, 0)
    }

    /// The constant's type.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// One lane's bits, zero-extended: an integer's value when read as unsigned.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// An integer's value when read as signed.
    pub fn signed(self) -> i64 {
        sign_extend(self.ty.scalar, self.bits)
    }

    /// A floating-point constant's value.
    pub fn as_float(self) -> f64 {
        float_value(self.ty.scalar, self.bits)
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty.scalar {
            Scalar::Bool => write!(formatter, "{}", self.bits != 0),
            Scalar::Pointer => formatter.write_str("null"),
            // No operation reveals a NaN's sign or payload.
            Scalar::F32 | Scalar::F64 if self.as_float().is_nan() => formatter.write_str("nan"),
            // `{:?}` gives the shortest digits that read back as the same number.
            Scalar::F32 => write!(formatter, "{:?}", self.as_float() as f32),
            Scalar::F64 => write!(formatter, "{:?}", self.as_float()),
            _ => write!(formatter, "{}", self.signed()),
        }
    }
}
