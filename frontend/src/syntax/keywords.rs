//! Tells keywords from names, and refuses by name the parts of C that the language leaves out.

use rustc_hash::FxHashSet;

use super::{characters, pasted, type_names};
use crate::diagnostic::{Diagnostics, Reported};
use crate::lexer::{Kind, Token};
use crate::{Dialect, library, limits};

/// SysY reserves only these.
const SYSY_KEYWORDS: [&str; 10] =
    ["int", "if", "return", "else", "while", "const", "float", "void", "break", "continue"];

const OTHER_KEYWORDS: [&str; 27] = [
    "for",
    "do",
    "sizeof",
    "char",
    "short",
    "long",
    "double",
    "signed",
    "unsigned",
    "_Bool",
    "static",
    "inline",
    "register",
    "restrict",
    "__restrict",
    "__restrict__",
    "constexpr",
    "volatile",
    "extern",
    "typedef",
    "struct",
    "enum",
    "switch",
    "case",
    "default",
    "goto",
    "_Static_assert",
];

pub(crate) fn all() -> impl Iterator<Item = &'static str> {
    SYSY_KEYWORDS.into_iter().chain(OTHER_KEYWORDS)
}

/// For a word or symbol that is not in the language: what it is part of, and what to write instead.
fn refusal(text: &str) -> Option<(&'static str, &'static str)> {
    Some(match text {
        "union" => ("`union`", "use a `struct`; `memcpy` turns a float into its bits"),
        "auto" => ("`auto`", "write the variable's type"),
        "asm" | "__asm__" => ("inline assembly", "write it in C"),
        "_Complex" => ("`_Complex`", "keep the real and imaginary parts in two variables"),
        "_Alignof" => ("`_Alignof`", "a scalar is aligned to its size, so use `sizeof`"),
        "_Generic" => ("`_Generic`", "write a function for each type"),
        "offsetof" => ("`offsetof`", "a `struct` is its members, so name the one that you need"),
        _ => return None,
    })
}

/// Whether `word` is reserved here, but not in the language that the program was written in.
pub(super) fn may_be_a_name(word: &str, dialect: Dialect) -> bool {
    matches!(word, "constexpr" | "asm" | "static_assert" | "offsetof" | "_Alignof" | "_Generic")
        || dialect == Dialect::SysY && (OTHER_KEYWORDS.contains(&word) || refusal(word).is_some())
}

/// Marks the keywords, and reports each token that the parser has no use for.
pub(crate) fn classify<'a>(
    mut tokens: Vec<Token<'a>>,
    own_names: &FxHashSet<&str>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Token<'a>>, Reported> {
    let keywords: FxHashSet<_> = all().collect();
    let (mut refused, mut strays, mut depth) = (Vec::new(), FxHashSet::default(), 0);
    let mut previous = Kind::Symbol;
    for token in &mut tokens {
        if std::mem::replace(&mut previous, token.kind) == Kind::String && token.text == "." {
            diagnostics.error(token.span, "unexpected `.`").hint("arguments are separated by `,`");
            continue;
        }
        characters::check(*token, &mut strays, diagnostics);
        let is_of_interest = token.kind == Kind::Name || matches!(token.text, "{" | "}");
        if !is_of_interest || own_names.contains(token.text) {
            continue;
        }
        if token.text == "static_assert" {
            token.text = "_Static_assert";
        }
        if keywords.contains(token.text) || library::type_named(token.text).is_some() {
            token.kind = Kind::Keyword;
        }
        // One refusal covers all uses.
        if let Some((feature, hint)) = refusal(token.text)
            && !refused.contains(&feature)
        {
            refused.push(feature);
            diagnostics.error(token.span, format!("{feature} is not supported")).hint(hint);
        }
        depth =
            (depth + usize::from(token.text == "{")).saturating_sub(usize::from(token.text == "}"));
        if depth > limits::BRACE_DEPTH {
            let message = format!("braces nest deeper than the limit of {}", limits::BRACE_DEPTH);
            return diagnostics.error(token.span, message).fail();
        }
    }
    type_names::mark(&mut tokens);
    pasted::mark_casts(&mut tokens);
    diagnostics.status().map(|()| tokens)
}
