//! Dependences through subscripts and conditions that are affine in pieces.
//!
//! ```c
//! for (int i = 1; i < n; i++) if (i % 2 == 0) a[i] = a[i - 1];
//! ```
//!
//! The domains and the affine subscripts allow a dependence, with i = i′ - 1. The condition adds
//! i = 2q and i′ = 2q′, and then there is no solution in integers. Where an access has several cases,
//! each is tried with each of the other's.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::loops::dependence::{Dependence, Precision, StaticAccess};
use crate::loops::math::{Affine, LoopId, Polyhedron, Search, Symbol};
use crate::loops::model::{Nest, Piecewise, Subscript};

/// With more parts than this, a dependence learns nothing further.
const MOST_PARTS: usize = 200;

/// Once a nest's dependences have been cut this often, only those with `FEW_PARTS` are cut further.
const MOST_CUTS: usize = 10 * MOST_PARTS;
const FEW_PARTS: usize = 4;

/// Trying this many polyhedra of one list counts as a cut, even if none of them becomes a part.
const TRIES_PER_CUT: usize = 10;

/// Two subscripts with more pairs of pieces are not tried. Too many of those would be parts.
const MOST_MEETINGS: usize = 5 * MOST_PARTS;

pub(crate) const TOO_MANY_PIECES: &str = "there are too many pieces to try";

/// Lists of polyhedra. The pairs in which two accesses meet lie in some polyhedron of each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Alternatives {
    pub(crate) lists: Vec<CaseList>,
    /// Whether a list was too long to make.
    skips_pieces: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CaseList {
    Given(Vec<Polyhedron>),
    /// The [`meetings`] of two subscripts. They can be many, so they are made only to be used.
    Meetings([Arc<Piecewise>; 2]),
}

impl CaseList {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Given(cases) => cases.len(),
            Self::Meetings([firsts, seconds]) => firsts.len() * seconds.len(),
        }
    }

    pub(crate) fn cases(&self) -> Vec<Polyhedron> {
        match self {
            Self::Given(cases) => cases.clone(),
            Self::Meetings([firsts, seconds]) => meetings(firsts, seconds),
        }
    }

    /// The symbols that the list is made from, with repetitions. The later subscript's are not primed.
    pub(crate) fn symbols(&self) -> Vec<Symbol> {
        let forms: Vec<Affine> = match self {
            Self::Given(cases) => cases.iter().flat_map(Polyhedron::constraints).collect(),
            Self::Meetings(subscripts) => (subscripts.iter().flat_map(|pieces| pieces.iter()))
                .flat_map(|(part, form)| part.constraints().chain([form.clone()]))
                .collect(),
        };
        forms.iter().flat_map(Affine::symbols).collect()
    }
}

/// Polyhedra that hold all the pairs in which two accesses meet.
pub(crate) struct Parts {
    pub(crate) polyhedra: Vec<Polyhedron>,
    /// Whether some pieces were too many to try. If so, the parts may hold other pairs too.
    pub(crate) skips_pieces: bool,
}

/// All that the parts of a dependence follow from: its pairs, their alternatives, and its loops.
type Question = (Polyhedron, Alternatives, Vec<LoopId>);

/// The work that has been done for one nest.
#[derive(Default)]
pub(crate) struct Refinement {
    /// The parts found so far. Many statements have the same domain and subscripts.
    answers: FxHashMap<Question, Vec<Dependence>>,
    cuts: usize,
}

impl Dependence {
    /// The [exact](Self::exact) parts of the dependence, one for each vector.
    pub(crate) fn refined(
        &self,
        nest: &Nest,
        Refinement { answers, cuts }: &mut Refinement,
    ) -> Vec<Self> {
        let ends = [&self.from, &self.to];
        if self.carrier().is_none() && are_in_opposite_arms(nest, ends) {
            return Vec::new();
        }
        let alternatives = Alternatives::new(nest, ends, &self.pairs);
        let answer = answers.entry((self.pairs.clone(), alternatives, self.loops.clone()));
        let found = answer.or_insert_with_key(|(_, alternatives, _)| {
            self.exact_parts(alternatives.parts(&self.pairs, cuts))
        });
        let as_own = |part: &Self| Self {
            from: self.from.clone(),
            to: self.to.clone(),
            reduction: self.reduction,
            ..part.clone()
        };
        found.iter().map(as_own).collect()
    }

    fn exact_parts(&self, Parts { polyhedra, skips_pieces }: Parts) -> Vec<Self> {
        let mut found: Vec<Self> = Vec::new();
        for pairs in polyhedra {
            let rough = Self { pairs, precision: Precision::Rough, ..self.clone() };
            let Some(mut part) = rough.exact() else { continue };
            if skips_pieces {
                part.precision = Precision::SkipsPieces;
            }
            match found.iter_mut().find(|known| known.vector.is_like(&part.vector)) {
                Some(known) => known.absorb(&part, &self.pairs),
                None => found.push(part),
            }
        }
        found
    }

    /// Why the dependence is only assumed, unless it is proved to exist.
    pub(crate) fn doubt(&self, nest: &Nest) -> Option<&'static str> {
        let ends = [&self.from, &self.to];
        let is_opaque = |subscript: &Subscript| {
            subscript.computed().is_some_and(|index| nest.pieces.of(index).is_none())
        };
        let has_unknown_condition = |end: &&StaticAccess| {
            let statement = &nest.statements[end.statement];
            end.is_conditional(nest) && !(statement.cases.is_some() && statement.are_cases_exact)
        };
        let mut symbols = self.pairs.constraints().flat_map(|form| Vec::from_iter(form.symbols()));
        match (self.precision == Precision::Rough).then(|| self.pairs.search()) {
            Some(Search::Empty) => {
                Some("only the exact test, which the optimizer skips, rules it out")
            }
            Some(Search::Unknown) => Some("the exact test gives up on it"),
            _ if ends.iter().flat_map(|end| end.place.subscripts()).any(is_opaque) => {
                Some("a subscript is not affine")
            }
            _ if self.precision == Precision::SkipsPieces => Some(TOO_MANY_PIECES),
            _ if ends.iter().any(has_unknown_condition) => Some("a condition is not affine"),
            _ if symbols.any(|symbol| nest.pieces.untied.contains(&symbol)) => {
                Some("a quotient or a choice in it is taken for any number")
            }
            _ => None,
        }
    }

    /// Widens the dependence to hold the pairs of `other` too. Both are parts of `whole`.
    fn absorb(&mut self, other: &Self, whole: &Polyhedron) {
        let kept_by = |own: &Self, other: &Self| {
            Vec::from_iter(own.pairs.constraints().filter(|form| other.pairs.implies(form)))
        };
        let common = [kept_by(self, other), kept_by(other, self)].concat();
        self.pairs = both(whole, &Polyhedron::new(common));
        let entries = self.vector.entries.iter().zip(&other.vector.entries);
        self.vector = entries.map(|(&own, &other)| own.hull(other)).collect();
    }
}

/// Whether no iteration makes both accesses.
pub(crate) fn are_in_opposite_arms(nest: &Nest, ends: [&StaticAccess; 2]) -> bool {
    let [first, second] = ends.map(|end| &nest.statements[end.statement]);
    first.excludes(second) && ends.iter().all(|end| end.is_conditional(nest))
}

impl Alternatives {
    /// The ways in which `from` and `to` can meet, among `pairs`.
    pub(crate) fn new(nest: &Nest, [from, to]: [&StaticAccess; 2], pairs: &Polyhedron) -> Self {
        let Self { mut lists, mut skips_pieces } = Self::default();
        for (first, second) in from.place.subscripts().iter().zip(to.place.subscripts()) {
            if first.affine().and(second.affine()).is_none()
                && let Some((firsts, seconds)) = pieces(nest, first).zip(pieces(nest, second))
            {
                match firsts.len() * seconds.len() {
                    ..=MOST_MEETINGS => lists.push(CaseList::Meetings([firsts, seconds])),
                    _ => skips_pieces = true,
                }
            }
        }
        let cases = |end: &StaticAccess| {
            nest.statements[end.statement].cases.as_ref().filter(|_| end.is_conditional(nest))
        };
        let later = cases(to).map(|cases| cases.iter().map(of_later_instance).collect());
        lists.extend(cases(from).cloned().into_iter().chain(later).map(CaseList::Given));
        let is_concerned = |form: Affine| {
            form.symbols().any(|symbol| pairs.constraints().any(|bound| bound.mentions(symbol)))
        };
        let parameters = &nest.pieces.parameters;
        if parameters.iter().any(|case| !lists.is_empty() || case.constraints().any(is_concerned)) {
            lists.push(CaseList::Given(parameters.clone()));
        }
        Self { lists, skips_pieces }
    }

    /// The parts of `pairs` that each take one polyhedron of every list. Each but the first counts
    /// among the nest's `cuts`, and so does the trying of a long list.
    pub(crate) fn parts(&self, pairs: &Polyhedron, cuts: &mut usize) -> Parts {
        let (mut parts, mut skips_pieces) = (vec![pairs.clone()], self.skips_pieces);
        let ways = self.lists.iter().map(CaseList::len).fold(1, usize::saturating_mul);
        if *cuts >= MOST_CUTS && ways > FEW_PARTS {
            return Parts { polyhedra: parts, skips_pieces: true };
        }
        for list in &self.lists {
            *cuts += list.len() / TRIES_PER_CUT;
            let mut cases = list.cases();
            cases.retain(|case| !both(pairs, case).is_empty());
            if parts.len() * cases.len() > MOST_PARTS {
                skips_pieces = true;
                continue;
            }
            let with_each = |part| cases.iter().map(move |case| both(part, case));
            parts = parts.iter().flat_map(with_each).filter(|part| !part.is_empty()).collect();
        }
        *cuts += parts.len().saturating_sub(1);
        Parts { polyhedra: parts, skips_pieces }
    }
}

fn pieces(nest: &Nest, subscript: &Subscript) -> Option<Arc<Piecewise>> {
    match subscript {
        Subscript::Affine(form) => Some(vec![(Polyhedron::default(), form.clone())].into()),
        Subscript::Computed(index) => nest.pieces.of(*index).cloned(),
    }
}

/// For each piece of the earlier subscript and each of the later, the pairs in which they are equal.
fn meetings(firsts: &Piecewise, seconds: &Piecewise) -> Vec<Polyhedron> {
    let mut meetings = Vec::new();
    for (first, earlier) in firsts {
        for (second, later) in seconds {
            let mut meeting = both(first, &of_later_instance(second));
            meeting.equate(later.later() - earlier.clone());
            meetings.push(meeting);
        }
    }
    meetings
}

fn of_later_instance(case: &Polyhedron) -> Polyhedron {
    Polyhedron::new(case.constraints().map(|form: Affine| form.later()))
}

fn both(first: &Polyhedron, second: &Polyhedron) -> Polyhedron {
    let mut both = first.clone();
    second.equations().iter().for_each(|form| both.equate(form.clone()));
    both.extend(second.constraints());
    both
}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;

    use super::*;

    #[test]
    fn a_long_list_spends_the_budget_even_if_it_leaves_one_part() {
        let counter = Affine::from(LoopId::new(0));
        let at = |value: i64| Polyhedron::new([counter.clone() - value, -counter.clone() + value]);
        let is_ever_skipped = |cases| {
            let lists = vec![CaseList::Given((0..cases).map(at).collect())];
            let (alternatives, mut cuts) = (Alternatives { lists, skips_pieces: false }, 0);
            (0..100).any(|_| alternatives.parts(&at(0), &mut cuts).skips_pieces)
        };
        assert!(is_ever_skipped(500) && !is_ever_skipped(50));
    }
}
