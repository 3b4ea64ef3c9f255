//! `sizeof`. It runs no code unless what it measures has a run-time extent (C17 6.5.3.4).

use super::declarations::excess_size;
use super::scopes::Symbol;
use super::{Checked, Checker, all};
use crate::span::Span;
use crate::syntax::ast::{self, ExpressionKind as Written};
use crate::typed::{Expression, ExpressionKind as Kind, Extent, Place, Storage, Variable};
use crate::types::Primitive::{self, UnsignedLong, Void};

impl<'a> Checker<'a, '_> {
    pub(super) fn size_of(
        &mut self,
        operand: &ast::Expression<'a>,
        span: Span,
    ) -> Checked<Expression> {
        let operand = operand.without_parentheses();
        let place = match &operand.kind {
            Written::Name(name) if matches!(self.scopes.get(name), Some(Symbol::Variable(_))) => {
                self.unmarked_place(operand)?
            }
            Written::Subscript(..) | Written::Dereference(_) => self.unmarked_place(operand)?,
            Written::Strings(parts) => return Ok(size(self.joined(parts)?.len() as u64 + 1, span)),
            _ => None,
        };
        match place {
            Some(place) => self.size_of_place(place, span),
            None => {
                let ty = self.expression(operand)?.ty;
                self.size_of_type(ty, &[], span)
            }
        }
    }

    fn size_of_place(&mut self, place: Place, span: Span) -> Checked<Expression> {
        let Variable { name, element, storage, .. } = *self.variable_of(&place);
        let extents = self.remaining_extents(&place);
        if let Some(count) = extents.iter().map(Extent::fixed).product::<Option<u64>>() {
            return Ok(size(count * element.bytes(), span));
        }
        match extents[0] {
            Extent::Open if storage == Storage::ArrayParameter => {
                let message =
                    format!("`{name}` is a parameter, so this is the size of a pointer: 8");
                self.diagnostics
                    .warning(span, message)
                    .hint("pass the array's length as another parameter");
                Ok(size(8, span))
            }
            Extent::Open => {
                self.error(span, format!("the size of `{name}` is not known yet")).fail()
            }
            _ => Ok(Expression::new(Kind::Size(place), UnsignedLong, span)),
        }
    }

    /// The size of a `ty`, or of an array of them, as in `sizeof(int[n][8])`.
    pub(super) fn size_of_type(
        &mut self,
        ty: Primitive,
        extents: &[ast::Extent<'a>],
        span: Span,
    ) -> Checked<Expression> {
        if ty == Void {
            return self.error(span, "`void` has no size").fail();
        }
        let extents = all(extents.iter().map(|extent| self.extent(extent, false, true)))?;
        if let Some(excess) = excess_size(ty, &extents) {
            return self.error(span, format!("this type {excess}")).fail();
        }
        Ok(match extents.iter().map(Extent::fixed).product::<Option<u64>>() {
            Some(count) => size(count * ty.bytes(), span),
            None => Expression::new(Kind::SizeOfType(ty, extents), UnsignedLong, span),
        })
    }
}

fn size(bytes: u64, span: Span) -> Expression {
    Expression::integer(bytes as i64, UnsignedLong, span)
}
