//! The reference interpreter.
//!
//! It first [flattens](flatten) the module into steps on single lanes, and then a [`Machine`] runs
//! those. Calls and [memory] are data, so recursion needs no stack of the host's, and no IR can
//! harm the process. The tasks of a `parallel` run in order.
//!
//! Passes assume some things that the verifier cannot see, such as that an access stays within its
//! array. A program that does otherwise has no meaning, and the interpreter stops at the *violation*.

mod cache;
mod flatten;
mod heap;
mod machine;
mod memory;
mod observer;
mod races;
mod statistics;
mod steps;
mod violation;

use std::io::{self, Read};

use loupec_ir::{Location, Module, Target};

use self::cache::Caches;
use self::machine::Machine;
use self::races::Races;
pub use self::statistics::{Measuring, Statistics};
use self::steps::Program;
use crate::{Environment, Failure, Resources, Streams};

/// Runs `main`, and returns its exit status.
pub fn interpret<'a>(
    module: &Module,
    resources: Resources,
    environment: impl Into<Environment<'a>>,
) -> Result<i32, Failure> {
    let program = Program::new(module);
    Machine::new(&program, resources, ())?.run(environment.into(), u64::MAX)
}

/// Runs `main`, and counts what it does until it ends or fails, at the default target's prices.
pub fn measure(
    module: &Module,
    resources: Resources,
    streams: Streams,
    measuring: Measuring,
) -> (Result<i32, Failure>, Statistics) {
    measure_for(Target::default(), module, resources, streams, measuring)
}

/// The same at the prices of `target`.
pub fn measure_for<'a>(
    target: Target,
    module: &Module,
    resources: Resources,
    environment: impl Into<Environment<'a>>,
    measuring: Measuring,
) -> (Result<i32, Failure>, Statistics) {
    let program = Program::new(module);
    let mut machine = match Machine::new(&program, resources, Caches::new(measuring.cache_bytes)) {
        Ok(machine) => machine,
        Err(failure) => return (Err(failure), Statistics::default()),
    };
    let status = machine.run(environment.into(), measuring.most_operations.unwrap_or(u64::MAX));
    (status, Statistics::new(&program, &machine.visits, &machine.observer, target))
}

/// Whether a run keeps the rules of the IR that the verifier cannot test.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audit {
    /// It kept them to its end, which may have been a run-time error.
    Passed,
    /// It broke one, so other levels and engines may do anything else.
    Violation(String, Location),
    /// It kept them until it reached a limit.
    Unfinished,
}

/// Runs `main` only to see whether it keeps the rules. Unlike [`interpret`], this tells a violation
/// from a run-time error, and it also finds tasks of a `parallel` that conflict.
pub fn audit(module: &Module, resources: Resources, input: &mut (dyn Read + Send)) -> Audit {
    let program = Program::new(module);
    let Ok(mut machine) = Machine::new(&program, resources, Races::default()) else {
        return Audit::Unfinished;
    };
    let streams = Streams { input, output: &mut io::sink(), is_interactive: false };
    let environment = Environment { has_simulated_clock: true, is_quiet: true, ..streams.into() };
    match machine.run(environment, u64::MAX) {
        Err(Failure::Fault(message, at)) if machine.has_met_violation() => {
            Audit::Violation(message, at)
        }
        Err(Failure::Limit(..)) => Audit::Unfinished,
        _ => Audit::Passed,
    }
}
