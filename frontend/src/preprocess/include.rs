//! `#include`, which reads no file, and the macros of the library that it defines.

use super::Preprocessor;
use super::macros::Context;
use crate::diagnostic::{Diagnostics, Reported};
use crate::lexer::{Kind, Token};
use crate::library::headers::{self, Definition};

/// The headers that may be named in quotes as well.
const STANDARD: [&str; 11] = [
    "assert", "float", "inttypes", "limits", "math", "stdbool", "stddef", "stdint", "stdio",
    "stdlib", "sylib",
];

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn include(
        &mut self,
        directive: Token<'a>,
        rest: &[Token<'a>],
    ) -> Result<(), Reported> {
        self.flush()?;
        let mut line = Vec::new();
        match rest.first() {
            Some(Token { kind: Kind::Name, .. }) => self.macros.expand(
                rest.to_vec(),
                Context::Elsewhere,
                &mut line,
                self.diagnostics,
            )?,
            _ => line.extend(rest),
        }
        let path = self.path(directive, &line)?;
        for header in headers::included_by(&path) {
            self.macros.include(header);
            // This is the one header without a guard (C17 7.2).
            if header == "assert" {
                self.macros.restore("assert");
                if self.macros.is_defined("NDEBUG") {
                    self.predefine("assert(...)", "((void)0)")?;
                }
            }
        }
        Ok(())
    }

    /// The header that `line` names, without its `.h`.
    fn path(&mut self, directive: Token<'a>, line: &[Token<'a>]) -> Result<String, Reported> {
        match line {
            [open, path @ .., close]
                if open.text == "<" && close.text == ">" && !path.is_empty() =>
            {
                Ok(super::spell(path).trim_end_matches(".h").into())
            }
            [_, .., end] if end.text == ";" => {
                let report = self.diagnostics.error(end.span, "an `#include` does not end in `;`");
                report.hint("delete it").fail()
            }
            [file] if file.kind == Kind::String => {
                let header = file.text.trim_matches('"').trim_end_matches(".h");
                if STANDARD.contains(&header) {
                    return Ok(header.into());
                }
                (self.diagnostics.error(file.span, "only standard headers can be included"))
                    .hint(format!("a program is one file: paste the text of {} here", file.text))
                    .fail()
            }
            _ => {
                let message = "`#include` needs a header, as in `#include <stdio.h>`";
                self.diagnostics.error(directive.span, message).fail()
            }
        }
    }
}

/// Replaces the library's macros that stand for tokens, like `PRId64` and `UINT64_C(1)`, where
/// `applies` allows it. `spellings` keeps the text of the literals that get a suffix.
pub(crate) fn expand_library_macros<'a>(
    tokens: Vec<Token<'a>>,
    applies: impl Fn(&str) -> bool,
    spellings: &'a mut Vec<(usize, String)>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Token<'a>>, Reported> {
    let mut output: Vec<Token<'a>> = Vec::with_capacity(tokens.len());
    // For each open `(` that is a macro's: the macro, its suffix, and where its argument starts.
    let mut open = Vec::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let found = (token.kind == Kind::Name).then(|| headers::macro_named(token.text)).flatten();
        match (found.filter(|_| applies(token.text)), token.text) {
            (Some((_, Definition::Format(text))), _) => {
                output.push(Token { kind: Kind::String, text, ..token })
            }
            (Some((_, Definition::Suffix(suffix))), _)
                if tokens.next_if(|next| next.text == "(").is_some() =>
            {
                open.push(Some((token, suffix, output.len())))
            }
            (_, "(") => {
                open.push(None);
                output.push(token);
            }
            (_, ")") if let Some((name, suffix, start)) = open.pop().flatten() => {
                match output[start..] {
                    [.., last] if last.kind == Kind::Number => {
                        spellings.push((output.len() - 1, format!("{}{suffix}", last.text)))
                    }
                    [_, ..] if suffix.is_empty() => {}
                    _ => return refuse_argument(name, diagnostics),
                }
                for end in [start, output.len() - 1] {
                    output[end].span = name.span.to(token.span);
                }
            }
            _ => output.push(token),
        }
    }
    if let Some((name, ..)) = open.into_iter().flatten().next() {
        return refuse_argument(name, diagnostics);
    }
    for (position, spelling) in spellings {
        output[*position].text = spelling;
    }
    Ok(output)
}

fn refuse_argument<T>(name: Token<'_>, diagnostics: &mut Diagnostics) -> Result<T, Reported> {
    (diagnostics.error(name.span, format!("`{}` needs an integer literal and a `)`", name.text)))
        .hint("convert any other value with a cast")
        .fail()
}
