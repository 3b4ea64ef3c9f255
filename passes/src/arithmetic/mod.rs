//! The passes that make arithmetic cheaper, or do it another way.

mod division;
pub(crate) mod emulate_double;
pub(crate) mod induction;
pub(crate) mod invariant_division;
pub(crate) mod liberties;
mod magic;
pub(crate) mod narrow;
pub(crate) mod ranges;
pub(crate) mod slp;
pub(crate) mod strength;
pub(crate) mod widen;

#[cfg(test)]
mod tests;
