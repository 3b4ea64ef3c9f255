//! The unknowns of affine forms.

use cranelift_entity::entity_impl;
use loupec_ir::Value;

/// A loop of the source, within its nest. An outer loop sorts before an inner one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LoopId(u32);
entity_impl!(LoopId, "loop");

impl LoopId {
    pub(crate) const OUTERMOST: Self = Self(0);
}

/// A counter of the generated code. An outer loop's sorts before an inner loop's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CounterId(u32);
entity_impl!(CounterId, "counter");

/// An integer that is no affine form, such as a quotient.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AuxiliaryId(u32);
entity_impl!(AuxiliaryId, "_q");

/// An integer unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Symbol {
    /// A value that does not change while the nest runs, read as signed: a symbolic constant.
    Parameter(Value),
    /// The iteration of a source loop: its counter divided by its step.
    Iteration(LoopId),
    /// A value of an iteration that only inequalities can describe, as 2q <= i <= 2q + 1 does `i / 2`.
    Auxiliary(AuxiliaryId),
    /// The iteration of the second of two statement instances that are being compared: the book's i′.
    Later(LoopId),
    LaterAuxiliary(AuxiliaryId),
    Generated(CounterId),
    /// The quantity that a question is about.
    Sought,
}

impl Symbol {
    pub(crate) fn is_parameter(self) -> bool {
        matches!(self, Self::Parameter(_))
    }

    /// The same symbol, of the later of two instances.
    pub(crate) fn later(self) -> Self {
        match self {
            Self::Iteration(source) => Self::Later(source),
            Self::Auxiliary(id) => Self::LaterAuxiliary(id),
            other => other,
        }
    }
}

impl From<LoopId> for Symbol {
    fn from(source: LoopId) -> Self {
        Self::Iteration(source)
    }
}

impl From<CounterId> for Symbol {
    fn from(counter: CounterId) -> Self {
        Self::Generated(counter)
    }
}
