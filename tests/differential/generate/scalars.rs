//! The scalar types, and the literals that are most likely to trip an optimizer.

use super::Generator;

/// A scalar type, by its name in C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type(pub &'static str);

pub const INT: Type = Type("int");
pub const UNSIGNED: Type = Type("unsigned");
pub const LONG: Type = Type("long");
pub const FLOAT: Type = Type("float");
pub const DOUBLE: Type = Type("double");

impl Type {
    pub fn is_float(self) -> bool {
        self == FLOAT || self == DOUBLE
    }

    /// A statement that prints every bit of `value`.
    pub fn print(self, value: &str) -> String {
        match self.is_float() {
            true => format!(r#"printf("%a\n", (double){value});"#),
            false => format!(r#"printf("%ld\n", (long){value});"#),
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.0)
    }
}

const RARE_INTEGERS: &str = "bool,char,signed char,unsigned char,short,unsigned short,long long,\
    unsigned long,int8_t,uint8_t,int16_t,uint32_t,int64_t,uint64_t,size_t";

const EXTREME_INTEGERS: &str = "INT_MAX INT_MIN (INT_MAX-1) (INT_MIN+1) UINT_MAX LONG_MAX LONG_MIN \
    ULONG_MAX 0x80000000 2147483648 4294967296 0x7fffffffu (-1) (-1L) 127 128 255 256 (-128) 32767 \
    32768 65535 65536 1000000007 998244353L 0x5555555555555555 31 32 63 64 'a' 017 0b101 1u 1UL";

const PLAIN_FLOATS: &str = "0.0 (-0.0) 1.0 (-1.0) 2.0 0.5 0.25 3.0 0.1 (-2.5) 0.0f (-0.0f) 1.0f \
    2.0f 0.5f 0.3f 1e3 0x1.8p1";

const EXTREME_FLOATS: &str = "INFINITY (-INFINITY) NAN DBL_MAX DBL_MIN FLT_MAX FLT_MIN \
    DBL_EPSILON 0x1p-1074 0x1p1023 0x1p-127f 2147483648.0 (-2147483649.0) 16777217.0 0x1p63 1e30f";

impl Generator {
    pub(super) fn integer_type(&mut self) -> Type {
        match self.below(10) {
            0..4 => INT,
            4 => UNSIGNED,
            5..7 => LONG,
            _ => Type(self.pick(&RARE_INTEGERS.split(',').collect::<Vec<_>>())),
        }
    }

    pub(super) fn any_type(&mut self) -> Type {
        match self.below(10) {
            0 => FLOAT,
            1..3 => DOUBLE,
            _ => self.integer_type(),
        }
    }

    pub(super) fn literal(&mut self, kind: Type) -> String {
        match (kind.is_float(), self.below(10)) {
            (true, 0) => self.word(EXTREME_FLOATS).into(),
            (true, _) => self.word(PLAIN_FLOATS).into(),
            (false, 0..2) => self.word(EXTREME_INTEGERS).into(),
            (false, 2) => (1_i64 << self.below(34)).to_string(),
            (false, 3) => format!("(-{})", self.between(1, 16)),
            (false, 4) => self.below(1000).to_string(),
            (false, 5..8) => self.below(3).to_string(),
            (false, _) => self.below(13).to_string(),
        }
    }

    /// An integer literal other than zero.
    pub(super) fn divisor_literal(&mut self) -> String {
        match self.below(6) {
            0 => self.word(EXTREME_INTEGERS).into(),
            1 => (1_i64 << self.below(34)).to_string(),
            2 => format!("(-{})", self.between(1, 16)),
            3 => self.between(1, 100_000).to_string(),
            _ => self.between(1, 12).to_string(),
        }
    }
}
