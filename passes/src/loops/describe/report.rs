//! The answer of [`describe`](super::describe), in plain data.

use loupec_ir::Location;

use super::{Instances, PartitionReport, Space};
use crate::loops::dependence::DependenceKind;
use crate::loops::math::{Interval, Matrix};

/// A loop nest as it was written, and the order that its dependences demand.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NestReport {
    /// The function that it is in.
    pub function: String,
    /// The place of its outermost loop.
    pub location: Location,
    /// Why the nest has no model. If so, all that follows is empty.
    pub obstacle: Option<String>,
    /// The names of its loops, in source order.
    pub loops: Vec<String>,
    /// For each loop, whether it carries no dependence, reorderable reductions aside.
    pub parallel: Vec<bool>,
    /// Its statements, in source order.
    pub statements: Vec<StatementReport>,
    /// The dependences among them.
    pub dependences: Vec<DependenceReport>,
    /// The same statements and dependences, as numbers.
    pub space: Space,
    /// The same again, to be sampled exactly.
    pub instances: Instances,
    /// The places that they only update.
    pub reductions: Vec<ReductionReport>,
    /// What was done with each scalar, as a sentence.
    pub scalars: Vec<String>,
    /// What the guard makes sure of, as C.
    pub assumptions: Vec<String>,
    /// Whether that is no more than that integers do not overflow.
    pub assumes_only_no_overflow: bool,
    /// A matrix that brings out the nest's parallelism.
    pub parallelism: Option<Parallelism>,
    /// An affine partition into chains that do not depend on each other.
    pub partition: Option<PartitionReport>,
    /// The tests behind the dependences, line by line, if they were asked for.
    pub working: Vec<String>,
    /// The verdict on the request, if it is about this nest.
    pub transform: Option<TransformReport>,
}

/// A statement of a nest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatementReport {
    /// `S1`, `S2` and so on.
    pub label: String,
    /// Its place in the source.
    pub location: Location,
    /// The statement as C, with forwarded scalars written out.
    pub text: String,
    /// The loops around it, as positions in [`NestReport::loops`].
    pub loops: Vec<usize>,
    /// The iterations in which it runs, as inequalities in C.
    pub domain: Vec<String>,
}

/// Two accesses that must stay in order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DependenceReport {
    /// Which of them write.
    pub kind: DependenceKind,
    /// The array or variable.
    pub name: String,
    /// The labels of the earlier and the later statement.
    pub statements: [String; 2],
    /// The earlier and the later access, as C.
    pub accesses: [String; 2],
    /// For each loop around both, the later iteration less the earlier.
    pub vector: Vec<Interval>,
    /// The outermost loop in which the two differ, as a position in [`NestReport::loops`].
    pub carrier: Option<usize>,
    /// Whether both are updates of a reduction that may be reordered, so that it binds nothing.
    pub is_reorderable: bool,
}

/// A place that some loops only update.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReductionReport {
    /// The array or variable.
    pub name: String,
    /// The operator that combines partial results.
    pub operator: &'static str,
    /// Those loops, as positions in [`NestReport::loops`].
    pub loops: Vec<usize>,
    /// False for floats without `reassociate`.
    pub is_reorderable: bool,
}

/// A legal unimodular matrix under which some loops carry nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parallelism {
    /// D: a row for each loop that all statements share, and a column for each vector.
    pub vectors: Vec<Vec<Interval>>,
    /// T. It is the identity, and nothing to apply, if the loops are as good as they stand.
    pub matrix: Matrix,
    /// T·D.
    pub product: Vec<Vec<Interval>>,
    /// How many of the first rows of T·D are zero. If none is, T is a wavefront: its first row
    /// carries every dependence, which leaves the other loops parallel.
    pub zero_rows: usize,
}

/// The verdict on a request.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TransformReport {
    /// The matrix that the request amounts to, if it is one.
    pub matrix: Option<Matrix>,
    /// Why it is illegal: nothing if it is legal.
    pub objections: Vec<String>,
    /// The dependences that it reverses, as positions in [`NestReport::dependences`].
    pub violated: Vec<usize>,
    /// The new nest as C, if the request is legal or forced.
    pub code: Option<String>,
}
