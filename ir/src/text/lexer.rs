//! The tokens of the textual IR, and a cursor over them.

use std::ops::Range;

use logos::{Lexer, Logos, Skip};

use super::ParseError;
use crate::name::is_name_character;

/// No word is reserved: what a word means depends on its place in the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\r]+")]
pub(super) enum Kind {
    #[regex(r"[A-Za-z_$]|[^\x00-\x7f]", rest_of_name)]
    Word,
    #[token("%", rest_of_name)]
    Local,
    #[token("@", rest_of_name)]
    Global,
    #[regex(r"-?[0-9]+(\.[0-9]*)?([eE][+-]?[0-9]+)?|-inf")]
    Number,
    #[token("\"", rest_of_string)]
    String,
    #[regex(r"[(){}\[\],:=]|->")]
    Punctuation,
    #[token("\n")]
    Newline,
    #[token("//", rest_of_line)]
    Invalid,
    End,
}

fn rest_of_name(lexer: &mut Lexer<'_, Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(|character| !is_name_character(character)).unwrap_or(rest.len()));
}

fn rest_of_line(lexer: &mut Lexer<'_, Kind>) -> Skip {
    let rest = lexer.remainder();
    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
    Skip
}

fn rest_of_string(lexer: &mut Lexer<'_, Kind>) -> bool {
    let mut is_escaped = false;
    let end = lexer.remainder().bytes().take_while(|&byte| byte != b'\n').position(|byte| {
        let is_end = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    });
    end.map(|end| lexer.bump(end + 1)).is_some()
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    start: usize,
}

impl<'a> Token<'a> {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The text without its `%` or `@`.
    pub fn name(self) -> &'a str {
        self.text.trim_start_matches(['%', '@'])
    }

    pub fn error(self, message: impl Into<String>) -> ParseError {
        ParseError { range: self.range(), message: message.into() }
    }

    /// The error of finding this token in place of `expected`.
    pub fn instead_of(self, expected: &str) -> ParseError {
        let found = match self.kind {
            Kind::Newline => "the end of the line".into(),
            Kind::End => "the end of the file".into(),
            Kind::Invalid if self.text.starts_with('"') => "a string with no end".into(),
            _ => format!("`{}`", self.text.chars().take(40).collect::<String>().escape_debug()),
        };
        self.error(format!("expected {expected}, found {found}"))
    }

    /// The bytes that a string stands for. It undoes [`slice::escape_ascii`].
    pub fn bytes(self) -> Result<Vec<u8>, ParseError> {
        let mut rest = self.text[1..self.text.len() - 1].bytes();
        let mut bytes = Vec::new();
        while let Some(byte) = rest.next() {
            let byte = if byte == b'\\' { escaped_byte(&mut rest) } else { Some(byte) };
            bytes.push(byte.ok_or_else(|| {
                self.error(r#"the escapes in a string are \n \r \t \\ \' \" and \xHH"#)
            })?);
        }
        Ok(bytes)
    }
}

fn escaped_byte(rest: &mut impl Iterator<Item = u8>) -> Option<u8> {
    match rest.next()? {
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        byte @ (b'\\' | b'\'' | b'"') => Some(byte),
        b'x' => {
            let mut digit = || char::from(rest.next()?).to_digit(16);
            u8::try_from(digit()? * 16 + digit()?).ok()
        }
        _ => None,
    }
}

/// The tokens that are still to be read, of which the first two can be seen.
pub(super) struct Tokens<'a> {
    lexer: Lexer<'a, Kind>,
    pub first: Token<'a>,
    pub second: Token<'a>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Kind::lexer(text);
        lexer.bump(text.len() - text.trim_start_matches('\u{feff}').len());
        Self { first: read(&mut lexer), second: read(&mut lexer), lexer }
    }

    pub fn advance(&mut self) -> Token<'a> {
        let second = std::mem::replace(&mut self.second, read(&mut self.lexer));
        std::mem::replace(&mut self.first, second)
    }

    /// Skips the next token if it is `text`.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.first.text == text;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<(), ParseError> {
        if self.eat(text) { Ok(()) } else { Err(self.first.instead_of(&format!("`{text}`"))) }
    }

    pub fn take(&mut self, kind: Kind, description: &str) -> Result<Token<'a>, ParseError> {
        let token = self.advance();
        let is_right = token.kind == kind && !token.name().is_empty();
        if is_right { Ok(token) } else { Err(token.instead_of(description)) }
    }

    pub fn is_at_end_of_line(&self) -> bool {
        matches!(self.first.kind, Kind::Newline | Kind::End)
    }

    pub fn skip_newlines(&mut self) {
        while self.eat("\n") {}
    }

    pub fn end_line(&mut self) -> Result<(), ParseError> {
        if !self.is_at_end_of_line() {
            return Err(self.first.instead_of("the end of the line"));
        }
        self.skip_newlines();
        Ok(())
    }
}

fn read<'a>(lexer: &mut Lexer<'a, Kind>) -> Token<'a> {
    match lexer.next() {
        Some(kind) => {
            let kind = kind.unwrap_or(Kind::Invalid);
            Token { kind, text: lexer.slice(), start: lexer.span().start }
        }
        None => Token { kind: Kind::End, text: "", start: lexer.source().len() },
    }
}
