//! The part of the library that is written in C, in the `.c` files beside this one.
//!
//! A call of such a function is replaced by its body, which is checked afresh for the call's
//! arguments and stands where the call does. So the optimizer sees `memcpy` as the loop that it is,
//! and a run-time error points at the call. The files are C, with these additions:
//!
//! | word | is |
//! |---|---|
//! | `T`, `U` | whatever the argument for a `T *` or a `U *` points to, in place of `void` |
//! | `REAL` | `double`, or `float` if the function was called with an `f` after its name |
//! | `IS_STRUCT`, `IS_FLOAT` | whether `T` is one |
//! | `ARE_ALIKE` | whether `T` and `U` are the same |
//! | `IS_WHOLE` | whether the last argument is evidently a multiple of `sizeof(T)` |
//! | `__min(x, y)`, `__scale(x, n)` | the lesser, and `x` times 2 to the `n` |
//! | `__room(p)` | the number of elements that `p`'s array has from there on |
//! | `__require(c, p, "text")` | a run-time error about `p`, unless `c` holds |
//! | `__each_member(f, s, size, bytes)` | `f` of each member of `s`, with its share of `size` and `bytes` |
//!
//! Of an `if` whose condition is a constant, only one branch is looked at. A `for` is optimized as
//! any loop is, and a `while` is not worth that. All calls share a `static` variable, by its name.
//! Definitions are separated by empty lines, so none may have one inside.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Builtin;
use crate::diagnostic::Diagnostics;
use crate::lexer::{self, Kind};
use crate::span::Span;
use crate::syntax::ast::Item;
use crate::syntax::{self, keywords};
use crate::types::Primitive;

const FILES: [&str; 7] = [
    include_str!("ctype.c"),
    include_str!("math.c"),
    include_str!("memory.c"),
    include_str!("stdio.c"),
    include_str!("stdlib.c"),
    include_str!("string.c"),
    include_str!("time.c"),
];

/// The text of each function and `struct`, by its name.
static DEFINITIONS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let named = |text: &'static str| {
        let heading = text.lines().find(|line| !line.starts_with("//"))?;
        let before = heading[..heading.find(['(', '{'])?].trim_end();
        Some((before.rsplit([' ', '*']).next()?, text))
    };
    FILES.iter().flat_map(|file| file.split("\n\n")).filter_map(named).collect()
});

pub(super) fn function(name: &str) -> Option<Builtin> {
    match DEFINITIONS.get(name) {
        Some(text) => text.contains('(').then_some(Builtin::Source(text, Primitive::Double)),
        None => {
            let text = DEFINITIONS.get(name.strip_suffix('f')?)?;
            text.contains("REAL ").then_some(Builtin::Source(text, Primitive::Float))
        }
    }
}

/// The definition of a `struct`, such as `timespec`.
pub(crate) fn structure(tag: &str) -> Option<&'static str> {
    DEFINITIONS.get(tag).copied().filter(|text| text.starts_with("struct"))
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    DEFINITIONS.keys().copied().filter(|name| !name.starts_with("__"))
}

/// The tree of a definition, all of which stands at `span`.
pub(crate) fn parse(text: &'static str, span: Span) -> Item<'static> {
    let mut tokens = lexer::unplaced_tokens(text);
    for token in &mut tokens {
        let is_keyword = matches!(token.text, "T" | "U" | "REAL")
            || token.kind == Kind::Name && keywords::all().any(|keyword| keyword == token.text)
            || super::type_named(token.text).is_some();
        (token.kind, token.span) = (if is_keyword { Kind::Keyword } else { token.kind }, span);
    }
    let items = syntax::parse(tokens, "", &mut Diagnostics::default());
    items.ok().and_then(|mut items| items.pop()).expect("the library is correct")
}
