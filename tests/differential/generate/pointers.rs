//! Pointers and the heap. A pointer joins the scope as one more array or variable, so every other
//! kind of statement comes to work through it, and on what it overlaps.

use super::scalars::{INT, Type};
use super::{Array, Generator, Variable, brackets};

/// The declaration of `name` as a pointer to the elements or rows of `array`.
pub(super) fn pointer_to(array: &Array, name: &str) -> String {
    let (qualifier, kind) = (if array.is_writable { "" } else { "const " }, array.kind);
    match &array.extents[1..] {
        [] => format!("{qualifier}{kind} *{name}"),
        inner => format!("{qualifier}{kind} (*{name}){}", brackets(inner)),
    }
}

impl Generator {
    pub(super) fn pointer_statement(&mut self, depth: i64) {
        let written = match self.below(12) {
            0..3 => self.pointer_into_array(),
            3 | 4 => self.pointer_to_scalar(),
            5..8 if depth > 0 => self.walk(depth - 1),
            8 | 9 if depth > 0 => self.heap_block(depth - 1),
            10 => self.swapped_buffers(),
            _ => self.pointer_to_inner_local(),
        };
        written.unwrap_or_else(|| self.assignment());
    }

    /// A call that gives the pointer `array` its memory.
    pub(super) fn allocation(&mut self, array: &Array) -> String {
        let Array { name, kind, extents, .. } = array;
        match self.below(4) {
            0 => format!("calloc({}, sizeof *{name})", extents[0]),
            1 => format!("malloc(sizeof({kind}{}))", brackets(extents)),
            2 => format!("aligned_alloc(8, ({} + (t < 0)) * sizeof {name}[0])", extents[0]),
            _ => format!("malloc({} * sizeof *{name})", extents[0]),
        }
    }

    /// Writes a function that returns one of its pointers, moved on, for each type of global array.
    pub(super) fn pointer_choosers(&mut self) {
        let mut kinds: Vec<Type> = self.scope.arrays.iter().map(|array| array.kind).collect();
        kinds.sort_by_key(|kind| kind.0);
        kinds.dedup();
        for kind in kinds {
            let name = self.name("function");
            self.block(format!("static {kind} *{name}({kind} *p, {kind} *q, int steps)"), |this| {
                this.line(format!("return steps > 0 ? {name}(q + 1, p + 1, steps - 1) : p;"));
            });
            self.choosers.push((kind, name));
        }
    }

    /// Another array that can stand in for this one, or else the same.
    fn array_like(&mut self, array: &Array) -> Array {
        let is_alike = |other: &Array| {
            (other.kind, other.is_writable) == (array.kind, array.is_writable)
                && other.extents[1..] == array.extents[1..]
        };
        self.array(is_alike).unwrap_or_else(|| array.clone())
    }

    fn pointer_into_array(&mut self) -> Option<()> {
        let mut array = self.array(|_| true)?;
        let other = self.array_like(&array);
        let (first, second, name) = (array.name.clone(), &other.name, self.name("q"));
        let length = array.extents[0].min(other.extents[0]);
        let offset = self.below(length.min(4));
        let chooser = self.choosers.iter().find(|it| it.0 == array.kind).cloned();
        let value = match (self.below(5), chooser) {
            _ if self.takes_risk() => format!("{} ? NULL : {first}", self.condition(1)),
            (0, _) => format!("({} ? {first} : {second}) + {offset}", self.condition(1)),
            (1, Some((_, chooser))) if array.is_writable && array.extents.len() == 1 => {
                format!("{chooser}({first}, {second}, {offset})")
            }
            (2, _) => format!("&{first}[{offset}]"),
            _ => format!("{first} + {offset}"),
        };
        self.line(format!("{} = {value};", pointer_to(&array, &name)));
        if self.chance(20) {
            let condition = self.condition(1);
            self.line(format!("if {condition} {name} = {second};"));
        }
        if self.may_print() && self.chance(20) {
            self.line(INT.print(&format!("({name} == {first} + {offset})")));
        }
        (array.name, array.extents[0]) = (name, length - offset);
        self.scope.arrays.push(array);
        Some(())
    }

    fn pointer_to_scalar(&mut self) -> Option<()> {
        let is_addressable = |it: &Variable| it.is_writable && !it.name.starts_with('(');
        let Variable { name: first, kind, .. } = self.variable(is_addressable)?;
        let second = match self.array(|it| it.is_writable && it.kind == kind) {
            Some(array) if self.chance(50) => self.element(&array),
            _ => self.variable(|it| is_addressable(it) && it.kind == kind)?.name,
        };
        let (name, condition) = (self.name("q"), self.condition(1));
        self.line(format!("{kind} *{name} = &{first};"));
        if self.chance(60) {
            self.line(format!("if {condition} {name} = &{second};"));
        }
        self.scope.variables.push(Variable { name: format!("(*{name})"), kind, is_writable: true });
        Some(())
    }

    /// A loop whose counter is a pointer, with a second one that goes along.
    fn walk(&mut self, depth: i64) -> Option<()> {
        let most = self.scope.budget / self.scope.trips;
        let arrays = [(); 2].map(|()| self.array(|it| it.extents.len() == 1));
        let [Some(first), Some(second)] = arrays else { return None };
        let length = first.extents[0].min(second.extents[0]).min(most);
        let end = match self.below(3) {
            _ if self.takes_risk() => (first.extents[0] + 1).to_string(),
            0 => length.to_string(),
            _ => format!("(n < {length} ? n : {length})"),
        };
        let ([lead, follower], start) = ([(); 2].map(|()| self.name("q")), &first.name);
        self.line(format!("{} = {};", pointer_to(&second, &follower), second.name));
        let (from, control) = match self.below(4) {
            0 => (format!("{start} + {end}"), format!("{lead} > {start} && ({lead}--, 1); ")),
            1 => (start.clone(), format!("{lead} != {start} + {end}; ++{lead}, ")),
            2 => (start.clone(), format!("{lead} - {start} < {end}; {lead} += 1, ")),
            _ => (start.clone(), format!("{lead} < {start} + {end}; {lead}++, ")),
        };
        let head = format!("for ({} = {from}; {control}{follower}++)", pointer_to(&first, &lead));
        self.block(head, |this| {
            (this.scope.trips, this.scope.is_in_loop) = (this.scope.trips * length.max(1), true);
            for (name, Array { kind, is_writable, .. }) in [(&lead, &first), (&follower, &second)] {
                let (name, kind, is_writable) = (format!("(*{name})"), *kind, *is_writable);
                this.scope.variables.push(Variable { name, kind, is_writable });
            }
            if first.is_writable && this.chance(60) {
                let (operator, value) = (this.word("= += -="), this.leaf(first.kind));
                this.line(format!("*{lead} {operator} ({})*{follower} + {value};", first.kind));
            } else {
                this.body(depth);
            }
        });
        if self.may_print() {
            self.line(INT.print(&format!("({follower} - {})", second.name)));
        }
        Some(())
    }

    /// Declares a pointer to a new block, and fills that.
    fn new_block(&mut self, kind: Type, length: i64) -> Array {
        let array = Array { name: self.name("q"), kind, extents: vec![length], is_writable: true };
        let (name, allocation) = (&array.name, self.allocation(&array));
        self.line(format!("{} = {allocation};", pointer_to(&array, name)));
        let factor = self.between(1, 9);
        self.each_element(&array, |element| format!("{element} = i * {factor} % 13;"));
        array
    }

    /// A length for a block that is made, filled and freed here.
    fn block_length(&mut self) -> Option<i64> {
        let length = self.pick(&self.sizes.clone()).high + 4;
        (length * self.scope.trips <= self.scope.budget).then_some(length)
    }

    fn heap_block(&mut self, depth: i64) -> Option<()> {
        let (kind, length) = (self.any_type(), self.block_length()?);
        self.block("", |this| {
            // Blocks that leak could exhaust the memory of one run and not of another.
            (this.scope.is_in_loop, this.scope.result) = (false, None);
            let array = this.new_block(kind, length);
            let (name, copy) = (array.name.clone(), this.name("q"));
            this.scope.arrays.push(array);
            this.body(depth);
            this.line(format!("{kind} *{copy} = {name} + 1;"));
            if this.chance(30) {
                this.line(format!("{name} = realloc({name}, {} * sizeof *{name});", length + 3));
                if !this.takes_risk() {
                    this.line(format!("{copy} = {name} + 1;"));
                }
            }
            if this.takes_risk() {
                let (condition, freed) = (this.condition(1), this.pick(&[&name, &name, &copy]));
                this.line(format!("if {condition} free({freed});"));
            }
            this.consume(&format!("{copy}[{}]", length - 2), kind);
            this.line(format!("free({name});"));
        });
        Some(())
    }

    fn swapped_buffers(&mut self) -> Option<()> {
        let (kind, length) = (self.any_type(), self.block_length()?);
        self.block("", |this| {
            let [old, new] = [(); 2].map(|()| this.new_block(kind, length).name);
            this.block("for (int step = 0; step < t; step++)", |this| {
                let end = if this.takes_risk() { length } else { length - 1 };
                let sum = format!("{old}[i - 1] {} {old}[i + 1]", this.word("+ -"));
                this.line(format!("for (int i = 1; i < {end}; i++) {new}[i] = ({sum}) / 2;"));
                // A swap that goes wrong leaves one buffer under both names.
                let last = if this.takes_risk() { old.as_str() } else { "spare" };
                this.line(format!("{kind} *spare = {old}; {old} = {new}; {new} = {last};"));
            });
            this.consume(&format!("({old}[2] + {new}[{}])", length - 2), kind);
            this.line(format!("free({old}); free({new});"));
        });
        Some(())
    }

    /// A pointer that outlives its variable, and is used then only at a risk.
    fn pointer_to_inner_local(&mut self) -> Option<()> {
        let [outer, inner, name] = ["x", "x", "q"].map(|stem| self.name(stem));
        self.line(format!("int {outer} = 1, *{name} = &{outer};"));
        let condition = self.condition(1);
        self.block(format!("if {condition}"), |this| {
            let value = this.expression(INT, 1);
            this.line(format!("int {inner} = {value};"));
            this.line(format!("{name} = &{inner};"));
            this.line(format!("{outer} += *{name};"));
            if !this.takes_risk() {
                this.line(format!("{name} = &{outer};"));
            }
        });
        self.consume(&format!("*{name}"), INT);
        Some(())
    }

    /// Lets `value` affect the output.
    pub(super) fn consume(&mut self, value: &str, kind: Type) {
        match self.variable(|it| it.is_writable && it.kind.is_float() == kind.is_float()) {
            _ if self.may_print() => self.line(kind.print(value)),
            Some(target) => self.line(format!("{} += {value};", target.name)),
            None => self.line(format!("(void){value};")),
        }
    }
}
