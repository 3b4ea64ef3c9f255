//! What our own back end makes of each function, for the page to draw its register allocation.

use loupec_backend::{InterferenceNode, Kernel, ListingLine, LiveInterval, ScanStep};
use loupec_ir::{Function, Module};
use serde_json::{Value, json};

use super::history::Line;
use crate::Program;
use crate::selection::Selection;

/// The edges of an interference graph grow with the square of this, and so does the tangle.
const MOST_NODES: usize = 48;

/// The same on every host, since nothing is encoded.
pub(super) fn of(program: &Program, selection: Selection) -> Vec<Value> {
    let (module, options) = (program.module(), program.options.for_backend());
    let selected = module.functions.iter().filter(|(_, function)| selection.has(function));
    let entry = |(id, function): (_, &Function)| {
        let mut entry = match Kernel::new(module, id, &options) {
            Ok(kernel) => allocation(&kernel, module, function),
            Err(declined) => json!({ "declined": declined.reason }),
        };
        entry["name"] = json!(function.name);
        entry["origin"] = json!(function.source_name());
        entry["isAsked"] = json!(options.asks_for(function));
        entry
    };
    selected.map(entry).collect()
}

fn allocation(kernel: &Kernel, module: &Module, function: &Function) -> Value {
    let line =
        |line: ListingLine| Line::new(module, function, line.text, line.location, line.value);
    let intervals = kernel.intervals();
    let nodes: usize = intervals.iter().map(|interval| interval.members.len()).sum();
    let interval = |LiveInterval { name, members, ranges, weight, register, .. }| {
        let ranges = Vec::from_iter(ranges.iter().map(|range| [range.start, range.end]));
        json!({
            "name": name, "members": members, "ranges": ranges, "weight": weight, "register": register,
        })
    };
    let node = |InterferenceNode { name, neighbours, copies, register, .. }| {
        json!({
            "name": name, "neighbours": neighbours, "copies": copies, "register": register,
        })
    };
    let step = |ScanStep { position, interval, active, register, reason, .. }| {
        json!([position, interval, active.join(", "), register, reason])
    };
    let graph = || Vec::from_iter(kernel.interference().into_iter().map(node));
    json!({
        "mir": Vec::from_iter(kernel.mir().into_iter().map(line)),
        "intervals": Vec::from_iter(intervals.into_iter().map(interval)),
        "interference": (nodes <= MOST_NODES).then(graph),
        "steps": Vec::from_iter(kernel.steps().into_iter().map(step)),
    })
}
