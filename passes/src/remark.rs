//! What passes say about their work.

use loupec_ir::{Function, Location};
use rustc_hash::FxHashSet;

/// What a remark reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// The pass changed something.
    Applied,
    /// The pass left something alone that a reader might expect it to change.
    Missed,
    /// The program may not mean what its author thinks.
    Warning,
}

/// One decision of a pass, in the source's terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Remark {
    /// The pass that made it.
    pub pass: String,
    /// What it reports.
    pub verdict: Verdict,
    /// The source function that it is about.
    pub function: String,
    /// The place that it is about.
    pub location: Location,
    /// What was decided and why. Further lines, if any, show the working.
    pub message: String,
}

/// Collects remarks. Messages are closures, so that a run that nobody watches formats none.
#[derive(Debug, Default)]
pub struct Remarks {
    is_wanted: bool,
    pass: String,
    remarks: Vec<Remark>,
    /// The places at which a pass has put code of its own, such as the counters of a new loop. What
    /// later passes do to that would mean nothing to a reader of the source.
    pub(crate) generated: FxHashSet<Location>,
}

impl Remarks {
    pub(crate) fn new(is_wanted: bool) -> Self {
        Self { is_wanted, ..Self::default() }
    }

    /// Whether anyone will read the remarks. Warnings are kept regardless.
    pub fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    /// Attributes the remarks that follow to `pass`.
    pub fn begin_pass(&mut self, pass: &str) {
        pass.clone_into(&mut self.pass);
    }

    /// Says what the pass changed.
    pub fn applied(&mut self, function: &Function, at: Location, message: impl FnOnce() -> String) {
        self.add(Verdict::Applied, function, at, message);
    }

    /// Says what the pass left alone, why, and what the programmer could write instead.
    pub fn missed(&mut self, function: &Function, at: Location, message: impl FnOnce() -> String) {
        self.add(Verdict::Missed, function, at, message);
    }

    /// Warns the programmer.
    pub fn warning(&mut self, function: &Function, at: Location, message: impl FnOnce() -> String) {
        self.add(Verdict::Warning, function, at, message);
    }

    /// Hands over the remarks so far.
    pub fn take(&mut self) -> Vec<Remark> {
        std::mem::take(&mut self.remarks)
    }

    /// An empty collection for another thread of the same pass, to [merge](Self::merge) later.
    pub(crate) fn branch(&self) -> Self {
        let (pass, generated) = (self.pass.clone(), self.generated.clone());
        Self { pass, generated, ..Self::new(self.is_wanted) }
    }

    pub(crate) fn merge(&mut self, branch: Self) {
        self.remarks.extend(branch.remarks);
        self.generated.extend(branch.generated);
    }

    fn add(
        &mut self,
        verdict: Verdict,
        function: &Function,
        at: Location,
        message: impl FnOnce() -> String,
    ) {
        if self.is_wanted || verdict == Verdict::Warning {
            self.remarks.push(Remark {
                pass: self.pass.clone(),
                verdict,
                function: function.source_name().to_owned(),
                location: if at.is_known() { at } else { function.location },
                message: message(),
            });
        }
    }
}
