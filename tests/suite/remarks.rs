//! Remarks are true, are said once, and give only advice that helps.
