//! Saying why the machine stopped, and where.

use loupec_ir::{FunctionId, Location, Value};

use super::Machine;
use crate::interpreter::memory::{Pointer, out_of_memory};
use crate::interpreter::races::Race;
use crate::interpreter::violation::{Misuse, name_of};
use crate::{Failure, Measuring};

impl<O> Machine<'_, O> {
    /// Whether the fault that ended the run was a violation, and not a run-time error.
    pub fn has_met_violation(&self) -> bool {
        self.has_met_violation.get()
    }

    pub(super) fn running_function(&self) -> FunctionId {
        self.program.origins[self.next_step - 1].0
    }

    pub(super) fn running_instruction(&self) -> (FunctionId, Value) {
        let (function, value) = self.program.origins[self.next_step - 1];
        (function, value.expect("the step is part of an instruction"))
    }

    pub(super) fn location(&self) -> Location {
        let (function, value) = self.program.origins[self.next_step - 1];
        let function = &self.program.module.functions[function];
        value.map_or(function.location, |value| function[value].location)
    }

    /// IR that is written by hand often has no locations, so the message names the function.
    #[cold]
    pub(super) fn violation(&self, what: impl AsRef<str>) -> Failure {
        self.has_met_violation.set(true);
        let function = &self.program.module.functions[self.running_function()].name;
        Failure::Fault(format!("in `@{function}`, {}", what.as_ref()), self.location())
    }

    #[cold]
    pub(super) fn misuse(&self, misuse: &Misuse) -> Failure {
        match misuse.describe(self.program.module) {
            Some(what) => self.violation(what),
            None => out_of_memory().at(self.location()),
        }
    }

    #[cold]
    pub(super) fn wrong_subscript(&self, row: i64, index: i64, extent: i64) -> Failure {
        self.violation(match (0..extent).contains(&index) {
            true => format!("the unchecked subscript {row} lies outside any array"),
            false => {
                format!("the unchecked subscript `[{index} of {extent}]` lies outside its row")
            }
        })
    }

    #[cold]
    pub(super) fn reversed_bounds(&self, low: i64, high: i64) -> Failure {
        self.violation(format!("a check's lower bound, {low}, lies above its upper bound, {high}"))
    }

    #[cold]
    pub(super) fn wrong_span(
        &self,
        pointer: Pointer,
        [low, high]: [i64; 2],
        count: u64,
    ) -> Failure {
        let (function, parameter) = self.program.origins[self.next_step - 1];
        let parameter = parameter.expect("a span is a parameter's");
        let name = self.program.module.functions[function][parameter].name();
        let first = pointer.position.wrapping_neg() as i64;
        let end = first.wrapping_add_unsigned(count);
        self.violation(format!(
            "`%{name}` is passed the bounds {low}..{high}, but its array spans {first}..{end}"
        ))
    }

    #[cold]
    pub(super) fn race(&self, &Race { tasks: [first, second], address }: &Race) -> Failure {
        let conflict = match self.memory.object_at(address) {
            Some(object) => format!(
                "touch element {} of {}, and one writes it",
                (address - object.address) / u64::from(object.element.bytes()),
                name_of(self.program.module, object)
            ),
            None => "do input or output".into(),
        };
        self.violation(format!("the tasks {first} and {second} of a `parallel` both {conflict}"))
    }

    #[cold]
    pub(super) fn failed_check(&self, values: &[u64]) -> Failure {
        let (module, (function, check)) = (self.program.module, self.running_instruction());
        Failure::of_check(module, &module.functions[function], check, values)
    }

    #[cold]
    pub(super) fn out_of_time(&self, block: usize) -> Failure {
        let block = &self.program.blocks[block];
        let function = &self.program.module.functions[block.function];
        let location = Some(function[block.block].location).filter(|place| place.is_known());
        let location = location.unwrap_or(function.location);
        match self.deadline.has_passed() {
            true => self.deadline.failure(location),
            false => Failure::Limit(Measuring::SPENT.into(), location),
        }
    }
}
