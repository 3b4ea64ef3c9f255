//! The names that need no declaration. Any definition in the program shadows them.

pub(crate) mod headers;
pub(crate) mod source;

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
    /// `llround` and its kin: this rounding of this type, and then a conversion.
    RoundToLong(Opcode, Primitive),
    IsNan,
    IsInfinite,
    Assert,
    Abort,
    Print(Medium),
    Scan(Medium),
    Puts,
    /// `malloc` or `calloc`: how many arguments are ignored, and how many more are factors of the size.
    Allocate(usize, usize),
    Free,
    /// One that is written in C: its text, and the type that `REAL` stands for there.
    Source(&'static str, Primitive),
    /// These three serve only those.
    Room,
    Require,
    EachMember,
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

/// What `printf`, `scanf` or one of their kin works on, and so has before its format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    Terminal,
    Stream,
    String,
    /// A string, and the most characters that may be put there.
    SizedString,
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
    "tan" => Tangent / 1,
    "asin" => ArcSine / 1,
    "acos" => ArcCosine / 1,
    "atan" => ArcTangent / 1,
    "atan2" => Angle / 2,
    "sinh" => HyperbolicSine / 1,
    "cosh" => HyperbolicCosine / 1,
    "tanh" => HyperbolicTangent / 1,
    "asinh" => InverseHyperbolicSine / 1,
    "acosh" => InverseHyperbolicCosine / 1,
    "atanh" => InverseHyperbolicTangent / 1,
    "exp2" => BinaryExponential / 1,
    "expm1" => ExponentialMinusOne / 1,
    "log2" => BinaryLogarithm / 1,
    "log10" => DecimalLogarithm / 1,
    "log1p" => LogarithmOfOnePlus / 1,
    "cbrt" => CubeRoot / 1,
    "hypot" => Hypotenuse / 2,
    "erf" => ErrorFunction / 1,
    "erfc" => ComplementaryErrorFunction / 1,
    "tgamma" => Gamma / 1,
    "lgamma" => LogarithmOfGamma / 1,
    "rint" => RoundToEven / 1,
    "nearbyint" => RoundToEven / 1,
    "logb" => Exponent / 1,
    "remainder" => NearestRemainder / 2,
    "nextafter" => NextAfter / 2,
};

const STANDARD: &[(&str, Builtin)] = &[
    ("printf", Print(Medium::Terminal)),
    ("fprintf", Print(Medium::Stream)),
    ("sprintf", Print(Medium::String)),
    ("snprintf", Print(Medium::SizedString)),
    ("scanf", Scan(Medium::Terminal)),
    ("fscanf", Scan(Medium::Stream)),
    ("sscanf", Scan(Medium::String)),
    ("puts", Puts),
    ("putchar", Instruction(Opcode::PutCharacter, Int, 1, Int)),
    ("getchar", Instruction(Opcode::GetCharacter, Void, 0, Int)),
    ("exit", Instruction(Opcode::Exit, Int, 1, Void)),
    ("assert", Assert),
    ("abort", Abort),
    ("abs", Instruction(Opcode::Absolute, Int, 1, Int)),
    ("labs", Instruction(Opcode::Absolute, Long, 1, Long)),
    ("llabs", Instruction(Opcode::Absolute, Long, 1, Long)),
    ("lround", RoundToLong(Opcode::Round, Double)),
    ("lroundf", RoundToLong(Opcode::Round, Float)),
    ("llround", RoundToLong(Opcode::Round, Double)),
    ("llroundf", RoundToLong(Opcode::Round, Float)),
    ("lrint", RoundToLong(Opcode::RoundToEven, Double)),
    ("lrintf", RoundToLong(Opcode::RoundToEven, Float)),
    ("llrint", RoundToLong(Opcode::RoundToEven, Double)),
    ("llrintf", RoundToLong(Opcode::RoundToEven, Float)),
    ("malloc", Allocate(0, 1)),
    ("calloc", Allocate(0, 2)),
    ("aligned_alloc", Allocate(1, 1)),
    ("free", Free),
    ("rand", Instruction(Opcode::Random, Void, 0, Int)),
    ("srand", Instruction(Opcode::Seed, UnsignedInt, 1, Void)),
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
    ("putf", Print(Medium::Terminal)),
    ("starttime", Instruction(Opcode::StartTimer, Void, 0, Void)),
    ("stoptime", Instruction(Opcode::StopTimer, Void, 0, Void)),
];

/// What only the library's own source can call.
const INTERNAL: &[(&str, Builtin)] = &[
    ("__argument", Instruction(Opcode::Argument, Long, 1, Int)),
    ("__clock", Instruction(Opcode::Clock, Bool, 1, Long)),
    ("__flush", Instruction(Opcode::Flush, Void, 0, Void)),
    ("__scale", Instruction(Opcode::Scale, Double, 2, Double)),
    ("__min", Minimum),
    ("__room", Room),
    ("__require", Require),
    ("__each_member", EachMember),
];

pub(crate) fn internal_function(name: &str) -> Option<Builtin> {
    let found = INTERNAL.iter().find(|&&(known, _)| known == name);
    found.map(|&(_, builtin)| builtin).or_else(|| source::function(name))
}

/// The functions that are not written in C.
pub(crate) fn functions(dialect: Dialect) -> impl Iterator<Item = (&'static str, Builtin)> {
    let extra = if dialect == Dialect::SysY { SYSY } else { &[] };
    [STANDARD, extra, MATH].into_iter().flatten().copied()
}

pub(crate) fn function(name: &str, dialect: Dialect) -> Option<Builtin> {
    let found = functions(dialect).find(|&(known, _)| known == name).map(|(_, builtin)| builtin);
    found.or_else(|| source::function(name).filter(|_| !name.starts_with("__")))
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
        "ssize_t" | "clock_t" | "time_t" | "suseconds_t" => Long,
        // A `FILE *` is the number of a standard stream.
        "clockid_t" | "FILE" => Int,
        _ => return None,
    })
}

/// What to write in place of a well-known name that the library does not have.
pub(crate) fn substitute(name: &str) -> Option<&'static str> {
    Some(match name {
        "alloca" => "declare an array, whose extent may be a run-time value: `int a[n];`",
        "new" | "delete" => "this is C++; use `malloc` and `free`",
        "posix_memalign" | "memalign" | "_mm_malloc" => "use `aligned_alloc(alignment, size)`",
        "qsort" | "bsearch" => {
            "it needs a pointer to a function; write the loops for your own type"
        }
        "gets" => "use `fgets(line, sizeof line, stdin)`",
        "random" | "srandom" | "drand48" | "srand48" => "use `rand` and `srand`",
        "localtime" | "gmtime" | "strftime" => "print a date with `ctime`",
        "system" | "sleep" | "usleep" | "setbuf" | "setvbuf" => "leave it out",
        "ungetc" => "keep the character that was read ahead in a variable",
        "cout" | "cin" | "cerr" | "endl" | "using" => "this is C++; use `printf` and `scanf`",
        "class" | "template" | "namespace" | "string" | "vector" => {
            "this is C++; use functions, structs and arrays"
        }
        "and" | "or" | "not" => "write `&&`, `||` and `!`",
        "fopen" | "fclose" | "freopen" | "fseek" | "rewind" => {
            "there are no files; use standard input and output, and redirect those with `<` and `>`"
        }
        "fread" | "fwrite" => "use `getchar` or `fgets`, and `putchar` or `printf`",
        "feof" => "test what `scanf`, `getchar` or `fgets` returns",
        "errno" => "test what the function returns, or its arguments before the call",
        "getopt" | "getopt_long" => "loop over `argv`, and compare each argument with `strcmp`",
        "strcasecmp" | "strncasecmp" => "compare the characters in a loop, through `tolower`",
        "strpbrk" => "use `strcspn`, which gives the position",
        "scanf_s" => "use `scanf`",
        "min" | "max" => "define it, as in `#define max(a, b) ((a) > (b) ? (a) : (b))`",
        _ => return None,
    })
}
