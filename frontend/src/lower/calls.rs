//! The calling convention, from both sides.
//!
//! | parameter | is passed as |
//! |---|---|
//! | `int n` | its value |
//! | `float &r` | a pointer |
//! | `int a[][8]`, `int *p` | a pointer, and the range of the whole array counted from there |
//!
//! A function that may fail to return a value, and whose value some caller ignores, takes one more:
//! a `bool` that says whether this caller does.

use loupec_ir::{Flags, FunctionId, Opcode, Type, Value};

use super::Lowering;
use super::memory::View;
use crate::span::Span;
use crate::typed::{Argument, Function, FunctionIndex, Storage, VariableIndex};

fn asks_if_ignored(function: &Function<'_>) -> bool {
    function.may_lack_result && function.is_ever_ignored
}

impl Lowering<'_> {
    pub(super) fn call(
        &mut self,
        callee: FunctionIndex,
        arguments: &[Argument],
        is_ignored: bool,
        span: Span,
    ) -> Value {
        let mut operands = Vec::new();
        for argument in arguments {
            match argument {
                Argument::Value(value) => operands.push(self.value(value)),
                Argument::Reference(place) => operands.push(self.pointer_to(place)),
                Argument::Array(address) => operands.extend(self.array_argument(address)),
                Argument::Temporary(expression) => {
                    let value = self.value(expression);
                    self.at(expression.span);
                    operands.push(self.temporary("argument", value));
                }
            }
        }
        let function = &self.program.functions[callee];
        if asks_if_ignored(function) {
            operands.push(self.builder.boolean(is_ignored));
        }
        self.at(span);
        self.builder.instruction(
            Opcode::Call(FunctionId::from_u32(callee as u32)),
            function.result.ir(),
            &operands,
        )
    }

    /// A new slot that holds `value`.
    pub(super) fn temporary(&mut self, name: &str, value: Value) -> Value {
        let scalar = self.builder.function.type_of(value).scalar;
        let slot = self.builder.function.add_slot(name, scalar, 1);
        self.builder.store(value, &[slot]);
        slot
    }

    /// Binds the parameters, and returns the `bool` that says whether the caller ignores the result.
    pub(super) fn receive_parameters(&mut self, function: &Function<'_>) -> Value {
        for &index in &function.parameters {
            let variable = &self.program.variables[index];
            self.at(variable.span);
            match variable.storage {
                Storage::ArrayParameter => self.receive_array(index),
                Storage::Reference => {
                    let pointer = self.parameter(Type::POINTER, variable.name);
                    self.bind_fixed(index, pointer);
                }
                _ => {
                    let value = self.parameter(variable.element.ir(), variable.name);
                    if variable.is_accessed {
                        let slot = self.add_slot(index).base;
                        self.builder.store(value, &[slot]);
                    }
                }
            }
        }
        if asks_if_ignored(function) {
            self.parameter(Type::BOOL, "result.ignored")
        } else {
            self.builder.boolean(false)
        }
    }

    fn parameter(&mut self, ty: Type, name: &str) -> Value {
        let function = &mut *self.builder.function;
        let parameter = function.add_parameter(
            function.entry(),
            ty,
            Some(name).filter(|name| !name.is_empty()),
        );
        function[parameter].location = self.builder.location;
        parameter
    }

    fn receive_array(&mut self, index: VariableIndex) {
        let variable = &self.program.variables[index];
        let name = variable.name;
        let base = self.parameter(Type::POINTER, name);
        let whole = ["low", "high"].map(|end| self.parameter(Type::I64, &format!("{name}.{end}")));
        let inner = self.extents(&variable.extents, name);
        self.at(variable.span);
        // The first subscript reaches the rows that lie wholly inside the array. Dividing by one
        // extent at a time cannot overflow; an extent of zero fails its own bounds check.
        let (mut rows, mut flags) = (whole, Flags::default());
        flags.no_overflow = true;
        for &extent in &inner {
            let divisor = match self.builder.function.as_integer(extent) {
                Some(fixed) => self.builder.integer(Type::I64, fixed.max(1)),
                None => self.builder.binary_with(Opcode::SignedMaximum, extent, 1),
            };
            rows = rows.map(|end| {
                self.builder.flagged(Opcode::SignedDivide, flags, Type::I64, &[end, divisor])
            });
        }
        if !inner.is_empty() {
            self.builder.function.rename(rows[0], &format!("{name}.first"));
            self.builder.function.rename(rows[1], &format!("{name}.end"));
        }
        self.views.insert(index, View { base, whole, rows, inner });
    }
}
