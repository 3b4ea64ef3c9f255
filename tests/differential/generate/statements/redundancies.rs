//! An expression that is computed again after some paths have assigned its operands.

use crate::generate::Generator;
use crate::generate::scalars::Type;

impl Generator {
    pub(super) fn partial_redundancy(&mut self) {
        let kind = self.any_type();
        let [x, y, total] = [(); 3].map(|()| self.copy_of_a_term(kind));
        let operators = if kind.is_float() { "+ - * /" } else { "+ - * * & ^" };
        let mut expression = format!("({x} {} {y})", self.word(operators));
        if self.chance(25) {
            expression = format!("({expression} {} {x})", self.word(operators));
        }
        let computation = format!("{total} += {expression};");
        if self.chance(70) {
            self.line(&computation);
        }
        let step = |this: &mut Self| this.redundancy_step(kind, [&x, &y], &computation);
        if self.chance(50) && self.scope.trips * 4 <= self.scope.budget {
            let (counter, size) = (self.name("r"), self.sizes[2].name.clone());
            self.block(
                format!("for (int {counter} = 0; {counter} < {size}; {counter}++)"),
                |this| {
                    this.scope.trips *= this.sizes[2].high;
                    (0..this.between(1, 3)).for_each(|_| step(this));
                    this.line(&computation);
                },
            );
        } else {
            (0..self.between(1, 3)).for_each(|_| step(self));
        }
        self.line(&computation);
        if let Some((target, _)) = self.target().filter(|it| it.1.is_float() == kind.is_float()) {
            self.line(format!("{target} += {total};"));
        }
    }

    /// A branch whose arms assign the operands, or compute the expression.
    fn redundancy_step(&mut self, kind: Type, operands: [&str; 2], computation: &str) {
        let arm = |this: &mut Self| {
            let [x, y] = if this.chance(50) { operands } else { [operands[1], operands[0]] };
            let statement = match this.below(6) {
                0 | 1 => computation.into(),
                2 => format!("{{ {kind} old = {x}; {x} = {y}; {y} = old; }}"),
                _ => format!("{x} = {};", this.expression(kind, 1)),
            };
            this.line(statement);
            // An arm with an effect does not become a `select`.
            if this.chance(60) {
                this.output();
            }
        };
        let condition = self.condition(1);
        self.block(format!("if {condition}"), arm);
        if self.chance(50) {
            self.block("else", arm);
        }
    }
}
