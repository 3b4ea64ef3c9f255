//! The steps that work on memory.

use loupec_ir::{Opcode, Scalar};

use super::Machine;
use crate::Failure;
use crate::interpreter::memory::{Contents, Local, Pointer, Source, out_of_memory};
use crate::interpreter::observer::Observer;
use crate::interpreter::steps::{FlatFunction, Place, Register};

impl<O: Observer> Machine<'_, O> {
    #[inline(always)]
    pub(super) fn target(&self, place: Place) -> Pointer {
        self.pointer(place.base).plus(self.get(place.index).wrapping_add(place.lane.into()))
    }

    #[inline(always)]
    pub(super) fn subscript(&self, row: i64, index: i64, extent: i64) -> Result<i64, Failure> {
        match row.checked_mul(extent).and_then(|start| start.checked_add(index)) {
            Some(position) if (0..extent).contains(&index) => Ok(position),
            _ => Err(self.wrong_subscript(row, index, extent)),
        }
    }

    #[inline(always)]
    pub(super) fn load(&mut self, pointer: Pointer, place: Place) -> Result<u64, Failure> {
        match self.memory.plain_access(pointer, place.scalar, place.bytes, false) {
            Some((address, bytes)) => {
                self.observer.access(address, false);
                Ok(read(bytes, place.bytes))
            }
            None => self.load_carefully(pointer, place.scalar),
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, place: Place, bits: u64) -> Result<(), Failure> {
        let pointer = self.target(place);
        match self.memory.plain_access(pointer, place.scalar, place.bytes, true) {
            Some((address, bytes)) => {
                self.observer.access(address, true);
                write(bytes, place.bytes, bits);
                Ok(())
            }
            None => self.store_carefully(pointer, place.scalar, bits),
        }
    }

    pub(super) fn load_pointer(&mut self, place: Place) -> Result<Pointer, Failure> {
        let cell = self.target(place);
        Ok(match self.load(cell, place)? {
            0 => Pointer::NULL,
            _ => *(self.memory.stored_pointers.get(&self.memory.address(cell)))
                .unwrap_or(&Pointer::NULL),
        })
    }

    pub(super) fn store_pointer(&mut self, place: Place, pointer: Pointer) -> Result<(), Failure> {
        self.store(place, 1)?;
        let address = self.memory.address(self.target(place));
        self.memory.stored_pointers.try_reserve(1).map_err(|_| out_of_memory())?;
        self.memory.stored_pointers.insert(address, pointer);
        Ok(())
    }

    #[cold]
    pub(super) fn load_carefully(
        &mut self,
        pointer: Pointer,
        scalar: Scalar,
    ) -> Result<u64, Failure> {
        match self.memory.access(pointer, scalar, 1, false) {
            Ok((address, bytes)) => {
                self.observer.access(address, false);
                Ok(read(bytes, scalar.bytes() as u8))
            }
            Err(misuse) => Err(self.misuse(&misuse)),
        }
    }

    #[cold]
    pub(super) fn store_carefully(
        &mut self,
        pointer: Pointer,
        scalar: Scalar,
        bits: u64,
    ) -> Result<(), Failure> {
        match self.memory.access(pointer, scalar, 1, true) {
            Ok((address, bytes)) => {
                self.observer.access(address, true);
                write(bytes, scalar.bytes() as u8, bits);
                Ok(())
            }
            Err(misuse) => Err(self.misuse(&misuse)),
        }
    }

    pub(super) fn zero(
        &mut self,
        start: Pointer,
        scalar: Scalar,
        count: u64,
    ) -> Result<(), Failure> {
        if count == 0 {
            return Ok(());
        }
        match self.memory.access(start, scalar, count, true) {
            Ok((address, bytes)) => {
                bytes.fill(0);
                self.observer.sweep(address, bytes.len() as u64, scalar.bytes());
                Ok(())
            }
            Err(misuse) => Err(self.misuse(&misuse)),
        }
    }

    /// Makes the slots of a call, and puts their pointers into the registers from `first` on.
    #[inline]
    pub(super) fn push_slots(
        &mut self,
        callee: &FlatFunction,
        first: Register,
    ) -> Result<(), Failure> {
        let layout = &callee.layout;
        let (start, _) = self.arrays.push(layout.bytes, &self.budget, || layout.location)?;
        let mut register = first;
        for (&slot, (_, offset)) in callee.slots.iter().zip(&layout.offsets) {
            let pushed = self.memory.push(slot, self.arrays_address + start + offset);
            self.set_pointer(register, pushed.map_err(|limit| limit.at(layout.location))?);
            register += 2;
        }
        Ok(())
    }

    pub(super) fn allocate(&mut self, element: Scalar, count: u64) -> Result<Pointer, Failure> {
        let (location, bytes) = (self.location(), count.saturating_mul(element.bytes().into()));
        // However small the allocations are, the record of each takes room.
        if self.stack_bytes(self.frame.end) > self.budget.call_stack {
            return Err(out_of_memory().at(location));
        }
        // Even an empty array has an address of its own.
        let (start, _) = self.arrays.push(bytes.max(1), &self.budget, || location)?;
        let (function, value) = self.running_instruction();
        let source = Source::Local(function, value);
        let local = Local { source, element, count, contents: Contents::Zeros };
        let address = self.arrays_address + start;
        let pointer = self.memory.push(local, address).map_err(|limit| limit.at(location))?;
        self.observer.sweep(address, bytes, element.bytes());
        Ok(pointer)
    }

    pub(super) fn release(&mut self, pointer: Pointer) -> Result<(), Failure> {
        let (object, index) = self.memory.object(pointer).map_err(|misuse| self.misuse(&misuse))?;
        let is_own = self.callers.last().is_some_and(|caller| index >= caller.objects as usize);
        let functions = &self.program.module.functions;
        let is_allocation = matches!(object.source, Source::Local(function, value)
            if matches!(functions[function].opcode(value), Some(Opcode::Allocate(_))));
        if !is_own || !is_allocation || pointer.position != 0 {
            return Err(self.violation("`release` is given no pointer that this call allocated"));
        }
        self.arrays.top = object.address - self.arrays_address;
        self.memory.free_from(index);
        Ok(())
    }

    /// Sees that the elements `low..high`, counted from an array parameter, exist.
    #[inline]
    pub(super) fn check_span(
        &self,
        pointer: Pointer,
        [low, high]: [i64; 2],
    ) -> Result<(), Failure> {
        let count = self.memory.object(pointer).map_or(0, |(object, _)| object.count);
        let [first, end] = [low, high].map(|bound| pointer.plus(bound as u64).position);
        match low == high || first <= end && end <= count {
            true => Ok(()),
            false => Err(self.wrong_span(pointer, [low, high], count)),
        }
    }
}

/// Each width is spelt out, so that it becomes one machine instruction.
#[inline(always)]
fn read(bytes: &[u8], width: u8) -> u64 {
    match width {
        8 if let Some(&word) = bytes.first_chunk() => u64::from_le_bytes(word),
        4 if let Some(&word) = bytes.first_chunk() => u32::from_le_bytes(word).into(),
        2 if let Some(&word) = bytes.first_chunk() => u16::from_le_bytes(word).into(),
        _ => bytes[0].into(),
    }
}

#[inline(always)]
fn write(bytes: &mut [u8], width: u8, bits: u64) {
    match width {
        8 => bytes[..8].copy_from_slice(&bits.to_le_bytes()),
        4 => bytes[..4].copy_from_slice(&(bits as u32).to_le_bytes()),
        2 => bytes[..2].copy_from_slice(&(bits as u16).to_le_bytes()),
        _ => bytes[0] = bits as u8,
    }
}
