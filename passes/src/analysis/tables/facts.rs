//! The tables of the dataflow problems.

use loupec_ir::{Opcode, Shape, Value};

use super::{Cell, Subject, Table};
use crate::analysis::Aliases;
use crate::analysis::dataflow::{
    BitSet, Expressions, Problem, Solution, liveness, reaching_definitions,
};

pub(super) fn live(subject: &Subject) -> Table {
    let (facts, problem) = liveness(subject.function);
    // A temporary that never leaves its block would only fill the `kill` column.
    let solution = problem.solve(subject.function);
    let mut is_ever_live = problem.boundary.clone();
    subject
        .function
        .layout
        .iter()
        .for_each(|&block| is_ever_live.union_with(&solution.at_end[block]));
    let name = |(number, &value): (usize, &Value)| {
        (is_ever_live[number] || subject.function[value].name().stem.is_some())
            .then(|| subject.operand(value))
    };
    table(subject, &problem, facts.iter().enumerate().map(name).collect())
}

pub(super) fn reaching(subject: &Subject) -> Table {
    let function = subject.function;
    let (facts, problem) = reaching_definitions(function, Aliases::new(function, subject.effects));
    let name = |&value: &Value| {
        Some(format!("{}@{}", subject.words().expression(value), function[value].location))
    };
    table(subject, &problem, facts.iter().map(name).collect())
}

pub(super) fn available(subject: &Subject) -> Table {
    expressions(subject, Expressions::available)
}

pub(super) fn anticipated(subject: &Subject) -> Table {
    expressions(subject, Expressions::anticipated)
}

fn expressions(subject: &Subject, problem: fn(&Expressions) -> Problem) -> Table {
    let function = subject.function;
    let expressions =
        Expressions::new(function, Some(Aliases::new(function, subject.effects)), |_| true);
    // The source does not show a conversion, so it would read like its operand.
    let name = |&value: &Value| {
        let is_conversion = function.opcode(value).map(Opcode::shape) == Some(Shape::Convert);
        (!is_conversion).then(|| subject.words().expression(value))
    };
    table(subject, &problem(&expressions), expressions.examples.iter().map(name).collect())
}

/// The table of a problem, showing the facts that have a name.
fn table(subject: &Subject, problem: &Problem, names: Vec<Option<String>>) -> Table {
    let cell = |facts: &BitSet| {
        Cell::Set(facts.ones().filter_map(|number| names[number].clone()).collect())
    };
    let state = |solution: &Solution| {
        subject.by_block(&["block", "gen", "kill", "in", "out"], |block| {
            [&problem.generated, &problem.killed, &solution.at_start, &solution.at_end]
                .map(|sets| cell(&sets[block]))
        })
    };
    let mut steps = Vec::new();
    let solution = problem.solve_in_steps(subject.function, |solution| {
        steps.extend(subject.wants_steps.then(|| state(solution).rows))
    });
    Table { steps, ..state(&solution) }
}
