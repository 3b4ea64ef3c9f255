//! Affine partitioning: splitting a nest into chains of instances that never depend on each other.
//!
//! Give each statement an unknown affine map to a partition number P. Every dependence demands
//! that both of its instances have the same P, which is a linear equation in the maps' coefficients:
//! a space-partition constraint. Any solution but a constant one is a parallel loop. See Lim and Lam,
//! "Maximizing Parallelism and Minimizing Synchronization with Affine Transforms" (1997), and Aho,
//! Lam, Sethi and Ullman, "Compilers", second edition, section 11.7.

use std::collections::BTreeSet;

use crate::loops::cost;
use crate::loops::math::{Affine, Matrix};
use crate::loops::model::StatementId;
use crate::loops::reason::{Reason, TOO_LARGE, require};
use crate::loops::schedule::{LoopNode, Rows, Unsatisfied};

/// The work grows as the cube of this.
const MOST_UNKNOWNS: usize = 32;

/// A coefficient of a statement's map, by what it multiplies: an iteration, or 1.
type Unknown = (StatementId, Affine);

/// A row for each statement of `level` along which none of `dependences` has a distance.
pub(super) fn partition(level: &LoopNode, dependences: &[Unsatisfied]) -> Result<Rows, Reason> {
    let mut unknowns: Vec<Unknown> = Vec::new();
    for statement in level.statements() {
        let iterations = cost::source_loops(level, statement).into_iter().map(Affine::from);
        unknowns.extend(iterations.chain([1.into()]).map(|term| (statement, term)));
    }
    require(unknowns.len() <= MOST_UNKNOWNS, "it has too many statements")?;
    let mut constraints: Vec<Vec<i64>> = Vec::new();
    for dependence in dependences {
        for constraint in constraints_of(dependence, &unknowns)? {
            constraints.extend((!constraints.contains(&constraint)).then_some(constraint));
        }
    }

    // Statements that share no data have solutions of their own, which add up.
    let mut rows: Rows = level.statements().map(|id| (id, Affine::default())).collect();
    for solution in Matrix::orthogonal_to(unknowns.len(), &constraints)?.rows {
        let terms = || unknowns.iter().zip(&solution).filter(|(_, factor)| **factor != 0);
        let mut moving = terms().filter(|((_, term), _)| !term.is_invariant()).peekable();
        let sign = moving.peek().map_or(0, |(_, factor)| factor.signum());
        if moving.all(|((statement, _), _)| rows[statement].is_invariant()) {
            for ((statement, term), factor) in terms() {
                rows.insert(*statement, rows[statement].clone() + term.clone() * (sign * factor));
            }
        }
    }
    let first = rows.values().next().map_or(0, |row| row.constant);
    rows.values_mut().for_each(|row| row.constant -= first);
    let mut terms = rows.values().flat_map(Affine::terms);
    require(terms.all(|(_, factor)| factor.abs() <= 4), TOO_LARGE)?;
    Ok(rows)
}

/// Equations in the unknowns, which say that P is the same at both ends of each pair.
fn constraints_of(rest: &Unsatisfied, unknowns: &[Unknown]) -> Result<Vec<Vec<i64>>, Reason> {
    let ([from, to], pairs) = (rest.dependence.statements(), rest.pairs());
    let mut symbols = BTreeSet::new();
    pairs.constraints().for_each(|form| symbols.extend(form.symbols()));
    let coefficients = |form: &Affine| -> Vec<i64> {
        symbols.iter().map(|&symbol| form.coefficient(symbol)).chain([form.constant]).collect()
    };
    let equations: Vec<_> = pairs.equations().iter().map(coefficients).collect();
    // Every pair is a combination of these, so P agrees on all pairs if it does on them.
    let basis = Matrix::orthogonal_to(symbols.len() + 1, &equations)?.rows;
    let constraint = |pair: &Vec<i64>| {
        let at = |form| coefficients(&form).iter().zip(pair).map(|(a, x)| a * x).sum::<i64>();
        let factor = |(id, term): &Unknown| {
            i64::from(*id == to) * at(term.later()) - i64::from(*id == from) * at(term.clone())
        };
        unknowns.iter().map(factor).collect()
    };
    Ok(basis.iter().map(constraint).collect())
}
