//! From source to optimized IR, a pass at a time.

use std::collections::VecDeque;
use std::sync::OnceLock;

use annotate_snippets::Level;
use loupec_ir::{Module, verify, verify_any_graph};
use loupec_passes::{Context, Pass, Remark, Remarks, Verdict};

use crate::diagnostic::Draft;
use crate::remark::advice;
use crate::{Diagnostic, Error, Options, Source, host, kernels};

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
    pub(crate) options: Options,
    verifies: bool,
    /// Whether anyone may look at the module between two passes.
    pub(crate) is_watched: bool,
    /// The remarks that stand after the latest pass, once someone has asked.
    remarks: OnceLock<Vec<(usize, Remark)>>,
    source_warnings: Vec<Diagnostic>,
}

impl Program {
    /// The program as the front end leaves it, with all of its passes still to run.
    ///
    /// Unlike [`compile`], this and the passes use the caller's stack, of which they may need
    /// several MiB.
    pub fn translate(mut source: Source, options: &Options) -> Result<Self, Error> {
        let pending = options.pipeline().into();
        let (module, source_warnings) = source.translate(options)?;
        let verifies = options.verifies || source.is_ir();
        let mut context = Context::new(options.for_passes());
        if !source.is_ir() {
            let warnings = source_warnings.iter().map(|it| (it.place, it.full_message()));
            context.remarks.begin(&module, warnings);
        }
        let mut program = Self {
            source,
            module,
            context,
            pending,
            options: options.clone(),
            verifies,
            is_watched: true,
            remarks: OnceLock::new(),
            source_warnings,
        };
        if options.verifies {
            program.verify(|| "the front end".into())?;
        }
        program.hear_backend();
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
        self.remarks.take();
        let mut externals = self.options.external_passes.iter();
        let changed = match externals.find(|found| std::ptr::eq(found.stand_in, pass)) {
            Some(external) => {
                self.context.remarks.begin_pass(pass.name);
                self.context.note_change();
                external.run(&mut self.module)?
            }
            None => pass.run_before(next, &mut self.module, &mut self.context),
        };
        if let Some(error) = self.context.take_request_error() {
            return Err(error.into());
        }
        // Only the built-in passes have earned trust.
        if self.verifies || !is_built_in(pass) {
            self.verify(|| format!("the pass `{}`", pass.name))?;
        }
        self.hear_backend();
        Ok(changed)
    }

    /// Once the last pass has run, adds the back end's remarks.
    fn hear_backend(&mut self) {
        if self.pending.is_empty() && self.options.wants_remarks {
            kernels::add_remarks(
                &self.module,
                &self.options.for_backend(),
                &mut self.context.remarks,
            );
        }
    }

    /// What the program was compiled from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The program's IR.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// What the front end, the passes and the back end have said so far and still holds, in the
    /// source's order.
    ///
    /// If a remark would advise `--fp reassociate`, the program is compiled again to see if it helps.
    pub fn remarks(&self) -> Vec<&Remark> {
        self.staged_remarks().iter().map(|(_, remark)| remark).collect()
    }

    /// The same, each after the number of passes that had begun when it was made.
    pub(crate) fn staged_remarks(&self) -> &[(usize, Remark)] {
        self.remarks.get_or_init(|| {
            let mut remarks = self.context.remarks.standing(&self.module);
            advice::keep_if_it_helps(&mut remarks, || self.remarks_with_reassociation());
            remarks
        })
    }

    fn remarks_with_reassociation(&self) -> Vec<(usize, Remark)> {
        let mut options = Options { verifies: false, ..self.options.clone() };
        options.liberties.reassociate = true;
        let trial = compile(self.source.clone(), &options);
        trial.map(|trial| trial.context.remarks.standing(&trial.module)).unwrap_or_default()
    }

    /// The front end's warnings.
    pub fn source_warnings(&self) -> &[Diagnostic] {
        &self.source_warnings
    }

    /// The passes' warnings, shown on the source.
    pub fn pass_warnings(&self) -> Vec<Diagnostic> {
        let standing = self.context.remarks.standing(&self.module);
        let mut warnings: Vec<_> = standing.iter().map(|(_, remark)| remark).collect();
        warnings.retain(|it| it.verdict == Verdict::Warning && it.pass != Remarks::FRONT_END);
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
        let verify = if self.options.keeps_irreducible { verify_any_graph } else { verify };
        verify(&self.module)
            .map_err(|cause| Error::InvalidIr { culprit: culprit(), cause: Box::new(cause) })
    }
}
