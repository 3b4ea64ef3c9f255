//! Parameters of the subscripts and bounds that are affine in pieces of others, as `n / 2` is.

use std::collections::BTreeSet;

use super::AccessFinder;
use crate::loops::math::Symbol;
use crate::loops::raise::cases::{Case, CaseFinder, each};
use crate::loops::raise::domains::Domain;
use crate::loops::raise::irregularity::Irregularity;

/// Each dependence is tested once for each case.
const MOST_PARAMETER_CASES: usize = 8;

/// And each tied parameter adds unknowns to every such test.
const MOST_TIED: usize = 8;

impl AccessFinder<'_, '_> {
    /// Ties such parameters to those that they are computed from.
    pub(super) fn relate_parameters(&mut self) {
        let (mut cases, mut seen) = (vec![Case::default()], BTreeSet::new());
        let domains = self.domains.of_block.values().flat_map(Domain::parts);
        let bounds = domains.flat_map(|part| Vec::from_iter(part.polyhedron.constraints()));
        let cells = self.found.cells.values();
        let subscripts = cells.flat_map(|cell| cell.subscripts.iter().flatten().cloned());
        let mut pending: BTreeSet<_> =
            bounds.chain(subscripts).flat_map(|form| Vec::from_iter(form.symbols())).collect();
        let mut tied = 0;
        while let Some(symbol) = pending.pop_first().filter(|_| tied < MOST_TIED) {
            let (Symbol::Parameter(value), true) = (symbol, seen.insert(symbol)) else { continue };
            let question = |finder: &mut CaseFinder| {
                let parts = each(cases.clone(), |case| finder.define(case, symbol, value))?;
                if parts.len() <= MOST_PARAMETER_CASES {
                    Ok(parts)
                } else {
                    Err(Irregularity::Tangled)
                }
            };
            if let Ok(parts) =
                CaseFinder::ask((self.forms, self.domains, self.guard), &[], question)
            {
                let forms = parts.iter().flat_map(|part| part.polyhedron.constraints());
                forms.for_each(|form| pending.extend(form.symbols()));
                self.found.pieces.untied.retain(|&other| other != symbol);
                self.found.pieces.parameters =
                    parts.iter().map(|part| part.polyhedron.clone()).collect();
                (cases, tied) = (parts, tied + 1);
            }
        }
    }
}
