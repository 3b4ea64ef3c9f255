//! `loupec deps`: the dependences of each loop nest, and the verdict on a transformation.

use annotate_snippets::normalize_untrusted_str;
use clap::Args;
use loupec_passes::loops::{
    DependenceReport, Interval, NestReport, Parallelism, TransformReport, describe,
};
use serde_json::{Value, json};

use super::arguments::{FileArguments, Format};
use super::catalog::Catalog;
use super::session::{Session, warn};
use super::terminal::{BAD, BOLD, GOOD, aligned, note, print_json, print_styled, styled};
use crate::Error;

#[derive(Args, Debug)]
pub(super) struct Arguments {
    /// Show the GCD tests and the Fourier-Motzkin eliminations
    #[arg(long)]
    steps: bool,
    #[command(flatten)]
    input: FileArguments,
}

pub(super) fn main(Arguments { steps, input }: &Arguments, catalog: &Catalog) -> Result<(), Error> {
    let mut session = Session::new(&input.compile, catalog)?;
    let program = session.translate(&input.file)?;
    warn(program.source_warnings());
    let mut nests = describe(program.module(), &session.options.request, *steps)?;
    nests.retain(|nest| session.selection.has_name(&nest.function));
    match input.compile.format {
        Format::Text if nests.is_empty() => {
            note("there is no loop");
            Ok(())
        }
        Format::Text => {
            let file = normalize_untrusted_str(&program.module().source_name);
            print_styled(&nests.iter().map(|nest| text(&file, nest)).collect::<Vec<_>>().join("\n"))
        }
        _ => {
            input.compile.wants_json("deps")?;
            print_json(&json!({ "nests": Vec::from_iter(nests.iter().map(as_json)) }))
        }
    }
}

fn text(file: &str, nest: &NestReport) -> String {
    let mut page = format!(
        "{} in {}\n",
        styled(BOLD, format_args!("{file}:{}", nest.location)),
        nest.function
    );
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            page += &format!("  {}\n", styled(BOLD, title));
            page.extend(lines.iter().map(|line| format!("    {line}\n")));
        }
    };
    section("not modelled", nest.obstacle.iter().cloned().collect());
    let loops = nest.loops.iter().zip(&nest.parallel);
    section(
        "loops",
        aligned(loops.map(|(name, &is_parallel)| {
            vec![name.clone(), if is_parallel { "parallel" } else { "carries a dependence" }.into()]
        })),
    );
    section(
        "statements",
        aligned(nest.statements.iter().map(|it| {
            vec![it.label.clone(), format!("line {}", it.location.line), it.text.clone()]
        })),
    );
    section("scalars", nest.scalars.clone());
    let dependences = aligned(nest.dependences.iter().map(|dependence| row(nest, dependence)));
    section(
        "dependences",
        if dependences.is_empty() && nest.obstacle.is_none() {
            vec!["none".into()]
        } else {
            dependences
        },
    );
    let reductions = nest.reductions.iter().map(|reduction| {
        let loops: Vec<_> =
            reduction.loops.iter().map(|&index| nest.loops[index].as_str()).collect();
        let caveat = if reduction.is_reorderable {
            ""
        } else {
            "; its order matters without `--fp reassociate`"
        };
        format!(
            "`{}` by `{}` over {}{caveat}",
            reduction.name,
            reduction.operator,
            loops.join(", ")
        )
    });
    section("reductions", reductions.collect());
    section("parallelism", nest.parallelism.as_ref().map(matrices).unwrap_or_default());
    section("assumed, and tested ahead of the nest", nest.assumptions.clone());
    section("steps", nest.working.clone());
    section("transformation", nest.transform.as_ref().map(verdict).unwrap_or_default());
    page
}

fn row(nest: &NestReport, dependence: &DependenceReport) -> Vec<String> {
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

/// D, T and T·D side by side, and what they show.
fn matrices(found: &Parallelism) -> Vec<String> {
    fn block<Entry: ToString>(rows: &[Vec<Entry>]) -> Vec<String> {
        let width = rows.iter().flatten().map(|entry| entry.to_string().len()).max().unwrap_or(0);
        let row = |row: &Vec<Entry>| {
            row.iter().map(|entry| format!(" {:>width$}", entry.to_string())).collect::<String>()
        };
        rows.iter().map(|own| format!("[{} ]", row(own))).collect()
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

pub(super) fn as_json(nest: &NestReport) -> Value {
    let entry =
        |entry: &Interval| entry.distance().map_or_else(|| json!(entry.to_string()), Value::from);
    let entries = |entries: &Vec<Interval>| Vec::from_iter(entries.iter().map(entry));
    let names =
        |loops: &[usize]| Vec::from_iter(loops.iter().map(|&index| nest.loops[index].as_str()));
    let statements = nest.statements.iter().map(|it| {
        json!({
            "label": it.label,
            "line": it.location.line,
            "text": it.text,
            "loops": names(&it.loops),
            "domain": it.domain,
        })
    });
    let dependences = nest.dependences.iter().map(|it| {
        json!({
            "kind": it.kind.name(),
            "name": it.name,
            "from": it.statements[0],
            "to": it.statements[1],
            "vector": entries(&it.vector),
            "accesses": it.accesses,
            "reorderable": it.is_reorderable,
        })
    });
    let reductions = nest.reductions.iter().map(|it| {
        json!({
            "name": it.name,
            "operator": it.operator,
            "loops": names(&it.loops),
            "reorderable": it.is_reorderable,
        })
    });
    let mut object = json!({
        "function": nest.function, "line": nest.location.line, "column": nest.location.column,
        "modelled": nest.obstacle.is_none(), "loops": nest.loops, "parallel": nest.parallel,
        "statements": Vec::from_iter(statements), "dependences": Vec::from_iter(dependences),
        "reductions": Vec::from_iter(reductions),
        "scalars": nest.scalars,
        "assumptions": nest.assumptions,
    });
    let optional = [
        ("reason", nest.obstacle.as_ref().map(|reason| json!(reason))),
        ("steps", (!nest.working.is_empty()).then(|| json!(nest.working))),
        (
            "parallelism",
            nest.parallelism.as_ref().map(|it| {
                let [vectors, product] =
                    [&it.vectors, &it.product].map(|rows| Vec::from_iter(rows.iter().map(entries)));
                json!({
                    "vectors": vectors,
                    "matrix": it.matrix.rows(),
                    "product": product,
                    "zero_rows": it.zero_rows,
                })
            }),
        ),
        (
            "transform",
            nest.transform.as_ref().map(|it| {
                json!({
                    "matrix": it.matrix.as_ref().map(|matrix| matrix.rows()),
                    "legal": it.objections.is_empty(),
                    "violated": it.violated, "objections": it.objections, "code": it.code,
                })
            }),
        ),
    ];
    for (key, value) in optional {
        value.into_iter().for_each(|value| object[key] = value);
    }
    object
}
