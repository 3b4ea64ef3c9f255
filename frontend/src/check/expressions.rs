//! Expressions: what they are made of, and C's operators on numbers.

use loupec_ir::{Constant, Opcode, meaning};

use super::{Checked, Checker};
use crate::literal;
use crate::span::Span;
use crate::syntax::ast::{self, Binary, ExpressionKind as Written, Unary};
use crate::typed::{
    Call, Expression, ExpressionKind as Kind, Operand, Place, Pointer, PointerKind, Root, Subscript,
};
use crate::types::Primitive::{self, Bool, Int};

/// What an expression is wanted for.
impl<'a> Checker<'a, '_> {
    /// An expression of any type, for its value.
    pub(super) fn operand(&mut self, written: &ast::Expression<'a>) -> Checked<Operand> {
        Ok(match self.unread(written)? {
            Operand::Place(place) => self.read(place),
            value => value,
        })
    }

    /// An expression that must be a number.
    pub(super) fn value(&mut self, written: &ast::Expression<'a>) -> Checked<Expression> {
        let operand = self.operand(written)?;
        self.scalar(operand, written.span)
    }

    /// A value that is converted as if by assignment.
    pub(super) fn value_as(
        &mut self,
        written: &ast::Expression<'a>,
        ty: Primitive,
    ) -> Checked<Expression> {
        let operand = self.operand(written)?;
        self.scalar_as(operand, ty, written.span)
    }

    pub(super) fn condition(&mut self, written: &ast::Expression<'a>) -> Checked<Expression> {
        self.value_as(written, Bool)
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
        let mut expression = self.operand(written)?.discarded(written.span);
        self.ignore(&mut expression);
        Ok(expression)
    }

    /// Marks the calls whose results go unused: those functions need not return one.
    fn ignore(&mut self, expression: &mut Expression) {
        match &mut expression.kind {
            Kind::Call(call) => self.ignore_call(call),
            Kind::Discard(operand) => match &mut **operand {
                Operand::Pointer(pointer) => {
                    if let PointerKind::Call(call) = &mut pointer.kind {
                        self.ignore_call(call);
                    }
                }
                Operand::Place(place) => {
                    if let (Root::After(first, _), []) = (&mut place.root, &place.steps[..]) {
                        self.ignore(first);
                    }
                }
                Operand::Scalar(_) => {}
            },
            Kind::Convert(operand) => self.ignore(operand),
            Kind::Comma(both) => self.ignore(&mut both[1]),
            Kind::Conditional(parts) => {
                parts[1..].iter_mut().for_each(|branch| self.ignore(branch))
            }
            _ => {}
        }
    }

    fn ignore_call(&mut self, call: &mut Call) {
        call.is_ignored = true;
        self.program.functions[call.callee].is_ever_ignored = true;
    }
}

/// What an expression is made of.
impl<'a> Checker<'a, '_> {
    /// An expression that is still a place if it names one.
    pub(super) fn unread(&mut self, written: &ast::Expression<'a>) -> Checked<Operand> {
        use Operand::{Place, Scalar};
        let span = written.span;
        match &written.kind {
            Written::Parenthesized(inner) => self.unread(inner),
            _ if let Some(bytes) = self.literal_bytes(written) => {
                Ok(Place(self.string(&bytes?, span)))
            }
            Written::Strings(_) => unreachable!("it has bytes"),
            Written::Number(text) => {
                self.literal(literal::number(text, self.dialect), span).map(Scalar)
            }
            Written::Character(text) => {
                self.literal(literal::character(text).map(|value| (Int, value)), span).map(Scalar)
            }
            Written::Name(name) => self.name(name, span),
            Written::Subscript(bracket, parts) => self.subscript(parts, *bracket).map(Place),
            Written::Dereference(pointer) => self.dereference(pointer, span).map(Place),
            Written::Member(whole, words) => self.member(whole, **words).map(Place),
            Written::CompoundLiteral(name, list) => {
                self.compound_literal(name, list, span).map(Place)
            }
            Written::AddressOf(target) => self.address_of(target, span).map(Operand::Pointer),
            Written::Unary(operator, operand) => self.unary(*operator, operand, span).map(Scalar),
            Written::Binary(Binary::Comma, at, operands) => self.comma(operands, *at),
            Written::Binary(operator, at, operands) => self.binary(*operator, operands, *at),
            Written::Conditional(at, parts) => self.conditional(parts, *at),
            Written::Assign(operator, at, parts) => self.assignment(*operator, parts, *at),
            Written::Step { operator, is_postfix, span, target } => {
                let (place, one) = (self.assignable(target)?, Expression::integer(1, Int, *span));
                self.update(place, *operator, (Scalar(one), *span), *is_postfix, *span)
            }
            Written::Call(callee, arguments) => self.call(callee, arguments, span),
            Written::Cast(target, operand) => self.cast(target, operand, span),
            Written::SizeOf(operand) => self.size_of(operand, span).map(Scalar),
            Written::SizeOfType(name) => {
                self.type_name(name).and_then(|ty| self.size_of_type(ty, span)).map(Scalar)
            }
            Written::TooDeep => self.refuse_depth(span),
        }
    }

    fn dereference(&mut self, written: &ast::Expression<'a>, span: Span) -> Checked<Box<Place>> {
        let pointer = self.unread(written)?;
        self.subscripted(pointer, Subscript { index: None, span }, written.span)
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

    fn comma(&mut self, [left, right]: &[ast::Expression<'a>; 2], span: Span) -> Checked<Operand> {
        let (first, then) = (self.effect(left), self.operand(right));
        Ok(then?.after(first?, span))
    }

    fn binary(
        &mut self,
        operator: Binary,
        [left, right]: &[ast::Expression<'a>; 2],
        span: Span,
    ) -> Checked<Operand> {
        if matches!(operator, Binary::And | Binary::Or) {
            let (left, right) = (self.condition(left), self.condition(right));
            let both = Box::new([left?, right?]);
            let kind = if operator == Binary::And { Kind::And(both) } else { Kind::Or(both) };
            return Ok(Operand::Scalar(Expression::new(kind, Bool, span).converted(Int)));
        }
        if operator.is_shift() {
            self.warn_of_sum_in_shift(operator, left, right);
        }
        let (first, second) = (self.operand(left), self.operand(right));
        let (first, second) = (first?, second?);
        if matches!(first, Operand::Pointer(_)) || matches!(second, Operand::Pointer(_)) {
            return self.pointer_operation(
                operator,
                (first, left.span),
                (second, right.span),
                span,
            );
        }
        let (first, second) = (self.scalar(first, left.span), self.scalar(second, right.span));
        self.operation(operator, first?, second?, span).map(Operand::Scalar)
    }

    fn operation(
        &mut self,
        operator: Binary,
        left: Expression,
        right: Expression,
        span: Span,
    ) -> Checked<Expression> {
        let (opcode, ty) = self.select_opcode(operator, left.ty, right.ty, span)?;
        let operands = vec![left.converted(ty), right.converted(ty)];
        Ok(match operator.is_comparison() {
            true => Expression::instruction(opcode, operands, Bool, span).converted(Int),
            false => Expression::instruction(opcode, operands, ty, span),
        })
    }

    /// The instruction for an operator, and the type to which both operands are converted.
    pub(super) fn select_opcode(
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
        [test, left, right]: &[ast::Expression<'a>; 3],
        span: Span,
    ) -> Checked<Operand> {
        let (test, first, second) = (self.condition(test), self.operand(left), self.operand(right));
        match (test?, first?, second?) {
            (test, Operand::Scalar(first), Operand::Scalar(second)) => {
                Ok(Operand::Scalar(Expression::choice(test, first, second, span)))
            }
            (test, Operand::Place(first), second) => {
                let chosen =
                    self.temporary("chosen", "... ? ... : ...".into(), first.ty.clone(), span);
                let [first, second] = [(Operand::Place(first), left.span), (second, right.span)]
                    .map(|(value, at)| {
                        Ok(self
                            .assign(self.variable_place(chosen, span), value, at, span)?
                            .discarded(span))
                    });
                let choice = Expression::choice(test, first?, second?, span);
                Ok(Operand::Place(self.variable_place(chosen, span).after(choice)))
            }
            (test, first, second) => {
                let arms = self.alike((first, left.span), (second, right.span))?;
                let target = arms[0].target.clone();
                Ok(Operand::Pointer(Pointer::new(
                    PointerKind::Conditional(Box::new(test), arms),
                    target,
                    span,
                )))
            }
        }
    }
}
