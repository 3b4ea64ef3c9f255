//! The files of a program. They lie end to end in one *whole text*, which spans refer to.

use std::borrow::Cow;
use std::fmt::Debug;
use std::panic::RefUnwindSafe;

/// Finds a program's own headers.
///
/// The text of each follows that of the program, after a line end and in the order in which they were
/// first found. The range of a [`Label`](crate::Label) and the lines of the IR count on through them.
pub trait Headers: Debug + Send + Sync + RefUnwindSafe {
    /// The header that `#include` finds for `path`, if there is one. A path in quotes comes with the
    /// name of the file that it stands in. An error is the reason why the header cannot be read.
    fn find(&self, path: &str, includer: Option<&str>) -> Result<Option<Header>, String>;
}

/// A file that was found.
#[derive(Clone, Debug)]
pub struct Header {
    /// Its name, which is the same however it was reached.
    pub name: String,
    /// Its text, with `\n` for each line end.
    pub text: String,
}

#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// Where it starts in the whole text.
    pub start: usize,
    /// Whether it has said `#pragma once`.
    pub is_spent: bool,
}

/// The program, and then its headers.
pub(crate) struct Files<'a> {
    pub all: Vec<File<'a>>,
    /// Where each line ends in the whole text, as far as [`Self::line_at`] has needed.
    line_ends: Vec<usize>,
    indexed: usize,
}

impl<'a> Files<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Self {
        let all = vec![File { name, text, start: 0, is_spent: false }];
        Self { all, line_ends: Vec::new(), indexed: 0 }
    }

    /// The number of the file of this name, which is added if it is new.
    pub fn add(&mut self, header: &Header, arena: &'a bumpalo::Bump) -> usize {
        self.all.iter().position(|file| file.name == header.name).unwrap_or_else(|| {
            let start = self.all.last().map_or(0, |last| last.start + last.text.len() + 1);
            let (name, text) = (arena.alloc_str(&header.name), arena.alloc_str(&header.text));
            self.all.push(File { name, text, start, is_spent: false });
            self.all.len() - 1
        })
    }

    /// The number of the file that an offset lies in.
    pub fn number_at(&self, offset: u32) -> usize {
        self.all.partition_point(|file| file.start <= offset as usize) - 1
    }

    /// The number that the line at an offset has in its file.
    pub fn line_at(&mut self, offset: u32) -> usize {
        for file in &self.all[std::mem::replace(&mut self.indexed, self.all.len())..] {
            self.line_ends.extend(file.text.match_indices('\n').map(|(end, _)| file.start + end));
        }
        let ends_before = |offset| self.line_ends.partition_point(|&end| end < offset);
        1 + ends_before(offset as usize) - ends_before(self.all[self.number_at(offset)].start)
    }

    pub fn whole_text(&self) -> Cow<'a, str> {
        match &self.all[..] {
            [only] => only.text.into(),
            all => Vec::from_iter(all.iter().map(|file| file.text)).join("\n").into(),
        }
    }
}
