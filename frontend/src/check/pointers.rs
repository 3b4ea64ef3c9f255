//! Operators on pointers.

use std::rc::Rc;

use loupec_ir::Opcode;

use super::conversions::{Licence, retargeted};
use super::{Checked, Checker};
use crate::span::Span;
use crate::syntax::ast::Binary;
use crate::typed::{Expression, ExpressionKind as Kind, Operand, Pointer, PointerKind};
use crate::types::Primitive::{Bool, Int, Long};
use crate::types::Type;

/// An operand, and where it was written.
pub(super) type Written = (Operand, Span);

impl Checker<'_, '_> {
    /// An operation of which at least one operand is a pointer.
    pub(super) fn pointer_operation(
        &mut self,
        operator: Binary,
        left: Written,
        right: Written,
        span: Span,
    ) -> Checked<Operand> {
        match (operator, left, right) {
            (
                Binary::Add | Binary::Subtract,
                (Operand::Pointer(pointer), _),
                (steps @ Operand::Scalar(_), at),
            )
            | (Binary::Add, (steps @ Operand::Scalar(_), at), (Operand::Pointer(pointer), _)) => {
                let distance = self.distance(&pointer.target, operator, (steps, at), span)?;
                let mut moved = pointer.wrapped(|pointer| PointerKind::Offset(pointer, distance));
                moved.span = span;
                Ok(Operand::Pointer(moved))
            }
            (_, left, right) if operator.is_comparison() || operator == Binary::Subtract => {
                self.relation(operator, left, right, span).map(Operand::Scalar)
            }
            (_, left, right) => {
                let culprit = if matches!(left.0, Operand::Pointer(_)) { left } else { right };
                self.scalar(culprit.0, culprit.1).map(Operand::Scalar)
            }
        }
    }

    /// How many elements `+` or `-` moves a pointer to `target` forward.
    pub(super) fn distance(
        &mut self,
        target: &Type,
        operator: Binary,
        (steps, at): Written,
        span: Span,
    ) -> Checked<Box<Expression>> {
        let steps = self.scalar(steps, at)?;
        if steps.ty.is_float() || !matches!(operator, Binary::Add | Binary::Subtract) {
            return self
                .error(span, "a pointer can only have an integer added or subtracted")
                .fail();
        } else if target.is_void() {
            return self
                .error(span, "this points to `void`")
                .hint("assign it to a pointer first")
                .fail();
        }
        let steps = steps.converted(Long);
        Ok(Box::new(match (operator, steps.as_constant()) {
            (Binary::Add, _) => steps,
            (_, Some(known)) => Expression::integer(known.signed().wrapping_neg(), Long, span),
            _ => Expression::instruction(Opcode::Negate, vec![steps], Long, span),
        }))
    }

    /// A comparison or a difference.
    fn relation(
        &mut self,
        operator: Binary,
        left: Written,
        right: Written,
        span: Span,
    ) -> Checked<Expression> {
        // A pointer beside a number is more likely to lack its subscript than the number its `&`.
        let is_number = |(operand, _): &Written| matches!(operand, Operand::Scalar(it) if self.evaluate(it).is_none_or(|it| it.bits() != 0));
        if is_number(&left) || is_number(&right) {
            let culprit = if is_number(&left) { right } else { left };
            return self.scalar(culprit.0, culprit.1);
        }
        let [first, second] = self.alike(left, right)?;
        if !matches!(operator, Binary::Equal | Binary::NotEqual) {
            let ty = if operator == Binary::Subtract { Long } else { Bool };
            let opcode = operator.opcode(Long).expect("it is arithmetic");
            return Ok(Expression::new(Kind::Positions(opcode, [first, second]), ty, span)
                .converted(ty.promoted()));
        }
        let is_literal = |pointer: &Pointer| self.program.name_of_pointer(pointer).starts_with('"');
        if is_literal(&first) || is_literal(&second) {
            (self
                .diagnostics
                .warning(span, "this compares the addresses of strings, not their characters"))
            .hint("use `strcmp(a, b) == 0`");
        }
        let kind = match (first.is_null(), second.is_null()) {
            (_, true) => Kind::IsNull(first),
            (true, _) => Kind::IsNull(second),
            _ => Kind::Coincide([first, second]),
        };
        let mut result = Expression::new(kind, Bool, span);
        if operator == Binary::NotEqual {
            result = Expression::instruction(Opcode::Not, vec![result], Bool, span);
        }
        Ok(result.converted(Int))
    }

    /// Two pointers, converted to one type.
    pub(super) fn alike(&mut self, left: Written, right: Written) -> Checked<[Box<Pointer>; 2]> {
        let pointers = [self.pointer(left.0, left.1)?, self.pointer(right.0, right.1)?];
        let [first, second] = pointers.each_ref().map(|pointer| &pointer.target);
        let model = if first.is_void() { second } else { first };
        let target =
            Rc::new(Type { is_const: first.is_const || second.is_const, ..Type::clone(model) });
        if !target.is_void() {
            self.require_fit(&pointers[0], &target, Licence::Nothing, left.1)?;
            self.require_fit(&pointers[1], &target, Licence::Nothing, right.1)?;
        }
        Ok(pointers.map(|pointer| retargeted(pointer, &target)))
    }
}
