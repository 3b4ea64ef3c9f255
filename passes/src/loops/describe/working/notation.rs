//! Forms and systems of inequalities, as one would write them on a blackboard.
//!
//! The tests count iterations. A counter that moves by ones is as good, and is shown in their place.
//! Any other loop is normalized, as in the books: its iteration is `#i`.

use std::collections::BTreeSet;

use crate::loops::math::{Affine, LoopId, Point, Polyhedron, Symbol};
use crate::loops::model::{Nest, SourceLoop, Speller};

#[derive(Clone, Copy)]
pub(super) struct Blackboard<'a> {
    pub(super) speller: &'a Speller<'a>,
    pub(super) nest: &'a Nest,
}

impl Blackboard<'_> {
    /// A line for each loop that is normalized, which gives its counter.
    pub(super) fn normalizations(self) -> Vec<String> {
        let strided = self.nest.loops.iter().filter(|(_, source)| source.step.abs() != 1);
        let line = |(id, source): (LoopId, &SourceLoop)| {
            let (counter, iteration) = (self.speller.symbol(id.into()), self.name(id.into()));
            let value = self.form(&(Affine::from(id) * source.step + source.offset.clone()));
            format!("{iteration} counts the iterations of `{counter}`: {counter} == {value}")
        };
        strided.map(line).collect()
    }

    pub(super) fn name(self, symbol: Symbol) -> String {
        let mark = if self.step(symbol).abs() == 1 { "" } else { "#" };
        format!("{mark}{}", self.speller.symbol(symbol))
    }

    fn step(self, symbol: Symbol) -> i64 {
        match symbol {
            Symbol::Iteration(id) | Symbol::Later(id) => self.nest.loops[id].step,
            _ => 1,
        }
    }

    /// The form in the unknowns that are shown: a loop that counts down has the iteration -i.
    pub(super) fn shown(self, form: &Affine) -> Affine {
        form.substituted(|symbol| (self.step(symbol) == -1).then(|| -Affine::from(symbol)))
    }

    /// A form that is in those unknowns already.
    pub(super) fn text(self, shown: &Affine) -> String {
        shown.text(&|symbol| self.name(symbol))
    }

    pub(super) fn form(self, form: &Affine) -> String {
        self.text(&self.shown(form))
    }

    /// `equation == 0`, with the term of `symbol` alone on the left.
    pub(super) fn solved(self, equation: &Affine, symbol: Symbol) -> String {
        let (term, rest) = isolated(&self.shown(equation), symbol);
        format!("{} == {}", self.text(&term), self.text(&rest))
    }

    /// The constraints of a polyhedron, each on its innermost symbol.
    pub(super) fn system(self, system: &Polyhedron) -> String {
        let innermost = |form: &Affine| form.symbols().next_back();
        let mut parts = Vec::new();
        let subjects = system.inequalities().iter().filter_map(innermost);
        for subject in BTreeSet::from_iter(subjects) {
            let bounds =
                system.inequalities().iter().filter(|form| innermost(form) == Some(subject));
            parts.push(self.bounds(subject, bounds));
        }
        let equations = system.equations().iter();
        parts.extend(equations.filter_map(|form| Some(self.solved(form, innermost(form)?))));
        if parts.is_empty() { "no constraint".into() } else { parts.join(", ") }
    }

    /// Inequalities as bounds on `symbol`. A lower and an upper one are joined: `0 <= i <= n - 1`.
    pub(super) fn bounds<'a>(
        self,
        symbol: Symbol,
        all: impl Iterator<Item = &'a Affine>,
    ) -> String {
        let (lower, upper): (Vec<_>, Vec<_>) =
            all.map(|form| self.shown(form)).partition(|form| form.coefficient(symbol) > 0);
        let sides = |form: &Affine| {
            let (term, limit) = isolated(form, symbol);
            (self.text(&term), self.text(&limit))
        };
        let (mut parts, mut upper) = (Vec::new(), Vec::from_iter(upper.iter().map(sides)));
        for (term, low) in lower.iter().map(sides) {
            parts.push(match upper.iter().position(|(other, _)| *other == term) {
                Some(partner) => match upper.remove(partner) {
                    (_, high) if high == low => format!("{term} == {low}"),
                    (_, high) => format!("{low} <= {term} <= {high}"),
                },
                None => format!("{low} <= {term}"),
            });
        }
        parts.extend(upper.iter().map(|(term, high)| format!("{term} <= {high}")));
        parts.join(", ")
    }

    /// "n = 2, i = 0, i' = 1".
    pub(super) fn point(self, point: &Point) -> String {
        let value = |symbol: Symbol| point.value_of(&self.shown(&symbol.into()));
        let coordinates = point.symbols().map(|at| format!("{} = {}", self.name(at), value(at)));
        Vec::from_iter(coordinates).join(", ")
    }
}

/// The term of `symbol`, made positive, and what it equals where `form` is zero.
fn isolated(form: &Affine, symbol: Symbol) -> (Affine, Affine) {
    let coefficient = form.coefficient(symbol);
    (Affine::from(symbol) * coefficient.abs(), form.without(symbol) * -coefficient.signum())
}
