//! Nests in which some statements never run. The guard asks nothing for those, so their bounds may
//! be huge, and a pointer may lead to what they name.

use super::Generator;

const LENGTH: i64 = 40;

impl Generator {
    /// Writes a function with such a nest, and returns a call of it.
    pub(super) fn idle_nest(&mut self) -> String {
        let [name, scalar, row, cube] = ["function", "g", "a", "a"].map(|stem| self.name(stem));
        self.line(format!("int {scalar}, {row}[{LENGTH}], {cube}[{LENGTH}][{LENGTH}][8];"));
        let head = format!("static int {name}(int p[], int none, int some, int huge)");
        self.block(head, |this| {
            // Recursion keeps the arguments from being known.
            this.line(format!("if (some < 0) return {name}(p, none, some + 1, huge) / 2;"));
            this.block("for (int i = 0; i < some; i++)", |this| {
                let idle =
                    this.pick(&["i < none", "i < none || i > huge", "i % 2 == 0 && i < none"]);
                let mut lines = vec![match this.below(4) {
                    0 => format!("if ({idle}) {scalar} += i;"),
                    1 => format!("if ({idle}) {row}[0] += i;"),
                    2 => format!("for (int j = 0; j < {scalar}; j++) {cube}[0][j][0] += i;"),
                    _ => format!("for (int j = 0; j < none; j++) {row}[0] += j;"),
                }];
                lines.insert(
                    this.below(2) as usize,
                    format!("p[0] {};", this.pick(&["+= 1", "= i"])),
                );
                lines.into_iter().for_each(|line| this.line(line));
            });
            this.line("for (int i = 0; i < none; i++)");
            this.line("for (int j = 0; j < huge; j++)");
            this.line(format!("for (int k = 0; k < huge; k++) {cube}[j][k][i] += i;"));
            this.line(format!("return {scalar} * 10000 + {row}[0] * 100 + {cube}[0][2][0];"));
        });
        let pointer = self.pick(&[format!("&{scalar}"), row]);
        format!("{name}({pointer}, m - {}, t + 20, 2000000000 - t)", self.sizes[1].high)
    }
}
