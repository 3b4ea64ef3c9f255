//! A function's code as text, with the origin of each line.

use loupec_ir::{Function, Location, Value};

use crate::origin::Origin;

/// One function, as it is handed to a back end and as it comes back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// Cranelift's IR, which there is even if our own back end makes the machine code.
    pub clif: Vec<ListingLine>,
    /// Whether our own back end makes it.
    pub is_kernel: bool,
    /// The machine code, in Intel syntax.
    pub assembly: Vec<ListingLine>,
}

/// A line of a [`Listing`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListingLine {
    /// The line, without its end.
    pub text: String,
    /// The place in the source that it stands for.
    pub location: Location,
    /// The instruction of the IR that it is part of.
    pub value: Option<Value>,
}

impl ListingLine {
    pub(crate) fn plain(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub(crate) fn traced(text: String, function: &Function, origin: Option<Origin>) -> Self {
        let value = if let Some(Origin::Instruction(value)) = origin { Some(value) } else { None };
        let location = origin.map(|origin| origin.location(function)).unwrap_or_default();
        Self { text, location, value }
    }
}
