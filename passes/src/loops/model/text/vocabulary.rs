//! What the function around a nest, and the source's declarations, say of a name or a value.

use std::cell::{OnceCell, RefCell};

use loupec_ir::{
    Block, ControlFlowGraph, Declaration, Definition, DominatorTree, Function, Location, Module,
    Opcode, Scalar, Type, Value,
};
use rustc_hash::FxHashMap;

use super::typed::{CType, Typed};
use crate::analysis::{LoopForest, is_made_up};
use crate::loops::model::Nest;

pub(crate) struct Vocabulary<'a> {
    pub(super) module: &'a Module,
    pub(super) function: &'a Function,
    /// Whether the text stands ahead of the nest, where nothing has been assigned or hidden yet.
    pub(super) is_ahead: bool,
    tree: OnceCell<DominatorTree>,
    /// The values that the nest defines.
    inside: OnceCell<Vec<Value>>,
    /// The most subscripts that each pointer is used with.
    ranks: OnceCell<FxHashMap<Value, usize>>,
    /// The invariants that have been spelled, and whether each text lasts through the nest.
    pub(super) known: RefCell<FxHashMap<Value, (Typed, bool)>>,
}

impl<'a> Vocabulary<'a> {
    pub(super) fn new(module: &'a Module, function: &'a Function) -> Self {
        let (tree, inside, ranks, known) = Default::default();
        Self { module, function, is_ahead: false, tree, inside, ranks, known }
    }

    pub(super) fn ahead_of_nest(&self) -> Self {
        Self { is_ahead: true, ..Self::new(self.module, self.function) }
    }

    pub(super) fn inside(&self, nest: &Nest) -> &[Value] {
        self.inside.get_or_init(|| {
            let forest = LoopForest::of(self.function);
            let root = forest.headed_by(nest.outermost().header).expect("a nest is a loop");
            let values = self.values().filter(|&(block, _)| forest.contains(root, block));
            values.map(|(_, value)| value).collect()
        })
    }

    /// How many subscripts the variable at `base` takes, unless it is only ever dereferenced.
    pub(super) fn rank(&self, base: Value) -> Option<usize> {
        let function = self.function;
        let ranks = self.ranks.get_or_init(|| {
            let mut ranks = FxHashMap::<_, usize>::default();
            for access in function.instructions().filter_map(|value| function.access(value)) {
                let rank = ranks.entry(access.base()).or_default();
                *rank = access.rank().max(*rank);
            }
            ranks
        });
        match function[base].definition {
            Definition::Global(global) => Some(self.module.globals[global].extents.len()),
            Definition::Slot { .. } => ranks.get(&base).copied(),
            _ => ranks.get(&base).copied().filter(|&rank| rank > 0),
        }
    }

    /// The variable that `name` means at a place.
    pub(super) fn declaration(&self, name: &str, at: Location) -> Option<&'a Declaration> {
        let all = self.module.declarations.iter();
        let visible = all.filter(|known| known.name == name && known.scope.contains(&at));
        visible.max_by_key(|known| known.scope.start())
    }

    /// The type of the variable `name`, by the first of `places` at which there is one.
    pub(super) fn type_of(&self, name: &str, scalar: Scalar, places: &[Location]) -> CType {
        let mut found = places.iter().filter_map(|&at| self.declaration(name, at));
        let declared = found.find(|known| known.element == scalar);
        CType { scalar, is_unsigned: declared.is_some_and(|known| known.is_unsigned) }
    }

    /// The source's name for `value`.
    pub(super) fn stem(&self, value: Value) -> Option<&'a str> {
        match self.function[value].definition {
            // A second `static` local of one name has a number.
            Definition::Global(global) => match self.module.globals[global].name.rsplit_once('.') {
                Some((stem, number)) if number.parse::<u32>().is_ok() => Some(stem),
                _ => Some(&self.module.globals[global].name),
            },
            _ => (self.function[value].name().stem.as_deref())
                .filter(|stem| !is_made_up(self.module, stem)),
        }
    }

    /// The array that `value` is a bound of, under one of the front end's names for those.
    pub(super) fn bounded_array(&self, value: Value) -> Option<&'a str> {
        let (array, end) = self.function[value].name().stem.as_deref()?.split_once('.')?;
        // The length of a block is named after the first pointer to it, such as a function's result.
        let is_its_block = |&block: &Value| match self.function.operation(block) {
            Some((Opcode::Malloc(_), &[length, _])) => length == value,
            _ => false,
        };
        let block = || self.stem(self.function.instructions().find(is_its_block)?);
        matches!(end, "low" | "high" | "first" | "end").then(|| block().unwrap_or(array))
    }

    /// Whether `bound` counts the elements of a parameter whose first subscript counts rows.
    pub(super) fn counts_within_rows(&self, bound: Value) -> bool {
        let parameters = self.function.parameters();
        let mut earlier = parameters.iter().rev().skip_while(|&&other| other != bound);
        let array = earlier.find(|&&other| self.function.type_of(other) == Type::POINTER);
        array.is_some_and(|&array| self.rank(array) > Some(1))
    }

    /// Every parameter and instruction with its block, each after those that dominate it.
    pub(super) fn values(&self) -> impl Iterator<Item = (Block, Value)> {
        self.function.layout.iter().flat_map(|&block| {
            let data = &self.function[block];
            data.parameters.iter().chain(&data.instructions).map(move |&value| (block, value))
        })
    }

    /// The place of `value` or, for a merge that has none, of what comes next.
    pub(super) fn position(&self, value: Value) -> Location {
        let onward = self.values().map(|(_, other)| other).skip_while(|&other| other != value);
        let mut places = [value].into_iter().chain(onward).map(|x| self.function[x].location);
        places.find(|at| at.is_known()).unwrap_or_default()
    }

    /// Whether an instruction or merge that `is_wanted` lies on every way from `value` to `block`.
    pub(super) fn is_followed(
        &self,
        value: Value,
        block: Block,
        is_wanted: impl Fn(Value) -> bool,
    ) -> bool {
        let mut later = self.values().skip_while(|&(_, other)| other != value).skip(1);
        later.any(|(home, other)| is_wanted(other) && self.tree().dominates(home, block))
    }

    /// The block at which the ways to a merge part, and the one at which they join. A loop's header
    /// has none.
    pub(super) fn fork_of(&self, merge: Value) -> Option<(Block, Block)> {
        let (join, _) = self.values().find(|&(_, value)| value == merge)?;
        let is_header = LoopForest::of(self.function).headed_by(join).is_some();
        Some((self.tree().parent(join).filter(|_| !is_header)?, join))
    }

    fn tree(&self) -> &DominatorTree {
        let new = || DominatorTree::new(self.function, &ControlFlowGraph::new(self.function));
        self.tree.get_or_init(new)
    }

    /// Whether the function, or the source at a place, has anything called `name`.
    pub(super) fn has(&self, name: &str, at: Location) -> bool {
        let mut locals = self.values().map(|(_, value)| value).chain(self.function.slots.clone());
        self.declaration(name, at).is_some()
            || self.module.globals.values().any(|global| global.name == name)
            || locals.any(|value| self.stem(value) == Some(name))
    }

    /// The loads and stores of the array or pointer `name`.
    pub(super) fn accesses_to(&self, name: &str) -> impl Iterator<Item = Value> {
        self.function.instructions().filter(move |&value| {
            self.function.access(value).is_some_and(|access| {
                self.stem(access.base()) == Some(name) && self.rank(access.base()) != Some(0)
            })
        })
    }
}
