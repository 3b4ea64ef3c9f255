//! The names by which machine code refers to other code, to data and to the IR.

use cranelift_codegen::ir::UserExternalName;
use loupec_ir::{FunctionId, Module, Value};

use super::helpers::Helper;

/// Something whose address the linker fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Function(FunctionId),
    /// The way into a function for a `parallel`: it takes the task and the other arguments' address.
    Task(FunctionId),
    Helper(Helper),
    /// The block of memory that holds every global.
    Globals,
    /// The byte that is set once the time has run out.
    Deadline,
}

impl Symbol {
    pub fn name(self, module: &Module) -> String {
        match self {
            Self::Function(id) => module.functions[id].name.clone(),
            Self::Task(id) => format!("{}.entry", module.functions[id].name),
            Self::Helper(helper) => format!("loupec.{}", helper.name()),
            Self::Globals => "loupec.globals".into(),
            Self::Deadline => "loupec.deadline".into(),
        }
    }

    pub fn encode(self) -> UserExternalName {
        match self {
            Self::Function(id) => UserExternalName::new(0, id.as_u32()),
            Self::Task(id) => UserExternalName::new(1, id.as_u32()),
            Self::Helper(helper) => UserExternalName::new(2, helper as u32),
            Self::Globals => UserExternalName::new(3, 0),
            Self::Deadline => UserExternalName::new(4, 0),
        }
    }

    pub fn decode(name: &UserExternalName) -> Self {
        match name.namespace {
            0 => Self::Function(FunctionId::from_u32(name.index)),
            1 => Self::Task(FunctionId::from_u32(name.index)),
            2 => Self::Helper(Helper::ALL[name.index as usize]),
            3 => Self::Globals,
            _ => Self::Deadline,
        }
    }
}

/// An instruction of the IR, packed into a word. A helper finds there all that is constant.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Site(pub u64);

impl Site {
    pub fn new(function: FunctionId, value: Value) -> Self {
        Self(u64::from(function.as_u32()) << 32 | u64::from(value.as_u32()))
    }

    pub fn function(self) -> FunctionId {
        FunctionId::from_u32((self.0 >> 32) as u32)
    }

    pub fn value(self) -> Value {
        Value::from_u32(self.0 as u32)
    }
}
