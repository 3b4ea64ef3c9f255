//! `switch` and `goto`.

use super::Generator;
use super::scalars::{INT, LONG};

impl Generator {
    pub(super) fn switch(&mut self, depth: i64) {
        let (count, spacing) = (self.pick(&[1, 3, 5, 6, 9]), self.pick(&[1, 1, 1, 2, 1000]));
        let first = self.pick(&[0, 0, 0, -3, 97, i64::from(i32::MAX) - 10_000]);
        let (kind, value) = (self.pick(&[INT, INT, LONG]), self.expression(INT, 1));
        let position = format!("(unsigned){value} % {}", count + 2);
        let tested = match self.chance(20) {
            true => value,
            false => format!("{first} + ({kind})({position}) * {spacing} - {spacing}"),
        };
        let case = |index: i64| format!("case {}:", first + index * spacing);
        let mut labels: Vec<_> = (0..count).map(case).collect();
        labels.extend(self.chance(60).then(|| "default:".into()));
        self.random.shuffle(&mut labels);
        self.block(format!("switch ({tested})"), |this| {
            for label in labels {
                this.block(label, |this| {
                    let count = this.pick(&[0, 1, 1, 1, 2]);
                    this.statements(count, depth.min(1));
                });
                if this.chance(70) {
                    this.line("break;");
                }
            }
        });
    }

    /// Blocks with jumps between them. Those that lead back use up fuel, so every cycle ends.
    pub(super) fn gotos(&mut self, depth: i64) {
        let fuel = if self.scope.trips * 4 > self.scope.budget { 0 } else { 3 };
        let labels: Vec<_> = (0..self.between(2, 4)).map(|_| self.name("L")).collect();
        let name = self.name("fuel");
        self.block("", |this| {
            this.line(format!("int {name} = {fuel};"));
            this.scope.trips *= fuel + 1;
            for next in 0..labels.len() {
                let (target, condition) = (this.random.usize(..labels.len()), this.condition(1));
                let fuel_test = if target < next { &format!(" && {name}-- > 0") } else { "" };
                let jump = format!("if ({condition}{fuel_test}) goto {};", labels[target]);
                match this.below(4) {
                    0 if this.scope.trips * 8 <= this.scope.budget => this.counted_loop(|this| {
                        this.assignment();
                        this.line(jump);
                    }),
                    _ => this.line(jump),
                }
                this.block(format!("{}:", labels[next]), |this| this.body(depth.min(1)));
            }
        });
    }
}
