//! The memory behind a thread's stack of arrays, which grows as arrays are made.
//!
//! Machine code holds the arrays' addresses, so they cannot move. The stack therefore lies in
//! segments: an array that does not fit into its segment starts a new one.

use loupec_ir::Location;

use super::host::Mapping;
use crate::Failure;
use crate::runtime::{ArrayStack, Budget, PAGE, has_room};

const SMALLEST_SEGMENT: u64 = 256 << 10;

#[derive(Default)]
pub(super) struct Arrays {
    stack: ArrayStack,
    /// In the order of their offsets, and without overlap.
    segments: Vec<Segment>,
}

/// The memory for the offsets `start..end` of the stack.
struct Segment {
    start: u64,
    end: u64,
    /// It begins where the page of `start` would, so that addresses are aligned as offsets are.
    mapping: Mapping,
}

impl Segment {
    fn address(&self, offset: u64) -> *mut u8 {
        self.mapping.range().start.wrapping_add((self.start % PAGE + offset - self.start) as usize)
    }

    fn offset(&self, address: *mut u8) -> Option<u64> {
        let distance = address.addr().wrapping_sub(self.address(self.start).addr()) as u64;
        (distance < self.end - self.start).then(|| self.start + distance)
    }
}

impl Arrays {
    /// The address of `bytes` new bytes, and how many at their start may not be zero.
    pub fn allocate(
        &mut self,
        bytes: u64,
        budget: &Budget,
        location: impl Fn() -> Location,
    ) -> Result<(*mut u8, usize), Failure> {
        // Even an empty array needs an address of its own, by which it is released.
        let (start, stale) = self.stack.push(bytes.max(1), budget, &location)?;
        let end = self.stack.top;
        let holds = |segment: &&Segment| segment.start <= start && end <= segment.end;
        if let Some(segment) = self.segments.iter().rfind(holds) {
            return Ok((segment.address(start), stale as usize));
        }
        match self.start_segment(start, end) {
            Some(segment) => Ok((segment.address(start), 0)),
            None => Err(ArrayStack::exhausted(bytes, start, "what the host allows", location())),
        }
    }

    /// Frees the array at `address`, and all later ones.
    pub fn release(&mut self, address: *mut u8) {
        if let Some(offset) = self.segments.iter().rev().find_map(|segment| segment.offset(address))
        {
            self.stack.top = self.stack.top.min(offset);
        }
    }

    /// Replaces all the memory from the offset `start` on by one segment that reaches `end`.
    #[cold]
    fn start_segment(&mut self, start: u64, end: u64) -> Option<&Segment> {
        let old_end = self.segments.last().map_or(0, |last| last.end);
        self.segments.retain(|segment| segment.start < start);
        if let Some(last) = self.segments.last_mut() {
            last.end = last.end.min(start);
            last.mapping.truncate(last.start % PAGE + last.end - last.start);
        }
        // Since the stack never shrinks, and grows by a factor, a loop soon stops coming here.
        let mut spare = (end / 4).max(SMALLEST_SEGMENT).max(old_end.saturating_sub(end));
        let needed = start % PAGE + end - start;
        while !has_room(needed.saturating_add(spare)) {
            spare = (spare > 0).then_some(spare / 2)?;
        }
        let mapping = Mapping::near(0, needed + spare).ok()?;
        self.segments.push(Segment { start, end: end + spare, mapping });
        self.segments.last()
    }
}
