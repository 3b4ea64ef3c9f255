//! Strength reduction: cheaper instructions for multiplications and divisions. See `strength.md`.

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::Opcode::{self, *};
use loupec_ir::meaning::evaluate;
use loupec_ir::{
    Builder, Constant, ControlFlowGraph, DominatorTree, Function, Scalar, Terminator, Value,
};
use rustc_hash::FxHashMap;

use super::division::{divide, is_multiple, multiply};
use crate::analysis::use_counts;
use crate::edit::{Scope, each_function, rewrite};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "strength",
    summary: "Multiplies and divides by constants with shifts and magic numbers",
    explanation: include_str!("strength.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    let only_tested = remainders_only_tested(function);
    let beside_quotient = remainders_beside_quotients(function);
    let exact = exact_halvings(function);
    rewrite(function, |builder, value| {
        let Some((opcode, &[x, y])) = builder.function.operation(value) else { return None.into() };
        let constants = (builder.function.as_constant(x), builder.function.as_constant(y));
        let result = match (opcode, constants) {
            (Multiply, (_, Some(factor))) => product(builder, value, x, factor, scope),
            (Multiply, (Some(factor), _)) => product(builder, value, y, factor, scope),
            (FloatMultiply, (_, Some(factor))) => doubled(builder, value, x, factor, scope),
            (FloatMultiply, (Some(factor), _)) => doubled(builder, value, y, factor, scope),
            (FloatDivide, (_, Some(divisor))) => float_quotient(builder, value, x, divisor, scope),
            (Equal | NotEqual, _) if only_tested.contains(x) => {
                divisibility(builder, value, opcode, x, scope)
            }
            _ if !opcode.is_division() || only_tested.contains(value) => None,
            (_, (_, Some(divisor))) if exact.contains(value) => {
                scope.applied(builder.function, value, |words| {
                    format!("`{}` leaves no remainder, and became a shift", words.expression(value))
                });
                Some(builder.binary_with(SignedShiftRight, x, divisor.bits().ilog2().into()))
            }
            (_, (_, Some(divisor))) => (divisor.bits() != 0).then(|| {
                let (result, method) = divide(builder, opcode, x, divisor);
                scope.applied(builder.function, value, |words| {
                    let is_remainder = matches!(opcode, SignedRemainder | UnsignedRemainder);
                    let uses = if is_remainder { "now uses" } else { "became" };
                    format!("`{}` {uses} {}", words.expression(value), method.describe())
                });
                result
            }),
            _ if let Some(quotient) = beside_quotient[value] => {
                Some(from_quotient(builder, value, quotient, scope))
            }
            _ => {
                scope.missed(builder.function, value, |words| {
                    let cycles = opcode.cycles(builder.function.type_of(value));
                    let (whole, divisor) = (words.expression(value), words.operand_of(value, 1));
                    format!(
                        "`{whole}` stays a division of about {cycles} cycles: `{divisor}` is not \
                         a constant"
                    )
                });
                None
            }
        };
        result.into()
    })
}

fn product(
    builder: &mut Builder,
    value: Value,
    x: Value,
    factor: Constant,
    scope: &mut Scope,
) -> Option<Value> {
    let found = multiply(builder, x, factor.signed());
    match found {
        Some((_, how)) => scope.applied(builder.function, value, |words| {
            format!("`{}` became {how}", words.expression(value))
        }),
        None => scope.missed(builder.function, value, |words| {
            let (text, cycles) = (words.expression(value), Multiply.cycles(factor.ty()));
            format!(
                "`{text}` stays a multiplication: shifts and additions would not beat its \
                 {cycles} cycles"
            )
        }),
    }
    found.map(|(product, _)| product)
}

/// Both round the same exact result.
fn doubled(
    builder: &mut Builder,
    value: Value,
    x: Value,
    factor: Constant,
    scope: &mut Scope,
) -> Option<Value> {
    (factor == Constant::float(factor.ty(), 2.0)).then(|| {
        scope.applied(builder.function, value, |words| {
            format!("`{}` became an addition", words.expression(value))
        });
        builder.binary(FloatAdd, x, x)
    })
}

/// The remainders by a constant whose only use is a comparison with zero.
fn remainders_only_tested(function: &Function) -> EntitySet<Value> {
    let mut uses = None;
    let mut found = EntitySet::new();
    for value in function.instructions() {
        if let Some((Equal | NotEqual, &[x, zero])) = function.operation(value)
            && let Some((SignedRemainder | UnsignedRemainder, &[_, divisor])) =
                function.operation(x)
            && function.as_integer(zero) == Some(0)
            && function.as_integer(divisor).is_some_and(|divisor| divisor != 0)
            && uses.get_or_insert_with(|| use_counts(function))[x] == 1
        {
            found.insert(x);
        }
    }
    found
}

/// The signed divisions by a power of two that come straight after a test has found no remainder.
fn exact_halvings(function: &Function) -> EntitySet<Value> {
    let (mut graph, mut found) = (None, EntitySet::new());
    for &block in &function.layout {
        let Terminator::Branch { condition, edges, .. } = &function[block].terminator else {
            continue;
        };
        let Some((test @ (Equal | NotEqual), &[rest, zero])) = function.operation(*condition)
        else {
            continue;
        };
        let (x, divisor) = match function.operation(rest) {
            _ if function.as_integer(zero) != Some(0) => continue,
            Some((SignedRemainder, &[x, divisor])) => (x, function.as_integer(divisor)),
            Some((And, &[x, mask])) => (x, function.as_integer(mask).map(|it| it.wrapping_add(1))),
            _ => continue,
        };
        let [arm, other] =
            [test == NotEqual, test == Equal].map(|at| edges[usize::from(at)].target);
        let is_exact = |&value: &Value| {
            matches!(function.operation(value), Some((SignedDivide, &[dividend, by]))
                if dividend == x && function.as_integer(by) == divisor)
        };
        if divisor.is_some_and(|it| it > 1 && it.count_ones() == 1) && arm != other {
            let graph = graph.get_or_insert_with(|| ControlFlowGraph::new(function));
            if graph.predecessors(arm) == [block] {
                found.extend(function[arm].instructions.iter().copied().filter(is_exact));
            }
        }
    }
    found
}

fn divisibility(
    builder: &mut Builder,
    value: Value,
    test: Opcode,
    remainder: Value,
    scope: &mut Scope,
) -> Option<Value> {
    let (opcode, &[x, divisor]) = builder.function.operation(remainder)? else { return None };
    let divisor = builder.function.as_constant(divisor)?;
    let result = is_multiple(builder, opcode == SignedRemainder, x, divisor);
    if test == NotEqual {
        let comparison = builder.function.instruction_mut(result)?;
        comparison.opcode = comparison.opcode.negated()?;
    }
    scope.applied(builder.function, value, |words| {
        let how = match divisor.signed().unsigned_abs().is_power_of_two() {
            true => "it tests the low bits",
            false => {
                "multiplying by the divisor's modular inverse takes just its multiples to small \
                 numbers"
            }
        };
        format!("`{}` computes no remainder: {how}", words.expression(value))
    });
    Some(result)
}

/// For each remainder, a division of the same operands that runs whenever it does.
fn remainders_beside_quotients(function: &Function) -> SecondaryMap<Value, Option<Value>> {
    let mut found = SecondaryMap::new();
    let (mut quotients, mut remainders) = (FxHashMap::default(), Vec::new());
    for &block in &function.layout {
        for &value in &function[block].instructions {
            match function.operation(value) {
                Some((opcode @ (SignedDivide | UnsignedDivide), &[x, y])) => {
                    quotients.entry((opcode, x, y)).or_insert((block, value));
                }
                Some((SignedRemainder, &[x, y])) => {
                    remainders.push((block, value, (SignedDivide, x, y)))
                }
                Some((UnsignedRemainder, &[x, y])) => {
                    remainders.push((block, value, (UnsignedDivide, x, y)))
                }
                _ => {}
            }
        }
    }
    let mut tree = None;
    for (block, value, key) in remainders {
        if let Some(&(home, quotient)) = quotients.get(&key) {
            let tree = tree.get_or_insert_with(|| {
                DominatorTree::new(function, &ControlFlowGraph::new(function))
            });
            if tree.dominates(home, block) || tree.dominates(block, home) {
                found[value] = Some(quotient);
            }
        }
    }
    found
}

/// Builds `x - x / y * y`. The division is a copy of `quotient`, which `cse` then shares.
fn from_quotient(builder: &mut Builder, value: Value, quotient: Value, scope: &mut Scope) -> Value {
    let function = &mut *builder.function;
    let (x, y, ty) =
        (function.operands(value)[0], function.operands(value)[1], function.type_of(value));
    let flags = function.flags(value).intersection(function.flags(quotient));
    let division = function.instruction_mut(quotient).expect("it is a division");
    division.flags = flags;
    let opcode = division.opcode;
    scope.applied(function, value, |words| {
        format!(
            "`{}` shares one division with `{}`",
            words.expression(value),
            words.expression(quotient)
        )
    });
    let quotient = builder.flagged(opcode, flags, ty, &[x, y]);
    let product = builder.binary(Multiply, quotient, y);
    builder.binary(Subtract, x, product)
}

fn float_quotient(
    builder: &mut Builder,
    value: Value,
    x: Value,
    divisor: Constant,
    scope: &mut Scope,
) -> Option<Value> {
    let (ty, flags) = (divisor.ty(), builder.function.flags(value));
    let reciprocal = evaluate(FloatDivide, ty, &[Constant::float(ty, 1.0), divisor])?;
    let is_normal = |number: Constant| match ty.scalar {
        Scalar::F32 => (number.as_float() as f32).is_normal(),
        _ => number.as_float().is_normal(),
    };
    if !is_normal(divisor) || !is_normal(reciprocal) {
        return None;
    }
    let is_exact = divisor.as_float().to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
    if !is_exact && !flags.reciprocal {
        scope.missed(builder.function, value, |words| {
            let example = counterexample(divisor, reciprocal).unwrap_or_default();
            format!(
                "`{}` stays a division: 1 / {divisor} is not exact{example}\n\
                 multiply by {reciprocal} yourself, or allow it with `#pragma loupec \
                 fp(reciprocal)`",
                words.expression(value)
            )
        });
        return None;
    }
    scope.applied(builder.function, value, |words| {
        let why = if is_exact {
            "the reciprocal of a power of two is exact"
        } else {
            "`reciprocal` allows it"
        };
        format!("`{}` became a multiplication by {reciprocal}: {why}", words.expression(value))
    });
    let reciprocal = builder.function.constant(reciprocal);
    Some(builder.flagged(FloatMultiply, flags, ty, &[x, reciprocal]))
}

/// A small integer for which dividing and multiplying differ, in words.
fn counterexample(divisor: Constant, reciprocal: Constant) -> Option<String> {
    let ty = divisor.ty();
    (1..=10_000).map(|number| Constant::float(ty, number.into())).find_map(|x| {
        let quotient = evaluate(FloatDivide, ty, &[x, divisor])?;
        let product = evaluate(FloatMultiply, ty, &[x, reciprocal])?;
        (quotient != product).then(|| {
            format!("\n{x} / {divisor} is {quotient}, but {x} * {reciprocal} is {product}")
        })
    })
}
