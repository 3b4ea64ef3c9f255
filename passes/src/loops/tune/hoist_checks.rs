//! Hoisting checks: one guard ahead of a nest stands in for them all. See `hoist-checks.md`.

use super::{Tuner, for_each_nest};
use crate::loops::plan::Expansion;
use crate::{Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "hoist-checks",
    summary: "Replaces the checks in a loop nest by one guard ahead of it",
    explanation: include_str!("hoist-checks.md"),
    level: Some(Level::O2),
    transform: |module, context| for_each_nest(module, context, hoist),
};

/// A nest that does less than this is over before its guard has paid for itself.
const LEAST_CYCLES: f64 = 40.0;

fn hoist(tuner: &mut Tuner) {
    let nest = &tuner.plan.nest;
    let (hoisted, kept) =
        (nest.guarded_checks, (0..nest.statements.len()).filter(|&it| nest.is_check(it)).count());
    if kept > 0 {
        tuner.did_not(|_| {
            format!("{} left in the nest: no guard can vouch for every iteration", count(kept))
        });
    }
    let nest = &tuner.plan.nest;
    let cycles = super::cost::loop_cycles(nest, tuner.at(&[0]));
    if hoisted == 0 || tuner.plan.is_replaced {
        return;
    }
    if cycles < LEAST_CYCLES && !nest.guard.clauses.is_empty() {
        return tuner.did_not(|_| "the nest is too short to pay for a guard".into());
    }
    if tuner.adopt(tuner.plan.schedule.clone(), Expansion::Never).is_ok() {
        tuner.did(|tuner| match tuner.plan.nest.guard.texts(&tuner.speller()).join(" && ") {
            guard if guard.is_empty() => {
                format!("{} proved to pass in every iteration", count(hoisted))
            }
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
