//! What the loops around a point of the new code say of it.
//!
//! A loop that is vectorized, or unrolled and jammed, is *strip-mined*: its counter stands for a
//! strip of iterations, from its value on. They run as the lanes of vectors, or as copies of each
//! statement.

use std::cell::RefCell;

use loupec_ir::LoopMark;
use rustc_hash::FxHashMap;

use crate::loops::math::{Affine, CounterId, Polyhedron};
use crate::loops::model::{Place, VariableId};
use crate::loops::scan::For;

/// One of the copies of a statement: how far it is ahead in each jammed loop.
pub(super) type Offsets = Vec<(CounterId, i64)>;

pub(super) fn shifted(mut form: Affine, offsets: &[(CounterId, i64)]) -> Affine {
    let ahead = offsets.iter().map(|&(counter, offset)| form.coefficient(counter) * offset);
    form.constant += ahead.sum::<i64>();
    form
}

/// Some neighbouring iterations of a loop, which run as one.
#[derive(Clone, Copy)]
pub(super) struct Strip<'a> {
    pub(super) level: &'a For,
    pub(super) width: i64,
}

#[derive(Default)]
pub(super) struct Enclosing<'a> {
    /// The loops whose iterations run a strip at a time, outermost first.
    strips: Vec<Strip<'a>>,
    /// Forms that are at least zero here.
    facts: Vec<&'a Affine>,
    /// Whether this is for a few leftover iterations, which are not worth unrolling.
    pub(super) is_remainder: bool,
    /// Whether a form is proved to lie outside a range.
    proofs: RefCell<FxHashMap<(Affine, [i64; 2]), bool>>,
}

impl<'a> Enclosing<'a> {
    pub(super) fn with_facts(&self, facts: &'a [Affine]) -> Self {
        let facts = self.facts.iter().copied().chain(facts).collect();
        Self { strips: self.strips.clone(), facts, proofs: RefCell::default(), ..*self }
    }

    pub(super) fn in_strip(&self, strip: Strip<'a>) -> Self {
        Self { strips: [&self.strips[..], &[strip]].concat(), ..self.with_facts(&[]) }
    }

    /// For iterations of `level` that run one by one, since they make no whole strip.
    pub(super) fn in_remainder_of(&self, level: &For) -> Self {
        let mut inner = Self { is_remainder: true, ..self.with_facts(&[]) };
        inner.strips.retain(|outer| outer.level.counter != level.counter);
        inner
    }

    /// The copies that each statement here has, in the order of their iterations.
    pub(super) fn copies(&self) -> Vec<Offsets> {
        let mut copies = vec![Offsets::new()];
        for jam in self.strips.iter().filter(|strip| !strip.level.kind.is_vector()) {
            let extended = |outer: Offsets| {
                (0..jam.width)
                    .map(move |ahead| [&outer[..], &[(jam.level.counter, ahead)]].concat())
            };
            copies = copies.into_iter().flat_map(extended).collect();
        }
        copies
    }

    /// The strip whose iterations are the lanes.
    pub(super) fn vector(&self) -> Option<Strip<'a>> {
        self.strips.iter().copied().find(|strip| strip.level.kind.is_vector())
    }

    /// The number of lanes of something that `has_lanes` in the vector loop, and otherwise 1.
    pub(super) fn lanes(&self, has_lanes: impl Fn(&For) -> bool) -> u8 {
        self.vector().filter(|strip| has_lanes(strip.level)).map_or(1, |strip| strip.width as u8)
    }

    pub(super) fn lanes_of(&self, variable: VariableId) -> u8 {
        self.lanes(|level| {
            let mut accumulated = level.accumulators.iter().map(|accumulator| &accumulator.place);
            level.privates.contains(&variable)
                || level.handed().any(|handed| handed == variable)
                || accumulated.any(|place| *place == Place::Variable(variable))
        })
    }

    /// The offsets of `copy` in the loops that `variable` is private to.
    pub(super) fn private_offsets(
        &self,
        variable: VariableId,
        copy: &[(CounterId, i64)],
    ) -> Vec<i64> {
        let jams = self.strips.iter().filter(|strip| !strip.level.kind.is_vector()).zip(copy);
        let private = jams.filter(|(strip, _)| strip.level.privates.contains(&variable));
        private.map(|(_, &(_, offset))| offset).collect()
    }

    pub(super) fn mark(&self) -> LoopMark {
        if self.is_remainder && self.vector().is_none() {
            LoopMark::Fallback
        } else {
            LoopMark::Tuned
        }
    }

    /// Whether `gap` is proved to be below `low` or above `high`.
    pub(super) fn lies_outside(&self, gap: Affine, [low, high]: [i64; 2]) -> bool {
        if let Some(gap) = gap.as_constant() {
            return gap < low || gap > high;
        }
        // A fact holds in each iteration of a strip, so in the least favourable.
        let strongest = |&fact: &&Affine| {
            let fall =
                |strip: &Strip| fact.coefficient(strip.level.counter).min(0) * (strip.width - 1);
            fact.clone() + self.strips.iter().map(fall).sum::<i64>()
        };
        *self.proofs.borrow_mut().entry((gap, [low, high])).or_insert_with_key(|(gap, _)| {
            let within = [gap.clone() - low, -gap.clone() + high];
            Polyhedron::new(self.facts.iter().map(strongest).chain(within)).is_empty()
        })
    }
}
