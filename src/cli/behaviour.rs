//! What a run of a program did, and whether two runs did the same.

use std::io::{self, Write};

use loupec_ir::Module;

use crate::score::Score;
use crate::{Diagnostic, Error, Program, RunOptions, may_report_either};

/// The most output that is kept, against programs that print for ever.
const OUTPUT_LIMIT: usize = 256 << 20;

/// The most bytes of a line that a message shows on each side of a difference.
const CONTEXT: usize = 40;

/// What a message calls two runs, of which the first is the measure of the second.
pub(super) const EXPECTED_AND_FOUND: [&str; 2] = ["expected", "found"];

/// What a run did.
pub(super) struct Behaviour {
    output: Vec<u8>,
    pub ending: Ending,
    /// What it cost, if it was interpreted to its end.
    pub score: Option<Score>,
}

pub(super) enum Ending {
    Status(u8),
    Error(Diagnostic),
    /// The run was stopped for this reason, so its output is only the start of the program's.
    CutShort(String),
}

impl Behaviour {
    pub fn observe(
        program: &Program,
        options: &RunOptions,
        mut input: &[u8],
    ) -> Result<Self, Error> {
        let mut output = Recording(Vec::new());
        // Two runs must not differ merely by when they happened.
        let options = &RunOptions { has_simulated_clock: true, is_quiet: true, ..options.clone() };
        let (status, score) = if options.interprets {
            let (status, statistics) = program.measure(options, &mut input, &mut output);
            (status, Some(Score::of(&statistics)))
        } else {
            (program.run(options, &mut input, &mut output), None)
        };
        let ending = match status {
            Ok(status) => Ending::Status(status as u8),
            Err(Error::Fault(diagnostic)) => Ending::Error(diagnostic),
            Err(Error::Limit(diagnostic)) => Ending::CutShort(diagnostic.message),
            Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::FileTooLarge => {
                Ending::CutShort(format!("the output exceeds {} MiB", OUTPUT_LIMIT >> 20))
            }
            Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::OutOfMemory => {
                Ending::CutShort("the host refuses the memory to keep more of the output".into())
            }
            Err(other) => return Err(other),
        };
        let score = score.filter(|_| !matches!(ending, Ending::CutShort(_)));
        Ok(Self { output: output.0, ending, score })
    }

    pub fn is_cut_short(&self) -> bool {
        matches!(self.ending, Ending::CutShort(_))
    }

    /// Of two runs that agree, the one that shows more of the program; or else the later.
    pub fn fuller(self, later: Self) -> Self {
        let extent = |run: &Self| if run.is_cut_short() { run.output.len() } else { usize::MAX };
        if extent(&self) > extent(&later) { self } else { later }
    }

    /// How `later` differs from this behaviour, which is that of `original`. The two have `names`.
    pub fn difference(&self, later: &Self, original: &Module, names: [&str; 2]) -> Option<String> {
        let ends_alike = match (&self.ending, &later.ending) {
            (Ending::CutShort(_), _) | (_, Ending::CutShort(_)) => true,
            (Ending::Status(first), Ending::Status(second)) => first == second,
            (Ending::Error(first), Ending::Error(second)) => {
                may_report_either(original, first, second)
            }
            _ => false,
        };
        let endings = (!ends_alike)
            .then(|| contrast("how it ends", names, [self.describe(), later.describe()]));
        let outputs_agree = self.is_cut_short() && later.output.starts_with(&self.output)
            || later.is_cut_short() && self.output.starts_with(&later.output);
        let outputs =
            first_difference(&self.output, &later.output, names).filter(|_| !outputs_agree);
        [outputs, endings]
            .into_iter()
            .flatten()
            .reduce(|output, ending| format!("{output}\n{ending}"))
    }

    /// How this differs from the contents of a `NAME.out`.
    pub fn difference_from_file(&self, expected: &[u8], is_sysy: bool) -> Option<String> {
        // Even if every newline is a CRLF, any difference shows within this much.
        let relevant = self.output.len().min(2 * (expected.len() + CONTEXT));
        let mut found = self.output[..relevant].to_vec();
        if self.is_cut_short() {
            found.pop_if(|last| *last == b'\r');
        } else if is_sysy {
            // SysY's suites record the exit status on a last line, which may lack its newline.
            found.extend(found.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
            found.extend(match self.ending {
                Ending::Status(status) => status.to_string().into_bytes(),
                _ => self.describe().into_bytes(),
            });
        }
        let expected = if is_sysy { expected.trim_ascii_end() } else { expected };
        let (expected, found) = (with_plain_newlines(expected), with_plain_newlines(&found));
        let may_go_on = self.is_cut_short() && expected.starts_with(&found);
        first_difference(&expected, &found, EXPECTED_AND_FOUND).filter(|_| !may_go_on)
    }

    pub fn describe(&self) -> String {
        match &self.ending {
            Ending::Status(status) => format!("exit status {status}"),
            Ending::Error(fault) => {
                format!("a run-time error at {}: {}", fault.whereabouts(), fault.message)
            }
            Ending::CutShort(reason) => reason.clone(),
        }
    }
}

struct Recording(Vec<u8>);

impl Write for Recording {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() > OUTPUT_LIMIT {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn with_plain_newlines(bytes: &[u8]) -> Vec<u8> {
    let is_kept = |&index: &usize| !bytes[index..].starts_with(b"\r\n");
    (0..bytes.len()).filter(is_kept).map(|index| bytes[index]).collect()
}

fn first_difference(expected: &[u8], found: &[u8], names: [&str; 2]) -> Option<String> {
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
    let subject = format!("line {} of the output", lines().count());
    Some(contrast(&subject, names, [expected, found].map(excerpt)))
}

fn contrast(subject: &str, names: [&str; 2], [first, second]: [String; 2]) -> String {
    let width = names[0].len().max(names[1].len());
    format!("{subject}:\n  {:width$} {first}\n  {:width$} {second}", names[0], names[1])
}
