//! The loop optimizer against brute force: seeded random nests, whose iterations are enumerated here.

mod one_view;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::num::NonZeroUsize;

use fastrand::Rng;
use loupec::passes::loops::{Request, describe};
use loupec::passes::{CacheSizes, Level, Verdict};
use loupec::{Error, Options, Program, RunOptions, Source};

const COUNTERS: [&str; 6] = ["i", "j", "k", "p", "q", "r"];
const ARRAYS: [&str; 3] = ["a", "b", "c"];

/// A constant, a multiple of `n`, and a multiple of each counter around it.
#[derive(Clone, Default)]
struct Form(i64, i64, Vec<i64>);

#[derive(Clone)]
struct Access(usize, Vec<Form>);

enum Item {
    /// The counter's name, its least and greatest value, and its step.
    Loop(usize, Form, Form, i64, Vec<Item>),
    /// Adds to its target if the flag is set, and otherwise overwrites it.
    Statement(Access, Vec<Access>, bool),
}

/// One run of a statement.
struct Instance<'a> {
    item: &'a Item,
    /// The counters around it, and each divided by its step.
    counters: Vec<i64>,
    iteration: Vec<i64>,
}

/// A nest over arrays whose subscripts lie within `reach` of zero.
struct Case {
    root: Item,
    n: i64,
    rank: usize,
    reach: i64,
}

impl Form {
    fn counter(depth: usize, offset: i64) -> Self {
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
    fn source(&self) -> String {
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
        let Item::Loop(_, low, high, step, body) = at.item else { return action(at) };
        let [low, high] = [low, high].map(|end| end.at(self.n, &at.counters));
        let mut counter = if *step > 0 { low } else { high };
        while (low..=high).contains(&counter) {
            at.counters.push(counter);
            at.iteration.push(counter.div_euclid(*step));
            for item in body {
                at.item = item;
                self.visit(at, action);
            }
            at.counters.pop();
            at.iteration.pop();
            counter += step;
        }
    }

    fn enumerate<'a>(&'a self, mut action: impl FnMut(&Instance<'a>)) {
        self.visit(
            &mut Instance { item: &self.root, counters: Vec::new(), iteration: Vec::new() },
            &mut action,
        );
    }

    fn cell(&self, Access(array, forms): &Access, at: &Instance) -> usize {
        forms.iter().fold(*array, |cell, form| {
            cell * 2 * self.reach as usize + (form.at(self.n, &at.counters) + self.reach) as usize
        })
    }

    fn execute(&self, memory: &mut [u32], at: &Instance) {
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
    fn output(&self, run: impl FnOnce(&mut [u32])) -> String {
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

    fn expected(&self) -> String {
        self.output(|memory| self.enumerate(|at| self.execute(memory, at)))
    }

    /// The difference of iterations of every two instances that touch a cell which one of them writes.
    fn vectors(&self) -> BTreeSet<Vec<i64>> {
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

    fn run(&self, options: &Options) -> Result<(String, Program), Error> {
        let program = loupec::compile(Source::new("nest.c", self.source()), options)?;
        let (mut output, mut resources) = (Vec::new(), RunOptions::default());
        resources.threads = NonZeroUsize::new(3);
        program.run(&resources, &mut self.n.to_string().as_bytes(), &mut output)?;
        Ok((String::from_utf8(output).unwrap(), program))
    }
}

fn requesting(steps: &[String], is_forced: bool) -> Options {
    let (mut options, mut request) = (Options::default(), Request::default());
    request.steps = steps.iter().map(|step| step.parse().unwrap()).collect();
    (request.line, request.is_forced) = (Some(3), is_forced);
    (options.request, options.level) = (request, Level::O0);
    options
}

/// A loop with constant, symbolic or triangular bounds.
fn any_loop(
    random: &mut Rng,
    name: usize,
    depth: usize,
    steps: &[i64],
    is_symbolic: bool,
    body: Vec<Item>,
) -> Item {
    let step = steps[random.usize(..steps.len())];
    let mut low = Form(random.i64(0..2), 0, Vec::new());
    let mut high = if is_symbolic {
        Form(-random.i64(0..2), 1, Vec::new())
    } else {
        Form(random.i64(2..7), 0, Vec::new())
    };
    if depth > 0 && step.abs() == 1 && random.u8(..4) == 0 {
        *if random.bool() { &mut low } else { &mut high } = Form::counter(random.usize(..depth), 0);
    }
    Item::Loop(name, low, high, step, body)
}

/// A perfect nest. If it is uniform, all accesses to an array differ only by constants.
fn perfect(random: &mut Rng, is_uniform: bool) -> Case {
    let depth = random.usize(2..=3);
    let linear_part = |random: &mut Rng| -> Vec<Vec<i64>> {
        let row = |own| {
            (0..depth)
                .map(|column| {
                    if random.u8(..5) == 0 { random.i64(-1..=1) } else { i64::from(own == column) }
                })
                .collect()
        };
        (0..depth).map(row).collect()
    };
    let parts = [linear_part(random), linear_part(random)];
    let access = |random: &mut Rng| {
        let array = random.usize(..2);
        let part = if is_uniform { parts[array].clone() } else { linear_part(random) };
        Access(array, part.into_iter().map(|row| Form(random.i64(-1..=1), 0, row)).collect())
    };
    let mut body: Vec<_> = (0..random.usize(1..=2))
        .map(|_| Item::Statement(access(random), vec![access(random)], false))
        .collect();
    let is_symbolic = random.bool();
    for own in (0..depth).rev() {
        body = vec![any_loop(random, own, own, &[1, 1, 1, -1, 2], is_symbolic, body)];
    }
    // Symbolic bounds must be large enough for every dependence to show itself.
    Case { root: body.remove(0), n: 11, rank: depth, reach: 36 }
}

fn unimodular(random: &mut Rng, size: usize) -> Vec<Vec<i64>> {
    let mut matrix: Vec<Vec<_>> =
        (0..size).map(|row| (0..size).map(|column| i64::from(row == column)).collect()).collect();
    for _ in 0..random.usize(1..=3) {
        let row = random.usize(..size);
        let (other, factor) = ((row + random.usize(1..size)) % size, random.i64(-1..=2));
        match random.u8(..4) {
            0 => matrix.swap(row, other),
            1 => matrix[row].iter_mut().for_each(|entry| *entry *= -1),
            _ => {
                matrix[row] = matrix[row]
                    .iter()
                    .zip(&matrix[other])
                    .map(|(own, its)| own + factor * its)
                    .collect()
            }
        }
    }
    matrix
}

fn times(matrix: &[Vec<i64>], vector: &[i64]) -> Vec<i64> {
    matrix
        .iter()
        .map(|row| row.iter().zip(vector).map(|(factor, entry)| factor * entry).sum())
        .collect()
}

/// The number of cases: `NESTS=10` runs ten times as many.
fn cases(count: u64) -> impl Iterator<Item = Rng> {
    (0..count * std::env::var("NESTS").map_or(1, |factor| factor.parse().unwrap()))
        .map(Rng::with_seed)
}

#[test]
fn verdicts_on_matrices_are_safe_and_for_uniform_references_exact() {
    let mut tally = BTreeMap::new();
    for mut random in cases(300) {
        let is_uniform = random.u8(..3) > 0;
        let case = perfect(&mut random, is_uniform);
        let matrix = unimodular(&mut random, case.rank);
        let is_legal =
            case.vectors().iter().all(|vector| times(&matrix, vector) >= vec![0; case.rank]);

        let options = requesting(&[format!("matrix({matrix:?})")], false);
        let program = Program::translate(Source::new("nest.c", case.source()), &options).unwrap();
        let report = describe(program.module(), &options.request, false).unwrap().remove(0);
        let objections = report.transform.unwrap().objections;
        let context = format!("{matrix:?}\n{objections:#?}\n{}", case.source());
        assert!(is_legal || !objections.is_empty(), "an illegal matrix is accepted: {context}");
        assert!(
            !is_legal || !is_uniform || objections.is_empty(),
            "a legal matrix is refused: {context}"
        );
        assert!(
            !is_uniform || objections.iter().all(|text| text.contains("T·v")),
            "no witness: {context}"
        );
        *tally.entry((is_uniform, objections.is_empty())).or_insert(0) += 1;
    }
    assert!(tally.len() == 4 && tally.values().all(|&count| count >= 5), "{tally:?}");
}

/// Every statement's result depends on what came before it, so a missed, repeated or misplaced
/// iteration changes the output.
#[test]
fn a_forced_matrix_visits_each_iteration_once_in_the_new_order() {
    for mut random in cases(60) {
        let case = perfect(&mut random, false);
        let matrix = unimodular(&mut random, case.rank);
        let mut instances = Vec::new();
        case.enumerate(|at| {
            instances.push(Instance {
                item: at.item,
                counters: at.counters.clone(),
                iteration: at.iteration.clone(),
            })
        });
        instances.sort_by_key(|at| times(&matrix, &at.iteration));
        let expected =
            case.output(|memory| instances.iter().for_each(|at| case.execute(memory, at)));
        let found = case.run(&requesting(&[format!("matrix({matrix:?})")], true)).unwrap().0;
        assert_eq!(found, expected, "{matrix:?}\n{}", case.source());
    }
}

/// A tree of loops over two-dimensional arrays, with statements at any depth.
fn imperfect(random: &mut Rng, n: i64, deepest: usize) -> Case {
    fn body(random: &mut Rng, depth: usize, deepest: usize, names: &mut usize) -> Vec<Item> {
        let count = if depth == 0 { 1 } else { [1, 1, 2, 2][random.usize(..4)] };
        let item = |_| {
            if depth < deepest && *names < COUNTERS.len() && (depth == 0 || random.u8(..5) > 0) {
                let name = std::mem::replace(names, *names + 1);
                let inner = body(random, depth + 1, deepest, names);
                return any_loop(random, name, depth, &[1, 1, 1, 1, 1, 1, -1, 2], true, inner);
            }
            let is_by_rows = random.u8(..4) > 0;
            let mut access = |spread: i64| {
                let mut along = [depth.saturating_sub(2), depth - 1]
                    .map(|own| if random.u8(..6) == 0 { random.usize(..depth) } else { own });
                along.rotate_left(usize::from(!is_by_rows));
                let mut forms =
                    along.map(|own| Form::counter(own, random.i64(-spread..=spread) / 2));
                if random.u8(..10) == 0 {
                    forms[1] = Form::default();
                }
                Access(random.usize(..3), forms.into())
            };
            let (target, mut reads) = (access(0), vec![access(2), access(2)]);
            reads.truncate(random.usize(1..=2));
            Item::Statement(target, reads, random.u8(..3) == 0)
        };
        (0..count).map(item).collect()
    }
    Case { root: body(random, 0, deepest, &mut 0).remove(0), n, rank: 2, reach: n + 3 }
}

#[test]
fn requests_on_imperfect_nests_keep_the_result_or_are_refused() {
    let mut accepted = BTreeMap::new();
    for mut random in cases(500) {
        let case = imperfect(&mut random, 9, 3);
        let step = |random: &mut Rng| {
            let [own, other] = [random.usize(..2), random.usize(1..3)].map(|name| COUNTERS[name]);
            match random.u8(..8) {
                0 => format!("interchange({own},{other})"),
                1 => format!("reverse({other})"),
                2 => format!("skew({other},{own},{})", random.i64(-1..=2)),
                3 => format!("tile({})", ["3", "2,4", "3,3"][random.usize(..3)]),
                4 => format!("shift(S{},{own},{})", random.u8(1..=2), random.i64(-2..=2)),
                5 => format!("distribute({own})"),
                _ => format!("fuse({other},{})", COUNTERS[random.usize(2..4)]),
            }
        };
        let steps: Vec<_> = (0..random.usize(1..=2)).map(|_| step(&mut random)).collect();
        match case.run(&requesting(&steps, false)) {
            Ok((found, _)) => {
                assert_eq!(found, case.expected(), "{steps:?}\n{}", case.source());
                steps
                    .iter()
                    .for_each(|step| *accepted.entry(step[..4].to_owned()).or_insert(0) += 1);
            }
            Err(Error::Refused(_) | Error::Usage(_)) => {}
            Err(other) => panic!("{other}\n{steps:?}\n{}", case.source()),
        }
    }
    assert_eq!(accepted.len(), 7, "{accepted:?}");
}

#[test]
fn the_optimizer_s_own_schedules_keep_the_result() {
    let mut unseen = vec![
        "interchange",
        "distribution and",
        "fusion",
        "tiles of",
        "skewed",
        "threads take ranges of it",
        "affine partition",
        "wavefront",
        "lanes",
        "outer loop",
        "distribution: for",
        "partial result",
        "register tile",
        "run together",
    ];
    let mut options = Options::default();
    (options.caches, options.wants_remarks) =
        (Some(CacheSizes { first: 1 << 10, second: 64 << 10 }), true);
    for mut random in cases(150) {
        // Large enough for several tasks, and for tiles that are whole.
        let (n, deepest) =
            if random.bool() { (random.i64(270..300), 2) } else { (random.i64(36..44), 3) };
        let case = imperfect(&mut random, n, deepest);
        let (found, program) =
            case.run(&options).unwrap_or_else(|error| panic!("{error}\n{}", case.source()));
        assert_eq!(found, case.expected(), "n = {n}\n{}", case.source());
        for remark in program
            .remarks()
            .iter()
            .filter(|remark| remark.verdict == Verdict::Applied && remark.location.line == 3)
        {
            unseen.retain(|text| !remark.message.contains(text));
        }
    }
    assert!(unseen.is_empty(), "never applied: {unseen:?}");
}
