//! Statements, as blocks and edges.

use loupec_ir::{Block, LoopMark, Opcode, Terminator};

use super::{Lowering, edge};
use crate::typed::{Expression, LabelIndex, Loop, LoopKind, ScopeIndex, Statement, Switch};

/// Where a jump leads.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    block: Block,
    scope: ScopeIndex,
}

impl Lowering<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Declare { variable, initial, is_cleared } => {
                self.declare(*variable, initial, *is_cleared)
            }
            Statement::Measure(ty) => self.measure(ty),
            Statement::Evaluate(expression) => _ = self.expression(expression),
            Statement::Sequence(statements) => {
                statements.iter().for_each(|inner| self.statement(inner))
            }
            Statement::Block(scope, liberties, statements) => {
                let (outer_liberties, outer) = (self.liberties, self.scope);
                self.liberties = liberties.unwrap_or(outer_liberties);
                self.move_to(*scope);
                statements.iter().for_each(|inner| self.statement(inner));
                self.move_to(outer);
                self.liberties = outer_liberties;
            }
            Statement::Open(scope) => self.move_to(*scope),
            Statement::If(condition, branches) => self.choice(condition, branches),
            Statement::Loop(repeated) => self.repetition(repeated),
            Statement::Switch(switch) => self.switch(switch),
            Statement::Label(label) => {
                let block = self.exit_to(*label).block;
                self.jump_then(block, block);
            }
            Statement::Goto(label) => {
                let exit = self.exit_to(*label);
                self.take(exit);
            }
            Statement::Break => self.take(*self.breaks.last().expect("the checker has seen one")),
            Statement::Continue => {
                self.take(*self.continues.last().expect("the checker has seen one"))
            }
            Statement::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value));
                self.prepare_jump(self.program.functions[self.function].scope);
                self.leave(Terminator::Return(value));
            }
        }
    }

    fn exit_to(&mut self, index: LabelIndex) -> Exit {
        let (label, function) = (&self.program.labels[index], &mut *self.builder.function);
        let block = *self.labels.entry(index).or_insert_with(|| {
            let block = function.add_block(label.name);
            label.span.inspect(|&span| function[block].location = self.lines.location(span));
            block
        });
        Exit { block, scope: label.scope.expect("the checker has met it") }
    }

    fn take(&mut self, exit: Exit) {
        self.prepare_jump(exit.scope);
        self.leave(Terminator::Jump(edge(exit.block)));
    }

    /// A chain of comparisons, of which the back end makes a table of jumps.
    fn switch(&mut self, Switch { value: written, cases, default, body }: &Switch) {
        let value = self.value(written);
        let [after] = self.new_blocks(["switch.end"]);
        let after = Exit { block: after, scope: self.scope };
        for &(constant, label) in cases {
            self.at(written.span);
            let constant = self.builder.function.constant(constant);
            let (is_equal, exit) =
                (self.builder.compare(Opcode::Equal, value, constant), self.exit_to(label));
            self.when(is_equal, ["switch.enter", "switch.test"], |lowering| lowering.take(exit));
        }
        let otherwise = default.map_or(after, |label| self.exit_to(label));
        self.take(otherwise);
        self.breaks.push(after);
        self.statement(body);
        self.breaks.pop();
        self.jump_then(after.block, after.block);
    }

    fn choice(&mut self, condition: &Expression, [first, second]: &[Statement; 2]) {
        let has_else = !matches!(second, Statement::Sequence(inner) if inner.is_empty());
        let [then, end] = self.new_blocks(["if.then", "if.end"]);
        let [otherwise] = if has_else { self.new_blocks(["if.else"]) } else { [end] };
        self.branch(condition, edge(then), edge(otherwise));
        self.builder.block = then;
        self.statement(first);
        self.jump_then(end, otherwise);
        if has_else {
            self.statement(second);
            self.jump_then(end, end);
        }
    }

    fn repetition(&mut self, repeated: &Loop) {
        // The test is the header of a `for` or a `while`, and the body is that of a `do`.
        let [test, body, after] = self.new_blocks(match repeated.kind {
            LoopKind::For => ["for.head", "for.body", "for.exit"],
            LoopKind::While => ["while.head", "while.body", "while.exit"],
            LoopKind::Do => ["do.test", "do.body", "do.exit"],
        });
        let header = if repeated.kind == LoopKind::Do { body } else { test };
        let [next_iteration] =
            if repeated.kind == LoopKind::For { self.new_blocks(["for.step"]) } else { [test] };
        self.builder.function[header].location = self.lines.location(repeated.keyword);
        if repeated.is_brief {
            self.builder.function[header].mark = LoopMark::Fallback;
        }
        self.jump_then(header, test);
        match &repeated.condition {
            Some(condition) => self.branch(condition, edge(body), edge(after)),
            None => self.builder.jump(body, &[]),
        }
        self.builder.block = body;
        self.breaks.push(Exit { block: after, scope: self.scope });
        self.continues.push(Exit { block: next_iteration, scope: self.scope });
        self.statement(&repeated.body);
        self.breaks.pop();
        self.continues.pop();
        if repeated.kind == LoopKind::For {
            self.jump_then(next_iteration, next_iteration);
            repeated.step.iter().for_each(|step| _ = self.expression(step));
        }
        self.jump_then(test, after);
    }
}
