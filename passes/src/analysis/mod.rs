//! Facts about a function that passes ask for. An analysis never changes the IR.

mod aliases;
mod bounds;
pub(crate) mod c_syntax;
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
mod wrapping_sum;

pub use aliases::{Alias, Aliases, Object};
pub(crate) use aliases::{
    accessed_type, constant_position, element_count, is_always_in_bounds, object_of, root_pointer,
    split_offset, writes_through_operands,
};
pub(crate) use bounds::{is_covered_at, is_covered_by, row_count};
pub use calls::CallGraph;
pub(crate) use calls::tasks;
pub use effects::{Effects, Footprint, Summary};
pub use frontiers::Frontiers;
pub(crate) use induction::unextended;
pub use induction::{Counter, ExitTest, Induction};
pub use loop_forest::{Loop, LoopData, LoopForest};
pub(crate) use loop_forest::{has_loop, loop_headers};
pub use post_dominators::PostDominators;
pub use ranges::{Knowledge, Ranges, ValueRange};
pub(crate) use scoped::Scoped;
pub use tables::{ANALYSES, Analysis, Appendix, Cell, Naming, Table};
pub(crate) use uses::{incoming_arguments, size_of, use_counts, uses_in};
pub use wording::Wording;
pub(crate) use wording::is_made_up;

/// The former name of [`ValueRange`].
#[deprecated = "use `ValueRange`"]
pub type Interval = ValueRange;

/// The globals of a module, which a pass can look at while it changes a function.
pub(crate) type Globals = cranelift_entity::PrimaryMap<loupec_ir::GlobalId, loupec_ir::Global>;
