//! Affine partitioning: splitting a nest into chains of instances that never depend on each other.
//!
//! Give each statement an unknown affine map to a partition number P. Every dependence demands
//! that both of its instances have the same P, which is a linear equation in the maps' coefficients.
//! Any solution but a constant one is a parallel loop. See Lim and Lam, "Maximizing Parallelism and
//! Minimizing Synchronization with Affine Transforms" (1997).

use super::cost;
use crate::loops::math::{Affine, Matrix, Symbol};
use crate::loops::schedule::{Judge, Level, Open, Rows};

/// The work grows as the cube of this.
const MOST_UNKNOWNS: usize = 32;

/// A row for each statement of `level` along which none of `open` has a distance.
pub(super) fn partition(judge: Judge, level: &Level, open: &[Open]) -> Option<Rows> {
    // A coefficient for each loop of each statement, and a constant, which has no symbol.
    let own = |statement| {
        cost::directions(level, statement)
            .into_iter()
            .map(Some)
            .chain([None])
            .map(move |it| (statement, it))
    };
    let unknowns: Vec<(usize, Option<Symbol>)> = level.statements().flat_map(own).collect();
    (unknowns.len() <= MOST_UNKNOWNS).then_some(())?;

    let mut demands: Vec<Vec<i64>> = Vec::new();
    for open in open.iter().filter(|open| !judge.may_reorder(open.dependence)) {
        let (from, to, pairs) =
            (open.dependence.from.statement, open.dependence.to.statement, open.pairs());
        let mut symbols: Vec<_> =
            pairs.constraints().flat_map(|form| form.symbols().collect::<Vec<_>>()).collect();
        symbols.sort_unstable();
        symbols.dedup();
        let coefficients = |form: &Affine| {
            symbols.iter().map(|&symbol| form.coefficient(symbol)).chain([form.constant]).collect()
        };
        let equations: Vec<_> = pairs.equations().iter().map(coefficients).collect();

        // Every pair is a combination of these, so P agrees on all pairs if it does on them.
        for pair in Matrix::orthogonal_to(symbols.len() + 1, &equations)? {
            let entry = |form: Affine| {
                coefficients(&form)
                    .iter()
                    .zip(&pair)
                    .map(|(own, its): (&i64, _)| own * its)
                    .sum::<i64>()
            };
            let demand = unknowns.iter().map(|&(statement, symbol)| {
                let form = symbol.map_or(Affine::from(1), Affine::from);
                i64::from(statement == to) * entry(form.later())
                    - i64::from(statement == from) * entry(form)
            });
            let demand = demand.collect();
            demands.extend((!demands.contains(&demand)).then_some(demand));
        }
    }

    // Statements that share no data have solutions of their own, which add up.
    let mut rows: Rows =
        level.statements().map(|statement| (statement, Affine::default())).collect();
    for solution in Matrix::orthogonal_to(unknowns.len(), &demands)? {
        let terms = || unknowns.iter().zip(&solution).filter(|term| *term.1 != 0);
        let mut moved = terms().filter(|term| term.0.1.is_some()).peekable();
        let sign = moved.peek().map_or(0, |term| term.1.signum());
        if moved.all(|term| rows[&term.0.0].terms().is_empty()) {
            for (&(statement, symbol), &factor) in terms() {
                let row = rows.get_mut(&statement)?;
                *row = row.clone() + symbol.map_or(Affine::from(1), Affine::from) * (sign * factor);
            }
        }
    }
    let first = rows.values().next()?.constant;
    rows.values_mut().for_each(|row| row.constant -= first);
    let is_small = |row: &Affine| row.terms().iter().all(|term| term.1.abs() <= 4);
    (!rows[&cost::heaviest(judge.nest, level)].terms().is_empty() && rows.values().all(is_small))
        .then_some(rows)
}
