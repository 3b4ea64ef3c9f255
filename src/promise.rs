//! The one liberty that the optimizer takes with a program that fails.

use std::collections::{BTreeSet, HashSet};

use loupec_ir::{Function, Location, Module, Value};
use loupec_passes::analysis::LoopForest;

use crate::Diagnostic;

/// Whether the program `original`, once optimized, may report either of two run-time errors in
/// place of the other. The optimizer may reorder a loop nest, and with it the errors inside.
pub fn may_report_either(original: &Module, first: &Diagnostic, second: &Diagnostic) -> bool {
    first == second || share_a_nest(original, first.place, second.place)
}

/// Whether one loop nest, with the functions that it calls, has code at both places.
fn share_a_nest(module: &Module, first: Location, second: Location) -> bool {
    module.functions.values().any(|function| {
        let forest = LoopForest::of(function);
        forest.roots().any(|nest| {
            let code = forest[nest].blocks.iter().flat_map(|&block| &function[block].instructions);
            let places = places_reached(module, function, code.copied());
            places.contains(&first) && places.contains(&second)
        })
    })
}

fn places_reached(
    module: &Module,
    function: &Function,
    code: impl Iterator<Item = Value>,
) -> BTreeSet<Location> {
    let mut pending: Vec<_> = code.map(|value| (function, value)).collect();
    let (mut places, mut entered) = (BTreeSet::new(), HashSet::new());
    while let Some((function, value)) = pending.pop() {
        places.insert(function[value].location);
        let callee = function.opcode(value).and_then(|opcode| opcode.callee());
        if let Some(callee) = callee.filter(|&callee| entered.insert(callee)) {
            let callee = &module.functions[callee];
            pending.extend(callee.instructions().map(|value| (callee, value)));
        }
    }
    places
}
