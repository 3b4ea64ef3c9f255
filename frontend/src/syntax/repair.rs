//! Syntax errors: what to say about one, and how to get past it to the next.
//!
//! Small edits near the error are tried out, and the one that lets the parser read furthest is
//! taken for what the programmer meant (after Burke and Fisher, TOPLAS 1987). If none helps, the
//! statement is dropped.

use std::ops::Range;

use super::{Stop, keywords, run_parser};
use crate::diagnostic::{Diagnostics, Reported, suggestion};
use crate::lexer::{Kind, Token};
use crate::library;
use crate::span::Span;

/// How many tokens past the error an edit is tried on.
const HORIZON: usize = 12;

/// How many of them must parse for the edit to be believed.
const CONVINCING: usize = 3;

/// Puts `inserted` in place of the tokens in `removed`.
#[derive(Clone)]
struct Edit {
    removed: Range<usize>,
    inserted: Option<(Kind, &'static str)>,
}

/// Reports the error at `stop`, and edits `tokens` so that the parser gets further.
///
/// Fails if there is no point in going on. Otherwise returns the error if the edit is only a guess.
pub(super) fn report_and_repair(
    tokens: &mut Vec<Token<'_>>,
    stop: &Stop,
    text: &str,
    diagnostics: &mut Diagnostics,
) -> Result<Option<Reported>, Reported> {
    let site = Site { tokens, stop, text };
    if stop.position == tokens.len() && site.expects("}") {
        return Err(site.report_unclosed_brace(diagnostics));
    }
    if site.is_nested_function() {
        return Err(site.report_nested_function(diagnostics));
    }
    let (reported, edit) = site.report(diagnostics);
    let is_sure =
        matches!(edit, Some(Edit { inserted: Some((_, ";")), .. })) && site.is_between_statements();
    let edit = edit
        .or_else(|| site.drop_statement())
        .filter(|_| !diagnostics.is_full())
        .ok_or(reported)?;
    let inserted = site.inserted_token(&edit);
    tokens.splice(edit.removed, inserted);
    Ok((!is_sure).then_some(reported))
}

fn is_boundary(token: &Token<'_>) -> bool {
    matches!(token.text, ";" | "{" | "}")
}

struct Site<'a, 's> {
    tokens: &'s [Token<'a>],
    stop: &'s Stop,
    text: &'s str,
}

impl<'a> Site<'a, '_> {
    fn expects(&self, terminal: &str) -> bool {
        self.stop.expected.iter().any(|quoted| quoted.trim_matches('"') == terminal)
    }

    /// The token `distance` places before the one that does not fit.
    fn before(&self, distance: usize) -> Option<Token<'a>> {
        self.tokens.get(self.stop.position.checked_sub(distance)?).copied()
    }

    fn is_at_top_level(&self) -> bool {
        self.expects("specifier") && !self.expects("number") && !self.expects("name")
    }

    fn is_between_statements(&self) -> bool {
        self.before(1).zip(self.before(0)).is_none_or(|(last, next)| {
            next.kind == Kind::Keyword
                || next.text == "}"
                || self.line_of(last) != self.line_of(next)
        })
    }

    /// The position of the first token of the statement or declaration that has the error.
    fn start_of_statement(&self) -> usize {
        self.tokens[..self.stop.position].iter().rposition(is_boundary).map_or(0, |last| last + 1)
    }

    fn report(&self, diagnostics: &mut Diagnostics) -> (Reported, Option<Edit>) {
        let position = self.stop.position;
        let (found, gap) =
            (self.before(0), self.before(1).map_or_else(Span::default, |last| last.span.after()));
        let place = found.map_or(gap, |found| found.span);
        let shown = found.map_or("the end of the file".into(), |found| format!("`{}`", found.text));
        let deletion = found.map(|_| Edit { removed: position..position + 1, inserted: None });
        if let Some(Token { kind: Kind::Pragma(_), span, .. }) = found {
            let report =
                diagnostics.error(span, "`#pragma loupec fp` must be the first thing in a block");
            return (report.hint("put it directly after a `{`").done(), deletion);
        }
        if let Some(found) = self
            .report_unknown_type(diagnostics)
            .or_else(|| self.report_misspelt_keyword(diagnostics))
        {
            return found;
        }
        let insert =
            |kind, text| Edit { removed: position..position, inserted: Some((kind, text)) };
        let closers =
            [";", ")", "]", ",", "(", ":", "}"].into_iter().filter(|&symbol| self.expects(symbol));
        let insertions = closers.map(|symbol| insert(Kind::Symbol, symbol));
        let operand = self.expects("name").then(|| insert(Kind::Name, "_"));
        let edit = self.best(insertions.chain(deletion).chain(operand));
        let report = match edit.as_ref().and_then(|edit| edit.inserted) {
            Some((Kind::Symbol, symbol)) => {
                diagnostics.error(gap, format!("a `{symbol}` is missing here"))
            }
            None if edit.is_some() => diagnostics.error(place, format!("unexpected {shown}")),
            _ => diagnostics.error(place, format!("expected {}, not {shown}", self.expectation())),
        };
        (report.maybe_hint(self.hint()).done(), edit)
    }

    /// A statement that starts with two names, as `itn x` does, or a function without a type.
    fn report_unknown_type(
        &self,
        diagnostics: &mut Diagnostics,
    ) -> Option<(Reported, Option<Edit>)> {
        let is_at_top = self.is_at_top_level();
        let start = self.stop.position.checked_sub(usize::from(!is_at_top))?;
        let [word, next] = *self.tokens.get(start..)?.first_chunk()?;
        let opens = start == 0
            || matches!(
                self.tokens[start - 1].text,
                ";" | "{" | "}" | "(" | "," | "const" | "static"
            );
        let follows = matches!(next.kind, Kind::Name | Kind::Number)
            || next.kind == Kind::Keyword && is_at_top;
        if word.kind != Kind::Name || !opens || !follows || self.line_of(word) != self.line_of(next)
        {
            return None;
        }
        let as_keyword =
            |keyword| Edit { removed: start..start + 1, inserted: Some((Kind::Keyword, keyword)) };
        let advice = library::substitute(word.text).map(String::from);
        let advice = advice.or_else(|| suggestion(word.text, keywords::all()));
        let edit = self.best(["int", "return"].map(as_keyword));
        let is_in_list = start > 0 && matches!(self.tokens[start - 1].text, "(" | ",");
        if edit.is_none() && (advice.is_none() || is_in_list) {
            return None;
        }
        let report =
            diagnostics.error(word.span, format!("`{}` is not a type or a keyword", word.text));
        Some((report.maybe_hint(advice).done(), edit))
    }

    /// A statement like `whlie (x) {`, which reads as a call until well past the mistake.
    fn report_misspelt_keyword(
        &self,
        diagnostics: &mut Diagnostics,
    ) -> Option<(Reported, Option<Edit>)> {
        let start = self.start_of_statement();
        let word = self.tokens[start..self.stop.position]
            .first()
            .filter(|word| word.kind == Kind::Name)?;
        ["if", "for", "while", "else"].into_iter().find_map(|keyword| {
            let advice = suggestion(word.text, [keyword])?;
            let edit = self.best([Edit {
                removed: start..start + 1,
                inserted: Some((Kind::Keyword, keyword)),
            }])?;
            let report = diagnostics.error(word.span, format!("`{}` is not a keyword", word.text));
            Some((report.hint(advice).done(), Some(edit)))
        })
    }

    /// Whether the error is the `{` after a function's heading, inside another function.
    fn is_nested_function(&self) -> bool {
        let is = |distance, text| self.before(distance).is_some_and(|token| token.text == text);
        let only_ends_a_declarator = self.expects(";") && self.expects(",") && !self.expects("+");
        is(1, ")") && is(0, "{") && only_ends_a_declarator
    }

    fn report_nested_function(&self, diagnostics: &mut Diagnostics) -> Reported {
        let count = |brace| self.tokens.iter().filter(|token| token.text == brace).count();
        if count("{") > count("}") {
            return self.report_unclosed_brace(diagnostics);
        }
        let heading = self.tokens[self.start_of_statement()].span;
        diagnostics
            .error(heading, "a function cannot be defined inside another")
            .hint("move it to the top level")
            .done()
    }

    fn expectation(&self) -> String {
        let symbols = [";", ")", "]", ",", "(", "{", "}", ":", "while"]
            .into_iter()
            .filter(|&symbol| symbol != "(" || !self.expects(","));
        let symbols: Vec<_> = symbols
            .filter(|symbol| self.expects(symbol))
            .map(|symbol| format!("`{symbol}`"))
            .collect();
        match () {
            () if self.expects("if") => "a statement".into(),
            () if self.expects("number") => "an expression".into(),
            () if self.expects("name") => "a name".into(),
            () if self.expects("specifier") || symbols.is_empty() => {
                "a declaration, which starts with a type".into()
            }
            () => symbols.join(" or "),
        }
    }

    fn hint(&self) -> Option<&'static str> {
        let (previous, found) = (self.before(1).map_or("", |token| token.text), self.before(0)?);
        let is_at_top = self.is_at_top_level();
        let is_in_for = self.tokens[self.start_of_statement()].text == "for";
        let follows_two_keywords = [1, 2].iter().all(|&distance| {
            self.before(distance).is_some_and(|token| token.kind == Kind::Keyword)
        });
        Some(match (previous, found.text) {
            (_, "else") => {
                "an `else` must follow its `if`'s one statement; look for a stray `;` or missing braces"
            }
            (_, "main") if is_at_top => "write `int main(void)`",
            (";", "{") if is_at_top => "if this is a function's body, delete the `;` before it",
            (";" | "}", _) if is_at_top => "this is outside any function; is there a `}` too many?",
            (_, "<" | "<=" | ">" | ">=" | "!=" | ")") if is_in_for && self.expects(";") => {
                "a `for` has three parts, with two `;` between them"
            }
            (_, "{") if self.expects("number") && !self.expects("if") => {
                "a list in braces can only initialize an array where it is declared"
            }
            ("std", ":") => library::substitute("std")?,
            (_, ":") if self.expects(";") => "a statement ends in `;`, and there are no labels",
            _ if self.expects("name")
                && !self.expects("number")
                && (found.kind == Kind::Keyword || follows_two_keywords) =>
            {
                "a keyword cannot be used as a name"
            }
            (")" | "else", _) if found.kind == Kind::Keyword && self.expects("if") => {
                "a declaration here needs braces around it"
            }
            _ if self.expects("+")
                && self.expects(";")
                && !self.is_between_statements()
                && matches!(found.kind, Kind::Name | Kind::Number) =>
            {
                "if the statement goes on, what is missing is an operator"
            }
            _ => return None,
        })
    }

    /// Blames the first `{` whose `}` is indented less than it, or else the last one left open.
    fn report_unclosed_brace(&self, diagnostics: &mut Diagnostics) -> Reported {
        let (mut open, mut suspect, mut indentation, mut previous_end) = (Vec::new(), None, 0, 0);
        for token in self.tokens {
            let gap = self.text.get(previous_end..token.span.start as usize).unwrap_or_default();
            indentation = gap.rfind('\n').map_or(indentation, |newline| gap.len() - newline - 1);
            previous_end = token.span.end as usize;
            if token.text == "{" {
                open.push((token.span, indentation));
            } else if token.text == "}" {
                let misaligned = open.pop().filter(|&(_, opened_at)| indentation < opened_at);
                suspect = suspect.or(misaligned);
            }
        }
        let (span, _) = suspect.or(open.pop()).unwrap_or_default();
        diagnostics.error(span, "this `{` is never closed").hint("add the missing `}`").done()
    }

    fn line_of(&self, token: Token<'a>) -> Option<usize> {
        self.text[..token.span.start as usize].rfind('\n')
    }

    /// The edit that gets furthest, and among equals the first.
    fn best(&self, edits: impl IntoIterator<Item = Edit>) -> Option<Edit> {
        let scored = edits.into_iter().map(|edit| (HORIZON - self.progress(&edit), edit));
        let (shortfall, best) = scored.min_by_key(|&(shortfall, _)| shortfall)?;
        (HORIZON - shortfall >= CONVINCING).then_some(best)
    }

    /// How many tokens from the error on, up to the horizon, the parser accepts after `edit`.
    fn progress(&self, edit: &Edit) -> usize {
        let start = self.start_of_item(edit.removed.start);
        let origin = self.stop.position.max(edit.removed.end.saturating_sub(1));
        let end = self.tokens.len().min(origin + HORIZON);
        let (kept, after) =
            (&self.tokens[start..edit.removed.start], &self.tokens[edit.removed.end..end]);
        let head = kept.len() + usize::from(edit.inserted.is_some());
        let edited =
            kept.iter().copied().chain(self.inserted_token(edit)).chain(after.iter().copied());
        match run_parser(edited) {
            Err(stop) if stop.position < head => 0,
            Err(stop) => (edit.removed.end + stop.position - head).saturating_sub(origin),
            Ok(_) => HORIZON,
        }
    }

    /// A place at or before `position` where a top-level item starts, so trials need not reread all.
    fn start_of_item(&self, position: usize) -> usize {
        let (mut depth, mut start) = (0, 0);
        for (index, [token, next]) in self.tokens[..position].array_windows().enumerate() {
            depth += i32::from(token.text == "{") - i32::from(token.text == "}");
            if depth == 0 && matches!(token.text, ";" | "}") && next.kind == Kind::Keyword {
                start = index + 1;
            }
        }
        start
    }

    fn inserted_token(&self, edit: &Edit) -> Option<Token<'a>> {
        let span = self.tokens[edit.removed.start.saturating_sub(1)].span.after();
        edit.inserted.map(|(kind, text)| Token::new(kind, text, span))
    }

    /// The edit that empties the statement around the error, if what follows then parses.
    fn drop_statement(&self) -> Option<Edit> {
        let (start, after) = (self.start_of_statement(), &self.tokens[self.stop.position..]);
        let end = self.stop.position + after.iter().position(is_boundary)?;
        let edit = Edit { removed: start..end, inserted: None };
        (start < end && self.progress(&edit) >= HORIZON.min(self.tokens.len() - end))
            .then_some(edit)
    }
}
