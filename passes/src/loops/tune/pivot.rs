//! Index-set splitting: cutting a loop at the one iteration that all of its dependences touch.
//!
//! In `for j: d[i][j] = min(d[i][j], d[i][k] + d[k][j])` every iteration reads `d[i][k]`, and the
//! iteration `j == k` writes it. The iterations before that one are independent of each other, and so
//! are those after it. See Griebl, Feautrier and Lengauer, "Index Set Splitting" (2000).

use super::{Tuner, cost};
use crate::loops::math::{Affine, Interval, Symbol};
use crate::loops::model::{Nest, Place, Reference, Statement};
use crate::loops::plan::Plan;
use crate::loops::schedule::{Level, Node, Schedule};

/// Splitting triples the statements, and so the analysis; only a long nest repays that.
const LEAST_CYCLES: f64 = 1e6;
const MOST_STATEMENTS: usize = 12;

pub(super) fn split_all(tuner: &mut Tuner) -> Option<()> {
    let plan = &*tuner.plan;
    let roots = plan.schedule.nodes.iter().filter_map(Node::level);
    let cycles: f64 = roots.map(|it| cost::loop_cycles(&plan.nest, it)).sum();
    (cycles >= LEAST_CYCLES).then_some(())?;
    // Decide on the whole loops, and only then cut them: the pieces would repeat the question.
    let paths = plan.schedule.paths();
    let pivots: Vec<_> = paths
        .iter()
        .filter_map(|path| Some((plan.schedule.at(path).origin, pivot(plan, path)?)))
        .collect();
    (!pivots.is_empty()).then_some(())?;

    let (mut nest, mut schedule) = (plan.nest.clone(), plan.schedule.clone());
    let (mut whole, mut cuts) = (Vec::new(), Vec::new());
    for (origin, pivot) in &pivots {
        for path in schedule.paths().iter().rev() {
            let level = schedule.at(path);
            if level.origin == *origin
                && nest.statements.len() + 2 * level.rows.len() <= MOST_STATEMENTS
                && is_plain(&nest, level)
                && is_invariant(pivot, &schedule, path)
                && !level.statements().any(|it| whole.contains(&it))
            {
                whole.extend(split(&mut nest, &mut schedule, path, pivot));
                cuts.push((*origin, pivot));
            }
        }
    }
    (!cuts.is_empty()).then_some(())?;
    *tuner.plan = plan.with_pieces(nest, schedule).ok()?;
    tuner.has_changed = true;
    for (origin, pivot) in cuts {
        tuner.did(|tuner| {
            let name = tuner.plan.nest.loop_name(origin);
            let distance = Affine::from(Symbol::Iteration(origin)) - pivot.clone();
            let pivot = tuner.speller().relation(&distance, "==");
            format!(
                "index-set splitting: every dependence of `{name}` touches the iteration {pivot}, \
                 so the loops before and after it are parallel"
            )
        });
    }
    Some(())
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

/// Whether `pivot` has one value throughout the loop at `path`. After distribution and interchange,
/// what is outside one copy of a source loop may be inside another.
fn is_invariant(pivot: &Affine, schedule: &Schedule, path: &[usize]) -> bool {
    let (level, around) = (schedule.at(path), schedule.along(&path[..path.len() - 1]));
    let fixes = |outer: &Level, symbol: Symbol| {
        level.statements().all(|statement| outer.rows[&statement] == symbol.into())
    };
    pivot.symbols().all(|symbol| {
        symbol.is_parameter()
            || symbol < Symbol::Iteration(level.origin) && around.iter().any(|it| fixes(it, symbol))
    })
}

/// The iteration, in terms of the outer loops, at one end of every dependence the loop carries.
fn pivot(plan: &Plan, path: &[usize]) -> Option<Affine> {
    let (nest, level, judge) = (&plan.nest, plan.schedule.at(path), plan.judge());
    let own = Symbol::Iteration(level.origin);
    let meeting = |moving: &Reference, fixed: &Reference| {
        let mut dimensions =
            nest.coordinates(&moving.place).into_iter().zip(nest.coordinates(&fixed.place));
        dimensions.find_map(|(moving, fixed)| {
            let sign = Some(moving.as_ref()?.coefficient(own)).filter(|it| it.abs() == 1)?;
            Some((fixed? - moving?.without(own)) * sign)
                .filter(|pivot| is_invariant(pivot, &plan.schedule, path))
        })
    };
    let mut found = None;
    for open in judge.open_at(&plan.schedule, path) {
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
fn split(nest: &mut Nest, schedule: &mut Schedule, path: &[usize], pivot: &Affine) -> Vec<usize> {
    let whole = Node::Loop(schedule.at(path).clone());
    let gap = Affine::from(Symbol::Iteration(schedule.at(path).origin)) - pivot.clone();
    let (statements, originals) = (&mut nest.statements, whole.statements());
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
            let rows = &mut schedule.at_mut(&path[..depth]).rows;
            originals.iter().for_each(|&old| rows.extend([(new(old), rows[&old].clone())]));
        }
    }
    originals.iter().for_each(|&original| statements[original].domain.require(gap.opposite()));
    let (middle, position) = (pieces[1].statements(), path[path.len() - 1]);
    schedule.body_mut(&path[..path.len() - 1]).splice(position..=position, pieces);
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
