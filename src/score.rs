//! The totals of a measured run, as `check` and `report` give them.

use serde::{Deserialize, Serialize};

use crate::Statistics;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Score {
    pub operations: u64,
    pub cycles: u64,
    pub l1_misses: u64,
    pub l2_misses: u64,
}

impl Score {
    pub const COLUMNS: [&str; 4] = ["operations", "cycles", "l1_misses", "l2_misses"];

    pub fn of(
        &Statistics { operations, cycles, misses: [l1_misses, l2_misses], .. }: &Statistics,
    ) -> Self {
        Self { operations, cycles, l1_misses, l2_misses }
    }

    pub fn columns(self) -> [u64; 4] {
        [self.operations, self.cycles, self.l1_misses, self.l2_misses]
    }
}
