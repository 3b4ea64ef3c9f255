//! Sharing a range of iterations among tasks.
//!
//! The number of tasks follows from the amount of work alone, never from the number of threads. A
//! reduction's partial results are therefore the same on any machine, and are combined in order.

use cranelift_entity::EntityRef;
use loupec_ir::Opcode::*;
use loupec_ir::{Block, Function, FunctionId, Module, Terminator, Type, Value};

use super::builder::NestBuilder;
use super::{Generator, Register};
use crate::edit::{FreshNames, outline};
use crate::loops::cost::LEAST_TASK_CYCLES;
use crate::loops::model::{Accumulator, Combiner};
use crate::loops::scan::Threads;

/// Enough for threads that claim tasks as they go to even out a triangular nest.
const MOST_TASKS: i64 = 32;

/// The functions that are made for threads to run.
pub(crate) struct Tasks {
    /// The number of functions in the module before these.
    first_id: usize,
    pub(crate) functions: Vec<Function>,
    /// The module may have tasks already, from an earlier run of the loop passes.
    names: FreshNames,
}

impl Tasks {
    pub(crate) fn new(module: &Module) -> Self {
        Self {
            first_id: module.functions.len(),
            functions: Vec::new(),
            names: FreshNames::new(module),
        }
    }

    /// Makes a task of some blocks of `owner`, and returns it with the values that it needs.
    fn add(&mut self, owner: &Function, blocks: &[Block]) -> (FunctionId, Vec<Value>) {
        let numbers = self.functions.len() + 1..;
        let name = self.names.claim(numbers.map(|number| format!("{}.task{number}", owner.name)));
        let (function, captured) = outline(owner, blocks, name);
        self.functions.push(function);
        (FunctionId::new(self.first_id + self.functions.len() - 1), captured)
    }
}

/// An accumulator, and the array in which each task leaves its part of it.
struct Partials {
    register: Register,
    array: Value,
    ty: Type,
    combiner: Combiner,
}

impl<'a> Generator<'a> {
    pub(super) fn threads(&mut self, threads: &'a Threads) {
        self.builder.location = self.location_of(threads.ends[0]);
        let ends = self.builder.bounds(&threads.bounds);
        self.when_ordered(ends, |this| {
            let [block, count] = divide_work(&mut this.builder, threads, ends);
            let allocate = |accumulator| this.allocate_partials(accumulator, count);
            let partials: Vec<_> = threads.accumulators.iter().map(allocate).collect();
            let (task, captured) = this.task(threads, ends, block, &partials);
            this.builder.effect(Parallel(task), &[&[count], &captured[..]].concat());
            this.combine_tasks(threads, &partials, count);
        });
    }

    fn allocate_partials(
        &mut self,
        Accumulator { place, combiner }: &Accumulator,
        count: Value,
    ) -> Partials {
        let variable = place.variable().expect("tasks accumulate in variables");
        let (name, ty) = (self.nest.storage_name(place), self.nest.element_type(place));
        // A slot would stay for as long as the frame, on each level of a recursion.
        let array = self.builder.instruction(Allocate(ty.scalar), Type::POINTER, &[count]);
        self.builder.function.rename(array, &format!("{name}.partial"));
        Partials {
            register: Register::Variable(variable, Vec::new()),
            array,
            ty,
            combiner: *combiner,
        }
    }

    /// The function that runs one `block` of the iterations, and the values that it needs.
    fn task(
        &mut self,
        threads: &'a Threads,
        [first, last]: [Value; 2],
        block: Value,
        partials: &[Partials],
    ) -> (FunctionId, Vec<Value>) {
        self.settle();
        let builder = &mut self.builder;
        let outside = (builder.block, builder.location, self.registers.clone());
        let (start, entry) = (builder.function.layout.len(), builder.function.add_block("task"));
        builder.block = entry;
        let task = builder.function.add_parameter(entry, Type::I64, Some("task"));
        let skipped = builder.binary(Multiply, task, block);
        let low = builder.binary(Add, first, skipped);
        let next = builder.binary(Add, low, block);
        let high = builder.binary_with(Subtract, next, 1);
        let high = builder.binary(SignedMinimum, high, last);
        for (end, value) in threads.ends.into_iter().zip([low, high]) {
            builder.function.rename(value, &self.ast.counters[end].name);
            builder.counters[end] = Some(value);
        }
        for Partials { register, ty, combiner, .. } in partials {
            self.registers
                .insert(register.clone(), builder.function.constant(combiner.identity(*ty)));
        }
        let targets = self.nest.statements.values().filter_map(|statement| statement.target.cell());
        self.arrays.shared = targets.map(|cell| cell.array).collect();
        self.sequence(&threads.body);
        self.settle();
        self.arrays.shared.clear();
        for Partials { register, array, .. } in partials {
            self.builder.store(self.registers[register], &[*array, task]);
        }
        self.builder.terminate(Terminator::Return(None));

        let blocks = self.builder.function.layout.split_off(start);
        (self.builder.block, self.builder.location, self.registers) = outside;
        self.tasks.add(self.builder.function, &blocks)
    }

    fn combine_tasks(&mut self, threads: &Threads, partials: &[Partials], count: Value) {
        let Some(first) = partials.first() else { return };
        for Partials { register, ty, .. } in partials {
            self.registers.entry(register.clone()).or_insert_with(|| self.builder.zero(*ty));
        }
        let totals: Vec<_> = partials.iter().map(|partial| partial.register.clone()).collect();
        let tasks = [self.builder.long(0), self.builder.binary_with(Subtract, count, 1)];
        self.repeat(threads.ends[0], tasks, 1, &totals, |this| {
            let task = this.builder.form(&threads.ends[0].into());
            for Partials { register, array, ty, combiner } in partials {
                let partial = this.builder.load(*ty, &[*array, task]);
                let total = combiner.combine(&mut this.builder, this.registers[register], partial);
                this.registers.insert(register.clone(), total);
            }
        });
        self.builder.effect(Release, &[first.array]);
    }
}

/// The length of a task's range, and the number of tasks.
fn divide_work(builder: &mut NestBuilder, threads: &Threads, ends: [Value; 2]) -> [Value; 2] {
    let (length, (cycles, loops)) = (builder.length(ends), &threads.work);
    // The work is counted in floating point, so that it cannot overflow, in units of a task.
    let mut work = builder.float(Type::F64, cycles / LEAST_TASK_CYCLES);
    for bounds in loops {
        let bounds = builder.bounds(bounds);
        let trips = builder.length(bounds);
        let trips = builder.instruction(SignedToFloat, Type::F64, &[trips]);
        work = builder.binary(FloatMultiply, work, trips);
    }
    let wanted = builder.instruction(FloatToSigned, Type::I64, &[work]);
    let wanted = builder.binary_with(SignedMinimum, wanted, MOST_TASKS);
    let wanted = builder.binary_with(SignedMaximum, wanted, 1);
    let grains = builder.binary_with(Multiply, wanted, threads.grain);
    let block = builder.ceiling_quotient(length, grains);
    let block = builder.binary_with(Multiply, block, threads.grain);
    let count = builder.ceiling_quotient(length, block);
    builder.function.rename(block, "block");
    builder.function.rename(count, "tasks");
    [block, count]
}
