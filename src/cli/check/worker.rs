//! The process that examines one file, and the supervisor that watches it.
//!
//! The worker is this same program with the same arguments, so it has the same passes. It reports
//! one [`Event`] to a line on its standard output.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use serde::{Deserialize, Serialize};

use super::{Finding, Verdict, group};
use crate::{Error, RunOptions};

/// The environment variable that makes a process a worker, and names its file.
const ASSIGNMENT: &str = "LOUPEC_CHECK_FILE";

/// How much longer than a program's own timeout any one step may take.
const GRACE: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
enum Event {
    Starting(Step),
    Finished(Finding),
}

/// What a worker is busy with.
#[derive(Default, Serialize, Deserialize)]
pub(super) enum Step {
    #[default]
    FrontEnd,
    Pass(String),
    /// Running the program as this pass left it, if a pass is under test.
    Run(Option<String>),
}

impl Step {
    fn finding(&self, verdict: Verdict, event: &str) -> Finding {
        let (pass, subject) = match self {
            Self::FrontEnd => (None, "the front end".into()),
            Self::Pass(pass) => (Some(pass), format!("the pass `{pass}`")),
            Self::Run(Some(pass)) => (Some(pass), format!("after the pass `{pass}`, the program")),
            Self::Run(None) => (None, "the program".into()),
        };
        Finding::new(verdict, pass.map(String::as_str), format!("{subject} {event}"))
    }
}

pub(in crate::cli) fn assignment() -> Option<PathBuf> {
    env::var_os(ASSIGNMENT).map(PathBuf::from)
}

pub(in crate::cli) fn work(examine: impl FnOnce() -> Result<Finding, Error>) -> Result<(), Error> {
    group::follow_supervisor().map_err(|cause| Error::io("start a thread", cause))?;
    let finding =
        examine().unwrap_or_else(|error| Finding::new(Verdict::Error, None, error.to_string()));
    send(&Event::Finished(finding))
}

pub(super) fn announce(step: Step) -> Result<(), Error> {
    send(&Event::Starting(step))
}

/// The first newline ends whatever a pass may have printed.
fn send(event: &Event) -> Result<(), Error> {
    let line = serde_json::to_string(event).expect("an event has no maps");
    group::tell_supervisor(&format!("\n{line}\n")).map_err(Error::output)
}

/// Has a worker examine `file`, with this variable in its environment if there is one. Whatever
/// happens to the worker, there is a finding.
pub(in crate::cli) fn supervise(
    file: &Path,
    variable: Option<(&str, &Path)>,
    limits: &RunOptions,
) -> Result<Finding, Error> {
    let patience = limits.timeout.unwrap_or_default() + GRACE;
    watch(file, variable, patience).map_err(|cause| Error::io("run a second process", cause))
}

fn watch(file: &Path, variable: Option<(&str, &Path)>, patience: Duration) -> io::Result<Finding> {
    let mut command = Command::new(env::current_exe()?);
    command.envs(variable);
    command.args(env::args_os().skip(1)).env(ASSIGNMENT, file).stdout(Stdio::piped());
    let mut worker = group::spawn(command)?;
    let lines = BufReader::new(worker.stdout().take().expect("the output is piped")).split(b'\n');
    let (sender, events) = mpsc::channel();
    let listener = thread::Builder::new().spawn(move || {
        let lines = lines.map_while(Result::ok);
        lines
            .filter_map(|line| serde_json::from_slice(&line).ok())
            .try_for_each(|event| sender.send(event).ok())
    });
    if let Err(cause) = listener {
        return group::end(worker).and(Err(cause));
    }
    let mut step = Step::default();
    let outcome = loop {
        match events.recv_timeout(patience) {
            Ok(Event::Starting(next)) => step = next,
            Ok(Event::Finished(finding)) => break Ok(finding),
            Err(silence) => break Err(silence),
        }
    };
    let status = group::end(worker)?;
    Ok(outcome.unwrap_or_else(|silence| match silence {
        RecvTimeoutError::Disconnected => {
            step.finding(Verdict::Crash, &format!("crashed ({status})"))
        }
        RecvTimeoutError::Timeout => {
            step.finding(Verdict::TimeOut, &format!("did not end within {} s", patience.as_secs()))
        }
    }))
}
