//! The ways of changing a function that several passes share, and that a pass of your own can use.
//!
//! Most passes give [`each_function`] a closure that calls [`rewrite()`].

mod blocks;
mod copy;
mod frame;
mod module;
mod outline;
mod pointees;
mod rewrite;
mod scope;
mod variables;

pub use blocks::{add_preheaders, copy_parameter, replace_uses, retain_parameters, split_edge};
pub(crate) use blocks::{copy_parameters, redirect};
pub use copy::Copier;
pub(crate) use frame::{LARGEST_RECURSIVE_GROWTH, clear_slots, frame_bytes};
pub use module::FreshNames;
pub(crate) use module::emptied;
pub(crate) use outline::outline;
pub(crate) use pointees::detach_wrong_accesses;
pub use rewrite::{Outcome, rewrite, rewrite_repeatedly};
pub use scope::{Scope, each_function};
pub(crate) use scope::{all_functions, is_within_budget};
pub(crate) use variables::Merge;
pub use variables::{Variable, Variables, repair_uses};
