//! The tables of the classical dataflow problems.

use loupec_ir::{Block, Opcode, Shape, Value};
use rustc_hash::FxHashMap;

use super::{Appendix, Cell, Naming, Subject, Table};
use crate::analysis::dataflow::{
    BitSet, Constants, Expressions, Fact, Problem, liveness, reaching_definitions, written_variable,
};
use crate::analysis::uses_in;

pub(super) fn live(subject: &Subject) -> Table {
    let function = subject.function;
    let (facts, mut problem) = liveness(function);
    // A reader of C does not see the entry define the arrays that are parameters.
    let (entry, is_source) = (function.entry(), subject.naming == Naming::Source);
    for (number, value) in facts.iter().enumerate() {
        if is_source && function.parameters().contains(value) {
            problem.killed[entry].remove(number);
            problem.generated[entry].set(number, uses_in(function, entry).any(|it| it == *value));
        }
    }
    // A temporary that never leaves its block would only fill the `kill` column.
    let solution = problem.solve(function);
    let mut is_ever_live = problem.boundary.clone();
    function.layout.iter().for_each(|&block| is_ever_live.union_with(&solution.at_end[block]));
    let mut names = subject.names(&facts);
    for (number, &value) in facts.iter().enumerate() {
        names[number].take_if(|_| !is_ever_live[number] && function[value].name().stem.is_none());
    }
    table(subject, &problem, &names)
}

pub(super) fn reaching(subject: &Subject) -> Table {
    let function = subject.function;
    let (facts, mut problem) = reaching_definitions(function, subject.aliases());
    if subject.naming == Naming::Exact {
        let names: Vec<_> = facts.iter().map(|&value| Some(subject.occurrence(value))).collect();
        return table(subject, &problem, &names);
    }
    // In books a definition kills only the others of its variable. The solution is the same.
    for &block in &function.layout {
        let written = function[block].instructions.iter().filter(|&&it| subject.is_written(it));
        let mut assignments = FxHashMap::<_, Vec<_>>::default();
        for &value in written {
            assignments.entry(written_variable(function, value)).or_default().push(value);
        }
        let has_rival = |&number: &usize| {
            let rivals = assignments.get(&written_variable(function, facts[number]));
            rivals.is_some_and(|rivals| rivals[..] != [facts[number]])
        };
        let killed = Vec::from_iter(problem.killed[block].ones().filter(has_rival));
        problem.killed[block].clear();
        problem.killed[block].extend(killed);
    }
    let (mut names, mut rows) = (vec![None; facts.len()], Vec::new());
    for (number, &value) in facts.iter().enumerate().filter(|&(_, &it)| subject.is_written(it)) {
        let name = format!("d{}", rows.len() + 1);
        rows.push(
            [name.clone(), statement(subject, value), subject.place(value)].map(Cell::Text).into(),
        );
        names[number] = Some(name);
    }
    let legend = Appendix::new("definitions", &["definition", "is", "at"], rows);
    let note = "Nothing here writes memory. In SSA form, each value has one definition.";
    Table {
        note: (legend.is_none() && subject.naming == Naming::Versions).then_some(note),
        appendix: legend,
        ..table(subject, &problem, &names)
    }
}

/// An instruction that writes memory, as a statement.
fn statement(subject: &Subject, value: Value) -> String {
    let (function, words) = (subject.function, subject.words());
    match function.operation(value) {
        Some((Opcode::Store, &[stored, ..])) => {
            let (target, source) = (words.expression(value), words.name(stored));
            let is_argument = function.parameters().contains(&stored) && target == source;
            if is_argument { format!("parameter {target}") } else { format!("{target} = {source}") }
        }
        Some((Opcode::Call(callee), _)) => {
            format!("{}(...)", subject.module.functions[callee].name)
        }
        Some((Opcode::Zero(_), &[array, _])) => format!("{} = {{0}}", words.name(array)),
        _ => words.expression(value),
    }
}

pub(super) fn available(subject: &Subject) -> Table {
    let expressions = Expressions::new(subject.function, Some(subject.aliases()), |_| true);
    let mut problem = expressions.available();
    // In books a block does not kill what it computes again. The solution is the same.
    if subject.naming != Naming::Exact {
        for &block in &subject.function.layout {
            problem.killed[block].difference_with(&problem.generated[block]);
        }
    }
    table(subject, &problem, &expression_names(subject, &expressions))
}

pub(super) fn anticipated(subject: &Subject) -> Table {
    let expressions = Expressions::new(subject.function, Some(subject.aliases()), |_| true);
    table(subject, &expressions.anticipated(), &expression_names(subject, &expressions))
}

pub(super) fn expression_names(
    subject: &Subject,
    expressions: &Expressions,
) -> Vec<Option<String>> {
    // The source does not show a conversion, so it would read like its operand.
    let name = |&value: &Value| {
        let is_conversion =
            subject.function.opcode(value).map(Opcode::shape) == Some(Shape::Convert);
        (!is_conversion).then(|| subject.words().expression(value))
    };
    expressions.examples.iter().map(name).collect()
}

pub(super) fn constants(subject: &Subject) -> Table {
    let mut constants = Constants::new(subject.function, subject.aliases());
    let names = subject.names(&constants.variables);
    let cell = |facts: &[Fact]| {
        let entry =
            |(name, fact): (&Option<String>, _)| Some(format!("{} = {fact}", name.as_ref()?));
        Cell::Set(names.iter().zip(facts).filter_map(entry).collect())
    };
    let state = |constants: &Constants| {
        subject.by_block(&["block", "in", "out"], |block: Block| {
            [cell(&constants.at_start[block]), cell(&constants.at_end[block])]
        })
    };
    let mut steps = Vec::new();
    loop {
        let changed = constants.run_round();
        steps.extend(subject.wants_steps.then(|| state(&constants).rows));
        if !changed {
            return Table { steps, ..state(&constants) };
        }
    }
}

/// The facts that have a name.
pub(super) fn members(facts: &BitSet, names: &[Option<String>]) -> Cell {
    Cell::Set(facts.ones().filter_map(|number| names[number].clone()).collect())
}

fn table(subject: &Subject, problem: &Problem, names: &[Option<String>]) -> Table {
    subject.in_rounds(problem, |solution| {
        subject.by_block(&["block", "gen", "kill", "in", "out"], |block| {
            [&problem.generated, &problem.killed, &solution.at_start, &solution.at_end]
                .map(|sets| members(&sets[block], names))
        })
    })
}
