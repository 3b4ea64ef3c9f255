//! `loupec analyze`: one analysis, as a table for each function.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use loupec_passes::analysis::{ANALYSES, Cell, Table};
use serde_json::{Map, Value, json};

use super::arguments::FileArguments;
use super::catalog::Catalog;
use super::session::Session;
use super::terminal::{print_json, print_styled};
use crate::Error;
use crate::columns::aligned;
use crate::style::{BOLD, styled};

#[derive(Args, Debug)]
pub(super) struct Arguments {
    /// The analysis. Without -O or --passes, it sees the program at the stage that suits it
    #[arg(value_parser = names())]
    name: String,
    /// Show each round of a dataflow analysis, up to the fixed point
    #[arg(long)]
    steps: bool,
    #[command(flatten)]
    input: FileArguments,
}

fn names() -> PossibleValuesParser {
    ANALYSES
        .iter()
        .map(|analysis| PossibleValue::new(analysis.name).help(analysis.summary))
        .collect::<Vec<_>>()
        .into()
}

pub(super) fn main(
    Arguments { name, steps, input }: &Arguments,
    catalog: &Catalog,
) -> Result<(), Error> {
    let analysis =
        ANALYSES.iter().find(|known| known.name == name).expect("clap has checked the name");
    if *steps && !analysis.has_steps {
        let others: Vec<_> =
            ANALYSES.iter().filter(|other| other.has_steps).map(|other| other.name).collect();
        return Err(Error::Usage(format!(
            "`{name}` has no steps to show; {} have",
            others.join(", ")
        )));
    }
    let wants_json = input.compile.wants_json("analyze")?;
    let mut session = Session::new(&input.compile, catalog)?;
    if !input.compile.chooses_passes() {
        session.options.passes = Some(
            analysis.preparation.iter().map(|name| catalog.find(name)).collect::<Result<_, _>>()?,
        );
    }
    let program = session.compile(&input.file)?;
    let module = program.module();
    let chosen = module.functions.iter().filter(|(_, function)| session.selection.has(function));
    let (ids, names): (Vec<_>, Vec<_>) =
        chosen.map(|(id, function)| (id, function.name.as_str())).unzip();
    let tables = names.into_iter().zip(analysis.tables(module, &ids, *steps));
    if wants_json {
        let functions: Vec<_> = tables.map(|(function, table)| as_json(function, &table)).collect();
        print_json(&json!({ "analysis": name, "functions": functions }))
    } else {
        print_styled(
            &tables
                .map(|(function, table)| as_text(function, &table))
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

fn as_json(function: &str, table: &Table) -> Value {
    let cell = |cell: &Cell| match cell {
        Cell::Nothing => Value::Null,
        Cell::Text(text) => json!(text),
        Cell::Number(number) => json!(number),
        Cell::Set(members) => json!(members),
    };
    let row = |row: &Vec<Cell>| {
        table
            .columns
            .iter()
            .map(|column| column.replace(' ', "_"))
            .zip(row.iter().map(cell))
            .collect::<Map<_, _>>()
    };
    let rows = |rows: &Vec<Vec<Cell>>| rows.iter().map(row).collect::<Value>();
    let mut object = json!({ "function": function, "rows": rows(&table.rows) });
    if !table.steps.is_empty() {
        object["steps"] = table.steps.iter().map(rows).collect();
    }
    object
}

fn as_text(function: &str, table: &Table) -> String {
    let section = |title: String, rows: &[Vec<Cell>]| {
        format!("{}\n{}", styled(BOLD, title), rows_as_text(table.columns, rows))
    };
    if table.steps.is_empty() {
        return section(format!("function {function}"), &table.rows);
    }
    let round = |(number, rows): (usize, &Vec<Vec<Cell>>)| {
        let ending = if number == table.steps.len() {
            ": nothing changes, so this is the fixed point"
        } else {
            ""
        };
        section(format!("function {function}, round {number}{ending}"), rows)
    };
    (1..).zip(&table.steps).map(round).collect::<Vec<_>>().join("\n")
}

fn rows_as_text(columns: &[&str], rows: &[Vec<Cell>]) -> String {
    if rows.is_empty() {
        return "(none)\n".into();
    }
    let cell = |cell: &Cell| match cell {
        Cell::Nothing => "-".into(),
        Cell::Text(text) => text.clone(),
        Cell::Number(number) => number.to_string(),
        Cell::Set(members) => format!("{{{}}}", members.join(", ")),
    };
    let heading: Vec<_> = columns.iter().map(|&column| column.to_owned()).collect();
    let rows = rows.iter().map(|row| row.iter().map(cell).collect());
    aligned([heading].into_iter().chain(rows)).join("\n") + "\n"
}
