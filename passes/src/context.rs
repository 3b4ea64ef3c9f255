//! What a pass is given besides the module.

use std::num::NonZeroUsize;

use loupec_ir::{Function, Module, Opcode, Target, Value};

use crate::analysis::Effects;
use crate::loops::driver::Plans;
use crate::loops::{NestListing, Request, RequestError};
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
    /// The machine that vectors are tuned for.
    pub target: Target,
    /// Whether the program is only going to be run, so that nothing but `main` needs to be kept.
    pub keeps_only_main: bool,
    /// What the pass `transform` is to do.
    pub request: Request,
    /// The most threads that a pass may use, in place of one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Whether every function must stay, every scalar that a loop carries, and every store to an
    /// array with the loads that read it.
    pub(crate) keeps_source: bool,
}

impl Options {
    /// Whether `instruction` is a store that must stay as it is, and be read by the same loads.
    pub(crate) fn pins(&self, function: &Function, instruction: Value) -> bool {
        self.keeps_source
            && matches!(function.operation(instruction), Some((Opcode::Store, [_, _, _, ..])))
    }
}

/// The state of one compilation, which is handed from pass to pass.
#[derive(Debug)]
#[non_exhaustive]
pub struct Context {
    /// The user's choices.
    pub options: Options,
    /// Where passes leave their remarks.
    pub remarks: Remarks,
    /// What the loop passes are working on.
    pub(crate) plans: Option<Plans>,
    /// The effects to go by, where functions must stay right for calls that inlining has removed.
    pub(crate) source_effects: Option<Effects>,
    pub(crate) listings: Vec<NestListing>,
    pub(crate) request_error: Option<RequestError>,
}

impl Context {
    /// The state at the start of a compilation.
    pub fn new(options: Options) -> Self {
        let remarks = Remarks::new(options.wants_remarks);
        let (plans, source_effects, listings, request_error) = Default::default();
        Self { options, remarks, plans, source_effects, listings, request_error }
    }

    /// The effects of the module's functions.
    pub(crate) fn effects(&self, module: &Module) -> Effects {
        self.source_effects.clone().unwrap_or_else(|| Effects::of(module))
    }

    /// Says that the module has changed. [`Pass::run`](crate::Pass::run) does so by itself.
    pub fn note_change(&mut self) {
        self.plans = None;
    }

    /// Has no effect. It only ever saved time, which [`Pass::run_before`] now does.
    #[deprecated = "use `Pass::run_before`"]
    pub fn promise_follower(&mut self, _follower: Option<&Pass>) {}

    /// Why the pass `transform` did not do what it was asked to, if that has just happened.
    pub fn take_request_error(&mut self) -> Option<RequestError> {
        self.request_error.take()
    }

    /// The nests that the loop passes have seen, if remarks are wanted.
    pub fn nest_listings(&self) -> &[NestListing] {
        &self.listings
    }
}
