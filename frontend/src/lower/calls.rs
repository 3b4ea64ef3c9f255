//! The calling convention, from both sides.
//!
//! | parameter | is passed as |
//! |---|---|
//! | `int n` | its value |
//! | `float &r` | a pointer |
//! | `int a[][8]`, `int *p` | a pointer, and the range of the whole array counted from there |
//! | `struct point *p` | the same, with a pointer for each leaf |
//! | `struct point s` | the value of each leaf, or a copy's address if the leaf is an array |
//!
//! A pointer that may dangle in the callee comes with its lock and key. For a result that is a pointer
//! or a `struct`, the caller passes the address of each leaf. And a function that may fail to return a
//! value, and whose value some caller ignores, takes a `bool` that says whether this caller does.

use loupec_ir::{FunctionId, Opcode, Type, Value};

use super::heap::Lock;
use super::places::{Bases, Cell, Values};
use super::variables::{Home, leaves_of};
use super::{Lowering, View};
use crate::span::Span;
use crate::typed::{Argument, Call, Function, Operand, Place, Storage, VariableIndex};
use crate::types::{self, Primitive};

fn asks_if_ignored(function: &Function<'_>) -> bool {
    function.may_lack_result && function.is_ever_ignored
}

/// The caller's side.
impl Lowering<'_> {
    /// Returns the instruction, and the memory of a result that is not a scalar.
    pub(super) fn call(&mut self, call: &Call, span: Span) -> (Value, Option<Cell>) {
        let (program, mut operands, mut locks) = (self.program, Vec::new(), Vec::new());
        let function = &program.functions[call.callee];
        for (argument, parameter) in call.arguments.iter().zip(&function.parameters) {
            let lock = self.argument(argument, &mut operands);
            if program.lifetimes.keyed.contains_key(parameter) {
                operands.extend(self.lock_and_key(lock));
            }
            locks.push(lock);
        }
        self.at(span);
        locks.into_iter().for_each(|lock| self.require_alive(lock));
        let result = match call.result {
            Some(structure) => Some(self.cell_of(structure)),
            None => function.result_variable.map(|pointer| {
                let slots = self.add_slots(pointer);
                self.whole_cell(slots, Values::new())
            }),
        };
        operands.extend(result.iter().flat_map(|result| &result.bases));
        if asks_if_ignored(function) {
            operands.push(self.builder.boolean(call.is_ignored));
        }
        let opcode = Opcode::Call(FunctionId::from_u32(call.callee as u32));
        let ty = function.result.primitive().unwrap_or(Primitive::Void);
        let value = self.builder.instruction(opcode, ty.ir(), &operands);
        self.find_dangling(&program.lifetimes.freed_by_call[call.callee], false);
        (value, result)
    }

    /// Adds an argument to `operands`, and returns the lock of what it points to.
    fn argument(&mut self, argument: &Argument, operands: &mut Vec<Value>) -> Option<Lock> {
        match argument {
            Argument::Value(Operand::Scalar(value)) => operands.push(self.value(value)),
            Argument::Value(Operand::Place(structure)) => self.pass_by_value(structure, operands),
            Argument::Value(Operand::Pointer(pointer)) => {
                let view = self.pointer(pointer);
                let (bases, whole) = self.rebased(&view, pointer);
                operands.extend(bases.into_iter().chain(whole));
                return view.lock;
            }
            Argument::Reference(place) => {
                let cell = self.cell(place);
                let view = self.address(cell);
                let subscripts =
                    if view.subscripts.is_empty() { &[view.offset] } else { &view.subscripts[..] };
                for leaf in place.ty.element.leaves().iter().enumerate() {
                    operands.push(self.start_of_row(&view, subscripts, leaf));
                }
                return view.lock;
            }
        }
        None
    }

    fn pass_by_value(&mut self, structure: &Place, operands: &mut Vec<Value>) {
        let cell = self.cell(structure);
        self.at(structure.span);
        for (number, leaf) in structure.ty.element.leaves().iter().enumerate() {
            let access = self.operands(&cell, number);
            if leaf.extents.is_empty() {
                operands.push(self.builder.load(leaf.scalar.into(), &access));
            } else {
                let copy = self.builder.function.add_slot(
                    &format!("argument{}", leaf.suffix),
                    leaf.scalar,
                    leaf.count(),
                );
                self.copy_leaf(&[copy], &access, leaf);
                operands.push(copy);
            }
        }
    }
}

/// The callee's side.
impl Lowering<'_> {
    /// Binds the parameters, and returns the `bool` that says whether the caller ignores the result.
    pub(super) fn receive_parameters(&mut self, function: &Function<'_>) -> Value {
        for &index in &function.parameters {
            let variable = &self.program.variables[index];
            self.at(variable.span);
            match variable.ty.target() {
                Some(target) => self.receive_pointer(index, target),
                None => self.receive_value(index),
            }
        }
        if let Some(result) = function.result_variable {
            let leaves = leaves_of(self.program, result);
            let bases = leaves
                .iter()
                .map(|leaf| self.parameter(Type::POINTER, "result", &leaf.suffix))
                .collect();
            self.bind(result, bases, None);
        }
        if asks_if_ignored(function) {
            self.parameter(Type::BOOL, "result", ".ignored")
        } else {
            self.builder.boolean(false)
        }
    }

    fn parameter(&mut self, ty: Type, name: &str, suffix: &str) -> Value {
        let (function, name) = (&mut *self.builder.function, [name, suffix].concat());
        let parameter = function.add_parameter(
            function.entry(),
            ty,
            Some(&name[..]).filter(|name| !name.is_empty()),
        );
        function[parameter].location = self.builder.location;
        parameter
    }

    fn receive_value(&mut self, index: VariableIndex) {
        let variable = &self.program.variables[index];
        let mut bases = Bases::new();
        for leaf in variable.ty.element.leaves().iter() {
            if !leaf.extents.is_empty() {
                bases.push(self.parameter(Type::POINTER, variable.name, &leaf.suffix));
                continue;
            }
            let value = self.parameter(leaf.scalar.into(), variable.name, &leaf.suffix);
            if variable.is_accessed {
                let slot = self.add_slot(index, leaf);
                self.builder.store(value, &[slot]);
                bases.push(slot);
            }
        }
        self.bind(index, bases, None);
    }

    fn receive_pointer(&mut self, index: VariableIndex, target: &types::Type) {
        let variable = &self.program.variables[index];
        let name = variable.name;
        let bases = target
            .element
            .leaves()
            .iter()
            .map(|leaf| self.parameter(Type::POINTER, name, &leaf.suffix))
            .collect();
        let whole = match variable.storage {
            Storage::Reference => [0, 1].map(|end| self.index(end)),
            _ => [".low", ".high"].map(|end| self.parameter(Type::I64, name, end)),
        };
        let lock = self.program.lifetimes.keyed.contains_key(&index).then(|| {
            let address = self.parameter(Type::POINTER, name, ".lock");
            Lock { address, key: self.parameter(Type::I64, name, ".key"), epoch: self.epoch }
        });
        let inner = self.extents_of(target);
        self.at(variable.span);
        let view = View { lock, ..self.in_rows(bases, whole, inner) };
        if !view.inner.is_empty() {
            self.builder.function.rename(view.rows[0], &format!("{name}.first"));
            self.builder.function.rename(view.rows[1], &format!("{name}.end"));
        }
        if variable.is_assigned || lock.is_some() {
            let cell = self.cell_of(index);
            self.store_pointer(&cell, &view);
        } else {
            self.homes.insert(index, Home::Unchanging(view));
        }
    }
}
