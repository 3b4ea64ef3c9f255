//! Following an expression through block parameters, which the literature calls φ-translation.
//!
//! At the start of `join(%c.3: i32)`, the expression `b + c.3` is what `b + c.2` was at the end of
//! a block that does `jump join(%c.2)`. So one fact may have a different number at each end of an
//! edge.

use std::borrow::Cow;

use loupec_ir::Block;
use rustc_hash::FxHashMap;

use super::BitSet;

/// An edge, from the first block to the second.
type Ends = (Block, Block);

/// For each edge, the facts that are about its target's parameters. Each has the fact that says the
/// same before the edge, if the problem has that one. Any other fact crosses the edge as it is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Translations(FxHashMap<Ends, FxHashMap<usize, Option<usize>>>);

impl Translations {
    pub fn insert(&mut self, edge: Ends, after: usize, before: Option<usize>) {
        self.0.entry(edge).or_default().insert(after, before);
    }

    /// What `fact` is before the edge.
    pub fn before(&self, edge: Ends, fact: usize) -> Option<usize> {
        self.0.get(&edge).and_then(|changed| changed.get(&fact)).copied().unwrap_or(Some(fact))
    }

    /// What holds after the edge, if `facts` hold before it.
    pub fn forward<'a>(&self, edge: Ends, facts: &'a BitSet) -> Cow<'a, BitSet> {
        let mut result = Cow::Borrowed(facts);
        for (&after, &before) in self.0.get(&edge).into_iter().flatten() {
            result.to_mut().set(after, before.is_some_and(|before| facts[before]));
        }
        result
    }

    /// What holds before the edge, if `facts` hold after it.
    pub fn backward<'a>(&self, edge: Ends, facts: &'a BitSet) -> Cow<'a, BitSet> {
        let Some(changed) = self.0.get(&edge) else { return Cow::Borrowed(facts) };
        let mut result = facts.clone();
        changed.keys().for_each(|&after| result.remove(after));
        result
            .extend(changed.iter().filter_map(|(&after, &before)| before.filter(|_| facts[after])));
        Cow::Owned(result)
    }
}
