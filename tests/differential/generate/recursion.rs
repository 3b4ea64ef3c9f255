//! Recursive functions: tail calls, calls under an accumulator, trees of calls and mutual recursion.

use super::Generator;
use super::functions::{Callee, Parameter};
use super::scalars::Type;

impl Generator {
    pub(super) fn recursive_function(&mut self) {
        let (name, kind) = (self.name("function"), self.any_type());
        let is_tree = self.chance(40);
        // Calls overlap, and earn a table, if their arguments only move by constants.
        let overlaps = is_tree && self.chance(50);
        let (depth, calls) = if is_tree { (7, 128) } else { (20, 20) };
        let parameters =
            vec![Parameter::Depth(depth), Parameter::Scalar(kind), Parameter::Scalar(kind)];
        let is_pure = self.is_portable || self.chance(60);

        // The partner only passes the call back, with the arguments swapped.
        let partner = self.chance(20).then(|| self.name("function"));
        let head = |name| format!("static {kind} {name}(int depth, {kind} x, {kind} y)");
        if let Some(partner) = &partner {
            self.line(head(partner) + ";");
        }
        let callee =
            Callee { name: name.clone(), parameters, result: Some(kind), is_pure, work: calls };
        self.define(callee, |this, names| {
            this.scope.budget = 8;
            let base = this.expression(kind, 1);
            this.line(format!("if ({} <= 0) return {base};", names[0]));
            if this.chance(25) {
                this.local_array();
            }
            let count = this.below(3);
            this.statements(count, 1);
            let target = partner.as_ref().unwrap_or(&name);
            if this.chance(40) {
                let (condition, value) =
                    (this.condition(0), this.recursion(target, names, kind, overlaps));
                this.line(format!("if {condition} return {value};"));
            }
            let mut value = this.recursion(target, names, kind, overlaps);
            if is_tree {
                let second = this.recursion(target, names, kind, overlaps);
                value = format!("({value} {} {second})", this.word("+ + * -"));
            }
            if !is_pure && this.chance(20) {
                this.line(format!("{kind} result = {value};"));
                this.assignment();
                value = "result".into();
            }
            this.line(format!("return {value};"));
        });
        if let Some(partner) = &partner {
            self.block(head(partner), |this| this.line(format!("return {name}(depth, y, x);")));
        }
    }

    /// A recursive call, alone or as an operand.
    fn recursion(
        &mut self,
        callee: &str,
        parameters: &[String],
        kind: Type,
        overlaps: bool,
    ) -> String {
        let [first, second] = [2, 1].map(|other| match self.below(3) {
            _ if overlaps => {
                format!("{}{}", parameters[3 - other], self.pick(&["", " + 1", " - 2"]))
            }
            0 => parameters[other].clone(),
            _ => self.expression(kind, 1),
        });
        let step = self.pick(&["- 1", "- 1", "- 2", "/ 2"][..if overlaps { 3 } else { 4 }]);
        let call = format!("{callee}({} {step}, {first}, {second})", parameters[0]);
        let operator = self.word(if kind.is_float() { "+ * -" } else { "+ + * - ^ | &" });
        match self.below(6) {
            0 | 1 => call,
            2 => format!("({call} {operator} {})", self.expression(kind, 1)),
            3 => format!("(({call} * {}) + {})", self.leaf(kind), self.leaf(kind)),
            _ => format!("({} {operator} {call})", self.expression(kind, 1)),
        }
    }
}
