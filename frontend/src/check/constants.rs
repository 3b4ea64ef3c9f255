//! Constant expressions, for extents and for the initializers of globals and `const`s.

use loupec_ir::{Constant, meaning};

use super::Checker;
use crate::typed::{Expression, ExpressionKind as Kind, Place};
use crate::types::Primitive;

impl Checker<'_, '_> {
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
        let variable =
            Some(&self.program.variables[place.variable]).filter(|found| found.is_known)?;
        let mut position = 0;
        for (subscript, extent) in place.subscripts.iter().zip(&variable.extents) {
            let (index, extent) =
                (self.evaluate(subscript.index.as_ref()?)?.bits(), extent.fixed()?);
            position = position * extent + Some(index).filter(|&index| index < extent)?;
        }
        let found = variable.initial.binary_search_by_key(&position, |&(position, _)| position);
        Some(found.map_or(Constant::zero(variable.element.ir()), |found| variable.initial[found].1))
    }
}
