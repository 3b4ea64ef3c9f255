//! Passes that are other programs: each reads the IR on its standard input, and writes the new IR.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use loupec_ir::Module;
use loupec_passes::Pass;

use crate::{Error, json_ir};

/// The most output that is read by default, against a pass that prints for ever.
const MAXIMUM_BYTES: usize = 1 << 30;

/// How much of the end of a pass's standard error is kept, if it is not passed on.
const TAIL_BYTES: usize = 4096;

/// How long to wait for that, once the pass has failed.
const TAIL_PATIENCE: Duration = Duration::from_secs(1);

/// A pass that another program carries out.
#[derive(Clone, Debug)]
pub(crate) struct ExternalPass {
    /// What stands for it in the pipeline.
    pub stand_in: &'static Pass,
    /// The program and its arguments.
    words: Vec<String>,
    reads_json: bool,
    /// How long to wait for it. Only a worker of `check` sets this, and the pass is then killed
    /// with the rest of that worker's process group.
    pub timeout: Option<Duration>,
    /// Where it runs, if not in the current folder.
    pub folder: Option<PathBuf>,
    /// Whether its standard error is held back, but for the last line if it fails.
    pub is_quiet: bool,
    /// How many bytes it may write.
    pub output_limit: usize,
}

/// What a running pass has done.
enum Event {
    Ended(io::Result<ExitStatus>),
    Wrote(io::Result<Vec<u8>>),
}

/// What went wrong with an external pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PassFault {
    /// It ended with a failure.
    Crash,
    /// It did not end in time.
    TimeOut,
    /// What it wrote is not IR.
    NotIr,
}

impl ExternalPass {
    /// From `NAME=COMMAND` or `NAME=json:COMMAND`.
    #[cfg(feature = "cli")]
    pub fn parse(definition: &str) -> Result<Self, String> {
        let (name, command) = definition.split_once('=').ok_or("expected NAME=COMMAND")?;
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        if !name.chars().all(is_plain) || ["", "none", "all"].contains(&name) {
            return Err(format!("`{name}` cannot be the name of a pass"));
        }
        let json_command = command.strip_prefix("json:");
        let words = shlex::split(json_command.unwrap_or(command)).ok_or("a quote is not closed")?;
        if words.is_empty() {
            return Err("the command is empty".into());
        }
        Ok(Self::new(name, words, json_command.is_some()))
    }

    /// The pass that runs `words`, which are a program and its arguments.
    pub fn new(name: &str, words: Vec<String>, reads_json: bool) -> Self {
        // Passes live as long as the process, since the built-in ones are statics.
        let summary = format!("Runs the command {}", words.join(" ")).leak();
        let stand_in =
            Box::leak(Box::new(Pass::new(name.to_owned().leak(), summary, |_, _| false)));
        Self {
            stand_in,
            words,
            reads_json,
            timeout: None,
            folder: None,
            is_quiet: false,
            output_limit: MAXIMUM_BYTES,
        }
    }

    /// Replaces `module` by what the program makes of it, which is yet to be verified, and says
    /// whether that is different.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        let before = module.to_string();
        let input = match self.reads_json {
            true => serde_json::to_string(&json_ir::Module::of(module, |_| true))
                .expect("it has no maps"),
            false => before.clone(),
        };
        let output = self.filter(input)?;
        *module = self.read(&String::from_utf8_lossy(&output))?;
        Ok(module.to_string() != before)
    }

    fn filter(&self, input: String) -> Result<Vec<u8>, Error> {
        let refusal = |cause| {
            Error::io(
                format!("run `{}` for the pass `{}`", self.words[0], self.stand_in.name),
                cause,
            )
        };
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(if self.is_quiet { Stdio::piped() } else { Stdio::inherit() });
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        let mut child = command.spawn().map_err(refusal)?;
        let (mut to_child, mut from_child) =
            child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let limit = self.output_limit;
        // A pass need not read all of its input.
        let write = move || to_child.write_all(input.as_bytes()).ok();
        thread::Builder::new().spawn(write).map_err(refusal)?;
        let ((tail_sender, tail), errors) = (mpsc::channel(), child.stderr.take());
        in_background(tail_sender, move || last_line(errors?)).map_err(refusal)?;
        let (sender, events) = mpsc::channel();
        let reports = sender.clone();
        let read = move || {
            let mut output = Vec::new();
            let result = from_child.by_ref().take(limit as u64).read_to_end(&mut output);
            // The pipe is still open, so a flood is reported before the pass can die of it.
            reports.send(Event::Wrote(result.map(|_| output))).ok()
        };
        thread::Builder::new().spawn(read).map_err(refusal)?;
        in_background(sender, move || Event::Ended(child.wait())).map_err(refusal)?;

        let (start, patience) = (Instant::now(), self.timeout.unwrap_or(Duration::MAX));
        let (mut has_ended, mut output) = (false, None);
        // As in a shell's pipeline, the output ends when the last process that has it closes it.
        while !has_ended || output.is_none() {
            match events.recv_timeout(patience.saturating_sub(start.elapsed())) {
                Ok(Event::Wrote(Ok(bytes))) if bytes.len() == limit => {
                    let what = format!("wrote more than {} MiB", limit >> 20);
                    return Err(self.failed(PassFault::NotIr, what));
                }
                Ok(Event::Wrote(bytes)) => output = Some(bytes.map_err(refusal)?),
                Ok(Event::Ended(Ok(status))) if !status.success() => {
                    let line = tail.recv_timeout(TAIL_PATIENCE).ok().flatten();
                    let line = line.map(|line| format!(": {line:.200}")).unwrap_or_default();
                    return Err(self.failed(PassFault::Crash, format!("failed ({status}){line}")));
                }
                Ok(Event::Ended(status)) => has_ended = status.map_err(refusal)?.success(),
                Err(_) => {
                    let what = match has_ended {
                        true => "left a process that did not close its output",
                        false => "did not end",
                    };
                    let what = format!("{what} within {} s", patience.as_secs_f64());
                    return Err(self.failed(PassFault::TimeOut, what));
                }
            }
        }
        Ok(output.unwrap_or_default())
    }

    /// Either form is accepted, whichever the pass was given.
    fn read(&self, output: &str) -> Result<Module, Error> {
        let refuse = |what: String| self.failed(PassFault::NotIr, what);
        let is_json = match output.trim_start().chars().next() {
            None => return Err(refuse("wrote nothing to its standard output".into())),
            Some(first) => first == '{',
        };
        let text = match is_json {
            true => &serde_json::from_str::<json_ir::Module>(output)
                .map_err(|cause| refuse(format!("wrote JSON that is not IR: {cause}")))?
                .text(),
            false => output,
        };
        loupec_ir::parse(text).map_err(|error| {
            let number = text[..error.range.start].matches('\n').count();
            let line = text.lines().nth(number).unwrap_or_default().trim();
            let place = if is_json { "as text".into() } else { format!("line {}", number + 1) };
            refuse(format!("wrote invalid IR: {error}\n{place}: {line:.200}"))
        })
    }

    fn failed(&self, fault: PassFault, what: String) -> Error {
        Error::Pass(fault, format!("the pass `{}` {what}", self.stand_in.name))
    }
}

/// Does `work` on a thread of its own, so that the wait for its result can have a limit.
fn in_background<T: Send + 'static>(
    result: Sender<T>,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<()> {
    thread::Builder::new().spawn(move || result.send(work()).ok()).map(drop)
}

/// Reads `stream` to its end, and returns its last line that is not blank.
fn last_line(mut stream: impl Read) -> Option<String> {
    let mut tail = Vec::new();
    while stream.by_ref().take(TAIL_BYTES as u64).read_to_end(&mut tail).ok()? > 0 {
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
    }
    Some(String::from_utf8_lossy(&tail).trim_end().lines().next_back()?.trim().to_owned())
}
