//! What the back end makes of each function, for the page to show beside the IR.

use loupec_backend::{Failure, ListingLine};
use serde_json::{Value, json};

use super::history::Line;
use crate::selection::Selection;
use crate::{Error, Program};

/// The listings of the selected functions. There are none for a host that has no machine code.
pub(super) fn of(program: &Program, selection: Selection) -> Result<Vec<Value>, Error> {
    let options = program.options.for_backend();
    if let Err(Failure::NoMachineCode(_)) =
        loupec_backend::list_with(program.module(), &[], options)
    {
        return Ok(Vec::new());
    }
    let listings = program.listings(selection)?;
    let mut entries = Vec::new();
    for (function, listing) in selection.functions(program.module()).zip(listings) {
        let line = |line: ListingLine| {
            Line::new(program.module(), function, line.text, line.location, line.value)
        };
        entries.push(json!({
            "name": function.name,
            "origin": function.source_name(),
            "isKernel": listing.is_kernel,
            "clif": Vec::from_iter(listing.clif.into_iter().map(line)),
            "assembly": Vec::from_iter(listing.assembly.into_iter().map(line)),
        }));
    }
    Ok(entries)
}
