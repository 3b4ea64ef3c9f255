//! Finding a point of the integer lattice in a polyhedron.
//!
//! [Elimination](super::fourier_motzkin) may take a polyhedron with only fractional points for one
//! that is not empty. A search settles the doubt where it matters, and yields an example.

use std::collections::BTreeMap;

use super::{Affine, Polyhedron, Symbol};

/// How many values a search tries before it gives up.
const SEARCH_BUDGET: u32 = 2000;

pub(crate) type Point = BTreeMap<Symbol, i64>;

/// The answer of [`Polyhedron::search`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Search {
    Empty,
    Found(Point),
    Unknown,
}

impl Polyhedron {
    /// Looks for an integer point by trying, symbol by symbol, the values that elimination allows.
    pub(crate) fn search(&self) -> Search {
        let constraints: Vec<_> = self.constraints().collect();
        match self.is_plainly_empty() {
            true => Search::Empty,
            false => self.search_from(&constraints, &mut { SEARCH_BUDGET }),
        }
    }

    /// `unsettled` is the original constraints with the values chosen so far put in.
    fn search_from(&self, unsettled: &[Affine], budget: &mut u32) -> Search {
        let Some(symbol) = unsettled.iter().flat_map(Affine::symbols).min() else {
            let holds = unsettled.iter().all(|constraint| constraint.constant >= 0);
            return if holds { Search::Found(Point::new()) } else { Search::Empty };
        };
        let Some(range) = self.range(&Affine::from(symbol)) else { return Search::Empty };
        // Of an endless range, only a few values near its end are worth trying.
        const FEW: i64 = 12;
        let first = range.low.or(range.high.map(|high| high - FEW + 1)).unwrap_or(0);
        let mut answer = if range.count().is_some() { Search::Empty } else { Search::Unknown };
        for value in (first..).take(range.count().unwrap_or(FEW) as usize) {
            let equation = Affine::from(symbol) - value;
            let settle = |form: &Affine| form.combined(1, &equation, -form.coefficient(symbol));
            let rest: Option<Vec<_>> = unsettled.iter().map(settle).collect();
            let Some(rest) = rest.filter(|_| *budget > 0) else { return Search::Unknown };
            *budget -= 1;
            let mut narrowed = self.clone();
            narrowed.substitute(symbol, &equation);
            match narrowed.search_from(&rest, budget) {
                Search::Found(mut point) => {
                    point.insert(symbol, value);
                    return Search::Found(point);
                }
                Search::Unknown => answer = Search::Unknown,
                Search::Empty => {}
            }
        }
        answer
    }
}
