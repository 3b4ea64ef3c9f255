//! Expressions on scalars: C's operators, promotions and conversions.

use loupec_ir::{Constant, Opcode, meaning};

use super::scopes::Symbol;
use super::{Checked, Checker};
use crate::literal;
use crate::span::Span;
use crate::syntax::ast::{self, Binary, ExpressionKind as Written, Unary};
use crate::typed::{Expression, ExpressionKind as Kind, Place};
use crate::types::Primitive::{self, Bool, Int, Void};

/// What an expression is wanted for.
impl<'a> Checker<'a, '_> {
    /// An expression that must have a value.
    pub(super) fn value(&mut self, written: &ast::Expression<'a>) -> Checked<Expression> {
        let value = self.expression(written)?;
        if value.ty == Void {
            return self.error(written.span, "this is `void`: it has no value to use").fail();
        }
        Ok(value)
    }

    /// A value that is converted as if by assignment.
    pub(super) fn value_as(
        &mut self,
        written: &ast::Expression<'a>,
        ty: Primitive,
    ) -> Checked<Expression> {
        let value = self.value(written)?;
        self.warn_of_double_detour(&value, ty, false);
        self.warn_of_truncation(&value, ty);
        Ok(value.converted(ty))
    }

    pub(super) fn condition(&mut self, written: &ast::Expression<'a>) -> Checked<Expression> {
        Ok(self.value(written)?.converted(Bool))
    }

    /// A value that must be an integer, because it is `what`.
    pub(super) fn integer(
        &mut self,
        written: &ast::Expression<'a>,
        what: &str,
    ) -> Checked<Expression> {
        let value = self.value(written)?;
        if value.ty.is_float() {
            let message = format!("{what} must be an integer, but this is a `{}`", value.ty);
            return self.error(written.span, message).hint("convert it with `(int)`").fail();
        }
        Ok(value)
    }

    /// An expression whose value is thrown away.
    pub(super) fn effect(&mut self, written: &ast::Expression<'a>) -> Checked<Expression> {
        let mut expression = self.expression(written)?;
        self.ignore(&mut expression);
        Ok(expression)
    }

    /// Marks the calls whose results go unused: those functions need not return one.
    fn ignore(&mut self, expression: &mut Expression) {
        match &mut expression.kind {
            Kind::Call { callee, is_ignored, .. } => {
                *is_ignored = true;
                self.program.functions[*callee].is_ever_ignored = true;
            }
            Kind::Convert(operand) => self.ignore(operand),
            Kind::Comma(both) => self.ignore(&mut both[1]),
            Kind::Conditional(parts) => {
                parts[1..].iter_mut().for_each(|branch| self.ignore(branch))
            }
            _ => {}
        }
    }
}

/// What an expression is made of.
impl<'a> Checker<'a, '_> {
    pub(super) fn expression(&mut self, written: &ast::Expression<'a>) -> Checked<Expression> {
        let span = written.span;
        match &written.kind {
            Written::Number(text) => self.literal(literal::number(text, self.dialect), span),
            Written::Character(text) => {
                self.literal(literal::character(text).map(|value| (Int, value)), span)
            }
            Written::Name(name) => match self.resolve(name, span)? {
                Symbol::Constant(ty, value) => Ok(Expression::constant(value, ty, span)),
                _ => self.read(written),
            },
            Written::Subscript(..) | Written::Dereference(_) => self.read(written),
            Written::Parenthesized(inner) => self.expression(inner),
            Written::Unary(operator, operand) => self.unary(*operator, operand, span),
            Written::Binary(operator, at, operands) => self.binary(*operator, operands, *at),
            Written::Conditional(at, parts) => self.conditional(parts, *at),
            Written::Assign(operator, at, parts) => self.assignment(*operator, parts, *at),
            Written::Step { operator, is_postfix, span, target } => {
                self.refuse_pointer_arithmetic(target, *span)?;
                let place = self.assignable(target)?;
                self.update(
                    place,
                    *operator,
                    Expression::integer(1, Int, *span),
                    *is_postfix,
                    *span,
                )
            }
            Written::Call(callee, arguments) => self.call(callee, arguments, span),
            Written::Cast(target, operand) => self.cast(target, operand, span),
            Written::SizeOf(operand) => self.size_of(operand, span),
            Written::SizeOfType(name, extents) => {
                self.type_name(name).and_then(|ty| self.size_of_type(ty, extents, span))
            }
            Written::Strings(_) | Written::AddressOf(_) => self.refuse_pointer_value(written),
            Written::TooDeep => self.refuse_depth(span),
        }
    }

    fn literal(
        &mut self,
        parsed: Result<(Primitive, Constant), String>,
        span: Span,
    ) -> Checked<Expression> {
        let (ty, value) = parsed.map_err(|message| self.error(span, message).done())?;
        Ok(Expression::constant(value, ty, span))
    }

    fn unary(
        &mut self,
        operator: Unary,
        operand: &ast::Expression<'a>,
        span: Span,
    ) -> Checked<Expression> {
        let operand = match operator {
            Unary::Not => self.condition(operand)?,
            Unary::Complement => self.integer(operand, "the operand of `~`")?,
            Unary::Plus | Unary::Minus => self.value(operand)?,
        };
        let promoted = operand.ty.promoted();
        let (opcode, ty) = match operator {
            Unary::Plus => return Ok(operand.converted(promoted)),
            Unary::Minus => {
                (promoted.choose([Opcode::Negate, Opcode::Negate, Opcode::FloatNegate]), promoted)
            }
            Unary::Complement => (Opcode::Not, promoted),
            Unary::Not => (Opcode::Not, Bool),
        };
        let operand = operand.converted(ty);
        // C has no negative literals, but its readers do.
        let result = match operand
            .as_constant()
            .and_then(|known| meaning::evaluate(opcode, ty.ir(), &[known]))
        {
            Some(known) => Expression::constant(known, ty, span),
            None => Expression::instruction(opcode, vec![operand], ty, span),
        };
        Ok(result.converted(promoted))
    }

    fn binary(
        &mut self,
        operator: Binary,
        [left, right]: &[ast::Expression<'a>; 2],
        span: Span,
    ) -> Checked<Expression> {
        if operator == Binary::Comma {
            let (left, right) = (self.effect(left), self.expression(right));
            let both = Box::new([left?, right?]);
            let ty = both[1].ty;
            return Ok(Expression::new(Kind::Comma(both), ty, span));
        }
        if matches!(operator, Binary::Add | Binary::Subtract) {
            self.refuse_pointer_arithmetic(left, span)?;
            self.refuse_pointer_arithmetic(right, span)?;
        }
        if operator.is_shift() {
            self.warn_of_sum_in_shift(operator, left, right);
        }
        let (left, right) = (self.value(left), self.value(right));
        self.operation(operator, left?, right?, span)
    }

    fn operation(
        &mut self,
        operator: Binary,
        left: Expression,
        right: Expression,
        span: Span,
    ) -> Checked<Expression> {
        if matches!(operator, Binary::And | Binary::Or) {
            let both = Box::new([left.converted(Bool), right.converted(Bool)]);
            let kind = if operator == Binary::And { Kind::And(both) } else { Kind::Or(both) };
            return Ok(Expression::new(kind, Bool, span).converted(Int));
        }
        let (opcode, ty) = self.select_opcode(operator, left.ty, right.ty, span)?;
        let operands = vec![left.converted(ty), right.converted(ty)];
        Ok(match operator.is_comparison() {
            true => Expression::instruction(opcode, operands, Bool, span).converted(Int),
            false => Expression::instruction(opcode, operands, ty, span),
        })
    }

    /// The instruction for an operator, and the type to which both operands are converted.
    fn select_opcode(
        &mut self,
        operator: Binary,
        left: Primitive,
        right: Primitive,
        span: Span,
    ) -> Checked<(Opcode, Primitive)> {
        // A shift's count may be narrowed, since only its lowest bits matter.
        let ty = if operator.is_shift() && !right.is_float() {
            left.promoted()
        } else {
            left.common(right)
        };
        let opcode = operator.opcode(ty).ok_or_else(|| {
            let hint = if operator == Binary::Remainder {
                "use `fmod(x, y)`"
            } else {
                "convert it with `(int)`"
            };
            let message =
                format!("`{}` works on integers, but an operand is a `{ty}`", operator.symbol());
            self.error(span, message).hint(hint).done()
        })?;
        Ok((opcode, ty))
    }

    fn conditional(
        &mut self,
        [test, first, second]: &[ast::Expression<'a>; 3],
        span: Span,
    ) -> Checked<Expression> {
        let (test, first, second) =
            (self.condition(test), self.expression(first), self.expression(second));
        let (test, first, second) = (test?, first?, second?);
        let ty =
            if first.ty == Void || second.ty == Void { Void } else { first.ty.common(second.ty) };
        let parts = Box::new([test, first.converted(ty), second.converted(ty)]);
        Ok(Expression::new(Kind::Conditional(parts), ty, span))
    }

    fn assignment(
        &mut self,
        operator: Option<Binary>,
        [target, value]: &[ast::Expression<'a>; 2],
        span: Span,
    ) -> Checked<Expression> {
        if operator.is_some() {
            self.refuse_pointer_arithmetic(target, span)?;
        }
        let is_array = self.is_pointer_like(value);
        let place = self.assignable(target).inspect_err(|_| {
            if !is_array {
                _ = self.value(value);
            }
        })?;
        let ty = self.program.variables[place.variable].element;
        match operator {
            None => Ok(Expression::new(
                Kind::Assign(place, Box::new(self.value_as(value, ty)?)),
                ty,
                span,
            )),
            Some(operator) => {
                self.value(value).and_then(|value| self.update(place, operator, value, false, span))
            }
        }
    }

    fn update(
        &mut self,
        place: Place,
        operator: Binary,
        operand: Expression,
        yields_old_value: bool,
        span: Span,
    ) -> Checked<Expression> {
        let ty = self.program.variables[place.variable].element;
        let (opcode, computed) = self.select_opcode(operator, ty, operand.ty, span)?;
        self.warn_of_double_detour(&operand, ty, true);
        let operand = Box::new(operand.converted(computed));
        Ok(Expression::new(Kind::Update { place, opcode, operand, yields_old_value }, ty, span))
    }

    fn cast(
        &mut self,
        target: &ast::TypeName<'a>,
        operand: &ast::Expression<'a>,
        span: Span,
    ) -> Checked<Expression> {
        let ty = self.type_name(target)?;
        // `(void)a` silences other compilers' warnings about an unused array.
        if ty == Void && self.is_pointer_like(operand) && matches!(operand.kind, Written::Name(_)) {
            return Ok(Expression::integer(0, Int, operand.span).converted(Void));
        }
        let value = if ty == Void { self.effect(operand)? } else { self.value(operand)? };
        self.warn_of_truncation(&value, ty);
        Ok(if value.ty == ty { value } else { Expression { span, ..value.converted(ty) } })
    }
}
