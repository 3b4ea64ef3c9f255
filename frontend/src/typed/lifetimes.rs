//! Which pointers may come to dangle, and where.

use std::collections::{BTreeMap, BTreeSet};

use super::{ScopeIndex, VariableIndex};

/// Memory whose life may end while a pointer still leads to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Site {
    /// The blocks that one `malloc` in the source yields.
    Block(usize),
    /// The locals of a scope.
    Scope(ScopeIndex),
}

pub(crate) type Sites = BTreeSet<Site>;

#[derive(Default)]
pub(crate) struct Lifetimes {
    /// The pointer variables that carry a lock and a key, each with what it may point to.
    pub keyed: BTreeMap<VariableIndex, Sites>,
    /// The scopes whose locals a pointer may outlive.
    pub locked: BTreeSet<ScopeIndex>,
    /// What each `free` in the source may free.
    pub freed: Vec<Sites>,
    /// What a call of each function may free.
    pub freed_by_call: Vec<Sites>,
}
