//! A [`Builder`] that can also compute affine forms and formulas, and spread values over lanes.

use std::ops::{Deref, DerefMut};

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Builder, Constant, Flags, Type, Value};
use rustc_hash::FxHashMap;

use crate::loops::math::{Affine, CounterId, Formula, Symbol};

pub(super) struct NestBuilder<'a> {
    builder: Builder<'a>,
    /// The copy, ahead of the nest, of each of its invariant instructions.
    invariants: FxHashMap<Value, Value>,
    /// The values of the counters whose loops are open.
    pub(super) counters: SecondaryMap<CounterId, Option<Value>>,
    /// The forms that this block has computed.
    forms: FxHashMap<Affine, Value>,
}

impl<'a> Deref for NestBuilder<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for NestBuilder<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'a> NestBuilder<'a> {
    /// Starts by computing the nest's `invariants` again, where `builder` stands.
    pub(super) fn new(mut builder: Builder<'a>, invariants: &[Value]) -> Self {
        let mut copies = FxHashMap::default();
        for &value in invariants {
            let function = &mut *builder.function;
            let mut instruction = function.instruction(value).expect("an instruction").clone();
            instruction.operands.iter_mut().for_each(|x| *x = *copies.get(x).unwrap_or(x));
            let copy =
                function.add_instruction(instruction, function[value].ty, function[value].location);
            function.inherit_name(copy, value);
            builder.keep(copy);
            copies.insert(value, copy);
        }
        Self {
            builder,
            invariants: copies,
            counters: SecondaryMap::new(),
            forms: FxHashMap::default(),
        }
    }

    pub(super) fn forget_forms(&mut self) {
        self.forms.clear();
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    pub(super) fn invariant(&self, value: Value) -> Value {
        self.invariants.get(&value).copied().unwrap_or(value)
    }

    pub(super) fn long(&mut self, value: i64) -> Value {
        self.integer(Type::I64, value)
    }

    pub(super) fn zero(&mut self, ty: Type) -> Value {
        self.function.constant(Constant::zero(ty))
    }

    /// The `i64` value of a form. Outer terms come first and the constant last, so that the later
    /// passes can hoist the one and fold the other into an address.
    pub(super) fn form(&mut self, form: &Affine) -> Value {
        if let Some(&known) = self.forms.get(form) {
            return known;
        }
        let value = match (form.terms(), form.constant) {
            ([], constant) => return self.long(constant),
            (&[(Symbol::Generated(id), 1)], 0) => {
                return self.counters[id].expect("its loop is open");
            }
            (&[(Symbol::Parameter(value), 1)], 0) => match self.invariant(value) {
                value if self.type_of(value) == Type::I64 => return value,
                value => self.instruction(SignExtend, Type::I64, &[value]),
            },
            (&[(_, 1)], 0) => unreachable!("generated code has no other symbols"),
            (&[(symbol, factor)], 0) => match self.form(&symbol.into()) {
                value if factor == -1 => self.unary(Negate, value),
                value => self.binary_with(Multiply, value, factor),
            },
            (&[.., (symbol, factor)], 0) => {
                let outer = self.form(&form.without(symbol));
                let last = self.form(&(Affine::from(symbol) * factor.abs()));
                self.binary(if factor < 0 { Subtract } else { Add }, outer, last)
            }
            (_, constant) => {
                let terms = self.form(&(form.clone() - constant));
                self.binary_with(Add, terms, constant)
            }
        };
        self.forms.insert(form.clone(), value);
        value
    }

    pub(super) fn formula(&mut self, formula: &Formula) -> Value {
        let (opcode, parts) = match formula {
            Formula::Affine(form) => return self.form(form),
            Formula::Quotient(form, divisor) => {
                let dividend = self.form(form);
                return self.floor_quotient(dividend, *divisor);
            }
            Formula::Least(parts) => (SignedMinimum, parts),
            Formula::Greatest(parts) => (SignedMaximum, parts),
        };
        let values = parts.iter().map(|part| self.formula(part)).collect();
        self.reduce(opcode, values).expect("it has parts")
    }

    pub(super) fn bounds(&mut self, bounds: &[Formula; 2]) -> [Value; 2] {
        bounds.each_ref().map(|bound| self.formula(bound))
    }

    /// All of `values`, joined from the left by `opcode`.
    pub(super) fn reduce(&mut self, opcode: Opcode, values: Vec<Value>) -> Option<Value> {
        values.into_iter().reduce(|left, right| self.binary(opcode, left, right))
    }

    /// Whether each of `forms` is at least zero.
    pub(super) fn all_hold(&mut self, forms: impl Iterator<Item = Affine>) -> Value {
        let tests = forms.map(|form| self.not_negative(&form.into())).collect();
        self.reduce(And, tests).unwrap_or_else(|| self.boolean(true))
    }

    pub(super) fn floor_quotient(&mut self, dividend: Value, divisor: i64) -> Value {
        if divisor.count_ones() == 1 {
            return self.binary_with(SignedShiftRight, dividend, divisor.trailing_zeros().into());
        }
        // For a negative x, floor(x / d) is ~(~x / d), and ~x is not negative.
        let sign = self.binary_with(SignedShiftRight, dividend, 63);
        let magnitude = self.binary(Xor, dividend, sign);
        let quotient = self.binary_with(UnsignedDivide, magnitude, divisor);
        self.binary(Xor, quotient, sign)
    }

    /// Of two positive numbers.
    pub(super) fn ceiling_quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let lessened = self.binary_with(Subtract, dividend, 1);
        let quotient = self.binary(UnsignedDivide, lessened, divisor);
        self.binary_with(Add, quotient, 1)
    }

    pub(super) fn offset(&mut self, value: Value, offset: i64) -> Value {
        match self.function.as_integer(value) {
            Some(known) => self.long(known + offset),
            None => self.binary_with(Add, value, offset),
        }
    }

    /// `max(last - first + 1, 0)`.
    pub(super) fn length(&mut self, [first, last]: [Value; 2]) -> Value {
        let span = self.binary(Subtract, last, first);
        let length = self.binary_with(Add, span, 1);
        self.binary_with(SignedMaximum, length, 0)
    }

    pub(super) fn not_negative(&mut self, formula: &Formula) -> Value {
        let least = if let Formula::Affine(form) = formula { -form.constant } else { 0 };
        let (value, least) = (self.formula(&formula.plus(least)), self.long(least));
        self.compare(SignedGreaterOrEqual, value, least)
    }

    /// An operation with as many lanes as any of its operands.
    pub(super) fn lanewise(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        ty: Type,
        operands: &[Value],
    ) -> Value {
        let lanes = operands.iter().map(|&operand| self.type_of(operand).lanes).fold(1, u8::max);
        let operands: Vec<_> =
            operands.iter().map(|&operand| self.with_lanes(operand, lanes)).collect();
        self.flagged(opcode, flags, ty.with_lanes(lanes), &operands)
    }

    /// A scalar in so many lanes or, if that is one, a vector's lane of the last iteration.
    pub(super) fn with_lanes(&mut self, value: Value, lanes: u8) -> Value {
        let (old, new) = (self.type_of(value), self.type_of(value).with_lanes(lanes));
        match self.function.as_constant(value) {
            _ if old == new => value,
            Some(constant) => self.function.constant(Constant::from_bits(new, constant.bits())),
            None if old.is_vector() => self.lane(value, old.lanes - 1),
            None => self.instruction(Splat, new, &[value]),
        }
    }

    /// The vector whose each lane is that of `vectors`, laid end to end, which `source` gives for it.
    pub(super) fn shuffle(&mut self, vectors: &[Value], source: impl Fn(i64) -> i64) -> Value {
        let ty = self.type_of(vectors[0]);
        let lanes: Vec<_> = (0..ty.lanes).map(|lane| self.long(source(lane.into()))).collect();
        self.instruction(Shuffle, ty, &[vectors, &lanes].concat())
    }

    /// Whether a condition holds in any of its lanes, of which it may have just one.
    pub(super) fn any(&mut self, condition: Value) -> Value {
        match self.type_of(condition).is_vector() {
            true => self.instruction(Any, Type::BOOL, &[condition]),
            false => condition,
        }
    }

    pub(super) fn lane(&mut self, vector: Value, lane: u8) -> Value {
        let (ty, lane) = (self.type_of(vector), self.long(lane.into()));
        self.instruction(Extract, ty.with_lanes(1), &[vector, lane])
    }
}
