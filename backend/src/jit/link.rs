//! Putting compiled functions into executable memory.

use cranelift_codegen::ir::Signature;
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, ModuleReloc, default_libcall_names};
use rustc_hash::FxHashMap;

use super::compile::{Compiled, Compiler, Reference, refusal};
use super::helpers::Helper;
use super::symbol::Symbol;
use crate::Failure;

/// Each function starts a cache line, so that its speed does not depend on its neighbours.
const ALIGNMENT: usize = 64;

pub(super) struct Image {
    /// Present until the image is dropped.
    linker: Option<JITModule>,
    ids: FxHashMap<Symbol, FuncId>,
}

impl Image {
    /// `data` has the addresses of [`Symbol::Globals`] and [`Symbol::Deadline`].
    pub fn link(
        compiler: &Compiler,
        functions: &[Compiled],
        data: [*mut u8; 2],
    ) -> Result<Self, Failure> {
        let helpers = Helper::ALL.iter().map(|&helper| (Symbol::Helper(helper), helper.address()));
        let data =
            [Symbol::Globals, Symbol::Deadline].into_iter().zip(data.map(<*mut u8>::cast_const));
        let imports: Vec<_> = helpers.chain(data).collect();
        let mut builder = JITBuilder::with_isa(compiler.isa.clone(), default_libcall_names());
        builder.symbols(imports.iter().map(|&(symbol, at)| (symbol.name(compiler.module), at)));
        // In one arena, every function is within reach of every other's 32-bit calls.
        let bytes: usize =
            functions.iter().map(|function| function.bytes.len() + 2 * ALIGNMENT).sum();
        builder.memory_provider(Box::new(
            ArenaMemoryProvider::new_with_size(2 * bytes).map_err(refusal)?,
        ));
        let mut linker = JITModule::new(builder);

        // The linker deals in addresses, and does not look at signatures.
        let signature = Signature::new(compiler.isa.default_call_conv());
        let mut ids = FxHashMap::default();
        for (symbol, _) in imports {
            let id =
                linker.declare_function(&symbol.name(compiler.module), Linkage::Import, &signature);
            ids.insert(symbol, id.map_err(refusal)?);
        }
        for function in functions {
            ids.insert(
                function.symbol,
                linker.declare_anonymous_function(&signature).map_err(refusal)?,
            );
        }
        for Compiled { symbol, bytes, references } in functions {
            let relocation = |&Reference { offset, kind, target, addend }| ModuleReloc {
                offset,
                kind,
                name: ids[&target].into(),
                addend,
            };
            let relocations: Vec<_> = references.iter().map(relocation).collect();
            linker
                .define_function_bytes(ids[symbol], ALIGNMENT as u64, bytes, &relocations)
                .map_err(refusal)?;
        }
        linker.finalize_definitions().map_err(refusal)?;
        Ok(Self { linker: Some(linker), ids })
    }

    pub fn address(&self, symbol: Symbol) -> *const u8 {
        self.linker.as_ref().expect("it is not dropped").get_finalized_function(self.ids[&symbol])
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        if let Some(linker) = self.linker.take() {
            // SAFETY: a run ends, with all of its threads, before its image is dropped.
            unsafe { linker.free_memory() }
        }
    }
}
