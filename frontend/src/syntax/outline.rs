//! The syntax tree as an indented outline, for `emit ast`.

use std::fmt::{Display, Write};

use super::ast::*;
use crate::span::{LineIndex, Span};

/// Beyond this depth the indentation stops growing, or a long chain would print quadratic text.
const DEEPEST_INDENTATION: usize = 100;

pub(crate) fn outline(items: &[Item<'_>], lines: &LineIndex) -> String {
    let mut outline = Outline { lines, text: String::new(), depth: 0 };
    for item in items {
        match item {
            Item::Declaration(declaration) => outline.declaration(declaration),
            Item::Function { specifiers, declarator, body } => {
                outline.declarator("function", specifiers, declarator, |outline| {
                    outline.block("body", declarator.name.span, body)
                });
            }
        }
    }
    outline.text
}

struct Outline<'l> {
    lines: &'l LineIndex,
    text: String,
    depth: usize,
}

fn joined(words: &[Word<'_>], separator: &str) -> String {
    words.iter().map(|word| word.text).collect::<Vec<_>>().join(separator)
}

/// A declaration's words up to its name.
fn heading(specifiers: &Specifiers<'_>, declarator: &Declarator<'_>) -> String {
    let tag = specifiers.tagged.as_ref().and_then(|tagged| tagged.tag);
    let mut heading = String::new();
    for word in specifiers.words.iter().chain(&declarator.prefixes) {
        heading += word.text;
        heading += if matches!(word.text, "*" | "&") { "" } else { " " };
        if let ("struct" | "enum", Some(tag)) = (word.text, tag) {
            heading += &format!("{} ", tag.text);
        }
    }
    (heading + declarator.name.text).trim_end().into()
}

impl Outline<'_> {
    fn node(&mut self, span: Span, title: impl Display, children: impl FnOnce(&mut Self)) {
        let place = self.lines.location(span).to_string();
        let indentation = 2 * self.depth.min(DEEPEST_INDENTATION);
        let _ = writeln!(self.text, "{place:<8} {:indentation$}{title}", "");
        self.depth += 1;
        children(self);
        self.depth -= 1;
    }

    fn leaf(&mut self, span: Span, title: impl Display) {
        self.node(span, title, |_| {});
    }

    fn declaration(&mut self, declaration: &Declaration<'_>) {
        if let Some(Tagged { keyword, tag, body: Some(body) }) =
            declaration.specifiers.tagged.as_deref()
        {
            let title = format!("define {} {}", keyword.text, tag.map_or("", |tag| tag.text));
            self.node(keyword.span, title.trim_end(), |outline| match body {
                TaggedBody::Members(members) => {
                    members.iter().for_each(|it| outline.declaration(it))
                }
                TaggedBody::Enumerators(enumerators) => {
                    for (name, value) in enumerators {
                        let title = format!("enumerator {}", name.text);
                        outline.node(name.span, title, |outline| outline.expressions(value));
                    }
                }
            });
        }
        for (declarator, initializer) in &declaration.declarators {
            self.declarator("declare", &declaration.specifiers, declarator, |outline| {
                initializer.iter().for_each(|initializer| outline.initializer(initializer));
            });
        }
    }

    fn declarator(
        &mut self,
        role: &str,
        specifiers: &Specifiers<'_>,
        declarator: &Declarator<'_>,
        rest: impl FnOnce(&mut Self),
    ) {
        let Declarator { name, extents, parameters, .. } = declarator;
        let title = format!("{role} {}", heading(specifiers, declarator));
        self.node(name.span, title.trim_end(), |outline| {
            for extent in extents {
                outline.node(extent.span, "extent", |outline| outline.expressions(&extent.size));
            }
            for parameter in parameters.iter().flatten() {
                match parameter {
                    Parameter::Declared(specifiers, inner) => outline.parameter(specifiers, inner),
                    Parameter::Ellipsis(span) => outline.leaf(*span, "parameter ..."),
                }
            }
            rest(outline);
        });
    }

    fn parameter(&mut self, specifiers: &Specifiers<'_>, declarator: &Declarator<'_>) {
        self.declarator("parameter", specifiers, declarator, |_| {});
    }

    fn initializer(&mut self, initializer: &Initializer<'_>) {
        match initializer {
            Initializer::Value(value) => self.expression(value),
            Initializer::List(items, span) => {
                self.node(*span, "list", |outline| {
                    items.iter().for_each(|item| outline.list_item(item))
                });
            }
        }
    }

    fn list_item(&mut self, item: &ListItem<'_>) {
        for designator in &item.designators {
            match designator {
                Designator::Element(index) => {
                    self.node(index.span, "at element", |outline| outline.expression(index))
                }
                Designator::Member(name) => {
                    self.leaf(name.span, format!("at member {}", name.text))
                }
            }
        }
        self.initializer(&item.value);
    }

    fn block(&mut self, title: &str, span: Span, block: &Block<'_>) {
        let pragma = if block.liberties.is_some() { " with #pragma loupec fp" } else { "" };
        self.node(span, format_args!("{title}{pragma}"), |outline| {
            block.statements.iter().for_each(|statement| outline.statement(statement));
        });
    }

    fn statement(&mut self, statement: &Statement<'_>) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Empty => self.leaf(span, "empty"),
            StatementKind::Declaration(declaration) => self.declaration(declaration),
            StatementKind::Expression(expression) => self.expression(expression),
            StatementKind::Block(block) => self.block("block", span, block),
            StatementKind::If(test, first, second) => self.node(span, "if", |outline| {
                outline.expression(test);
                [first].into_iter().chain(second).for_each(|branch| outline.statement(branch));
            }),
            StatementKind::While(test, body) => self.node(span, "while", |outline| {
                outline.expression(test);
                outline.statement(body);
            }),
            StatementKind::Do(body, test) => self.node(span, "do", |outline| {
                outline.statement(body);
                outline.expression(test);
            }),
            StatementKind::For(parts) => self.node(span, "for", |outline| {
                outline.statement(&parts.start);
                for part in [&parts.condition, &parts.step] {
                    match part {
                        Some(expression) => outline.expression(expression),
                        None => outline.leaf(span, "empty"),
                    }
                }
                outline.statement(&parts.body);
            }),
            StatementKind::Switch(test, body) => self.node(span, "switch", |outline| {
                outline.expression(test);
                outline.statement(body);
            }),
            StatementKind::Label(name) => self.leaf(span, format!("label {}", name.text)),
            StatementKind::Case(None) => self.leaf(span, "default"),
            StatementKind::Case(value) => {
                self.node(span, "case", |outline| outline.expressions(value))
            }
            StatementKind::Goto(name) => self.leaf(span, format!("goto {}", name.text)),
            StatementKind::Break => self.leaf(span, "break"),
            StatementKind::Continue => self.leaf(span, "continue"),
            StatementKind::Return(value) => {
                self.node(span, "return", |outline| outline.expressions(value))
            }
            StatementKind::Attribute(name, argument) => {
                self.node(span, name.text, |outline| outline.expression(argument))
            }
            StatementKind::TooDeep => self.leaf(span, "(nested too deeply)"),
        }
    }

    fn expressions<'e, 'a: 'e>(&mut self, all: impl IntoIterator<Item = &'e Expression<'a>>) {
        all.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&mut self, expression: &Expression<'_>) {
        use ExpressionKind::*;
        let Expression { kind, span, .. } = expression;
        let type_name = |name: &TypeName<'_>| heading(&name.specifiers, &name.declarator);
        let (span, title) = match kind {
            // The tree's shape shows the grouping.
            Parenthesized(inner) => return self.expression(inner),
            Number(text) => (span, format!("number {text}")),
            Character(text) => (span, format!("character {text}")),
            Strings(parts) => (span, format!("string {}", joined(parts, " "))),
            Name(name) => (span, format!("name {name}")),
            Unary(operator, _) => (span, format!("unary {}", operator.symbol())),
            Binary(operator, at, _) => (at, format!("binary {}", operator.symbol())),
            Conditional(at, _) => (at, "conditional".into()),
            Assign(operator, at, _) => {
                (at, format!("assign {}=", operator.map_or("", |operator| operator.symbol())))
            }
            Step { operator, is_postfix, span, .. } => (
                span,
                format!(
                    "{} {}",
                    if *is_postfix { "postfix" } else { "prefix" },
                    operator.symbol().repeat(2)
                ),
            ),
            Subscript(at, _) => (at, "subscript".into()),
            Call(..) => (span, "call".into()),
            Member(_, words) => (&words[0].span, format!("member {}", joined(&words[..], ""))),
            CompoundLiteral(name, _) => (span, format!("literal {}", type_name(name))),
            AddressOf(_) => (span, "unary &".into()),
            Dereference(_) => (span, "unary *".into()),
            Cast(target, _) => (span, format!("cast {}", type_name(target))),
            SizeOf(_) => (span, "sizeof".into()),
            SizeOfType(measured) => (span, format!("sizeof {}", type_name(measured))),
            TooDeep => (span, "(nested too deeply)".into()),
        };
        self.node(*span, title, |outline| outline.expressions(kind.operands()));
    }
}
