//! The tables about control flow and calls.

use loupec_ir::{ControlFlowGraph, DominatorTree};

use super::{Cell, Subject, Table};
use crate::analysis::{Footprint, Frontiers, LoopForest, PostDominators};

pub(super) fn dominators(subject: &Subject) -> Table {
    let tree = DominatorTree::new(subject.function, &ControlFlowGraph::new(subject.function));
    subject.by_block(&["block", "immediate", "dominators"], |block| {
        let chain: Vec<_> = std::iter::successors(Some(block), |&at| tree.parent(at)).collect();
        [subject.block(tree.parent(block)), subject.blocks(chain.into_iter().rev())]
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
        vec![
            subject.block(data.header),
            Cell::Number(function[data.header].location.line.into()),
            Cell::Number(data.depth as i64),
            subject.block(data.parent.map(|parent| forest[parent].header)),
            subject.blocks(data.latches.iter().copied()),
            subject.blocks(exits),
            subject.blocks(data.blocks.iter().copied()),
        ]
    };
    Table::new(
        &["header", "line", "depth", "parent", "latches", "exits", "blocks"],
        forest.loops().map(row).collect(),
    )
}

pub(super) fn calls(subject: &Subject) -> Table {
    let Subject { module, id, calls, effects, .. } = *subject;
    let summary = &effects[id];
    let footprint = |footprint: &Footprint| {
        let named = footprint.globals.iter().map(|&global| module.globals[global].name.clone());
        let others = [
            (footprint.is_incomplete, "(more globals)"),
            (footprint.has_arguments, "(its arguments)"),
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
