//! Errors about characters that are not C, which mostly come from slides and input methods.

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostics;
use crate::lexer::{Kind, Token};

/// Reports `token` if it is stray. An invisible character that is in `seen` is not reported again.
pub(super) fn check(token: Token<'_>, seen: &mut FxHashSet<char>, diagnostics: &mut Diagnostics) {
    let culprit = match token.kind {
        Kind::Stray => token.text.chars().next(),
        Kind::String | Kind::Character => {
            token.text.chars().find(|&found| found == char::REPLACEMENT_CHARACTER)
        }
        _ => None,
    };
    let Some(culprit) = culprit else { return };
    let is_undecoded = matches!(culprit, char::REPLACEMENT_CHARACTER | '\0');
    if (is_undecoded || culprit.is_whitespace()) && !seen.insert(culprit) {
        return;
    }
    // Bytes in another encoding also turn into all kinds of valid characters.
    if !is_undecoded && (seen.contains(&char::REPLACEMENT_CHARACTER) || seen.contains(&'\0')) {
        return;
    }
    let code = format!("U+{:04X}", u32::from(culprit));
    let (message, hint): (String, String) = match (culprit, lookalike(culprit)) {
        _ if is_undecoded => {
            ("these bytes are not UTF-8 text".into(), "save the file as UTF-8".into())
        }
        ('"' | '\'', _) => (
            format!("this `{culprit}` is not closed on its line"),
            format!("add the closing `{culprit}`; a line break is written `\\n`"),
        ),
        ('\\', _) => (
            "this backslash is outside any quotes".into(),
            "an escape like `\\n` belongs inside a string".into(),
        ),
        (_, Some((name, None))) => (format!("there is {name} ({code}) here"), "delete it".into()),
        (_, Some((name, Some(' ')))) => (
            format!("there is {name} ({code}) here"),
            "type an ordinary space instead, here and wherever else it occurs".into(),
        ),
        (_, Some((name, Some(plain)))) => {
            (format!("`{culprit}` is {name} ({code})"), format!("type `{plain}` instead"))
        }
        ('≤' | '≥' | '≠', _) => {
            (format!("`{culprit}` ({code}) is not an operator"), "type `<=`, `>=` or `!=`".into())
        }
        _ => (
            format!("the character `{}` ({code}) cannot stand here", culprit.escape_debug()),
            "delete it, or put it in a comment".into(),
        ),
    };
    diagnostics.error(token.span, message).hint(hint);
}

/// What a character is called, and the one that was meant, if any.
fn lookalike(character: char) -> Option<(&'static str, Option<char>)> {
    let (name, plain) = match character {
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {
            return Some(("an invisible character", None));
        }
        '\u{a0}' | '\u{202f}' => ("a non-breaking space", ' '),
        '\u{3000}' => ("a full-width space", ' '),
        _ if character.is_whitespace() => ("an unusual space", ' '),
        '“' | '”' | '„' => ("a curly quote", '"'),
        '‘' | '’' => ("a curly quote", '\''),
        '–' | '—' | '‐' | '‑' => ("a dash", '-'),
        '−' => ("a typographic minus sign", '-'),
        '×' | '∗' | '·' => ("a multiplication sign", '*'),
        '÷' => ("a division sign", '/'),
        '。' => ("a full-width full stop", '.'),
        '、' => ("a full-width comma", ','),
        '【' => ("a full-width bracket", '['),
        '】' => ("a full-width bracket", ']'),
        '《' => ("a full-width angle bracket", '<'),
        '》' => ("a full-width angle bracket", '>'),
        '\u{37e}' => ("a Greek question mark", ';'),
        // This block of Unicode repeats ASCII in order.
        '\u{ff01}'..='\u{ff5e}' => {
            let plain = char::from_u32(u32::from(character) - 0xfee0)?;
            let name = match plain {
                ';' => "a full-width semicolon",
                ',' => "a full-width comma",
                ':' => "a full-width colon",
                '(' | ')' => "a full-width parenthesis",
                _ => "a full-width character",
            };
            (name, plain)
        }
        _ => return None,
    };
    Some((name, Some(plain)))
}
