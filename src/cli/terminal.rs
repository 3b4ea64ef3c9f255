//! Writing to the terminal. Text is always styled; the streams drop the styles where they are not
//! wanted.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use annotate_snippets::renderer::{AnsiColor, Style};
use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::Error;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(super) const MARGIN: Style = AnsiColor::BrightBlue.on_default().bold();
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();
pub(super) const DOUBTFUL: Style = AnsiColor::Yellow.on_default();

/// A cell that is wider than this sticks out of its column, so that no other row is padded to it.
const WIDEST_COLUMN: usize = 100;

pub(super) fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Writes a result to standard output, byte for byte.
pub(super) fn print(text: &str) -> Result<(), Error> {
    let mut output = io::stdout().lock();
    delivered(output.write_all(text.as_bytes()).and_then(|()| output.flush()))
}

/// Writes a result that has styles to standard output.
pub(super) fn print_styled(text: &str) -> Result<(), Error> {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => print(&strip_str(text).to_string()),
        _ => delivered(anstream::stdout().write_all(text.as_bytes())),
    }
}

/// A reader that closes the pipe, such as `head`, has had all that it wants. The command still goes
/// on to its end, since its exit status may depend on the rest.
fn delivered(written: io::Result<()>) -> Result<(), Error> {
    match written {
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(Error::output),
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

/// A line for each row of cells, padded into columns of text.
pub(super) fn aligned(rows: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    in_columns(&rows.collect::<Vec<_>>(), |_| false)
}

/// Rows in aligned columns under a heading. The first column is text and the others are numbers.
pub(super) fn table(heading: &[&str], rows: &[Vec<String>]) -> String {
    let heading = heading.iter().map(|&title| title.to_owned()).collect();
    let mut lines = in_columns(&[&[heading], rows].concat(), |column| column > 0);
    lines[0] = styled(BOLD, &lines[0]);
    lines.join("\n") + "\n"
}

fn in_columns(rows: &[Vec<String>], is_flush_right: fn(usize) -> bool) -> Vec<String> {
    let width_of = |cell: &String| strip_str(cell).map(UnicodeWidthStr::width).sum::<usize>();
    let column_width = |column: usize| {
        let widths = rows.iter().filter_map(|row| row.get(column)).map(width_of);
        widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
    };
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns).map(column_width).collect();
    let padded = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column].saturating_sub(width_of(cell)));
        if is_flush_right(column) { padding + cell } else { cell.clone() + &padding }
    };
    let line = |row: &Vec<String>| {
        let cells: Vec<_> = row.iter().enumerate().map(padded).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

pub(super) fn note(text: &str) {
    tell(&format!("{}: {text}\n", styled(BOLD, "note")));
}
