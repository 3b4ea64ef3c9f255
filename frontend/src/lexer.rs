//! From text to tokens.
//!
//! The lexer accepts anything. What is not C becomes a [`Kind::Stray`], which is an error only
//! if it survives the preprocessor, and a number is taken apart only when its value is needed.

use bumpalo::Bump;
use logos::{Lexer, Logos};
use loupec_ir::Flags;

use crate::diagnostic::Diagnostics;
use crate::span::Span;

/// What sort of token it is.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    #[regex(r"[ \t\r\x0b\x0c]+")]
    Space,
    #[token("\n")]
    Newline,
    #[token("//", line_comment)]
    LineComment,
    #[token("/*", block_comment)]
    BlockComment,
    /// Until the preprocessor is done, keywords are names too.
    #[regex(r"[A-Za-z_$]", rest_of_name)]
    Name,
    #[regex(r"\.?[0-9]", rest_of_number)]
    Number,
    #[token("'", |lexer| quoted(lexer, '\''))]
    Character,
    #[token("\"", |lexer| quoted(lexer, '"'))]
    String,
    #[regex(r"[-+*/%&|^<>=!]=?|<<=?|>>=?|\+\+|--|&&|\|\||->|##?|\.\.\.|[.~?:;,(){}\[\]]")]
    Symbol,
    /// A character that C has no use for, or a quote or comment that is never closed.
    Stray,
    Keyword,
    /// A `#pragma loupec fp`, with the liberties that it grants.
    Pragma(Flags),
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Space | Self::Newline | Self::LineComment | Self::BlockComment => "space",
            Self::Name => "name",
            Self::Number => "number",
            Self::Character => "character",
            Self::String => "string",
            Self::Symbol => "symbol",
            Self::Stray => "stray",
            Self::Keyword => "keyword",
            Self::Pragma(_) => "pragma",
        }
    }

    fn is_blank(self) -> bool {
        matches!(self, Self::Space | Self::LineComment | Self::BlockComment)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    /// Whether a space or a line end comes before it, which tells `#define f (x)` from `#define f(x)`.
    pub follows_space: bool,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, text: &'a str, span: Span) -> Self {
        Self { kind, text, span, follows_space: false }
    }
}

fn line_comment(lexer: &mut Lexer<Kind>) {
    lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len()));
}

fn block_comment(lexer: &mut Lexer<Kind>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    end.is_some()
}

/// Letters of any script may be in a name, except the full-width twins of ASCII.
fn is_name_character(character: char) -> bool {
    let is_full_width = ('\u{ff01}'..='\u{ff5e}').contains(&character);
    character == '_' || character == '$' || character.is_alphanumeric() && !is_full_width
}

fn rest_of_name(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(|character| !is_name_character(character)).unwrap_or(rest.len()));
}

/// C's "preprocessing number": letters, digits, dots, and a sign after an exponent's letter.
fn rest_of_number(lexer: &mut Lexer<Kind>) {
    while let Some(next) = lexer.remainder().bytes().next() {
        let is_sign = b"+-".contains(&next) && lexer.slice().ends_with(['e', 'E', 'p', 'P']);
        if !(next.is_ascii_alphanumeric() || b"._".contains(&next) || is_sign) {
            break;
        }
        lexer.bump(1);
    }
}

/// Reads to the closing quote, or else to the end of the line, and says which.
fn quoted(lexer: &mut Lexer<Kind>, quote: char) -> bool {
    let mut is_escaped = false;
    for character in lexer.remainder().chars().take_while(|&character| character != '\n') {
        lexer.bump(character.len_utf8());
        if character == quote && !is_escaped {
            return true;
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    false
}

/// Every token of `text`, blanks included.
fn scan(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut lexer = Kind::lexer(text);
    std::iter::from_fn(move || {
        let kind = match lexer.next()? {
            Ok(kind) => kind,
            Err(()) if lexer.slice().starts_with(is_name_character) => {
                rest_of_name(&mut lexer);
                Kind::Name
            }
            Err(()) => {
                // What stands between curly quotes was meant as a literal, not as more mistakes.
                if lexer.slice().starts_with(['“', '”']) {
                    quoted(&mut lexer, '”');
                } else if lexer.slice().starts_with(['‘', '’']) {
                    quoted(&mut lexer, '’');
                }
                Kind::Stray
            }
        };
        Some(Token::new(kind, lexer.slice(), Span::new(lexer.span())))
    })
}

/// The tokens of a text that is not part of the source, such as the value of a `-D`.
pub(crate) fn unplaced_tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut follows_space) = (Vec::new(), true);
    for token in scan(text) {
        let is_blank = token.kind.is_blank() || token.kind == Kind::Newline;
        tokens.extend((!is_blank).then_some(Token {
            span: Span::default(),
            follows_space,
            ..token
        }));
        follows_space = is_blank;
    }
    tokens
}

pub(crate) fn first_token_length(text: &str) -> usize {
    scan(text).next().map_or(0, |token| token.text.len())
}

/// A source in which each line that ends in a backslash is joined to the next.
pub(crate) struct Spliced<'a> {
    text: &'a str,
    /// Where the file starts in the whole text.
    start: usize,
    splices: Vec<Splice>,
}

struct Splice {
    /// Where the two lines meet in the spliced text.
    joint: u32,
    /// The backslash and the line end, in the source.
    removed: Span,
}

impl<'a> Spliced<'a> {
    pub fn new(source: &'a str, start: usize, arena: &'a Bump) -> Self {
        let (mut text, mut splices, mut copied) = (String::new(), Vec::new(), 0);
        for (backslash, _) in source.match_indices('\\') {
            let rest = source[backslash + 1..].trim_start_matches([' ', '\t', '\r']);
            if let Some(rest) = rest.strip_prefix('\n') {
                text.push_str(&source[copied..backslash]);
                copied = source.len() - rest.len();
                splices.push(Splice {
                    joint: text.len() as u32,
                    removed: Span::new(start + backslash..start + copied),
                });
            }
        }
        let text =
            if splices.is_empty() { source } else { arena.alloc_str(&(text + &source[copied..])) };
        Self { text, start, splices }
    }

    /// A function that yields each line's tokens in turn, with their spans in the source.
    pub fn lines(self) -> impl FnMut(&mut Diagnostics) -> Option<Vec<Token<'a>>> {
        let mut tokens = scan(self.text).peekable();
        move |diagnostics| {
            tokens.peek()?;
            Some(
                self.line(
                    tokens.by_ref().take_while(|token| token.kind != Kind::Newline),
                    diagnostics,
                ),
            )
        }
    }

    fn line<'s>(
        &self,
        tokens: impl Iterator<Item = Token<'s>>,
        diagnostics: &mut Diagnostics,
    ) -> Vec<Token<'s>> {
        let (mut line, mut follows_space) = (Vec::with_capacity(16), true);
        for token in tokens {
            let Span { start, end, .. } = token.span;
            let span = Span::new(self.source_offset(start)..self.source_offset(end - 1) + 1);
            match token.kind {
                Kind::Space | Kind::BlockComment => {}
                Kind::LineComment => self.warn_if_continued(token.span, diagnostics),
                Kind::Stray if token.text.starts_with("/*") => {
                    let opening = Span::new(span.range().start..self.source_offset(start + 1) + 1);
                    diagnostics
                        .error(opening, "this comment is never closed")
                        .hint("end it with `*/`");
                }
                _ => line.push(Token { span, follows_space, ..token }),
            }
            follows_space = token.kind.is_blank();
        }
        line
    }

    fn splices_up_to(&self, offset: u32) -> usize {
        self.splices.partition_point(|splice| splice.joint <= offset)
    }

    fn source_offset(&self, offset: u32) -> usize {
        let last = self.splices[..self.splices_up_to(offset)].last();
        last.map_or(self.start as u32 + offset, |splice| splice.removed.end + offset - splice.joint)
            as usize
    }

    fn warn_if_continued(&self, comment: Span, diagnostics: &mut Diagnostics) {
        let next = self.splices.get(self.splices_up_to(comment.start));
        if let Some(Splice { joint, removed }) = next.filter(|next| next.joint <= comment.end) {
            let is_undecoded = self.text[..*joint as usize].ends_with(char::REPLACEMENT_CHARACTER);
            let message = "this comment ends in a backslash, so the next line is part of it";
            diagnostics.warning(Span { end: removed.start + 1, ..*removed }, message).hint(
                match is_undecoded {
                    true => "the backslash may be half of a GBK character: save the file as UTF-8",
                    false => "delete the backslash, or write something after it",
                },
            );
        }
    }
}
