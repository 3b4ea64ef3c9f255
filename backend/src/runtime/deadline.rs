//! `--timeout`: a flag that a sleeping thread raises, and that the program polls. A browser
//! has no such thread, so there some of the polls look at the clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use loupec_ir::Location;
use loupec_system::Instant;

use super::threads;
use crate::Failure;

const HAS_THREADS: bool = !cfg!(target_family = "wasm");

pub(crate) struct Deadline {
    has_passed: Arc<AtomicBool>,
    start: Instant,
    timeout: Duration,
    polls: AtomicU16,
    /// Dropping this wakes and ends the thread.
    _alive: Option<Sender<()>>,
}

impl Deadline {
    pub fn start(timeout: Option<Duration>) -> Result<Self, Failure> {
        let unwatched = Self {
            has_passed: Arc::default(),
            start: Instant::now(),
            timeout: timeout.unwrap_or(Duration::MAX),
            polls: AtomicU16::new(0),
            _alive: None,
        };
        let Some(timeout) = timeout.filter(|_| HAS_THREADS) else { return Ok(unwatched) };
        let ((alive, ended), flag) = (mpsc::channel(), unwatched.has_passed.clone());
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
        Ok(Self { _alive: Some(alive), ..unwatched })
    }

    pub fn flag(&self) -> &AtomicBool {
        &self.has_passed
    }

    #[inline(always)]
    pub fn has_passed(&self) -> bool {
        if !HAS_THREADS && self.polls.fetch_add(1, Ordering::Relaxed) == 0 {
            self.has_passed.fetch_or(self.start.elapsed() > self.timeout, Ordering::Relaxed);
        }
        self.has_passed.load(Ordering::Relaxed)
    }

    pub fn failure(&self, location: Location) -> Failure {
        let seconds = self.timeout.as_secs_f64();
        Failure::Limit(format!("the time limit of {seconds} s has run out"), location)
    }
}
