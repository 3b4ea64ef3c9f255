//! What the driver asks of the machine that it runs on.

use std::fs;
use std::time::{Duration, Instant};

use loupec_passes::CacheSizes;

use crate::Error;

/// Enough for the recursions that small limits bound: those of the passes, and of macro calls. The
/// front end finds a stack of its own for deeply nested source.
const STACK_BYTES: usize = 16 << 20;

/// Does `work` on a stack that is large enough, whatever the calling thread has.
pub(crate) fn with_large_stack<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    // `stacker` would panic under a limit on address space, such as a marking script may set.
    loupec_system::probe_stack(STACK_BYTES).map_err(|cause| Error::io("reserve a stack", cause))?;
    stacker::grow(STACK_BYTES, work)
}

/// When a diff that starts now should settle for being right without being the shortest. `similar`
/// has no clock in a browser.
pub(crate) fn diff_deadline(patience: Duration) -> Option<Instant> {
    (!cfg!(target_family = "wasm")).then(|| Instant::now() + patience)
}

/// The sizes that Linux reports for the first core's data caches, and typical ones elsewhere.
pub(crate) fn cache_sizes() -> CacheSizes {
    let size = |index: u32| {
        let text =
            fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size"));
        parse_size(text.ok()?.trim()).ok()
    };
    // Index 1 is the instruction cache.
    let typical = CacheSizes::default();
    CacheSizes {
        first: size(0).unwrap_or(typical.first),
        second: size(2).unwrap_or(typical.second),
    }
}

/// A number of bytes, such as `4096`, `32K`, `1.25M` or `2GiB`.
pub(crate) fn parse_size(text: &str) -> Result<u64, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let shift = match &*text[number.len()..].to_ascii_lowercase() {
        "" | "b" => Some(0),
        "k" | "kb" | "kib" => Some(10),
        "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(shift);
    let bytes = bytes.map(|(number, shift)| number * f64::from(1 << shift));
    let bytes = bytes.filter(|bytes| (1.0..=2f64.powi(60)).contains(bytes));
    bytes.map(|bytes| bytes as u64).ok_or_else(|| "expected a size such as 32K, 512M or 2G".into())
}
