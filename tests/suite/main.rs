//! The tests that go through the `loupec` binary. They are one program because linking is slow.
//!
//! `ONLY=licm cargo test --test suite passes` limits a test to the files whose path has `licm`.

mod analyze;
mod check;
mod commands;
#[cfg(unix)]
mod docs;
mod errors;
mod files;
mod graphs;
mod hosts;
mod ir_meaning;
mod language;
mod library;
mod loop_commands;
mod nests;
mod own_passes;
mod passes;
mod programs;
mod recursion;
mod released;
#[cfg(unix)]
mod saving;
mod size;
mod support;
