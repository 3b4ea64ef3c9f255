//! The preprocessor: obeys the directives, a line at a time, and expands the macros in between.

mod condition;
mod files;
mod include;
mod macros;
mod operators;

use bumpalo::Bump;
use loupec_ir::Flags;

use crate::Options;
use crate::diagnostic::{Diagnostics, Reported, suggestion};
use crate::lexer::{self, Kind, Spliced, Token};
use crate::span::Span;
pub(crate) use files::Files;
pub use files::{Header, Headers};
pub(crate) use include::expand_library_macros;
use macros::{Context, Macros};

const DIRECTIVES: [&str; 12] = [
    "define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "pragma",
    "error", "warning",
];

/// The tokens of the first of `files`. Its headers are added to those.
pub(crate) fn preprocess<'a>(
    files: &mut Files<'a>,
    options: &'a Options,
    arena: &'a Bump,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Token<'a>>, Reported> {
    let mut preprocessor = Preprocessor {
        macros: Macros::new(files, arena),
        conditionals: Vec::new(),
        pending: Vec::new(),
        output: Vec::new(),
        options,
        open_files: Vec::new(),
        bytes_read: 0,
        diagnostics,
    };
    for (name, value) in &options.definitions {
        preprocessor.predefine(name, value)?;
    }
    preprocessor.read_file(0);
    preprocessor.flush()?;
    preprocessor.diagnostics.status().map(|()| preprocessor.output)
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    span: Span,
    /// Whether the current branch is compiled.
    is_active: bool,
    /// Whether no later branch can be.
    is_settled: bool,
    has_else: bool,
}

struct Preprocessor<'a, 'd> {
    macros: Macros<'a, 'd>,
    conditionals: Vec<Conditional>,
    /// The text since the macros last changed. Only its expansion can tell where a call ends.
    pending: Vec<Token<'a>>,
    output: Vec<Token<'a>>,
    options: &'a Options,
    /// For each file that is being read, how many conditionals were open when it began.
    open_files: Vec<usize>,
    /// The bytes of all files so far, each as often as it was read.
    bytes_read: usize,
    diagnostics: &'d mut Diagnostics,
}

impl<'a> Preprocessor<'a, '_> {
    fn read_file(&mut self, number: usize) {
        let (file, outer) = (self.macros.files.all[number], self.conditionals.len());
        self.open_files.push(outer);
        self.bytes_read += file.text.len() + 1;
        let mut next_line = Spliced::new(file.text, file.start, self.macros.arena).lines();
        while let Some(line) = next_line(self.diagnostics) {
            match &line[..] {
                // A faulty directive spoils no other, so the errors go on being collected.
                [hash, name, rest @ ..] if hash.text == "#" => _ = self.directive(*name, rest),
                [hash] if hash.text == "#" => {}
                _ if !self.is_active() => {}
                [word, open, .., close]
                    if [word.text, open.text, close.text] == ["include", "<", ">"] =>
                {
                    self.diagnostics.error(word.span, "a `#` is missing before `include`");
                }
                _ => self.pending.extend(line),
            }
        }
        for open in self.conditionals.drain(outer..) {
            self.diagnostics.error(open.span, "this conditional has no `#endif`");
        }
        self.open_files.pop();
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|innermost| innermost.is_active)
    }

    fn flush(&mut self) -> Result<(), Reported> {
        let pending = std::mem::take(&mut self.pending);
        self.macros.expand(pending, Context::Elsewhere, &mut self.output, self.diagnostics)
    }

    fn predefine(&mut self, name: &'a str, value: &'a str) -> Result<(), Reported> {
        let line = [name, value].map(lexer::unplaced_tokens).concat();
        self.macros.define(Span::default(), &line, self.diagnostics)
    }

    fn directive(&mut self, name: Token<'a>, rest: &[Token<'a>]) -> Result<(), Reported> {
        match name.text {
            "if" | "ifdef" | "ifndef" => {
                let is_settled = !self.is_active();
                let span = name.span;
                self.conditionals.push(Conditional {
                    span,
                    is_active: false,
                    is_settled,
                    has_else: false,
                });
                self.enter_branch(name, rest)
            }
            "elif" | "elifdef" | "elifndef" | "else" => self.enter_branch(name, rest),
            "endif" => self.take_conditional(name).map(drop),
            _ if !self.is_active() => Ok(()),
            "define" => {
                self.flush()?;
                self.macros.define(name.span, rest, self.diagnostics)
            }
            "undef" => {
                self.flush()?;
                let undefined = self.macro_name(name, rest)?;
                self.macros.undefine(undefined);
                Ok(())
            }
            "include" => self.include(name, rest),
            "pragma" => self.pragma(name, rest),
            "error" => self.diagnostics.error(name.span, format!("#error {}", spell(rest))).fail(),
            "warning" => {
                self.diagnostics.warning(name.span, format!("#warning {}", spell(rest)));
                Ok(())
            }
            unknown => {
                (self.diagnostics.error(name.span, format!("`#{unknown}` is not a directive")))
                    .maybe_hint(suggestion(unknown, DIRECTIVES))
                    .fail()
            }
        }
    }

    /// Takes away the conditional that the directive `name` belongs to.
    fn take_conditional(&mut self, name: Token<'a>) -> Result<Conditional, Reported> {
        let is_own = self.open_files.last().is_some_and(|&outer| self.conditionals.len() > outer);
        self.conditionals.pop_if(|_| is_own).ok_or_else(|| {
            self.diagnostics.error(name.span, format!("this `#{}` has no `#if`", name.text)).done()
        })
    }

    fn enter_branch(&mut self, name: Token<'a>, rest: &[Token<'a>]) -> Result<(), Reported> {
        let mut open = self.take_conditional(name)?;
        let is_taken = match name.text.trim_start_matches("el") {
            _ if open.has_else => {
                let message = format!("this `#{}` comes after the `#else`", name.text);
                self.diagnostics.error(name.span, message).fail()
            }
            _ if open.is_settled => Ok(false),
            "if" => self.condition(name, rest),
            "ifdef" => self.macro_name(name, rest).map(|tested| self.macros.is_defined(tested)),
            "ifndef" => self.macro_name(name, rest).map(|tested| !self.macros.is_defined(tested)),
            _ => Ok(true),
        };
        open.is_active = is_taken.unwrap_or(false);
        open.is_settled |= is_taken.unwrap_or(true);
        open.has_else |= name.text == "else";
        self.conditionals.push(open);
        is_taken.map(drop)
    }

    fn macro_name(
        &mut self,
        directive: Token<'a>,
        rest: &[Token<'a>],
    ) -> Result<&'a str, Reported> {
        match rest.first() {
            Some(name) if name.kind == Kind::Name => Ok(name.text),
            _ => {
                let message = format!("`#{}` needs the name of a macro", directive.text);
                self.diagnostics.error(directive.span, message).fail()
            }
        }
    }

    /// `#pragma loupec fp(...)` becomes a token for the parser. Other tools' pragmas are dropped.
    fn pragma(&mut self, directive: Token<'a>, rest: &[Token<'a>]) -> Result<(), Reported> {
        const USAGE: &str = "write `#pragma loupec fp(strict)`, or list any of `reassociate`, \
                             `contract` and `reciprocal` in the parentheses";
        let words: Vec<_> = rest.iter().map(|token| token.text).collect();
        let list = match words[..] {
            ["loupec", "fp", "(", _, .., ")"] => &rest[3..rest.len() - 1],
            ["loupec", ..] => {
                let message = "this is not a pragma that loupec knows";
                return self.diagnostics.error(rest[0].span, message).hint(USAGE).fail();
            }
            ["once"] => {
                let file = self.macros.files.number_at(directive.span.start);
                self.macros.files.all[file].is_spent = true;
                return Ok(());
            }
            _ => return Ok(()),
        };
        let mut liberties = Flags::default();
        for word in list {
            match word.text {
                "reassociate" => liberties.reassociate = true,
                "contract" => liberties.contract = true,
                "reciprocal" => liberties.reciprocal = true,
                "strict" | "," if (list.len() == 1) == (word.text == "strict") => {}
                other => {
                    let message = format!("`{other}` is not a floating-point liberty");
                    return (self.diagnostics.error(word.span, message))
                        .maybe_hint(suggestion(
                            other,
                            ["reassociate", "contract", "reciprocal", "strict"],
                        ))
                        .hint(USAGE)
                        .fail();
                }
            }
        }
        let span = directive.span.to(rest[rest.len() - 1].span);
        self.pending.push(Token::new(Kind::Pragma(liberties), "#pragma loupec fp", span));
        Ok(())
    }
}

/// The tokens as they were written.
pub(crate) fn spell(tokens: &[Token<'_>]) -> String {
    let parts =
        tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, token.text]);
    parts.collect::<String>().trim_start().into()
}
