//! `loupec assignments`: the folders of `assignments/`, which the binary carries with it.

use std::path::PathBuf;

use clap::Args;

use super::catalog::suggestion;
use super::save;
use super::terminal::{print, print_styled};
use crate::Error;
use crate::columns::aligned;
use crate::style::{BOLD, styled};

/// The path and the text of each file.
static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/assignments.rs"));

#[derive(Args, Debug)]
pub(super) struct Arguments {
    /// The assignment whose task sheet to print or, with -o, whose files to write
    name: Option<String>,
    /// Write the files into this folder, which must not exist yet
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

pub(super) fn main(Arguments { name, output }: &Arguments) -> Result<(), Error> {
    let sheet = name.as_deref().map(find_sheet).transpose()?;
    match (output, sheet) {
        (Some(folder), _) => {
            let prefix = name.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
            let files =
                FILES.iter().filter_map(|&(path, text)| Some((path.strip_prefix(&prefix)?, text)));
            save::folder(folder, &Vec::from_iter(files))
                .map_err(|cause| Error::io(format!("create {}", folder.display()), cause))
        }
        (None, Some(sheet)) => print(sheet),
        (None, None) => {
            let row = |(name, sheet): (&str, &str)| {
                let title = sheet.lines().next().unwrap_or_default().trim_start_matches("# ");
                vec![styled(BOLD, name), title.into()]
            };
            print_styled(&(aligned(sheets().map(row)).join("\n") + "\n"))
        }
    }
}

/// The name and the task sheet of each assignment.
fn sheets() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().filter_map(|&(path, text)| Some((path.strip_suffix("/README.md")?, text)))
}

fn find_sheet(wanted: &str) -> Result<&'static str, Error> {
    sheets().find_map(|(name, sheet)| (name == wanted).then_some(sheet)).ok_or_else(|| {
        let advice = suggestion(wanted, sheets().map(|(name, _)| name));
        let advice = advice.unwrap_or_else(|| "`loupec assignments` lists them".into());
        Error::Usage(format!("there is no assignment `{wanted}`; {advice}"))
    })
}
