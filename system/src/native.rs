//! The services of an operating system.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

pub use std::env::args_os as arguments;
pub use std::io::{stderr, stdin, stdout};
pub use std::time::Instant;

use encoding_rs::Encoding;
use memmap2::MmapOptions;
pub use memmap2::{Mmap as Code, MmapMut as Pages};

/// The time since 1970.
pub fn calendar_time() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// A file, to be read.
pub fn open(path: &Path) -> io::Result<impl Read + use<>> {
    File::open(path)
}

/// The bytes as UTF-8, if they start with a byte-order mark that says what they are.
pub fn without_byte_order_mark(bytes: Vec<u8>) -> Vec<u8> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, _)) => encoding.decode(&bytes).0.into_owned().into(),
        None => bytes,
    }
}

/// Whether a person is watching standard output.
pub fn is_watched() -> bool {
    stdout().is_terminal()
}

/// Zeroed memory, which costs nothing until it is touched.
pub fn reserve(bytes: usize) -> io::Result<Pages> {
    MmapOptions::new().len(bytes).no_reserve_swap().map_anon()
}

/// Fails unless a stack of this size can be had now.
pub fn probe_stack(bytes: usize) -> io::Result<()> {
    Pages::map_anon(bytes).map(drop)
}

/// The same bytes, as code that can run.
pub fn make_executable(pages: Pages) -> io::Result<Code> {
    pages.make_exec()
}
