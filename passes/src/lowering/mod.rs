//! The passes that bring the IR close to the machine, at the price of its structure.

pub(crate) mod lower;
pub(crate) mod outline;
pub(crate) mod rotate;
pub(crate) mod unchecked;
