//! Writing to the terminal. Text is always styled; the streams drop the styles where they are not
//! wanted.

use std::fmt::Display;
use std::io::{self, Write};

use annotate_snippets::renderer::{AnsiColor, Style};
use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

use crate::Error;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(super) const MARGIN: Style = AnsiColor::BrightBlue.on_default().bold();
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();
pub(super) const DOUBTFUL: Style = AnsiColor::Yellow.on_default();

pub(super) fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Writes a result to standard output, byte for byte.
pub(super) fn print(text: &str) -> Result<(), Error> {
    let mut output = io::stdout().lock();
    let written = output.write_all(text.as_bytes()).and_then(|()| output.flush());
    written.map_err(Error::output)
}

/// Writes a result that has styles to standard output.
pub(super) fn print_styled(text: &str) -> Result<(), Error> {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => print(&strip_str(text).to_string()),
        _ => anstream::stdout().write_all(text.as_bytes()).map_err(Error::output),
    }
}

pub(super) fn print_json(value: &impl Serialize) -> Result<(), Error> {
    print(&json_text(value))
}

pub(super) fn json_text(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a report has only strings as keys") + "\n"
}

/// Writes anything but a result to standard error. If that fails, there is nobody left to tell.
pub(super) fn tell(text: &str) {
    let _ = match AutoStream::choice(&io::stderr()) {
        // Stripped first, because the stream would make a system call for each line.
        ColorChoice::Never => io::stderr().write_all(strip_str(text).to_string().as_bytes()),
        _ => anstream::stderr().write_all(text.as_bytes()),
    };
}

/// Rows in aligned columns under a heading. The first column is text and the others are numbers.
pub(super) fn table(heading: &[&str], rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column)).map(String::as_str);
        cells.chain([heading[column]]).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..heading.len()).map(width).collect();
    let line = |cells: &mut dyn Iterator<Item = &str>| {
        let cells = cells.zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
            0 => format!("{cell:width$}"),
            _ => format!("  {cell:>width$}"),
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    let rows = rows.iter().map(|row| line(&mut row.iter().map(String::as_str)));
    styled(BOLD, line(&mut heading.iter().copied()).trim_end()) + "\n" + &rows.collect::<String>()
}

pub(super) fn note(text: &str) {
    tell(&format!("{}: {text}\n", styled(BOLD, "note")));
}
