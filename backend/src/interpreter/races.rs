//! Finding two tasks of one `parallel` whose order matters: one writes what the other touches.

use rustc_hash::FxHashMap;

use super::observer::Observer;

/// The most elements that are watched in one `parallel`, which bounds the memory that this takes.
const MOST_ELEMENTS: usize = 1 << 21;

/// The address that stands for the input and the output. No object has it.
const STREAMS: u64 = 0;

pub(super) struct Race {
    pub tasks: [u64; 2],
    pub address: u64,
}

#[derive(Default)]
pub(super) struct Races {
    /// The `parallel` instructions under way, outermost first.
    open: Vec<Parallel>,
}

#[derive(Default)]
struct Parallel {
    /// What lies here or above is a task's own.
    private: u64,
    task: u64,
    /// The first task that touched each address, and whether it wrote there. The tasks run in
    /// order, so any conflict is also one with that task.
    touched: FxHashMap<u64, (u64, bool)>,
    race: Option<Race>,
}

impl Observer for Races {
    #[inline]
    fn access(&mut self, address: u64, is_write: bool) {
        for Parallel { private, task, touched, race } in &mut self.open {
            if let Some((first, is_written)) = touched.get_mut(&address) {
                *is_written |= is_write;
                if *is_written && first != task {
                    race.get_or_insert(Race { tasks: [*first, *task], address });
                }
            } else if address < *private
                && touched.len() < MOST_ELEMENTS
                && touched.try_reserve(1).is_ok()
            {
                touched.insert(address, (*task, is_write));
            }
        }
    }

    fn sweep(&mut self, address: u64, bytes: u64, stride: u32) {
        if self.open.last().is_some_and(|innermost| address < innermost.private) {
            let elements = (address..address + bytes).step_by(stride as usize);
            elements.for_each(|element| self.access(element, true));
        }
    }

    fn input_output(&mut self) {
        self.access(STREAMS, true);
    }

    fn fork(&mut self, private: u64) {
        self.open.push(Parallel { private, ..Parallel::default() });
    }

    fn end_task(&mut self) -> Option<Race> {
        let parallel = self.open.last_mut()?;
        parallel.task += 1;
        parallel.race.take()
    }

    fn join(&mut self) {
        self.open.pop();
    }
}
