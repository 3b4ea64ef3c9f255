//! Threads: a parallel loop, an affine partition, or a wavefront. See `parallelize.md`.

use loupec_ir::{Function, Global, Opcode, Value};

use super::partition::partition;
use super::skewing::skewed;
use crate::analysis::element_count;
use crate::loops::cost::{self, LEAST_TASK_CYCLES};
use crate::loops::driver::PlanEditor;
use crate::loops::model::{Accumulator, ArrayCell, Memory, Nest, Place};
use crate::loops::plan::{Expansion, Plan, Rejection};
use crate::loops::reason::{Reason, require};
use crate::loops::schedule::{LoopKind, LoopNode, Rows, Schedule, Unsatisfied};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "parallelize",
    summary: "Runs the independent parts of a loop nest on threads",
    explanation: include_str!("parallelize.md"),
    level: Some(Level::O2),
    action: Action::EditPlan(|editor| _ = share_below(editor, &[])),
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
fn share_below(editor: &mut PlanEditor, outer: &[usize]) -> bool {
    let mut is_any_shared = false;
    for path in &editor.plan.schedule.paths_within(outer) {
        let (level, earlier_misses) = (editor.at(path), editor.not_done.len());
        let name = editor.part(level) + &editor.name(level);
        let cycles = expected_cycles(editor, level);
        let is_free = matches!(level.kind, LoopKind::Sequential | LoopKind::Tiles(_));
        if is_free && cycles >= LEAST_TASKS * LEAST_TASK_CYCLES {
            let (is_sequential, outcome) = (level.is_sequential(), in_ranges(editor, path));
            if is_sequential && let Err(rejection) = &outcome {
                editor.missed(|editor| match rejection {
                    Rejection::Reverses(dependence, _) => {
                        let text = dependence.text(&editor.speller());
                        format!("{name} carries {text}{}", dependence.advice())
                    }
                    _ => format!("{name} stays on one thread: {}", editor.reason(rejection)),
                });
            }
            if outcome.is_ok() || share_otherwise(editor, path) {
                editor.not_done.truncate(earlier_misses);
                is_any_shared = true;
            }
        } else if outer.is_empty() {
            editor.missed(|editor| match cost::knows_trips(&editor.plan.nest, editor.at(path), 0) {
                true => format!("{name} takes about {cycles:.0} cycles, too few to pay for threads"),
                false => name + " is of unknown length, and likely does too little to pay for threads",
            });
        }
    }
    is_any_shared
}

/// Finds threads for a loop that carries a dependence. A parallel loop inside it is the best source.
/// But if it takes a wavefront, that goes outermost, where it starts threads least often.
fn share_otherwise(editor: &mut PlanEditor, path: &[usize]) -> bool {
    if by_diagonals(editor, path, editor.plan.schedule.clone()).is_ok() {
        return true;
    }
    let is_parallel = |inner: &[usize], level: &LoopNode| {
        inner.starts_with(path)
            && inner != path
            && cost::loop_cycles(&editor.plan.nest, level) >= LEAST_TASKS * LEAST_TASK_CYCLES
            && thread_loop(editor.plan, inner).is_ok()
    };
    match editor.plan.schedule.paths(is_parallel).is_empty() {
        true => in_new_tiles(editor, path).is_ok() || share_below(editor, path),
        false => share_below(editor, path) || in_new_tiles(editor, path).is_ok(),
    }
}

/// The work of a loop. A lone loop of unknown length may be as long as its arrays allow; the number
/// of tasks follows its real length.
fn expected_cycles(editor: &PlanEditor, level: &LoopNode) -> f64 {
    let nest = &editor.plan.nest;
    let (cycles, statement) = (cost::loop_cycles(nest, level), cost::heaviest(nest, level));
    let is_open =
        |&id: &_| nest.loops.len() == 1 && cost::known_trips(nest, statement, id).is_none();
    let Some(along) = level.source_loop(statement).filter(is_open) else { return cycles };
    let length = |cell: &ArrayCell| match nest.arrays[cell.array].memory {
        Memory::Given { base, .. } if cost::moves(nest, cell, Some(along)) => {
            most_elements(editor, base)
        }
        _ => u64::MAX,
    };
    let cells = level.statements().flat_map(|statement| cost::cells(nest, statement));
    let longest = cells.map(length).min().unwrap_or(u64::MAX);
    let each = cycles / cost::trips(nest, statement, along);
    let writes = level.statements().any(|id| nest.statements[id].target.cell().is_some());
    if writes && each < LEAST_WRITER_CYCLES { cycles } else { each * longest as f64 }
}

/// The length of the array at `base`, or else of the longest that the program is known to have.
fn most_elements(PlanEditor { module, function, .. }: &PlanEditor, base: Value) -> u64 {
    let count = |function: &Function, value: Value| match function.opcode(value) {
        Some(Opcode::Allocate(_)) => Some(u64::MAX),
        _ => element_count(function, &module.globals, value),
    };
    let locals = module.functions.values().flat_map(|function| {
        let values = function.slots.iter().copied().chain(function.instructions());
        values.filter_map(|value| count(function, value))
    });
    let all = module.globals.values().map(Global::count).chain(locals);
    count(function, base).or_else(|| all.max()).unwrap_or(u64::MAX)
}

/// The partial results that tasks need.
fn accumulators(nest: &Nest, level: &LoopNode) -> Result<Vec<Accumulator>, Reason> {
    let found = level.possible_accumulators(nest, false);
    for variable in level.statements().filter_map(|id| nest.statements[id].target.variable()) {
        let is_accumulated = found.iter().any(|known| known.place == Place::Variable(variable));
        let stays_inside = !nest.variables[variable].private_to.is_empty()
            && nest.users_of(variable).into_iter().all(|user| level.contains(user));
        require(is_accumulated || stays_inside, "it assigns a variable that later code needs")?;
    }
    Ok(found)
}

/// A loop to put around the one at `path`, whose rows carry nothing: those of a loop in its band, or
/// else an affine partition. Says which too.
fn thread_loop(plan: &Plan, path: &[usize]) -> Result<(LoopNode, bool), Rejection> {
    let (nest, level) = (&plan.nest, plan.schedule.at(path));
    let heaviest = cost::heaviest(nest, level);
    let innermost = *cost::source_loops(level, heaviest).last().ok_or("it is skewed")?;
    let is_long = |rows: &Rows| {
        let least = if rows[&heaviest].mentions(innermost) { LEAST_STREAM } else { 2.0 };
        let mut moved = nest.loops.keys().filter(|&id| rows[&heaviest].mentions(id));
        moved.any(|along| cost::trips(nest, heaviest, along) >= least)
    };
    // Two tasks must not update one cell, so a reduction into cells counts like any dependence.
    let (reduced, mut binding) = (level.possible_accumulators(nest, false), plan.unsatisfied(path));
    binding.retain(|Unsatisfied { dependence, .. }| {
        let mut accumulated = reduced.iter().map(|known| &known.place);
        !(dependence.is_reorderable() && accumulated.any(|place| *place == dependence.from.place))
    });
    let is_parallel = |rows: &Rows| !binding.iter().any(|rest| rest.is_carried_by(rows));

    let mut point_loops = level.band().filter(|inner| inner.kind.is_point_loop());
    let parallel = point_loops.find(|inner| is_long(&inner.rows) && is_parallel(&inner.rows));
    let rows = parallel.map(|inner| inner.rows.clone()).or_else(|| {
        let is_untiled = plan.schedule.around(path).into_iter().all(LoopNode::is_sequential);
        partition(level, &binding).ok().filter(|rows| is_long(rows) && is_untiled)
    });
    if let Some(rows) = rows {
        let accumulators = accumulators(nest, level)?;
        let new = LoopNode::new(parallel.unwrap_or(level).origin, rows, LoopKind::Threads);
        return Ok((LoopNode { accumulators, ..new }, parallel.is_none()));
    }
    let carried = binding.iter().filter(|rest| rest.is_carried_by(&level.rows));
    let culprit = carried.map(|rest| rest.dependence).min_by_key(|dependence| dependence.kind());
    let culprit = culprit.ok_or("it has too few iterations")?.clone();
    Err(Rejection::Reverses(culprit.into(), Some(LoopKind::Threads)))
}

/// Gives each task a range of some parallel row, which it goes through in the present order.
fn in_ranges(editor: &mut PlanEditor, path: &[usize]) -> Result<(), Rejection> {
    let (new, is_partition) = thread_loop(editor.plan, path)?;
    editor.propose(|schedule| {
        schedule.wrap(path, new.origin, new.rows.clone(), new.kind);
        schedule.at_mut(path).accumulators = new.accumulators.clone();
    })?;
    editor.applied(|editor| {
        let (speller, partials) = (editor.speller(), editor.partial_results(&new.accumulators));
        let map = |(&id, row)| format!("P = {} for {}", speller.form(row), speller.nest.label(id));
        let name = editor.name(&new);
        let maps = Vec::from_iter(new.rows.iter().map(map)).join(", ");
        let (finding, row) = match is_partition {
            true => (format!("affine partition: no dependence crosses {maps}"), "P"),
            false => (format!("{name} carries no dependence"), "it"),
        };
        format!("{finding}, so threads take ranges of {row}{partials}")
    });
    Ok(())
}

/// Runs the tiles of each diagonal on threads, where `schedule` has two loops of tiles at `path`.
fn by_diagonals(
    editor: &mut PlanEditor,
    path: &[usize],
    mut schedule: Schedule,
) -> Result<(), Rejection> {
    let (level, inner_path) = (schedule.at(path), [path, &[0]].concat());
    let kinds: Vec<_> = level.band().map(|inner| inner.kind).collect();
    let [LoopKind::Tiles(size), LoopKind::Tiles(inner_size), ..] = kinds[..] else {
        return Err("it is not tiled in two dimensions".into());
    };
    let accumulators = accumulators(&editor.plan.nest, level)?;
    let [outer, inner] = [level, schedule.at(&inner_path)].map(|level| editor.name(level));
    let level = schedule.at_mut(path);
    (level.kind, level.accumulators) = (LoopKind::Wavefront(size), accumulators.clone());
    schedule.at_mut(&inner_path).accumulators = accumulators;
    editor.plan.adopt(schedule, Expansion::InPlace)?;
    editor.applied(|_| {
        format!(
            "wavefront: {outer} and {inner} both carry dependences, but the {size} × {inner_size} \
             tiles of one diagonal do not, and run on threads"
        )
    });
    Ok(())
}

/// Tiles two loops that both carry dependences, skewing the inner one if need be, for a wavefront.
fn in_new_tiles(editor: &mut PlanEditor, path: &[usize]) -> Result<(), Rejection> {
    let (nest, level) = (&editor.plan.nest, editor.at(path));
    require(level.is_sequential(), "it is tiled already")?;
    let (rows, _) = skewed(level, 1, &editor.plan.unsatisfied(path))?;
    let heaviest = cost::heaviest(nest, level);
    let inner = level.toward(heaviest).nth(1).expect("its rows were found");
    let trips = |level: &LoopNode| {
        level.source_loop(heaviest).map_or(1.0, |id| cost::trips(nest, heaviest, id))
    };
    let [height, width] = if inner.is_innermost() { WAVEFRONT_TILE } else { DEEP_WAVEFRONT_TILE };
    let (down, across) = (trips(level) / height as f64, trips(inner) / width as f64);
    require(down >= 3.0 && across >= 3.0, "it would have too few tiles")?;
    let each = cost::loop_cycles(nest, level) / (down * across);
    require(each >= LEAST_TASK_CYCLES, "a tile would do too little")?;

    let mut schedule = editor.plan.schedule.clone();
    schedule.wrap(path, inner.origin, rows, LoopKind::Tiles(width));
    schedule.wrap(path, level.origin, level.rows.clone(), LoopKind::Tiles(height));
    by_diagonals(editor, path, schedule)
}
