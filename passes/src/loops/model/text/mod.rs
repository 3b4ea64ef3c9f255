//! The parts of a nest, spelled as C that means what they do.
//!
//! | file | sees to |
//! |---|---|
//! | [`forms`] | the source's counters in place of the numbers of iterations |
//! | [`typed`] | the casts that C needs |
//! | [`names`], [`invariants`] | names that mean the right thing at the nest |
//! | [`cells`] | the declared shape of each array |
//! | [`guard`] | the guard, simplified |
//!
//! An expression is a graph: after `x = x * x + x` has been forwarded n times, its tree has 3^n
//! leaves. So the [large parts that are shared](super::ExpressionPool::large_shared_parts) get
//! names, and a statement defines those that it needs.

mod cells;
mod forms;
mod guard;
mod invariants;
mod names;
mod typed;
mod vocabulary;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use loupec_ir::meaning::tested_operands;
use loupec_ir::{Function, Module, Opcode, Scalar, Shape};
use rustc_hash::FxHashMap;

use self::typed::{CType, Typed};
use self::vocabulary::Vocabulary;
use super::{ExpressionId, Kind, Nest, Place, Statement, VariableId};
use crate::analysis::c_syntax::{ATOM, SUM, Spelled, operator, type_name};
use crate::loops::math::{Affine, CounterId, Formula, Interval};

/// Spells the parts of one nest.
#[derive(Clone)]
pub(crate) struct Speller<'a> {
    pub(crate) nest: &'a Nest,
    /// Rewrites a form before it is spelled.
    pub(crate) rewrite: &'a dyn Fn(&Affine) -> Affine,
    /// Names the counters of generated loops, each of which is a `long`.
    pub(crate) counter_name: &'a dyn Fn(CounterId) -> String,
    pub(crate) vocabulary: Rc<Vocabulary<'a>>,
    /// The expressions that are spelled by a name.
    pub(crate) named: Rc<FxHashMap<ExpressionId, String>>,
    pub(crate) memo: Rc<Memo>,
    /// Whether the text is for a remark, which declares nothing, and so can use no new name.
    pub(crate) is_prose: bool,
}

/// What a speller has found out about its nest. An access is spelt for each of its dependences.
#[derive(Default)]
pub(crate) struct Memo {
    /// The bounds of forms.
    ranges: RefCell<BTreeMap<Affine, Interval>>,
    /// The types of the source's own variables.
    types: RefCell<BTreeMap<VariableId, CType>>,
}

impl<'a> Speller<'a> {
    /// A speller of the nest as it was written.
    pub(crate) fn new(module: &'a Module, function: &'a Function, nest: &'a Nest) -> Self {
        let vocabulary = Rc::new(Vocabulary::new(module, function));
        let names = (1..)
            .map(|number| format!("_t{number}"))
            .filter(|name| !vocabulary.has(name, nest.location()));
        let named = Rc::new(nest.expressions.large_shared_parts().into_iter().zip(names).collect());
        Self {
            nest,
            rewrite: &Affine::clone,
            counter_name: &|id| id.to_string(),
            vocabulary,
            named,
            memo: Rc::default(),
            is_prose: false,
        }
    }

    pub(crate) fn for_prose(self) -> Self {
        let named = Rc::new(self.named.keys().map(|&id| (id, "...".into())).collect());
        Self { named, is_prose: true, ..self }
    }

    pub(crate) fn place(&self, place: &Place) -> String {
        self.typed_place(place).spelled.text
    }

    pub(crate) fn statement(&self, statement: &Statement) -> String {
        let expressions = &self.nest.expressions;
        // What only the assignment needs may fault unless the condition holds.
        let tested = expressions.parts(statement.condition.as_slice());
        let mut assigned = expressions.parts(&statement.roots());
        assigned.retain(|part| tested.binary_search(part).is_err());
        let action = self.after_definitions(&assigned, self.action(statement));
        let Some(condition) = statement.condition else { return action };
        let condition = self.expression(condition).spelled.text;
        self.after_definitions(&tested, format!("if ({condition}) {action}"))
    }

    /// `statement` or, if any of `parts` has a name, a block that defines those first.
    fn after_definitions(&self, parts: &[ExpressionId], statement: String) -> String {
        let definition = |&part: &ExpressionId| {
            let (name, ty) = (self.named.get(&part)?, self.nest.expressions[part].ty.scalar);
            Some(format!("{} {name} = {}; ", type_name(ty), self.written_out(part).spelled.text))
        };
        let definitions: String = parts.iter().filter_map(definition).collect();
        if definitions.is_empty() { statement } else { format!("{{ {definitions}{statement} }}") }
    }

    /// The statement without its condition.
    fn action(&self, Statement { target, value, leaves, .. }: &Statement) -> String {
        let expressions = &self.nest.expressions;
        match expressions[*value].operation() {
            Some((_, &[_, exit])) if *leaves => {
                return format!("if ({}) break;", self.expression(exit).spelled.text);
            }
            Some((opcode, operands)) if opcode.shape() == Shape::Check => {
                return self.check(opcode, tested_operands(operands));
            }
            // C has `&=` for a `bool` too, but no `&&=`.
            Some((opcode, &[old, operand]))
                if expressions[old].place() == Some(target)
                    && !self.named.contains_key(value)
                    && opcode.shape() == Shape::Binary
                    && let (symbol, ..ATOM) = operator(opcode, Scalar::I32) =>
            {
                let operands = [old, operand].map(|id| self.expression(id)).to_vec();
                let operands = Typed::prepared(opcode, expressions[old].ty.scalar, operands);
                if operands[0].spelled.text == self.place(target) {
                    return format!(
                        "{} {symbol}= {};",
                        self.place(target),
                        operands[1].spelled.text
                    );
                }
            }
            _ => {}
        }
        format!("{} = {};", self.place(target), self.expression(*value).spelled.text)
    }

    /// A check, as a call. The bounds of an array parameter go by the array's name.
    fn check(&self, opcode: Opcode, tested: &[ExpressionId]) -> String {
        let mut arguments = Vec::new();
        for &id in tested {
            let expression = &self.nest.expressions[id];
            if let Kind::Invariant(value) = expression.kind
                && let Some(array) = self.vocabulary.bounded_array(value)
            {
                arguments.push(array.into());
                break;
            }
            arguments.push(self.expression(id).read_as_either(expression.ty.scalar).spelled.text);
        }
        format!("{}({});", opcode.mnemonic().replace('.', "_"), arguments.join(", "))
    }

    fn typed_place(&self, place: &Place) -> Typed {
        match place {
            Place::Variable(variable) => self.variable(*variable),
            Place::Cell(cell) => self.cell(cell),
        }
    }

    fn expression(&self, id: ExpressionId) -> Typed {
        let Some(name) = self.named.get(&id) else { return self.written_out(id) };
        Typed::new(Spelled::atom(name), CType::signed(self.nest.expressions[id].ty.scalar))
    }

    fn written_out(&self, id: ExpressionId) -> Typed {
        let (expressions, scalar) = (&self.nest.expressions, self.nest.expressions[id].ty.scalar);
        match &expressions[id].kind {
            Kind::Constant(constant) => Typed::literal(*constant),
            Kind::Invariant(value) => self.invariant(*value),
            Kind::Read(place) => self.typed_place(place),
            Kind::Counter(form) => self.counter_value(form, scalar),
            Kind::Bound(bound) => {
                let precedence = if matches!(bound, Formula::Affine(_)) { SUM } else { ATOM };
                let spelled = Spelled { text: self.formula(bound), precedence };
                Typed::new(spelled, self.type_of_formula(bound))
            }
            // A quoted statement only lists what it reads.
            Kind::Operation(Opcode::Pack, ..) => Typed::new(Spelled::atom("..."), CType::INT),
            Kind::Operation(opcode, _, operands) => {
                let from = expressions[operands[operands.len() - 1]].ty.scalar;
                let operands = operands.iter().map(|&id| self.expression(id)).collect();
                Typed::operation(*opcode, from, scalar, operands)
            }
        }
    }
}
