//! Which back end compiles a function.

use std::fmt;

use loupec_ir::{Block, Function, Location, Module, Opcode, Target};

use crate::plan::Plan;
use crate::runtime::large_slots;

/// The scan looks at every live interval at each step, so a huge function would take seconds.
const MOST_INSTRUCTIONS: usize = 20_000;

/// Which functions loupec's own back end is asked to compile. Cranelift gets all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Those with a loop whose vectors gain from the target's wide registers.
    #[default]
    Automatic,
    /// All.
    Own,
    /// None.
    Cranelift,
}

/// How machine code is made. The default leaves every function to Cranelift.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct BackendOptions {
    /// Which functions go to which back end.
    pub backend: Backend,
    /// The machine that the passes have tuned for.
    pub target: Target,
    /// The most registers of each class that our own back end hands out. Fewer than
    /// [`FEWEST_REGISTERS`](Self::FEWEST_REGISTERS) count as that many.
    pub registers: Option<u8>,
    /// Whether to prove each register allocation right.
    pub verifies: bool,
}

impl BackendOptions {
    /// Enough for the operands of any one instruction.
    pub const FEWEST_REGISTERS: u8 = 4;

    /// Whether our own back end is asked to compile `function`.
    pub fn asks_for(&self, function: &Function) -> bool {
        if self.backend != Backend::Automatic {
            return self.backend == Backend::Own;
        }
        let is_wide = |block: &Block| {
            function[*block].instructions.iter().any(|&value| self.target.widens(function, value))
        };
        let wide: Vec<_> = function.layout.iter().copied().filter(is_wide).collect();
        !wide.is_empty() && {
            let plan = Plan::of(function);
            wide.iter().any(|&block| plan.loops[block].is_some_and(|it| !plan.has_inner_loop[it]))
        }
    }

    pub(super) fn register_limit(&self) -> usize {
        self.registers.unwrap_or(u8::MAX).max(Self::FEWEST_REGISTERS).into()
    }
}

/// Why a function is no kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declined {
    /// The reason, as a clause such as "it calls `printf`".
    pub reason: String,
    /// The place of what is in the way.
    pub location: Location,
}

impl fmt::Display for Declined {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.reason)
    }
}

impl std::error::Error for Declined {}

/// Whether this processor has what kernels use: the instructions that came with Haswell. A
/// browser, which only shows machine code, is taken to have them.
pub fn host_runs_kernels() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt");
    #[cfg(not(target_arch = "x86_64"))]
    cfg!(target_family = "wasm")
}

pub(super) fn admit(module: &Module, function: &Function) -> Result<(), Declined> {
    let decline = |reason: String, at: Location| {
        Err(Declined { reason, location: if at.is_known() { at } else { function.location } })
    };
    let calls = function.layout.iter().flat_map(|&block| {
        let instructions = &function[block].instructions;
        let is_scalar = !instructions.iter().any(|&value| function.type_of(value).is_vector());
        let opcodes = instructions.iter().filter_map(|&it| Some((it, function.opcode(it)?)));
        opcodes.filter(|(_, opcode)| opcode.needs_call()).map(move |call| (is_scalar, call))
    });
    // A call among vectors is the one that outlining could not get away from.
    if let Some((_, (call, opcode))) = calls.min_by_key(|&(is_scalar, _)| is_scalar) {
        let deed = match opcode {
            Opcode::Call(callee) => format!("calls `{}`", module.functions[callee].name),
            Opcode::Parallel(_) => "calls the run time to start threads".into(),
            Opcode::Allocate(_) | Opcode::Release => "calls the run time for an array".into(),
            Opcode::Reserve => "calls `malloc`".into(),
            _ => format!("calls `{}`", opcode.mnemonic()),
        };
        return decline(format!("it {deed}, and a kernel calls nothing"), function[call].location);
    }
    let large = large_slots(function);
    if !large.offsets.is_empty() {
        return decline(
            "it calls the run time for a large local array, and a kernel calls nothing".into(),
            large.location,
        );
    }
    let passed = function.parameters().iter().map(|&parameter| function.type_of(parameter));
    if passed.chain([function.result]).any(|ty| ty.is_vector()) {
        return decline(
            "it takes or returns a vector, which Cranelift passes in parts".into(),
            function.location,
        );
    }
    let size: usize = function
        .layout
        .iter()
        .map(|&block| function[block].instructions.len() + function[block].parameters.len() + 1)
        .sum();
    if size > MOST_INSTRUCTIONS {
        return decline(
            format!("it has {size} instructions, and a kernel at most {MOST_INSTRUCTIONS}"),
            function.location,
        );
    }
    Ok(())
}
