//! Passes that are other programs: each reads the IR on its standard input, and writes the new IR.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use loupec_ir::Module;
use loupec_passes::Pass;

use crate::{Error, json_ir};

/// The most output that is read, against a pass that prints for ever.
const MAXIMUM_BYTES: u64 = 1 << 30;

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
        // Passes live as long as the process, since the built-in ones are statics.
        let summary = format!("Runs the command {}", words.join(" ")).leak();
        let stand_in =
            Box::leak(Box::new(Pass::new(name.to_owned().leak(), summary, |_, _| false)));
        Ok(Self { stand_in, words, reads_json: json_command.is_some(), timeout: None })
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
        let mut child = command.spawn().map_err(refusal)?;
        let (mut to_child, from_child) =
            child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        // A pass need not read all of its input.
        in_background(move || to_child.write_all(input.as_bytes()).ok()).map_err(refusal)?;
        let output = in_background(move || {
            let mut output = Vec::new();
            from_child.take(MAXIMUM_BYTES).read_to_end(&mut output).map(|_| output)
        });
        let output = output.map_err(refusal)?;
        let status = in_background(move || child.wait()).map_err(refusal)?;

        let (start, patience) = (Instant::now(), self.timeout.unwrap_or(Duration::MAX));
        let late = |what: &str| {
            self.failed(PassFault::TimeOut, format!("{what} within {} s", patience.as_secs_f64()))
        };
        let status = status.recv_timeout(patience).map_err(|_| late("did not end"))?;
        let status = status.map_err(refusal)?;
        if !status.success() {
            return Err(self.failed(PassFault::Crash, format!("failed ({status})")));
        }
        // As in a shell's pipeline, the output ends when the last process that has it closes it.
        let output = output.recv_timeout(patience.saturating_sub(start.elapsed()));
        output.map_err(|_| late("left a process that did not close its output"))?.map_err(refusal)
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
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<Receiver<T>> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(work()).ok())?;
    Ok(receiver)
}
