//! Errors and warnings, as data. The driver draws them on the source.

use std::ops::Range;

use crate::span::Span;
use crate::{lexer, limits};

/// Whether a diagnostic stops the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// A part of the source that a diagnostic points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// Its bytes.
    pub range: Range<usize>,
    /// What to say under it.
    pub text: Option<String>,
}

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Which of the two it is.
    pub severity: Severity,
    /// What is wrong, in a line.
    pub message: String,
    /// Where it is wrong, and then any related places.
    pub labels: Vec<Label>,
    /// What to do about it.
    pub hints: Vec<String>,
}

/// Proof that an error was reported, so that whoever receives it can give up in silence.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported(());

/// A diagnostic that can still be added to.
pub(crate) struct Report {
    span: Span,
    diagnostic: Diagnostic,
}

impl Report {
    pub fn hint(&mut self, hint: impl Into<String>) -> &mut Self {
        self.diagnostic.hints.push(hint.into());
        self
    }

    pub fn maybe_hint(&mut self, hint: Option<impl Into<String>>) -> &mut Self {
        self.diagnostic.hints.extend(hint.map(Into::into));
        self
    }

    /// Points at a related place.
    pub fn related(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.diagnostic.labels.push(Label { range: span.range(), text: Some(text.into()) });
        self
    }

    pub fn done(&mut self) -> Reported {
        Reported(())
    }

    pub fn fail<T>(&mut self) -> Result<T, Reported> {
        Err(self.done())
    }
}

/// All that has been reported about a file.
#[derive(Default)]
pub(crate) struct Diagnostics {
    errors: Vec<Report>,
    warnings: Vec<Report>,
}

impl Diagnostics {
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Report {
        add(&mut self.errors, Severity::Error, span, message.into())
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Report {
        add(&mut self.warnings, Severity::Warning, span, message.into())
    }

    pub fn warning_count(&self) -> usize {
        self.warnings.len()
    }

    pub fn keep_warnings(&mut self, count: usize) {
        self.warnings.truncate(count);
    }

    /// Whether no further error would be shown.
    pub fn is_full(&self) -> bool {
        self.errors.len() > limits::DIAGNOSTICS
    }

    /// Success, unless an error has been reported.
    pub fn status(&self) -> Result<(), Reported> {
        if self.errors.is_empty() { Ok(()) } else { Err(Reported(())) }
    }

    pub fn finish(self, text: &str) -> Vec<Diagnostic> {
        let mut reports = Vec::new();
        for (mut list, kind) in [(self.errors, "errors"), (self.warnings, "warnings")] {
            if list.len() > limits::DIAGNOSTICS {
                list.truncate(limits::DIAGNOSTICS);
                let hint = format!("only the first {} {kind} are shown", limits::DIAGNOSTICS);
                list[limits::DIAGNOSTICS - 1].hint(hint);
            }
            reports.append(&mut list);
        }
        reports.sort_by_key(|report| report.span.start);
        // A macro that uses an argument twice makes its mistakes twice.
        reports.dedup_by(|next, last| next.diagnostic == last.diagnostic);
        let show_macro = |mut report: Report| {
            let start = report.span.definition as usize;
            if start != 0 {
                let written = Span::new(start..start + lexer::first_token_length(&text[start..]));
                report.related(written, "in this macro");
            }
            report.diagnostic
        };
        reports.into_iter().map(show_macro).collect()
    }
}

fn add(list: &mut Vec<Report>, severity: Severity, span: Span, message: String) -> &mut Report {
    // One report past the limit is kept, to show that there were more.
    list.truncate(limits::DIAGNOSTICS);
    let labels = vec![Label { range: span.range(), text: None }];
    list.push_mut(Report {
        span,
        diagnostic: Diagnostic { severity, message, labels, hints: vec![] },
    })
}

/// The hint that names the candidate which `word` is likeliest to be a misspelling of.
pub(crate) fn suggestion<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    // Every short name is one slip from every other, and a huge one takes quadratic time.
    let slips = if word.len() > 100 { 0 } else { word.len() / 3 };
    let lowercase = word.to_lowercase();
    let near = candidates.into_iter().filter(|other| other.len().abs_diff(word.len()) <= slips);
    let distance = |other: &str| match slips {
        0 => usize::from(other.to_lowercase() != lowercase),
        _ => strsim::osa_distance(&lowercase, &other.to_lowercase()),
    };
    let (found, best) =
        near.filter(|&other| other != word).map(|other| (distance(other), other)).min()?;
    (found <= slips).then(|| format!("did you mean `{best}`?"))
}

/// "1 argument", "2 arguments".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
