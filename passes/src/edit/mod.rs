//! The ways of changing a function that several passes share.

mod blocks;
mod copy;
mod frame;
mod module;
mod pointees;
mod rewrite;
mod scope;
mod variables;

pub(crate) use blocks::{add_preheaders, copy_parameters, retain_parameters, split_edge};
pub(crate) use copy::Copier;
pub(crate) use frame::{LARGEST_RECURSIVE_GROWTH, clear_slots, frame_bytes};
pub(crate) use module::{FreshNames, emptied};
pub(crate) use pointees::misuse;
pub(crate) use rewrite::{Outcome, rewrite, rewrite_repeatedly};
pub(crate) use scope::{Scope, all_functions, each_function, is_within_budget};
pub(crate) use variables::{Merge, Variable, Variables, repair_uses};
