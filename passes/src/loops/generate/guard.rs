//! The code of a [guard](crate::loops::model::guard).

use loupec_ir::Opcode::*;
use loupec_ir::Value;

use super::arrays::Arrays;
use super::builder::NestBuilder;
use crate::loops::math::{Affine, Symbol};
use crate::loops::model::guard::{Clause, Floor, LARGEST_PARAMETER, Need, Span, Sum, Term};

/// Whether the clause holds, where `known` is at least zero.
pub(super) fn test(
    builder: &mut NestBuilder,
    arrays: &Arrays,
    clause: &Clause,
    known: Option<&Sum>,
) -> Value {
    match *clause {
        Clause::Modest(value) => {
            let (value, width) = (builder.invariant(value), builder.long(2 * LARGEST_PARAMETER));
            let raised = builder.binary_with(Add, value, LARGEST_PARAMETER);
            builder.compare(UnsignedLessOrEqual, raised, width)
        }
        Clause::NotZero(value) => {
            let (value, zero) = (builder.invariant(value), builder.zero(builder.type_of(value)));
            builder.compare(NotEqual, value, zero)
        }
        Clause::Provided(ref premises, ref needs) => {
            let met = needs.iter().filter_map(|need| any_passes(builder, need)).collect();
            let all_met = builder.reduce(And, met).expect("a clause has a need");
            // Where `n <= 100` fails, there is no call to ask whether `n >= 1`.
            let is_open = |premise: &&Sum| {
                let settles =
                    |need: &Need| need.iter().any(|x| premise.follows_from(&x.opposite()));
                !needs.iter().all(settles) && !known.is_some_and(|it| premise.follows_from(it))
            };
            provided(builder, premises.iter().filter(is_open), all_met)
        }
        Clause::Apart(ref spans) => {
            let [[start, end], [other_start, other_end]] =
                spans.each_ref().map(|span| bytes(builder, arrays, span));
            let is_before = builder.compare(SignedLessOrEqual, end, other_start);
            let is_after = builder.compare(SignedLessOrEqual, other_end, start);
            let are_apart = builder.binary(Or, is_before, is_after);
            let single = spans.iter().filter(|span| span.rows.len() == 1);
            provided(builder, single.flat_map(|span| &span.rows[0].0), are_apart)
        }
    }
}

/// The addresses at which a span starts and ends. Of several ranges of rows, only those count
/// whose premises hold.
fn bytes(builder: &mut NestBuilder, arrays: &Arrays, Span { array, rows }: &Span) -> [Value; 2] {
    let (mut starts, mut ends) = (Vec::new(), Vec::new());
    for (premises, [firsts, negated_lasts]) in rows {
        let (first, negated_last) = (least(builder, firsts), least(builder, negated_lasts));
        let one = builder.long(1);
        let [mut start, mut end] = [first, builder.binary(Subtract, one, negated_last)]
            .map(|row| arrays.start_of_row(builder, *array, row));
        if rows.len() > 1
            && let Some(is_idle) = any_fails(builder, premises.iter())
        {
            let [highest, lowest] = [i64::MAX, i64::MIN].map(|end| builder.long(end));
            start = builder.select(is_idle, highest, start);
            end = builder.select(is_idle, lowest, end);
        }
        starts.push(start);
        ends.push(end);
    }
    [(SignedMinimum, starts), (SignedMaximum, ends)]
        .map(|(extreme, all)| builder.reduce(extreme, all).expect("a span has rows"))
}

fn least(builder: &mut NestBuilder, floors: &[Floor]) -> Value {
    let greatest = |floor: &Floor| {
        let bounds =
            floor.iter().map(|Sum { affine, terms }| value(builder, affine, terms)).collect();
        builder.reduce(SignedMaximum, bounds).expect("a floor has a bound")
    };
    let values = floors.iter().map(greatest).collect();
    builder.reduce(SignedMinimum, values).expect("a span has an access")
}

/// Whether `conclusion` holds, or one of `premises` does not.
fn provided<'a>(
    builder: &mut NestBuilder,
    premises: impl Iterator<Item = &'a Sum>,
    conclusion: Value,
) -> Value {
    any_fails(builder, premises).map_or(conclusion, |idle| builder.binary(Or, idle, conclusion))
}

fn any_fails<'a>(builder: &mut NestBuilder, tests: impl Iterator<Item = &'a Sum>) -> Option<Value> {
    let mut opposites = Vec::new();
    for opposite in tests.map(Sum::opposite) {
        opposites.extend((!opposites.contains(&opposite)).then_some(opposite));
    }
    any_passes(builder, &opposites)
}

fn any_passes(builder: &mut NestBuilder, tests: &[Sum]) -> Option<Value> {
    let passed = tests.iter().map(|test| passes(builder, test)).collect();
    builder.reduce(Or, passed)
}

fn passes(builder: &mut NestBuilder, Sum { affine, terms }: &Sum) -> Value {
    // `n <= 100` needs no negation.
    let is_upper_bound = terms.is_empty() && affine.terms().iter().all(|term| term.1 < 0);
    let (sign, comparison) =
        if is_upper_bound { (-1, SignedLessOrEqual) } else { (1, SignedGreaterOrEqual) };
    let sum = value(builder, &((affine.clone() - affine.constant) * sign), terms);
    let limit = builder.long(-affine.constant * sign);
    builder.compare(comparison, sum, limit)
}

fn value(builder: &mut NestBuilder, affine: &Affine, terms: &[Term]) -> Value {
    let mut sum = builder.form(affine);
    for Term { multiple, strides, formula } in terms {
        let mut product = builder.formula(formula);
        for &stride in strides {
            let stride = builder.form(&Symbol::Parameter(stride).into());
            product = builder.binary(Multiply, product, stride);
        }
        if multiple.abs() != 1 {
            product = builder.binary_with(Multiply, product, multiple.abs());
        }
        sum = builder.binary(if *multiple < 0 { Subtract } else { Add }, sum, product);
    }
    sum
}
