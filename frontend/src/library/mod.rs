//! The names that need no declaration. Any definition in the program shadows them.

pub(crate) mod headers;

use loupec_ir::Opcode;

use crate::Dialect;
use crate::types::Primitive::{self, *};

/// A function of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    /// One instruction: its opcode, its operands' type and number, and its result's type.
    Instruction(Opcode, Primitive, usize, Primitive),
    /// A function of C++ that is one instruction, on as many operands, whose type follows theirs.
    Overloaded(Opcode, usize),
    /// `std::abs`, which leaves an integer an integer.
    Magnitude,
    Minimum,
    Maximum,
    Swap,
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

/// The functions of `math.h` that work on `double`, on `float` with an `f` after their name, and
/// on either in C++.
macro_rules! math {
    ($($name:literal => $opcode:ident / $arity:literal,)+) => {
        &[$(
            ($name, Instruction(Opcode::$opcode, Double, $arity, Double)),
            (concat!($name, "f"), Instruction(Opcode::$opcode, Float, $arity, Float)),
            (concat!("std::", $name), Overloaded(Opcode::$opcode, $arity)),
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
    ("std::abs", Magnitude),
    ("std::min", Minimum),
    ("std::max", Maximum),
    ("std::swap", Swap),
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

/// `std::name`, if that is a function which C does not have, or has for one type only.
pub(crate) fn overloaded(name: &str) -> Option<&'static str> {
    let mut names = functions(Dialect::C).map(|(known, _)| known);
    names.find(|known| known.strip_prefix("std::") == Some(name))
}

/// The type that a word like `size_t` stands for.
pub(crate) fn type_named(word: &str) -> Option<Primitive> {
    Some(match word {
        "bool" => Bool,
        "int8_t" | "int_least8_t" | "int_fast8_t" => Char,
        "uint8_t" | "uint_least8_t" | "uint_fast8_t" => UnsignedChar,
        "int16_t" | "int_least16_t" => Short,
        "uint16_t" | "uint_least16_t" => UnsignedShort,
        "int32_t" | "int_least32_t" => Int,
        "uint32_t" | "uint_least32_t" => UnsignedInt,
        "int64_t" | "int_least64_t" | "intmax_t" | "intptr_t" | "ptrdiff_t" => Long,
        "uint64_t" | "uint_least64_t" | "uintmax_t" | "uintptr_t" | "size_t" => UnsignedLong,
        "int_fast16_t" | "int_fast32_t" | "int_fast64_t" => Long,
        "uint_fast16_t" | "uint_fast32_t" | "uint_fast64_t" => UnsignedLong,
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
        "cout" | "cin" | "cerr" | "endl" | "using" => "this is C++; use `printf` and `scanf`",
        "class" | "template" | "namespace" | "string" | "vector" => {
            "this is C++; use functions, scalars and arrays"
        }
        "and" | "or" | "not" => "write `&&`, `||` and `!`",
        "ssize_t" => "use `long`",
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
