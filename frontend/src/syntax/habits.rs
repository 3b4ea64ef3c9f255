//! Syntax errors that beginners are known to make, each of which gets words of its own.

use super::keywords;
use super::repair::{Edit, Site};
use crate::diagnostic::{Diagnostics, Reported, suggestion};
use crate::lexer::{Kind, Token};
use crate::library;

/// An error that has been reported, and the edit that mends it, if one does.
pub(super) type Finding = (Reported, Option<Edit>);

const MACRO_PUNCTUATION: &str = "a `#define` takes no `=` and no `;`: write `#define N 10`";

impl Site<'_, '_> {
    pub(super) fn report_habit(&self, diagnostics: &mut Diagnostics) -> Option<Finding> {
        self.report_misplaced_pragma(diagnostics)
            .or_else(|| self.report_unknown_type(diagnostics))
            .or_else(|| self.report_bare_statement(diagnostics))
            .or_else(|| self.report_misspelt_keyword(diagnostics))
            .or_else(|| self.report_faulty_for(diagnostics))
            .or_else(|| self.report_declaration_as_body(diagnostics))
    }

    /// A statement at the top level. What follows it is likely to be more of the same.
    fn report_bare_statement(&self, diagnostics: &mut Diagnostics) -> Option<Finding> {
        let found = self.before(0)?;
        let is_at_top_level = self.wants_type()
            && self.expects(";")
            && self.before(1).is_none_or(|last| matches!(last.text, ";" | "}"));
        let follows_heading = found.text == "{" && self.before(2).is_some_and(|at| at.text == ")");
        if !is_at_top_level || follows_heading || found.text == "main" {
            return None;
        }
        let report = diagnostics.error(found.span, "this is outside any function");
        if self.tokens[..self.position].iter().any(|token| token.text == "}") {
            report.hint("is there a `}` too many?");
        }
        if found.text != "}" {
            report.hint("`--snippet` reads bare statements, with no function and no declarations");
        }
        Some((report.done(), Some(Edit::deletion(self.position..self.tokens.len()))))
    }

    /// `if (x) int y = 1;`, where a `;` would satisfy the parser and change the meaning.
    fn report_declaration_as_body(&self, diagnostics: &mut Diagnostics) -> Option<Finding> {
        let found = self.before(0).filter(|found| found.kind == Kind::Keyword)?;
        let is_body = matches!(self.before(1)?.text, ")" | "else") && self.expects("if");
        (is_body && found.text != "else").then(|| {
            let report = diagnostics.error(found.span, "a declaration cannot be the whole body");
            (report.hint("put braces around the statements that belong together").done(), None)
        })
    }

    fn report_misplaced_pragma(&self, diagnostics: &mut Diagnostics) -> Option<Finding> {
        let pragma = self.before(0).filter(|found| matches!(found.kind, Kind::Pragma(_)))?;
        let message = "`#pragma loupec fp` must be the first thing in a block";
        let report = diagnostics.error(pragma.span, message).hint("put it directly after a `{`");
        Some((report.done(), Some(Edit::deletion(self.position..self.position + 1))))
    }

    /// A statement that starts with two names, as `itn x` does.
    fn report_unknown_type(&self, diagnostics: &mut Diagnostics) -> Option<Finding> {
        let wants_type = self.wants_type();
        let start = self.position.checked_sub(usize::from(!wants_type))?;
        let [word, next] = *self.tokens.get(start..)?.first_chunk()?;
        let previous = start.checked_sub(1).map_or(";", |index| self.tokens[index].text);
        let opens = matches!(previous, ";" | "{" | "}" | "(" | "," | "const" | "static");
        let follows = matches!(next.kind, Kind::Name | Kind::Number)
            || next.kind == Kind::Keyword && wants_type;
        if word.kind != Kind::Name || !opens || !follows || !self.share_a_line(word, next) {
            return None;
        }
        let tagged = self.tokens[..start].array_windows().find(|[keyword, tag]| {
            matches!(keyword.text, "struct" | "enum") && tag.text == word.text
        });
        let advice = tagged.map(|[keyword, tag]| format!("write `{} {}`", keyword.text, tag.text));
        let advice = advice.or_else(|| library::substitute(word.text).map(String::from));
        let advice = advice.or_else(|| suggestion(word.text, keywords::all()));
        let edit = self.best(["int", "return"].map(|keyword| Edit::keyword(start, keyword)));
        if edit.is_none() && (advice.is_none() || matches!(previous, "(" | ",")) {
            return None;
        }
        let message = format!("`{}` is not a type or a keyword", word.text);
        Some((diagnostics.error(word.span, message).maybe_hint(advice).done(), edit))
    }

    /// `whlie (x) {` reads as a call, so the parser stops only in or after the parentheses.
    fn report_misspelt_keyword(&self, diagnostics: &mut Diagnostics) -> Option<Finding> {
        let is_after = self.before(1)?.text == ")";
        let start = self.open_parenthesis(self.position - usize::from(is_after))?.checked_sub(1)?;
        let word = Some(self.tokens[start]).filter(|word| word.kind == Kind::Name)?;
        let (keyword, advice) = match word.text {
            "elif" | "elseif" | "elsif" => ("if", "write `else if`".into()),
            _ => ["if", "while", "for", "switch"]
                .into_iter()
                .find_map(|keyword| Some((keyword, suggestion(word.text, [keyword])?)))?,
        };
        let edit = self.best([Edit::keyword(start, keyword)])?;
        let message = format!("`{}` is not a keyword", word.text);
        Some((diagnostics.error(word.span, message).hint(advice).done(), Some(edit)))
    }

    /// `for (i = 0, i < n, i++)`
    fn report_faulty_for(&self, diagnostics: &mut Diagnostics) -> Option<Finding> {
        let open = self.open_parenthesis(self.position)?;
        let keyword = self.tokens[..open].last().filter(|word| word.text == "for")?;
        let mut depth = 0;
        let length = self.tokens[open..].iter().position(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth == 0
        })?;
        let heading = &self.tokens[open..open + length];
        let semicolons = heading.iter().filter(|token| token.text == ";").count();
        if semicolons == 2 || heading.iter().any(|token| matches!(token.text, "{" | "}")) {
            return None;
        }
        let message = format!("a `for` needs two `;` in its parentheses, but has {semicolons}");
        let (span, hint) =
            match heading.iter().find(|token| token.text == ";" && token.span.is_from_macro()) {
                Some(from_macro) => (from_macro.span, MACRO_PUNCTUATION),
                None => (keyword.span, "write `for (int i = 0; i < n; i++)`"),
            };
        let edit = Edit::deletion(open - 1..open + length + 1);
        Some((diagnostics.error(span, message).hint(hint).done(), Some(edit)))
    }

    /// The innermost `(` that is still open at `position`.
    fn open_parenthesis(&self, position: usize) -> Option<usize> {
        let mut depth = 0;
        self.tokens[..position].iter().rposition(|token| {
            depth += i32::from(token.text == ")") - i32::from(token.text == "(");
            depth < 0
        })
    }

    /// Whether the parser stopped at the body of a function that stands inside another.
    pub(super) fn is_at_inner_function(&self) -> bool {
        let text = |distance| self.before(distance).map(|token| token.text);
        (text(1), text(0)) == (Some(")"), Some("{")) && self.expects(",") && !self.expects("+")
    }

    /// Blames the first `{` whose `}` is indented less than it, or else the last one left open.
    /// Reports nothing if every brace is closed.
    pub(super) fn report_unclosed_brace(&self, diagnostics: &mut Diagnostics) -> Option<Reported> {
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
        let (span, _) = suspect.unwrap_or(open.pop()?);
        Some(diagnostics.error(span, "this `{` is never closed").hint("add the missing `}`").done())
    }

    /// A word on the likely cause of an error that has no message of its own.
    pub(super) fn hint(&self) -> Option<&'static str> {
        let (found, previous) = (self.before(0)?, self.before(1));
        let is_keyword = |token: Token<'_>| token.kind == Kind::Keyword;
        let wants_name = self.expects("name") && !self.expects("number");
        let has_two_keywords = [1, 2].iter().all(|&back| self.before(back).is_some_and(is_keyword));
        Some(match (previous.map_or("", |token| token.text), found.text) {
            (_, "else") => {
                "an `else` must follow its `if`'s one statement; look for a stray `;` or missing braces"
            }
            _ if self.is_at_edge_of_macro() => MACRO_PUNCTUATION,
            (_, word) if library::substitute(word).is_some() => library::substitute(word)?,
            (_, "main") if self.wants_type() => "write `int main(void)`",
            (";", "{") if self.wants_type() => {
                "if this is the body of the function above, delete the `;` after its heading"
            }
            ("(" | ",", _) if self.wants_type() => "each parameter needs a type of its own",
            (_, "{") if self.expects("number") && !self.expects("if") => {
                "a list in braces can only initialize a variable; a `struct` as a value is `(struct name){1, 2}`"
            }
            (_, ":") if self.tokens.get(self.position + 1).is_some_and(|next| next.text == "=") => {
                "an assignment is written with `=`"
            }
            (_, ":") if self.expects(";") => "a statement ends in `;`",
            _ if wants_name && (is_keyword(found) || has_two_keywords && found.text == "=") => {
                "a keyword cannot be used as a name"
            }
            _ if self.could_end_statement()
                && matches!(found.kind, Kind::Name | Kind::Number)
                && !self.is_between_statements() =>
            {
                "if the statement goes on, what is missing is an operator"
            }
            _ => return None,
        })
    }

    /// Whether the parser stopped at an `=` that starts a macro's text, or a `;` that ends it.
    fn is_at_edge_of_macro(&self) -> bool {
        let found = self.tokens[self.position];
        let neighbour = match found.text {
            "=" => self.before(1),
            ";" => self.tokens.get(self.position + 1).copied(),
            _ => return false,
        };
        found.span.is_from_macro()
            && neighbour.is_none_or(|token| token.span.start != found.span.start)
    }

    /// Whether the parser stopped after an expression that could be a whole statement.
    fn could_end_statement(&self) -> bool {
        self.expects("+") && self.expects(";")
    }

    /// Whether the layout suggests that one statement has ended here and another begins.
    pub(super) fn is_between_statements(&self) -> bool {
        self.before(1).zip(self.before(0)).is_none_or(|(last, next)| {
            next.kind == Kind::Keyword || next.text == "}" || !self.share_a_line(last, next)
        })
    }

    fn share_a_line(&self, first: Token<'_>, second: Token<'_>) -> bool {
        !self.text[first.span.to(second.span).range()].contains('\n')
    }
}
