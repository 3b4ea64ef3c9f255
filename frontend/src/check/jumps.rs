//! `switch`, `goto` and their labels.

use loupec_ir::Constant;
use rustc_hash::FxHashMap;

use super::{Checked, Checker, all};
use crate::diagnostic::suggestion;
use crate::span::Span;
use crate::syntax::ast::{self, Word};
use crate::typed::{Label, LabelIndex, ScopeIndex, Statement, Switch};
use crate::types::Primitive;

/// Where control can go from the current statement.
#[derive(Default)]
pub(super) struct Jumps<'a> {
    pub loop_depth: usize,
    labels: FxHashMap<&'a str, LabelIndex>,
    gotos: Vec<(LabelIndex, ScopeIndex, Span)>,
    switches: Vec<Cases>,
}

/// The labels of a `switch` so far.
struct Cases {
    ty: Primitive,
    scope: ScopeIndex,
    /// The `default` has no value.
    labels: FxHashMap<Option<Constant>, (LabelIndex, Span)>,
}

impl Jumps<'_> {
    pub fn can_break(&self) -> bool {
        self.loop_depth > 0 || !self.switches.is_empty()
    }
}

impl<'a> Checker<'a, '_> {
    /// A label that the program has not named, in the current scope.
    pub(super) fn anonymous_label(&mut self, name: &'a str) -> LabelIndex {
        self.program.labels.push(Label { name, span: None, scope: Some(self.scope) });
        self.program.labels.len() - 1
    }

    fn label_named(&mut self, name: &'a str) -> LabelIndex {
        self.program.functions[self.current_function].has_labels = true;
        *self.jumps.labels.entry(name).or_insert_with(|| {
            self.program.labels.push(Label { name, span: None, scope: None });
            self.program.labels.len() - 1
        })
    }

    pub(super) fn label(&mut self, name: Word<'a>) -> Checked<Statement> {
        let is_in_switch =
            !self.jumps.switches.is_empty() && !self.jumps.labels.contains_key(name.text);
        if is_in_switch && let Some(hint) = suggestion(name.text, ["default"]) {
            self.diagnostics
                .warning(name.span, "this is a label for `goto`, not a case")
                .hint(hint);
        }
        let index = self.label_named(name.text);
        let label = &mut self.program.labels[index];
        if let Some(first) = label.span {
            let message = format!("the label `{}` is defined twice", name.text);
            return self.error(name.span, message).related(first, "first defined here").fail();
        }
        (label.span, label.scope) = (Some(name.span), Some(self.scope));
        Ok(Statement::Label(index))
    }

    pub(super) fn goto(&mut self, name: Word<'a>) -> Statement {
        let label = self.label_named(name.text);
        self.jumps.gotos.push((label, self.scope, name.span));
        Statement::Goto(label)
    }

    /// At the end of a function, sees that each `goto` has somewhere to go.
    pub(super) fn finish_jumps(&mut self) -> Checked<()> {
        let Jumps { labels, gotos, .. } = std::mem::take(&mut self.jumps);
        let checked =
            gotos.into_iter().map(|(label, from, span)| match self.program.labels[label] {
                Label { scope: Some(to), .. } => self.check_jump(from, to, span),
                Label { name, .. } => {
                    let defined =
                        labels.iter().filter(|&(_, &it)| self.program.labels[it].span.is_some());
                    let hint = (!self.diagnostics.is_full())
                        .then(|| suggestion(name, defined.map(|(&name, _)| name)));
                    self.error(span, format!("this function has no label `{name}`"))
                        .maybe_hint(hint.flatten())
                        .fail()
                }
            });
        all(checked).map(drop)
    }

    fn check_jump(&mut self, from: ScopeIndex, to: ScopeIndex, span: Span) -> Checked<()> {
        let program = &self.program;
        let mut entered = program.scopes_around(to).take_while(|&it| !program.encloses(it, from));
        let Some(barrier) = entered.find_map(|scope| program.scopes[scope].barrier) else {
            return Ok(());
        };
        (self.diagnostics.error(span, "this jumps past a declaration that has a run-time extent"))
            .related(barrier, "declared here")
            .hint("put braces around the declaration and its uses")
            .fail()
    }

    pub(super) fn switch(
        &mut self,
        value: &ast::Expression<'a>,
        body: &ast::Statement<'a>,
    ) -> Checked<Statement> {
        let value = self.integer(value, "the value of a `switch`");
        let ty = value.as_ref().map_or(Primitive::Long, |value| value.ty.promoted());
        self.program.functions[self.current_function].has_labels = true;
        self.jumps.switches.push(Cases { ty, scope: self.scope, labels: FxHashMap::default() });
        let body = self.statement(body);
        let mut labels = self.jumps.switches.pop().expect("it was pushed").labels;
        let default = labels.remove(&None).map(|(label, _)| label);
        let cases = labels.into_iter().filter_map(|(value, (label, _))| Some((value?, label)));
        let mut cases = Vec::from_iter(cases);
        cases.sort_by_key(|&(_, label)| label);
        Ok(Statement::Switch(Box::new(Switch {
            value: value?.converted(ty),
            cases,
            default,
            body: body?,
        })))
    }

    pub(super) fn case(
        &mut self,
        value: Option<&ast::Expression<'a>>,
        span: Span,
    ) -> Checked<Statement> {
        let number = value.map(|value| self.constant_integer(value, "a `case`")).transpose()?;
        let label =
            self.anonymous_label(if value.is_some() { "switch.case" } else { "switch.default" });
        let Some(Cases { ty, scope, labels }) = self.jumps.switches.last_mut() else {
            return self.error(span, "this label is not inside a `switch`").fail();
        };
        let (scope, value) =
            (*scope, number.map(|number| Constant::integer(ty.ir(), number as i64)));
        if let Some((_, first)) = labels.insert(value, (label, span)) {
            let name = number.map_or("`default`".into(), |number| format!("case {number}"));
            let message = format!("this `switch` has a {name} already");
            return self.error(span, message).related(first, "here").fail();
        }
        self.check_jump(scope, self.scope, span).map(|()| Statement::Label(label))
    }
}
