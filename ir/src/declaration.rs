//! What the source says of a variable, and the IR has no need of.

use std::ops::RangeInclusive;

use crate::{Location, Scalar};

/// A variable or array of the source, for showing code in the source's words. It has no bearing on
/// what a program means, and the textual IR leaves it out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name.
    pub name: String,
    /// Its type, or that of its elements.
    pub element: Scalar,
    /// Whether that type is an unsigned one.
    pub is_unsigned: bool,
    /// The part of the source that it is declared for.
    pub scope: RangeInclusive<Location>,
    /// For a scalar, its initializer and the assignments to it.
    pub assignments: Vec<Assignment>,
}

/// An assignment to a scalar of the source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assignment {
    /// From the assignment to the end of the code that cannot be reached without it.
    pub reach: RangeInclusive<Location>,
    /// The variable whose value it copies, if that is all that it does.
    pub copied: Option<String>,
}

impl Declaration {
    /// One with no assignment yet, whose scope lasts from `start` to the end of the file.
    pub fn new(name: &str, element: Scalar, is_unsigned: bool, start: Location) -> Self {
        let scope = start..=Location { line: u32::MAX, column: 0 };
        Self { name: name.into(), element, is_unsigned, scope, assignments: Vec::new() }
    }

    /// Adds an [`Assignment`].
    pub fn assign(&mut self, reach: RangeInclusive<Location>, copied: Option<String>) {
        self.assignments.push(Assignment { reach, copied });
    }
}
