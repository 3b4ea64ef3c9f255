//! The condition of an `#if`. It is parsed like any expression, and computed in 64 bits.

use loupec_ir::{Constant, Type, meaning};

use super::Preprocessor;
use crate::diagnostic::Reported;
use crate::lexer::{Kind, Token};
use crate::syntax::ast::{Binary, Expression, ExpressionKind, Unary};
use crate::types::Primitive::{self, Long, UnsignedLong};
use crate::{Dialect, library, literal, syntax};

/// A `long` or an `unsigned long`.
#[derive(Clone, Copy)]
struct Number {
    ty: Primitive,
    bits: u64,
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
        let (resolved, mut expanded) = (self.resolve_defined(line), Vec::new());
        self.macros.expand(resolved, &mut expanded, self.diagnostics)?;
        let Some(expression) = syntax::parse_expression(&expanded) else {
            let span = line.iter().fold(directive.span, |span, token| span.to(token.span));
            return self
                .diagnostics
                .error(span, format!("`#{}` needs an integer expression", directive.text))
                .fail();
        };
        Ok(self.evaluate(&expression, true)?.bits != 0)
    }

    /// Replaces `defined NAME` and `defined(NAME)` by 0 or 1, before NAME can be expanded.
    fn resolve_defined(&self, mut line: &[Token<'a>]) -> Vec<Token<'a>> {
        let mut resolved = Vec::new();
        while let [first, rest @ ..] = line {
            let (tested, rest) = match rest {
                _ if first.text != "defined" => (None, rest),
                [open, name, close, rest @ ..] if open.text == "(" && close.text == ")" => {
                    (Some(name), rest)
                }
                [name, rest @ ..] if name.kind == Kind::Name => (Some(name), rest),
                _ => (None, rest),
            };
            resolved.push(tested.map_or(*first, |name| {
                Token::new(
                    Kind::Number,
                    if self.is_defined(name.text) { "1" } else { "0" },
                    first.span,
                )
            }));
            line = rest;
        }
        resolved
    }

    /// An operand that `&&`, `||` or `?:` skips is not `live`: only its type counts.
    fn evaluate(&mut self, expression: &Expression<'a>, is_live: bool) -> Result<Number, Reported> {
        let constant = match &expression.kind {
            ExpressionKind::Number(text) => literal::number(text, Dialect::C),
            ExpressionKind::Character(text) => {
                literal::character(text).map(|value| (Primitive::Int, value))
            }
            ExpressionKind::Name(name) => Ok(library::constant(name)
                .map_or((Long, Constant::zero(Type::I64)), |known| (known.ty, known.value))),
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
        operands: &[Expression<'a>; 2],
        is_live: bool,
    ) -> Result<Number, Reported> {
        let left = self.evaluate(&operands[0], is_live)?;
        let is_decided =
            matches!((operator, left.bits != 0), (Binary::And, false) | (Binary::Or, true));
        let right = self.evaluate(&operands[1], is_live && !is_decided)?;
        let ty = if operator.is_shift() { left.ty } else { left.ty.common(right.ty) };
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
