//! Threads: a parallel loop, an affine partition, or a wavefront. See `parallelize.md`.

use loupec_ir::{Function, Global, Opcode, Value};

use super::cost::{self, LEAST_TASK_CYCLES, Stride};
use super::partition::partition;
use super::tile::{level_within, rows_within, skewed};
use super::{Tuner, for_each_nest};
use crate::Pass;
use crate::analysis::element_count;
use crate::loops::model::{Cell, Combiner, Memory, Place};
use crate::loops::plan::Expansion;
use crate::loops::schedule::{Judge, Level, Manner, Rows, Schedule};

pub(crate) static PASS: Pass = Pass {
    name: "parallelize",
    summary: "Runs the independent parts of a loop nest on threads",
    explanation: include_str!("parallelize.md"),
    level: Some(crate::Level::O2),
    transform: |module, context| {
        for_each_nest(module, context, |tuner| {
            share_below(tuner, &[]);
        })
    },
};

/// A loop with less work than this many tasks' worth gains less than threads take to start.
const LEAST_TASKS: f64 = 8.0;

/// The iterations that an innermost loop needs before it is cut up for threads.
const LEAST_STREAM: f64 = 512.0;

/// A loop that does less for each cell that it writes mostly moves the cell to another core's cache.
const LEAST_WRITER_CYCLES: f64 = 4.0;

/// The sides of the tiles that are made for a wavefront's sake alone.
const WAVEFRONT_TILE: [i64; 2] = [128, 256];
/// Each point of a deeper nest holds more work, so smaller tiles will do.
const DEEP_WAVEFRONT_TILE: [i64; 2] = [8, 16];

/// Shares out the outermost loops in the body at `outer` that allow it. Says whether any did.
fn share_below(tuner: &mut Tuner, outer: &[usize]) -> bool {
    let mut is_any_shared = false;
    for path in tuner.plan.schedule.paths().iter().filter(|path| path[..path.len() - 1] == *outer) {
        let (level, notes) = (tuner.at(path), tuner.not_done.len());
        let (cycles, name) = (expected_cycles(tuner, path), tuner.name(level));
        if matches!(level.manner, Manner::Plain | Manner::Tiles(_))
            && cycles >= LEAST_TASKS * LEAST_TASK_CYCLES
        {
            let is_shared = in_ranges(tuner, path)
                .or_else(|| by_diagonals(tuner, path, tuner.plan.schedule.clone()))
                .is_some()
                || share_below(tuner, path)
                || in_new_tiles(tuner, path).is_some();
            if is_shared {
                tuner.not_done.truncate(notes);
            }
            is_any_shared |= is_shared;
        } else if outer.is_empty() {
            let nest = &tuner.plan.nest;
            let is_known = level.statements().all(|statement| {
                let directions = cost::directions(level, statement);
                directions.iter().all(|&it| cost::known_trips(nest, statement, it).is_some())
            });
            tuner.did_not(|_| match is_known {
                true => {
                    format!("{name} takes about {cycles:.0} cycles, too few to pay for threads")
                }
                false => format!(
                    "{name} is of unknown length, and likely does too little to pay for threads"
                ),
            });
        }
    }
    is_any_shared
}

/// The work of the loop at `path`. A lone loop of unknown length may be as long as its arrays allow;
/// the number of tasks follows its real length.
fn expected_cycles(tuner: &Tuner, path: &[usize]) -> f64 {
    let (nest, level) = (&tuner.plan.nest, tuner.at(path));
    let (cycles, statement) = (cost::loop_cycles(nest, level), cost::heaviest(nest, level));
    let is_lone = nest.loops.len() == 1;
    let is_open =
        |&direction: &_| is_lone && cost::known_trips(nest, statement, direction).is_none();
    let Some(direction) = level.direction(statement).filter(is_open) else { return cycles };
    let length = |cell: &Cell| match nest.arrays[cell.array].memory {
        Memory::Given { base, .. } if cost::stride(nest, cell, direction) != Stride::Along(0) => {
            Some(most_elements(tuner, base))
        }
        _ => None,
    };
    let cells = level.statements().flat_map(|statement| cost::cells(nest, statement));
    let longest = cells.filter_map(length).min().unwrap_or(u64::MAX);
    let each = cycles / cost::trips(nest, statement, direction);
    let writes = level.statements().any(|it| nest.statements[it].target.cell().is_some());
    if writes && each < LEAST_WRITER_CYCLES { cycles } else { each * longest as f64 }
}

/// The length of the array at `base`, or else of the longest that the program is known to have.
fn most_elements(tuner: &Tuner, base: Value) -> u64 {
    let count = |function: &Function, value: Value| match function.opcode(value) {
        Some(Opcode::Allocate(_)) => Some(u64::MAX),
        _ => element_count(function, &tuner.module.globals, value),
    };
    count(tuner.function, base).unwrap_or_else(|| {
        let globals = tuner.module.globals.values().map(Global::count);
        let locals = tuner.module.functions.values().flat_map(|function| {
            let values = function.slots.iter().copied().chain(function.instructions());
            values.filter_map(|value| count(function, value))
        });
        globals.chain(locals).max().unwrap_or(u64::MAX)
    })
}

/// The partial results that tasks need, unless the loop leaves any other variable for later code.
fn accumulators(tuner: &Tuner, level: &Level) -> Option<Vec<(Place, Combiner)>> {
    let (nest, found) = (&tuner.plan.nest, tuner.plan.judge().accumulators(level, false));
    let stays_inside = |statement: usize| match nest.statements[statement].target {
        Place::Variable(variable) if found.iter().all(|it| it.0 != Place::Variable(variable)) => {
            !nest.variables[variable].private_to.is_empty()
                && nest.users_of(variable).iter().all(|user| level.rows.contains_key(user))
        }
        _ => true,
    };
    level.statements().all(stays_inside).then_some(found)
}

/// Gives each task a range of some parallel row, which it goes through in the present order.
fn in_ranges(tuner: &mut Tuner, path: &[usize]) -> Option<()> {
    let (nest, level, judge) = (&tuner.plan.nest, tuner.at(path), tuner.plan.judge());
    let (open, heaviest) = (judge.open_at(&tuner.plan.schedule, path), cost::heaviest(nest, level));
    let innermost = *cost::directions(level, heaviest).last()?;
    let is_long = |rows: &Rows| {
        let least = if rows[&heaviest].mentions(innermost) { LEAST_STREAM } else { 2.0 };
        rows[&heaviest].symbols().any(|direction| cost::trips(nest, heaviest, direction) >= least)
    };
    // Two tasks must not update one cell, so a reduction into cells counts like any dependence.
    let accumulators = accumulators(tuner, level);
    let is_accumulated = |place: &Place| accumulators.iter().flatten().any(|it| it.0 == *place);
    let binding: Vec<_> = open
        .into_iter()
        .filter(|it| {
            !(judge.may_reorder(it.dependence) && is_accumulated(&it.dependence.from.place))
        })
        .collect();
    let strict = Judge { reorders: false, ..judge };

    let mut loops = level.band().into_iter().filter(|own| own.manner.visits_points());
    let own_row = loops.find(|own| is_long(&own.rows) && strict.is_parallel(&binding, &own.rows));
    let found = own_row.map(|own| (own.rows.clone(), own.origin)).or_else(|| {
        let is_tiled = tuner
            .plan
            .schedule
            .along(path)
            .iter()
            .rev()
            .skip(1)
            .any(|outer| outer.manner != Manner::Plain);
        Some((
            partition(strict, level, &binding).filter(|rows| is_long(rows) && !is_tiled)?,
            level.origin,
        ))
    });
    let (name, is_own_row) = (tuner.name(own_row.unwrap_or(level)), own_row.is_some());
    let (Some((rows, origin)), Some(accumulators)) = (found, accumulators) else {
        let carried =
            binding.iter().filter(|it| !strict.is_parallel(std::slice::from_ref(it), &level.rows));
        let carried = carried.min_by_key(|it| it.dependence.kind());
        let dependence = carried.filter(|_| level.manner == Manner::Plain)?.dependence.clone();
        tuner
            .did_not(|tuner| format!("{name} carries {}", tuner.speller().dependence(&dependence)));
        return None;
    };

    let mut schedule = tuner.plan.schedule.clone();
    schedule.wrap(path, origin, rows.clone(), Manner::Threads);
    schedule.at_mut(path).accumulators = accumulators.clone();
    tuner.adopt(schedule, Expansion::Never).ok()?;
    tuner.did(|tuner| {
        let (nest, speller) = (&tuner.plan.nest, tuner.speller());
        let maps: Vec<_> = rows
            .iter()
            .map(|(&statement, row)| {
                format!("P = {} for {}", speller.form(row), nest.label(statement))
            })
            .collect();
        let headline = match is_own_row {
            true => format!("{name} carries no dependence, so threads take ranges of it"),
            false => format!(
                "affine partition: no dependence crosses {}, so threads take ranges of P",
                maps.join(", ")
            ),
        };
        headline + &tuner.partial_results(&accumulators)
    });
    Some(())
}

/// Runs the tiles of each diagonal on threads, where `schedule` has two loops of tiles at `path`.
fn by_diagonals(tuner: &mut Tuner, path: &[usize], mut schedule: Schedule) -> Option<()> {
    let level = schedule.at(path);
    let inner = level.only_child()?;
    let (Manner::Tiles(size), Manner::Tiles(inner_size)) = (level.manner, inner.manner) else {
        return None;
    };
    let (accumulators, names) =
        (accumulators(tuner, level)?, [level, inner].map(|level| tuner.name(level)));
    let level = schedule.at_mut(path);
    (level.manner, level.accumulators) = (Manner::Wavefront(size), accumulators.clone());
    schedule.at_mut(&[path, &[0]].concat()).accumulators = accumulators;
    tuner.adopt(schedule, Expansion::Never).ok()?;
    tuner.did(|_| {
        let [outer, inner] = names;
        format!(
            "wavefront: {outer} and {inner} both carry dependences, but the {size} × {inner_size} \
             tiles of one diagonal do not, and run on threads"
        )
    });
    Some(())
}

/// Tiles two loops that both carry dependences, skewing the inner one if need be, for a wavefront.
fn in_new_tiles(tuner: &mut Tuner, path: &[usize]) -> Option<()> {
    let (nest, level) =
        (&tuner.plan.nest, Some(tuner.at(path)).filter(|level| level.manner == Manner::Plain)?);
    let (heaviest, open) =
        (cost::heaviest(nest, level), tuner.plan.judge().open_at(&tuner.plan.schedule, path));
    let (rows, _) = skewed(level, &rows_within(level, 1)?, &open).ok()?;
    let inner = level_within(level, heaviest, 1);
    let trips = [level, inner].map(|own| {
        own.direction(heaviest).map_or(1.0, |direction| cost::trips(nest, heaviest, direction))
    });
    let sizes = if inner.is_innermost() { WAVEFRONT_TILE } else { DEEP_WAVEFRONT_TILE };
    let tiles = [0, 1].map(|side| trips[side] / sizes[side] as f64);
    let is_worthwhile = cost::loop_cycles(nest, level) / (tiles[0] * tiles[1]) >= LEAST_TASK_CYCLES;
    (is_worthwhile && tiles.iter().all(|&count| count >= 3.0)).then_some(())?;

    let mut schedule = tuner.plan.schedule.clone();
    schedule.wrap(path, inner.origin, rows, Manner::Tiles(sizes[1]));
    schedule.wrap(path, level.origin, level.rows.clone(), Manner::Tiles(sizes[0]));
    by_diagonals(tuner, path, schedule)
}
