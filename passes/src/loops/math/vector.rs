//! Distance vectors, direction vectors, and lexicographic order.
//!
//! An iteration of a nest is a vector of its counters, outermost first, and iterations run in
//! lexicographic order: the first entry that differs decides, as in a dictionary. If iteration i′
//! depends on iteration i, the *distance vector* is i′ - i.
//!
//! ```c
//! for (int i = 1; i < n; i++)
//!     for (int j = 0; j < n; j++) a[i][j] = a[i - 1][j + 1];
//! ```
//!
//! What iteration (i, j) writes, (i + 1, j - 1) reads, so the distance vector is (1, -1). Had the
//! read been `a[i - 1][0]`, the distance in j would vary, and only its sign could be told: the
//! *direction vector* (1, 0+). One type serves for both, since each entry is an interval.
//!
//! As i′ runs after i, the first entry that is not zero is positive: the vector is
//! *lexicographically positive*. The dependence is then *loop-carried*, by that entry's loop. If
//! every entry is zero it is *loop-independent*, and the order of the statements keeps it.
//!
//! See Wolf and Lam, "A Loop Transformation Theory and an Algorithm to Maximize Parallelism" (1991).

use std::fmt;

use super::Interval;

/// For each loop, outermost first, the distances that a dependence may have in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DependenceVector {
    pub(crate) entries: Vec<Interval>,
}

impl DependenceVector {
    /// The depth of the loop that carries the dependence, unless it is loop-independent.
    pub(crate) fn carrying_depth(&self) -> Option<usize> {
        self.entries.iter().position(|&entry| entry != Interval::ZERO)
    }

    /// Whether every distance vector that this stands for is zero or lexicographically positive.
    pub(crate) fn is_lexicographically_non_negative(&self) -> bool {
        for entry in &self.entries {
            if entry.is_at_least(1) {
                return true;
            } else if !entry.is_at_least(0) {
                return false;
            }
        }
        true
    }

    /// Whether each entry has the distance of the other's, or failing that its direction.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let class = |entry: &Interval| {
            let signs = [
                entry.is_at_least(1),
                entry.is_at_least(0),
                entry.is_at_most(0),
                entry.is_at_most(-1),
            ];
            (entry.distance(), signs)
        };
        self.entries.iter().map(class).eq(other.entries.iter().map(class))
    }

    /// The dot product with `row`.
    pub(crate) fn dot(&self, row: impl IntoIterator<Item = i64>) -> Interval {
        self.entries.iter().zip(row).map(|(&entry, factor)| entry * factor).sum()
    }
}

impl FromIterator<Interval> for DependenceVector {
    fn from_iter<Entries: IntoIterator<Item = Interval>>(entries: Entries) -> Self {
        Self { entries: entries.into_iter().collect() }
    }
}

impl fmt::Display for DependenceVector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: Vec<_> = self.entries.iter().map(Interval::to_string).collect();
        write!(formatter, "({})", entries.join(", "))
    }
}

/// An entry: a distance, or else a direction. Many books write `+ - 0+ 0-` as `< > <= >=`.
impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.distance() {
            Some(distance) => distance.fmt(formatter),
            None if self.is_at_least(1) => formatter.pad("+"),
            None if self.is_at_most(-1) => formatter.pad("-"),
            None if self.is_at_least(0) => formatter.pad("0+"),
            None if self.is_at_most(0) => formatter.pad("0-"),
            None => formatter.pad("*"),
        }
    }
}
