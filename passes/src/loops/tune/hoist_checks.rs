//! Hoisting checks: one guard ahead of a nest stands in for them all. See `hoist-checks.md`.

use crate::loops::cost;
use crate::loops::driver::PlanEditor;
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

fn hoist(editor: &mut PlanEditor) {
    let nest = &editor.plan.nest;
    let kept = nest.statements.keys().filter(|&statement| nest.is_check(statement)).count();
    let (hoisted, has_guard) = (nest.guarded_checks, !nest.guard.clauses.is_empty());
    let is_short = cost::loop_cycles(nest, editor.at(&[0])) < LEAST_CYCLES;
    if kept > 0 {
        let why = "no guard can vouch for every iteration";
        editor.missed(|_| format!("{} left in the nest: {why}", count(kept)));
    }
    if hoisted == 0 || editor.plan.status != Status::Original {
        return;
    }
    if is_short && has_guard {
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

fn count(checks: usize) -> String {
    if checks == 1 { "1 check is".into() } else { format!("{checks} checks are") }
}
