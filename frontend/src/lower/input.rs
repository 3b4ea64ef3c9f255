//! `scanf`, and SysY's functions that read and print arrays.

use loupec_ir::{Flags, Opcode, Type, Value};

use super::{Lowering, edge};
use crate::span::Span;
use crate::typed::{Address, Expression, Place};
use crate::types::Primitive;

impl Lowering<'_> {
    /// `scanf` reads into slots of its own, so that the program's variables need not live in memory.
    pub(super) fn scan(&mut self, format: &[u8], places: &[Place], span: Span) -> Value {
        let accesses: Vec<_> = places.iter().map(|place| self.access(place)).collect();
        let types: Vec<_> =
            places.iter().map(|place| self.program.variables[place.variable].element).collect();
        self.at(span);
        let (converted, items) = self.read_items(format, &types);
        for (position, (access, item)) in (0..).zip(accesses.iter().zip(items)) {
            // A target keeps its value unless the input got as far as its conversion.
            let position = self.builder.integer(Type::I32, position);
            let was_read = self.builder.compare(Opcode::SignedGreater, converted, position);
            let old = self.builder.load(self.builder.function.type_of(item), access);
            let new = self.builder.select(was_read, item, old);
            self.builder.store(new, access);
        }
        converted
    }

    /// The result of a `scanf`, and each item, which is zero if it was not read.
    fn read_items(&mut self, format: &[u8], types: &[Primitive]) -> (Value, Vec<Value>) {
        let mut operands = vec![self.text(format)];
        for &ty in types {
            let zero = self.zero(ty);
            operands.push(self.temporary("input", zero));
        }
        let converted = self.builder.instruction(Opcode::Scan, Type::I32, &operands);
        (
            converted,
            types
                .iter()
                .zip(&operands[1..])
                .map(|(ty, &slot)| self.builder.load(ty.ir(), &[slot]))
                .collect(),
        )
    }

    pub(super) fn get(&mut self, ty: Primitive) -> Value {
        self.read_items(if ty.is_float() { b"%a" } else { b"%d" }, &[ty]).1[0]
    }

    pub(super) fn get_array(&mut self, array: &Address, span: Span) -> Value {
        let passed = self.array_argument(array);
        self.at(span);
        let length = self.get(Primitive::Int);
        self.for_each_element(array, passed, length, |lowering, ty, access| {
            let item = lowering.get(ty);
            lowering.builder.store(item, &access);
        });
        length
    }

    pub(super) fn put_array(&mut self, length: &Expression, array: &Address, span: Span) {
        let (length, passed) = (self.value(length), self.array_argument(array));
        self.at(span);
        self.print(b"%d:", &[length]);
        self.for_each_element(array, passed, length, |lowering, ty, access| {
            let (format, printed) =
                if ty.is_float() { (b" %a", Primitive::Double) } else { (b" %d", ty) };
            let element = lowering.builder.load(ty.ir(), &access);
            let element = lowering.convert(element, ty, printed);
            lowering.print(format, &[element]);
        });
        self.print(b"\n", &[]);
    }

    fn print(&mut self, format: &[u8], values: &[Value]) {
        let format = self.text(format);
        self.builder.instruction(Opcode::Print, Type::I32, &[&[format], values].concat());
    }

    /// Emits a loop over the first `length` elements. `body` gets each one's type and checked access.
    fn for_each_element(
        &mut self,
        array: &Address,
        [pointer, low, high]: [Value; 3],
        length: Value,
        body: impl FnOnce(&mut Self, Primitive, [Value; 2]),
    ) {
        let [head, inside, after] = self.new_blocks(["each.head", "each.body", "each.exit"]);
        let (zero, length) = (self.index(0), self.convert(length, Primitive::Int, Primitive::Long));
        self.builder.jump(head, &[zero]);
        self.builder.block = head;
        self.builder.function[head].location = self.builder.location;
        let index = self.builder.function.add_parameter(head, Type::I64, Some("index"));
        let goes_on = self.builder.compare(Opcode::SignedLess, index, length);
        self.builder.branch(goes_on, edge(inside), edge(after));
        self.builder.block = inside;
        self.check_range(
            Opcode::CheckBounds,
            Flags::default(),
            index,
            [low, high],
            array.place.variable,
        );
        body(self, self.program.variables[array.place.variable].element, [pointer, index]);
        let next = self.builder.binary_with(Opcode::Add, index, 1);
        self.builder.jump(head, &[next]);
        self.builder.block = after;
    }
}
