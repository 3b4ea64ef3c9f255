//! `#include`: of the program's own headers, and of the library's, which only define macros.

use bumpalo::Bump;

use super::Preprocessor;
use super::macros::Context;
use crate::diagnostic::{Diagnostics, Reported};
use crate::lexer::{Kind, Token};
use crate::library::headers::{self, Definition};
use crate::limits;
use crate::span::Span;

/// The headers that are the library's even in quotes, whatever files there are.
const STANDARD: [&str; 11] = [
    "assert", "float", "inttypes", "limits", "math", "stdbool", "stddef", "stdint", "stdio",
    "stdlib", "sylib",
];

/// Those that are the library's in quotes unless the program has its own.
const OTHER_STANDARD: [&str; 6] = ["ctype", "omp", "string", "sys/time", "time", "unistd"];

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
        let (path, is_quoted) = self.path(directive, &line)?;
        let (span, stem) =
            (line[0].span.to(line[line.len() - 1].span), path.trim_end_matches(".h"));
        let is_standard = STANDARD.contains(&stem) || !is_quoted && OTHER_STANDARD.contains(&stem);
        if !is_standard && self.include_own(&path, is_quoted, span)? {
            return Ok(());
        } else if is_quoted && !is_standard && !OTHER_STANDARD.contains(&stem) {
            let hint = match self.options.headers {
                Some(_) => "put it beside the file that includes it, or name its folder with `-I`",
                None => "no files can be read here, so paste its text in",
            };
            let message = format!("cannot find the header \"{path}\"");
            return self.diagnostics.error(span, message).hint(hint).fail();
        }
        for header in headers::included_by(stem) {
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

    /// Reads one of the program's own headers, and says whether there is one.
    fn include_own(&mut self, path: &str, is_quoted: bool, span: Span) -> Result<bool, Reported> {
        let Some(headers) = &self.options.headers else { return Ok(false) };
        if self.bytes_read > limits::SOURCE_BYTES {
            return self.diagnostics.status().and_then(|()| {
                let limit = limits::SOURCE_BYTES >> 20;
                let message =
                    format!("with its headers, the source exceeds the limit of {limit} MiB");
                self.diagnostics.error(span, message).fail()
            });
        } else if self.open_files.len() > limits::INCLUDE_DEPTH {
            // No more is read, since each of the open files may include the others again.
            self.bytes_read = limits::SOURCE_BYTES + 1;
            let message =
                format!("headers nest deeper than the limit of {}", limits::INCLUDE_DEPTH);
            let hint = "a header that is included by what it includes needs `#pragma once`";
            return self.diagnostics.error(span, message).hint(hint).fail();
        }
        let files = &mut self.macros.files;
        let includer = files.all[files.number_at(span.start)].name;
        let found = headers.find(path, is_quoted.then_some(includer));
        let Some(header) = found.map_err(|why| self.diagnostics.error(span, why).done())? else {
            return Ok(false);
        };
        let number = files.add(&header, self.macros.arena);
        if !files.all[number].is_spent {
            self.read_file(number);
        }
        Ok(true)
    }

    /// The path that `line` names, and whether it is in quotes.
    fn path(
        &mut self,
        directive: Token<'a>,
        line: &[Token<'a>],
    ) -> Result<(String, bool), Reported> {
        match line {
            [open, path @ .., close]
                if open.text == "<" && close.text == ">" && !path.is_empty() =>
            {
                Ok((super::spell(path), false))
            }
            [_, .., end] if end.text == ";" => {
                let report = self.diagnostics.error(end.span, "an `#include` does not end in `;`");
                report.hint("delete it").fail()
            }
            [file] if file.kind == Kind::String => Ok((file.text.trim_matches('"').into(), true)),
            _ => {
                let message = "`#include` needs a header, as in `#include <stdio.h>`";
                self.diagnostics.error(directive.span, message).fail()
            }
        }
    }
}

/// Replaces the library's macros that stand for tokens, like `PRId64` and `UINT64_C(1)`, where
/// `applies` allows it.
pub(crate) fn expand_library_macros<'a>(
    tokens: Vec<Token<'a>>,
    applies: impl Fn(&str) -> bool,
    arena: &'a Bump,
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
                match &mut output[start..] {
                    [.., last] if last.kind == Kind::Number => {
                        last.text = arena.alloc_str(&format!("{}{suffix}", last.text))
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
    Ok(output)
}

fn refuse_argument<T>(name: Token<'_>, diagnostics: &mut Diagnostics) -> Result<T, Reported> {
    (diagnostics.error(name.span, format!("`{}` needs an integer literal and a `)`", name.text)))
        .hint("convert any other value with a cast")
        .fail()
}
