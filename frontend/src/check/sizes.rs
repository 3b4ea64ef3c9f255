//! `sizeof`. It runs no code unless what it measures has a run-time extent (C17 6.5.3.4).

use super::{Checked, Checker};
use crate::span::Span;
use crate::syntax::ast;
use crate::typed::{
    Expression, ExpressionKind as Kind, Operand, Place, Root, Step, Storage, Subscript,
};
use crate::types::Primitive::UnsignedLong;
use crate::types::{Extent, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn size_of(
        &mut self,
        written: &ast::Expression<'a>,
        span: Span,
    ) -> Checked<Expression> {
        let place = match self.unread(written)? {
            Operand::Place(place) => place,
            value => return self.size_of_type(value.ty(), span),
        };
        let name = || self.program.name_of_place(&place.root, &place.steps);
        if place.ty.extents.contains(&Extent::Open) {
            let message = format!("the size of `{}` is not known yet", name());
            return self.error(span, message).fail();
        }
        let is_parameter =
            |variable: usize| self.program.variables[variable].storage == Storage::Parameter;
        if place.ty.target().is_some() && place.as_variable().is_some_and(is_parameter) {
            let message =
                format!("`{}` is a parameter, so this is the size of a pointer: 8", name());
            self.diagnostics
                .warning(span, message)
                .hint("pass the array's length as another parameter");
        }
        let Place { root, steps, ty, .. } = *place;
        let mut size = self.size_of_type(ty, span)?;
        if size.as_constant().is_none() {
            // The subscripts are not checked, since every row has that size and none is touched.
            for step in steps.into_iter().rev() {
                if let Step::Subscript(Subscript { index: Some(index), .. }) = step {
                    size = index.followed_by(size);
                }
            }
            if let Root::Pointee(pointer) = root {
                size = Operand::Pointer(pointer).discarded(span).followed_by(size);
            }
        }
        Ok(size)
    }

    pub(super) fn size_of_type(&mut self, ty: Type, span: Span) -> Checked<Expression> {
        if ty.is_void() {
            return self.error(span, "`void` has no size").fail();
        }
        self.require_size(&ty, span)?;
        Ok(match ty.count().zip(ty.element.bytes()) {
            Some((count, bytes)) => Expression::integer((count * bytes) as i64, UnsignedLong, span),
            None => Expression::new(Kind::Size(Box::new(ty)), UnsignedLong, span),
        })
    }
}
