//! loupec
fn main() {}
