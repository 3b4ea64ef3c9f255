//! A deep recursion beside a large array that only one call at a time holds. A pass that gave each
//! level its own copy would exhaust the memory.

use super::Generator;

/// The product of these, in `int`s, is more than any run may take.
const DEPTH: i64 = 2500;
const LENGTH: i64 = 8000;

impl Generator {
    /// Writes the functions, and returns a call of them.
    pub(super) fn deep_recursion(&mut self) -> String {
        let [deep, holder] = [(); 2].map(|()| self.name("function"));
        let head = |name: &str| format!("static int {name}(int depth, int x)");
        self.line(head(&deep) + ";");

        let is_mutual = self.chance(40);
        self.block(head(&holder), |this| {
            let result = this.large_array();
            match is_mutual {
                true => this.line(format!("return {deep}(depth, {result});")),
                false => this.line(format!("return {result};")),
            }
        });
        // Inlining may bring the array into the recursion by way of another function.
        let mut callee = holder;
        if self.chance(30) {
            let between = self.name("function");
            self.block(head(&between), |this| this.line(format!("return {callee}(depth, x + 1);")));
            callee = between;
        }

        self.block(head(&deep), |this| {
            this.line("if (depth <= 0) return x;");
            match is_mutual {
                true => this.line(format!("if (depth == 5) return {callee}(depth - 1, x);")),
                false => this.line(format!("x += {callee}(depth, x);")),
            }
            let call = format!("{deep}(depth - 1, x & 1023)");
            let value = match this.below(4) {
                0 => call,
                1 => format!("({call} + x)"),
                _ => format!("(({call} + x) % 10007)"),
            };
            this.line(format!("return {value};"));
        });
        format!("{deep}({DEPTH} + t, {})", self.below(100))
    }

    /// Declares and uses the array, and returns one of its elements.
    fn large_array(&mut self) -> String {
        let cell = |index: &str| format!("large[(unsigned){index} % {LENGTH}]");
        match self.chance(70) || self.is_portable {
            true => self.line(format!("int large[{LENGTH}] = {{0}};")),
            false => self.line(format!("int large[{LENGTH} + (depth & 1)];")),
        }
        self.line(format!("{} = depth;", cell("x")));
        cell("(x * depth)")
    }
}
