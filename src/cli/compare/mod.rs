//! `loupec compare`: what two pipelines make of one program, side by side.

mod alignment;
mod columns;
mod options;
mod output;
mod trial;

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{ArgMatches, Args};
use loupec_passes::Remark;

use self::alignment::{Row, align};
use self::options::blame_quotes;
use self::trial::Trial;
use super::arguments::{FileArguments, ResourceArguments};
use super::catalog::Catalog;
use super::session::{Session, warn};
use super::terminal::{note, print_json, print_styled};
use crate::compile::is_built_in;
use crate::remark::is_selected;
use crate::selection::Selection;
use crate::{Error, Options, Program};

const NAMES: [&str; 2] = ["left", "right"];

/// The width of the page if it does not go to a terminal, and the least that it has if it does.
const DEFAULT_WIDTH: usize = 160;
const NARROWEST: usize = 40;

#[derive(Args, Debug)]
#[command(next_help_heading = "Comparing")]
pub(super) struct Arguments {
    /// The options of the right side, such as '-O1 --disable licm'. They stand alone, except that
    /// -D, --cache, --vector-bits, --threads, --nest and --external-pass hold for both sides
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    against: String,
    /// Keep this many equal lines of IR around each difference
    #[arg(long, value_name = "LINES", default_value_t = 3)]
    context: usize,
    /// Show every remark that differs, and not just the main ones
    #[arg(long)]
    all: bool,
    /// Fit both columns into this many characters [default: the terminal's]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(NARROWEST as u64..))]
    width: Option<usize>,
    /// What the program reads [default: NAME.in, or else standard input]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Compare the IR and the remarks alone
    #[arg(long)]
    no_run: bool,
    #[command(flatten)]
    resources: ResourceArguments,
    #[command(flatten)]
    source: FileArguments,
}

/// What one pipeline made.
struct Side {
    /// The options that set it apart from the other.
    title: String,
    passes: Vec<&'static str>,
    program: Program,
    /// Whether its machine code is sure to stay within its own memory.
    is_safe: bool,
}

impl Side {
    fn optimize(session: &mut Session, mut program: Program, title: String) -> Result<Self, Error> {
        session.optimize(&mut program)?;
        let pipeline = session.options.pipeline();
        let passes: Vec<_> = pipeline.iter().map(|pass| pass.name).collect();
        let is_safe = pipeline.into_iter().all(is_built_in)
            && !passes.iter().any(|name| ["unchecked", "trust"].contains(name))
            && !session.options.request.is_forced
            && !program.source().is_ir();
        Ok(Self { title, passes, program, is_safe })
    }
}

struct Comparison<'a> {
    sides: &'a [Side; 2],
    selection: Selection<'a>,
    rows: Vec<Row>,
    trial: Option<Trial>,
}

impl Comparison<'_> {
    /// The remarks that only this side has.
    fn own_remarks(&self, side: usize) -> Vec<&Remark> {
        let [mut own, mut others] = [side, 1 - side].map(|side| self.sides[side].program.remarks());
        own.retain(|remark| is_selected(remark, self.selection));
        cancel(&mut own, &mut others, |remark| remark);
        // Code that has been generated anew keeps its line, but not always its column.
        cancel(&mut own, &mut others, |Remark { pass, function, location, message, .. }| {
            (pass, function, location.line, message)
        });
        own
    }

    /// The size of this side's code, with a terminator for each block.
    fn instructions(&self, side: usize) -> usize {
        let functions = self.selection.functions(self.sides[side].program.module());
        functions.map(|function| function.instructions().count() + function.layout.len()).sum()
    }
}

pub(super) fn main(
    arguments: &Arguments,
    typed: &ArgMatches,
    catalog: &Catalog,
) -> Result<(), Error> {
    let FileArguments { file, compile } = &arguments.source;
    let wants_json = compile.wants_json("compare")?;
    let mut left = Session::new(compile, catalog)?;
    let (against, [left_title, right_title]) = options::resolve(typed, &arguments.against)?;
    let mut right = Session::new(&against, catalog).map_err(blame_quotes)?;
    (left.options.wants_remarks, right.options.wants_remarks) = (true, true);
    keep_last_definitions(&mut right.options.definitions);
    // An external pass that only the right side runs deserves no note that it is unused.
    let runs = |options: &Options, name| options.pipeline().iter().any(|pass| pass.name == name);
    let mut externals = std::mem::take(&mut left.options.external_passes);
    externals.retain(|external| {
        let name = external.stand_in.name;
        runs(&left.options, name) || !runs(&right.options, name)
    });
    left.options.external_passes = externals;
    if compile.chooses_passes() && !against.chooses_passes() {
        note("`--against` names neither a level nor passes, so the right side has -O2");
    }

    // The file is read once, for it may be a pipe.
    let first = left.translate(file)?;
    let second = Program::translate(first.source().clone(), &right.options)?;
    let original = first.module().clone();
    warn(first.source_warnings());
    let sides = [
        Side::optimize(&mut left, first, left_title)?,
        Side::optimize(&mut right, second, right_title).map_err(blame_quotes)?,
    ];
    let comparison = Comparison {
        sides: &sides,
        selection: left.selection,
        rows: align(sides.each_ref().map(|side| side.program.module()), left.selection),
        trial: if arguments.no_run { None } else { Trial::of(&sides, arguments, &original)? },
    };
    match wants_json {
        true => print_json(&comparison.as_json()),
        false => print_styled(&comparison.as_text(arguments)),
    }
}

/// Strikes out pairs of a remark from each list, if the two have the same key.
fn cancel<'a, Key: Hash + Eq>(
    first: &mut Vec<&'a Remark>,
    second: &mut Vec<&'a Remark>,
    key: impl Fn(&'a Remark) -> Key,
) {
    let mut surplus = HashMap::<Key, isize>::new();
    for (remarks, sign) in [(&*first, 1), (&*second, -1)] {
        remarks.iter().for_each(|remark| *surplus.entry(key(remark)).or_default() += sign);
    }
    for (remarks, sign) in [(first, 1), (second, -1)] {
        remarks.retain(|remark| {
            let count = surplus.entry(key(remark)).or_default();
            let is_spare = count.signum() == sign;
            *count -= if is_spare { sign } else { 0 };
            is_spare
        });
    }
}

/// A `-D` inside the quotes replaces the shared one of its name.
fn keep_last_definitions(definitions: &mut Vec<(String, String)>) {
    let mut seen = HashSet::new();
    definitions.reverse();
    definitions.retain(|(name, _)| seen.insert(name.clone()));
    definitions.reverse();
}

impl Arguments {
    fn width(&self) -> usize {
        let terminal = || Some(usize::from(console::Term::stdout().size_checked()?.1));
        self.width.or_else(terminal).unwrap_or(DEFAULT_WIDTH).max(NARROWEST)
    }
}
