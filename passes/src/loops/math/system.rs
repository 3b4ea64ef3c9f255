//! Systems of linear constraints on integers, solved by Fourier-Motzkin elimination.
//!
//! To eliminate `x`, pair each lower bound `x >= L` with each upper bound `x <= U` and keep
//! `L <= U`. What remains is the system's shadow on the other symbols. The shadow may hold an
//! integer point with only fractional ones above it, so the error is one-sided: "empty" is always
//! true, and "not empty" means "perhaps not". [`System::search`] settles the doubt when it matters.
//!
//! Equations go first, with the GCD test, and each new constraint is tightened, as in Pugh, "The
//! Omega Test" (1991). A constraint that grows too large is dropped, which errs on the same side.

use smallvec::SmallVec;

use super::{Affine, Interval, Symbol};

/// Elimination can square the number of constraints at every step. Those past this are dropped.
const MOST_CONSTRAINTS: usize = 96;

/// How many values [`System::search`] tries before it gives up.
const SEARCH_BUDGET: u32 = 2000;

/// The integer points that satisfy some constraints.
#[derive(Clone, Debug, Default)]
pub(crate) struct System {
    /// Each is zero.
    equations: Vec<Affine>,
    /// Each is at least zero.
    inequalities: Vec<Affine>,
    is_contradictory: bool,
}

/// One move of an elimination, for readers who want to see the working.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// The equation gave the symbol's value.
    Solved { symbol: Symbol, equation: Affine },
    /// The symbol's lower and upper bounds were paired, which left this.
    Eliminated { symbol: Symbol, lower: usize, upper: usize, left: System },
}

/// The answer of [`System::search`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Search {
    Empty,
    Found(Vec<(Symbol, i64)>),
    Unknown,
}

impl System {
    pub(crate) fn new(inequalities: impl IntoIterator<Item = Affine>) -> Self {
        let mut system = Self::default();
        inequalities.into_iter().for_each(|constraint| system.require(constraint));
        system
    }

    /// The system that has no point.
    pub(crate) fn empty() -> Self {
        Self { is_contradictory: true, ..Self::default() }
    }

    pub(crate) fn equations(&self) -> &[Affine] {
        &self.equations
    }

    /// Every constraint, with each equation as two inequalities and a contradiction as `-1 >= 0`.
    pub(crate) fn constraints(&self) -> impl Iterator<Item = Affine> + '_ {
        let both_ways = self.equations.iter().flat_map(|form| [form.clone(), -form.clone()]);
        let contradiction = self.is_contradictory.then(|| Affine::from(-1));
        self.inequalities.iter().cloned().chain(both_ways).chain(contradiction)
    }

    /// Adds `constraint >= 0`.
    pub(crate) fn require(&mut self, constraint: Affine) {
        if let Some(constant) = constraint.as_constant() {
            self.is_contradictory |= constant < 0;
            return;
        }
        let constraint = constraint.tightened();
        match self.inequalities.iter_mut().find(|known| known.terms() == constraint.terms()) {
            Some(known) => known.constant = known.constant.min(constraint.constant),
            None => self.inequalities.push(constraint),
        }
    }

    /// Adds `form == 0`.
    pub(crate) fn equate(&mut self, form: Affine) {
        match form.content() {
            0 => self.is_contradictory |= form.constant != 0,
            // The GCD test: the terms add up to a multiple of their common divisor.
            divisor if form.constant % divisor != 0 => self.is_contradictory = true,
            _ => self.equations.push(form.tightened()),
        }
    }

    /// A copy with `constraint >= 0` added.
    pub(crate) fn and(&self, constraint: Affine) -> Self {
        let mut system = self.clone();
        system.require(constraint);
        system
    }

    /// Whether a contradiction has already shown itself, with no elimination.
    pub(crate) fn is_plainly_empty(&self) -> bool {
        self.is_contradictory
    }

    /// Whether the system is proved to have no integer point.
    pub(crate) fn is_empty(&self) -> bool {
        self.is_contradictory || self.clone().projected(|_| false).is_contradictory
    }

    /// Whether `constraint >= 0` is proved to hold at every point.
    pub(crate) fn implies(&self, constraint: &Affine) -> bool {
        let is_stronger =
            |known: &Affine| constraint.offset_from(known).is_some_and(|gap| gap >= 0);
        self.inequalities.iter().any(is_stronger)
            || self.and(constraint.opposite()).projected(|_| false).is_contradictory
    }

    /// An interval that holds every value of `form`, or none if the system is proved empty.
    pub(crate) fn range(&self, form: &Affine) -> Option<Interval> {
        let shadow = self.shadow_on(form, |_| false);
        let mut range = Interval::ANY;
        for constraint in shadow.constraints() {
            // Tightening has made the coefficient 1 or -1.
            if constraint.coefficient(Symbol::Sought) > 0 {
                range.low = range.low.max(Some(-constraint.constant));
            } else if !range.is_at_most(constraint.constant) {
                range.high = Some(constraint.constant);
            }
        }
        (!shadow.is_contradictory && range.count().is_none_or(|count| count > 0)).then_some(range)
    }

    /// The constraints that tie [`Symbol::Sought`], which stands for `form`, to the symbols that
    /// `keep` accepts.
    pub(crate) fn shadow_on(&self, form: &Affine, keep: impl Fn(Symbol) -> bool) -> Self {
        let mut system = self.clone();
        system.equate(form.clone() - Symbol::Sought);
        system.projected(|symbol| symbol == Symbol::Sought || keep(symbol))
    }

    /// The shadow on the symbols that `keep` accepts.
    pub(crate) fn projected(mut self, keep: impl Fn(Symbol) -> bool) -> Self {
        self.project(&keep, None);
        self
    }

    /// The steps of deciding [`is_empty`](Self::is_empty).
    pub(crate) fn working(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        self.clone().project(&|_| false, Some(&mut steps));
        steps
    }

    fn project(&mut self, keep: &dyn Fn(Symbol) -> bool, mut steps: Option<&mut Vec<Step>>) {
        while let Some((symbol, equation)) = self.take_solvable_equation(keep) {
            self.substitute(symbol, &equation);
            steps
                .iter_mut()
                .for_each(|steps| steps.push(Step::Solved { symbol, equation: equation.clone() }));
        }
        for equation in std::mem::take(&mut self.equations) {
            self.require(-equation.clone());
            self.require(equation);
        }
        while let Some((symbol, lower, upper)) = self.cheapest_symbol(keep) {
            self.eliminate(symbol);
            if let Some(steps) = &mut steps {
                steps.push(Step::Eliminated { symbol, lower, upper, left: self.clone() });
            }
        }
        // A contradiction cuts elimination short, and the caller expects those symbols to be gone.
        if self.is_contradictory {
            self.inequalities.retain(|constraint| constraint.symbols().all(keep));
        }
    }

    /// An equation in which a symbol that is to go has the coefficient 1 or -1, so that solving
    /// for it loses nothing.
    fn take_solvable_equation(
        &mut self,
        keep: &dyn Fn(Symbol) -> bool,
    ) -> Option<(Symbol, Affine)> {
        let (index, symbol) = self.equations.iter().enumerate().find_map(|(index, equation)| {
            let unit = equation.terms().iter().rfind(|term| term.1.abs() == 1 && !keep(term.0));
            unit.map(|term| (index, term.0))
        })?;
        Some((symbol, self.equations.remove(index)))
    }

    fn substitute(&mut self, symbol: Symbol, equation: &Affine) {
        let sign = equation.coefficient(symbol);
        let solved = |form: &Affine| form.combined(1, equation, -sign * form.coefficient(symbol));
        let mentions = |form: &mut Affine| form.mentions(symbol);
        let equations: Vec<_> = self.equations.extract_if(.., mentions).collect();
        let inequalities: Vec<_> = self.inequalities.extract_if(.., mentions).collect();
        equations.iter().filter_map(solved).for_each(|form| self.equate(form));
        inequalities.iter().filter_map(solved).for_each(|form| self.require(form));
    }

    /// The symbol whose elimination makes the fewest constraints, and its numbers of bounds.
    fn cheapest_symbol(&self, keep: &dyn Fn(Symbol) -> bool) -> Option<(Symbol, usize, usize)> {
        let mut tallies = SmallVec::<[(Symbol, usize, usize); 16]>::new();
        for &(symbol, coefficient) in self.inequalities.iter().flat_map(Affine::terms) {
            let index = tallies.iter().position(|tally| tally.0 == symbol).unwrap_or_else(|| {
                tallies.push((symbol, 0, 0));
                tallies.len() - 1
            });
            let (_, lower, upper) = &mut tallies[index];
            *if coefficient > 0 { lower } else { upper } += 1;
        }
        tallies.retain(|tally| !keep(tally.0) && !self.is_contradictory);
        tallies.into_iter().min_by_key(|&(_, lower, upper)| lower * upper)
    }

    fn eliminate(&mut self, symbol: Symbol) {
        let bounds = self.inequalities.extract_if(.., |form| form.mentions(symbol));
        let (lower, upper): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
            bounds.partition(|form| form.coefficient(symbol) > 0);
        for (lower, upper) in lower.iter().flat_map(|low| upper.iter().map(move |up| (low, up))) {
            let pair = lower.combined(-upper.coefficient(symbol), upper, lower.coefficient(symbol));
            if let Some(pair) = pair.filter(|_| self.inequalities.len() < MOST_CONSTRAINTS) {
                self.require(pair);
            }
        }
    }

    /// Looks for an integer point by trying, symbol by symbol, the values that elimination allows.
    pub(crate) fn search(&self) -> Search {
        let constraints: Vec<_> = self.constraints().collect();
        match self.is_contradictory {
            true => Search::Empty,
            false => self.search_from(&constraints, &mut { SEARCH_BUDGET }),
        }
    }

    /// `unsettled` is the original constraints with the values chosen so far put in.
    fn search_from(&self, unsettled: &[Affine], budget: &mut u32) -> Search {
        let Some(symbol) = unsettled.iter().flat_map(Affine::symbols).min() else {
            let holds = unsettled.iter().all(|constraint| constraint.constant >= 0);
            return if holds { Search::Found(Vec::new()) } else { Search::Empty };
        };
        let Some(range) = self.range(&symbol.into()) else { return Search::Empty };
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
                    point.push((symbol, value));
                    return Search::Found(point);
                }
                Search::Unknown => answer = Search::Unknown,
                Search::Empty => {}
            }
        }
        answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SYMBOLS: [Symbol; 3] = [Symbol::Iteration(0), Symbol::Iteration(1), Symbol::Iteration(2)];

    fn form(coefficients: [i64; 3], constant: i64) -> Affine {
        let terms = SYMBOLS.iter().zip(coefficients);
        terms.map(|(&symbol, factor)| Affine::from(symbol) * factor).sum::<Affine>() + constant
    }

    fn value_at(form: &Affine, point: [i64; 3]) -> i64 {
        let terms = SYMBOLS.iter().zip(point);
        form.constant + terms.map(|(&symbol, value)| form.coefficient(symbol) * value).sum::<i64>()
    }

    #[test]
    fn the_gcd_test_separates_even_from_odd() {
        let mut system = System::default();
        system.equate(form([2, -2, 0], 1));
        assert!(system.is_plainly_empty());
    }

    #[test]
    fn the_shadow_of_an_empty_system_has_only_the_kept_symbols() {
        let system = System::new([form([1, 1, 0], 0), form([0, 0, 0], -1)]);
        let shadow = system.projected(|symbol| symbol == SYMBOLS[0]);
        assert!(shadow.is_plainly_empty());
        assert!(shadow.constraints().all(|constraint| !constraint.mentions(SYMBOLS[1])));
    }

    #[test]
    fn answers_agree_with_enumeration() {
        let mut random = fastrand::Rng::with_seed(1);
        let cube = || (0..343).map(|index| [index % 7 - 3, index / 7 % 7 - 3, index / 49 - 3]);
        let mut empty_systems = 0;
        for _ in 0..400 {
            let mut any_form = || form([(); 3].map(|()| random.i64(-4..=4)), random.i64(-6..=6));
            let walls = SYMBOLS.map(Affine::from).into_iter();
            let mut system = System::new(walls.flat_map(|axis| [axis.clone() + 3, -axis + 3]));
            let (equation, inequalities, sought) =
                (any_form(), [any_form(), any_form()], any_form());
            system.equate(equation.clone());
            inequalities.iter().for_each(|constraint| system.require(constraint.clone()));

            let values: Vec<_> = cube()
                .filter(|&point| value_at(&equation, point) == 0)
                .filter(|&point| inequalities.iter().all(|form| value_at(form, point) >= 0))
                .map(|point| value_at(&sought, point))
                .collect();
            empty_systems += usize::from(values.is_empty());
            assert!(values.is_empty() || !system.is_empty());
            assert_eq!(system.search() == Search::Empty, values.is_empty());
            let range = system.range(&sought);
            assert!(values.iter().all(|&value| range.is_some_and(|range| range.contains(value))));
        }
        assert!((40..360).contains(&empty_systems));
    }
}
