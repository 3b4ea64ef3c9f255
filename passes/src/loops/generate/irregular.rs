//! Cells whose subscripts are not affine. In lanes, reading one is a *gather*.

use loupec_ir::{Flags, Opcode, Type, Value};

use super::Generator;
use super::statements::Emission;
use crate::loops::model::{ArrayCell, ArrayId, Subscript};

impl Generator<'_> {
    pub(super) fn read_computed(&mut self, cell: &ArrayCell, here: &mut Emission) -> Value {
        let (subscripts, element) =
            (self.subscripts(cell, here), self.nest.arrays[cell.array].element);
        self.arrays.flush(&mut self.builder, &self.enclosing, |other| other.array == cell.array);
        let Some(moving) = subscripts.iter().position(|&it| self.builder.type_of(it).is_vector())
        else {
            let access = self.arrays.access(&mut self.builder, cell.array, &subscripts);
            return self.builder.load(element.into(), &access);
        };
        // The subscripts that all lanes share choose a row, and the others count from its start.
        let mut shared = subscripts.clone();
        shared[moving..].fill(self.builder.long(0));
        let access = self.arrays.access(&mut self.builder, cell.array, &shared);
        let row = self.builder.instruction(Opcode::Element(element), Type::POINTER, &access);
        let mut indices = subscripts[moving];
        for (dimension, &subscript) in subscripts.iter().enumerate().skip(moving + 1) {
            let extent = access[2 * dimension + 1];
            for (opcode, operand) in [(Opcode::Multiply, extent), (Opcode::Add, subscript)] {
                indices =
                    self.builder.lanewise(opcode, Flags::default(), Type::I64, &[indices, operand]);
            }
        }
        let ty = self.builder.type_of(indices).with_scalar(element);
        self.builder.instruction(Opcode::Gather, ty, &[row, indices])
    }

    /// Lanes store one after the other.
    pub(super) fn write_computed(&mut self, cell: &ArrayCell, value: Value, here: &mut Emission) {
        let subscripts = self.subscripts(cell, here);
        self.forget_array(cell.array);
        let operands = [&[value], &subscripts[..]].concat();
        for lane in 0..operands.iter().map(|&it| self.builder.type_of(it).lanes).fold(1, u8::max) {
            let in_lane = |&operand: &Value| match self.builder.type_of(operand).is_vector() {
                true => self.builder.lane(operand, lane),
                false => operand,
            };
            let operands: Vec<_> = operands.iter().map(in_lane).collect();
            let access = self.arrays.access(&mut self.builder, cell.array, &operands[1..]);
            self.builder.store(operands[0], &access);
        }
    }

    pub(super) fn forget_array(&mut self, array: ArrayId) {
        self.arrays.forget(&mut self.builder, &self.enclosing, |other| other.array == array);
    }

    pub(super) fn subscripts(&mut self, cell: &ArrayCell, here: &mut Emission) -> Vec<Value> {
        let value = |subscript: &Subscript| match subscript {
            Subscript::Affine(form) => self.counter(&here.form(form), Type::I64),
            Subscript::Computed(index) => self.expression(*index, here),
        };
        cell.subscripts.iter().map(value).collect()
    }
}
