//! What a call does to its function's frame unasked: it starts the slots as zeros, and its return
//! frees the allocations. Most code sees to both itself, and then neither need cost anything.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

use crate::Opcode::*;
use crate::{Block, ControlFlowGraph, Definition, DominatorTree, Function, Terminator, Value};

impl Function {
    /// The slots that must be cleared on entry, because the code may read the zeros that they
    /// start as. Each read of any other is dominated by writes of all that it may see.
    pub fn slots_to_clear(&self) -> Vec<Value> {
        if self.slots.is_empty() {
            return Vec::new();
        }
        let tree = DominatorTree::new(self, &ControlFlowGraph::new(self));
        let mut walk = Walk {
            function: self,
            slot_of: self.value_table(),
            written: FxHashSet::default(),
            counts: SecondaryMap::new(),
            history: Vec::new(),
            read_first: EntitySet::new(),
        };
        self.slots.iter().for_each(|&slot| walk.slot_of[slot] = Some(slot));
        // The dominators of the current block, each with the length of the history at its start.
        let mut path = Vec::<(Block, usize)>::new();
        for &block in tree.preorder() {
            while let Some((_, start)) = path.pop_if(|(above, _)| !tree.dominates(*above, block)) {
                walk.forget_since(start);
            }
            path.push((block, walk.history.len()));
            self[block].instructions.iter().for_each(|&value| walk.instruction(value));
            self[block].terminator.uses().for_each(|used| walk.read(used, Part::Whole));
        }
        let is_needed = |&slot: &Value| walk.read_first.contains(slot) && !self[slot].is_uncleared;
        self.slots.iter().copied().filter(is_needed).collect()
    }

    /// Whether a `return` may have to free an allocation that no `release` has freed.
    pub fn may_leave_allocations(&self) -> bool {
        // Releasing the oldest live allocation frees them all, so that is the one to follow.
        let mut oldest_on_entry = SecondaryMap::<Block, Option<Option<Value>>>::new();
        for &block in &self.layout {
            let mut oldest = oldest_on_entry[block].flatten();
            for &value in &self[block].instructions {
                match self.operation(value) {
                    Some((Allocate(_), _)) => oldest = oldest.or(Some(value)),
                    Some((Release, &[freed])) if oldest == Some(freed) => oldest = None,
                    _ => {}
                }
            }
            let terminator = &self[block].terminator;
            let disagrees = |next: Block| *oldest_on_entry[next].get_or_insert(oldest) != oldest;
            if matches!(terminator, Terminator::Return(_)) && oldest.is_some()
                || terminator.successors().any(disagrees)
            {
                return true;
            }
        }
        false
    }
}

/// What an instruction touches of a slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Element(u64),
    Whole,
}

/// A walk down the dominator tree, which knows what has been written on every path so far.
struct Walk<'a> {
    function: &'a Function,
    /// The slot that each pointer leads into.
    slot_of: SecondaryMap<Value, Option<Value>>,
    written: FxHashSet<(Value, Part)>,
    /// How many single elements of each slot are among those.
    counts: SecondaryMap<Value, u64>,
    /// The same parts, in the order of their writes.
    history: Vec<(Value, Part)>,
    read_first: EntitySet<Value>,
}

impl Walk<'_> {
    fn instruction(&mut self, value: Value) {
        let function = self.function;
        match function.operation(value) {
            Some((Element(_), &[base, ..])) => self.slot_of[value] = self.slot_of[base],
            Some((Load, &[base, ..])) => match self.elements(value, value) {
                Some(parts) => parts.for_each(|part| self.read(base, part)),
                None => self.read(base, Part::Whole),
            },
            Some((Store, &[stored, base, ..])) => {
                self.read(stored, Part::Whole);
                let parts = self.elements(value, stored);
                parts.into_iter().flatten().for_each(|part| self.write(base, part));
            }
            Some((Zero(_), &[base, count])) => {
                let cleared = function.as_integer(count).map(i64::cast_unsigned);
                if cleared.is_some() && cleared == self.length(base) {
                    self.write(base, Part::Whole);
                }
            }
            Some((Scan | Address, _)) => {}
            // Whatever else gets hold of a pointer may read anything through it.
            _ => function.operands(value).iter().for_each(|&used| self.read(used, Part::Whole)),
        }
    }

    /// The elements between which and `data` an access moves, if it names them by constants.
    fn elements(&self, access: Value, data: Value) -> Option<impl Iterator<Item = Part> + use<>> {
        let (function, access) = (self.function, self.function.access(access)?);
        let length = self.length(access.base())?;
        let known = |value| u64::try_from(function.as_integer(value)?).ok();
        let first =
            access.inner().try_fold(access.first().map_or(Some(0), known)?, |row, inner| {
                row.checked_mul(known(inner.extent)?)?.checked_add(known(inner.index)?)
            })?;
        let end = first.checked_add(function.type_of(data).lanes.into())?;
        (end <= length).then(|| (first..end).map(Part::Element))
    }

    fn length(&self, slot: Value) -> Option<u64> {
        match self.function[slot].definition {
            Definition::Slot { count, .. } => Some(count),
            _ => None,
        }
    }

    fn read(&mut self, pointer: Value, part: Part) {
        if let Some(slot) = self.slot_of[pointer]
            && self.length(slot) != Some(self.counts[slot])
            && !self.written.contains(&(slot, Part::Whole))
            && !self.written.contains(&(slot, part))
        {
            self.read_first.insert(slot);
        }
    }

    fn write(&mut self, slot: Value, part: Part) {
        if self.written.insert((slot, part)) {
            self.counts[slot] += u64::from(part != Part::Whole);
            self.history.push((slot, part));
        }
    }

    fn forget_since(&mut self, start: usize) {
        for (slot, part) in self.history.drain(start..) {
            self.written.remove(&(slot, part));
            self.counts[slot] -= u64::from(part != Part::Whole);
        }
    }
}
