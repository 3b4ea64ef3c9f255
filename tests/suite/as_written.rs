//! `deps --as-written`.
