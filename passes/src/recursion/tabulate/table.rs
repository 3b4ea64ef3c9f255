//! The code that keeps a table of results.
//!
//! The table is a direct-mapped cache: an entry holds its whole key, and a collision only costs a
//! recomputation. Just a prefix is in use, so that a small call clears and touches little. When that
//! is half full it is cleared, and four times as much is used.

use loupec_ir::Opcode::*;
use loupec_ir::{Block, Builder, Edge, Function, Scalar, Terminator, Type, Value};

pub(super) const MOST_ENTRIES: u64 = 1 << 18;
const FIRST_ENTRIES: i64 = 4;
/// After this many misses in a row, and again at each doubling of them, the table takes a rest.
const PATIENCE: i64 = 64;
/// The calls that a rest lasts, for each of those misses. No key misses twice while it is in the
/// table, so rests multiply the number of calls by a constant at most.
const REST_PER_MISS: i64 = 32;
/// 2^64 divided by the golden ratio, which spreads keys well (Knuth, volume 3, section 6.4).
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The cells that come before the entries.
#[derive(Clone, Copy)]
enum State {
    /// The number of entries in use, less one.
    Mask,
    /// How many results have been stored since the last clearing.
    Count,
    /// The misses since the last hit, less the credit that the hit gave.
    Misses,
    /// How many more calls ignore the table.
    Rest,
}
const STATE_CELLS: i64 = 4;

/// Where the fields of an entry lie. All integers share one array, and floats one for each type, so
/// that a call passes few pointers and touches few cache lines.
pub(super) struct EntryLayout {
    /// The element of each array, and how many of them an entry takes.
    arrays: Vec<(Scalar, i64)>,
    /// The array and the position in it of whether the entry is filled, the result, and each key.
    fields: Vec<(usize, i64)>,
}
const IS_FILLED: usize = 0;
const RESULT: usize = 1;
const FIRST_KEY: usize = 2;

impl EntryLayout {
    pub(super) fn new(function: &Function, keys: &[usize]) -> Self {
        let mut layout = Self { arrays: Vec::new(), fields: Vec::new() };
        let keys = keys.iter().map(|&key| function.type_of(function.parameters()[key]));
        for ty in [Type::I64, function.result].into_iter().chain(keys) {
            let element = if ty.scalar.is_float() { ty.scalar } else { Scalar::I64 };
            let array = layout.arrays.iter().position(|it| it.0 == element).unwrap_or_else(|| {
                layout.arrays.push((element, 0));
                layout.arrays.len() - 1
            });
            layout.fields.push((array, layout.arrays[array].1));
            layout.arrays[array].1 += 1;
        }
        layout
    }

    /// The name, element and length of each array.
    pub(super) fn arrays(&self) -> impl Iterator<Item = (&'static str, Scalar, u64)> {
        self.arrays.iter().map(|&(element, width)| {
            let name = if element.is_float() { "table.floats" } else { "table.integers" };
            (name, element, STATE_CELLS as u64 + width as u64 * MOST_ENTRIES)
        })
    }

    /// The most memory that the table takes.
    pub(super) fn bytes(&self) -> u64 {
        self.arrays().map(|(_, element, count)| u64::from(element.bytes()) * count).sum()
    }
}

/// A table in the slots of its owner, or in the parameters of its user.
pub(super) struct MemoTable<'a> {
    pub(super) layout: &'a EntryLayout,
    pub(super) arrays: &'a [Value],
}

impl MemoTable<'_> {
    /// Builds the start of an empty table. It begins with a rest, which a small call never outlasts.
    pub(super) fn start(&self, builder: &mut Builder) {
        let [zero, entries, rest] =
            [0, FIRST_ENTRIES, PATIENCE].map(|number| builder.integer(Type::I64, number));
        self.clear(builder, entries, zero, rest);
    }

    /// Ends the builder's block with a search, which returns on a hit and goes to `compute` on a miss.
    /// While the table takes a rest, it goes to `plain` instead.
    pub(super) fn look_up(
        &self,
        builder: &mut Builder,
        keys: &[Value],
        [compute, plain]: [Block; 2],
    ) {
        let [rest, search, compare, hit, miss] =
            ["table.rest", "table.search", "table.compare", "table.hit", "table.miss"]
                .map(|stem| builder.function.add_block(stem));
        let (left, zero) = (self.get(builder, State::Rest), builder.integer(Type::I64, 0));
        let is_resting = builder.compare(NotEqual, left, zero);
        builder.branch(is_resting, Edge::new(rest, &[]), Edge::new(search, &[]));

        builder.block = rest;
        let left = builder.binary_with(Add, left, -1);
        self.set(builder, State::Rest, left);
        builder.jump(plain, &[]);

        builder.block = search;
        let entry = self.entry(builder, keys);
        let is_filled = self.read(builder, entry, IS_FILLED, Type::BOOL);
        builder.branch(is_filled, Edge::new(compare, &[]), Edge::new(miss, &[]));

        builder.block = compare;
        let mut is_hit = builder.boolean(true);
        for (field, &key) in (FIRST_KEY..).zip(keys) {
            let stored = self.read(builder, entry, field, builder.function.type_of(key));
            let is_same = is_same(builder, key, stored);
            is_hit = builder.binary(And, is_same, is_hit);
        }
        builder.branch(is_hit, Edge::new(hit, &[]), Edge::new(miss, &[]));

        // A table that hits may miss as often as it has entries before it is doubted again.
        builder.block = hit;
        let mask = self.get(builder, State::Mask);
        let credit = builder.binary(Subtract, zero, mask);
        self.set(builder, State::Misses, credit);
        let result = self.read(builder, entry, RESULT, builder.function.result);
        builder.terminate(Terminator::Return(Some(result)));

        builder.block = miss;
        self.count_miss(builder);
        builder.jump(compute, &[]);
    }

    fn count_miss(&self, builder: &mut Builder) {
        let [zero, patience] = [0, PATIENCE].map(|number| builder.integer(Type::I64, number));
        let before = self.get(builder, State::Misses);
        let misses = builder.binary_with(Add, before, 1);
        self.set(builder, State::Misses, misses);
        let shared_bits = builder.binary(And, misses, before);
        let is_power_of_two = builder.compare(Equal, shared_bits, zero);
        let is_many = builder.compare(SignedGreaterOrEqual, misses, patience);
        let gives_up = builder.binary(And, is_power_of_two, is_many);
        let length = builder.binary_with(Multiply, misses, REST_PER_MISS);
        let rest = builder.select(gives_up, length, zero);
        self.set(builder, State::Rest, rest);
    }

    /// Builds the storing of `result`, which grows the table first if need be.
    pub(super) fn record(&self, builder: &mut Builder, keys: &[Value], result: Value) {
        let [grow, store] =
            ["table.grow", "table.store"].map(|stem| builder.function.add_block(stem));
        let [one, last] = [1, MOST_ENTRIES as i64 - 1].map(|it| builder.integer(Type::I64, it));
        let (mask, count) = (self.get(builder, State::Mask), self.get(builder, State::Count));
        let count = builder.binary(Add, count, one);
        self.set(builder, State::Count, count);
        let twice = builder.binary(Add, count, count);
        let (is_crowded, has_room) =
            (builder.compare(SignedGreater, twice, mask), builder.compare(SignedLess, mask, last));
        let grows = builder.binary(And, is_crowded, has_room);
        builder.branch(grows, Edge::new(grow, &[]), Edge::new(store, &[]));

        builder.block = grow;
        let entries = builder.binary(Add, mask, one);
        let entries = builder.binary_with(Multiply, entries, 4);
        let [misses, rest] = [State::Misses, State::Rest].map(|state| self.get(builder, state));
        self.clear(builder, entries, misses, rest);
        builder.jump(store, &[]);

        builder.block = store;
        let entry = self.entry(builder, keys);
        for (field, &value) in [one, result].iter().chain(keys).enumerate() {
            let (cell, value) = (self.cell(builder, entry, field), as_stored(builder, value));
            builder.store(value, &cell);
        }
    }

    /// Builds the emptying of this many entries, which are then the ones in use.
    fn clear(&self, builder: &mut Builder, entries: Value, misses: Value, rest: Value) {
        let cells = builder.binary_with(Multiply, entries, self.layout.arrays[0].1);
        let cells = builder.binary_with(Add, cells, STATE_CELLS);
        builder.effect(Zero(Scalar::I64), &[self.arrays[0], cells]);
        let mask = builder.binary_with(Add, entries, -1);
        self.set(builder, State::Mask, mask);
        self.set(builder, State::Misses, misses);
        self.set(builder, State::Rest, rest);
    }

    fn get(&self, builder: &mut Builder, state: State) -> Value {
        let index = builder.integer(Type::I64, state as i64);
        builder.load(Type::I64, &[self.arrays[0], index])
    }

    fn set(&self, builder: &mut Builder, state: State, value: Value) {
        let index = builder.integer(Type::I64, state as i64);
        builder.store(value, &[self.arrays[0], index]);
    }

    fn entry(&self, builder: &mut Builder, keys: &[Value]) -> Value {
        let (hash, mask) = (hash(builder, keys), self.get(builder, State::Mask));
        builder.binary(And, hash, mask)
    }

    fn cell(&self, builder: &mut Builder, entry: Value, field: usize) -> [Value; 2] {
        let (array, position) = self.layout.fields[field];
        let start = builder.binary_with(Multiply, entry, self.layout.arrays[array].1);
        [self.arrays[array], builder.binary_with(Add, start, STATE_CELLS + position)]
    }

    fn read(&self, builder: &mut Builder, entry: Value, field: usize, ty: Type) -> Value {
        let cell = self.cell(builder, entry, field);
        if is_stored_as_it_is(ty) {
            return builder.load(ty, &cell);
        }
        let (stored, zero) = (builder.load(Type::I64, &cell), builder.integer(Type::I64, 0));
        match ty {
            Type::BOOL => builder.compare(NotEqual, stored, zero),
            _ => builder.instruction(Truncate, ty, &[stored]),
        }
    }
}

fn is_stored_as_it_is(ty: Type) -> bool {
    ty == Type::I64 || ty.scalar.is_float()
}

fn as_stored(builder: &mut Builder, value: Value) -> Value {
    match is_stored_as_it_is(builder.function.type_of(value)) {
        true => value,
        false => builder.instruction(ZeroExtend, Type::I64, &[value]),
    }
}

fn hash(builder: &mut Builder, keys: &[Value]) -> Value {
    let mut hash = builder.integer(Type::I64, 0);
    for &key in keys {
        let number = match builder.function.type_of(key) {
            Type::I64 => key,
            ty if ty.scalar.is_float() => {
                // Some bits of the fraction, since the step may be less than 1.
                let scale = builder.float(ty, 1024.0);
                let scaled = builder.binary(FloatMultiply, key, scale);
                builder.instruction(FloatToSigned, Type::I64, &[scaled])
            }
            _ => builder.instruction(ZeroExtend, Type::I64, &[key]),
        };
        let sum = builder.binary(Add, hash, number);
        hash = builder.binary_with(Multiply, sum, GOLDEN as i64);
    }
    builder.binary_with(UnsignedShiftRight, hash, (64 - MOST_ENTRIES.ilog2()).into())
}

/// Builds the test that no computation can tell two numbers apart.
fn is_same(builder: &mut Builder, x: Value, y: Value) -> Value {
    let ty = builder.function.type_of(x);
    if !ty.scalar.is_float() {
        return builder.compare(Equal, x, y);
    }
    // 0.0 equals -0.0, but their reciprocals differ.
    let one = builder.float(ty, 1.0);
    let [x_reciprocal, y_reciprocal] =
        [x, y].map(|divisor| builder.binary(FloatDivide, one, divisor));
    let (is_equal, has_same_sign) = (
        builder.compare(FloatEqual, x, y),
        builder.compare(FloatEqual, x_reciprocal, y_reciprocal),
    );
    builder.binary(And, is_equal, has_same_sign)
}
