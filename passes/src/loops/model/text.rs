//! Statements and accesses, spelled as C.
//!
//! An expression is a graph: after `x = x * x + x` has been forwarded n times, its tree has 3^n
//! leaves. So the [large parts that are shared](super::Expressions::large_shared_parts) get names,
//! and a statement defines those that it needs.

use std::rc::Rc;

use loupec_ir::{Constant, Definition, Function, Module, Opcode, Scalar, Shape, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dependence, ExpressionId, Kind, Nest, Place, Statement, Subscript};
use crate::analysis::Wording;
use crate::loops::math::{Affine, Formula, Symbol};

/// A C expression, and how tightly its outermost operator binds.
type Spelled = (String, u8);

const CONDITIONAL: u8 = 1;
const PREFIX: u8 = 12;
const ATOM: u8 = 13;

/// Spells the parts of one nest.
#[derive(Clone)]
pub(crate) struct Speller<'a> {
    pub(crate) module: &'a Module,
    pub(crate) function: &'a Function,
    pub(crate) nest: &'a Nest,
    /// Rewrites a form before it is spelled.
    pub(crate) rewrite: &'a dyn Fn(&Affine) -> Affine,
    /// The names of the generated loops' counters.
    pub(crate) generated: &'a [String],
    /// The expressions that are spelled by a name.
    pub(crate) named: Rc<FxHashMap<ExpressionId, String>>,
}

impl<'a> Speller<'a> {
    /// A speller of the nest as it was written.
    pub(crate) fn new(module: &'a Module, function: &'a Function, nest: &'a Nest) -> Self {
        let named = names_of_shared_parts(module, function, nest).into();
        Self { module, function, nest, rewrite: &Affine::clone, generated: &[], named }
    }

    pub(crate) fn symbol(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Parameter(value) => within(self.invariant(value, 0), PREFIX),
            Symbol::Iteration(index) => self.nest.loops[index].name.clone(),
            Symbol::Later(index) => format!("{}'", self.nest.loops[index].name),
            Symbol::Generated(index) => self.generated[index].clone(),
            Symbol::Sought => "?".into(),
        }
    }

    /// A form in iteration numbers, as one in the source's counters where those differ.
    fn in_counters(&self, form: &Affine) -> Affine {
        let mut form = (self.rewrite)(form);
        // Innermost first, since a loop's offset may mention the loops around it.
        for (index, source) in self.nest.loops.iter().enumerate().rev() {
            let offsets = [source.offset.clone(), source.offset.later()];
            for (symbol, offset) in
                [Symbol::Iteration(index), Symbol::Later(index)].into_iter().zip(offsets)
            {
                let coefficient = form.coefficient(symbol);
                if coefficient != 0 && coefficient % source.step == 0 {
                    form = form.without(symbol)
                        + (Affine::from(symbol) - offset) * (coefficient / source.step);
                }
            }
        }
        form
    }

    pub(crate) fn formula(&self, formula: &Formula) -> String {
        formula.map_forms(&|form| self.in_counters(form)).text(&|symbol| self.symbol(symbol))
    }

    pub(crate) fn form(&self, form: &Affine) -> String {
        self.in_counters(form).text(&|symbol| self.symbol(symbol))
    }

    /// `form >= 0` or `form == 0`.
    pub(crate) fn relation(&self, form: &Affine, relation: &str) -> String {
        self.in_counters(form).relation_text(relation, &|symbol| self.symbol(symbol))
    }

    pub(crate) fn place(&self, place: &Place) -> String {
        let subscripts = place.cell().into_iter().flat_map(|cell| &cell.subscripts);
        let subscripts = subscripts.map(|subscript| match subscript {
            Subscript::Affine(form) => format!("[{}]", self.form(form)),
            Subscript::Computed(index) => format!("[{}]", self.unextended(*index).0),
        });
        let star =
            if place.cell().is_some_and(|cell| cell.subscripts.is_empty()) { "*" } else { "" };
        format!("{star}{}{}", self.nest.storage_name(place), subscripts.collect::<String>())
    }

    /// "the flow dependence (1, -1) from `a[i][j]` in S1 to `a[i - 1][j + 1]` in S1".
    pub(crate) fn dependence(&self, dependence: &Dependence) -> String {
        let Dependence { from, to, .. } = dependence;
        let [from, to] = [from, to]
            .map(|it| format!("`{}` in {}", self.place(&it.place), self.nest.label(it.statement)));
        let kind = dependence.kind().name();
        match &dependence.vector[..] {
            [] => format!("the {kind} dependence from {from} to {to}"),
            _ => format!("the {kind} dependence {} from {from} to {to}", dependence.vector_text()),
        }
    }

    pub(crate) fn statement(&self, statement: &Statement) -> String {
        let expressions = &self.nest.expressions;
        // What only the assignment needs may fault unless the condition holds.
        let tested = expressions.parts(statement.condition.as_slice());
        let mut assigned = expressions.parts(&statement.roots());
        assigned.retain(|part| tested.binary_search(part).is_err());
        let action = self.after_definitions(&assigned, self.action(statement));
        let Some(condition) = statement.condition else { return action };
        self.after_definitions(&tested, format!("if ({}) {action}", self.expression(condition).0))
    }

    /// `statement` or, if any of `parts` has a name, a block that defines those first.
    fn after_definitions(&self, parts: &[ExpressionId], statement: String) -> String {
        let definition = |&part: &ExpressionId| {
            let (name, ty) = (self.name(part)?, type_name(self.nest.expressions[part].ty.scalar));
            Some(format!("{ty} {name} = {}; ", self.written_out(part).0))
        };
        let definitions: String = parts.iter().filter_map(definition).collect();
        if definitions.is_empty() { statement } else { format!("{{ {definitions}{statement} }}") }
    }

    /// The statement without its condition.
    fn action(&self, statement: &Statement) -> String {
        let target = self.place(&statement.target);
        let is_target =
            |&id: &ExpressionId| self.nest.expressions[id].place() == Some(&statement.target);
        match self.nest.expressions[statement.value].operation() {
            Some((opcode, operands)) if opcode.shape() == Shape::Check => {
                let tested = loupec_ir::meaning::tested_operands(operands).iter();
                let tested: Vec<_> = tested.map(|&operand| self.unextended(operand).0).collect();
                format!("{}({});", opcode.mnemonic().replace('.', "_"), tested.join(", "))
            }
            Some((opcode, [old, operand]))
                if is_target(old)
                    && self.name(statement.value).is_none()
                    && opcode.shape() == Shape::Binary
                    && precedence(opcode) < ATOM =>
            {
                format!("{target} {}= {};", spelling(opcode), self.expression(*operand).0)
            }
            _ => format!("{target} = {};", self.expression(statement.value).0),
        }
    }

    /// A subscript, without the widening that every subscript gets.
    fn unextended(&self, id: ExpressionId) -> Spelled {
        match self.nest.expressions[id].operation() {
            Some((Opcode::SignExtend | Opcode::ZeroExtend, &[narrow]))
                if self.name(id).is_none() =>
            {
                self.expression(narrow)
            }
            _ => self.expression(id),
        }
    }

    fn name(&self, id: ExpressionId) -> Option<&str> {
        self.named.get(&id).map(String::as_str)
    }

    fn expression(&self, id: ExpressionId) -> Spelled {
        self.name(id).map_or_else(|| self.written_out(id), |name| (name.into(), ATOM))
    }

    fn written_out(&self, id: ExpressionId) -> Spelled {
        let expression = &self.nest.expressions[id];
        match &expression.kind {
            Kind::Constant(constant) => literal(*constant),
            Kind::Invariant(value) => self.invariant(*value, 0),
            Kind::Read(place) => (self.place(place), ATOM),
            Kind::Bound(bound) => (self.formula(bound), ATOM),
            Kind::Counter(form) => {
                let text = self.form(form);
                let is_word = !text.contains([' ', '-']);
                (text, if is_word { ATOM } else { precedence(Opcode::Add) })
            }
            Kind::Operation(opcode, _, operands) => {
                let operands = operands.iter().map(|&operand| self.expression(operand)).collect();
                operation(*opcode, expression.ty.scalar, operands)
            }
        }
    }

    /// A value from outside the nest: by its name, or by how it is computed if it has none.
    pub(crate) fn invariant(&self, value: Value, depth: usize) -> Spelled {
        let data = &self.function[value];
        match (&data.definition, &data.name().stem) {
            (Definition::Constant(constant), _) => literal(*constant),
            (Definition::Global(global), _) => (self.module.globals[*global].name.clone(), ATOM),
            // The value that a counter starts from has the counter's name.
            (_, Some(stem)) if self.nest.loops.iter().any(|it| it.name == **stem) => {
                let words = Wording::new(self.function, &self.module.globals);
                match self.function.opcode(value) {
                    Some(Opcode::Load) => (words.expression(value), ATOM),
                    Some(_) => (words.expression(value), CONDITIONAL),
                    None => (format!("{stem}_start"), ATOM),
                }
            }
            (_, Some(stem)) => (stem.to_string(), ATOM),
            (Definition::Instruction(it), _) if depth < 3 => match (it.opcode, &it.operands[..]) {
                (Opcode::Load | Opcode::SignExtend, &[only]) => self.invariant(only, depth + 1),
                (opcode, operands) if opcode.is_lanewise() => {
                    let operands = operands.iter().map(|&it| self.invariant(it, depth + 1));
                    operation(opcode, data.ty.scalar, operands.collect())
                }
                _ => (Wording::new(self.function, &self.module.globals).name(value), ATOM),
            },
            _ => (format!("t{}", data.name()), ATOM),
        }
    }
}

/// `_t1`, `_t2` and so on, but for any of those that the program uses.
fn names_of_shared_parts(
    module: &Module,
    function: &Function,
    nest: &Nest,
) -> FxHashMap<ExpressionId, String> {
    let parts = nest.expressions.large_shared_parts();
    if parts.is_empty() {
        return FxHashMap::default();
    }
    let parameters = function.layout.iter().flat_map(|&block| &function[block].parameters);
    let values = parameters.chain(&function.slots).copied().chain(function.instructions());
    let locals = values.filter_map(|value| function[value].name().stem.as_deref());
    let globals = module.globals.values().map(|global| global.name.as_str());
    let taken: FxHashSet<_> = locals.chain(globals).collect();
    let names = (1..).map(|number| format!("_t{number}"));
    parts.into_iter().zip(names.filter(|name| !taken.contains(name.as_str()))).collect()
}

fn literal(constant: Constant) -> Spelled {
    let suffix = if constant.ty().scalar == Scalar::F32 { "f" } else { "" };
    let text = format!("{constant}{suffix}");
    let binding = if text.starts_with('-') { PREFIX } else { ATOM };
    (text, binding)
}

/// The text, in parentheses unless it binds at least as tightly as `needed`.
fn within((text, binding): Spelled, needed: u8) -> String {
    if binding >= needed { text } else { format!("({text})") }
}

fn operation(opcode: Opcode, result: Scalar, operands: Vec<Spelled>) -> Spelled {
    let binding = precedence(opcode);
    let operand = |index: usize, needed: u8| within(operands[index].clone(), needed);
    let text = match (opcode, result) {
        (Opcode::Select, _) => {
            format!("{} ? {} : {}", operand(0, 2), operand(1, 2), operand(2, CONDITIONAL))
        }
        (Opcode::And, Scalar::Bool) => {
            return (format!("{} && {}", operand(0, 3), operand(1, 3)), 3);
        }
        (Opcode::Or, Scalar::Bool) => {
            return (format!("{} || {}", operand(0, 2), operand(1, 2)), 2);
        }
        (Opcode::Not, Scalar::Bool) => format!("!{}", operand(0, ATOM)),
        _ if opcode.shape() == Shape::Convert => {
            format!("({}){}", type_name(result), operand(0, PREFIX))
        }
        (Opcode::Add, _)
            if let Some(size) =
                operands[1].0.strip_prefix('-').filter(|it| it.parse::<u64>().is_ok()) =>
        {
            format!("{} - {size}", operand(0, binding))
        }
        _ if binding == PREFIX => format!("{}{}", spelling(opcode), operand(0, ATOM)),
        _ if binding == ATOM => {
            let arguments: Vec<_> = (0..operands.len()).map(|index| operand(index, 0)).collect();
            format!("{}({})", spelling(opcode), arguments.join(", "))
        }
        _ => format!("{} {} {}", operand(0, binding), spelling(opcode), operand(1, binding + 1)),
    };
    (text, binding)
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

pub(super) fn spelling(opcode: Opcode) -> &'static str {
    operator(opcode).0
}

fn precedence(opcode: Opcode) -> u8 {
    operator(opcode).1
}

/// The C operator or function for an opcode, and how tightly it binds.
fn operator(opcode: Opcode) -> (&'static str, u8) {
    use Opcode::*;
    match opcode {
        Select => ("?", CONDITIONAL),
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
        Add | FloatAdd => ("+", 10),
        Subtract | FloatSubtract => ("-", 10),
        Multiply | FloatMultiply => ("*", 11),
        SignedDivide | UnsignedDivide | FloatDivide => ("/", 11),
        SignedRemainder | UnsignedRemainder => ("%", 11),
        Negate | FloatNegate => ("-", PREFIX),
        Not => ("~", PREFIX),
        SignedMinimum | UnsignedMinimum => ("min", ATOM),
        SignedMaximum | UnsignedMaximum => ("max", ATOM),
        _ if opcode.shape() == Shape::Convert => ("", PREFIX),
        _ => (opcode.mnemonic(), ATOM),
    }
}
