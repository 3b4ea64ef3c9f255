//! Putting compiled functions into executable memory.

use cranelift_codegen::binemit::Reloc;
use loupec_system::{Code, make_executable};
use rustc_hash::FxHashMap;

use super::compile::{Compiled, Reference, refusal};
use super::mathematics;
use super::placement::LINE;
use super::symbol::Symbol;
use crate::Failure;
use crate::runtime::reserve;

/// All functions in one mapping, where each is within reach of every other's 32-bit calls.
pub(super) struct Image {
    code: Code,
    offsets: FxHashMap<Symbol, usize>,
}

impl Image {
    /// `globals` and `deadline` are the addresses of the symbols of those names.
    pub fn link(
        functions: &[Compiled],
        globals: *mut u8,
        deadline: *mut bool,
    ) -> Result<Self, Failure> {
        let (mut offsets, mut length) = (FxHashMap::default(), 0);
        for function in functions {
            // Each has cache lines of its own, so that its speed does not depend on its neighbours.
            offsets.insert(function.symbol, length + function.lead);
            length += (function.lead + function.bytes.len()).next_multiple_of(LINE);
        }
        let mut code = reserve(length as u64)?;
        let base = code.as_ptr().expose_provenance();
        let address = |symbol| match symbol {
            Symbol::Function(_) | Symbol::Task(_) => base + offsets[&symbol],
            Symbol::Helper(helper) => helper.address().expose_provenance(),
            Symbol::Mathematics(opcode, scalar) => {
                mathematics::address(opcode, scalar).expose_provenance()
            }
            Symbol::Globals => globals.expose_provenance(),
            Symbol::Deadline => deadline.expose_provenance(),
        };
        for Compiled { symbol, bytes, references, .. } in functions {
            let copy = &mut code[offsets[symbol]..][..bytes.len()];
            copy.copy_from_slice(bytes);
            for &Reference { offset, kind, target, addend } in references {
                let (field, target) =
                    (&mut copy[offset as usize..], address(target) as i64 + addend);
                match kind {
                    Reloc::Abs8 => field[..8].copy_from_slice(&target.to_le_bytes()),
                    Reloc::X86CallPCRel4 => {
                        let distance = target - (address(*symbol) as i64 + i64::from(offset));
                        let distance =
                            i32::try_from(distance).map_err(|_| refusal("it exceeds 2 GiB"))?;
                        field[..4].copy_from_slice(&distance.to_le_bytes());
                    }
                    _ => return Err(refusal(format!("it needs the relocation {kind}"))),
                }
            }
        }
        let code = make_executable(code)
            .map_err(|cause| refusal(format!("the host refuses executable memory: {cause}")))?;
        Ok(Self { code, offsets })
    }

    pub fn address(&self, symbol: Symbol) -> *const u8 {
        self.code[self.offsets[&symbol]..].as_ptr()
    }
}
