//! Lazy code motion as Aho, Lam, Sethi and Ullman give it ("Compilers", second edition, section 9.5).
//!
//! An expression could be computed as early as it is *anticipated*, and that would remove all the
//! redundancy that can be removed. But its value would wait in a register. So the computation is
//! *postponed* as far as it can be without losing any of the gain, and gets a temporary only if the
//! value is *used* again.
//!
//! These equations put code at the starts of blocks. The pass `pre` has the same ones for edges,
//! which spares it the blocks that are added here.

use cranelift_entity::SecondaryMap;
use loupec_ir::{Block, ControlFlowGraph, Edge, Function, Opcode, Shape, Terminator, Value};

use super::expressions::ExpressionNumbers;
use super::{BitSet, Direction, Expressions, Meet, Problem};
use crate::analysis::Aliases;
use crate::edit::split_edge;

type Sets = SecondaryMap<Block, BitSet>;

/// The book's four problems for one function, and the sets that lead from each to the next.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LazyCodeMotion {
    /// The function, with a block that starts wherever code might have to go.
    pub graph: Function,
    /// Its expressions. The book's `e_use` is their `upward`, and its `e_kill` their `killed`.
    pub expressions: Expressions,
    /// What every path from the start of each block computes before it kills it.
    pub anticipated: Sets,
    /// What would be available, if each expression were computed wherever it is anticipated.
    pub available: Problem,
    /// What is anticipated at the start of each block, and would not be available there.
    pub earliest: Sets,
    /// What has an earliest block on every path to a point, and no use since.
    pub postponable: Problem,
    /// What can be put off until each block, and no further.
    pub latest: Sets,
    /// What some path from a point uses, before it comes to a latest block.
    pub used: Problem,
}

impl LazyCodeMotion {
    /// Analyses a normalized function.
    pub fn new(function: &Function, aliases: Aliases) -> Self {
        let (graph, expressions) = prepare(function, aliases);
        let (uses, size) = (&expressions.upward, expressions.examples.len());
        let problem = |direction, meet, generated, killed| Problem {
            generated,
            killed,
            ..Problem::new(direction, meet, size)
        };
        let each = |set: &dyn Fn(Block) -> BitSet| -> Sets {
            graph.layout.iter().map(|&block| (block, set(block))).collect()
        };

        let anticipated = expressions.anticipated().solve(&graph).at_start;

        // out = (anticipated ∪ in) − kill
        let placed = each(&|block| minus(&anticipated[block], &expressions.killed[block]));
        let available =
            problem(Direction::Forward, Meet::Intersection, placed, expressions.killed.clone());
        let is_available = available.solve(&graph).at_start;
        let earliest = each(&|block| minus(&anticipated[block], &is_available[block]));

        // out = (earliest ∪ in) − use
        let unused = each(&|block| minus(&earliest[block], &uses[block]));
        let postponable = problem(Direction::Forward, Meet::Intersection, unused, uses.clone());
        let is_postponable = postponable.solve(&graph).at_start;
        let possible = each(&|block| &earliest[block] | &is_postponable[block]);
        // It goes no further if the block uses it, or if some successor cannot take it.
        let latest = each(&|block| {
            let mut latest = &possible[block] & &uses[block];
            for successor in graph[block].terminator.successors() {
                latest.extend(possible[block].difference(&possible[successor]));
            }
            latest
        });

        // in = (use ∪ out) − latest
        let served = each(&|block| minus(&uses[block], &latest[block]));
        let used = problem(Direction::Backward, Meet::Union, served, latest.clone());

        Self { graph, expressions, anticipated, available, earliest, postponable, latest, used }
    }

    /// The expressions that get a temporary at the start of `block`, and those that read one in it.
    /// `used` is the solution of that problem at the block's end.
    pub fn changes(&self, block: Block, used: &BitSet) -> [BitSet; 2] {
        let isolated = minus(&self.latest[block], used);
        [&self.latest[block] & used, minus(&self.expressions.upward[block], &isolated)]
    }
}

fn minus(set: &BitSet, other: &BitSet) -> BitSet {
    let mut rest = set.clone();
    rest.difference_with(other);
    rest
}

/// The graph that the equations need, and its expressions.
fn prepare(function: &Function, aliases: Aliases) -> (Function, Expressions) {
    let mut numbers = ExpressionNumbers::new(function, Some(aliases), |_| true);
    // Neither of these could move for the better, so they would only cut blocks up.
    let is_conversion = |value| function.opcode(value).map(Opcode::shape) == Some(Shape::Convert);
    let alone = numbers.computed_once_from_temporaries(function);
    numbers.retain(|value, number| !is_conversion(value) && !alone[number]);

    let mut graph = function.clone();
    add_blocks_on_edges(&mut graph);
    for &block in &function.layout {
        cut(&mut graph, block, &numbers);
    }
    graph.normalize();
    let expressions = numbers.in_blocks_of(&graph);
    (graph, expressions)
}

/// Gives each edge into a join an empty block, unless it comes from one.
fn add_blocks_on_edges(function: &mut Function) {
    let graph = ControlFlowGraph::new(function);
    for from in function.layout.clone() {
        let targets: Vec<_> = function[from].terminator.successors().collect();
        let is_empty =
            function[from].instructions.is_empty() && function[from].parameters.is_empty();
        for (position, &to) in targets.iter().enumerate() {
            if graph.predecessors(to).len() > 1 && !(is_empty && targets.len() == 1) {
                let label = format!("({} -> {})", function[from].name(), function[to].name());
                split_edge(function, from, position, &label);
            }
        }
    }
}

/// Cuts a block into pieces, none of which computes an expression after it has killed it. The book
/// has a block for each statement, and gets the same answers.
fn cut(function: &mut Function, block: Block, numbers: &ExpressionNumbers) {
    let instructions = std::mem::take(&mut function[block].instructions);
    let mut killed = BitSet::with_capacity(numbers.count());
    killed.extend(function[block].parameters.iter().flat_map(|&value| numbers.killed_by(value)));
    let (mut piece, mut pieces, mut since_kill) = (block, 1, Vec::<Value>::new());
    for value in instructions {
        if numbers.of(value).is_some_and(|number| killed[number]) {
            pieces += 1;
            let next = function.add_block(&format!("{}/{pieces}", function[block].name()));
            let jump = Terminator::Jump(Edge::new(next, &[]));
            function[next].terminator = std::mem::replace(&mut function[piece].terminator, jump);
            piece = next;
            killed.clear();
        }
        since_kill.push(value);
        for number in numbers.killed_by(value) {
            killed.insert(number);
            function[piece].instructions.append(&mut since_kill);
        }
    }
    function[piece].instructions.append(&mut since_kill);
}
