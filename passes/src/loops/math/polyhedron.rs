//! Polyhedra: the integer points that satisfy a system of affine constraints.
//!
//! An iteration domain is one, and so are the pairs of iterations in a dependence. The questions
//! here are answered quickly, by [projecting](super::fourier_motzkin) it; [`integer_points`](super::integer_points)
//! has the exact answers.

use super::{Affine, Interval, Symbol, gcd};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Polyhedron {
    /// Each is zero.
    pub(super) equations: Vec<Affine>,
    /// Each is at least zero.
    pub(super) inequalities: Vec<Affine>,
    is_contradictory: bool,
}

impl Polyhedron {
    pub(crate) fn new(inequalities: impl IntoIterator<Item = Affine>) -> Self {
        let mut polyhedron = Self::default();
        polyhedron.extend(inequalities);
        polyhedron
    }

    pub(crate) fn empty() -> Self {
        Self { is_contradictory: true, ..Self::default() }
    }

    pub(crate) fn equations(&self) -> &[Affine] {
        &self.equations
    }

    pub(crate) fn inequalities(&self) -> &[Affine] {
        &self.inequalities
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

    /// [Requires](Self::require) each of `constraints`.
    pub(crate) fn extend(&mut self, constraints: impl IntoIterator<Item = Affine>) {
        constraints.into_iter().for_each(|constraint| self.require(constraint));
    }

    /// Adds `form == 0`.
    pub(crate) fn equate(&mut self, form: Affine) {
        if !gcd::has_integer_solution(&form) {
            self.is_contradictory = true;
        } else if form.as_constant().is_none() {
            self.equations.push(form.tightened());
        }
    }

    /// A copy with `constraint >= 0` added.
    pub(crate) fn and(&self, constraint: Affine) -> Self {
        let mut polyhedron = self.clone();
        polyhedron.require(constraint);
        polyhedron
    }

    /// Whether a contradiction has already shown itself, with no elimination.
    pub(crate) fn is_plainly_empty(&self) -> bool {
        self.is_contradictory
    }

    /// Whether it is proved to have no integer point.
    pub(crate) fn is_empty(&self) -> bool {
        self.is_contradictory || self.clone().projected(|_| false).is_contradictory
    }

    /// Whether `constraint >= 0` is proved to hold at every point.
    pub(crate) fn implies(&self, constraint: &Affine) -> bool {
        self.inequalities.iter().any(|known| constraint.follows_from(known))
            || self.and(constraint.opposite()).projected(|_| false).is_contradictory
    }

    /// An interval that holds every value of `form`, or none if there is proved to be no point.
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

    /// A form in parameters alone that `form` is never below.
    pub(crate) fn invariant_floor(&self, form: &Affine) -> Option<Affine> {
        let shadow = self.shadow_on(form, Symbol::is_parameter);
        let floors = shadow.constraints().filter(|bound| bound.coefficient(Symbol::Sought) == 1);
        floors.map(|bound| -bound.without(Symbol::Sought)).min_by_key(|floor| floor.terms().len())
    }

    /// The constraints that tie [`Symbol::Sought`], which stands for `form`, to the symbols that
    /// `keep` accepts.
    pub(crate) fn shadow_on(&self, form: &Affine, keep: impl Fn(Symbol) -> bool) -> Self {
        let mut polyhedron = self.clone();
        polyhedron.equate(form.clone() - Symbol::Sought);
        polyhedron.projected(|symbol| symbol == Symbol::Sought || keep(symbol))
    }

    /// The shadow on the symbols that `keep` accepts.
    pub(crate) fn projected(mut self, keep: impl Fn(Symbol) -> bool) -> Self {
        self.project(&keep, None);
        self
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::super::LoopId;
    use super::*;

    fn symbols() -> [Symbol; 3] {
        [0, 1, 2].map(|depth| LoopId::from_u32(depth).into())
    }

    pub(crate) fn form(coefficients: [i64; 3], constant: i64) -> Affine {
        let terms = symbols().into_iter().zip(coefficients);
        terms.map(|(symbol, factor)| Affine::from(symbol) * factor).sum::<Affine>() + constant
    }

    fn value_at(form: &Affine, point: [i64; 3]) -> i64 {
        let terms = symbols().into_iter().zip(point);
        form.constant + terms.map(|(symbol, value)| form.coefficient(symbol) * value).sum::<i64>()
    }

    #[test]
    fn the_shadow_of_an_empty_system_has_only_the_kept_symbols() {
        let system = Polyhedron::new([form([1, 1, 0], 0), form([0, 0, 0], -1)]);
        let shadow = system.projected(|symbol| symbol == symbols()[0]);
        assert!(shadow.is_plainly_empty());
        assert!(shadow.constraints().all(|constraint| !constraint.mentions(symbols()[1])));
    }

    #[test]
    fn answers_agree_with_enumeration() {
        let mut random = fastrand::Rng::with_seed(1);
        let cube = || (0..343).map(|index| [index % 7 - 3, index / 7 % 7 - 3, index / 49 - 3]);
        let mut empty_systems = 0;
        for _ in 0..400 {
            let mut any_form = || form([(); 3].map(|()| random.i64(-4..=4)), random.i64(-6..=6));
            let walls = symbols().map(Affine::from).into_iter();
            let mut system = Polyhedron::new(walls.flat_map(|axis| [axis.clone() + 3, -axis + 3]));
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
            let range = system.range(&sought);
            assert!(values.iter().all(|&value| range.is_some_and(|range| range.contains(value))));
        }
        assert!((40..360).contains(&empty_systems));
    }
}
