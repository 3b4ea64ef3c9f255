//! The heap: locks, and the blocks that they hold. Each is an [`Object`] with bytes of its own.

use std::ops::DerefMut;

use loupec_ir::Scalar;
use rustc_hash::FxHashMap;

use super::memory::{Object, Pointer, Source, out_of_memory};
use crate::Failure;
use crate::runtime::{Budget, refused, reserve, wrong_free};

/// The index of the heap's first object, and its address. Both lie beyond those of any local.
pub(super) const FIRST_INDEX: usize = 1 << 31;
const FIRST_ADDRESS: u64 = 1 << 46;

/// A larger block has pages of its own, which cost nothing until they are touched.
const LARGEST_SMALL: u64 = 1 << 20;

#[derive(Default)]
struct Lock {
    blocks: Vec<Pointer>,
    cost: u64,
}

#[derive(Default)]
pub(super) struct Heap {
    /// One that is freed stays here, under a key that no pointer has.
    pub objects: Vec<Object>,
    pub bytes: Vec<Box<dyn DerefMut<Target = [u8]>>>,
    /// The freed blocks of each size, whose places and addresses are used again.
    spare_blocks: FxHashMap<u64, Vec<usize>>,
    /// The locks that have a key, by their pointers' own.
    locks: FxHashMap<u64, Lock>,
    spare_locks: Vec<Pointer>,
    /// The lock for blocks that do not fit, whose key stays 0.
    refusal: Option<Pointer>,
    end: u64,
    serial: u64,
}

impl Heap {
    pub fn reserve(&mut self, bytes: u64, budget: &Budget) -> Result<Pointer, Failure> {
        if self.spare_locks.is_empty() {
            let lock = self.add(Source::Lock, Scalar::I64, 1)?;
            self.spare_locks.push(lock);
        }
        let Some(cost) = budget.take_for_lock(bytes) else {
            return Ok(*self.refusal.get_or_insert_with(|| self.spare_locks.swap_remove(0)));
        };
        let lock = self.spare_locks.pop().expect("there is one");
        self.serial += 1;
        self.set_key(lock, self.serial);
        self.locks.try_reserve(1).map_err(|_| out_of_memory())?;
        self.locks.insert(lock.key, Lock { blocks: Vec::new(), cost });
        Ok(lock)
    }

    pub fn allocate(
        &mut self,
        source: Source,
        (element, count): (Scalar, u64),
        lock: Pointer,
    ) -> Result<Pointer, Failure> {
        if !self.locks.contains_key(&lock.key) {
            return Ok(Pointer::NULL);
        }
        let block = self.add(source, element, count)?;
        self.locks.entry(lock.key).or_default().blocks.push(block);
        Ok(block)
    }

    pub fn free(&mut self, lock: Pointer, first: Pointer, budget: &Budget) -> Result<(), Failure> {
        let held = self.locks.remove(&lock.key);
        let expected = held.as_ref().and_then(|held| held.blocks.first().copied());
        if first != expected.unwrap_or(Pointer::NULL) {
            return Err(wrong_free());
        }
        let Some(Lock { blocks, cost }) = held else { return Ok(()) };
        for index in blocks.into_iter().map(|block| block.index() - FIRST_INDEX) {
            let object = &mut self.objects[index];
            self.spare_blocks.entry(span(object.element, object.count)).or_default().push(index);
            (object.key, object.count, self.bytes[index]) = (0, 0, Box::new(Vec::new()));
        }
        budget.give_back(cost);
        self.set_key(lock, 0);
        self.spare_locks.push(lock);
        Ok(())
    }

    fn set_key(&mut self, lock: Pointer, key: u64) {
        self.bytes[lock.index() - FIRST_INDEX][..8].copy_from_slice(&key.to_le_bytes());
    }

    fn add(&mut self, source: Source, element: Scalar, count: u64) -> Result<Pointer, Failure> {
        let size = span(element, count);
        let bytes: Box<dyn DerefMut<Target = [u8]>> = if size > LARGEST_SMALL {
            Box::new(reserve(size)?)
        } else {
            let mut zeros = Vec::new();
            zeros.try_reserve_exact(size as usize).map_err(|cause| refused(size, cause))?;
            zeros.resize(size as usize, 0);
            Box::new(zeros)
        };
        let spare = self.spare_blocks.get_mut(&size).and_then(Vec::pop);
        let index = spare.unwrap_or(self.objects.len());
        let address = spare.map_or(FIRST_ADDRESS + self.end, |index| self.objects[index].address);
        self.serial += 1;
        let key = self.serial << 32 | (FIRST_INDEX + index) as u64;
        let object = Object::on_heap(source, (element, count), address, key);
        if spare.is_some() {
            (self.objects[index], self.bytes[index]) = (object, bytes);
        } else {
            (self.objects.try_reserve(1).and(self.bytes.try_reserve(1)))
                .map_err(|_| out_of_memory())?;
            self.objects.push(object);
            self.bytes.push(bytes);
            self.end += size;
        }
        Ok(Pointer { position: 0, key })
    }
}

/// The bytes that a block takes. There are few such sizes, so that a freed one soon serves again.
fn span(element: Scalar, count: u64) -> u64 {
    let bytes = count.saturating_mul(element.bytes().into()).max(64);
    bytes.checked_next_multiple_of((1 << bytes.ilog2()) / 8).unwrap_or(u64::MAX)
}
