//! A nest as plain data, which can be written as C and enumerated.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::num::NonZeroUsize;

use fastrand::Rng;
use loupec::{Error, Options, Program, RunOptions, Source};

pub const COUNTERS: [&str; 6] = ["i", "j", "k", "p", "q", "r"];
pub const ARRAYS: [&str; 3] = ["a", "b", "c"];

/// A constant, a multiple of `n`, and a multiple of each counter around it.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Form(pub i64, pub i64, pub Vec<i64>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access(pub usize, pub Vec<Form>);

pub enum Item {
    /// The counter's name, its least and greatest value, and its step.
    Loop(usize, Form, Form, i64, Vec<Item>),
    /// Runs its body if the form is at least zero or, if the flag is set, is zero.
    If(Form, bool, Vec<Item>),
    /// Adds to its target if the flag is set, and otherwise overwrites it.
    Statement(Access, Vec<Access>, bool),
}

/// One run of a statement.
pub struct Instance<'a> {
    pub item: &'a Item,
    /// The counters around it, and each divided by its step. A long step counts from the outer
    /// counter that its loop starts at, if there is one.
    pub counters: Vec<i64>,
    pub iteration: Vec<i64>,
}

/// A nest over arrays whose subscripts lie within `reach` of zero.
pub struct Case {
    pub root: Item,
    pub n: i64,
    pub rank: usize,
    pub reach: i64,
}

impl Form {
    pub fn counter(depth: usize, offset: i64) -> Self {
        Self(offset, 0, (0..=depth).map(|own| i64::from(own == depth)).collect())
    }

    fn at(&self, n: i64, counters: &[i64]) -> i64 {
        self.0
            + self.1 * n
            + self.2.iter().zip(counters).map(|(factor, value)| factor * value).sum::<i64>()
    }

    fn text(&self, names: &[&str]) -> String {
        let terms = self.2.iter().zip(names).chain([(&self.1, &"n")]).filter(|term| *term.0 != 0);
        terms
            .map(|(factor, name)| format!("{factor} * {name} + "))
            .chain([self.0.to_string()])
            .collect()
    }
}

impl Case {
    fn size(&self) -> usize {
        (2 * self.reach as usize).pow(self.rank as u32)
    }

    /// The program, whose nest starts on line 3.
    pub fn source(&self) -> String {
        let (extents, size) = (format!("[{}]", 2 * self.reach).repeat(self.rank), self.size());
        let mut text =
            format!("unsigned a{extents}, b{extents}, c{extents};\nvoid kernel(int n) {{\n");
        self.write(&self.root, &mut Vec::new(), &mut text);
        text + &format!(
            "}}
            void fill(unsigned x[], unsigned seed) {{ int at = 0; do x[at] = at * 2654435761u + seed; while (++at < {size}); }}
            void show(unsigned x[]) {{ unsigned sum = 0; int at = 0; do sum = sum * 31 + x[at]; while (++at < {size}); printf(\"%u \", sum); }}
            int main(void) {{ fill(a, 0); fill(b, 1); fill(c, 2); int n; scanf(\"%d\", &n); kernel(n); show(a); show(b); show(c); }}"
        )
    }

    fn write(&self, item: &Item, names: &mut Vec<&str>, text: &mut String) {
        match item {
            Item::Loop(name, low, high, step, body) => {
                let (name, [low, high]) = (COUNTERS[*name], [low, high].map(|end| end.text(names)));
                let (start, test) = if *step > 0 {
                    (low, format!("<= {high}"))
                } else {
                    (high, format!(">= {low}"))
                };
                writeln!(text, "for (int {name} = {start}; {name} {test}; {name} += {step}) {{")
                    .unwrap();
                names.push(name);
                body.iter().for_each(|item| self.write(item, names, text));
                names.pop();
                text.push_str("}\n");
            }
            Item::If(form, is_equation, body) => {
                let relation = if *is_equation { "==" } else { ">=" };
                writeln!(text, "if ({} {relation} 0) {{", form.text(names)).unwrap();
                body.iter().for_each(|item| self.write(item, names, text));
                text.push_str("}\n");
            }
            Item::Statement(target, reads, adds) => {
                let spell = |Access(array, forms): &Access| {
                    let subscripts =
                        forms.iter().map(|form| format!("[{} + {}]", form.text(names), self.reach));
                    ARRAYS[*array].to_owned() + &subscripts.collect::<String>()
                };
                let reads: String = reads
                    .iter()
                    .zip([3, 5, 7])
                    .map(|(read, factor)| format!("{} * {factor} + ", spell(read)))
                    .collect();
                let operator = if *adds { "+=" } else { "=" };
                writeln!(
                    text,
                    "{} {operator} ({reads}{}) ^ 21;",
                    spell(target),
                    names.join(" + 4 * ")
                )
                .unwrap();
            }
        }
    }

    fn visit<'a>(&self, at: &mut Instance<'a>, action: &mut dyn FnMut(&Instance<'a>)) {
        if let Item::If(form, is_equation, body) = at.item {
            let value = form.at(self.n, &at.counters);
            for item in body.iter().filter(|_| value == 0 || value > 0 && !is_equation) {
                at.item = item;
                self.visit(at, action);
            }
            return;
        }
        let Item::Loop(_, low, high, step, body) = at.item else { return action(at) };
        let start = if *step > 0 { low } else { high };
        let origin = if step.abs() > 1 { start.at(0, &at.counters) - start.0 } else { 0 };
        let [low, high] = [low, high].map(|end| end.at(self.n, &at.counters));
        let mut counter = if *step > 0 { low } else { high };
        while (low..=high).contains(&counter) {
            at.counters.push(counter);
            at.iteration.push((counter - origin).div_euclid(*step));
            for item in body {
                at.item = item;
                self.visit(at, action);
            }
            at.counters.pop();
            at.iteration.pop();
            counter += step;
        }
    }

    pub fn enumerate<'a>(&'a self, mut action: impl FnMut(&Instance<'a>)) {
        self.visit(
            &mut Instance { item: &self.root, counters: Vec::new(), iteration: Vec::new() },
            &mut action,
        );
    }

    pub fn cell(&self, Access(array, forms): &Access, at: &Instance) -> usize {
        forms.iter().fold(*array, |cell, form| {
            cell * 2 * self.reach as usize + (form.at(self.n, &at.counters) + self.reach) as usize
        })
    }

    pub fn execute(&self, memory: &mut [u32], at: &Instance) {
        let Item::Statement(target, reads, adds) = at.item else { unreachable!() };
        let start = at.counters[0] + 4 * at.counters[1..].iter().sum::<i64>();
        let terms = reads
            .iter()
            .zip([3, 5, 7])
            .map(|(read, factor)| memory[self.cell(read, at)].wrapping_mul(factor));
        let (value, cell) =
            (terms.fold(start as u32, u32::wrapping_add) ^ 21, self.cell(target, at));
        memory[cell] = value.wrapping_add(if *adds { memory[cell] } else { 0 });
    }

    /// What the program prints, if `run` does its nest's work.
    pub fn output(&self, run: impl FnOnce(&mut [u32])) -> String {
        let initial = |cell: usize| {
            ((cell % self.size()) as u32)
                .wrapping_mul(2654435761)
                .wrapping_add((cell / self.size()) as u32)
        };
        let mut memory: Vec<_> = (0..3 * self.size()).map(initial).collect();
        run(&mut memory);
        let sum = |array: &[u32]| {
            array.iter().fold(0_u32, |sum, &value| sum.wrapping_mul(31).wrapping_add(value))
        };
        memory.chunks(self.size()).map(|array| format!("{} ", sum(array))).collect()
    }

    pub fn expected(&self) -> String {
        self.output(|memory| self.enumerate(|at| self.execute(memory, at)))
    }

    /// The difference of iterations of every two instances that touch a cell which one of them writes.
    pub fn vectors(&self) -> BTreeSet<Vec<i64>> {
        let (mut touches, mut vectors) =
            (BTreeMap::<usize, Vec<(Vec<i64>, bool)>>::new(), BTreeSet::new());
        self.enumerate(|at| {
            let Item::Statement(target, reads, _) = at.item else { unreachable!() };
            for (access, writes) in reads.iter().map(|read| (read, false)).chain([(target, true)]) {
                let earlier = touches.entry(self.cell(access, at)).or_default();
                let conflicts = earlier.iter().filter(|touch| writes || touch.1);
                vectors.extend(conflicts.map(|touch| {
                    at.iteration.iter().zip(&touch.0).map(|(late, early)| late - early).collect()
                }));
                earlier.push((at.iteration.clone(), writes));
            }
        });
        vectors
    }

    pub fn run(&self, options: &Options) -> Result<(String, Program), Error> {
        let program = loupec::compile(Source::new("nest.c", self.source()), options)?;
        let (mut output, mut resources) = (Vec::new(), RunOptions::default());
        resources.threads = NonZeroUsize::new(3);
        program.run(&resources, &mut self.n.to_string().as_bytes(), &mut output)?;
        Ok((String::from_utf8(output).unwrap(), program))
    }
}

/// The number of cases: `NESTS=10` runs ten times as many.
pub fn cases(count: u64) -> impl Iterator<Item = Rng> {
    (0..count * std::env::var("NESTS").map_or(1, |factor| factor.parse().unwrap()))
        .map(Rng::with_seed)
}
