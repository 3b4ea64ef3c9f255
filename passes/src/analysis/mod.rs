//! Facts about a function that passes ask for. An analysis never changes the IR.

mod aliases;
mod bounds;
mod calls;
pub mod dataflow;
mod effects;
mod frontiers;
mod induction;
mod loop_forest;
mod post_dominators;
mod ranges;
mod scoped;
mod tables;
mod uses;
mod wording;

pub use aliases::{Alias, Aliases, Object};
pub(crate) use aliases::{
    accessed_type, constant_position, element_count, is_always_in_bounds, object_of, split_offset,
};
pub(crate) use bounds::{is_covered_at, is_covered_by, row_count};
pub use calls::CallGraph;
pub use effects::{Effects, Footprint, Summary};
pub use frontiers::Frontiers;
pub use induction::{Counter, ExitTest, Induction};
pub use loop_forest::{Loop, LoopData, LoopForest};
pub use post_dominators::PostDominators;
pub use ranges::{Interval, Knowledge, Ranges};
pub(crate) use scoped::Scoped;
pub use tables::{ANALYSES, Analysis, Cell, Table};
pub(crate) use uses::{has_loop, incoming_arguments, loop_headers, size_of, use_counts, uses_in};
pub(crate) use wording::{Wording, symbol};

/// The globals of a module, which a pass can look at while it changes a function.
pub(crate) type Globals = cranelift_entity::PrimaryMap<loupec_ir::GlobalId, loupec_ir::Global>;
