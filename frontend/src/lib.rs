//! The front end of loupec: from C source to IR.
//!
//! | stage | module | yields |
//! |---|---|---|
//! | split the text | `lexer` | tokens |
//! | obey directives, expand macros | `preprocess` | tokens |
//! | parse | `syntax` | the syntax tree, `syntax::ast` |
//! | declare what bare statements use | `snippet` | the syntax tree |
//! | resolve names, check types | `check` | the typed tree, `typed` |
//! | generate code | `lower` | a [`Module`] |
//!
//! Each stage reports as many errors as it can tell apart, and the next one runs only if it can
//! do so without reporting their consequences. Lowering cannot fail.
//!
//! The later stages recurse over the trees, so deeply nested source gets a `stack` of its own.

mod check;
mod diagnostic;
mod lexer;
mod library;
mod limits;
mod literal;
mod lower;
mod preprocess;
mod simple_statements;
mod snippet;
mod span;
mod stack;
mod syntax;
mod typed;
mod types;

use std::fmt::Write;
use std::sync::Arc;

use bumpalo::Bump;
use loupec_ir::{Flags, Module};

pub use diagnostic::{Diagnostic, Label, Severity};
pub use limits::SOURCE_BYTES as MAXIMUM_SOURCE_BYTES;
pub use preprocess::{Header, Headers};
pub use simple_statements::{SimpleStatement, StatementRole};

use diagnostic::{Diagnostics, Reported};
use lexer::Token;
use preprocess::{Files, expand_library_macros};
use span::{LineIndex, Span};
use stack::Stack;
use syntax::ast::Item;

/// Which language a text is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// The subset of C.
    #[default]
    C,
    /// SysY: float literals are `float`, and `getint` and its kin need no declaration.
    SysY,
}

/// How to read a text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Its language.
    pub dialect: Dialect,
    /// Macros to define, each with its value.
    pub definitions: Vec<(String, String)>,
    /// The floating-point liberties that hold wherever no pragma says otherwise.
    pub liberties: Flags,
    /// Whether it is bare statements, with no function around them and no need of declarations.
    pub is_snippet: bool,
    /// The name of its file, for `__FILE__` and for finding the headers beside it.
    pub name: String,
    /// Where its own headers come from. Without this it has none.
    pub headers: Option<Arc<dyn Headers>>,
    /// Whether a loop that a `goto` gives two entries stays so. The passes do not take such IR.
    pub keeps_irreducible: bool,
}

/// What a stage made of a text.
#[derive(Debug)]
pub struct Outcome<T> {
    /// The result, unless there are errors.
    pub result: Option<T>,
    /// The errors and warnings, in the source's order.
    pub diagnostics: Vec<Diagnostic>,
}

/// Translates a program to IR.
pub fn translate(text: &str, options: &Options) -> Outcome<Module> {
    with_tree(text, options, |items, texts, diagnostics| {
        let program = check::check(items, texts, options, diagnostics)?;
        Ok(lower::lower(&program, &LineIndex::new(texts.whole), options))
    })
}

/// The statements that hold no others, as they were typed. They are in the source's order, and no
/// two overlap.
pub fn simple_statements(text: &str, options: &Options) -> Outcome<Vec<SimpleStatement>> {
    with_tree(text, options, |items, texts, _| {
        Ok(simple_statements::list(&items, texts.whole, texts.arena))
    })
}

/// The tokens that the parser sees, one on each line.
pub fn show_tokens(text: &str, options: &Options) -> Outcome<String> {
    with_tokens(text, options, |tokens, texts, _| {
        let (lines, mut listing) = (LineIndex::new(texts.whole), String::new());
        for token in tokens {
            let place = lines.location(token.span).to_string();
            let _ = writeln!(listing, "{place:<8} {:<10} {}", token.kind.name(), token.text);
        }
        Ok(listing)
    })
}

/// The syntax tree, one node on each line.
pub fn show_syntax_tree(text: &str, options: &Options) -> Outcome<String> {
    with_tree(text, options, |items, texts, _| {
        Ok(syntax::outline(&items, &LineIndex::new(texts.whole)))
    })
}

/// What tokens and trees borrow their words from.
#[derive(Clone, Copy)]
struct Texts<'a> {
    /// The program and its headers.
    whole: &'a str,
    /// Words that nobody wrote.
    arena: &'a Bump,
}

/// Runs the stages up to parsing, and hands their tree to the others.
fn with_tree<T>(
    text: &str,
    options: &Options,
    later_stages: impl for<'a> FnOnce(Vec<Item<'a>>, Texts<'a>, &mut Diagnostics) -> Result<T, Reported>,
) -> Outcome<T> {
    with_tokens(text, options, |tokens, texts, diagnostics| {
        Stack::for_tokens(&tokens, diagnostics)?.run(|| {
            let items = match options.is_snippet {
                true => snippet::parse(tokens, texts, options.dialect, diagnostics)?,
                false => syntax::parse(tokens, texts.whole, diagnostics)?,
            };
            later_stages(items, texts, diagnostics)
        })
    })
}

/// Runs the stages that come before parsing, and hands their tokens to the others.
fn with_tokens<T>(
    text: &str,
    options: &Options,
    later_stages: impl for<'a> FnOnce(
        Vec<Token<'a>>,
        Texts<'a>,
        &mut Diagnostics,
    ) -> Result<T, Reported>,
) -> Outcome<T> {
    let (arena, mut diagnostics) = (&Bump::new(), Diagnostics::default());
    let mut files = Files::new(&options.name, text);
    let tokens = if text.len() > limits::SOURCE_BYTES {
        let limit = limits::SOURCE_BYTES >> 20;
        let message = format!("the source is larger than the limit of {limit} MiB");
        diagnostics.error(Span::default(), message).fail()
    } else {
        preprocess::preprocess(&mut files, options, arena, &mut diagnostics)
    };
    let whole = &files.whole_text();
    let result = tokens.and_then(|tokens| {
        let tokens = syntax::adapt_pasted(tokens, options.is_snippet, &mut diagnostics)?;
        let own = syntax::own_names(&tokens, options.dialect);
        let applies = |name: &str| !own.contains(name);
        let tokens = expand_library_macros(tokens, applies, arena, &mut diagnostics)?;
        let tokens = syntax::classify(tokens, &own, &mut diagnostics)?;
        later_stages(tokens, Texts { whole, arena }, &mut diagnostics)
    });
    let result = diagnostics.status().and(result).ok();
    Outcome { result, diagnostics: diagnostics.finish(whole) }
}
