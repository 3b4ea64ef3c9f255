//! The passes that make arithmetic cheaper, or do it another way.

mod division;
mod magic;
pub(crate) mod strength;
