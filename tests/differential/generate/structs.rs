//! Structs: in arrays, by value and by address. Their members join the scope under their paths.

use super::scalars::{INT, LONG, Type};
use super::{Array, Generator, Variable};

/// The extent of the member that is an array.
const ROW: i64 = 5;

/// The paths of the scalar members.
const SCALARS: [&str; 4] = ["tag", "inner.x", "inner.y", "last"];

/// A program's `struct`, and what it has of that type.
#[derive(Clone)]
pub(super) struct Record {
    /// How its type is written.
    name: String,
    /// The types of [`SCALARS`], and of the elements of `row`.
    kinds: [Type; 5],
    table: Array,
    /// A function that takes one by value and another by address, and returns a third.
    mixer: String,
}

impl Generator {
    pub(super) fn define_record(&mut self) {
        let kinds @ [tag, x, y, last, row] = [(); 5].map(|()| self.any_type());
        self.line(format!("struct pair {{ {x} x; {y} y; }};"));
        let members = format!("{{ {tag} tag; struct pair inner; {row} row[{ROW}]; {last} last; }}");
        let (definition, name) = match self.chance(50) {
            true => (format!("typedef struct {members} Record;"), "Record"),
            false => (format!("struct record {members};"), "struct record"),
        };
        self.line(definition);
        let [single, table, mixer] = ["s", "s", "function"].map(|stem| self.name(stem));
        let length = self.sizes[0].high.min(400) + super::MARGIN;
        let table = Array { name: table, kind: INT, extents: vec![length], is_writable: true };
        let record = Record { name: name.into(), kinds, table, mixer };
        let [first, second] = [(); 2].map(|()| self.initializer(&record, Self::constant));
        self.line(format!("{name} {single} = {first};"));
        self.line(format!("{name} {}[{length}] = {{[2] = {second}}};", record.table.name));
        self.block(format!("static {name} {}({name} a, const {name} *b)", record.mixer), |this| {
            this.line("a.inner = b->inner;");
            this.line(format!("a.row[{}] += b->row[1] + 1;", ROW - 1));
            this.line("a.last = a.last + (*b).last / 2;");
            this.line("return a;");
        });
        self.add_members(&record, &format!("{single}."));
        self.record = Some(record);
    }

    fn initializer(&mut self, record: &Record, value: fn(&mut Self, Type) -> String) -> String {
        let [tag, x, y, last, row] = record.kinds.map(|kind| value(self, kind));
        match self.below(4) {
            0 => format!("{{{tag}, {{{x}, {y}}}, {{{row}}}, {last}}}"),
            1 => format!("{{{tag}, {x}, {y}, {row}}}"),
            2 => format!("{{.last = {last}, .inner.y = {y}, .row[1] = {row}, {row}}}"),
            _ => format!("{{.inner = {{{x}}}, {{[3] = {row}}}, .tag = {tag}}}"),
        }
    }

    /// Brings the members into scope, where `prefix` comes before each.
    fn add_members(&mut self, record: &Record, prefix: &str) {
        for (path, kind) in SCALARS.into_iter().zip(record.kinds) {
            let name = format!("{prefix}{path}");
            self.scope.variables.push(Variable { name, kind, is_writable: true });
        }
        let (name, kind) = (format!("{prefix}row"), record.kinds[4]);
        self.scope.arrays.push(Array { name, kind, extents: vec![ROW], is_writable: true });
    }

    pub(super) fn struct_statement(&mut self, depth: i64) {
        let Some(record) = self.record.clone().filter(|_| !self.scope.is_pure) else {
            return self.assignment();
        };
        let (Record { name: kind, table, mixer, .. }, name) = (&record, self.name("s"));
        let [first, second] = [(); 2].map(|()| self.element(table));
        match self.below(10) {
            0 | 1 => {
                let initializer = self.initializer(&record, Self::leaf);
                let value = self.pick(&[initializer, first]);
                self.line(format!("{kind} {name} = {value};"));
                self.add_members(&record, &format!("{name}."));
            }
            2 => {
                self.line(format!("{kind} *{name} = &{first};"));
                self.add_members(&record, &format!("{name}->"));
            }
            3 => {
                let literal = format!("({kind}){}", self.initializer(&record, Self::leaf));
                let call = format!("{mixer}({second}, {} + 2)", table.name);
                let value = self.pick(&[literal, call, second]);
                self.line(format!("{kind} {name} = {value};"));
                self.line(format!("{first} = {name};"));
            }
            4 => self.line(format!("memmove(&{first}, &{second}, sizeof({kind}));")),
            5 => self.line(format!("memset(&{first}, 0, sizeof {}[0]);", table.name)),
            _ if depth > 0 && self.scope.trips * 8 <= self.scope.budget => {
                self.counted_loop(|this| this.update_records(&record))
            }
            _ => self.update_records(&record),
        }
    }

    fn update_records(&mut self, record: &Record) {
        for _ in 0..self.between(1, 3) {
            let [target, source] = [(); 2].map(|()| self.element(&record.table));
            let [written, read] = [(); 2].map(|()| self.random.usize(..SCALARS.len()));
            let (kind, operator) = (record.kinds[written], self.word("= += -="));
            let read =
                if record.kinds[read].is_float() == kind.is_float() { read } else { written };
            let (written, read, value) = (SCALARS[written], SCALARS[read], self.leaf(kind));
            self.line(format!("{target}.{written} {operator} {source}.{read} + {value};"));
        }
    }

    pub(super) fn print_records(&mut self) {
        let Some(Record { table, kinds, .. }) = self.record.clone() else { return };
        for (path, kind) in SCALARS.into_iter().chain(["row[4]"]).zip(kinds) {
            self.each_element(&table, |element| kind.print(&format!("{element}.{path}")));
        }
        self.line(LONG.print(&format!("sizeof {}", table.name)));
    }
}
