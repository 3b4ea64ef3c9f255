//! Values in the source's words, for remarks: `a[i + 1]` rather than `%17`.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Definition, Function, Shape, Value};

use super::Globals;
use super::c_syntax::Spelled;

/// How many levels of an expression are spelt out.
const DEPTH: u32 = 4;

/// Spells the values of one function.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    function: &'a Function,
    globals: &'a Globals,
    shows_casts: bool,
}

impl<'a> Wording<'a> {
    pub(crate) fn new(function: &'a Function, globals: &'a Globals) -> Self {
        Self { function, globals, shows_casts: false }
    }

    /// For code, which must mean what the value does. In a remark, casts would only distract.
    pub(crate) fn with_casts(self) -> Self {
        Self { shows_casts: true, ..self }
    }

    /// The variable that holds `value`, or else the expression that computes it.
    pub fn name(self, value: Value) -> String {
        self.operand(value).text
    }

    /// The expression that computes `value`, even if a variable holds it.
    pub fn expression(self, value: Value) -> String {
        self.definition(value).unwrap_or_else(|| self.operand(value)).text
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

    /// [`name`](Self::name), as a part of a larger expression.
    pub(crate) fn operand(self, value: Value) -> Spelled {
        self.spell(value, DEPTH)
    }

    /// The expression that computes `value`, if an instruction does.
    pub(crate) fn definition(self, value: Value) -> Option<Spelled> {
        self.spell_operation(value, DEPTH)
    }

    fn spell(self, value: Value, depth: u32) -> Spelled {
        let data = &self.function[value];
        match (&data.definition, &data.name().stem) {
            (Definition::Constant(constant), _) => Spelled::literal(*constant),
            (Definition::Global(global), _) => Spelled::atom(&self.globals[*global].name),
            (_, Some(stem)) => Spelled::atom(&**stem),
            _ if depth == 0 => Spelled::atom("..."),
            _ => (self.spell_operation(value, depth))
                .unwrap_or_else(|| Spelled::atom(format!("%{}", data.name()))),
        }
    }

    /// Whether `opcode` is a conversion that goes unsaid.
    fn is_silent(self, opcode: Opcode) -> bool {
        opcode == SignExtend || !self.shows_casts && opcode.shape() == Shape::Convert
    }

    /// The start of a chain of nameless, silent conversions, which may be too long to recurse over.
    fn unconverted(self, mut value: Value) -> Value {
        while let Some((opcode, &[operand])) = self.function.operation(value)
            && self.is_silent(opcode)
            && self.function[value].name().stem.is_none()
        {
            value = operand;
        }
        value
    }

    fn spell_operation(self, value: Value, depth: u32) -> Option<Spelled> {
        let (opcode, operands) = self.function.operation(value)?;
        let part = |operand: Value| self.spell(operand, depth - 1);
        if let Some(access) = self.function.access(value) {
            let indices = access.indices().map(|index| format!("[{}]", part(index).text));
            let address_of = if matches!(opcode, Element(_)) { "&" } else { "" };
            let base = part(access.base()).text;
            let text = format!("{address_of}{}", base.trim_start_matches('&'));
            return Some(Spelled::atom(text + &indices.collect::<String>()));
        }
        Some(match opcode {
            _ if self.is_silent(opcode) => self.spell(self.unconverted(operands[0]), depth),
            _ if opcode.is_pure() => {
                let operands: Vec<_> = operands.iter().copied().map(part).collect();
                Spelled::operation(opcode, self.function.type_of(value).scalar, &operands)
            }
            _ => Spelled::atom(format!("{}(...)", opcode.mnemonic())),
        })
    }
}
