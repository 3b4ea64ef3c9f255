//! Register promotion: a cell of memory that a loop updates lives in a value meanwhile.
//! See `promote.md`.
//!
//! Read more in Cooper and Lu, "Register Promotion in C Programs" (1997).

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Block, Builder, Definition, Function, LoopMark, Module, Operands, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{
    Alias, Aliases, CallGraph, Induction, Loop, LoopForest, accessed_type, has_loop,
    is_always_in_bounds, is_covered_at, tasks,
};
use crate::edit::{Scope, Variable, Variables, add_preheaders, is_within_budget, split_edge};
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "promote",
    summary: "Keeps a global, out-parameter or array element in a register during a loop",
    explanation: include_str!("promote.md"),
    level: Some(Level::O1),
    action: Action::Transform(run),
};

/// The most cells that are tried in one loop.
const MOST_CELLS: usize = 16;

/// A cell, and all the accesses to it in one loop.
struct Promotion {
    id: Loop,
    /// One of the stores.
    store: Value,
    accesses: Vec<Value>,
}

fn run(module: &mut Module, context: &mut Context) -> bool {
    let effects = context.effects(module);
    let threaded = CallGraph::new(module).reachable_from(tasks(module));
    let mut scope = Scope::new(&module.globals, context);
    let mut changed = false;
    for (id, function) in module.functions.iter_mut().filter(|(_, function)| has_loop(function)) {
        if !is_within_budget(function, scope.remarks) {
            continue;
        }
        changed |= add_preheaders(function, &LoopForest::of(function));
        let induction = Induction::new(function);
        let aliases = Aliases::new(function, &effects);
        let (is_threaded, taken) = (threaded.contains(id), EntitySet::new());
        let mut finder =
            CellFinder { function, induction: &induction, aliases, is_threaded, taken };
        // Outer loops first: a cell that is promoted there needs nothing more in the inner ones.
        let cells: Vec<_> =
            induction.forest.loops().flat_map(|id| finder.cells(id, &mut scope)).collect();
        if !cells.is_empty() {
            promote(function, &induction, &cells, &scope);
            changed = true;
        }
    }
    changed
}

struct CellFinder<'a> {
    function: &'a Function,
    induction: &'a Induction,
    aliases: Aliases<'a>,
    /// Whether other threads may run meanwhile, so that no store may be added to any path.
    is_threaded: bool,
    taken: EntitySet<Value>,
}

impl CellFinder<'_> {
    fn cells(&mut self, id: Loop, scope: &mut Scope) -> Vec<Promotion> {
        let (function, data) = (self.function, &self.induction.forest[id]);
        if function[data.header].mark == LoopMark::Fallback {
            return Vec::new();
        }
        let instructions =
            data.blocks.iter().flat_map(|&block| &function[block].instructions).copied();
        let touches_memory =
            |&value: &Value| function.opcode(value).is_some_and(|opcode| !opcode.is_pure());
        let instructions: Vec<_> = instructions
            .filter(touches_memory)
            .filter(|&value| !self.taken.contains(value))
            .collect();
        let (mut seen, options) = (FxHashSet::default(), scope.options);
        let stores = instructions.iter().copied().filter(|&value| {
            matches!(function.operation(value), Some((Store, [_, address @ ..]))
                if address.iter().all(|&operand| self.induction.is_invariant(id, operand))
                    && !options.pins(function, value)
                    && seen.insert(address))
        });
        let cells: Vec<_> = stores
            .take(MOST_CELLS)
            .filter_map(|store| self.cell(id, store, &instructions, scope))
            .collect();
        self.taken.extend(cells.iter().flat_map(|cell| &cell.accesses).copied());
        cells
    }

    fn cell(
        &self,
        id: Loop,
        store: Value,
        instructions: &[Value],
        scope: &mut Scope,
    ) -> Option<Promotion> {
        let (function, aliases) = (self.function, self.aliases);
        let header = &function[self.induction.forest[id].header];
        let mut accesses = Vec::new();
        for &other in instructions {
            if aliases.relation(other, store) == Alias::Must {
                accesses.push(other);
            } else if aliases.may_write(other, store) || aliases.may_read(other, store) {
                scope.missed(function, store, |words| {
                    let (cell, line) = (words.expression(store), header.location.line);
                    format!(
                        "`{cell}` stays in memory in the loop on line {line}: {} may touch it too",
                        words.phrase(other)
                    )
                });
                return None;
            }
        }
        // The load ahead of the loop must not fault, and the stores after it must not race.
        let is_certain = |wanted: &dyn Fn(Value) -> bool| {
            // Any check may be the one that the access owes its safety to.
            let is_passable = |opcode: Opcode| !opcode.has_effect() || opcode == Store;
            let instructions = header.instructions.iter();
            let mut before_barrier =
                instructions.take_while(|&&value| function.opcode(value).is_some_and(is_passable));
            before_barrier.any(|&value| accesses.contains(&value) && wanted(value))
        };
        let is_safe = match self.is_threaded {
            true => is_certain(&|value| function.opcode(value) == Some(Store)),
            false => {
                let Induction { forest, tree, .. } = self.induction;
                let is_covered = |above| is_covered_at(function, scope.globals, store, tree, above);
                is_always_in_bounds(function, scope.globals, store)
                    || is_certain(&|_| true)
                    || tree.parent(forest[id].header).is_some_and(is_covered)
            }
        };
        is_safe.then(|| {
            scope.applied(function, store, |words| {
                format!(
                    "`{}` lives in a register during the loop on line {}",
                    words.expression(store),
                    header.location.line
                )
            });
            Promotion { id, store, accesses }
        })
    }
}

fn promote(function: &mut Function, induction: &Induction, cells: &[Promotion], scope: &Scope) {
    let forest = &induction.forest;
    let mut variables = Variables::default();
    let mut variable_of = SecondaryMap::<Value, Option<Variable>>::new();
    let declare = |cell: &Promotion| {
        let base = function.operands(cell.store)[1];
        let stem = match function[base].definition {
            Definition::Global(global) => Some(scope.globals[global].name.as_str().into()),
            _ => function[base].name().stem.clone(),
        };
        // With the names that `ssa` gives a local's values, a reader finds each assignment in its place.
        for &access in cell.accesses.iter().filter(|_| scope.options.keeps_source) {
            if let (Some((Store, &[stored, _])), Some(stem)) = (function.operation(access), &stem)
                && function.instruction(stored).is_some()
                && function[stored].name().stem.is_none()
            {
                function.rename(stored, stem);
            }
        }
        let variable = variables.declare(accessed_type(function, cell.store), stem);
        cell.accesses.iter().for_each(|&access| variable_of[access] = Some(variable));
        (variable, Operands::from_slice(&function.operands(cell.store)[1..]))
    };
    let declared: Vec<_> = cells.iter().map(declare).collect();

    for block in function.layout.clone() {
        for value in std::mem::take(&mut function[block].instructions) {
            match (variable_of[value], function.operation(value)) {
                (Some(variable), Some((Store, &[stored, ..]))) => {
                    variables.write(block, variable, stored)
                }
                (Some(variable), _) => variables.read_as(block, variable, value),
                _ => function[block].instructions.push(value),
            }
        }
    }
    let preheader = |cell: &Promotion| {
        forest.preheader(cell.id, function, &induction.graph).expect("it was added")
    };
    let ends: Vec<(Block, _)> =
        cells.iter().map(|cell| (preheader(cell), exit_edges(function, forest, cell.id))).collect();
    let mut landings = FxHashMap::default();
    for ((cell, (variable, address)), (preheader, exits)) in cells.iter().zip(declared).zip(ends) {
        let (ty, location) = (accessed_type(function, cell.store), function[cell.store].location);
        let first = Builder { function, block: preheader, location }.load(ty, &address);
        variables.write(preheader, variable, first);
        for (from, position) in exits {
            let block = *landings
                .entry((from, position))
                .or_insert_with(|| split_edge(function, from, position, "write.back"));
            let last = variables.read(function, block, variable);
            Builder { function, block, location }.store(last, &address);
        }
    }
    function.normalize();
    variables.finish(function);
}

/// The edges that leave a loop, each as its block and its position there.
fn exit_edges(function: &Function, forest: &LoopForest, id: Loop) -> Vec<(Block, usize)> {
    let edges = |&block: &Block| {
        function[block].terminator.successors().enumerate().map(move |(at, to)| (block, at, to))
    };
    let leaving =
        forest[id].blocks.iter().flat_map(edges).filter(|&(_, _, to)| !forest.contains(id, to));
    leaving.map(|(block, position, _)| (block, position)).collect()
}
