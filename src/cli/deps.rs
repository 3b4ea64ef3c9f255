//! `loupec deps`: the dependences of each loop nest, and the verdict on a transformation.

use clap::Args;

use super::arguments::FileArguments;
use super::catalog::Catalog;
use super::session::{Session, warn};
use super::terminal::{note, print, print_styled};
use crate::{Dependences, Error};

#[derive(Args, Debug)]
pub(super) struct Arguments {
    /// Show the GCD tests and the Fourier-Motzkin eliminations
    #[arg(long)]
    steps: bool,
    #[command(flatten)]
    input: FileArguments,
}

pub(super) fn main(Arguments { steps, input }: &Arguments, catalog: &Catalog) -> Result<(), Error> {
    let mut session = Session::new(&input.compile, catalog)?;
    let program = session.translate(&input.file)?;
    warn(program.source_warnings());
    let request = &session.options.request;
    let dependences = Dependences::of(&program, request, session.selection, *steps)?;
    match input.compile.wants_json("deps")? {
        true => print(&dependences.json()),
        false if dependences.is_empty() => {
            note("there is no loop");
            Ok(())
        }
        false => print_styled(&dependences.styled()),
    }
}
