//! Replacing every use of some values by others.

use cranelift_entity::SecondaryMap;

use crate::{Block, Function, Value};

/// Values that are to be replaced, and what by.
///
/// The IR keeps no lists of uses. A pass notes its replacements here as it goes, and one sweep at
/// the end applies them all, so a pass costs the same whether it replaces one value or thousands.
#[derive(Clone, Debug, Default)]
pub struct Replacements {
    targets: SecondaryMap<Value, Option<Value>>,
    count: usize,
}

impl Replacements {
    /// Notes that `new` is to be used in place of `old`.
    pub fn insert(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.targets[old] = Some(new);
            self.count += 1;
        }
    }

    /// Whether nothing is to be replaced.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Whether `value` is to be replaced.
    pub fn contains(&self, value: Value) -> bool {
        self.targets[value].is_some()
    }

    /// What stands for `value` after all the replacements.
    pub fn resolve(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Some(next) = self.targets[last] {
            last = next;
        }
        // Shorten the chain, as union-find does, so that it is walked only once.
        let mut link = value;
        while let Some(next) = self.targets[link] {
            self.targets[link] = Some(last);
            link = next;
        }
        last
    }

    /// Rewrites the operands of one instruction.
    pub fn apply_to_instruction(&mut self, function: &mut Function, value: Value) {
        if self.is_empty() {
            return;
        }
        for operand in
            function.instruction_mut(value).into_iter().flat_map(|data| &mut data.operands)
        {
            *operand = self.resolve(*operand);
        }
    }

    /// Rewrites the uses in one block.
    pub fn apply_to_block(&mut self, function: &mut Function, block: Block) {
        for position in 0..function[block].instructions.len() {
            let value = function[block].instructions[position];
            self.apply_to_instruction(function, value);
        }
        function[block].terminator.map_uses(|value| self.resolve(value));
    }

    /// Rewrites every use in the function. The old definitions stay where they are.
    pub fn apply(&mut self, function: &mut Function) {
        if !self.is_empty() {
            for block in function.layout.clone() {
                self.apply_to_block(function, block);
            }
        }
    }
}
