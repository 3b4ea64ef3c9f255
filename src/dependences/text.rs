//! A nest's dependences as text, in sections.

use loupec_passes::loops::{DependenceReport, Interval, NestReport, Parallelism, TransformReport};

use crate::columns::aligned;
use crate::style::{BAD, BOLD, GOOD, styled};

/// All that is known of a nest in `file`. A section with nothing to say is left out.
pub(super) fn of(file: &str, nest: &NestReport) -> String {
    let sections = [
        ("not modelled", Vec::from_iter(nest.obstacle.clone())),
        ("loops", loops(nest)),
        ("statements", statements(nest)),
        ("scalars", nest.scalars.clone()),
        ("dependences", dependences(nest)),
        ("reductions", reductions(nest)),
        ("parallelism", nest.parallelism.as_ref().map(matrices).unwrap_or_default()),
        ("partition", nest.partition.as_ref().map(super::partition::lines).unwrap_or_default()),
        ("assumed, and tested ahead of the nest", nest.assumptions.clone()),
        ("steps", nest.working.clone()),
        ("transformation", nest.transform.as_ref().map(verdict).unwrap_or_default()),
    ];
    let place = styled(BOLD, format_args!("{file}:{}", nest.location));
    let mut text = format!("{place} in {}\n", nest.function);
    for (title, lines) in sections {
        if !lines.is_empty() {
            text += &format!("  {}\n", styled(BOLD, title));
            text.extend(lines.iter().map(|line| format!("    {line}\n")));
        }
    }
    text
}

fn loops(nest: &NestReport) -> Vec<String> {
    aligned(nest.loops.iter().zip(&nest.parallel).map(|(name, &is_parallel)| {
        vec![name.clone(), if is_parallel { "parallel" } else { "carries a dependence" }.into()]
    }))
}

fn statements(nest: &NestReport) -> Vec<String> {
    aligned(nest.statements.iter().map(|statement| {
        let line = format!("line {}", statement.location.line);
        vec![statement.label.clone(), line, statement.text.clone()]
    }))
}

fn dependences(nest: &NestReport) -> Vec<String> {
    // A nest that has no model lists none either, but that proves nothing.
    if nest.dependences.is_empty() && nest.obstacle.is_none() {
        return vec!["none".into()];
    }
    aligned(nest.dependences.iter().map(|dependence| dependence_row(nest, dependence)))
}

fn dependence_row(nest: &NestReport, dependence: &DependenceReport) -> Vec<String> {
    let [from, to] =
        [0, 1].map(|end| format!("{} {}", dependence.statements[end], dependence.accesses[end]));
    let entries: Vec<_> = dependence.vector.iter().map(Interval::to_string).collect();
    let carrier = dependence
        .carrier
        .map_or("within an iteration".into(), |index| format!("carried by {}", nest.loops[index]));
    let freedom = if dependence.is_reorderable { ", reorderable" } else { "" };
    vec![
        dependence.kind.name().into(),
        from,
        format!("-> {to}"),
        format!("({})", entries.join(", ")),
        carrier + freedom,
    ]
}

fn reductions(nest: &NestReport) -> Vec<String> {
    let mut lines = Vec::new();
    for reduction in &nest.reductions {
        let (name, operator) = (&reduction.name, &reduction.operator);
        let loops = super::loop_names(nest, &reduction.loops).join(", ");
        let caveat = match reduction.is_reorderable {
            true => "",
            false => "; its order matters without `--fp reassociate`",
        };
        lines.push(format!("`{name}` by `{operator}` over {loops}{caveat}"));
    }
    lines
}

/// D, T and T·D side by side, and what they show.
fn matrices(found: &Parallelism) -> Vec<String> {
    fn block<Entry: ToString>(rows: &[Vec<Entry>]) -> Vec<String> {
        let width = rows.iter().flatten().map(|entry| entry.to_string().len()).max().unwrap_or(0);
        let padded = |entries: &Vec<Entry>| {
            entries
                .iter()
                .map(|entry| format!(" {:>width$}", entry.to_string()))
                .collect::<String>()
        };
        rows.iter().map(|entries| format!("[{} ]", padded(entries))).collect()
    }
    let blocks = [
        ("D =", block(&found.vectors)),
        ("T =", block(found.matrix.rows())),
        ("T·D =", block(&found.product)),
    ];
    let line = |row: usize| {
        blocks
            .iter()
            .flat_map(|(name, rows)| [if row == 0 { name } else { "" }.into(), rows[row].clone()])
            .collect()
    };
    let mut lines = aligned((0..found.vectors.len()).map(line));
    lines.push(match found.zero_rows {
        0 => "no T has a zero row, so this one is a wavefront: its outer loop carries everything, \
              and the others are parallel"
            .into(),
        1 => "the first row of T·D is zero, so that loop is parallel wherever it is placed".into(),
        rows => format!(
            "the first {rows} rows of T·D are zero, so those loops are parallel wherever they are \
             placed"
        ),
    });
    lines.push(format!("apply it with --transform 'matrix({})'", found.matrix));
    lines
}

fn verdict(transform: &TransformReport) -> Vec<String> {
    let verdict = if transform.objections.is_empty() {
        styled(GOOD.bold(), "legal")
    } else {
        styled(BAD.bold(), "illegal")
    };
    let mut lines = vec![
        transform
            .matrix
            .as_ref()
            .map_or(verdict.clone(), |matrix| format!("T = {matrix} is {verdict}")),
    ];
    lines.extend(transform.objections.iter().cloned());
    lines.extend(transform.code.iter().flat_map(|code| code.lines()).map(String::from));
    lines
}
