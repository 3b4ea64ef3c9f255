//! Tabulation: a pure function whose calls overlap remembers its results. See `tabulate.md`.
//!
//! Read more in Bird, "Tabulation Techniques for Recursive Programs" (1980).

mod table;

use cranelift_entity::EntitySet;
use loupec_ir::Opcode::*;
use loupec_ir::{Block, Function, FunctionId, Module, Value};

use super::self_inline::own_calls;
use crate::analysis::{CallGraph, Effects, Induction, Summary, Wording};
use crate::edit::FreshNames;
use crate::{Context, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "tabulate",
    summary: "Gives a pure function whose recursive calls overlap a table of its results",
    explanation: include_str!("tabulate.md"),
    level: Some(Level::O1),
    transform: run,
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
                    let list: Vec<_> = keys.iter().map(|&key| words.name(function.parameters()[key])).collect();
                    format!(
                        "`{}` is pure and its calls overlap, so it keeps a table of results by `{}`\n\
                         each outermost call has its own, which grows to at most {} entries in {} KiB",
                        function.name,
                        list.join(", "),
                        table::MOST_ENTRIES,
                        table::bytes(function, &keys) >> 10,
                    )
                });
                table::install(module, id, &keys, &mut names);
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
    let calls_in = |block: Block| {
        function[block]
            .instructions
            .iter()
            .filter(|&&it| function.opcode(it) == Some(Call(id)))
            .count()
    };
    let calling = function.layout.iter().copied().filter(|&block| calls_in(block) > 0);
    let mut pending: Vec<_> =
        calling.flat_map(|block| function[block].terminator.successors()).collect();
    let mut after_call = EntitySet::new();
    while let Some(block) = pending.pop() {
        if after_call.insert(block) {
            pending.extend(function[block].terminator.successors());
        }
    }
    let returns_number = function.result.scalar.is_element() && !function.result.is_vector();
    returns_number
        && function
            .layout
            .iter()
            .any(|&block| calls_in(block) + usize::from(after_call.contains(block)) > 1)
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
        || function.instructions().any(|it| function.opcode(it) == Some(Parallel(id)))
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
    let induction = Induction::new(function);
    let counters: Vec<_> = induction
        .forest
        .loops()
        .flat_map(|id| induction.counters(function, id))
        .map(|it| it.value)
        .collect();
    for &key in &keys {
        let (parameter, ty) = (parameters[key], function.type_of(parameters[key]));
        if !ty.scalar.is_element() || ty.is_vector() {
            return Err(format!("`{}` varies, and is not a number", words.name(parameter)));
        }
        let steps =
            Steps { function, parameter, counters: if keys.len() == 1 { &counters } else { &[] } };
        let mut arguments = calls.iter().map(|&call| function.operands(call)[key]);
        if let Some(argument) = arguments.find(|&argument| !steps.is_step(argument, DEEPEST_STEP)) {
            let (argument, parameter) = (words.expression(argument), words.name(parameter));
            return Err(format!(
                "nothing shows that its calls overlap, since `{argument}` is not `{parameter}` plus a constant"
            ));
        }
    }
    Ok(keys)
}

const DEEPEST_STEP: u32 = 4;

/// Recognises the arguments that make calls overlap. Adding constants commutes, so two calls that
/// each add some meet again one level down. With a single key, a loop's counter will do too.
struct Steps<'a> {
    function: &'a Function,
    parameter: Value,
    counters: &'a [Value],
}

impl Steps<'_> {
    fn is_step(&self, argument: Value, depth: u32) -> bool {
        let is_small = |value: Value| {
            self.function.as_constant(value).is_some() || self.counters.contains(&value)
        };
        match self.function.operation(argument).filter(|_| depth > 0) {
            Some((Add | Subtract | FloatAdd | FloatSubtract, &[x, y])) => {
                is_small(y) && self.is_step(x, depth - 1)
            }
            Some((SignExtend | ZeroExtend | Truncate, &[x])) => self.is_step(x, depth - 1),
            _ => argument == self.parameter || is_small(argument),
        }
    }
}
