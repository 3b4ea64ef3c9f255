//! A function's code as text, with the origin of each line.

use loupec_ir::{Location, Value};

/// One function, as it is handed to Cranelift and as it comes back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// Cranelift's IR.
    pub clif: Vec<ListingLine>,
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
