//! Run-time dependence tests: the guard rules out what no compiler could. See `disambiguate.md`.

use super::vectorize::FAR;
use crate::loops::dependence::{Dependence, dependences};
use crate::loops::driver::PlanEditor;
use crate::loops::math::{Affine, LoopId};
use crate::loops::plan::Status;
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "disambiguate",
    summary: "Has a nest's guard rule out dependences that hang on values known only at run time",
    explanation: include_str!("disambiguate.md"),
    level: Some(Level::O2),
    action: Action::EditPlan(disambiguate),
};

/// Each costs the guard two comparisons.
const MOST_TESTS: usize = 6;

/// The values of the parameters for which both forms are at least zero.
type Exclusion = [Affine; 2];

fn disambiguate(editor: &mut PlanEditor) {
    let plan = &*editor.plan;
    if plan.status != Status::Original || plan.nest.is_search() {
        return;
    }
    let carried: Vec<_> = plan
        .dependences
        .values()
        .filter(|it| it.carrier().is_some() && !it.is_reorderable())
        .collect();
    let mut exclusions: Vec<_> = carried.iter().filter_map(|it| same_plane(it)).collect();
    let planes = exclusions.len();
    for (_, level) in plan.schedule.loops().into_iter().filter(|(_, level)| level.is_innermost()) {
        let forbids_lanes = |dependence: &&&Dependence| {
            dependence.carrier() == Some(level.origin)
                && dependence.from.place.cell().is_some()
                && dependence.goes_backward()
                && same_plane(dependence).is_none()
        };
        // Unless all of them go, the loop gains nothing.
        let near = carried.iter().filter(forbids_lanes).map(|it| too_near(it, level.origin));
        exclusions.extend(near.collect::<Option<Vec<_>>>().unwrap_or_default());
    }
    let is_for_planes = |exclusion: &Exclusion| exclusions[..planes].contains(exclusion);
    let mut tests: Vec<_> = exclusions.iter().map(|it| (it.clone(), is_for_planes(it))).collect();
    tests.sort();
    tests.dedup();
    if tests.is_empty() || tests.len() > MOST_TESTS {
        return;
    }
    for ([least, most], is_for_planes) in tests {
        editor.applied(|editor| {
            let speller = editor.speller();
            if is_for_planes {
                let test = speller.relation(&least, "!=");
                return format!("the guard tests that two planes of an array differ, `{test}`, so no dependence joins them");
            }
            let test = [&least, &most].map(|form| speller.relation(&form.opposite(), ">=")).join(" || ");
            format!("the guard tests `{test}`, so a dependence is absent or at least {FAR} iterations long")
        });
        editor.plan.nest.guard.exclude([least, most]);
    }
    editor.plan.dependences = dependences(&editor.plan.nest);
}

/// For each dimension, the first access's subscript, and how far that exceeds the second's. Only where
/// the two move alike is there one distance to test.
fn gaps(Dependence { from, to, .. }: &Dependence) -> Option<Vec<(&Affine, Affine)>> {
    let pairs = from.place.cell()?.forms()?.into_iter().zip(to.place.cell()?.forms()?);
    let gaps: Vec<_> =
        pairs.map(|(first, second)| (first, first.clone() - second.clone())).collect();
    gaps.iter().all(|(_, gap)| gap.is_invariant()).then_some(gaps)
}

/// When `u[p][i]` and `u[q][i - 1]` lie in one plane.
fn same_plane(dependence: &Dependence) -> Option<Exclusion> {
    let gaps = gaps(dependence)?;
    let moves = gaps.iter().any(|(subscript, _)| !subscript.is_invariant());
    let (_, gap) = gaps.into_iter().find(|(subscript, gap)| {
        moves && subscript.is_invariant() && gap.as_constant().is_none()
    })?;
    let mut sides = [gap.clone(), -gap];
    sides.sort();
    Some(sides)
}

/// When `a[i]` is followed too soon by `a[i - k]`, `along` a loop.
fn too_near(dependence: &Dependence, along: LoopId) -> Option<Exclusion> {
    let (subscript, gap) =
        gaps(dependence)?.into_iter().find(|(subscript, _)| subscript.mentions(along))?;
    let stride = Some(subscript.coefficient(along)).filter(|_| gap.as_constant().is_none())?;
    let elements = gap * stride.signum();
    Some([elements.clone() - 1, -elements + (FAR - 1) * stride.abs()])
}
