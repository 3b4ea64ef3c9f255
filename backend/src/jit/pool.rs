//! Sharing the tasks of a `parallel` among threads.
//!
//! The tasks are dealt out in one contiguous share for each thread, so that a loop which is run
//! again and again finds its data in the same core's cache. A thread that has finished its share
//! claims from the others'. The first thread thus never waits for another to wake, only for tasks
//! that are already under way. If even that makes a job slower than working alone, as when other
//! processes have the cores, it works alone for a while.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

use crate::failure::Stop;

const MOST_THREADS: usize = 256;

/// A share is claimed in this many pieces: few enough to be cheap, and enough to even out the load.
const CLAIMS_PER_SHARE: u64 = 16;

/// How long a thread spins before it sleeps. Waking it takes about a tenth of this.
const LONGEST_SPIN: Duration = Duration::from_micros(200);
const SHORTEST_SPIN: Duration = Duration::from_micros(5);

/// Time that was lost to sharing is followed by this many times as much alone, up to a limit.
const PENALTY: u32 = 10;
const LONGEST_ALONE: Duration = Duration::from_millis(50);

/// The number of threads to use, given the user's limit.
pub(super) fn thread_count(limit: Option<NonZeroUsize>) -> usize {
    let count = limit.or_else(|| thread::available_parallelism().ok());
    count.map_or(1, NonZeroUsize::get).min(MOST_THREADS)
}

/// The tasks `0..count`. The pool only hands `code` and `arguments` on.
#[derive(Clone, Copy)]
pub(super) struct Work {
    pub code: usize,
    pub arguments: u64,
    pub count: u64,
}

/// On cache lines of its own, since its owner writes it often.
#[repr(align(128))]
struct Share {
    next: AtomicU64,
    end: u64,
}

struct Job {
    work: Work,
    shares: Vec<Share>,
    unfinished: AtomicU64,
    has_stopped: AtomicBool,
    stop: Mutex<Option<Stop>>,
    owner: Thread,
}

impl Job {
    /// The tasks of `work` from `first` on.
    fn new(work: Work, first: u64, threads: usize) -> Self {
        let count = work.count - first;
        let border = |rank| first + (u128::from(count) * rank as u128 / threads as u128) as u64;
        let share = |rank| Share { next: border(rank).into(), end: border(rank + 1) };
        Self {
            work,
            shares: (0..threads).map(share).collect(),
            unfinished: count.into(),
            has_stopped: false.into(),
            stop: None.into(),
            owner: thread::current(),
        }
    }

    /// Performs tasks until all are claimed, and returns how many this thread took.
    fn take_part(&self, rank: usize, perform: impl Fn(&Work, u64) -> Result<(), Stop>) -> u64 {
        let threads = self.shares.len();
        let piece = (self.work.count / threads as u64 / CLAIMS_PER_SHARE).max(1);
        let mut taken = 0;
        for share in self.shares.iter().cycle().skip(rank % threads).take(threads) {
            while share.next.load(Ordering::Relaxed) < share.end {
                let first = share.next.fetch_add(piece, Ordering::Relaxed).min(share.end);
                let tasks = first..share.end.min(first + piece);
                taken += tasks.end - tasks.start;
                let mut tasks = tasks.take_while(|_| !self.has_stopped.load(Ordering::Relaxed));
                if let Err(stop) = tasks.try_for_each(|task| perform(&self.work, task)) {
                    lock(&self.stop).get_or_insert(stop);
                    self.has_stopped.store(true, Ordering::Relaxed);
                }
            }
        }
        if taken > 0 && self.unfinished.fetch_sub(taken, Ordering::AcqRel) == taken && rank > 0 {
            self.owner.unpark();
        }
        taken
    }
}

/// Where the assistants look for work.
#[derive(Default)]
pub(super) struct Pool {
    /// Counts the changes of `job`.
    generation: AtomicU64,
    /// The latest job, or none once the run is over.
    job: Mutex<Option<Arc<Job>>>,
}

impl Pool {
    /// An assistant's whole life.
    pub fn assist(&self, rank: usize, perform: impl Fn(&Work, u64) -> Result<(), Stop>) {
        let mut spin = LONGEST_SPIN;
        loop {
            let seen = self.generation.load(Ordering::Acquire);
            let Some(job) = lock(&self.job).clone() else { return };
            job.take_part(rank, &perform);
            // Spinning in vain takes time from others, so a thread that had to sleep spins less.
            let started = Instant::now();
            wait(spin, || self.generation.load(Ordering::Acquire) != seen);
            let was_soon = started.elapsed() < LONGEST_SPIN;
            spin = if was_soon { LONGEST_SPIN } else { (spin / 2).max(SHORTEST_SPIN) };
        }
    }

    fn post(&self, job: Option<Arc<Job>>, assistants: &[JoinHandle<()>]) {
        *lock(&self.job) = job;
        self.generation.fetch_add(1, Ordering::Release);
        assistants.iter().for_each(|assistant| assistant.thread().unpark());
    }
}

/// The assistants, as the first thread sees them. None starts before there is work for it.
pub(super) struct Team {
    limit: Option<NonZeroUsize>,
    /// The most threads, the first among them, once that has been looked up.
    size: Option<usize>,
    assistants: Vec<JoinHandle<()>>,
    alone_until: Instant,
}

impl Team {
    pub fn new(limit: Option<NonZeroUsize>) -> Self {
        Self { limit, size: None, assistants: Vec::new(), alone_until: Instant::now() }
    }

    /// Returns once every task has been performed, or one has stopped and none is under way.
    pub fn share(
        &mut self,
        pool: &Pool,
        work: Work,
        perform: impl Fn(&Work, u64) -> Result<(), Stop>,
        recruit: impl Fn(usize) -> Option<JoinHandle<()>>,
    ) -> Result<(), Stop> {
        let size = *self.size.get_or_insert_with(|| thread_count(self.limit));
        let threads = work.count.min(size as u64) as usize;
        // A long job may follow a short one that was slow, so the time alone can end in mid-job.
        let mut first = 0;
        while threads <= 1 || Instant::now() < self.alone_until {
            let piece = work.count.div_ceil(CLAIMS_PER_SHARE).min(work.count - first);
            (first..first + piece).try_for_each(|task| perform(&work, task))?;
            first += piece;
            if first == work.count {
                return Ok(());
            }
        }
        let job = Arc::new(Job::new(work, first, threads));
        pool.post(Some(job.clone()), &self.assistants[..self.assistants.len().min(threads - 1)]);
        self.assistants.extend((self.assistants.len() + 1..threads).map_while(recruit));
        if self.assistants.len() + 1 < threads {
            // The host has refused a thread, and is not asked again for each job.
            self.size = Some(self.assistants.len() + 1);
        }

        let started = Instant::now();
        let taken = job.take_part(0, perform);
        let worked = started.elapsed();
        wait(LONGEST_SPIN, || job.unfinished.load(Ordering::Acquire) == 0);
        if taken > 0 {
            let finished = Instant::now();
            let time_alone = worked.mul_f64((work.count - first) as f64 / taken as f64);
            let lost = (finished - started).saturating_sub(time_alone);
            self.alone_until = finished + (lost * PENALTY).min(LONGEST_ALONE);
        }
        lock(&job.stop).take().map_or(Ok(()), Err)
    }

    pub fn dismiss(self, pool: &Pool) {
        pool.post(None, &self.assistants);
        for assistant in self.assistants {
            assistant.join().expect("an assistant does not panic");
        }
    }
}

/// Spins and then sleeps until `is_over`. Whoever makes that true must unpark this thread.
fn wait(spin: Duration, is_over: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_over() {
        if started.elapsed() < spin { std::hint::spin_loop() } else { thread::park() }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};

    use super::*;

    /// Whether a team that starts out alone asks for help, if its first task takes `first_task`.
    fn asks_for_help(count: u64, alone: Duration, first_task: Duration) -> bool {
        let mut team = Team::new(NonZeroUsize::new(2));
        team.alone_until += alone;
        let (performed, has_asked) = (RefCell::new(Vec::new()), Cell::new(false));
        let perform = |_: &Work, task| {
            thread::sleep(if task == 0 { first_task } else { Duration::ZERO });
            performed.borrow_mut().push(task);
            Ok(())
        };
        let recruit = |_| {
            has_asked.set(true);
            None
        };
        let work = Work { code: 0, arguments: 0, count };
        assert!(team.share(&Pool::default(), work, perform, recruit).is_ok());
        assert_eq!(performed.into_inner(), Vec::from_iter(0..count));
        has_asked.get()
    }

    #[test]
    fn a_job_that_outlasts_the_time_alone_is_shared() {
        for count in [2, 17, 1000] {
            assert!(asks_for_help(count, LONGEST_ALONE, LONGEST_ALONE));
        }
    }

    #[test]
    fn a_job_within_the_time_alone_is_not() {
        for count in [0, 1, 2, 17, 1000] {
            assert!(!asks_for_help(count, Duration::from_secs(3600), Duration::ZERO));
        }
    }
}
