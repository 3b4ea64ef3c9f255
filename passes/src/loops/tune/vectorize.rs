//! Vectorization: neighbouring iterations in the lanes of a register. See `vectorize.md`.

use loupec_ir::Type;

use super::cost::{self, Stride};
use super::{Tuner, for_each_nest};
use crate::Pass;
use crate::loops::model::{Kind, Nest};
use crate::loops::plan::Expansion;
use crate::loops::schedule::{Level, Manner, Schedule, components};

pub(crate) static PASS: Pass = Pass {
    name: "vectorize",
    summary: "Runs neighbouring iterations of a loop in the lanes of vectors",
    explanation: include_str!("vectorize.md"),
    level: Some(crate::Level::O2),
    transform: |module, context| for_each_nest(module, context, vectorize),
};

/// Vectors must be estimated to be this many times as fast.
const WORTHWHILE: f64 = 1.25;

/// The cycles that one iteration waits for the one before it, where it needs its result.
const RECURRENCE_CYCLES: f64 = 4.0;

/// Distributing a loop must let this share of its work into vectors.
const LEAST_SHARE: f64 = 0.4;

/// An innermost loop this short is mostly leftovers.
const SHORT: i64 = 12;

fn vectorize(tuner: &mut Tuner) {
    for statement in tuner.innermost_statements() {
        let Some(path) = tuner.path_of(statement) else { continue };
        let (nest, along) = (&tuner.plan.nest, tuner.plan.schedule.along(&path));
        if along.iter().any(|level| matches!(level.manner, Manner::Vector(_) | Manner::Jammed(_))) {
            continue;
        }
        let (innermost, name) = (along[path.len() - 1], tuner.name(along[path.len() - 1]));
        let trips = innermost
            .direction(statement)
            .and_then(|direction| cost::known_trips(nest, statement, direction));
        if trips.is_some_and(|trips| trips < SHORT)
            && outer_loop(tuner, &path, "is too short").is_some()
        {
            continue;
        }
        if let Err(reason) = attempt(tuner, tuner.plan.schedule.clone(), &path, "")
            && in_parts(tuner, &path).is_none()
        {
            outer_loop(tuner, &path, "stays scalar");
            tuner.did_not(|_| format!("{name} stays scalar: {reason}"));
        }
    }
}

/// Why lanes cannot run a statement.
fn obstacle(nest: &Nest, statement: usize) -> Option<&'static str> {
    let own = &nest.statements[statement];
    let has_bound = || {
        nest.expressions
            .parts(&own.roots())
            .iter()
            .any(|&part| matches!(nest.expressions[part].kind, Kind::Bound(_)))
    };
    if cost::cells(nest, statement).iter().any(|cell| cell.forms().is_none()) {
        Some("a subscript is not affine")
    } else if nest.is_check(statement) || !own.after_checks.is_empty() {
        Some("it has a check that the guard cannot take over")
    } else if own.condition.is_some() && !own.is_speculatable {
        Some("a statement under an `if` could fault in the lanes where the condition is false")
    } else {
        has_bound().then_some("it uses the value at which an inner loop's counter stopped")
    }
}

/// The number of lanes for `level`, and how many times as fast they are estimated to be.
fn estimate(nest: &Nest, level: &Level) -> Result<(u8, f64), String> {
    // A check comes before the access that it is for, which says more.
    if let Some(reason) = level.statements().filter_map(|it| obstacle(nest, it)).last() {
        return Err(reason.into());
    }
    let heaviest = cost::heaviest(nest, level);
    let depth = |statement: usize| cost::directions(level, statement).len();
    let hot = level.statements().filter(|&statement| depth(statement) == depth(heaviest));
    let hot: Vec<_> = hot
        .map(|it| Some((it, level.direction(it)?)))
        .collect::<Option<_>>()
        .ok_or("it is skewed")?;
    let places = hot.iter().flat_map(|it| nest.places(&nest.statements[it.0]));
    let widths: Vec<_> = places.map(|place| nest.element_type(place).scalar.bytes() * 8).collect();
    let (narrowest, widest) =
        widths.iter().fold((64, 8), |(least, most), &bits| (bits.min(least), bits.max(most)));

    // An outer loop's lanes are what keeps the machine busy while each waits for its own last result.
    let gathers = hot.iter().any(|it| {
        cost::cells(nest, it.0)
            .iter()
            .any(|cell| !matches!(cost::stride(nest, cell, it.1), Stride::Along(0 | 1)))
    });
    let registers = if level.is_innermost() || gathers { 2 } else { 4 };
    let mut lanes = (Type::REGISTER_BITS * registers / widest)
        .max(Type::REGISTER_BITS / narrowest)
        .min(Type::REGISTER_BITS * 4 / widest)
        .min(16);
    let trips = cost::trips(nest, heaviest, level.direction(heaviest).ok_or("it is skewed")?);
    while lanes * widest > Type::REGISTER_BITS && f64::from(lanes) * 4.0 > trips {
        lanes /= 2;
    }
    let lanes = lanes as u8;
    let scalar: f64 = hot.iter().map(|it| cost::instance_cycles(nest, it.0)).sum();
    let vector: f64 = hot.iter().map(|it| cost::cycles(nest, it.0, it.1, lanes)).sum();
    let gain = scalar.max(if level.is_innermost() { 0.0 } else { RECURRENCE_CYCLES })
        * f64::from(lanes)
        / vector.max(0.1);
    match gain >= WORTHWHILE {
        _ if trips < 2.0 * f64::from(lanes) => Err("it is too short".into()),
        true => Ok((lanes, gain)),
        false => {
            Err(format!("{lanes} lanes would be only {gain:.1} times as fast, by the cost table"))
        }
    }
}

/// Vectorizes the loop at `path` of `schedule`, and adopts that.
fn attempt(
    tuner: &mut Tuner,
    mut schedule: Schedule,
    path: &[usize],
    context: &str,
) -> Result<(), String> {
    let level = schedule.at(path);
    let ((lanes, gain), name) = (estimate(&tuner.plan.nest, level)?, tuner.name(level));
    let accumulators = tuner.plan.judge().accumulators(level, true);
    let level = schedule.at_mut(path);
    (level.manner, level.accumulators) = (Manner::Vector(lanes), accumulators.clone());
    let outcome = tuner.adopt(schedule, Expansion::Never);
    outcome.map_err(
        |rejection| if tuner.wants_remarks { tuner.reason(&rejection) } else { String::new() },
    )?;
    tuner.did(|tuner| {
        let partials = tuner.partial_results(&accumulators);
        let estimate = format!("about {gain:.1} times as fast, by the cost table");
        format!("{context}{name} runs in {lanes} lanes{partials}: {estimate}")
    });
    Ok(())
}

/// Distributes an innermost loop over the strongly connected components of its dependences, if
/// most of the work can then be vectorized (Allen and Kennedy, 1987).
fn in_parts(tuner: &mut Tuner, path: &[usize]) -> Option<()> {
    let (nest, level) = (&tuner.plan.nest, tuner.at(path));
    let statements: Vec<_> = level.body.iter().flat_map(|node| node.statements()).collect();
    let private = (0..nest.variables.len())
        .filter(|&variable| nest.variables[variable].private_to.contains(&level.origin));
    let glued: Vec<_> = private.map(|variable| nest.users_of(variable)).collect();
    let open = tuner.plan.judge().open_at(&tuner.plan.schedule, path);
    // A scalar can join two parts only if it has a cell to live in.
    let parts = [&glued[..], &[]].into_iter().map(|glued| components(&statements, &open, glued));
    let parts = parts.into_iter().find(|parts| (2..=4).contains(&parts.len()))?;
    let cycles = |part: &[usize]| part.iter().map(|&it| cost::instance_cycles(nest, it)).sum();
    let shares: Vec<f64> = parts.iter().map(|part| cycles(part)).collect();

    let mut schedule = tuner.plan.schedule.clone();
    schedule.distribute(path, &parts);
    let (before, notes) = ((tuner.plan.clone(), tuner.has_changed), tuner.done.len());
    tuner.adopt(schedule, Expansion::Never).ok()?;
    let mut vectorized = 0.0;
    for (part, share) in parts.iter().zip(&shares) {
        let Some(path) = part.iter().find_map(|&it| tuner.path_of(it)) else { continue };
        let labels: Vec<_> = part.iter().map(|&it| tuner.plan.nest.label(it)).collect();
        let context = format!("distribution: for {}, ", labels.join(", "));
        if attempt(tuner, tuner.plan.schedule.clone(), &path, &context).is_ok() {
            vectorized += share;
        }
    }
    if vectorized < LEAST_SHARE * shares.iter().sum::<f64>() {
        (*tuner.plan, tuner.has_changed) = before;
        tuner.done.truncate(notes);
        return None;
    }
    Some(())
}

/// Vectorizes the most promising of the loops around the innermost one at `path`.
fn outer_loop(tuner: &mut Tuner, path: &[usize], why: &str) -> Option<()> {
    let along = tuner.plan.schedule.along(path);
    let context = format!("{} {why}, so the outer loop ", tuner.name(along[path.len() - 1]));
    let is_untouched = |depth: &usize| {
        let mut inside = tuner
            .plan
            .schedule
            .paths()
            .into_iter()
            .filter(|other| other.starts_with(&path[..=*depth]));
        inside.all(|other| tuner.at(&other).manner == Manner::Plain)
    };
    let rate = |depth: usize| Some((depth, estimate(&tuner.plan.nest, along[depth]).ok()?.1));
    let mut candidates: Vec<_> =
        (0..path.len() - 1).rev().take_while(is_untouched).filter_map(rate).collect();
    candidates.sort_by(|left, right| right.1.total_cmp(&left.1));
    candidates.into_iter().find_map(|(depth, _)| {
        attempt(tuner, tuner.plan.schedule.clone(), &path[..=depth], &context).ok()
    })
}
