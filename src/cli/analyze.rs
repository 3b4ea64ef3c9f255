//! `loupec analyze`: one analysis, as a table for each function.

use std::path::Path;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use loupec_backend::Kernel;
use loupec_ir::Module;
use loupec_passes::analysis::{ANALYSES, Analysis, Cell, Naming, Table};
use loupec_passes::{Context, Pass};
use serde_json::{Map, Value, json};

use super::arguments::{FileArguments, Format};
use super::catalog::Catalog;
use super::graphviz;
use super::session::{Session, read_source};
use super::terminal::{print, print_json, print_styled};
use crate::document::{self, Block, Column, Document};
use crate::kernels::{VIEWS, View};
use crate::selection::Selection;
use crate::{Error, Program, Source};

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
    let analyses = ANALYSES.iter().map(|analysis| (analysis.name, analysis.summary));
    let all = analyses.chain(VIEWS.iter().map(|view| (view.name, view.summary)));
    Vec::from_iter(all.map(|(name, summary)| PossibleValue::new(name).help(summary))).into()
}

pub(super) fn main(
    Arguments { name, steps, input }: &Arguments,
    catalog: &Catalog,
) -> Result<(), Error> {
    let analysis = ANALYSES.iter().find(|known| known.name == name);
    // The scan is nothing but steps.
    if *steps && !analysis.map_or(name == "allocation", |analysis| analysis.has_steps) {
        let others: Vec<_> =
            ANALYSES.iter().filter(|other| other.has_steps).map(|other| other.name).collect();
        return Err(Error::Usage(format!(
            "`{name}` has no steps to show; {} have",
            others.join(", ")
        )));
    }
    let formats = [Format::Json, Format::Markdown, Format::Latex, Format::Dot];
    let format = match input.compile.format("analyze", &formats)? {
        Format::Dot if name != "interference" => {
            return Err(Error::Usage(
                "only `analyze interference` has a DOT format; `emit cfg` draws the blocks".into(),
            ));
        }
        format => format,
    };
    let mut session = Session::new(&input.compile, catalog)?;
    let Some(analysis) = analysis else {
        let view = VIEWS.iter().find(|view| view.name == name).expect("clap has checked the name");
        return show_kernels(view, &*session.compile(&input.file)?, session.selection, format);
    };
    let chooses_passes = input.compile.chooses_passes();
    if !chooses_passes {
        session.options.passes = Some(
            analysis.preparation.iter().map(|name| catalog.find(name)).collect::<Result<_, _>>()?,
        );
    }
    let passes = session.options.pipeline();
    session.options.keeps_irreducible = passes.iter().all(|pass| takes_any_graph(pass));
    let (selection, wants_steps) = (session.selection, *steps);
    let question = Question { analysis, selection, wants_steps, format };
    match session.compile(&input.file) {
        // After passes of their own choice, readers have the IR before them and not the source.
        Ok(program) if program.source().is_ir() || chooses_passes && !passes.is_empty() => {
            question.answer(program.module(), Naming::Versions)
        }
        Ok(program) => question.answer(program.module(), Naming::Source),
        Err(Error::Compile(_))
            if (!chooses_passes || passes.iter().all(|pass| takes_any_graph(pass)))
                && let Some(mut module) = irreducible_module(&input.file) =>
        {
            if let (Some(name), None) = (selection.0, selection.functions(&module).next()) {
                return Err(Error::Usage(format!(
                    "{} has no function `{name}`",
                    input.file.display()
                )));
            }
            for pass in passes.into_iter().filter(|pass| takes_any_graph(pass)) {
                pass.run(&mut module, &mut Context::new(session.options.for_passes()));
            }
            question.answer(&module, Naming::Versions)
        }
        Err(error) => Err(error),
    }
}

/// Prints one of the register allocator's views, of the program as the back end gets it.
fn show_kernels(
    view: &View,
    program: &Program,
    selection: Selection,
    format: Format,
) -> Result<(), Error> {
    let (module, options) = (program.module(), program.options.for_backend());
    let selected = module.functions.iter().filter(|(_, function)| selection.has(function));
    let kernels =
        selected.map(|(id, function)| (&*function.name, Kernel::new(module, id, &options)));
    match format {
        Format::Dot => print(&graphviz::interference(kernels)),
        Format::Json => {
            let functions = kernels.map(|(function, kernel)| match kernel {
                Ok(kernel) => as_json(function, &(view.tabulate)(&kernel, false)),
                Err(declined) => {
                    json!({ "function": function, "rows": [], "declined": declined.reason })
                }
            });
            print_json(&json!({ "analysis": view.name, "functions": Vec::from_iter(functions) }))
        }
        _ => {
            let blocks = kernels.flat_map(|(function, kernel)| match kernel {
                Ok(kernel) => as_blocks(function, &(view.tabulate)(&kernel, true)),
                Err(declined) => vec![
                    Block::Title(format!("function {function}")),
                    Block::Paragraph(format!("It is left to Cranelift: {declined}.")),
                ],
            });
            print_styled(&Document::from_iter(blocks).render(format.notation()))
        }
    }
}

/// The IR in a file that did not compile, if an irreducible graph is all that is wrong with it.
fn irreducible_module(file: &Path) -> Option<Module> {
    let is_ir = Source::new(file.to_string_lossy(), "").is_ir();
    let source = is_ir.then(|| read_source(file))?.ok()?;
    let module = loupec_ir::parse(source.text()).ok()?;
    loupec_ir::verify_any_graph(&module).is_ok().then_some(module)
}

/// SSA construction goes by dominance alone. The other passes count on every cycle being a loop.
fn takes_any_graph(pass: &Pass) -> bool {
    pass.name == "ssa"
}

/// What the user wants to see.
struct Question<'a> {
    analysis: &'a Analysis,
    selection: Selection<'a>,
    wants_steps: bool,
    format: Format,
}

impl Question<'_> {
    /// Prints the tables. `naming` is what suits a person.
    fn answer(&self, module: &Module, naming: Naming) -> Result<(), Error> {
        let chosen = module.functions.iter().filter(|(_, function)| self.selection.has(function));
        let (ids, names): (Vec<_>, Vec<_>) =
            chosen.map(|(id, function)| (id, function.name.as_str())).unzip();
        let naming = if self.format == Format::Json { Naming::Exact } else { naming };
        let tables = self.analysis.tables_with(naming, module, &ids, self.wants_steps);
        let tables = names.into_iter().zip(&tables);
        if self.format == Format::Json {
            let functions: Vec<_> =
                tables.map(|(function, table)| as_json(function, table)).collect();
            print_json(&json!({ "analysis": self.analysis.name, "functions": functions }))
        } else {
            let blocks = tables.flat_map(|(function, table)| as_blocks(function, table));
            print_styled(&Document::from_iter(blocks).render(self.format.notation()))
        }
    }
}

fn as_json(function: &str, table: &Table) -> Value {
    let mut object =
        json!({ "function": function, "rows": rows_as_json(table.columns, &table.rows) });
    if !table.steps.is_empty() {
        object["steps"] =
            table.steps.iter().map(|rows| rows_as_json(table.columns, rows)).collect();
    }
    if let Some(appendix) = &table.appendix {
        object[appendix.name] = rows_as_json(appendix.columns, &appendix.rows);
    }
    object
}

fn rows_as_json(columns: &[&str], rows: &[Vec<Cell>]) -> Value {
    let cell = |cell: &Cell| match cell {
        Cell::Nothing => Value::Null,
        Cell::Text(text) => json!(text),
        Cell::Number(number) => json!(number),
        Cell::Set(members) => json!(members),
    };
    let keys = || columns.iter().map(|column| column.replace(' ', "_"));
    rows.iter().map(|row| keys().zip(row.iter().map(cell)).collect::<Map<_, _>>()).collect()
}

fn as_blocks(function: &str, table: &Table) -> Vec<Block> {
    let mut blocks = Vec::new();
    if table.steps.is_empty() {
        blocks.push(Block::Title(format!("function {function}")));
        blocks.push(rows_as_block(table.columns, &table.rows));
    }
    for (number, rows) in (1..).zip(&table.steps) {
        let is_last = number == table.steps.len();
        let ending = if is_last { ": nothing changes, so this is the fixed point" } else { "" };
        blocks.push(Block::Title(format!("function {function}, round {number}{ending}")));
        blocks.push(rows_as_block(table.columns, rows));
    }
    blocks.extend(table.note.map(|note| Block::Paragraph(note.into())));
    if let Some(appendix) = &table.appendix {
        blocks.push(Block::Section(appendix.name.into()));
        blocks.push(rows_as_block(appendix.columns, &appendix.rows));
    }
    blocks
}

fn rows_as_block(columns: &[&str], rows: &[Vec<Cell>]) -> Block {
    if rows.is_empty() {
        return Block::Paragraph("(none)".into());
    }
    let cell = |cell: &Cell| match cell {
        Cell::Nothing => "-".into(),
        Cell::Text(text) => text.clone(),
        Cell::Number(number) => number.to_string(),
        Cell::Set(members) => format!("{{{}}}", members.join(", ")),
    };
    let column = |&heading: &&str| match heading {
        "alias" | "at" | "class" | "kind" | "properties" | "reason" => Column::of_words(heading),
        _ => Column::of_code(heading),
    };
    let rows = rows.iter().map(|row| row.iter().map(cell).collect()).collect();
    Block::Table(document::Table::new(columns.iter().map(column), rows))
}
