//! The code of the statements that have [roles](Role) in a vector loop.

use loupec_ir::Opcode::*;
use loupec_ir::{Type, Value};

use super::enclosing::Strip;
use super::statements::Emission;
use super::{Generator, Register};
use crate::loops::model::{ExpressionId, Place, Role, VariableId};
use crate::loops::scan::Instance;

/// In place of the last strip that had work, if none has had any.
const NO_STRIP: i64 = i64::MIN;

/// A loop with roles lies in no jammed one, so each variable has one register.
pub(super) fn register_of(variable: VariableId) -> Register {
    Register::Variable(variable, Vec::new())
}

impl<'a> Generator<'a> {
    /// Prepares the registers ahead of the strips, and returns those that it adds.
    pub(super) fn take_up_roles(&mut self, Strip { level, width }: Strip) -> Vec<Register> {
        for register in level.handed().map(register_of) {
            let before = self.builder.with_lanes(self.registers[&register], width as u8);
            self.registers.insert(register, before);
        }
        let lasts = level.cast().filter(|(_, role)| matches!(role, Role::Last(_)));
        let added: Vec<_> = lasts.map(|(run, _)| Register::LastStrip(run.statement)).collect();
        self.registers.extend(added.iter().map(|it| (it.clone(), self.builder.long(NO_STRIP))));
        added
    }

    /// After the strips, leaves each variable as their last iteration would have.
    pub(super) fn finish_roles(&mut self, Strip { level, width }: Strip<'a>) {
        for register in level.handed().map(register_of) {
            let last = self.builder.with_lanes(self.registers[&register], 1);
            self.registers.insert(register, last);
        }
        for (run, _) in level.cast() {
            let Some(start) = self.registers.remove(&Register::LastStrip(run.statement)) else {
                continue;
            };
            let target = self.nest.statements[run.statement].target.variable().map(register_of);
            let none = self.builder.long(NO_STRIP);
            let is_found = self.builder.compare(NotEqual, start, none);
            let redo = |this: &mut Self| {
                let ends = [start, this.builder.offset(start, width - 1)];
                this.repeat(level.counter, ends, 1, target.as_slice(), |this| {
                    this.assignment(run, &[])
                });
            };
            self.inside(self.enclosing.in_remainder_of(level), |this| this.when(is_found, redo));
        }
    }

    /// Emits a statement of a loop in which some have roles.
    pub(super) fn play_role(&mut self, strip: Strip<'a>, run: &Instance) {
        for (other, role) in
            strip.level.cast().filter(|(other, _)| other.statement >= run.statement)
        {
            if matches!(role, Role::HandsOn { ahead_of, .. } if ahead_of <= run.statement) {
                self.hand_on(strip, other);
            }
        }
        let (statement, here) =
            (&self.nest.statements[run.statement], &mut Emission::new(&run.iterations, &[]));
        self.builder.location = statement.location;
        match strip.level.roles.get(&run.statement).copied() {
            None => self.assignment(run, &[]),
            Some(Role::Check) => self.test_check(run),
            Some(Role::Rare(changes)) => self.test_guess(strip.level, run, changes),
            Some(Role::Last(assigns)) => {
                let (has_work, register) =
                    (self.in_any_lane(assigns, here), Register::LastStrip(run.statement));
                let this_strip = self.builder.form(&strip.level.counter.into());
                let last = self.builder.select(has_work, this_strip, self.registers[&register]);
                self.registers.insert(register, last);
            }
            Some(Role::HandsOn { variable, .. }) => {
                self.registers
                    .insert(register_of(variable), self.registers[&Register::Handed(variable)]);
            }
            Some(Role::MakesRoom(_)) => {}
            Some(Role::Packs(_)) => self.pack(strip, run),
            Some(Role::Advances(steps)) => {
                let cursor = register_of(statement.target.variable().expect("it is a cursor"));
                let (mask, old) = (self.in_lanes(strip, steps, here), self.registers[&cursor]);
                let mut count = self.builder.instruction(Count, Type::I64, &[mask]);
                let ty = self.builder.type_of(old);
                if ty != Type::I64 {
                    count = self.builder.instruction(Truncate, ty, &[count]);
                }
                self.registers.insert(cursor, self.builder.binary(Add, old, count));
            }
            Some(Role::Costly) => {
                let is_needed =
                    self.in_any_lane(statement.condition.expect("it is a branch"), here);
                self.when(is_needed, |this| this.assignment(run, &[]));
            }
        }
    }

    /// Computes what each lane hands on, unless that is done, and gives each its neighbour's.
    fn hand_on(&mut self, strip: Strip<'a>, run: &Instance) {
        let statement = &self.nest.statements[run.statement];
        let variable = statement.target.variable().expect("it is a scalar");
        if self.registers.contains_key(&Register::Handed(variable)) {
            return;
        }
        for (other, role) in strip.level.cast() {
            if let Role::HandsOn { variable, .. } = role
                && self.nest.depends_on(statement.value, &Place::Variable(variable))
            {
                self.hand_on(strip, other);
            }
        }
        self.builder.location = statement.location;
        let new = self.in_lanes(strip, statement.value, &mut Emission::new(&run.iterations, &[]));
        let before = self.registers[&register_of(variable)];
        let received = self.builder.shuffle(&[before, new], |lane| lane + strip.width - 1);
        self.registers
            .extend([(Register::Handed(variable), new), (register_of(variable), received)]);
    }

    fn pack(&mut self, strip: Strip, run: &Instance) {
        let (statement, here) =
            (&self.nest.statements[run.statement], &mut Emission::new(&run.iterations, &[]));
        let cell = statement.target.cell().expect("it is a store");
        let mask = self.in_lanes(strip, statement.condition.expect("it is a filter"), here);
        let (value, subscripts) =
            (self.in_lanes(strip, statement.value, here), self.subscripts(cell, here));
        self.forget_array(cell.array);
        let access = self.arrays.access(&mut self.builder, cell.array, &subscripts);
        let element = Element(self.nest.arrays[cell.array].element);
        let pointer = self.builder.instruction(element, Type::POINTER, &access);
        self.builder.effect(CompressedStore, &[value, pointer, mask]);
    }

    /// An expression as a vector, even if its lanes are all the same.
    fn in_lanes(&mut self, strip: Strip, id: ExpressionId, here: &mut Emission) -> Value {
        let value = self.expression(id, here);
        self.builder.with_lanes(value, strip.width as u8)
    }

    pub(super) fn in_any_lane(&mut self, condition: ExpressionId, here: &mut Emission) -> Value {
        let mask = self.expression(condition, here);
        self.builder.any(mask)
    }
}
