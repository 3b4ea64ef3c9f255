//! The tables of lazy code motion. Each has the sets that its own are computed from.

use loupec_ir::Block;

use super::facts::{expression_names, members};
use super::{Subject, Table};
use crate::analysis::dataflow::{BitSet, LazyCodeMotion, Problem, Solution};

pub(super) fn earliest(subject: &Subject) -> Table {
    let columns = &["block", "anticipated", "kill", "available in", "available out", "earliest"];
    table(
        subject,
        columns,
        |motion| &motion.available,
        |motion, available, block| {
            let (killed, earliest) = (&motion.expressions.killed, &motion.earliest);
            [&motion.anticipated, killed, &available.at_start, &available.at_end, earliest]
                .map(|sets| sets[block].clone())
        },
    )
}

pub(super) fn postponable(subject: &Subject) -> Table {
    let columns = &["block", "earliest", "use", "in", "out"];
    table(
        subject,
        columns,
        |motion| &motion.postponable,
        |motion, postponable, block| {
            [
                &motion.earliest,
                &motion.expressions.upward,
                &postponable.at_start,
                &postponable.at_end,
            ]
            .map(|sets| sets[block].clone())
        },
    )
}

pub(super) fn latest(subject: &Subject) -> Table {
    let columns = &["block", "earliest", "use", "postponable", "latest"];
    table(
        subject,
        columns,
        |motion| &motion.postponable,
        |motion, postponable, block| {
            [&motion.earliest, &motion.expressions.upward, &postponable.at_start, &motion.latest]
                .map(|sets| sets[block].clone())
        },
    )
}

pub(super) fn used(subject: &Subject) -> Table {
    let columns = &["block", "use", "latest", "in", "out", "insert", "replace"];
    table(
        subject,
        columns,
        |motion| &motion.used,
        |motion, used, block| {
            let [uses, latest, at_start, at_end] =
                [&motion.expressions.upward, &motion.latest, &used.at_start, &used.at_end]
                    .map(|sets| sets[block].clone());
            let [inserted, replaced] = motion.changes(block, &at_end);
            [uses, latest, at_start, at_end, inserted, replaced]
        },
    )
}

/// The table of one of the problems, on the graph that has the added blocks.
fn table<const N: usize>(
    subject: &Subject,
    columns: &'static [&'static str],
    problem: fn(&LazyCodeMotion) -> &Problem,
    row: fn(&LazyCodeMotion, &Solution, Block) -> [BitSet; N],
) -> Table {
    let motion = LazyCodeMotion::new(subject.function, subject.aliases());
    let names = expression_names(subject, &motion.expressions);
    let has_added_blocks = motion.graph.layout.len() > subject.function.layout.len();
    let subject = &Subject { function: &motion.graph, ..*subject };
    let table = subject.in_rounds(problem(&motion), |solution| {
        subject
            .by_block(columns, |block| row(&motion, solution, block).map(|it| members(&it, &names)))
    });
    let note = "`(A -> B)` is an empty block on that edge. `A/2` is the rest of `A`, after it assigns an operand.";
    Table { note: has_added_blocks.then_some(note), ..table }
}
