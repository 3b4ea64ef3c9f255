//! Tiling: finishing with data while they are in the cache. See `tile.md`.

use super::cost::{self, Stride};
use super::{Tuner, for_each_nest};
use crate::Pass;
use crate::loops::math::Affine;
use crate::loops::model::Cell;
use crate::loops::plan::Expansion;
use crate::loops::schedule::{Level, Manner, Node, Open, Rows};

pub(crate) static PASS: Pass = Pass {
    name: "tile",
    summary: "Cuts a loop nest into tiles whose data stay in the cache, skewing it if need be",
    explanation: include_str!("tile.md"),
    level: Some(crate::Level::O2),
    transform: |module, context| for_each_nest(module, context, |tuner| tile_below(tuner, &[])),
};

/// With more cycles than this for each byte, a loop waits for arithmetic and not for memory.
const MEMORY_BOUND: f64 = 2.0;

/// The iterations of the reusing loop in one tile, and the fewest that are worth tiling.
const STEPS: i64 = 16;
const LEAST_STEPS: f64 = 4.0;

/// A stencil reaches a few cells. Beyond these, tiles would lean too far to share anything.
const STEEPEST_SKEW: i64 = 4;
const LONGEST_REACH: i64 = 8;

/// The fewest rows in a tile, and the shortest piece of a row.
const LEAST_ROWS: i64 = 8;
const LEAST_COLUMNS: i64 = 256;

/// The side of a tile in which one array is walked by rows and another by columns.
const TRANSPOSED: i64 = 64;

fn tile_below(tuner: &mut Tuner, outer: &[usize]) {
    // Last first, since distributing a loop moves those after it.
    for path in
        tuner.plan.schedule.paths().iter().rev().filter(|path| path[..path.len() - 1] == *outer)
    {
        let level = tuner.at(path);
        if level.manner == Manner::Plain
            && !level.is_innermost()
            && for_reuse(tuner, path).or_else(|| for_lines(tuner, path)).is_none()
        {
            tile_below(tuner, path);
        }
    }
}

/// The rows of the loops `depth` levels into `level`, if every statement has such a loop.
pub(super) fn rows_within(level: &Level, depth: usize) -> Option<Rows> {
    let row = |statement: usize| {
        let mut inward = std::iter::successors(Some(level), |level| {
            level.children().find(|it| it.rows.contains_key(&statement))
        });
        Some((
            statement,
            inward.nth(depth).filter(|it| it.manner == Manner::Plain)?.rows[&statement].clone(),
        ))
    };
    level.statements().map(row).collect()
}

/// Skews `rows` by the rows of `level`, and shifts them for each loop in its body, until no
/// dependence goes backward along them (Wolf and Lam, "A Loop Transformation Theory and an
/// Algorithm to Maximize Parallelism", 1991). Returns them with the factor, or what is in the way.
pub(super) fn skewed<'a>(
    level: &Level,
    rows: &Rows,
    open: &'a [Open],
) -> Result<(Rows, i64), &'a Open<'a>> {
    let child = |statement: usize| {
        level.body.iter().position(|node| node.statements().contains(&statement)).unwrap_or(0)
    };
    let mut demands = Vec::new();
    for open in open {
        let Some((own, outer)) = open.distance(rows).zip(open.distance(&level.rows)) else {
            continue;
        };
        let ends = [&open.dependence.from, &open.dependence.to].map(|end| child(end.statement));
        demands.push((
            open,
            ends,
            own.low.filter(|&low| low >= -LONGEST_REACH).ok_or(open)?,
            outer.low.unwrap_or(0).max(0),
        ));
    }
    let mut culprit = None;
    for factor in 0..=STEEPEST_SKEW {
        // Bellman and Ford's relaxation: shifts that still grow after this many rounds always will.
        let mut shifts = vec![0; level.body.len()];
        for _ in 0..=shifts.len() {
            culprit = None;
            for &(open, [from, to], own, outer) in &demands {
                if shifts[to] < shifts[from] - own - factor * outer {
                    shifts[to] = shifts[from] - own - factor * outer;
                    culprit = Some(open);
                }
            }
        }
        if culprit.is_none() {
            let skew = |(&statement, row): (&usize, &Affine)| {
                (
                    statement,
                    row.clone()
                        + level.rows[&statement].clone() * factor
                        + shifts[child(statement)],
                )
            };
            return Ok((rows.iter().map(skew).collect(), factor));
        }
    }
    Err(culprit.expect("the last factor failed"))
}

/// The loop `depth` levels into `level` on the way to `statement`.
pub(super) fn level_within(level: &Level, statement: usize, depth: usize) -> &Level {
    (0..depth).fold(level, |level, _| {
        level.children().find(|it| it.rows.contains_key(&statement)).expect("the rows exist")
    })
}

/// One side of a tile: `size` iterations of the loop `depth` levels in, skewed by `factor`.
struct Side {
    depth: usize,
    rows: Rows,
    factor: i64,
    size: i64,
}

/// Tiles the loops inside one that comes back to more data than the cache holds.
fn for_reuse(tuner: &mut Tuner, path: &[usize]) -> Option<()> {
    let (nest, level) = (&tuner.plan.nest, tuner.at(path));
    let moves = |depth: usize, statement: usize, cell: &Cell| {
        cost::directions(level, statement)
            .get(depth)
            .is_some_and(|&it| cost::stride(nest, cell, it) != Stride::Along(0))
    };
    let heaviest = cost::heaviest(nest, level);
    let steps = cost::trips(nest, heaviest, level.direction(heaviest)?);
    let reused = cost::footprint(nest, level, 1, &|statement, cell| !moves(0, statement, cell));
    let (cache, name) = (tuner.caches.second as f64, tuner.name(level));
    (reused > cache && steps >= LEAST_STEPS).then_some(())?;
    let is_memory_bound = cost::loop_cycles(nest, level) / steps <= MEMORY_BOUND * reused;
    let reused = cost::footprint_text(nest, level, reused);
    if !is_memory_bound {
        tuner.did_not(|_| {
            format!("{name} comes back to {reused}, but arithmetic and not memory sets its pace")
        });
        return None;
    }

    let open = tuner.plan.judge().open_at(&tuner.plan.schedule, path);
    let is_parallel = tuner.plan.judge().is_parallel(&open, &level.rows);
    if is_parallel && level.body.len() > 1 {
        return in_parts(tuner, path);
    }
    let (second, factor) = match skewed(level, &rows_within(level, 1)?, &open) {
        Ok(found) => found,
        Err(culprit) => {
            let dependence = culprit.dependence.clone();
            tuner.did_not(|tuner| {
                let dependence = tuner.speller().dependence(&dependence);
                format!(
                    "{name} comes back to {reused}, but no skew lets tiles respect {dependence}"
                )
            });
            return None;
        }
    };
    // Half the cache is left for what merely passes through.
    let fitting = |bytes: f64| 1 << (cache / 2.0 / bytes.max(1.0)).max(1.0).log2() as u32;
    let slice = |depth: usize| {
        cost::footprint(nest, level, depth + 1, &|statement, cell| {
            !moves(0, statement, cell) && moves(1, statement, cell)
        })
    };
    let mut tiles = vec![Side { depth: 1, rows: second, factor, size: fitting(slice(1)) }];
    if tiles[0].size < LEAST_ROWS {
        let (third, factor) = skewed(level, &rows_within(level, 2)?, &open).ok()?;
        let least = if level_within(level, heaviest, 2).is_innermost() {
            LEAST_COLUMNS
        } else {
            LEAST_ROWS
        };
        tiles[0].size = 2 * LEAST_ROWS;
        let size = i64::max(fitting(slice(2) * tiles[0].size as f64), least);
        tiles.push(Side { depth: 2, rows: third, factor, size });
    }
    if !is_parallel {
        tiles.insert(0, Side { depth: 0, rows: level.rows.clone(), factor: 0, size: STEPS });
    }

    let (mut schedule, mut sides) = (tuner.plan.schedule.clone(), Vec::new());
    for Side { depth, rows, factor, size } in tiles.into_iter().rev() {
        let own = level_within(level, heaviest, depth);
        let skew =
            if factor == 0 { String::new() } else { format!(" skewed by {factor} × {name}") };
        sides.insert(0, format!("{size} of {}{skew}", tuner.name(own)));
        schedule.wrap(path, own.origin, rows, Manner::Tiles(size));
    }
    let outcome = tuner.adopt(schedule, Expansion::Never);
    let cache = cost::size_text(cache);
    match &outcome {
        Ok(()) => tuner.did(|_| {
            format!(
                "tiles of {}: each iteration of {name} came back to {reused}, and the cache holds \
                 {cache}",
                sides.join(" by ")
            )
        }),
        Err(rejection) => tuner.did_not(|tuner| {
            format!(
                "{name} comes back to {reused}, and tiles would help, but {}",
                tuner.reason(rejection)
            )
        }),
    }
    outcome.ok()
}

/// Gives each loop in the body a copy of the loop at `path`, and tiles the copies.
fn in_parts(tuner: &mut Tuner, path: &[usize]) -> Option<()> {
    let (mut schedule, name) = (tuner.plan.schedule.clone(), tuner.name(tuner.at(path)));
    let parts: Vec<_> = tuner.at(path).body.iter().map(Node::statements).collect();
    schedule.distribute(path, &parts);
    schedule.privacies(&tuner.plan.nest).iter().all(Option::is_some).then_some(())?;
    tuner.adopt(schedule, Expansion::Never).ok()?;
    for offset in (0..parts.len()).rev() {
        let mut own = path.to_vec();
        own[path.len() - 1] += offset;
        if !tuner.at(&own).is_innermost() && for_reuse(tuner, &own).is_none() {
            tile_below(tuner, &own);
        }
    }
    tuner.did(|_| {
        format!("{name} is distributed over its body, so that each part can have its own tiles")
    });
    Some(())
}

/// Tiles an innermost loop that walks down a column, so that the loop around it finds the rest of
/// each cache line still there.
fn for_lines(tuner: &mut Tuner, path: &[usize]) -> Option<()> {
    let (nest, level) = (&tuner.plan.nest, tuner.at(path));
    let inner = level.only_child().filter(|inner| inner.is_innermost())?;
    let statement = cost::heaviest(nest, inner);
    let (outward, inward) = level.direction(statement).zip(inner.direction(statement))?;
    let is_column = |cell: &&Cell| {
        cost::stride(nest, cell, inward) == Stride::Across
            && cost::stride(nest, cell, outward) == Stride::Along(1)
    };
    let column = cost::cells(nest, statement).into_iter().find(is_column)?.array;
    let lines = cost::trips(nest, statement, inward) * cost::CACHE_LINE;
    (lines > tuner.caches.first as f64 / 2.0).then_some(())?;
    let (mut schedule, name) = (tuner.plan.schedule.clone(), tuner.name(inner));
    schedule.wrap(path, inner.origin, inner.rows.clone(), Manner::Tiles(TRANSPOSED));
    tuner.adopt(schedule, Expansion::Never).ok()?;
    tuner.did(|tuner| {
        let (array, lines) = (&tuner.plan.nest.arrays[column].name, cost::size_text(lines));
        format!(
            "tiles of {TRANSPOSED} of {name}: a column of `{array}` takes {lines} of cache lines, \
             which the next column needs again"
        )
    });
    Some(())
}
