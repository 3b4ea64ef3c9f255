//! Partial redundancy elimination by lazy code motion. See `pre.md`.
//!
//! Read more in Knoop, Rüthing and Steffen, "Lazy Code Motion" (1992), with the equations on
//! edges of Drechsler and Stadel (1993). [`LazyCodeMotion`](crate::analysis::dataflow::LazyCodeMotion)
//! has them for blocks and for variables, as textbooks do, and is the place to start.

mod candidates;

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::EntitySet;
use loupec_ir::{Block, ControlFlowGraph, Function, Value};

use self::candidates::{Candidates, translate};
use crate::analysis::dataflow::{Direction, Expressions, Meet, Problem, Solution};
use crate::edit::{Scope, Variables, each_function, split_edge};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "pre",
    summary: "Computes on the other paths what some have computed already, and reuses it after",
    explanation: include_str!("pre.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// Once `b + c` has moved, `(b + c) * d` can. This is how many such levels are followed.
const MOST_ROUNDS: usize = 3;

/// What must change. Each expression gets a variable, which its computations write.
#[derive(Default)]
struct Motion {
    /// The computations that read the variable instead.
    redundant: EntitySet<Value>,
    /// The expressions whose variables are live at the start of a block: the textbook's *used*.
    used: BTreeSet<(Block, usize)>,
    /// For an edge, as a block and a position, the expressions of its target to compute on it.
    insertions: BTreeMap<(Block, usize), Vec<usize>>,
}

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    (0..MOST_ROUNDS).take_while(|_| run_round(function, scope)).count() > 0
}

fn run_round(function: &mut Function, scope: &mut Scope) -> bool {
    let Some(candidates) = Candidates::find(function) else { return false };
    let expressions = &candidates.expressions;
    let postponing = postponing(function, expressions);
    let later = postponing.solve(function);

    // A computation is redundant if no insertion can be put off as far as its block.
    let mut motion = Motion::default();
    for &block in &function.layout {
        for &value in &function[block].instructions {
            if let Some(number) = expressions.numbers[value].filter(|&number| {
                expressions.upward[block][number] && !later.at_start[block][number]
            }) {
                scope.applied(function, value, |words| {
                    format!(
                        "`{}` is not computed again here: the paths that lacked it now compute it \
                         earlier",
                        words.expression(value)
                    )
                });
                motion.redundant.insert(value);
                motion.used.insert((block, number));
            }
        }
    }
    if motion.used.is_empty() {
        return false;
    }
    motion.find_insertions(function, expressions, &postponing, &later);
    motion.apply(function, &candidates);
    true
}

/// The problem of how far each computation can be put off from its earliest safe place. It starts
/// on the edges where it becomes anticipated without being available, and stops at a use.
fn postponing(function: &Function, expressions: &Expressions) -> Problem {
    let (available, anticipated) =
        (expressions.available().solve(function), expressions.anticipated().solve(function));
    let mut problem =
        Problem::new(Direction::Forward, Meet::Intersection, expressions.examples.len());
    problem.killed = expressions.upward.clone();
    problem.boundary = anticipated.at_start[function.entry()].clone();
    problem.translations = expressions.translations.clone();
    for &from in &function.layout {
        // It is not first needed on an edge if it could be computed before the block, or has been.
        let mut covered = anticipated.at_end[from].clone();
        covered.difference_with(&expressions.killed[from]);
        covered.union_with(&available.at_end[from]);
        for to in function[from].terminator.successors() {
            let mut earliest = anticipated.at_start[to].clone();
            earliest.difference_with(&expressions.translations.forward((from, to), &covered));
            problem.on_edges.insert((from, to), earliest);
        }
    }
    problem
}

impl Motion {
    /// Goes back from each redundant computation along every path, until it comes to another, or to
    /// the last edge that the expression can be put off to.
    fn find_insertions(
        &mut self,
        function: &Function,
        expressions: &Expressions,
        postponing: &Problem,
        later: &Solution,
    ) {
        let graph = &ControlFlowGraph::new(function);
        let mut pending: Vec<_> = self.used.iter().copied().collect();
        while let Some((to, number)) = pending.pop() {
            for (from, position) in edges_into(function, graph, to) {
                let is_latest =
                    |before| postponing.on_edges[&(from, to)][number] || later.at_end[from][before];
                match expressions.translations.before((from, to), number) {
                    Some(before) if !is_latest(before) => {
                        if !expressions.downward[from][before] && self.used.insert((from, before)) {
                            pending.push((from, before));
                        }
                    }
                    _ => self.insertions.entry((from, position)).or_default().push(number),
                }
            }
        }
    }

    fn apply(self, function: &mut Function, candidates: &Candidates) {
        let Candidates { expressions, instructions } = candidates;
        let type_of =
            |function: &Function, number: usize| function[expressions.examples[number]].ty;
        let mut variables = Variables::default();
        let declared: Vec<_> = (0..instructions.len())
            .map(|number| variables.declare(type_of(function, number), None))
            .collect();

        // An expression of a block's parameters becomes one more of them.
        let mut merged = self.used.clone();
        merged.retain(|&(block, number)| {
            instructions[number].operands.iter().any(|it| function[block].parameters.contains(it))
        });
        for &(block, number) in &merged {
            let parameter = function.add_parameter(block, type_of(function, number), None);
            variables.write(block, declared[number], parameter);
        }

        for block in function.layout.clone() {
            for &value in &function[block].instructions {
                match expressions.numbers[value] {
                    Some(number) if self.redundant.contains(value) => {
                        variables.read_as(block, declared[number], value)
                    }
                    Some(number) => variables.write(block, declared[number], value),
                    None => {}
                }
            }
            function[block].instructions.retain(|&value| !self.redundant.contains(value));
        }

        for from in function.layout.clone() {
            let edges = function[from].terminator.edges().to_vec();
            for (position, edge) in edges.iter().enumerate() {
                let inserted =
                    self.insertions.get(&(from, position)).map_or(&[][..], Vec::as_slice);
                let (block, position) = match inserted.is_empty() || edges.len() == 1 {
                    true => (from, position),
                    false => (split_edge(function, from, position, "edge"), 0),
                };
                let mut copies = BTreeMap::new();
                for &number in inserted {
                    let instruction = translate(function, &instructions[number], edge);
                    let example = &function[expressions.examples[number]];
                    let copy = function.add_instruction(instruction, example.ty, example.location);
                    function[block].instructions.push(copy);
                    copies.insert(number, copy);
                }
                for &(to, number) in merged.range((edge.target, 0)..(edge.target, usize::MAX)) {
                    let argument = copies.remove(&number).unwrap_or_else(|| {
                        let before = expressions.translations.before((from, to), number);
                        let before = before.expect("what has no translation is inserted");
                        variables.read(function, block, declared[before])
                    });
                    function[block].terminator.edges_mut()[position].arguments.push(argument);
                }
                for (number, copy) in copies {
                    variables.write(block, declared[number], copy);
                }
            }
        }
        function.normalize();
        variables.finish(function);
    }
}

/// The edges that lead to `to`, each as a block and a position.
fn edges_into<'a>(
    function: &'a Function,
    graph: &'a ControlFlowGraph,
    to: Block,
) -> impl Iterator<Item = (Block, usize)> + 'a {
    graph.predecessors(to).iter().flat_map(move |&from| {
        let targets = function[from].terminator.successors().enumerate();
        targets.filter(move |&(_, target)| target == to).map(move |(position, _)| (from, position))
    })
}
