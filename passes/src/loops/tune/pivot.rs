//! Index-set splitting: cutting a loop at the one iteration that all of its dependences touch.
//!
//! In `for j: d[i][j] = min(d[i][j], d[i][k] + d[k][j])` every iteration reads `d[i][k]`, and the
//! iteration `j == k` writes it. The iterations before that one are independent of each other, and so
//! are those after it. See Griebl, Feautrier and Lengauer, "Index Set Splitting" (2000).

use super::{Tuner, cost};
use crate::loops::math::{Affine, Interval, Symbol};
use crate::loops::model::{Nest, Place, Reference, Statement, dependences};
use crate::loops::schedule::{Level, Node};

/// Splitting triples the statements, and so the analysis; only a long nest repays that.
const LEAST_CYCLES: f64 = 1e6;
const MOST_STATEMENTS: usize = 12;

pub(super) fn split_all(tuner: &mut Tuner) {
    if tuner
        .plan
        .schedule
        .nodes
        .iter()
        .filter_map(Node::level)
        .map(|it| cost::loop_cycles(&tuner.plan.nest, it))
        .sum::<f64>()
        < LEAST_CYCLES
    {
        return;
    }
    // Decide on the whole loops, and only then cut them: the pieces would repeat the question.
    let paths = tuner.plan.schedule.paths();
    let pivots: Vec<_> = paths
        .iter()
        .filter_map(|path| Some((tuner.at(path).origin, pivot(tuner, path)?)))
        .collect();
    let mut whole = Vec::new();
    for (origin, pivot) in &pivots {
        for path in tuner.plan.schedule.paths().iter().rev() {
            let level = tuner.at(path);
            let has_room =
                tuner.plan.nest.statements.len() + 2 * level.rows.len() <= MOST_STATEMENTS;
            if level.origin == *origin
                && has_room
                && is_plain(&tuner.plan.nest, level)
                && !level.statements().any(|it| whole.contains(&it))
            {
                whole.extend(split(tuner, path, pivot));
            }
        }
    }
    if whole.is_empty() {
        return;
    }
    tuner.plan.dependences = dependences(&tuner.plan.nest);
    (tuner.plan.listing, tuner.plan.is_replaced, tuner.has_changed) = (None, true, true);
    for (origin, pivot) in pivots {
        tuner.did(|tuner| {
            let name = tuner.plan.nest.loop_name(origin);
            let distance = Affine::from(Symbol::Iteration(origin)) - pivot;
            let pivot = tuner.speller().relation(&distance, "==");
            format!(
                "index-set splitting: every dependence of `{name}` touches the iteration {pivot}, \
                 so the loops before and after it are parallel"
            )
        });
    }
}

/// Whether the loop goes through its source loop as written, and has no private scalars to copy.
fn is_plain(nest: &Nest, level: &Level) -> bool {
    let is_private = |place: &&Place| {
        matches!(place, Place::Variable(it)
            if nest.variables[*it].private_to.contains(&level.origin))
    };
    level.rows.iter().all(|(&statement, row)| {
        *row == Symbol::Iteration(level.origin).into()
            && !nest.places(&nest.statements[statement]).iter().any(is_private)
    })
}

/// The iteration, in terms of the outer loops, at one end of every dependence the loop carries.
fn pivot(tuner: &Tuner, path: &[usize]) -> Option<Affine> {
    let (nest, level, judge) = (&tuner.plan.nest, tuner.at(path), tuner.plan.judge());
    let (own, around) = (Symbol::Iteration(level.origin), tuner.plan.schedule.along(path));
    let is_outer = |symbol: Symbol| {
        symbol.is_parameter()
            || symbol < own && around.iter().any(|it| Symbol::Iteration(it.origin) == symbol)
    };
    let meeting = |moving: &Reference, fixed: &Reference| {
        let mut dimensions =
            nest.coordinates(&moving.place).into_iter().zip(nest.coordinates(&fixed.place));
        dimensions.find_map(|(moving, fixed)| {
            let sign = Some(moving.as_ref()?.coefficient(own)).filter(|it| it.abs() == 1)?;
            Some((fixed? - moving?.without(own)) * sign)
                .filter(|pivot| pivot.symbols().all(is_outer))
        })
    };
    let mut found = None;
    for open in judge.open_at(&tuner.plan.schedule, path) {
        if open.distance(&level.rows).is_some_and(|distance| distance != Interval::ZERO)
            && !judge.may_reorder(open.dependence)
        {
            let (from, to) = (&open.dependence.from, &open.dependence.to);
            let pivot = meeting(from, to).or_else(|| meeting(to, from))?;
            (*found.get_or_insert(pivot.clone()) == pivot).then_some(())?;
        }
    }
    found
}

/// Replaces the loop by three, which together run the same instances in the same order, and
/// returns the statements of the middle one.
fn split(tuner: &mut Tuner, path: &[usize], pivot: &Affine) -> Vec<usize> {
    let whole = Node::Loop(tuner.at(path).clone());
    let gap = Affine::from(Symbol::Iteration(tuner.at(path).origin)) - pivot.clone();
    let (statements, originals) = (&mut tuner.plan.nest.statements, whole.statements());
    let mut pieces = vec![whole.clone()];
    for constraints in [vec![gap.clone(), -gap.clone()], vec![gap.clone() - 1]] {
        let first = statements.len();
        for &original in &originals {
            let mut piece = Statement {
                piece_of: statements[original].piece_of.or(Some(original)),
                ..statements[original].clone()
            };
            constraints.iter().for_each(|constraint| piece.domain.require(constraint.clone()));
            statements.push(piece);
        }
        let new = |old| first + originals.iter().take_while(|&&it| it != old).count();
        pieces.push(renumbered(&whole, &new));
        for depth in 1..path.len() {
            let rows = &mut tuner.plan.schedule.at_mut(&path[..depth]).rows;
            originals.iter().for_each(|&old| rows.extend([(new(old), rows[&old].clone())]));
        }
    }
    originals.iter().for_each(|&original| statements[original].domain.require(gap.opposite()));
    let (middle, position) = (pieces[1].statements(), path[path.len() - 1]);
    tuner.plan.schedule.body_mut(&path[..path.len() - 1]).splice(position..=position, pieces);
    middle
}

fn renumbered(node: &Node, new: &dyn Fn(usize) -> usize) -> Node {
    match node {
        Node::Statement(statement) => Node::Statement(new(*statement)),
        Node::Loop(level) => {
            let rows =
                level.rows.iter().map(|(&statement, row)| (new(statement), row.clone())).collect();
            Node::Loop(Level::new(
                level.origin,
                rows,
                level.manner,
                level.body.iter().map(|it| renumbered(it, new)).collect(),
            ))
        }
    }
}
