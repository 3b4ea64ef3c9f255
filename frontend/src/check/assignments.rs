//! `=`, `+=`, `++` and their kin.

use super::pointers::Written;
use super::{Checked, Checker};
use crate::span::Span;
use crate::syntax::ast::{self, Binary};
use crate::typed::{
    Expression, ExpressionKind as Kind, Operand, Place, Pointer, PointerKind, Root,
};

impl<'a> Checker<'a, '_> {
    pub(super) fn assignment(
        &mut self,
        operator: Option<Binary>,
        [target, value]: &[ast::Expression<'a>; 2],
        span: Span,
    ) -> Checked<Operand> {
        let (place, operand) = (self.assignable(target), self.operand(value));
        match operator {
            None => self.assign(place?, operand?, value.span, span),
            Some(operator) => self.update(place?, operator, (operand?, value.span), false, span),
        }
    }

    pub(super) fn assign(
        &mut self,
        place: Box<Place>,
        value: Operand,
        written: Span,
        span: Span,
    ) -> Checked<Operand> {
        let ty = place.ty.clone();
        Ok(match self.converted(value, &ty, written)? {
            Operand::Scalar(value) => {
                let ty = value.ty;
                Operand::Scalar(Expression::new(Kind::Assign(place, Box::new(value)), ty, span))
            }
            Operand::Pointer(pointer) => {
                self.store_pointer(place.as_variable(), &pointer, written);
                Operand::Pointer(pointer.wrapped(|pointer| PointerKind::Assign(place, pointer)))
            }
            Operand::Place(source) => {
                Operand::Place(Place::new(Root::Copy(Box::new([*place, *source])), ty, span))
            }
        })
    }

    pub(super) fn update(
        &mut self,
        place: Box<Place>,
        operator: Binary,
        operand: Written,
        yields_old_value: bool,
        span: Span,
    ) -> Checked<Operand> {
        if let Some(target) = place.ty.target().cloned() {
            let distance = self.distance(&target, operator, operand, span)?;
            let kind = PointerKind::Update { place, distance, yields_old_value };
            return Ok(Operand::Pointer(Pointer::new(kind, target, span)));
        }
        let Some(ty) = place.ty.primitive() else {
            return self.scalar(Operand::Place(place), span).map(Operand::Scalar);
        };
        let operand = self.scalar(operand.0, operand.1)?;
        let (opcode, computed) = self.select_opcode(operator, ty, operand.ty, span)?;
        self.warn_of_double_detour(&operand, ty, true);
        let operand = Box::new(operand.converted(computed));
        Ok(Operand::Scalar(Expression::new(
            Kind::Update { place, opcode, operand, yields_old_value },
            ty,
            span,
        )))
    }

    /// The target of an assignment, `++` or `--`.
    pub(super) fn assignable(&mut self, written: &ast::Expression<'a>) -> Checked<Box<Place>> {
        match self.unread(written)? {
            Operand::Place(place) if place.ty.is_array() => {
                let name = self.program.name_of_place(&place.root, &place.steps);
                let hint = match place.ty.element.is_character() && place.ty.extents.len() == 1 {
                    true => "copy a string with `strcpy`",
                    false => "assign its elements one by one, or with `memcpy`",
                };
                self.error(
                    written.span,
                    format!("`{name}` is an array, so it cannot be changed as a whole"),
                )
                .hint(hint)
                .fail()
            }
            Operand::Place(place) if matches!(place.root, Root::Variable(_) | Root::Pointee(_)) => {
                self.write_to(&place, written.span, "it cannot be changed")?;
                Ok(place)
            }
            _ => (self.error(written.span, "only a variable or a part of one can be assigned to"))
                .hint("a comparison is written `==`")
                .fail(),
        }
    }

    /// Requires that `place` may be written, and notes that it is.
    pub(super) fn write_to(&mut self, place: &Place, at: Span, consequence: &str) -> Checked<()> {
        self.require_writable(place, at, consequence)?;
        self.access(place);
        if let Some(variable) = place.as_variable() {
            self.program.variables[variable].is_assigned = true;
        }
        self.note_write(self.sources_of_place(place), at);
        Ok(())
    }

    pub(super) fn require_writable(
        &mut self,
        place: &Place,
        at: Span,
        consequence: &str,
    ) -> Checked<()> {
        if !place.ty.is_const {
            return Ok(());
        }
        let (name, declaration) =
            (self.program.name_of_place(&place.root, &place.steps), self.declaration_of(place));
        let report = self.error(at, format!("`{name}` is `const`, so {consequence}"));
        declaration.inspect(|&span| _ = report.related(span, "declared here"));
        report.fail()
    }
}
