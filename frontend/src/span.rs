//! Stretches of the source text, and their lines and columns.

use std::ops::Range;

use loupec_ir::Location;

/// A stretch of the source, in bytes. What comes out of a macro has the span of the macro's call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
    /// Where in a `#define` this was written, or 0, where no macro's body can be.
    pub definition: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32, definition: 0 }
    }

    pub fn is_from_macro(self) -> bool {
        self.definition != 0
    }

    /// Whether it belongs to something that nobody wrote, such as the function around a snippet.
    pub fn is_implied(self) -> bool {
        self.start == self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The span that covers this one and `last`.
    pub fn to(self, last: Self) -> Self {
        let (start, end) = (self.start.min(last.start), self.end.max(last.end));
        let covering = [self, last].into_iter().find(|span| (span.start, span.end) == (start, end));
        covering.unwrap_or(Self { start, end, definition: 0 })
    }

    /// The empty span just ahead of this one.
    pub fn before(self) -> Self {
        Self { end: self.start, ..self }
    }

    /// The empty span just past this one.
    pub fn after(self) -> Self {
        Self { start: self.end, ..self }
    }
}

/// Finds a span's line and column in logarithmic time, however long the line.
pub(crate) struct LineIndex {
    line_starts: Vec<u32>,
    /// The bytes that continue a UTF-8 character, and so take no column.
    continuations: Vec<u32>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let mut index = Self { line_starts: vec![0], continuations: Vec::new() };
        for (offset, byte) in (0..).zip(text.bytes()) {
            match byte {
                b'\n' => index.line_starts.push(offset + 1),
                0x80..0xc0 => index.continuations.push(offset),
                _ => {}
            }
        }
        index
    }

    /// The place where `span` starts.
    pub fn location(&self, span: Span) -> Location {
        let characters_before =
            |offset: u32| offset - self.continuations.partition_point(|&at| at < offset) as u32;
        let line = self.line_starts.partition_point(|&start| start <= span.start);
        let column = characters_before(span.start) - characters_before(self.line_starts[line - 1]);
        Location { line: line as u32, column: column + 1 }
    }
}
