//! Tiling, also called blocking: finishing with data while they are in the cache. See `tile.md`.

use super::skewing::skewed;
use crate::loops::cost::{self, Stride, UNKNOWN_TRIPS};
use crate::loops::driver::PlanEditor;
use crate::loops::model::{ArrayCell, Nest, StatementId};
use crate::loops::plan::Rejection;
use crate::loops::reason::require;
use crate::loops::schedule::{LoopKind, LoopNode, Node, Rows, sibling};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "tile",
    summary: "Cuts a loop nest into tiles whose data stay in the cache, skewing it if need be",
    explanation: include_str!("tile.md"),
    level: Some(Level::O2),
    action: Action::EditPlan(|editor| tile_below(editor, &[])),
};

/// With more cycles than this for each byte, a loop waits for arithmetic and not for memory.
const MEMORY_BOUND: f64 = 2.0;

/// The iterations of the reusing loop in one tile, and the fewest that are worth tiling.
const STEPS: i64 = 16;
const LEAST_STEPS: f64 = 4.0;

/// The fewest rows in a tile, and the shortest piece of a row.
const LEAST_ROWS: i64 = 8;
const LEAST_COLUMNS: i64 = 256;

/// The side of a tile in which one array is walked by rows and another by columns.
const TRANSPOSED: i64 = 64;

/// One side of a tile: `size` iterations of the loop `depth` levels in, skewed by `factor`.
struct Side {
    depth: usize,
    rows: Rows,
    factor: i64,
    size: i64,
}

fn tile_below(editor: &mut PlanEditor, outer: &[usize]) {
    // Last first, since distributing a loop moves those after it.
    for path in editor.plan.schedule.paths_within(outer).iter().rev() {
        let may_tile = editor.at(path).is_sequential() && !editor.at(path).is_innermost();
        if may_tile && !for_temporal_reuse(editor, path) && for_spatial_reuse(editor, path).is_err()
        {
            tile_below(editor, path);
        }
    }
}

/// Whether the loop `depth` levels into `level` moves a cell of the statement.
fn moves(nest: &Nest, level: &LoopNode, depth: usize, id: StatementId, cell: &ArrayCell) -> bool {
    cost::moves(nest, cell, cost::source_loops(level, id).get(depth).copied())
}

/// Tiles the loops inside one that comes back to more data than the cache holds, and says whether.
fn for_temporal_reuse(editor: &mut PlanEditor, path: &[usize]) -> bool {
    let (nest, level) = (&editor.plan.nest, editor.at(path));
    let (heaviest, cache) = (cost::heaviest(nest, level), editor.options.caches.second as f64);
    let steps = level.source_loop(heaviest).map_or(0.0, |along| cost::trips(nest, heaviest, along));
    let reused = cost::footprint(nest, level, 1, |id, cell| !moves(nest, level, 0, id, cell));
    if reused <= cache || steps < LEAST_STEPS {
        return false;
    }
    let (name, mut size) = (editor.name(level), cost::size_text(reused));
    if !cost::knows_trips(nest, level, 1) {
        size += &format!(" (if unknown trip counts are {UNKNOWN_TRIPS})");
    }
    let outcome = if cost::loop_cycles(nest, level) / steps > MEMORY_BOUND * reused {
        Err("arithmetic and not memory sets its pace".into())
    } else if level.body.len() > 1 && editor.plan.is_parallel(path) {
        in_parts(editor, path)
    } else {
        in_tiles(editor, path, heaviest).map(|sides| {
            let why =
                format!("came back to {size}, and the cache holds {}", cost::size_text(cache));
            editor.applied(|_| format!("tiles of {sides}: each iteration of {name} {why}"));
        })
    };
    if let Err(rejection) = &outcome {
        editor.missed(|editor| match rejection {
            Rejection::Reverses(dependence, None) => {
                let dependence = dependence.text(&editor.speller());
                format!("{name} comes back to {size}, but no skew lets tiles respect {dependence}")
            }
            _ => format!("{name} comes back to {size}, but {}", editor.reason(rejection)),
        });
    }
    outcome.is_ok()
}

/// Chooses tiles for the loop at `path`, adopts them, and returns their sides as text.
fn in_tiles(
    editor: &mut PlanEditor,
    path: &[usize],
    heaviest: StatementId,
) -> Result<String, Rejection> {
    let (nest, level) = (&editor.plan.nest, editor.at(path).clone());
    let (unsatisfied, inward) =
        (editor.plan.unsatisfied(path), Vec::from_iter(level.toward(heaviest)));
    // Half the cache is left for what merely passes through.
    let room = editor.options.caches.second as f64 / 2.0;
    let fitting = |bytes: f64| 1_i64 << (room / bytes.max(1.0)).max(1.0).log2() as u32;
    let is_tiled =
        |id, cell: &_| !moves(nest, &level, 0, id, cell) && moves(nest, &level, 1, id, cell);
    let slice = |depth: usize| cost::footprint(nest, &level, depth + 1, is_tiled);

    let (rows, factor) = skewed(&level, 1, &unsatisfied)?;
    let mut sides = vec![Side { depth: 1, rows, factor, size: fitting(slice(1)) }];
    if sides[0].size < LEAST_ROWS {
        sides[0].size = 2 * LEAST_ROWS;
        let (rows, factor) = skewed(&level, 2, &unsatisfied)?;
        let least = if inward[2].is_innermost() { LEAST_COLUMNS } else { LEAST_ROWS };
        let size = fitting(slice(2) * sides[0].size as f64).max(least);
        sides.push(Side { depth: 2, rows, factor, size });
    }
    if !editor.plan.is_parallel(path) {
        sides.insert(0, Side { depth: 0, rows: level.rows.clone(), factor: 0, size: STEPS });
    }

    let text = |&Side { depth, factor, size, .. }: &Side| match (editor.name(inward[depth]), factor)
    {
        (name, 0) => format!("{size} of {name}"),
        (name, _) => format!("{size} of {name} skewed by {factor} × {}", editor.name(&level)),
    };
    let text = Vec::from_iter(sides.iter().map(text)).join(" by ");
    editor.propose(|schedule| {
        for Side { depth, rows, size, .. } in sides.into_iter().rev() {
            schedule.wrap(path, inward[depth].origin, rows, LoopKind::Tiles(size));
        }
    })?;
    Ok(text)
}

/// Gives each loop in the body a copy of the loop at `path`, and tiles the copies.
fn in_parts(editor: &mut PlanEditor, path: &[usize]) -> Result<(), Rejection> {
    let (mut schedule, name) = (editor.plan.schedule.clone(), editor.name(editor.at(path)));
    let parts: Vec<_> = editor.at(path).body.iter().map(Node::statements).collect();
    schedule.distribute(path, &parts);
    let needy = schedule.needing_expansion(&editor.plan.nest);
    require(needy.is_empty(), "a scalar ties the parts of its body together")?;
    editor.propose(|present| *present = schedule)?;
    for copy in (0..parts.len()).rev().map(|offset| sibling(path, offset)) {
        if !editor.at(&copy).is_innermost() && !for_temporal_reuse(editor, &copy) {
            tile_below(editor, &copy);
        }
    }
    let purpose = "so that each part can have its own tiles";
    editor.applied(|_| format!("{name} is distributed over its body, {purpose}"));
    Ok(())
}

/// Tiles an innermost loop that walks down a column, so that the loop around it finds the rest of
/// each cache line still there.
fn for_spatial_reuse(editor: &mut PlanEditor, path: &[usize]) -> Result<(), Rejection> {
    let (nest, level) = (&editor.plan.nest, editor.at(path));
    let inner = level.only_child().filter(|inner| inner.is_innermost());
    let inner = inner.ok_or("its body is not just an innermost loop")?;
    let statement = cost::heaviest(nest, inner);
    let source_loops = level.source_loop(statement).zip(inner.source_loop(statement));
    let (outward, inward) = source_loops.ok_or("it is skewed")?;
    let strides = |cell| [inward, outward].map(|along| cost::stride(nest, cell, along));
    let column = cost::cells(nest, statement)
        .find(|cell| strides(cell) == [Stride::Across, Stride::Along(1)]);
    let array = nest.arrays[column.ok_or("it walks down no column")?.array].name.clone();
    let lines = cost::trips(nest, statement, inward) * cost::CACHE_LINE;
    require(lines > editor.options.caches.first as f64 / 2.0, "a column fits in the cache")?;
    let (name, origin, rows) = (editor.name(inner), inner.origin, inner.rows.clone());
    editor.propose(|schedule| schedule.wrap(path, origin, rows, LoopKind::Tiles(TRANSPOSED)))?;
    editor.applied(|_| {
        let lines = cost::size_text(lines);
        format!(
            "tiles of {TRANSPOSED} of {name}: a column of `{array}` takes {lines} of cache lines, \
             which the next column needs again"
        )
    });
    Ok(())
}
