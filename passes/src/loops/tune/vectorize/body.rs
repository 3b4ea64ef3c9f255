//! The body of an innermost loop, while its statements are given their [roles](Role).

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Constant, Location, Type};

use super::{filter, recurrence, speculation};
use crate::loops::cost;
use crate::loops::model::{
    Accumulator, ExpressionId, Kind, Nest, Place, Role, Roles, StatementId, VariableId,
};
use crate::loops::plan::Plan;
use crate::loops::reason::{Reason, require};

/// How many levels of `?:` a condition of change tells apart. Beyond them it holds too often.
pub(super) const MOST_CHOICES: u32 = 6;

pub(super) struct Body<'a> {
    pub(super) nest: &'a mut Nest,
    /// In the order in which they run, which is the source's.
    pub(super) statements: Vec<StatementId>,
    /// The scalars that pass from one iteration to the next, other than as partial results.
    pub(super) carried: Vec<VariableId>,
    pub(super) roles: Roles,
}

/// The roles in the loop at `path`. A scalar that none fits keeps its dependences.
pub(super) fn roles(
    plan: &mut Plan,
    path: &[usize],
    accumulators: &[Accumulator],
) -> Result<Roles, Reason> {
    let (level, statements) = (plan.schedule.at(path), plan.schedule.node(path).statements());
    let is_as_written = statements.is_sorted()
        && statements
            .iter()
            .all(|&id| level.source_loop(id) == plan.nest.statements[id].loops.last().copied());
    let mut carried = Vec::new();
    for rest in plan.unsatisfied(path).iter().filter(|_| is_as_written) {
        if let place @ &Place::Variable(variable) = &rest.dependence.from.place
            && !carried.contains(&variable)
            && accumulators.iter().all(|accumulator| accumulator.place != *place)
            && rest.is_carried_by(&level.rows)
        {
            carried.push(variable);
        }
    }
    let mut body = Body { nest: &mut plan.nest, statements, carried, roles: Roles::new() };
    if level.is_innermost() {
        filter::find_cursors(&mut body);
        recurrence::find_handed_values(&mut body);
        speculation::find_tests(&mut body)?;
        body.find_costly_branches();
    }
    let has_check = |id: &StatementId| body.nest.is_check(*id) && !body.roles.contains_key(id);
    require(
        !body.statements.iter().any(has_check),
        "it has a check that the guard cannot take over",
    )?;
    Ok(body.roles)
}

impl Body<'_> {
    /// The statements that write the variable, or the array, of `place`.
    pub(super) fn writers(&self, place: &Place) -> Vec<StatementId> {
        let writes = |id: &StatementId| self.nest.statements[*id].target.shares_storage(place);
        self.statements.iter().copied().filter(writes).collect()
    }

    /// The statements that read it.
    pub(super) fn readers(&self, place: &Place) -> Vec<StatementId> {
        let reads = |id: &StatementId| self.nest.reads(*id).any(|read| read.shares_storage(place));
        self.statements.iter().copied().filter(reads).collect()
    }

    /// The carried scalars whose assignments have no roles yet.
    pub(super) fn unsettled(&self) -> Vec<VariableId> {
        let is_open = |&variable: &VariableId| {
            self.writers(&Place::Variable(variable)).iter().all(|id| !self.roles.contains_key(id))
        };
        self.carried.iter().copied().filter(is_open).collect()
    }

    /// A condition that holds whenever the statement changes its target, unless it always may.
    pub(super) fn condition_of_change(&mut self, id: StatementId) -> Option<ExpressionId> {
        let statement = self.nest.statements[id].clone();
        let differs = self.differs(statement.value, &statement.target, MOST_CHOICES);
        let changes = match statement.condition {
            Some(condition) => self.both(condition, differs),
            None => differs,
        };
        (changes != self.truth(true)).then_some(changes)
    }

    /// A condition that holds whenever `value` differs from what `target` holds.
    fn differs(&mut self, value: ExpressionId, target: &Place, depth: u32) -> ExpressionId {
        let expression = self.nest.expressions[value].clone();
        let is_old = |id: ExpressionId| self.nest.expressions[id].place() == Some(target);
        match expression.operation() {
            _ if is_old(value) => self.truth(false),
            Some((Select, &[condition, chosen, otherwise])) if depth > 0 => {
                let [chosen, otherwise] =
                    [chosen, otherwise].map(|arm| self.differs(arm, target, depth - 1));
                let opposite = self.nest.expressions.negation(condition);
                let sides = [(condition, chosen), (opposite, otherwise)];
                let [first, second] = sides.map(|(test, arm)| self.both(test, arm));
                self.either(first, second)
            }
            Some((Add, &[old, step]))
                if is_old(old)
                    && let Some((ZeroExtend, &[test])) =
                        self.nest.expressions[step].operation()
                    && self.nest.expressions[test].ty == Type::BOOL =>
            {
                test
            }
            Some((opcode, &[x, y]))
                if let Some(wins) = keeps_first(opcode).filter(|_| is_old(x) || is_old(y)) =>
            {
                let operands = if is_old(x) { [x, y] } else { [y, x] };
                let stays = self.nest.expressions.compare(wins, operands);
                self.nest.expressions.negation(stays)
            }
            _ => self.truth(true),
        }
    }

    fn truth(&mut self, value: bool) -> ExpressionId {
        let constant = Kind::Constant(Constant::boolean(value));
        self.nest.expressions.add(constant, Type::BOOL, Location::UNKNOWN)
    }

    /// `first && second`.
    fn both(&mut self, first: ExpressionId, second: ExpressionId) -> ExpressionId {
        match [self.truth(true), self.truth(false)].map(|constant| constant == second) {
            [true, _] => first,
            [_, true] => second,
            _ => self.nest.expressions.apply(And, &[first, second]),
        }
    }

    /// `first || second`.
    fn either(&mut self, first: ExpressionId, second: ExpressionId) -> ExpressionId {
        let never = self.truth(false);
        match [first, second] {
            [only, other] | [other, only] if other == never => only,
            _ if self.nest.expressions.negation(first) == second => self.truth(true),
            _ => self.nest.expressions.apply(Or, &[first, second]),
        }
    }

    /// A branch around a costly statement stays, for the strips in which no lane takes it. It stores
    /// what is waiting, so it must come after the last test.
    fn find_costly_branches(&mut self) {
        for &id in self.statements.iter().rev() {
            match self.roles.get(&id) {
                Some(role) if role.may_give_up() => break,
                None if cost::is_costly_branch(self.nest, id) => {
                    _ = self.roles.insert(id, Role::Costly)
                }
                _ => {}
            }
        }
    }
}

/// For a minimum or maximum, a comparison of its operands under which the first is the result.
fn keeps_first(extreme: Opcode) -> Option<Opcode> {
    Some(match extreme {
        SignedMinimum => SignedLessOrEqual,
        SignedMaximum => SignedGreaterOrEqual,
        UnsignedMinimum => UnsignedLessOrEqual,
        UnsignedMaximum => UnsignedGreaterOrEqual,
        // Equal floats may be zeros of opposite signs.
        FloatMinimum => FloatLess,
        FloatMaximum => FloatGreater,
        _ => return None,
    })
}
