//! `loupec emit`: one stage of the compilation.

use clap::{Args, ValueEnum};
use loupec_ir::{Module, Printer};
use loupec_passes::loops::NestListing;

use super::arguments::FileArguments;
use super::catalog::Catalog;
use super::session::{Session, read_source, warn};
use super::terminal::{json_text, note, print};
use super::{graphviz, listing};
use crate::selection::Selection;
use crate::{Error, Program, json_ir};

#[derive(Args, Debug)]
pub(super) struct Arguments {
    stage: Stage,
    /// Write block parameters as the textbook's φ-functions
    #[arg(long)]
    phi: bool,
    /// Leave the places in the source out of the IR
    #[arg(long)]
    no_locations: bool,
    #[command(flatten)]
    input: FileArguments,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Stage {
    /// The tokens, after preprocessing
    Tokens,
    /// The syntax tree
    Ast,
    /// The IR after the passes
    Ir,
    /// The control-flow graphs, for Graphviz
    Cfg,
    /// The optimized loop nests, as C
    Loops,
    /// The code that is handed to Cranelift
    Clif,
    /// The instructions that our own back end selects, over virtual registers
    Mir,
    /// The machine code that runs, with the lines of the source
    Asm,
}

impl Arguments {
    fn printer<'a>(&self, module: &'a Module) -> Printer<'a> {
        let printer = Printer::new(module);
        let printer = if self.phi { printer.with_phi() } else { printer };
        if self.no_locations { printer.without_locations() } else { printer }
    }
}

pub(super) fn main(arguments: &Arguments, catalog: &Catalog) -> Result<(), Error> {
    let FileArguments { file, compile } = &arguments.input;
    let is_json = match arguments.stage {
        Stage::Ir => compile.wants_json("emit")?,
        _ => compile.require_text("emit").map(|()| false)?,
    };
    let mut session = Session::new(compile, catalog)?;
    session.options.wants_remarks = matches!(arguments.stage, Stage::Loops);
    let selection = session.selection;
    let options = session.options.clone();
    let shown = |stage| {
        let (text, warnings) = read_source(file)?.run_front_end(stage, &options)?;
        warn(&warnings);
        Ok::<String, Error>(text)
    };
    let mut compiled = |show: &dyn Fn(&Program, &Module) -> Result<String, Error>| {
        let program = session.compile(file)?;
        if let Some(name) =
            selection.0.filter(|_| selection.functions(program.module()).next().is_none())
        {
            note(&format!(
                "`{name}` is gone, since nothing calls it now; `--disable inline` may keep it"
            ));
        }
        show(&program, program.module())
    };
    print(&match arguments.stage {
        Stage::Tokens => shown(loupec_frontend::show_tokens)?,
        Stage::Ast => shown(loupec_frontend::show_syntax_tree)?,
        Stage::Ir if is_json => compiled(&|_, module| {
            Ok(json_text(&json_ir::Module::of(module, |function| selection.has(function))))
        })?,
        Stage::Ir => compiled(&|_, module| Ok(selection.text(module, arguments.printer(module))))?,
        Stage::Cfg => compiled(&|_, module| {
            Ok(graphviz::control_flow(module, arguments.printer(module), selection))
        })?,
        Stage::Loops => compiled(&|program, _| Ok(loops(program, selection)))?,
        Stage::Clif => {
            compiled(&|program, _| listing::text(program, selection, |found| &found.clif))?
        }
        Stage::Mir => compiled(&|program, _| Ok(listing::machine_ir(program, selection)))?,
        Stage::Asm => {
            compiled(&|program, _| listing::text(program, selection, |found| &found.assembly))?
        }
    })
}

fn loops(program: &Program, selection: Selection) -> String {
    let mut nests = program.context.nest_listings().to_vec();
    nests.retain(|nest| selection.has_name(&nest.function));
    nests.sort_by_key(|nest| nest.location);
    if nests.is_empty() {
        note("no loop pass has seen a nest; they run at -O2, and for `--transform`");
    }
    let text = |nest: &NestListing| {
        format!("// line {}, in {}\n{}", nest.location.line, nest.function, nest.text)
    };
    nests.iter().map(text).collect::<Vec<_>>().join("\n")
}
