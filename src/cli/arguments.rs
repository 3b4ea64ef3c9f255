//! The options that several commands share.

use std::num::{NonZeroUsize, ParseIntError};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use loupec_backend::{Backend, BackendOptions};
use loupec_ir::Target;
use loupec_passes::loops::Request;
use loupec_passes::{CacheSizes, Level};

use super::catalog::Catalog;
use crate::document::Notation;
use crate::external::ExternalPass;
use crate::host::parse_size;
use crate::{Error, Options, RunOptions};

/// A file, and how to compile it.
#[derive(Args, Debug)]
pub(super) struct FileArguments {
    /// A .c, .sy or .ir file, or - for C on standard input
    #[arg(help_heading = None)]
    pub file: PathBuf,
    #[command(flatten)]
    pub compile: CompileArguments,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Compiling")]
pub(super) struct CompileArguments {
    /// 0: SSA alone; 1: scalar, arithmetic and recursion passes; 2: also loop nests, SIMD, threads
    /// [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = parse_level)]
    level: Option<Level>,
    /// Run exactly these passes; `none` for none
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    passes: Option<Vec<String>>,
    /// Leave these passes out
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    disable: Vec<String>,
    /// Define a pass for --passes: a program that filters the textual IR, or with `json:` its JSON
    #[arg(long, value_name = "NAME=[json:]COMMAND", value_parser = ExternalPass::parse)]
    external_pass: Vec<ExternalPass>,
    /// Define a macro, as 1 if it is given no value
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    definitions: Vec<String>,
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "FOLDER")]
    include_folders: Vec<PathBuf>,
    /// Read bare statements, as on a slide, with no function and no declarations
    #[arg(long)]
    snippet: bool,
    /// Allow these floating-point liberties
    #[arg(long, value_name = "LIBERTY,...", value_delimiter = ',')]
    fp: Vec<Liberty>,
    /// Allow all three floating-point liberties
    #[arg(long)]
    fast_math: bool,
    /// Drop the run-time checks and trust `assume`, as C does
    #[arg(long)]
    unchecked: bool,
    /// Compute every double as a pair of floats
    #[arg(long)]
    emulate_double: bool,
    /// Tune for and simulate these caches, such as 32K,1M, in place of the host's
    #[arg(long, value_name = "L1,L2", value_parser = parse_caches)]
    cache: Option<CacheSizes>,
    /// Tune for vectors of this width; with 128, Cranelift compiles everything [default: the host's,
    /// or 256 with --cache]
    #[arg(long, value_name = "128|256", value_parser = parse_target)]
    vector_bits: Option<Target>,
    /// Which back end makes the machine code
    #[arg(long, default_value = "auto")]
    backend: BackendName,
    /// Let our own back end hand out only this many registers of each class, from 4 to 16. Scalar
    /// code also needs `--backend own`
    #[arg(long, value_name = "K", value_parser = parse_registers)]
    registers: Option<u8>,
    /// Use at most this many threads, to compile and to run [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    transform: TransformArguments,
    #[command(flatten)]
    pub dumps: DumpArguments,
    /// Show only this function, with the code outlined from it
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Show the time that each phase and pass takes
    #[arg(long)]
    pub time: bool,
    /// The form of the results; CSV is for `check` and `mark`, Markdown and LaTeX for `deps` and
    /// `analyze`, SVG for `deps`, and DOT for `analyze interference`
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Transforming a loop nest")]
struct TransformArguments {
    /// The loop that starts on this line, with those inside it; needless if there is only one
    #[arg(long, value_name = "LINE[:COLUMN]", value_parser = parse_place)]
    nest: Option<(u32, Option<u32>)>,
    /// Such as 'interchange(i,j)', 'skew(j,i,2)' or 'tile(32,32)'; repeat it to compose
    #[arg(long = "transform", value_name = "T")]
    transformations: Vec<String>,
    /// Apply the transformation even if it is illegal, to show the wrong answer
    #[arg(long, requires = "transformations")]
    force: bool,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Looking inside")]
pub(super) struct DumpArguments {
    /// Dump the IR before these passes, or `all`
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub print_before: Vec<String>,
    /// Dump the IR after these passes, or `all`
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub print_after: Vec<String>,
    /// Dump the IR around each pass that changes it
    #[arg(long)]
    pub print_changed: bool,
    /// Dump differences in place of the whole IR; alone, for each pass that changes it
    #[arg(long)]
    pub diff: bool,
}

/// What a program may use as it runs.
#[derive(Args, Debug)]
#[command(next_help_heading = "Running")]
pub(super) struct ResourceArguments {
    /// Stop the program after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Stop the program if it needs more memory than this, such as 512M
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_memory: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Csv,
    Markdown,
    Latex,
    Svg,
    #[value(alias = "graphviz")]
    Dot,
}

impl Format {
    /// What a document is written in for this format.
    pub fn notation(self) -> Notation {
        match self {
            Self::Markdown => Notation::Markdown,
            Self::Latex => Notation::Latex,
            _ => Notation::Terminal,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Liberty {
    Reassociate,
    Contract,
    Reciprocal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum BackendName {
    /// Our own for loops with 256-bit vectors, and Cranelift for the rest
    Auto,
    /// Our own for every function that calls nothing
    Own,
    /// Cranelift for everything
    Cranelift,
}

impl CompileArguments {
    pub fn options(&self, catalog: &Catalog) -> Result<Options, Error> {
        let catalog = &catalog.with(self.external_pass.iter().map(|external| external.stand_in));
        let dumped = self.dumps.print_before.iter().chain(&self.dumps.print_after);
        for name in dumped.filter(|&name| name != "all").chain(&self.disable) {
            catalog.find(name)?;
        }
        if self.registers.is_some() && self.backend == BackendName::Cranelift {
            let clash =
                "`--registers` limits our own back end, which `--backend cranelift` switches off";
            return Err(Error::Usage(clash.into()));
        }
        let passes = self.passes.as_ref().map(|names| {
            let names = names.iter().filter(|&name| !name.is_empty() && name != "none");
            names.map(|name| catalog.find(name)).collect()
        });
        let definitions = self.definitions.iter().map(|definition| {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            (name.to_owned(), value.to_owned())
        });
        let mut options = Options {
            level: self.level.unwrap_or_default(),
            passes: passes.transpose()?,
            disabled: self.disable.clone(),
            definitions: definitions.collect(),
            include_folders: self.include_folders.clone(),
            is_snippet: self.snippet,
            is_unchecked: self.unchecked,
            emulates_double: self.emulate_double,
            request: self.transform.request()?,
            caches: self.cache,
            target: self.vector_bits,
            backend: match self.backend {
                BackendName::Auto => Backend::Automatic,
                BackendName::Own => Backend::Own,
                BackendName::Cranelift => Backend::Cranelift,
            },
            registers: self.registers,
            threads: self.threads,
            external_passes: self.external_pass.clone(),
            ..Options::default()
        };
        let allows = |liberty| self.fast_math || self.fp.contains(&liberty);
        options.liberties.reassociate = allows(Liberty::Reassociate);
        options.liberties.contract = allows(Liberty::Contract);
        options.liberties.reciprocal = allows(Liberty::Reciprocal);
        Ok(options)
    }

    /// Refuses `--snippet` for a command that runs programs.
    pub fn require_program(&self, command: &str) -> Result<(), Error> {
        let refusal = format!(
            "`{command}` needs a whole program, and a snippet has no `main` and no data; \
             `--snippet` is for `deps`, `explain`, `analyze`, `emit`, `compare` and `report`"
        );
        if self.snippet { Err(Error::Usage(refusal)) } else { Ok(()) }
    }

    /// Whether the user has said which passes to run.
    pub fn chooses_passes(&self) -> bool {
        self.level.is_some() || self.passes.is_some()
    }

    /// The format that was asked for, if it is text or one of the `others` that `command` has.
    pub fn format(&self, command: &str, others: &[Format]) -> Result<Format, Error> {
        let name = match self.format {
            format if format == Format::Text || others.contains(&format) => return Ok(format),
            Format::Markdown => "Markdown".into(),
            Format::Latex => "LaTeX".into(),
            format => format!("{format:?}").to_uppercase(),
        };
        Err(Error::Usage(format!("`{command}` has no {name} format")))
    }

    /// Refuses any other format for a command that has only text.
    pub fn require_text(&self, command: &str) -> Result<(), Error> {
        self.format(command, &[]).map(drop)
    }

    /// Whether a command that has text and JSON is to give JSON.
    pub fn wants_json(&self, command: &str) -> Result<bool, Error> {
        Ok(self.format(command, &[Format::Json])? == Format::Json)
    }
}

impl DumpArguments {
    pub fn are_wanted(&self) -> bool {
        self.print_changed
            || self.diff
            || !self.print_before.is_empty()
            || !self.print_after.is_empty()
    }
}

impl TransformArguments {
    fn request(&self) -> Result<Request, Error> {
        let mut request = Request::default();
        request.steps =
            self.transformations.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
        request.line = self.nest.map(|(line, _)| line);
        request.column = self.nest.and_then(|(_, column)| column);
        request.is_forced = self.force;
        Ok(request)
    }
}

impl ResourceArguments {
    pub fn options(&self) -> RunOptions {
        let Self { timeout, max_memory } = *self;
        RunOptions { timeout, maximum_memory: max_memory, ..RunOptions::default() }
    }
}

fn parse_level(text: &str) -> Result<Level, &'static str> {
    match text {
        "0" => Ok(Level::O0),
        "1" => Ok(Level::O1),
        "2" | "3" => Ok(Level::O2),
        _ => Err("the levels are -O0, -O1 and -O2"),
    }
}

fn parse_place(text: &str) -> Result<(u32, Option<u32>), ParseIntError> {
    match text.split_once(':') {
        Some((line, column)) => Ok((line.parse()?, Some(column.parse()?))),
        None => Ok((text.parse()?, None)),
    }
}

fn parse_target(text: &str) -> Result<Target, &'static str> {
    let is_named = |target: &Target| target.vector_bits.to_string() == text;
    [Target::BASELINE, Target::AVX2].into_iter().find(is_named).ok_or("the widths are 128 and 256")
}

fn parse_registers(text: &str) -> Result<u8, &'static str> {
    let count =
        text.parse().ok().filter(|count| (BackendOptions::FEWEST_REGISTERS..=16).contains(count));
    count.ok_or(
        "expected a number from 4, which one instruction can need, to 16, which the processor has",
    )
}

fn parse_caches(text: &str) -> Result<CacheSizes, String> {
    let (first, second) = text.split_once(',').ok_or("expected two sizes, such as 32K,1M")?;
    let (first, second) = (parse_size(first)?, parse_size(second)?);
    if first < 1 << 10 || first > second || second > 1 << 30 {
        return Err("the sizes must lie between 1K and 1G, the smaller first".into());
    }
    Ok(CacheSizes { first, second })
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= 1e9);
    seconds.map(Duration::from_secs_f64).ok_or("expected a positive number of seconds")
}
