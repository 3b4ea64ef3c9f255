//! The tables about control flow and calls.

use loupec_ir::{Block, ControlFlowGraph, DominatorTree, Function};
use rustc_hash::FxHashSet;

use super::{Appendix, Cell, Naming, Subject, Table};
use crate::analysis::dataflow::{Direction, Meet, Problem};
use crate::analysis::{Footprint, Frontiers, LoopForest, PostDominators};

/// The steps are those of the textbook's algorithm: a block's dominators are itself, and those that
/// all of its predecessors have. A [`DominatorTree`] has the same answer, sooner.
pub(super) fn dominators(subject: &Subject) -> Table {
    let layout = &subject.function.layout;
    if !subject.wants_steps {
        let tree = DominatorTree::new(subject.function, &ControlFlowGraph::new(subject.function));
        return dominator_table(subject, |block| {
            let chain: Vec<_> = std::iter::successors(Some(block), |&at| tree.parent(at)).collect();
            chain.into_iter().rev().collect()
        });
    }
    let mut problem = Problem::new(Direction::Forward, Meet::Intersection, layout.len());
    for (position, &block) in layout.iter().enumerate() {
        problem.generated[block].insert(position);
    }
    subject.in_rounds(&problem, |solution| {
        dominator_table(subject, |block| {
            solution.at_end[block].ones().map(|at| layout[at]).collect()
        })
    })
}

/// `dominators` lists those of a block from the entry down to the block itself.
fn dominator_table(subject: &Subject, dominators: impl Fn(Block) -> Vec<Block>) -> Table {
    subject.by_block(&["block", "immediate", "dominators"], |block| {
        let chain = dominators(block);
        [subject.block(chain.iter().copied().nth_back(1)), subject.blocks(chain)]
    })
}

pub(super) fn post_dominators(subject: &Subject) -> Table {
    let tree = PostDominators::new(subject.function, &ControlFlowGraph::new(subject.function));
    subject.by_block(&["block", "immediate", "postdominators"], |block| {
        [subject.block(tree.parent(block)), subject.blocks(tree.chain(block))]
    })
}

pub(super) fn frontiers(subject: &Subject) -> Table {
    let graph = ControlFlowGraph::new(subject.function);
    let frontiers =
        Frontiers::new(subject.function, &graph, &DominatorTree::new(subject.function, &graph));
    subject.by_block(&["block", "frontier"], |block| {
        [subject.blocks(frontiers.of(block).iter().copied())]
    })
}

pub(super) fn dependences(subject: &Subject) -> Table {
    let function = subject.function;
    let dependences = PostDominators::new(function, &ControlFlowGraph::new(function))
        .control_dependences(function);
    subject.by_block(&["block", "depends on"], |block| {
        let edges = dependences[block]
            .iter()
            .map(|&(from, position)| format!("{} ({})", subject.label(from), position == 0));
        [Cell::Set(edges.collect())]
    })
}

pub(super) fn loops(subject: &Subject) -> Table {
    let (function, forest) = (subject.function, LoopForest::of(subject.function));
    let row = |id| {
        let data = &forest[id];
        let mut exits: Vec<_> = forest.exits(id, function).into_iter().map(|(_, to)| to).collect();
        exits.sort_unstable();
        exits.dedup();
        let place = function[data.header].location;
        let has_line = place.is_known() || subject.naming == Naming::Exact;
        vec![
            subject.block(data.header),
            if has_line { Cell::Number(place.line.into()) } else { Cell::Nothing },
            Cell::Number(data.depth as i64),
            subject.block(data.parent.map(|parent| forest[parent].header)),
            subject.blocks(data.latches.iter().copied()),
            subject.blocks(exits),
            subject.blocks(data.blocks.iter().copied()),
        ]
    };
    let columns = &["header", "line", "depth", "parent", "latches", "exits", "blocks"];
    let appendix = irreducible_cycles(subject);
    let note = "The graph is irreducible. Each edge below closes a cycle with several entries, which is \
                no natural loop.";
    let table = Table::new(columns, forest.loops().map(row).collect());
    Table { note: appendix.is_some().then_some(note), appendix, ..table }
}

/// Each edge that makes the graph irreducible, with its cycles and the ways into them.
fn irreducible_cycles(subject: &Subject) -> Option<Appendix> {
    let (function, graph) = (subject.function, ControlFlowGraph::new(subject.function));
    let tree = DominatorTree::new(function, &graph);
    let row = |(from, to): (Block, Block)| {
        let blocks = cycles_through(function, &graph, to);
        let is_entry =
            |&block: &Block| graph.predecessors(block).iter().any(|it| !blocks.contains(it));
        let entries = subject.blocks(blocks.iter().copied().filter(is_entry));
        vec![subject.block(from), subject.block(to), entries, subject.blocks(blocks)]
    };
    let rows = tree.irreducible_edges(function).into_iter().map(row).collect();
    Appendix::new("irreducible", &["from", "to", "entries", "blocks"], rows)
}

/// The blocks on the cycles through `start`, but for those that go round an earlier block too.
fn cycles_through(function: &Function, graph: &ControlFlowGraph, start: Block) -> Vec<Block> {
    let mut blocks: Vec<_> =
        function.layout.iter().copied().skip_while(|&it| it != start).collect();
    let mut keep_reached = |neighbours: &dyn Fn(Block) -> Vec<Block>| {
        let (mut unreached, mut pending) = (FxHashSet::from_iter(blocks.clone()), vec![start]);
        while let Some(block) = pending.pop() {
            if unreached.remove(&block) {
                pending.extend(neighbours(block));
            }
        }
        blocks.retain(|block| !unreached.contains(block));
    };
    keep_reached(&|block| function[block].terminator.successors().collect());
    keep_reached(&|block| graph.predecessors(block).to_vec());
    blocks
}

pub(super) fn calls(subject: &Subject) -> Table {
    let Subject { module, id, calls, effects, .. } = *subject;
    let summary = &effects[id];
    let footprint = |footprint: &Footprint| {
        let named = footprint.globals.iter().map(|&global| module.globals[global].name.clone());
        let others = [
            (footprint.is_incomplete, "(more globals)"),
            (footprint.has_arguments, "(its arguments)"),
            (footprint.is_unbounded, "(whatever a pointer leads to)"),
        ];
        Cell::Set(named.chain(words_if(others)).collect())
    };
    let properties = [
        (summary.is_pure(), "pure"),
        (calls.is_recursive(id), "recursive"),
        (summary.has_input_output, "does input or output"),
        (summary.may_fault, "may fault"),
        (summary.may_not_end, "may not end"),
    ];
    let row = vec![
        Cell::Set(
            calls.callees(id).iter().map(|&callee| module.functions[callee].name.clone()).collect(),
        ),
        footprint(&summary.reads),
        footprint(&summary.writes),
        Cell::Set(words_if(properties).collect()),
    ];
    Table::new(&["calls", "reads", "writes", "properties"], vec![row])
}

fn words_if<const N: usize>(choices: [(bool, &'static str); N]) -> impl Iterator<Item = String> {
    choices.into_iter().filter(|&(holds, _)| holds).map(|(_, word)| word.to_owned())
}
