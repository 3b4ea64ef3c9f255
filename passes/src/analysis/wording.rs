//! Values in the source's words, for remarks: `a[i + 1]` rather than `%17`.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Definition, Function, Shape, Value};

use super::Globals;

/// How many levels of an expression are spelt out.
const DEPTH: u32 = 4;

/// Spells the values of one function.
#[derive(Clone, Copy)]
pub(crate) struct Wording<'a> {
    function: &'a Function,
    globals: &'a Globals,
}

impl<'a> Wording<'a> {
    pub fn new(function: &'a Function, globals: &'a Globals) -> Self {
        Self { function, globals }
    }

    /// The variable that holds `value`, or else the expression that computes it.
    pub fn name(self, value: Value) -> String {
        self.spell(value, DEPTH, false)
    }

    /// The expression that computes `value`, even if a variable holds it.
    pub fn expression(self, value: Value) -> String {
        self.spell_operation(value, DEPTH, false).unwrap_or_else(|| self.name(value))
    }

    /// What an instruction is, as a noun phrase such as "the store to `a[i]`".
    pub fn phrase(self, value: Value) -> String {
        let (text, operands) = (self.expression(value), self.function.operands(value));
        let first = || operands.first().map(|&operand| self.name(operand)).unwrap_or_default();
        match self.function.opcode(value) {
            Some(Load) => format!("the load of `{text}`"),
            Some(Store) => format!("the store to `{text}`"),
            Some(Zero(_)) => format!("the clearing of `{}`", first()),
            Some(CheckBounds | CheckAddress) => format!("the bounds check on `{}`", first()),
            Some(CheckDivisor) => format!("the check that `{}` is not zero", first()),
            Some(CheckExtent) => format!("the check that `{}` is not negative", first()),
            Some(CheckAssert | CheckAssume) => format!("the check that `{}` holds", first()),
            Some(CheckReturn) => "the check for a missing `return`".into(),
            Some(Call(_) | Parallel(_)) => {
                format!("the call on line {}", self.function[value].location.line)
            }
            Some(opcode) if opcode.has_effect() => format!("the `{}`", opcode.mnemonic()),
            _ => format!("`{text}`"),
        }
    }

    fn spell(self, value: Value, depth: u32, is_operand: bool) -> String {
        let data = &self.function[value];
        match (&data.definition, &data.name().stem) {
            (Definition::Constant(constant), _) => constant.to_string(),
            (Definition::Global(global), _) => self.globals[*global].name.clone(),
            (_, Some(stem)) => stem.to_string(),
            _ if depth == 0 => "...".into(),
            _ => (self.spell_operation(value, depth, is_operand))
                .unwrap_or_else(|| format!("%{}", data.name())),
        }
    }

    /// The start of a chain of nameless conversions, which may be too long to recurse over.
    fn unconverted(self, mut value: Value) -> Value {
        while let Some((opcode, &[operand])) = self.function.operation(value)
            && opcode.shape() == Shape::Convert
            && self.function[value].name().stem.is_none()
        {
            value = operand;
        }
        value
    }

    fn spell_operation(self, value: Value, depth: u32, is_operand: bool) -> Option<String> {
        let (opcode, operands) = self.function.operation(value)?;
        let part = |value| self.spell(value, depth - 1, true);
        let whole = |value| self.spell(value, depth - 1, false);
        let bracketed = |text: String| if is_operand { format!("({text})") } else { text };
        if let Some(access) = self.function.access(value) {
            let indices: String = access.indices().map(|at| format!("[{}]", whole(at))).collect();
            let address_of = if matches!(opcode, Element(_)) { "&" } else { "" };
            let base = part(access.base());
            return Some(format!("{address_of}{}{indices}", base.trim_start_matches('&')));
        }
        Some(match (symbol(opcode), operands) {
            (Some(symbol), &[x, y]) => match self.function.as_integer(y) {
                Some(..0) if opcode == Add => bracketed(format!("{} - {}", part(x), &part(y)[1..])),
                _ => bracketed(format!("{} {symbol} {}", part(x), part(y))),
            },
            (_, &[x]) if matches!(opcode, Negate | FloatNegate) => format!("-{}", part(x)),
            (_, &[x]) if opcode == Not => {
                let is_integer = self.function.type_of(x).scalar.is_integer();
                format!("{}{}", if is_integer { '~' } else { '!' }, part(x))
            }
            (_, &[x]) if opcode.shape() == Shape::Convert => {
                self.spell(self.unconverted(x), depth, is_operand)
            }
            (_, &[test, x, y]) if opcode == Select => {
                bracketed(format!("{} ? {} : {}", whole(test), whole(x), whole(y)))
            }
            _ if opcode.is_pure() => {
                let arguments: Vec<_> = operands.iter().map(|&operand| whole(operand)).collect();
                format!("{}({})", opcode.mnemonic(), arguments.join(", "))
            }
            _ => format!("{}(...)", opcode.mnemonic()),
        })
    }
}

/// The operator of C that a binary operation stands for.
pub(crate) fn symbol(opcode: Opcode) -> Option<&'static str> {
    Some(match opcode {
        Add | FloatAdd => "+",
        Subtract | FloatSubtract => "-",
        Multiply | FloatMultiply => "*",
        SignedDivide | UnsignedDivide | FloatDivide => "/",
        SignedRemainder | UnsignedRemainder => "%",
        And => "&",
        Or => "|",
        Xor => "^",
        ShiftLeft => "<<",
        SignedShiftRight | UnsignedShiftRight => ">>",
        Equal | FloatEqual => "==",
        NotEqual | FloatNotEqual => "!=",
        SignedLess | UnsignedLess | FloatLess => "<",
        SignedLessOrEqual | UnsignedLessOrEqual | FloatLessOrEqual => "<=",
        SignedGreater | UnsignedGreater | FloatGreater => ">",
        SignedGreaterOrEqual | UnsignedGreaterOrEqual | FloatGreaterOrEqual => ">=",
        _ => return None,
    })
}
