//! The mathematics of loop nests. Nothing here knows about programs.
//!
//! A course meets it in this order: [`vector`], [`subscripts`], [`gcd`], [`banerjee`],
//! [`fourier_motzkin`], [`omega`], [`unimodular`].

mod affine;
pub(crate) mod banerjee;
mod formula;
mod fourier_motzkin;
pub(crate) mod gcd;
mod integer_points;
mod interval;
mod matrix;
mod omega;
mod polyhedron;
mod polynomial;
mod subscripts;
mod symbol;
pub(crate) mod unimodular;
mod vector;

pub(crate) use affine::Affine;
pub(crate) use formula::Formula;
pub(crate) use fourier_motzkin::Elimination;
pub(crate) use integer_points::{Point, Search};
pub use interval::Interval;
pub use matrix::Matrix;
pub(crate) use polyhedron::Polyhedron;
pub(crate) use polynomial::Polynomial;
pub(crate) use subscripts::SubscriptClass;
pub(crate) use symbol::{AuxiliaryId, CounterId, LoopId, Symbol};
pub(crate) use vector::DependenceVector;
