//! The functions of C++ whose type follows from their arguments.

use loupec_ir::Opcode::{self, *};

use super::{Checked, Checker, all};
use crate::span::Span;
use crate::syntax::ast;
use crate::typed::{Expression, ExpressionKind as Kind, Statement};
use crate::types::Primitive::{self, Double, Float, Int, Void};

impl<'a> Checker<'a, '_> {
    /// `std::sqrt` and its kin work in `float` only if every argument is one.
    pub(super) fn overloaded(
        &mut self,
        opcode: Opcode,
        arguments: &[ast::Expression<'a>],
        span: Span,
    ) -> Checked<Expression> {
        let values = all(arguments.iter().map(|argument| self.value(argument)))?;
        let ty = if values.iter().all(|value| value.ty == Float) { Float } else { Double };
        Ok(Expression::instruction(opcode, converted(values, ty), ty, span))
    }

    pub(super) fn magnitude(
        &mut self,
        argument: &ast::Expression<'a>,
        span: Span,
    ) -> Checked<Expression> {
        let value = self.value(argument)?;
        let ty = value.ty.promoted();
        let (opcode, value) =
            (if ty.is_float() { FloatAbsolute } else { Absolute }, value.converted(ty));
        Ok(if ty.is_unsigned() {
            value
        } else {
            Expression::instruction(opcode, vec![value], ty, span)
        })
    }

    /// `std::min` or `std::max`, of any number of arguments, as in the bounds of a book's loops.
    pub(super) fn extreme(
        &mut self,
        is_maximum: bool,
        arguments: &[ast::Expression<'a>],
        span: Span,
    ) -> Checked<Expression> {
        const MOST_ARGUMENTS: usize = 8;
        if arguments.len() > MOST_ARGUMENTS {
            let message = format!("this has more than the limit of {MOST_ARGUMENTS} arguments");
            return self.error(span, message).fail();
        }
        let values = all(arguments.iter().map(|argument| self.value(argument)))?;
        let ty = values.iter().fold(Int, |ty, value| ty.common(value.ty));
        let opcode = ty.choose(match is_maximum {
            true => [SignedMaximum, UnsignedMaximum, FloatGreater],
            false => [SignedMinimum, UnsignedMinimum, FloatLess],
        });
        let values = converted(values, ty);
        // `fmin` and `fmax` would treat NaN differently.
        if ty.is_float() {
            return Ok(Expression::new(Kind::Extreme(opcode, values), ty, span));
        }
        let of_two = |first, second| Expression::instruction(opcode, vec![first, second], ty, span);
        Ok(values.into_iter().reduce(of_two).expect("there are at least two"))
    }

    pub(super) fn swap(
        &mut self,
        arguments: [&ast::Expression<'a>; 2],
        span: Span,
    ) -> Checked<Expression> {
        let [first, second] = arguments.map(|argument| self.assignable(argument));
        let places = [first?, second?];
        let [first, second] = places.each_ref().map(|place| &place.ty);
        if !first.agrees_with(second) {
            let message = format!("a swap needs one type, but has `{first}` and `{second}`");
            return self.error(span, message).fail();
        }
        match (first.primitive(), places.each_ref().map(|place| place.as_variable())) {
            (Some(_), _) => {}
            (None, [Some(one), Some(other)]) if first.target().is_some() => {
                let spare = self.temporary("swapped", "swapped".into(), first.clone(), span);
                let mut steps = Vec::new();
                for (to, from) in [(spare, one), (one, other), (other, spare)] {
                    let value = self.read(self.variable_place(from, span));
                    let step = self.assign(self.variable_place(to, span), value, span, span)?;
                    steps.push(Statement::Evaluate(step.discarded(span)));
                }
                return Ok(Expression::new(
                    Kind::Run(Box::new(Statement::Sequence(steps))),
                    Void,
                    span,
                ));
            }
            _ => {
                let message = "a swap takes two numbers, or two pointer variables";
                return self.error(span, message).hint("use a third variable").fail();
            }
        }
        Ok(Expression::new(Kind::Swap(places), Void, span))
    }
}

fn converted(values: Vec<Expression>, ty: Primitive) -> Vec<Expression> {
    values.into_iter().map(|value| value.converted(ty)).collect()
}
