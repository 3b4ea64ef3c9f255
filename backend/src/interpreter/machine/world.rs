//! The steps that the runtime carries out: input and output, and those on the heap.

use loupec_ir::{Opcode, Scalar, Type};
use smallvec::SmallVec;

use super::Machine;
use crate::Failure;
use crate::failure::Stop;
use crate::interpreter::memory::{Pointer, Source};
use crate::interpreter::observer::Observer;
use crate::interpreter::steps::{List, Register};
use crate::runtime::{Cells, Console, Operands};

impl<O: Observer> Machine<'_, O> {
    pub(super) fn input_output(
        &mut self,
        console: &mut Console,
        opcode: Opcode,
        list: List,
    ) -> Result<u64, Stop> {
        self.observer.input_output();
        let (function, instruction) = self.running_instruction();
        let function = &self.program.module.functions[function];
        let (values, mut registers) = (function.operands(instruction), self.program.list(list));
        // The word for a pointer is the first of its two registers.
        let word = |&value| {
            let (register, is_pointer) = (registers[0], function.type_of(value) == Type::POINTER);
            registers = &registers[1 + usize::from(is_pointer)..];
            if is_pointer { register as u64 } else { self.get(register) }
        };
        let words: SmallVec<[u64; 4]> = values.iter().map(word).collect();
        let mut operands = Operands { function, values, words: &words, cells: self };
        console.perform(opcode, &mut operands).map_err(|stop| stop.at(self.location()))
    }

    pub(super) fn reserve(&mut self, to: Register, bytes: u64) -> Result<(), Failure> {
        let lock = self.memory.heap.reserve(bytes, &self.budget);
        self.set_pointer(to, lock.map_err(|failure| failure.at(self.location()))?);
        Ok(())
    }

    pub(super) fn malloc(
        &mut self,
        to: Register,
        elements: (Scalar, u64),
        lock: Pointer,
    ) -> Result<(), Failure> {
        let (function, instruction) = self.running_instruction();
        let block = self.memory.heap.allocate(Source::Local(function, instruction), elements, lock);
        self.set_pointer(to, block.map_err(|failure| failure.at(self.location()))?);
        Ok(())
    }

    pub(super) fn free(&mut self, lock: Pointer, first: Pointer) -> Result<(), Failure> {
        let freed = self.memory.heap.free(lock, first, &self.budget);
        freed.map_err(|failure| failure.at(self.location()))
    }
}

impl<O: Observer> Cells for Machine<'_, O> {
    fn load_byte(&mut self, pointer: u64, index: u64) -> Result<u8, Failure> {
        Ok(self.load_carefully(self.pointer(pointer as Register).plus(index), Scalar::I8)? as u8)
    }

    fn store(
        &mut self,
        pointer: u64,
        index: u64,
        scalar: Scalar,
        bits: u64,
    ) -> Result<(), Failure> {
        self.store_carefully(self.pointer(pointer as Register).plus(index), scalar, bits)
    }
}
