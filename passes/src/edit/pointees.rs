//! Whether a global or a slot may take the place of a parameter.
//!
//! The verifier holds an access to its object's type only if it names the object. A wrong access
//! through a parameter may never run, so bringing the two together must not make the IR invalid.

use loupec_ir::{Definition, Function, FunctionId, Module, Opcode, Scalar, Value};
use rustc_hash::FxHashMap;

use crate::analysis::{Object, accessed_type, object_of};

/// What `callee` would do wrong to one of `pointees`, each passed for the parameter at its position.
pub(crate) fn misuse(
    module: &Module,
    callee: FunctionId,
    pointees: &[(usize, Definition)],
) -> Option<String> {
    let function = &module.functions[callee];
    let describe = |(position, pointee): &(usize, Definition)| {
        let (element, is_constant) = match *pointee {
            Definition::Slot { element, .. } => (element, false),
            Definition::Global(id) => (module.globals[id].element, module.globals[id].is_constant),
            _ => return None,
        };
        Some((Object::Argument(function.parameters()[*position]), (element, is_constant)))
    };
    let declared: FxHashMap<_, _> = pointees.iter().filter_map(describe).collect();
    if declared.is_empty() {
        return None;
    }
    let mut uses = function.instructions().flat_map(|value| pointer_uses(module, function, value));
    uses.find_map(|(pointer, accessed, is_write)| {
        let &(element, is_constant) = declared.get(&object_of(function, pointer))?;
        if element != accessed {
            Some(format!("it is passed an array of {element}, and accesses it as {accessed}"))
        } else {
            (is_write && is_constant).then(|| "it is passed a constant, and writes it".into())
        }
    })
}

/// The pointers that an instruction goes through, each with the type, and whether it writes.
fn pointer_uses(module: &Module, function: &Function, value: Value) -> Vec<(Value, Scalar, bool)> {
    let accessed = || accessed_type(function, value).scalar;
    match function.operation(value) {
        Some((Opcode::Load | Opcode::MaskedLoad | Opcode::Gather, &[base, ..])) => {
            vec![(base, accessed(), false)]
        }
        Some((opcode, &[_, base, ..])) if opcode.is_store() => {
            vec![(base, accessed(), true)]
        }
        Some((Opcode::Element(element), &[base, ..])) => vec![(base, element, false)],
        Some((Opcode::Zero(element), &[base, _])) => vec![(base, element, true)],
        _ => (function.formatted_targets(value, &module.texts).into_iter())
            .map(|(position, scalar)| (function.operands(value)[position], scalar, true))
            .collect(),
    }
}
