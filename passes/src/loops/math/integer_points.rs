//! Exact answers about the integer points of a polyhedron, by [the Omega test](super::omega).
//!
//! Every symbol is an unknown, so a polyhedron with parameters has a point if it has one for some
//! values of theirs.

use std::collections::{BTreeMap, BTreeSet};

use super::omega::{self, Row, System, TooHard};
use super::{Affine, Interval, Polyhedron, Symbol};

/// A value for each symbol of a polyhedron.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Point(BTreeMap<Symbol, i64>);

/// The answer of [`Polyhedron::search`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Search {
    Empty,
    Found(Point),
    /// The test ran out of its budget.
    Unknown,
}

impl Point {
    pub(crate) fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.0.keys().copied()
    }

    /// The value of `form` here. A symbol that nothing constrains is 0.
    pub(crate) fn value_of(&self, form: &Affine) -> i64 {
        form.substituted(|symbol| Some(self.0.get(&symbol).copied().unwrap_or(0).into())).constant
    }
}

impl Polyhedron {
    /// Looks for an integer point.
    pub(crate) fn search(&self) -> Search {
        let constraints: Vec<_> = self.constraints().collect();
        let symbols: BTreeSet<_> = constraints.iter().flat_map(Affine::symbols).collect();
        let mut system = System::new(symbols.len());
        for form in &constraints {
            let coefficients = symbols.iter().map(|&at| form.coefficient(at).into()).collect();
            system.require(Row { coefficients, constant: form.constant.into() });
        }
        let modest =
            |value: i128| i64::try_from(value).ok().filter(|&v| Affine::from(v).is_modest());
        match omega::solve(&system) {
            Ok(None) => Search::Empty,
            Ok(Some(values)) => match values.into_iter().map(modest).collect::<Option<Vec<_>>>() {
                Some(values) => Search::Found(Point(symbols.into_iter().zip(values).collect())),
                None => Search::Unknown,
            },
            Err(TooHard) => Search::Unknown,
        }
    }

    /// The point to show as an example, given any `point`: each symbol in its turn is as near to
    /// zero as it can be.
    pub(crate) fn simplest_point(&self, mut point: Point) -> Point {
        let mut rest = self.clone();
        for symbol in Vec::from_iter(point.symbols()).into_iter().map(Affine::from) {
            // A bisection: no point has been found with a size below `least`. It first asks for any
            // smaller one, since the symbols before this one often leave it no choice.
            let (mut least, mut size) = (0, point.value_of(&symbol).abs() - 1);
            while least < point.value_of(&symbol).abs() {
                match rest.and(symbol.clone() + size).and(-symbol.clone() + size).search() {
                    Search::Found(nearer) => point = nearer,
                    _ => least = size + 1,
                }
                size = (least + point.value_of(&symbol).abs()) / 2;
            }
            rest.equate(symbol.clone() - point.value_of(&symbol));
        }
        point
    }

    /// Narrows `range`, which holds every value of `form`, as far as an entry of a vector can
    /// tell: to the value at `point` if there is no other, and else to the signs that occur.
    pub(crate) fn tightest_entry(&self, form: &Affine, range: Interval, point: &Point) -> Interval {
        let low = self.floor(form, range, point);
        let high = self.floor(&-form.clone(), range * -1, point).map(|floor| -floor);
        Interval { low, high }
    }

    /// The best lower bound of `form` among its value at `point`, 1, 0 and that of `range`.
    fn floor(&self, form: &Affine, range: Interval, point: &Point) -> Option<i64> {
        let value = point.value_of(form);
        let is_better = |&bound: &i64| bound <= value && !range.is_at_least(bound);
        let holds = |&bound: &i64| self.and(-form.clone() + (bound - 1)).search() == Search::Empty;
        [value, 1, 0].into_iter().filter(is_better).find(holds).or(range.low)
    }
}

#[cfg(test)]
mod tests {
    use super::super::polyhedron::tests::form;
    use super::*;

    /// `low <= form <= high`.
    fn between(low: i64, coefficients: [i64; 3], high: i64) -> [Affine; 2] {
        [form(coefficients, -low), -form(coefficients, -high)]
    }

    /// Pugh's example: the real shadow has a point, the dark one has none, and nor has a splinter.
    #[test]
    fn a_polygon_can_lie_between_the_integer_points() {
        let polygon = |high| {
            Polyhedron::new([between(27, [11, 13, 0], high), between(-10, [7, -9, 0], 4)].concat())
        };
        assert!(!polygon(45).is_empty());
        assert_eq!(polygon(45).search(), Search::Empty);
        let Search::Found(point) = polygon(48).search() else { panic!("(2, 2) is in it") };
        assert_eq!(Vec::from_iter(point.0.into_values()), [2, 2]);
    }

    #[test]
    fn an_endless_polyhedron_gets_an_answer_too() {
        let strip = |last| {
            let mut strip = Polyhedron::new(between(1, [0, 0, 1], last));
            strip.equate(form([3, -3, 5], 0));
            strip
        };
        assert_eq!(strip(2).search(), Search::Empty);
        assert!(matches!(strip(3).search(), Search::Found(_)));
    }

    /// Thin slabs at odd angles, so that shadows differ and splinters are needed.
    #[test]
    fn answers_equal_an_enumeration_s() {
        let mut random = fastrand::Rng::with_seed(2);
        let axes = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
        let cube: Vec<_> = (0..729).map(|at| [at / 81 - 4, at / 9 % 9 - 4, at % 9 - 4]).collect();
        let dot = |row: [i64; 3], at: [i64; 3]| (0..3).map(|x| row[x] * at[x]).sum::<i64>();
        let (mut inhabited, mut only_rational) = (0, 0);
        for _ in 0..600 {
            let mut slabs = Vec::from(axes.map(|axis| (-4, axis, 4)));
            for _ in 0..random.usize(2..=3) {
                let (low, row) = (random.i64(-20..=20), [(); 3].map(|()| random.i64(-13..=13)));
                slabs.push((low, row, low + random.i64(0..14)));
            }
            let system = Polyhedron::new(slabs.iter().flat_map(|&(l, row, h)| between(l, row, h)));
            let is_inside = |&&at: &&_| {
                slabs.iter().all(|&(low, row, high)| (low..=high).contains(&dot(row, at)))
            };
            let points: Vec<_> = cube.iter().filter(is_inside).copied().collect();
            if points.is_empty() {
                assert_eq!(system.search(), Search::Empty, "{slabs:?}");
                only_rational += usize::from(!system.is_empty());
                continue;
            }
            inhabited += 1;
            let Search::Found(point) = system.search() else { panic!("missed: {slabs:?}") };
            let coordinates = |point: &Point| axes.map(|axis| point.value_of(&form(axis, 0)));
            assert!(points.contains(&coordinates(&point)), "{slabs:?}");

            let values = points.iter().map(|at| Interval::exactly(at[1] - at[0]));
            let entry = system.tightest_entry(&form([-1, 1, 0], 0), Interval::ANY, &point);
            assert_eq!(entry.to_string(), values.reduce(Interval::hull).unwrap().to_string());
            let nearest = points.iter().map(|at| at[0].abs()).min();
            assert_eq!(Some(coordinates(&system.simplest_point(point))[0].abs()), nearest);
        }
        assert!(inhabited > 100 && only_rational > 30, "{inhabited} {only_rational}");
    }
}
