//! The services of the playground's page, which `page/src/playground/command.js` provides.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::path::Path;
use std::time::Duration;

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// Since 1970.
    safe fn milliseconds() -> f64;
    /// Copies as much of a file as fits, and returns its whole length, or -1 if there is none.
    fn read(name: *const u8, name_length: usize, buffer: *mut u8, capacity: usize) -> isize;
    fn write(stream: u32, bytes: *const u8, length: usize);
}

/// Zeroed memory.
pub type Pages = Vec<u8>;
/// Machine code, of which a browser runs none.
pub type Code = Vec<u8>;

fn contents(name: &str) -> Option<Vec<u8>> {
    // SAFETY: the page reads only the name, and writes only to the buffer.
    let fill = |buffer: &mut [u8]| unsafe {
        read(name.as_ptr(), name.len(), buffer.as_mut_ptr(), buffer.len())
    };
    let mut bytes = vec![0; usize::try_from(fill(&mut [])).ok()?];
    fill(&mut bytes);
    Some(bytes)
}

/// The words of the command.
pub fn arguments() -> Vec<OsString> {
    let words = contents("<arguments>").unwrap_or_default();
    String::from_utf8_lossy(&words).split('\0').map(OsString::from).collect()
}

/// A file, to be read.
pub fn open(path: &Path) -> io::Result<impl Read + use<>> {
    contents(&path.to_string_lossy()).map(Cursor::new).ok_or(ErrorKind::NotFound.into())
}

/// The page's files are UTF-8, which saves the download of other encodings' tables.
pub fn without_byte_order_mark(bytes: Vec<u8>) -> Vec<u8> {
    bytes.strip_prefix("\u{feff}".as_bytes()).map_or_else(|| bytes.clone(), Vec::from)
}

/// Standard input.
pub fn stdin() -> impl Read + Send {
    Cursor::new(contents("<stdin>").unwrap_or_default())
}

struct Stream(u32);

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // SAFETY: the page reads only these bytes.
        unsafe { write(self.0, bytes.as_ptr(), bytes.len()) };
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Standard output.
pub fn stdout() -> Box<dyn Write + Send> {
    Box::new(Stream(1))
}

/// Standard error.
pub fn stderr() -> Box<dyn Write + Send> {
    Box::new(Stream(2))
}

/// Whether a person is watching standard output.
pub fn is_watched() -> bool {
    true
}

/// A moment.
#[derive(Clone, Copy, Debug)]
pub struct Instant(f64);

impl Instant {
    /// This one.
    pub fn now() -> Self {
        Self(milliseconds())
    }

    /// The time since.
    pub fn elapsed(&self) -> Duration {
        Duration::from_secs_f64((milliseconds() - self.0).max(0.0) / 1e3)
    }
}

/// The time since 1970.
pub fn calendar_time() -> Duration {
    Instant(0.0).elapsed()
}

fn room_for(bytes: usize) -> io::Result<Vec<u8>> {
    let mut room = Vec::new();
    room.try_reserve_exact(bytes).map_err(|_| ErrorKind::OutOfMemory)?;
    Ok(room)
}

/// Zeroed memory.
pub fn reserve(bytes: usize) -> io::Result<Pages> {
    let mut pages = room_for(bytes)?;
    pages.resize(bytes, 0);
    Ok(pages)
}

/// Fails unless a stack of this size can be had now.
pub fn probe_stack(bytes: usize) -> io::Result<()> {
    room_for(bytes).map(drop)
}

/// Always fails.
pub fn make_executable(_: Pages) -> io::Result<Code> {
    Err(io::Error::new(ErrorKind::Unsupported, "machine code runs only in the installed tool"))
}
