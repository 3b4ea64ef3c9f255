//! The *twin* of a wide vector: its low 8 or 16 bits, computed in lanes of that width.
//!
//! The low bits of a sum, a product or a bitwise operation depend only on those of its operands. A
//! shift to the right, a quotient, a minimum or a comparison looks at the high bits too, so its operands
//! must be known to fit. See Stephenson, Babb and Amarasinghe, "Bitwidth Analysis with Application to
//! Silicon Compilation" (2000).

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Block, Builder, Function, Scalar, Shape, Type, Value};
use rustc_hash::FxHashMap;

use crate::analysis::ValueRange;

pub(super) const WIDTHS: [Scalar; 2] = [Scalar::I8, Scalar::I16];

/// How far the computation of a value is followed.
const GREATEST_DEPTH: u32 = 48;

#[derive(Default)]
pub(super) struct Narrower {
    /// What is known of each integer, in all of its lanes.
    pub(super) ranges: SecondaryMap<Value, Option<ValueRange>>,
    /// The twins that each block has built, or failed to.
    twins: FxHashMap<(Block, Value, Scalar), Option<Value>>,
    depth: u32,
}

/// The numbers that lanes of a `width` can hold.
pub(super) fn capacity(width: Scalar, is_signed: bool) -> ValueRange {
    if is_signed { ValueRange::of_type(width) } else { ValueRange::new(0, width.mask() as i64) }
}

impl Narrower {
    pub(super) fn new(function: &Function) -> Self {
        let mut narrower = Self::default();
        for value in function.instructions().filter(|&it| function.type_of(it).scalar.is_integer())
        {
            narrower.ranges[value] = narrower.range_of_result(function, value);
        }
        narrower
    }

    /// Forgets the twins, which a sweep from the top could not use yet.
    pub(super) fn forget(&mut self) {
        self.twins.clear();
    }

    fn range_of_result(&self, function: &Function, value: Value) -> Option<ValueRange> {
        let (scalar, of) = (function.type_of(value).scalar, |x| self.range(function, x));
        match function.operation(value)? {
            _ if let Some(range) = self.range_of_idiom(function, value) => Some(range),
            (Splat, &[x]) => Some(of(x)),
            (Select, &[_, x, y]) => Some(of(x).hull(of(y))),
            (opcode, &[x]) => ValueRange::unary(opcode, function.type_of(x).scalar, scalar, of(x)),
            (opcode, &[x, y]) if opcode.shape() == Shape::Binary => {
                ValueRange::binary(opcode, scalar, of(x), of(y))
            }
            _ => None,
        }
    }

    pub(super) fn range(&self, function: &Function, value: Value) -> ValueRange {
        let known = function.as_integer(value).map(ValueRange::point).or(self.ranges[value]);
        known.unwrap_or_else(|| ValueRange::of_type(function.type_of(value).scalar))
    }

    /// The ways to read lanes of a `width`, signed (true) or not, in which all `values` fit them.
    pub(super) fn readings(
        &self,
        function: &Function,
        values: &[Value],
        width: Scalar,
    ) -> impl DoubleEndedIterator<Item = bool> + use<> {
        let fit = |is_signed| {
            values.iter().all(|&it| capacity(width, is_signed).includes(self.range(function, it)))
        };
        [true, false].map(|is_signed| fit(is_signed).then_some(is_signed)).into_iter().flatten()
    }

    /// The twin of `value`, unless it would take narrowing some wide vector.
    pub(super) fn twin(
        &mut self,
        builder: &mut Builder,
        value: Value,
        width: Scalar,
    ) -> Option<Value> {
        if let Some(&known) = self.twins.get(&(builder.block, value, width)) {
            return known;
        }
        self.depth += 1;
        let twin =
            (self.depth < GREATEST_DEPTH).then(|| self.build(builder, value, width)).flatten();
        self.depth -= 1;
        self.twins.insert((builder.block, value, width), twin);
        twin
    }

    fn build(&mut self, builder: &mut Builder, value: Value, width: Scalar) -> Option<Value> {
        let ty = builder.function.type_of(value).with_scalar(width);
        if let Some(constant) = builder.function.as_integer(value) {
            return Some(builder.integer(ty, constant));
        } else if let Some(twin) = self.idiom(builder, value, width) {
            return Some(twin);
        }
        let (opcode, operands) =
            builder.function.operation(value).map(|(it, all)| (it, all.to_vec()))?;
        // The machine neither multiplies nor shifts bytes.
        let is_word = width == Scalar::I16;
        let is_within = |x, numbers: std::ops::Range<i64>| {
            builder.function.as_integer(x).is_some_and(|it| numbers.contains(&it))
        };
        let opcode = match (opcode, &operands[..]) {
            (SignExtend | ZeroExtend, &[x]) => return self.of_extension(builder, opcode, x, ty),
            (Splat, &[x]) => {
                let low = builder.instruction(Truncate, width.into(), &[x]);
                return Some(builder.instruction(Splat, ty, &[low]));
            }
            (Select, &[condition, x, y]) => {
                let [x, y] = self.twins(builder, [x, y], width)?;
                let condition = self.condition(builder, condition, width).unwrap_or(condition);
                return Some(builder.select(condition, x, y));
            }
            (Add | Subtract | And | Or | Xor | Negate | Not | Reverse, _) => opcode,
            (Multiply, _) if is_word => opcode,
            (ShiftLeft, &[_, count]) if is_word && is_within(count, 0..16) => opcode,
            (SignedShiftRight | UnsignedShiftRight, &[_, count])
                if is_word && is_within(count, 0..16) =>
            {
                self.exact(builder.function, opcode, &operands, width)?
            }
            (_, &[_, divisor])
                if opcode.is_division() && is_word && is_within(divisor, 1..1 << 16) =>
            {
                self.exact(builder.function, opcode, &operands, width)?
            }
            (Absolute | SignedMinimum | SignedMaximum | UnsignedMinimum | UnsignedMaximum, _) => {
                self.exact(builder.function, opcode, &operands, width)?
            }
            _ => return None,
        };
        let twins: Option<Vec<_>> =
            operands.iter().map(|&it| self.twin(builder, it, width)).collect();
        Some(builder.instruction(opcode, ty, &twins?))
    }

    pub(super) fn twins(
        &mut self,
        builder: &mut Builder,
        [x, y]: [Value; 2],
        width: Scalar,
    ) -> Option<[Value; 2]> {
        Some([self.twin(builder, x, width)?, self.twin(builder, y, width)?])
    }

    fn of_extension(
        &mut self,
        builder: &mut Builder,
        extension: Opcode,
        x: Value,
        ty: Type,
    ) -> Option<Value> {
        let from = builder.function.type_of(x).scalar;
        let x = match from {
            Scalar::Bool => self.condition(builder, x, ty.scalar)?,
            _ if from == ty.scalar => return Some(x),
            _ if from.bits() > ty.scalar.bits() => return self.twin(builder, x, ty.scalar),
            _ => x,
        };
        Some(builder.instruction(extension, ty, &[x]))
    }

    /// The same comparison, in lanes that are at most this `widest`.
    pub(super) fn condition(
        &mut self,
        builder: &mut Builder,
        condition: Value,
        widest: Scalar,
    ) -> Option<Value> {
        let (opcode, &[x, y]) = builder.function.operation(condition)? else { return None };
        let scalar = builder.function.type_of(x).scalar;
        if opcode.shape() != Shape::Compare || !scalar.is_integer() {
            return None;
        }
        let mut widths = WIDTHS.into_iter().filter(|width| width.bits() <= widest.bits());
        widths.find_map(|width| {
            if width == scalar {
                return Some(condition);
            }
            let opcode = self
                .exact(builder.function, opcode, &[x, y], width)
                .filter(|_| width.bits() < scalar.bits())?;
            let [x, y] = self.twins(builder, [x, y], width)?;
            Some(builder.compare(opcode, x, y))
        })
    }

    /// What does to narrow lanes what `opcode` does to wide ones, if the `operands` fit them.
    fn exact(
        &self,
        function: &Function,
        opcode: Opcode,
        operands: &[Value],
        width: Scalar,
    ) -> Option<Opcode> {
        let unsigned = match opcode {
            SignedShiftRight => UnsignedShiftRight,
            SignedDivide => UnsignedDivide,
            SignedRemainder => UnsignedRemainder,
            SignedMinimum => UnsignedMinimum,
            SignedMaximum => UnsignedMaximum,
            SignedLess => UnsignedLess,
            SignedLessOrEqual => UnsignedLessOrEqual,
            SignedGreater => UnsignedGreater,
            SignedGreaterOrEqual => UnsignedGreaterOrEqual,
            _ => opcode,
        };
        let reads_signed = unsigned != opcode || matches!(opcode, Absolute | Equal | NotEqual);
        let is_possible =
            |&is_signed: &bool| if is_signed { reads_signed } else { opcode != Absolute };
        let mut readings = self.readings(function, operands, width).filter(is_possible);
        // The machine compares only signed lanes, and an unsigned quotient needs no correction.
        let is_signed = if opcode.is_division() { readings.next_back() } else { readings.next() }?;
        Some(if is_signed { opcode } else { unsigned })
    }
}
