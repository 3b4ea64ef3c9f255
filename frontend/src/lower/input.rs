//! `scanf`, and SysY's functions that read and print arrays.

use loupec_ir::{Flags, Opcode, Type, Value};

use super::{Lowering, edge};
use crate::span::Span;
use crate::typed::{Address, Expression, Place, ScanTarget};
use crate::types::Primitive;

impl Lowering<'_> {
    /// `scanf` reads into slots of its own, so that the program's variables need not live in memory.
    pub(super) fn scan(&mut self, format: &[u8], targets: &[ScanTarget], span: Span) -> Value {
        // A target may lie just past the end for as long as nothing is stored in it.
        let indices: Vec<_> = targets
            .iter()
            .map(|target| self.indices(&target.place, |_| Opcode::CheckAddress))
            .collect();
        // No position is negative, so a `%n` that was not reached still has its -1.
        let unread: Vec<_> = targets
            .iter()
            .map(|target| {
                let ty = self.program.variables[target.place.variable].element;
                if target.is_position { self.builder.integer(ty.ir(), -1) } else { self.zero(ty) }
            })
            .collect();
        self.at(span);
        let (converted, items) = self.read_items(format, &unread);
        let mut counted = 0;
        for (number, target) in targets.iter().enumerate() {
            let was_read = if target.is_position {
                self.builder.compare(Opcode::NotEqual, items[number], unread[number])
            } else {
                counted += 1;
                let needed = self.builder.integer(Type::I32, counted);
                self.builder.compare(Opcode::SignedGreaterOrEqual, converted, needed)
            };
            let [store, next] = self.new_blocks(["scan.store", "scan.next"]);
            self.builder.branch(was_read, edge(store), edge(next));
            self.builder.block = store;
            self.store_item(items[number], &target.place, &indices[number]);
            self.at(span);
            self.jump_then(next, next);
        }
        converted
    }

    fn store_item(&mut self, item: Value, place: &Place, indices: &[Value]) {
        for (dimension, &index) in indices.iter().enumerate() {
            self.check_subscript(Opcode::CheckBounds, place, dimension, index);
        }
        let access = self.operands(place, indices);
        self.builder.store(item, &access);
    }

    /// The result of a `scanf`, and each item, which has its value in `unread` if it was not read.
    fn read_items(&mut self, format: &[u8], unread: &[Value]) -> (Value, Vec<Value>) {
        let mut operands = vec![self.text(format)];
        operands.extend(unread.iter().map(|&value| self.temporary("input", value)));
        let converted = self.builder.instruction(Opcode::Scan, Type::I32, &operands);
        let items = unread.iter().zip(&operands[1..]).map(|(&value, &slot)| {
            self.builder.load(self.builder.function.type_of(value), &[slot])
        });
        (converted, items.collect())
    }

    pub(super) fn get(&mut self, ty: Primitive) -> Value {
        let zero = self.zero(ty);
        self.read_items(if ty.is_float() { b"%a" } else { b"%d" }, &[zero]).1[0]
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
