//! Accesses that a pass has shown to be wrong.
//!
//! The verifier holds an access to its object's type only if it names the object. A wrong access
//! through a parameter or a stored pointer may never run, so a pass that puts the object in that
//! pointer's place must not make the IR invalid. If it does run it has no meaning, and nor has one
//! through `null`, which stands in for it. The front end writes no such access.

use loupec_ir::{Constant, Definition, Function, Module, Opcode, Scalar, Texts, Type, Value};

use crate::analysis::{Globals, accessed_type};

/// Makes each access go through `null` if its object holds another type, or is a constant that it writes.
pub(crate) fn detach_wrong_accesses(module: &mut Module) {
    let Module { functions, globals, texts, .. } = module;
    for function in functions.values_mut() {
        let mut wrong = Vec::new();
        for value in function.instructions() {
            each_access(function, texts, value, |position, accessed, is_write| {
                let object = describe(function, globals, function.operands(value)[position]);
                if object
                    .is_some_and(|(held, is_constant)| held != accessed || is_write && is_constant)
                {
                    wrong.push((value, position));
                }
            });
        }
        for (value, position) in wrong {
            let null = function.constant(Constant::zero(Type::POINTER));
            function.instruction_mut(value).expect("it is in a block").operands[position] = null;
        }
    }
}

/// What a global or a slot holds, and whether it is a constant.
fn describe(function: &Function, globals: &Globals, pointer: Value) -> Option<(Scalar, bool)> {
    match function[pointer].definition {
        Definition::Slot { element, .. } => Some((element, false)),
        Definition::Global(id) => Some((globals[id].element, globals[id].is_constant)),
        _ => None,
    }
}

/// Visits the position of each pointer that an instruction goes through, the type, and whether it writes.
fn each_access(
    function: &Function,
    texts: &Texts,
    value: Value,
    mut visit: impl FnMut(usize, Scalar, bool),
) {
    let accessed = || accessed_type(function, value).scalar;
    match function.opcode(value) {
        Some(Opcode::Load | Opcode::MaskedLoad | Opcode::Gather) => visit(0, accessed(), false),
        Some(opcode) if opcode.is_store() => visit(1, accessed(), true),
        Some(Opcode::Element(element)) => visit(0, element, false),
        Some(Opcode::Zero(element)) => visit(0, element, true),
        _ => (function.formatted_targets(value, texts).into_iter())
            .for_each(|(position, scalar)| visit(position, scalar, true)),
    }
}
