//! The types of the names that a snippet does not declare.
//!
//! A name is an `int`, unless it takes part in arithmetic with a float and need not be an integer.
//! In `for (i = 0; i < n; i++) b[i] = 0.5 * a[i] / n;`, `a` and `b` are of `double`, but `i` is a
//! subscript and `n` is its bound.

use rustc_hash::{FxHashMap, FxHashSet};

/// Names whose values meet in one piece of arithmetic.
#[derive(Default)]
pub(super) struct Group<'a> {
    pub names: Vec<&'a str>,
    /// Whether a float literal, a cast or a function like `sqrt` is part of it.
    pub has_float: bool,
    /// Whether it is compared in a loop's condition.
    pub is_bound: bool,
    /// What its value is assigned to.
    pub target: Option<&'a str>,
}

#[derive(Default)]
pub(super) struct Evidence<'a> {
    pub groups: Vec<Group<'a>>,
    /// The names that must be integers.
    pub integers: FxHashSet<&'a str>,
    /// The names that are declared as floats, and those that are declared as integers.
    pub declared: FxHashMap<&'a str, bool>,
}

impl<'a> Evidence<'a> {
    pub fn floats(&self) -> FxHashSet<&'a str> {
        let declared = |is_float: bool| {
            self.declared
                .iter()
                .filter(move |(_, found)| **found == is_float)
                .map(|(&name, _)| name)
        };
        let needs_integers = |group: &Group<'a>, integer| {
            !group.has_float && (group.is_bound || group.target == Some(integer))
        };
        let mut integers = self.spread(self.integers.iter().copied(), needs_integers, |_| true);
        integers.extend(declared(false));
        let with_floats = self.groups.iter().filter(|group| group.has_float);
        let floats = with_floats.flat_map(|group| group.names.iter().copied());
        let may_be_float =
            |name| self.declared.get(name).copied().unwrap_or(!integers.contains(name));
        self.spread(floats.chain(declared(true)), |_, _| true, may_be_float)
    }

    /// The names that `admits` accepts and that can be reached from `seeds`, by way of the groups
    /// for which `passes_on` holds.
    fn spread(
        &self,
        seeds: impl Iterator<Item = &'a str>,
        passes_on: impl Fn(&Group<'a>, &'a str) -> bool,
        admits: impl Fn(&'a str) -> bool,
    ) -> FxHashSet<&'a str> {
        let mut memberships = FxHashMap::<_, Vec<_>>::default();
        for (number, group) in self.groups.iter().enumerate() {
            group.names.iter().for_each(|&name| memberships.entry(name).or_default().push(number));
        }
        let (mut reached, mut visited) = (FxHashSet::default(), FxHashSet::default());
        let mut pending = Vec::from_iter(seeds);
        while let Some(name) = pending.pop() {
            if admits(name) && reached.insert(name) {
                for &number in memberships.get(name).into_iter().flatten() {
                    if passes_on(&self.groups[number], name) && visited.insert(number) {
                        pending.extend(&self.groups[number].names);
                    }
                }
            }
        }
        reached
    }
}
