//! The state of a run of machine code, and of each thread that takes part in it.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::ptr;
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;

use loupec_ir::{Location, Module};

use super::arrays::Arrays;
use super::heap::Heap;
use super::host;
use super::pool::{Pool, Team, Work};
use super::stack::{CallStack, StackSizes};
use crate::Failure;
use crate::failure::Stop;
use crate::runtime::{Budget, Console, Deadline, threads};

thread_local! {
    /// The worker whose machine code this thread is running, so that the code need not carry it.
    static CURRENT: Cell<*const ()> = const { Cell::new(ptr::null()) };
}

/// What all threads share.
pub(super) struct Run<'a> {
    pub module: &'a Module,
    pub console: Mutex<Console<'a>>,
    pub deadline: &'a Deadline,
    pub heap: Mutex<Heap>,
    pub budget: Budget,
    stacks: StackSizes,
    threads: Option<NonZeroUsize>,
    pool: Pool,
}

impl<'a> Run<'a> {
    pub fn new(
        module: &'a Module,
        console: Console<'a>,
        budget: Budget,
        stacks: StackSizes,
        deadline: &'a Deadline,
        threads: Option<NonZeroUsize>,
    ) -> Self {
        let (console, heap) = (Mutex::new(console), Mutex::default());
        Self { module, console, heap, deadline, budget, stacks, threads, pool: Pool::default() }
    }

    /// # Safety
    /// `code` must be the linked `main` of this run's module.
    pub unsafe fn main(self, code: *const u8) -> Result<i32, Failure> {
        let stack = CallStack::new(self.stacks.first, 0)?;
        let worker = Worker::new(&self, stack, Some(Team::new(self.threads)));
        // SAFETY: `main` takes no arguments, and so ignores these.
        let ending = unsafe { worker.call(code, 0, 0) };
        if let Some(team) = worker.team.take() {
            team.dismiss(&self.pool);
        }
        drop(worker);
        let console = self.console.into_inner().unwrap_or_else(PoisonError::into_inner);
        console.finish(ending.map(|status| status as i32))
    }
}

/// One thread's stacks. Helpers reach it while [`Worker::call`] is under way, hence the cells.
pub(super) struct Worker<'r, 'a> {
    pub run: &'r Run<'a>,
    /// Taken while machine code runs on it.
    stack: Cell<Option<CallStack>>,
    arrays: RefCell<Arrays>,
    exit: Cell<usize>,
    stop: Cell<Option<Stop>>,
    /// Only the first thread has one, and not while it runs tasks: nested tasks are not shared.
    team: Cell<Option<Team>>,
}

impl<'r, 'a> Worker<'r, 'a> {
    fn new(run: &'r Run<'a>, stack: CallStack, team: Option<Team>) -> Self {
        Self {
            run,
            stack: Cell::new(Some(stack)),
            arrays: RefCell::default(),
            exit: Cell::new(0),
            stop: Cell::new(None),
            team: Cell::new(team),
        }
    }

    /// Does a helper's `work`, and leaves the machine code if that stops the program.
    ///
    /// # Safety
    /// The caller must be a helper that machine code called, and must own nothing to drop.
    #[inline]
    pub unsafe fn serve<T>(work: impl FnOnce(&Worker) -> Result<T, Stop>) -> T {
        // SAFETY: machine code only runs within `call`, which has set this.
        let worker = unsafe { &*CURRENT.get().cast::<Worker>() };
        match work(worker) {
            Ok(result) => return result,
            Err(stop) => worker.stop.set(Some(stop)),
        }
        // SAFETY: the frames in between are the helper's and those of machine code.
        unsafe { host::escape(worker.exit.get()) }
    }

    /// # Safety
    /// `code` must be linked code of this run that takes these arguments.
    unsafe fn call(&self, code: *const u8, first: u64, second: u64) -> Result<u64, Stop> {
        let outer = CURRENT.replace(ptr::from_ref(self).cast());
        let stack = self.stack.take();
        let top = stack.as_ref().map_or(ptr::null_mut(), CallStack::top);
        // SAFETY: the stack is free, since it was not taken, or else this is already running on it.
        let result = unsafe { host::enter(code, first, second, top, self.exit.as_ptr()) };
        self.stack.set(stack);
        CURRENT.set(outer);
        self.stop.take().map_or(Ok(result), Err)
    }

    /// Runs all the tasks of `work`, with the help of other threads if this is the first.
    ///
    /// # Safety
    /// `work` must be a task's entry in this run's code, with the arguments that it takes.
    pub unsafe fn parallel(&self, work: Work) -> Result<(), Stop> {
        // SAFETY: the caller vouches for the work.
        let perform = |work: &Work, task| unsafe { self.perform(work, task) };
        let Some(mut team) = self.team.take() else {
            return (0..work.count).try_for_each(|task| perform(&work, task));
        };
        let outcome = team.share(&self.run.pool, work, perform, |rank| self.recruit(rank));
        self.team.set(Some(team));
        outcome
    }

    /// # Safety
    /// As for [`Worker::parallel`].
    unsafe fn perform(&self, work: &Work, task: u64) -> Result<(), Stop> {
        let code = ptr::with_exposed_provenance(work.code);
        // SAFETY: the caller vouches for the work.
        unsafe { self.call(code, task, work.arguments) }.map(drop)
    }

    /// Starts another thread. If that fails, the others simply do its share.
    fn recruit(&self, rank: usize) -> Option<JoinHandle<()>> {
        let (run, size) = (self.run, self.run.stacks.assistant);
        let thread = threads::assistant(rank, threads::SMALL_STACK, size.bytes())?;
        let stack = CallStack::new(size, rank).ok()?;
        let assist = move || {
            let worker = Worker::new(run, stack, None);
            // SAFETY: all work in the pool comes from `parallel`, which waits for its tasks.
            run.pool.assist(rank, |work, task| unsafe { worker.perform(work, task) });
        };
        // SAFETY: `Run::main` dismisses the team, which joins the thread, before `run` is dropped.
        unsafe { thread.spawn_unchecked(assist) }.ok()
    }

    /// The address of `bytes` new bytes on the stack of arrays, and how many may not be zero.
    pub fn allocate(
        &self,
        bytes: u64,
        location: impl Fn() -> Location,
    ) -> Result<(*mut u8, usize), Failure> {
        self.arrays.borrow_mut().allocate(bytes, &self.run.budget, location)
    }

    pub fn release(&self, address: *mut u8) {
        self.arrays.borrow_mut().release(address);
    }
}
