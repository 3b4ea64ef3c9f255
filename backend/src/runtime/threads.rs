//! Starting threads without using up the address space that the program needs.

use std::sync::Once;
use std::thread::Builder;

use super::has_room;

/// The stack of a thread that only waits, or that goes on to a stack of its own.
pub(crate) const SMALL_STACK: usize = 256 << 10;

pub(crate) fn thread(stack_bytes: usize) -> Builder {
    static FIRST: Once = Once::new();
    FIRST.call_once(share_the_heap);
    Builder::new().stack_size(stack_bytes)
}

/// The thread of this `rank`, counted from 1, among some that only save time and that each reserve
/// `other_bytes` too. There is none if together they would take over a quarter of the host's room.
pub(crate) fn assistant(rank: usize, stack_bytes: usize, other_bytes: u64) -> Option<Builder> {
    has_room(4 * rank as u64 * (stack_bytes as u64 + other_bytes)).then(|| thread(stack_bytes))
}

/// glibc reserves a heap of 64 MiB for each thread, and keeps it when the thread ends. Under a
/// limit on address space, this has the threads share the heaps that exist.
#[allow(unsafe_code)]
fn share_the_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the first call writes only to `limit`, and the second takes the allocator's lock.
        unsafe {
            libc::getrlimit(libc::RLIMIT_AS, &mut limit);
            if limit.rlim_cur != libc::RLIM_INFINITY {
                libc::mallopt(libc::M_ARENA_MAX, 1);
            }
        }
    }
}
