//! All that depends on the processor and the operating system: stacks, and the way out of them.
//!
//! A failed check must leave machine code at once, from any depth. A panic cannot unwind through
//! that code, and a flag that is tested after each call costs time. So [`enter`] notes the stack
//! pointer, and [`escape`] goes back to it, as C's `setjmp` and `longjmp` do.

use std::ops::Range;

use memmap2::MmapMut;

pub(super) use self::switching::{enter, escape, is_supported};
use crate::Failure;
use crate::runtime::reserve;

/// A stack lies in a region of this size and alignment, so its pointer alone tells how full it is.
const STACK_REGION: u64 = 1 << 29;

/// The bottom of the region, which is kept for the last frames and for the helpers that they call.
const RESERVE: u64 = 1 << 26;

/// The stack is exhausted when the stack pointer has none of these bits.
pub(super) const STACK_MASK: u64 = STACK_REGION - RESERVE;

/// A frame that finds the stack exhausted must fit into the reserve, and so must a leaf's below it.
pub(super) const LARGEST_FRAME: u64 = RESERVE / 4;

const HUGE_PAGE: u64 = 1 << 21;

/// Globals of these sizes ask for huge pages, which save faults and misses in the TLB. Larger
/// arrays are often used sparsely, and would then take far more memory.
const WORTH_HUGE_PAGES: Range<u64> = HUGE_PAGE / 2..1 << 29;

/// Zeroed memory that starts at a multiple of a large power of two.
pub(super) struct AlignedMemory {
    mapping: MmapMut,
    range: Range<usize>,
}

impl AlignedMemory {
    fn new(bytes: u64, alignment: u64) -> Result<Self, Failure> {
        let mapping = reserve(bytes.saturating_add(alignment))?;
        let start = mapping.as_ptr().align_offset(alignment as usize);
        Ok(Self { mapping, range: start..start + bytes as usize })
    }

    pub fn for_globals(bytes: u64) -> Result<Self, Failure> {
        if !WORTH_HUGE_PAGES.contains(&bytes) {
            return Self::new(bytes, 1);
        }
        let memory = Self::new(bytes.next_multiple_of(HUGE_PAGE), HUGE_PAGE)?;
        // It is only advice, which the kernel may not know.
        #[cfg(target_os = "linux")]
        memory.mapping.advise(memmap2::Advice::HugePage).ok();
        Ok(memory)
    }

    /// A stack with room for `bytes` of frames, or as near as a region allows. It ends at its top.
    pub fn for_stack(bytes: u64) -> Result<Self, Failure> {
        Self::new(RESERVE + bytes.min(STACK_MASK), STACK_REGION)
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.mapping[self.range.clone()]
    }
}

#[cfg(all(target_arch = "x86_64", unix))]
mod switching {
    use std::arch::naked_asm;

    pub fn is_supported() -> bool {
        is_x86_feature_detected!("sse4.2")
    }

    /// Returns `code(first, second)`, run on `stack` or, if that is null, on the current stack.
    /// Meanwhile `exit` holds what [`escape`] needs.
    ///
    /// # Safety
    /// `code` must be such a function, and `stack` the top of a stack that is not in use.
    #[unsafe(naked)]
    pub unsafe extern "C" fn enter(
        code: *const u8,
        first: u64,
        second: u64,
        stack: *mut u8,
        exit: *mut usize,
    ) -> u64 {
        naked_asm!(
            "push rbp; push rbx; push r12; push r13; push r14; push r15",
            "push qword ptr [r8]; push r8",
            "mov [r8], rsp; mov rbx, rsp",
            "test rcx, rcx; cmovnz rsp, rcx; and rsp, -16",
            "mov rax, rdi; mov rdi, rsi; mov rsi, rdx; call rax",
            "mov rdi, rbx; jmp {escape}",
            escape = sym escape,
        )
    }

    /// Returns from the [`enter`] that wrote `exit`.
    ///
    /// # Safety
    /// That call must be under way on this thread, and no frame since may have anything to drop.
    #[unsafe(naked)]
    pub unsafe extern "C" fn escape(exit: usize) -> ! {
        naked_asm!(
            "mov rsp, rdi",
            "pop r8; pop qword ptr [r8]",
            "pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp; ret",
        )
    }
}

#[cfg(not(all(target_arch = "x86_64", unix)))]
mod switching {
    pub fn is_supported() -> bool {
        false
    }

    pub unsafe fn enter(_: *const u8, _: u64, _: u64, _: *mut u8, _: *mut usize) -> u64 {
        unreachable!("nothing is compiled for this host")
    }

    pub unsafe fn escape(_: usize) -> ! {
        unreachable!("nothing is compiled for this host")
    }
}
