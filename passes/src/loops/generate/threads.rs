//! Sharing a range of iterations among tasks.
//!
//! The number of tasks follows from the amount of work alone, never from the number of threads. A
//! reduction's partial results are therefore the same on any machine, and are combined in order.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Constant, Terminator, Type, Value};

use super::outline::outline;
use super::{Generator, Register};
use crate::loops::code::Threads;
use crate::loops::model::Place;
use crate::loops::tune::cost::LEAST_TASK_CYCLES;

/// Enough for threads that claim tasks as they go to even out a triangular nest.
const MOST_TASKS: i64 = 32;

impl<'a> Generator<'a> {
    pub(super) fn threads(&mut self, threads: &'a Threads) {
        self.builder.location =
            self.nest.loops[self.listing.counters[threads.ends[0]].origin].location;
        let [first, last] = [&threads.first, &threads.last].map(|end| self.formula(end));
        self.when_ordered(first, last, |this| {
            let length = this.length(first, last);
            let wanted = this.worthwhile_tasks(threads);
            let (grain, grains) = (
                this.integer(threads.grain),
                this.builder.binary_with(Multiply, wanted, threads.grain),
            );
            let block = this.ceiling_quotient(length, grains);
            let block = this.builder.binary(Multiply, block, grain);
            this.builder.function.rename(block, "block");
            let count = this.ceiling_quotient(length, block);
            this.builder.function.rename(count, "tasks");
            this.run_tasks(threads, [first, last], block, count);
        });
    }

    fn ceiling_quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let lessened = self.builder.binary_with(Subtract, dividend, 1);
        let quotient = self.builder.binary(UnsignedDivide, lessened, divisor);
        self.builder.binary_with(Add, quotient, 1)
    }

    /// The work, counted in floating point so that it cannot overflow, in units of a task.
    fn worthwhile_tasks(&mut self, threads: &Threads) -> Value {
        let (cycles, ranges) = &threads.work;
        let mut tasks = self.builder.float(Type::F64, cycles / LEAST_TASK_CYCLES);
        for (first, last) in ranges {
            let [first, last] = [first, last].map(|end| self.formula(end));
            let length = self.length(first, last);
            let length = self.builder.instruction(SignedToFloat, Type::F64, &[length]);
            tasks = self.builder.binary(FloatMultiply, tasks, length);
        }
        let tasks = self.builder.instruction(FloatToSigned, Type::I64, &[tasks]);
        let tasks = self.builder.binary_with(SignedMinimum, tasks, MOST_TASKS);
        self.builder.binary_with(SignedMaximum, tasks, 1)
    }

    fn run_tasks(
        &mut self,
        threads: &'a Threads,
        [first, last]: [Value; 2],
        block: Value,
        count: Value,
    ) {
        let mut partials = Vec::new();
        for (place, combiner) in &threads.accumulators {
            let Place::Variable(variable) = *place else {
                unreachable!("tasks accumulate in variables")
            };
            let own = &self.nest.variables[variable];
            // A slot would stay for as long as the frame, on each level of a recursion.
            let array = self.builder.instruction(Allocate(own.ty.scalar), Type::POINTER, &[count]);
            self.builder.function.rename(array, &format!("{}.partial", own.name));
            partials.push((Register::Variable(variable, Vec::new()), array, own.ty, *combiner));
        }

        self.settle();
        let (caller, location, start) =
            (self.builder.block, self.builder.location, self.builder.function.layout.len());
        let outside = self.registers.clone();
        self.builder.block = self.builder.function.add_block("task");
        let task = self.builder.function.add_parameter(self.builder.block, Type::I64, Some("task"));
        let skipped = self.builder.binary(Multiply, task, block);
        let low = self.builder.binary(Add, first, skipped);
        let next = self.builder.binary(Add, low, block);
        let high = self.builder.binary_with(Subtract, next, 1);
        let high = self.builder.binary(SignedMinimum, high, last);
        for (end, value) in threads.ends.into_iter().zip([low, high]) {
            self.builder.function.rename(value, &self.listing.counters[end].name);
            self.counters[end] = Some(value);
        }
        for (register, _, ty, combiner) in &partials {
            self.registers
                .insert(register.clone(), self.builder.function.constant(combiner.identity(*ty)));
        }
        self.sequence(&threads.body);
        self.settle();
        for (register, array, ..) in &partials {
            self.builder.store(self.registers[register], &[*array, task]);
        }
        self.builder.terminate(Terminator::Return(None));

        let blocks = self.builder.function.layout.split_off(start);
        let name = self.tasks.next_name(&self.builder.function.name);
        let (function, captured) = outline(self.builder.function, &blocks, name);
        (self.builder.block, self.builder.location, self.registers) = (caller, location, outside);
        self.builder.effect(
            Opcode::Parallel(self.tasks.add(function)),
            &[&[count], &captured[..]].concat(),
        );
        let Some(&(_, first_array, ..)) = partials.first() else { return };

        let totals: Vec<_> = partials.iter().map(|partial| partial.0.clone()).collect();
        for (register, _, ty, _) in &partials {
            self.registers
                .entry(register.clone())
                .or_insert_with(|| self.builder.function.constant(Constant::zero(*ty)));
        }
        let tasks = [self.integer(0), self.builder.binary_with(Subtract, count, 1)];
        self.repeat(threads.ends[0], tasks, 1, &totals, |this| {
            for (register, array, ty, combiner) in partials {
                let partial = this
                    .builder
                    .load(ty, &[array, this.counters[threads.ends[0]].expect("the loop is open")]);
                let total = combiner.combine(&mut this.builder, this.registers[&register], partial);
                this.registers.insert(register, total);
            }
        });
        self.builder.effect(Release, &[first_array]);
    }
}
