//! The standard headers. Each is a list of macros, with the values that gcc has on x86-64 Linux.
//!
//! A program may use these names without the header, and may declare them for itself in spite of
//! it. So the preprocessor only keeps track of which are defined. Each is replaced later, once it
//! is known that the name is not the program's own.

use std::f64::consts;
use std::sync::LazyLock;

use loupec_ir::Constant;
use rustc_hash::FxHashMap;

use crate::types::Primitive::{self, *};

/// What a macro of the library stands for.
#[derive(Clone, Copy)]
pub(crate) enum Definition {
    Integer(Primitive, i64),
    Floating(Primitive, f64),
    /// A string literal, with its quotes, that is part of a format.
    Format(&'static str),
    /// Its argument, an integer literal, with this suffix.
    Suffix(&'static str),
    /// The library's type or function of the same name.
    Itself,
}

use Definition::*;

type Macros = &'static [(&'static str, Definition)];

/// The name under which the macros are listed that every program starts with.
pub(crate) const PREDEFINED: &str = "";

const HEADERS: [(&str, Macros); 11] = [
    (PREDEFINED, COMPILER),
    ("assert", &[("assert", Itself)]),
    ("float", FLOAT),
    ("inttypes", INTTYPES),
    ("limits", LIMITS),
    ("math", MATH),
    ("stdbool", STDBOOL),
    ("stdint", STDINT),
    ("stdio", STDIO),
    ("stdlib", STDLIB),
    ("time", TIME),
];

/// The headers whose macros an `#include` of `path`, without its `.h`, defines.
pub(crate) fn included_by(path: &str) -> impl Iterator<Item = &'static str> {
    let headers = HEADERS.iter().map(|&(header, _)| header).filter(|&header| header != PREDEFINED);
    headers.filter(move |&header| match (path, header) {
        ("inttypes" | "cinttypes", "stdint") | ("tgmath" | "ctgmath", "math") => true,
        ("sylib", "stdio") | ("bits/stdc++", _) => true,
        _ => path == header || path.strip_prefix('c') == Some(header),
    })
}

/// A macro's header and definition.
pub(crate) fn macro_named(name: &str) -> Option<(&'static str, Definition)> {
    static INDEX: LazyLock<FxHashMap<&str, (&str, Definition)>> = LazyLock::new(|| {
        let count = HEADERS.iter().map(|(_, macros)| macros.len()).sum();
        let mut index = FxHashMap::with_capacity_and_hasher(count, Default::default());
        for (header, macros) in HEADERS {
            index.extend(macros.iter().map(|&(name, definition)| (name, (header, definition))));
        }
        index
    });
    INDEX.get(name).copied()
}

/// The type and value of a macro that stands for a number.
pub(crate) fn constant(name: &str) -> Option<(Primitive, Constant)> {
    match macro_named(name)?.1 {
        Integer(ty, value) => Some((ty, Constant::integer(ty.ir(), value))),
        Floating(ty, value) => Some((ty, Constant::float(ty.ir(), value))),
        _ => None,
    }
}

pub(crate) fn macro_names() -> impl Iterator<Item = &'static str> {
    HEADERS.into_iter().flat_map(|(_, macros)| macros).map(|&(name, _)| name)
}

const fn int(value: i64) -> Definition {
    Integer(Int, value)
}

const fn float(value: f32) -> Definition {
    Floating(Float, value as f64)
}

const fn double(value: f64) -> Definition {
    Floating(Double, value)
}

// The limits of each width, in the type that C promotes it to.
const MIN_8: Definition = int(i8::MIN as i64);
const MAX_8: Definition = int(i8::MAX as i64);
const UNSIGNED_MAX_8: Definition = int(u8::MAX as i64);
const MIN_16: Definition = int(i16::MIN as i64);
const MAX_16: Definition = int(i16::MAX as i64);
const UNSIGNED_MAX_16: Definition = int(u16::MAX as i64);
const MIN_32: Definition = int(i32::MIN as i64);
const MAX_32: Definition = int(i32::MAX as i64);
const UNSIGNED_MAX_32: Definition = Integer(UnsignedInt, -1);
const MIN_64: Definition = Integer(Long, i64::MIN);
const MAX_64: Definition = Integer(Long, i64::MAX);
const UNSIGNED_MAX_64: Definition = Integer(UnsignedLong, -1);

/// `__GNUC__`, `__linux__` and `__x86_64__` are left out: they promise builtins, system calls and
/// assembly.
#[rustfmt::skip]
const COMPILER: Macros = &[
    ("__STDC__", int(1)), ("__STDC_VERSION__", Integer(Long, 201710)), ("__STDC_HOSTED__", int(1)),
    ("__STDC_IEC_559__", int(1)), ("__LP64__", int(1)), ("_LP64", int(1)), ("__CHAR_BIT__", int(8)),
    ("__SIZEOF_SHORT__", int(2)), ("__SIZEOF_INT__", int(4)), ("__SIZEOF_LONG__", int(8)),
    ("__SIZEOF_LONG_LONG__", int(8)), ("__SIZEOF_FLOAT__", int(4)), ("__SIZEOF_DOUBLE__", int(8)),
    ("__SIZEOF_SIZE_T__", int(8)), ("__SIZEOF_PTRDIFF_T__", int(8)), ("__SIZEOF_POINTER__", int(8)),
    ("__ORDER_LITTLE_ENDIAN__", int(1234)), ("__ORDER_BIG_ENDIAN__", int(4321)),
    ("__ORDER_PDP_ENDIAN__", int(3412)), ("__BYTE_ORDER__", int(1234)),
    ("__SCHAR_MAX__", MAX_8), ("__SHRT_MAX__", MAX_16), ("__INT_MAX__", MAX_32),
    ("__LONG_MAX__", MAX_64), ("__LONG_LONG_MAX__", MAX_64), ("__SIZE_MAX__", UNSIGNED_MAX_64),
    ("__INTMAX_MAX__", MAX_64), ("__UINTMAX_MAX__", UNSIGNED_MAX_64), ("__PTRDIFF_MAX__", MAX_64),
    ("__INT8_MAX__", MAX_8), ("__UINT8_MAX__", UNSIGNED_MAX_8),
    ("__INT16_MAX__", MAX_16), ("__UINT16_MAX__", UNSIGNED_MAX_16),
    ("__INT32_MAX__", MAX_32), ("__UINT32_MAX__", UNSIGNED_MAX_32),
    ("__INT64_MAX__", MAX_64), ("__UINT64_MAX__", UNSIGNED_MAX_64),
    ("__FLT_RADIX__", int(2)), ("__FLT_EVAL_METHOD__", int(0)),
    ("__FLT_MANT_DIG__", int(24)), ("__DBL_MANT_DIG__", int(53)),
    ("__FLT_DIG__", int(6)), ("__DBL_DIG__", int(15)),
    ("__FLT_MAX__", float(f32::MAX)), ("__DBL_MAX__", double(f64::MAX)),
    ("__FLT_MIN__", float(f32::MIN_POSITIVE)), ("__DBL_MIN__", double(f64::MIN_POSITIVE)),
    ("__FLT_EPSILON__", float(f32::EPSILON)), ("__DBL_EPSILON__", double(f64::EPSILON)),
];

#[rustfmt::skip]
const FLOAT: Macros = &[
    ("FLT_RADIX", int(2)), ("FLT_ROUNDS", int(1)), ("FLT_EVAL_METHOD", int(0)),
    ("FLT_MANT_DIG", int(24)), ("DBL_MANT_DIG", int(53)),
    ("FLT_DIG", int(6)), ("DBL_DIG", int(15)),
    ("FLT_DECIMAL_DIG", int(9)), ("DBL_DECIMAL_DIG", int(17)), ("DECIMAL_DIG", int(21)),
    ("FLT_MIN_EXP", int(-125)), ("DBL_MIN_EXP", int(-1021)),
    ("FLT_MAX_EXP", int(128)), ("DBL_MAX_EXP", int(1024)),
    ("FLT_MIN_10_EXP", int(-37)), ("DBL_MIN_10_EXP", int(-307)),
    ("FLT_MAX_10_EXP", int(38)), ("DBL_MAX_10_EXP", int(308)),
    ("FLT_HAS_SUBNORM", int(1)), ("DBL_HAS_SUBNORM", int(1)),
    ("FLT_MAX", float(f32::MAX)), ("DBL_MAX", double(f64::MAX)),
    ("FLT_MIN", float(f32::MIN_POSITIVE)), ("DBL_MIN", double(f64::MIN_POSITIVE)),
    ("FLT_TRUE_MIN", float(f32::from_bits(1))), ("DBL_TRUE_MIN", double(f64::from_bits(1))),
    ("FLT_EPSILON", float(f32::EPSILON)), ("DBL_EPSILON", double(f64::EPSILON)),
];

/// `PRId8` and its kin, from each type's length modifiers for `printf` and for `scanf`.
macro_rules! formats {
    ($($ty:literal => $printed:literal $scanned:literal,)+) => {
        &[$(
            formats!("PRI" "d" $ty $printed), formats!("SCN" "d" $ty $scanned),
            formats!("PRI" "i" $ty $printed), formats!("SCN" "i" $ty $scanned),
            formats!("PRI" "o" $ty $printed), formats!("SCN" "o" $ty $scanned),
            formats!("PRI" "u" $ty $printed), formats!("SCN" "u" $ty $scanned),
            formats!("PRI" "x" $ty $printed), formats!("SCN" "x" $ty $scanned),
            formats!("PRI" "X" $ty $printed),
        )+]
    };
    ($function:literal $letter:literal $ty:literal $length:literal) => {
        (concat!($function, $letter, $ty), Format(concat!('"', $length, $letter, '"')))
    };
}

const INTTYPES: Macros = formats! {
    "8" => "" "hh", "LEAST8" => "" "hh", "FAST8" => "" "hh",
    "16" => "" "h", "LEAST16" => "" "h", "FAST16" => "l" "l",
    "32" => "" "", "LEAST32" => "" "", "FAST32" => "l" "l",
    "64" => "l" "l", "LEAST64" => "l" "l", "FAST64" => "l" "l",
    "MAX" => "l" "l", "PTR" => "l" "l",
};

#[rustfmt::skip]
const LIMITS: Macros = &[
    ("CHAR_BIT", int(8)), ("MB_LEN_MAX", int(16)),
    ("CHAR_MIN", MIN_8), ("CHAR_MAX", MAX_8),
    ("SCHAR_MIN", MIN_8), ("SCHAR_MAX", MAX_8), ("UCHAR_MAX", UNSIGNED_MAX_8),
    ("SHRT_MIN", MIN_16), ("SHRT_MAX", MAX_16), ("USHRT_MAX", UNSIGNED_MAX_16),
    ("INT_MIN", MIN_32), ("INT_MAX", MAX_32), ("UINT_MAX", UNSIGNED_MAX_32),
    ("LONG_MIN", MIN_64), ("LONG_MAX", MAX_64), ("ULONG_MAX", UNSIGNED_MAX_64),
    ("LLONG_MIN", MIN_64), ("LLONG_MAX", MAX_64), ("ULLONG_MAX", UNSIGNED_MAX_64),
];

#[rustfmt::skip]
const MATH: Macros = &[
    ("isnan", Itself), ("isinf", Itself),
    ("INFINITY", float(f32::INFINITY)), ("NAN", Floating(Float, f64::NAN)),
    ("HUGE_VALF", float(f32::INFINITY)), ("HUGE_VAL", double(f64::INFINITY)),
    ("FP_NAN", int(0)), ("FP_INFINITE", int(1)), ("FP_ZERO", int(2)),
    ("FP_SUBNORMAL", int(3)), ("FP_NORMAL", int(4)),
    ("M_E", double(consts::E)),
    ("M_LOG2E", double(consts::LOG2_E)), ("M_LOG10E", double(consts::LOG10_E)),
    ("M_LN2", double(consts::LN_2)), ("M_LN10", double(consts::LN_10)),
    ("M_PI", double(consts::PI)),
    ("M_PI_2", double(consts::FRAC_PI_2)), ("M_PI_4", double(consts::FRAC_PI_4)),
    ("M_1_PI", double(consts::FRAC_1_PI)), ("M_2_PI", double(consts::FRAC_2_PI)),
    ("M_2_SQRTPI", double(consts::FRAC_2_SQRT_PI)),
    ("M_SQRT2", double(consts::SQRT_2)), ("M_SQRT1_2", double(consts::FRAC_1_SQRT_2)),
];

const STDBOOL: Macros = &[
    ("bool", Itself),
    ("true", int(1)),
    ("false", int(0)),
    ("__bool_true_false_are_defined", int(1)),
];

#[rustfmt::skip]
const STDINT: Macros = &[
    ("INT8_MIN", MIN_8), ("INT8_MAX", MAX_8), ("UINT8_MAX", UNSIGNED_MAX_8),
    ("INT16_MIN", MIN_16), ("INT16_MAX", MAX_16), ("UINT16_MAX", UNSIGNED_MAX_16),
    ("INT32_MIN", MIN_32), ("INT32_MAX", MAX_32), ("UINT32_MAX", UNSIGNED_MAX_32),
    ("INT64_MIN", MIN_64), ("INT64_MAX", MAX_64), ("UINT64_MAX", UNSIGNED_MAX_64),
    ("INT_LEAST8_MIN", MIN_8), ("INT_LEAST8_MAX", MAX_8), ("UINT_LEAST8_MAX", UNSIGNED_MAX_8),
    ("INT_LEAST16_MIN", MIN_16), ("INT_LEAST16_MAX", MAX_16), ("UINT_LEAST16_MAX", UNSIGNED_MAX_16),
    ("INT_LEAST32_MIN", MIN_32), ("INT_LEAST32_MAX", MAX_32), ("UINT_LEAST32_MAX", UNSIGNED_MAX_32),
    ("INT_LEAST64_MIN", MIN_64), ("INT_LEAST64_MAX", MAX_64), ("UINT_LEAST64_MAX", UNSIGNED_MAX_64),
    ("INT_FAST8_MIN", MIN_8), ("INT_FAST8_MAX", MAX_8), ("UINT_FAST8_MAX", UNSIGNED_MAX_8),
    ("INT_FAST16_MIN", MIN_64), ("INT_FAST16_MAX", MAX_64), ("UINT_FAST16_MAX", UNSIGNED_MAX_64),
    ("INT_FAST32_MIN", MIN_64), ("INT_FAST32_MAX", MAX_64), ("UINT_FAST32_MAX", UNSIGNED_MAX_64),
    ("INT_FAST64_MIN", MIN_64), ("INT_FAST64_MAX", MAX_64), ("UINT_FAST64_MAX", UNSIGNED_MAX_64),
    ("INTMAX_MIN", MIN_64), ("INTMAX_MAX", MAX_64), ("UINTMAX_MAX", UNSIGNED_MAX_64),
    ("INTPTR_MIN", MIN_64), ("INTPTR_MAX", MAX_64), ("UINTPTR_MAX", UNSIGNED_MAX_64),
    ("PTRDIFF_MIN", MIN_64), ("PTRDIFF_MAX", MAX_64), ("SIZE_MAX", UNSIGNED_MAX_64),
    ("SIG_ATOMIC_MIN", MIN_32), ("SIG_ATOMIC_MAX", MAX_32),
    ("WCHAR_MIN", MIN_32), ("WCHAR_MAX", MAX_32),
    ("WINT_MIN", Integer(UnsignedInt, 0)), ("WINT_MAX", UNSIGNED_MAX_32),
    ("INT8_C", Suffix("")), ("UINT8_C", Suffix("")),
    ("INT16_C", Suffix("")), ("UINT16_C", Suffix("")),
    ("INT32_C", Suffix("")), ("UINT32_C", Suffix("U")),
    ("INT64_C", Suffix("L")), ("UINT64_C", Suffix("UL")),
    ("INTMAX_C", Suffix("L")), ("UINTMAX_C", Suffix("UL")),
];

#[rustfmt::skip]
const STDIO: Macros = &[
    ("EOF", int(-1)), ("BUFSIZ", int(8192)), ("FILENAME_MAX", int(4096)), ("FOPEN_MAX", int(16)),
    ("SEEK_SET", int(0)), ("SEEK_CUR", int(1)), ("SEEK_END", int(2)),
    ("stdin", int(0)), ("stdout", int(1)), ("stderr", int(2)),
];

const STDLIB: Macros = &[("EXIT_SUCCESS", int(0)), ("EXIT_FAILURE", int(1)), ("RAND_MAX", MAX_32)];

#[rustfmt::skip]
const TIME: Macros = &[
    ("CLOCKS_PER_SEC", Integer(Long, 1_000_000)), ("TIME_UTC", int(1)),
    ("CLOCK_REALTIME", int(0)), ("CLOCK_MONOTONIC", int(1)), ("CLOCK_PROCESS_CPUTIME_ID", int(2)),
    ("CLOCK_THREAD_CPUTIME_ID", int(3)), ("CLOCK_MONOTONIC_RAW", int(4)),
];
