//! Tabulation: a pure function whose calls overlap remembers its results. See `tabulate.md`.
//!
//! Read more in Bird, "Tabulation Techniques for Recursive Programs" (1980).

mod functions;
mod overlap;
mod table;

use loupec_ir::Opcode::*;
use loupec_ir::{Function, FunctionId, Module, Type};

use super::self_inline::own_calls;
use crate::analysis::{CallGraph, Effects, Summary, Wording};
use crate::edit::FreshNames;
use crate::{Action, Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "tabulate",
    summary: "Gives a pure function whose recursive calls overlap a table of its results",
    explanation: include_str!("tabulate.md"),
    level: Some(Level::O1),
    action: Action::Transform(run),
};

/// The most arguments that may vary from call to call.
const MOST_KEYS: usize = 4;

fn run(module: &mut Module, context: &mut Context) -> bool {
    let graph = CallGraph::new(module);
    let alone = graph
        .components()
        .iter()
        .filter_map(|members| if let [id] = members[..] { Some(id) } else { None });
    let candidates: Vec<_> = alone
        .filter(|&id| graph.is_recursive(id) && branches_out(&module.functions[id], id))
        .collect();
    if candidates.is_empty() {
        return false;
    }
    let (effects, mut names) = (Effects::new(module, &graph), FreshNames::new(module));
    let mut changed = false;
    for id in candidates {
        let function = &module.functions[id];
        let words = Wording::new(function, &module.globals);
        match keys(function, id, &effects[id], words) {
            Ok(keys) => {
                context.remarks.applied(function, function.location, || {
                    let list: Vec<_> =
                        keys.iter().map(|&key| words.name(function.parameters()[key])).collect();
                    format!(
                        "`{}` is pure and its calls overlap, so it keeps a table of results by \
                         `{}`\n\
                         each outermost call has its own, which grows to at most {} entries in {} \
                         KiB",
                        function.name,
                        list.join(", "),
                        table::MOST_ENTRIES,
                        table::EntryLayout::new(function, &keys).bytes() >> 10,
                    )
                });
                context.remarks.note_replaced(function, function.location);
                functions::install(module, id, &keys, &mut names);
                changed = true;
            }
            Err(why) => context.remarks.missed(function, function.location, || {
                format!("`{}` gets no table: {why}", function.name)
            }),
        }
    }
    changed
}

/// Whether the function returns a number, and one call of it can make two more.
fn branches_out(function: &Function, id: FunctionId) -> bool {
    let returns_number = function.result.scalar.is_element() && !function.result.is_vector();
    returns_number && !overlap::successions(function, id).is_empty()
}

/// The positions of the parameters that vary, or why a table would be wrong or of no use.
fn keys(
    function: &Function,
    id: FunctionId,
    summary: &Summary,
    words: Wording,
) -> Result<Vec<usize>, String> {
    // It may read memory: with no writes, that stays as it is until the table is gone.
    if summary.has_input_output
        || function.instructions().any(|value| function.opcode(value) == Some(Parallel(id)))
    {
        return Err("it does input or output".into());
    } else if !summary.writes.is_empty() {
        return Err("it writes memory outside its own frame".into());
    }
    let (calls, parameters) = (own_calls(function, id), function.parameters());
    let varies =
        |&at: &usize| calls.iter().any(|&call| function.operands(call)[at] != parameters[at]);
    let keys: Vec<_> = (0..parameters.len()).filter(varies).collect();
    if !(1..=MOST_KEYS).contains(&keys.len()) {
        return Err(format!("{} arguments vary, and a table takes 1 to {MOST_KEYS}", keys.len()));
    }
    let is_number = |ty: Type| ty.scalar.is_element() && !ty.is_vector();
    if let Some(&key) = keys.iter().find(|&&key| !is_number(function.type_of(parameters[key]))) {
        return Err(format!("`{}` varies, and is not a number", words.name(parameters[key])));
    }
    let why = overlap::doubt(function, id, &keys, words);
    why.map_or(Ok(keys), |why| Err(format!("nothing shows that its calls overlap, since {why}")))
}
