//! The names by which machine code refers to other code and to data.

use cranelift_codegen::ir::UserExternalName;
use loupec_ir::{FunctionId, Module, Opcode, Scalar};

use super::helpers::Helper;
use crate::kernel::External;

/// Something whose address the linker fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Function(FunctionId),
    /// The way into a function for a `parallel`: it takes the task and the other arguments' address.
    Task(FunctionId),
    Helper(Helper),
    /// A function of `math.h`, on this type.
    Mathematics(Opcode, Scalar),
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
            Self::Mathematics(opcode, Scalar::F32) => format!("loupec.{}f", opcode.mnemonic()),
            Self::Mathematics(opcode, _) => format!("loupec.{}", opcode.mnemonic()),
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
            Self::Mathematics(opcode, scalar) => {
                let position = Opcode::PLAIN.binary_search(&opcode).expect("it has no type");
                UserExternalName::new(if scalar == Scalar::F32 { 5 } else { 6 }, position as u32)
            }
        }
    }

    pub fn decode(name: &UserExternalName) -> Self {
        match name.namespace {
            0 => Self::Function(FunctionId::from_u32(name.index)),
            1 => Self::Task(FunctionId::from_u32(name.index)),
            2 => Self::Helper(Helper::ALL[name.index as usize]),
            3 => Self::Globals,
            4 => Self::Deadline,
            5 => Self::Mathematics(Opcode::PLAIN[name.index as usize], Scalar::F32),
            _ => Self::Mathematics(Opcode::PLAIN[name.index as usize], Scalar::F64),
        }
    }
}

impl From<External> for Symbol {
    fn from(external: External) -> Self {
        match external {
            External::Globals => Self::Globals,
            External::Deadline => Self::Deadline,
            External::CheckFailed => Self::Helper(Helper::CheckFailed),
            External::TimeIsUp => Self::Helper(Helper::TimeIsUp),
            External::Unreachable => Self::Helper(Helper::Unreachable),
        }
    }
}
