//! `emit clif`, `emit mir` and `emit asm`: the back ends' listings, interleaved with the source.

use loupec_backend::{Kernel, Listing, ListingLine};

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

/// What our own back end makes of each selected function, whether or not a run would ask it to.
pub(super) fn machine_ir(program: &Program, selection: Selection) -> String {
    let (module, options) = (program.module(), program.options.for_backend());
    let selected = module.functions.iter().filter(|(_, function)| selection.has(function));
    let texts = selected.map(|(id, function)| match Kernel::new(module, id, &options) {
        Ok(kernel) if options.asks_for(function) => with_source(program, &kernel.mir()),
        Ok(kernel) => format!(
            "; Cranelift compiles this, unless `--backend own` is given\n{}",
            with_source(program, &kernel.mir())
        ),
        Err(declined) => format!("; `{}` is left to Cranelift: {declined}\n", function.name),
    });
    texts.collect::<Vec<_>>().join("\n")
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
