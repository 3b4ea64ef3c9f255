//! Advice is given only if following it helps.
//!
//! A pass knows that rounding stands in its way, but not what else would once that has gone: another
//! dependence, the cost model, or a `#pragma` that overrides the option. So the advice is tried out.

use std::collections::HashSet;

use loupec_ir::Location;
use loupec_passes::{Remark, Verdict};

const OPTION: &str = "`--fp reassociate`";

/// The passes that a reduction can stand in the way of.
const REORDERING: [&str; 5] = ["schedule", "tile", "parallelize", "vectorize", "unroll-and-jam"];

/// Strikes the advice from each remark whose pass does no more in the `trial`, which follows it.
pub(crate) fn keep_if_it_helps(
    remarks: &mut [(usize, Remark)],
    trial: impl FnOnce() -> Vec<(usize, Remark)>,
) {
    if !remarks.iter().any(|(_, remark)| remark.message.contains(OPTION)) {
        return;
    }
    let trial = trial();
    let achieved: HashSet<_> = achievements(remarks).collect();
    let gains = achievements(&trial).filter(|achievement| !achieved.contains(achievement));
    let gains: HashSet<_> = gains.map(|(place, pass, _)| (place, pass.to_owned())).collect();
    for (_, remark) in remarks.iter_mut().filter(|(_, remark)| remark.message.contains(OPTION)) {
        let gains_here = |pass: &str| gains.contains(&(remark.location, pass.into()));
        // A reduction that is free to be reordered is worth nothing until a pass reorders it.
        let is_used = remark.pass != "reductions" || REORDERING.into_iter().any(gains_here);
        if !(gains_here(&remark.pass) && is_used) {
            let lines = remark.message.lines().filter_map(without_advice);
            remark.message = Vec::from_iter(lines).join("\n");
        }
    }
}

/// Each thing that a pass has done: where, which pass, and in what words.
fn achievements(remarks: &[(usize, Remark)]) -> impl Iterator<Item = (Location, &str, &str)> {
    let applied = remarks.iter().filter(|(_, remark)| remark.verdict == Verdict::Applied);
    applied.flat_map(|(_, remark)| {
        let lines = remark.message.lines().map(|line| line.split(" [").next().unwrap_or(line));
        lines.map(|line| (remark.location, &*remark.pass, line))
    })
}

/// Advice is a line of its own, or a line's last clause, after which only a call may be named.
fn without_advice(line: &str) -> Option<String> {
    let Some((before, after)) = line.split_once(OPTION) else { return Some(line.into()) };
    let (finding, _) = before.rsplit_once("; ")?;
    Some(finding.to_owned() + after.find(" [").map_or("", |start| &after[start..]))
}
