//! From source to optimized IR, a pass at a time.

use std::collections::{HashSet, VecDeque};

use annotate_snippets::Level;
use loupec_ir::Module;
use loupec_passes::{Context, Pass, Remark, Verdict};

use crate::diagnostic::Draft;
use crate::external::ExternalPass;
use crate::{Diagnostic, Error, Options, Source, host};

/// Compiles `source` and runs all of the passes that `options` ask for.
pub fn compile(source: Source, options: &Options) -> Result<Program, Error> {
    host::with_large_stack(|| {
        let mut program = Program::translate(source, options)?;
        program.is_watched = false;
        while program.next_pass().is_some() {
            program.run_next_pass()?;
        }
        Ok(program)
    })
}

pub(crate) fn is_built_in(pass: &Pass) -> bool {
    loupec_passes::PASSES.iter().any(|&known| std::ptr::eq(known, pass))
}

/// A program at some point of its way through the passes. It can run at any of them.
#[derive(Debug)]
pub struct Program {
    pub(crate) source: Source,
    pub(crate) module: Module,
    pub(crate) context: Context,
    pending: VecDeque<&'static Pass>,
    external_passes: Vec<ExternalPass>,
    verifies: bool,
    /// Whether anyone may look at the module between two passes.
    pub(crate) is_watched: bool,
    remarks: Vec<Remark>,
    /// The positions in `remarks` of the misses that a later run of their pass has made good.
    overtaken: HashSet<usize>,
    source_warnings: Vec<Diagnostic>,
}

impl Program {
    /// The program as the front end leaves it, with all of its passes still to run.
    ///
    /// Unlike [`compile`], this and the passes use the caller's stack, of which they may need
    /// several MiB.
    pub fn translate(source: Source, options: &Options) -> Result<Self, Error> {
        let pending = options.pipeline().into();
        let (module, source_warnings) = source.translate(options)?;
        let verifies = options.verifies || source.is_ir();
        let context = Context::new(options.for_passes());
        let (external_passes, remarks) = (options.external_passes.clone(), Vec::new());
        let program = Self {
            source,
            module,
            context,
            pending,
            external_passes,
            verifies,
            is_watched: true,
            remarks,
            overtaken: HashSet::new(),
            source_warnings,
        };
        if options.verifies {
            program.verify(|| "the front end".into())?;
        }
        Ok(program)
    }

    /// The pass that is next, unless all have run.
    pub fn next_pass(&self) -> Option<&'static Pass> {
        self.pending.front().copied()
    }

    /// Runs the next pass, and says whether it changed the program.
    pub fn run_next_pass(&mut self) -> Result<bool, Error> {
        let Some(pass) = self.pending.pop_front() else { return Ok(false) };
        let next = self.next_pass().filter(|_| !self.is_watched);
        let external = self.external_passes.iter().find(|found| std::ptr::eq(found.stand_in, pass));
        let changed = match external {
            Some(external) => {
                self.context.note_change();
                external.run(&mut self.module)?
            }
            None => pass.run_before(next, &mut self.module, &mut self.context),
        };
        if let Some(error) = self.context.take_request_error() {
            return Err(error.into());
        }
        self.collect_remarks();
        // Only the built-in passes have earned trust.
        if self.verifies || !is_built_in(pass) {
            self.verify(|| format!("the pass `{}`", pass.name))?;
        }
        Ok(changed)
    }

    fn collect_remarks(&mut self) {
        let new = self.context.remarks.take();
        let applied = new.iter().filter(|remark| remark.verdict == Verdict::Applied);
        let applied: HashSet<_> =
            applied.map(|new| (&new.pass, &new.function, new.location)).collect();
        let is_overtaken = |old: &Remark| {
            old.verdict == Verdict::Missed
                && applied.contains(&(&old.pass, &old.function, old.location))
        };
        let old = (0..).zip(&self.remarks);
        self.overtaken.extend(old.filter(|(_, old)| is_overtaken(old)).map(|(at, _)| at));
        self.remarks.extend(new);
    }

    /// What the program was compiled from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The program's IR.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// What the passes have said so far, in the source's order. A pass that runs twice may say the
    /// same thing twice; it is listed once, and a miss not at all if the second run makes it good.
    pub fn remarks(&self) -> Vec<&Remark> {
        let mut seen = HashSet::new();
        let standing = (0..).zip(&self.remarks).filter(|(at, _)| !self.overtaken.contains(at));
        let mut remarks: Vec<_> =
            standing.map(|(_, remark)| remark).filter(|&remark| seen.insert(remark)).collect();
        remarks.sort_by_key(|remark| remark.location);
        remarks
    }

    /// The remarks in the order that they were made, repetitions and all.
    pub(crate) fn all_remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// The front end's warnings.
    pub fn source_warnings(&self) -> &[Diagnostic] {
        &self.source_warnings
    }

    /// The remarks that are warnings, shown on the source.
    pub fn pass_warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = self.remarks();
        warnings.retain(|remark| remark.verdict == Verdict::Warning);
        // Each inlined copy of a line would warn again.
        warnings.dedup_by_key(|remark| (remark.location, &remark.pass));
        let diagnostic = |remark: &Remark| {
            let mut lines = remark.message.lines();
            let draft = Draft::new(&self.source, Level::WARNING, lines.next().unwrap_or_default());
            draft.at(&self.module.source_name, remark.location).hints(lines).finish()
        };
        warnings.into_iter().map(diagnostic).collect()
    }

    fn verify(&self, culprit: impl FnOnce() -> String) -> Result<(), Error> {
        loupec_ir::verify(&self.module)
            .map_err(|cause| Error::InvalidIr { culprit: culprit(), cause: Box::new(cause) })
    }
}
