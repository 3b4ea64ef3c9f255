//! What our own back end has to say about a program: its remarks, and the tables of `analyze`.

use loupec_backend::{Backend, BackendOptions, Kernel, LiveInterval, Spill, host_runs_kernels};
use loupec_ir::{Function, Location, Module};
use loupec_passes::Remarks;
use loupec_passes::analysis::{Cell, LoopForest, Table};

/// What stands for the pass in the back end's remarks.
pub(crate) const BACKEND: &str = "backend";

/// The most spills that one remark lists.
const MOST_SPILLS: usize = 8;

/// The most instructions for which the intervals are also drawn, a character for each.
const LONGEST_PICTURE: u32 = 64;

/// Says of each function that our own back end is asked for what became of it.
pub(crate) fn add_remarks(module: &Module, options: &BackendOptions, remarks: &mut Remarks) {
    remarks.begin_pass(BACKEND);
    for (id, function) in module.functions.iter().filter(|(_, it)| options.asks_for(it)) {
        let (name, at) = (&function.name, place_of(function));
        let in_parts = if options.backend == Backend::Own {
            ""
        } else {
            ", with vectors in parts of 128 bits"
        };
        let kernel = match Kernel::new(module, id, options) {
            Ok(kernel) => kernel,
            Err(declined) => {
                remarks.missed(function, declined.location, || {
                    format!("Cranelift compiles `{name}`{in_parts}: {declined}")
                });
                continue;
            }
        };
        let mut spills = kernel.spills();
        if !host_runs_kernels() {
            let reason = "this processor lacks one of AVX2, FMA, BMI2 and LZCNT";
            remarks.missed(function, at, || {
                format!("Cranelift compiles `{name}`{in_parts}: {reason}")
            });
        } else {
            let ending = if spills.is_empty() { ", and spills nothing" } else { "" };
            remarks.applied(function, at, || format!("our own back end compiles `{name}`{ending}"));
        }
        spills.sort_by_key(|spill| !spill.is_in_innermost_loop);
        if !spills.is_empty() {
            remarks.missed(function, at, || spills_text(name, &spills));
        }
    }
}

/// A function that a pass has made stands for the first loop in it.
fn place_of(function: &Function) -> Location {
    let forest = LoopForest::of(function);
    let first_loop =
        forest.loops().map(|id| function[forest[id].header].location).find(|at| at.is_known());
    first_loop.filter(|_| function.origin.is_some()).unwrap_or(function.location)
}

fn spills_text(name: &str, spills: &[Spill]) -> String {
    let hot = match spills.iter().filter(|spill| spill.is_in_innermost_loop).count() {
        0 => "none".into(),
        hot => hot.to_string(),
    };
    let noun = if spills.len() == 1 { "interval" } else { "intervals" };
    let mut text = format!("`{name}` spills {} {noun}, {hot} in an innermost loop", spills.len());
    for Spill { interval, location, is_constant, reason, .. } in spills.iter().take(MOST_SPILLS) {
        let line = if location.is_known() {
            format!(", of line {},", location.line)
        } else {
            String::new()
        };
        let fate = if *is_constant {
            "is a constant, and is made again at each use"
        } else {
            "lives in memory"
        };
        text += &format!("\n`{interval}`{line} {fate}: {reason}");
    }
    if spills.len() > MOST_SPILLS {
        text += &format!("\n`analyze allocation` has the other {}", spills.len() - MOST_SPILLS);
    }
    text
}

/// One of the register allocator's views of a kernel.
pub(crate) struct View {
    pub name: &'static str,
    pub summary: &'static str,
    /// The table, for a person if the flag is set, and otherwise for a program.
    pub tabulate: fn(&Kernel, bool) -> Table,
}

pub(crate) static VIEWS: [View; 3] = [
    View {
        name: "intervals",
        summary: "Where each register of `emit mir` is live",
        tabulate: intervals,
    },
    View {
        name: "interference",
        summary: "The registers of `emit mir` that are live together",
        tabulate: interference,
    },
    View {
        name: "allocation",
        summary: "The linear scan that gives them registers, step by step",
        tabulate: allocation,
    },
];

fn table(columns: &'static [&'static str], rows: impl Iterator<Item = Vec<Cell>>) -> Table {
    let mut table = Table::default();
    (table.columns, table.rows) = (columns, rows.collect());
    table
}

fn home(register: Option<String>) -> Cell {
    Cell::Text(register.unwrap_or_else(|| "spilled".into()))
}

fn intervals(kernel: &Kernel, is_for_person: bool) -> Table {
    const COLUMNS: [&str; 7] =
        ["interval", "class", "ranges", "weight", "register", "members", "picture"];
    let intervals = kernel.intervals();
    let end = intervals.iter().flat_map(|interval| &interval.ranges).map(|range| range.end).max();
    let instructions = end.unwrap_or(0).div_ceil(2);
    let columns = &COLUMNS[..if is_for_person && instructions <= LONGEST_PICTURE { 7 } else { 6 }];
    let row = |LiveInterval { name, members, is_vector, ranges, weight, register, .. }| {
        let is_live =
            |number: u32| ranges.iter().any(|it| it.start < 2 * number + 2 && 2 * number < it.end);
        let picture = (0..instructions.min(LONGEST_PICTURE))
            .map(|number| if is_live(number) { '#' } else { '.' });
        let mut row = vec![
            Cell::Text(name),
            Cell::Text(if is_vector { "vector" } else { "general" }.into()),
            Cell::Set(ranges.iter().map(|it| format!("[{}, {})", it.start, it.end)).collect()),
            weight.map_or(Cell::Nothing, |weight| Cell::Number(weight as i64)),
            home(register),
            Cell::Set(members),
            Cell::Text(picture.collect()),
        ];
        row.truncate(columns.len());
        row
    };
    table(columns, intervals.into_iter().map(row))
}

fn interference(kernel: &Kernel, _: bool) -> Table {
    let rows = kernel.interference().into_iter().map(|node| {
        let degree = Cell::Number(node.neighbours.len() as i64);
        vec![
            Cell::Text(node.name),
            home(node.register),
            degree,
            Cell::Set(node.neighbours),
            Cell::Set(node.copies),
        ]
    });
    table(&["node", "register", "degree", "neighbours", "copies"], rows)
}

fn allocation(kernel: &Kernel, _: bool) -> Table {
    let rows = kernel.steps().into_iter().map(|step| {
        let (position, reason) = (Cell::Number(step.position.into()), Cell::Text(step.reason));
        vec![
            position,
            Cell::Text(step.interval),
            Cell::Set(step.active),
            home(step.register),
            reason,
        ]
    });
    table(&["position", "interval", "active", "register", "reason"], rows)
}
