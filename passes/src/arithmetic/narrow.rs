//! Computing vectors in 16-bit lanes where C asks for 32. See `narrow.md`.

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Builder, Function, Scalar, Shape, Type, Value};

use crate::analysis::ValueRange;
use crate::edit::{Scope, each_function, rewrite};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "narrow",
    summary: "Computes on vectors of small integers in 16-bit lanes, twice as many to a register",
    explanation: include_str!("narrow.md"),
    level: Some(Level::O2),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// The same numbers as a vector of `i32`, in a vector of `i16`.
#[derive(Clone, Copy)]
struct Twin {
    value: Value,
    range: ValueRange,
}

type Twins = SecondaryMap<Value, Option<Twin>>;

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    // Fewer lanes of 32 bits fill only one register anyway.
    let least_lanes = 2 * (scope.options.target.vector_bits / 32) as u8;
    if function.instructions().all(|value| function.type_of(value).lanes < least_lanes) {
        return false;
    }
    let mut twins = Twins::new();
    rewrite(function, |builder, value| {
        let ty = builder.function.type_of(value);
        let replacement = match ty.scalar {
            _ if ty.lanes < least_lanes => None,
            Scalar::I32 => twin_of_result(builder, &twins, value).map(|twin| {
                let wide = builder.instruction(SignExtend, ty, &[twin.value]);
                twins[wide] = Some(twin);
                wide
            }),
            _ => on_twins(builder, &twins, value),
        };
        // The end of a chain of narrow operations speaks for all of it.
        if let Some((Truncate, &[x])) = replacement.and(builder.function.operation(value))
            && let Some(Twin { range, .. }) = twins[x]
        {
            scope.applied(builder.function, value, |words| {
                format!(
                    "`{}` is in {range}, so its lanes have 16 bits, not 32",
                    words.operand_of(value, 0)
                )
            });
        }
        replacement.into()
    })
}

/// The range of an operand that has a twin, or is a constant that could have one.
fn range_of(function: &Function, twins: &Twins, operand: Value) -> Option<ValueRange> {
    let is_wide = function.type_of(operand).scalar == Scalar::I32;
    let constant =
        function.as_constant(operand).map(|constant| ValueRange::point(constant.signed()));
    constant.or(twins[operand].map(|twin| twin.range)).filter(|&range| is_wide && fits(range))
}

fn fits(range: ValueRange) -> bool {
    ValueRange::of_type(Scalar::I16).includes(range)
}

/// The twin of an operand that has a range. Any other operand, such as a condition, stays.
fn narrowed(builder: &mut Builder, twins: &Twins, operand: Value) -> Value {
    let ty = builder.function.type_of(operand).with_scalar(Scalar::I16);
    match (twins[operand], range_of(builder.function, twins, operand)) {
        (Some(twin), _) => twin.value,
        (None, Some(constant)) => builder.integer(ty, constant.low),
        (None, None) => operand,
    }
}

/// Builds the twin of an operation whose operands and exact result all fit 16 bits.
fn twin_of_result(builder: &mut Builder, twins: &Twins, value: Value) -> Option<Twin> {
    let function = &*builder.function;
    let (opcode, operands) = function.operation(value)?;
    let of = |operand| range_of(function, twins, operand);
    let binary = |x, y| ValueRange::binary(opcode, Scalar::I32, of(x)?, of(y)?);
    let is_constant_in = |y, low, high| {
        of(y).and_then(ValueRange::as_point).is_some_and(|number| (low..=high).contains(&number))
    };
    let range = match (opcode, operands) {
        (SignExtend | ZeroExtend, &[x]) if function.type_of(x).scalar.bits() < 16 => {
            let from = function.type_of(x).scalar;
            ValueRange::unary(opcode, from, Scalar::I32, ValueRange::of_type(from))
        }
        (Negate | Absolute, &[x]) => ValueRange::unary(opcode, Scalar::I32, Scalar::I32, of(x)?),
        (Add | Subtract | Multiply | And | Or | Xor, &[x, y]) => binary(x, y),
        (SignedMinimum | SignedMaximum, &[x, y]) => binary(x, y),
        (ShiftLeft | SignedShiftRight, &[x, y]) if is_constant_in(y, 0, 15) => binary(x, y),
        (SignedDivide | SignedRemainder, &[x, y]) if is_constant_in(y, 1, i64::MAX) => binary(x, y),
        (Select, &[_, x, y]) => Some(of(x)?.hull(of(y)?)),
        _ => None,
    };
    let range = range.filter(|&range| fits(range))?;
    let is_natural = of(operands[0]).is_some_and(|first| first.low >= 0);
    let opcode = match opcode {
        SignedDivide if is_natural => UnsignedDivide,
        SignedRemainder if is_natural => UnsignedRemainder,
        _ => opcode,
    };
    let ty = function.type_of(value).with_scalar(Scalar::I16);
    Some(Twin { value: rebuilt(builder, twins, value, opcode, ty), range })
}

/// Builds a comparison or a truncation that reads the twins in place of its operands.
fn on_twins(builder: &mut Builder, twins: &Twins, value: Value) -> Option<Value> {
    let (function, ty) = (&*builder.function, builder.function.type_of(value));
    let (opcode, operands) = function.operation(value)?;
    let have_twins = operands.iter().all(|&operand| range_of(function, twins, operand).is_some());
    match (opcode, operands) {
        _ if !have_twins => None,
        (Truncate, &[x]) if ty.scalar == Scalar::I16 => Some(narrowed(builder, twins, x)),
        _ if opcode == Truncate || opcode.shape() == Shape::Compare => {
            Some(rebuilt(builder, twins, value, opcode, ty))
        }
        _ => None,
    }
}

fn rebuilt(builder: &mut Builder, twins: &Twins, model: Value, opcode: Opcode, ty: Type) -> Value {
    let mut operands = builder.function.operands(model).to_vec();
    operands.iter_mut().for_each(|operand| *operand = narrowed(builder, twins, *operand));
    builder.instruction(opcode, ty, &operands)
}
