//! `emit clif` and `emit asm`: the back end's listings, interleaved with the source.

use loupec_backend::{Listing, ListingLine};

use crate::selection::Selection;
use crate::{Error, Program};

/// The most characters of a source line that a comment repeats.
const LONGEST_QUOTE: usize = 120;

pub(super) fn text(
    program: &Program,
    selection: Selection,
    part: fn(&Listing) -> &Vec<ListingLine>,
) -> Result<String, Error> {
    let listings = program.listings(selection)?;
    let texts: Vec<_> =
        listings.iter().map(|listing| with_source(program, part(listing))).collect();
    Ok(texts.join("\n"))
}

fn with_source(program: &Program, lines: &[ListingLine]) -> String {
    let (mut text, mut shown) = (String::new(), 0);
    for line in lines {
        if line.location.is_known() && line.location.line != shown {
            shown = line.location.line;
            let source = program.source().line(shown).unwrap_or_default().trim();
            let quote: String =
                source.chars().filter(|letter| !letter.is_control()).take(LONGEST_QUOTE).collect();
            text += format!("    ; {shown}: {quote}").trim_end();
            text.push('\n');
        }
        text += &line.text;
        text.push('\n');
    }
    text
}
