//! The invariants on blocks, edges, names and dominance.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

use super::{Finding, Verifier, VerifyError, check_spelling, require};
use crate::cfg::reverse_postorder;
use crate::{
    Block, ControlFlowGraph, Definition, DominatorTree, Function, Module, Printer, Type, Value,
};

/// Checks that the function can be walked and printed without indexing past an arena.
pub(super) fn check_references(module: &Module, function: &Function) -> Result<(), VerifyError> {
    let error = |message| Err(VerifyError::new(&function.name, message));
    if function.layout.is_empty() || !function.layout.iter().all(|&block| function.has_block(block))
    {
        return error("the layout is empty, or has a block of another function");
    }
    let exists = |value| {
        function.has_value(value)
            && match &function[value].definition {
                Definition::Global(global) => module.globals.is_valid(*global),
                Definition::Text(text) => module.texts.contains(*text),
                Definition::Instruction(instruction) => {
                    instruction.opcode.callee().is_none_or(|id| module.functions.is_valid(id))
                }
                _ => true,
            }
    };
    if !function.slots.iter().copied().all(exists) {
        return error("a slot belongs to another function");
    }
    let mut listed = EntitySet::new();
    listed.extend(function.layout.iter().copied());
    for &block in &function.layout {
        let data = &function[block];
        let error = |message| Err(VerifyError::in_block(function, block, message));
        let defined = || data.parameters.iter().chain(&data.instructions).copied();
        let operands = defined().flat_map(|value| function.operands(value)).copied();
        if !defined().chain(operands).chain(data.terminator.uses()).all(exists) {
            return error("a value, global, string or callee does not exist");
        } else if !data.terminator.successors().all(|target| listed.contains(target)) {
            return error("an edge leads to a block that is not in the layout");
        }
    }
    Ok(())
}

impl Verifier<'_> {
    pub(super) fn check_structure(self) -> Result<(), VerifyError> {
        if self.function.layout != reverse_postorder(self.function) {
            let message = "the layout is not the reachable blocks in reverse postorder";
            return Err(self.error(message.into()));
        }
        self.function
            .origin
            .iter()
            .try_for_each(|name| check_spelling(name))
            .map_err(|message| self.error(message))?;
        self.check_labels().map_err(|message| self.error(message))?;
        self.check_definitions().map_err(|message| self.error(message))?;
        self.check_dominance()
    }

    fn check_labels(self) -> Finding {
        let mut labels = FxHashSet::default();
        self.function.layout.iter().try_for_each(|&block| {
            let label = self.function[block].name();
            let stem = label.stem.as_deref().unwrap_or_default();
            check_spelling(stem)?;
            let starts_well = !stem.starts_with(|first| matches!(first, '0'..='9' | '.' | '-'));
            require(starts_well, || format!("the label `{label}` must start with a letter"))?;
            require(labels.insert(label), || format!("two blocks have the label `{label}`"))
        })
    }

    fn check_definitions(self) -> Finding {
        let function = self.function;
        let (mut seen, mut names) = (EntitySet::new(), FxHashSet::default());
        let mut check = |values: &[Value], role: &str, fits: fn(&Definition) -> bool| {
            values.iter().try_for_each(|&value| {
                let (data, shown) = (&function[value], || self.show(value));
                require(fits(&data.definition), || format!("`{}` is not {role}", shown()))?;
                require(seen.insert(value), || {
                    let text = Printer::new(self.module).instruction(function, value);
                    format!("`{text}` is listed twice")
                })?;
                data.name().stem.as_deref().map_or(Ok(()), check_spelling)?;
                require(data.ty == Type::VOID || names.insert(data.name()), || {
                    format!("two values have the name `{}`", shown())
                })
            })
        };
        check(&function.slots, "a slot", |found| matches!(found, Definition::Slot { .. }))?;
        function.layout.iter().try_for_each(|&block| {
            let (parameters, code) = (&function[block].parameters, &function[block].instructions);
            check(parameters, "a parameter", |found| matches!(found, Definition::Parameter))?;
            check(code, "an instruction", |found| matches!(found, Definition::Instruction(_)))
        })
    }

    /// A dominator comes first in the layout, so one walk in that order meets each definition
    /// before its rightful uses.
    fn check_dominance(self) -> Result<(), VerifyError> {
        let function = self.function;
        let tree = DominatorTree::new(function, &ControlFlowGraph::new(function));
        let mut homes = SecondaryMap::<Value, Option<Block>>::new();
        function.slots.iter().for_each(|&slot| homes[slot] = Some(function.entry()));
        for &block in &function.layout {
            let data = &function[block];
            data.parameters.iter().for_each(|&parameter| homes[parameter] = Some(block));
            for &value in &data.instructions {
                (function.operands(value).iter())
                    .try_for_each(|&used| self.check_use(&tree, used, homes[used], block))
                    .map_err(|message| self.error_at(block, value, message))?;
                homes[value] = Some(block);
            }
            (data.terminator.uses())
                .try_for_each(|used| self.check_use(&tree, used, homes[used], block))
                .map_err(|message| self.error_at_end(block, message))?;
        }
        Ok(())
    }

    pub(super) fn check_loops(self) -> Result<(), VerifyError> {
        let function = self.function;
        let tree = DominatorTree::new(function, &ControlFlowGraph::new(function));
        let Some(&(from, to)) = tree.irreducible_edges(function).first() else { return Ok(()) };
        let message = format!(
            "the graph is irreducible: the loop at `{}` has a second entry. It can be analyzed, but \
             not optimized or run",
            function[to].name()
        );
        Err(self.error_at_end(from, message))
    }

    fn check_use(
        self,
        tree: &DominatorTree,
        used: Value,
        home: Option<Block>,
        block: Block,
    ) -> Finding {
        let is_available = match self.function[used].definition {
            Definition::Constant(_) | Definition::Global(_) | Definition::Text(_) => true,
            _ => home.is_some_and(|home| tree.dominates(home, block)),
        };
        require(is_available, || {
            format!("`{}` is not defined on every path that leads here", self.show(used))
        })
    }
}
