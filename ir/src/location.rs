//! Places in the source file.

use std::fmt;

/// A place in the source file. Lines and columns count from 1, and a column counts characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// The line, or 0 where the code has no place in the source.
    pub line: u32,
    /// The column.
    pub column: u32,
}

impl Location {
    /// The place of code that stands for nothing in the source.
    pub const UNKNOWN: Self = Self { line: 0, column: 0 };

    /// Whether this is a real place.
    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.line, self.column)
    }
}
