//! Statements and their expressions. In a vector loop a value is a vector only if it differs from
//! lane to lane.

use loupec_ir::{Constant, Opcode, Operands, Type, Value};
use rustc_hash::FxHashMap;

use super::Generator;
use super::lockstep::{Copy, shifted};
use crate::loops::code::Instance;
use crate::loops::math::{Affine, Symbol};
use crate::loops::model::{Cell, ExpressionId, Kind, Place, Subscript};

/// One copy of one statement, while it is emitted.
pub(super) struct Site<'a> {
    instance: &'a Instance,
    copy: &'a Copy,
    done: FxHashMap<ExpressionId, Value>,
}

impl<'a> Site<'a> {
    pub(super) fn new(instance: &'a Instance, copy: &'a Copy) -> Self {
        Self { instance, copy, done: FxHashMap::default() }
    }

    fn form(&self, form: &Affine) -> Affine {
        shifted(self.instance.rewritten(form), self.copy)
    }
}

impl Generator<'_> {
    pub(super) fn statement(&mut self, instance: &Instance, copy: &Copy) {
        let statement = &self.nest.statements[instance.statement];
        let site = &mut Site::new(instance, copy);
        self.builder.location = statement.location;
        let condition = statement.condition.map(|condition| self.expression(condition, site));
        let mut assign = |this: &mut Self, mask: Option<Value>| {
            let mut value = this.expression(statement.value, site);
            this.builder.location = statement.location;
            if let Some(mask) = mask {
                let old = this.read(&statement.target, site);
                value = this.operation(
                    Opcode::Select,
                    Default::default(),
                    this.nest.element_type(&statement.target),
                    vec![mask, value, old],
                );
            }
            this.write(&statement.target, value, site);
        };
        match condition {
            // Lanes cannot branch: each computes the new value, and some keep the old.
            Some(condition) if self.vector().is_none() => {
                self.when(condition, |this| assign(this, None))
            }
            mask => assign(self, mask),
        }
    }

    pub(super) fn expression(&mut self, id: ExpressionId, site: &mut Site) -> Value {
        if let Some(&done) = site.done.get(&id) {
            return done;
        }
        let expression = &self.nest.expressions[id];
        let value = match &expression.kind {
            Kind::Constant(constant) => self.builder.function.constant(*constant),
            Kind::Invariant(value) => self.invariant(*value),
            Kind::Counter(form) => self.counter(&site.form(form), expression.ty),
            Kind::Bound(bound) => self.formula(&bound.map_forms(&|form| site.form(form))),
            Kind::Read(place) => self.read(place, site),
            Kind::Operation(opcode, flags, operands) => {
                let operands =
                    operands.iter().map(|&operand| self.expression(operand, site)).collect();
                if expression.location.is_known() {
                    self.builder.location = expression.location;
                }
                self.operation(*opcode, *flags, expression.ty, operands)
            }
        };
        site.done.insert(id, value);
        value
    }

    fn operation(
        &mut self,
        opcode: Opcode,
        mut flags: loupec_ir::Flags,
        ty: Type,
        mut operands: Vec<Value>,
    ) -> Value {
        let lanes = operands
            .iter()
            .map(|&operand| self.builder.function.type_of(operand).lanes)
            .max()
            .unwrap_or(1);
        for operand in &mut operands {
            *operand =
                self.as_type(*operand, self.builder.function.type_of(*operand).with_lanes(lanes));
        }
        // What was proved of the original may have rested on tests that are now made later.
        flags.no_overflow = false;
        self.builder.flagged(opcode, flags, ty.with_lanes(lanes), &operands)
    }

    /// A scalar in every lane of `ty` or, if `ty` has but one, the lane of the last iteration.
    pub(super) fn as_type(&mut self, value: Value, ty: Type) -> Value {
        match (self.builder.function.type_of(value), self.builder.function.as_constant(value)) {
            (own, _) if own == ty => value,
            (_, Some(constant)) => {
                self.builder.function.constant(Constant::from_bits(ty, constant.bits()))
            }
            (own, _) if own.is_vector() => self.lane(value, own.lanes - 1),
            _ => self.builder.instruction(Opcode::Splat, ty, &[value]),
        }
    }

    pub(super) fn lane(&mut self, vector: Value, lane: u8) -> Value {
        let (ty, lane) = (self.builder.function.type_of(vector), self.integer(lane.into()));
        self.builder.instruction(Opcode::Extract, ty.with_lanes(1), &[vector, lane])
    }

    fn counter(&mut self, form: &Affine, ty: Type) -> Value {
        let wide = self.form(form);
        let first = if ty == Type::I64 {
            wide
        } else {
            self.builder.instruction(Opcode::Truncate, ty, &[wide])
        };
        let stride =
            |it: super::Lockstep| (form.coefficient(Symbol::Generated(it.of.counter)), it.count);
        let Some((stride, lanes)) = self.vector().map(stride).filter(|it| it.0 != 0) else {
            return first;
        };
        let steps: Vec<_> =
            (0..lanes).map(|lane| self.builder.integer(ty, stride * i64::from(lane))).collect();
        let steps = self.builder.instruction(Opcode::Pack, ty.with_lanes(lanes), &steps);
        self.operation(Opcode::Add, Default::default(), ty, vec![first, steps])
    }

    fn read(&mut self, place: &Place, site: &mut Site) -> Value {
        let cell = match *place {
            Place::Cell(ref cell) => cell,
            Place::Variable(variable) => {
                let nothing = Constant::zero(self.variable_type(variable));
                let known = self.registers.get(&self.register(variable, site.copy)).copied();
                return known.unwrap_or_else(|| self.builder.function.constant(nothing));
            }
        };
        if let Some(address) = self.address(cell, site.instance, site.copy) {
            return self.read_cell(&address);
        }
        let access = self.computed_access(cell, site);
        self.flush(|_, other| other.array == cell.array);
        self.builder.load(self.nest.element_type(place), &access)
    }

    fn write(&mut self, place: &Place, value: Value, site: &mut Site) {
        match *place {
            Place::Variable(variable) if self.nest.variables[variable].ty == Type::VOID => {}
            Place::Variable(variable) => {
                let value = self.as_type(value, self.variable_type(variable));
                self.registers.insert(self.register(variable, site.copy), value);
            }
            Place::Cell(ref cell) => match self.address(cell, site.instance, site.copy) {
                Some(address) => self.write_cell(address, value),
                None => {
                    let access = self.computed_access(cell, site);
                    self.forget(|_, other| other.array == cell.array);
                    self.builder.store(value, &access);
                }
            },
        }
    }

    fn computed_access(&mut self, cell: &Cell, site: &mut Site) -> Operands {
        let index = |subscript: &Subscript| match subscript {
            Subscript::Affine(form) => self.form(&site.form(form)),
            Subscript::Computed(index) => self.expression(*index, site),
        };
        let subscripts: Vec<_> = cell.subscripts.iter().map(index).collect();
        self.access(cell.array, &subscripts)
    }
}
