//! Dependences through subscripts and conditions that are affine in pieces.
//!
//! ```c
//! for (int i = 1; i < n; i++) if (i % 2 == 0) a[i] = a[i - 1];
//! ```
//!
//! The domains and the affine subscripts allow a dependence, with i = i′ - 1. The condition adds
//! i = 2q and i′ = 2q′, and then there is no solution in integers. Where an access has several cases,
//! each is tried with each of the other's.

use rustc_hash::FxHashMap;

use crate::loops::dependence::{Dependence, StaticAccess};
use crate::loops::math::{Affine, DependenceVector, LoopId, Polyhedron};
use crate::loops::model::{Nest, Piecewise, Subscript};

/// With more parts than this, a dependence learns nothing further.
const MOST_PARTS: usize = 200;

/// The answers so far for some pairs in some loops. Many statements have the same domain and subscripts.
pub(crate) type ExactVectors = FxHashMap<(Polyhedron, Vec<LoopId>), Option<DependenceVector>>;

impl Dependence {
    /// The [exact](Self::exact) parts of the dependence, one for each vector.
    pub(crate) fn refined(&self, nest: &Nest, answers: &mut ExactVectors) -> Vec<Self> {
        let ends = [&self.from, &self.to];
        if self.carrier().is_none() && are_in_opposite_arms(nest, ends) {
            return Vec::new();
        }
        let parts = parts(nest, ends, &self.pairs);
        let mut found: Vec<Self> = Vec::new();
        for pairs in parts {
            let mut part = Self { pairs, ..self.clone() };
            let answer = answers.entry((part.pairs.clone(), part.loops.clone()));
            let Some(vector) = answer.or_insert_with(|| Some(part.exact()?.vector)) else {
                continue;
            };
            part.vector = vector.clone();
            match found.iter_mut().find(|known| known.vector.is_like(&part.vector)) {
                Some(known) => known.absorb(&part, &self.pairs),
                None => found.push(part),
            }
        }
        found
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

/// The parts of `pairs` that each take one of every list of [`alternatives`].
pub(crate) fn parts(nest: &Nest, ends: [&StaticAccess; 2], pairs: &Polyhedron) -> Vec<Polyhedron> {
    let mut parts = vec![pairs.clone()];
    for mut alternatives in alternatives(nest, ends, pairs) {
        alternatives.retain(|case| !both(pairs, case).is_empty());
        if parts.len() * alternatives.len() <= MOST_PARTS {
            let with_each = |part| alternatives.iter().map(move |case| both(part, case));
            parts = parts.iter().flat_map(with_each).filter(|part| !part.is_empty()).collect();
        }
    }
    parts
}

/// Lists of polyhedra. Those of `pairs` in which `from` and `to` meet lie in some polyhedron of each.
pub(crate) fn alternatives(
    nest: &Nest,
    [from, to]: [&StaticAccess; 2],
    pairs: &Polyhedron,
) -> Vec<Vec<Polyhedron>> {
    let mut lists = Vec::new();
    for (first, second) in from.place.subscripts().iter().zip(to.place.subscripts()) {
        if first.affine().and(second.affine()).is_none()
            && let Some((firsts, seconds)) = pieces(nest, first).zip(pieces(nest, second))
        {
            lists.push(meetings(&firsts, &seconds));
        }
    }
    let cases = |end: &StaticAccess| {
        nest.statements[end.statement].cases.as_ref().filter(|_| end.is_conditional(nest))
    };
    lists.extend(cases(from).cloned());
    lists.extend(cases(to).map(|cases| cases.iter().map(of_later_instance).collect()));
    let is_concerned = |form: Affine| {
        form.symbols().any(|symbol| pairs.constraints().any(|bound| bound.mentions(symbol)))
    };
    let parameters = &nest.pieces.parameters;
    if parameters.iter().any(|case| !lists.is_empty() || case.constraints().any(is_concerned)) {
        lists.push(parameters.clone());
    }
    lists
}

fn pieces(nest: &Nest, subscript: &Subscript) -> Option<Piecewise> {
    match subscript {
        Subscript::Affine(form) => Some(vec![(Polyhedron::default(), form.clone())]),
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
