//! Statements.

use loupec_ir::Opcode;

use super::expansion::Expansion;
use super::{Checked, Checker, all};
use crate::span::Span;
use crate::syntax::ast::{self, StatementKind as Written};
use crate::typed::{Expression, Loop, LoopKind, Operand, Statement, VariableIndex};
use crate::types::Primitive;

impl<'a> Checker<'a, '_> {
    pub(super) fn statements(
        &mut self,
        statements: &[ast::Statement<'a>],
    ) -> Checked<Vec<Statement>> {
        all(statements.iter().map(|statement| self.statement(statement)))
    }

    pub(super) fn statement(&mut self, statement: &ast::Statement<'a>) -> Checked<Statement> {
        let span = statement.span;
        match &statement.kind {
            Written::Empty => Ok(Statement::NOTHING),
            Written::Declaration(declaration) => self.declaration(declaration),
            Written::Expression(expression) => self.effect(expression).map(Statement::Evaluate),
            Written::Block(block) => self.in_scope(|checker, scope| {
                Ok(Statement::Block(scope, block.liberties, checker.statements(&block.statements)?))
            }),
            Written::If(test, first, second) => {
                let test = self.condition(test);
                if let (Ok(test), Some(_)) = (&test, &self.expansion)
                    && let Some(known) = self.evaluate(test)
                {
                    let taken = if known.bits() != 0 { Some(first) } else { second.as_ref() };
                    return taken.map_or(Ok(Statement::NOTHING), |taken| self.statement(taken));
                }
                let first = self.statement(first);
                let second =
                    second.as_ref().map_or(Ok(Statement::NOTHING), |second| self.statement(second));
                Ok(Statement::If(test?, Box::new([first?, second?])))
            }
            Written::While(test, body) => {
                self.repetition(LoopKind::While, span, Some(test), None, body)
            }
            Written::Do(body, test) => self.repetition(LoopKind::Do, span, Some(test), None, body),
            Written::For(parts) => self.in_scope(|checker, scope| {
                let start = checker.statement(&parts.start);
                let (condition, step) = (parts.condition.as_ref(), parts.step.as_ref());
                let repeated =
                    checker.repetition(LoopKind::For, span, condition, step, &parts.body);
                Ok(Statement::Block(scope, None, vec![start?, repeated?]))
            }),
            Written::Switch(value, body) => self.switch(value, body),
            Written::Case(value) => self.case(value.as_ref(), span),
            Written::Label(name) => self.label(*name),
            Written::Goto(name) => Ok(self.goto(*name)),
            Written::Break if !self.jumps.can_break() => {
                self.error(span, "this `break` is not inside a loop or a `switch`").fail()
            }
            Written::Continue if self.jumps.loop_depth == 0 => {
                self.error(span, "this `continue` is not inside a loop").fail()
            }
            Written::Break => Ok(Statement::Break),
            Written::Continue => Ok(Statement::Continue),
            Written::Return(value) => self.return_statement(value.as_ref(), span),
            Written::Attribute(name, condition) if name.text == "assume" => {
                self.claim(Opcode::CheckAssume, condition, name.span).map(Statement::Evaluate)
            }
            Written::Attribute(name, _) => (self
                .error(name.span, format!("the attribute `{}` is not supported", name.text)))
            .hint("the only one is `[[assume(condition)]];`")
            .fail(),
            Written::TooDeep => self.refuse_depth(span),
        }
    }

    /// The check for an `assert` or an `assume`, which quotes the condition.
    pub(super) fn claim(
        &mut self,
        opcode: Opcode,
        condition: &ast::Expression<'a>,
        span: Span,
    ) -> Checked<Expression> {
        const LONGEST_QUOTATION: usize = 500;
        let written = &self.text[condition.span.range()];
        let words: Vec<_> =
            written[..written.floor_char_boundary(LONGEST_QUOTATION)].split_whitespace().collect();
        let operands = vec![self.condition(condition)?, Expression::text(words.join(" "), span)];
        Ok(Expression::instruction(opcode, operands, Primitive::Void, span))
    }

    fn repetition(
        &mut self,
        kind: LoopKind,
        keyword: Span,
        condition: Option<&ast::Expression<'a>>,
        step: Option<&ast::Expression<'a>>,
        body: &ast::Statement<'a>,
    ) -> Checked<Statement> {
        let condition = condition.map(|condition| self.condition(condition)).transpose();
        let step = step.map(|step| self.effect(step)).transpose();
        self.jumps.loop_depth += 1;
        let body = self.statement(body);
        self.jumps.loop_depth -= 1;
        let condition =
            condition?.filter(|test| test.as_constant().is_none_or(|known| known.bits() == 0));
        let (step, body, is_brief) =
            (step?, body?, self.expansion.is_some() && kind != LoopKind::For);
        Ok(Statement::Loop(Box::new(Loop { kind, keyword, condition, step, body, is_brief })))
    }

    fn return_statement(
        &mut self,
        value: Option<&ast::Expression<'a>>,
        span: Span,
    ) -> Checked<Statement> {
        if let Some(Expansion { result, end }) = self.expansion {
            let assigned = value.zip(result).map(|(value, result)| self.set_result(result, value));
            let steps = assigned.transpose()?.map(Statement::Evaluate).into_iter();
            return Ok(Statement::Sequence(steps.chain([Statement::Goto(end)]).collect()));
        }
        let function = &self.program.functions[self.current_function];
        let (name, result) = (function.name, function.result.clone());
        let last = match (value, function.result_variable, result.primitive()) {
            (Some(written), Some(variable), _) => self.set_result(variable, written)?,
            (None, ..) if result.is_void() => return Ok(Statement::Return(None)),
            (None, ..) => {
                return self
                    .error(span, format!("`{name}` must return a value of type `{result}`"))
                    .fail();
            }
            (Some(written), _, Some(ty)) if ty != Primitive::Void => {
                return Ok(Statement::Return(Some(self.value_as(written, ty)?)));
            }
            (Some(written), ..) => match self.operand(written)? {
                Operand::Scalar(nothing) if nothing.ty == Primitive::Void => nothing,
                value => {
                    let message = format!("`{name}` is `void`, so it cannot return a value");
                    return (self.error(written.span, message))
                        .hint(format!("declare it as `{} {name}(...)`", value.ty()))
                        .fail();
                }
            },
        };
        Ok(Statement::Sequence(vec![Statement::Evaluate(last), Statement::Return(None)]))
    }

    fn set_result(
        &mut self,
        result: VariableIndex,
        written: &ast::Expression<'a>,
    ) -> Checked<Expression> {
        let (place, value) = (self.variable_place(result, written.span), self.operand(written)?);
        Ok(self.assign(place, value, written.span, written.span)?.discarded(written.span))
    }
}
