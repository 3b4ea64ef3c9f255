//! The code of a [guard](crate::loops::model::guard).

use loupec_ir::Opcode::*;
use loupec_ir::Value;

use super::arrays::Arrays;
use super::builder::NestBuilder;
use crate::loops::math::Symbol;
use crate::loops::model::guard::{Clause, LARGEST_PARAMETER, Span};

/// Whether the clause holds.
pub(super) fn test(builder: &mut NestBuilder, arrays: &Arrays, clause: &Clause) -> Value {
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
        Clause::NotNegative(ref parts) if parts.len() == 1 && parts[0].0.is_empty() => {
            builder.not_negative(&parts[0].1)
        }
        Clause::NotNegative(ref parts) => {
            let [zero, mut sum] = [builder.long(0); 2];
            for (factors, formula) in parts {
                let mut product = builder.formula(formula);
                for &factor in factors {
                    let factor = builder.form(&Symbol::Parameter(factor).into());
                    product = builder.binary(Multiply, product, factor);
                }
                sum = builder.binary(Add, sum, product);
            }
            builder.compare(SignedGreaterOrEqual, sum, zero)
        }
        Clause::Apart(ref spans) => {
            let bytes = |Span { array, first, last }: &Span| {
                [first, &last.plus(1)].map(|row| arrays.start_of_row(builder, *array, row))
            };
            let [[start, end], [other_start, other_end]] = spans.each_ref().map(bytes);
            let is_before = builder.compare(SignedLessOrEqual, end, other_start);
            let is_after = builder.compare(SignedLessOrEqual, other_end, start);
            builder.binary(Or, is_before, is_after)
        }
    }
}
