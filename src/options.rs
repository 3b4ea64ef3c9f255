//! The choices that decide how a program is compiled, and the passes that they add up to.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use loupec_backend::{Backend, BackendOptions};
use loupec_ir::{Flags, Target};
use loupec_passes::loops::Request;
use loupec_passes::{CacheSizes, Level, Pass};

use crate::external::ExternalPass;
use crate::host;

/// How to compile. The default is `-O2`, with every check and strict floating point.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How hard to optimize.
    pub level: Level,
    /// Exactly these passes, in place of the level's.
    pub passes: Option<Vec<&'static Pass>>,
    /// The names of passes to leave out.
    pub disabled: Vec<String>,
    /// Macros to define, each with its value.
    pub definitions: Vec<(String, String)>,
    /// Where to look for headers, after the folder of the file that includes one.
    pub include_folders: Vec<PathBuf>,
    /// Whether only headers under the program's own folder, and under those, may be included.
    pub confines_includes: bool,
    /// Whether the source is bare statements, with no function around them and no need of
    /// declarations. Such a program can be looked at, but not run.
    pub is_snippet: bool,
    /// The floating-point liberties that hold wherever no pragma says otherwise.
    pub liberties: Flags,
    /// Whether to drop the run-time checks.
    pub is_unchecked: bool,
    /// Whether to compute every `double` as a pair of floats.
    pub emulates_double: bool,
    /// A loop transformation to apply, at any level.
    pub request: Request,
    /// The caches to tune for and to simulate, in place of the host's.
    pub caches: Option<CacheSizes>,
    /// The vectors to tune for, in place of the host's. If `caches` are given, so that the result is
    /// the same on every host, the default is [`Target::AVX2`].
    pub target: Option<Target>,
    /// Which functions go to our own back end, and which to Cranelift.
    pub backend: Backend,
    /// The most registers of each class that our own back end hands out. Fewer than 4 count as 4.
    pub registers: Option<u8>,
    /// Whether to collect remarks other than warnings.
    pub wants_remarks: bool,
    /// Whether to verify the IR after each pass, and each allocation of our own back end. That is
    /// the default in a debug build. The IR of a `.ir` file is always verified.
    pub verifies: bool,
    /// The most threads, in place of one for each core. It holds for the passes, and for the
    /// machine code unless [`RunOptions::threads`](crate::RunOptions::threads) is set.
    pub threads: Option<NonZeroUsize>,
    /// Whether the functions that `main` cannot reach may go.
    pub(crate) keeps_only_main: bool,
    /// Whether a loop that has two entries stays so, for an analysis.
    pub(crate) keeps_irreducible: bool,
    /// The programs behind those of `passes` that are external.
    pub(crate) external_passes: Vec<ExternalPass>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            level: Level::default(),
            passes: None,
            disabled: Vec::new(),
            definitions: Vec::new(),
            include_folders: Vec::new(),
            confines_includes: false,
            is_snippet: false,
            liberties: Flags::default(),
            is_unchecked: false,
            emulates_double: false,
            request: Request::default(),
            caches: None,
            target: None,
            backend: Backend::default(),
            registers: None,
            wants_remarks: false,
            verifies: cfg!(debug_assertions),
            threads: None,
            keeps_only_main: false,
            keeps_irreducible: false,
            external_passes: Vec::new(),
        }
    }
}

impl Options {
    /// The passes that will run, in order.
    pub fn pipeline(&self) -> Vec<&'static Pass> {
        let built_in = |name| Pass::named(name).expect("the table has it");
        let mut passes = self.passes.clone().unwrap_or_else(|| loupec_passes::pipeline(self.level));
        let position_after = |passes: &[&Pass], name| {
            passes.iter().position(|pass| pass.name == name).map(|position| position + 1)
        };
        // An option's pass goes directly after SSA construction, unless `passes` has placed it.
        let mut next = position_after(&passes, "ssa").unwrap_or(0);
        for name in self.option_passes() {
            if position_after(&passes, name).is_none() {
                passes.insert(next, built_in(name));
                next += 1;
            }
        }
        // A check tells the loop passes how long an array is, and range analysis where a value lies.
        // So it is dropped only when they have had their use of it.
        for name in ["unchecked", "trust"] {
            if self.is_unchecked && position_after(&passes, name).is_none() {
                let last_use =
                    passes.iter().rposition(|pass| ["ranges", "unchecked"].contains(&pass.name));
                passes.insert(last_use.map_or(next, |position| position + 1), built_in(name));
            }
        }
        passes.retain(|pass| !self.disabled.iter().any(|name| name == pass.name));
        passes
    }

    /// The passes that no level runs, but that an option has asked for.
    fn option_passes(&self) -> impl Iterator<Item = &'static str> {
        let choices = [
            (!self.request.steps.is_empty(), "transform"),
            (self.emulates_double, "emulate-double"),
        ];
        choices.into_iter().filter_map(|(is_chosen, name)| is_chosen.then_some(name))
    }

    pub(crate) fn for_passes(&self) -> loupec_passes::Options {
        let mut options = loupec_passes::Options::default();
        options.wants_remarks = self.wants_remarks;
        options.keeps_only_main = self.keeps_only_main;
        options.threads = self.threads;
        options.request = self.request.clone();
        options.caches = self.caches.unwrap_or_else(host::cache_sizes);
        options.target = self.target();
        options
    }

    pub(crate) fn for_backend(&self) -> BackendOptions {
        let mut options = BackendOptions::default();
        (options.backend, options.target) = (self.backend, self.target());
        (options.registers, options.verifies) = (self.registers, self.verifies);
        options
    }

    fn target(&self) -> Target {
        let is_wide = self.caches.is_some() || loupec_backend::host_runs_kernels();
        self.target.unwrap_or(if is_wide { Target::AVX2 } else { Target::BASELINE })
    }
}
