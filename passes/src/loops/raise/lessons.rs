//! What a hopeful [cut](super::statements) into statements has got wrong, for the next to put right.
//!
//! Each forwarded value relies on what it reads being unchanged. Where a statement in between
//! overwrites that, the value gets a private copy.

use loupec_ir::Value;
use rustc_hash::FxHashSet;

use super::domains::Domain;
use super::region::Region;
use super::statements::Cut;
use crate::loops::model::{Place, VariableId};

/// A value, and whether it is wanted after the end of the loop whose header defines it.
pub(super) type Version = (Value, bool);

/// What earlier attempts have learned.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Lessons {
    /// The values that need a private copy.
    pub(super) copied: FxHashSet<Version>,
    /// The merges whose arms must not both be computed.
    pub(super) assigned: FxHashSet<Value>,
    /// The new values of carried scalars that are assigned only at the end of an iteration.
    pub(super) deferred: FxHashSet<Value>,
}

impl Lessons {
    /// Where the old value of a scalar is needed after the new one is computed, lets the assignment
    /// wait if it can. A copy of the old value would hide from `vectorize` what the scalar does.
    pub(super) fn defer_assignments(&mut self, region: &Region) {
        for shape in region.loops.values() {
            let &[edge] = &shape.back_edges[..] else { continue };
            for &old in &region.function[shape.header].parameters {
                let new = region.argument(edge, old);
                let uses_new = |user| region.function.operands(user).contains(&new);
                if self.copied.contains(&(old, false))
                    && !region.instructions().any(uses_new)
                    && self.deferred.insert(new)
                {
                    self.copied.remove(&(old, false));
                }
            }
        }
    }
}

/// Where a value is to be had, and since when.
#[derive(Clone, Copy)]
pub(super) struct Holding {
    /// None for a load, whose value is in its own cell.
    pub(super) variable: Option<VariableId>,
    /// The number of statements before the definition.
    pub(super) since: usize,
    /// The number of loops around the definition.
    pub(super) depth: usize,
}

/// A read that counts on nothing having overwritten `place` since the value was defined.
pub(super) struct Reliance<'a> {
    pub(super) version: Version,
    pub(super) place: Place,
    pub(super) holding: Holding,
    /// The number of statements before the read.
    pub(super) until: usize,
    pub(super) domain: &'a Domain,
    /// Whether the read happens only where all of the domain's tests hold.
    pub(super) is_tested: bool,
}

impl Cut<'_> {
    /// Learns which values are overwritten before they are read.
    pub(super) fn examine(&mut self) {
        for Reliance { version, place, holding, until, domain, is_tested } in &self.reliances {
            // In a loop around the read but not the definition, any write may come first.
            let repeating = domain.loops.get(holding.depth);
            for (position, (writer, its_domain)) in self.statements.iter().enumerate() {
                let is_between = (holding.since..*until).contains(&position)
                    && !(*is_tested && its_domain.excludes(domain));
                let repeats = repeating.is_some_and(|id| writer.loops.contains(id));
                if (is_between || repeats) && !writer.target.differs_from(place) {
                    self.learned.copied.insert(*version);
                    self.is_faulty = true;
                }
            }
        }
    }
}
