//! A program's text, and the way from it to IR.

use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use annotate_snippets::Level;
use loupec_frontend::{Dialect, Outcome, Severity};
use loupec_ir::{Location, Module};

use crate::diagnostic::Draft;
use crate::headers::HeaderFiles;
use crate::{Diagnostic, Error, Options};

/// The most that is read of a file, so that one with no end is refused.
const MAXIMUM_BYTES: u64 = loupec_frontend::MAXIMUM_SOURCE_BYTES as u64;

/// What a source is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// The subset of C.
    C,
    /// SysY, the subset of C that many compiler courses use.
    SysY,
    /// The textual IR.
    Ir,
}

/// A program's text, with the name of its file.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
    /// Whether it was read, and so may have headers beside it.
    is_file: bool,
    /// Its own headers, once the front end has found them. Offsets and lines count on through those.
    headers: Vec<Source>,
}

impl Source {
    /// The source with this text. The name's extension decides its [`Language`].
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text = text.into().replace("\r\n", "\n").replace('\r', "\n");
        Self {
            name: name.into(),
            text,
            line_starts: OnceLock::new(),
            is_file: false,
            headers: Vec::new(),
        }
    }

    /// Reads a file, which is UTF-8 unless it starts with another byte-order mark.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().to_string_lossy();
        let file = loupec_system::open(path.as_ref())
            .map_err(|cause| Error::io(format!("read {name}"), cause))?;
        Self::read_from(&name, file)
    }

    pub(crate) fn read_from(name: &str, reader: impl Read) -> Result<Self, Error> {
        let refusal = |cause| Error::io(format!("read {name}"), cause);
        let mut bytes = Vec::new();
        if reader.take(MAXIMUM_BYTES + 1).read_to_end(&mut bytes).map_err(refusal)? as u64
            > MAXIMUM_BYTES
        {
            let reason = format!("it is larger than the limit of {} MiB", MAXIMUM_BYTES >> 20);
            return Err(refusal(std::io::Error::other(reason)));
        }
        let bytes = loupec_system::without_byte_order_mark(bytes);
        Ok(Self { is_file: true, ..Self::new(name, String::from_utf8_lossy(&bytes)) })
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's text, with `\n` for each kind of line end.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// SysY for `.sy`, IR for `.ir`, and otherwise C.
    pub fn language(&self) -> Language {
        match Path::new(&self.name).extension() {
            Some(extension) if extension.eq_ignore_ascii_case("sy") => Language::SysY,
            Some(extension) if extension.eq_ignore_ascii_case("ir") => Language::Ir,
            _ => Language::C,
        }
    }

    pub(crate) fn is_file(&self) -> bool {
        self.is_file
    }

    pub(crate) fn is_ir(&self) -> bool {
        self.language() == Language::Ir
    }
}

/// Between bytes and places.
impl Source {
    fn files(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.headers)
    }

    /// The file that a location of the IR lies in, and the location there.
    pub(crate) fn file_at(&self, mut location: Location) -> (&Self, Location) {
        let mut file = self;
        for next in &self.headers {
            match location.line.checked_sub(file.line_starts().len() as u32) {
                Some(line @ 1..) => (file, location.line) = (next, line),
                _ => break,
            }
        }
        (file, location)
    }

    /// The same for bytes that the front end points at. They are cut off at that file's end.
    fn file_with(&self, Range { mut start, mut end }: Range<usize>) -> (&Self, Range<usize>) {
        for file in self.files() {
            if start <= file.text.len() {
                return (file, start..end.min(file.text.len()));
            }
            (start, end) = (start - file.text.len() - 1, end - file.text.len() - 1);
        }
        (self, 0..0)
    }

    pub(crate) fn lines_before(&self, file: &Self) -> u32 {
        let earlier = self.files().take_while(|&other| !std::ptr::eq(other, file));
        earlier.map(|other| other.line_starts().len() as u32).sum()
    }

    /// The lines of all files, as the IR numbers them.
    pub(crate) fn all_lines(&self) -> Vec<&str> {
        let mut lines = Vec::from_iter(self.files().flat_map(|file| file.text.split('\n')));
        lines.pop_if(|last| last.is_empty());
        lines
    }

    /// The line that a location of the IR names. Those in a `.ir` file are about another file.
    pub(crate) fn line(&self, line: u32) -> Option<&str> {
        let (file, Location { line, .. }) = self.file_at(Location { line, column: 0 });
        let exists = (1..=file.line_starts().len()).contains(&(line as usize)) && !self.is_ir();
        exists.then(|| &file.text[file.line_range(line)])
    }

    /// The bytes of the word, or else the one character, at a location in this file.
    pub(crate) fn word_at(&self, location: Location) -> Option<Range<usize>> {
        let line = self.line(location.line)?;
        let (offset, first) = line.char_indices().nth(location.column.saturating_sub(1) as usize)?;
        let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
        let rest = &line[offset..];
        let length = rest.len() - rest.trim_start_matches(is_in_word).len();
        let start = self.line_range(location.line).start + offset;
        Some(start..start + length.max(first.len_utf8()))
    }

    /// The bytes of a line that exists, without its line end.
    pub(crate) fn line_range(&self, number: u32) -> Range<usize> {
        let start = self.line_starts()[number as usize - 1];
        start..start + self.text[start..].lines().next().map_or(0, str::len)
    }

    /// The place of a byte.
    pub(crate) fn location(&self, offset: usize) -> Location {
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let before =
            &self.text[self.line_starts()[line - 1]..self.text.floor_char_boundary(offset)];
        Location { line: line as u32, column: before.chars().count() as u32 + 1 }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let ends = self.text.match_indices('\n').map(|(offset, _)| offset + 1);
            [0].into_iter().chain(ends).collect()
        })
    }
}

/// From text to IR.
impl Source {
    /// The program's IR, and the warnings about it.
    pub(crate) fn translate(
        &mut self,
        options: &Options,
    ) -> Result<(Module, Vec<Diagnostic>), Error> {
        if self.is_ir() && !options.is_snippet {
            return self
                .parse_ir()
                .map(|module| (module, Vec::new()))
                .map_err(|error| Error::Compile(vec![error]));
        }
        let (mut module, warnings) = self.run_front_end(loupec_frontend::translate, options)?;
        module.source_name.clone_from(&self.name);
        Ok((module, warnings))
    }

    /// What a stage of the front end makes of the text, and its warnings.
    pub(crate) fn run_front_end<T>(
        &mut self,
        stage: fn(&str, &loupec_frontend::Options) -> Outcome<T>,
        options: &Options,
    ) -> Result<(T, Vec<Diagnostic>), Error> {
        let mut settings = loupec_frontend::Options::default();
        settings.dialect = match self.language() {
            Language::C => Dialect::C,
            Language::SysY => Dialect::SysY,
            Language::Ir => return Err(Error::Usage(format!("{} is IR, not C", self.name))),
        };
        settings.definitions.clone_from(&options.definitions);
        settings.liberties = options.liberties;
        settings.is_snippet = options.is_snippet;
        settings.keeps_irreducible = options.keeps_irreducible;
        settings.name.clone_from(&self.name);
        // The playground has no files.
        let files =
            (!cfg!(target_family = "wasm")).then(|| Arc::new(HeaderFiles::new(self, options)));
        settings.headers = files.clone().map(|files| files as _);
        let Outcome { result, diagnostics } = stage(&self.text, &settings);
        self.headers = files.map(|files| files.take()).unwrap_or_default();
        let diagnostics = diagnostics.iter().map(|found| self.draw(found)).collect();
        match result {
            Some(result) => Ok((result, diagnostics)),
            None => Err(Error::Compile(diagnostics)),
        }
    }

    fn draw(&self, found: &loupec_frontend::Diagnostic) -> Diagnostic {
        let level = if found.severity == Severity::Warning { Level::WARNING } else { Level::ERROR };
        let mut draft = Draft::new(self, level, &found.message);
        for label in &found.labels {
            let (file, range) = self.file_with(label.range.clone());
            draft = draft.label(file, range, label.text.as_deref());
        }
        draft.hints(found.hints.iter().map(String::as_str)).finish()
    }

    fn parse_ir(&self) -> Result<Module, Diagnostic> {
        let module = loupec_ir::parse(&self.text).map_err(|error| {
            Draft::new(self, Level::ERROR, &error.message)
                .label(self, error.range.clone(), None)
                .finish()
        })?;
        loupec_ir::verify(&module).map_err(|error| {
            Draft::new(self, Level::ERROR, &format!("invalid IR {error}")).finish()
        })?;
        Ok(module)
    }
}
