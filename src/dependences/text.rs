//! A nest's dependences as a document, in sections.

use loupec_passes::loops::{DependenceReport, Interval, NestReport, Parallelism, TransformReport};

use super::{View, direction};
use crate::document::{Block, Column, Rows, Table};
use crate::style::{BAD, GOOD, styled};

/// All that is known of a nest that starts at `place`. A section with nothing to say is left out.
pub(super) fn of(place: &str, nest: &NestReport, view: View) -> Vec<Block> {
    let sections = [
        ("not modelled", paragraphs(nest.obstacle.clone())),
        ("loops", loops(nest)),
        ("statements", statements(nest)),
        ("scalars", paragraphs(nest.scalars.clone())),
        ("dependences", dependences(nest, view)),
        ("reductions", reductions(nest)),
        ("parallelism", nest.parallelism.as_ref().map(matrices).unwrap_or_default()),
        ("partition", code(super::partition::lines(nest))),
        ("assumed, and tested ahead of the nest", code(nest.assumptions.clone())),
        ("steps", code(nest.working.clone())),
        ("transformation", nest.transform.as_ref().map(verdict).unwrap_or_default()),
    ];
    let mut blocks = vec![Block::Title(title(place, nest))];
    for (heading, contents) in sections {
        if !contents.is_empty() {
            blocks.push(Block::Section(heading.into()));
            blocks.extend(contents);
        }
    }
    blocks
}

pub(super) fn title(place: &str, nest: &NestReport) -> String {
    format!("{place} in {}", nest.function)
}

/// The vector of a dependence, as distances or as directions.
pub(super) fn vector(dependence: &DependenceReport, view: View) -> String {
    let spell = |entry: &Interval| match view.shows_directions {
        true => direction(entry).into(),
        false => entry.to_string(),
    };
    format!("({})", Vec::from_iter(dependence.vector.iter().map(spell)).join(", "))
}

fn paragraphs(texts: impl IntoIterator<Item = String>) -> Vec<Block> {
    texts.into_iter().map(Block::Paragraph).collect()
}

fn code(lines: impl IntoIterator<Item = String>) -> Vec<Block> {
    let lines = Vec::from_iter(lines);
    if lines.is_empty() { Vec::new() } else { vec![Block::Code(lines)] }
}

fn table(columns: impl IntoIterator<Item = Column>, rows: Rows) -> Vec<Block> {
    if rows.is_empty() {
        return Vec::new();
    }
    vec![Block::Table(Table::new(columns, rows).self_evident())]
}

fn loops(nest: &NestReport) -> Vec<Block> {
    let rows = nest.loops.iter().zip(&nest.parallel).map(|(name, &is_parallel)| {
        vec![name.clone(), if is_parallel { "parallel" } else { "carries a dependence" }.into()]
    });
    table([Column::of_code("loop"), Column::of_words("verdict")], rows.collect())
}

fn statements(nest: &NestReport) -> Vec<Block> {
    let rows = nest.statements.iter().map(|statement| {
        let line = format!("line {}", statement.location.line);
        vec![statement.label.clone(), line, statement.text.clone()]
    });
    let columns =
        [Column::of_words("label"), Column::of_words("place"), Column::of_code("statement")];
    table(columns, rows.collect())
}

fn dependences(nest: &NestReport, view: View) -> Vec<Block> {
    // A nest that has no model lists none either, but that proves nothing.
    if nest.dependences.is_empty() && nest.obstacle.is_none() {
        return paragraphs(["none".into()]);
    }
    let columns = [
        Column::of_words("kind"),
        Column::of_code("source"),
        Column::of_code("sink").after("-> "),
        Column::of_code(if view.shows_directions { "direction" } else { "distance" }),
        Column::of_words("level"),
    ];
    table(columns, nest.dependences.iter().map(|found| dependence_row(nest, found, view)).collect())
}

fn dependence_row(nest: &NestReport, dependence: &DependenceReport, view: View) -> Vec<String> {
    let [from, to] =
        [0, 1].map(|end| format!("{} {}", dependence.statements[end], dependence.accesses[end]));
    let level = match (dependence.carrier, view.is_as_written) {
        (None, false) if !dependence.vector.is_empty() => "within an iteration".into(),
        (None, _) => "loop-independent".into(),
        (Some(carrier), false) => format!("carried by {}", nest.loops[carrier]),
        (Some(carrier), true) => format!("loop-carried by {}", nest.loops[carrier]),
    };
    let freedom = if dependence.is_reorderable { ", reorderable" } else { "" };
    vec![dependence.kind.name().into(), from, to, vector(dependence, view), level + freedom]
}

fn reductions(nest: &NestReport) -> Vec<Block> {
    paragraphs(nest.reductions.iter().map(|reduction| {
        let (name, operator) = (&reduction.name, &reduction.operator);
        let loops = super::loop_names(nest, &reduction.loops).join(", ");
        let caveat = match reduction.is_reorderable {
            true => "",
            false => "; its order matters without `--fp reassociate`",
        };
        format!("`{name}` by `{operator}` over {loops}{caveat}")
    }))
}

/// D, T and T·D side by side, and what they show.
fn matrices(found: &Parallelism) -> Vec<Block> {
    fn named<Entry: ToString>(name: &str, rows: &[Vec<Entry>]) -> (String, Rows) {
        let row = |entries: &Vec<Entry>| entries.iter().map(Entry::to_string).collect();
        (name.into(), rows.iter().map(row).collect())
    }
    let mut matrices = vec![named("D", &found.vectors)];
    if super::is_identity(found.matrix.rows()) {
        let conclusion = match found.zero_rows {
            0 => "the outer loop carries everything, so the other loops are parallel as they stand"
                .into(),
            1 => "the first row of D is zero, so the outer loop is parallel as it stands".into(),
            rows => format!(
                "the first {rows} rows of D are zero, so those loops are parallel as they stand"
            ),
        };
        return vec![Block::Matrices(matrices), Block::Paragraph(conclusion)];
    }
    matrices.extend([named("T", found.matrix.rows()), named("T·D", &found.product)]);
    let conclusion = match found.zero_rows {
        0 => "no T has a zero row, so this one is a wavefront: its outer loop carries everything, \
              and the others are parallel"
            .into(),
        1 => "the first row of T·D is zero, so that loop is parallel wherever it is placed".into(),
        rows => format!(
            "the first {rows} rows of T·D are zero, so those loops are parallel wherever they are \
             placed"
        ),
    };
    let advice = format!("apply it with --transform 'matrix({})'", found.matrix);
    vec![Block::Matrices(matrices), Block::Paragraph(conclusion), Block::Code(vec![advice])]
}

fn verdict(transform: &TransformReport) -> Vec<Block> {
    let verdict = match transform.objections.is_empty() {
        true => styled(GOOD.bold(), "legal"),
        false => styled(BAD.bold(), "illegal"),
    };
    let verdict = match &transform.matrix {
        Some(matrix) => format!("T = {matrix} is {verdict}"),
        None => verdict,
    };
    let mut blocks = paragraphs([verdict].into_iter().chain(transform.objections.clone()));
    blocks.extend(code(transform.code.iter().flat_map(|code| code.lines()).map(String::from)));
    blocks
}
