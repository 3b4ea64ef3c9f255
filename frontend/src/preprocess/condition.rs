//! The condition of an `#if`. It is parsed like any expression, and computed in 64 bits.

use loupec_ir::{Constant, Type, meaning};

use super::macros::Context;
use super::{Preprocessor, expand_library_macros};
use crate::diagnostic::Reported;
use crate::lexer::Token;
use crate::library::headers;
use crate::stack::Stack;
use crate::syntax::ast::{Binary, Expression, ExpressionKind, Unary};
use crate::types::Primitive::{self, Long, UnsignedLong};
use crate::{literal, syntax};

/// A `long` or an `unsigned long`.
#[derive(Clone, Copy)]
struct Number {
    ty: Primitive,
    bits: u64,
}

impl Number {
    fn value(self) -> i128 {
        if self.ty == Long { (self.bits as i64).into() } else { self.bits.into() }
    }

    /// As under gcc, a count is not taken modulo 64, and a negative one shifts the other way.
    fn shifted(self, operator: Binary, count: Self) -> Self {
        let leftward = if operator == Binary::ShiftLeft { count.value() } else { -count.value() };
        let distance = leftward.abs().min(64);
        let shifted =
            if leftward > 0 { self.value() << distance } else { self.value() >> distance };
        Self { bits: shifted as u64, ..self }
    }
}

impl From<bool> for Number {
    fn from(truth: bool) -> Self {
        Self { ty: Long, bits: truth.into() }
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn condition(
        &mut self,
        directive: Token<'a>,
        line: &[Token<'a>],
    ) -> Result<bool, Reported> {
        let mut expanded = Vec::new();
        self.macros.expand(line.to_vec(), Context::Condition, &mut expanded, self.diagnostics)?;
        let applies = |name: &str| self.macros.is_defined(name);
        let expanded =
            expand_library_macros(expanded, applies, self.macros.arena, self.diagnostics)?;
        let Some(expression) = syntax::parse_expression(&expanded) else {
            let span = line.iter().fold(directive.span, |span, token| span.to(token.span));
            return self
                .diagnostics
                .error(span, format!("`#{}` needs an integer expression", directive.text))
                .fail();
        };
        let stack = Stack::for_tokens(&expanded, self.diagnostics)?;
        Ok(stack.run(|| self.evaluate(&expression, true))?.bits != 0)
    }

    /// An operand that `&&`, `||` or `?:` skips is not `live`: only its type counts.
    fn evaluate(&mut self, expression: &Expression<'_>, is_live: bool) -> Result<Number, Reported> {
        let constant = match &expression.kind {
            ExpressionKind::Number(text) => literal::widest_number(text),
            ExpressionKind::Character(text) => {
                literal::character(text).map(|value| (Primitive::Int, value))
            }
            ExpressionKind::Name(name) => Ok(headers::constant(name)
                .filter(|_| !self.macros.was_undefined(name))
                .unwrap_or((Long, Constant::zero(Type::I64)))),
            ExpressionKind::Parenthesized(inner) => return self.evaluate(inner, is_live),
            ExpressionKind::Unary(operator, operand) => {
                let Number { ty, bits } = self.evaluate(operand, is_live)?;
                return Ok(match operator {
                    Unary::Plus => Number { ty, bits },
                    Unary::Minus => Number { ty, bits: bits.wrapping_neg() },
                    Unary::Complement => Number { ty, bits: !bits },
                    Unary::Not => (bits == 0).into(),
                });
            }
            ExpressionKind::Binary(operator, _, operands) => {
                return self.binary(*operator, operands, is_live);
            }
            ExpressionKind::Conditional(_, parts) => {
                let holds = self.evaluate(&parts[0], is_live)?.bits != 0;
                let first = self.evaluate(&parts[1], is_live && holds)?;
                let second = self.evaluate(&parts[2], is_live && !holds)?;
                return Ok(Number {
                    ty: first.ty.common(second.ty),
                    ..if holds { first } else { second }
                });
            }
            _ => Err("`#if` can compute only with integers and macros".into()),
        };
        match constant {
            Ok((ty, _)) if ty.is_float() => {
                self.diagnostics.error(expression.span, "`#if` cannot compute with floats").fail()
            }
            Ok((ty, value)) => {
                let wide = if ty.is_unsigned() { UnsignedLong } else { Long };
                Ok(Number { ty: wide, bits: ty.convert(value, wide).bits() })
            }
            Err(message) => self.diagnostics.error(expression.span, message).fail(),
        }
    }

    fn binary(
        &mut self,
        operator: Binary,
        operands: &[Expression<'_>; 2],
        is_live: bool,
    ) -> Result<Number, Reported> {
        let left = self.evaluate(&operands[0], is_live)?;
        let is_decided =
            matches!((operator, left.bits != 0), (Binary::And, false) | (Binary::Or, true));
        let right = self.evaluate(&operands[1], is_live && !is_decided)?;
        if operator.is_shift() {
            return Ok(left.shifted(operator, right));
        }
        let ty = left.ty.common(right.ty);
        let Some(opcode) = operator.opcode(ty) else {
            return Ok(match operator {
                Binary::Comma => right,
                _ => (if is_decided { left } else { right }.bits != 0).into(),
            });
        };
        if operator.is_comparison() {
            return Ok(meaning::compare(opcode, ty.scalar(), left.bits, right.bits).into());
        }
        match meaning::binary(opcode, ty.scalar(), left.bits, right.bits) {
            None if is_live => {
                self.diagnostics.error(operands[1].span, "division by zero in `#if`").fail()
            }
            bits => Ok(Number { ty, bits: bits.unwrap_or(0) }),
        }
    }
}
