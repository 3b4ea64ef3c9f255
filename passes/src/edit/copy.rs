//! Copying blocks, within one function or from another.

use loupec_ir::{Block, BlockData, Definition, Function, Value, ValueData};
use rustc_hash::FxHashMap;

/// Makes one copy of some blocks, and remembers what stands for what in it.
#[derive(Default)]
pub struct Copier<'a> {
    /// Where the blocks come from, if not from the function that they go to.
    source: Option<&'a Function>,
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
    /// Each parameter and instruction that was copied, with its copy.
    pub copies: Vec<(Value, Value)>,
}

impl<'a> Copier<'a> {
    /// A copier that brings the code of `source` into another function.
    pub fn importing(source: &'a Function) -> Self {
        Self { source: Some(source), ..Self::default() }
    }

    /// Copies `blocks`, which are in layout order. An edge to any other block keeps its target.
    pub fn copy_blocks(&mut self, function: &mut Function, blocks: &[Block]) -> Vec<Block> {
        let copies: Vec<_> =
            blocks.iter().map(|&block| self.begin_block(function, block)).collect();
        for (&block, &copy) in blocks.iter().zip(&copies) {
            for value in self.block_data(function, block).instructions.clone() {
                let value = self.copy_instruction(function, value);
                function[copy].instructions.push(value);
            }
            let mut terminator = self.block_data(function, block).terminator.clone();
            terminator.map_uses(|value| self.value(function, value));
            for edge in terminator.edges_mut() {
                edge.target = self.blocks.get(&edge.target).copied().unwrap_or(edge.target);
            }
            function[copy].terminator = terminator;
        }
        copies
    }

    /// What stands for `value` in the copy.
    pub fn value(&mut self, function: &mut Function, value: Value) -> Value {
        if let Some(&copy) = self.values.get(&value) {
            return copy;
        }
        let Some(source) = self.source else { return value };
        let copy = match source[value].definition {
            Definition::Constant(constant) => function.constant(constant),
            Definition::Global(global) => function.global(global),
            Definition::Text(text) => function.text(text),
            Definition::Slot { element, count } => {
                let stem = source[value].name().stem.as_deref().unwrap_or("slot");
                let slot = function.add_slot(stem, element, count);
                function[slot].location = source[value].location;
                function[slot].is_uncleared = source[value].is_uncleared;
                slot
            }
            _ => unreachable!("a definition is copied before its uses"),
        };
        self.values.insert(value, copy);
        copy
    }

    fn begin_block(&mut self, function: &mut Function, block: Block) -> Block {
        let model = self.block_data(function, block);
        let (stem, parameters) = (model.name().stem.clone(), model.parameters.clone());
        let (location, mark) = (model.location, model.mark);
        let copy = function.add_block(stem.as_deref().unwrap_or("block"));
        (function[copy].location, function[copy].mark) = (location, mark);
        for parameter in parameters {
            let model = self.value_data(function, parameter).clone();
            let new = function.add_parameter(copy, model.ty, model.name().stem.as_deref());
            function[new].location = model.location;
            self.record(parameter, new);
        }
        self.blocks.insert(block, copy);
        copy
    }

    fn copy_instruction(&mut self, function: &mut Function, value: Value) -> Value {
        let model = self.value_data(function, value).clone();
        let stem = model.name().stem.clone();
        let Definition::Instruction(mut instruction) = model.definition else {
            unreachable!("a block holds only instructions")
        };
        for operand in &mut instruction.operands {
            *operand = self.value(function, *operand);
        }
        let copy = function.add_instruction(instruction, model.ty, model.location);
        if let Some(stem) = stem {
            function.rename(copy, &stem);
        }
        self.record(value, copy);
        copy
    }

    fn record(&mut self, original: Value, copy: Value) {
        self.values.insert(original, copy);
        self.copies.push((original, copy));
    }

    fn block_data<'b>(&'b self, function: &'b Function, block: Block) -> &'b BlockData {
        &self.source.unwrap_or(function)[block]
    }

    fn value_data<'b>(&'b self, function: &'b Function, value: Value) -> &'b ValueData {
        &self.source.unwrap_or(function)[value]
    }
}
