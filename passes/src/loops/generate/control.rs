//! Branches and loops, with a block parameter for each register that differs between two paths.

use loupec_ir::{Block, Edge, Opcode, Type, Value};

use super::{Generator, Register};
use crate::loops::math::CounterId;

impl Generator<'_> {
    /// Emits code that runs if `condition` holds.
    pub(super) fn when(&mut self, condition: Value, emit: impl FnOnce(&mut Self)) {
        match self.builder.function.as_constant(condition) {
            Some(known) if known.bits() == 0 => return,
            Some(_) => return emit(self),
            None => self.settle(),
        }
        let (start, location) = (self.builder.block, self.builder.location);
        let (before, then) = (self.registers.clone(), self.builder.function.add_block("nest.then"));
        self.builder.block = then;
        emit(self);
        self.settle();

        let join = self.builder.function.add_block("nest.join");
        let (mut skipped, mut taken) = (Vec::new(), Vec::new());
        for (register, new) in self.registers.clone() {
            let (old, ty) = (before.get(&register).copied(), self.builder.type_of(new));
            if old != Some(new) {
                // A variable that one path does not set is not read after that path.
                skipped.push(old.unwrap_or_else(|| self.builder.zero(ty)));
                taken.push(new);
                self.merge(join, register);
            }
        }
        self.builder.jump(join, &taken);
        (self.builder.block, self.builder.location) = (start, location);
        self.builder.branch(condition, Edge::new(then, &[]), Edge::new(join, &skipped));
        self.builder.block = join;
    }

    /// Emits code that runs if `first <= last`.
    pub(super) fn when_ordered(&mut self, [first, last]: [Value; 2], emit: impl FnOnce(&mut Self)) {
        let condition = match [first, last].map(|end| self.builder.function.as_integer(end)) {
            [Some(first), Some(last)] => self.builder.boolean(first <= last),
            _ => self.builder.compare(Opcode::SignedLessOrEqual, first, last),
        };
        self.when(condition, emit);
    }

    /// Emits a loop that runs at least once, in which `counter` goes from `first` to at most `last`.
    /// `changed` lists the registers that an iteration may leave changed. Returns where it has stopped.
    pub(super) fn repeat(
        &mut self,
        counter: CounterId,
        [first, last]: [Value; 2],
        step: i64,
        changed: &[Register],
        emit: impl FnOnce(&mut Self),
    ) -> Value {
        self.cycle(counter, first, changed, |this, index| {
            this.once(counter, index, emit);
            this.builder.location = this.location_of(counter);
            let next = this.builder.binary_with(Opcode::Add, index, step);
            this.builder.function.inherit_name(next, index);
            (next, this.builder.compare(Opcode::SignedLessOrEqual, next, last))
        })
    }

    /// The same for any steps. `emit` is given the index, and returns the next and whether to go on.
    pub(super) fn cycle(
        &mut self,
        counter: CounterId,
        first: Value,
        changed: &[Register],
        emit: impl FnOnce(&mut Self, Value) -> (Value, Value),
    ) -> Value {
        self.settle();
        let (name, location) = (&self.ast.counters[counter].name, self.location_of(counter));
        let function = &mut *self.builder.function;
        let header = function.add_block(&format!("{name}.loop"));
        (function[header].location, function[header].mark) = (location, self.enclosing.mark());
        let index = function.add_parameter(header, Type::I64, Some(name));
        let entry = self.edge_to(header, first, changed);
        self.builder.jump(header, &entry.arguments);
        changed.iter().for_each(|register| self.merge(header, register.clone()));

        self.builder.block = header;
        let (next, goes_on) = emit(self, index);
        let again = self.edge_to(header, next, changed);
        let exit = self.builder.function.add_block(&format!("{name}.done"));
        self.builder.branch(goes_on, again, Edge::new(exit, &[]));
        self.builder.block = exit;
        next
    }

    /// The edge that passes `index`, and then what `registers` hold now.
    pub(super) fn edge_to(&self, target: Block, index: Value, registers: &[Register]) -> Edge {
        let values = registers.iter().map(|register| self.registers[register]);
        Edge { target, arguments: [index].into_iter().chain(values).collect() }
    }

    /// Emits one iteration of a loop, in which `counter` is `index`.
    pub(super) fn once(&mut self, counter: CounterId, index: Value, emit: impl FnOnce(&mut Self)) {
        self.settle();
        let (outer, before) =
            (self.builder.counters[counter].replace(index), self.registers.clone());
        emit(self);
        self.settle();
        self.builder.counters[counter] = outer;
        self.registers.retain(|register, _| before.contains_key(register));
    }

    pub(super) fn location_of(&self, counter: CounterId) -> loupec_ir::Location {
        self.nest.loops[self.ast.counters[counter].origin].location
    }

    /// Makes a new parameter of `block` the value of `register`.
    pub(super) fn merge(&mut self, block: Block, register: Register) {
        let name = match &register {
            Register::Variable(variable, _) | Register::Handed(variable) => {
                &self.nest.variables[*variable].name
            }
            Register::LastStrip(_) => "strip",
            Register::Progress => "progress",
            Register::Stretch => "stretch",
            Register::Promoted(cell) | Register::Carried(cell) => {
                &self.nest.arrays[cell.array].name
            }
        };
        let ty = self.builder.type_of(self.registers[&register]);
        self.registers.insert(register, self.builder.function.add_parameter(block, ty, Some(name)));
    }
}
