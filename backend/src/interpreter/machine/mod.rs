//! Running the steps.

mod accesses;
mod messages;
mod world;

use std::cell::Cell;
use std::ops::Range;

use loupec_ir::{FunctionId, Opcode, Scalar, meaning};

use super::memory::{GLOBALS_ADDRESS, Memory, Object, Pointer};
use super::observer::Observer;
use super::steps::{List, Program, Register, Step};
use crate::failure::Stop;
use crate::runtime::{ArrayStack, Budget, Console, Deadline};
use crate::{Environment, Failure, Resources};

/// What a `return` goes back to.
struct Caller {
    next_step: u32,
    result: Register,
    frame_start: u32,
    /// The index of the callee's first object.
    objects: u32,
    arrays_top: u64,
}

pub(super) struct Machine<'a, O> {
    program: &'a Program<'a>,
    budget: Budget,
    deadline: Deadline,
    memory: Memory,
    /// The addresses of the locals, which follow those of the globals.
    arrays_address: u64,
    arrays: ArrayStack,
    /// The constants, and then a frame for each call.
    registers: Vec<u64>,
    frame: Range<usize>,
    callers: Vec<Caller>,
    /// The step after the one that is running.
    next_step: usize,
    operations_left: u64,
    has_met_violation: Cell<bool>,
    /// How often each block was entered.
    pub visits: Vec<u64>,
    pub observer: O,
}

impl<'a, O: Observer> Machine<'a, O> {
    pub fn new(program: &'a Program, resources: Resources, observer: O) -> Result<Self, Failure> {
        let budget = Budget::new(resources.memory, &program.globals)?;
        Ok(Self {
            program,
            budget,
            deadline: Deadline::start(resources.timeout)?,
            memory: Memory::new(program.module, &program.globals)?,
            arrays_address: GLOBALS_ADDRESS.saturating_add(program.globals.bytes),
            arrays: ArrayStack::default(),
            registers: program.constants.clone(),
            frame: program.constants.len()..program.constants.len(),
            callers: Vec::new(),
            next_step: 0,
            operations_left: 0,
            has_met_violation: Cell::new(false),
            visits: vec![0; program.blocks.len()],
            observer,
        })
    }

    pub fn run(&mut self, environment: Environment, most_operations: u64) -> Result<i32, Failure> {
        let main = self.program.module.function_named("main").ok_or(Failure::NoMain)?;
        let mut console = Console::new(self.program.module, environment);
        self.operations_left = most_operations;
        let entered = self.call(main, 0, &[]).map_err(Stop::from);
        let ending = entered.and_then(|()| self.run_steps(&mut console));
        console.finish(ending)
    }

    fn run_steps(&mut self, console: &mut Console) -> Result<i32, Stop> {
        let program = self.program;
        loop {
            self.next_step += 1;
            match program.steps[self.next_step - 1] {
                Step::Move { to, x } => self.set(to, self.get(x)),
                Step::Unary { opcode, scalar, to, x } => {
                    self.set(to, meaning::unary(opcode, scalar, self.get(x)));
                }
                Step::Binary { opcode, scalar, to, x, y } => {
                    self.binary(opcode, scalar, to, x, y)?
                }
                Step::Add32 { to, x, y } => self.binary(Opcode::Add, Scalar::I32, to, x, y)?,
                Step::Add64 { to, x, y } => self.binary(Opcode::Add, Scalar::I64, to, x, y)?,
                Step::AddDoubles { to, x, y } => {
                    self.binary(Opcode::FloatAdd, Scalar::F64, to, x, y)?
                }
                Step::MultiplyDoubles { to, x, y } => {
                    self.binary(Opcode::FloatMultiply, Scalar::F64, to, x, y)?
                }
                Step::Extend32 { to, x } => {
                    self.set(to, meaning::sign_extend(Scalar::I32, self.get(x)) as u64);
                }
                Step::MultiplyAdd { scalar, to, x, y, z } => {
                    let [x, y, z] = [self.get(x), self.get(y), self.get(z)];
                    self.set(to, meaning::fused_multiply_add(scalar, x, y, z));
                }
                Step::Compare { opcode, scalar, to, x, y } => {
                    self.set(to, meaning::compare(opcode, scalar, self.get(x), self.get(y)).into());
                }
                Step::Convert { opcode, from, scalar, to, x } => {
                    self.set(to, meaning::convert(opcode, from, scalar, self.get(x)));
                }
                Step::Select { to, condition, x, y } => {
                    self.set(to, self.get(if self.get(condition) != 0 { x } else { y }));
                }
                Step::Load { to, place } => {
                    let bits = self.load(self.target(place), place)?;
                    self.set(to, bits);
                }
                Step::LoadVariable { to, place } => {
                    let bits = self.load(self.pointer(place.base), place)?;
                    self.set(to, bits);
                }
                Step::Store { x, place } => self.store(place, self.get(x))?,
                Step::Element { to, place } => {
                    let (base, index) = (self.pointer(place.base), self.get(place.index));
                    self.set_pointer(to, self.memory.element(base, index, place.scalar));
                }
                Step::LoadPointer { to, place } => {
                    let pointer = self.load_pointer(place)?;
                    self.set_pointer(to, pointer);
                }
                Step::StorePointer { x, place } => self.store_pointer(place, self.pointer(x))?,
                Step::Reserve { to, bytes } => self.reserve(to, self.get(bytes))?,
                Step::Malloc { to, count, lock, scalar } => {
                    self.malloc(to, (scalar, self.get(count)), self.pointer(lock))?;
                }
                Step::Free { lock, first } => self.free(self.pointer(lock), self.pointer(first))?,
                Step::Subscript { to, row, index, extent } => {
                    let [row, index, extent] = [self.get(row), self.get(index), self.get(extent)];
                    self.set(to, self.subscript(row as i64, index as i64, extent as i64)? as u64);
                }
                Step::Address { to, pointer } => {
                    self.set(to, self.memory.address(self.pointer(pointer)));
                }
                Step::Zero { pointer, count, scalar } => {
                    self.zero(self.pointer(pointer), scalar, self.get(count))?;
                }
                Step::Allocate { to, count, scalar } => {
                    let pointer = self.allocate(scalar, self.get(count))?;
                    self.set_pointer(to, pointer);
                }
                Step::Release { pointer } => self.release(self.pointer(pointer))?,
                Step::CheckBounds { index, low, high } => {
                    self.check_range(Opcode::CheckBounds, [index, low, high])?;
                }
                Step::CheckAddress { index, low, high } => {
                    self.check_range(Opcode::CheckAddress, [index, low, high])?;
                }
                Step::Check { opcode, operands } => {
                    let values = self.gather(operands);
                    if !meaning::check_passes(opcode, meaning::tested_operands(&values)) {
                        return Err(self.failed_check(&values).into());
                    }
                }
                Step::NoOverflow { scalar, x, y } => {
                    if self.get(y) == scalar.mask() && self.get(x) == 1 << (scalar.bits() - 1) {
                        let message = "a division overflows, though it is marked `no_overflow`";
                        return Err(self.violation(message).into());
                    }
                }
                Step::Span { pointer } => {
                    let ends = [self.get(pointer + 2) as i64, self.get(pointer + 3) as i64];
                    self.check_span(self.pointer(pointer), ends)?;
                }
                Step::InputOutput { opcode, to, operands } => {
                    let result = self.input_output(console, opcode, operands)?;
                    self.set(to, result);
                }
                Step::Call { callee, to, arguments } => {
                    self.call(callee, to, program.list(arguments))?;
                }
                Step::Fork => self.observer.fork(self.arrays_address + self.arrays.top),
                Step::EndTask => {
                    if let Some(race) = self.observer.end_task() {
                        return Err(self.race(&race).into());
                    }
                }
                Step::Join => self.observer.join(),
                Step::Return { results } if self.callers.len() == 1 => {
                    return Ok(self.get(program.list(results)[0]) as i32);
                }
                Step::Return { results } => self.leave(program.list(results)),
                Step::Jump { block } => self.enter(block as usize)?,
                Step::Unless { condition, target } => {
                    if self.get(condition) == 0 {
                        self.next_step = target as usize;
                    }
                }
                Step::Goto { target } => self.next_step = target as usize,
                Step::Unreachable => {
                    let function = &program.module.functions[self.running_function()];
                    return Err(Failure::unreachable(function).into());
                }
            }
        }
    }

    #[inline(always)]
    fn position_of(&self, register: Register) -> usize {
        let in_frame = self.frame.start.wrapping_add(register as usize);
        std::hint::select_unpredictable(register < 0, !register as usize, in_frame)
    }

    #[inline(always)]
    fn get(&self, register: Register) -> u64 {
        self.registers[self.position_of(register)]
    }

    #[inline(always)]
    fn pointer(&self, register: Register) -> Pointer {
        let first = self.position_of(register);
        Pointer { key: self.registers[first + 1], position: self.registers[first] }
    }

    #[inline(always)]
    fn set_pointer(&mut self, register: Register, pointer: Pointer) {
        self.set(register + 1, pointer.key);
        self.set(register, pointer.position);
    }

    #[inline(always)]
    fn set(&mut self, register: Register, bits: u64) {
        self.registers[self.frame.start + register as usize] = bits;
    }

    #[inline]
    fn gather(&self, list: List) -> smallvec::SmallVec<[u64; 4]> {
        self.program.list(list).iter().map(|&register| self.get(register)).collect()
    }

    #[inline(always)]
    fn binary(
        &mut self,
        opcode: Opcode,
        scalar: Scalar,
        to: Register,
        x: Register,
        y: Register,
    ) -> Result<(), Failure> {
        let result = meaning::binary(opcode, scalar, self.get(x), self.get(y));
        self.set(to, result.ok_or_else(|| self.violation("division by zero, with no check"))?);
        Ok(())
    }

    #[inline(always)]
    fn check_range(
        &self,
        opcode: Opcode,
        [index, low, high]: [Register; 3],
    ) -> Result<(), Failure> {
        let tested = [self.get(index), self.get(low), self.get(high)];
        let (low, high) = (tested[1] as i64, tested[2] as i64);
        if low > high {
            Err(self.reversed_bounds(low, high))
        } else if meaning::check_passes(opcode, &tested) {
            Ok(())
        } else {
            Err(self.failed_check(&tested))
        }
    }

    #[inline(always)]
    fn enter(&mut self, number: usize) -> Result<(), Failure> {
        let block = &self.program.blocks[number];
        let left = self.operations_left.checked_sub(block.operations.into());
        match left.filter(|_| !self.deadline.has_passed()) {
            Some(left) => self.operations_left = left,
            None => return Err(self.out_of_time(number)),
        }
        self.visits[number] += 1;
        self.next_step = block.first_step as usize;
        Ok(())
    }

    #[inline]
    fn call(
        &mut self,
        id: FunctionId,
        result: Register,
        arguments: &[Register],
    ) -> Result<(), Failure> {
        let callee = &self.program.functions[id];
        let frame = self.frame.end..self.frame.end + callee.registers;
        let more_registers = frame.end.saturating_sub(self.registers.len());
        if self.stack_bytes(frame.end) > self.budget.call_stack
            || self.registers.try_reserve(more_registers).is_err()
            || self.callers.try_reserve(1).is_err()
        {
            let caller = if self.callers.is_empty() { id } else { self.running_function() };
            return Err(Failure::stack_exhausted(&self.program.module.functions[caller]));
        }
        if more_registers > 0 {
            self.registers.resize(frame.end, 0);
        }
        for (parameter, &argument) in frame.clone().zip(arguments) {
            self.registers[parameter] = self.get(argument);
        }
        self.callers.push(Caller {
            next_step: self.next_step as u32,
            result,
            frame_start: self.frame.start as u32,
            objects: self.memory.height() as u32,
            arrays_top: self.arrays.top,
        });
        self.frame = frame;
        if !callee.slots.is_empty() {
            self.push_slots(callee, arguments.len() as Register)?;
        }
        self.enter(callee.entry as usize)
    }

    /// What the calls under way take, if they have this many registers.
    #[inline]
    fn stack_bytes(&self, registers: usize) -> u64 {
        let objects = size_of::<Object>() * self.memory.height();
        (size_of::<u64>() * registers + size_of::<Caller>() * self.callers.len() + objects) as u64
    }

    #[inline]
    fn leave(&mut self, results: &[Register]) {
        let caller = self.callers.pop().expect("`main` does not return this way");
        let first = caller.frame_start as usize + caller.result as usize;
        for (target, &result) in (first..).zip(results) {
            self.registers[target] = self.get(result);
        }
        self.frame = caller.frame_start as usize..self.frame.start;
        self.next_step = caller.next_step as usize;
        self.arrays.top = caller.arrays_top;
        self.memory.free_from(caller.objects as usize);
    }
}
