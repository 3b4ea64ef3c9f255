//! The passes that make recursion cheaper.

pub(crate) mod mutual_recursion;
pub(crate) mod self_inline;
pub(crate) mod tabulate;
mod tail_call;
pub(crate) mod tail_recursion;
