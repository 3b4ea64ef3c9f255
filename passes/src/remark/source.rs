//! The program as the front end left it, so that a remark can quote what was written.
//!
//! By the time `strength` sees `(i * 17 + j) % 101`, it may be `(splat(%4) + %9) % 101`. But an
//! instruction keeps its place and its kind of operation through every copy and rewrite, and these
//! lead back to the instruction that it came from. One that leads nowhere was made by a pass.

use std::cell::Cell;
use std::ops::RangeInclusive;

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Function, FunctionId, Location, Module, Scalar, Shape, Terminator, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::is_made_up;

/// What an instruction does, as far as no rewrite changes it: `x - 1` becomes `x + -1`, a comparison
/// is turned round, and a division loses its sign.
pub(super) type OperationKind = &'static str;

pub(super) fn kind_of(opcode: Opcode) -> OperationKind {
    let representative = match opcode {
        Subtract => Add,
        UnsignedDivide => SignedDivide,
        UnsignedRemainder => SignedRemainder,
        _ if opcode.shape() == Shape::Compare => Equal,
        _ => opcode,
    };
    representative.mnemonic()
}

/// The source's names. A `.ir` file declares none, so there they are those of its values.
fn names_in(module: &Module) -> FxHashSet<String> {
    if !module.declarations.is_empty() {
        return module.declarations.iter().map(|known| known.name.clone()).collect();
    }
    let stems = module.functions.values().flat_map(|function| {
        named_values(function).filter_map(|value| function[value].name().stem.as_deref())
    });
    let globals = module.globals.values().map(|global| &*global.name);
    stems.filter(|stem| !is_made_up(module, stem)).chain(globals).map(String::from).collect()
}

fn named_values(function: &Function) -> impl Iterator<Item = Value> {
    function.slots.iter().chain(function.parameters()).copied().chain(function.instructions())
}

/// What a message has mentioned.
#[derive(Default)]
pub(crate) struct Mentions {
    pub(crate) first: Cell<Option<Value>>,
    /// Whether there was a value that the source has no words for.
    pub(crate) has_made_up_name: Cell<bool>,
}

#[derive(Debug)]
pub(crate) struct SourceIndex {
    pub(crate) module: Module,
    /// The instruction of each kind at each place, or none where a macro has put several.
    instructions: FxHashMap<(Location, OperationKind), Option<(FunctionId, Value)>>,
    /// The places of the stores to arrays.
    array_stores: FxHashSet<Location>,
    names: FxHashSet<String>,
    /// Each function's places, from its name on, in the order of the source.
    extents: Vec<(RangeInclusive<Location>, FunctionId)>,
}

impl SourceIndex {
    pub(super) fn new(module: &Module) -> Self {
        let (names, (instructions, array_stores, extents)) = (names_in(module), Default::default());
        let mut index = Self { module: module.clone(), instructions, array_stores, names, extents };
        module.functions.iter().for_each(|(id, function)| index.add_function(id, function));
        index.extents.sort_by_key(|(extent, _)| *extent.start());
        index
    }

    fn add_function(&mut self, id: FunctionId, function: &Function) {
        let mut end = function.location;
        for value in self.written_instructions(function) {
            let (at, opcode) = (function[value].location, function.opcode(value));
            let entry = self.instructions.entry((at, kind_of(opcode.expect("it is in a block"))));
            entry.and_modify(|only| *only = None).or_insert(Some((id, value)));
            if matches!(function.operation(value), Some((Store, [_, _, _, ..]))) {
                self.array_stores.insert(at);
            }
            end = end.max(at);
        }
        for &block in &function.layout {
            // A branch may become an operation, which has no instruction to be quoted by.
            if let Terminator::Branch { location, .. } = function[block].terminator {
                for opcode in [Select, And, Or] {
                    self.instructions.entry((location, kind_of(opcode))).or_insert(None);
                }
                end = end.max(location);
            }
            end = end.max(function[block].location);
        }
        end = named_values(function).map(|value| function[value].location).fold(end, Ord::max);
        self.extents.push((function.location..=Location { column: u32::MAX, ..end }, id));
    }

    /// All instructions but the arithmetic that only works out the bounds of arrays.
    fn written_instructions(&self, function: &Function) -> Vec<Value> {
        let branches = function.layout.iter().flat_map(|&block| function[block].terminator.uses());
        let (mut used, mut written) = (FxHashSet::from_iter(branches), Vec::new());
        for value in Vec::from_iter(function.instructions()).into_iter().rev() {
            let Some((opcode, operands)) = function.operation(value) else { continue };
            if opcode.is_pure() && !used.contains(&value) {
                continue;
            }
            written.push(value);
            match opcode {
                CheckBounds | CheckAddress => used.extend([operands[0]]),
                Call(callee) => used.extend(self.written_arguments(callee, operands)),
                _ => used.extend(operands),
            }
        }
        written
    }

    /// The arguments of a call in the source, without the bounds that are passed along with pointers.
    pub(crate) fn written_arguments(&self, callee: FunctionId, arguments: &[Value]) -> Vec<Value> {
        let callee = &self.module.functions[callee];
        let pairs = arguments.iter().zip(callee.parameters());
        let is_written = |parameter: Value| {
            callee[parameter].name().stem.as_deref().is_none_or(|it| !is_made_up(&self.module, it))
        };
        pairs.filter(|&(_, &parameter)| is_written(parameter)).map(|(&it, _)| it).collect()
    }

    pub(crate) fn has_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Whether `value` is in the source, or is no instruction.
    pub(crate) fn has(&self, function: &Function, value: Value) -> bool {
        function.opcode(value).is_none() || self.look_up(function, value).is_some()
    }

    /// The instruction of the source that `value` came from.
    pub(crate) fn original(&self, function: &Function, value: Value) -> Option<(&Function, Value)> {
        let (id, original) = self.look_up(function, value)??;
        Some((&self.module.functions[id], original))
    }

    fn look_up(&self, function: &Function, value: Value) -> Option<Option<(FunctionId, Value)>> {
        let (at, opcode) = (function[value].location, function.opcode(value)?);
        // The arithmetic for the address in `a[i][j] += x` could be taken for the `+`.
        let may_be_address = matches!(opcode, Add | Multiply)
            && function.type_of(value).scalar == Scalar::I64
            && self.array_stores.contains(&at);
        self.instructions.get(&(at, kind_of(opcode))).copied().filter(|_| !may_be_address)
    }

    /// The function that a place is in.
    pub(super) fn function_at(&self, at: Location) -> Option<&Function> {
        let begun = self.extents.partition_point(|(extent, _)| *extent.start() <= at);
        let (extent, id) = self.extents[..begun].last()?;
        extent.contains(&at).then(|| &self.module.functions[*id])
    }
}
