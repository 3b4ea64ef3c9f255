//! What the remark on a loop says, beyond its number of lanes.

use super::lanes::{DistanceLimit, distance_limit};
use crate::loops::cost::{self, Stride};
use crate::loops::driver::PlanEditor;
use crate::loops::model::{ArrayCell, Role, StatementId};
use crate::loops::plan::Plan;

/// Why the loop at `path` gets no lanes, though they are legal.
pub(super) fn too_slow(plan: &Plan, path: &[usize], lanes: u8, gain: f64) -> String {
    match distance_limit(plan, path).filter(|_| lanes == 1) {
        Some(limit) => of_limit(limit),
        None => format!("{lanes} lanes would be only {gain:.1} times as fast, by the cost table"),
    }
}

fn of_limit(DistanceLimit { lanes, distance }: DistanceLimit) -> String {
    let legal = 1 << distance.ilog2();
    let allows = format!("a dependence of distance {distance} allows {legal} lanes");
    match i64::from(lanes) < legal {
        true => format!("{allows}, but their loads would straddle two fresh stores, and stall"),
        false => allows,
    }
}

/// A line for each thing that the lanes of the loop at `path` do in a way of their own.
pub(super) fn details(editor: &PlanEditor, path: &[usize]) -> Vec<String> {
    let (nest, level) = (&editor.plan.nest, editor.at(path));
    let is_reached = |limit: &DistanceLimit| i64::from(limit.lanes) == level.kind.width();
    let mut lines =
        Vec::from_iter(distance_limit(editor.plan, path).filter(is_reached).map(of_limit));
    for id in level.statements().filter(|_| level.is_innermost()) {
        let role = level.roles.get(&id).copied();
        let packs =
            |cell: &ArrayCell| matches!(role, Some(Role::Packs(_))) && cell.forms().is_none();
        let accesses = cost::cells(nest, id)
            .filter(|cell| !packs(cell))
            .filter_map(|cell| of_access(editor, id, cell));
        for line in accesses.chain(role.and_then(|role| of_role(editor, id, role))) {
            lines.extend((!lines.contains(&line)).then_some(line));
        }
    }
    lines
}

fn of_access(editor: &PlanEditor, id: StatementId, cell: &ArrayCell) -> Option<String> {
    let (nest, path) = (&editor.plan.nest, editor.path_of(id)?);
    let (along, name) = (editor.at(&path).source_loop(id)?, &nest.arrays[cell.array].name);
    match cost::interleaving(nest, cell, along.into()) {
        Some(stride) => Some(format!(
            "`{name}` has a stride of {stride}, so shuffles sort whole vectors of it into lanes"
        )),
        None if cell.forms().is_none() && cost::stride(nest, cell, along) == Stride::Across => {
            Some(format!("each lane has a subscript of its own for `{name}`: a gather"))
        }
        None => None,
    }
}

fn of_role(editor: &PlanEditor, id: StatementId, role: Role) -> Option<String> {
    let nest = &editor.plan.nest;
    let (statement, label) = (&nest.statements[id], nest.label(id));
    let name = nest.storage_name(&statement.target);
    Some(match role {
        Role::Check if statement.leaves => {
            "speculation: lanes skip ahead until one would leave, and the original loop goes on from there".into()
        }
        Role::Check => "speculation: if a lane would fail a check, scalar code redoes its strip".into(),
        Role::Rare(_) => {
            format!("speculation: lanes take `{name}` to stay the same, and scalar code redoes a strip that changes it")
        }
        Role::Last(_) => format!("only the last strip that assigns `{name}` counts, and scalar code redoes that one"),
        Role::HandsOn { .. } => format!("a first-order recurrence: `{name}` hands its value to the next lane, by a shuffle"),
        Role::Packs(cursor) => {
            let cursor = &nest.variables[cursor].name;
            format!("a compressed store: the lanes that pass the test are packed into `{name}`, and `{cursor}` steps by their number")
        }
        Role::Costly => format!("{label} is costly, so a branch skips it unless some lane needs it"),
        Role::MakesRoom(_) | Role::Advances(_) => return None,
    })
}
