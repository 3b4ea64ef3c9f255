//! Choosing the functions to compile, and driving a back end over each.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, LibCall};
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedRelocTarget};
use loupec_ir::{Module, Opcode};
use rustc_hash::FxHashSet;

use super::allocator::{instruction_count, needs_quick_allocator};
use super::helpers::Helper;
use super::stack::LARGEST_FRAME;
use super::symbol::Symbol;
use super::{host, placement, translate};
use crate::kernel::{Encoded, External, Linkage};
use crate::runtime::{GlobalLayout, threads};
use crate::{BackendOptions, Failure, Kernel, Resources, host_runs_kernels};

/// The instructions that make it worth starting one more thread to compile them.
const INSTRUCTIONS_PER_THREAD: usize = 200;

/// The stack of such a thread. Neither the translation nor Cranelift recurses deeply.
const STACK_BYTES: usize = 2 << 20;

/// What a call pushes above the frame: the return address and the frame pointer.
const LINKAGE_BYTES: u64 = 16;

pub(super) struct Compiler<'a> {
    pub module: &'a Module,
    pub globals: GlobalLayout,
    /// Whether loops and calls look at the deadline.
    pub polls: bool,
    pub options: BackendOptions,
    pub isa: OwnedTargetIsa,
    pub has_avx: bool,
}

/// One function's machine code, before it is linked.
pub(super) struct Compiled {
    pub symbol: Symbol,
    pub bytes: Vec<u8>,
    /// The bytes that it should have ahead of it in its first cache line.
    pub lead: usize,
    pub references: Vec<Reference>,
    /// The bytes of stack that a call takes.
    pub frame: u64,
}

/// A place in the code that needs an address.
pub(super) struct Reference {
    pub offset: u32,
    pub kind: Reloc,
    pub target: Symbol,
    pub addend: i64,
}

impl Compiled {
    pub fn of_kernel(
        symbol: Symbol,
        Encoded { bytes, externals, stack_bytes, .. }: Encoded,
    ) -> Self {
        let reference = |(offset, external): (u32, External)| Reference {
            offset,
            kind: Reloc::Abs8,
            target: external.into(),
            addend: 0,
        };
        Self {
            symbol,
            bytes,
            lead: 0,
            references: externals.into_iter().map(reference).collect(),
            frame: stack_bytes,
        }
    }
}

impl<'a> Compiler<'a> {
    pub fn new(
        module: &'a Module,
        globals: GlobalLayout,
        resources: Resources,
        options: BackendOptions,
    ) -> Result<Self, Failure> {
        Ok(Self { options, ..Self::for_processor(processor()?, module, globals, resources)? })
    }

    pub fn for_processor(
        processor: isa::Builder,
        module: &'a Module,
        globals: GlobalLayout,
        resources: Resources,
    ) -> Result<Self, Failure> {
        let isa = generator(&processor, "backtracking")?;
        let is_avx =
            |flag: &settings::Value| flag.name == "has_avx" && flag.as_bool() == Some(true);
        let has_avx = isa.isa_flags().iter().any(is_avx);
        let (polls, options) = (resources.timeout.is_some(), BackendOptions::default());
        Ok(Self { module, globals, polls, options, isa, has_avx })
    }

    pub fn compile_program(&self, limit: Option<NonZeroUsize>) -> Result<Vec<Compiled>, Failure> {
        let mut pending = self.reachable();
        // The largest go first, so that the threads finish together.
        pending.sort_by_cached_key(|&symbol| std::cmp::Reverse(self.size(symbol)));
        let shareable: usize = pending.iter().skip(1).map(|&symbol| self.size(symbol)).sum();
        let assistants = match (shareable / INSTRUCTIONS_PER_THREAD).min(pending.len()) {
            0 => 0,
            wanted => wanted.min(super::pool::thread_count(limit) - 1),
        };
        let next = AtomicUsize::new(0);
        let work = || {
            let mut context = Context::new();
            let claimed = std::iter::from_fn(|| pending.get(next.fetch_add(1, Ordering::Relaxed)));
            let compile = |&symbol| match self.kernel(symbol) {
                Some(encoded) => Ok(Compiled::of_kernel(symbol, encoded)),
                None => self.compile(symbol, &mut context),
            };
            claimed.map(compile).collect::<Vec<_>>()
        };
        thread::scope(|scope| {
            let spawn =
                |rank| threads::assistant(rank, STACK_BYTES, 0)?.spawn_scoped(scope, work).ok();
            let assistants: Vec<_> = (1..=assistants).map_while(spawn).collect();
            let mut compiled = work();
            for assistant in assistants {
                compiled
                    .extend(assistant.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
            }
            compiled.into_iter().collect()
        })
    }

    /// The work of our own back end, if the function is one for it.
    pub fn kernel(&self, symbol: Symbol) -> Option<Encoded> {
        let Symbol::Function(id) = symbol else { return None };
        if !self.options.asks_for(&self.module.functions[id]) || !host_runs_kernels() {
            return None;
        }
        let linkage = Linkage { id, globals: &self.globals, polls: self.polls };
        Some(Kernel::compile(self.module, linkage, &self.options).ok()?.encode())
    }

    /// Compiles with Cranelift, and leaves its IR and its results in `context`.
    pub fn compile(&self, symbol: Symbol, context: &mut Context) -> Result<Compiled, Failure> {
        context.clear();
        translate::translate(self, symbol, &mut context.func);
        let failed = |cause: &str| refusal(format!("in `{}`, {cause}", symbol.name(self.module)));
        let hasty = || generator(&isa::Builder::from_target_isa(&*self.isa), "single_pass");
        let hasty = self.is_hasty(symbol).then(hasty).transpose()?;
        let compiled =
            context.compile(&**hasty.as_ref().unwrap_or(&self.isa), &mut ControlPlane::default());
        compiled.map_err(|error| failed(&format!("{:?}", error.inner)))?;
        let code = context.compiled_code().expect("it was just compiled");
        let buffer = &code.buffer;
        let frame = buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset);
        if u64::from(frame) > LARGEST_FRAME {
            return Err(failed(&format!("the frame exceeds {} MiB", LARGEST_FRAME >> 20)));
        }
        let names = context.func.params.user_named_funcs();
        let references = buffer.relocs().iter().map(|reloc| {
            use FinalizedRelocTarget::ExternalName as Named;
            let target = match reloc.target {
                Named(ExternalName::User(name)) => Symbol::decode(&names[name]),
                Named(ExternalName::LibCall(LibCall::FmaF32)) => Symbol::Helper(Helper::FmaF32),
                Named(ExternalName::LibCall(LibCall::FmaF64)) => Symbol::Helper(Helper::FmaF64),
                ref other => return Err(failed(&format!("the code needs {other:?}"))),
            };
            Ok(Reference { offset: reloc.offset, kind: reloc.kind, target, addend: reloc.addend })
        });
        Ok(Compiled {
            symbol,
            bytes: buffer.data().into(),
            lead: placement::lead(code),
            references: references.collect::<Result<_, _>>()?,
            frame: u64::from(frame) + LINKAGE_BYTES,
        })
    }

    /// Whether a function gets the quick register allocator.
    pub fn is_hasty(&self, symbol: Symbol) -> bool {
        matches!(symbol, Symbol::Function(id) if needs_quick_allocator(&self.module.functions[id]))
    }

    fn reachable(&self) -> Vec<Symbol> {
        let mut found: Vec<_> = match self.module.function_named("main") {
            Some(main) => vec![Symbol::Function(main)],
            None => self.module.functions.keys().map(Symbol::Function).collect(),
        };
        let mut seen: FxHashSet<_> = found.iter().copied().collect();
        let mut visited = 0;
        while let Some(&symbol) = found.get(visited) {
            visited += 1;
            found.extend(self.callees(symbol).into_iter().filter(|&callee| seen.insert(callee)));
        }
        found
    }

    fn callees(&self, symbol: Symbol) -> Vec<Symbol> {
        let function = match symbol {
            Symbol::Function(id) => &self.module.functions[id],
            Symbol::Task(id) => return vec![Symbol::Function(id)],
            _ => return Vec::new(),
        };
        let callee = |value| match function.opcode(value)? {
            Opcode::Call(callee) => Some(Symbol::Function(callee)),
            Opcode::Parallel(callee) => Some(Symbol::Task(callee)),
            _ => None,
        };
        function.instructions().filter_map(callee).collect()
    }

    fn size(&self, symbol: Symbol) -> usize {
        let Symbol::Function(id) = symbol else { return 0 };
        instruction_count(&self.module.functions[id])
    }
}

/// The host's processor. A browser's is unknown, so there the code is for the first with AVX2.
fn processor() -> Result<isa::Builder, Failure> {
    if cfg!(target_family = "wasm") {
        let mut processor = isa::lookup_by_name("x86_64-unknown-linux-gnu").map_err(refusal)?;
        processor.enable("haswell").map_err(refusal)?;
        Ok(processor)
    } else if host::is_supported() {
        cranelift_native::builder().map_err(refusal)
    } else {
        Err(refusal("that needs an x86-64 Unix with SSE 4.2; `run` interprets here"))
    }
}

/// Cranelift's code generator for a processor, with one of its register allocators.
fn generator(processor: &isa::Builder, allocator: &str) -> Result<OwnedTargetIsa, Failure> {
    let mut flags = settings::builder();
    for (name, value) in [
        // Cranelift's own optimizer would hide what a pass did, or failed to do.
        ("opt_level", "none"),
        ("regalloc_algorithm", allocator),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("machine_code_cfg_info", "true"),
        ("unwind_info", "false"),
        ("enable_multi_ret_implicit_sret", "true"),
    ] {
        flags.set(name, value).map_err(refusal)?;
    }
    processor.finish(settings::Flags::new(flags)).map_err(refusal)
}

pub(super) fn refusal(cause: impl ToString) -> Failure {
    Failure::NoMachineCode(cause.to_string())
}
