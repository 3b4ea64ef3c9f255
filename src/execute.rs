//! Running a program.

use std::io::{Read, Write};
use std::num::NonZeroUsize;
use std::time::Duration;

use annotate_snippets::Level;
use loupec_backend::{
    Environment, Failure, Listing, MachineCode, Measuring, Resources, Statistics, Streams,
};
use loupec_ir::Location;

use crate::diagnostic::Draft;
use crate::selection::Selection;
use crate::{Error, Program};

/// How to run. The default is as machine code, on every core, with no timeout and 4 GiB of memory.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Whether to use the interpreter in place of machine code.
    pub interprets: bool,
    /// The most threads to make the machine code and to run it, in place of
    /// [`Options::threads`](crate::Options::threads).
    pub threads: Option<NonZeroUsize>,
    /// How long the program may take.
    pub timeout: Option<Duration>,
    /// How many bytes the program may use.
    pub maximum_memory: Option<u64>,
    /// Whether to flush the output after each line, because a person is watching.
    pub is_interactive: bool,
    /// The number of operations after which [`Program::measure`] stops the program.
    pub maximum_operations: Option<u64>,
    /// What `argv` has after the program's name.
    pub arguments: Vec<Vec<u8>>,
    /// Whether each reading of the clock advances it by a millisecond, so that every run sees the same
    /// times. For [`Program::measure`] it always does.
    pub has_simulated_clock: bool,
    /// Whether to drop what the program writes to standard error.
    pub is_quiet: bool,
}

impl RunOptions {
    fn environment<'a>(
        &'a self,
        input: &'a mut (dyn Read + Send),
        output: &'a mut (dyn Write + Send),
    ) -> Environment<'a> {
        let mut environment =
            Environment::from(Streams { input, output, is_interactive: self.is_interactive });
        (environment.arguments, environment.is_quiet) = (&self.arguments, self.is_quiet);
        environment.has_simulated_clock = self.has_simulated_clock;
        environment
    }
}

/// A program that is ready to run.
pub(crate) struct Prepared<'a> {
    program: &'a Program,
    options: &'a RunOptions,
    code: Option<MachineCode<'a>>,
}

impl Prepared<'_> {
    pub fn run(
        &self,
        input: &mut (dyn Read + Send),
        output: &mut (dyn Write + Send),
    ) -> Result<i32, Error> {
        let Self { program, options, code } = self;
        let environment = options.environment(input, output);
        let status = match code {
            Some(code) => code.run(environment),
            None => {
                loupec_backend::interpret(&program.module, program.resources(options), environment)
            }
        };
        status.map_err(|failure| program.explain(failure))
    }
}

impl Program {
    /// Runs `main`, and returns its exit status. A host that cannot run machine code interprets,
    /// and so does a build without the feature `jit`.
    ///
    /// # Memory safety
    /// Machine code runs in this process, and only the program's own checks keep it within its
    /// arrays. A program that was compiled [unchecked](crate::Options::is_unchecked), read from a
    /// `.ir` file, changed by a faulty pass or transformed by force **can corrupt the caller's
    /// memory**, although this function is not `unsafe`. Unless you trust such a program, set
    /// [`RunOptions::interprets`] or run it in a process of its own.
    pub fn run(
        &self,
        options: &RunOptions,
        input: &mut (dyn Read + Send),
        output: &mut (dyn Write + Send),
    ) -> Result<i32, Error> {
        self.prepare(options)?.run(input, output)
    }

    /// Makes the machine code, unless the options or the host call for the interpreter.
    pub(crate) fn prepare<'a>(&'a self, options: &'a RunOptions) -> Result<Prepared<'a>, Error> {
        let compiles = !options.interprets && MachineCode::is_supported();
        let code = compiles.then(|| {
            MachineCode::compile_with(
                &self.module,
                self.resources(options),
                self.options.for_backend(),
            )
        });
        let code = code.transpose().map_err(|failure| self.explain(failure))?;
        Ok(Prepared { program: self, options, code })
    }

    /// Interprets `main`, and returns its exit status and what it did until it ended or failed.
    pub fn measure(
        &self,
        options: &RunOptions,
        input: &mut (dyn Read + Send),
        output: &mut (dyn Write + Send),
    ) -> (Result<i32, Error>, Statistics) {
        let mut environment = options.environment(input, output);
        environment.has_simulated_clock = true;
        let caches = self.context.options.caches;
        let measuring = Measuring {
            cache_bytes: [caches.first, caches.second],
            most_operations: options.maximum_operations,
        };
        let (status, statistics) = loupec_backend::measure_for(
            self.context.options.target,
            &self.module,
            self.resources(options),
            environment,
            measuring,
        );
        (status.map_err(|failure| self.explain(failure)), statistics)
    }

    /// The machine code of each selected function, as text.
    pub(crate) fn listings(&self, selection: Selection) -> Result<Vec<Listing>, Error> {
        let functions =
            self.module.functions.iter().filter(|(_, function)| selection.has(function));
        let ids: Vec<_> = functions.map(|(id, _)| id).collect();
        loupec_backend::list_with(&self.module, &ids, self.options.for_backend())
            .map_err(|failure| self.explain(failure))
    }

    fn resources(&self, options: &RunOptions) -> Resources {
        let threads = options.threads.or(self.context.options.threads);
        Resources { threads, timeout: options.timeout, memory: options.maximum_memory }
    }

    /// A location of the IR as `FILE:LINE:COLUMN`, where the file may be a header.
    pub(crate) fn place(&self, location: Location) -> String {
        match self.source.file_at(location) {
            (_, within) if within == location => format!("{}:{location}", self.module.source_name),
            (header, within) => format!("{}:{within}", header.name()),
        }
    }

    /// Shows a failure of the back end on the source.
    pub(crate) fn explain(&self, failure: Failure) -> Error {
        let message = failure.to_string();
        let diagnostic = |level, location| {
            Draft::new(&self.source, level, &message)
                .at(&self.module.source_name, location)
                .finish()
        };
        let at_run_time = Level::ERROR.with_name("run-time error");
        match failure {
            Failure::Fault(_, location) => Error::Fault(diagnostic(at_run_time, location)),
            Failure::Limit(_, location) => Error::Limit(diagnostic(at_run_time, location)),
            Failure::Output(cause) => Error::output(cause),
            _ => Error::Compile(vec![diagnostic(Level::ERROR, Location::UNKNOWN)]),
        }
    }
}
