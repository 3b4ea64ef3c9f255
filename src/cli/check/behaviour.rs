//! What a run of a program did, and whether two runs did the same.

use std::io::{self, Write};

use loupec_ir::Module;

use crate::cli::score::Score;
use crate::{Diagnostic, Error, Program, RunOptions, may_report_either};

/// The most output that is kept, against programs that print for ever.
const OUTPUT_LIMIT: usize = 256 << 20;

/// The most bytes of a line that a message shows on each side of a difference.
const CONTEXT: usize = 40;

/// A run that came to its own end.
pub(super) struct Behaviour {
    output: Vec<u8>,
    /// The exit status, or the run-time error.
    pub ending: Result<u8, Diagnostic>,
    /// What it cost, if it was interpreted.
    pub score: Option<Score>,
}

/// The message about a limit that cut a run short.
pub(super) struct Limit(pub String);

impl Behaviour {
    pub fn observe(
        program: &Program,
        options: &RunOptions,
        mut input: &[u8],
    ) -> Result<Result<Self, Limit>, Error> {
        let mut output = Recording(Vec::new());
        let (status, score) = if options.interprets {
            let (status, statistics) = program.measure(options, &mut input, &mut output);
            (status, Some(Score::of(&statistics)))
        } else {
            (program.run(options, &mut input, &mut output), None)
        };
        let ending = match status {
            Ok(status) => Ok(status as u8),
            Err(Error::Fault(diagnostic)) => Err(diagnostic),
            Err(Error::Limit(diagnostic)) => return Ok(Err(Limit(diagnostic.message))),
            Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::FileTooLarge => {
                return Ok(Err(Limit(format!("the output exceeds {} MiB", OUTPUT_LIMIT >> 20))));
            }
            Err(other) => return Err(other),
        };
        Ok(Ok(Self { output: output.0, ending, score }))
    }

    /// How `later` differs from this behaviour, which is that of `original`.
    pub fn difference(&self, later: &Self, original: &Module) -> Option<String> {
        let ends_alike = match (&self.ending, &later.ending) {
            (Ok(first), Ok(second)) => first == second,
            (Err(first), Err(second)) => may_report_either(original, first, second),
            _ => false,
        };
        let endings = (!ends_alike).then(|| {
            format!("how it ends:\n  expected {}\n  found    {}", self.describe(), later.describe())
        });
        let parts = [first_difference(&self.output, &later.output), endings];
        parts.into_iter().flatten().reduce(|output, ending| format!("{output}\n{ending}"))
    }

    /// How this differs from the contents of a `NAME.out`.
    pub fn difference_from_file(&self, expected: &[u8], is_sysy: bool) -> Option<String> {
        let mut found = self.output.clone();
        if is_sysy {
            // SysY's suites record the exit status on a last line, which may lack its newline.
            found.extend(found.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
            found.extend(
                self.ending.as_ref().map_or_else(|_| self.describe(), u8::to_string).bytes(),
            );
        }
        let expected = if is_sysy { expected.trim_ascii_end() } else { expected };
        first_difference(&with_plain_newlines(expected), &with_plain_newlines(&found))
    }

    pub fn describe(&self) -> String {
        match &self.ending {
            Ok(status) => format!("exit status {status}"),
            Err(fault) => format!("a run-time error at {}: {}", fault.location, fault.message),
        }
    }
}

struct Recording(Vec<u8>);

impl Write for Recording {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() > OUTPUT_LIMIT {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn with_plain_newlines(bytes: &[u8]) -> Vec<u8> {
    let is_kept = |&index: &usize| !bytes[index..].starts_with(b"\r\n");
    (0..bytes.len()).filter(is_kept).map(|index| bytes[index]).collect()
}

fn first_difference(expected: &[u8], found: &[u8]) -> Option<String> {
    if expected == found {
        return None;
    }
    let shared = expected.iter().zip(found).take_while(|(left, right)| left == right).count();
    let lines = || expected[..shared].split(|&byte| byte == b'\n');
    let start = shared - lines().next_back().map_or(0, <[u8]>::len).min(CONTEXT);
    let excerpt = |output: &[u8]| {
        let rest = &output[start..output.len().min(shared + CONTEXT)];
        match rest.split_inclusive(|&byte| byte == b'\n').next() {
            Some(line) => format!("{:?}", String::from_utf8_lossy(line)),
            None => "the end of the output".into(),
        }
    };
    let (line, expected, found) = (lines().count(), excerpt(expected), excerpt(found));
    Some(format!("line {line} of the output:\n  expected {expected}\n  found    {found}"))
}
