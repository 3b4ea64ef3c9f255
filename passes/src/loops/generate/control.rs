//! Branches and loops, with a block parameter for each register that differs between two paths.

use loupec_ir::{Block, Constant, Edge, Opcode, Value};

use super::{Generator, Register};

impl Generator<'_> {
    /// Ends the straight run of code: its stores reach memory, and its values are forgotten.
    pub(super) fn settle(&mut self) {
        self.flush(|_, _| true);
        self.cache.clear();
        self.forms.clear();
    }

    /// Emits code that runs if `condition` holds.
    pub(super) fn when(&mut self, condition: Value, emit: impl FnOnce(&mut Self)) {
        match self.builder.function.as_constant(condition) {
            Some(known) if known.bits() == 0 => return,
            Some(_) => return emit(self),
            None => self.settle(),
        }
        let (start, before, location) =
            (self.builder.block, self.registers.clone(), self.builder.location);
        let then = self.builder.function.add_block("nest.then");
        self.builder.block = then;
        emit(self);
        self.settle();

        let join = self.builder.function.add_block("nest.join");
        let (mut skipped, mut taken) = (Vec::new(), Vec::new());
        for (register, new) in self.registers.clone() {
            if before.get(&register) != Some(&new) {
                // A variable that one path does not set is not read after that path.
                let nothing = Constant::zero(self.builder.function.type_of(new));
                skipped.push(
                    before
                        .get(&register)
                        .copied()
                        .unwrap_or_else(|| self.builder.function.constant(nothing)),
                );
                taken.push(new);
                self.merge(join, register, new);
            }
        }
        self.builder.jump(join, &taken);
        (self.builder.block, self.builder.location) = (start, location);
        self.builder.branch(condition, Edge::new(then, &[]), Edge::new(join, &skipped));
        self.builder.block = join;
    }

    /// Emits code that runs if `first <= last`.
    pub(super) fn when_ordered(&mut self, first: Value, last: Value, emit: impl FnOnce(&mut Self)) {
        let function = &self.builder.function;
        let condition = match function.as_integer(first).zip(function.as_integer(last)) {
            Some((first, last)) => self.builder.boolean(first <= last),
            None => self.builder.compare(Opcode::SignedLessOrEqual, first, last),
        };
        self.when(condition, emit);
    }

    /// Emits a loop that runs at least once, in which `counter` goes from `first` to at most `last`.
    /// `changed` lists the registers that an iteration may leave changed.
    pub(super) fn repeat(
        &mut self,
        counter: usize,
        [first, last]: [Value; 2],
        step: i64,
        changed: &[Register],
        emit: impl FnOnce(&mut Self),
    ) {
        self.settle();
        let own = &self.listing.counters[counter];
        let location = self.nest.loops[own.origin].location;
        let header = self.builder.function.add_block(&format!("{}.loop", own.name));
        (self.builder.function[header].location, self.builder.function[header].mark) =
            (location, self.mark());
        let index =
            self.builder.function.add_parameter(header, loupec_ir::Type::I64, Some(&own.name));
        let values = |this: &Self, index: Value| -> Vec<_> {
            [index]
                .into_iter()
                .chain(changed.iter().map(|register| this.registers[register]))
                .collect()
        };
        let initial = values(self, first);
        self.builder.jump(header, &initial);
        changed
            .iter()
            .zip(&initial[1..])
            .for_each(|(register, &value)| self.merge(header, register.clone(), value));

        self.builder.block = header;
        let (outer, before) = (self.counters[counter].replace(index), self.registers.clone());
        emit(self);
        self.settle();
        self.counters[counter] = outer;
        self.registers.retain(|register, _| before.contains_key(register));

        self.builder.location = location;
        let next = self.builder.binary_with(Opcode::Add, index, step);
        self.builder.function.inherit_name(next, index);
        let goes_on = self.builder.compare(Opcode::SignedLessOrEqual, next, last);
        let exit = self.builder.function.add_block(&format!("{}.done", own.name));
        let again = values(self, next);
        self.builder.branch(goes_on, Edge::new(header, &again), Edge::new(exit, &[]));
        self.builder.block = exit;
    }

    /// Makes a new parameter of `block`, like `model`, the value of `register`.
    fn merge(&mut self, block: Block, register: Register, model: Value) {
        let name = match &register {
            Register::Variable(variable, _) => &self.nest.variables[*variable].name,
            Register::Promoted(address) | Register::Carried(address) => {
                &self.nest.arrays[address.array].name
            }
        };
        let ty = self.builder.function.type_of(model);
        let parameter = self.builder.function.add_parameter(block, ty, Some(name));
        self.registers.insert(register, parameter);
    }
}
