//! The two operators of macros: `#` makes a string of an argument, and `##` one token of two.

use bumpalo::Bump;

use crate::diagnostic::{Diagnostics, Reported};
use crate::lexer::{self, Kind, Token};

/// Requires that each operator has its operands. In a macro without parameters, `#` is none.
pub(super) fn check_body(
    body: &[Token<'_>],
    is_parameter: Option<impl Fn(&str) -> bool>,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    for (position, token) in body.iter().enumerate() {
        let next = body.get(position + 1).map(|next| next.text);
        let message = match (token.text, &is_parameter) {
            ("##", _) if position == 0 || next.is_none() => "`##` needs a token on each side",
            ("#", Some(is_parameter)) if !next.is_some_and(is_parameter) => {
                "`#` must be followed by one of the macro's parameters"
            }
            _ => continue,
        };
        return diagnostics.error(token.span, message).fail();
    }
    Ok(())
}

/// The string literal that stands for `text`.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

/// The string literal that spells the tokens. A backslash outside their own literals stays as it is.
pub(super) fn stringified(tokens: &[Token<'_>]) -> String {
    let mut text = String::new();
    for token in tokens {
        text += if token.follows_space && !text.is_empty() { " " } else { "" };
        text += &if token.text == "\\" { token.text.into() } else { escaped(token.text) };
    }
    format!("\"{text}\"")
}

pub(super) fn pasted<'a>(
    first: Token<'a>,
    second: Token<'a>,
    arena: &'a Bump,
    diagnostics: &mut Diagnostics,
) -> Result<Token<'a>, Reported> {
    let text: &str = arena.alloc_str(&[first.text, second.text].concat());
    match lexer::unplaced_tokens(text)[..] {
        [Token { kind, .. }] if kind != Kind::Stray => Ok(Token { kind, text, ..first }),
        _ => {
            let message = format!("`##` makes `{text}`, which is not one token");
            diagnostics.error(first.span, message).hint("leave the `##` out").fail()
        }
    }
}
