//! The just-in-time compiler.
//!
//! Each function is [translated](translate) to Cranelift's IR, which Cranelift turns into machine
//! code with its own optimizer switched off: what runs is what the passes made. The code refers to
//! everything by [`Symbol`], and is linked afresh for each run.

#![allow(unsafe_code)]

mod compile;
mod helpers;
mod host;
mod link;
mod listing;
mod pool;
mod symbol;
mod translate;
mod worker;

use loupec_ir::Module;

use self::compile::{Compiled, Compiler};
use self::link::Image;
pub use self::listing::{Listing, ListingLine, list};
use self::symbol::Symbol;
use self::worker::Run;
use crate::runtime::{Budget, Deadline, GlobalLayout};
use crate::{Failure, Resources, Streams};

/// A module as machine code for this host.
pub struct MachineCode<'a> {
    compiler: Compiler<'a>,
    functions: Vec<Compiled>,
    resources: Resources,
}

impl<'a> MachineCode<'a> {
    /// Whether machine code can run on this host. The interpreter can run on any.
    pub fn is_supported() -> bool {
        host::is_supported()
    }

    /// Compiles all that `main` can reach, or every function if there is no `main`.
    ///
    /// The code trusts the IR, as C does: an access that nothing checks can damage the process.
    pub fn compile(module: &'a Module, resources: Resources) -> Result<Self, Failure> {
        let compiler = Compiler::new(module, GlobalLayout::of(module), resources)?;
        let functions = compiler.compile_program(resources.threads)?;
        Ok(Self { compiler, functions, resources })
    }

    /// Runs `main`, and returns its exit status.
    pub fn run(&self, streams: Streams) -> Result<i32, Failure> {
        let Compiler { module, globals, .. } = &self.compiler;
        let main = module.function_named("main").ok_or(Failure::NoMain)?;
        let budget = Budget::new(self.resources.memory, globals)?;
        let mut memory = host::AlignedMemory::for_globals(globals.bytes)?;
        globals.initialize(module, memory.bytes());
        let deadline = Deadline::start(self.resources.timeout)?;
        let addresses = [memory.bytes().as_mut_ptr(), deadline.flag().as_ptr().cast()];
        let image = Image::link(&self.compiler, &self.functions, addresses)?;
        let run = Run::new(module, streams, budget, &deadline, self.resources.threads);
        // SAFETY: the image, and the memory that it was linked to, outlive the run.
        unsafe { run.main(image.address(Symbol::Function(main))) }
    }
}
