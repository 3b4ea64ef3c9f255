//! The difference between two versions of a function.

use std::time::Duration;

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag};

use crate::host;

/// After this long, a diff settles for being right without being the shortest.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);

/// Runs of lines that are kept, removed and added, which make the second version of the first.
pub(super) fn between(versions: [Vec<&str>; 2]) -> Vec<[usize; 3]> {
    // Myers's algorithm is quadratic in the lines that differ, and new loops differ in nearly all. A
    // line that only one version has cannot be kept, so it is left out of the search.
    let [old, new] = [0, 1].map(|side| {
        let others = FxHashSet::from_iter(&versions[1 - side]);
        let shared = versions[side].iter().enumerate().filter(|(_, line)| others.contains(line));
        shared.map(|(at, &line)| (at, line)).unzip::<_, _, Vec<_>, Vec<_>>()
    });
    let deadline = host::diff_deadline(DIFF_PATIENCE);
    let found = similar::capture_diff_slices_deadline(Algorithm::Myers, &old.1, &new.1, deadline);
    let runs = found.iter().filter(|run| run.tag() == DiffTag::Equal);
    let kept = runs.flat_map(|run| run.old_range().zip(run.new_range()));
    let ends = versions.each_ref().map(Vec::len);

    let (mut edits, mut next) = (Vec::new(), [0, 0]);
    for pair in kept.map(|(first, second)| [old.0[first], new.0[second]]).chain([ends]) {
        if pair != next {
            edits.push([0, pair[0] - next[0], pair[1] - next[1]]);
        }
        match edits.last_mut() {
            _ if pair == ends => {}
            Some([kept, 0, 0]) => *kept += 1,
            _ => edits.push([1, 0, 0]),
        }
        next = pair.map(|position| position + 1);
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::between;

    #[test]
    fn lines_that_only_one_version_has_join_the_runs_around_them() {
        let edits = |versions: [&str; 2]| between(versions.map(|it| it.split(' ').collect()));
        assert_eq!(edits(["a b c", "a b c"]), [[3, 0, 0]]);
        assert_eq!(
            edits(["x a b y c", "a b z z c w"]),
            [[0, 1, 0], [2, 0, 0], [0, 1, 2], [1, 0, 0], [0, 0, 1]]
        );
        assert_eq!(edits(["a b b", "b b a"]), [[0, 1, 0], [2, 0, 0], [0, 0, 1]]);
    }
}
