//! The heads of loops. Every loop ends, and most have a counter whose range is known.

use super::scalars::{INT, Type};
use super::{Counter, Generator, Variable};

impl Generator {
    pub(super) fn any_loop(&mut self, depth: i64) {
        let body = |this: &mut Self| this.body(depth);
        match self.below(10) {
            _ if self.scope.trips * 8 > self.scope.budget => self.assignment(),
            0 | 1 => self.while_loop(body),
            2 | 3 => self.extreme_loop(body),
            _ => self.counted_loop(body),
        }
    }

    /// A `for` loop over part of `0..=size`, upward or downward.
    pub(super) fn counted_loop(&mut self, body: impl FnOnce(&mut Self)) {
        let end = self.loop_end();
        let name = self.counter_name();
        let is_declared = self.scope.declared_counters.contains(&name);
        let kind = match self.below(12) {
            _ if is_declared => "int",
            0 | 1 => "long",
            2 if self.chance(50) => self.word("unsigned size_t"),
            3 if end.high < 120 && self.chance(50) => self.word("short char uint8_t"),
            _ => "int",
        };
        let is_signed = ["int", "long", "short", "char"].contains(&kind);
        let start = match self.random.choice(self.scope.counters.clone()) {
            Some(outer) if outer.low >= 0 && outer.high < 120.max(end.high) && self.chance(12) => {
                match self.below(7) {
                    0 | 1 => outer,
                    2 | 3 => Counter { name: format!("{} + 1", outer.name), ..outer },
                    _ => self.in_pieces(outer),
                }
            }
            _ => constant(self.pick(&[0, 0, 0, 1, 1, 2])),
        };
        let (first, last, low) = (&start.name, &end.name, start.low);
        let step = self.pick(&[1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3]);
        let [up, down] = match step {
            1 => [format!("{name}++"), format!("{name}--")],
            _ => [format!("{name} += {step}"), format!("{name} -= {step}")],
        };
        let (control, high) = match self.below(16) {
            0 | 1 if is_signed => (format!("{last} - 1; {name} >= {first}; {down}"), end.high - 1),
            2 if is_signed => (format!("{last}; {name} > {first}; {down}"), end.high),
            3 | 4 => (format!("{first}; {name} <= {last}; {up}"), end.high),
            5 if is_signed && end.name.len() == 1 && "nmt".contains(&end.name) => {
                (format!("{first}; {name} < {last} - 1; {up}"), end.high - 2)
            }
            6 if first == "0" && step == 1 && !last.contains('[') => {
                (format!("0; {name} != {last}; {up}"), end.high - 1)
            }
            7 => (format!("{first}; {name} < {last} && {name} < n; {up}"), end.high - 1),
            8 if self.chance(60) => {
                let other = self
                    .random
                    .choice(self.scope.counters.clone())
                    .map_or("t".into(), |outer| outer.name);
                let test = match self.below(4) {
                    0 => format!("{name} < {last} && {other} - {name} >= 0"),
                    1 => format!("{name} < {last} / 2 || {name} < {last} - 2 - (t & 3)"),
                    2 => format!("{other} != 2 && {name} < {last}"),
                    _ => format!("{name} < ({other} > 2 ? {last} / 2 : {last})"),
                };
                (
                    format!(
                        "{first}; {}; {up}",
                        if is_signed { test } else { format!("{name} < {last}") }
                    ),
                    end.high - 1,
                )
            }
            _ => (format!("{first}; {name} < {last}; {up}"), end.high - 1),
        };
        let declaration = if is_declared { "" } else { &format!("{kind} ") };
        self.block(format!("for ({declaration}{name} = {control})"), |this| {
            this.enter_loop(end.high + 1, &name, Type(kind));
            this.scope.counters.push(Counter { name, low, high: high.max(low) });
            body(this);
        });
    }

    /// A bound that is never negative, and keeps the work within the budget.
    fn loop_end(&mut self) -> Counter {
        let most = self.scope.budget / self.scope.trips;
        let [n, m, t] = self.sizes.clone();
        let mut ends = vec![n.clone(), n.clone(), n.clone(), n.clone(), n, m.clone(), m, t];
        ends.push(constant(self.pick(&[0, 1, 2, 3, 4, 8, 16, 17])));
        ends.extend(self.scope.counters.last().filter(|outer| outer.low >= 0).cloned());
        if self.chance(30) {
            let whole = ends[ends.len() - 1].clone();
            ends.extend([self.in_pieces(whole), self.in_pieces(ends[0].clone())]);
        }
        // A bound that depends on data. The loop may well change it.
        if let Some(array) = self.array(|it| it.extents.len() == 1 && !it.kind.is_float())
            && self.chance(30)
        {
            let high = ends[5].high.min(15);
            let name = format!(
                "(int)((unsigned){}[{}] % {})",
                array.name,
                self.below(2).min(array.extents[0] - 1),
                high + 1
            );
            ends.push(Counter { name, low: 0, high });
        }
        ends.retain(|end| end.high <= most);
        self.random.choice(ends).unwrap_or_else(|| constant(1))
    }

    /// A quotient or remainder of a value that is never negative.
    fn in_pieces(&mut self, Counter { name, high, .. }: Counter) -> Counter {
        let operation = self.pick(&["/ 2", "/ 3", "% 2", "% 3", ">> 1", "& 3"]);
        Counter { name: format!("({name} {operation})"), low: 0, high }
    }

    pub(super) fn counter_name(&mut self) -> String {
        let is_free = |name: &&str| self.scope.variables.iter().all(|it| it.name != *name);
        let free = ["i", "j", "k", "l"].into_iter().find(is_free);
        free.map_or_else(|| self.name("i"), String::from)
    }

    /// A few trips at the end of a type's range, or across it.
    fn extreme_loop(&mut self, body: impl FnOnce(&mut Self)) {
        let (kind, edge) = self.pick(&[
            ("int", "INT_MAX"),
            ("int", "INT_MAX - t"),
            ("int", "INT_MIN"),
            ("unsigned", "UINT_MAX"),
            ("unsigned", "INT_MAX"),
            ("long", "LONG_MAX"),
            ("long", "INT_MAX"),
            ("signed char", "127"),
            ("unsigned char", "255"),
            ("short", "32767"),
        ]);
        let (name, before, after) = (self.counter_name(), self.below(5), self.below(4));
        let [low, high] = [-before, after].map(|offset| format!("({kind})({edge} + {offset})"));
        let control = match self.below(4) {
            0 => format!("{low}; {name} != {high}; {name}++"),
            1 => format!("{high}; {name} != {low}; {name}--"),
            2 => format!("{low}; {name} < {high}; {name}++"),
            _ => format!("{high}; {name} > {low}; {name}--"),
        };
        self.block(format!("for ({kind} {name} = {control})"), |this| {
            this.enter_loop(8, &name, Type(kind));
            body(this);
        });
    }

    fn while_loop(&mut self, body: impl FnOnce(&mut Self)) {
        let (name, start) = (self.name("w"), self.leaf(INT));
        self.line(format!("int {name} = {start} & 7;"));
        let step = self.pick(&["--", " -= 2", " /= 2", " >>= 1"]);
        let test = match self.chance(30) {
            true => format!("({name} > 0 && {})", self.condition(1)),
            false => format!("({name} > 0)"),
        };
        let is_do = self.chance(40);
        self.block(if is_do { "do".into() } else { format!("while {test}") }, |this| {
            this.line(format!("{name}{step};"));
            this.enter_loop(7, &name, INT);
            body(this);
        });
        if is_do {
            self.text.pop();
            self.text += &format!(" while {test};\n");
        }
        self.scope.variables.push(Variable { name, kind: INT, is_writable: true });
    }

    pub(super) fn enter_loop(&mut self, trips: i64, counter: &str, kind: Type) {
        self.scope.trips *= trips.max(1);
        self.scope.is_in_loop = true;
        self.scope.variables.push(Variable { name: counter.into(), kind, is_writable: false });
    }
}

fn constant(value: i64) -> Counter {
    Counter { name: value.to_string(), low: value, high: value }
}
