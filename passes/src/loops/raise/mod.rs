//! Raising: from the blocks of a loop nest to its [polyhedral model](crate::loops::model).
//!
//! Each stage has a file, and may refuse with a reason that a programmer can act on:
//!
//! 1. [`region`] finds the tree of loops, and sees that it only computes;
//! 2. [`domains`] finds the [`counters`] and, through [`forms`] and [`cases`], the iteration domain
//!    of each block;
//! 3. [`memory`] finds the arrays and subscripts, and moves checks into the guard;
//! 4. [`statements`] cuts the code into statements, with [`variables`] for the scalars that cannot
//!    be forwarded and [`values`] for the right-hand sides.

mod cases;
mod choice;
mod counters;
mod delinearization;
mod division;
mod domains;
mod forms;
mod irregularity;
mod lessons;
mod memory;
mod own_checks;
mod piecewise_loops;
mod quoted;
mod region;
mod running;
mod search;
mod statements;
mod values;
mod variables;

use cranelift_entity::EntitySet;
use loupec_ir::{Block, Function, Location, LoopMark, Module, Value};
use smallvec::{SmallVec, smallvec};

use self::domains::Domains;
use self::forms::Forms;
use self::memory::Accesses;
use self::region::Region;
use self::running::{Steps, running_steps};
use self::statements::{Raised, cut};
use crate::analysis::{Induction, Loop, uses_in};
use crate::loops::markers::Markers;
use crate::loops::model::Nest;
use crate::loops::model::guard::Guard;

/// Why a tree of loops has no model.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    /// The place of what is in the way, and in the end that of the outermost loop.
    pub(crate) location: Location,
    pub(crate) reason: String,
}

/// The reason of a nest with no statement, in which there is nothing to optimize.
pub(crate) const ONLY_COUNTS: &str = "it does nothing but count";

fn refuse<T>(location: Location, reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal { location, reason: reason.into() })
}

/// Who the model is for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Purpose<'a> {
    /// The optimizer, which has no use for a loop that tests each of its iterations. And its lanes
    /// run a statement even where the condition is false, so it must not rely on a condition.
    Speed,
    /// `deps` and `--transform`, which also take in all that is [affine in pieces](cases).
    Precision,
    /// `deps --as-written`, which is as precise, about [the source's own statements](quoted).
    Quoting(&'a Markers),
}

/// The facts about a function that all of its nests share.
pub(crate) struct Surroundings<'a> {
    module: &'a Module,
    function: &'a Function,
    purpose: Purpose<'a>,
    pub(crate) induction: Induction,
    /// The values of a loop's header that are used outside the loop, and those that they are
    /// computed from, since the model of a later nest may be in terms of those.
    escaping: EntitySet<Value>,
}

impl<'a> Surroundings<'a> {
    /// The surroundings of a function whose loops have preheaders.
    pub(crate) fn new(module: &'a Module, function: &'a Function, purpose: Purpose<'a>) -> Self {
        let (induction, mut escaping) = (Induction::new(function), EntitySet::new());
        let mut note = |value: Value, user: Block| {
            let (forest, mut pending): (_, SmallVec<[_; 4]>) =
                (&induction.forest, smallvec![value]);
            while let Some(value) = pending.pop() {
                let its_loop = induction.home(value).and_then(|block| forest.headed_by(block));
                if its_loop.is_some_and(|id| !forest.contains(id, user)) && escaping.insert(value) {
                    pending.extend_from_slice(function.operands(value));
                }
            }
        };
        for &block in &function.layout {
            uses_in(function, block).for_each(|value| note(value, block));
            for edge in function[block].terminator.edges() {
                edge.arguments.iter().for_each(|&value| note(value, edge.target));
            }
        }
        Self { module, function, purpose, induction, escaping }
    }

    /// Whether the model takes in what is affine only in pieces.
    fn is_precise(&self) -> bool {
        !matches!(self.purpose, Purpose::Speed)
    }

    /// The models of the largest trees of loops that have one, and why larger trees have none.
    /// After `budget` attempts the rest are refused unseen. A loop on `line` starts a tree of its own.
    pub(crate) fn raise_all(
        &self,
        budget: &mut usize,
        line: Option<u32>,
    ) -> Vec<Result<Nest, Refusal>> {
        let (forest, mut found) = (&self.induction.forest, Vec::new());
        let mut pending: Vec<_> = forest.roots().collect();
        pending.reverse();
        while let Some(root) = pending.pop() {
            let header = &self.function[forest[root].header];
            let is_wanted = |block| {
                forest.headed_by(block).is_some()
                    && Some(self.function[block].location.line) == line
            };
            let has_wanted_loop =
                matches!(forest[root].blocks.iter().copied().position(is_wanted), Some(1..));
            if header.mark != LoopMark::None || has_wanted_loop {
                pending.extend(forest[root].children.iter().rev());
                continue;
            } else if *budget == 0 {
                let reason = "the program has more nests than the loop optimizer's budget allows";
                found.push(refuse(header.location, reason));
                continue;
            }
            *budget -= 1;
            let raised = self.raise(root).and_then(|nest| match self.is_better_in_parts(&nest) {
                true => refuse(
                    Location::UNKNOWN,
                    "a subscript is affine only in the loops inside it, so those are taken alone",
                ),
                false => Ok(nest),
            });
            found.push(raised.or_else(|Refusal { location, mut reason }| {
                pending.extend(forest[root].children.iter().rev());
                if location.is_known() && location.line != header.location.line {
                    reason += &format!(" (line {})", location.line);
                }
                refuse(header.location, reason)
            }));
        }
        found
    }

    /// The model of a tree of counted loops or, failing that, of a [`search`].
    pub(crate) fn raise(&self, root: Loop) -> Result<Nest, Refusal> {
        self.raise_as(root, false).or_else(|refusal| {
            let may_search = !self.is_precise() && self.induction.forest[root].children.is_empty();
            may_search.then(|| self.raise_as(root, true).ok()).flatten().ok_or(refusal)
        })
    }

    fn raise_as(&self, root: Loop, is_search: bool) -> Result<Nest, Refusal> {
        let region = Region::new(self, root, is_search)?;
        let find_domains = |steps: &Steps| {
            let (mut forms, mut guard) = (Forms::new(&region), Guard::default());
            let domains = Domains::new(&mut forms, &mut guard, steps)?;
            Ok((forms, guard, domains))
        };
        let (mut forms, mut guard, mut domains) = find_domains(&Steps::default())?;
        // An outer loop's step may follow from the bounds of an inner one.
        let steps = running_steps(&mut forms, &domains);
        if !steps.is_empty() {
            (forms, guard, domains) = find_domains(&steps)?;
        }
        let accesses = Accesses::new(&mut forms, &domains, &mut guard)?;
        let raised = Raised { forms: &forms, domains: &domains, accesses: &accesses };
        match self.purpose {
            Purpose::Quoting(markers) => quoted::quote(raised, guard, markers),
            _ => cut(raised, guard),
        }
    }
}
