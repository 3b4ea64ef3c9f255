//! loupec
