//! The tables about accesses and integers.

use loupec_ir::Opcode::{self, *};
use loupec_ir::meaning::evaluate;
use loupec_ir::{Constant, Type, Value};
use rustc_hash::FxHashMap;

use super::{Cell, Naming, Subject, Table};
use crate::analysis::c_syntax::operator;
use crate::analysis::{Alias, Induction, Loop, Ranges, is_made_up};

pub(super) fn aliases(subject: &Subject) -> Table {
    let function = subject.function;
    let aliases = subject.aliases();
    let accesses: Vec<_> = function
        .instructions()
        .filter(|&value| matches!(function.opcode(value), Some(Load | Store)))
        .filter(|&value| subject.is_written(value))
        .collect();
    let name = |value: Value| {
        let verb = function.opcode(value).map_or("", |opcode| opcode.mnemonic());
        Cell::Text(format!("{verb} {}", subject.occurrence(value)))
    };
    let mut rows = Vec::new();
    for (position, &first) in accesses.iter().enumerate() {
        for &second in accesses[position + 1..]
            .iter()
            .filter(|&&second| aliases.is_writer(first) || aliases.is_writer(second))
        {
            let (relation, reason) = match aliases.relation(first, second) {
                Alias::Must => ("must", Cell::Nothing),
                Alias::May => ("may", Cell::Nothing),
                Alias::No(reason) => ("no", Cell::Text(reason.into())),
            };
            rows.push(vec![name(first), name(second), Cell::Text(relation.into()), reason]);
        }
    }
    Table::new(&["first", "second", "alias", "reason"], rows)
}

pub(super) fn ranges(subject: &Subject) -> Table {
    let function = subject.function;
    let mut rows = Vec::new();
    Ranges::new(function).visit(|known, block, value| {
        let is_integer =
            matches!(function.type_of(value), Type::I8 | Type::I16 | Type::I32 | Type::I64);
        let (stem, is_for_c) =
            (function[value].name().stem.as_deref(), subject.naming == Naming::Source);
        if is_integer && !(is_for_c && stem.is_some_and(|it| is_made_up(subject.module, it))) {
            let (source, range) = (subject.words().expression(value), known.range(value));
            let has_name = stem.is_some() || !is_for_c;
            rows.push(vec![
                subject.block(block),
                if has_name { Cell::Text(subject.name(value)) } else { Cell::Nothing },
                Cell::Text(source),
                Cell::Number(range.low),
                Cell::Number(range.high),
            ]);
        }
    });
    Table::new(&["block", "value", "source", "low", "high"], rows)
}

pub(super) fn induction(subject: &Subject) -> Table {
    let induction = Induction::new(subject.function);
    let rows =
        induction.forest.loops().flat_map(|id| variables_of(subject, &induction, id)).collect();
    Table::new(&["loop", "value", "kind", "start", "step", "iterations"], rows)
}

/// A row for each counter of a loop, and for each sum, difference or multiple of one and an invariant.
fn variables_of(subject: &Subject, induction: &Induction, id: Loop) -> Vec<Vec<Cell>> {
    let (function, data) = (subject.function, &induction.forest[id]);
    let test = induction.exit_test(function, id);
    let amount = |value| {
        function.as_integer(value).map_or_else(|| Cell::Text(subject.name(value)), Cell::Number)
    };
    let mut found = FxHashMap::default();
    let mut rows = Vec::new();
    let mut add_row = |value, kind: &str, [start, step]: [Cell; 2]| {
        let passes =
            test.filter(|test| test.counter.value == value).and_then(|test| test.passes(function));
        let iterations =
            passes.and_then(|count| count.try_into().ok()).map_or(Cell::Nothing, Cell::Number);
        // In the source, a counter and its next value are both called `i`.
        let name = match subject.naming {
            Naming::Source => subject.words().expression(value),
            _ => subject.name(value),
        };
        rows.push(vec![
            subject.block(data.header),
            Cell::Text(name),
            Cell::Text(kind.into()),
            start,
            step,
            iterations,
        ]);
    };
    for counter in induction.counters(function, id) {
        found.insert(counter.value, [amount(counter.start), amount(counter.step)]);
        add_row(counter.value, "basic", found[&counter.value].clone());
    }
    for &value in data.blocks.iter().flat_map(|&block| &function[block].instructions) {
        let Some((opcode @ (Add | Subtract | Multiply), &[x, y])) = function.operation(value)
        else {
            continue;
        };
        let (varying, fixed) =
            if opcode != Subtract && induction.is_invariant(id, x) { (y, x) } else { (x, y) };
        let Some([start, step]) =
            found.get(&varying).cloned().filter(|_| induction.is_invariant(id, fixed))
        else {
            continue;
        };
        let apply = |left: Cell| combine(opcode, function.type_of(value), left, amount(fixed));
        found.insert(value, [apply(start), if opcode == Multiply { apply(step) } else { step }]);
        add_row(value, "derived", found[&value].clone());
    }
    rows
}

/// `left opcode right`, as a number where both are.
fn combine(opcode: Opcode, ty: Type, left: Cell, right: Cell) -> Cell {
    let text = |cell: Cell| match cell {
        Cell::Number(number) => number.to_string(),
        Cell::Text(text) if text.contains(' ') => format!("({text})"),
        Cell::Text(text) => text,
        Cell::Nothing | Cell::Set(_) => String::new(),
    };
    match (opcode, left, right) {
        (_, Cell::Number(x), Cell::Number(y)) => {
            let result = evaluate(opcode, ty, &[x, y].map(|number| Constant::integer(ty, number)));
            result.map_or(Cell::Nothing, |result| Cell::Number(result.signed()))
        }
        (Multiply, Cell::Number(0), _) => Cell::Number(0),
        (Add, Cell::Number(0), other) | (Multiply, Cell::Number(1), other) => other,
        (_, left, right) => {
            Cell::Text(format!("{} {} {}", text(left), operator(opcode, ty.scalar).0, text(right)))
        }
    }
}
