//! Fourier-Motzkin elimination: the projection of a polyhedron onto fewer symbols.
//!
//! To eliminate x, pair each lower bound L ≤ x with each upper bound x ≤ U, and keep L ≤ U.
//!
//! ```c
//! for (int i = 0; i <= 9; i++) a[i + 20] = a[i];
//! ```
//!
//! A dependence needs 0 ≤ i ≤ 9, 0 ≤ i′ ≤ 9 and i + 20 = i′. The equation gives i′, which leaves
//! the lower bound 0 ≤ i and the upper bound i ≤ -11. Paired, they say 0 ≤ -11: there is none.
//!
//! What remains after a step is the polyhedron's *shadow*. The shadow may hold an integer point with
//! only fractional ones above it, so the error is one-sided: a contradiction proves that there is no
//! solution, but its absence does not prove that there is one. A constraint that grows too large is
//! dropped, which errs on the same side. [The Omega test](super::omega) makes neither error.
//!
//! See Aho, Lam, Sethi and Ullman, "Compilers", second edition, algorithm 11.11. Equations go first,
//! and each new constraint is tightened, as in Pugh, "The Omega Test" (1991).

use smallvec::SmallVec;

use super::{Affine, Polyhedron, Symbol};

/// Elimination can square the number of constraints at every step. Those past this are dropped.
const MOST_CONSTRAINTS: usize = 96;

/// One step, for readers who want to see the working.
#[derive(Clone, Debug)]
pub(crate) struct Elimination {
    pub(crate) symbol: Symbol,
    /// The equation that gave the symbol's value. If there was none, its bounds were paired.
    pub(crate) equation: Option<Affine>,
    pub(crate) left: Polyhedron,
}

impl Polyhedron {
    /// Eliminates every symbol that `keep` rejects, and notes how in `working` if that is given.
    pub(crate) fn project(
        &mut self,
        keep: &dyn Fn(Symbol) -> bool,
        mut working: Option<&mut Vec<Elimination>>,
    ) {
        while let Some((symbol, equation)) = self.take_solvable_equation(keep) {
            self.substitute(symbol, &equation);
            if let Some(working) = &mut working {
                working.push(Elimination { symbol, equation: Some(equation), left: self.clone() });
            }
        }
        for equation in std::mem::take(&mut self.equations) {
            self.require(-equation.clone());
            self.require(equation);
        }
        while let Some(symbol) = self.cheapest_symbol(keep) {
            self.eliminate(symbol);
            if let Some(working) = &mut working {
                working.push(Elimination { symbol, equation: None, left: self.clone() });
            }
        }
        // A contradiction cuts elimination short, and the caller expects those symbols to be gone.
        if self.is_plainly_empty() {
            self.inequalities.retain(|constraint| constraint.symbols().all(keep));
        }
    }

    /// From `a·x - L >= 0` and `U - b·x >= 0` follows `a·U - b·L >= 0`, which has no x.
    fn eliminate(&mut self, symbol: Symbol) {
        let bounds = self.inequalities.extract_if(.., |form| form.mentions(symbol));
        let (lower_bounds, upper_bounds): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
            bounds.partition(|form| form.coefficient(symbol) > 0);
        for lower in &lower_bounds {
            for upper in &upper_bounds {
                let (a, b) = (lower.coefficient(symbol), -upper.coefficient(symbol));
                if self.inequalities.len() < MOST_CONSTRAINTS
                    && let Some(pair) = lower.combined(b, upper, a)
                {
                    self.require(pair);
                }
            }
        }
    }

    /// The symbol whose elimination makes the fewest constraints.
    fn cheapest_symbol(&self, keep: &dyn Fn(Symbol) -> bool) -> Option<Symbol> {
        let mut tallies = SmallVec::<[(Symbol, usize, usize); 16]>::new();
        for &(symbol, coefficient) in self.inequalities.iter().flat_map(Affine::terms) {
            let (lower, upper) = if coefficient > 0 { (1, 0) } else { (0, 1) };
            match tallies.iter_mut().find(|(known, ..)| *known == symbol) {
                Some(tally) => *tally = (symbol, tally.1 + lower, tally.2 + upper),
                None => tallies.push((symbol, lower, upper)),
            }
        }
        tallies.retain(|(symbol, ..)| !keep(*symbol) && !self.is_plainly_empty());
        tallies
            .into_iter()
            .min_by_key(|&(_, lower, upper)| lower * upper)
            .map(|(symbol, ..)| symbol)
    }

    /// An equation in which a symbol that is to go has the coefficient 1 or -1, so that solving
    /// for it loses nothing.
    fn take_solvable_equation(
        &mut self,
        keep: impl Fn(Symbol) -> bool,
    ) -> Option<(Symbol, Affine)> {
        let is_unit = |&&(symbol, factor): &&(Symbol, i64)| factor.abs() == 1 && !keep(symbol);
        for (index, equation) in self.equations.iter().enumerate() {
            if let Some(&(symbol, _)) = equation.terms().iter().rfind(is_unit) {
                return Some((symbol, self.equations.remove(index)));
            }
        }
        None
    }

    /// Replaces `symbol` by what `equation`, in which its coefficient is 1 or -1, says that it is.
    pub(super) fn substitute(&mut self, symbol: Symbol, equation: &Affine) {
        let sign = equation.coefficient(symbol);
        let solved = |form: &Affine| form.combined(1, equation, -sign * form.coefficient(symbol));
        let mentions = |form: &mut Affine| form.mentions(symbol);
        let equations: Vec<_> = self.equations.extract_if(.., mentions).collect();
        let inequalities: Vec<_> = self.inequalities.extract_if(.., mentions).collect();
        equations.iter().filter_map(solved).for_each(|form| self.equate(form));
        self.extend(inequalities.iter().filter_map(solved));
    }
}
