//! Writing the textual IR. Ill-typed IR prints too, so that it can be looked at.

use std::fmt;

use cranelift_entity::SecondaryMap;

use super::VERSION;
use crate::{
    Block, Constant, Definition, Edge, Function, Global, Location, LoopMark, Module, Opcode, Shape,
    Terminator, Type, Value,
};

/// The column where locations start, so that they stay out of the code's way.
const MARGIN: usize = 56;

/// The most elements of an initializer on one line.
const ELEMENTS_PER_LINE: usize = 12;

/// One line of a function, with what it stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The text, without a newline.
    pub text: String,
    /// The block that the line is in.
    pub block: Option<Block>,
    /// The instruction, slot or φ-function that the line defines.
    pub value: Option<Value>,
    /// The line's place in the source.
    pub location: Location,
}

/// Prints a module or its parts. Its `Display` is the whole module.
#[derive(Clone, Copy, Debug)]
pub struct Printer<'a> {
    module: &'a Module,
    shows_locations: bool,
    shows_phi: bool,
}

impl<'a> Printer<'a> {
    /// The printer whose output [`parse`](crate::parse) reads back.
    pub fn new(module: &'a Module) -> Self {
        Self { module, shows_locations: true, shows_phi: false }
    }

    /// Leaves out the places in the source.
    pub fn without_locations(self) -> Self {
        Self { shows_locations: false, ..self }
    }

    /// Writes block parameters as the textbook's φ-functions. They read back as parameters.
    pub fn with_phi(self) -> Self {
        Self { shows_phi: true, ..self }
    }

    /// The text of one function, ending in a newline.
    pub fn function(self, function: &Function) -> String {
        self.lines(function).into_iter().map(|line| line.text + "\n").collect()
    }

    /// The lines of one function.
    pub fn lines(self, function: &Function) -> Vec<Line> {
        let location = function.location;
        let line = |text| Line { text, block: None, value: None, location };
        let mut lines = vec![line(self.heading(function))];
        for &slot in &function.slots {
            lines.push(self.value_line(function, None, slot, slot_text(function, slot)));
        }
        let incoming = self.shows_phi.then(|| incoming_edges(function));
        for &block in &function.layout {
            lines.push(self.label_line(function, block));
            if let Some(incoming) = incoming.as_ref().filter(|_| block != function.entry()) {
                lines.extend(self.phi_lines(function, block, &incoming[block]));
            }
            lines.extend(function[block].instructions.iter().map(|&value| {
                self.value_line(function, Some(block), value, self.instruction(function, value))
            }));
            lines.push(self.terminator_line(function, block));
        }
        lines.push(Line { location: Location::UNKNOWN, ..line("}".into()) });
        lines
    }

    /// A value as an operand: `%sum.2`, `@a`, `0.25` or `"text"`.
    pub fn operand(self, function: &Function, value: Value) -> String {
        match function[value].definition {
            Definition::Constant(constant) => constant.to_string(),
            Definition::Global(global) => format!("@{}", self.module.globals[global].name),
            Definition::Text(text) => quoted(&self.module.texts[text]),
            _ => format!("%{}", function[value].name()),
        }
    }

    /// An instruction without its location. Any other value is shown as an operand.
    pub fn instruction(self, function: &Function, value: Value) -> String {
        let Some((opcode, operands)) = function.operation(value) else {
            return self.operand(function, value);
        };
        let ty = function.type_of(value);
        let mut words = Vec::new();
        if ty != Type::VOID {
            words.push(format!("%{} =", function[value].name()));
        }
        words.push(opcode.mnemonic().into());
        words.extend(function.flags(value).words().map(String::from));
        let written_type = function.written_type(value);
        words.extend((written_type != Type::VOID).then(|| written_type.to_string()));
        words.extend(self.operands_of(function, opcode, operands));
        words.extend((opcode.shape() == Shape::Convert).then(|| format!("to {ty}")));
        words.join(" ")
    }

    /// A block's terminator without its location.
    pub fn terminator(self, function: &Function, block: Block) -> String {
        let edge = |edge: &Edge| match function[edge.target].name() {
            label if edge.arguments.is_empty() || self.shows_phi => label.to_string(),
            label => format!("{label}({})", self.list(function, &edge.arguments)),
        };
        match &function[block].terminator {
            Terminator::Jump(only) => format!("jump {}", edge(only)),
            Terminator::Branch { condition, edges: [if_true, if_false], .. } => {
                let condition = self.operand(function, *condition);
                format!("branch {condition}, {}, {}", edge(if_true), edge(if_false))
            }
            Terminator::Return(Some(value)) => format!("return {}", self.operand(function, *value)),
            Terminator::Return(None) => "return".into(),
            Terminator::Unreachable => "unreachable".into(),
        }
    }

    fn heading(self, function: &Function) -> String {
        let linkage = if function.is_static { "static " } else { "" };
        let parameters = parameter_list(function, function.parameters());
        let mut words = vec![format!("{linkage}function @{}({parameters})", function.name)];
        words.extend((function.result != Type::VOID).then(|| format!("-> {}", function.result)));
        words.extend(function.origin.as_ref().map(|origin| format!("from @{origin}")));
        words.extend(self.place(function.location));
        words.join(" ") + " {"
    }

    fn label_line(self, function: &Function, block: Block) -> Line {
        let data = &function[block];
        let label = if block == function.entry() || data.parameters.is_empty() || self.shows_phi {
            format!("{}:", data.name())
        } else {
            format!("{}({}):", data.name(), parameter_list(function, &data.parameters))
        };
        let mark = match data.mark {
            LoopMark::None => "",
            LoopMark::Tuned => " tuned",
            LoopMark::Fallback => " fallback",
            LoopMark::Spare => " spare",
        };
        self.line(label + mark, Some(block), None, data.location)
    }

    fn phi_lines(self, function: &Function, block: Block, edges: &[(Block, &Edge)]) -> Vec<Line> {
        let phi_line = |(position, &value): (usize, &Value)| {
            let sources = edges.iter().filter_map(|&(source, edge)| {
                let argument = self.operand(function, *edge.arguments.get(position)?);
                Some(format!("[{argument}, {}]", function[source].name()))
            });
            let (name, ty) = (function[value].name(), function.type_of(value));
            let text = format!("%{name} = phi {ty} {}", comma_separated(sources));
            self.value_line(function, Some(block), value, text)
        };
        function[block].parameters.iter().enumerate().map(phi_line).collect()
    }

    fn terminator_line(self, function: &Function, block: Block) -> Line {
        let location = match function[block].terminator {
            Terminator::Branch { location, .. } => location,
            _ => Location::UNKNOWN,
        };
        self.line(format!("    {}", self.terminator(function, block)), Some(block), None, location)
    }

    fn value_line(
        self,
        function: &Function,
        block: Option<Block>,
        value: Value,
        text: String,
    ) -> Line {
        self.line(format!("    {text}"), block, Some(value), function[value].location)
    }

    fn line(self, text: String, block: Option<Block>, value: Option<Value>, at: Location) -> Line {
        let text = match self.place(at) {
            Some(place) => format!("{text:MARGIN$} {place}"),
            None => text,
        };
        Line { text, block, value, location: at }
    }

    fn place(self, location: Location) -> Option<String> {
        (self.shows_locations && location.is_known()).then(|| format!("at {location}"))
    }

    fn operands_of(
        self,
        function: &Function,
        opcode: Opcode,
        operands: &[Value],
    ) -> Option<String> {
        Some(match (opcode, operands) {
            (Opcode::Call(callee) | Opcode::Parallel(callee), _) => {
                format!(
                    "@{}({})",
                    self.module.functions[callee].name,
                    self.list(function, operands)
                )
            }
            (_, []) => return None,
            (Opcode::Load | Opcode::Element(_), _) => self.access(function, operands),
            (Opcode::Store, [value, access @ ..]) => {
                format!("{}, {}", self.operand(function, *value), self.access(function, access))
            }
            _ => self.list(function, operands),
        })
    }

    fn access(self, function: &Function, operands: &[Value]) -> String {
        let part = |(position, &value)| match (position, self.operand(function, value)) {
            (0, base) => base,
            (1, first) => format!("[{first}]"),
            (_, index) if position % 2 == 0 => format!("[{index} of "),
            (_, extent) => format!("{extent}]"),
        };
        operands.iter().enumerate().map(part).collect()
    }

    fn list(self, function: &Function, values: &[Value]) -> String {
        comma_separated(values.iter().map(|&value| self.operand(function, value)))
    }
}

impl fmt::Display for Printer<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "loupec-ir {VERSION}")?;
        if !self.module.source_name.is_empty() {
            writeln!(formatter, "source {}", quoted(self.module.source_name.as_bytes()))?;
        }
        if !self.module.globals.is_empty() {
            writeln!(formatter)?;
        }
        for global in self.module.globals.values() {
            writeln!(formatter, "{global}")?;
        }
        for function in self.module.functions.values() {
            write!(formatter, "\n{}", self.function(function))?;
        }
        Ok(())
    }
}

impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer::new(self).fmt(formatter)
    }
}

impl fmt::Display for Global {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let constness = if self.is_constant { "const " } else { "" };
        write!(formatter, "global {constness}@{}: {}", self.name, self.element)?;
        self.extents.iter().try_for_each(|extent| write!(formatter, "[{extent}]"))?;
        let mut next = 0;
        let element = |&(position, bits): &(u64, u64)| {
            let constant = Constant::from_bits(self.element.into(), bits);
            let follows = std::mem::replace(&mut next, position.wrapping_add(1)) == position;
            if follows { constant.to_string() } else { format!("[{position}] {constant}") }
        };
        let elements: Vec<_> = self.initial.iter().map(element).collect();
        let rows: Vec<_> = elements.chunks(ELEMENTS_PER_LINE).map(|row| row.join(", ")).collect();
        match &rows[..] {
            [] => Ok(()),
            [only] if self.extents.is_empty() => write!(formatter, " = {only}"),
            [only] => write!(formatter, " = {{ {only} }}"),
            _ => write!(formatter, " = {{\n    {}\n}}", rows.join(",\n    ")),
        }
    }
}

impl Function {
    /// The type that the textual IR writes after an instruction's mnemonic, or `void`.
    pub fn written_type(&self, value: Value) -> Type {
        use Opcode::*;
        let Some((opcode, operands)) = self.operation(value) else { return Type::VOID };
        match (opcode.shape(), opcode) {
            (_, Element(scalar) | Zero(scalar) | Allocate(scalar) | Malloc(scalar)) => {
                scalar.into()
            }
            (Shape::Shuffle, Splat | Pack) => self.type_of(value),
            (Shape::Compare | Shape::Convert | Shape::Shuffle, _)
            | (_, Store | MaskedStore | CompressedStore | CheckDivisor | Volatile) => {
                operands.first().map_or(Type::VOID, |&first| self.type_of(first))
            }
            (Shape::InputOutput, _) => Type::VOID,
            _ => self.type_of(value),
        }
    }
}

/// The edges into each block, with the blocks that they leave.
fn incoming_edges(function: &Function) -> SecondaryMap<Block, Vec<(Block, &Edge)>> {
    let mut incoming = SecondaryMap::<Block, Vec<_>>::new();
    for &block in &function.layout {
        for edge in function[block].terminator.edges() {
            incoming[edge.target].push((block, edge));
        }
    }
    incoming
}

fn slot_text(function: &Function, slot: Value) -> String {
    let (name, mark) =
        (function[slot].name(), if function[slot].is_uncleared { " uncleared" } else { "" });
    match function[slot].definition {
        Definition::Slot { element, count: 1 } => format!("slot %{name}: {element}{mark}"),
        Definition::Slot { element, count } => format!("slot %{name}: {element}[{count}]{mark}"),
        _ => format!("slot %{name}"),
    }
}

fn parameter_list(function: &Function, parameters: &[Value]) -> String {
    let declaration =
        |&value: &Value| format!("%{}: {}", function[value].name(), function[value].ty);
    comma_separated(parameters.iter().map(declaration))
}

fn comma_separated(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// A string literal in which letters of any script stay readable, and all else is ASCII.
fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_alphanumeric() || character == '\'' {
                text.push(character);
            } else {
                text.extend(character.to_string().as_bytes().escape_ascii().map(char::from));
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text + "\""
}
