//! What a pass is given besides the module.

use std::num::NonZeroUsize;

use crate::loops::{self, NestListing, Request, RequestError};
use crate::{Pass, Remarks};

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
    /// Whether the program is only going to be run, so that nothing but `main` needs to be kept.
    pub keeps_only_main: bool,
    /// What the pass `transform` is to do.
    pub request: Request,
    /// The most threads that a pass may use, in place of one for each core.
    pub threads: Option<NonZeroUsize>,
}

/// The state of one compilation, which is handed from pass to pass.
#[derive(Debug)]
#[non_exhaustive]
pub struct Context {
    /// The user's choices.
    pub options: Options,
    /// Where passes leave their remarks.
    pub remarks: Remarks,
    pub(crate) loops: loops::State,
}

impl Context {
    /// The state at the start of a compilation.
    pub fn new(options: Options) -> Self {
        Self {
            remarks: Remarks::new(options.wants_remarks),
            options,
            loops: loops::State::default(),
        }
    }

    /// Says that the module has changed. [`Pass::run`](crate::Pass::run) does so by itself.
    pub fn note_change(&mut self) {
        self.loops.note_change();
    }

    /// Names the pass that will follow the next one with no one looking at the module in between.
    /// The next pass may then leave some of its work to that one.
    pub fn promise_follower(&mut self, follower: Option<&Pass>) {
        self.loops.may_wait = follower.is_some_and(loops::tune::is_tuner);
    }

    /// Why the pass `transform` did not do what it was asked to, if that has just happened.
    pub fn take_request_error(&mut self) -> Option<RequestError> {
        self.loops.request_error.take()
    }

    /// The nests that the loop passes have seen, if remarks are wanted.
    pub fn nest_listings(&self) -> &[NestListing] {
        &self.loops.listings
    }
}
