//! Each analysis against its definition, on random control-flow graphs.

mod motion;
mod tables;

use std::collections::BTreeSet;

use fastrand::Rng;
use loupec_ir::{
    Block, Builder, ControlFlowGraph, DominatorTree, Edge, Function, Module, Opcode, Scalar,
    Terminator, Type, Value,
};
use loupec_passes::analysis::dataflow::{Expressions, liveness, reaching_definitions};
use loupec_passes::analysis::{Aliases, CallGraph, Effects, Frontiers, LoopForest, PostDominators};

/// `target = left + right`, on numbered variables.
#[derive(Clone, Copy)]
struct Statement {
    target: usize,
    operands: [usize; 2],
    sum: Value,
    store: Value,
}

/// A function with any graph, irreducible ones and endless loops included.
struct Sample {
    function: Function,
    statements: Vec<(Block, Statement)>,
}

impl Sample {
    fn new(random: &mut Rng) -> Self {
        let mut function = Function::new("f", Type::VOID);
        let entry = function.entry();
        let condition = function.add_parameter(entry, Type::BOOL, None);
        let variables = ["a", "b", "c"].map(|name| function.add_slot(name, Scalar::I32, 1));
        let others: Vec<_> =
            (0..random.usize(1..10)).map(|_| function.add_block("block")).collect();
        let mut statements = Vec::new();
        for block in function.layout.clone() {
            let mut builder = Builder::new(&mut function, block);
            for _ in 0..random.usize(0..3) {
                let [target, mut operands @ ..] = [(); 3].map(|()| random.usize(0..3));
                operands.sort_unstable();
                let [left, right] = operands.map(|it| builder.load(Type::I32, &[variables[it]]));
                let sum = builder.binary(Opcode::Add, left, right);
                let store = builder.store(sum, &[variables[target]]);
                statements.push((block, Statement { target, operands, sum, store }));
            }
            let [first, second] =
                [(); 2].map(|()| Edge::new(others[random.usize(..others.len())], &[]));
            match random.usize(0..6) {
                0 => builder.terminate(Terminator::Return(None)),
                1 | 2 => builder.terminate(Terminator::Jump(first)),
                _ => builder.branch(condition, first, second),
            }
        }
        function.normalize();
        statements.retain(|(block, _)| function.layout.contains(block));
        Self { function, statements }
    }

    fn successors(&self, block: Block) -> Vec<Block> {
        self.function[block].terminator.successors().collect()
    }

    fn predecessors(&self, block: Block) -> Vec<Block> {
        self.blocks().filter(|&from| self.successors(from).contains(&block)).collect()
    }

    fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        self.function.layout.iter().copied()
    }

    fn code(&self, block: Block) -> impl DoubleEndedIterator<Item = Statement> + '_ {
        self.statements
            .iter()
            .filter(move |(home, _)| *home == block)
            .map(|&(_, statement)| statement)
    }

    /// Whether a path leads from one of `starts` to a goal, without entering `avoided`.
    fn has_path(
        &self,
        starts: &[Block],
        avoided: Option<Block>,
        is_goal: impl Fn(Block) -> bool,
    ) -> bool {
        let verdict = |block| {
            if Some(block) == avoided { Some(false) } else { is_goal(block).then_some(true) }
        };
        search(starts, |block| self.successors(block), verdict)
    }

    fn dominates(&self, dominator: Block, block: Block) -> bool {
        !self.has_path(&[self.function.entry()], Some(dominator), |at| at == block)
    }

    /// Whether no cycle is left when the back edges are taken away.
    fn is_reducible(&self) -> bool {
        let onward = |at| -> Vec<_> {
            self.successors(at).into_iter().filter(|&to| !self.dominates(to, at)).collect()
        };
        !self
            .blocks()
            .any(|block| search(&onward(block), onward, |at| (at == block).then_some(true)))
    }

    fn post_dominates(&self, dominator: Block, block: Block) -> bool {
        let can_exit =
            |avoided| self.has_path(&[block], avoided, |at| self.successors(at).is_empty());
        can_exit(None) && !can_exit(Some(dominator))
    }
}

/// Whether some path from `starts` meets a true verdict before a false one.
fn search<T: Copy + Ord>(
    starts: &[T],
    next: impl Fn(T) -> Vec<T>,
    verdict: impl Fn(T) -> Option<bool>,
) -> bool {
    let (mut pending, mut seen) = (starts.to_vec(), BTreeSet::new());
    while let Some(at) = pending.pop() {
        match verdict(at) {
            Some(true) => return true,
            None if seen.insert(at) => pending.extend(next(at)),
            _ => {}
        }
    }
    false
}

fn samples() -> impl Iterator<Item = Sample> {
    (0..400).map(|seed| Sample::new(&mut Rng::with_seed(seed)))
}

#[test]
fn dominance_in_both_directions_frontiers_and_control_dependence() {
    for sample in samples() {
        let (function, graph) = (&sample.function, ControlFlowGraph::new(&sample.function));
        let (tree, after) =
            (DominatorTree::new(function, &graph), PostDominators::new(function, &graph));
        let (frontiers, control) =
            (Frontiers::new(function, &graph, &tree), after.control_dependences(function));
        for (a, b) in sample.blocks().flat_map(|a| sample.blocks().map(move |b| (a, b))) {
            assert_eq!(tree.dominates(a, b), sample.dominates(a, b));
            assert_eq!(after.chain(b).any(|it| it == a), sample.post_dominates(a, b));
            let reaches_border =
                sample.predecessors(b).iter().any(|&from| sample.dominates(a, from));
            assert_eq!(
                frontiers.of(a).contains(&b),
                reaches_border && (a == b || !sample.dominates(a, b))
            );
            for (position, target) in sample.successors(a).into_iter().enumerate() {
                let decides =
                    sample.post_dominates(b, target) && (a == b || !sample.post_dominates(b, a));
                assert_eq!(control[b].contains(&(a, position)), decides);
            }
        }
    }
}

#[test]
fn natural_loops() {
    for sample in samples() {
        let forest = LoopForest::of(&sample.function);
        for (header, block) in sample.blocks().flat_map(|a| sample.blocks().map(move |b| (a, b))) {
            let is_latch =
                |at| sample.successors(at).contains(&header) && sample.dominates(header, at);
            let is_inside = if block == header {
                sample.blocks().any(is_latch)
            } else {
                sample.has_path(&[block], Some(header), is_latch)
            };
            assert_eq!(
                forest.headed_by(header).is_some_and(|id| forest.contains(id, block)),
                is_inside
            );
        }
    }
}

#[test]
fn liveness_and_reaching_definitions() {
    for sample in samples() {
        let (function, effects) = (&sample.function, Effects::default());
        let (variables, live) = liveness(function);
        let (stores, reaching) = reaching_definitions(function, Aliases::new(function, &effects));
        let (live, reaching) = (live.solve(function), reaching.solve(function));
        for block in sample.blocks() {
            for (variable, slot) in function.slots.iter().enumerate() {
                let reads = |it: Statement| it.operands.contains(&variable);
                let first_access =
                    |at| sample.code(at).find(|&it| reads(it) || it.target == variable).map(reads);
                let number = variables.iter().position(|it| it == slot).unwrap();
                assert_eq!(
                    live.at_start[block][number],
                    search(&[block], |at| sample.successors(at), first_access)
                );
            }
            for (_, statement) in &sample.statements {
                let last_write = |at| {
                    sample
                        .code(at)
                        .rfind(|it| it.target == statement.target)
                        .map(|it| it.store == statement.store)
                };
                let number = stores.iter().position(|&it| it == statement.store).unwrap();
                assert_eq!(
                    reaching.at_end[block][number],
                    search(&[block], |at| sample.predecessors(at), last_write)
                );
            }
        }
    }
}

#[test]
fn available_and_anticipated_expressions() {
    for sample in samples() {
        let (function, effects) = (&sample.function, Effects::default());
        let expressions =
            Expressions::new(function, Some(Aliases::new(function, &effects)), |_| true);
        let (available, anticipated) =
            (expressions.available().solve(function), expressions.anticipated().solve(function));
        for (block, (_, statement)) in
            sample.blocks().flat_map(|block| sample.statements.iter().map(move |it| (block, it)))
        {
            let number = expressions.numbers[statement.sum].unwrap();
            let computes = |it: Statement| it.operands == statement.operands;
            let kills = |it: Statement| statement.operands.contains(&it.target);
            // Each searches for a path that refutes the fact.
            let is_lost = |at| {
                let last = sample.code(at).rfind(|&it| computes(it) || kills(it));
                last.map(kills).or((at == function.entry()).then_some(true))
            };
            assert_eq!(
                available.at_end[block][number],
                !search(&[block], |at| sample.predecessors(at), is_lost)
            );
            let is_skipped = |at| {
                let first = sample.code(at).find(|&it| computes(it) || kills(it));
                first.map(|it| !computes(it)).or(sample.successors(at).is_empty().then_some(true))
            };
            assert_eq!(
                anticipated.at_start[block][number],
                !search(&[block], |at| sample.successors(at), is_skipped)
            );
        }
    }
}

#[test]
fn components_of_the_call_graph() {
    for mut random in (0..400).map(Rng::with_seed) {
        let mut module = Module::default();
        let ids: Vec<_> = (0..8)
            .map(|number| module.functions.push(Function::new(format!("f{number}"), Type::VOID)))
            .collect();
        let calls: Vec<_> =
            (0..random.usize(0..14)).map(|_| [(); 2].map(|()| ids[random.usize(0..8)])).collect();
        for &[caller, callee] in &calls {
            let entry = module.functions[caller].entry();
            Builder::new(&mut module.functions[caller], entry).effect(Opcode::Call(callee), &[]);
        }
        let callees =
            |id| calls.iter().filter(|call| call[0] == id).map(|call| call[1]).collect::<Vec<_>>();
        let reaches = |from, to| search(&callees(from), callees, |at| (at == to).then_some(true));
        let graph = CallGraph::new(&module);
        let position = |id| graph.components().iter().position(|members| members.contains(&id));
        for (a, b) in ids.iter().flat_map(|&a| ids.iter().map(move |&b| (a, b))) {
            assert_eq!(graph.are_in_one_component(a, b), a == b || reaches(a, b) && reaches(b, a));
            assert_eq!(graph.is_recursive(a), reaches(a, a));
            assert!(!reaches(a, b) || position(b) <= position(a));
        }
    }
}
