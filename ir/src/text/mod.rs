//! The textual IR, which `docs/ir.md` describes.
//!
//! Reading takes two steps, because a name may be used above its definition: [`syntax`] finds the
//! structure of each line, and [`resolve`] looks up the names and gives the constants their types.
//! In between, [`phi`] turns any φ-functions into block parameters.

mod lexer;
mod migration;
mod phi;
mod print;
mod resolve;
mod syntax;

use std::fmt;
use std::ops::Range;

pub use print::{Line, Printer};

use crate::{Flags, Module};

/// The version of the format, which the first line states.
const VERSION: u32 = 1;

/// Why a text is not IR.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError {
    /// The bytes of the text that are at fault.
    pub range: Range<usize>,
    /// What is wrong with them.
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for ParseError {}

/// Reads textual IR. The module is [normalized](crate::Function::normalize), but it is valid only
/// if [`verify`](crate::verify()) says so.
pub fn parse(text: &str) -> Result<Module, ParseError> {
    let mut written = syntax::module(text)?;
    written.functions.iter_mut().try_for_each(|function| phi::eliminate(&mut function.blocks))?;
    let mut module = resolve::module(&written)?;
    migration::mark_tables_uncleared(&mut module);
    Ok(module)
}

impl Flags {
    /// The flags that are set, as the textual IR writes them.
    pub fn words(mut self) -> impl Iterator<Item = &'static str> {
        flag_words(&mut self).map(|(word, is_set)| is_set.then_some(word)).into_iter().flatten()
    }
}

/// Each flag, with the word that stands for it.
fn flag_words(flags: &mut Flags) -> [(&'static str, &mut bool); 5] {
    let Flags { reassociate, contract, reciprocal, no_overflow, unsigned } = flags;
    [
        ("reassociate", reassociate),
        ("contract", contract),
        ("reciprocal", reciprocal),
        ("no_overflow", no_overflow),
        ("unsigned", unsigned),
    ]
}
