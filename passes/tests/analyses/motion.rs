//! Lazy code motion: the textbook's sets against their definitions, and the pass against those sets.

use cranelift_entity::SecondaryMap;
use fastrand::Rng;
use loupec_ir::{
    Block, Builder, Function, Module, Opcode, Terminator, Type, Value, verify_any_graph,
};
use loupec_passes::analysis::dataflow::LazyCodeMotion;
use loupec_passes::analysis::{Aliases, Effects};
use loupec_passes::{Context, Options, Pass};

use crate::{Sample, Statement, samples, search};

/// The analysis, and the sample with the blocks that it has added.
fn analyze(sample: &Sample) -> (LazyCodeMotion, Sample) {
    let motion =
        LazyCodeMotion::new(&sample.function, Aliases::new(&sample.function, &Effects::default()));
    let homes = motion.graph.defining_blocks();
    let statements =
        sample.statements.iter().map(|&(_, it)| (homes[it.sum].unwrap(), it)).collect();
    let sample = Sample { function: motion.graph.clone(), statements };
    (motion, sample)
}

#[test]
fn earliest_postponable_latest_and_used() {
    for (motion, sample) in samples().map(|sample| analyze(&sample)) {
        let (graph, entry) = (&motion.graph, motion.graph.entry());
        let (postponable, used) = (motion.postponable.solve(graph), motion.used.solve(graph));
        let (forward, backward) = (|at| sample.successors(at), |at| sample.predecessors(at));
        for (_, statement) in &sample.statements {
            let uses = |at| sample.code(at).any(|it| it.operands == statement.operands);
            let kills = |at| sample.code(at).any(|it| statement.operands.contains(&it.target));
            let is_anticipated = |block| {
                let is_end = |at| kills(at) || forward(at).is_empty();
                !search(&[block], forward, |at| (uses(at) || is_end(at)).then(|| !uses(at)))
            };
            // Whether every path to `block` has passed a source, and nothing that spoils it since.
            let always_follows =
                |block, is_source: &dyn Fn(_) -> bool, spoils: &dyn Fn(_) -> bool| {
                    let refutes = |at| match at {
                        _ if spoils(at) => Some(true),
                        _ if is_source(at) => Some(false),
                        _ => (at == entry).then_some(true),
                    };
                    block != entry && !search(&backward(block), backward, refutes)
                };
            let table = |holds: &dyn Fn(Block) -> bool| -> SecondaryMap<Block, bool> {
                sample.blocks().map(|block| (block, holds(block))).collect()
            };
            let anticipated = table(&is_anticipated);
            let earliest =
                table(&|at| anticipated[at] && !always_follows(at, &|it| anticipated[it], &kills));
            let can_wait = table(&|at| always_follows(at, &|it| earliest[it], &uses));
            let can_go = |at| earliest[at] || can_wait[at];
            let latest =
                table(&|at| can_go(at) && (uses(at) || !forward(at).into_iter().all(can_go)));
            let is_needed = |at| (latest[at] || uses(at)).then(|| !latest[at]);

            let number = motion.expressions.numbers[statement.sum].unwrap();
            for block in sample.blocks() {
                assert_eq!(motion.earliest[block][number], earliest[block]);
                assert_eq!(postponable.at_start[block][number], can_wait[block]);
                assert_eq!(motion.latest[block][number], latest[block]);
                assert_eq!(used.at_end[block][number], search(&forward(block), forward, is_needed));
            }
        }
    }
}

/// One way through a function, whose branches go by a seed and not by their conditions.
#[derive(Default)]
struct Trace {
    blocks: Vec<Block>,
    output: Vec<u64>,
    additions: usize,
}

impl Trace {
    /// The way for `seed`, unless it is too long.
    fn new(function: &Function, seed: u64) -> Option<Self> {
        let (mut random, mut trace) = (Rng::with_seed(seed), Self::default());
        let (mut values, mut block) = (SecondaryMap::<Value, u64>::new(), function.entry());
        while trace.blocks.len() < 100 {
            trace.blocks.push(block);
            for &value in &function[block].instructions {
                match function.operation(value).unwrap() {
                    (Opcode::GetCharacter, _) => values[value] = random.u64(..),
                    (Opcode::PutCharacter, &[x]) => trace.output.push(values[x]),
                    (Opcode::Load, &[slot]) => values[value] = values[slot],
                    (Opcode::Store, &[x, slot]) => values[slot] = values[x],
                    (Opcode::Add, &[x, y]) => {
                        values[value] = values[x].wrapping_add(values[y]);
                        trace.additions += 1;
                    }
                    other => unreachable!("{other:?}"),
                }
            }
            let edge = match &function[block].terminator {
                Terminator::Jump(edge) => edge,
                Terminator::Branch { edges, .. } => &edges[random.usize(..2)],
                _ => return Some(trace),
            };
            block = edge.target;
            let arguments: Vec<_> = edge.arguments.iter().map(|&it| values[it]).collect();
            function[block].parameters.iter().zip(arguments).for_each(|(&it, x)| values[it] = x);
        }
        None
    }
}

/// The sample's function, made to read its variables at the start and to print each sum.
fn observed(sample: &Sample) -> Function {
    let mut function = sample.function.clone();
    let entry = function.entry();
    let code = std::mem::take(&mut function[entry].instructions);
    for slot in function.slots.clone() {
        let mut builder = Builder::new(&mut function, entry);
        let input = builder.instruction(Opcode::GetCharacter, Type::I32, &[]);
        builder.store(input, &[slot]);
    }
    function[entry].instructions.extend(code);
    for &(block, Statement { sum, .. }) in &sample.statements {
        Builder::new(&mut function, block).instruction(Opcode::PutCharacter, Type::I32, &[sum]);
    }
    function
}

fn optimized(function: &Function) -> Module {
    let mut module = Module::default();
    module.functions.push(function.clone());
    for name in ["ssa", "lvn", "pre"] {
        Pass::named(name).unwrap().run(&mut module, &mut Context::new(Options::default()));
    }
    module
}

/// Some ways through a function, each with the same way through its optimized form.
fn traces(function: &Function, optimized: &Module) -> Vec<(Trace, Trace)> {
    let optimized = optimized.functions.values().next().unwrap();
    (0..8).filter_map(|seed| Trace::new(function, seed).zip(Trace::new(optimized, seed))).collect()
}

#[test]
fn the_pass_keeps_each_result_and_makes_no_path_longer() {
    for function in samples().map(|sample| observed(&sample)) {
        let module = optimized(&function);
        verify_any_graph(&module).unwrap();
        for (before, after) in traces(&function, &module) {
            assert_eq!(after.output, before.output);
            assert!(after.additions <= before.additions);
        }
    }
}

#[test]
fn the_pass_saves_on_each_path_what_the_textbook_does() {
    let mut shorter_paths = 0;
    for (motion, sample) in samples().filter(Sample::is_reducible).map(|sample| analyze(&sample)) {
        let used = motion.used.solve(&motion.graph);
        let cost = |block: Block| {
            let [inserted, replaced] = motion.changes(block, &used.at_end[block]);
            let stays = |it: &Statement| !replaced[motion.expressions.numbers[it.sum].unwrap()];
            inserted.count_ones(..) + sample.code(block).filter(stays).count()
        };
        let function = observed(&sample);
        for (before, after) in traces(&function, &optimized(&function)) {
            let by_the_book: usize = before.blocks.iter().map(|&block| cost(block)).sum();
            assert!(after.additions <= by_the_book && by_the_book <= before.additions);
            shorter_paths += usize::from(by_the_book < before.additions);
        }
    }
    assert!(shorter_paths > 100, "{shorter_paths}");
}
