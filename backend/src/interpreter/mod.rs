//! The reference interpreter.
//!
//! It first [flattens](steps) the module into steps on single lanes, and then a [`Machine`] runs
//! those. Calls and memory are data, so recursion needs no stack of the host's, and even IR that
//! reads outside its arrays cannot harm the process. The tasks of a `parallel` run in order.

mod cache;
mod machine;
mod statistics;
mod steps;

use loupec_ir::Module;

use self::cache::Caches;
use self::machine::Machine;
pub use self::statistics::{Measuring, Statistics};
use self::steps::Program;
use crate::{Failure, Resources, Streams};

/// Runs `main`, and returns its exit status.
pub fn interpret(module: &Module, resources: Resources, streams: Streams) -> Result<i32, Failure> {
    let program = Program::new(module);
    Machine::new(&program, resources, ())?.run(streams, u64::MAX)
}

/// Runs `main`, and counts what it does until it ends or fails.
pub fn measure(
    module: &Module,
    resources: Resources,
    streams: Streams,
    measuring: Measuring,
) -> (Result<i32, Failure>, Statistics) {
    let program = Program::new(module);
    let mut machine = match Machine::new(&program, resources, Caches::new(measuring.cache_bytes)) {
        Ok(machine) => machine,
        Err(failure) => return (Err(failure), Statistics::default()),
    };
    let status = machine.run(streams, measuring.most_operations.unwrap_or(u64::MAX));
    (status, Statistics::new(&program, &machine.visits, &machine.observer))
}
