//! Every `double` becomes a pair of floats. See `emulate-double.md`.
//!
//! A pair travels as an `f32x2`, so parameters and results keep their places. In memory it is two
//! neighbouring floats: each array gains an innermost dimension of extent 2.

pub(super) mod pair;

use loupec_ir::Opcode::{self, *};
use loupec_ir::{
    Builder, Definition, Function, Global, Module, Operands, Scalar, Shape, Texts, Type, Value,
};

use self::pair::{Pair, Pairs, split_constant};
use crate::edit::{Outcome, rewrite};
use crate::{Action, Context, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "emulate-double",
    summary: "Computes every double as a pair of floats (--emulate-double)",
    explanation: include_str!("emulate-double.md"),
    level: None,
    action: Action::Transform(run),
};

const PAIR: Type = Type { scalar: Scalar::F32, lanes: 2 };

fn run(module: &mut Module, context: &mut Context) -> bool {
    let has =
        |function: &Function, is_wanted: fn(Type) -> bool| mentioned_types(function).any(is_wanted);
    if let Some(function) =
        module.functions.values().find(|function| has(function, Type::is_vector))
    {
        context.remarks.missed(function, function.location, || {
            "no double is emulated: the program has vectors already".into()
        });
        return false;
    }
    let mut changed = false;
    for global in module.globals.values_mut().filter(|global| global.element == Scalar::F64) {
        split_global(global);
        changed = true;
    }
    for function in module.functions.values_mut() {
        if has(function, |ty| ty == Type::F64) {
            context.remarks.applied(function, function.location, || {
                "each double is now a pair of floats".into()
            });
        }
        changed |= retype(function);
        changed |= rewrite(function, |builder, value| match builder.function.opcode(value) {
            Some(opcode @ (Scan | ScanFrom)) => Pairs(builder).scan(opcode, value, &module.texts),
            _ => Pairs(builder).instruction(value),
        });
        for block in function.layout.clone() {
            let mut terminator = std::mem::take(&mut function[block].terminator);
            let mut builder = Builder::new(function, block);
            terminator.map_uses(|value| {
                let packed = Pairs(&mut builder).as_operand(value);
                changed |= packed != value;
                packed
            });
            builder.terminate(terminator);
        }
    }
    changed
}

fn mentioned_types(function: &Function) -> impl Iterator<Item = Type> + '_ {
    let blocks = function.layout.iter().map(|&block| &function[block]);
    let in_blocks =
        blocks.flat_map(|block| block.parameters.iter().copied().chain(block.terminator.uses()));
    let operands = function.instructions().flat_map(|value| function.operands(value)).copied();
    in_blocks.chain(function.instructions()).chain(operands).map(|value| function.type_of(value))
}

fn split_global(global: &mut Global) {
    global.element = Scalar::F32;
    global.extents.push(2);
    let split = |&(position, bits): &(u64, u64)| {
        (2 * position..)
            .zip(split_constant(f64::from_bits(bits)).map(|half| u64::from(half.to_bits())))
    };
    global.initial = global.initial.iter().flat_map(split).filter(|&(_, bits)| bits != 0).collect();
}

/// Changes the types of the slots, the parameters and the result.
fn retype(function: &mut Function) -> bool {
    let mut changed = false;
    let mut retype = |ty: &mut Type| {
        if *ty == Type::F64 {
            (*ty, changed) = (PAIR, true);
        }
    };
    retype(&mut function.result);
    for block in function.layout.clone() {
        function[block]
            .parameters
            .clone()
            .into_iter()
            .for_each(|parameter| retype(&mut function[parameter].ty));
    }
    for slot in function.slots.clone() {
        if let Definition::Slot { element: element @ Scalar::F64, count } =
            &mut function[slot].definition
        {
            (*element, *count, changed) = (Scalar::F32, 2 * *count, true);
        }
    }
    changed
}

impl Pairs<'_, '_> {
    fn instruction(&mut self, value: Value) -> Outcome {
        let function = &*self.0.function;
        let Some((opcode, operands)) = function.operation(value) else { return Outcome::Keep };
        let (ty, operands) = (function.type_of(value), Operands::from_slice(operands));
        let takes_pairs = operands.iter().any(|&operand| self.is_pair(operand));
        Outcome::Replace(match (opcode, &operands[..]) {
            (Element(Scalar::F64), access) => {
                let first = self.half(access, 0);
                self.0.instruction(Element(Scalar::F32), ty, &first)
            }
            (Zero(Scalar::F64), &[pointer, count]) => {
                let count = self.doubled(count);
                self.0.effect(Zero(Scalar::F32), &[pointer, count])
            }
            (Allocate(Scalar::F64), &[count]) => {
                let count = self.doubled(count);
                self.0.instruction(Allocate(Scalar::F32), ty, &[count])
            }
            (Malloc(Scalar::F64), &[count, lock]) => {
                let count = self.doubled(count);
                self.0.instruction(Malloc(Scalar::F32), ty, &[count, lock])
            }
            _ if ty != Type::F64 && !takes_pairs => return Outcome::Keep,
            (Store, [stored, access @ ..]) => {
                let stored = self.unpack(*stored);
                self.store(stored, access);
                return Outcome::Delete;
            }
            (Call(_) | Parallel(_), _) => {
                let operands: Operands =
                    operands.iter().map(|&operand| self.as_operand(operand)).collect();
                self.0.instruction(opcode, if ty == Type::F64 { PAIR } else { ty }, &operands)
            }
            (Print | PrintTo | PrintInto, _) => self.call_library(opcode, ty, &operands),
            _ if ty == Type::F64 => {
                let pair = self.compute(opcode, &operands);
                self.pack(pair)
            }
            (_, &[x, y]) if opcode.shape() == Shape::Compare => {
                let (x, y) = (self.unpack(x), self.unpack(y));
                self.compare(opcode, x, y)
            }
            (FloatNarrow, &[x]) => self.unpack(x).high,
            _ => {
                let x = self.unpack(operands[0]);
                self.truncate(x, ty, opcode == FloatToSigned)
            }
        })
    }

    /// Builds an operation whose result is a pair.
    fn compute(&mut self, opcode: Opcode, operands: &[Value]) -> Pair {
        let doubles: Vec<_> =
            operands.iter().copied().filter(|&operand| self.is_pair(operand)).collect();
        let pairs: Vec<_> = doubles.into_iter().map(|double| self.unpack(double)).collect();
        match (opcode, &pairs[..]) {
            (Load, _) => self.load(operands),
            (FloatWiden, _) => self.exactly(operands[0]),
            (SignedToFloat | UnsignedToFloat, _) => {
                self.of_integer(operands[0], opcode == SignedToFloat)
            }
            (FloatNegate, &[x]) => self.negate(x),
            (FloatAbsolute, &[x]) => self.absolute(x),
            (SquareRoot, &[x]) => self.square_root(x),
            (FloatAdd, &[x, y]) => self.add(x, y),
            (FloatSubtract, &[x, y]) => {
                let negated = self.negate(y);
                self.add(x, negated)
            }
            (FloatMultiply, &[x, y]) => self.multiply(x, y),
            (FloatDivide, &[x, y]) => self.divide(x, y),
            (Select, &[x, y]) => self.select(operands[0], x, y),
            _ => {
                let result = self.call_library(opcode, Type::F64, operands);
                self.of_double(result)
            }
        }
    }

    fn call_library(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
        let mut operands = Operands::from_slice(operands);
        for operand in &mut operands {
            if self.is_pair(*operand) {
                let pair = self.unpack(*operand);
                *operand = self.join(pair);
            }
        }
        self.0.instruction(opcode, ty, &operands)
    }

    /// `scanf` reads each double into a slot of its own, which starts with the target's value.
    fn scan(&mut self, opcode: Opcode, value: Value, texts: &Texts) -> Outcome {
        let mut operands = self.0.function.operands(value).to_vec();
        let mut detours = Vec::new();
        for (position, scalar) in self.0.function.formatted_targets(value, texts) {
            if scalar == Scalar::F64 {
                let target = &mut operands[position];
                let (slot, before) =
                    (self.0.function.add_slot("scanned", Scalar::F64, 1), self.load(&[*target]));
                let before = self.join(before);
                self.0.store(before, &[slot]);
                detours.push((slot, std::mem::replace(target, slot)));
            }
        }
        if detours.is_empty() {
            return Outcome::Keep;
        }
        let count = self.0.instruction(opcode, Type::I32, &operands);
        for (slot, target) in detours {
            let scanned = self.0.load(Type::F64, &[slot]);
            let pair = self.of_double(scanned);
            self.store(pair, &[target]);
        }
        Outcome::Replace(count)
    }

    fn load(&mut self, access: &[Value]) -> Pair {
        let [high, low] = [0, 1].map(|which| {
            let half = self.half(access, which);
            self.0.load(Type::F32, &half)
        });
        Pair { high, low }
    }

    fn store(&mut self, pair: Pair, access: &[Value]) {
        for (which, part) in [(0, pair.high), (1, pair.low)] {
            let half = self.half(access, which);
            self.0.store(part, &half);
        }
    }

    /// The access to one of the two floats of an element.
    fn half(&mut self, access: &[Value], which: i64) -> Operands {
        let subscript = [which, 2].map(|number| self.0.integer(Type::I64, number));
        access.iter().chain(&subscript[..if access.len() == 1 { 1 } else { 2 }]).copied().collect()
    }

    /// Twice a count of elements. One that is too large stays too large.
    fn doubled(&mut self, count: Value) -> Value {
        if let Some(known) = self.0.function.as_integer(count) {
            return self.0.integer(Type::I64, known.saturating_mul(2));
        }
        let count = self.0.binary_with(UnsignedMinimum, count, i64::MAX);
        self.0.binary(Add, count, count)
    }

    /// Whether `value` is a pair, or a double constant that stands for one.
    fn is_pair(&self, value: Value) -> bool {
        matches!(self.0.function.type_of(value), PAIR | Type::F64)
    }

    /// What to pass for `value` to a function or a block.
    fn as_operand(&mut self, value: Value) -> Value {
        if self.0.function.type_of(value) != Type::F64 {
            return value;
        }
        let pair = self.unpack(value);
        self.pack(pair)
    }

    fn pack(&mut self, pair: Pair) -> Value {
        self.0.instruction(Pack, PAIR, &[pair.high, pair.low])
    }

    fn unpack(&mut self, value: Value) -> Pair {
        let [high, low] =
            match (self.0.function.as_constant(value), self.0.function.operation(value)) {
                (Some(constant), _) => {
                    split_constant(constant.as_float()).map(|part| self.number(part.into()))
                }
                (_, Some((Pack, &[high, low]))) => [high, low],
                _ => [0, 1].map(|lane| {
                    let lane = self.0.integer(Type::I64, lane);
                    self.0.instruction(Extract, Type::F32, &[value, lane])
                }),
            };
        Pair { high, low }
    }
}
