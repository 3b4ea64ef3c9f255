//! Running the steps.

use std::ops::Range;
use std::sync::atomic::Ordering;

use loupec_ir::{FunctionId, Location, Opcode, meaning};
use memmap2::MmapMut;

use super::cache::Observer;
use super::steps::{GLOBALS_ADDRESS, List, Place, Program, Register, Step};
use crate::failure::Stop;
use crate::runtime::{ArrayStack, Budget, Console, Deadline, reserve};
use crate::{Failure, Resources, Streams};

/// What a `return` goes back to.
struct Caller {
    next_step: u32,
    result: Register,
    frame: Range<u32>,
    arrays_top: u64,
}

pub(super) struct Machine<'a, O> {
    program: &'a Program<'a>,
    budget: Budget,
    deadline: Deadline,
    /// An invalid page, the globals, and then the stack of arrays. An address is an index.
    memory: MmapMut,
    arrays_address: u64,
    arrays: ArrayStack,
    /// The constants, and then a frame for each call.
    registers: Vec<u64>,
    frame: Range<usize>,
    callers: Vec<Caller>,
    /// The step after the one that is running.
    next_step: usize,
    operations_left: u64,
    /// How often each block was entered.
    pub visits: Vec<u64>,
    pub observer: O,
}

impl<'a, O: Observer> Machine<'a, O> {
    pub fn new(program: &'a Program, resources: Resources, observer: O) -> Result<Self, Failure> {
        let budget = Budget::new(resources.memory, &program.globals)?;
        let arrays_address = GLOBALS_ADDRESS.saturating_add(program.globals.bytes);
        let mut memory = reserve(arrays_address.saturating_add(budget.arrays))?;
        program.globals.initialize(program.module, &mut memory[GLOBALS_ADDRESS as usize..]);
        Ok(Self {
            program,
            budget,
            deadline: Deadline::start(resources.timeout)?,
            memory,
            arrays_address,
            arrays: ArrayStack::default(),
            registers: program.constants.clone(),
            frame: program.constants.len()..program.constants.len(),
            callers: Vec::new(),
            next_step: 0,
            operations_left: 0,
            visits: vec![0; program.blocks.len()],
            observer,
        })
    }

    pub fn run(&mut self, streams: Streams, most_operations: u64) -> Result<i32, Failure> {
        let main = self.program.module.function_named("main").ok_or(Failure::NoMain)?;
        let mut console = Console::new(self.program.module, streams);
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
                    let result = meaning::binary(opcode, scalar, self.get(x), self.get(y));
                    self.set(to, result.ok_or_else(|| self.fault("division by zero"))?);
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
                    let bits = read(self.touch(self.address(place), place.bytes)?);
                    self.set(to, bits);
                }
                Step::Store { x, place } => {
                    let bits = self.get(x);
                    write(self.touch(self.address(place), place.bytes)?, bits);
                }
                Step::Element { to, place } => self.set(to, self.address(place)),
                Step::Zero { pointer, count, bytes } => {
                    self.zero(self.get(pointer), self.get(count).saturating_mul(bytes.into()))?;
                }
                Step::Allocate { to, count, bytes } => {
                    let address = self.allocate(self.get(count).saturating_mul(bytes.into()))?;
                    self.set(to, address);
                }
                Step::Release { pointer } => {
                    let offset = self.get(pointer).wrapping_sub(self.arrays_address);
                    self.arrays.top = self.arrays.top.min(offset);
                }
                Step::CheckBounds { index, low, high } => {
                    let tested = [self.get(index), self.get(low), self.get(high)];
                    if !meaning::check_passes(Opcode::CheckBounds, &tested) {
                        return Err(self.failed_check(&tested).into());
                    }
                }
                Step::Check { opcode, operands } => {
                    let values = self.gather(operands);
                    if !meaning::check_passes(opcode, meaning::tested_operands(&values)) {
                        return Err(self.failed_check(&values).into());
                    }
                }
                Step::InputOutput { opcode, to, operands } => {
                    let result = self.input_output(console, opcode, operands)?;
                    self.set(to, result);
                }
                Step::Call { callee, to, arguments } => {
                    self.call(callee, to, program.list(arguments))?;
                }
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
    fn get(&self, register: Register) -> u64 {
        let in_frame = self.frame.start.wrapping_add(register as usize);
        self.registers[std::hint::select_unpredictable(register < 0, !register as usize, in_frame)]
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
    fn enter(&mut self, number: usize) -> Result<(), Failure> {
        let block = &self.program.blocks[number];
        let left = self.operations_left.checked_sub(block.operations.into());
        match left.filter(|_| !self.deadline.flag().load(Ordering::Relaxed)) {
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
        let bytes = size_of::<u64>() * frame.end + size_of::<Caller>() * self.callers.len();
        if bytes as u64 > self.budget.call_stack {
            let caller = if self.callers.is_empty() { id } else { self.running_function() };
            return Err(Failure::stack_exhausted(&self.program.module.functions[caller]));
        }
        if self.registers.len() < frame.end {
            self.registers.resize(frame.end, 0);
        }
        for (parameter, &argument) in frame.clone().zip(arguments) {
            self.registers[parameter] = self.get(argument);
        }
        self.callers.push(Caller {
            next_step: self.next_step as u32,
            result,
            frame: self.frame.start as u32..self.frame.end as u32,
            arrays_top: self.arrays.top,
        });
        self.frame = frame;
        if !callee.slots.offsets.is_empty() {
            let (start, _) =
                self.arrays.push(callee.slots.bytes, &self.budget, || callee.slots.location)?;
            for (register, (_, offset)) in
                (arguments.len() as Register..).zip(&callee.slots.offsets)
            {
                self.set(register, self.arrays_address + start + offset);
            }
        }
        self.enter(callee.entry as usize)
    }

    #[inline]
    fn leave(&mut self, results: &[Register]) {
        let caller = self.callers.pop().expect("`main` does not return this way");
        let first = caller.frame.start as usize + caller.result as usize;
        for (target, &result) in (first..).zip(results) {
            self.registers[target] = self.get(result);
        }
        self.frame = caller.frame.start as usize..caller.frame.end as usize;
        self.next_step = caller.next_step as usize;
        self.arrays.top = caller.arrays_top;
    }

    fn input_output(
        &mut self,
        console: &mut Console,
        opcode: Opcode,
        list: List,
    ) -> Result<u64, Stop> {
        let mut stored = Ok(());
        let result =
            console.perform(opcode, &self.gather(list), |address, scalar, bits| {
                match self.touch(address, scalar.bytes() as u8) {
                    Ok(bytes) => write(bytes, bits),
                    Err(failure) => stored = Err(failure),
                }
            });
        stored?;
        result
    }
}

/// Memory.
impl<O: Observer> Machine<'_, O> {
    #[inline(always)]
    fn address(&self, place: Place) -> u64 {
        let index = self.get(place.index).wrapping_add(place.lane.into());
        self.get(place.base).wrapping_add(index.wrapping_mul(place.bytes.into()))
    }

    #[inline(always)]
    fn valid(&self, address: u64, bytes: u64) -> Result<Range<usize>, Failure> {
        let end = address.saturating_add(bytes);
        if address < GLOBALS_ADDRESS || end > self.arrays_address + self.arrays.top {
            return Err(self.fault("an unchecked access lies outside the program's memory"));
        }
        Ok(address as usize..end as usize)
    }

    #[inline(always)]
    fn touch(&mut self, address: u64, bytes: u8) -> Result<&mut [u8], Failure> {
        let range = self.valid(address, bytes.into())?;
        self.observer.access(address);
        Ok(&mut self.memory[range])
    }

    fn zero(&mut self, address: u64, bytes: u64) -> Result<(), Failure> {
        if bytes > 0 {
            let range = self.valid(address, bytes)?;
            self.memory[range].fill(0);
            self.observer.sweep(address, bytes);
        }
        Ok(())
    }

    fn allocate(&mut self, bytes: u64) -> Result<u64, Failure> {
        let location = self.location();
        let (start, stale) = self.arrays.push(bytes, &self.budget, || location)?;
        let address = self.arrays_address + start;
        self.memory[address as usize..][..stale as usize].fill(0);
        self.observer.sweep(address, bytes);
        Ok(address)
    }
}

/// Messages.
impl<O> Machine<'_, O> {
    fn running_function(&self) -> FunctionId {
        self.program.origins[self.next_step - 1].0
    }

    fn location(&self) -> Location {
        let (function, value) = self.program.origins[self.next_step - 1];
        let function = &self.program.module.functions[function];
        value.map_or(function.location, |value| function[value].location)
    }

    #[cold]
    fn fault(&self, message: &str) -> Failure {
        Failure::Fault(message.into(), self.location())
    }

    #[cold]
    fn failed_check(&self, values: &[u64]) -> Failure {
        let (module, (function, check)) =
            (self.program.module, self.program.origins[self.next_step - 1]);
        let check = check.expect("a check is an instruction");
        Failure::of_check(module, &module.functions[function], check, values)
    }

    #[cold]
    fn out_of_time(&self, block: usize) -> Failure {
        let block = &self.program.blocks[block];
        let function = &self.program.module.functions[block.function];
        let location = Some(function[block.block].location).filter(|place| place.is_known());
        let location = location.unwrap_or(function.location);
        match self.deadline.flag().load(Ordering::Relaxed) {
            true => self.deadline.failure(location),
            false => Failure::Limit("the budget of operations has run out".into(), location),
        }
    }
}

/// Each width is spelt out, so that it becomes one machine instruction.
#[inline(always)]
fn read(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        _ => bytes[0].into(),
    }
}

#[inline(always)]
fn write(bytes: &mut [u8], bits: u64) {
    match bytes.len() {
        8 => bytes.copy_from_slice(&bits.to_le_bytes()),
        4 => bytes.copy_from_slice(&(bits as u32).to_le_bytes()),
        2 => bytes.copy_from_slice(&(bits as u16).to_le_bytes()),
        _ => bytes[0] = bits as u8,
    }
}
