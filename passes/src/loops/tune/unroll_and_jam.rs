//! Unroll-and-jam: tiles for the registers. See `unroll-and-jam.md`.

use crate::loops::cost;
use crate::loops::dependence::DependenceKind;
use crate::loops::driver::PlanEditor;
use crate::loops::math::{Affine, LoopId};
use crate::loops::model::{ArrayId, Nest, StatementId};
use crate::loops::plan::Rejection;
use crate::loops::reason::{Reason, require};
use crate::loops::schedule::{LoopKind, LoopNode, Unsatisfied};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "unroll-and-jam",
    summary: "Runs several iterations of outer loops together, to share loads and hide latency",
    explanation: include_str!("unroll-and-jam.md"),
    level: Some(Level::O2),
    action: Action::EditPlan(jam),
};

/// The vector registers that a tile leaves for expressions.
const SPARE_REGISTERS: u32 = 3;

/// The independent chains of arithmetic that it takes to keep the machine busy.
const CHAINS: u32 = 8;

/// A tile must cut the loads and stores per instance to this share.
const WORTHWHILE: f64 = 0.7;

/// A load that the next loop out moves too has left the first-level cache, and costs this much more.
const FRESH_LOAD: f64 = 2.0;

/// With less work than this, the longer code takes more time to compile than it saves.
const LEAST_CYCLES: f64 = 2e6;

/// A statement that takes this many cycles gives the machine enough to overlap by itself.
const LONG_STATEMENT: f64 = 20.0;

/// The most copies of a body in one tile, and the longest loop that is jammed whole.
const MOST_COPIES: u8 = 9;
const SHORT_LOOP: f64 = 6.0;

fn jam(editor: &mut PlanEditor) {
    for statement in editor.innermost_statements() {
        let Some(path) = editor.path_of(statement) else { continue };
        let (nest, along) = (&editor.plan.nest, editor.plan.schedule.along(&path));
        let vector_depth = along.iter().position(|level| level.kind.is_vector());
        let is_simple = editor.at(&path).statements().all(|id| {
            let is_straight = nest.statements[id].condition.is_none() || vector_depth.is_some();
            is_straight && !nest.is_check(id) && cost::instance_cycles(nest, id) < LONG_STATEMENT
        });
        let is_hot = cost::statement_cycles(nest, along[0], statement) >= LEAST_CYCLES;
        let is_jammed = along.iter().any(|level| matches!(level.kind, LoopKind::Jammed(_)));
        if !is_simple || !is_hot || is_jammed {
            continue;
        }
        let outcome = match vector_depth {
            Some(depth) if depth + 1 < path.len() => {
                around_outer_lanes(editor, &path[..=depth], statement)
            }
            Some(_) => for_reuse(editor, &path, statement),
            None => for_latency(editor, &path, statement),
        };
        match outcome {
            Ok(gain) => editor.applied(|_| gain),
            Err(rejection) if path.len() > 1 => editor.missed(|editor| {
                let name = editor.name(editor.at(&path));
                format!("no loop is jammed into {name}: {}", editor.reason(&rejection))
            }),
            Err(_) => {}
        }
    }
}

/// The source loop `distance` levels out from the loop at `path`, if it and those between may be
/// jammed.
fn outer_loop(
    editor: &PlanEditor,
    path: &[usize],
    distance: usize,
    id: StatementId,
) -> Result<LoopId, Reason> {
    let around = editor.plan.schedule.around(path);
    let between =
        &around[around.len().checked_sub(distance).ok_or("it has no loop around it")?..];
    let is_free = |level: &&LoopNode| {
        level.is_sequential() && (distance == 1 || level.children().count() == 1)
    };
    require(between.iter().all(is_free), "the loop around it is tiled, or on threads")?;
    between[0].source_loop(id).ok_or("the loop around it is skewed")
}

/// Jams the loops around the one at `path` by `factors`, the nearest first, and makes it a `kind`.
/// Returns the sides of the register tile as text.
fn attempt(
    editor: &mut PlanEditor,
    path: &[usize],
    kind: LoopKind,
    factors: &[u8],
) -> Result<String, Rejection> {
    let around = (1..path.len()).rev().map(|length| &path[..length]);
    let jams: Vec<_> = around.zip(factors).filter(|(_, factor)| **factor > 1).collect();
    let side = |(outer, factor): &(&[usize], _)| {
        format!("{factor} iterations of {}", editor.name(editor.at(outer)))
    };
    let sides: Vec<_> = jams.iter().rev().map(side).collect();
    let old_kinds: Vec<_> = editor.plan.schedule.around(path).iter().map(|it| it.kind).collect();
    editor.propose(|schedule| {
        schedule.at_mut(path).kind = kind;
        for (outer, &factor) in jams.into_iter().rev() {
            schedule.at_mut(outer).kind = LoopKind::Jammed(factor);
            // A cache tile of whole register tiles leaves no iterations over.
            let (origin, factor) = (schedule.at(outer).origin, i64::from(factor));
            for length in 1..path.len() {
                let level = schedule.at_mut(&path[..length]);
                if let (LoopKind::Tiles(size), true) = (&mut level.kind, level.origin == origin) {
                    *size = (*size - *size % factor).max(factor);
                }
            }
        }
    })?;
    for (length, old) in (1..).zip(old_kinds) {
        let level = editor.at(&path[..length]);
        if let (LoopKind::Tiles(size), true) = (level.kind, level.kind != old) {
            let name = editor.name(level);
            // With the misses, this comes after the gain.
            editor.missed(|_| {
                format!("the tiles of {name} now take {size}, so that none is left over")
            });
        }
    }
    Ok(sides.join(" by "))
}

/// A load or a store of a register tile.
struct Transfer {
    /// The array and the subscripts.
    cell: (ArrayId, Vec<Affine>),
    is_write: bool,
    /// Whether the innermost loop moves it.
    moves: bool,
    /// Whether the loop around that moves it as well.
    is_fresh: bool,
    /// Whether several copies make it.
    is_shared: bool,
}

/// What an instance of an innermost loop asks of memory.
struct Traffic {
    /// Its loads, and its stores twice.
    accesses: f64,
    fresh_loads: f64,
    /// The registers that the whole tile needs.
    registers: u32,
}

/// The traffic with these jams, if every access is affine.
fn traffic(nest: &Nest, level: &LoopNode, jams: &[(LoopId, u8)]) -> Option<Traffic> {
    let copies: u8 = jams.iter().map(|(_, factor)| factor).product();
    // The digits of a copy's number say how far it is ahead in each jammed loop.
    let in_copy = |form: &Affine, mut copy: u8| {
        let mut form = form.clone();
        for &(id, factor) in jams {
            form.constant += form.coefficient(id) * i64::from(copy % factor);
            copy /= factor;
        }
        form
    };
    let mut all = Vec::<Transfer>::new();
    for statement in level.statements() {
        for (position, place) in nest.places(statement).enumerate() {
            let Some(cell) = place.cell() else { continue };
            let (is_write, moves) =
                (position == 0, place.varies_with(level.source_loop(statement)?));
            let is_fresh = moves && jams.first().is_some_and(|&(id, _)| place.varies_with(id));
            for copy in 0..copies {
                let cell =
                    (cell.array, cell.forms()?.iter().map(|form| in_copy(form, copy)).collect());
                match all.iter_mut().find(|known| known.cell == cell && known.is_write == is_write)
                {
                    Some(known) => known.is_shared = true,
                    None => {
                        all.push(Transfer { cell, is_write, moves, is_fresh, is_shared: false })
                    }
                }
            }
        }
    }
    let (stores, loads): (Vec<_>, Vec<_>) = all.iter().partition(|transfer| transfer.is_write);
    let is_written = |load: &Transfer| stores.iter().any(|store| store.cell == load.cell);
    let held = loads.iter().filter(|load| !load.moves || load.is_shared && !is_written(load));
    let moving = all.iter().chain(stores.iter().copied()).filter(|transfer| transfer.moves);
    let fresh = loads.iter().filter(|load| load.is_fresh);
    let [accesses, fresh_loads] =
        [moving.count(), fresh.count()].map(|n| n as f64 / f64::from(copies));
    Some(Traffic { accesses, fresh_loads, registers: held.count() as u32 })
}

/// Finds the register tile around an innermost vector loop that loads and stores the least.
fn for_reuse(
    editor: &mut PlanEditor,
    path: &[usize],
    id: StatementId,
) -> Result<String, Rejection> {
    let (nest, level, target) = (&editor.plan.nest, editor.at(path), editor.target());
    let mut outer = vec![outer_loop(editor, path, 1, id)?];
    outer.extend(outer_loop(editor, path, 2, id));
    let factors = |along: Option<&LoopId>| match along.map(|&along| cost::trips(nest, id, along)) {
        None => vec![1],
        Some(trips @ ..=SHORT_LOOP) => vec![1, trips as u8],
        Some(_) => vec![1, 2, 3, 4],
    };
    let fits = |tile: &Traffic| tile.registers + SPARE_REGISTERS <= target.vector_registers;
    let present = traffic(nest, level, &[]).filter(fits).map_or(0.0, |alone| alone.accesses);
    let is_worthwhile = |tile: &Traffic| present > 0.0 && tile.accesses <= WORTHWHILE * present;
    let mut tiles = Vec::new();
    for near in factors(outer.first()) {
        for far in factors(outer.get(1)).into_iter().filter(|far| near * far <= MOST_COPIES) {
            let jams: Vec<_> = outer.iter().copied().zip([near, far]).collect();
            let tile = traffic(nest, level, &jams).filter(fits).filter(is_worthwhile);
            tiles.extend(tile.map(|tile| (tile, [near, far])));
        }
    }
    let price = |tile: &Traffic| tile.accesses + FRESH_LOAD * tile.fresh_loads;
    tiles.sort_by(|(left, _), (right, _)| price(left).total_cmp(&price(right)));

    // The copies give the machine enough to do, so each makes do with narrower vectors.
    // A check's place has no size.
    let per_register =
        |place| (target.vector_bits / 8).checked_div(nest.element_type(place).scalar.bytes());
    let lanes =
        nest.places(id).filter_map(per_register).fold(1, u32::max).min(level.kind.width() as u32);
    let is_narrower = i64::from(lanes) < level.kind.width();
    let narrowing = format!("\nto make room, {} has {lanes} lanes after all", editor.name(level));
    let narrowing = if is_narrower { &narrowing } else { "" };
    let mut rejection = "no register tile would save enough loads and stores".into();
    for (Traffic { accesses, .. }, factors) in tiles {
        match attempt(editor, path, LoopKind::Vector(lanes as u8), &factors) {
            Ok(sides) => {
                let cut = format!("from {present:.1} to {accesses:.1} an instance");
                return Ok(format!(
                    "a register tile of {sides} cuts the cost of loads and stores {cut}{narrowing}"
                ));
            }
            Err(latest) => rejection = latest,
        }
    }
    Err(rejection)
}

/// Jams `factor` iterations of the loop just around the one at `path`.
fn by_factor(
    editor: &mut PlanEditor,
    path: &[usize],
    id: StatementId,
    factor: u8,
) -> Result<String, Rejection> {
    let trips = cost::trips(&editor.plan.nest, id, outer_loop(editor, path, 1, id)?);
    require(trips >= 2.0 * f64::from(factor), "the loop around it is too short")?;
    attempt(editor, path, editor.at(path).kind, &[factor])
}

/// Gives an outer vector loop, whose lanes each wait for their own last result, more to do.
fn around_outer_lanes(
    editor: &mut PlanEditor,
    path: &[usize],
    id: StatementId,
) -> Result<String, Rejection> {
    let (nest, lanes) = (&editor.plan.nest, editor.at(path).kind.width() as u8);
    let vector = nest.element_type(&nest.statements[id].target).with_lanes(lanes);
    let registers = editor.target().registers_for(vector);
    let factor = (CHAINS / registers).min(4);
    require(factor > 1, "its lanes keep the machine busy already")?;
    let (sides, results) = (by_factor(editor, path, id, factor as u8)?, factor * registers);
    Ok(format!("a register tile of {sides} keeps {results} independent results in registers"))
}

/// Interleaves several runs of an innermost loop in which each iteration waits for the one before.
fn for_latency(
    editor: &mut PlanEditor,
    path: &[usize],
    id: StatementId,
) -> Result<String, Rejection> {
    let (nest, level) = (&editor.plan.nest, editor.at(path));
    outer_loop(editor, path, 1, id)?;
    let is_recurrence = |rest @ Unsatisfied { dependence, .. }: &Unsatisfied| {
        dependence.kind() == DependenceKind::Flow
            && dependence.from.statement == dependence.to.statement
            && !dependence.is_reorderable()
            && rest.distances(&level.rows).is_some_and(|distances| distances.contains(1))
    };
    let waits = editor.plan.unsatisfied(path).iter().any(is_recurrence);
    require(waits, "no iteration waits for the one before")?;
    // Integers compete with addresses for their registers.
    let is_float = nest.element_type(&nest.statements[id].target).scalar.is_float();
    let name = editor.name(level);
    let sides = by_factor(editor, path, id, if is_float { 4 } else { 2 })?;
    let gain = format!("one computes while another waits for its last iteration of {name}");
    Ok(format!("{sides} run together, so that {gain}"))
}
