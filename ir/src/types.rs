//! Types. Integers have no sign: the operations do.

use std::fmt;

/// The type of one lane of a value, and of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// The type of an instruction that is there for its effect alone.
    Void,
    /// A truth value. In memory it is one byte that holds 0 or 1.
    Bool,
    /// An 8-bit integer.
    I8,
    /// A 16-bit integer.
    I16,
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// An IEEE 754 single-precision number.
    F32,
    /// An IEEE 754 double-precision number.
    F64,
    /// An address.
    Pointer,
    /// A string literal: a format, or a name for an error message.
    Text,
}

impl Scalar {
    /// Every scalar type.
    pub const ALL: [Self; 10] = {
        use Scalar::*;
        [Void, Bool, I8, I16, I32, I64, F32, F64, Pointer, Text]
    };

    /// The number of bits in a value.
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::Void => 0,
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::Pointer | Self::Text => 64,
        }
    }

    /// The number of bytes that a value takes in memory.
    #[inline]
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// Ones in the bits that a value uses.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits()).unwrap_or(0)
    }

    /// Whether this is `i8`, `i16`, `i32` or `i64`.
    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether this is `f32` or `f64`.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether this is a number or a truth value, of which vectors exist.
    pub fn is_element(self) -> bool {
        self == Self::Bool || self.is_integer() || self.is_float()
    }

    /// Whether memory can hold this type.
    pub fn is_storable(self) -> bool {
        self.is_element() || self == Self::Pointer
    }

    /// The type's name in the textual IR.
    pub fn name(self) -> &'static str {
        match self {
            Self::Void => "void",
            Self::Bool => "bool",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Pointer => "ptr",
            Self::Text => "text",
        }
    }
}

/// The type of a value: a scalar, or a vector of them.
///
/// A vector need not fit a machine register: the back end splits `f64x8` into as many as it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type {
    /// The type of each lane.
    pub scalar: Scalar,
    /// 1 for a scalar, otherwise a power of two up to [`Type::MAXIMUM_LANES`].
    pub lanes: u8,
}

impl Type {
    /// No value.
    pub const VOID: Self = Self::of(Scalar::Void);
    /// A truth value.
    pub const BOOL: Self = Self::of(Scalar::Bool);
    /// An 8-bit integer.
    pub const I8: Self = Self::of(Scalar::I8);
    /// A 16-bit integer.
    pub const I16: Self = Self::of(Scalar::I16);
    /// A 32-bit integer.
    pub const I32: Self = Self::of(Scalar::I32);
    /// A 64-bit integer, and the type of every subscript and extent.
    pub const I64: Self = Self::of(Scalar::I64);
    /// A single-precision number.
    pub const F32: Self = Self::of(Scalar::F32);
    /// A double-precision number.
    pub const F64: Self = Self::of(Scalar::F64);
    /// An address.
    pub const POINTER: Self = Self::of(Scalar::Pointer);
    /// A string literal.
    pub const TEXT: Self = Self::of(Scalar::Text);

    /// The most lanes that a vector can have.
    pub const MAXIMUM_LANES: u8 = 32;

    /// The type of a single `scalar`.
    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }

    /// Whether there is more than one lane.
    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    /// The number of bytes that all lanes take in memory.
    pub fn bytes(self) -> u32 {
        self.scalar.bytes() * u32::from(self.lanes)
    }

    /// The same lane type, `lanes` times.
    pub fn with_lanes(self, lanes: u8) -> Self {
        Self { lanes, ..self }
    }

    /// As many lanes, of another type.
    pub fn with_scalar(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::of(scalar)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            1 => write!(formatter, "{}", self.scalar),
            lanes => write!(formatter, "{}x{lanes}", self.scalar),
        }
    }
}
