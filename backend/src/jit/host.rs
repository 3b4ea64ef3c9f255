//! All that depends on the processor and the operating system: mappings, and leaving a stack.
//!
//! A failed check must leave machine code at once, from any depth. A panic cannot unwind through
//! that code, and a flag that is tested after each call costs time. So [`enter`] notes the stack
//! pointer, and [`escape`] goes back to it, as C's `setjmp` and `longjmp` do.

use std::io;
use std::ops::{Range, RangeInclusive};

use loupec_system::{Pages, make_executable};

pub(super) use self::native::{enter, escape, is_supported};
use crate::Failure;
use crate::runtime::{PAGE, reserve};

const HUGE_PAGE: u64 = 1 << 21;

/// Globals and blocks of these sizes ask for huge pages, which save faults and misses in the TLB. Larger
/// arrays are often used sparsely, and would then take far more memory.
const WORTH_HUGE_PAGES: RangeInclusive<u64> = HUGE_PAGE / 2..=1 << 29;

/// Zeroed memory that starts at a multiple of a large power of two.
pub(super) struct AlignedMemory {
    mapping: Pages,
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
        let bytes = bytes.next_multiple_of(HUGE_PAGE);
        let mut memory = Self::new(bytes, HUGE_PAGE)?;
        ask_for_huge_pages(memory.bytes().as_mut_ptr(), bytes);
        Ok(memory)
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.mapping[self.range.clone()]
    }
}

/// Asks for them if the size is worth it. It is only advice, which the kernel may not know.
pub(super) fn ask_for_huge_pages(start: *mut u8, bytes: u64) {
    let skipped = start.align_offset(PAGE as usize);
    if WORTH_HUGE_PAGES.contains(&bytes) {
        let (_pages, _length) = (start.wrapping_add(skipped), bytes as usize - skipped);
        // SAFETY: this advice changes no contents.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(_pages.cast(), _length, libc::MADV_HUGEPAGE)
        };
    }
}

/// Whether memory can be made executable, which a hardened host forbids.
pub(super) fn allows_code() -> bool {
    loupec_system::reserve(1).and_then(make_executable).is_ok()
}

/// Zeroed memory that, unlike [`Pages`], can be placed and cut short.
pub(super) struct Mapping {
    start: *mut u8,
    length: usize,
}

// SAFETY: it owns its memory, as a `Box` does.
unsafe impl Send for Mapping {}

impl Mapping {
    /// It starts at `address` if that place is free and not 0, and otherwise anywhere.
    pub fn near(address: usize, bytes: u64) -> io::Result<Self> {
        let length = bytes as usize;
        Ok(Self { start: native::map(address, length)?, length })
    }

    /// Memory that starts on a huge page, if the size is worth that and the host has it. There may be
    /// many such blocks, so the last huge page is filled up only if half of it is used.
    pub fn for_block(bytes: u64) -> Option<Self> {
        if bytes < HUGE_PAGE || !WORTH_HUGE_PAGES.contains(&bytes) {
            return None;
        }
        let bytes = bytes.max((bytes - HUGE_PAGE / 2).next_multiple_of(HUGE_PAGE));
        let mut mapping = Self::near(0, bytes + HUGE_PAGE).ok()?;
        let skipped = mapping.start.align_offset(HUGE_PAGE as usize);
        let start = mapping.start.wrapping_add(skipped);
        let mut block = Self { start, length: mapping.length - skipped };
        mapping.length = skipped;
        block.truncate(bytes);
        Some(block)
    }

    pub fn range(&self) -> Range<*mut u8> {
        self.start..self.start.wrapping_add(self.length)
    }

    /// Gives back the whole pages that follow the first `bytes`.
    pub fn truncate(&mut self, bytes: u64) {
        let kept = bytes.next_multiple_of(PAGE) as usize;
        if kept < self.length {
            // SAFETY: these pages are this mapping's, and it lends out no references.
            unsafe { native::unmap(self.start.add(kept), self.length - kept) };
            self.length = kept;
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.truncate(0);
    }
}

#[cfg(all(target_arch = "x86_64", unix))]
mod native {
    use std::arch::naked_asm;
    use std::{io, ptr};

    /// Asks that pages count only once they are touched. Not every Unix has the flag.
    #[cfg(target_os = "linux")]
    const UNCHARGED: i32 = libc::MAP_NORESERVE;
    #[cfg(not(target_os = "linux"))]
    const UNCHARGED: i32 = 0;

    pub fn map(hint: usize, length: usize) -> io::Result<*mut u8> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON | UNCHARGED;
        // SAFETY: without `MAP_FIXED`, no memory that is in use is replaced.
        match unsafe { libc::mmap(ptr::without_provenance_mut(hint), length, access, flags, -1, 0) }
        {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(start.cast()),
        }
    }

    /// # Safety
    /// The pages must come from [`map`], and no longer be in use.
    pub unsafe fn unmap(start: *mut u8, length: usize) {
        unsafe { libc::munmap(start.cast(), length) };
    }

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
mod native {
    pub fn is_supported() -> bool {
        false
    }

    pub fn map(_: usize, _: usize) -> std::io::Result<*mut u8> {
        unreachable!("nothing is compiled for this host")
    }

    pub unsafe fn unmap(_: *mut u8, _: usize) {
        unreachable!("nothing is compiled for this host")
    }

    pub unsafe fn enter(_: *const u8, _: u64, _: u64, _: *mut u8, _: *mut usize) -> u64 {
        unreachable!("nothing is compiled for this host")
    }

    pub unsafe fn escape(_: usize) -> ! {
        unreachable!("nothing is compiled for this host")
    }
}
