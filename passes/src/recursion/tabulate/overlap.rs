//! Whether the calls of a recursive function ask the same questions again.
//!
//! Adding constants commutes, so two calls that each add some to the arguments meet again one level
//! down. With a single argument that varies, the counter of a loop around a call will do too.

use cranelift_entity::EntitySet;
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Block, Function, FunctionId, Value};

use crate::analysis::{Induction, Wording};

/// How many operations deep an argument is followed.
const DEEPEST_STEP: u32 = 4;

/// How many of a function's calls of itself are compared.
const MOST_CALLS: usize = 32;

/// A call, and its block.
type RecursiveCall = (Value, Block);

/// Where an argument starts from, and what is then added to it or taken from it.
type ArgumentStep = (Value, Vec<(Opcode, Value)>);

/// The pairs of the function's calls of itself of which the second can follow the first.
pub(super) fn successions(function: &Function, id: FunctionId) -> Vec<[RecursiveCall; 2]> {
    let in_block =
        |&block: &Block| function[block].instructions.iter().map(move |&value| (value, block));
    let sites = function.layout.iter().flat_map(in_block);
    let sites = sites.filter(|site| function.opcode(site.0) == Some(Call(id))).take(MOST_CALLS);
    let (sites, mut pairs): (Vec<_>, _) = (sites.collect(), Vec::new());
    for (position, &first) in sites.iter().enumerate() {
        let mut after = EntitySet::new();
        let mut pending: Vec<_> = function[first.1].terminator.successors().collect();
        while let Some(block) = pending.pop() {
            if after.insert(block) {
                pending.extend(function[block].terminator.successors());
            }
        }
        for (other, &second) in sites.iter().enumerate() {
            if after.contains(second.1) || second.1 == first.1 && other > position {
                pairs.push([first, second]);
            }
        }
    }
    pairs
}

/// Why the calls may not overlap, where `keys` are the positions of the arguments that vary.
pub(super) fn doubt(
    function: &Function,
    id: FunctionId,
    keys: &[usize],
    words: Wording,
) -> Option<String> {
    let induction = Induction::new(function);
    let loops = induction.forest.loops().filter(|_| keys.len() == 1);
    let counters =
        loops.flat_map(|id| induction.counters(function, id)).map(|counter| counter.value);
    let finder = Finder { function, keys, counters: counters.collect() };
    for call in function.instructions().filter(|&value| function.opcode(value) == Some(Call(id))) {
        if let Some(&key) = keys.iter().find(|&&key| finder.step(call, key).is_none()) {
            let argument = words.expression(function.operands(call)[key]);
            let parameter = words.name(function.parameters()[key]);
            return Some(format!(
                "`{argument}` is not the `{parameter}` that came in plus a constant"
            ));
        }
    }
    let meet = |[(first, its_block), (second, block)]: [RecursiveCall; 2]| {
        let dominates = |above, below| induction.tree.dominates(above, below);
        let in_each_iteration = |block| {
            let around = induction.forest.innermost(block);
            around.is_none_or(|id| {
                induction.forest[id].latches.iter().all(|&latch| dominates(block, latch))
            })
        };
        // Calls that are alike may be under tests of which only one ever holds.
        let are_two = dominates(its_block, block) || finder.steps(first) != finder.steps(second);
        let is_open = |call, block| !finder.is_fixed(call) && in_each_iteration(block);
        are_two && is_open(first, its_block) && is_open(second, block)
    };
    let has_pair = successions(function, id).into_iter().any(meet);
    (!has_pair).then(|| "it may make only one call that leads further".into())
}

struct Finder<'a> {
    function: &'a Function,
    keys: &'a [usize],
    counters: Vec<Value>,
}

impl Finder<'_> {
    fn steps(&self, call: Value) -> Vec<Option<ArgumentStep>> {
        self.keys.iter().map(|&key| self.step(call, key)).collect()
    }

    fn is_fixed(&self, call: Value) -> bool {
        let arguments = self.function.operands(call);
        self.keys.iter().all(|&key| self.function.as_constant(arguments[key]).is_some())
    }

    fn step(&self, call: Value, key: usize) -> Option<ArgumentStep> {
        let function = self.function;
        let is_small =
            |value| function.as_constant(value).is_some() || self.counters.contains(&value);
        let (mut start, mut changes) = (function.operands(call)[key], Vec::new());
        for _ in 0..DEEPEST_STEP {
            match function.operation(start) {
                Some((opcode @ (Add | Subtract | FloatAdd | FloatSubtract), &[x, y]))
                    if is_small(y) =>
                {
                    changes.push((opcode, y));
                    start = x;
                }
                Some((SignExtend | ZeroExtend | Truncate, &[x])) => start = x,
                _ => break,
            }
        }
        (start == function.parameters()[key] || is_small(start)).then_some((start, changes))
    }
}
