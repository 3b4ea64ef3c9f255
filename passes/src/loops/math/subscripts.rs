//! The classes of a pair of subscripts, by how many loops' counters the two mention.
//!
//! | class | counters | example | they are equal |
//! |---|---|---|---|
//! | ZIV | zero | `a[0]`, `a[n]` | always or never |
//! | strong SIV | a single one, with the same coefficient | `a[i + 2]`, `a[i]` | at one distance |
//! | weak-zero SIV | a single one, on one side only | `a[i]`, `a[5]` | in one iteration |
//! | weak-crossing SIV | a single one, with opposite coefficients | `a[i]`, `a[9 - i]` | either side of one point |
//! | weak SIV | a single one, otherwise | `a[2 * i]`, `a[i]` | along a line |
//! | MIV | multiple | `a[i + j]`, `a[i]` | |
//!
//! See Goff, Kennedy and Tseng, "Practical Dependence Testing" (1991).

use std::collections::BTreeSet;

use super::{Affine, LoopId, Symbol};

/// The class of a pair of subscripts. The single counter is that of this loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SubscriptClass {
    Ziv,
    StrongSiv(LoopId),
    WeakZeroSiv(LoopId),
    WeakCrossingSiv(LoopId),
    WeakSiv(LoopId),
    Miv,
}

impl SubscriptClass {
    pub(crate) fn of(first: &Affine, second: &Affine) -> Self {
        let symbols = first.symbols().chain(second.symbols());
        let counters: BTreeSet<_> = symbols.filter(|symbol| !symbol.is_parameter()).collect();
        match Vec::from_iter(counters)[..] {
            [] => Self::Ziv,
            [Symbol::Iteration(id)] => match (first.coefficient(id), second.coefficient(id)) {
                (a, b) if a == b => Self::StrongSiv(id),
                (0, _) | (_, 0) => Self::WeakZeroSiv(id),
                (a, b) if a == -b => Self::WeakCrossingSiv(id),
                _ => Self::WeakSiv(id),
            },
            _ => Self::Miv,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ziv => "ZIV",
            Self::StrongSiv(_) => "strong SIV",
            Self::WeakZeroSiv(_) => "weak-zero SIV",
            Self::WeakCrossingSiv(_) => "weak-crossing SIV",
            Self::WeakSiv(_) => "weak SIV",
            Self::Miv => "MIV",
        }
    }
}
