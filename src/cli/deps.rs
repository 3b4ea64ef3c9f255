//! `loupec deps`: the dependences of each loop nest, and the verdict on a transformation.

use clap::Args;

use super::arguments::{FileArguments, Format};
use super::catalog::Catalog;
use super::session::{Session, warn};
use super::terminal::{note, print, print_styled};
use crate::dependences::View;
use crate::{Dependences, Error};

#[derive(Args, Debug)]
pub(super) struct Arguments {
    /// Show the tests behind each dependence: ZIV, SIV and MIV, GCD, Banerjee's bounds, elimination
    /// and the Omega test
    #[arg(long)]
    steps: bool,
    /// Show the source's own statements, with the dependences on every scalar
    #[arg(long)]
    as_written: bool,
    /// Show direction vectors, such as (<, =, >), in place of distances
    #[arg(long)]
    directions: bool,
    #[command(flatten)]
    input: FileArguments,
}

pub(super) fn main(arguments: &Arguments, catalog: &Catalog) -> Result<(), Error> {
    let Arguments { steps, as_written, directions, ref input } = *arguments;
    let format = input
        .compile
        .format("deps", &[Format::Json, Format::Markdown, Format::Latex, Format::Svg])?;
    let shows_steps = steps && format != Format::Svg;
    let view = View { shows_steps, shows_directions: directions, is_as_written: as_written };
    let mut session = Session::new(&input.compile, catalog)?;
    let program = session.translate(&input.file)?;
    warn(program.source_warnings());
    let dependences = Dependences::of(&program, &session.options, session.selection, view)?;
    match format {
        Format::Json => print(&dependences.json()),
        Format::Svg => print(&dependences.picture()),
        _ if dependences.is_empty() => {
            note("there is no loop that can run");
            Ok(())
        }
        _ => print_styled(&dependences.document().render(format.notation())),
    }
}
