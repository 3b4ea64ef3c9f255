//! Two ways to run IR, over one runtime.
//!
//! [`interpret`] is the reference: it works on every machine, and asks
//! [`meaning`](loupec_ir::meaning) for each result. [`MachineCode`] is the fast way, by way of
//! Cranelift and, for each [`Kernel`], of a small back end of our own. Both take any IR that passes
//! the verifier, and both return a program's run-time error as a [`Failure`].
//!
//! The feature `jit` is on by default. Without it Cranelift's code generator is not built, and
//! [`MachineCode`] is supported on no host.

mod failure;
mod interpreter;
#[cfg_attr(not(feature = "jit"), path = "no_jit.rs")]
mod jit;
mod kernel;
mod listing;
mod origin;
#[cfg_attr(not(feature = "jit"), allow(dead_code))]
mod plan;
// Parts of the runtime serve only machine code.
#[cfg_attr(not(feature = "jit"), allow(dead_code, unused_imports))]
mod runtime;
#[cfg_attr(not(feature = "jit"), allow(dead_code))]
mod site;

use std::io::{Read, Write};
use std::num::NonZeroUsize;
use std::time::Duration;

pub use failure::Failure;
pub use interpreter::{Audit, Measuring, Statistics, audit, interpret, measure, measure_for};
pub use jit::{MachineCode, list, list_with};
pub use kernel::{
    Backend, BackendOptions, Declined, InterferenceNode, Kernel, LiveInterval, ScanStep, Spill,
    host_runs_kernels,
};
pub use listing::{Listing, ListingLine};

/// What a run may use. The default is every core, no timeout and 4 GiB.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    /// The most threads, both to make machine code and to run it.
    pub threads: Option<NonZeroUsize>,
    /// The longest time.
    pub timeout: Option<Duration>,
    /// The most bytes for globals, local arrays, the heap and calls.
    pub memory: Option<u64>,
}

/// A program's standard input and output. The runtime buffers both.
pub struct Streams<'a> {
    /// What `scanf` and `getchar` read.
    pub input: &'a mut (dyn Read + Send),
    /// Where `printf` and `putchar` write.
    pub output: &'a mut (dyn Write + Send),
    /// Whether to flush each line, because a person is watching.
    pub is_interactive: bool,
}

/// All that a program can learn of the world. Wherever one is taken, [`Streams`] will do.
#[non_exhaustive]
pub struct Environment<'a> {
    /// Its input and output.
    pub streams: Streams<'a>,
    /// What `argv` has after the program's name.
    pub arguments: &'a [Vec<u8>],
    /// Whether the clock is a simulated one that each reading advances, so that every run sees the
    /// same times.
    pub has_simulated_clock: bool,
    /// Whether to drop what the program writes to standard error.
    pub is_quiet: bool,
}

impl<'a> From<Streams<'a>> for Environment<'a> {
    fn from(streams: Streams<'a>) -> Self {
        Self { streams, arguments: &[], has_simulated_clock: false, is_quiet: false }
    }
}
