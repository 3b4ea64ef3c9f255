//! Statements, as blocks and edges.

use loupec_ir::{Block, Opcode, Terminator};

use super::{Lowering, edge};
use crate::typed::{Expression, Loop, LoopKind, Statement};

/// Where `break` and `continue` lead.
#[derive(Clone, Copy)]
pub(super) struct LoopExits {
    after: Block,
    next_iteration: Block,
    /// How many allocations are older than the loop.
    allocations: usize,
}

impl Lowering<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Declare { variable, initial, reads_itself } => {
                self.declare(*variable, initial, *reads_itself)
            }
            Statement::Evaluate(expression) => _ = self.expression(expression),
            Statement::Sequence(statements) => {
                statements.iter().for_each(|inner| self.statement(inner))
            }
            Statement::Block(liberties, statements) => {
                let (outer_liberties, older) = (self.liberties, self.allocations.len());
                self.liberties = liberties.unwrap_or(outer_liberties);
                statements.iter().for_each(|inner| self.statement(inner));
                self.release_all_but(older);
                self.allocations.truncate(older);
                self.liberties = outer_liberties;
            }
            Statement::If(condition, branches) => self.choice(condition, branches),
            Statement::Loop(repeated) => self.repetition(repeated),
            Statement::Break => self.leave_loop(|exits| exits.after),
            Statement::Continue => self.leave_loop(|exits| exits.next_iteration),
            Statement::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value));
                self.release_all_but(0);
                self.leave(Terminator::Return(value));
            }
        }
    }

    fn release_all_but(&mut self, older: usize) {
        if let Some(&oldest) = self.allocations.get(older) {
            self.builder.effect(Opcode::Release, &[oldest]);
        }
    }

    fn leave_loop(&mut self, target: fn(LoopExits) -> Block) {
        let exits = *self.loops.last().expect("the checker has seen a loop around this");
        self.release_all_but(exits.allocations);
        self.leave(Terminator::Jump(edge(target(exits))));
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
        self.jump_then(header, test);
        match &repeated.condition {
            Some(condition) => self.branch(condition, edge(body), edge(after)),
            None => self.builder.jump(body, &[]),
        }
        self.builder.block = body;
        self.loops.push(LoopExits { after, next_iteration, allocations: self.allocations.len() });
        self.statement(&repeated.body);
        self.loops.pop();
        if repeated.kind == LoopKind::For {
            self.jump_then(next_iteration, next_iteration);
            repeated.step.iter().for_each(|step| _ = self.expression(step));
        }
        self.jump_then(test, after);
    }
}
