//! Dead store elimination. See `dse.md`.

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::{Block, Function, Module, Opcode, Value};

use crate::analysis::{Alias, Aliases, Effects};
use crate::edit::{Scope, each_function};
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "dse",
    summary: "Deletes a store that every path overwrites before anything reads it",
    explanation: include_str!("dse.md"),
    level: Some(Level::O1),
    action: Action::Transform(run),
};

/// The most later stores that are remembered at one point.
const MOST_STORES: usize = 24;

fn run(module: &mut Module, context: &mut Context) -> bool {
    let effects = Effects::of(module);
    each_function(module, context, |function, scope| {
        let dead = dead_stores(function, Aliases::new(function, &effects), scope);
        for block in function.layout.clone() {
            function[block].instructions.retain(|&value| !dead.contains(value));
        }
        !dead.is_empty()
    })
}

fn dead_stores(function: &Function, aliases: Aliases, scope: &mut Scope) -> EntitySet<Value> {
    let mut dead = EntitySet::new();
    // The stores that are sure to happen from the start of each block on, before their cell is
    // read. A loop's header has none yet when its back edge asks, which is the safe answer.
    let mut coming = SecondaryMap::<Block, Vec<Value>>::new();
    let is_same = |first, second| aliases.relation(first, second) == Alias::Must;
    for &block in function.layout.iter().rev() {
        let mut successors = function[block].terminator.successors();
        let mut later = successors.next().map(|first| coming[first].clone()).unwrap_or_default();
        for other in successors {
            later.retain(|&store| coming[other].iter().any(|&twin| is_same(store, twin)));
        }
        for &value in function[block].instructions.iter().rev() {
            if function.opcode(value) != Some(Opcode::Store) {
                later.retain(|&store| !aliases.may_read(value, store));
            } else if let Some(&killer) = later.iter().find(|&&store| is_same(value, store)) {
                scope.applied(function, value, |words| {
                    let line = function[killer].location.line;
                    format!(
                        "deleted {}: line {line} overwrites it before it is read",
                        words.phrase(value)
                    )
                });
                dead.insert(value);
            } else {
                later.insert(0, value);
                later.truncate(MOST_STORES);
            }
        }
        coming[block] = later;
    }
    dead
}
