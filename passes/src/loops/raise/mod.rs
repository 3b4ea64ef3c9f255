//! Raising: from the blocks of a loop nest to its [model](super::model).
//!
//! Each stage has a file, and may refuse with a reason that a programmer can act on:
//!
//! 1. [`region`] finds the tree of loops, and sees that it only computes;
//! 2. [`scopes`] finds the counters and, through [`forms`], the iterations in which each block runs;
//! 3. [`memory`] finds the arrays and subscripts, and moves checks into the guard;
//! 4. [`statements`] cuts the code into statements, with [`variables`] for the scalars that cannot
//!    be forwarded and [`values`] for the right-hand sides.

mod forms;
mod memory;
mod own_checks;
mod region;
mod scopes;
mod statements;
mod subscripts;
mod values;
mod variables;

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::{Block, ControlFlowGraph, DominatorTree, Function, Location, Module, Value};
use smallvec::{SmallVec, smallvec};

use self::forms::Forms;
use self::memory::Accesses;
use self::region::Region;
use self::scopes::Scopes;
use super::guard::Guard;
use super::model::Nest;
use crate::analysis::{Loop, LoopForest};

/// Why a tree of loops has no model.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    /// The outermost loop.
    pub(crate) nest: Location,
    pub(crate) reason: String,
}

/// What stands in the way, and where.
struct Obstacle(Location, String);

impl Obstacle {
    fn at<T>(location: Location, reason: impl Into<String>) -> Result<T, Self> {
        Err(Self(location, reason.into()))
    }
}

/// The facts about a function that all of its nests share.
pub(crate) struct Surroundings<'a> {
    module: &'a Module,
    function: &'a Function,
    graph: ControlFlowGraph,
    dominators: DominatorTree,
    pub(crate) forest: LoopForest,
    blocks: SecondaryMap<Value, Option<Block>>,
    /// The values of a loop's header that are used outside the loop, and those that they are
    /// computed from, since the model of a later nest may be in terms of those.
    escaping: EntitySet<Value>,
}

impl<'a> Surroundings<'a> {
    /// The surroundings of a function whose loops have preheaders.
    pub(crate) fn new(module: &'a Module, function: &'a Function) -> Self {
        let graph = ControlFlowGraph::new(function);
        let dominators = DominatorTree::new(function, &graph);
        let forest = LoopForest::new(function, &graph, &dominators);
        let blocks = function.defining_blocks();
        let mut escaping = EntitySet::new();
        let mut note = |value: Value, user: Block| {
            let mut pending: SmallVec<[Value; 4]> = smallvec![value];
            while let Some(value) = pending.pop() {
                let own_loop = blocks[value].and_then(|block| forest.headed_by(block));
                if own_loop.is_some_and(|id| !forest.contains(id, user)) && escaping.insert(value) {
                    pending.extend_from_slice(function.operands(value));
                }
            }
        };
        for &block in &function.layout {
            let data = &function[block];
            let operands = data.instructions.iter().flat_map(|&value| function.operands(value));
            operands.copied().chain(data.terminator.uses()).for_each(|value| note(value, block));
            for edge in data.terminator.edges() {
                edge.arguments.iter().for_each(|&value| note(value, edge.target));
            }
        }
        Self { module, function, graph, dominators, forest, blocks, escaping }
    }

    /// The models of the largest trees of loops that have one, and why larger trees have none.
    /// After `budget` attempts the rest are refused unseen.
    pub(crate) fn raise_all(&self, budget: &mut usize) -> Vec<Result<Nest, Refusal>> {
        let mut pending: Vec<_> = self.forest.roots().collect();
        pending.reverse();
        let mut found = Vec::new();
        while let Some(root) = pending.pop() {
            let nest = self.function[self.forest[root].header].location;
            if self.function[self.forest[root].header].mark != loupec_ir::LoopMark::None {
                continue;
            }
            let Some(rest) = budget.checked_sub(1) else {
                let reason =
                    "the program has more nests than the loop optimizer's budget allows".into();
                found.push(Err(Refusal { nest, reason }));
                continue;
            };
            *budget = rest;
            found.push(self.raise(root).map_err(|Obstacle(place, reason)| {
                pending.extend(self.forest[root].children.iter().rev());
                let is_elsewhere = place.is_known() && place.line != nest.line;
                let line =
                    if is_elsewhere { format!(" (line {})", place.line) } else { String::new() };
                Refusal { nest, reason: reason + &line }
            }));
        }
        found
    }

    fn raise(&self, root: Loop) -> Result<Nest, Obstacle> {
        let region = Region::new(self, root)?;
        let mut forms = Forms::new(&region);
        let mut guard = Guard::default();
        let scopes = Scopes::new(&mut forms, &mut guard)?;
        let accesses = Accesses::new(&mut forms, &scopes, &mut guard)?;
        statements::cut(&forms, &scopes, &accesses, guard)
    }
}
