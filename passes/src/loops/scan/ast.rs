//! The syntax tree of the new loops, which can be spelled as C or turned into blocks.

use cranelift_entity::PrimaryMap;

use crate::loops::math::{Affine, CounterId, Formula, LoopId};
use crate::loops::model::{Accumulator, Role, Roles, StatementId, VariableId};
use crate::loops::schedule::LoopKind;

/// The code for a whole nest. Its forms are in parameters and `Symbol::Generated`.
#[derive(Clone, Debug)]
pub(crate) struct Ast {
    pub(crate) counters: PrimaryMap<CounterId, NewCounter>,
    pub(crate) body: Vec<Code>,
}

#[derive(Clone, Debug)]
pub(crate) struct NewCounter {
    pub(crate) name: String,
    /// The source loop that it comes from.
    pub(crate) origin: LoopId,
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

#[derive(Clone, Debug)]
pub(crate) struct For {
    pub(crate) counter: CounterId,
    /// Its first and its last value.
    pub(crate) bounds: [Formula; 2],
    /// `Sequential`, `Jammed` or `Vector`.
    pub(crate) kind: LoopKind,
    /// Forms that are at least zero in every iteration.
    pub(crate) facts: Vec<Affine>,
    /// If there are any, the iterations outside all of these do nothing, and are skipped.
    pub(crate) busy_ranges: Vec<BusyRange>,
    /// The variables that are new in each iteration.
    pub(crate) privates: Vec<VariableId>,
    pub(crate) accumulators: Vec<Accumulator>,
    /// If there are any, the body is a list of statements.
    pub(crate) roles: Roles,
    pub(crate) body: Vec<Code>,
}

/// The iterations in which a statement has work, provided that some forms are at least zero.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BusyRange {
    pub(crate) premises: Vec<Affine>,
    pub(crate) bounds: [Formula; 2],
}

/// Cuts what lies within `bounds` into ranges, and runs the body for each as a task.
#[derive(Clone, Debug)]
pub(crate) struct Threads {
    /// The counters that hold the ends of a task's range.
    pub(crate) ends: [CounterId; 2],
    pub(crate) bounds: [Formula; 2],
    /// Every range but the last is a multiple of this long.
    pub(crate) grain: i64,
    /// The estimated cycles of one instance, and the bounds of each of its loops.
    pub(crate) work: (f64, Vec<[Formula; 2]>),
    pub(crate) accumulators: Vec<Accumulator>,
    pub(crate) body: Vec<Code>,
}

/// A statement, with its iteration of each source loop.
#[derive(Clone, Debug)]
pub(crate) struct Instance {
    pub(crate) statement: StatementId,
    pub(crate) iterations: Vec<(LoopId, Affine)>,
}

impl Ast {
    pub(crate) fn is_one_vector_loop(&self) -> bool {
        matches!(&self.body[..], [Code::For(only)] if only.kind.is_vector() && only.may_give_up())
    }
}

impl Code {
    /// `body`, behind `tests` if there are any.
    pub(super) fn guarded(mut tests: Vec<Affine>, mut body: Vec<Code>) -> Vec<Code> {
        if tests.is_empty() || body.is_empty() {
            return body;
        }
        if let [Self::If(more, inner)] = &mut body[..] {
            tests.retain(|test| !more.iter().any(|other| test.follows_from(other)));
            tests.append(more);
            body = std::mem::take(inner);
        }
        vec![Self::If(tests, body)]
    }

    pub(crate) fn body(&self) -> &[Code] {
        match self {
            Self::For(For { body, .. }) | Self::Threads(Threads { body, .. }) => body,
            Self::If(_, body) => body,
            Self::Run(_) => &[],
        }
    }

    /// Everything in `body`, at any depth.
    pub(crate) fn all(body: &[Code]) -> Vec<&Code> {
        body.iter().flat_map(|code| [code].into_iter().chain(Self::all(code.body()))).collect()
    }

    pub(crate) fn instances(body: &[Code]) -> impl Iterator<Item = &Instance> {
        let all = Self::all(body).into_iter();
        all.filter_map(|code| if let Self::Run(instance) = code { Some(instance) } else { None })
    }

    /// Whether `body` takes the same path whatever the value of `counter`.
    pub(crate) fn ignores(body: &[Code], counter: CounterId) -> bool {
        Self::all(body).into_iter().all(|code| match code {
            Self::For(inner) => !inner.bounds.iter().any(|bound| bound.mentions(counter)),
            Self::If(tests, _) => !tests.iter().any(|test| test.mentions(counter)),
            Self::Threads(_) => false,
            Self::Run(_) => true,
        })
    }
}

impl For {
    /// The variables that hand a value from each lane to the next.
    pub(crate) fn handed(&self) -> impl Iterator<Item = VariableId> + '_ {
        self.roles.values().filter_map(|role| match *role {
            Role::HandsOn { variable, .. } => Some(variable),
            _ => None,
        })
    }

    /// The statements that have roles, in order.
    pub(crate) fn cast(&self) -> impl Iterator<Item = (&Instance, Role)> {
        Code::instances(&self.body).filter_map(|run| Some((run, *self.roles.get(&run.statement)?)))
    }

    /// Whether a strip may have to be redone by scalar code.
    pub(crate) fn may_give_up(&self) -> bool {
        self.roles.values().any(|role| role.may_give_up())
    }

    /// The loop that is the whole body, if its bounds are all that depends on this loop's counter.
    /// Neighbouring iterations can then run together in the part of it that they have in common.
    pub(crate) fn ragged_child(&self) -> Option<&For> {
        let [Code::For(child)] = &self.body[..] else { return None };
        let [outside, inside] = [self, child].map(|level| Code::ignores(&level.body, self.counter));
        let shares_privates = self.privates.iter().all(|private| child.privates.contains(private));
        (!outside && inside && shares_privates).then_some(child)
    }
}
