//! Adjoining: nests that follow each other become one, so that they can be fused. See `adjoin.md`.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Block, Builder, Constant, Edge, Function, Module, Terminator, Type, Value};

use super::{fusion, reductions};
use crate::analysis::{Induction, Loop, LoopForest, element_count, root_pointer, uses_in};
use crate::edit::{Scope, add_preheaders, copy_parameter, replace_uses};
use crate::loops::cost;
use crate::loops::plan::Plan;
use crate::loops::raise::{Purpose, Surroundings};
use crate::{Action, CacheSizes, Context, Level, Pass, Verdict};

pub(crate) static PASS: Pass = Pass {
    name: "adjoin",
    summary: "Makes one nest of neighbours that share more data than the cache holds",
    explanation: include_str!("adjoin.md"),
    level: Some(Level::O2),
    action: Action::Transform(run),
};

/// A nest that computes more than this for each byte that it shares is not waiting for memory.
const MOST_CYCLES_PER_BYTE: f64 = 2.0;

/// Each trial raises a nest, so a program gets only so many.
const MOST_TRIALS: usize = 32;

fn run(module: &mut Module, context: &mut Context) -> bool {
    let (caches, mut trials, mut changed) = (context.options.caches, 0..MOST_TRIALS, false);
    for id in module.functions.keys() {
        let mut pairs = neighbours(module, &module.functions[id], caches).into_iter().peekable();
        while let Some(pair) = pairs.next() {
            let mut trial = |headers: &[Block]| {
                trials.next()?;
                adjoined(module, &module.functions[id], headers, caches)
            };
            let mut headers = pair.to_vec();
            let Some(mut function) = trial(&headers) else { continue };
            while let Some([_, next]) = pairs.next_if(|pair| headers.ends_with(&pair[..1]))
                && let Some(longer) = trial(&[&headers[..], &[next]].concat())
            {
                headers.push(next);
                function = longer;
            }
            let mut scope = Scope::new(&module.globals, context);
            scope.on_loop(Verdict::Applied, &function, headers[0], || {
                let count = headers.len();
                format!("{count} nests go into the loop `once`, so that `schedule` can fuse them")
            });
            (module.functions[id], changed) = (function, true);
        }
    }
    changed
}

/// The headers of each two equally deep nests that follow each other, and may share a large array.
fn neighbours(module: &Module, function: &Function, caches: CacheSizes) -> Vec<[Block; 2]> {
    let forest = LoopForest::of(function);
    let instructions =
        |id: Loop| forest[id].blocks.iter().flat_map(|&block| &function[block].instructions);
    let calls =
        |id| instructions(id).any(|&it| function.opcode(it).is_some_and(Opcode::needs_call));
    let arrays = |id| {
        let accesses = instructions(id).filter_map(|&it| function.access(it));
        accesses.filter(|it| it.rank() > 0).map(|it| root_pointer(function, it.base()))
    };
    let may_be_large = |&array: &Value| {
        element_count(function, &module.globals, array).is_none_or(|it| it > caches.second / 8)
    };
    let pair = |first: Loop| {
        let header = *path_to_next(function, &forest, first)?.last()?;
        let second =
            forest.headed_by(header).filter(|&it| forest[it].parent == forest[first].parent)?;
        let shares = arrays(first).filter(may_be_large).any(|x| arrays(second).any(|y| x == y));
        // Loops inside one that only computes are in one nest already.
        let are_roots = shares
            && height(&forest, first) == height(&forest, second)
            && forest[first].parent.is_none_or(calls);
        (are_roots && !calls(first) && !calls(second)).then_some([forest[first].header, header])
    };
    forest.loops().filter_map(pair).collect()
}

fn height(forest: &LoopForest, id: Loop) -> usize {
    1 + forest[id].children.iter().map(|&child| height(forest, child)).max().unwrap_or(0)
}

/// The blocks from a loop's exit to the next header, if nothing branches on the way.
fn path_to_next(function: &Function, forest: &LoopForest, id: Loop) -> Option<Vec<Block>> {
    let [(_, mut block)] = forest.exits(id, function)[..] else { return None };
    let mut path = vec![block];
    while forest.headed_by(block).is_none() {
        let Terminator::Jump(edge) = &function[block].terminator else { return None };
        block = edge.target;
        path.push(block);
    }
    Some(path)
}

/// The function with a loop around the nests, if they can then be fused, and would gain from it.
fn adjoined(
    module: &Module,
    original: &Function,
    headers: &[Block],
    caches: CacheSizes,
) -> Option<Function> {
    let mut function = original.clone();
    add_preheaders(&mut function, &LoopForest::of(original));
    let once = wrap(&mut function, headers)?;
    let around = Surroundings::new(module, &function, Purpose::Speed);
    let mut plan = Plan::new(around.raise(around.induction.forest.headed_by(once)?).ok()?);
    reductions::recognize(&mut plan);
    for _ in 1..headers.len() {
        let first = plan.schedule.paths_within(&[0]).into_iter().next()?;
        let (second, shared) = fusion::partner(&plan, &first, caches)?;
        let is_light = |level| cost::loop_cycles(&plan.nest, level) < MOST_CYCLES_PER_BYTE * shared;
        (is_light(plan.schedule.at(&first)) && is_light(second)).then_some(())?;
        fusion::fuse(&mut plan, &first).ok()?;
    }
    Some(function)
}

/// Puts the nests into a loop that runs once, and returns its header.
fn wrap(function: &mut Function, headers: &[Block]) -> Option<Block> {
    let Induction { forest, graph, tree, .. } = Induction::new(function);
    let loops: Vec<_> = headers.iter().map(|&it| forest.headed_by(it)).collect::<Option<_>>()?;
    let (&last, earlier) = loops.split_last()?;
    let preheader = forest.preheader(loops[0], function, &graph)?;
    let mut inside: Vec<_> = loops.iter().flat_map(|&id| forest[id].blocks.clone()).collect();
    for &id in earlier {
        let mut path = path_to_next(function, &forest, id)?;
        path.iter().all(|&block| tree.dominates(forest[id].header, block)).then_some(())?;
        path.pop();
        inside.extend(path);
    }
    let [(from, to)] = forest.exits(last, function)[..] else { return None };
    let position = function[from].terminator.successors().position(|it| it == to)?;

    let outside: Vec<_> =
        function.layout.iter().copied().filter(|it| !inside.contains(it)).collect();
    let [header, body, latch, exit] =
        ["once", "once.body", "once.next", "once.end"].map(|stem| function.add_block(stem));
    let location = function[headers[0]].location;
    function[header].location = location;
    function[body].terminator = std::mem::take(&mut function[preheader].terminator);
    let leaving = &mut function[from].terminator.edges_mut()[position];
    let onward = std::mem::replace(leaving, Edge::new(latch, &[]));
    function[exit].terminator = Terminator::Jump(onward);
    let counter = function.add_parameter(header, Type::I32, Some("once"));
    let results = carry_out(function, &inside, &[&outside[..], &[exit]].concat(), header)?;

    let mut builder = Builder { function, block: preheader, location };
    let zero = |value| builder.function.constant(Constant::zero(builder.function.type_of(value)));
    let starts: Vec<_> = [counter].into_iter().chain(results.iter().copied()).map(zero).collect();
    builder.jump(header, &starts);
    builder.block = header;
    let one = builder.integer(Type::I32, 1);
    let is_first = builder.compare(SignedLess, counter, one);
    builder.branch(is_first, Edge::new(body, &[]), Edge::new(exit, &[]));
    builder.block = latch;
    let next = builder.binary(Add, counter, one);
    builder.jump(header, &[&[next], &results[..]].concat());
    function.normalize();
    add_preheaders(function, &LoopForest::of(function));
    Some(header)
}

/// The numbers that `outside` needs from `inside`. It reads them from new parameters of `header`.
fn carry_out(
    function: &mut Function,
    inside: &[Block],
    outside: &[Block],
    header: Block,
) -> Option<Vec<Value>> {
    let mut results: Vec<_> = outside.iter().flat_map(|&block| uses_in(function, block)).collect();
    let homes = function.defining_blocks();
    results.retain(|&value| homes[value].is_some_and(|home| inside.contains(&home)));
    results.sort();
    results.dedup();
    results.iter().all(|&value| function.type_of(value).scalar.is_element()).then_some(())?;
    let copies: Vec<_> = results.iter().map(|&it| copy_parameter(function, it, header)).collect();
    for &block in outside {
        replace_uses(function, block, |it| results.binary_search(&it).map_or(it, |at| copies[at]));
    }
    Some(results)
}
