//! A table for a walk down the dominator tree.

use std::hash::Hash;

use loupec_ir::{Block, DominatorTree};
use rustc_hash::FxHashMap;

/// A map in which an entry is seen only by the blocks that its own block dominates.
pub(crate) struct Scoped<'a, K, V> {
    tree: &'a DominatorTree,
    entries: FxHashMap<K, V>,
    /// Each insertion that is still in force, with what it hid.
    undo: Vec<(K, Option<V>)>,
    /// The path from the entry, with the length of `undo` at the start of each block.
    path: Vec<(Block, usize)>,
}

impl<'a, K: Clone + Eq + Hash, V: Copy> Scoped<'a, K, V> {
    pub fn new(tree: &'a DominatorTree) -> Self {
        Self { tree, entries: FxHashMap::default(), undo: Vec::new(), path: Vec::new() }
    }

    /// Moves on to `block`, the next in the tree's preorder.
    pub fn enter(&mut self, block: Block) {
        while let Some((_, mark)) =
            self.path.pop_if(|(above, _)| !self.tree.dominates(*above, block))
        {
            self.roll_back(mark);
        }
        self.path.push((block, self.mark()));
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.entries.get(key).copied()
    }

    pub fn insert(&mut self, key: K, value: V) {
        let hidden = self.entries.insert(key.clone(), value);
        self.undo.push((key, hidden));
    }

    /// The present state, to [roll back](Self::roll_back) to.
    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    /// Forgets the insertions since `mark`.
    pub fn roll_back(&mut self, mark: usize) {
        for (key, hidden) in self.undo.drain(mark..).rev() {
            match hidden {
                Some(value) => self.entries.insert(key, value),
                None => self.entries.remove(&key),
            };
        }
    }
}
