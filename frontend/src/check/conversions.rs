//! Conversions as if by assignment, and casts.

use std::rc::Rc;

use loupec_ir::Opcode;

use super::{Checked, Checker};
use crate::diagnostic::count;
use crate::span::Span;
use crate::syntax::ast::{self, TypeName};
use crate::typed::{Expression, ExpressionKind as Kind, Operand, Pointer, PointerKind, Step};
use crate::types::Primitive::{self, Bool, Void};
use crate::types::{Type, brackets};

/// What a conversion of a pointer may change, beside adding `const` and making rows elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Licence {
    Nothing,
    /// It may drop `const`. Whether anything is then written is found out in the end.
    Constness,
    /// It may also give the elements rows of any shape.
    Cast,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn converted(
        &mut self,
        operand: Operand,
        ty: &Type,
        span: Span,
    ) -> Checked<Operand> {
        if let Some(ty) = ty.primitive() {
            return self.scalar_as(operand, ty, span).map(Operand::Scalar);
        } else if let Some(target) = ty.target() {
            return self.pointer_as(operand, target, Licence::Nothing, span).map(Operand::Pointer);
        }
        match operand.ty() {
            found if found.agrees_with(ty) => Ok(operand),
            found => {
                let hint =
                    found.target().filter(|it| it.agrees_with(ty)).map(|_| "put `*` before it");
                self.error(span, format!("this has type `{found}`, but `{ty}` is needed"))
                    .maybe_hint(hint)
                    .fail()
            }
        }
    }

    pub(super) fn scalar_as(
        &mut self,
        operand: Operand,
        ty: Primitive,
        span: Span,
    ) -> Checked<Expression> {
        let value = match operand {
            Operand::Pointer(pointer) if ty == Bool => {
                let is_null = Expression::new(Kind::IsNull(pointer), Bool, span);
                Expression::instruction(Opcode::Not, vec![is_null], Bool, span)
            }
            other => self.scalar(other, span)?,
        };
        self.warn_of_double_detour(&value, ty, false);
        self.warn_of_truncation(&value, ty);
        Ok(value.converted(ty))
    }

    /// Requires that an operand is a number.
    pub(super) fn scalar(&mut self, operand: Operand, span: Span) -> Checked<Expression> {
        let (message, hint) = match operand {
            Operand::Scalar(value) if value.ty != Void => return Ok(value),
            Operand::Scalar(_) => {
                return self.error(span, "this is `void`: it has no value to use").fail();
            }
            Operand::Place(place) => (
                format!("this has type `{}`, but a number is needed here", place.ty),
                "name one of its members".into(),
            ),
            Operand::Pointer(pointer) => self.describe_misplaced(&pointer),
        };
        self.error(span, message).hint(hint).fail()
    }

    /// What to say of a pointer that stands where a number must.
    fn describe_misplaced(&self, pointer: &Pointer) -> (String, String) {
        let name = self.program.name_of_pointer(pointer);
        let ty = Type::pointer_to(pointer.target.clone());
        let given = match &pointer.kind {
            _ if name.starts_with('"') => {
                let message = "this is a string, but a number is needed here";
                return (message.into(), "a single character is written 'a'".into());
            }
            PointerKind::Decay(array) => Some(
                array.steps.iter().rev().take_while(|it| matches!(it, Step::Subscript(_))).count(),
            ),
            PointerKind::Read(_) => None,
            PointerKind::Address(_) => {
                return (
                    "this is an address, but a number is needed here".into(),
                    "leave out the `&`".into(),
                );
            }
            _ => {
                return (
                    "this is a pointer, but a number is needed here".into(),
                    "`*` reads what it points to".into(),
                );
            }
        };
        let rank = given.unwrap_or(0) + 1 + pointer.target.extents.len();
        let message = match given {
            None => format!("`{name}` has type `{ty}`, but a single value is needed here"),
            Some(0) => format!("`{name}` is an array, but a single value is needed here"),
            Some(given) => {
                format!(
                    "`{name}` needs {} to name an element, but has {given}",
                    count(rank, "subscript")
                )
            }
        };
        let alternative =
            if given.is_none() && rank == 1 { format!(" or `*{name}`") } else { String::new() };
        let subscripts: String =
            ('i'..='n').cycle().take(rank).map(|counter| format!("[{counter}]")).collect();
        (message, format!("name an element, as in `{name}{subscripts}`{alternative}"))
    }

    /// Requires that an operand is a pointer, or the 0 that stands for `NULL`.
    pub(super) fn pointer(&mut self, operand: Operand, span: Span) -> Checked<Box<Pointer>> {
        let hint = match operand {
            Operand::Pointer(pointer) => return Ok(pointer),
            Operand::Scalar(ref zero)
                if !zero.ty.is_float() && self.evaluate(zero).is_some_and(|it| it.bits() == 0) =>
            {
                return Ok(Pointer::new(PointerKind::Null, Type::from(Void), span));
            }
            Operand::Scalar(Expression { kind: Kind::Read(_), .. }) | Operand::Place(_) => {
                Some("for the address of a variable or an element, put `&` before it")
            }
            Operand::Scalar(_) => {
                self.text[span.range()].starts_with('\'').then_some("a string takes double quotes")
            }
        };
        let message =
            format!("this has type `{}`, but an array or a pointer is needed here", operand.ty());
        self.error(span, message).maybe_hint(hint).fail()
    }

    pub(super) fn pointer_as(
        &mut self,
        operand: Operand,
        target: &Rc<Type>,
        licence: Licence,
        span: Span,
    ) -> Checked<Box<Pointer>> {
        let pointer = self.pointer(operand, span)?;
        self.require_fit(&pointer, target, licence, span)?;
        Ok(retargeted(pointer, target))
    }

    pub(super) fn require_fit(
        &mut self,
        pointer: &Pointer,
        target: &Type,
        licence: Licence,
        span: Span,
    ) -> Checked<()> {
        let found = &pointer.target;
        if found.is_void() {
            return if pointer.is_null() { Ok(()) } else { self.require_size(target, span) };
        }
        let name = || self.program.name_of_pointer(pointer);
        let are_characters = found.element.is_character() && target.element.is_character();
        let (message, hint) = if !found.element.agrees_with(&target.element) && !are_characters {
            let (held, needed) = (&found.element, &target.element);
            match licence {
                Licence::Cast => (
                    "casts between pointer types are not supported".into(),
                    Some(match needed.is_character() {
                        true => {
                            "`free`, `memcpy` and their kin take any pointer without a cast".into()
                        }
                        false => format!(
                            "convert each `{held}` to `{needed}`, or copy their bytes with `memcpy`"
                        ),
                    }),
                ),
                _ => (format!("`{}` holds `{held}`, but `{needed}` is needed here", name()), None),
            }
        } else if found.is_const && !target.is_const && licence == Licence::Nothing {
            (
                format!(
                    "`{}` is `const`, so only a pointer or parameter that is `const` can take it",
                    name()
                ),
                None,
            )
        } else if target.is_array()
            && !found.has_shape_of(target)
            && !pointer.is_generic
            && licence != Licence::Cast
        {
            let [found, needed] = [&**found, target]
                .map(|row| format!("{}[]{}", row.element, brackets(&row.extents)));
            (format!("this is `{found}`, but `{needed}` is needed here"), None)
        } else {
            return Ok(());
        };
        let declaration = match &pointer.kind {
            PointerKind::Read(place) | PointerKind::Decay(place) | PointerKind::Address(place) => {
                self.declaration_of(place)
            }
            _ => None,
        };
        let report = self.error(span, message).maybe_hint(hint);
        declaration.inspect(|&span| _ = report.related(span, "declared here"));
        report.fail()
    }

    pub(super) fn cast(
        &mut self,
        name: &TypeName<'a>,
        written: &ast::Expression<'a>,
        span: Span,
    ) -> Checked<Operand> {
        let ty = self.type_name(name)?;
        if ty.is_void() {
            return Ok(Operand::Scalar(Expression {
                span,
                ..self.effect(written)?.converted(Void)
            }));
        }
        match (self.operand(written)?, ty.primitive(), ty.target()) {
            (Operand::Pointer(_), Some(number), _) if number != Bool => (self
                .error(span, "a pointer cannot be converted to a number"))
            .hint("its value would differ from run to run; subtract the start of its array")
            .fail(),
            (operand @ Operand::Pointer(_), Some(truth), _) => {
                self.scalar_as(operand, truth, span).map(Operand::Scalar)
            }
            (operand, Some(ty), _) => {
                let value = self.scalar(operand, written.span)?;
                self.warn_of_truncation(&value, ty);
                Ok(Operand::Scalar(if value.ty == ty {
                    value
                } else {
                    Expression { span, ..value.converted(ty) }
                }))
            }
            // The pointer keeps its own type, for the function of the library that it is meant for.
            (operand, _, Some(target)) if target.is_void() => {
                let pointer = self.pointer(operand, written.span)?;
                Ok(Operand::Pointer(Box::new(Pointer { is_generic: true, ..*pointer })))
            }
            (operand, _, Some(target)) => {
                self.pointer_as(operand, target, Licence::Cast, span).map(Operand::Pointer)
            }
            (operand, ..) => self.converted(operand, &ty, written.span),
        }
    }
}

/// A pointer that [fits](Checker::require_fit) `target`, as one to that.
pub(super) fn retargeted(pointer: Box<Pointer>, target: &Rc<Type>) -> Box<Pointer> {
    let span = pointer.span;
    let kind = match pointer.kind {
        PointerKind::Conditional(test, arms) if pointer.target.is_void() => {
            PointerKind::Conditional(test, arms.map(|arm| retargeted(arm, target)))
        }
        PointerKind::After(first, inner) if pointer.target.is_void() => {
            PointerKind::After(first, retargeted(inner, target))
        }
        kind if pointer.target.is_void() || pointer.target.extents == target.extents => kind,
        _ => PointerKind::Reshape(pointer),
    };
    Pointer::new(kind, target.clone(), span)
}

/// The same pointer, to single elements in place of rows.
pub(super) fn flattened(pointer: Box<Pointer>) -> Box<Pointer> {
    let element = Rc::new(pointer.target.shaped(&[]));
    retargeted(pointer, &element)
}
