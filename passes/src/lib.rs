//! The analyses, the passes, and the table that puts them in order.
//!
//! A pass takes valid IR to valid IR that behaves the same. It may always decline, it never
//! prints, and it says what it did, or why it did not, in [`Remark`]s.

pub mod analysis;
mod arithmetic;
mod context;
pub mod edit;
pub mod loops;
mod lowering;
mod pipeline;
mod recursion;
mod remark;
mod scalar;
mod versioning;

pub use context::{CacheSizes, Context, Options};
pub(crate) use pipeline::Action;
pub use pipeline::{Level, PASSES, Pass, pipeline};
pub use remark::{CallSite, Remark, Remarks, Verdict};
