//! What stands in for `jit/` without the feature `jit`. It answers as a host that cannot run
//! machine code does, so that callers need no `cfg` of their own.

use std::convert::Infallible;
use std::marker::PhantomData;

use loupec_ir::{FunctionId, Module};

use crate::{BackendOptions, Environment, Failure, Listing, Resources};

/// A module as machine code, which this build cannot make.
pub struct MachineCode<'a> {
    impossible: Infallible,
    module: PhantomData<&'a Module>,
}

impl<'a> MachineCode<'a> {
    /// Whether machine code can run, which in this build is never.
    pub fn is_supported() -> bool {
        false
    }

    /// Fails with [`Failure::NoMachineCode`].
    pub fn compile(_module: &'a Module, _resources: Resources) -> Result<Self, Failure> {
        Err(refusal())
    }

    /// Fails with [`Failure::NoMachineCode`].
    pub fn compile_with(
        _module: &'a Module,
        _resources: Resources,
        _options: BackendOptions,
    ) -> Result<Self, Failure> {
        Err(refusal())
    }

    /// Cannot be called, since no value of this type exists.
    pub fn run<'e>(&self, _environment: impl Into<Environment<'e>>) -> Result<i32, Failure> {
        match self.impossible {}
    }
}

/// Fails with [`Failure::NoMachineCode`].
pub fn list(_module: &Module, _functions: &[FunctionId]) -> Result<Vec<Listing>, Failure> {
    Err(refusal())
}

/// Fails with [`Failure::NoMachineCode`].
pub fn list_with(
    _module: &Module,
    _functions: &[FunctionId],
    _options: BackendOptions,
) -> Result<Vec<Listing>, Failure> {
    Err(refusal())
}

fn refusal() -> Failure {
    Failure::NoMachineCode("this build lacks the feature `jit`; `run` interprets here".into())
}
