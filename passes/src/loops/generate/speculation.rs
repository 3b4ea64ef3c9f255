//! Vector loops that [speculate](crate::loops::tune::vectorize), and the tests that make them give up.
//!
//! ```c
//! for (long i = first; i <= last;) {
//!     while (i + 7 <= last && no lane of the strip at i objects) { run the strip; i += 8; }
//!     run a stretch of iterations one by one;
//! }
//! ```
//!
//! So one scalar loop serves for the strips that are given up and for the iterations that are left
//! over. Its stretch is one strip, and doubles each time that the lanes get nowhere: on data for which
//! the guess is bad, they are soon hardly asked.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Edge, Flags, Scalar, Type, Value};

use super::enclosing::Strip;
use super::roles::register_of;
use super::statements::Emission;
use super::{Generator, Register};
use crate::loops::model::{ExpressionId, Place, Role, Subscript, VariableId};
use crate::loops::scan::{Code, For, Instance};

impl<'a> Generator<'a> {
    pub(super) fn speculating(
        &mut self,
        level: &'a For,
        [first, last]: [Value; 2],
        cells: &[Register],
    ) {
        let (width, mut changed) = (level.kind.width(), self.changed(level, cells));
        self.registers.insert(Register::Stretch, self.builder.long(width / 2));
        changed.push(Register::Stretch);
        self.cycle(level.counter, first, &changed, |this, start| {
            let stop = this.as_far_as_lanes_go(level, [start, last], cells);
            let builder = &mut this.builder;
            let (is_stuck, one_strip) = (builder.compare(Equal, stop, start), builder.long(width));
            let doubled = builder.binary_with(Multiply, this.registers[&Register::Stretch], 2);
            let stretch = builder.select(is_stuck, doubled, one_strip);
            this.registers.insert(Register::Stretch, stretch);
            let next = builder.binary(Add, stop, stretch);
            let end = builder.offset(next, -1);
            let ends = [stop, builder.binary(SignedMinimum, end, last)];
            this.when_ordered(ends, |this| this.one_by_one(level, ends, cells));
            (next, this.builder.compare(SignedLessOrEqual, next, last))
        });
        self.registers.remove(&Register::Stretch);
        self.settle();
    }

    /// Runs whole strips until one is given up, and returns the first iteration that has not run.
    pub(super) fn as_far_as_lanes_go(
        &mut self,
        level: &'a For,
        [first, last]: [Value; 2],
        cells: &[Register],
    ) -> Value {
        let strip = Strip { level, width: level.kind.width() };
        let starts = [first, self.builder.offset(last, 1 - strip.width)];
        let strips = |this: &mut Self, changed: &[Register]| {
            let name = &this.ast.counters[level.counter].name;
            let stop = this.builder.function.add_block(&format!("{name}.stop"));
            let next = this.repeat(level.counter, starts, strip.width, changed, |this| {
                // Registers go back to what they were, and no store has been made yet.
                let start = this.builder.form(&level.counter.into());
                this.escape = Some(this.edge_to(stop, start, changed));
                this.make_room(strip);
                this.sequence(&level.body);
            });
            let done = this.edge_to(stop, next, changed);
            this.builder.jump(stop, &done.arguments);
            this.builder.block = stop;
            [Register::Progress].iter().chain(changed).for_each(|it| this.merge(stop, it.clone()));
        };
        self.registers.insert(Register::Progress, first);
        self.when_ordered(starts, |this| this.in_strip(strip, cells, strips));
        self.settle();
        self.registers.remove(&Register::Progress).expect("it was just set")
    }

    /// Gives up the strip if `doubt` holds in any lane. The stores that are waiting go on waiting.
    fn give_up_if(&mut self, doubt: Value) {
        let (doubt, escape) =
            (self.builder.any(doubt), self.escape.clone().expect("it is in a strip"));
        let onward = self.builder.function.add_block("lanes.agree");
        self.builder.branch(doubt, escape, Edge::new(onward, &[]));
        self.builder.block = onward;
    }

    /// Tests that no lane `changes` a variable, unless the statement before has tested just that.
    pub(super) fn test_guess(&mut self, level: &For, run: &Instance, changes: ExpressionId) {
        let before =
            Code::instances(&level.body).take_while(|it| it.statement != run.statement).last();
        if before.and_then(|it| level.roles.get(&it.statement)) != Some(&Role::Rare(changes)) {
            let doubt = self.expression(changes, &mut Emission::new(&run.iterations, &[]));
            self.give_up_if(doubt);
        }
    }

    /// What a subscript or a divisor is checked for must hold in every lane, whatever the condition.
    pub(super) fn test_check(&mut self, run: &Instance) {
        let (statement, here) =
            (&self.nest.statements[run.statement], &mut Emission::new(&run.iterations, &[]));
        let (opcode, operands) =
            self.nest.expressions[statement.value].operation().expect("it is a check");
        let tested = self.expression(operands[0], here);
        let doubt = match opcode {
            CheckBounds | CheckAddress => {
                let bounds = [operands[1], operands[2]].map(|end| self.expression(end, here));
                self.lies_outside(tested, bounds)
            }
            CheckDivisor => {
                let zero = self.builder.zero(self.builder.type_of(tested));
                self.builder.compare(Equal, tested, zero)
            }
            _ => {
                let fails = match statement.leaves {
                    true => self.expression(operands[1], here),
                    false => self.builder.unary(Not, tested),
                };
                let is_reached = statement.condition.map(|it| self.expression(it, here));
                is_reached.map_or(fails, |it| self.test(And, it, fails))
            }
        };
        self.give_up_if(doubt);
    }

    /// Whether `index` may lie outside `low..high`. Narrow subscripts are compared in lanes of 32 bits.
    fn lies_outside(&mut self, mut index: Value, [low, high]: [Value; 2]) -> Value {
        let builder = &mut self.builder;
        let below = builder.binary_with(Subtract, low, 1);
        let (mut ends, ty) = ([below, high], builder.type_of(index).with_scalar(Scalar::I32));
        if let Some((extension @ (SignExtend | ZeroExtend), &[narrow])) =
            builder.function.operation(index)
            && let bits = builder.type_of(narrow).scalar.bits()
            && (bits < 32 || extension == SignExtend)
            && ty.is_vector()
        {
            index = if bits < 32 { builder.instruction(extension, ty, &[narrow]) } else { narrow };
            ends = ends.map(|end| {
                let end = builder.binary_with(SignedMaximum, end, i32::MIN.into());
                let end = builder.binary_with(SignedMinimum, end, i32::MAX.into());
                builder.lanewise(Truncate, Flags::default(), Type::I32, &[end])
            });
        }
        let (is_above, is_below) =
            (self.test(SignedGreater, index, ends[0]), self.test(SignedLess, index, ends[1]));
        let is_inside = self.test(And, is_above, is_below);
        self.builder.unary(Not, is_inside)
    }

    /// An operation whose result is a `bool`, with as many lanes as either operand.
    fn test(&mut self, opcode: Opcode, x: Value, y: Value) -> Value {
        self.builder.lanewise(opcode, Flags::default(), Type::BOOL, &[x, y])
    }

    /// Tests that each filter could store all lanes of the strip.
    fn make_room(&mut self, strip: Strip<'a>) {
        for (run, role) in strip.level.cast() {
            match role {
                Role::MakesRoom(cursor) => {
                    self.test_check(run);
                    self.with_cursor_ahead(cursor, strip.width - 1, |this| this.test_check(run));
                }
                Role::Packs(cursor) => self.test_cells(strip, run, cursor),
                _ => {}
            }
        }
    }

    /// Tests that a filter's subscript does not wrap, and is not ahead of any that reads its array.
    fn test_cells(&mut self, strip: Strip<'a>, run: &Instance, cursor: VariableId) {
        let (nest, target) = (self.nest, &self.nest.statements[run.statement].target);
        let column =
            target.subscripts().last().and_then(Subscript::computed).expect("it has a cursor");
        let index =
            |this: &mut Self| this.expression(column, &mut Emission::new(&run.iterations, &[]));
        let (first, last) = (index(self), self.with_cursor_ahead(cursor, strip.width - 1, index));
        let expected = self.builder.offset(first, strip.width - 1);
        let wraps = self.builder.compare(NotEqual, last, expected);
        self.give_up_if(wraps);
        for reader in Code::instances(&strip.level.body) {
            let reads = nest.reads(reader.statement).filter(|read| read.shares_storage(target));
            for column in reads.filter_map(|read: &Place| read.subscripts().last()?.affine()) {
                let read = self.builder.form(&Emission::new(&reader.iterations, &[]).form(column));
                let overtakes = self.builder.compare(SignedGreater, first, read);
                self.give_up_if(overtakes);
            }
        }
    }

    fn with_cursor_ahead<T>(
        &mut self,
        cursor: VariableId,
        steps: i64,
        emit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let now = self.registers[&register_of(cursor)];
        self.registers.insert(register_of(cursor), self.builder.binary_with(Add, now, steps));
        let result = emit(self);
        self.registers.insert(register_of(cursor), now);
        result
    }
}
