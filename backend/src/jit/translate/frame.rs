//! Where slots lie, and what a function does for its frame on entry and on return.

use cranelift_codegen::ir::{self as clif, StackSlotData, StackSlotKind, types};

use super::Translator;
use super::values::REGISTER_BYTES;
use crate::jit::helpers::Helper;
use crate::runtime::{SlotLayout, large_slots};

/// Where a slot lies.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Frame(clif::StackSlot),
    /// At this offset in the function's part of the stack of arrays.
    Arrays(u64),
}

impl Translator<'_> {
    /// Gives each slot its home, and clears those whose zeros the code may read.
    pub(super) fn open_frame(&mut self) {
        let (function, large) = (self.function, large_slots(self.function));
        self.homes.extend(large.offsets.iter().map(|&(slot, offset)| (slot, Home::Arrays(offset))));
        let (large_cleared, small_cleared): (Vec<_>, Vec<_>) =
            function.slots_to_clear().into_iter().partition(|slot| self.homes.contains_key(slot));
        if let Some(&slot) = large_cleared.first() {
            // An allocation clears only what was used before, and leaves fresh pages untouched.
            let arguments = [self.site(slot), self.word(large.bytes), self.word(1)];
            self.array_frame =
                Some(self.call_helper(Helper::Allocate, &arguments, Some(types::I64))[0]);
        } else if !large.offsets.is_empty() || function.may_leave_allocations() {
            let arguments = [self.word(self.id.as_u32().into()), self.word(large.bytes)];
            self.array_frame =
                Some(self.call_helper(Helper::ReserveSlots, &arguments, Some(types::I64))[0]);
        }
        for &slot in &function.slots {
            if !self.homes.contains_key(&slot) {
                let home = self.frame_slot(SlotLayout::bytes_of(function, slot) as u32);
                self.homes.insert(slot, Home::Frame(home));
            }
        }
        for slot in small_cleared {
            self.clear(slot, SlotLayout::bytes_of(function, slot));
        }
    }

    /// Frees the large slots, and with them any allocations that are left.
    pub(super) fn close_frame(&mut self) {
        if let Some(frame) = self.array_frame {
            self.call_helper(Helper::Release, &[frame], None);
        }
    }

    pub(super) fn frame_slot(&mut self, bytes: u32) -> clif::StackSlot {
        let alignment = if bytes >= REGISTER_BYTES { 4 } else { 3 };
        self.builder.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            bytes,
            alignment,
        ))
    }
}
