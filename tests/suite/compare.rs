//! `loupec compare`.
