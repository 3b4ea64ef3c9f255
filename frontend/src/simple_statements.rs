//! The statements that hold no others, as they were typed, for answers in the source's own words.

use std::ops::Range;

use bumpalo::Bump;
use loupec_ir::Location;

use crate::diagnostic::Diagnostics;
use crate::lexer::{Spliced, Token};
use crate::preprocess::spell;
use crate::span::{LineIndex, Span};
use crate::syntax::ast::{Expression, ExpressionKind, Initializer, Item, Statement, StatementKind};

/// A statement, a declarator or a condition. Each instruction that it is lowered to has a location
/// in `start..end`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SimpleStatement {
    /// What it is.
    pub role: StatementRole,
    /// The place of its first character.
    pub start: Location,
    /// The place just past its last.
    pub end: Location,
    /// Its text with no type and no `;`. Macros are not expanded, and each run of white space and
    /// comments is one space.
    pub text: String,
    /// The condition of the nearest `if` around it within its loop, and the outcome that leads here.
    pub branch: Option<(String, bool)>,
}

/// What a [`SimpleStatement`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StatementRole {
    /// An expression statement, or the argument of `[[assume]]` with that word.
    Expression,
    /// The `x` of `int x, y = 1;`.
    Declarator,
    /// The `y = 1` of that.
    InitializedDeclarator,
    /// The condition of an `if`, or the value of a `switch`.
    Condition,
    /// The condition of a `for`, a `while` or a `do`.
    LoopCondition,
    /// The first part of a `for`, or one declarator of it.
    ForStart,
    /// The third part of a `for`.
    ForStep,
    /// The value of a `return`.
    Result,
    /// The call of a macro that stands for several of the others.
    Macro,
}

pub(crate) fn list(items: &[Item<'_>], text: &str, arena: &Bump) -> Vec<SimpleStatement> {
    let mut found = Finder::default();
    for item in items {
        if let Item::Function { body, .. } = item {
            body.statements.iter().for_each(|statement| found.statement(statement, None));
        }
    }
    let tokens = typed_tokens(Spliced::new(text, 0, arena));
    let written = found.parts.into_iter().filter(|(_, span, _)| !span.is_implied());
    let in_tokens = |(role, span, branch)| (role, covering(span, &tokens), branch);
    let mut parts: Vec<_> = written.map(in_tokens).collect();
    parts.sort_by_key(|(_, range, _)| range.start);
    parts.dedup_by(|(_, later, _), (role, earlier, _)| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            (*role, earlier.end) = (StatementRole::Macro, earlier.end.max(later.end));
        }
        overlaps
    });

    let lines = LineIndex::new(text);
    let statement = |(role, range, branch): (_, Range<usize>, Branch)| SimpleStatement {
        role,
        start: lines.location(tokens[range.start].span),
        end: lines.location(tokens[range.end - 1].span.after()),
        text: spell(&tokens[range]),
        branch: branch.map(|(test, outcome)| (spell(&tokens[covering(test, &tokens)]), outcome)),
    };
    parts.into_iter().map(statement).collect()
}

/// The tokens before preprocessing.
fn typed_tokens(source: Spliced<'_>) -> Vec<Token<'_>> {
    let (mut tokens, mut next_line) = (Vec::new(), source.lines());
    while let Some(mut line) = next_line(&mut Diagnostics::default()) {
        tokens.append(&mut line);
    }
    tokens
}

/// The tokens in `span`. If that starts or ends inside a macro's argument, all of the call is added.
fn covering(span: Span, tokens: &[Token<'_>]) -> Range<usize> {
    let mut start = tokens.partition_point(|token| token.span.end <= span.start);
    let mut end = tokens.partition_point(|token| token.span.start < span.end);
    let nesting = |at: usize| i32::from(tokens[at].text == "(") - i32::from(tokens[at].text == ")");
    let (mut depth, mut lowest) = (0, 0);
    for at in start..end {
        depth += nesting(at);
        lowest = lowest.min(depth);
    }
    let (mut unopened, mut unclosed) = (-lowest, depth - lowest);
    while unopened > 0 && start > 1 {
        start -= 1;
        unopened -= nesting(start);
        start -= usize::from(unopened == 0);
    }
    while unclosed > 0 && end < tokens.len() {
        unclosed += nesting(end);
        end += 1;
    }
    start..end
}

/// The condition of an `if`, and one of its outcomes.
type Branch = Option<(Span, bool)>;

#[derive(Default)]
struct Finder {
    parts: Vec<(StatementRole, Span, Branch)>,
    branch: Branch,
}

impl Finder {
    /// The statement has the role that its kind gives it, unless it is given another.
    fn statement(&mut self, statement: &Statement<'_>, role: Option<StatementRole>) {
        use StatementRole::*;
        match &statement.kind {
            StatementKind::Expression(expression) => {
                self.add(role.unwrap_or(Expression), expression)
            }
            StatementKind::Declaration(declaration) => {
                for (declarator, initializer) in &declaration.declarators {
                    let extents = declarator.extents.iter().map(|extent| extent.span);
                    let span = extents.fold(declarator.name.span, Span::to);
                    let (own, span) = match initializer {
                        _ if declarator.parameters.is_some() => continue,
                        None => (Declarator, span),
                        Some(Initializer::Value(value)) => {
                            (InitializedDeclarator, span.to(hull(value)))
                        }
                        Some(list) => (InitializedDeclarator, span.to(list.span())),
                    };
                    self.parts.push((role.unwrap_or(own), span, self.branch));
                }
            }
            StatementKind::Block(block) => {
                block.statements.iter().for_each(|inner| self.statement(inner, None))
            }
            StatementKind::If(test, first, second) => {
                self.add(Condition, test);
                self.body(first, Some((hull(test), true)));
                second.iter().for_each(|second| self.body(second, Some((hull(test), false))));
            }
            StatementKind::Switch(test, body) => {
                self.add(Condition, test);
                self.body(body, None);
            }
            StatementKind::While(test, body) | StatementKind::Do(body, test) => {
                self.add(LoopCondition, test);
                self.body(body, None);
            }
            StatementKind::For(parts) => {
                self.statement(&parts.start, Some(ForStart));
                parts.condition.iter().for_each(|test| self.add(LoopCondition, test));
                parts.step.iter().for_each(|step| self.add(ForStep, step));
                self.body(&parts.body, None);
            }
            StatementKind::Return(Some(value)) => self.add(Result, value),
            StatementKind::Attribute(name, argument) => {
                self.parts.push((Expression, name.span.to(hull(argument)), self.branch))
            }
            _ => {}
        }
    }

    fn body(&mut self, body: &Statement<'_>, branch: Branch) {
        let outer = std::mem::replace(&mut self.branch, branch);
        self.statement(body, None);
        self.branch = outer;
    }

    fn add(&mut self, role: StatementRole, expression: &Expression<'_>) {
        self.parts.push((role, hull(expression), self.branch));
    }
}

/// The span of all parts of an expression. A macro may have put them in any order.
fn hull(expression: &Expression<'_>) -> Span {
    use ExpressionKind::*;
    let own = match expression.kind {
        Binary(_, at, _) | Conditional(at, _) | Assign(_, at, _) | Subscript(at, _) => at,
        _ => expression.span,
    };
    expression.kind.operands().map(hull).fold(expression.span.to(own), Span::to)
}
