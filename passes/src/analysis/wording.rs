//! Values in the source's words, for remarks: `a[i + 1]` rather than `%17`.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Definition, Function, Module, Shape, Value};

use super::Globals;
use super::c_syntax::{Spelled, operator};
use crate::remark::{Mentions, SourceIndex};

/// How many levels of an expression are spelt out.
const DEPTH: u32 = 4;
/// And of one that is quoted from the source, which a reader knows.
const QUOTED_DEPTH: u32 = 7;

/// Whether the front end has made `name` up, as it does the bounds `a.low` and `a.high` of a pointer.
/// A member of a `struct` has a dot too, but the source declares it.
pub(crate) fn is_made_up(module: &Module, name: &str) -> bool {
    name.contains('.') && !module.declarations.iter().any(|known| known.name == name)
}

/// Spells the values of one function.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    function: &'a Function,
    globals: &'a Globals,
    source: Option<&'a SourceIndex>,
    /// Whether `function` is the source's own.
    is_original: bool,
    mentions: Option<&'a Mentions>,
}

impl<'a> Wording<'a> {
    pub(crate) fn new(function: &'a Function, globals: &'a Globals) -> Self {
        Self { function, globals, source: None, is_original: false, mentions: None }
    }

    /// For a function that is still as the source has it.
    pub(crate) fn of_source(self) -> Self {
        Self { is_original: true, ..self }
    }

    /// For a remark, which quotes the source where it can, and needs to know what it has mentioned.
    pub(crate) fn quoting(self, source: Option<&'a SourceIndex>, mentions: &'a Mentions) -> Self {
        Self { source, mentions: Some(mentions), ..self }
    }

    /// The variable that holds `value`, or else the expression that computes it.
    pub fn name(self, value: Value) -> String {
        self.mention(value);
        self.operand(value).text
    }

    /// The name of an operand of `value`, as the source has it.
    pub(crate) fn operand_of(self, value: Value, position: usize) -> String {
        let (words, value) = self.original(value).unwrap_or((self, value));
        words.name(words.function.operands(value)[position])
    }

    /// Whether `value` is in the source, for all that is known.
    pub(crate) fn is_written(self, value: Value) -> bool {
        self.is_original || self.source.is_none_or(|source| source.has(self.function, value))
    }

    /// Whether the source has words for `value`.
    pub(crate) fn can_name(self, value: Value) -> bool {
        let mentions = Mentions::default();
        Wording { mentions: Some(&mentions), ..self }.name(value);
        !mentions.has_made_up_name.get()
    }

    /// The expression that computes `value`, even if a variable holds it.
    pub fn expression(self, value: Value) -> String {
        self.mention(value);
        let (words, value) = self.original(value).unwrap_or((self, value));
        words.definition(value).unwrap_or_else(|| words.operand(value)).text
    }

    /// What an instruction is, as a noun phrase such as "the store to `a[i]`".
    pub fn phrase(self, value: Value) -> String {
        self.mention(value);
        if let Some((words, original)) = self.original(value) {
            return words.phrase(original);
        }
        let (text, operands) = (|| self.expression(value), self.function.operands(value));
        let first = || operands.first().map(|&operand| self.name(operand)).unwrap_or_default();
        match self.function.opcode(value) {
            Some(Load) => format!("the load of `{}`", text()),
            Some(Store) => format!("the store to `{}`", text()),
            Some(Zero(_)) => format!("the clearing of `{}`", first()),
            Some(CheckBounds | CheckAddress) if let Some(array) = self.checked_array(operands) => {
                format!("the bounds check on `{array}[{}]`", first())
            }
            Some(CheckBounds | CheckAddress) => format!("the bounds check on `{}`", first()),
            Some(CheckDivisor) => format!("the check that `{}` is not zero", first()),
            Some(CheckExtent) => format!("the check that `{}` is not negative", first()),
            Some(CheckAssert | CheckAssume | CheckUse) => {
                format!("the check that `{}` holds", first())
            }
            Some(CheckReturn) => "the check for a missing `return`".into(),
            Some(Call(_) | Parallel(_)) => {
                format!("the call on line {}", self.function[value].location.line)
            }
            Some(opcode) if opcode.has_effect() => format!("the `{}`", opcode.mnemonic()),
            _ => format!("`{}`", text()),
        }
    }

    /// [`name`](Self::name), as a part of a larger expression.
    pub(crate) fn operand(self, value: Value) -> Spelled {
        self.spell(value, self.depth())
    }

    /// The expression that computes `value`, if an instruction does.
    pub(crate) fn definition(self, value: Value) -> Option<Spelled> {
        self.spell_operation(value, self.depth())
    }

    fn depth(self) -> u32 {
        if self.is_original && self.source.is_some() { QUOTED_DEPTH } else { DEPTH }
    }

    fn mention(self, value: Value) {
        if let Some(Mentions { first, .. }) = self.mentions.filter(|_| !self.is_original) {
            first.set(first.get().or(Some(value)));
        }
    }

    fn note_made_up_name(self) {
        if let Some(mentions) = self.mentions.filter(|_| self.source.is_some()) {
            mentions.has_made_up_name.set(true);
        }
    }

    /// The instruction of the source that `value` came from, and the wording of its function.
    fn original(self, value: Value) -> Option<(Self, Value)> {
        let source = self.source.filter(|_| !self.is_original)?;
        let (function, original) = source.original(self.function, value)?;
        let globals = &source.module.globals;
        Some((Self { function, globals, is_original: true, ..self }, original))
    }

    /// Whether the source has `value` as a pointer parameter. Unlike a reference, that has bounds.
    fn is_pointer(self, value: Value) -> bool {
        let stem = |value: Value| self.function[value].name().stem.as_deref();
        let bounded = |&other: &Value| stem(other).and_then(|it| it.strip_suffix(".low"));
        self.is_original
            && stem(value).is_some()
            && self.function.parameters().iter().any(|other| bounded(other) == stem(value))
    }

    /// The array of a bounds check whose subscript is a constant, and so says too little by itself.
    fn checked_array(self, operands: &[Value]) -> Option<&'a str> {
        let &[subscript, .., name] = operands else { return None };
        let Definition::Text(text) = self.function[name].definition else { return None };
        self.function.as_constant(subscript)?;
        let name = str::from_utf8(&self.source?.module.texts[text]).ok()?;
        Some(name.trim_start_matches('*'))
    }

    fn spell(self, value: Value, depth: u32) -> Spelled {
        let data = &self.function[value];
        let is_known = |stem: &&str| self.source.is_none_or(|source| source.has_name(stem));
        match (&data.definition, data.name().stem.as_deref().filter(is_known)) {
            (Definition::Constant(constant), _) => Spelled::literal(*constant),
            (Definition::Global(global), _) => Spelled::atom(&self.globals[*global].name),
            (_, Some(stem)) => Spelled::atom(stem),
            _ if self.is_original
                && let Some((Load, &[variable])) = self.function.operation(value)
                && !self.is_pointer(variable) =>
            {
                self.spell(variable, depth)
            }
            _ if depth == 0 => Spelled::atom("..."),
            _ if let Some((words, original)) = self.original(value) => words.operand(original),
            _ if let Some(spelled) = self.spell_operation(value, depth) => spelled,
            // The result of a `?:`, a `&&` or a `||`.
            (_, None) if self.is_original && data.name().stem.is_none() => Spelled::atom("(...)"),
            _ => {
                self.note_made_up_name();
                Spelled::atom(format!("%{}", data.name()))
            }
        }
    }

    /// Whether `opcode` is a conversion, which in a remark would only distract.
    fn is_silent(self, opcode: Opcode) -> bool {
        opcode.shape() == Shape::Convert || opcode == Splat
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
            let is_through_pointer = access.rank() == 0 && self.is_pointer(access.base());
            let prefix = match opcode {
                Element(_) => "&",
                _ if is_through_pointer => "*",
                _ => "",
            };
            let base = part(access.base()).text;
            let text = format!("{prefix}{}", base.trim_start_matches('&'));
            return Some(Spelled::atom(text + &indices.collect::<String>()));
        }
        // C has no such operator. The front end uses it to count the elements of an array.
        if opcode == UnsignedMultiplyHigh && self.is_original {
            self.note_made_up_name();
        }
        Some(match opcode {
            _ if self.is_silent(opcode) => self.spell(self.unconverted(operands[0]), depth),
            Call(callee) if let Some(source) = self.source.filter(|_| self.is_original) => {
                let arguments = source.written_arguments(callee, operands).into_iter();
                let arguments = Vec::from_iter(arguments.map(|argument| part(argument).text));
                let name = &source.module.functions[callee].name;
                Spelled::atom(format!("{name}({})", arguments.join(", ")))
            }
            _ if opcode.is_pure() => {
                let scalar = self.function.type_of(value).scalar;
                if operator(opcode, scalar).0 == opcode.mnemonic() && !self.is_written(value) {
                    self.note_made_up_name();
                }
                let is_unsigned = matches!(opcode, UnsignedDivide | UnsignedRemainder);
                let operand = |&operand: &Value| match self.function.as_constant(operand) {
                    Some(number) if is_unsigned && self.is_original => {
                        Spelled::atom(number.bits().to_string())
                    }
                    _ => part(operand),
                };
                Spelled::operation(opcode, scalar, &Vec::from_iter(operands.iter().map(operand)))
            }
            _ => {
                // The library is made of these, so the source need not have them.
                if matches!(opcode, Reserve | Argument | ScanFrom | Volatile) {
                    self.note_made_up_name();
                }
                Spelled::atom(format!("{}(...)", opcode.mnemonic()))
            }
        })
    }
}
