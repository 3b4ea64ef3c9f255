//! Long runs of statements in which each uses the last one's result more than once. The graph of
//! such a value is as long as the run, and its tree is astronomical.

use super::scalars::Type;
use super::{Generator, Variable};

/// The steps of a chain, on the variables `X` and `Y`.
const STEPS: [&str; 4] =
    ["X = ((X * X) + X);", "X = ((X + X) - Y);", "Y = (X - Y);", "X = (X < Y ? X + 3 : Y - X);"];
const INTEGER_STEPS: [&str; 3] =
    ["X = (X & 1 ? (X >> 1) ^ 0x5bd1 : X >> 1);", "X ^= (X >> 3);", "Y = ((X & Y) | (X >> 2));"];

impl Generator {
    pub(super) fn long_run(&mut self) {
        let room = 4 * self.scope.budget / self.scope.trips;
        let length = self.between(8, 48).min(room.max(3));
        let Some((target, kind)) = self.target() else { return self.declaration() };
        if self.chance(50) {
            self.chain(&target, kind, length)
        } else {
            self.conditional_updates(&target, kind, length)
        }
    }

    fn chain(&mut self, target: &str, kind: Type, length: i64) {
        let [first, second] = [(); 2].map(|()| self.copy_of_a_term(kind));
        let all = [&STEPS[..], if kind.is_float() { &[] } else { &INTEGER_STEPS }].concat();
        let steps = [(); 2].map(|()| self.pick(&all).replace('X', &first).replace('Y', &second));
        for _ in 0..length {
            let step = self.pick(&steps);
            self.line(step);
        }
        let operator = self.word("= = +=");
        self.line(format!("{target} {operator} ({first} + {second});"));
    }

    /// Mostly a reduction, and now and then one step from being one.
    fn conditional_updates(&mut self, target: &str, kind: Type, length: i64) {
        let tested = self.copy_of_a_term(kind);
        let usual = self.word(if kind.is_float() { "+= -=" } else { "+= += -= ^= |=" });
        for step in 0..length {
            let operator = if self.chance(1) { self.word("= *=") } else { usual };
            let (comparison, amount) = (self.word("> > < =="), self.between(1, 9));
            let update = format!("if ({tested} {comparison} {step}) {target} {operator} {amount};");
            match self.chance(15) {
                true => self.line(format!("{update} else {target} {usual} {tested};")),
                false => self.line(update),
            }
        }
    }

    pub(super) fn copy_of_a_term(&mut self, kind: Type) -> String {
        let (name, term) = (self.name("c"), self.term(kind));
        self.line(format!("{kind} {name} = {term};"));
        self.scope.variables.push(Variable { name: name.clone(), kind, is_writable: true });
        name
    }
}
