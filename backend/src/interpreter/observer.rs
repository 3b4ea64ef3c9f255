//! Watching a run.

use super::races::Race;

/// Something that is told of each access to memory, and of the tasks that make them.
pub(super) trait Observer {
    fn access(&mut self, _address: u64, _is_write: bool) {}

    /// Elements of `stride` bytes each are cleared.
    fn sweep(&mut self, _address: u64, _bytes: u64, _stride: u32) {}

    fn input_output(&mut self) {}

    /// A `parallel` begins, and its tasks' own arrays will lie at `_private` or above.
    fn fork(&mut self, _private: u64) {}

    /// Returns the conflict of the task with an earlier one, if one was seen.
    fn end_task(&mut self) -> Option<Race> {
        None
    }

    fn join(&mut self) {}
}

impl Observer for () {}
