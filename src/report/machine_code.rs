//! What the back end makes of each function, for the page to show beside the IR.

use loupec_backend::{ListingLine, MachineCode};
use serde_json::{Value, json};

use super::history::Line;
use crate::selection::Selection;
use crate::{Error, Program};

/// The listings of the selected functions. There are none where programs are interpreted.
pub(super) fn of(program: &Program, selection: Selection) -> Result<Vec<Value>, Error> {
    if !MachineCode::is_supported() {
        return Ok(Vec::new());
    }
    let listings = program.listings(selection)?;
    let mut entries = Vec::new();
    for (function, listing) in selection.functions(program.module()).zip(listings) {
        let line = |line: ListingLine| Line::new(function, line.text, line.location, line.value);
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
