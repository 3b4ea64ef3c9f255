//! `loupec examples`: the programs of `examples/`, which the binary carries with it.

use std::path::PathBuf;

use clap::Args;

use super::catalog::suggestion;
use super::save;
use super::terminal::{print, print_styled};
use crate::Error;
use crate::columns::aligned;
use crate::style::{BOLD, styled};

/// The name and the text of each file.
static EXAMPLES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

#[derive(Args, Debug)]
pub(super) struct Arguments {
    /// The example to print, with or without its extension
    name: Option<String>,
    /// Write them all into this folder, which must not exist yet
    #[arg(short, long, value_name = "FOLDER", conflicts_with = "name")]
    output: Option<PathBuf>,
}

pub(super) fn main(arguments: &Arguments) -> Result<(), Error> {
    if let Some(folder) = &arguments.output {
        return save::folder(folder, EXAMPLES)
            .map_err(|cause| Error::io(format!("create {}", folder.display()), cause));
    }
    let Some(name) = &arguments.name else {
        let row = |(file, text): &(&str, &str)| vec![styled(BOLD, file), summary(text)];
        return print_styled(&(aligned(EXAMPLES.iter().map(row)).join("\n") + "\n"));
    };
    let (_, text) =
        EXAMPLES.iter().find(|(file, _)| file == name || stem(file) == name).ok_or_else(|| {
            let advice = suggestion(stem(name), EXAMPLES.iter().map(|(file, _)| stem(file)));
            let advice = advice.unwrap_or_else(|| "`loupec examples` lists them".into());
            Error::Usage(format!("there is no example `{name}`; {advice}"))
        })?;
    print(text)
}

fn stem(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

/// The first sentence of the comment that a file opens with.
fn summary(text: &str) -> String {
    let lines = text
        .lines()
        .map_while(|line| ["//!", "//", "# "].iter().find_map(|mark| line.strip_prefix(mark)));
    let comment: String = lines.map(str::trim).flat_map(|line| [line, " "]).collect();
    comment.split_inclusive(". ").next().unwrap_or_default().trim_end().into()
}
