//! Register allocation by linear scan.
//!
//! 1. [`liveness`] finds the positions at which each virtual register holds a value.
//! 2. [`intervals`] joins the two sides of each copy that can share a register, and weighs the results.
//! 3. [`scan`] goes through the intervals in order, and gives each a register or *spills* it.
//! 4. [`rewrite`] puts the registers in, with the loads and stores of spilled values, and turns the
//!    arguments of jumps into [`moves`].
//!
//! [`check`] proves the result right without trusting any of them.
//!
//! See Poletto and Sarkar, "Linear Scan Register Allocation" (1999). The holes in intervals and their
//! joining follow Mössenböck and Pfeiffer, "Linear Scan Register Allocation in the Context of SSA Form
//! and Register Constraints" (2002).

mod check;
mod intervals;
mod liveness;
mod moves;
mod rewrite;
mod scan;

use cranelift_entity::PrimaryMap;

pub(super) use self::check::check;
pub(super) use self::intervals::{IntervalId, Intervals, UNSPILLABLE};
pub(super) use self::liveness::{Lifetime, lifetimes};
pub(super) use self::scan::{Decision, Step};
use super::mir::{Code, Frame, Instruction, Label};

/// A function with its registers allocated.
pub(super) struct Allocation {
    pub intervals: Intervals,
    /// What the scan decided, in order.
    pub steps: Vec<Step>,
    pub blocks: PrimaryMap<Label, Vec<Allocated>>,
    pub frame: Frame,
}

/// An instruction over physical registers.
#[derive(Clone)]
pub(super) struct Allocated {
    pub instruction: Instruction,
    /// Whether it is one that was selected, and not a move of the allocator's.
    pub is_selected: bool,
}

/// Allocates with at most `limit` registers of each class.
pub(super) fn allocate(code: &Code, limit: usize) -> Allocation {
    let mut intervals = Intervals::new(code, lifetimes(code));
    let steps = scan::scan(&mut intervals, limit);
    let (blocks, frame) = rewrite::rewrite(code, &intervals);
    Allocation { intervals, steps, blocks, frame }
}
