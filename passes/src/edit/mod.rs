//! The ways of changing a function that several passes share.

mod blocks;
mod copy;
mod module;
mod rewrite;
mod scope;
mod variables;

pub(crate) use blocks::{add_preheaders, copy_parameters, retain_parameters, split_edge};
pub(crate) use copy::Copier;
pub(crate) use module::{FreshNames, emptied};
pub(crate) use rewrite::{Outcome, rewrite, rewrite_repeatedly};
pub(crate) use scope::{Scope, all_functions, each_function, is_within_budget};
pub(crate) use variables::{Merge, Variable, Variables, repair_uses};
