//! From generated loops back to SSA, behind the guard and beside the original nest.
//!
//! The code is structured, so SSA needs no analysis: the generator keeps the current value of each
//! variable in a *register*, and [`control`] adds block parameters where paths join.

mod cells;
mod control;
mod entry;
mod lockstep;
mod outline;
mod statements;
mod threads;

use std::collections::BTreeMap;

use loupec_ir::{Builder, Function, FunctionId, LoopMark, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use self::cells::{Address, Cached};
pub(crate) use self::entry::install;
use self::lockstep::Lockstep;
use super::code::{Code, Listing};
use super::math::{Affine, Formula, Symbol};
use super::model::Nest;
use crate::edit::FreshNames;

/// Something whose current value the generator keeps.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Register {
    /// A variable, and which of the jammed iterations that it is private to this is.
    Variable(usize, Vec<i64>),
    /// A cell that is kept out of memory for the length of a loop.
    Promoted(Address),
    /// A cell that the previous iteration wrote.
    Carried(Address),
}

/// The functions that are made for threads to run.
pub(crate) struct Tasks {
    /// The number of functions in the module before these.
    first_id: usize,
    pub(crate) functions: Vec<Function>,
    /// The module may have tasks already, from an earlier run of the loop passes.
    names: FreshNames,
}

impl Tasks {
    pub(crate) fn new(module: &loupec_ir::Module) -> Self {
        Self {
            first_id: module.functions.len(),
            functions: Vec::new(),
            names: FreshNames::new(module),
        }
    }

    /// A name for the next task of the function `owner`.
    fn next_name(&mut self, owner: &str) -> String {
        let numbers = self.functions.len() + 1..;
        self.names.claim(numbers.map(|number| format!("{owner}.task{number}")))
    }

    fn add(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        cranelift_entity::EntityRef::new(self.first_id + self.functions.len() - 1)
    }
}

/// Where an array lies.
struct Layout {
    base: Value,
    inner_extents: Vec<Value>,
    /// The first subscript of each dimension, where that is not zero.
    origins: Vec<Value>,
}

struct Generator<'a> {
    builder: Builder<'a>,
    nest: &'a Nest,
    listing: &'a Listing,
    tasks: &'a mut Tasks,
    /// The copy, ahead of the nest, of each of its invariant instructions.
    invariants: FxHashMap<Value, Value>,
    layouts: Vec<Layout>,
    counters: Vec<Option<Value>>,
    /// The loops around this point whose iterations run several at a time.
    lockstep: Vec<Lockstep<'a>>,
    /// Forms that are at least zero here.
    facts: Vec<&'a Affine>,
    /// Whether this is for a few leftover iterations, which are not worth unrolling.
    is_leftover: bool,
    registers: BTreeMap<Register, Value>,
    /// The cells that this straight run of code has read or written.
    cache: Vec<Cached>,
    /// The forms that this block has computed.
    forms: FxHashMap<Affine, Value>,
    /// Whether a form is proved to lie outside a range, under the present facts.
    verdicts: FxHashMap<(Affine, i64, i64), bool>,
}

impl<'a> Generator<'a> {
    fn sequence(&mut self, body: &'a [Code]) {
        for code in body {
            match code {
                Code::For(generated) => self.counted(generated),
                Code::Threads(threads) => self.threads(threads),
                Code::Run(instance) => {
                    self.copies().iter().for_each(|copy| self.statement(instance, copy))
                }
                Code::If(conditions, body) => {
                    let tests: Vec<_> = conditions
                        .iter()
                        .map(|form| self.not_negative(&form.clone().into()))
                        .collect();
                    let condition = self.all_of(&tests);
                    self.when(condition, |this| {
                        this.assuming(conditions, |this| this.sequence(body))
                    });
                }
            }
        }
    }

    fn assuming(&mut self, facts: &'a [Affine], emit: impl FnOnce(&mut Self)) {
        let known = self.facts.len();
        self.facts.extend(facts);
        self.verdicts.clear();
        emit(self);
        self.facts.truncate(known);
        self.verdicts.clear();
    }

    fn mark(&self) -> LoopMark {
        if self.is_leftover && self.lockstep.iter().all(|it| !it.is_vector) {
            LoopMark::Fallback
        } else {
            LoopMark::Tuned
        }
    }

    fn invariant(&self, value: Value) -> Value {
        self.invariants.get(&value).copied().unwrap_or(value)
    }

    fn integer(&mut self, value: i64) -> Value {
        self.builder.integer(Type::I64, value)
    }

    /// The `i64` value of a form. Outer terms come first and the constant last, so that the later
    /// passes can hoist the one and fold the other into an address.
    fn form(&mut self, form: &Affine) -> Value {
        if let Some(&known) = self.forms.get(form) {
            return known;
        }
        let value = match (form.terms(), form.constant) {
            ([], constant) => return self.integer(constant),
            (&[(Symbol::Generated(counter), 1)], 0) => {
                return self.counters[counter].expect("the counter's loop is open");
            }
            (&[(Symbol::Parameter(value), 1)], 0) => match self.invariant(value) {
                value if self.builder.function.type_of(value) == Type::I64 => return value,
                value => self.builder.instruction(Opcode::SignExtend, Type::I64, &[value]),
            },
            (&[(_, 1)], 0) => unreachable!("generated code has no other symbols"),
            (&[(symbol, factor)], 0) => match self.form(&symbol.into()) {
                value if factor == -1 => self.builder.unary(Opcode::Negate, value),
                value => self.builder.binary_with(Opcode::Multiply, value, factor),
            },
            (&[.., (symbol, factor)], 0) => {
                let [outer, own] = [form.without(symbol), Affine::from(symbol) * factor.abs()]
                    .map(|it| self.form(&it));
                self.builder.binary(
                    if factor < 0 { Opcode::Subtract } else { Opcode::Add },
                    outer,
                    own,
                )
            }
            (_, constant) => {
                let terms = self.form(&(form.clone() - constant));
                self.builder.binary_with(Opcode::Add, terms, constant)
            }
        };
        self.forms.insert(form.clone(), value);
        value
    }

    fn formula(&mut self, formula: &Formula) -> Value {
        let (opcode, parts) = match formula {
            Formula::Affine(form) => return self.form(form),
            Formula::Quotient(form, divisor) => {
                let dividend = self.form(form);
                return self.floor_quotient(dividend, *divisor);
            }
            Formula::Least(parts) => (Opcode::SignedMinimum, parts),
            Formula::Greatest(parts) => (Opcode::SignedMaximum, parts),
        };
        let values: Vec<_> = parts.iter().map(|part| self.formula(part)).collect();
        values
            .into_iter()
            .reduce(|left, right| self.builder.binary(opcode, left, right))
            .expect("it has parts")
    }

    fn floor_quotient(&mut self, dividend: Value, divisor: i64) -> Value {
        if divisor.count_ones() == 1 {
            return self.builder.binary_with(
                Opcode::SignedShiftRight,
                dividend,
                divisor.trailing_zeros().into(),
            );
        }
        // For a negative x, floor(x / d) is ~(~x / d), and ~x is not negative.
        let sign = self.builder.binary_with(Opcode::SignedShiftRight, dividend, 63);
        let magnitude = self.builder.binary(Opcode::Xor, dividend, sign);
        let quotient = self.builder.binary_with(Opcode::UnsignedDivide, magnitude, divisor);
        self.builder.binary(Opcode::Xor, quotient, sign)
    }

    /// `max(last - first + 1, 0)`.
    fn length(&mut self, first: Value, last: Value) -> Value {
        let span = self.builder.binary(Opcode::Subtract, last, first);
        let length = self.builder.binary_with(Opcode::Add, span, 1);
        self.builder.binary_with(Opcode::SignedMaximum, length, 0)
    }

    fn not_negative(&mut self, formula: &Formula) -> Value {
        let (value, least) = match formula {
            Formula::Affine(form) => (self.form(&(form.clone() - form.constant)), -form.constant),
            _ => (self.formula(formula), 0),
        };
        let least = self.integer(least);
        self.builder.compare(Opcode::SignedGreaterOrEqual, value, least)
    }

    fn all_of(&mut self, tests: &[Value]) -> Value {
        let all = tests
            .iter()
            .copied()
            .reduce(|left, right| self.builder.binary(Opcode::And, left, right));
        all.unwrap_or_else(|| self.builder.boolean(true))
    }
}
