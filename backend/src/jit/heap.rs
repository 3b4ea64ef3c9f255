//! The heap of machine code: locks, and the blocks that they hold.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr::{self, NonNull};

use smallvec::SmallVec;

use super::host::{self, Mapping};
use crate::Failure;
use crate::runtime::{Budget, PAGE, refused, wrong_free};

const CACHE_LINE: usize = 64;

/// The program reads the key, which comes first.
#[derive(Default)]
#[repr(C)]
pub(super) struct Lock {
    key: u64,
    cost: u64,
    blocks: SmallVec<[Block; 1]>,
}

struct Block {
    memory: Memory,
    /// Where the program's elements begin.
    start: *mut u8,
}

enum Memory {
    Allocated(NonNull<u8>, Layout),
    Mapped(Mapping),
}

impl Memory {
    fn allocated(bytes: u64) -> Option<Self> {
        // The allocator leaves fresh pages untouched only if it is asked for no special alignment.
        let layout = Layout::from_size_align(bytes.max(1) as usize, 8).ok()?;
        // SAFETY: the size is not zero.
        NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).map(|it| Self::Allocated(it, layout))
    }

    fn range(&self) -> Range<*mut u8> {
        match self {
            Self::Allocated(start, layout) => {
                start.as_ptr()..start.as_ptr().wrapping_add(layout.size())
            }
            Self::Mapped(mapping) => mapping.range(),
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Self::Allocated(start, layout) = self {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::dealloc(start.as_ptr(), *layout) }
        }
    }
}

#[derive(Default)]
pub(super) struct Heap {
    /// A lock lasts as long as the run, since a dangling pointer still reads it.
    locks: Vec<*mut Lock>,
    spare_locks: Vec<*mut Lock>,
    last_key: u64,
    large_blocks: usize,
    /// A program that frees a huge block may do so often, and the host's allocator reuses memory.
    has_freed_mapping: bool,
}

// SAFETY: it owns the locks, as a `Box` would.
unsafe impl Send for Heap {}

impl Heap {
    pub fn reserve(&mut self, bytes: u64, budget: &Budget) -> *const u64 {
        static REFUSAL: u64 = 0;
        let Some(cost) = budget.take_for_lock(bytes) else { return &REFUSAL };
        let new = || *self.locks.push_mut(Box::into_raw(Box::default()));
        let lock = self.spare_locks.pop().unwrap_or_else(new);
        self.last_key += 1;
        // SAFETY: it is one of `locks`, and the program is waiting.
        unsafe { ((*lock).key, (*lock).cost) = (self.last_key, cost) };
        lock.cast()
    }

    /// # Safety
    /// `lock` must be null, or come from [`Self::reserve`].
    pub unsafe fn allocate(&mut self, bytes: u64, lock: *mut Lock) -> Result<*mut u8, Failure> {
        let Some(lock) = (unsafe { with_key(lock) }) else { return Ok(ptr::null_mut()) };
        let mut stagger = 0;
        if bytes >= PAGE {
            // Otherwise `a[i]` and `b[i]` of large blocks would share a cache set.
            self.large_blocks += 1;
            stagger = self.large_blocks * 5 * CACHE_LINE % PAGE as usize;
        }
        let alignment = if bytes < 4 * CACHE_LINE as u64 { 1 } else { CACHE_LINE };
        let size = bytes.saturating_add((stagger + alignment) as u64);
        let mapping = if self.has_freed_mapping { None } else { Mapping::for_block(size) };
        let memory = mapping.map(Memory::Mapped).or_else(|| Memory::allocated(size));
        let memory = memory.ok_or_else(|| refused(bytes, "the host has no more"))?;
        let Range { start, end } = memory.range();
        host::ask_for_huge_pages(start, (end.addr() - start.addr()) as u64);
        let start = start.wrapping_add(start.align_offset(alignment) + stagger);
        lock.blocks.push(Block { memory, start });
        Ok(start)
    }

    /// # Safety
    /// As for [`Self::allocate`].
    pub unsafe fn free(
        &mut self,
        lock: *mut Lock,
        first: *mut u8,
        budget: &Budget,
    ) -> Result<(), Failure> {
        let held = unsafe { with_key(lock) };
        let expected = held.as_ref().and_then(|held| held.blocks.first());
        if first != expected.map_or(ptr::null_mut(), |block| block.start) {
            return Err(wrong_free());
        }
        if let Some(held) = held {
            let is_mapped = |block: &Block| matches!(block.memory, Memory::Mapped(_));
            self.has_freed_mapping |= held.blocks.iter().any(is_mapped);
            budget.give_back(std::mem::take(held).cost);
            self.spare_locks.push(lock);
        }
        Ok(())
    }
}

/// The lock, unless it is null or has no key. A refusal is nothing but its key.
unsafe fn with_key<'a>(lock: *mut Lock) -> Option<&'a mut Lock> {
    // SAFETY: see the callers.
    unsafe { (!lock.is_null() && lock.cast::<u64>().read() != 0).then(|| &mut *lock) }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: each came from a box, and the run is over.
        self.locks.iter().for_each(|&lock| drop(unsafe { Box::from_raw(lock) }));
    }
}
