//! The IR as JSON, for passes in languages that would rather not parse text.
//!
//! It mirrors the textual IR, and each operand is a string in that notation. It is read by writing
//! it out as text, so that one parser decides what both forms mean.

use std::fmt::Write;

use loupec_ir::{
    self as ir, Constant, Definition, Location, LoopMark, Opcode, Printer, Shape, Type,
};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Module {
    version: u32,
    #[serde(default)]
    source: String,
    #[serde(default)]
    globals: Vec<Global>,
    functions: Vec<Function>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Global {
    name: String,
    r#type: String,
    extents: Vec<u64>,
    r#const: bool,
    /// The position and value of each element that is not zero.
    initial: Vec<(u64, String)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Function {
    name: String,
    r#static: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    returns: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Place,
    slots: Vec<Variable>,
    /// The first block's parameters are the function's.
    blocks: Vec<Block>,
}

/// A slot or a parameter.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Variable {
    name: String,
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    uncleared: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Place,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Block {
    label: String,
    parameters: Vec<Variable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Place,
    instructions: Vec<Instruction>,
    terminator: Terminator,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Instruction {
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<String>,
    op: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callee: Option<String>,
    operands: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Place,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Terminator {
    op: String,
    operands: Vec<String>,
    edges: Vec<Edge>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Place,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Edge {
    label: String,
    arguments: Vec<String>,
}

/// A line and a column.
type Place = Option<(u32, u32)>;

fn place(location: Location) -> Place {
    location.is_known().then_some((location.line, location.column))
}

fn named_type(ty: Type) -> Option<String> {
    (ty != Type::VOID).then(|| ty.to_string())
}

/// Writing.
impl Module {
    /// The module, with the functions that are `wanted`.
    pub fn of(module: &ir::Module, wanted: impl Fn(&ir::Function) -> bool) -> Self {
        let global = |global: &ir::Global| {
            let value = |bits| Constant::from_bits(global.element.into(), bits).to_string();
            Global {
                name: format!("@{}", global.name),
                r#type: global.element.to_string(),
                extents: global.extents.clone(),
                r#const: global.is_constant,
                initial: global
                    .initial
                    .iter()
                    .map(|&(position, bits)| (position, value(bits)))
                    .collect(),
            }
        };
        let functions = module.functions.values().filter(|function| wanted(function));
        Self {
            version: VERSION,
            source: module.source_name.clone(),
            globals: module.globals.values().map(global).collect(),
            functions: functions.map(|function| Writer { module, function }.function()).collect(),
        }
    }
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    module: &'a ir::Module,
    function: &'a ir::Function,
}

impl Writer<'_> {
    fn function(self) -> Function {
        let function = self.function;
        Function {
            name: format!("@{}", function.name),
            r#static: function.is_static,
            returns: named_type(function.result),
            from: function.origin.as_ref().map(|origin| format!("@{origin}")),
            at: place(function.location),
            slots: function.slots.iter().map(|&slot| self.variable(slot)).collect(),
            blocks: function.layout.iter().map(|&block| self.block(&function[block])).collect(),
        }
    }

    fn variable(self, value: ir::Value) -> Variable {
        let (name, data) = (self.operand(value), &self.function[value]);
        match data.definition {
            Definition::Slot { element, count } => Variable {
                name,
                r#type: element.to_string(),
                count: Some(count),
                uncleared: data.is_uncleared,
                at: place(data.location),
            },
            _ => Variable { name, r#type: data.ty.to_string(), ..Variable::default() },
        }
    }

    fn block(self, block: &ir::BlockData) -> Block {
        let (op, at) = match block.terminator {
            ir::Terminator::Jump(_) => ("jump", None),
            ir::Terminator::Branch { location, .. } => ("branch", place(location)),
            ir::Terminator::Return(_) => ("return", None),
            _ => ("unreachable", None),
        };
        let edge = |edge: &ir::Edge| Edge {
            label: self.function[edge.target].name().to_string(),
            arguments: self.operands(&edge.arguments),
        };
        let operands = self.operands(block.terminator.operand().as_slice());
        let edges = block.terminator.edges().iter().map(edge).collect();
        Block {
            label: block.name().to_string(),
            parameters: block.parameters.iter().map(|&value| self.variable(value)).collect(),
            mark: match block.mark {
                LoopMark::Tuned => Some("tuned".into()),
                LoopMark::Fallback => Some("fallback".into()),
                LoopMark::Spare => Some("spare".into()),
                _ => None,
            },
            at: place(block.location),
            instructions: block.instructions.iter().map(|&value| self.instruction(value)).collect(),
            terminator: Terminator { op: op.into(), operands, edges, at },
        }
    }

    fn instruction(self, value: ir::Value) -> Instruction {
        let function = self.function;
        let (opcode, operands) = function.operation(value).expect("a block holds instructions");
        let result = named_type(function.type_of(value));
        Instruction {
            result: result.as_ref().map(|_| self.operand(value)),
            op: opcode.mnemonic().into(),
            flags: function.flags(value).words().map(String::from).collect(),
            r#type: named_type(function.written_type(value)),
            callee: opcode
                .callee()
                .map(|callee| format!("@{}", self.module.functions[callee].name)),
            operands: self.operands(operands),
            to: result.filter(|_| opcode.shape() == Shape::Convert),
            at: place(function[value].location),
        }
    }

    fn operand(self, value: ir::Value) -> String {
        Printer::new(self.module).operand(self.function, value)
    }

    fn operands(self, values: &[ir::Value]) -> Vec<String> {
        values.iter().map(|&value| self.operand(value)).collect()
    }
}

/// Reading.
impl Module {
    /// The textual IR that says the same.
    pub fn text(&self) -> String {
        let source = self.source.as_bytes().escape_ascii();
        let mut text = format!("loupec-ir {}\nsource \"{source}\"\n", self.version);
        let globals = self.globals.iter().map(Global::line);
        for line in globals.chain(self.functions.iter().flat_map(Function::lines)) {
            writeln!(text, "{line}").expect("a string grows");
        }
        text
    }
}

impl Global {
    fn line(&self) -> String {
        let Self { name, r#type, extents, r#const, initial } = self;
        let constness = if *r#const { "const " } else { "" };
        let extents: String = extents.iter().map(|extent| format!("[{extent}]")).collect();
        let values: Vec<_> =
            initial.iter().map(|(position, value)| format!("[{position}] {value}")).collect();
        format!("global {constness}{name}: {type}{extents} = {{ {} }}", values.join(", "))
    }
}

impl Function {
    fn lines(&self) -> Vec<String> {
        let Self { name, r#static, returns, from, at, slots, blocks } = self;
        let linkage = if *r#static { "static " } else { "" };
        let parameters = blocks.first().map(Block::parameter_list).unwrap_or_default();
        let (returns, from, at) = (after("-> ", returns), after("from ", from), located(*at));
        let mut lines =
            vec![format!("{linkage}function {name}({parameters}){returns}{from}{at} {{")];
        for Variable { name, r#type, count, uncleared, at } in slots {
            let (count, mark) = (count.unwrap_or(1), if *uncleared { " uncleared" } else { "" });
            lines.push(format!("slot {name}: {type}[{count}]{mark}{}", located(*at)));
        }
        for (position, block) in blocks.iter().enumerate() {
            let parameters =
                if position == 0 { String::new() } else { format!("({})", block.parameter_list()) };
            lines.push(format!(
                "{}{parameters}:{}{}",
                block.label,
                after("", &block.mark),
                located(block.at)
            ));
            lines.extend(block.instructions.iter().map(Instruction::line));
            lines.push(block.terminator.line());
        }
        lines.push("}".into());
        lines
    }
}

impl Block {
    fn parameter_list(&self) -> String {
        let declare = |Variable { name, r#type, .. }: &Variable| format!("{name}: {type}");
        self.parameters.iter().map(declare).collect::<Vec<_>>().join(", ")
    }
}

impl Instruction {
    fn line(&self) -> String {
        let Self { result, op, flags, r#type, callee, operands, to, at } = self;
        let operands = match (callee, &operands[..]) {
            (Some(callee), _) => format!("{callee}({})", operands.join(", ")),
            (_, [value, access @ ..]) if op == Opcode::Store.mnemonic() => {
                format!("{value}, {}", element(access))
            }
            _ if op == "load" || op == "element" => element(operands),
            _ => operands.join(", "),
        };
        let result = result.as_ref().map(|result| format!("{result} = ")).unwrap_or_default();
        let flags: String = flags.iter().map(|flag| format!(" {flag}")).collect();
        format!(
            "{result}{op}{flags}{} {operands}{}{}",
            after("", r#type),
            after("to ", to),
            located(*at)
        )
    }
}

impl Terminator {
    fn line(&self) -> String {
        let edges =
            self.edges.iter().map(|edge| format!("{}({})", edge.label, edge.arguments.join(", ")));
        let items: Vec<_> = self.operands.iter().cloned().chain(edges).collect();
        format!("{} {}{}", self.op, items.join(", "), located(self.at))
    }
}

/// `base[first][index of extent]...`
fn element(operands: &[String]) -> String {
    let (outer, inner) = operands.split_at(operands.len().min(2));
    let first = outer.get(1..).into_iter().filter(|first| !first.is_empty());
    let subscripts =
        first.chain(inner.chunks(2)).map(|subscript| format!("[{}]", subscript.join(" of ")));
    outer.first().cloned().into_iter().chain(subscripts).collect()
}

fn after(word: &str, item: &Option<String>) -> String {
    item.as_ref().map(|item| format!(" {word}{item}")).unwrap_or_default()
}

fn located(place: Place) -> String {
    place.map(|(line, column)| format!(" at {line}:{column}")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::Module;

    #[test]
    fn every_form_survives_the_way_through_json() {
        let text = include_str!("../ir/tests/every-form.ir");
        let json =
            serde_json::to_string(&Module::of(&loupec_ir::parse(text).unwrap(), |_| true)).unwrap();
        let read_back = serde_json::from_str::<Module>(&json).unwrap().text();
        assert_eq!(loupec_ir::parse(&read_back).unwrap().to_string(), text);
    }
}
