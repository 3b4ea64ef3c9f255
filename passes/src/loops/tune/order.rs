//! The order of loops: distribution, interchange and fusion for locality. See `schedule.md`.

use super::cost::{self, CACHE_LINE, Stride};
use super::{Tuner, for_each_nest, pivot};
use crate::Pass;
use crate::loops::code::Code;
use crate::loops::model::Cell;
use crate::loops::plan::{Expansion, Plan};
use crate::loops::scan::scan;
use crate::loops::schedule::{Level, Manner, Node, isolated};

pub(crate) static PASS: Pass = Pass {
    name: "schedule",
    summary: "Distributes, interchanges and fuses loops, so that memory is walked in order",
    explanation: include_str!("schedule.md"),
    level: Some(crate::Level::O2),
    transform: |module, context| for_each_nest(module, context, reorder),
};

/// A new order must cut the cache lines per iteration to this share of the old.
const WORTHWHILE: f64 = 0.7;

/// A shorter loop would make a poor innermost one, whatever its strides.
const LEAST_TRIPS: f64 = 8.0;

/// The most iterations that a loop is delayed by, so that it can be fused.
const LONGEST_SHIFT: i64 = 4;

fn reorder(tuner: &mut Tuner) {
    if tuner.plan.schedule.paths().iter().any(|path| tuner.at(path).manner != Manner::Plain) {
        return;
    }
    for statement in tuner.innermost_statements() {
        choose_innermost(tuner, statement);
    }
    while tuner.plan.schedule.paths().iter().any(|path| fuse_with_next(tuner, path).is_some()) {}
    pivot::split_all(tuner);
}

/// The new cache lines that an iteration of `innermost` would touch, were `level` in its place
/// (McKinley, Carr and Tseng, "Improving Data Locality with Loop Transformations", 1996).
fn lines_per_iteration(tuner: &Tuner, innermost: &Level, level: &Level) -> Option<f64> {
    let nest = &tuner.plan.nest;
    let mut lines = 0.0;
    for statement in innermost.statements() {
        let direction = level.direction(statement)?;
        for cell in cost::cells(nest, statement) {
            lines += match cost::stride(nest, cell, direction) {
                Stride::Along(step) => {
                    (step as f64 * f64::from(nest.arrays[cell.array].element.bytes()) / CACHE_LINE)
                        .min(1.0)
                }
                Stride::Across => 1.0,
            };
        }
    }
    Some(lines)
}

/// Moves inward the loop along which the statement's innermost loop would touch the fewest lines.
fn choose_innermost(tuner: &mut Tuner, statement: usize) -> Option<()> {
    let path = tuner.path_of(statement).filter(|path| path.len() > 1)?;
    let (nest, along) = (&tuner.plan.nest, tuner.plan.schedule.along(&path));
    let innermost = along[path.len() - 1];
    let present = lines_per_iteration(tuner, innermost, innermost)?;
    // A loop that moves nothing, as one of time steps, has no lines to save: tiling is for that.
    let is_apt = |level: &Level, lines: f64| {
        let direction = level.direction(statement);
        let streams = |direction| {
            cost::cells(nest, statement)
                .iter()
                .any(|it| cost::stride(nest, it, direction) == Stride::Along(1))
        };
        let jumps = |direction| {
            cost::cells(nest, statement)
                .iter()
                .filter(|it| cost::stride(nest, it, direction) == Stride::Across)
                .count()
        };
        lines <= WORTHWHILE * present
            && direction
                .is_some_and(|it| streams(it) && cost::trips(nest, statement, it) >= LEAST_TRIPS)
            && direction.map(jumps) < innermost.direction(statement).map(jumps)
    };
    let rated = (0..path.len() - 1)
        .rev()
        .filter_map(|depth| Some((depth, lines_per_iteration(tuner, innermost, along[depth])?)));
    let best = rated
        .filter(|it| is_apt(along[it.0], it.1))
        .min_by(|left, right| left.1.total_cmp(&right.1));
    let (old, Some((depth, lines))) = (tuner.name(innermost), best) else {
        let old = tuner.name(innermost);
        tuner.did_not(|_| {
            format!(
                "{old} stays innermost: it touches {present:.2} new cache lines an iteration, and \
                 no other loop would do much better"
            )
        });
        return None;
    };
    let new = tuner.name(along[depth]);

    let mut schedule = tuner.plan.schedule.clone();
    let mut sinking = isolated(&mut schedule, &path[..=depth], &path);
    for _ in depth + 1..path.len() {
        schedule.interchange(&sinking, 1);
        sinking.push(0);
    }
    // One row of a temporary is shared by all iterations of the outer loops, which would tie them.
    let is_tied = |outer: usize| !tuner.is_parallel(&tuner.plan.schedule, &path[..=outer]);
    let expansion = if (0..depth).all(is_tied) { Expansion::OneRow } else { Expansion::Never };
    let (is_perfect, moved) =
        (along[depth].band().len() == path.len() - depth, tuner.plan.moved.len());
    match tuner.adopt(schedule, expansion) {
        Ok(()) => tuner.did(|tuner| {
            let how = if is_perfect { "interchange" } else { "distribution and interchange" };
            let headline = format!(
                "{how}: {new} is innermost in place of {old}, and touches {lines:.2} new cache \
                 lines an iteration, not {present:.2}"
            );
            [vec![headline], tuner.plan.storage_notes(&tuner.speller(), moved)].concat().join("\n")
        }),
        Err(rejection) => tuner.did_not(|tuner| {
            format!(
                "{new} would be a better innermost loop than {old}, but {}",
                tuner.reason(&rejection)
            )
        }),
    }
    Some(())
}

/// Fuses the loop at `path` with the next, if they share more data than the cache can keep from
/// one to the other, and no parallelism is lost.
fn fuse_with_next(tuner: &mut Tuner, path: &[usize]) -> Option<()> {
    let (&position, outer) = path.split_last().filter(|it| !it.1.is_empty())?;
    let (nest, first) = (&tuner.plan.nest, tuner.at(path));
    let second = tuner.at(outer).body.get(position + 1).and_then(Node::level)?;
    let moved_by = |level: &Level, statement: usize, cell: &Cell| {
        level
            .direction(statement)
            .is_some_and(|direction| cost::stride(nest, cell, direction) != Stride::Along(0))
    };
    let in_second = |array: usize| {
        second.statements().any(|it| {
            cost::cells(nest, it)
                .iter()
                .any(|cell| cell.array == array && moved_by(second, it, cell))
        })
    };
    let shared = cost::footprint(nest, first, 0, &|statement, cell| {
        moved_by(first, statement, cell) && in_second(cell.array)
    });
    let is_alike = first.origin != second.origin && first.is_innermost() == second.is_innermost();
    (is_alike && shared > tuner.caches.second as f64).then_some(())?;

    let (delayed, names): (Vec<_>, _) =
        (second.statements().collect(), [first, second].map(|level| tuner.name(level)));
    let mut schedule = tuner.plan.schedule.clone();
    schedule.fuse(path);
    let mut shift = 0;
    for open in tuner.plan.judge().open_at(&schedule, path) {
        if !delayed.contains(&open.dependence.from.statement)
            && delayed.contains(&open.dependence.to.statement)
        {
            shift = open
                .distance(&schedule.at(path).rows)
                .map_or(Some(0), |it| it.low)
                .map(|low| shift.max(-low))?;
        }
    }
    schedule
        .at_mut(path)
        .rows
        .iter_mut()
        .filter(|row| delayed.contains(row.0))
        .for_each(|(_, row)| row.constant += shift);
    let was_parallel =
        |position| tuner.is_parallel(&tuner.plan.schedule, &[outer, &[position]].concat());
    let keeps_parallelism = tuner.is_parallel(&schedule, path)
        || !(was_parallel(position) || was_parallel(position + 1));
    (shift <= LONGEST_SHIFT && keeps_parallelism).then_some(())?;

    // A test inside an innermost loop would cost more than the fusion gains.
    let tests = |plan: &Plan| {
        let listing = scan(&plan.nest, &plan.schedule)?;
        Some(Code::all(&listing.body).iter().filter(|it| matches!(it, Code::If(..))).count())
    };
    let mut fused = tuner.plan.clone();
    fused.adopt(schedule, Expansion::Never).ok()?;
    (!first.is_innermost() || tests(&fused)? <= tests(tuner.plan)?).then_some(())?;
    (*tuner.plan, tuner.has_changed) = (fused, true);
    tuner.did(|_| {
        let delay =
            if shift == 0 { String::new() } else { format!(", the second shifted by {shift}") };
        format!(
            "fusion: {} and {} are one loop{delay}, so the {} that they share pass through the \
             cache once",
            names[0],
            names[1],
            cost::size_text(shared)
        )
    });
    Some(())
}
