//! Statements.

use loupec_ir::Opcode;

use super::{Checked, Checker, all};
use crate::span::Span;
use crate::syntax::ast::{self, StatementKind as Written};
use crate::typed::{Expression, Loop, LoopKind, Statement};
use crate::types::Primitive;

impl<'a> Checker<'a, '_> {
    pub(super) fn statements(
        &mut self,
        statements: &[ast::Statement<'a>],
    ) -> Checked<Vec<Statement>> {
        all(statements.iter().map(|statement| self.statement(statement)))
    }

    fn statement(&mut self, statement: &ast::Statement<'a>) -> Checked<Statement> {
        let span = statement.span;
        match &statement.kind {
            Written::Empty => Ok(Statement::NOTHING),
            Written::Declaration(declaration) => self.declaration(declaration),
            Written::Expression(expression) => self.effect(expression).map(Statement::Evaluate),
            Written::Block(block) => {
                let statements = self.in_scope(|checker| checker.statements(&block.statements))?;
                Ok(Statement::Block(block.liberties, statements))
            }
            Written::If(test, first, second) => {
                let (test, first) = (self.condition(test), self.statement(first));
                let second =
                    second.as_ref().map_or(Ok(Statement::NOTHING), |second| self.statement(second));
                Ok(Statement::If(test?, Box::new([first?, second?])))
            }
            Written::While(test, body) => {
                self.repetition(LoopKind::While, span, Some(test), None, body)
            }
            Written::Do(body, test) => self.repetition(LoopKind::Do, span, Some(test), None, body),
            Written::For(parts) => self.in_scope(|checker| {
                let start = checker.statement(&parts.start);
                let (condition, step) = (parts.condition.as_ref(), parts.step.as_ref());
                let repeated =
                    checker.repetition(LoopKind::For, span, condition, step, &parts.body);
                Ok(Statement::Block(None, vec![start?, repeated?]))
            }),
            Written::Break if self.loop_depth == 0 => {
                self.error(span, "this `break` is not inside a loop").fail()
            }
            Written::Continue if self.loop_depth == 0 => {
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
        self.loop_depth += 1;
        let body = self.statement(body);
        self.loop_depth -= 1;
        let condition =
            condition?.filter(|test| test.as_constant().is_none_or(|known| known.bits() == 0));
        Ok(Statement::Loop(Box::new(Loop { kind, keyword, condition, step: step?, body: body? })))
    }

    fn return_statement(
        &mut self,
        value: Option<&ast::Expression<'a>>,
        span: Span,
    ) -> Checked<Statement> {
        let function = &self.program.functions[self.current_function];
        let (name, result) = (function.name, function.result);
        match (value, result) {
            (None, Primitive::Void) => Ok(Statement::Return(None)),
            (None, _) => {
                self.error(span, format!("`{name}` must return a value of type `{result}`")).fail()
            }
            (Some(written), Primitive::Void) => match self.expression(written)? {
                nothing if nothing.ty == Primitive::Void => Ok(Statement::Sequence(vec![
                    Statement::Evaluate(nothing),
                    Statement::Return(None),
                ])),
                value => (self.error(
                    written.span,
                    format!("`{name}` is `void`, so it cannot return a value"),
                ))
                .hint(format!("declare it as `{} {name}(...)`", value.ty))
                .fail(),
            },
            (Some(written), _) => Ok(Statement::Return(Some(self.value_as(written, result)?))),
        }
    }
}
