//! Statements of every kind.

mod redundancies;

use super::scalars::{INT, Type};
use super::{Array, Generator, Variable, brackets};

impl Generator {
    /// Writes `count` statements, nested at most `depth` deep.
    pub(super) fn statements(&mut self, count: i64, depth: i64) {
        for _ in 0..count {
            match self.below(if self.is_wide { 48 } else { 31 }) {
                0..5 => self.declaration(),
                5..9 if depth > 0 => self.branch(depth - 1),
                9..13 if depth > 0 => self.any_loop(depth - 1),
                13 if depth > 0 => self.nest(),
                14 | 15 => self.output(),
                16 => self.local_array(),
                17 | 18 => self.jump(),
                19 | 20 if !self.callees.is_empty() && !self.scope.is_pure => {
                    let index = self.random.usize(..self.callees.len());
                    self.call_statement(index);
                }
                21 if self.chance(40) => self.claim(),
                22 if self.chance(30) => self.input(),
                23 if self.chance(25) => self.long_run(),
                24 if let Some((target, kind)) = self.target() => self.identity(&target, kind),
                25 if depth > 0 => self.partial_redundancy(),
                31..38 => self.pointer_statement(depth),
                38..42 => self.struct_statement(depth),
                42..45 => self.library_statement(),
                45 | 46 if depth > 0 => self.switch(depth - 1),
                47 if depth > 0 => self.gotos(depth - 1),
                _ => self.assignment(),
            }
        }
    }

    pub(super) fn body(&mut self, depth: i64) {
        let count = self.between(1, 3);
        self.statements(count, depth);
    }

    /// A literal that converts to `kind` in the same way everywhere.
    pub(super) fn constant(&mut self, kind: Type) -> String {
        if self.chance(30) { self.below(10).to_string() } else { self.literal(kind) }
    }

    pub(super) fn declaration(&mut self) {
        let (kind, name) = (self.any_type(), self.name("x"));
        let (qualifier, value) = match self.below(16) {
            0 if !self.scope.is_pure => ("static ", format!(" = {}", self.constant(kind))),
            1 => ("const ", format!(" = {}", self.expression(kind, 2))),
            2 if !self.is_portable => ("", String::new()),
            3 if !self.is_portable => ("constexpr ", format!(" = {}", self.below(2))),
            _ => ("", format!(" = {}", self.expression(kind, 2))),
        };
        self.line(format!("{qualifier}{kind} {name}{value};"));
        let is_writable = !qualifier.starts_with("const");
        self.scope.variables.push(Variable { name, kind, is_writable });
    }

    /// Something to assign to.
    pub(super) fn target(&mut self) -> Option<(String, Type)> {
        if self.chance(30) {
            let array = self.array(|array| array.is_writable)?;
            return Some((self.element(&array), array.kind));
        }
        self.variable(|variable| variable.is_writable).map(|found| (found.name, found.kind))
    }

    pub(super) fn assignment(&mut self) {
        let Some((target, kind)) = self.target() else { return self.declaration() };
        let depth = self.between(1, 3);
        let line = match self.below(12) {
            0 if kind.0 != "bool" => format!("{target}{};", self.word("++ --")),
            1 if !kind.is_float() => {
                format!("{target} {} {};", self.word("/= %="), self.divisor(1))
            }
            2 if !kind.is_float() => {
                format!("{target} {} {};", self.word("<<= >>="), self.below(9))
            }
            3 | 4 if !kind.is_float() => {
                format!("{target} {} {};", self.word("&= |= ^= ^="), self.expression(kind, depth))
            }
            _ => format!(
                "{target} {} {};",
                self.word("= = = += += -= *="),
                self.expression(kind, depth)
            ),
        };
        self.line(line);
    }

    fn branch(&mut self, depth: i64) {
        let condition = self.condition(1);
        self.block(format!("if {condition}"), |this| this.body(depth));
        if self.chance(50) {
            self.block("else", |this| this.body(depth));
        }
    }

    pub(super) fn output(&mut self) {
        if self.scope.is_pure || self.scope.trips > 500 {
            return self.assignment();
        }
        let kind = self.any_type();
        let value = self.expression(kind, 3);
        let line = match self.below(8) {
            0 if kind.is_float() => {
                format!(r#"printf("%{}\n", {value});"#, self.word("g .3f e .17g #.0f G"))
            }
            0 => format!(r#"printf("%{}\n", (int){value});"#, self.word("d 5d -4u| 08x +d o hhd")),
            1 if !kind.is_float() => format!("putchar('a' + ({value} & 15));"),
            _ => kind.print(&value),
        };
        self.line(line);
    }

    fn input(&mut self) {
        let target = self.variable(|it| it.is_writable && it.kind == INT);
        match target.filter(|_| !self.scope.is_pure) {
            Some(target) if self.chance(70) => {
                self.line(format!(r#"scanf("%d", &{});"#, target.name))
            }
            Some(target) => self.line(format!("{} = getchar();", target.name)),
            None => self.assignment(),
        }
    }

    pub(super) fn jump(&mut self) {
        let jump = match (self.below(12), self.scope.result) {
            (0..5, _) if self.scope.is_in_loop => "break;".into(),
            (5..9, _) if self.scope.is_in_loop => "continue;".into(),
            (9, _) if !self.scope.is_pure && self.chance(15) => "exit(3);".into(),
            (_, Some(kind)) => format!("return {};", self.expression(kind, 2)),
            _ => return self.assignment(),
        };
        let condition = self.condition(1);
        self.line(format!("if {condition} {jump}"));
    }

    /// An `assert` or an `assume`.
    pub(super) fn claim(&mut self) {
        let claim = match self.random.choice(self.scope.counters.clone()) {
            _ if self.takes_risk() => self.condition(1),
            Some(counter) => {
                let slack = i64::from(!self.takes_risk());
                format!("((long){} < {})", counter.name, counter.high + slack)
            }
            None => "(n >= 0)".into(),
        };
        match self.is_portable || self.chance(50) {
            true => self.line(format!("assert({claim});")),
            false => self.line(format!("[[assume({claim})]];")),
        }
    }

    pub(super) fn local_array(&mut self) {
        let size = self.pick(&self.sizes.clone());
        if self.is_portable || self.chance(50) || size.high * self.scope.trips > self.scope.budget {
            return self.initialized_array("");
        }
        let (kind, name) = (self.any_type(), self.name("a"));
        let (extent, least) = match self.below(3) {
            // A negative extent that is a constant would be refused at compile time.
            _ if self.takes_risk() => {
                let value = self.leaf(INT);
                self.line(format!("int {name}_extent = {value} % 9;"));
                (format!("{name}_extent"), 4)
            }
            0 => (format!("{} + 4", size.name), 4),
            1 => (format!("{} + {}", size.name, size.high + 2), size.high + 2),
            _ => ((size.high + 2).to_string(), size.high + 2),
        };
        self.line(format!("{kind} {name}[{extent}];"));
        self.scope.arrays.push(Array { name, kind, extents: vec![least], is_writable: true });
    }

    pub(super) fn initialized_array(&mut self, qualifier: &str) {
        let (kind, name) = (self.any_type(), self.name("a"));
        let extents: Vec<_> = (0..self.between(1, 2)).map(|_| self.between(2, 8)).collect();
        let mut values: Vec<_> =
            (0..self.between(1, extents[extents.len() - 1])).map(|_| self.constant(kind)).collect();
        if extents.len() == 2 && self.chance(50) {
            values = vec![format!("{{{}}}", values.join(", ")), self.constant(kind)];
        }
        let (shape, values) = (brackets(&extents), values.join(", "));
        self.line(format!("{qualifier}{kind} {name}{shape} = {{{values}}};"));
        self.scope.arrays.push(Array { name, kind, extents, is_writable: qualifier.is_empty() });
    }
}
