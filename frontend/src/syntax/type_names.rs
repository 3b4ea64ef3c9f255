//! Marks each use of a name that a `typedef` has declared.
//!
//! Whether `a * b;` is a product or a declaration depends on what `a` is, and an LR parser cannot
//! know. So this follows the declarations ahead of it: a name that comes after a type is being
//! declared, and any other means what its innermost declaration says.

use rustc_hash::FxHashMap;

use crate::lexer::{Kind, Token};

/// How far a declaration has come.
#[derive(Clone, Copy, Default)]
struct Progress {
    is_typedef: bool,
    has_type: bool,
    is_in_initializer: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Bracket {
    Block,
    /// The body of a `struct` or an `enum`, or an initializer.
    List,
    /// Those of `(*name)`, which are no scope.
    Declarator,
    Other,
}

struct Level<'a> {
    bracket: Bracket,
    progress: Progress,
    declared: Vec<&'a str>,
}

pub(super) fn mark(tokens: &mut [Token<'_>]) {
    if !tokens.iter().any(|token| token.kind == Kind::Keyword && token.text == "typedef") {
        return;
    }
    // For each name, whether each of its declarations is of a type.
    let mut meanings = FxHashMap::<&str, Vec<bool>>::default();
    let level = |bracket, progress, declared| Level { bracket, progress, declared };
    let mut levels = vec![level(Bracket::Block, Progress::default(), Vec::new())];
    // What the last `)` left for the block after it, such as a function's parameters.
    let mut inherited = Vec::new();
    for position in 0..tokens.len() {
        let text_at = |at: usize| tokens.get(at).map_or("", |token| token.text);
        let (previous, next) = (text_at(position.wrapping_sub(1)), text_at(position + 1));
        let (Token { kind, text, .. }, innermost) = (tokens[position], levels.len() - 1);
        let Level { bracket, progress, .. } = &mut levels[innermost];
        let is_declaring = progress.has_type && !progress.is_in_initializer;
        match text {
            "(" if next == "*" && is_declaring => {
                let progress = *progress;
                levels.push(level(Bracket::Declarator, progress, Vec::new()));
            }
            "(" | "[" | "{" => {
                let bracket = match text {
                    "{" if progress.is_in_initializer || opens_body(tokens, position) => {
                        Bracket::List
                    }
                    "{" => Bracket::Block,
                    _ => Bracket::Other,
                };
                levels.push(level(bracket, Progress::default(), std::mem::take(&mut inherited)));
            }
            ")" | "]" | "}" if innermost > 0 => {
                let Level { bracket, declared, .. } = levels.remove(innermost);
                match bracket {
                    Bracket::Declarator => levels[innermost - 1].declared.extend(declared),
                    Bracket::Other if next == "{" => inherited = declared,
                    _ => {
                        declared.iter().for_each(|name| _ = meanings.entry(name).or_default().pop())
                    }
                }
                if bracket == Bracket::Block {
                    levels[innermost - 1].progress = Progress::default();
                }
            }
            ";" => *progress = Progress::default(),
            "," if *bracket == Bracket::Other => *progress = Progress::default(),
            "," | "=" => progress.is_in_initializer = text == "=",
            "typedef" => progress.is_typedef = true,
            _ if kind == Kind::Keyword => progress.has_type |= is_type(text),
            _ if kind != Kind::Name
                || matches!(previous, "struct" | "enum" | "." | "->" | "goto") => {}
            _ if is_declaring => {
                meanings.entry(text).or_default().push(progress.is_typedef);
                levels[innermost].declared.push(text);
            }
            _ if meanings.get(text).and_then(|all| all.last()) == Some(&true) => {
                (tokens[position].kind, progress.has_type) = (Kind::Keyword, true);
            }
            _ => {}
        }
    }
}

/// Whether the `{` at `position` is that of a `struct` or an `enum`.
pub(super) fn opens_body(tokens: &[Token<'_>], position: usize) -> bool {
    let is_tagged =
        |word: &Token<'_>| word.kind == Kind::Keyword && matches!(word.text, "struct" | "enum");
    match &tokens[..position] {
        [.., word, Token { kind: Kind::Name, .. }] | [.., word] => is_tagged(word),
        [] => false,
    }
}

/// Whether a keyword names a type, or a part of one.
pub(super) fn is_type(keyword: &str) -> bool {
    matches!(
        keyword,
        "void"
            | "_Bool"
            | "char"
            | "short"
            | "int"
            | "long"
            | "signed"
            | "unsigned"
            | "float"
            | "double"
            | "struct"
            | "enum"
    ) || crate::library::type_named(keyword).is_some()
}
