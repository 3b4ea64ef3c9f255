//! The scope and the assignments of each variable, for showing code in the source's words.

use loupec_ir::{Declaration, Location};

use crate::span::{LineIndex, Span};
use crate::typed::{
    Argument, Expression, ExpressionKind as Kind, Formatted, Operand, Origin, Program, Statement,
    Step, Variable, VariableIndex,
};

/// A pointer is declared as what it points to, and a `struct` as its leaves.
pub(super) fn declarations(program: &Program<'_>, lines: &LineIndex) -> Vec<Declaration> {
    let of_variable = |Variable { name, ty, span, origin, .. }: &Variable<'_>| {
        let leaves = ty.target().map_or(ty, |target| target).element.leaves();
        let written = leaves.iter().filter(|_| *origin == Origin::Source);
        Vec::from_iter(written.map(|leaf| {
            let name = [name, &leaf.suffix[..]].concat();
            Declaration::new(&name, leaf.scalar, leaf.is_unsigned, lines.location(*span))
        }))
    };
    let found = program.variables.iter().map(of_variable).collect();
    let (furthest, declared, assigned) = Default::default();
    let mut walk = Walk { program, lines, found, furthest, declared, assigned };
    for function in &program.functions {
        walk.furthest = function.span;
        walk.declared.extend(&function.parameters);
        walk.branch(&function.body);
        walk.end_scopes(0);
    }
    walk.found.into_iter().flatten().collect()
}

struct Walk<'a> {
    program: &'a Program<'a>,
    lines: &'a LineIndex,
    found: Vec<Vec<Declaration>>,
    /// The last piece of source so far.
    furthest: Span,
    /// The variables whose scopes are open.
    declared: Vec<VariableIndex>,
    /// The assignments that every path to here has made.
    assigned: Vec<(VariableIndex, Span, Option<VariableIndex>)>,
}

impl Walk<'_> {
    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Declare { variable, initial, .. } => {
                self.declared.push(*variable);
                let span = self.program.variables[*variable].span;
                self.pass(span);
                for initial in initial {
                    if let Operand::Scalar(value) = &initial.value {
                        self.assign(Some(*variable), span, Some(value));
                    }
                }
            }
            Statement::Evaluate(value) | Statement::Return(Some(value)) => self.expression(value),
            Statement::Sequence(parts) => parts.iter().for_each(|part| self.statement(part)),
            Statement::Block(_, _, parts) => {
                let outer = self.declared.len();
                parts.iter().for_each(|part| self.statement(part));
                self.end_scopes(outer);
            }
            Statement::If(condition, arms) => {
                self.expression(condition);
                arms.iter().for_each(|arm| self.branch(arm));
            }
            Statement::Loop(repeated) => {
                self.pass(repeated.keyword);
                repeated.condition.iter().for_each(|condition| self.expression(condition));
                self.conditional(|walk| repeated.step.iter().for_each(|x| walk.expression(x)));
                self.branch(&repeated.body);
            }
            Statement::Switch(switch) => {
                self.expression(&switch.value);
                self.branch(&switch.body);
            }
            _ => {}
        }
    }

    fn expression(&mut self, Expression { kind, span, .. }: &Expression) {
        self.pass(*span);
        if let Kind::Read(place) | Kind::Assign(place, _) | Kind::Update { place, .. } = kind {
            for step in &place.steps {
                if let Step::Subscript(subscript) = step {
                    subscript.index.iter().for_each(|index| self.expression(index));
                }
            }
        }
        match kind {
            Kind::Assign(place, value) => self.assign(place.as_variable(), *span, Some(value)),
            Kind::Update { place, .. } => self.assign(place.as_variable(), *span, None),
            Kind::Convert(operand) => self.expression(operand),
            Kind::Instruction(_, operands) => operands.iter().for_each(|x| self.expression(x)),
            Kind::Comma(both) => both.iter().for_each(|part| self.expression(part)),
            Kind::Call(call) => {
                for argument in &call.arguments {
                    if let Argument::Value(Operand::Scalar(value)) = argument {
                        self.expression(value);
                    }
                }
            }
            Kind::Formatted(_, operands) => {
                for operand in operands {
                    if let Formatted::Value(value) = operand {
                        self.expression(value);
                    }
                }
            }
            _ => {}
        }
    }

    fn assign(&mut self, variable: Option<VariableIndex>, span: Span, value: Option<&Expression>) {
        value.into_iter().for_each(|value| self.expression(value));
        let is_scalar =
            |&variable: &VariableIndex| self.program.variables[variable].ty.primitive().is_some();
        let copied = match value.map(|value| &value.kind) {
            Some(Kind::Read(place)) => place.as_variable(),
            _ => None,
        };
        if let Some(variable) = variable.filter(is_scalar) {
            self.assigned.push((variable, span, copied));
        }
    }

    fn pass(&mut self, span: Span) {
        self.furthest = if span.end > self.furthest.end { span } else { self.furthest };
    }

    fn here(&self) -> Location {
        self.lines.location(self.furthest.after())
    }

    fn branch(&mut self, statement: &Statement) {
        self.conditional(|walk| walk.statement(statement));
    }

    /// Walks code that may not run, so that its assignments reach no further than its end.
    fn conditional(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.assigned.len();
        walk(self);
        let end = self.here();
        for (variable, span, copied) in self.assigned.drain(outer..) {
            let copied = copied.map(|source| self.program.variables[source].name.into());
            let reach = self.lines.location(span)..=end;
            if let Some(declaration) = self.found[variable].first_mut() {
                declaration.assign(reach, copied);
            }
        }
    }

    fn end_scopes(&mut self, outer: usize) {
        let end = self.here();
        for variable in self.declared.drain(outer..) {
            for declaration in &mut self.found[variable] {
                declaration.scope = *declaration.scope.start()..=end;
            }
        }
    }
}
