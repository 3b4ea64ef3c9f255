//! Syntax errors: what to say about one, and how to get past it to the next.
//!
//! Small edits near the error are tried out, and the one that lets the parser read furthest is
//! taken for what the programmer meant (after Burke and Fisher, TOPLAS 1987). If none helps, the
//! statement is dropped.

use std::ops::Range;

use super::habits::Finding;
use super::{Checkpoint, Stop};
use crate::diagnostic::{Diagnostics, Reported};
use crate::lexer::{Kind, Token};
use crate::span::Span;

/// How many tokens past the error an edit is tried on.
const HORIZON: usize = 12;

/// How many of them must parse for the edit to be believed.
const CONVINCING: usize = 3;

/// Puts `inserted` in place of the tokens in `removed`.
#[derive(Clone)]
pub(super) struct Edit {
    removed: Range<usize>,
    inserted: Option<(Kind, &'static str)>,
}

impl Edit {
    pub fn deletion(removed: Range<usize>) -> Self {
        Self { removed, inserted: None }
    }

    /// Reads the name at `position` as `keyword`.
    pub fn keyword(position: usize, keyword: &'static str) -> Self {
        Self { removed: position..position + 1, inserted: Some((Kind::Keyword, keyword)) }
    }
}

/// Reports the error at `stop`, and edits `tokens` so that the parser gets further.
///
/// Fails if there is no point in going on. Otherwise returns the error if the edit is only a guess.
pub(super) fn report_and_repair<'a>(
    tokens: &mut Vec<Token<'a>>,
    stop: &Stop,
    checkpoint: &Checkpoint<'a>,
    text: &str,
    diagnostics: &mut Diagnostics,
) -> Result<Option<Reported>, Reported> {
    let site = Site { tokens, position: stop.position, expected: &stop.expected, checkpoint, text };
    let is_cut_short = stop.position == tokens.len() && site.expects("}");
    if (is_cut_short || site.is_at_inner_function())
        && let Some(reported) = site.report_unclosed_brace(diagnostics)
    {
        return Err(reported);
    }
    if site.is_at_inner_function() {
        let message = "a function cannot be defined inside another";
        let brace = tokens[stop.position].span;
        return diagnostics.error(brace, message).hint("move it out, above this one").fail();
    }
    let (reported, edit) =
        site.report_habit(diagnostics).unwrap_or_else(|| site.report(diagnostics));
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

/// A [`Stop`], with what is around it.
pub(super) struct Site<'a, 's> {
    pub tokens: &'s [Token<'a>],
    pub position: usize,
    expected: &'s [String],
    checkpoint: &'s Checkpoint<'a>,
    pub text: &'s str,
}

impl<'a> Site<'a, '_> {
    pub fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|quoted| quoted.trim_matches('"') == terminal)
    }

    /// Whether only a type can come next, as at the top level and in a list of parameters.
    pub fn wants_type(&self) -> bool {
        self.expects("specifier") && !self.expects("number") && !self.expects("name")
    }

    /// The token `distance` places before the one that does not fit.
    pub fn before(&self, distance: usize) -> Option<Token<'a>> {
        self.tokens.get(self.position.checked_sub(distance)?).copied()
    }

    fn report(&self, diagnostics: &mut Diagnostics) -> Finding {
        let position = self.position;
        let (found, gap) =
            (self.before(0), self.before(1).map_or_else(Span::default, |last| last.span.after()));
        let place = found.map_or(gap, |found| found.span);
        let shown = match found.filter(|found| !found.span.is_implied()) {
            Some(found) => format!("`{}`", found.text),
            None => "the end of the file".into(),
        };
        let deletion = found.map(|_| Edit::deletion(position..position + 1));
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

    fn expectation(&self) -> String {
        let symbols = [";", ")", "]", ",", "{", "}", ":", "while"].into_iter();
        let symbols: Vec<_> = symbols
            .filter(|symbol| self.expects(symbol))
            .map(|symbol| format!("`{symbol}`"))
            .collect();
        if self.expects("if") {
            "a statement".into()
        } else if self.expects("number") {
            "an expression".into()
        } else if self.expects("name") {
            "a name".into()
        } else if self.expects("specifier") && !self.expects("*") {
            "a declaration, which starts with a type".into()
        } else if symbols.is_empty() {
            self.expected.join(" or ").replace('"', "`")
        } else {
            symbols.join(" or ")
        }
    }

    /// The edit that gets furthest, and among equals the first.
    pub fn best(&self, edits: impl IntoIterator<Item = Edit>) -> Option<Edit> {
        let scored = edits.into_iter().map(|edit| (HORIZON - self.progress(&edit), edit));
        let (shortfall, best) = scored.min_by_key(|&(shortfall, _)| shortfall)?;
        (HORIZON - shortfall >= CONVINCING).then_some(best)
    }

    /// How many tokens from the error on, up to the horizon, the parser accepts after `edit`.
    fn progress(&self, edit: &Edit) -> usize {
        let origin = self.position.max(edit.removed.end.saturating_sub(1));
        let before = &self.tokens[self.checkpoint.position..edit.removed.start];
        let after = &self.tokens[edit.removed.end..self.tokens.len().min(origin + HORIZON)];
        let inserted = self.inserted_token(edit);
        let head = edit.removed.start + usize::from(inserted.is_some());
        match self.checkpoint.parse(before.iter().chain(&inserted).chain(after).copied()) {
            Err(stop) if stop.position < head => 0,
            Err(stop) => (edit.removed.end + stop.position - head).saturating_sub(origin),
            Ok(_) => HORIZON,
        }
    }

    fn inserted_token(&self, edit: &Edit) -> Option<Token<'a>> {
        let span = self.tokens[edit.removed.start.saturating_sub(1)].span.after();
        edit.inserted.map(|(kind, text)| Token::new(kind, text, span))
    }

    /// The edit that empties the statement around the error, if what follows then parses.
    fn drop_statement(&self) -> Option<Edit> {
        let is_boundary = |token: &Token<'_>| matches!(token.text, ";" | "{" | "}");
        let (before, after) = self.tokens.split_at(self.position);
        let start = before.iter().rposition(is_boundary).map_or(0, |last| last + 1);
        let end = self.position + after.iter().position(is_boundary)?;
        let edit = Edit::deletion(start..end);
        // A whole statement leaves nothing behind, so an error soon after it is one of its own.
        let count =
            |text| self.tokens[start..end].iter().filter(|token| token.text == text).count();
        let is_whole = self.tokens[end].text == ";" && count("(") == count(")");
        let needed = if is_whole { CONVINCING } else { HORIZON };
        (start < end && self.progress(&edit) >= needed.min(self.tokens.len() - end)).then_some(edit)
    }
}
