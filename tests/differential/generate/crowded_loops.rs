//! A loop that calls nothing and carries more values than there may be registers. Each is updated
//! from either side of an operator, or takes another's place.

use super::Generator;
use super::scalars::Type;

/// What becomes of the carried value `A`, given another, `B`, and a fresh one, `X`.
const UPDATES: [&str; 8] = [
    "(X - A)",
    "(A - X)",
    "(X * A)",
    "((X * B) - A)",
    "(X < A ? X : A)",
    "(B < X ? A : B)",
    "(-A)",
    "B",
];
const INTEGER_UPDATES: [&str; 4] =
    ["(X >> (A & 7))", "(X / ((A & 63) + 1))", "(X & ~A)", "(A ^ X)"];
const FLOAT_UPDATES: [&str; 2] = ["(X / A)", "(A / X)"];

impl Generator {
    /// Writes the function, and returns a call of it and the type of that.
    pub(super) fn crowded_loop(&mut self) -> (String, Type) {
        let (function, kind) = (self.name("function"), self.any_type());
        let carried: Vec<_> = (0..self.between(3, 20)).map(|_| self.name("c")).collect();
        let particular = if kind.is_float() { &FLOAT_UPDATES[..] } else { &INTEGER_UPDATES };
        let updates = [&UPDATES, particular].concat();
        self.block(format!("{kind} {function}(int count)"), |this| {
            for name in &carried {
                let start = this.between(1, 99);
                this.line(format!("{kind} {name} = count + {start};"));
            }
            this.block("for (int i = 0; i < count; i++)", |this| {
                for name in &carried {
                    let fresh = format!("(({kind})i + {})", this.between(1, 9));
                    let update = this.pick(&updates).replace('A', name).replace('X', &fresh);
                    let update = update.replace('B', &this.pick(&carried));
                    this.line(format!("{name} = {update};"));
                }
            });
            this.line(format!("return {};", carried.join(" - ")));
        });
        (format!("{function}(t + 2)"), kind)
    }
}
