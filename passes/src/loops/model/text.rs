//! The parts of a nest, spelled as C.
//!
//! An expression is a graph: after `x = x * x + x` has been forwarded n times, its tree has 3^n
//! leaves. So the [large parts that are shared](super::ExpressionPool::large_shared_parts) get
//! names, and a statement defines those that it needs.

use std::rc::Rc;

use loupec_ir::meaning::tested_operands;
use loupec_ir::{Function, Module, Opcode, Scalar, Shape, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::guard::Clause;
use super::{ExpressionId, Kind, Nest, Place, Statement, Subscript};
use crate::analysis::Wording;
use crate::analysis::c_syntax::{ATOM, PREFIX, Spelled, operator, type_name};
use crate::loops::math::{Affine, CounterId, Formula, Symbol};

/// Spells the parts of one nest.
#[derive(Clone)]
pub(crate) struct Speller<'a> {
    pub(crate) nest: &'a Nest,
    /// Rewrites a form before it is spelled.
    pub(crate) rewrite: &'a dyn Fn(&Affine) -> Affine,
    /// Names the counters of generated loops.
    pub(crate) counter_name: &'a dyn Fn(CounterId) -> String,
    /// For the values from outside the nest.
    pub(crate) words: Wording<'a>,
    /// The expressions that are spelled by a name.
    pub(crate) named: Rc<FxHashMap<ExpressionId, String>>,
}

impl<'a> Speller<'a> {
    /// A speller of the nest as it was written.
    pub(crate) fn new(module: &'a Module, function: &'a Function, nest: &'a Nest) -> Self {
        let named = names_of_shared_parts(module, function, nest).into();
        let words = Wording::new(function, &module.globals).with_casts();
        Self { nest, rewrite: &Affine::clone, counter_name: &|id| id.to_string(), words, named }
    }

    pub(crate) fn symbol(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Parameter(value) => self.invariant(value).within(PREFIX),
            Symbol::Iteration(id) => {
                self.nest.loops[id].name.clone() + &"_".repeat(self.nest.loops[id].shadows)
            }
            Symbol::Later(id) => self.symbol(id.into()) + "'",
            Symbol::Generated(counter) => (self.counter_name)(counter),
            Symbol::Auxiliary(id) => id.to_string(),
            Symbol::LaterAuxiliary(id) => format!("{id}'"),
            Symbol::Sought => "?".into(),
        }
    }

    /// A form in iteration numbers, as one in the source's counters where those differ.
    fn in_counters(&self, form: &Affine) -> Affine {
        let mut form = (self.rewrite)(form);
        // Innermost first, since a loop's offset may mention the loops around it.
        for (id, source) in self.nest.loops.iter().rev() {
            let travelled = Affine::from(id) - source.offset.clone();
            for (symbol, travelled) in
                [(Symbol::Later(id), travelled.later()), (id.into(), travelled)]
            {
                let coefficient = form.coefficient(symbol);
                if coefficient % source.step == 0 {
                    form = form.without(symbol) + travelled * (coefficient / source.step);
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
        let subscripts = place.subscripts().iter().map(|subscript| match subscript {
            Subscript::Affine(form) => format!("[{}]", self.form(form)),
            Subscript::Computed(index) => format!("[{}]", self.unextended(*index)),
        });
        let star = if place.cell().is_some() && place.subscripts().is_empty() { "*" } else { "" };
        format!("{star}{}{}", self.nest.storage_name(place), subscripts.collect::<String>())
    }

    /// The guard's clauses, but for those that only keep its own arithmetic safe.
    pub(crate) fn guard(&self) -> Vec<String> {
        let name = |&value: &Value| self.symbol(Symbol::Parameter(value));
        let product = |(factors, formula): &(Vec<Value>, Formula)| {
            let factors: String = factors.iter().map(|factor| name(factor) + " * ").collect();
            let is_zero = *formula == Affine::default().into();
            (!is_zero).then(|| format!("{factors}({})", self.formula(formula)))
        };
        let text = |clause: &Clause| match clause {
            Clause::Modest(_) => None,
            Clause::NotZero(value) => Some(format!("{} != 0", name(value))),
            Clause::Apart(spans) => {
                let [first, second] = [0, 1].map(|at| &self.nest.arrays[spans[at].array].name);
                Some(format!("apart({first}, {second})"))
            }
            _ if let Some(form) = clause.as_constraint() => Some(self.relation(form, ">=")),
            Clause::NotNegative(parts) => {
                Some(Vec::from_iter(parts.iter().filter_map(product)).join(" + ") + " >= 0")
            }
        };
        self.nest.guard.clauses.iter().filter_map(text).collect()
    }

    pub(crate) fn statement(&self, statement: &Statement) -> String {
        let expressions = &self.nest.expressions;
        // What only the assignment needs may fault unless the condition holds.
        let tested = expressions.parts(statement.condition.as_slice());
        let mut assigned = expressions.parts(&statement.roots());
        assigned.retain(|part| tested.binary_search(part).is_err());
        let action = self.after_definitions(&assigned, self.action(statement));
        let Some(condition) = statement.condition else { return action };
        let condition = self.expression(condition).text;
        self.after_definitions(&tested, format!("if ({condition}) {action}"))
    }

    /// `statement` or, if any of `parts` has a name, a block that defines those first.
    fn after_definitions(&self, parts: &[ExpressionId], statement: String) -> String {
        let definition = |&part: &ExpressionId| {
            let ty = type_name(self.nest.expressions[part].ty.scalar);
            Some(format!("{ty} {} = {}; ", self.named.get(&part)?, self.written_out(part).text))
        };
        let definitions: String = parts.iter().filter_map(definition).collect();
        if definitions.is_empty() { statement } else { format!("{{ {definitions}{statement} }}") }
    }

    /// The statement without its condition.
    fn action(&self, Statement { target, value, .. }: &Statement) -> String {
        let (expressions, place) = (&self.nest.expressions, self.place(target));
        match expressions[*value].operation() {
            Some((opcode, operands)) if opcode.shape() == Shape::Check => {
                let tested = tested_operands(operands).iter().map(|&id| self.unextended(id));
                let check = opcode.mnemonic().replace('.', "_");
                format!("{check}({});", Vec::from_iter(tested).join(", "))
            }
            // C has `&=` for a `bool` too, but no `&&=`.
            Some((opcode, &[old, operand]))
                if expressions[old].place() == Some(target)
                    && !self.named.contains_key(value)
                    && opcode.shape() == Shape::Binary
                    && let (symbol, ..ATOM) = operator(opcode, Scalar::I32) =>
            {
                format!("{place} {symbol}= {};", self.expression(operand).text)
            }
            _ => format!("{place} = {};", self.expression(*value).text),
        }
    }

    /// A subscript, without the widening that every subscript gets.
    fn unextended(&self, id: ExpressionId) -> String {
        match self.nest.expressions[id].operation().filter(|_| !self.named.contains_key(&id)) {
            Some((Opcode::SignExtend | Opcode::ZeroExtend, &[only])) => self.expression(only).text,
            _ => self.expression(id).text,
        }
    }

    fn expression(&self, id: ExpressionId) -> Spelled {
        self.named.get(&id).map_or_else(|| self.written_out(id), Spelled::atom)
    }

    fn written_out(&self, id: ExpressionId) -> Spelled {
        let expression = &self.nest.expressions[id];
        match &expression.kind {
            Kind::Constant(constant) => Spelled::literal(*constant),
            Kind::Invariant(value) => self.invariant(*value),
            Kind::Read(place) => Spelled::atom(self.place(place)),
            Kind::Bound(bound) => Spelled::atom(self.formula(bound)),
            Kind::Counter(form) => {
                let (text, (_, sum)) = (self.form(form), operator(Opcode::Add, Scalar::I64));
                Spelled { precedence: if text.contains([' ', '-']) { sum } else { ATOM }, text }
            }
            Kind::Operation(opcode, _, operands) => {
                let operands: Vec<_> = operands.iter().map(|&id| self.expression(id)).collect();
                Spelled::operation(*opcode, expression.ty.scalar, &operands)
            }
        }
    }

    fn invariant(&self, value: Value) -> Spelled {
        let named = self.words.operand(value);
        // The value that a counter starts from has the counter's name.
        if self.nest.loops.values().all(|source| source.name != named.text) {
            return named;
        }
        self.words.definition(value).unwrap_or_else(|| Spelled::atom(named.text + "_start"))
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
