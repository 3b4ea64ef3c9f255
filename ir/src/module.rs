//! A whole program: its globals, string literals and functions.

use std::ops::Index;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::{Declaration, Function, Opcode, Scalar};

/// A function of a module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

/// A global of a module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// A string literal of a module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextId(u32);
entity_impl!(TextId, "text");

/// A variable or array that lives as long as the program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Global {
    /// Its name, unique among the module's functions and globals.
    pub name: String,
    /// The type of its elements.
    pub element: Scalar,
    /// Its extents, outermost first: none for a scalar.
    pub extents: Vec<u64>,
    /// Whether nothing writes it.
    pub is_constant: bool,
    /// The position and bits of each element that does not start as zero, in order of position.
    pub initial: Vec<(u64, u64)>,
}

impl Global {
    /// A writable global that starts as all zeros.
    pub fn new(name: impl Into<String>, element: Scalar, extents: Vec<u64>) -> Self {
        Self { name: name.into(), element, extents, is_constant: false, initial: Vec::new() }
    }

    /// The number of its elements, saturating.
    pub fn count(&self) -> u64 {
        self.extents.iter().fold(1, |count, &extent| count.saturating_mul(extent))
    }

    /// The bits that the element at `position` starts with.
    pub fn initial_bits(&self, position: u64) -> u64 {
        let found = self.initial.binary_search_by_key(&position, |&(position, _)| position);
        found.map_or(0, |index| self.initial[index].1)
    }
}

/// The string literals, each stored once. They are bytes, because `"\xff"` is a C string.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    bytes: PrimaryMap<TextId, Arc<[u8]>>,
    ids: FxHashMap<Arc<[u8]>, TextId>,
}

impl Texts {
    /// The literal with these bytes.
    pub fn intern(&mut self, bytes: &[u8]) -> TextId {
        *self.ids.entry(bytes.into()).or_insert_with_key(|bytes| self.bytes.push(bytes.clone()))
    }

    /// Whether `text` is one of these literals.
    pub(crate) fn contains(&self, text: TextId) -> bool {
        self.bytes.is_valid(text)
    }

    /// Every literal.
    pub fn iter(&self) -> impl Iterator<Item = (TextId, &[u8])> {
        self.bytes.iter().map(|(text, bytes)| (text, &bytes[..]))
    }
}

impl Index<TextId> for Texts {
    type Output = [u8];

    fn index(&self, text: TextId) -> &[u8] {
        &self.bytes[text]
    }
}

/// A whole program.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Module {
    /// The name of the source file, for run-time errors.
    pub source_name: String,
    /// The global variables and arrays, `static` locals among them.
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The string literals.
    pub texts: Texts,
    /// The functions.
    pub functions: PrimaryMap<FunctionId, Function>,
    /// The variables of the source, if it was C.
    pub declarations: Arc<[Declaration]>,
}

impl Module {
    /// The function called `name`.
    pub fn function_named(&self, name: &str) -> Option<FunctionId> {
        self.functions.iter().find(|(_, function)| function.name == name).map(|(id, _)| id)
    }

    /// Deletes the functions that `keep` rejects, which the others must not call. This changes
    /// the [`FunctionId`] of those that stay.
    pub fn retain_functions(&mut self, mut keep: impl FnMut(FunctionId) -> bool) {
        let mut new_ids = SecondaryMap::new();
        for (id, function) in std::mem::take(&mut self.functions) {
            new_ids[id] = keep(id).then(|| self.functions.push(function));
        }
        for function in self.functions.values_mut() {
            for value in function.instructions().collect::<Vec<_>>() {
                let opcode = function.instruction_mut(value).map(|found| &mut found.opcode);
                if let Some(Opcode::Call(callee) | Opcode::Parallel(callee)) = opcode {
                    *callee = new_ids[*callee].expect("a function that is called must be kept");
                }
            }
        }
    }
}
