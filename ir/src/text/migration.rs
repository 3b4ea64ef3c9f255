//! Bringing what an earlier release wrote up to date.

use crate::{Module, Opcode, Value};

/// The first release cleared no slot, and had no `uncleared` with which to say so. To clear the
/// tables that its `tabulate` made would cost megabytes of stores in each call.
pub(super) fn mark_tables_uncleared(module: &mut Module) {
    for id in module.functions.keys() {
        let function = &module.functions[id];
        let is_tabulated = |&call: &Value| {
            matches!(function.opcode(call), Some(Opcode::Call(callee))
                if module.functions[callee].name.contains(".tabulated"))
        };
        let is_table = |&argument: &Value| {
            let stem = function[argument].name().stem.as_deref();
            stem.is_some_and(|stem| stem.starts_with("table."))
                && function.slots.contains(&argument)
        };
        let calls = function.instructions().filter(is_tabulated);
        let arguments = calls.flat_map(|call| function.operands(call)).copied();
        for table in arguments.filter(is_table).collect::<Vec<_>>() {
            module.functions[id][table].is_uncleared = true;
        }
    }
}
