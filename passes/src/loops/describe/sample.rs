//! A few iterations of a nest, and exactly those pairs of them that depend on each other: what a
//! picture of the iteration space shows.
//!
//! The parameters get the least values that leave room for a picture. The window is then the corner
//! where the nest starts, widened until it holds a pair of each dependence.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::loops::dependence::{Dependence, distance_in};
use crate::loops::math::{Affine, Interval, LoopId, Point, Polyhedron, Search, Symbol};
use crate::loops::model::{SourceLoop, Speller, StatementId};
use crate::loops::refinement::{Alternatives, CaseList, Parts, TOO_MANY_PIECES};

const MOST_POINTS: usize = 100;
const LONGEST_SIDE: usize = 16;
/// How many iterations a loop should have that is not around all statements.
const INNER_SIDE: i64 = 3;

/// The instances of a nest's statements.
#[derive(Clone, Debug, Default)]
pub struct Instances {
    /// The loops that all statements share come first.
    pub(super) loops: Vec<SampledLoop>,
    shared: usize,
    parameters: Vec<(Symbol, String)>,
    assumptions: Polyhedron,
    pub(super) domains: Vec<Polyhedron>,
    pub(super) dependences: Vec<SampledDependence>,
}

#[derive(Clone, Debug)]
pub(super) struct SampledLoop {
    pub id: LoopId,
    pub step: i64,
    offset: Affine,
    pub offset_text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SampledDependence {
    pub pairs: Polyhedron,
    alternatives: Alternatives,
    doubt: Option<&'static str>,
}

/// The pairs in which the accesses of a dependence really meet, unless there is doubt.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Relation {
    pub parts: Vec<Polyhedron>,
    pub doubt: Option<&'static str>,
}

/// A window on [`Instances`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sample {
    /// The value that each parameter was given.
    pub parameters: Vec<(String, i64)>,
    /// For each loop, its counter less its step times the iteration, if that is a constant.
    pub offsets: Vec<Option<i64>>,
    /// The iterations, in the order in which they run.
    pub points: Vec<Vec<i64>>,
    /// Whether the nest has no others.
    pub is_whole: bool,
    /// For each dependence, all of its pairs of two different points, as positions in `points`.
    pub pairs: Vec<Vec<[usize; 2]>>,
    /// For each dependence, whether data decide which of those pairs really touch the same cell.
    pub depends_on_data: Vec<bool>,
}

/// The values that each loop has in the window.
type Window = Vec<BTreeSet<i64>>;

/// The value that each of some symbols has.
type Valuation = Vec<(Symbol, i64)>;

impl Instances {
    pub(super) fn new(
        speller: &Speller,
        loops: &[LoopId],
        statements: &[StatementId],
        shown: &[&Dependence],
    ) -> Self {
        let nest = speller.nest;
        let sampled_loop = |&id: &LoopId| {
            let SourceLoop { step, ref offset, .. } = nest.loops[id];
            SampledLoop { id, step, offset: offset.clone(), offset_text: speller.form(offset) }
        };
        let sampled = |dependence @ Dependence { from, to, pairs, .. }: &Dependence| {
            let alternatives = Alternatives::new(nest, [from, to], pairs);
            SampledDependence { pairs: pairs.clone(), alternatives, doubt: dependence.doubt(nest) }
        };
        let dependences = Vec::from_iter(shown.iter().copied().map(sampled));
        let domains =
            Vec::from_iter(statements.iter().map(|&id| nest.statements[id].domain.clone()));
        let lists: FxHashSet<_> =
            dependences.iter().flat_map(|it| &it.alternatives.lists).collect();
        let polyhedra = domains.iter().chain(shown.iter().map(|found| &found.pairs));
        let forms = polyhedra.flat_map(Polyhedron::constraints);
        let mut symbols = BTreeSet::from_iter(lists.into_iter().flat_map(CaseList::symbols));
        forms.for_each(|form| symbols.extend(form.symbols()));
        let parameters = symbols.into_iter().filter(|symbol| symbol.is_parameter());
        Self {
            loops: loops.iter().map(sampled_loop).collect(),
            shared: nest.common_loops().len(),
            parameters: parameters.map(|symbol| (symbol, speller.symbol(symbol))).collect(),
            assumptions: Polyhedron::new(nest.guard.needs().filter_map(|(_, need)| {
                match &need[..] {
                    [only] => only.as_affine().cloned(),
                    _ => None,
                }
            })),
            domains,
            dependences,
        }
    }

    /// A window that also holds, if it can, a pair of each dependence that `matrix` reverses.
    pub fn sample(&self, matrix: &[Vec<i64>]) -> Sample {
        let relations = self.relations();
        let (values, window) = self.window(&relations, matrix);
        let domains = self.domains_with(&values);
        let mut points = product(&window);
        points.retain(|point| {
            domains.iter().any(|domain| holds(domain, &self.at(Symbol::Iteration, point)))
        });
        let is_whole = self.shared_loops().zip(&window).all(|(id, side)| {
            range(&domains, id).is_none_or(|all| {
                let ends = all.low.zip(all.high);
                ends.is_some_and(|(low, high)| (low..=high).all(|value| side.contains(&value)))
            })
        });
        // Many dependences have the same pairs.
        let mut known = FxHashMap::default();
        let pairs = relations.iter().map(|Relation { parts, .. }| {
            let among = |part| Vec::from_iter(self.pairs_among(&points, &fixed(part, &values)));
            let all = || BTreeSet::from_iter(parts.iter().flat_map(among));
            known.entry(parts).or_insert_with(all).iter().copied().collect()
        });
        let offset = |shared: &SampledLoop| with(&shared.offset, &values).as_constant();
        Sample {
            parameters: self.named(&values),
            offsets: self.loops[..self.shared].iter().map(offset).collect(),
            pairs: pairs.collect(),
            depends_on_data: relations.iter().map(|relation| relation.doubt.is_some()).collect(),
            points,
            is_whole,
        }
    }

    /// One for each dependence.
    pub(super) fn relations(&self) -> Vec<Relation> {
        let (mut known, mut cuts) = (FxHashMap::default(), 0);
        let mut relation = |SampledDependence { pairs, alternatives, doubt }: &_| {
            let Parts { polyhedra, skips_pieces } = alternatives.parts(pairs, &mut cuts);
            let doubt = doubt.or(skips_pieces.then_some(TOO_MANY_PIECES));
            Relation { parts: polyhedra, doubt }
        };
        let cached = |found| known.entry(found).or_insert_with(|| relation(found)).clone();
        self.dependences.iter().map(cached).collect()
    }

    /// The values of the parameters, and those of the shared loops.
    pub(super) fn window(
        &self,
        relations: &[Relation],
        matrix: &[Vec<i64>],
    ) -> (Valuation, Window) {
        let distances = Vec::from_iter(self.shared_loops().map(distance_in));
        let image = |row: &Vec<i64>| {
            distances.iter().zip(row).map(|(form, &by)| form.clone() * by).sum::<Affine>()
        };
        let reversed = Vec::from_iter(matrix.iter().map(|row| -image(row)));
        let mut seen = FxHashSet::default();
        let distinct = Vec::from_iter(relations.iter().filter(|it| seen.insert(&it.parts)));
        let mut wanted = Vec::new();
        for vector in [&reversed, &distances] {
            let part = |it: &&Relation| it.parts.iter().find_map(|it| where_positive(it, vector));
            wanted.extend(distinct.iter().filter_map(part));
        }
        let values = self.parameter_values(&wanted);
        let mut window = self.corner(&self.domains_with(&values));
        for pairs in &wanted {
            self.widen(&mut window, &fixed(pairs, &values));
        }
        (values, window)
    }

    pub(super) fn named(&self, values: &Valuation) -> Vec<(String, i64)> {
        let named = |((_, name), &(_, value)): (&(_, String), _)| (name.clone(), value);
        self.parameters.iter().zip(values).map(named).collect()
    }

    fn shared_loops(&self) -> impl Iterator<Item = LoopId> {
        self.loops[..self.shared].iter().map(|shared| shared.id)
    }

    fn domains_with(&self, values: &Valuation) -> Vec<Polyhedron> {
        self.domains.iter().map(|domain| fixed(domain, values)).collect()
    }

    /// How many iterations of the loop at `depth` make a picture that is neither bare nor crowded.
    fn side(&self, depth: usize) -> i64 {
        match (self.shared, self.shared.saturating_sub(depth)) {
            (_, 0) => INNER_SIDE,
            (1, _) => 8,
            (2, _) => 5,
            (3, _) => 3,
            (_, ..=4) => 2,
            _ => 1,
        }
    }

    /// Each wish is granted unless it conflicts with one before it.
    fn parameter_values(&self, wanted: &[Polyhedron]) -> Valuation {
        let roomy = self.domains.iter().flat_map(|domain| {
            self.loops.iter().enumerate().map(move |(depth, &SampledLoop { id, .. })| {
                let mut two = domain.and(distance_in(id) - (self.side(depth) - 1));
                two.extend(domain.constraints().map(|form| form.later()));
                two
            })
        });
        let wishes = [&self.assumptions].into_iter().chain(wanted).chain(&self.domains).cloned();
        let (mut granted, mut example) = (Polyhedron::default(), None);
        for wish in wishes.chain(roomy) {
            let mut trial = wish.projected(Symbol::is_parameter);
            trial.extend(granted.constraints());
            if let Search::Found(point) = trial.search() {
                (granted, example) = (trial, Some(point));
            }
        }
        let least = example.map(|point| granted.simplest_point(point));
        let value =
            |symbol: Symbol| least.as_ref().map_or(0, |point| point.value_of(&symbol.into()));
        self.parameters.iter().map(|&(symbol, _)| (symbol, value(symbol))).collect()
    }

    /// The first iterations of each loop, or all of them where that is only a few more.
    fn corner(&self, domains: &[Polyhedron]) -> Window {
        let mut domains = domains.to_vec();
        let side = |(depth, id): (usize, LoopId)| {
            let Some(all) = range(&domains, id) else { return BTreeSet::new() };
            let (first, side) = (all.low.unwrap_or(0), self.side(depth));
            let last = all
                .high
                .filter(|&last| last - first < side * 3 / 2 + 1)
                .unwrap_or(first + side - 1);
            domains.iter_mut().for_each(|domain| domain.require(-Affine::from(id) + last));
            (first..=last).collect()
        };
        self.shared_loops().enumerate().map(side).collect()
    }

    /// Adds one of `pairs` to the window, unless it has one or would grow too large.
    fn widen(&self, window: &mut Window, pairs: &Polyhedron) {
        if self.pairs_among(&product(window), pairs).next().is_some() {
            return;
        }
        let corner = Vec::from_iter(window.iter().map(|side| side.first().copied().unwrap_or(0)));
        let origin = [Symbol::Iteration, Symbol::Later].map(|end| self.at(end, &corner)).concat();
        let shift =
            |symbol| origin.iter().find(|at| at.0 == symbol).map(|at| Affine::from(symbol) + at.1);
        let from_corner = Polyhedron::new(pairs.constraints().map(|form| form.substituted(shift)));
        let Search::Found(point) = from_corner.search() else { return };
        let nearest = from_corner.simplest_point(point);
        // With its neighbours if there is room, so that a pattern shows.
        for neighbours in [2, 0] {
            let mut wider = window.clone();
            for (at, &(symbol, first)) in origin.iter().enumerate() {
                let (side, value) =
                    (&mut wider[at % corner.len()], first + nearest.value_of(&symbol.into()));
                if let Some(&below) =
                    side.range(..=value).next_back().filter(|&&below| value - below <= 3)
                {
                    side.extend(below..value);
                }
                side.extend(value..=value + if side.contains(&value) { 0 } else { neighbours });
            }
            let sides = || wider.iter().map(BTreeSet::len);
            if sides().all(|side| side <= LONGEST_SIDE) && sides().product::<usize>() <= MOST_POINTS
            {
                return *window = wider;
            }
        }
    }

    /// Those of `pairs` that join two of `points`, as positions. Few candidates need a search: most
    /// lie outside the shadow, or are served by the values that the other symbols had with each end.
    fn pairs_among(
        &self,
        points: &[Vec<i64>],
        pairs: &Polyhedron,
    ) -> impl Iterator<Item = [usize; 2]> {
        let [sources, targets] = [Symbol::Iteration, Symbol::Later]
            .map(|end| Vec::from_iter(points.iter().map(|point| self.at(end, point))));
        let is_end =
            |symbol| self.shared_loops().any(|id| [id.into(), Symbol::Later(id)].contains(&symbol));
        let shadow = pairs.clone().projected(is_end);
        let [shadow, constraints] = [&shadow, pairs].map(|it| Vec::from_iter(it.constraints()));
        // For each point as a source and as a target, the last solution that it was part of.
        let mut solutions = [(); 2].map(|()| vec![Point::default(); points.len()]);
        let all =
            (0..points.len()).flat_map(|from| (from + 1..points.len()).map(move |to| [from, to]));
        all.filter(move |&[from, to]| {
            let ends = || sources[from].iter().chain(&targets[to]);
            let is_met = |form: &Affine, [earlier, later]: [&Point; 2]| {
                let term = |&(symbol, factor): &(Symbol, i64)| {
                    let solution = if symbol.later() == symbol { later } else { earlier };
                    let end = ends().find(|at| at.0 == symbol);
                    factor * end.map_or_else(|| solution.value_of(&symbol.into()), |at| at.1)
                };
                form.terms().iter().map(term).sum::<i64>() + form.constant >= 0
            };
            let [source, target] = [&solutions[0][from], &solutions[1][to]];
            let serve = |guess| constraints.iter().all(|form| is_met(form, guess));
            if !shadow.iter().all(|form| is_met(form, [source, target])) {
                return false;
            } else if serve([source, target]) || serve([source, source]) {
                return true;
            }
            let rest = fixed(&fixed(pairs, &sources[from]), &targets[to]);
            let Search::Found(found) = rest.search() else { return false };
            (solutions[0][from], solutions[1][to]) = (found.clone(), found);
            true
        })
    }

    fn at(&self, end: fn(LoopId) -> Symbol, point: &[i64]) -> Valuation {
        self.shared_loops().map(end).zip(point.iter().copied()).collect()
    }
}

/// A part of `pairs` in which `vector` is lexicographically positive.
fn where_positive(pairs: &Polyhedron, vector: &[Affine]) -> Option<Polyhedron> {
    let mut rest = pairs.clone();
    vector.iter().find_map(|entry| {
        let part = rest.and(entry.clone() - 1);
        rest.equate(entry.clone());
        matches!(part.search(), Search::Found(_)).then_some(part)
    })
}

fn range(domains: &[Polyhedron], id: LoopId) -> Option<Interval> {
    domains.iter().filter_map(|domain| domain.range(&id.into())).reduce(Interval::hull)
}

fn with(form: &Affine, values: &[(Symbol, i64)]) -> Affine {
    form.substituted(|symbol| values.iter().find(|at| at.0 == symbol).map(|at| at.1.into()))
}

fn fixed(polyhedron: &Polyhedron, values: &[(Symbol, i64)]) -> Polyhedron {
    Polyhedron::new(polyhedron.constraints().map(|form| with(&form, values)))
}

/// Whether the other symbols have integer values that go with these.
fn holds(polyhedron: &Polyhedron, values: &[(Symbol, i64)]) -> bool {
    let rest = fixed(polyhedron, values);
    !rest.is_plainly_empty() && matches!(rest.search(), Search::Found(_))
}

/// The points of a window, in lexicographic order.
fn product(window: &Window) -> Vec<Vec<i64>> {
    window.iter().fold(vec![Vec::new()], |prefixes, side| {
        let longer =
            |prefix: Vec<i64>| side.iter().map(move |&value| [&prefix[..], &[value]].concat());
        prefixes.into_iter().flat_map(longer).collect()
    })
}
