//! The classical passes over values and control flow.

pub(crate) mod cse;
pub(crate) mod dce;
pub(crate) mod dse;
pub(crate) mod fold;
pub(crate) mod if_convert;
pub(crate) mod inline;
pub(crate) mod licm;
pub(crate) mod pre;
pub(crate) mod promote;
pub(crate) mod simplify;
pub(crate) mod simplify_cfg;
pub(crate) mod specialize;
pub(crate) mod ssa;
pub(crate) mod unroll;
pub(crate) mod unroll_rows;
pub(crate) mod unswitch;
