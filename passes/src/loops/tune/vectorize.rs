//! Vectorization: neighbouring iterations in the lanes of a register. See `vectorize.md`.

use loupec_ir::Target;

use crate::loops::cost::{self, Stride};
use crate::loops::dependence::{Dependence, DependenceKind};
use crate::loops::driver::PlanEditor;
use crate::loops::model::{ExpressionId, Kind, Nest, StatementId};
use crate::loops::plan::Rejection;
use crate::loops::reason::{Attempt, require};
use crate::loops::schedule::{LoopKind, LoopNode, components};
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

/// The cycles that one iteration waits for the one before it, where it needs its result.
const RECURRENCE_CYCLES: f64 = 4.0;

/// Distributing a loop must let this share of its work into vectors.
const LEAST_SHARE: f64 = 0.4;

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
            || trips.is_some_and(|trips| trips < SHORT) && outer_loop(editor, &path, "is too short")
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
            outer_loop(editor, &path, "stays scalar");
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

/// Whether lanes can run a statement.
fn admit(nest: &Nest, id: StatementId) -> Attempt {
    let statement = &nest.statements[id];
    require(cost::cells(nest, id).all(|cell| cell.forms().is_some()), "a subscript is not affine")?;
    let is_unchecked = !nest.is_check(id) && statement.after_checks.is_empty();
    require(is_unchecked, "it has a check that the guard cannot take over")?;
    let is_safe = statement.condition.is_none() || statement.is_speculatable;
    require(
        is_safe,
        "a statement under an `if` could fault in the lanes where the condition is false",
    )?;
    let is_bound = |part: ExpressionId| matches!(nest.expressions[part].kind, Kind::Bound(_));
    let has_bound = nest.expressions.parts(&statement.roots()).into_iter().any(is_bound);
    require(!has_bound, "it uses the value at which an inner loop's counter stopped")
}

/// The number of lanes for `level`, and how many times as fast they are estimated to be.
fn estimate(nest: &Nest, level: &LoopNode, target: Target) -> Result<(u8, f64), Rejection> {
    // A check comes before the access that it is for, which says more.
    level.rows.keys().rev().try_for_each(|&statement| admit(nest, statement))?;
    let heaviest = cost::heaviest(nest, level);
    let depth = |statement| cost::source_loops(level, statement).len();
    let source_loop = |statement| level.source_loop(statement).ok_or("it is skewed");
    let (mut hot, mut narrowest, mut widest, mut gathers) = (Vec::new(), 64, 8, false);
    for statement in level.statements().filter(|&statement| depth(statement) == depth(heaviest)) {
        let along = source_loop(statement)?;
        for bits in nest.places(statement).map(|place| nest.element_type(place).scalar.bytes() * 8)
        {
            (narrowest, widest) = (bits.min(narrowest), bits.max(widest));
        }
        let mut strides = cost::cells(nest, statement).map(|cell| cost::stride(nest, cell, along));
        gathers |= strides.any(|stride| !matches!(stride, Stride::Along(0 | 1)));
        hot.push((statement, along.into()));
    }

    // An outer loop's lanes are what keeps the machine busy while each waits for its own last result.
    let (bits, registers) =
        (target.vector_bits, if level.is_innermost() || gathers { 2 } else { 4 });
    let mut lanes =
        (bits * registers / widest).max(bits / narrowest).min(bits * 4 / widest).min(bits / 8)
            as u8;
    let trips = cost::trips(nest, heaviest, source_loop(heaviest)?);
    while u32::from(lanes) * widest > Target::BASELINE.vector_bits && f64::from(lanes) * 4.0 > trips
    {
        lanes /= 2;
    }
    require(trips >= 2.0 * f64::from(lanes), "it is too short")?;
    let scalar: f64 = hot.iter().map(|&(id, _)| cost::instance_cycles(nest, id)).sum();
    let vector: f64 =
        hot.iter().map(|&(id, along)| cost::cycles(nest, id, along, lanes, target)).sum();
    let least = if level.is_innermost() { 0.0 } else { RECURRENCE_CYCLES };
    let gain = scalar.max(least) * f64::from(lanes) / vector.max(0.1);
    if gain < WORTHWHILE {
        let reason =
            format!("{lanes} lanes would be only {gain:.1} times as fast, by the cost table");
        return Err(Rejection::Because(reason.into()));
    }
    Ok((lanes, gain))
}

/// Vectorizes the loop at `path`. The remark starts with `context`.
fn attempt(editor: &mut PlanEditor, path: &[usize], context: &str) -> Result<(), Rejection> {
    // A dependence that is too short for the target's lanes may still allow the baseline's.
    let target = editor.target();
    attempt_for(target, editor, path, context).or_else(|rejection| match rejection {
        Rejection::Because(_) => Err(rejection),
        _ if target == Target::BASELINE => Err(rejection),
        _ => attempt_for(Target::BASELINE, editor, path, context),
    })
}

fn attempt_for(
    target: Target,
    editor: &mut PlanEditor,
    path: &[usize],
    context: &str,
) -> Result<(), Rejection> {
    let (nest, level) = (&editor.plan.nest, editor.at(path));
    let ((lanes, gain), name) = (estimate(nest, level, target)?, editor.name(level));
    let accumulators = level.possible_accumulators(nest, true);
    editor.propose(|schedule| {
        let level = schedule.at_mut(path);
        (level.kind, level.accumulators) = (LoopKind::Vector(lanes), accumulators.clone());
    })?;
    editor.applied(|editor| {
        let partials = editor.partial_results(&accumulators);
        let estimate = format!("about {gain:.1} times as fast, by the cost table");
        format!("{context}{name} runs in {lanes} lanes{partials}: {estimate}")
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
    // A scalar can join two parts only if it has a cell to live in.
    let mut choices =
        [&glued[..], &[]].into_iter().map(|glued| components(&statements, &edges, glued));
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
fn outer_loop(editor: &mut PlanEditor, path: &[usize], why: &str) -> bool {
    let context = format!("{} {why}, so the outer loop ", editor.name(editor.at(path)));
    let touched = editor.plan.schedule.paths(|_, level| !level.is_sequential());
    let is_untouched = |outer: &&[usize]| !touched.iter().any(|other| other.starts_with(outer));
    let rate = |outer| {
        Some((estimate(&editor.plan.nest, editor.at(outer), editor.target()).ok()?.1, outer))
    };
    let around = (1..path.len()).rev().map(|length| &path[..length]);
    let mut candidates: Vec<_> = around.take_while(is_untouched).filter_map(rate).collect();
    candidates.sort_by(|(left, _), (right, _)| right.total_cmp(left));
    candidates.into_iter().any(|(_, outer)| attempt(editor, outer, &context).is_ok())
}
