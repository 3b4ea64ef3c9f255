//! loupec's own back end, which compiles *kernels*: functions that call nothing.
//!
//! Cranelift's vectors have 128 bits. This one's have 256, and it is small enough to read:
//!
//! | step | in | yields |
//! |---|---|---|
//! | select | [`select`] | the [machine IR](mir): x86-64 [`operations`] over virtual registers |
//! | allocate | [`allocate`] | the same over physical [`registers`], with spills and moves |
//! | lay out | [`layout`] | one list of instructions, with the prologue and the epilogue |
//! | encode | [`encode`] | bytes |
//!
//! None of it depends on the host, so any machine can [`show`] the steps.

mod allocate;
mod choice;
#[cfg_attr(not(feature = "jit"), allow(dead_code))]
mod encode;
#[cfg_attr(not(feature = "jit"), allow(dead_code))]
mod layout;
mod mir;
#[cfg_attr(not(feature = "jit"), allow(dead_code))]
mod operations;
mod print;
mod registers;
mod select;
mod show;
#[cfg(all(test, feature = "jit"))]
mod tests;

use loupec_ir::{Function, FunctionId, Module};

use self::allocate::Allocation;
pub use self::choice::{Backend, BackendOptions, Declined, host_runs_kernels};
use self::mir::Code;
pub(crate) use self::select::Linkage;
pub use self::show::{InterferenceNode, LiveInterval, ScanStep, Spill};
#[cfg(feature = "jit")]
pub(crate) use self::{encode::Encoded, mir::External};
use crate::runtime::GlobalLayout;

/// A function as our own back end has selected its instructions and allocated its registers.
pub struct Kernel<'a> {
    function: &'a Function,
    code: Code,
    allocation: Allocation,
    register_limit: usize,
}

impl<'a> Kernel<'a> {
    /// Compiles a function whether or not `options` [ask for it](BackendOptions::asks_for), as for a
    /// run with no timeout.
    pub fn new(
        module: &'a Module,
        id: FunctionId,
        options: &BackendOptions,
    ) -> Result<Self, Declined> {
        let globals = &GlobalLayout::of(module);
        Self::compile(module, Linkage { id, globals, polls: false }, options)
    }

    pub(crate) fn compile(
        module: &'a Module,
        linkage: Linkage,
        options: &BackendOptions,
    ) -> Result<Self, Declined> {
        let (function, register_limit) = (&module.functions[linkage.id], options.register_limit());
        choice::admit(module, function)?;
        let code = select::select(function, linkage);
        let allocation = allocate::allocate(&code, register_limit);
        if options.verifies
            && let Err(fault) = allocate::check(&code, &allocation)
        {
            panic!("the register allocation of `{}` is wrong: {fault}", function.name);
        }
        Ok(Self { function, code, allocation, register_limit })
    }

    #[cfg(feature = "jit")]
    pub(crate) fn encode(&self) -> Encoded {
        encode::encode(&layout::lay_out(&self.code, &self.allocation), &self.code.pool)
    }
}
