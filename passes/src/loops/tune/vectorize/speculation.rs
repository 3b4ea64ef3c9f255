//! Speculation: lanes run a strip on the guess that nothing unusual happens in it, and test the guess.
//!
//! ```c
//! for (int i = 0; i < n; i++) if (a[i] < best) { best = a[i]; place = i; }
//! ```
//!
//! Each iteration depends on the one before, through `best`. But in data of random order only about
//! ln n of them set a record. So the lanes compare their elements with `best` as it stands. If none is
//! less, the strip changes nothing. If one is, the lanes *give up*, and scalar code redoes the strip, just
//! as the source would: so ties, signed zeros and NaN need no thought.
//!
//! The same test serves for a check that may fail, as that of a gather, and for a way out of the loop.
//! It is sound if the lanes have stored nothing when they give up, and if what they compute until then
//! cannot fault. See Baghsorkhi, Vasudevan and Wu, "FlexVec: Auto-Vectorization for Irregular Loops" (2016).

use loupec_ir::Opcode::*;

use super::body::Body;
use crate::loops::model::{Place, Role, StatementId, Subscript, VariableId};
use crate::loops::reason::{Attempt, require};

pub(super) const MAY_FAULT: &str =
    "a statement under an `if` could fault in the lanes where the condition is false";

pub(super) fn find_tests(body: &mut Body) -> Attempt {
    for variable in body.unsettled() {
        find_assignments(body, variable);
    }
    for &id in &body.statements {
        let opcode = body.nest.expressions[body.nest.statements[id].value].operation();
        if let Some((CheckBounds | CheckAddress | CheckDivisor | CheckAssert | CheckAssume, _)) =
            opcode
        {
            body.roles.entry(id).or_insert(Role::Check);
        }
    }
    let is_test =
        |id: &StatementId| matches!(body.roles.get(id), Some(Role::Check | Role::Rare(_)));
    let resumes = |role: &Role| !role.may_give_up() || *role == Role::Check;
    require(
        !body.nest.is_search() || body.roles.values().all(resumes),
        "it may leave early, and carries a scalar that only some iterations change",
    )?;
    if let Some(last_test) = body.statements.iter().rposition(is_test) {
        require(
            stores_can_wait(body, &body.statements[..=last_test]),
            "it stores ahead of a test, and lanes that give up could not take the store back",
        )?;
    }
    body.statements.iter().try_for_each(|&id| match body.nest.statements[id].condition {
        Some(_) => require(is_safe(body, id), MAY_FAULT),
        None => require(is_safe(body, id), "a statement could fault in lanes that run ahead"),
    })
}

/// Gives roles to the assignments of `variable`, if only some iterations make them.
fn find_assignments(body: &mut Body, variable: VariableId) -> Option<()> {
    let place = &Place::Variable(variable);
    let writers = body.writers(place);
    let conditions: Vec<_> =
        writers.iter().map(|&id| body.condition_of_change(id)).collect::<Option<_>>()?;
    let nest = &*body.nest;
    let is_only_kept = |&id: &StatementId| {
        let statement = &nest.statements[id];
        let mut parts = nest.expressions.parts(&statement.roots()).into_iter();
        let is_old = |id| nest.expressions[id].place() == Some(place);
        parts.all(|part| match nest.expressions[part].operation() {
            Some((Select, &[condition, ..])) => {
                !nest.depends_on(condition, place)
                    && (part == statement.value || !nest.depends_on(part, place))
            }
            _ => !nest.expressions[part].operands().into_iter().any(is_old),
        })
    };
    let is_unread =
        body.readers(place).iter().all(|reader| writers.contains(reader) && is_only_kept(reader));
    if let ([only], [condition], true) = (&writers[..], &conditions[..], is_unread)
        && !nest.depends_on(*condition, place)
        && nest.reads(*only).all(|read| read == place || body.writers(read).is_empty())
    {
        body.roles.insert(*only, Role::Last(*condition));
        return Some(());
    }
    // A test against what the loop has found so far grows ever harder to pass. Of others, nothing is known.
    let is_record = |&condition: &_| {
        body.carried.iter().any(|&other| nest.depends_on(condition, &Place::Variable(other)))
    };
    let is_rare = is_unread || conditions.iter().all(is_record);
    is_rare
        .then(|| body.roles.extend(writers.into_iter().zip(conditions.into_iter().map(Role::Rare))))
}

/// Whether the stores among some statements can wait in registers until the last of those has run.
fn stores_can_wait(body: &Body, statements: &[StatementId]) -> bool {
    statements.iter().enumerate().all(|(position, &id)| {
        let target = &body.nest.statements[id].target;
        let Some(cell) = target.cell() else { return true };
        let mut later = statements[position..].iter().flat_map(|&later| body.nest.places(later));
        cell.forms().is_some()
            && later.all(|place| place == target || !place.shares_storage(target))
    })
}

/// Whether lanes can run a statement, even those in which the source would not.
fn is_safe(body: &Body, id: StatementId) -> bool {
    let (nest, statement) = (&*body.nest, &body.nest.statements[id]);
    let speculates = body.roles.values().any(|role| role.may_give_up());
    let is_sure = statement.condition.is_none() && !speculates;
    // Lanes test a check whatever its condition, but a loop of its own does not.
    let is_tested = |check: &Place| {
        let mut checks = nest.statements.iter().filter(|(_, other)| other.target == *check);
        checks.all(|(id, check)| {
            body.statements.contains(&id)
                || check.condition.is_none() && !speculates
                || check.loops.len() < statement.loops.len()
        })
    };
    // In lanes that the source skips, a subscript must still be the one that was checked.
    let is_steady = |index| {
        let parts = nest.expressions.parts(&[index]).into_iter();
        let mut reads = parts.filter_map(|part| nest.expressions[part].place());
        statement.condition.is_none()
            || reads.all(|read| read.cell().is_none() || body.writers(read).is_empty())
    };
    let mut indices = nest.places(id).flat_map(Place::subscripts).filter_map(Subscript::computed);
    is_sure
        || statement.is_speculatable
        || statement.is_safe_once_checked
            && statement.after_checks.iter().all(is_tested)
            && indices.all(is_steady)
}
