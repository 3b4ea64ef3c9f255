//! The operations, and what a pass may do with each.

use crate::format::Direction;
use crate::{FunctionId, Scalar, Type};

/// The operands and result that a family of opcodes shares.
///
/// The first six work lane by lane on vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// One operand, of the result's type.
    Unary,
    /// Two operands, of the result's type.
    Binary,
    /// Three operands, of the result's type.
    Ternary,
    /// Two operands of one type, and a `bool` result.
    Compare,
    /// One operand, of another type than the result.
    Convert,
    /// A `bool` for each lane, and two operands of the result's type.
    Select,
    /// Builds or takes apart a vector.
    Shuffle,
    /// Reads, writes, addresses or reserves memory.
    Memory,
    /// Stops the program with a run-time error, or does nothing.
    Check,
    /// Runs another function.
    Call,
    /// Talks to the world outside the program, or to the heap. These keep their order.
    InputOutput,
}

macro_rules! opcodes {
    ($($shape:ident { $($(#[$doc:meta])+ $variant:ident = $mnemonic:literal,)+ })+) => {
        /// What an instruction does. [`meaning`](crate::meaning) has the exact definitions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Opcode {
            $($($(#[$doc])+ $variant,)+)+
            /// The address that an [`Access`](crate::Access) to elements of this type would use.
            Element(Scalar),
            /// `(pointer, count)`: sets `count` elements of this type to zero.
            Zero(Scalar),
            /// `(count)`: the address of `count` new, zeroed elements of this type on the stack of
            /// arrays, until a `release` or the function's return. A count that is too large, read
            /// as unsigned, is a run-time error.
            Allocate(Scalar),
            /// `(arguments...)`: calls the function.
            Call(FunctionId),
            /// `(count, arguments...)`: calls the function with `(task, arguments...)` for each
            /// `i64` task in `0..count`, in any order and on any threads, and waits for them all.
            Parallel(FunctionId),
            /// `(count, lock)`: the address of `count` new, zeroed elements of this type on the heap,
            /// until the lock is freed. It is `null` if the lock's key is 0.
            Malloc(Scalar),
        }

        impl Opcode {
            /// Every opcode that carries no type or function of its own.
            pub const PLAIN: &[Self] = &[$($(Self::$variant,)+)+];

            /// The opcode's name in the textual IR.
            pub fn mnemonic(self) -> &'static str {
                match self {
                    $($(Self::$variant => $mnemonic,)+)+
                    Self::Element(_) => "element",
                    Self::Zero(_) => "zero",
                    Self::Allocate(_) => "allocate",
                    Self::Call(_) => "call",
                    Self::Parallel(_) => "parallel",
                    Self::Malloc(_) => "malloc",
                }
            }

            /// The opcode's family.
            #[inline]
            pub fn shape(self) -> Shape {
                match self {
                    $($(Self::$variant)|+ => Shape::$shape,)+
                    Self::Element(_) | Self::Zero(_) | Self::Allocate(_) => Shape::Memory,
                    Self::Call(_) | Self::Parallel(_) => Shape::Call,
                    Self::Malloc(_) => Shape::InputOutput,
                }
            }
        }
    };
}

opcodes! {
    Unary {
        /// `-x`, wrapping.
        Negate = "neg",
        /// `~x`, or `!x` on a `bool`.
        Not = "not",
        /// `abs(x)`, wrapping.
        Absolute = "abs",
        /// The number of zero bits above the highest one.
        LeadingZeros = "clz",
        /// `-x`.
        FloatNegate = "fneg",
        /// `fabs(x)`.
        FloatAbsolute = "fabs",
        /// `sqrt(x)`.
        SquareRoot = "sqrt",
        /// `floor(x)`.
        Floor = "floor",
        /// `ceil(x)`.
        Ceiling = "ceil",
        /// `trunc(x)`.
        RoundTowardZero = "ftrunc",
        /// `round(x)`: halves go away from zero.
        Round = "round",
        /// `exp(x)`.
        Exponential = "exp",
        /// `log(x)`.
        Logarithm = "log",
        /// `sin(x)`.
        Sine = "sin",
        /// `cos(x)`.
        Cosine = "cos",
    }
    Binary {
        /// `x + y`, wrapping.
        Add = "add",
        /// `x - y`, wrapping.
        Subtract = "sub",
        /// `x * y`, wrapping.
        Multiply = "mul",
        /// The upper half of the signed product.
        SignedMultiplyHigh = "smulh",
        /// The upper half of the unsigned product.
        UnsignedMultiplyHigh = "umulh",
        /// `x / y`, toward zero and wrapping. As in every integer division, `y` must not be zero.
        SignedDivide = "sdiv",
        /// `x / y`.
        UnsignedDivide = "udiv",
        /// `x % y`, with the sign of `x`.
        SignedRemainder = "srem",
        /// `x % y`.
        UnsignedRemainder = "urem",
        /// `x & y`, on integers or `bool`.
        And = "and",
        /// `x | y`, on integers or `bool`.
        Or = "or",
        /// `x ^ y`, on integers or `bool`.
        Xor = "xor",
        /// `x << y`. As in every shift, `y` is taken modulo the width.
        ShiftLeft = "shl",
        /// `x >> y`, filling with the sign.
        SignedShiftRight = "sshr",
        /// `x >> y`, filling with zeros.
        UnsignedShiftRight = "ushr",
        /// The lesser, as signed.
        SignedMinimum = "smin",
        /// The greater, as signed.
        SignedMaximum = "smax",
        /// The lesser, as unsigned.
        UnsignedMinimum = "umin",
        /// The greater, as unsigned.
        UnsignedMaximum = "umax",
        /// `x + y`.
        FloatAdd = "fadd",
        /// `x - y`.
        FloatSubtract = "fsub",
        /// `x * y`.
        FloatMultiply = "fmul",
        /// `x / y`.
        FloatDivide = "fdiv",
        /// `fmod(x, y)`.
        FloatRemainder = "fmod",
        /// `fmin(x, y)`, which ignores a NaN.
        FloatMinimum = "fmin",
        /// `fmax(x, y)`, which ignores a NaN.
        FloatMaximum = "fmax",
        /// `pow(x, y)`.
        Power = "pow",
    }
    Ternary {
        /// `x * y + z`, rounded once.
        FusedMultiplyAdd = "fma",
    }
    Compare {
        /// `x == y`, on integers or `bool`.
        Equal = "eq",
        /// `x != y`, on integers or `bool`.
        NotEqual = "ne",
        /// `x < y`, as signed.
        SignedLess = "slt",
        /// `x <= y`, as signed.
        SignedLessOrEqual = "sle",
        /// `x > y`, as signed.
        SignedGreater = "sgt",
        /// `x >= y`, as signed.
        SignedGreaterOrEqual = "sge",
        /// `x < y`, as unsigned.
        UnsignedLess = "ult",
        /// `x <= y`, as unsigned.
        UnsignedLessOrEqual = "ule",
        /// `x > y`, as unsigned.
        UnsignedGreater = "ugt",
        /// `x >= y`, as unsigned.
        UnsignedGreaterOrEqual = "uge",
        /// `x == y`.
        FloatEqual = "feq",
        /// `x != y`, the one comparison that a NaN makes true.
        FloatNotEqual = "fne",
        /// `x < y`.
        FloatLess = "flt",
        /// `x <= y`.
        FloatLessOrEqual = "fle",
        /// `x > y`.
        FloatGreater = "fgt",
        /// `x >= y`.
        FloatGreaterOrEqual = "fge",
    }
    Convert {
        /// An integer to a wider one, keeping its signed value.
        SignExtend = "sext",
        /// An integer or `bool` to a wider integer, keeping its unsigned value.
        ZeroExtend = "zext",
        /// An integer to a narrower one.
        Truncate = "trunc",
        /// A signed integer to the nearest float.
        SignedToFloat = "stof",
        /// An unsigned integer to the nearest float.
        UnsignedToFloat = "utof",
        /// A float to a signed integer: toward zero, saturating, and 0 for NaN.
        FloatToSigned = "ftos",
        /// A float to an unsigned integer: toward zero, saturating, and 0 for NaN.
        FloatToUnsigned = "ftou",
        /// `f32` to `f64`.
        FloatWiden = "fwiden",
        /// `f64` to the nearest `f32`.
        FloatNarrow = "fnarrow",
        /// A pointer's address in bytes as an `i64`, for testing whether arrays overlap.
        Address = "address",
    }
    Select {
        /// `(condition, x, y)`: `condition ? x : y`, with both already computed.
        Select = "select",
    }
    Shuffle {
        /// `(x)`: the vector with `x` in every lane.
        Splat = "splat",
        /// `(x0, x1, ...)`: the vector with these lanes.
        Pack = "pack",
        /// `(vector, lane)`: one lane, chosen by an `i64` constant.
        Extract = "extract",
        /// `(vector)`: the lanes in the opposite order.
        Reverse = "reverse",
    }
    Memory {
        /// Reads the element at an [`Access`](crate::Access), or a vector that starts there.
        Load = "load",
        /// `(value, access...)`: writes the element, or a vector that starts there.
        Store = "store",
        /// `(pointer)`: frees what an `allocate` of this call returned, and all that was allocated
        /// since.
        Release = "release",
    }
    Check {
        /// `(index, low, high, name)`: a subscript lies in `low..high`, where `low <= high`.
        CheckBounds = "check.bounds",
        /// `(index, low, high, name)`: the subscript of `&a[i]` lies in `low..=high`.
        CheckAddress = "check.address",
        /// `(divisor, dividend)`: the divisor is not zero. The dividend is for the message, which
        /// shows it as unsigned if the check has [`Flags::unsigned`].
        CheckDivisor = "check.divisor",
        /// `(extent, name)`: an array's `i64` extent is not negative.
        CheckExtent = "check.extent",
        /// `(condition, source text)`: an `assert` holds.
        CheckAssert = "check.assert",
        /// `(condition, source text)`: an `assume` holds.
        CheckAssume = "check.assume",
        /// `(ignored, function name)`: control has reached the end of a function that should
        /// return a value, and the `bool` says that the caller ignores it.
        CheckReturn = "check.return",
    }
    InputOutput {
        /// `(format, arguments...)`: `printf`, with its `i32` result.
        Print = "printf",
        /// `(format, pointers...)`: `scanf`, with its `i32` result.
        Scan = "scanf",
        /// `(character)`: `putchar`, from `i32` to `i32`.
        PutCharacter = "putchar",
        /// `()`: `getchar`, with its `i32` result.
        GetCharacter = "getchar",
        /// `(status)`: ends the program with an `i32` status.
        Exit = "exit",
        /// `()`: starts the stopwatch.
        StartTimer = "timer.start",
        /// `()`: reports the stopwatch's time on standard error.
        StopTimer = "timer.stop",
    }
    Shuffle {
        /// `(vector)`: the first half of four or more lanes.
        LowHalf = "low",
        /// `(vector)`: the second half.
        HighHalf = "high",
    }
    Memory {
        /// `(pointer, mask)`: reads the lanes where the mask is true. The others are zero, and need
        /// not exist in memory.
        MaskedLoad = "load.masked",
        /// `(value, pointer, mask)`: writes the lanes where the mask is true.
        MaskedStore = "store.masked",
        /// `(pointer, indices)`: reads for each lane the element that is its `i64` index past the
        /// pointer.
        Gather = "gather",
        /// `(value, pointer, mask)`: writes the lanes where the mask is true side by side, and
        /// nothing after them.
        CompressedStore = "store.compressed",
    }
    Shuffle {
        /// `(vectors..., lanes...)`: for each lane, an `i64` constant chooses one of the lanes of the
        /// vectors, laid end to end.
        Shuffle = "shuffle",
        /// `(mask)`: whether any lane is true.
        Any = "any",
        /// `(mask)`: the `i64` number of lanes that are true.
        Count = "count",
        /// `(vector)`: the wrapping sum of its integer lanes.
        Sum = "sum",
        /// `(x, y)`: for each two neighbouring `i16` lanes, the wrapping `i32` sum of their signed products.
        DotProducts = "dot",
        /// `(x, y)`: for each eight `i8` lanes, the `i64` sum of their unsigned absolute differences.
        AbsoluteDifferences = "sad",
    }
    Binary {
        /// `x + y`, or the nearest signed number that fits. These five take vectors of `i8` or `i16`.
        SignedSaturatingAdd = "sadd.sat",
        /// `x + y`, or the nearest unsigned number that fits.
        UnsignedSaturatingAdd = "uadd.sat",
        /// `x - y`, or the nearest signed number that fits.
        SignedSaturatingSubtract = "ssub.sat",
        /// `x - y`, or the nearest unsigned number that fits.
        UnsignedSaturatingSubtract = "usub.sat",
        /// `(x + y + 1) / 2`, as unsigned and without wrapping.
        UnsignedAverage = "uavg",
    }
    Unary {
        /// `tan(x)`.
        Tangent = "tan",
        /// `asin(x)`.
        ArcSine = "asin",
        /// `acos(x)`.
        ArcCosine = "acos",
        /// `atan(x)`.
        ArcTangent = "atan",
        /// `sinh(x)`.
        HyperbolicSine = "sinh",
        /// `cosh(x)`.
        HyperbolicCosine = "cosh",
        /// `tanh(x)`.
        HyperbolicTangent = "tanh",
        /// `asinh(x)`.
        InverseHyperbolicSine = "asinh",
        /// `acosh(x)`.
        InverseHyperbolicCosine = "acosh",
        /// `atanh(x)`.
        InverseHyperbolicTangent = "atanh",
        /// `exp2(x)`.
        BinaryExponential = "exp2",
        /// `expm1(x)`.
        ExponentialMinusOne = "expm1",
        /// `log2(x)`.
        BinaryLogarithm = "log2",
        /// `log10(x)`.
        DecimalLogarithm = "log10",
        /// `log1p(x)`.
        LogarithmOfOnePlus = "log1p",
        /// `cbrt(x)`.
        CubeRoot = "cbrt",
        /// `erf(x)`.
        ErrorFunction = "erf",
        /// `erfc(x)`.
        ComplementaryErrorFunction = "erfc",
        /// `tgamma(x)`.
        Gamma = "tgamma",
        /// `lgamma(x)`.
        LogarithmOfGamma = "lgamma",
        /// `rint(x)`: halves go to the even neighbour.
        RoundToEven = "rint",
        /// `logb(x)`.
        Exponent = "logb",
    }
    Binary {
        /// `atan2(x, y)`.
        Angle = "atan2",
        /// `hypot(x, y)`.
        Hypotenuse = "hypot",
        /// `remainder(x, y)`.
        NearestRemainder = "remainder",
        /// `ldexp(x, y)`, with the exponent as a float.
        Scale = "ldexp",
        /// `nextafter(x, y)`.
        NextAfter = "nextafter",
    }
    Check {
        /// `(condition, message)`: what a function of the library demands holds.
        CheckUse = "check.use",
    }
    InputOutput {
        /// `(stream, format, arguments...)`: `fprintf`, where 1 is standard output and 2 standard error.
        PrintTo = "fprintf",
        /// `(pointer, room, size, format, arguments...)`: `snprintf`, into an array that has `room`
        /// characters from the pointer on.
        PrintInto = "snprintf",
        /// `(pointer, room, format, pointers...)`: `sscanf`.
        ScanFrom = "sscanf",
        /// `()`: flushes standard output.
        Flush = "fflush",
        /// `(is calendar)`: the `i64` nanoseconds since the run began or, if the `bool` is true, since 1970.
        Clock = "clock",
        /// `()`: `rand`, with its `i32` result.
        Random = "rand",
        /// `(seed)`: `srand`, of an `i32`.
        Seed = "srand",
        /// `(position)`: as an `i32`, a byte of the program's arguments, which lie end to end with a zero
        /// after each; or -1 past the last.
        Argument = "argument",
        /// `(x)`: `x`, of which no pass may know anything. Each access to a `volatile` variable has one.
        Volatile = "volatile",
        /// `(bytes)`: the address of a new *lock*, for blocks of that many bytes in all. It is an `i64`
        /// that holds a *key* which no other has had, or 0 if the bytes do not fit.
        Reserve = "reserve",
        /// `(lock, pointer)`: frees the lock's blocks, and takes its key away. The lock can still be read.
        /// It is a run-time error unless the pointer is its first block, or `null` if it has none.
        Free = "free",
    }
}

impl Opcode {
    /// Whether each lane of the result is a function of that lane of the operands.
    pub fn is_lanewise(self) -> bool {
        use Shape::*;
        matches!(self.shape(), Unary | Binary | Ternary | Compare | Convert | Select)
    }

    /// Whether the result depends on the operands alone, and nothing else happens.
    ///
    /// A pure division still must not move above the check on its divisor: see
    /// [`Function::is_speculatable`](crate::Function::is_speculatable).
    pub fn is_pure(self) -> bool {
        self.is_lanewise() || self.shape() == Shape::Shuffle || matches!(self, Self::Element(_))
    }

    /// Whether the instruction must run even if nothing uses its result.
    pub fn has_effect(self) -> bool {
        !self.is_pure() && self != Self::Load
    }

    /// Whether machine code does this by calling another function, its own or the run time's.
    pub fn needs_call(self) -> bool {
        matches!(self.shape(), Shape::Call | Shape::InputOutput)
            || matches!(self, Self::Allocate(_) | Self::Release)
            || self.is_library_call()
    }

    /// Whether this writes its first operand, or some of its lanes, through its second.
    pub fn is_store(self) -> bool {
        matches!(self, Self::Store | Self::MaskedStore | Self::CompressedStore)
    }

    /// The type of the result, if this takes apart a vector of type `ty` and yields another type.
    pub(crate) fn type_taken_from(self, ty: Type) -> Option<Type> {
        Some(match self {
            Self::Extract | Self::Sum | Self::Any => ty.with_lanes(1),
            Self::Count => Type::I64,
            Self::LowHalf | Self::HighHalf => ty.with_lanes(ty.lanes.div_ceil(2)),
            Self::DotProducts => Type::I32.with_lanes(ty.lanes.div_ceil(2)),
            Self::AbsoluteDifferences => Type::I64.with_lanes(ty.lanes.div_ceil(8)),
            _ => return None,
        })
    }

    /// The type of the result, if no other can be written after the mnemonic.
    pub(crate) fn fixed_result(self) -> Option<Type> {
        use Opcode::*;
        Some(match self {
            Element(_) | Allocate(_) | Malloc(_) | Reserve => Type::POINTER,
            PutCharacter | GetCharacter | Random | Argument => Type::I32,
            Clock => Type::I64,
            _ => self.format().map(|_| Type::I32)?,
        })
    }

    /// For `printf`, `scanf` and their kin, the position of the format among the operands.
    pub fn format(self) -> Option<(usize, Direction)> {
        Some(match self {
            Self::Print => (0, Direction::Output),
            Self::PrintTo => (1, Direction::Output),
            Self::PrintInto => (3, Direction::Output),
            Self::Scan => (0, Direction::Input),
            Self::ScanFrom => (2, Direction::Input),
            _ => return None,
        })
    }

    /// Whether this is an integer `/` or `%`.
    pub fn is_division(self) -> bool {
        use Opcode::*;
        matches!(self, SignedDivide | UnsignedDivide | SignedRemainder | UnsignedRemainder)
    }

    /// Whether the operands, and not merely the result, of this arithmetic or comparison are floats.
    pub fn takes_floats(self) -> bool {
        use Opcode::*;
        let within = |first, last| (first..=last).contains(&self);
        within(FloatNegate, Cosine)
            || within(FloatAdd, FusedMultiplyAdd)
            || within(FloatEqual, FloatGreaterOrEqual)
            || within(FloatToSigned, FloatNarrow)
            || within(Tangent, NextAfter)
    }

    /// The opcode that gives the same result from the two operands exchanged.
    pub fn swapped(self) -> Option<Self> {
        use Opcode::*;
        match self {
            Add | Multiply | SignedMultiplyHigh | UnsignedMultiplyHigh | And | Or | Xor
            | SignedMinimum | SignedMaximum | UnsignedMinimum | UnsignedMaximum | FloatAdd
            | FloatMultiply | Equal | NotEqual | FloatEqual | FloatNotEqual => Some(self),
            _ => self.partner(&[
                (SignedLess, SignedGreater),
                (SignedLessOrEqual, SignedGreaterOrEqual),
                (UnsignedLess, UnsignedGreater),
                (UnsignedLessOrEqual, UnsignedGreaterOrEqual),
                (FloatLess, FloatGreater),
                (FloatLessOrEqual, FloatGreaterOrEqual),
            ]),
        }
    }

    /// Whether the two operands may be exchanged.
    pub fn is_commutative(self) -> bool {
        self.swapped() == Some(self)
    }

    /// The comparison that is true exactly when this one is false. Because of NaN, an ordering of
    /// floats has none.
    pub fn negated(self) -> Option<Self> {
        use Opcode::*;
        self.partner(&[
            (Equal, NotEqual),
            (SignedLess, SignedGreaterOrEqual),
            (SignedGreater, SignedLessOrEqual),
            (UnsignedLess, UnsignedGreaterOrEqual),
            (UnsignedGreater, UnsignedLessOrEqual),
            (FloatEqual, FloatNotEqual),
        ])
    }

    fn partner(self, pairs: &[(Self, Self)]) -> Option<Self> {
        let both_ways =
            pairs.iter().flat_map(|&(first, second)| [(first, second), (second, first)]);
        both_ways.into_iter().find(|&(key, _)| key == self).map(|(_, partner)| partner)
    }

    /// The function that a `call` or `parallel` runs.
    pub fn callee(self) -> Option<FunctionId> {
        match self {
            Self::Call(callee) | Self::Parallel(callee) => Some(callee),
            _ => None,
        }
    }
}

/// What is allowed for, or known about, one instruction. No flag changes what it computes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Flags {
    /// This floating-point operation may be regrouped with others that allow it.
    pub reassociate: bool,
    /// This floating-point multiplication or addition may become part of an `fma`.
    pub contract: bool,
    /// This floating-point division may become a multiplication by the reciprocal.
    pub reciprocal: bool,
    /// This signed division never divides the most negative integer by -1, so needs no guard.
    pub no_overflow: bool,
    /// This check's message shows its values as unsigned.
    pub unsigned: bool,
}

impl Flags {
    /// What holds for an instruction that stands in for two others.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            reassociate: self.reassociate && other.reassociate,
            contract: self.contract && other.contract,
            reciprocal: self.reciprocal && other.reciprocal,
            no_overflow: self.no_overflow && other.no_overflow,
            unsigned: self.unsigned && other.unsigned,
        }
    }
}
