//! The one test of legality, for the user's schedules and the optimizer's.
//!
//! Follow a dependence down the loops around both of its statements. At each, its *distance* is
//! the later instance's row less the earlier one's; for a unimodular T that is an entry of T·v. A
//! negative distance would run the later instance first. A positive one settles the order, so only
//! the pairs at distance zero stay open for the next loop. What is open at the end is ordered by the
//! statements' places. That is the rule that T·v be lexicographically non-negative.
//!
//! A loop that takes several values at a time (a tile, a vector) settles nothing within them.

use std::cmp::Ordering;

use super::{Level, Manner, Rows, Schedule};
use crate::loops::math::{Affine, Interval, Search, Symbol, System};
use crate::loops::model::{
    Combiner, Dependence, DependenceKind, Nest, Place, Reduction, difference,
};

/// The pairs of a dependence that some outer loops have not put in order.
#[derive(Clone)]
pub(crate) struct Open<'a> {
    pub(crate) dependence: &'a Dependence,
    /// The dependence's vector, where the narrowings are known to have made an entry zero.
    vector: Vec<Interval>,
    /// Forms in both instances, each with the values that it is confined to.
    narrowings: Vec<(Affine, Interval)>,
}

/// A dependence that a schedule may reverse.
#[derive(Clone, Debug)]
pub(crate) struct Violation {
    pub(crate) dependence: usize,
    /// Two instances that are reversed, if some were found: their vector, and their distance in
    /// each loop that the schedule has around both.
    pub(crate) witness: Option<(Vec<i64>, Vec<i64>)>,
    /// The source loop, and the manner, in which it goes wrong. None if the statements' order is.
    pub(crate) level: Option<(usize, Manner)>,
}

impl<'a> Open<'a> {
    fn new(dependence: &'a Dependence) -> Self {
        Self { dependence, vector: dependence.vector.clone(), narrowings: Vec::new() }
    }

    /// The later instance's row less the earlier one's.
    fn gap(&self, rows: &Rows) -> Affine {
        rows[&self.dependence.to.statement].later() - rows[&self.dependence.from.statement].clone()
    }

    /// The open pairs, in `Symbol::Iteration` and `Symbol::Later`.
    pub(crate) fn pairs(&self) -> System {
        let mut system = self.dependence.pairs.clone();
        for (form, range) in &self.narrowings {
            match (range.distance(), range.low.zip(range.high)) {
                (Some(exact), _) => system.equate(form.clone() - exact),
                (None, Some((low, high))) => [form.clone() - low, -form.clone() + high]
                    .into_iter()
                    .for_each(|it| system.require(it)),
                (None, None) => {}
            }
        }
        system
    }

    /// An interval that holds the distance of every open pair, or none if no pair is open.
    pub(crate) fn distance(&self, rows: &Rows) -> Option<Interval> {
        let gap = self.gap(rows);
        let quick = self
            .distance_by_vector(&gap)
            .filter(|range| range.is_at_least(0) || range.distance().is_some());
        quick.or_else(|| self.pairs().range(&gap))
    }

    /// A row of T times the vector, where both statements have that row.
    fn distance_by_vector(&self, gap: &Affine) -> Option<Interval> {
        let (mut rest, mut range) = (gap.clone(), Interval::ZERO);
        for (&index, &entry) in self.dependence.loops.iter().zip(&self.vector) {
            let factor = gap.coefficient(Symbol::Later(index));
            if factor != 0 {
                rest = rest - difference(index) * factor;
                range = range + entry * factor;
            }
        }
        Some(range + Interval::exactly(rest.as_constant()?))
    }

    /// The pairs that may fall into one iteration of `level`.
    fn within(mut self, level: &Level, distance: Interval) -> Option<Self> {
        let reach = level.manner.width() - 1;
        if level.manner == Manner::Threads || distance == Interval::ZERO {
            return Some(self);
        }
        if distance.is_at_least(reach + 1) || distance.is_at_most(-reach - 1) {
            return None;
        }
        let gap = self.gap(&level.rows);
        let entry = self.dependence.loops.iter().position(|&index| gap == difference(index));
        if let Some(entry) = entry.filter(|_| reach == 0) {
            self.vector[entry] = Interval::ZERO;
        }
        self.narrowings.push((gap, Interval::between(-reach, reach)));
        Some(self)
    }
}

/// Answers questions about the schedules of one nest.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub(crate) nest: &'a Nest,
    pub(crate) dependences: &'a [Dependence],
    /// Whether the updates of a reduction may change places.
    pub(crate) reorders: bool,
    /// Whether to search for integer points, which settles more cases and finds a witness.
    pub(crate) is_thorough: bool,
}

impl<'a> Judge<'a> {
    /// The dependences among the statements of the loop at `path` that the loops around it leave open.
    pub(crate) fn open_at(self, schedule: &Schedule, path: &[usize]) -> Vec<Open<'a>> {
        let levels = schedule.along(path);
        let (own, around) = levels.split_last().expect("the path is not empty");
        let is_inside = |it: &&Dependence| {
            [it.from.statement, it.to.statement].iter().all(|end| own.rows.contains_key(end))
        };
        let narrow = |open: Open<'a>, level: &&Level| {
            let distance = open.distance(&level.rows)?;
            open.within(level, distance)
        };
        let inside = self.dependences.iter().filter(is_inside);
        inside
            .filter_map(|dependence| around.iter().try_fold(Open::new(dependence), narrow))
            .collect()
    }

    pub(crate) fn may_reorder(self, dependence: &Dependence) -> bool {
        self.reorders && dependence.is_reorderable()
    }

    /// Whether a loop with these rows would carry none of `open`, reductions aside.
    pub(crate) fn is_parallel(self, open: &[Open], rows: &Rows) -> bool {
        let is_free =
            |open: &Open| open.distance(rows).is_none_or(|distance| distance == Interval::ZERO);
        open.iter().all(|open| self.may_reorder(open.dependence) || is_free(open))
    }

    /// The places that the loop only ever updates as one reduction, and that stay the same in it.
    pub(crate) fn accumulators(self, level: &Level, allows_cells: bool) -> Vec<(Place, Combiner)> {
        let nest = self.nest;
        let mut found: Vec<(Place, Combiner)> = Vec::new();
        for index in level.statements().filter(|_| self.reorders) {
            let (statement, place) = (&nest.statements[index], &nest.statements[index].target);
            let Some(reduction) = Reduction::of(nest, statement).filter(|it| it.is_reorderable)
            else {
                continue;
            };
            let is_one_place = match place {
                Place::Variable(variable) => {
                    let private_to = &nest.variables[*variable].private_to;
                    nest.users_of(*variable).iter().any(|user| !level.rows.contains_key(user))
                        || private_to.is_empty()
                }
                Place::Cell(_) => {
                    allows_cells
                        && level.is_innermost()
                        && level.direction(index).is_some_and(|it| !nest.varies_with(place, it))
                }
            };
            let only_updates =
                level.statements().map(|other| &nest.statements[other]).all(|other| {
                    let mut touched = nest
                        .places(other)
                        .into_iter()
                        .filter(|it| it.shares_storage(place))
                        .peekable();
                    let is_at_hand = other.after_checks.is_empty() || place.cell().is_none();
                    let is_update = other.target == *place
                        && Reduction::of(nest, other) == Some(reduction)
                        && is_at_hand;
                    touched.peek().is_none() || is_update && touched.all(|it| it == place)
                });
            // `x = x && c` makes 1 of 5, so its partial results must each have had an update.
            let always_updates = statement.loops.len() == 1 && level.rows.len() == 1
                || level.is_innermost() && allows_cells;
            let is_combinable =
                always_updates || !matches!(reduction.combiner, Combiner::Logical(_));
            if is_one_place
                && only_updates
                && is_combinable
                && found.iter().all(|known| known.0 != *place)
            {
                found.push((place.clone(), reduction.combiner));
            }
        }
        found
    }

    /// The dependences that `schedule` may reverse. Those that it treats just as `known` does, which
    /// is legal, are not looked at again.
    pub(crate) fn violations<'b>(
        self,
        schedule: &'b Schedule,
        known: &'b Schedule,
    ) -> impl Iterator<Item = Violation> + use<'a, 'b> {
        let [placements, known] = [schedule, known].map(Schedule::placements);
        // A flow dependence is the one to name, since no renaming could remove it.
        let mut indices: Vec<_> = (0..self.dependences.len()).collect();
        indices.sort_by_key(|&index| self.dependences[index].kind());
        indices.into_iter().filter_map(move |index| {
            let ends = [&self.dependences[index].from, &self.dependences[index].to]
                .map(|end| end.statement);
            let (levels, order) = meeting(&placements, ends)?;
            let is_alike = |(own, old): (&&Level, &Level)| {
                let same_rows = ends.iter().all(|end| own.rows[end] == old.rows[end]);
                same_rows && own.manner == old.manner && own.accumulators == old.accumulators
            };
            let is_known = meeting(&known, ends).is_some_and(|(old, old_order)| {
                old_order == order
                    && old.len() == levels.len()
                    && levels.iter().zip(old).all(is_alike)
            });
            if is_known { None } else { self.violation(index, &levels, order) }
        })
    }

    fn violation(self, index: usize, levels: &[&Level], order: Ordering) -> Option<Violation> {
        let dependence = &self.dependences[index];
        let may_reorder = self.may_reorder(dependence);
        let mut open = Open::new(dependence);
        let mut vector_level = None;
        let mut is_in_wavefront = false;
        for &level in levels {
            let distance = open.distance(&level.rows)?;
            let is_accumulated =
                may_reorder && level.accumulators.iter().any(|it| it.0 == dependence.from.place);
            let is_diagonal = std::mem::replace(
                &mut is_in_wavefront,
                matches!(level.manner, Manner::Wavefront(_)),
            ) || is_in_wavefront;
            let (bars_backward, bars_forward) = match level.manner {
                _ if is_accumulated => (false, false),
                Manner::Threads => (true, true),
                Manner::Vector(_) => (true, may_reorder),
                _ => (is_diagonal || !may_reorder, false),
            };
            let gap = open.gap(&level.rows);
            let backward = (bars_backward && !distance.is_at_least(0)).then(|| gap.opposite());
            let forward = (bars_forward && !distance.is_at_most(0)).then(|| gap.clone() - 1);
            for wrong in backward.into_iter().chain(forward) {
                if let Some(violation) =
                    self.confirm(index, &open.pairs().and(wrong), levels, Some(level))
                {
                    return Some(violation);
                }
            }
            if matches!(level.manner, Manner::Vector(_)) && !distance.is_at_most(0) {
                vector_level = Some((level, gap));
            }
            open = open.within(level, distance)?;
        }
        match (order, vector_level) {
            _ if may_reorder => None,
            (Ordering::Greater, _) => self.confirm(index, &open.pairs(), levels, None),
            // All the lanes of a statement read before any of them writes.
            (Ordering::Equal, Some((level, gap))) if dependence.kind() != DependenceKind::Anti => {
                self.confirm(index, &open.pairs().and(gap - 1), levels, Some(level))
            }
            _ => None,
        }
    }

    /// The violation that `reversed` is, unless it is proved to have no pairs.
    fn confirm(
        self,
        index: usize,
        reversed: &System,
        levels: &[&Level],
        level: Option<&Level>,
    ) -> Option<Violation> {
        let dependence = &self.dependences[index];
        let witness = match self.is_thorough.then(|| reversed.search()) {
            Some(Search::Empty) => return None,
            Some(Search::Found(point)) => {
                let value = |symbol| {
                    Some(point.iter().find(|it| it.0 == symbol).map_or(0, |it| it.1).into())
                };
                let at_point = |form: Affine| form.substituted(value).constant;
                let rows = levels.iter().filter(|level| level.manner.visits_points());
                let distances = rows.map(|level| at_point(Open::new(dependence).gap(&level.rows)));
                Some((
                    dependence.loops.iter().map(|&it| at_point(difference(it))).collect(),
                    distances.collect(),
                ))
            }
            _ if reversed.is_empty() => return None,
            _ => None,
        };
        Some(Violation {
            dependence: index,
            witness,
            level: level.map(|level| (level.origin, level.manner)),
        })
    }
}

/// The loops around both of two statements, and which of them comes first in the innermost.
fn meeting<'a>(
    placements: &[(usize, Vec<&'a Level>)],
    statements: [usize; 2],
) -> Option<(Vec<&'a Level>, Ordering)> {
    let [from, to] = statements
        .map(|statement| placements.iter().position(|placement| placement.0 == statement));
    let shared = placements[from?]
        .1
        .iter()
        .zip(&placements[to?].1)
        .take_while(|(own, its)| std::ptr::eq(**own, **its));
    Some((shared.map(|pair| *pair.0).collect(), from.cmp(&to)))
}
