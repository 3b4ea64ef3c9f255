//! Where globals and local arrays lie, and how much of those and of the heap a program may have.
//!
//! All of it is reserved from the operating system, whose pages are zero and cost nothing until
//! they are touched.

use std::sync::atomic::{AtomicU64, Ordering};
use std::{fmt, io};

use cranelift_entity::SecondaryMap;
use loupec_ir::{Definition, Function, GlobalId, Location, Module, Value};
use loupec_system::Pages;

use crate::Failure;

const DEFAULT_LIMIT: u64 = if usize::BITS == 64 { 4 << 30 } else { 1 << 30 };
const LARGEST_CALL_STACK: u64 = 1 << 30;
const CACHE_LINE: u64 = 64;
pub(crate) const PAGE: u64 = 4096;

/// What a reservation leaves for Rust's heap, whose exhaustion would abort the process.
const HEADROOM: u64 = 4 << 20;

/// About what the records of a block on the heap take.
const BLOCK_OVERHEAD: u64 = 256;

/// Zeroed address space.
pub(crate) fn reserve(bytes: u64) -> Result<Pages, Failure> {
    let granted = probe(bytes).and_then(|()| map(bytes));
    granted.map_err(|cause| refused(bytes.saturating_add(HEADROOM), cause))
}

/// Whether the host would grant `bytes` now. Asking covers every kind of limit that it may have.
pub(crate) fn has_room(bytes: u64) -> bool {
    probe(bytes).is_ok()
}

pub(crate) fn refused(bytes: u64, cause: impl fmt::Display) -> Failure {
    Failure::Limit(format!("cannot reserve {} of memory: {cause}", size(bytes)), Location::UNKNOWN)
}

pub(crate) fn wrong_free() -> Failure {
    Failure::fault("`free` is given a pointer that is not the start of a block from `malloc`")
}

fn probe(bytes: u64) -> io::Result<()> {
    map(bytes.saturating_add(HEADROOM)).map(drop)
}

fn map(bytes: u64) -> io::Result<Pages> {
    loupec_system::reserve(usize::try_from(bytes.max(1)).unwrap_or(usize::MAX))
}

/// The place of each global in one block of memory.
pub(crate) struct GlobalLayout {
    pub offsets: SecondaryMap<GlobalId, u64>,
    pub bytes: u64,
}

impl GlobalLayout {
    pub fn of(module: &Module) -> Self {
        let bytes_of = |id: GlobalId| {
            module.globals[id].count().saturating_mul(module.globals[id].element.bytes().into())
        };
        // The smallest come first, so that a short displacement reaches as many as it can.
        let mut globals: Vec<_> = module.globals.keys().collect();
        globals.sort_by_key(|&id| bytes_of(id));
        let (mut offsets, mut end) = (SecondaryMap::new(), 0);
        for id in globals {
            let bytes = bytes_of(id);
            offsets[id] = align(end, if bytes < CACHE_LINE { 8 } else { CACHE_LINE });
            // Without a gap, `a[i]` and `b[i]` of arrays of whole pages would share a cache set.
            let gap = if bytes >= PAGE && bytes.is_multiple_of(PAGE) { 5 * CACHE_LINE } else { 0 };
            end = offsets[id].saturating_add(bytes).saturating_add(gap);
        }
        Self { offsets, bytes: align(end, CACHE_LINE) }
    }

    /// Writes the initial values into zeroed `memory`.
    pub fn initialize(&self, module: &Module, memory: &mut [u8]) {
        for (id, global) in &module.globals {
            let width = global.element.bytes() as usize;
            for &(position, bits) in &global.initial {
                let start = self.offsets[id] as usize + position as usize * width;
                memory[start..start + width].copy_from_slice(&bits.to_le_bytes()[..width]);
            }
        }
    }
}

/// The places of some of a function's slots in one block of memory.
#[derive(Default)]
pub(crate) struct SlotLayout {
    pub offsets: Vec<(Value, u64)>,
    pub bytes: u64,
    /// Where the largest was declared, which is the one to blame if they do not fit.
    pub location: Location,
}

impl SlotLayout {
    pub fn of(function: &Function, slots: &[Value]) -> Self {
        let largest = slots.iter().max_by_key(|&&slot| Self::bytes_of(function, slot));
        let location = largest.map_or(function.location, |&slot| function[slot].location);
        let mut layout = Self { location, ..Self::default() };
        for &slot in slots {
            let bytes = Self::bytes_of(function, slot);
            let offset = align(layout.bytes, if bytes < CACHE_LINE { 8 } else { CACHE_LINE });
            layout.offsets.push((slot, offset));
            layout.bytes = offset.saturating_add(bytes);
        }
        layout
    }

    pub fn bytes_of(function: &Function, slot: Value) -> u64 {
        match function[slot].definition {
            Definition::Slot { element, count } => count.saturating_mul(element.bytes().into()),
            _ => unreachable!("a function lists only slots as its slots"),
        }
    }
}

/// A larger slot lies on the stack of arrays, and so do all that exceed the second limit together.
const LARGEST_FRAME_SLOT: u64 = 1 << 10;
const LARGEST_FRAME_SLOTS: u64 = 1 << 18;

/// The slots that machine code does not keep in the function's frame.
pub(crate) fn large_slots(function: &Function) -> SlotLayout {
    let mut in_frame = 0;
    let is_large = |&slot: &Value| {
        let bytes = SlotLayout::bytes_of(function, slot);
        let fits = bytes <= LARGEST_FRAME_SLOT && in_frame + bytes <= LARGEST_FRAME_SLOTS;
        in_frame += if fits { bytes.next_multiple_of(8) } else { 0 };
        !fits
    };
    SlotLayout::of(function, &function.slots.iter().copied().filter(is_large).collect::<Vec<_>>())
}

/// How the limit on memory is shared out. The globals come first; calls get a quarter of the rest.
pub(crate) struct Budget {
    limit: u64,
    pub call_stack: u64,
    pub arrays: u64,
    /// What the local arrays of all threads have touched, and what the heap holds.
    arrays_used: AtomicU64,
}

impl Budget {
    pub fn new(limit: Option<u64>, globals: &GlobalLayout) -> Result<Self, Failure> {
        let limit = limit.unwrap_or(DEFAULT_LIMIT);
        let rest = limit.checked_sub(globals.bytes).ok_or_else(|| {
            let (needed, limit) = (size(globals.bytes), size(limit));
            let message = format!("the globals take {needed}, but the memory limit is {limit}");
            Failure::Limit(message, Location::UNKNOWN)
        })?;
        let call_stack = (rest / 4).min(LARGEST_CALL_STACK);
        Ok(Self { limit, call_stack, arrays: rest - call_stack, arrays_used: AtomicU64::new(0) })
    }

    /// Takes what a lock with blocks of this size costs, if it fits. One for no blocks always does.
    pub fn take_for_lock(&self, bytes: u64) -> Option<u64> {
        let cost = if bytes == 0 { 0 } else { bytes.saturating_add(BLOCK_OVERHEAD) };
        self.take(cost).then_some(cost)
    }

    pub fn give_back(&self, cost: u64) {
        self.arrays_used.fetch_sub(cost, Ordering::Relaxed);
    }

    fn take(&self, bytes: u64) -> bool {
        let add = |used: u64| used.checked_add(bytes).filter(|&total| total <= self.arrays);
        self.arrays_used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_ok()
    }
}

/// One thread's stack of local arrays, as offsets into [`Budget::arrays`] bytes of memory.
#[derive(Default)]
pub(crate) struct ArrayStack {
    pub top: u64,
    /// Above this, the memory is still zero.
    touched: u64,
}

impl ArrayStack {
    /// The offset of `bytes` new bytes, and how many at their start may not be zero.
    #[inline]
    pub fn push(
        &mut self,
        bytes: u64,
        budget: &Budget,
        location: impl FnOnce() -> Location,
    ) -> Result<(u64, u64), Failure> {
        let start = align(self.top, if bytes < 4 * CACHE_LINE { 8 } else { CACHE_LINE });
        let end = start.saturating_add(bytes);
        let stale = self.touched.clamp(start, end) - start;
        if end > self.touched {
            if !budget.take(end - self.touched) {
                return Err(self.over_budget(bytes, budget, location()));
            }
            self.touched = end;
        }
        self.top = end;
        Ok((start, stale))
    }

    #[cold]
    fn over_budget(&self, bytes: u64, budget: &Budget, location: Location) -> Failure {
        let limit = format!("the memory limit of {}", size(budget.limit));
        Self::exhausted(bytes, self.top, &limit, location)
    }

    pub fn exhausted(wanted: u64, used: u64, limit: &str, location: Location) -> Failure {
        let (wanted, used) = (size(wanted), size(used));
        let message = format!(
            "the memory is exhausted: {wanted} does not fit on the stack of local variables, \
             beside the {used} in use there, within {limit}"
        );
        Failure::Limit(message, location)
    }
}

fn align(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

fn size(bytes: u64) -> String {
    let power = bytes.max(1).ilog2() / 10;
    let unit = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power as usize];
    let amount = bytes as f64 / (1u64 << (10 * power)) as f64;
    let more = if bytes == u64::MAX { " or more" } else { "" };
    format!("{} {unit}{more}", (amount * 10.0).round() / 10.0)
}
