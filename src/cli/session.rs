//! Compiling under the user's eye: with the dumps, warnings and times that the options ask for.

use std::io::{ErrorKind, Read};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::time::Duration;

use loupec_ir::Function;
use loupec_system::{Instant, open, stdin, without_byte_order_mark};

use super::arguments::CompileArguments;
use super::catalog::{Catalog, suggestion};
use super::dump::Dumper;
use super::terminal::{note, tell};
use crate::columns::table;
use crate::selection::Selection;
use crate::{Diagnostic, Error, Options, Program, Source};

/// One file's way through a command.
pub(super) struct Session<'a> {
    pub options: Options,
    pub selection: Selection<'a>,
    arguments: &'a CompileArguments,
    /// Each phase and pass so far, with the time that it took.
    times: Vec<(&'static str, Duration)>,
}

impl<'a> Session<'a> {
    pub fn new(arguments: &'a CompileArguments, catalog: &Catalog) -> Result<Self, Error> {
        let (options, selection) =
            (arguments.options(catalog)?, Selection(arguments.function.as_deref()));
        Ok(Self { options, selection, arguments, times: Vec::new() })
    }

    /// Compiles `file`, and shows its warnings. Freeing the program would only delay the exit.
    pub fn compile(&mut self, file: &Path) -> Result<ManuallyDrop<Program>, Error> {
        let mut program = ManuallyDrop::new(self.translate(file)?);
        warn(program.source_warnings());
        self.optimize(&mut program)?;
        warn(&program.pass_warnings());
        Ok(program)
    }

    /// The same for a program that will only be run, which spares the work on unused functions.
    pub fn compile_to_run(&mut self, file: &Path) -> Result<ManuallyDrop<Program>, Error> {
        self.options.keeps_only_main = !self.arguments.dumps.are_wanted();
        self.compile(file)
    }

    /// Reads `file` and runs the front end.
    pub fn translate(&mut self, file: &Path) -> Result<Program, Error> {
        let start = Instant::now();
        let program = Program::translate(read_source(file)?, &self.options)?;
        self.times.push(("front end", start.elapsed()));
        self.check_selection(&program)?;
        self.check_dumped_passes()?;
        Ok(program)
    }

    /// Runs the passes that remain.
    pub fn optimize(&mut self, program: &mut Program) -> Result<(), Error> {
        program.is_watched = self.arguments.dumps.are_wanted();
        while program.next_pass().is_some() {
            self.run_next_pass(program)?;
        }
        Ok(())
    }

    /// Runs one pass, and says whether it changed the program.
    pub fn run_next_pass(&mut self, program: &mut Program) -> Result<bool, Error> {
        let Some(pass) = program.next_pass() else { return Ok(false) };
        let mut dumper = Dumper::new(&self.arguments.dumps, self.selection);
        dumper.before(pass, program.module());
        let result = self.timed(pass.name, || program.run_next_pass());
        dumper.after(pass, program.module());
        result
    }

    pub fn timed<T>(&mut self, phase: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.times.push((phase, start.elapsed()));
        result
    }

    fn check_selection(&self, program: &Program) -> Result<(), Error> {
        let Selection(Some(name)) = self.selection else { return Ok(()) };
        let module = program.module();
        if self.selection.functions(module).next().is_some() {
            return Ok(());
        }
        let advice = match name.split_once('.') {
            Some((origin, _)) if Selection(Some(origin)).functions(module).next().is_some() => {
                Some(format!("`--function {origin}` also shows what the passes make from it"))
            }
            _ => suggestion(name, module.functions.values().map(Function::source_name)),
        };
        let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
        Err(Error::Usage(format!("{} has no function `{name}`{advice}", program.source().name())))
    }

    /// Says why a dump or an external pass that was asked for will not come.
    fn check_dumped_passes(&self) -> Result<(), Error> {
        for name in self.options.external_passes.iter().map(|external| external.stand_in.name) {
            if !self.options.passes.iter().flatten().any(|pass| pass.name == name) {
                note(&format!("the pass `{name}` does not run, since `--passes` does not name it"));
            }
        }
        let dumps = &self.arguments.dumps;
        for name in dumps.print_before.iter().chain(&dumps.print_after) {
            if name != "all" && !self.options.pipeline().iter().any(|pass| pass.name == name) {
                note(&format!("the pass `{name}` does not run with these options"));
            }
        }
        Ok(())
    }
}

/// The times come last, however the command ends.
impl Drop for Session<'_> {
    fn drop(&mut self) {
        if self.arguments.time && !self.times.is_empty() {
            let total = self.times.iter().map(|(_, time)| time).sum();
            let row = |(phase, time): (&str, Duration)| {
                vec![phase.to_owned(), format!("{:.3}", time.as_secs_f64() * 1e3)]
            };
            let rows: Vec<_> =
                self.times.iter().copied().chain([("total", total)]).map(row).collect();
            tell(&table(&["phase", "ms"], &rows));
        }
    }
}

pub(super) fn read_source(file: &Path) -> Result<Source, Error> {
    if file == "-" { Source::read_from("<stdin>", stdin()) } else { Source::read(file) }
}

/// The contents of the file that differs from `file` only in its extension, if there is one.
pub(super) fn companion(file: &Path, extension: &str) -> Result<Option<Vec<u8>>, Error> {
    let path = file.with_extension(extension);
    let mut bytes = Vec::new();
    match open(&path).and_then(|mut file| file.read_to_end(&mut bytes)) {
        // Unlike source, input and output may be any bytes, so only a byte-order mark has them decoded.
        Ok(_) => Ok(Some(without_byte_order_mark(bytes))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io(format!("read {}", path.display()), cause)),
    }
}

pub(super) fn warn(warnings: &[Diagnostic]) {
    warnings.iter().for_each(|warning| tell(&format!("{}\n\n", warning.styled)));
}
