//! Moving blocks into a function of their own.

use loupec_ir::{Block, Definition, Function, Type, Value};
use rustc_hash::FxHashMap;

/// A function made of `blocks`, and the values of `source` that it takes after the first block's
/// parameters. Each definition must come before its uses.
pub(crate) fn outline(source: &Function, blocks: &[Block], name: String) -> (Function, Vec<Value>) {
    let mut function = Function::new(name, Type::VOID);
    (function.is_static, function.location) = (true, source.location);
    function.origin = Some(source.source_name().into());
    let mut outliner =
        Outliner { source, function, values: FxHashMap::default(), captured: Vec::new() };

    let mut new_blocks = FxHashMap::default();
    for &block in blocks {
        let (old, function) = (&source[block], &mut outliner.function);
        let label = old.name().stem.as_deref().unwrap_or("block");
        let new = if block == blocks[0] { function.entry() } else { function.add_block(label) };
        (function[new].location, function[new].mark) = (old.location, old.mark);
        for &parameter in &old.parameters {
            let stem = source[parameter].name().stem.as_deref();
            let copy = function.add_parameter(new, source.type_of(parameter), stem);
            outliner.values.insert(parameter, copy);
        }
        new_blocks.insert(block, new);
    }
    for block in blocks {
        let instructions =
            source[*block].instructions.iter().map(|&value| outliner.value(value, true)).collect();
        let mut terminator = source[*block].terminator.clone();
        terminator.map_uses(|value| outliner.value(value, false));
        terminator.edges_mut().iter_mut().for_each(|edge| edge.target = new_blocks[&edge.target]);
        let new = &mut outliner.function[new_blocks[block]];
        (new.instructions, new.terminator) = (instructions, terminator);
    }
    (outliner.function, outliner.captured)
}

struct Outliner<'a> {
    source: &'a Function,
    function: Function,
    values: FxHashMap<Value, Value>,
    captured: Vec<Value>,
}

impl Outliner<'_> {
    /// What stands for `old` in the new function. `is_moved` says that this is its definition.
    fn value(&mut self, old: Value, is_moved: bool) -> Value {
        if let Some(&new) = self.values.get(&old) {
            return new;
        }
        let data = &self.source[old];
        let stem = data.name().stem.as_deref();
        let new = match &data.definition {
            Definition::Constant(constant) => self.function.constant(*constant),
            Definition::Global(global) => self.function.global(*global),
            Definition::Text(text) => self.function.text(*text),
            Definition::Instruction(instruction) if is_moved => {
                let mut instruction = instruction.clone();
                instruction.operands.iter_mut().for_each(|x| *x = self.value(*x, false));
                let new = self.function.add_instruction(instruction, data.ty, data.location);
                stem.into_iter().for_each(|stem| self.function.rename(new, stem));
                new
            }
            _ => {
                self.captured.push(old);
                self.function.add_parameter(self.function.entry(), data.ty, stem)
            }
        };
        self.values.insert(old, new);
        new
    }
}
