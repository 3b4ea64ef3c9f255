//! Filters: loops that copy the elements which pass a test.
//!
//! ```c
//! for (int i = 0; i < n; i++) if (all[i] > limit) kept[count++] = all[i];
//! ```
//!
//! `count` is a *cursor*: it steps on just when a cell is stored at it. So the lanes that pass fill
//! neighbouring cells, which one compressed store writes, and the cursor steps by their number. Ahead
//! of that, the strip tests that there is room for all of its lanes and, if it filters an array in
//! place, that the cursor is not ahead of what it reads. See Blelloch, "Vector Models for
//! Data-Parallel Computing" (1990), which calls the operation *pack*.

use loupec_ir::Opcode::*;
use loupec_ir::{Constant, Type};

use super::body::{Body, MOST_CHOICES};
use crate::loops::model::{
    ExpressionId, ExpressionPool, Kind, Nest, Place, Role, Roles, StatementId, Subscript,
    VariableId,
};

/// Two conditions are compared by their truth tables, if they are made of at most this many tests.
const MOST_TESTS: usize = 6;

pub(super) fn find_cursors(body: &mut Body) {
    for variable in body.unsettled() {
        let roles = as_cursor(body, variable);
        body.roles.extend(roles.unwrap_or_default());
    }
}

/// The roles of all that use `variable`, if it is a cursor.
fn as_cursor(body: &mut Body, variable: VariableId) -> Option<Roles> {
    let cursor = &Place::Variable(variable);
    let [step] = body.writers(cursor)[..] else { return None };
    let steps = body.condition_of_change(step)?;
    let nest = &*body.nest;
    if nest.depends_on(steps, cursor)
        || !adds_one(&nest.expressions, nest.statements[step].value, cursor)
    {
        return None;
    }
    let mut roles = Roles::from([(step, Role::Advances(steps))]);
    for user in body.readers(cursor).into_iter().filter(|&user| user != step) {
        let statement = &nest.statements[user];
        let condition = statement.condition.filter(|&it| !nest.depends_on(it, cursor))?;
        let changes_test = |id: &StatementId| {
            let target = &nest.statements[*id].target;
            (user..step).contains(id)
                && [condition, steps].iter().any(|&it| nest.depends_on(it, target))
        };
        let is_in_step = user < step
            && statement.domain == nest.statements[step].domain
            && are_equivalent(&nest.expressions, [condition, steps])
            && !body.statements.iter().any(changes_test);
        let role = match nest.expressions[statement.value].operation() {
            _ if !is_in_step => return None,
            Some((CheckBounds, &[index, low, high, _])) => {
                let are_fixed = [low, high].iter().all(|&end| is_fixed(&nest.expressions, end));
                (are_fixed && follows(&nest.expressions, index, cursor))
                    .then_some(Role::MakesRoom(variable))?
            }
            _ => packs(body, user, cursor)?.then_some(Role::Packs(variable))?,
        };
        roles.insert(user, role);
    }
    roles.values().any(|role| matches!(role, Role::Packs(_))).then_some(roles)
}

/// Whether a statement stores at the cursor, in an array that is otherwise only read ahead of it.
fn packs(body: &Body, id: StatementId, cursor: &Place) -> Option<bool> {
    let (nest, statement): (&Nest, _) = (body.nest, &body.nest.statements[id]);
    let (target, along) = (&statement.target, *statement.loops.last()?);
    let (column, row) = target.subscripts().split_last()?;
    let stays_put =
        |subscript: &Subscript| subscript.affine().is_some_and(|it| !it.mentions(along));
    let walks_the_row = |read: &Place| match read.subscripts().split_last() {
        Some((Subscript::Affine(column), its_row)) => {
            its_row == row && column.coefficient(along) == 1
        }
        _ => false,
    };
    let reads_ahead = |&reader: &StatementId| {
        reader <= id
            && nest.reads(reader).filter(|read| read.shares_storage(target)).all(walks_the_row)
    };
    Some(
        follows(&nest.expressions, column.computed()?, cursor)
            && row.iter().all(stays_put)
            && !nest.depends_on(statement.value, cursor)
            && body.writers(target) == [id]
            && body.readers(target).iter().all(reads_ahead),
    )
}

fn is_fixed(pool: &ExpressionPool, id: ExpressionId) -> bool {
    matches!(pool[id].kind, Kind::Constant(_) | Kind::Invariant(_))
}

/// Whether `index` is the cursor plus something that stays the same.
fn follows(pool: &ExpressionPool, mut index: ExpressionId, cursor: &Place) -> bool {
    loop {
        index = match pool[index].operation() {
            Some((SignExtend | ZeroExtend, &[narrow])) => narrow,
            Some((Add, &[x, y])) if is_fixed(pool, y) => x,
            Some((Add, &[x, y])) if is_fixed(pool, x) => y,
            _ => return pool[index].place() == Some(cursor),
        };
    }
}

/// Whether `value` is the cursor or the cursor plus one, whichever way its choices go. They must be
/// so few that the condition of change is exact.
fn adds_one(pool: &ExpressionPool, value: ExpressionId, cursor: &Place) -> bool {
    let (mut pending, mut budget) = (vec![value], 0..MOST_CHOICES);
    let is_cursor = |id: ExpressionId| pool[id].place() == Some(cursor);
    while let Some(id) = pending.pop() {
        match pool[id].operation() {
            Some((Select, &[_, x, y])) if budget.next().is_some() => pending.extend([x, y]),
            Some((Add, &[old, step])) if is_cursor(old) => match pool[step].operation() {
                Some((ZeroExtend, &[test])) if pool[test].ty == Type::BOOL => {}
                _ if pool[step].kind == Kind::Constant(Constant::integer(pool[id].ty, 1)) => {}
                _ => return false,
            },
            _ if is_cursor(id) => {}
            _ => return false,
        }
    }
    true
}

/// Whether two conditions agree for every outcome of the tests that they are made of.
fn are_equivalent(pool: &ExpressionPool, conditions: [ExpressionId; 2]) -> bool {
    let (mut tests, mut tables) =
        (Vec::new(), rustc_hash::FxHashMap::<ExpressionId, u64>::default());
    for id in pool.parts(&conditions).into_iter().filter(|&id| pool[id].ty == Type::BOOL) {
        // A table has a bit for each row. In row r, test t holds if bit t of r is set.
        let mut column_of = |test| {
            let position = tests.iter().position(|known| *known == test).unwrap_or(tests.len());
            tests.extend((position == tests.len()).then_some(test));
            (0..64)
                .filter(|row| row >> position.min(MOST_TESTS) & 1 == 1)
                .map(|row| 1 << row)
                .sum::<u64>()
        };
        let table = match pool[id].operation() {
            Some((Not, [x])) => !tables[x],
            Some((And, [x, y])) => tables[x] & tables[y],
            Some((Or, [x, y])) => tables[x] | tables[y],
            Some((opcode, &[x, y])) if let Some(negated) = opcode.negated() => {
                let column = column_of((Some(opcode.min(negated)), x, y));
                if opcode < negated { column } else { !column }
            }
            _ => column_of((None, id, id)),
        };
        tables.insert(id, table);
    }
    tests.len() <= MOST_TESTS && tables[&conditions[0]] == tables[&conditions[1]]
}
