//! Affine and almost affine loop nests: stencils, products, reductions and their look-alikes.

use super::scalars::{DOUBLE, INT, Type};
use super::{Array, Counter, Generator, Variable};

impl Generator {
    pub(super) fn nest(&mut self) {
        let was_affine = std::mem::replace(&mut self.scope.is_affine, true);
        let depth = self.pick(&[1, 1, 2, 2, 2, 2, 3, 3, 3, 4]);
        let scalars: Vec<_> = (0..self.pick(&[0, 0, 1, 1, 2])).map(|_| self.temporary()).collect();
        match (self.below(100), self.relaxation_size()) {
            (0..6, _) => self.loop_over_own_links(),
            (6..14, Some(size)) => self.relaxation(&size),
            (14..28, _) if self.may_print() => self.nest_with_outliving_counters(depth),
            (28..36, _) => self.nest_with_running_subscript(),
            _ => self.nested_loop(depth),
        }
        for scalar in scalars {
            if self.may_print() && self.chance(80) {
                self.line(scalar.kind.print(&scalar.name));
            }
        }
        self.scope.is_affine = was_affine;
    }

    /// A nest in the old style, whose counters are declared first and printed afterwards.
    fn nest_with_outliving_counters(&mut self, depth: i64) {
        let is_free = |name: &&str| self.scope.variables.iter().all(|known| known.name != *name);
        let names: Vec<_> = ["i", "j", "k", "l"].into_iter().filter(is_free).collect();
        self.block("if (1)", |this| {
            names.iter().for_each(|name| this.line(format!("int {name} = -7;")));
            this.scope.declared_counters = names.iter().copied().map(String::from).collect();
            this.nested_loop(depth);
            names.iter().for_each(|name| this.line(INT.print(name)));
        });
    }

    /// A nest that fills a flat array through a subscript which runs on, as in `flat[k++]`.
    fn nest_with_running_subscript(&mut self) {
        let [flat, next] = ["flat", "next"].map(|stem| self.name(stem));
        let most = (self.scope.budget / self.scope.trips).min(1000);
        if most < 50 || !self.may_print() {
            return self.nested_loop(2);
        }
        let [outer, inner] = [(); 2].map(|()| self.word("3 5 (t&3) (m&3)+2 (n&7)-2"));
        let start = self.word("0 0 1 (t&1)");
        self.line(format!("int {flat}[99] = {{0}}, {next} = {start};"));
        let (i, gap) = (self.counter_name(), self.word("0 0 1 -1 (t&1)"));
        self.block(format!("for (int {i} = 0; {i} < {outer}; {i}++)"), |this| {
            this.enter_loop(5, &i, INT);
            let j = this.counter_name();
            this.block(format!("for (int {j} = 0; {j} < {inner}; {j}++)"), |this| {
                this.enter_loop(5, &j, INT);
                let (ahead, step) = (this.below(8), this.word("1 1 1 2"));
                this.line(format!(
                    "{flat}[{next} + 9] = {flat}[{next} + {}] * 3 + {i} - {j};",
                    6 + ahead
                ));
                this.line(format!("{next} += {step};"));
            });
            this.line(format!("{next} += {gap};"));
        });
        self.line(format!(
            "for (int w = 0; w < 99; w++) {next} = ({next} * 3 + {flat}[w]) % 1009;"
        ));
        self.line(INT.print(&next));
    }

    fn nested_loop(&mut self, depth: i64) {
        self.counted_loop(|this| {
            if depth == 1 {
                return (0..this.pick(&[1, 1, 1, 2, 2, 3])).for_each(|_| this.nest_statement());
            }
            match this.below(12) {
                // The shape of a matrix product.
                0..3 => {
                    let sum = this.temporary();
                    match depth {
                        2 => this.counted_loop(|this| this.reduction(&sum.name, sum.kind)),
                        _ => this.nested_loop(depth - 1),
                    }
                    if let Some(array) = this.written_array() {
                        let element = this.element(&array);
                        let value = this.converted(sum.name, sum.kind, array.kind);
                        this.line(format!("{element} = {value};"));
                    }
                }
                3 | 4 => (0..2).for_each(|_| this.nested_loop(depth - 1)),
                5 => {
                    this.nest_statement();
                    this.nested_loop(depth - 1);
                }
                6 => {
                    this.nested_loop(depth - 1);
                    this.nest_statement();
                }
                7 if this.chance(60) => {
                    let condition = this.nest_condition();
                    this.block(format!("if {condition}"), |this| this.nested_loop(depth - 1));
                }
                _ => this.nested_loop(depth - 1),
            }
        });
    }

    /// A loop that writes the subscripts which its later iterations use. Until then they are so far
    /// out that an access which overtook the write would die of a signal.
    fn loop_over_own_links(&mut self) {
        let trips = self.pick(&[9, 40, 100]);
        let array = self.array(|it| it.is_writable && it.extents.len() == 1);
        let Some(array) = array.filter(|_| self.scope.trips * trips <= self.scope.budget) else {
            return self.nested_loop(1);
        };
        let (links, distance) = (self.name("links"), self.pick(&[1, 1, 2, 5]));
        let (counter, length) = (self.counter_name(), trips + distance);
        self.line(format!("long {links}[{length}] = {{0}};"));
        self.line(format!("for (int w = {distance}; w < {length}; w++) {links}[w] = 1L << 40;"));
        self.block(format!("for (int {counter} = 0; {counter} < {trips}; {counter}++)"), |this| {
            this.enter_loop(trips, &counter, INT);
            this.scope.counters.push(Counter { name: counter.clone(), low: 0, high: trips - 1 });
            let target = format!("{}[{links}[{counter}]]", array.name);
            match this.chance(50) {
                true => this.identity(&target, array.kind),
                false => this.reduction(&target, array.kind),
            }
            let (link, mask) = (this.formula(INT, 1), (1 << array.extents[0].ilog2()) - 1);
            this.line(format!("{links}[{counter} + {distance}] = ({link} & {mask});"));
        });
    }

    fn temporary(&mut self) -> Variable {
        let kind = match self.array(|_| true) {
            Some(array) if self.chance(75) => array.kind,
            _ => self.any_type(),
        };
        let value = match self.below(3) {
            0 if !self.scope.counters.is_empty() => self.formula(kind, 1),
            1 => self.constant(kind),
            _ => "0".into(),
        };
        let variable = Variable { name: self.name("s"), kind, is_writable: true };
        self.line(format!("{kind} {} = {value};", variable.name));
        self.scope.variables.push(variable.clone());
        variable
    }

    /// Mostly an array with a subscript for each loop, since only those leave loops parallel.
    fn written_array(&mut self) -> Option<Array> {
        let rank = if self.chance(75) { self.scope.counters.len().min(2) } else { 0 };
        self.array(|it| it.is_writable && it.extents.len() >= rank)
            .or_else(|| self.array(|it| it.is_writable))
    }

    fn nest_statement(&mut self) {
        let (array, scalar) = (self.written_array(), self.variable(|it| it.is_writable));
        match (self.below(43), array, scalar) {
            (0..6, _, Some(scalar)) => self.reduction(&scalar.name, scalar.kind),
            (6 | 7, _, Some(scalar)) => {
                let value = self.formula(scalar.kind, 1);
                self.line(format!("{} = {value};", scalar.name));
            }
            (8..11, ..) => {
                self.temporary();
                self.nest_statement();
            }
            (11..14, ..) => {
                let condition = self.nest_condition();
                self.block(format!("if {condition}"), Self::nest_statement);
                if self.chance(30) {
                    self.block("else", Self::nest_statement);
                }
            }
            (14, ..) => match self.below(5) {
                0 => self.jump(),
                1 => self.output(),
                2 => self.claim(),
                _ => self.assignment(),
            },
            (15, ..) if !self.is_portable && !self.scope.is_pure => self.exact_sum(),
            (16..23, Some(array), _) => {
                let element = self.element(&array);
                self.reduction(&element, array.kind);
            }
            // A stencil in place.
            (23..28, Some(array), _) => {
                let [target, first, second] = [(); 3].map(|()| self.element(&array));
                let scale = if array.kind.is_float() { "0.5f" } else { "3" };
                self.line(format!("{target} = (({first} + {second}) * {scale});"));
            }
            (28 | 29, Some(array), _) => {
                let (target, condition) = (self.element(&array), self.nest_condition());
                let [first, second] = [(); 2].map(|()| self.formula(array.kind, 1));
                self.line(format!("if {condition} {target} = {first}; else {target} = {second};"));
            }
            // A sum into a cell of the outer loops, beside other work, under a test of theirs.
            (32, Some(array), _) if self.scope.counters.len() > 1 => {
                let innermost = self.scope.counters.pop();
                let (target, condition) = (self.element(&array), self.nest_condition());
                self.scope.counters.extend(innermost);
                self.block(format!("if {condition}"), |this| this.reduction(&target, array.kind));
                self.nest_statement();
            }
            (30 | 31, Some(array), _) if !array.kind.is_float() => {
                let (target, value) = (self.element(&array), self.filter(3));
                self.line(format!("{target} = {value};"));
            }
            (33 | 34, Some(array), _) => {
                let target = self.element(&array);
                self.identity(&target, array.kind);
            }
            (35, ..) if self.chance(60) => self.long_run(),
            (_, Some(array), _) => {
                let (target, value) = (self.element(&array), self.formula(array.kind, 2));
                self.line(format!("{target} = {value};"));
            }
            _ => self.assignment(),
        }
    }

    fn nest_condition(&mut self) -> String {
        let (comparison, kind) = (self.word("< <= > >= == !="), self.any_type());
        let counters = self.scope.counters.clone();
        let [first, second] = [(); 2].map(|()| self.pick(&counters).name);
        match self.below(8) {
            6 => format!("({first} < 2 || {second} / 2 {comparison} 2)"),
            7 => format!("(({first} + {second}) % 2 != 0 && {first} {comparison} t)"),
            0 => format!("({first} {comparison} {second} + {})", self.below(3)),
            1 => format!("({first} {comparison} {})", self.word("0 1 5 m t")),
            2 => format!("({first} % {} == 0)", self.between(2, 4)),
            _ => format!("({} {comparison} {})", self.formula(kind, 0), self.formula(kind, 0)),
        }
    }

    fn reduction(&mut self, target: &str, kind: Type) {
        let value = self.formula(kind, 1);
        let line = match self.below(20) {
            0..2 => format!("if ({value} {} {target}) {target} = {value};", self.word("< > <= >=")),
            2 => {
                format!("{target} = ({target} {} {value} ? {target} : {value});", self.word("< >"))
            }
            3 => format!("if {} {target} += {value};", self.nest_condition()),
            4 | 5 if !kind.is_float() => format!("{target} {} {value};", self.word("^= |= &= *=")),
            4 if !self.is_portable => {
                format!("{target} = {}({target}, {value});", self.word("fmin fmax"))
            }
            6 => format!("{target} -= {value};"),
            // These only look like reductions.
            7 => format!("{target} = ({value} - {target});"),
            8 => format!("{target} = (({target} {}) + {value});", self.pick(&["* 3", "/ 2"])),
            9 => format!("{target} += ({value} + ({target} > 9));"),
            10 => format!("if ({value} > {target}) {target} = {};", self.formula(kind, 0)),
            11 if !kind.is_float() => format!("{target} = (({target} + {value}) % 1009);"),
            _ => format!("{target} += {value};"),
        };
        self.line(line);
    }

    /// A sum that may be reordered, and is of whole numbers so that the order does not show.
    fn exact_sum(&mut self) {
        let sum = self.name("s");
        self.line(format!("double {sum} = 0;"));
        self.block("", |this| {
            this.line("#pragma loupec fp(reassociate, contract)");
            this.counted_loop(|this| {
                let array = this.array(|it| !it.kind.is_float());
                let term = array.map_or("3".into(), |array| this.element(&array));
                let (low, high) = (format!("({term} & 255)"), format!("({term} >> 2 & 7)"));
                let update = match this.below(3) {
                    0 => format!("{sum} += {low} * 2.0;"),
                    1 => format!("{sum} += {low} * 3.0 - {high} * 3.0;"),
                    _ => format!("{sum} += {low} + 1.0 + 2.0;"),
                };
                this.line(update);
            });
        });
        self.scope.variables.push(Variable { name: sum, kind: DOUBLE, is_writable: true });
    }

    /// An expression of the sort that vectorizes.
    fn formula(&mut self, kind: Type, depth: i64) -> String {
        if depth == 0 || self.chance(15) {
            return self.term(kind);
        }
        let left = self.formula(kind, depth - 1);
        match self.below(20) {
            0 => self.expression(kind, 2),
            1 => format!("({} ? {left} : {})", self.nest_condition(), self.term(kind)),
            2 if kind.is_float() => format!("{}({left})", self.word("fabs fabsf floor - -")),
            3 if kind.is_float() => format!("({left} / {})", self.word("2 3.0f 7")),
            2 => format!("({left} {} {})", self.word("<< >>"), self.below(9)),
            3 => format!("({left} {} {})", self.word("/ %"), self.divisor(0)),
            4 | 5 if !kind.is_float() => {
                format!("({left} {} {})", self.word("& | ^"), self.term(kind))
            }
            6 if !kind.is_float() => format!("(({}){left})", self.integer_type()),
            _ => format!("({left} {} {})", self.word("+ + - *"), self.formula(kind, depth - 1)),
        }
    }

    /// Arithmetic on bytes, as in an image filter, whose results may or may not fit 16 bits.
    fn filter(&mut self, depth: i64) -> String {
        if depth == 0 {
            return format!("({}){}", self.word("uint8_t uint8_t int8_t"), self.term(INT));
        }
        let [left, right] = [depth - 1, self.below(depth)].map(|depth| self.filter(depth));
        match self.below(10) {
            0 => format!("abs({left})"),
            1 => format!("({left} {} {})", self.word("/ % *"), self.word("2 3 4 9 127 129")),
            2 => format!("({left} {} {})", self.word("<< >>"), self.word("1 2 7 8 15 16")),
            3 => format!("({left} > {right} ? {} : {left})", self.word("255 -1 32767 32768")),
            _ => format!("({left} {} {right})", self.word("+ + - - * & | ^")),
        }
    }

    pub(super) fn term(&mut self, kind: Type) -> String {
        let found = match self.below(10) {
            0..7 => self.array(|_| true).map(|array| (self.element(&array), array.kind)),
            7 | 8 => self.variable(|_| true).map(|variable| (variable.name, variable.kind)),
            _ => None,
        };
        let (text, own) = found.unwrap_or_else(|| (self.between(1, 9).to_string(), INT));
        self.converted(text, own, kind)
    }

    pub(super) fn converted(&mut self, value: String, from: Type, to: Type) -> String {
        match from.is_float() && !to.is_float() {
            true if self.is_portable => format!("({value} > 1)"),
            true => format!("(({to}){value})"),
            false => value,
        }
    }
}
