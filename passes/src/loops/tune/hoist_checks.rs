//! Hoisting checks: one guard ahead of a nest stands in for them all. See `hoist-checks.md`.

use crate::loops::cost;
use crate::loops::driver::PlanEditor;
use crate::loops::math::{Affine, Formula};
use crate::loops::plan::Status;
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "hoist-checks",
    summary: "Replaces the checks in a loop nest by one guard ahead of it",
    explanation: include_str!("hoist-checks.md"),
    level: Some(Level::O2),
    action: Action::EditPlan(hoist),
};

/// A nest that does less than this is over before its guard has paid for itself.
const LEAST_CYCLES: f64 = 40.0;

/// A shorter nest that keeps some checks is better left to `unroll` and `ranges`.
const LEAST_INSTANCES: f64 = 16.0;

/// A nest that does this much for each iteration of its open loops pays for a guard in any case.
const LITTLE_CYCLES: f64 = 400.0;

fn hoist(editor: &mut PlanEditor) {
    if editor.plan.nest.is_search() {
        let why = "the loop has a second way out, so only `vectorize` takes it, as a search";
        return editor.missed(|_| format!("the checks stay: {why}"));
    }
    if !editor.plan.nest.guard.clauses.is_empty() {
        editor.plan.nest.open_ranges = open_ranges(editor).unwrap_or_default();
    }
    let nest = &editor.plan.nest;
    let kept = nest.statements.keys().filter(|&statement| nest.is_check(statement)).count();
    let (hoisted, has_guard) = (nest.guarded_checks, !nest.guard.clauses.is_empty());
    let (root, heaviest) = (editor.at(&[0]), cost::heaviest(nest, editor.at(&[0])));
    let trips = |&along: &_| cost::trips(nest, heaviest, along);
    let instances: f64 = nest.statements[heaviest].loops.iter().map(trips).product();
    let is_short = match kept {
        0 => has_guard && cost::loop_cycles(nest, root) < LEAST_CYCLES,
        _ => instances < LEAST_INSTANCES,
    };
    if kept > 0 {
        let why = "no guard can vouch for every iteration";
        editor.missed(|_| format!("{} left in the nest: {why}", count(kept)));
    }
    if hoisted == 0 || editor.plan.status != Status::Original {
        return;
    }
    if editor.plan.nest.has_switch {
        editor.missed(|_| {
            "the checks stay: a new nest would compute every case of the `switch`".into()
        });
    } else if is_short {
        editor.missed(|_| "the nest is too short to pay for a guard".into());
    // New code has no guarded checks, whatever its schedule.
    } else if editor.propose(|_| {}).is_ok() {
        editor.applied(|editor| match &*editor.speller().guard().join(" && ") {
            "" => format!("{} proved to pass in every iteration", count(hoisted)),
            guard => format!(
                "{} replaced by a guard; if it fails, the original nest runs\nguard: {guard}",
                count(hoisted)
            ),
        });
    }
}

/// The ranges of the nest's heaviest statement that are known only at run time, if it would do
/// little were those short.
fn open_ranges(editor: &PlanEditor) -> Option<Vec<[Formula; 2]>> {
    let (nest, mut ranges) = (&editor.plan.nest, Vec::new());
    let heaviest = cost::heaviest(nest, editor.at(&[0]));
    let (statement, mut cycles) =
        (&nest.statements[heaviest], cost::instance_cycles(nest, heaviest));
    // Outer loops that move no cell only repeat the rest, which is no longer for that.
    let moves = |&id: &_| {
        let mut cells = nest.statements.keys().flat_map(|other| cost::cells(nest, other));
        cells.any(|cell| cost::moves(nest, cell, Some(id)))
    };
    let repeating = statement.loops.iter().position(moves).unwrap_or(0);
    for iteration in statement.loops[repeating..].iter().copied().map(Affine::from) {
        let first = Formula::floor_of(&iteration, &statement.domain)?;
        let last = Formula::ceiling_of(&iteration, &statement.domain)?;
        match last.offset_from(&first) {
            Some(span) => cycles *= span as f64 + 1.0,
            None if ranges.contains(&[first.clone(), last.clone()]) => {}
            None => ranges.push([first, last]),
        }
    }
    (cycles < LITTLE_CYCLES).then_some(ranges)
}

fn count(checks: usize) -> String {
    if checks == 1 { "1 check is".into() } else { format!("{checks} checks are") }
}
