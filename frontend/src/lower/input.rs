//! `printf`, `scanf` and their kin, and SysY's functions that read and print arrays.

use loupec_ir::{Opcode, Type, Value};

use super::Lowering;
use super::places::{Cell, Leniency, RangeCheck};
use crate::span::Span;
use crate::typed::{Expression, Formatted, Place, Pointer};
use crate::types::Primitive;

/// A number that `scanf` is to read. It reads into a slot of its own, so that the program's variable
/// need not live in memory.
struct Item<'p> {
    place: &'p Place,
    cell: Cell,
    /// The target may lie just past the end for as long as nothing is stored in it.
    checks: Vec<RangeCheck>,
    /// Which operand the slot is.
    operand: usize,
    /// How many items must have been read for this to be one. There is no telling for a `%n`.
    rank: Option<i64>,
}

impl Lowering<'_> {
    pub(super) fn formatted(&mut self, opcode: Opcode, written: &[Formatted], span: Span) -> Value {
        let (mut operands, mut items, mut locks, mut counted) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for operand in written {
            match operand {
                Formatted::Value(value) => operands.push(self.value(value)),
                Formatted::String { pointer, is_item } => {
                    let view = self.pointer(pointer);
                    let (bases, [_, room]) = self.rebased(&view, pointer);
                    operands.extend([bases[0], room]);
                    locks.push(view.lock);
                    counted += i64::from(*is_item);
                }
                Formatted::Target { place, is_position } => {
                    let mut checks = Vec::new();
                    let cell = self.locate(place, Leniency::Deferred(&mut checks));
                    counted += i64::from(!is_position);
                    let rank = (!is_position).then_some(counted);
                    items.push(Item { place, cell, checks, operand: operands.len(), rank });
                    // No position is negative, so a `%n` that was not reached still has its -1.
                    operands.push(
                        self.builder.integer(number_in(place).ir(), -i64::from(*is_position)),
                    );
                }
            }
        }
        self.at(span);
        locks.into_iter().for_each(|lock| self.require_alive(lock));
        let unread = operands.clone();
        items.iter().for_each(|item| operands[item.operand] = self.temporary(unread[item.operand]));
        let result = self.builder.instruction(opcode, Type::I32, &operands);
        let read = items
            .iter()
            .map(|item| self.builder.load(number_in(item.place).ir(), &[operands[item.operand]]));
        for (item, value) in items.iter().zip(Vec::from_iter(read)) {
            let was_read = match item.rank {
                None => self.builder.compare(Opcode::NotEqual, value, unread[item.operand]),
                Some(rank) => {
                    let needed = self.builder.integer(Type::I32, rank);
                    self.builder.compare(Opcode::SignedGreaterOrEqual, result, needed)
                }
            };
            self.when(was_read, ["scan.store", "scan.next"], |lowering| {
                item.checks
                    .iter()
                    .for_each(|check| lowering.check_range(Opcode::CheckBounds, check));
                lowering.store(&item.cell, value, item.place.ty.is_volatile);
                lowering.at(span);
            });
        }
        result
    }

    /// A new slot that holds `value`.
    fn temporary(&mut self, value: Value) -> Value {
        let scalar = self.builder.function.type_of(value).scalar;
        let slot = self.builder.function.add_slot("input", scalar, 1);
        self.builder.store(value, &[slot]);
        slot
    }

    pub(super) fn get(&mut self, ty: Primitive) -> Value {
        let (format, zero) =
            (self.text(if ty.is_float() { b"%a" } else { b"%d" }), self.zero(ty.scalar()));
        let slot = self.temporary(zero);
        self.builder.instruction(Opcode::Scan, Type::I32, &[format, slot]);
        self.builder.load(ty.ir(), &[slot])
    }

    pub(super) fn get_array(&mut self, array: &Pointer, span: Span) -> Value {
        let elements = self.elements(array);
        self.at(span);
        let length = self.get(Primitive::Int);
        self.for_each_element((array, span), elements, length, |lowering, ty, access| {
            let item = lowering.get(ty);
            lowering.builder.store(item, &access);
        });
        length
    }

    pub(super) fn put_array(&mut self, length: &Expression, array: &Pointer, span: Span) {
        let (length, elements) = (self.value(length), self.elements(array));
        self.at(span);
        self.print(b"%d:", &[length]);
        self.for_each_element((array, span), elements, length, |lowering, ty, access| {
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

    /// The address that a pointer to numbers stands for, and its array's range from there.
    fn elements(&mut self, array: &Pointer) -> (Value, [Value; 2]) {
        let view = self.pointer(array);
        let (bases, whole) = self.rebased(&view, array);
        (bases[0], whole)
    }

    /// Emits a loop over the first `length` elements. `body` gets each one's type and checked access.
    fn for_each_element(
        &mut self,
        (array, span): (&Pointer, Span),
        (base, whole): (Value, [Value; 2]),
        length: Value,
        body: impl FnOnce(&mut Self, Primitive, [Value; 2]),
    ) {
        let length = self.convert(length, Primitive::Int, Primitive::Long);
        self.count_up_to(length, |lowering, index| {
            let name = lowering.program.name_of_pointer(array);
            lowering.check_index(Opcode::CheckBounds, index, whole, (name, span));
            body(lowering, array.target.primitive().expect("it has numbers"), [base, index]);
        });
    }
}

fn number_in(place: &Place) -> Primitive {
    place.ty.primitive().expect("the checker has matched it to its conversion")
}
