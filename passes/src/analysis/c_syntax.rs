//! C's operators, literals and types, for everything that shows a computation as source.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Constant, Scalar, Shape};

const CONDITIONAL: u8 = 1;
pub(crate) const SUM: u8 = 10;
pub(crate) const PRODUCT: u8 = 11;
pub(crate) const PREFIX: u8 = 12;
pub(crate) const ATOM: u8 = 13;

/// A C expression.
#[derive(Clone)]
pub(crate) struct Spelled {
    pub(crate) text: String,
    /// How tightly its outermost operator binds.
    pub(crate) precedence: u8,
}

impl Spelled {
    pub(crate) fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), precedence: ATOM }
    }

    pub(crate) fn literal(constant: Constant) -> Self {
        let suffix = if constant.ty().scalar == Scalar::F32 { "f" } else { "" };
        let text = match &*constant.to_string() {
            "nan" => "NAN".into(),
            infinite @ ("inf" | "-inf") => infinite.replace("inf", "INFINITY"),
            number => format!("{number}{suffix}"),
        };
        Self { precedence: if text.starts_with('-') { PREFIX } else { ATOM }, text }
    }

    /// `opcode` applied to `operands`, with only the parentheses that C needs.
    pub(crate) fn operation(opcode: Opcode, result: Scalar, operands: &[Self]) -> Self {
        let (symbol, precedence) = operator(opcode, result);
        let text = match operands {
            [test, chosen, otherwise] if opcode == Select => {
                let [test, chosen] = [test, chosen].map(|operand| operand.within(CONDITIONAL + 1));
                format!("{test} ? {chosen} : {}", otherwise.text)
            }
            [only] if opcode.shape() == Shape::Convert => {
                format!("({}){}", type_name(result), only.within(PREFIX))
            }
            [only] if precedence == PREFIX => format!("{symbol}{}", only.within(ATOM)),
            [left, right] if opcode == Add && matches!(right.text.parse::<i64>(), Ok(..0)) => {
                format!("{} - {}", left.within(precedence), &right.text[1..])
            }
            [left, right] if precedence < PREFIX => {
                let right = right.within(precedence + u8::from(!matches!(symbol, "&&" | "||")));
                format!("{} {symbol} {right}", left.within(precedence))
            }
            _ => return Self::call(symbol, operands),
        };
        Self { text, precedence }
    }

    pub(crate) fn call(function: &str, arguments: &[Self]) -> Self {
        let arguments: Vec<_> = arguments.iter().map(|argument| &*argument.text).collect();
        Self::atom(format!("{function}({})", arguments.join(", ")))
    }

    /// The text, in parentheses unless it binds at least as tightly as `needed`.
    pub(crate) fn within(&self, needed: u8) -> String {
        if self.precedence >= needed { self.text.clone() } else { format!("({})", self.text) }
    }
}

/// The C operator or function for an opcode with this result, and how tightly it binds.
pub(crate) fn operator(opcode: Opcode, result: Scalar) -> (&'static str, u8) {
    match opcode {
        Select => ("?", CONDITIONAL),
        Or if result == Scalar::Bool => ("||", 2),
        And if result == Scalar::Bool => ("&&", 3),
        Or => ("|", 4),
        Xor => ("^", 5),
        And => ("&", 6),
        Equal | FloatEqual => ("==", 7),
        NotEqual | FloatNotEqual => ("!=", 7),
        SignedLess | UnsignedLess | FloatLess => ("<", 8),
        SignedLessOrEqual | UnsignedLessOrEqual | FloatLessOrEqual => ("<=", 8),
        SignedGreater | UnsignedGreater | FloatGreater => (">", 8),
        SignedGreaterOrEqual | UnsignedGreaterOrEqual | FloatGreaterOrEqual => (">=", 8),
        ShiftLeft => ("<<", 9),
        SignedShiftRight | UnsignedShiftRight => (">>", 9),
        Add | FloatAdd => ("+", SUM),
        Subtract | FloatSubtract => ("-", SUM),
        Multiply | FloatMultiply => ("*", PRODUCT),
        SignedDivide | UnsignedDivide | FloatDivide => ("/", PRODUCT),
        SignedRemainder | UnsignedRemainder => ("%", PRODUCT),
        Negate | FloatNegate => ("-", PREFIX),
        Not => (if result == Scalar::Bool { "!" } else { "~" }, PREFIX),
        SignedMinimum | UnsignedMinimum => ("min", ATOM),
        SignedMaximum | UnsignedMaximum => ("max", ATOM),
        RoundTowardZero => ("trunc", ATOM),
        _ if opcode.shape() == Shape::Convert => ("", PREFIX),
        _ => (opcode.mnemonic(), ATOM),
    }
}

pub(crate) fn type_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::I8 => "char",
        Scalar::I16 => "short",
        Scalar::I32 => "int",
        Scalar::I64 => "long",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
        other => other.name(),
    }
}
