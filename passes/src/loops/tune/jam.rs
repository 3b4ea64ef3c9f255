//! Unroll-and-jam: tiles for the registers. See `unroll-and-jam.md`.

use loupec_ir::Type;

use super::{Tuner, cost, for_each_nest};
use crate::Pass;
use crate::loops::math::{Affine, Symbol};
use crate::loops::model::{DependenceKind, Nest};
use crate::loops::plan::Expansion;
use crate::loops::schedule::{Level, Manner};

pub(crate) static PASS: Pass = Pass {
    name: "unroll-and-jam",
    summary: "Runs several iterations of outer loops together, to share loads and hide latency",
    explanation: include_str!("unroll-and-jam.md"),
    level: Some(crate::Level::O2),
    transform: |module, context| for_each_nest(module, context, jam),
};

/// The vector registers that a tile may fill. The machine has 16, and expressions need some.
const REGISTERS: usize = 13;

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

fn jam(tuner: &mut Tuner) {
    for statement in tuner.innermost_statements() {
        let Some(path) = tuner.path_of(statement) else { continue };
        let (nest, along) = (&tuner.plan.nest, tuner.plan.schedule.along(&path));
        let is_simple = along[path.len() - 1].statements().all(|it| {
            let is_straight = nest.statements[it].condition.is_none()
                || along.iter().any(|it| matches!(it.manner, Manner::Vector(_)));
            is_straight && !nest.is_check(it) && cost::instance_cycles(nest, it) < LONG_STATEMENT
        });
        let trips = cost::directions(along[0], statement)
            .into_iter()
            .map(|direction| cost::trips(nest, statement, direction));
        let is_hot =
            trips.product::<f64>() * cost::instance_cycles(nest, statement) >= LEAST_CYCLES;
        if !is_simple
            || !is_hot
            || along.iter().any(|level| matches!(level.manner, Manner::Jammed(_)))
        {
            continue;
        }
        match along.iter().position(|level| matches!(level.manner, Manner::Vector(_))) {
            Some(depth) if depth + 1 < path.len() => {
                around_outer_vectors(tuner, &path[..=depth], statement)
            }
            Some(_) => for_reuse(tuner, &path, statement),
            None => for_latency(tuner, &path, statement),
        };
    }
}

/// The loop `distance` levels out from the one at `path`, if it and those between may be jammed.
fn candidate<'a>(
    tuner: &'a Tuner,
    path: &[usize],
    distance: usize,
    statement: usize,
) -> Option<(&'a Level, Symbol)> {
    let along = tuner.plan.schedule.along(path);
    let between = &along[path.len().checked_sub(distance + 1)?..path.len() - 1];
    let level = between
        .iter()
        .all(|level| {
            level.manner == Manner::Plain && (distance == 1 || level.children().count() == 1)
        })
        .then_some(between[0])?;
    Some((level, level.direction(statement)?))
}

/// Jams the loops around the one at `path` by `factors`, the nearest first, and gives it `manner`.
fn attempt(tuner: &mut Tuner, path: &[usize], manner: Manner, factors: &[u8]) -> Option<String> {
    let (mut schedule, mut sides) = (tuner.plan.schedule.clone(), Vec::new());
    schedule.at_mut(path).manner = manner;
    for (distance, &factor) in factors.iter().enumerate().rev().filter(|it| *it.1 > 1) {
        let level = schedule.at_mut(&path[..path.len() - 1 - distance]);
        level.manner = Manner::Jammed(factor);
        sides.push(format!("{factor} iterations of {}", tuner.name(level)));
        // A cache tile of whole register tiles leaves no iterations over.
        let origin = level.origin;
        for depth in 1..path.len() {
            let outer = schedule.at_mut(&path[..depth]);
            if let (Manner::Tiles(size), true) = (&mut outer.manner, outer.origin == origin) {
                *size = (*size - *size % i64::from(factor)).max(factor.into());
            }
        }
    }
    tuner.adopt(schedule, Expansion::Never).ok().map(|()| sides.join(" by "))
}

/// A load or a store of a register tile.
struct Access {
    /// The array and the subscripts.
    cell: (usize, Vec<Affine>),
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
}

/// The traffic with these jams, unless the tile would need more registers than there are.
fn traffic(nest: &Nest, level: &Level, jams: &[(Symbol, u8)]) -> Option<Traffic> {
    let copies = jams.iter().fold(vec![Vec::new()], |copies, &(direction, factor)| {
        let own = |copy: Vec<_>| {
            (0..factor).map(move |offset| [&copy[..], &[(direction, i64::from(offset))]].concat())
        };
        copies.into_iter().flat_map(own).collect()
    });
    let (direction, mut accesses) = (|statement| level.direction(statement), Vec::<Access>::new());
    for statement in level.statements() {
        for (position, place) in nest.places(&nest.statements[statement]).into_iter().enumerate() {
            let Some(cell) = place.cell() else { continue };
            let (is_write, moves) = (position == 0, nest.varies_with(place, direction(statement)?));
            let is_fresh = moves && jams.first().is_some_and(|it| nest.varies_with(place, it.0));
            for copy in &copies {
                let ahead = |form: &Affine| {
                    form.clone() + copy.iter().map(|it| form.coefficient(it.0) * it.1).sum::<i64>()
                };
                let cell = (cell.array, cell.forms()?.into_iter().map(ahead).collect());
                match accesses.iter_mut().find(|it| it.cell == cell && it.is_write == is_write) {
                    Some(known) => known.is_shared = true,
                    None => {
                        accesses.push(Access { cell, is_write, moves, is_fresh, is_shared: false })
                    }
                }
            }
        }
    }
    let is_written = |read: &Access| accesses.iter().any(|it| it.is_write && it.cell == read.cell);
    let is_held = |it: &&Access| !it.is_write && (!it.moves || it.is_shared && !is_written(it));
    let moving =
        accesses.iter().filter(|it| it.moves).map(|it| f64::from(1 + u8::from(it.is_write)));
    let fresh = accesses.iter().filter(|it| it.is_fresh && !it.is_write);
    (accesses.iter().filter(is_held).count() <= REGISTERS).then(|| Traffic {
        accesses: moving.sum::<f64>() / copies.len() as f64,
        fresh_loads: fresh.count() as f64 / copies.len() as f64,
    })
}

/// Finds the register tile around an innermost vector loop that loads and stores the least.
fn for_reuse(tuner: &mut Tuner, path: &[usize], statement: usize) -> Option<()> {
    let (nest, level) = (&tuner.plan.nest, tuner.at(path));
    let outer: Vec<_> =
        (1..=2).map_while(|distance| candidate(tuner, path, distance, statement)).collect();
    let factors =
        |distance: usize| match outer.get(distance).map(|it| cost::trips(nest, statement, it.1)) {
            None => vec![1],
            Some(trips @ ..=SHORT_LOOP) => vec![1, trips as u8],
            Some(_) => vec![1, 2, 3, 4],
        };
    let present = Some(traffic(nest, level, &[])?.accesses).filter(|&accesses| accesses > 0.0)?;
    let mut tiles = Vec::new();
    for tile in
        factors(0).into_iter().flat_map(|near| factors(1).into_iter().map(move |far| [near, far]))
    {
        let jams: Vec<_> = outer.iter().map(|it| it.1).zip(tile).collect();
        let own = traffic(nest, level, &jams)
            .filter(|own| own.accesses <= WORTHWHILE * present && tile[0] * tile[1] <= MOST_COPIES);
        tiles.extend(own.map(|own| (own, tile)));
    }
    let price = |traffic: &Traffic| traffic.accesses + FRESH_LOAD * traffic.fresh_loads;
    tiles.sort_by(|left, right| price(&left.0).total_cmp(&price(&right.0)));

    // The copies give the machine enough to do, so each makes do with narrower vectors.
    let narrowest = nest
        .places(&nest.statements[statement])
        .iter()
        .map(|it| nest.element_type(it).scalar.bytes())
        .min()?;
    let lanes = (level.manner.width() as u32).min(Type::REGISTER_BITS / 8 / narrowest) as u8;
    let (own, sides) = tiles.into_iter().find_map(|(own, tile)| {
        Some((own.accesses, attempt(tuner, path, Manner::Vector(lanes), &tile)?))
    })?;
    tuner.did(|_| {
        format!(
            "a register tile of {sides} cuts the cost of loads and stores from {present:.1} to \
             {own:.1} an instance"
        )
    });
    Some(())
}

/// Gives an outer vector loop, whose lanes each wait for their own last result, more to do.
fn around_outer_vectors(tuner: &mut Tuner, path: &[usize], statement: usize) -> Option<()> {
    let (nest, manner) = (&tuner.plan.nest, tuner.at(path).manner);
    let vector =
        nest.element_type(&nest.statements[statement].target).with_lanes(manner.width() as u8);
    let factor = Some((CHAINS / vector.registers()).min(4) as u8).filter(|&factor| factor > 1)?;
    let is_long =
        |it: &(&Level, Symbol)| cost::trips(nest, statement, it.1) >= 2.0 * f64::from(factor);
    candidate(tuner, path, 1, statement).filter(is_long)?;
    let sides = attempt(tuner, path, manner, &[factor])?;
    tuner.did(|_| {
        format!(
            "a register tile of {sides} keeps {} independent results in registers",
            u32::from(factor) * vector.registers()
        )
    });
    Some(())
}

/// Interleaves several runs of an innermost loop in which each iteration waits for the one before.
fn for_latency(tuner: &mut Tuner, path: &[usize], statement: usize) -> Option<()> {
    let (nest, level) = (&tuner.plan.nest, tuner.at(path));
    let (_, direction) = candidate(tuner, path, 1, statement)?;
    let waits = tuner.plan.judge().open_at(&tuner.plan.schedule, path).iter().any(|open| {
        let is_flow = open.dependence.kind() == DependenceKind::Flow
            && open.dependence.from.statement == open.dependence.to.statement;
        is_flow
            && !open.dependence.is_reorderable()
            && open.distance(&level.rows).is_some_and(|it| it.contains(1))
    });
    // Integers compete with addresses for their registers.
    let factor =
        if nest.element_type(&nest.statements[statement].target).scalar.is_float() { 4 } else { 2 };
    (waits && cost::trips(nest, statement, direction) >= 2.0 * f64::from(factor)).then_some(())?;
    let name = tuner.name(level);
    let sides = attempt(tuner, path, Manner::Plain, &[factor])?;
    tuner.did(|_| {
        format!(
            "{sides} run together, so that one computes while another waits for its last \
             iteration of {name}"
        )
    });
    Some(())
}
