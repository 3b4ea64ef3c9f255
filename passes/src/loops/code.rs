//! Generated loops, as a tree that can be spelled as C or turned into blocks.

use super::math::{Affine, Formula, Symbol};
use super::model::{Combiner, Place};
use super::schedule::Manner;

/// The code for a whole nest. Its forms are in parameters and `Symbol::Generated`.
#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub(crate) counters: Vec<Counter>,
    pub(crate) body: Vec<Code>,
}

#[derive(Clone, Debug)]
pub(crate) struct Counter {
    pub(crate) name: String,
    /// The source loop that it comes from.
    pub(crate) origin: usize,
    /// Whether the source's counter goes down as this one goes up.
    pub(crate) descends: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Code {
    For(For),
    /// Runs the body if every form is at least zero.
    If(Vec<Affine>, Vec<Code>),
    Threads(Threads),
    Run(Instance),
}

/// A loop from `first` to `last`, both included.
#[derive(Clone, Debug)]
pub(crate) struct For {
    pub(crate) counter: usize,
    pub(crate) first: Formula,
    pub(crate) last: Formula,
    /// `Plain`, `Jammed` or `Vector`.
    pub(crate) manner: Manner,
    /// Forms that are at least zero in every iteration.
    pub(crate) facts: Vec<Affine>,
    /// The variables that are new in each iteration.
    pub(crate) privates: Vec<usize>,
    pub(crate) accumulators: Vec<(Place, Combiner)>,
    pub(crate) body: Vec<Code>,
}

/// Cuts `first..=last` into ranges, and runs the body for each as a task.
#[derive(Clone, Debug)]
pub(crate) struct Threads {
    /// The counters that hold the ends of a task's range.
    pub(crate) ends: [usize; 2],
    pub(crate) first: Formula,
    pub(crate) last: Formula,
    /// Every range but the last is a multiple of this long.
    pub(crate) grain: i64,
    /// The estimated cycles of one instance, and the first and last iteration of each of its loops.
    pub(crate) work: (f64, Vec<(Formula, Formula)>),
    pub(crate) accumulators: Vec<(Place, Combiner)>,
    pub(crate) body: Vec<Code>,
}

/// A statement, with its iteration of each source loop.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub(crate) statement: usize,
    pub(crate) iterations: Vec<(usize, Affine)>,
}

impl Instance {
    /// A form in the source's iterations, as one in the generated counters.
    pub(crate) fn rewritten(&self, form: &Affine) -> Affine {
        form.substituted(|symbol| {
            self.iterations
                .iter()
                .find(|it| Symbol::Iteration(it.0) == symbol)
                .map(|it| it.1.clone())
        })
    }
}

impl Code {
    pub(crate) fn body(&self) -> &[Code] {
        match self {
            Self::For(For { body, .. })
            | Self::If(_, body)
            | Self::Threads(Threads { body, .. }) => body,
            Self::Run(_) => &[],
        }
    }

    /// Everything in `body`, at any depth.
    pub(crate) fn all(body: &[Code]) -> Vec<&Code> {
        body.iter().flat_map(|code| [code].into_iter().chain(Self::all(code.body()))).collect()
    }

    pub(crate) fn instances(body: &[Code]) -> impl Iterator<Item = &Instance> {
        Self::all(body).into_iter().filter_map(|code| match code {
            Self::Run(instance) => Some(instance),
            _ => None,
        })
    }

    /// Whether `body` takes the same path whatever the value of `counter`.
    pub(crate) fn ignores(body: &[Code], counter: usize) -> bool {
        let symbol = Symbol::Generated(counter);
        Self::all(body).into_iter().all(|code| match code {
            Self::For(inner) => !inner.first.mentions(symbol) && !inner.last.mentions(symbol),
            Self::If(conditions, _) => {
                conditions.iter().all(|condition| !condition.mentions(symbol))
            }
            Self::Threads(_) => false,
            Self::Run(_) => true,
        })
    }
}

impl For {
    /// The loop that is the whole body, if its bounds are all that depends on this loop's counter.
    /// Neighbouring iterations can then run together in the part of it that they have in common.
    pub(crate) fn ragged_child(&self) -> Option<&For> {
        match &self.body[..] {
            [Code::For(child)] if !Code::ignores(&self.body, self.counter) => {
                let shares_privates = self.privates.iter().all(|it| child.privates.contains(it));
                (shares_privates && Code::ignores(&child.body, self.counter)).then_some(child)
            }
            _ => None,
        }
    }
}
