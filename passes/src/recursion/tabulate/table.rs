//! The code that keeps a table of results.
//!
//! The function becomes a stub that owns the table and calls a worker, which has the old body
//! between a look-up and a store. The table is a direct-mapped cache: an entry holds its whole key,
//! and a collision only costs a recomputation. Just a prefix is in use, so that a small call clears
//! and touches little. When that is half full it is cleared, and four times as much is used.

use loupec_ir::Opcode::*;
use loupec_ir::{Builder, Edge, Function, FunctionId, Module, Scalar, Terminator, Type, Value};

use crate::edit::{FreshNames, emptied, rewrite};

pub(super) const MOST_ENTRIES: u64 = 1 << 18;
const FIRST_ENTRIES: i64 = 16;
/// 2^64 divided by the golden ratio, which spreads keys well (Knuth, volume 3, section 6.4).
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The arrays of a table, as the stub's slots or as the worker's parameters.
struct MemoTable<'a> {
    /// The number of entries in use less one, then the number that have been stored.
    state: Value,
    is_filled: Value,
    results: Value,
    keys: &'a [Value],
}

impl<'a> MemoTable<'a> {
    fn new(arrays: &'a [Value]) -> Self {
        Self { state: arrays[0], is_filled: arrays[1], results: arrays[2], keys: &arrays[3..] }
    }

    /// The name, element and length of each array.
    fn layout(function: &Function, keys: &[usize]) -> Vec<(&'static str, Scalar, u64)> {
        let keys = keys.iter().map(|&key| {
            ("table.keys", function.type_of(function.parameters()[key]).scalar, MOST_ENTRIES)
        });
        let results = ("table.results", function.result.scalar, MOST_ENTRIES);
        [("table.state", Scalar::I64, 2), ("table.filled", Scalar::Bool, MOST_ENTRIES), results]
            .into_iter()
            .chain(keys)
            .collect()
    }

    /// Builds the start of a table with this many entries.
    fn clear(&self, builder: &mut Builder, entries: Value) {
        builder.effect(Zero(Scalar::Bool), &[self.is_filled, entries]);
        let (mask, zero, one) = (
            builder.binary_with(Add, entries, -1),
            builder.integer(Type::I64, 0),
            builder.integer(Type::I64, 1),
        );
        builder.store(mask, &[self.state, zero]);
        builder.store(zero, &[self.state, one]);
    }

    fn mask(&self, builder: &mut Builder) -> Value {
        let zero = builder.integer(Type::I64, 0);
        builder.load(Type::I64, &[self.state, zero])
    }

    /// Ends the builder's block with a search, which returns on a hit and takes `miss` otherwise.
    fn look_up(&self, builder: &mut Builder, hash: Value, keys: &[Value], miss: Edge) {
        let [compare, hit] =
            ["table.compare", "table.hit"].map(|stem| builder.function.add_block(stem));
        let mask = self.mask(builder);
        let entry = builder.binary(And, hash, mask);
        let is_filled = builder.load(Type::BOOL, &[self.is_filled, entry]);
        builder.branch(is_filled, Edge::new(compare, &[]), miss.clone());

        builder.block = compare;
        let mut is_hit = builder.boolean(true);
        for (&key, &array) in keys.iter().zip(self.keys) {
            let stored = builder.load(builder.function.type_of(key), &[array, entry]);
            let is_same = is_same(builder, key, stored);
            is_hit = builder.binary(And, is_same, is_hit);
        }
        builder.branch(is_hit, Edge::new(hit, &[]), miss);

        builder.block = hit;
        let result = builder.load(builder.function.result, &[self.results, entry]);
        builder.terminate(Terminator::Return(Some(result)));
    }

    /// Ends the builder's block by storing `result`, growing first if need be, and returning it.
    fn record(&self, builder: &mut Builder, hash: Value, keys: &[Value], result: Value) {
        let [grow, store] =
            ["table.grow", "table.store"].map(|stem| builder.function.add_block(stem));
        let (mask, one) = (self.mask(builder), builder.integer(Type::I64, 1));
        let count = builder.load(Type::I64, &[self.state, one]);
        let count = builder.binary(Add, count, one);
        builder.store(count, &[self.state, one]);
        let (twice, last) = (
            builder.binary(Add, count, count),
            builder.integer(Type::I64, MOST_ENTRIES as i64 - 1),
        );
        let (is_crowded, has_room) =
            (builder.compare(SignedGreater, twice, mask), builder.compare(SignedLess, mask, last));
        let grows = builder.binary(And, is_crowded, has_room);
        builder.branch(grows, Edge::new(grow, &[]), Edge::new(store, &[]));

        builder.block = grow;
        let entries = builder.binary(Add, mask, one);
        let entries = builder.binary_with(Multiply, entries, 4);
        self.clear(builder, entries);
        builder.jump(store, &[]);

        builder.block = store;
        let (mask, filled) = (self.mask(builder), builder.boolean(true));
        let entry = builder.binary(And, hash, mask);
        let fields = keys.iter().copied().zip(self.keys.iter().copied());
        for (value, array) in fields.chain([(result, self.results), (filled, self.is_filled)]) {
            builder.store(value, &[array, entry]);
        }
        builder.terminate(Terminator::Return(Some(result)));
    }
}

/// The most memory that the table takes.
pub(super) fn bytes(function: &Function, keys: &[usize]) -> u64 {
    MemoTable::layout(function, keys)
        .iter()
        .map(|&(_, element, count)| u64::from(element.bytes()) * count)
        .sum()
}

/// Splits a function into a stub and a worker. `keys` are the positions of the varying parameters.
pub(super) fn install(module: &mut Module, id: FunctionId, keys: &[usize], names: &mut FreshNames) {
    let (original, worker_id) = (&module.functions[id], module.functions.next_key());
    let layout = MemoTable::layout(original, keys);

    let mut worker = original.clone();
    names.derive(&mut worker, original, "tabulated");
    let keys: Vec<_> = keys.iter().map(|&key| worker.parameters()[key]).collect();
    let entry = worker.entry();
    let arrays: Vec<_> = layout
        .iter()
        .map(|&(stem, ..)| worker.add_parameter(entry, Type::POINTER, Some(stem)))
        .collect();
    rewrite(&mut worker, |builder, value| {
        let is_own = builder.function.opcode(value) == Some(Call(id));
        let operands = is_own.then(|| [builder.function.operands(value), &arrays].concat());
        operands
            .map(|operands| {
                builder.instruction(Call(worker_id), builder.function.result, &operands)
            })
            .into()
    });
    wrap_body(&mut worker, &MemoTable::new(&arrays), &keys);

    let mut stub = emptied(original);
    let arrays: Vec<_> =
        layout.iter().map(|&(stem, element, count)| stub.add_slot(stem, element, count)).collect();
    // Clearing all of the entries would cost a small call more than the table saves it.
    arrays.iter().for_each(|&array| stub[array].is_uncleared = true);
    let operands = [stub.parameters(), &arrays].concat();
    let mut builder = Builder { block: stub.entry(), location: stub.location, function: &mut stub };
    let entries = builder.integer(Type::I64, FIRST_ENTRIES);
    MemoTable::new(&arrays).clear(&mut builder, entries);
    let result = builder.instruction(Call(worker_id), worker.result, &operands);
    builder.terminate(Terminator::Return(Some(result)));

    module.functions[id] = stub;
    module.functions.push(worker);
}

/// Puts a look-up before the function's body, and a store after it.
fn wrap_body(function: &mut Function, table: &MemoTable, keys: &[Value]) {
    let entry = function.entry();
    let [body, done] = ["table.miss", "table.record"].map(|stem| function.add_block(stem));
    function[body].instructions = std::mem::take(&mut function[entry].instructions);
    function[body].terminator = std::mem::take(&mut function[entry].terminator);
    for block in function.layout.clone() {
        if let Terminator::Return(Some(result)) = function[block].terminator {
            function[block].terminator = Terminator::Jump(Edge::new(done, &[result]));
        }
    }
    let result = function.add_parameter(done, function.result, Some("result"));
    let mut builder = Builder { location: function.location, function, block: entry };
    let hash = hash(&mut builder, keys);
    table.look_up(&mut builder, hash, keys, Edge::new(body, &[]));
    builder.block = done;
    table.record(&mut builder, hash, keys, result);
    function.normalize();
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
