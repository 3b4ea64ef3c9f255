//! The analyses that are to be had only as tables.

use std::collections::BTreeSet;

use fastrand::Rng;
use loupec_ir::{Block, Module, Type};
use loupec_passes::analysis::{ANALYSES, Cell, Naming, Table};

use crate::{Sample, samples, search};

fn table(name: &str, sample: &Sample, wants_steps: bool) -> Table {
    let mut module = Module::default();
    let id = module.functions.push(sample.function.clone());
    let analysis = ANALYSES.iter().find(|analysis| analysis.name == name).unwrap();
    analysis.tables_with(Naming::Source, &module, &[id], wants_steps).remove(0)
}

fn labels(sample: &Sample, is_member: impl Fn(Block) -> bool) -> Cell {
    let members = sample.blocks().filter(|&block| is_member(block));
    Cell::Set(members.map(|block| sample.function[block].name().to_string()).collect())
}

#[test]
fn every_analysis_takes_any_graph() {
    for sample in samples().take(100) {
        for analysis in ANALYSES {
            let table = table(analysis.name, &sample, analysis.has_steps);
            assert!(table.rows.iter().all(|row| row.len() == table.columns.len()));
            assert_eq!(table.steps.last(), analysis.has_steps.then_some(&table.rows));
        }
    }
}

#[test]
fn the_rounds_of_dominators_shrink_to_the_answer() {
    let mut most_rounds = 0;
    for sample in samples() {
        let in_steps = table("dominators", &sample, true);
        assert_eq!(in_steps.rows, table("dominators", &sample, false).rows);
        for (row, block) in in_steps.rows.iter().zip(sample.blocks()) {
            assert_eq!(row[2], labels(&sample, |other| sample.dominates(other, block)));
        }
        // The first round sees only the paths that never go backward.
        let onward = |at| {
            let later: Vec<_> = sample.blocks().skip_while(|&it| it != at).skip(1).collect();
            sample.successors(at).into_iter().filter(|to| later.contains(to)).collect()
        };
        for (row, block) in in_steps.steps[0].iter().zip(sample.blocks()) {
            let can_avoid = |other| {
                let verdict = |at| (at == other || at == block).then_some(at != other);
                search(&[sample.function.entry()], onward, verdict)
            };
            assert_eq!(row[2], labels(&sample, |other| !can_avoid(other)));
        }
        most_rounds = most_rounds.max(in_steps.steps.len());
    }
    assert!(most_rounds > 2);
}

#[test]
fn loops_say_where_a_graph_is_irreducible() {
    let mut count = 0;
    for sample in samples() {
        let cycles = table("loops", &sample, false).appendix;
        assert_eq!(cycles.is_some(), !sample.is_reducible());
        for row in cycles.into_iter().flat_map(|cycles| cycles.rows) {
            let [Cell::Text(from), Cell::Text(to), Cell::Set(entries), Cell::Set(blocks)] =
                &row[..]
            else {
                panic!("{row:?}");
            };
            assert!(entries.len() > 1 && blocks.contains(from) && entries.contains(to));
            count += 1;
        }
    }
    assert!(count > 20);
}

/// What a variable holds on one path, if it is defined.
type Held = Option<i32>;

/// The book's meet over all paths, where `None` stands for NAC.
fn meet(values: impl Iterator<Item = Held>) -> Option<Held> {
    let defined: BTreeSet<_> = values.flatten().collect();
    (defined.len() < 2).then(|| defined.first().copied())
}

#[test]
fn constants_are_those_of_all_paths() {
    let mut sums_found = 0;
    for (seed, mut sample) in (0..).zip(samples()) {
        // With no sums the problem is distributive, so iteration must lose nothing.
        let (mut random, has_sums) = (Rng::with_seed(seed), seed % 2 == 0);
        let mut literals = Vec::new();
        for (_, statement) in &sample.statements {
            let literal = (!has_sums || random.u8(..3) > 0).then(|| random.i32(1..3));
            if let Some(literal) = literal {
                let literal = sample.function.integer(Type::I32, literal.into());
                sample.function.instruction_mut(statement.store).unwrap().operands[0] = literal;
            }
            literals.push((statement.store, literal));
        }
        let run = |block, mut held: [Held; 3]| {
            for it in sample.code(block) {
                let [x, y] = it.operands.map(|operand| held[operand]);
                let (_, literal) = literals.iter().find(|(store, _)| *store == it.store).unwrap();
                held[it.target] = literal.or(x.zip(y).map(|(x, y)| x.wrapping_add(y)));
            }
            held
        };
        let (mut ends, mut pending) = (BTreeSet::new(), vec![(sample.function.entry(), [None; 3])]);
        while let Some((block, held)) = pending.pop().filter(|_| ends.len() < 500) {
            let held = run(block, held);
            if ends.insert((block, held)) {
                pending.extend(sample.successors(block).into_iter().map(|to| (to, held)));
            }
        }
        for (row, block) in table("constants", &sample, false).rows.iter().zip(sample.blocks()) {
            let Cell::Set(facts) = &row[2] else { panic!("{row:?}") };
            for (name, fact) in facts.iter().map(|fact| fact.split_once(" = ").unwrap()) {
                let variable = "abc".find(name).unwrap();
                let truth =
                    meet(ends.iter().filter(|end| end.0 == block).map(|end| end.1[variable]));
                let found = (fact != "NAC").then(|| fact.parse().ok());
                let is_safe = found.is_none() || truth == Some(None);
                assert!(found == truth || has_sums && is_safe, "{seed}: {name} = {fact}");
                sums_found += usize::from(found.flatten() > Some(2));
            }
        }
    }
    assert!(sums_found > 20);
}
