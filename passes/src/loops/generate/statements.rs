//! Statements and their expressions. In a vector loop a value is a vector only if it differs from
//! lane to lane.

use loupec_ir::{Flags, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use super::arrays::Address;
use super::enclosing::{Offsets, shifted};
use super::{Generator, Register};
use crate::loops::math::{Affine, CounterId, LoopId};
use crate::loops::model::{ArrayCell, ExpressionId, Kind, Place, Statement, VariableId};
use crate::loops::scan::Instance;

/// One copy of one statement, while it is emitted.
pub(super) struct Emission<'a> {
    iterations: &'a [(LoopId, Affine)],
    copy: &'a [(CounterId, i64)],
    done: FxHashMap<ExpressionId, Value>,
}

impl<'a> Emission<'a> {
    pub(super) fn new(iterations: &'a [(LoopId, Affine)], copy: &'a [(CounterId, i64)]) -> Self {
        Self { iterations, copy, done: FxHashMap::default() }
    }

    /// A form in the source's iterations, as one in the generated counters.
    pub(super) fn form(&self, form: &Affine) -> Affine {
        shifted(form.at(self.iterations), self.copy)
    }

    /// The address of a cell, if its subscripts are affine.
    pub(super) fn address(&self, cell: &ArrayCell) -> Option<Address> {
        let subscripts = cell.forms()?.into_iter().map(|form| self.form(form)).collect();
        Some(Address { array: cell.array, subscripts })
    }
}

impl Generator<'_> {
    pub(super) fn statement(&mut self, instance: &Instance, copy: &Offsets) {
        match self.enclosing.vector().filter(|strip| !strip.level.roles.is_empty()) {
            Some(strip) => self.play_role(strip, instance),
            None => self.assignment(instance, copy),
        }
    }

    pub(super) fn assignment(&mut self, instance: &Instance, copy: &[(CounterId, i64)]) {
        let Statement { condition, ref target, value, location, .. } =
            self.nest.statements[instance.statement];
        let here = &mut Emission::new(&instance.iterations, copy);
        self.builder.location = location;
        let condition = condition.map(|condition| self.expression(condition, here));
        let mut assign = |this: &mut Self, mask: Option<Value>| {
            let mut value = this.expression(value, here);
            this.builder.location = location;
            if let Some(mask) = mask {
                let (old, ty) = (this.read(target, here), this.nest.element_type(target));
                value = this.builder.lanewise(
                    Opcode::Select,
                    Flags::default(),
                    ty,
                    &[mask, value, old],
                );
            }
            this.write(target, value, here);
        };
        match (condition, self.enclosing.vector()) {
            (Some(condition), None) => self.when(condition, |this| assign(this, None)),
            // Lanes cannot branch: each computes the new value, and some keep the old.
            (mask, _) => assign(self, mask),
        }
    }

    pub(super) fn expression(&mut self, id: ExpressionId, here: &mut Emission) -> Value {
        if let Some(&done) = here.done.get(&id) {
            return done;
        }
        let expression = &self.nest.expressions[id];
        let value = match &expression.kind {
            Kind::Constant(constant) => self.builder.function.constant(*constant),
            Kind::Invariant(value) => self.builder.invariant(*value),
            Kind::Counter(form) => self.counter(&here.form(form), expression.ty),
            Kind::Bound(bound) => self.builder.formula(&bound.map_forms(&|form| here.form(form))),
            Kind::Read(place) => self.read(place, here),
            &Kind::Operation(opcode, mut flags, ref operands) => {
                let operands: Vec<_> =
                    operands.iter().map(|&id| self.expression(id, here)).collect();
                if expression.location.is_known() {
                    self.builder.location = expression.location;
                }
                // What was proved of the original may have rested on tests that are now made later.
                flags.no_overflow = false;
                self.builder.lanewise(opcode, flags, expression.ty, &operands)
            }
        };
        here.done.insert(id, value);
        value
    }

    pub(super) fn counter(&mut self, form: &Affine, ty: Type) -> Value {
        let (wide, builder) = (self.builder.form(form), &mut self.builder);
        let first =
            if ty == Type::I64 { wide } else { builder.instruction(Opcode::Truncate, ty, &[wide]) };
        let Some(strip) = self.enclosing.vector().filter(|it| form.mentions(it.level.counter))
        else {
            return first;
        };
        let step = |lane| builder.integer(ty, form.coefficient(strip.level.counter) * lane);
        let steps: Vec<_> = (0..strip.width).map(step).collect();
        let steps = builder.instruction(Opcode::Pack, ty.with_lanes(steps.len() as u8), &steps);
        builder.lanewise(Opcode::Add, Flags::default(), ty, &[first, steps])
    }

    pub(super) fn register(&self, variable: VariableId, copy: &[(CounterId, i64)]) -> Register {
        Register::Variable(variable, self.enclosing.private_offsets(variable, copy))
    }

    /// The type of a variable's register here.
    pub(super) fn variable_type(&self, variable: VariableId) -> Type {
        self.nest.variables[variable].ty.with_lanes(self.enclosing.lanes_of(variable))
    }

    fn read(&mut self, place: &Place, here: &mut Emission) -> Value {
        match *place {
            Place::Variable(variable) => {
                let known = self.registers.get(&self.register(variable, here.copy)).copied();
                known.unwrap_or_else(|| self.builder.zero(self.variable_type(variable)))
            }
            Place::Cell(ref cell) if let Some(address) = here.address(cell) => {
                self.read_cell(address)
            }
            Place::Cell(ref cell) => self.read_computed(cell, here),
        }
    }

    fn write(&mut self, place: &Place, value: Value, here: &mut Emission) {
        match *place {
            Place::Variable(variable) if self.nest.variables[variable].ty == Type::VOID => {}
            Place::Variable(variable) => {
                let value = self.builder.with_lanes(value, self.enclosing.lanes_of(variable));
                self.registers.insert(self.register(variable, here.copy), value);
            }
            Place::Cell(ref cell) if let Some(address) = here.address(cell) => {
                self.write_cell(address, value)
            }
            Place::Cell(ref cell) => self.write_computed(cell, value, here),
        }
    }
}
