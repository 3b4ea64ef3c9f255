//! How many lanes a loop gets, and what they gain.

use loupec_ir::{Target, Type};

use crate::loops::cost::{self, Stride};
use crate::loops::dependence::DependenceKind;
use crate::loops::model::{ExpressionId, Kind, Nest, Role, Roles, StatementId};
use crate::loops::plan::{Plan, Rejection};
use crate::loops::reason::{Attempt, require};
use crate::loops::schedule::Unsatisfied;

/// The cycles that one iteration waits for the one before it, where it needs its result.
const RECURRENCE_CYCLES: f64 = 4.0;

/// A vector that is loaded from parts of two stores waits until those are in the cache. Over this many
/// iterations that no longer matters.
pub(crate) const FAR: i64 = 16;

/// A search starts and ends in scalar code, so a shorter one leaves too little to lanes.
const LEAST_SEARCH: f64 = 64.0;

/// The share of the iterations that are taken to run a costly branch, and the cycles that each loses
/// to wrong guesses of which do.
const TAKEN: f64 = 0.25;
const MISPREDICTION_CYCLES: f64 = 2.0;

/// Whether lanes can run a statement. Those of an outer loop run only plain ones.
fn admit(nest: &Nest, id: StatementId, is_innermost: bool) -> Attempt {
    let statement = &nest.statements[id];
    if !is_innermost {
        require(
            cost::cells(nest, id).all(|cell| cell.forms().is_some()),
            "a subscript is not affine",
        )?;
        let is_unchecked = !nest.is_check(id) && statement.after_checks.is_empty();
        require(is_unchecked, "it has a check that the guard cannot take over")?;
        require(statement.may_always_run(), super::speculation::MAY_FAULT)?;
    }
    let is_bound = |part: ExpressionId| matches!(nest.expressions[part].kind, Kind::Bound(_));
    let has_bound = nest.expressions.parts(&statement.roots()).into_iter().any(is_bound);
    require(!has_bound, "it uses the value at which an inner loop's counter stopped")
}

/// The number of lanes for the loop at `path`, and how many times as fast they are estimated to be.
pub(super) fn estimate(
    plan: &Plan,
    path: &[usize],
    roles: &Roles,
    target: Target,
) -> Result<(u8, f64), Rejection> {
    let (nest, level) = (&plan.nest, plan.schedule.at(path));
    // A check comes before the access that it is for, which says more.
    level.rows.keys().rev().try_for_each(|&id| admit(nest, id, level.is_innermost()))?;
    let heaviest = cost::heaviest(nest, level);
    let depth = |statement| cost::source_loops(level, statement).len();
    let source_loop = |statement| level.source_loop(statement).ok_or("it is skewed");
    let (mut hot, mut narrowest, mut widest, mut gathers) = (Vec::new(), 64, 8, false);
    for statement in level.statements().filter(|&statement| depth(statement) == depth(heaviest)) {
        let along = source_loop(statement)?;
        // What lanes leave to scalar code takes no room in them.
        let stays_scalar = matches!(
            roles.get(&statement),
            Some(Role::Rare(_) | Role::Last(_) | Role::Advances(_))
        );
        let places = nest.places(statement).filter(|place| !stays_scalar || place.cell().is_some());
        for ty in places.map(|place| nest.element_type(place)).filter(|&ty| ty != Type::VOID) {
            (narrowest, widest) = (narrowest.min(8 * ty.bytes()), widest.max(8 * ty.bytes()));
        }
        let mut strides = cost::cells(nest, statement).map(|cell| cost::stride(nest, cell, along));
        gathers |= strides.any(|stride| !matches!(stride, Stride::Along(0 | 1)));
        hot.push((statement, along.into()));
    }

    // An outer loop's lanes are what keeps the machine busy while each waits for its own last result.
    // And a loop that does nothing but test spends its time on the branch.
    let only_tests =
        level.statements().all(|id| matches!(roles.get(&id), Some(Role::Check | Role::Last(_))));
    let registers = match (level.is_innermost(), gathers) {
        (true, true) => 1,
        (true, false) if !only_tests => 2,
        (false, true) => 2,
        _ => 4,
    };
    let bits = target.vector_bits;
    let mut lanes =
        (bits * registers / widest).max(bits / narrowest).min(bits * 4 / widest).min(bits / 8)
            as u8;
    let trips = cost::trips(nest, heaviest, source_loop(heaviest)?);
    while u32::from(lanes) * widest > Target::BASELINE.vector_bits && f64::from(lanes) * 4.0 > trips
    {
        lanes /= 2;
    }
    let lanes = distance_limit(plan, path).map_or(lanes, |limit| lanes.min(limit.lanes));
    if lanes == 1 {
        return Ok((1, 1.0));
    }
    let least_trips = if nest.is_search() { LEAST_SEARCH } else { 0.0 };
    require(trips >= least_trips.max(2.0 * f64::from(lanes)), "it is too short")?;

    let scalar_cycles = |&(id, _): &(StatementId, _)| match cost::instance_cycles(nest, id) {
        cycles if cost::is_costly_branch(nest, id) => TAKEN * cycles + MISPREDICTION_CYCLES,
        cycles => cycles,
    };
    let scalar: f64 = hot.iter().map(scalar_cycles).sum();
    let vector: f64 =
        hot.iter().map(|&(id, along)| cost::cycles(nest, id, along, lanes, target)).sum();
    let least = if level.is_innermost() { 0.0 } else { RECURRENCE_CYCLES };
    Ok((lanes, scalar.max(least) * f64::from(lanes) / vector.max(0.1)))
}

/// The most lanes that a backward dependence leaves a loop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DistanceLimit {
    pub(super) lanes: u8,
    pub(super) distance: i64,
}

/// The tightest limit of the dependences that are at least 2 long. Their ends must lie in different
/// strips, and a short distance must be whole strips, or each load would straddle two fresh stores.
pub(super) fn distance_limit(plan: &Plan, path: &[usize]) -> Option<DistanceLimit> {
    let rows = &plan.schedule.at(path).rows;
    let limit = |rest: &Unsatisfied| {
        if !rest.dependence.goes_backward() {
            return None;
        }
        let distance = rest.distances(rows)?.low.filter(|&distance| distance > 1)?;
        let may_stall = distance < FAR && rest.dependence.kind() != DependenceKind::Anti;
        let fits = if may_stall { distance.trailing_zeros() } else { distance.ilog2() };
        Some(DistanceLimit { lanes: 1u8.checked_shl(fits)?, distance })
    };
    plan.unsatisfied(path).iter().filter_map(limit).min()
}
