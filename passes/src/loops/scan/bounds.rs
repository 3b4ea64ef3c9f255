//! The bounds of one loop, from the constraints that its statements put on its counter.

use crate::loops::math::{Affine, Formula, Polyhedron, Symbol};
use crate::loops::reason::{Reason, require};

/// The lower and the upper bound on `symbol` that cover all the shadows, and the constraints that
/// they enforce. What `context` implies is left out.
pub(super) fn covering_bounds(
    shadows: &[&Polyhedron],
    symbol: Symbol,
    context: &Polyhedron,
) -> Result<([Formula; 2], Vec<Affine>), Reason> {
    let (first, lower) = covering_bound(shadows, symbol, 1, context)?;
    let (last, upper) = covering_bound(shadows, symbol, -1, context)?;
    Ok(([first, last], [lower, upper].concat()))
}

/// The lower bound if `sign` is 1, and the upper if it is -1.
fn covering_bound(
    shadows: &[&Polyhedron],
    symbol: Symbol,
    sign: i64,
    context: &Polyhedron,
) -> Result<(Formula, Vec<Affine>), Reason> {
    let mut lists: Vec<Vec<Affine>> = Vec::new();
    for shadow in shadows {
        let list =
            shadow.constraints().filter(|form| form.coefficient(symbol) * sign > 0).collect();
        lists.extend((!lists.contains(&list)).then_some(list));
    }
    let mut common: Vec<Affine> = Vec::new();
    for constraint in lists.iter().flatten() {
        if !common.contains(constraint)
            && lists.iter().all(|list| follows(constraint, list, context))
        {
            common.push(constraint.clone());
        }
    }
    let as_bounds = |list: &[Affine], given: &[Affine]| {
        let list = irredundant(list, given, context);
        Vec::from_iter(list.iter().map(|constraint| Formula::bound_on(symbol, constraint)))
    };
    let tightest = |bounds: Vec<Formula>| Formula::extreme(bounds, sign > 0);
    let mut bounds = as_bounds(&common, &[]);
    let particular: Vec<_> = lists.iter().map(|list| as_bounds(list, &common)).collect();
    if particular.iter().all(|list| !list.is_empty()) {
        bounds.push(Formula::extreme(particular.into_iter().map(tightest), sign < 0));
    }
    require(!bounds.is_empty(), "a loop would have no bound")?;
    Ok((tightest(bounds), common))
}

/// Those of `constraints` that must be tested where `context` holds. None follows from the others.
pub(super) fn needed<'a>(
    constraints: impl Iterator<Item = &'a Affine>,
    context: &Polyhedron,
) -> Vec<Affine> {
    let open: Vec<_> = constraints.filter(|form| !context.implies(form)).cloned().collect();
    irredundant(&open, &[], context)
}

/// The forms that are zero because both they and their negations are among `constraints`.
pub(super) fn equalities(constraints: &[Affine]) -> impl Iterator<Item = &Affine> {
    let is_opposed =
        |form: &Affine, other: &Affine| other.constant == -form.constant && *other == -form.clone();
    constraints.iter().filter(move |form| constraints.iter().any(|other| is_opposed(form, other)))
}

/// `list`, without what follows from the rest of it and from `given`.
fn irredundant(list: &[Affine], given: &[Affine], context: &Polyhedron) -> Vec<Affine> {
    let mut list = list.to_vec();
    for position in (0..list.len()).rev() {
        let constraint = list.remove(position);
        if !follows(&constraint, &[&list, given].concat(), context) {
            list.insert(position, constraint);
        }
    }
    list
}

fn follows(constraint: &Affine, given: &[Affine], context: &Polyhedron) -> bool {
    let known = || given.iter().cloned().fold(context.clone(), |known, form| known.and(form));
    given.iter().any(|form| constraint.follows_from(form))
        || !given.is_empty() && known().implies(constraint)
}
