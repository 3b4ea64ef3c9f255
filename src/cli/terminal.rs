//! Writing to the terminal. Text is always styled; the streams drop the styles where they are not
//! wanted.

use std::io::{self, ErrorKind, Write};

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use loupec_system::{stderr, stdout};
use serde::Serialize;

use crate::Error;
use crate::style::{BOLD, styled};

/// Writes a result to standard output, byte for byte.
pub(super) fn print(text: &str) -> Result<(), Error> {
    let mut output = stdout();
    delivered(output.write_all(text.as_bytes()).and_then(|()| output.flush()))
}

/// Writes a result that has styles to standard output.
pub(super) fn print_styled(text: &str) -> Result<(), Error> {
    match AutoStream::choice(&stdout()) {
        ColorChoice::Never => print(&strip_str(text).to_string()),
        _ => delivered(AutoStream::auto(stdout()).write_all(text.as_bytes())),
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

/// A cell of CSV. Students name their files, and a spreadsheet would evaluate a name that starts
/// like a formula.
pub(super) fn text_cell(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula { format!("'{text}") } else { text.into() }
}

/// It is drawn on standard error, and only if that is a terminal.
#[cfg(not(target_family = "wasm"))]
pub(super) fn progress_bar(steps: usize) -> indicatif::ProgressBar {
    use indicatif::{ProgressBar, ProgressStyle};
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}");
    ProgressBar::new(steps as u64).with_style(style.expect("it is valid"))
}

/// Writes anything but a result to standard error. If that fails, there is nobody left to tell.
pub(super) fn tell(text: &str) {
    let _ = match AutoStream::choice(&stderr()) {
        // Stripped first, because the stream would make a system call for each line.
        ColorChoice::Never => stderr().write_all(strip_str(text).to_string().as_bytes()),
        _ => AutoStream::auto(stderr()).write_all(text.as_bytes()),
    };
}

pub(super) fn note(text: &str) {
    tell(&format!("{}: {text}\n", styled(BOLD, "note")));
}
