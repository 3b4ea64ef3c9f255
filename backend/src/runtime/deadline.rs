//! `--timeout`: a flag that a sleeping thread raises, and that the program polls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use loupec_ir::Location;

use super::threads;
use crate::Failure;

pub(crate) struct Deadline {
    has_passed: Arc<AtomicBool>,
    timeout: Duration,
    /// Dropping this wakes and ends the thread.
    _alive: Option<Sender<()>>,
}

impl Deadline {
    pub fn start(timeout: Option<Duration>) -> Result<Self, Failure> {
        let has_passed = Arc::new(AtomicBool::new(false));
        let Some(timeout) = timeout else {
            return Ok(Self { has_passed, timeout: Duration::MAX, _alive: None });
        };
        let ((alive, ended), flag) = (mpsc::channel(), has_passed.clone());
        let watch = move || {
            if ended.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                flag.store(true, Ordering::Relaxed);
            }
        };
        threads::thread(threads::SMALL_STACK).spawn(watch).map_err(|cause| {
            Failure::Limit(
                format!("cannot start a thread to keep time: {cause}"),
                Location::UNKNOWN,
            )
        })?;
        Ok(Self { has_passed, timeout, _alive: Some(alive) })
    }

    pub fn flag(&self) -> &AtomicBool {
        &self.has_passed
    }

    pub fn failure(&self, location: Location) -> Failure {
        let seconds = self.timeout.as_secs_f64();
        Failure::Limit(format!("the time limit of {seconds} s has run out"), location)
    }
}
