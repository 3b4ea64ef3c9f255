//! Constant expressions, for extents, labels and the initializers of globals and `const`s.

use loupec_ir::{Constant, meaning};

use super::{Checked, Checker};
use crate::span::Span;
use crate::syntax::ast;
use crate::typed::{
    Expression, ExpressionKind as Kind, FILE_SCOPE, Operand, Place, Pointer, PointerKind, Root,
    Step,
};
use crate::types::Primitive;

impl<'a> Checker<'a, '_> {
    /// The value of something that must be a constant integer, because it is `what`.
    pub(super) fn constant_integer(
        &mut self,
        written: &ast::Expression<'a>,
        what: &str,
    ) -> Checked<i128> {
        let value = self.integer(written, what)?;
        match self.evaluate(&value) {
            Some(known) if value.ty.is_unsigned() => Ok(known.bits().into()),
            Some(known) => Ok(known.signed().into()),
            None => self.error(written.span, format!("{what} must be a constant")).fail(),
        }
    }

    /// Where an initializer needs the program to run, if it does.
    pub(super) fn run_time_part(&self, value: &Operand) -> Option<Span> {
        match value {
            Operand::Scalar(value) => self.evaluate(value).is_none().then_some(value.span),
            Operand::Pointer(pointer) => {
                (!self.is_constant_address(pointer)).then_some(pointer.span)
            }
            Operand::Place(place) => Some(place.span),
        }
    }

    fn is_constant_address(&self, pointer: &Pointer) -> bool {
        let is_constant = |step: &Step| match step {
            Step::Subscript(subscript) => {
                subscript.index.iter().all(|it| self.evaluate(it).is_some())
            }
            Step::Member(..) => true,
        };
        match &pointer.kind {
            PointerKind::Null => true,
            PointerKind::Address(place) | PointerKind::Decay(place) => {
                matches!(place.root, Root::Variable(it) if self.program.variables[it].scope == FILE_SCOPE)
                    && place.steps.iter().all(is_constant)
            }
            PointerKind::Offset(inner, distance) => {
                self.is_constant_address(inner) && self.evaluate(distance).is_some()
            }
            PointerKind::Reshape(inner) => self.is_constant_address(inner),
            _ => false,
        }
    }

    /// The value of `expression`, unless it has to run: for its effects, its inputs or its error.
    pub(super) fn evaluate(&self, expression: &Expression) -> Option<Constant> {
        let holds = |condition| Some(self.evaluate(condition)?.bits() != 0);
        match &expression.kind {
            _ if expression.ty == Primitive::Void => None,
            Kind::Constant(value) => Some(*value),
            Kind::Read(place) => self.known_element(place),
            Kind::Convert(operand) => {
                Some(operand.ty.convert(self.evaluate(operand)?, expression.ty))
            }
            Kind::Instruction(opcode, operands) => {
                let operands: Option<Vec<_>> =
                    operands.iter().map(|operand| self.evaluate(operand)).collect();
                meaning::evaluate(*opcode, expression.ty.ir(), &operands?)
            }
            Kind::And(both) => Some(Constant::boolean(holds(&both[0])? && holds(&both[1])?)),
            Kind::Or(both) => Some(Constant::boolean(holds(&both[0])? || holds(&both[1])?)),
            Kind::Conditional(parts) => {
                self.evaluate(&parts[if holds(&parts[0])? { 1 } else { 2 }])
            }
            _ => None,
        }
    }

    /// The value of a constant, or of an element of a constant array.
    pub(super) fn known_element(&self, place: &Place) -> Option<Constant> {
        let Root::Variable(variable) = place.root else { return None };
        let variable = Some(&self.program.variables[variable]).filter(|found| found.is_known)?;
        let mut position = 0;
        for (step, extent) in place.steps.iter().zip(&variable.ty.extents) {
            let Step::Subscript(subscript) = step else { return None };
            let (index, extent) =
                (self.evaluate(subscript.index.as_ref()?)?.bits(), extent.fixed()?);
            position = position * extent + Some(index).filter(|&index| index < extent)?;
        }
        let found =
            variable.initial.binary_search_by_key(&(0, position), |&(position, _)| position);
        let zero = Constant::zero(place.ty.primitive()?.ir());
        Some(found.map_or(zero, |found| variable.initial[found].1))
    }
}
