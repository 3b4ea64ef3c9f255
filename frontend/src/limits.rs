//! The limits on a source, which keep time, memory and the compiler's own stack bounded.

/// The length of a source with the headers that it reads, in bytes.
pub const SOURCE_BYTES: usize = 32 << 20;

/// How deep expressions or statements nest. A chain like `a + b + c` or `else if` nests too.
pub(crate) const TREE_HEIGHT: u32 = 25_000;

/// How deep braces nest.
pub(crate) const BRACE_DEPTH: usize = 2_000;

/// How deep macro calls nest in each other's arguments.
pub(crate) const MACRO_DEPTH: usize = 1_000;

/// The tokens that all of a file's macro expansions handle.
pub(crate) const MACRO_TOKENS: usize = 5_000_000;

/// The dimensions of an array.
pub(crate) const RANK: usize = 64;

/// The size of an array whose extents are constant, in bytes.
pub(crate) const ARRAY_BYTES: u64 = 1 << 40;

/// The errors that are shown, and likewise the warnings.
pub(crate) const DIAGNOSTICS: usize = 20;

/// How deep headers include each other.
pub(crate) const INCLUDE_DEPTH: usize = 200;

/// The scalars and arrays that a `struct` consists of.
pub(crate) const STRUCT_LEAVES: usize = 1_000;

/// How deep structs and arrays nest in a `struct`.
pub(crate) const STRUCT_DEPTH: usize = 16;
