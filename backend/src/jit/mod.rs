//! The just-in-time compiler.
//!
//! Each function is [translated](translate) to Cranelift's IR, which Cranelift turns into machine
//! code with its own optimizer switched off: what runs is what the passes made. Only
//! [kernels](crate::Kernel) go another way. The code refers to everything by [`Symbol`], and is linked afresh for each run.

#![allow(unsafe_code)]

mod allocator;
mod arrays;
mod compile;
mod heap;
mod helpers;
mod host;
mod link;
mod listing;
mod mathematics;
mod placement;
mod pool;
mod stack;
mod symbol;
#[cfg(test)]
mod tests;
mod translate;
mod worker;

use loupec_ir::Module;

use self::compile::{Compiled, Compiler};
use self::link::Image;
pub use self::listing::{list, list_with};
use self::stack::StackSizes;
use self::symbol::Symbol;
use self::worker::Run;
use crate::runtime::{Budget, Console, Deadline, GlobalLayout};
use crate::{BackendOptions, Environment, Failure, Resources};

/// A module as machine code for this host.
pub struct MachineCode<'a> {
    compiler: Compiler<'a>,
    functions: Vec<Compiled>,
    resources: Resources,
}

impl<'a> MachineCode<'a> {
    /// Whether machine code can run on this host, which must also allow executable memory. The
    /// interpreter can run on any.
    pub fn is_supported() -> bool {
        host::is_supported() && host::allows_code()
    }

    /// Compiles all that `main` can reach, or every function if there is no `main`, with Cranelift.
    pub fn compile(module: &'a Module, resources: Resources) -> Result<Self, Failure> {
        Self::compile_with(module, resources, BackendOptions::default())
    }

    /// The same, with our own back end for the kernels that `options` ask for, if the processor can
    /// [run them](crate::host_runs_kernels).
    pub fn compile_with(
        module: &'a Module,
        resources: Resources,
        options: BackendOptions,
    ) -> Result<Self, Failure> {
        let compiler = Compiler::new(module, GlobalLayout::of(module), resources, options)?;
        let functions = compiler.compile_program(resources.threads)?;
        Ok(Self { compiler, functions, resources })
    }

    /// Runs `main`, and returns its exit status.
    ///
    /// # Memory safety
    /// The code runs in this process and trusts the IR, as C does. An access that no instruction
    /// checks **can corrupt the caller's memory**, although this function is not `unsafe`. The
    /// verifier does not demand checks, so give IR that you do not trust to
    /// [`interpret`](crate::interpret).
    pub fn run<'e>(&self, environment: impl Into<Environment<'e>>) -> Result<i32, Failure> {
        let Compiler { module, globals, .. } = &self.compiler;
        let main = Symbol::Function(module.function_named("main").ok_or(Failure::NoMain)?);
        let budget = Budget::new(self.resources.memory, globals)?;
        let mut memory = host::AlignedMemory::for_globals(globals.bytes)?;
        globals.initialize(module, memory.bytes());
        let deadline = Deadline::start(self.resources.timeout)?;
        let image =
            Image::link(&self.functions, memory.bytes().as_mut_ptr(), deadline.flag().as_ptr())?;
        let stacks = StackSizes::of(&self.functions, main, &budget);
        let console = Console::new(module, environment.into());
        let run = Run::new(module, console, budget, stacks, &deadline, self.resources.threads);
        // SAFETY: the image, and the memory that it was linked to, outlive the run.
        unsafe { run.main(image.address(main)) }
    }
}
