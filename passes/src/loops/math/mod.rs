//! The mathematics of loop nests. Nothing here knows about programs.

mod affine;
mod formula;
mod interval;
mod matrix;
mod polynomial;
mod system;

pub(crate) use affine::{Affine, Symbol};
pub(crate) use formula::Formula;
pub use interval::Interval;
pub use matrix::Matrix;
pub(crate) use polynomial::Polynomial;
pub(crate) use system::{Search, Step, System};
