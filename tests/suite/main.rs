//! The tests that go through the `loupec` binary. They are one program because linking is slow.
//!
//! `ONLY=licm cargo test --test suite passes` limits a test to the files whose path has `licm`.

mod analyze;
mod as_written;
mod check;
mod commands;
mod compare;
#[cfg(unix)]
mod docs;
mod errors;
mod exactness;
mod files;
mod formats;
mod graphs;
mod headers;
mod hosts;
mod ir_meaning;
mod kernels;
mod language;
mod library;
mod loop_commands;
mod mark;
mod models;
mod nests;
mod own_passes;
mod partitions;
mod passes;
mod programs;
mod recursion;
mod released;
mod remarks;
#[cfg(unix)]
mod saving;
mod size;
mod snippets;
mod spelling;
mod support;
mod surroundings;
