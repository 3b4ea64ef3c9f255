//! What a pass is given besides the module.

use crate::Remarks;

/// The sizes of the data caches, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheSizes {
    /// The first-level cache.
    pub first: u64,
    /// The second-level cache.
    pub second: u64,
}

impl Default for CacheSizes {
    fn default() -> Self {
        Self { first: 32 << 10, second: 512 << 10 }
    }
}

/// The user's choices that passes heed.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to collect remarks.
    pub wants_remarks: bool,
    /// The caches that loop nests are tuned for.
    pub caches: CacheSizes,
}

/// The state of one compilation, which is handed from pass to pass.
#[derive(Debug)]
#[non_exhaustive]
pub struct Context {
    /// The user's choices.
    pub options: Options,
    /// Where passes leave their remarks.
    pub remarks: Remarks,
}

impl Context {
    /// The state at the start of a compilation.
    pub fn new(options: Options) -> Self {
        Self { remarks: Remarks::new(options.wants_remarks), options }
    }
}
