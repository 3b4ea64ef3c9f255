//! The passes that make recursion cheaper.

mod tail_call;
pub(crate) mod tail_recursion;
