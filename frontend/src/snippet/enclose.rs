//! Puts a function around a snippet's statements, so that the grammar of files can parse them.

use crate::diagnostic::{Diagnostics, Reported};
use crate::lexer::{Kind, Token};
use crate::span::Span;

/// The functions that the snippet has of its own, and then `void snippet() { ... }` with the rest.
pub(super) fn enclose<'a>(
    tokens: &[Token<'a>],
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Token<'a>>, Reported> {
    let (mut functions, mut statements) = (Vec::new(), Vec::new());
    let (mut rest, mut labels) = (tokens, Vec::new());
    let has_jumps = tokens.iter().any(|token| token.kind == Kind::Keyword && token.text == "goto");
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(piece_length(rest, diagnostics)?);
        let kept = if is_function(piece) { &mut functions } else { &mut statements };
        kept.extend(if has_jumps { piece.to_vec() } else { unlabelled(piece, &mut labels) });
        rest = after;
    }
    let mut labels = labels.iter().filter(|label| label.text.starts_with('S')).zip(1..);
    if let Some((label, _)) = labels.find(|(label, number)| label.text != format!("S{number}")) {
        let message =
            "statements are called S1, S2 and so on in their order, whatever their labels";
        diagnostics.warning(label.span, message);
    }
    let start = statements.first().map_or_else(Span::default, |first| first.span.before());
    let end = statements.last().map_or(start, |last| last.span.after());
    let heading = [(Kind::Keyword, "void"), (Kind::Name, "snippet")].into_iter();
    let heading = heading.chain(["(", ")", "{"].map(|text| (Kind::Symbol, text)));
    functions.extend(heading.map(|(kind, text)| Token::new(kind, text, start)));
    functions.extend(statements);
    functions.push(Token::new(Kind::Symbol, "}", end));
    Ok(functions)
}

/// The number of tokens up to the first `;` or `}` that no braces enclose.
fn piece_length(tokens: &[Token<'_>], diagnostics: &mut Diagnostics) -> Result<usize, Reported> {
    let mut open = Vec::new();
    for (length, token) in (1..).zip(tokens) {
        match token.text {
            "{" => open.push(token.span),
            "}" if open.pop().is_none() => {
                return diagnostics.error(token.span, "this `}` has no `{`").fail();
            }
            ";" | "}" if open.is_empty() => return Ok(length),
            _ => {}
        }
    }
    match open.pop() {
        Some(brace) => {
            diagnostics.error(brace, "this `{` is never closed").hint("add the missing `}`").fail()
        }
        None => Ok(tokens.len()),
    }
}

/// Whether the tokens start with a type, a name and a `(`.
fn is_function(tokens: &[Token<'_>]) -> bool {
    let is_specifier = |&at: &usize| match tokens[at].kind {
        Kind::Keyword => !matches!(tokens[at].text, "else" | "do" | "return" | "sizeof" | "case"),
        _ => at > 0 && (tokens[at].text == "*" || matches!(tokens[at - 1].text, "struct" | "enum")),
    };
    let specifiers = (0..tokens.len()).take_while(is_specifier).count();
    specifiers > 0
        && matches!(
            tokens[specifiers..],
            [Token { kind: Kind::Name, .. }, Token { text: "(", .. }, ..]
        )
}

/// The tokens without labels like `S1:`, by which books refer to statements. Those go to `labels`.
fn unlabelled<'a>(tokens: &[Token<'a>], labels: &mut Vec<Token<'a>>) -> Vec<Token<'a>> {
    let (mut kept, mut open_choices) = (Vec::<Token<'a>>::new(), 0);
    for &token in tokens {
        match token.text {
            "?" => open_choices += 1,
            ":" if open_choices > 0 => open_choices -= 1,
            ":" if let [before @ .., Token { kind: Kind::Name, .. }] = &kept[..]
                && before.last().is_none_or(|last| {
                    matches!(last.text, ";" | "{" | "}" | ")" | "else" | "do")
                }) =>
            {
                labels.extend(kept.pop());
                continue;
            }
            _ => {}
        }
        kept.push(token);
    }
    kept
}
