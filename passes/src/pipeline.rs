//! The table of passes, and the order in which they run.

use loupec_ir::Module;

use crate::Context;

/// How hard to optimize.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// SSA construction alone.
    O0,
    /// The scalar, arithmetic and recursion passes.
    O1,
    /// Those, and loop nests, SIMD and threads.
    #[default]
    O2,
}

/// A pass: one row of the table.
#[derive(Debug)]
pub struct Pass {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// In Markdown: what it does, a tested example, why it is sound, and where to read more.
    pub explanation: &'static str,
    /// The lowest level that runs it, or none if only an option of its own does.
    pub level: Option<Level>,
    /// Does the work, and says whether it changed the module.
    pub(crate) transform: fn(&mut Module, &mut Context) -> bool,
}

impl Pass {
    /// A pass of your own, which no level runs. `transform` says whether it changed the module.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        transform: fn(&mut Module, &mut Context) -> bool,
    ) -> Self {
        Self { name, summary, explanation: "", level: None, transform }
    }

    /// The pass called `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        PASSES.iter().copied().find(|pass| pass.name == name)
    }

    /// Runs the pass, and says whether it changed the module.
    pub fn run(&self, module: &mut Module, context: &mut Context) -> bool {
        context.remarks.begin_pass(self.name);
        let changed = (self.transform)(module, context);
        if changed {
            module.functions.values_mut().for_each(|function| function.normalize());
        }
        changed
    }
}

/// Every pass, once.
pub static PASSES: &[&Pass] = &[];

/// The full pipeline, with the reason for each pass's place in it.
static ORDER: &[&Pass] = &[];

/// The passes that run at `level`, in order. Some run more than once.
pub fn pipeline(level: Level) -> Vec<&'static Pass> {
    ORDER.iter().copied().filter(|pass| pass.level.is_some_and(|lowest| lowest <= level)).collect()
}
