//! A worker and every process that it starts, which end together.
//!
//! An external pass may start processes of its own, and none may outlive the verdict. So a worker
//! leads a process group (on Windows, a job), which the supervisor kills however the worker ends.
//! Ctrl-C does not reach such a group, so the worker kills it when it finds its supervisor gone.

use std::io::{self, Write};
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::Duration;

use process_wrap::std::{ChildWrapper, CommandWrap};

/// How often a worker makes sure that its supervisor is still there.
const HEARTBEAT: Duration = Duration::from_millis(100);

/// Starts a worker as the leader of a new group.
pub(super) fn spawn(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    // A mere group would be a background job, and be stopped when `check -` reads the terminal.
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessSession);
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject).wrap(process_wrap::std::KillOnDrop);
    command.spawn()
}

/// Kills all that is left of a worker's group, and returns how the worker ended.
pub(super) fn end(mut worker: Box<dyn ChildWrapper>) -> io::Result<ExitStatus> {
    // That may fail if nothing is left. It comes before the wait, which frees the group's number.
    let _ = worker.start_kill();
    worker.wait()
}

/// Makes this worker's group end soon after the supervisor does, whatever a pass is busy with.
pub(super) fn follow_supervisor() -> io::Result<()> {
    let beat = || {
        while tell_supervisor("\n").is_ok() {
            thread::sleep(HEARTBEAT);
        }
    };
    thread::Builder::new().spawn(beat).map(drop)
}

/// Writes whole lines to the supervisor. If it is gone, this worker's group ends.
pub(super) fn tell_supervisor(lines: &str) -> io::Result<()> {
    let written = io::stdout().write_all(lines.as_bytes());
    // Windows ends a job by itself when the process that holds it is gone.
    #[cfg(unix)]
    if written.is_err() {
        nix::sys::signal::killpg(nix::unistd::Pid::this(), nix::sys::signal::SIGKILL)?;
    }
    written
}
