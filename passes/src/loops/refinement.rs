//! Dependences through subscripts and conditions that are affine in pieces.
//!
//! ```c
//! for (int i = 1; i < n; i++) if (i % 2 == 0) a[i] = a[i - 1];
//! ```
//!
//! The domains and the affine subscripts allow a dependence, with i = i′ - 1. The condition adds
//! i = 2q and i′ = 2q′, and then there is no solution in integers. Where an access has several cases,
//! each is tried with each of the other's.

use crate::loops::dependence::{Dependence, StaticAccess};
use crate::loops::math::{Affine, Polyhedron};
use crate::loops::model::{Nest, Piecewise, Subscript};

/// With more parts than this, a dependence learns nothing further.
const MOST_PARTS: usize = 200;

impl Dependence {
    /// The [exact](Self::exact) parts of the dependence, one for each vector.
    pub(crate) fn refined(&self, nest: &Nest) -> Vec<Self> {
        let mut parts = vec![self.pairs.clone()];
        for mut alternatives in self.alternatives(nest) {
            alternatives.retain(|case| !both(&self.pairs, case).is_empty());
            if parts.len() * alternatives.len() <= MOST_PARTS {
                let with_each = |part| alternatives.iter().map(move |case| both(part, case));
                parts = parts.iter().flat_map(with_each).filter(|part| !part.is_empty()).collect();
            }
        }
        let mut found: Vec<Self> = Vec::new();
        for part in parts.into_iter().filter_map(|pairs| Self { pairs, ..self.clone() }.exact()) {
            match found.iter_mut().find(|known| known.vector.to_string() == part.vector.to_string())
            {
                Some(known) => known.absorb(&part, &self.pairs),
                None => found.push(part),
            }
        }
        found
    }

    /// Lists of polyhedra. Each pair of instances lies in some polyhedron of every list.
    fn alternatives(&self, nest: &Nest) -> Vec<Vec<Polyhedron>> {
        let [earlier, later] = self.statements().map(|id| nest.statements[id].cases.as_ref());
        let applies = |access: &StaticAccess| access.is_conditional(nest);
        let mut lists = Vec::from_iter(earlier.filter(|_| applies(&self.from)).cloned());
        let later = later.filter(|_| applies(&self.to));
        lists.extend(later.map(|cases| cases.iter().map(of_later_instance).collect()));
        for ends in self.from.place.subscripts().iter().zip(self.to.place.subscripts()) {
            if ends.0.affine().and(ends.1.affine()).is_none()
                && let Some((firsts, seconds)) = pieces(nest, ends.0).zip(pieces(nest, ends.1))
            {
                lists.insert(0, meetings(&firsts, &seconds));
            }
        }
        lists.extend(Some(nest.pieces.parameters.clone()).filter(|cases| !cases.is_empty()));
        lists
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
