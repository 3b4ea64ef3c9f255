//! Partial redundancy elimination by lazy code motion. See `pre.md`.
//!
//! Read more in Knoop, Rüthing and Steffen, "Lazy Code Motion" (1992), with the equations on
//! edges of Drechsler and Stadel (1993).

use cranelift_entity::EntitySet;
use loupec_ir::{Block, Builder, ControlFlowGraph, DominatorTree, Function, Opcode, Shape, Value};
use rustc_hash::FxHashMap;

use super::cse::expression_key;
use crate::analysis::dataflow::{BitSet, Direction, Expressions, Meet, Problem, Solution};
use crate::edit::{Scope, Variables, each_function, split_edge};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "pre",
    summary: "Computes on the other paths what some have computed already, and reuses it after",
    explanation: include_str!("pre.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// The most expressions that are moved in one function. The bound keeps the pass linear.
const MOST_EXPRESSIONS: usize = 256;

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    let repeated = repeated_instructions(function);
    if repeated.is_empty() {
        return false;
    }
    let expressions = Expressions::new(function, None, |value| repeated.contains(value));
    let postponing = postponing(function, &expressions);
    let later = postponing.solve(function);

    // A computation is redundant if no insertion can be put off as far as its block.
    let mut redundant = EntitySet::new();
    let mut moved = BitSet::with_capacity(expressions.examples.len());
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
                redundant.insert(value);
                moved.insert(number);
            }
        }
    }
    if redundant.is_empty() {
        return false;
    }
    let insertions = insertions(function, &expressions, &postponing, &later, &moved);
    move_code(function, &expressions, &redundant, insertions);
    true
}

/// The instructions that compute something which another does too, and that is worth a register.
fn repeated_instructions(function: &Function) -> EntitySet<Value> {
    let is_worthwhile = |&value: &Value| match function.operation(value) {
        // These fold into the branch or the address that uses them.
        Some((Opcode::Add, &[_, y])) if function.as_constant(y).is_some() => false,
        Some((opcode, _)) => {
            matches!(opcode.shape(), Shape::Unary | Shape::Binary | Shape::Ternary)
                && function.is_speculatable(value)
        }
        None => false,
    };
    let (mut first_of, mut repeated, mut count) = (FxHashMap::default(), EntitySet::new(), 0);
    for value in function.instructions().filter(is_worthwhile) {
        let first = *first_of.entry(expression_key(function, value)).or_insert(value);
        if first != value && (repeated.contains(first) || count < MOST_EXPRESSIONS) {
            count += usize::from(repeated.insert(first));
            repeated.insert(value);
        }
    }
    repeated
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
    for &from in &function.layout {
        let mut could_be_earlier = anticipated.at_end[from].clone();
        could_be_earlier.difference_with(&expressions.killed[from]);
        for to in function[from].terminator.successors() {
            let mut earliest = anticipated.at_start[to].clone();
            earliest.difference_with(&available.at_end[from]);
            earliest.difference_with(&could_be_earlier);
            problem.on_edges.insert((from, to), earliest);
        }
    }
    problem
}

/// The edges, each as a block and a position, past which some expressions cannot be put off.
fn insertions(
    function: &Function,
    expressions: &Expressions,
    postponing: &Problem,
    later: &Solution,
    moved: &BitSet,
) -> Vec<(Block, usize, Vec<usize>)> {
    let (homes, tree) = (
        function.defining_blocks(),
        DominatorTree::new(function, &ControlFlowGraph::new(function)),
    );
    let mut insertions = Vec::new();
    for &from in &function.layout {
        // A loop that never ends anticipates everything, even before the operands exist.
        let has_operands = |&number: &usize| {
            let mut operands = function.operands(expressions.examples[number]).iter();
            operands.all(|&operand| homes[operand].is_none_or(|home| tree.dominates(home, from)))
        };
        for (position, to) in function[from].terminator.successors().enumerate() {
            let mut wanted = &postponing.on_edges[&(from, to)] | &later.at_end[from];
            wanted.difference_with(&later.at_start[to]);
            let numbers: Vec<_> = wanted.intersection(moved).filter(has_operands).collect();
            insertions.extend((!numbers.is_empty()).then_some((from, position, numbers)));
        }
    }
    insertions
}

/// Gives each expression a variable, which its computations write and its redundant ones read.
fn move_code(
    function: &mut Function,
    expressions: &Expressions,
    redundant: &EntitySet<Value>,
    insertions: Vec<(Block, usize, Vec<usize>)>,
) {
    let mut variables = Variables::default();
    let declared: Vec<_> = expressions
        .examples
        .iter()
        .map(|&example| variables.declare(function.type_of(example), None))
        .collect();
    for block in function.layout.clone() {
        for &value in &function[block].instructions {
            match expressions.numbers[value] {
                Some(number) if redundant.contains(value) => {
                    variables.read_as(block, declared[number], value)
                }
                Some(number) => variables.write(block, declared[number], value),
                None => {}
            }
        }
        function[block].instructions.retain(|&value| !redundant.contains(value));
    }
    for (from, position, numbers) in insertions {
        let is_only_edge = function[from].terminator.edges().len() == 1;
        let block = if is_only_edge { from } else { split_edge(function, from, position, "edge") };
        for number in numbers {
            let example = expressions.examples[number];
            let model =
                function.instruction(example).expect("an example is an instruction").clone();
            let mut builder = Builder { location: function[example].location, function, block };
            let copy = builder.instruction(
                model.opcode,
                builder.function.type_of(example),
                &model.operands,
            );
            variables.write(block, declared[number], copy);
        }
    }
    function.normalize();
    variables.finish(function);
}
