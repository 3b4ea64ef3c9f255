//! Arguments, files, streams, a clock and zeroed memory.
//!
//! Rust's library has none of them in WebAssembly, so there they come from the playground's page.
//! With that, the playground runs the `loupec` command itself.

#![doc(hidden)]

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native.rs")]
mod host;

pub use host::*;
