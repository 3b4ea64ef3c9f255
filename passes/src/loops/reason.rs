//! Why something cannot be done, in words that can end a remark.

pub(crate) type Reason = &'static str;

/// Done, or why not.
pub(crate) type Attempt = Result<(), Reason>;

/// Arithmetic gives up well before it would overflow.
pub(crate) const TOO_LARGE: Reason = "the numbers grow too large";

/// Fails for the reason `otherwise`, unless `condition` holds.
pub(crate) fn require(condition: bool, otherwise: Reason) -> Attempt {
    if condition { Ok(()) } else { Err(otherwise) }
}
