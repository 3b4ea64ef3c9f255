//! What passes say about their work.
//!
//! A pass sees IR, and a reader sees the source. So a remark [quotes the source](source), says
//! [which copy](versions) of it is meant, and is not made at all about code that only a pass has
//! written. In the end, only those that [still stand](standing) are shown.

mod source;
mod standing;
mod versions;

use std::sync::Arc;

use cranelift_entity::EntitySet;
use loupec_ir::{Block, Function, Location, LoopMark, Module, Opcode, Shape, Terminator, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::source::{Mentions, SourceIndex};
pub use self::versions::CallSite;
use self::versions::CodeVersion;
pub(crate) use self::versions::Versions;
use crate::Pass;
use crate::analysis::LoopForest;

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
    /// The source function that its place is in, or nothing for a place outside them all.
    pub function: String,
    /// The place that it is about.
    pub location: Location,
    /// What was decided and why. Further lines, if any, show the working.
    pub message: String,
    /// If it is only about inlined or specialized copies of the function, the calls that they are for.
    pub calls: Vec<CallSite>,
}

/// What a remark is attached to, which tells one copy of a line from another.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    /// The value that it is about.
    Subject(Value),
    /// A value that it mentions.
    Near(Value),
    /// A loop, by its header if that is known.
    Loop(Option<Block>),
    Place,
}

/// What a pass has done to some code, after which not all that others find there holds of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reworking {
    /// It stands several times, as in an unrolled loop. In each copy, a counter may be constant.
    Copied,
    /// The loop optimizer has written it anew, with counters, bounds and addresses of its own.
    Rebuilt,
}

impl Reworking {
    /// Whether what `pass` finds in such code is still worth saying.
    fn admits(self, pass: &str) -> bool {
        let is_on_operators = matches!(
            pass,
            "strength" | "invariant-division" | "ranges" | "narrow" | "contract" | "reassociate"
        );
        let is_on_values = matches!(
            pass,
            "fold" | "simplify" | "simplify-cfg" | "cse" | "lvn" | "dce" | "if-convert" | "pre"
        );
        match self {
            Self::Copied => !is_on_values,
            Self::Rebuilt => is_on_operators || matches!(pass, "unchecked" | "trust"),
        }
    }
}

/// A remark as it was made.
#[derive(Clone, Debug)]
struct Record {
    remark: Remark,
    run: usize,
    /// The source function that the code had ended up in.
    host: String,
    version: CodeVersion,
    subject: Option<Opcode>,
    has_place: bool,
    is_on_copy: bool,
    is_on_loop: bool,
}

/// Collects remarks. Messages are closures, so that a run that nobody watches formats none.
#[derive(Debug, Default)]
pub struct Remarks {
    is_wanted: bool,
    /// The pass of each run so far.
    runs: Vec<String>,
    records: Vec<Record>,
    pub(crate) source: Option<Arc<SourceIndex>>,
    versions: Arc<Versions>,
    /// The places that now hold nothing but a pass's own code, such as a table's lookup, and those
    /// that hold reworked code. Each is in the source function of that name, or in a copy of it.
    replaced: FxHashSet<(String, Location)>,
    reworked: FxHashMap<(String, Location), Reworking>,
}

impl Remarks {
    /// What stands for the pass in the front end's warnings.
    pub const FRONT_END: &str = "front end";

    pub(crate) fn new(is_wanted: bool) -> Self {
        Self { is_wanted, ..Self::default() }
    }

    /// Whether anyone will read the remarks. Warnings are kept regardless.
    pub fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    /// Takes note of what the front end has made of a program, for remarks to quote, and of its
    /// warnings. Without this, remarks are in the IR's terms.
    pub fn begin(&mut self, module: &Module, warnings: impl Iterator<Item = (Location, String)>) {
        // Only `reassociate` quotes the source in a warning.
        let may_warn = |function: &Function| {
            function.instructions().any(|value| function.flags(value).reassociate)
        };
        if self.is_wanted || module.functions.values().any(may_warn) {
            self.source = Some(Arc::new(SourceIndex::new(module)));
        }
        let outside = Function::new("", loupec_ir::Type::VOID);
        for (at, message) in warnings.filter(|_| self.is_wanted).collect::<Vec<_>>() {
            self.warning(&outside, at, || message);
        }
    }

    /// Attributes the remarks that follow to `pass`.
    pub fn begin_pass(&mut self, pass: &str) {
        self.runs.push(pass.into());
    }

    /// Says what the pass changed.
    pub fn applied(&mut self, function: &Function, at: Location, message: impl FnOnce() -> String) {
        self.add(Verdict::Applied, function, at, Anchor::Place, message);
    }

    /// Says what the pass left alone, why, and what the programmer could write instead.
    pub fn missed(&mut self, function: &Function, at: Location, message: impl FnOnce() -> String) {
        self.add(Verdict::Missed, function, at, Anchor::Place, message);
    }

    /// Warns the programmer.
    pub fn warning(&mut self, function: &Function, at: Location, message: impl FnOnce() -> String) {
        self.add(Verdict::Warning, function, at, Anchor::Place, message);
    }

    /// Hands over the remarks so far, as they were made: with repetitions, and misses since made good.
    pub fn take(&mut self) -> Vec<Remark> {
        self.records.drain(..).map(|record| record.remark).collect()
    }

    pub(crate) fn add(
        &mut self,
        verdict: Verdict,
        function: &Function,
        at: Location,
        anchor: Anchor,
        message: impl FnOnce() -> String,
    ) {
        let is_warning = verdict == Verdict::Warning;
        if !self.is_wanted && !is_warning {
            return;
        }
        let (host, has_place) = (function.source_name(), at.is_known());
        let location = if has_place { at } else { function.location };
        if !is_warning && self.is_built_in() && !self.is_news(verdict, function, location, anchor) {
            return;
        }
        let owner = self.source.as_ref().and_then(|source| source.function_at(location));
        let owner = owner.map_or(host, |owner| &owner.name);
        // A warning asks for a change to the line, whichever copy has shown the need.
        let version = if is_warning {
            CodeVersion::General
        } else {
            self.versions.of(function, anchor, owner)
        };
        let (pass, message, calls) = (self.pass().into(), message(), Vec::new());
        self.records.push(Record {
            remark: Remark { pass, verdict, function: owner.into(), location, message, calls },
            run: self.runs.len(),
            host: host.into(),
            version,
            subject: if let Anchor::Subject(value) = anchor {
                function.opcode(value)
            } else {
                None
            },
            has_place,
            is_on_copy: self.reworked.get(&(host.into(), location)) == Some(&Reworking::Copied),
            is_on_loop: matches!(anchor, Anchor::Loop(_)),
        });
    }

    fn pass(&self) -> &str {
        self.runs.last().map_or(Self::FRONT_END, |pass| pass)
    }

    /// Whether the pass is one of ours. A user's own pass is heard whatever it speaks of.
    pub(crate) fn is_built_in(&self) -> bool {
        Pass::named(self.pass()).is_some()
    }

    /// Whether a remark would tell of the source, and not of what another pass has written.
    fn is_news(&self, verdict: Verdict, function: &Function, at: Location, anchor: Anchor) -> bool {
        let place = (function.source_name().to_owned(), at);
        let source = self.source.as_deref();
        let admits = self.reworked.get(&place).is_none_or(|how| how.admits(self.pass()));
        let is_of_source = match anchor {
            Anchor::Subject(value) => admits && source.is_none_or(|it| it.has(function, value)),
            Anchor::Near(_) => admits,
            // At a function's name is the loop that its recursion has become, which nobody wrote.
            // A snippet has no name, and may start with a loop.
            Anchor::Loop(_) => {
                let owner = source.and_then(|source| source.function_at(at));
                let has_it = |owner: &Function| {
                    owner.location != at
                        || owner.layout[1..].iter().any(|&it| owner[it].location == at)
                };
                verdict == Verdict::Applied || owner.is_none_or(has_it)
            }
            Anchor::Place => admits && (function.origin.is_none() || at != function.location),
        };
        // A division's check is at its place, and outlives it.
        let is_check = matches!(anchor, Anchor::Subject(value)
            if function.opcode(value).is_some_and(|opcode| opcode.shape() == Shape::Check));
        is_of_source && (is_check || !self.replaced.contains(&place))
    }

    /// The record of copies, to add to, if anyone will ask.
    pub(crate) fn versions(&mut self) -> Option<&mut Versions> {
        self.is_wanted.then(|| Arc::make_mut(&mut self.versions))
    }

    /// Ends all remarks on a place, which the pass has filled with code of its own.
    pub(crate) fn note_replaced(&mut self, function: &Function, at: Location) {
        self.replaced.extend(self.is_wanted.then(|| (function.source_name().into(), at)));
    }

    /// Notes what the pass has done to the code of `blocks`.
    pub(crate) fn note_reworked(&mut self, function: &Function, blocks: &[Block], how: Reworking) {
        for block in blocks.iter().filter(|_| self.is_wanted).map(|&block| &function[block]) {
            let instructions = block.instructions.iter().map(|&value| function[value].location);
            let branch = match block.terminator {
                Terminator::Branch { location, .. } => Some(location),
                _ => None,
            };
            for at in instructions.chain(branch).chain([block.location]).filter(|at| at.is_known())
            {
                let known = self.reworked.entry((function.source_name().into(), at)).or_insert(how);
                *known = how.max(*known);
            }
        }
    }

    /// Takes back what was said to be applied to the loop at a place.
    pub(crate) fn retract_loop(&mut self, function: &Function, at: Location) {
        self.records.retain(|Record { remark, host, is_on_loop, .. }| {
            let is_here = *is_on_loop && host == function.source_name() && remark.location == at;
            !is_here || remark.verdict != Verdict::Applied
        });
    }

    /// An empty collection for another thread of the same pass, to [merge](Self::merge) later.
    pub(crate) fn branch(&self) -> Self {
        Self {
            is_wanted: self.is_wanted,
            runs: self.runs.clone(),
            records: Vec::new(),
            source: self.source.clone(),
            versions: self.versions.clone(),
            replaced: self.replaced.clone(),
            reworked: self.reworked.clone(),
        }
    }

    pub(crate) fn merge(&mut self, branch: Self) {
        self.records.extend(branch.records);
        self.replaced.extend(branch.replaced);
        for (place, how) in branch.reworked {
            self.reworked.entry(place).and_modify(|known| *known = how.max(*known)).or_insert(how);
        }
    }
}

/// The values of the loops that run only in place of a generated nest, or for iterations that are left over.
pub(crate) fn fallback_values(function: &Function) -> EntitySet<Value> {
    let mut values = EntitySet::new();
    let is_marked =
        |block: Block| matches!(function[block].mark, LoopMark::Fallback | LoopMark::Spare);
    if function.layout.iter().copied().any(is_marked) {
        let forest = LoopForest::of(function);
        for id in forest.loops().filter(|&id| is_marked(forest[id].header)) {
            for block in forest[id].blocks.iter().map(|&block| &function[block]) {
                values.extend(block.parameters.iter().chain(&block.instructions).copied());
            }
        }
    }
    values
}
