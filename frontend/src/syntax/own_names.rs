//! Finds the words of the library, and of C in a SysY file, that a program takes for itself.
//!
//! The grammar needs to know the types and strings before it can find the declarations, so this
//! looks at a word's neighbours. A word that is declared anywhere is a name throughout the file.

use rustc_hash::FxHashSet;

use super::{keywords, type_names};
use crate::lexer::{Kind, Token};
use crate::library::headers;
use crate::{Dialect, library};

/// The words that may be declared as names, and are, as in `int size_t = 0;`.
pub(crate) fn own_names<'a>(tokens: &[Token<'a>], dialect: Dialect) -> FxHashSet<&'a str> {
    let mut own = FxHashSet::default();
    // For each open `(`, whether it starts a list of parameters or arguments, and not a `for`.
    let mut open = Vec::new();
    for (position, [before, word, after]) in (1..).zip(tokens.array_windows()) {
        match word.text {
            "(" => open.push(before.text != "for"),
            ")" => _ = open.pop(),
            _ => {}
        }
        if word.kind != Kind::Name || !matches!(after.text, "=" | ";" | "," | "[" | "(" | ")") {
            continue;
        }
        let is_of_library =
            library::type_named(word.text).is_some() || headers::macro_named(word.text).is_some();
        if !is_of_library && !keywords::may_be_a_name(word.text, dialect) {
            continue;
        }
        let is_declared = match (before.text, after.text) {
            ("int" | "float" | "void", _) | (",", "=" | ";") => true,
            (_, "=" | ";") if library::type_named(word.text).is_some() => true,
            // In a list, these may be the types of a prototype's unnamed parameters.
            (",", "," | "[") => open.last() != Some(&true),
            _ => is_of_library && ends_in_type(&tokens[..position], &own),
        };
        if is_declared {
            own.insert(word.text);
        }
    }
    own
}

/// Whether `tokens` end in a type, with whatever may stand between that and a declared name.
pub(super) fn ends_in_type(tokens: &[Token<'_>], own: &FxHashSet<&str>) -> bool {
    let mut following = "";
    for word in tokens.iter().rev().map(|token| token.text) {
        match word {
            "(" if following == "*" => {}
            "*" | "&" | "const" | "static" | "inline" | "register" | "constexpr" | "volatile" => {}
            "restrict" | "__restrict" | "__restrict__" => {}
            _ if own.contains(word) => return false,
            _ => return type_names::is_type(word),
        }
        following = word;
    }
    false
}
