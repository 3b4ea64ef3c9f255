//! The loop optimizer, which works in the polyhedral model.
//!
//! A nest is [raised](raise) from SSA to a [`model`] of statements. Its [`dependence`]s say which
//! [`schedule`]s are legal; the passes in [`tune`] choose one, or the user [requests](request) one.
//! A schedule is [scanned](scan) to loops, which are printed as C and [generated](generate) as SSA.
//! To learn the theory, start in [`math`].

// Each of these uses only those above it.

mod reason;

mod math;

mod markers;
mod model;

mod dependence;
mod raise;

mod refinement;

mod schedule;

mod cost;

mod scan;

mod generate;
mod plan;

pub(crate) mod driver;

pub(crate) mod tune;

mod written;

pub(crate) mod request;

mod describe;

pub(crate) use self::cost::INTERLEAVED;
pub use self::dependence::DependenceKind;
pub use self::describe::{
    Bounds, Constraints, DependenceReport, Inequalities, InstancePairs, Instances, NestReport,
    Pairs, Parallelism, PartitionConstraint, PartitionDimension, PartitionMap, PartitionReport,
    ReductionReport, Sample, Space, StatementReport, TransformReport, describe,
    describe_as_written,
};
pub use self::driver::NestListing;
pub use self::markers::{Quotation, QuotationKind};
pub use self::math::{Interval, Matrix};
pub use self::request::{Request, RequestError, Transformation};
