//! Running a program.

use std::io::{Read, Write};
use std::num::NonZeroUsize;
use std::time::Duration;

use crate::{Error, Program};

/// How to run. The default is as machine code, on every core, with no limits.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Whether to use the interpreter in place of machine code.
    pub interprets: bool,
    /// The most threads to use.
    pub threads: Option<NonZeroUsize>,
    /// How long the program may take.
    pub timeout: Option<Duration>,
    /// How many bytes the program may use.
    pub maximum_memory: Option<u64>,
}

impl Program {
    /// Runs `main`, and returns its exit status.
    pub fn run(
        &self,
        _options: &RunOptions,
        _input: &mut (dyn Read + Send),
        _output: &mut (dyn Write + Send),
    ) -> Result<i32, Error> {
        todo!("call the back end, and turn its failures into `Fault`, `Limit` and `Io`")
    }
}
