//! Liveness and reaching definitions. They follow SSA values, and the scalar variables that are
//! still in memory, so that before `ssa` they give the textbook's answers.

use loupec_ir::{Definition, Function, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use super::{Direction, Meet, Problem};
use crate::analysis::{Aliases, Object, object_of};

/// The values and scalar slots of a function, and the problem of which may still be read.
pub fn liveness(function: &Function) -> (Vec<Value>, Problem) {
    let is_scalar =
        |&slot: &Value| matches!(function[slot].definition, Definition::Slot { count: 1, .. });
    let blocks = function.layout.iter().map(|&block| &function[block]);
    let defined =
        blocks.flat_map(|block| block.parameters.iter().chain(&block.instructions)).copied();
    let variables = function.slots.iter().copied().filter(is_scalar);
    let facts: Vec<_> =
        variables.chain(defined.filter(|&value| function.type_of(value) != Type::VOID)).collect();
    let numbers: FxHashMap<_, _> = facts.iter().copied().zip(0..).collect();

    let mut problem = Problem::new(Direction::Backward, Meet::Union, facts.len());
    for &block in &function.layout {
        let (generated, killed) = (&mut problem.generated[block], &mut problem.killed[block]);
        let mut note = |value: Value, is_read: bool| {
            if let Some(&number) = numbers.get(&value) {
                generated.set(number, is_read);
                killed.set(number, killed[number] || !is_read);
            }
        };
        function[block].terminator.uses().for_each(|used| note(used, true));
        for &value in function[block].instructions.iter().rev() {
            note(value, false);
            let overwritten = written_variable(function, value);
            for &used in function.operands(value) {
                note(used, Some(used) != overwritten);
                // A pointer into a slot may be read through.
                if let (Object::Local(slot), None) = (object_of(function, used), overwritten) {
                    note(slot, true);
                }
            }
        }
        // Parameters are defined on the way in, so an argument is live at the end of its own block.
        function[block].parameters.iter().for_each(|&parameter| note(parameter, false));
    }
    (facts, problem)
}

/// The slot or global that `value` loads or stores, if it does so with no subscripts.
pub(super) fn accessed_variable(function: &Function, value: Value) -> Option<Value> {
    let ((Opcode::Load, &[base]) | (Opcode::Store, &[_, base])) = function.operation(value)? else {
        return None;
    };
    matches!(function[base].definition, Definition::Slot { .. } | Definition::Global(_))
        .then_some(base)
}

/// The variable that `value` assigns, if it assigns one.
pub(crate) fn written_variable(function: &Function, value: Value) -> Option<Value> {
    accessed_variable(function, value).filter(|_| function.opcode(value) == Some(Opcode::Store))
}

/// The stores with which a function starts, to put its arguments into their variables.
pub(crate) fn argument_stores(function: &Function) -> Vec<Value> {
    let stores_argument = |&value: &Value| {
        written_variable(function, value).is_some()
            && function.parameters().contains(&function.operands(value)[0])
    };
    function[function.entry()].instructions.iter().copied().take_while(stores_argument).collect()
}

/// The instructions that may write memory, and the problem of whose writes may still be there.
/// Only an assignment to a variable kills, and only the other assignments to that variable.
pub fn reaching_definitions(function: &Function, aliases: Aliases) -> (Vec<Value>, Problem) {
    let facts: Vec<_> = function.instructions().filter(|&value| aliases.is_writer(value)).collect();
    let mut assignments = FxHashMap::<Value, Vec<usize>>::default();
    for (number, &value) in facts.iter().enumerate() {
        written_variable(function, value)
            .into_iter()
            .for_each(|variable| assignments.entry(variable).or_default().push(number));
    }
    let mut problem = Problem::new(Direction::Forward, Meet::Union, facts.len());
    let mut numbered = facts.iter().enumerate().peekable();
    for &block in &function.layout {
        for &value in &function[block].instructions {
            let Some((number, _)) = numbered.next_if(|&(_, &next)| next == value) else { continue };
            for &rival in
                written_variable(function, value).iter().flat_map(|variable| &assignments[variable])
            {
                problem.generated[block].remove(rival);
                problem.killed[block].insert(rival);
            }
            problem.generated[block].insert(number);
        }
    }
    (facts, problem)
}
