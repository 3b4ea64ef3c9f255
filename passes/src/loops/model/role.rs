//! How lanes run a statement that they cannot simply run side by side.
//!
//! The pass [`vectorize`](crate::loops::tune::vectorize) hands out these roles, in innermost loops.

use std::collections::BTreeMap;

use super::{ExpressionId, StatementId, VariableId};

pub(crate) type Roles = BTreeMap<StatementId, Role>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A check, or a way out of the loop. If any lane fails it, scalar code redoes the strip.
    Check,
    /// An assignment that lanes leave out. If this condition holds in any, scalar code redoes the strip.
    Rare(ExpressionId),
    /// An assignment that nothing in the loop reads. Lanes note the last strip in which this
    /// condition holds, and scalar code makes that strip's assignments after the loop.
    Last(ExpressionId),
    /// An assignment that hands its value to the next iteration. Lanes compute it ahead of this
    /// statement, which may be the first to read the variable.
    HandsOn { variable: VariableId, ahead_of: StatementId },
    /// A store at this cursor. The lanes whose condition holds are packed together.
    Packs(VariableId),
    /// The check of such a store. It is made first, for a whole strip's worth of cells.
    MakesRoom(VariableId),
    /// The step of a cursor, by the number of lanes in which this condition holds.
    Advances(ExpressionId),
    /// A statement that is skipped unless its condition holds in some lane.
    Costly,
}

impl Role {
    /// Whether it may send a strip to scalar code.
    pub(crate) fn may_give_up(self) -> bool {
        matches!(self, Self::Check | Self::Rare(_) | Self::Packs(_) | Self::MakesRoom(_))
    }

    /// Whether it keeps the order of all accesses to what its statement writes.
    pub(crate) fn keeps_order(self) -> bool {
        !matches!(self, Self::Check | Self::MakesRoom(_) | Self::Costly)
    }
}
