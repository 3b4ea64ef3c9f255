//! Vectorization: neighbouring iterations in the lanes of a register. See `vectorize.md`.
//!
//! This file chooses the loop, and [`lanes`] their number. Where statements cannot simply run side by
//! side, three mechanisms give those in the [`body`] their roles: [`recurrence`], [`filter`] and
//! [`speculation`].

mod body;
mod filter;
mod lanes;
mod recurrence;
mod remark;
mod speculation;

pub(super) use self::lanes::FAR;
use self::lanes::estimate;
use crate::loops::cost;
use crate::loops::dependence::{Dependence, DependenceKind};
use crate::loops::driver::PlanEditor;
use crate::loops::model::{Role, Roles};
use crate::loops::plan::Rejection;
use crate::loops::schedule::{LoopKind, Schedule, components};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "vectorize",
    summary: "Runs neighbouring iterations of a loop in the lanes of vectors",
    explanation: include_str!("vectorize.md"),
    level: Some(Level::O2),
    action: Action::EditPlan(vectorize),
};

/// Vectors must be estimated to be this many times as fast.
const WORTHWHILE: f64 = 1.25;

/// Distributing a loop must let this share of its work into vectors.
const LEAST_SHARE: f64 = 0.4;

/// An outer loop that gains this much is preferred to an inner one that speculates.
const CLEAR_GAIN: f64 = 3.0;

/// An innermost loop this short is mostly leftovers.
const SHORT: i64 = 12;

fn vectorize(editor: &mut PlanEditor) {
    for statement in editor.innermost_statements() {
        let Some(path) = editor.path_of(statement) else { continue };
        let (nest, innermost) = (&editor.plan.nest, editor.at(&path));
        let trips =
            innermost.source_loop(statement).and_then(|id| cost::known_trips(nest, statement, id));
        let name = editor.name(innermost);
        if editor.plan.schedule.along(&path).iter().any(|level| level.kind.is_strip_mined())
            || trips.is_some_and(|trips| trips < SHORT)
                && outer_loop(editor, &path, "is too short", WORTHWHILE)
        {
            continue;
        }
        if straddles_stores(editor, &path) && in_parts(editor, &path).is_ok() {
            continue;
        }
        if let Err(rejection) = attempt(editor, &path, &editor.part(editor.at(&path)))
            && in_parts(editor, &path).is_err()
        {
            editor.missed(|editor| {
                let (part, reason) = (editor.part(editor.at(&path)), editor.reason(&rejection));
                format!("{part}{name} stays scalar: {reason}")
            });
            outer_loop(editor, &path, "stays scalar", WORTHWHILE);
        }
    }
}

/// Whether a statement of the loop at `path` would load a vector from parts of two that another has
/// just stored. The processor cannot forward those, so the load waits until they are in the cache.
fn straddles_stores(editor: &PlanEditor, path: &[usize]) -> bool {
    let (origin, bits) = (editor.at(path).origin, i64::from(editor.target().vector_bits));
    editor.plan.unsatisfied(path).iter().any(|edge| {
        let Dependence { from, to, vector, .. } = edge.dependence;
        let size = i64::from(editor.plan.nest.element_type(&from.place).scalar.bytes()) * 8;
        let gap = vector.entries.last().and_then(|entry| entry.distance());
        edge.dependence.kind() == DependenceKind::Flow
            && edge.dependence.carrier() == Some(origin)
            && from.statement < to.statement
            && gap.is_some_and(|gap| gap * size < 4 * bits && gap * size % bits != 0)
    })
}

/// Vectorizes the loop at `path`. The remark starts with `context`.
fn attempt(editor: &mut PlanEditor, path: &[usize], context: &str) -> Result<(), Rejection> {
    let accumulators = editor.at(path).possible_accumulators(&editor.plan.nest, true);
    let roles = body::roles(editor.plan, path, &accumulators)?;
    let (lanes, gain) = estimate(editor.plan, path, &roles, editor.target())?;
    let in_lanes = |schedule: &mut Schedule| {
        let level = schedule.at_mut(path);
        (level.kind, level.accumulators) = (LoopKind::Vector(lanes.max(2)), accumulators.clone());
        level.roles = roles.clone();
    };
    if gain < WORTHWHILE {
        // That lanes are illegal says more than that they are slow.
        if editor.wants_remarks {
            let mut schedule = editor.plan.schedule.clone();
            in_lanes(&mut schedule);
            editor.plan.require_legal(&schedule, &editor.plan.schedule)?;
        }
        return Err(Rejection::Because(remark::too_slow(editor.plan, path, lanes, gain).into()));
    }
    // Lanes that need no guess are the safer bet.
    let guesses = roles.values().any(|role| matches!(role, Role::Rare(_)));
    if guesses && outer_loop(editor, path, "would have to guess", CLEAR_GAIN) {
        return Ok(());
    }
    editor.propose(in_lanes)?;
    editor.applied(|editor| {
        let (name, partials) =
            (editor.name(editor.at(path)), editor.partial_results(&accumulators));
        let estimate = format!("about {gain:.1} times as fast, by the cost table");
        let headline = format!("{context}{name} runs in {lanes} lanes{partials}: {estimate}");
        [vec![headline], remark::details(editor, path)].concat().join("\n")
    });
    Ok(())
}

/// Distributes an innermost loop over the strongly connected components of its dependences, if
/// most of the work can then be vectorized (Allen and Kennedy, 1987).
fn in_parts(editor: &mut PlanEditor, path: &[usize]) -> Result<(), Rejection> {
    let (nest, origin) = (&editor.plan.nest, editor.at(path).origin);
    let private =
        nest.variables.iter().filter(|(_, variable)| variable.private_to.contains(&origin));
    let glued: Vec<_> = private.map(|(variable, _)| nest.users_of(variable)).collect();
    let (statements, edges) =
        (editor.plan.schedule.node(path).statements(), editor.plan.unsatisfied(path));
    // The checks stay in one loop, so that the first to fail is still the one that is reported.
    let checks = [Vec::from_iter(statements.iter().copied().filter(|&id| nest.is_check(id)))];
    // A scalar can join two parts only if it has a cell to live in.
    let choices = [[&glued[..], &checks].concat(), checks.to_vec()];
    let mut choices = choices.iter().map(|glued| components(&statements, &edges, glued));
    let parts = choices
        .find(|parts| (2..=4).contains(&parts.len()))
        .ok_or("it has one part, or too many")?;
    let cycles = |part: &Vec<_>| part.iter().map(|&id| cost::instance_cycles(nest, id)).sum();
    let shares: Vec<f64> = parts.iter().map(cycles).collect();

    let (before, earlier_lines) = (editor.plan.clone(), editor.done.len());
    editor.propose(|schedule| schedule.distribute(path, &parts))?;
    let mut vectorized = 0.0;
    for (part, share) in parts.iter().zip(&shares) {
        let labels: Vec<_> = part.iter().map(|&id| editor.plan.nest.label(id)).collect();
        if let Some(path) = part.iter().find_map(|&id| editor.path_of(id))
            && attempt(editor, &path, &format!("distribution: for {}, ", labels.join(", "))).is_ok()
        {
            vectorized += share;
        }
    }
    if vectorized < LEAST_SHARE * shares.iter().sum::<f64>() {
        *editor.plan = before;
        editor.done.truncate(earlier_lines);
        return Err("most of its work would stay scalar".into());
    }
    Ok(())
}

/// Vectorizes the most promising of the loops around the innermost one at `path`, and says whether.
fn outer_loop(editor: &mut PlanEditor, path: &[usize], why: &str, least_gain: f64) -> bool {
    let context = format!("{} {why}, so the outer loop ", editor.name(editor.at(path)));
    let touched = editor.plan.schedule.paths(|_, level| !level.is_sequential());
    let is_untouched = |outer: &&[usize]| !touched.iter().any(|other| other.starts_with(outer));
    let rate = |outer| {
        let (_, gain) = estimate(editor.plan, outer, &Roles::new(), editor.target()).ok()?;
        (gain >= least_gain).then_some((gain, outer))
    };
    let around = (1..path.len()).rev().map(|length| &path[..length]);
    let mut candidates: Vec<_> = around.take_while(is_untouched).filter_map(rate).collect();
    candidates.sort_by(|(left, _), (right, _)| right.total_cmp(left));
    candidates.into_iter().any(|(_, outer)| attempt(editor, outer, &context).is_ok())
}
