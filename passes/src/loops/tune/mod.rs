//! The passes that choose a schedule. Each proposes edits by the [cost model](crate::loops::cost),
//! and [a plan adopts](crate::loops::plan::Plan::adopt) only the legal ones, so a poor estimate can
//! cost time but never a result.

pub(crate) mod adjoin;
pub(crate) mod disambiguate;
mod fusion;
pub(crate) mod hoist_checks;
pub(crate) mod order;
pub(crate) mod parallelize;
mod partition;
pub(crate) mod reductions;
mod skewing;
mod splitting;
pub(crate) mod tile;
pub(crate) mod unroll_and_jam;
pub(crate) mod vectorize;
