//! The names that need no declaration. Any definition in the program shadows them.

use std::f64::consts;

use loupec_ir::{Constant, Opcode};

use crate::Dialect;
use crate::types::Primitive::{self, *};

/// A function of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    /// One instruction: its opcode, its operands' type and number, and its result's type.
    Instruction(Opcode, Primitive, usize, Primitive),
    RoundToLong(Primitive),
    IsNan,
    IsInfinite,
    Assert,
    Printf,
    Scanf,
    Puts,
    /// SysY's `getch`.
    GetCharacter,
    /// SysY's `getint` and `getfloat`.
    Get(Primitive),
    /// SysY's `putint` and `putfloat`.
    Put(Primitive),
    /// SysY's `getarray` and `getfarray`.
    GetArray(Primitive),
    /// SysY's `putarray` and `putfarray`.
    PutArray(Primitive),
}

use Builtin::*;

/// The functions of `math.h` that work on `double`, and on `float` with an `f` after their name.
macro_rules! math {
    ($($name:literal => $opcode:ident / $arity:literal,)+) => {
        &[$(
            ($name, Instruction(Opcode::$opcode, Double, $arity, Double)),
            (concat!($name, "f"), Instruction(Opcode::$opcode, Float, $arity, Float)),
        )+]
    };
}

const MATH: &[(&str, Builtin)] = math! {
    "sqrt" => SquareRoot / 1,
    "fabs" => FloatAbsolute / 1,
    "floor" => Floor / 1,
    "ceil" => Ceiling / 1,
    "trunc" => RoundTowardZero / 1,
    "round" => Round / 1,
    "exp" => Exponential / 1,
    "log" => Logarithm / 1,
    "sin" => Sine / 1,
    "cos" => Cosine / 1,
    "fmin" => FloatMinimum / 2,
    "fmax" => FloatMaximum / 2,
    "fmod" => FloatRemainder / 2,
    "pow" => Power / 2,
    "fma" => FusedMultiplyAdd / 3,
};

const STANDARD: &[(&str, Builtin)] = &[
    ("printf", Printf),
    ("scanf", Scanf),
    ("puts", Puts),
    ("putchar", Instruction(Opcode::PutCharacter, Int, 1, Int)),
    ("getchar", Instruction(Opcode::GetCharacter, Void, 0, Int)),
    ("exit", Instruction(Opcode::Exit, Int, 1, Void)),
    ("assert", Assert),
    ("abs", Instruction(Opcode::Absolute, Int, 1, Int)),
    ("labs", Instruction(Opcode::Absolute, Long, 1, Long)),
    ("llabs", Instruction(Opcode::Absolute, Long, 1, Long)),
    ("llround", RoundToLong(Double)),
    ("llroundf", RoundToLong(Float)),
    ("isnan", IsNan),
    ("isinf", IsInfinite),
];

const SYSY: &[(&str, Builtin)] = &[
    ("getint", Get(Int)),
    ("getch", GetCharacter),
    ("getfloat", Get(Float)),
    ("getarray", GetArray(Int)),
    ("getfarray", GetArray(Float)),
    ("putint", Put(Int)),
    ("putch", Instruction(Opcode::PutCharacter, Int, 1, Int)),
    ("putfloat", Put(Float)),
    ("putarray", PutArray(Int)),
    ("putfarray", PutArray(Float)),
    ("putf", Printf),
    ("starttime", Instruction(Opcode::StartTimer, Void, 0, Void)),
    ("stoptime", Instruction(Opcode::StopTimer, Void, 0, Void)),
];

pub(crate) fn functions(dialect: Dialect) -> impl Iterator<Item = (&'static str, Builtin)> {
    let extra = if dialect == Dialect::SysY { SYSY } else { &[] };
    [STANDARD, extra, MATH].into_iter().flatten().copied()
}

pub(crate) fn function(name: &str, dialect: Dialect) -> Option<Builtin> {
    functions(dialect).find(|&(known, _)| known == name).map(|(_, builtin)| builtin)
}

/// Constants, grouped by the header that defines them.
type Constants<T> = &'static [(&'static str, &'static [(&'static str, Primitive, T)])];

#[rustfmt::skip]
const INTEGERS: Constants<i64> = &[
    ("stdbool", &[("true", Int, 1), ("false", Int, 0)]),
    ("stdio", &[("EOF", Int, -1)]),
    ("stdlib", &[("EXIT_SUCCESS", Int, 0), ("EXIT_FAILURE", Int, 1)]),
    ("limits", &[
        ("CHAR_BIT", Int, 8),
        ("CHAR_MIN", Int, -128), ("CHAR_MAX", Int, 127),
        ("SCHAR_MIN", Int, -128), ("SCHAR_MAX", Int, 127), ("UCHAR_MAX", Int, 255),
        ("SHRT_MIN", Int, -32768), ("SHRT_MAX", Int, 32767), ("USHRT_MAX", Int, 65535),
        ("INT_MIN", Int, -1 << 31), ("INT_MAX", Int, (1 << 31) - 1), ("UINT_MAX", UnsignedInt, -1),
        ("LONG_MIN", Long, i64::MIN), ("LONG_MAX", Long, i64::MAX), ("ULONG_MAX", UnsignedLong, -1),
        ("LLONG_MIN", Long, i64::MIN), ("LLONG_MAX", Long, i64::MAX), ("ULLONG_MAX", UnsignedLong, -1),
    ]),
    ("stdint", &[
        ("INT8_MIN", Int, -128), ("INT8_MAX", Int, 127), ("UINT8_MAX", Int, 255),
        ("INT16_MIN", Int, -32768), ("INT16_MAX", Int, 32767), ("UINT16_MAX", Int, 65535),
        ("INT32_MIN", Int, -1 << 31), ("INT32_MAX", Int, (1 << 31) - 1), ("UINT32_MAX", UnsignedInt, -1),
        ("INT64_MIN", Long, i64::MIN), ("INT64_MAX", Long, i64::MAX), ("UINT64_MAX", UnsignedLong, -1),
        ("SIZE_MAX", UnsignedLong, -1),
    ]),
    ("float", &[
        ("FLT_RADIX", Int, 2),
        ("FLT_MANT_DIG", Int, 24), ("DBL_MANT_DIG", Int, 53),
        ("FLT_DIG", Int, 6), ("DBL_DIG", Int, 15),
        ("FLT_DECIMAL_DIG", Int, 9), ("DBL_DECIMAL_DIG", Int, 17),
        ("FLT_MIN_EXP", Int, -125), ("DBL_MIN_EXP", Int, -1021),
        ("FLT_MAX_EXP", Int, 128), ("DBL_MAX_EXP", Int, 1024),
        ("FLT_MIN_10_EXP", Int, -37), ("DBL_MIN_10_EXP", Int, -307),
        ("FLT_MAX_10_EXP", Int, 38), ("DBL_MAX_10_EXP", Int, 308),
    ]),
];

#[rustfmt::skip]
const FLOATS: Constants<f64> = &[
    ("float", &[
        ("FLT_MAX", Float, f32::MAX as f64), ("DBL_MAX", Double, f64::MAX),
        ("FLT_MIN", Float, f32::MIN_POSITIVE as f64), ("DBL_MIN", Double, f64::MIN_POSITIVE),
        ("FLT_TRUE_MIN", Float, f32::from_bits(1) as f64), ("DBL_TRUE_MIN", Double, f64::from_bits(1)),
        ("FLT_EPSILON", Float, f32::EPSILON as f64), ("DBL_EPSILON", Double, f64::EPSILON),
    ]),
    ("math", &[
        ("INFINITY", Float, f64::INFINITY), ("NAN", Float, f64::NAN),
        ("HUGE_VALF", Float, f64::INFINITY), ("HUGE_VAL", Double, f64::INFINITY),
        ("M_E", Double, consts::E),
        ("M_LOG2E", Double, consts::LOG2_E), ("M_LOG10E", Double, consts::LOG10_E),
        ("M_LN2", Double, consts::LN_2), ("M_LN10", Double, consts::LN_10),
        ("M_PI", Double, consts::PI),
        ("M_PI_2", Double, consts::FRAC_PI_2), ("M_PI_4", Double, consts::FRAC_PI_4),
        ("M_1_PI", Double, consts::FRAC_1_PI), ("M_2_PI", Double, consts::FRAC_2_PI),
        ("M_2_SQRTPI", Double, consts::FRAC_2_SQRT_PI),
        ("M_SQRT2", Double, consts::SQRT_2), ("M_SQRT1_2", Double, consts::FRAC_1_SQRT_2),
    ]),
];

/// A constant of the library.
#[derive(Clone, Copy)]
pub(crate) struct NamedConstant {
    pub name: &'static str,
    /// The header that defines it, without the `.h`.
    pub header: &'static str,
    pub ty: Primitive,
    pub value: Constant,
}

pub(crate) fn constants() -> impl Iterator<Item = NamedConstant> {
    fn listed<T: Copy>(
        table: Constants<T>,
        make: fn(loupec_ir::Type, T) -> Constant,
    ) -> impl Iterator<Item = NamedConstant> {
        table.iter().flat_map(move |&(header, entries)| {
            let entries = entries.iter().copied();
            entries.map(move |(name, ty, value)| NamedConstant {
                name,
                header,
                ty,
                value: make(ty.ir(), value),
            })
        })
    }
    listed(INTEGERS, Constant::integer).chain(listed(FLOATS, Constant::float))
}

pub(crate) fn constant(name: &str) -> Option<NamedConstant> {
    constants().find(|constant| constant.name == name)
}

/// The macros of `inttypes.h`, which stand for parts of a format.
#[rustfmt::skip]
pub(crate) const FORMAT_MACROS: [(&str, &str); 10] = [
    ("PRId32", r#""d""#), ("PRIu32", r#""u""#), ("PRIx32", r#""x""#),
    ("PRId64", r#""ld""#), ("PRIu64", r#""lu""#), ("PRIx64", r#""lx""#),
    ("SCNd32", r#""d""#), ("SCNu32", r#""u""#), ("SCNd64", r#""ld""#), ("SCNu64", r#""lu""#),
];

/// The type that a word like `size_t` stands for.
pub(crate) fn type_named(word: &str) -> Option<Primitive> {
    Some(match word {
        "bool" => Bool,
        "int8_t" => Char,
        "uint8_t" => UnsignedChar,
        "int16_t" => Short,
        "uint16_t" => UnsignedShort,
        "int32_t" => Int,
        "uint32_t" => UnsignedInt,
        "int64_t" => Long,
        "uint64_t" | "size_t" => UnsignedLong,
        _ => return None,
    })
}

/// What to write in place of a well-known name that the library does not have.
pub(crate) fn substitute(name: &str) -> Option<&'static str> {
    Some(match name {
        "malloc" | "calloc" | "realloc" | "free" | "alloca" | "new" => {
            "there is no heap; declare an array, whose extent may be a run-time value: `int a[n];`"
        }
        "NULL" | "nullptr" => "there are no pointer values; keep an index, with -1 for none",
        "memset" | "memcpy" | "memmove" | "memcmp" => {
            "write a loop; a new array is all zeros already"
        }
        "strlen" | "strcpy" | "strcmp" | "strcat" | "gets" | "fgets" | "sprintf" => {
            "there are no strings; keep characters in a `char` array, with `getchar` and `putchar`"
        }
        "rand" | "srand" => "write a generator, such as `seed = seed * 1103515245u + 12345u`",
        "time" | "clock" => "`loupec run --time` shows how long a program takes",
        "cout" | "cin" | "endl" | "std" | "using" => "this is C++; use `printf` and `scanf`",
        "class" | "template" | "namespace" | "string" | "vector" => {
            "this is C++; use functions, scalars and arrays"
        }
        "and" | "or" | "not" => "write `&&`, `||` and `!`",
        "ptrdiff_t" | "ssize_t" | "intptr_t" | "intmax_t" => "use `long`",
        "tan" => "write `sin(x) / cos(x)`",
        "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh" => {
            "the math library has only `sin`, `cos`, `exp`, `log`, `pow` and `sqrt` to build it \
             from"
        }
        "log2" | "log10" => "divide `log(x)` by `M_LN2` or `M_LN10`",
        "exp2" | "cbrt" | "hypot" => "write it with `pow` or `sqrt`",
        "lround" | "lrint" | "rint" => "use `llround` or `round`",
        "fprintf" | "fscanf" | "stdout" | "stderr" | "stdin" | "fopen" | "FILE" | "scanf_s" => {
            "use `printf` and `scanf`, which work on standard output and input"
        }
        "fflush" => "leave it out: output is flushed before input is read, and at the end",
        "min" | "max" => "define it, as in `#define max(a, b) ((a) > (b) ? (a) : (b))`",
        _ => return None,
    })
}
