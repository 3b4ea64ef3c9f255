//! What code brings along when it is pasted from C++, CUDA or GNU C.
//!
//! `std`, `using` and `static_cast` are not reserved: each is recognized only among tokens with
//! which it could not be a name.

use rustc_hash::FxHashSet;

use super::own_names::ends_in_type;
use crate::diagnostic::{Diagnostics, Reported};
use crate::lexer::{Kind, Token};
use crate::{Dialect, library};

/// These say where a function runs or whether to inline it, and change no result.
const QUALIFIERS: [&str; 11] = [
    "__device__",
    "__host__",
    "__global__",
    "__constant__",
    "__managed__",
    "__shared__",
    "__forceinline__",
    "__forceinline",
    "__noinline__",
    "__inline__",
    "__inline",
];

/// The attributes that cannot be ignored, since they change what a program computes.
const MEANINGFUL_ATTRIBUTES: [&str; 8] = [
    "alias",
    "cleanup",
    "constructor",
    "destructor",
    "ext_vector_type",
    "ifunc",
    "mode",
    "vector_size",
];

/// Drops what means nothing here, and makes one name of `std::sqrt`. With `uses_std`, it is as if
/// the file began with `using namespace std;`.
pub(crate) fn adapt_pasted<'a>(
    tokens: Vec<Token<'a>>,
    mut uses_std: bool,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Token<'a>>, Reported> {
    let mut output = Vec::with_capacity(tokens.len());
    let (mut rest, mut used) = (&tokens[..], Vec::new());
    while let [first, ..] = *rest {
        let ahead = |distance: usize| rest.get(distance).map_or("", |token| token.text);
        let is_word = |distance: usize| rest.get(distance).is_some_and(|at| at.kind == Kind::Name);
        let (kept, length) = match first.text {
            _ if first.kind != Kind::Name => (Some(first), 1),
            "std" if [ahead(1), ahead(2)] == [":", ":"] && is_word(3) => {
                if ahead(4) == "<" && library::overloaded(ahead(3)).is_some() {
                    (diagnostics.error(rest[4].span, "template arguments are not supported"))
                        .hint("leave them out, and give the function's arguments one type");
                }
                (Some(member_of_std(first, rest[3], diagnostics)), 4)
            }
            "using" if [ahead(1), ahead(2), ahead(3)] == ["namespace", "std", ";"] => {
                uses_std = true;
                (None, 4)
            }
            "using" if [1, 2, 3, 5].map(ahead) == ["std", ":", ":", ";"] && is_word(4) => {
                member_of_std(rest[1], rest[4], diagnostics);
                used.push(ahead(4));
                (None, 6)
            }
            "template" if ahead(1) == "<" && matches!(ahead(2), "typename" | "class") => {
                let report = diagnostics.error(first.span, "templates are not supported");
                return report.hint("write the function for one type").fail();
            }
            "alignas" | "_Alignas" if ahead(1) == "(" && ahead(3) == ")" && is_word(4) => (None, 4),
            "__attribute__" | "__declspec" | "__launch_bounds__" if ahead(1) == "(" => {
                (None, 1 + attribute_length(&rest[1..], diagnostics)?)
            }
            word if QUALIFIERS.contains(&word) && is_word(1) => (None, 1),
            _ => (Some(first), 1),
        };
        output.extend(kept);
        rest = &rest[length..];
    }
    if uses_std || !used.is_empty() {
        prefer_overloads(&mut output, |name| uses_std || used.contains(&name));
    }
    diagnostics.status().map(|()| output)
}

/// Makes a keyword of each `static_cast` that has a type after it. The other keywords are marked.
pub(super) fn mark_casts(tokens: &mut [Token<'_>]) {
    for at in 0..tokens.len() {
        if let [word @ Token { text: "static_cast", .. }, Token { text: "<", .. }, next, ..] =
            &mut tokens[at..]
            && next.kind == Kind::Keyword
            && next.text != "sizeof"
        {
            word.kind = Kind::Keyword;
        }
    }
}

/// The one token for `std::name`.
fn member_of_std<'a>(std: Token<'a>, name: Token<'a>, diagnostics: &mut Diagnostics) -> Token<'a> {
    let span = std.span.to(name.span);
    let text = library::overloaded(name.text).unwrap_or(name.text);
    if library::function(text, Dialect::C).is_none() && library::type_named(text).is_none() {
        let hint = library::substitute(text)
            .unwrap_or("of C++'s library, there is only what C has, and `min`, `max` and `swap`");
        diagnostics.error(span, format!("`std::{text}` is not supported")).hint(hint);
    }
    Token { text, span, ..std }
}

/// Makes each call of `abs` one of `std::abs`, and so on, if that `is_used` and the program has none.
fn prefer_overloads(tokens: &mut [Token<'_>], is_used: impl Fn(&str) -> bool) {
    let is_overloaded = |&at: &usize| {
        let Token { kind, text, .. } = tokens[at];
        kind == Kind::Name && is_used(text) && library::overloaded(text).is_some()
    };
    let mentions: Vec<_> = (0..tokens.len().saturating_sub(1)).filter(is_overloaded).collect();
    let declarations =
        mentions.iter().filter(|&&at| ends_in_type(&tokens[..at], &FxHashSet::default()));
    let own: FxHashSet<_> = declarations.map(|&at| tokens[at].text).collect();
    for at in mentions {
        if tokens[at + 1].text == "(" && !own.contains(tokens[at].text) {
            tokens[at].text = library::overloaded(tokens[at].text).unwrap_or_default();
        }
    }
}

/// The number of tokens from the `(` of an attribute to its `)`.
fn attribute_length(
    tokens: &[Token<'_>],
    diagnostics: &mut Diagnostics,
) -> Result<usize, Reported> {
    let mut depth = 0;
    for (length, token) in (1..).zip(tokens) {
        match token.text.trim_matches('_') {
            "(" => depth += 1,
            ")" if depth == 1 => return Ok(length),
            ")" => depth -= 1,
            ";" | "{" | "}" => break,
            name if depth == 2 && MEANINGFUL_ATTRIBUTES.contains(&name) => {
                (diagnostics.error(token.span, format!("the attribute `{name}` is not supported")))
                    .hint(
                        "it changes what the program does, so it cannot be ignored as others are",
                    );
            }
            _ => {}
        }
    }
    diagnostics.error(tokens[0].span, "this `(` is never closed").hint("add the missing `)`").fail()
}
