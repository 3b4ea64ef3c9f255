//! C's scalar types and the conversions among them, as on x86-64 Linux.

use std::fmt;

use loupec_ir::{Constant, Opcode, Scalar, Type, meaning};

/// A scalar type, or `void`. `char` is signed, and `long long` is `long`.
///
/// They are in order of conversion rank: where two meet, the later one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Primitive {
    Void,
    Bool,
    Char,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    Float,
    Double,
}

use Primitive::*;

impl Primitive {
    pub fn scalar(self) -> Scalar {
        match self {
            Void => Scalar::Void,
            Bool => Scalar::Bool,
            Char | UnsignedChar => Scalar::I8,
            Short | UnsignedShort => Scalar::I16,
            Int | UnsignedInt => Scalar::I32,
            Long | UnsignedLong => Scalar::I64,
            Float => Scalar::F32,
            Double => Scalar::F64,
        }
    }

    pub fn ir(self) -> Type {
        self.scalar().into()
    }

    pub fn bytes(self) -> u64 {
        self.scalar().bytes().into()
    }

    pub fn is_float(self) -> bool {
        self >= Float
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Bool | UnsignedChar | UnsignedShort | UnsignedInt | UnsignedLong)
    }

    /// The integer promotion: what is narrower than `int` is computed as `int`.
    pub fn promoted(self) -> Self {
        self.max(Int)
    }

    /// The usual arithmetic conversions: the type in which an operation on both is done.
    pub fn common(self, other: Self) -> Self {
        self.promoted().max(other)
    }

    /// The one of three operations that suits this type.
    pub fn choose(self, [signed, unsigned, float]: [Opcode; 3]) -> Opcode {
        match self {
            _ if self.is_float() => float,
            _ if self.is_unsigned() => unsigned,
            _ => signed,
        }
    }

    /// How a value of this type becomes one of type `target`.
    pub fn conversion(self, target: Self) -> Conversion {
        use Opcode::*;
        let narrows = target.scalar().bits() < self.scalar().bits();
        Conversion::By(match self {
            _ if self.scalar() == target.scalar() => return Conversion::Nothing,
            _ if target == Bool => {
                return Conversion::AgainstZero(self.choose([NotEqual, NotEqual, FloatNotEqual]));
            }
            Bool if target.is_float() => return Conversion::ByWayOfInt,
            Float => target.choose([FloatToSigned, FloatToUnsigned, FloatWiden]),
            Double => target.choose([FloatToSigned, FloatToUnsigned, FloatNarrow]),
            _ if target.is_float() && self.is_unsigned() => UnsignedToFloat,
            _ if target.is_float() => SignedToFloat,
            _ if narrows => Truncate,
            _ if self.is_unsigned() => ZeroExtend,
            _ => SignExtend,
        })
    }

    /// A constant of this type, converted to `target`.
    pub fn convert(self, value: Constant, target: Self) -> Constant {
        let (from, bits) = (self.scalar(), value.bits());
        let bits = match self.conversion(target) {
            Conversion::Nothing => bits,
            Conversion::By(opcode) => meaning::convert(opcode, from, target.scalar(), bits),
            Conversion::AgainstZero(opcode) => meaning::compare(opcode, from, bits, 0).into(),
            Conversion::ByWayOfInt => return Int.convert(self.convert(value, Int), target),
        };
        Constant::from_bits(target.ir(), bits)
    }
}

/// The code that converts between two types.
pub(crate) enum Conversion {
    /// None: the bits stay as they are.
    Nothing,
    /// This instruction.
    By(Opcode),
    /// This comparison with zero.
    AgainstZero(Opcode),
    /// A conversion to `int`, and another from there.
    ByWayOfInt,
}

impl fmt::Display for Primitive {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Void => "void",
            Bool => "bool",
            Char => "char",
            UnsignedChar => "unsigned char",
            Short => "short",
            UnsignedShort => "unsigned short",
            Int => "int",
            UnsignedInt => "unsigned int",
            Long => "long",
            UnsignedLong => "unsigned long",
            Float => "float",
            Double => "double",
        })
    }
}
