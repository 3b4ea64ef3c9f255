//! Messages that point into the source.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use loupec_ir::Location;

use crate::Source;

/// An error or a warning. Its `Display` shows `FILE:LINE:COLUMN`, the source line and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What is wrong, in a line.
    pub message: String,
    /// Where it is wrong, in the program or in the header that its `Display` names.
    pub location: Location,
    /// The same as the IR has it, whose lines count on through the headers.
    pub(crate) place: Location,
    /// The header that it is in, if it is in one.
    header: Option<String>,
    /// What its labels and hints say.
    details: Vec<String>,
    /// The whole report, with a terminal's styles.
    pub(crate) styled: String,
}

impl Diagnostic {
    /// `LINE:COLUMN`, after the name of its header if it is in one.
    #[cfg(feature = "cli")]
    pub(crate) fn whereabouts(&self) -> String {
        match &self.header {
            Some(header) => format!("{header}:{}", self.location),
            None => self.location.to_string(),
        }
    }

    /// The message, then a line for each label and hint.
    pub(crate) fn full_message(&self) -> String {
        [std::slice::from_ref(&self.message), &self.details].concat().join("\n")
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&self.styled).fmt(formatter)
    }
}

/// A diagnostic that is being put together.
pub(crate) struct Draft<'a> {
    source: &'a Source,
    level: Level<'a>,
    message: &'a str,
    location: Location,
    /// Bytes of the source or of a header, with what to say under them, the culprit first.
    labels: Vec<(&'a Source, Range<usize>, Option<&'a str>)>,
    /// A file that the location is in, but whose text is not at hand.
    other_file: Option<&'a str>,
    hints: Vec<&'a str>,
}

impl<'a> Draft<'a> {
    pub fn new(source: &'a Source, level: Level<'a>, message: &'a str) -> Self {
        let (location, labels, hints) = (Location::UNKNOWN, Vec::new(), Vec::new());
        Self { source, level, message, location, labels, other_file: None, hints }
    }

    pub fn label(mut self, file: &'a Source, range: Range<usize>, text: Option<&'a str>) -> Self {
        if self.labels.is_empty() {
            self.location = file.location(range.start);
        }
        self.labels.push((file, range, text));
        self
    }

    /// Points at a location of the IR, which is in `file`. For a `.ir` file that is not the source.
    pub fn at(self, file: &'a str, location: Location) -> Self {
        let (source, within) = self.source.file_at(location);
        match source.word_at(within) {
            Some(range) => self.label(source, range, None),
            None => {
                Self { location, other_file: Some(file).filter(|file| !file.is_empty()), ..self }
            }
        }
    }

    pub fn hints(mut self, hints: impl IntoIterator<Item = &'a str>) -> Self {
        self.hints.extend(hints);
        self
    }

    pub fn finish(self) -> Diagnostic {
        let title = Group::with_title(self.level.clone().primary_title(self.message));
        let group = if self.labels.is_empty() {
            title.element(self.origin())
        } else {
            let mut files = Vec::<&Source>::new();
            for &(file, ..) in &self.labels {
                files.extend(
                    (!files.iter().any(|&known| std::ptr::eq(known, file))).then_some(file),
                );
            }
            title.elements(files.into_iter().map(|file| self.snippet(file)))
        };
        let hints = self.hints.iter().map(|hint| annotate_snippets::normalize_untrusted_str(hint));
        let group = group.elements(hints.map(|hint| Level::HELP.message(hint)));
        let styled = Renderer::styled().render(&[group]);
        let details = self.labels.iter().filter_map(|&(_, _, text)| text).chain(self.hints);
        let details = details.map(String::from).collect();
        let file = self.labels.first().map_or(self.source, |&(file, ..)| file);
        let (location, lines_before) = (self.location, self.source.lines_before(file));
        let place = Location { line: location.line + lines_before, ..location };
        let header = (lines_before > 0).then(|| file.name().into());
        Diagnostic { message: self.message.into(), location, place, header, details, styled }
    }

    fn origin(&self) -> Origin<'a> {
        let origin = Origin::path(self.other_file.unwrap_or(self.source.name()));
        match self.location {
            Location::UNKNOWN => origin,
            Location { line, column } => origin.line(line as usize).char_column(column as usize),
        }
    }

    /// Only the lines that are shown, so that many warnings do not each take the whole file's time.
    fn snippet(&self, file: &'a Source) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
        let own =
            || self.labels.iter().enumerate().filter(|(_, label)| std::ptr::eq(label.0, file));
        let ends = || own().flat_map(|(_, (_, range, _))| [range.start, range.end]);
        let line_of = |offset: Option<usize>| file.location(offset.unwrap_or(0)).line;
        let (first, last) = (line_of(ends().min()), line_of(ends().max()));
        let shown = file.line_range(first).start..file.line_range(last).end;
        let annotations = own().map(|(index, (_, range, text))| {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let within = |offset: usize| offset.clamp(shown.start, shown.end) - shown.start;
            kind.span(within(range.start)..within(range.end)).label(*text)
        });
        let snippet = Snippet::source(&file.text()[shown.clone()]).path(file.name());
        snippet.line_start(first as usize).annotations(annotations)
    }
}
