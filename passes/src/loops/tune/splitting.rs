//! Index-set splitting: cutting a loop at the one iteration that all of its dependences touch.
//!
//! In `for j: d[i][j] = min(d[i][j], d[i][k] + d[k][j])` every iteration reads `d[i][k]`, and the
//! iteration `j == k`, the *pivot*, writes it. The iterations before that one are independent of each
//! other, and so are those after it. See Griebl, Feautrier and Lengauer, "Index Set Splitting" (2000).

use std::collections::BTreeMap;

use crate::loops::cost;
use crate::loops::dependence::{Dependence, StaticAccess};
use crate::loops::driver::PlanEditor;
use crate::loops::math::{Affine, Symbol};
use crate::loops::model::{Nest, Place, StatementId};
use crate::loops::plan::{Expansion, Plan};
use crate::loops::schedule::{LoopNode, Node, Schedule};

/// Splitting triples the statements, and so the analysis; only a long nest repays that.
const LEAST_CYCLES: f64 = 1e6;
const MOST_STATEMENTS: usize = 12;

pub(super) fn split_all(editor: &mut PlanEditor) {
    let plan = &*editor.plan;
    let roots = plan.schedule.nodes.iter().filter_map(Node::as_loop);
    if roots.map(|root| cost::loop_cycles(&plan.nest, root)).sum::<f64>() < LEAST_CYCLES {
        return;
    }
    let (mut nest, mut schedule) = (plan.nest.clone(), plan.schedule.clone());
    let (mut at_pivots, mut cuts) = (Vec::new(), Vec::new());
    // Decide on the whole loops, and only then cut them: the pieces would repeat the question.
    for (path, &LoopNode { origin, .. }) in plan.schedule.loops() {
        let Some(pivot) = pivot(plan, &path) else { continue };
        let gap = Affine::from(origin) - pivot.clone();
        for path in schedule.paths(|_, level| level.origin == origin).iter().rev() {
            let level = schedule.at(path);
            if nest.statements.len() + 2 * level.rows.len() <= MOST_STATEMENTS
                && is_plain(&nest, level)
                && is_invariant(&pivot, &schedule, path)
                && !at_pivots.iter().any(|&statement| level.contains(statement))
            {
                at_pivots.extend(split(&mut nest, &mut schedule, path, &gap));
                cuts.push((nest.loop_name(origin), gap.clone()));
            }
        }
    }
    if cuts.is_empty() {
        return;
    }
    // No schedule of the pieces is known to be legal yet.
    let (unknown, expanded) = (Schedule::default(), plan.expanded.clone());
    let mut pieces = Plan { schedule: unknown, expanded, ..Plan::new(nest) };
    if pieces.adopt(schedule, Expansion::InPlace).is_ok() {
        *editor.plan = pieces;
        for (name, gap) in cuts {
            editor.applied(|editor| {
                let pivot = editor.speller().relation(&gap, "==");
                format!(
                    "index-set splitting: every dependence of `{name}` touches the iteration \
                     {pivot}, so the loops before and after it are parallel"
                )
            });
        }
    }
}

/// Whether the loop goes through its source loop as written, and has no private scalars to copy.
fn is_plain(nest: &Nest, level: &LoopNode) -> bool {
    let is_private = |variable| nest.variables[variable].private_to.contains(&level.origin);
    level.rows.iter().all(|(&id, row)| {
        *row == level.origin.into() && !nest.places(id).filter_map(Place::variable).any(is_private)
    })
}

/// Whether `pivot` has one value throughout the loop at `path`. After distribution and interchange,
/// what is outside one copy of a source loop may be inside another.
fn is_invariant(pivot: &Affine, schedule: &Schedule, path: &[usize]) -> bool {
    let (level, around) = (schedule.at(path), schedule.around(path));
    pivot.symbols().filter(|symbol| !symbol.is_parameter()).all(|symbol| {
        let fixes =
            |outer: &&LoopNode| level.statements().all(|id| outer.rows[&id] == symbol.into());
        symbol < Symbol::Iteration(level.origin) && around.iter().any(fixes)
    })
}

/// The iteration, in terms of the outer loops, at one end of every dependence the loop carries.
fn pivot(plan: &Plan, path: &[usize]) -> Option<Affine> {
    let &LoopNode { origin, ref rows, .. } = plan.schedule.at(path);
    let meeting = |moving: &StaticAccess, fixed: &StaticAccess| {
        let [moving, fixed] =
            [moving, fixed].map(|access| plan.nest.access_function(&access.place));
        moving.into_iter().zip(fixed).find_map(|(moving, fixed)| {
            let sign = Some(moving.as_ref()?.coefficient(origin)).filter(|sign| sign.abs() == 1)?;
            let pivot = (fixed? - moving?.without(origin.into())) * sign;
            is_invariant(&pivot, &plan.schedule, path).then_some(pivot)
        })
    };
    let unsatisfied = plan.unsatisfied(path).into_iter();
    let carried =
        unsatisfied.filter(|rest| !rest.dependence.is_reorderable() && rest.is_carried_by(rows));
    let of_one = |Dependence { from, to, .. }: &_| meeting(from, to).or_else(|| meeting(to, from));
    let mut pivots = carried.map(|rest| of_one(rest.dependence));
    pivots.next()?.filter(|first| pivots.all(|other| other.as_ref() == Some(first)))
}

/// Replaces the loop by three, in which `gap` is below zero, zero and above it, and returns the
/// statements of the middle one.
fn split(
    nest: &mut Nest,
    schedule: &mut Schedule,
    path: &[usize],
    gap: &Affine,
) -> Vec<StatementId> {
    let originals: Vec<_> = schedule.at(path).statements().collect();
    let mut loops = vec![schedule.node(path).clone()];
    for constraints in [vec![gap.clone(), -gap.clone()], vec![gap.clone() - 1]] {
        let mut pieces = BTreeMap::new();
        for &original in &originals {
            let mut piece = nest.statements[original].clone();
            piece.piece_of.get_or_insert(original);
            piece.domain.extend(constraints.iter().cloned());
            pieces.insert(original, nest.statements.push(piece));
            for depth in 1..path.len() {
                let rows = &mut schedule.at_mut(&path[..depth]).rows;
                rows.insert(pieces[&original], rows[&original].clone());
            }
        }
        loops.push(renumbered(&loops[0], &pieces));
    }
    originals.iter().for_each(|&original| nest.statements[original].domain.require(gap.opposite()));
    let (middle, (sequence, position)) = (loops[1].statements(), schedule.sequence_of(path));
    sequence.splice(position..=position, loops);
    middle
}

fn renumbered(node: &Node, new: &BTreeMap<StatementId, StatementId>) -> Node {
    match node {
        Node::Statement(statement) => Node::Statement(new[statement]),
        Node::Loop(level) => {
            let rows = level.rows.iter().map(|(id, row)| (new[id], row.clone())).collect();
            let body = level.body.iter().map(|inner| renumbered(inner, new)).collect();
            Node::Loop(LoopNode { body, ..LoopNode::new(level.origin, rows, level.kind) })
        }
    }
}
