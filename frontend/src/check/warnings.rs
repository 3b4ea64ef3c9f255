//! Warnings about arithmetic that is legal, but rarely what its author meant.

use loupec_ir::{Constant, Opcode, meaning};

use super::Checker;
use crate::span::Span;
use crate::syntax::ast::{self, Binary, ExpressionKind as Written};
use crate::typed::{Expression, ExpressionKind as Kind};
use crate::types::Primitive::{self, *};

impl<'a> Checker<'a, '_> {
    /// `x = x * 3.14159` on a `float`: only a literal makes the arithmetic `double`.
    ///
    /// `value` is converted to `target`, and in an update like `*=` first combined with its old value.
    pub(super) fn warn_of_double_detour(
        &mut self,
        value: &Expression,
        target: Primitive,
        is_update: bool,
    ) {
        use Opcode::{FloatAdd, FloatDivide, FloatMultiply, FloatNegate, FloatSubtract};
        if target != Float || value.ty != Double {
            return;
        }
        let (mut pending, mut literal, mut has_float) = (vec![value], None, is_update);
        while let Some(operand) = pending.pop() {
            match &operand.kind {
                Kind::Instruction(
                    FloatAdd | FloatSubtract | FloatMultiply | FloatDivide | FloatNegate,
                    inner,
                ) => pending.extend(inner),
                // A cast has a span of its own, and shows that `double` is wanted.
                Kind::Convert(narrow) if narrow.span != operand.span && narrow.ty == Float => {
                    return;
                }
                Kind::Convert(narrow) => has_float |= narrow.ty == Float,
                Kind::Constant(value) if self.is_float_literal(*value, operand.span) => {
                    literal = Some((*value, operand.span))
                }
                Kind::Constant(_) => {}
                _ => return,
            }
        }
        if let Some((value, span)) = literal.filter(|_| has_float) {
            let message = format!(
                "`{value}` is a `double`, so the `float` is converted to `double` and back"
            );
            self.diagnostics
                .warning(span, message)
                .hint(format!("write `{value}f` to compute in `float`"));
        }
    }

    /// Whether a `double` constant was written as one, and not as an integer or a named constant.
    fn is_float_literal(&self, value: Constant, span: Span) -> bool {
        let written = self.text[span.range()].trim_start_matches('-');
        if span.is_from_macro() {
            return value.as_float().fract() != 0.0;
        }
        written.starts_with(|first: char| first.is_ascii_digit() || first == '.')
            && written.contains(['.', 'e', 'E'])
    }

    /// `(int)(price * 100)`: the product may fall just short of the integer that it stands for.
    pub(super) fn warn_of_truncation(&mut self, value: &Expression, target: Primitive) {
        let Kind::Instruction(opcode, operands) = &value.kind else { return };
        if !(Char..=UnsignedLong).contains(&target) {
            return;
        }
        let (scale, factor) =
            match (opcode, &operands.iter().map(Expression::as_constant).collect::<Vec<_>>()[..]) {
                (Opcode::FloatMultiply, [None, Some(scale)] | [Some(scale), None]) => {
                    (*scale, scale.as_float())
                }
                (Opcode::FloatDivide, [None, Some(scale)]) => (*scale, 1.0 / scale.as_float()),
                _ => return,
            };
        let powers = [1e2, 1e3, 1e4, 1e5, 1e6].into_iter();
        let Some(factor) = powers.into_iter().find(|power| (factor / power - 1.0).abs() < 1e-6)
        else {
            return;
        };
        let ty = value.ty;
        let truncated = |amount: f64| {
            let scaled =
                meaning::evaluate(*opcode, ty.ir(), &[Constant::float(ty.ir(), amount), scale])?;
            Some(scaled.as_float().trunc())
        };
        let failure = (1..1000).map(f64::from).find_map(|units| {
            truncated(units / factor)
                .filter(|&found| found != units)
                .map(|found| (units / factor, found, units))
        });
        if let Some((amount, found, meant)) = failure {
            let message = format!(
                "the conversion to `{target}` truncates, so {amount} becomes {found}, not {meant}"
            );
            (self.diagnostics.warning(value.span, message))
                .hint("round with `llround(...)`, or keep the amount as an integer, such as cents");
        }
    }

    /// `x << 1 + 2`: the sum is computed first.
    pub(super) fn warn_of_sum_in_shift(
        &mut self,
        shift: Binary,
        left: &ast::Expression<'a>,
        right: &ast::Expression<'a>,
    ) {
        for (operand, is_count) in [(left, false), (right, true)] {
            let Written::Binary(operator @ (Binary::Add | Binary::Subtract), span, terms) =
                &operand.kind
            else {
                continue;
            };
            let number = |term: &ast::Expression<'a>| match term.kind {
                Written::Number(digits) => {
                    digits.parse::<i16>().ok().filter(|_| !digits.starts_with('0')).map(i32::from)
                }
                _ => None,
            };
            let sign = if *operator == Binary::Add { 1 } else { -1 };
            let consequence = match number(&terms[0]).zip(number(&terms[1])) {
                Some((first, second)) if is_count => {
                    format!("this shifts by {}", first + sign * second)
                }
                _ => "it is computed first".into(),
            };
            let message = format!(
                "`{}` binds tighter than `{}`, so {consequence}",
                operator.symbol(),
                shift.symbol()
            );
            self.diagnostics.warning(*span, message).hint("add parentheses to say which is meant");
        }
    }
}
