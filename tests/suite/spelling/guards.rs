//! A guard holds exactly where the accesses are in bounds, and reads as a person would write it.

use fastrand::Rng;

use super::ARRAYS;
use crate::nests::case::cases;
use crate::support::{folder, on_file, on_source};

const NAMES: [&str; 5] = ["n", "m", "i", "j", "k"];

/// The values that `n` and `m` each take.
const SIZES: std::ops::Range<i64> = -3..17;

/// Up to the guard, with nothing after it that would move or merge its blocks.
const PASSES: &str = "ssa,simplify,simplify-cfg,cse,dce,licm,hoist-checks";

/// How many nests go into one file.
const BATCH: usize = 40;

const FLOOR_DIV: &str = "int floor_div(int x, int y) { return x / y - (x % y < 0); }\n";

/// A constant, and a multiple of each of [`NAMES`].
#[derive(Clone)]
struct Form(i64, [i64; 5]);

enum Item {
    /// The counter's first value, its limit and its step.
    Loop(Form, Form, i64, Vec<Item>),
    /// The body runs if the form is positive.
    If(Form, Box<Item>),
    /// A subscript of `to`, and one of `from`.
    Copy([Form; 2]),
}

/// A nest over two arrays, which are either globals or its parameters.
struct Case {
    root: Item,
    lengths: [i64; 2],
    has_parameters: bool,
}

impl Form {
    fn of(constant: i64, terms: &[(usize, i64)]) -> Self {
        let mut factors = [0; 5];
        terms.iter().for_each(|&(name, factor)| factors[name] += factor);
        Self(constant, factors)
    }

    fn at(&self, values: &[i64]) -> i64 {
        self.0 + self.1.iter().zip(values).map(|(factor, value)| factor * value).sum::<i64>()
    }

    fn text(&self) -> String {
        let terms = self.1.iter().zip(NAMES).filter(|(factor, _)| **factor != 0);
        terms
            .map(|(factor, name)| format!("{factor} * {name} + "))
            .chain([self.0.to_string()])
            .collect()
    }
}

impl Item {
    /// A loop whose counter is `NAMES[own]`.
    fn random_loop(random: &mut Rng, own: usize) -> Self {
        let step = [1, 1, 1, 2, 2, 3, 4, -1, -2][random.usize(..9)];
        let size = Form::of(random.i64(-2..2), &[(random.usize(..2), 1)]);
        let small = Form::of(random.i64(0..3), &[]);
        let outer = Form::of(random.i64(0..2), &[(own - 1, 1)]);
        let (low, high) = match random.u8(..6) {
            0 if own > 2 => (outer, size),
            1 if own > 2 => (small, outer),
            2 if own > 2 => (small, Form::of(random.i64(3..6), &[])),
            _ => (small, size),
        };
        let mut body = Vec::new();
        for _ in 0..random.u8(1..3) {
            body.push(match random.u8(..6) {
                0 | 1 if own < 4 => Self::random_loop(random, own + 1),
                2 => {
                    let (name, sign) = (random.usize(..=own), if random.bool() { 1 } else { -1 });
                    Self::If(
                        Form::of(-sign * random.i64(2..9), &[(name, sign)]),
                        Self::copy(random, own).into(),
                    )
                }
                _ => Self::copy(random, own),
            });
        }
        let (first, limit) = if step > 0 { (low, high) } else { (high, low) };
        Self::Loop(first, limit, step, body)
    }

    fn copy(random: &mut Rng, own: usize) -> Self {
        Self::Copy([(); 2].map(|()| {
            let (name, other) = (random.usize(2..=own), random.usize(..=own));
            match random.u8(..6) {
                0 => Form::of(random.i64(0..2), &[(name, 1), (other, 1)]),
                1 => Form::of(random.i64(8..12), &[(name, -1)]),
                2 => Form::of(random.i64(0..2), &[(name, 2)]),
                _ => Form::of(random.i64(0..3), &[(name, 1)]),
            }
        }))
    }

    fn text(&self, own: usize) -> String {
        match self {
            Self::Loop(first, limit, step, body) => {
                let (name, relation) = (NAMES[own], if *step > 0 { "<" } else { ">=" });
                let body: String = body.iter().map(|item| item.text(own + 1)).collect();
                let (first, limit) = (first.text(), limit.text());
                format!(
                    "for (int {name} = {first}; {name} {relation} {limit}; {name} += {step}) {{ {body}}} "
                )
            }
            Self::If(test, body) => format!("if ({} > 0) {}", test.text(), body.text(own)),
            Self::Copy([to, from]) => format!("to[{}] += from[{}]; ", to.text(), from.text()),
        }
    }

    /// Collects the subscripts of each instance.
    fn run(&self, values: &mut Vec<i64>, subscripts: &mut Vec<[i64; 2]>) {
        match self {
            Self::Loop(first, limit, step, body) => {
                let (mut counter, limit) = (first.at(values), limit.at(values));
                while (counter < limit) == (*step > 0) {
                    values.push(counter);
                    body.iter().for_each(|item| item.run(values, subscripts));
                    values.pop();
                    counter += step;
                }
            }
            Self::If(test, body) if test.at(values) > 0 => body.run(values, subscripts),
            Self::If(..) => {}
            Self::Copy(forms) => subscripts.push(forms.each_ref().map(|form| form.at(values))),
        }
    }
}

impl Case {
    fn new(mut random: Rng) -> Self {
        let root = Item::random_loop(&mut random, 2);
        Self { root, lengths: [(); 2].map(|()| random.i64(12..18)), has_parameters: random.bool() }
    }

    /// The arrays, and the function with the nest.
    fn function(&self, number: usize) -> String {
        let ([to, from], nest) = (self.lengths, self.root.text(2));
        let parameters = if self.has_parameters { ", int to[], int from[]" } else { "" };
        let code = format!(
            "int to[{to}], from[{from}];\nvoid nest{number}(int n, int m{parameters}) {{ {nest}}}\n"
        );
        code.replace("to[", &format!("to{number}[")).replace("from[", &format!("from{number}["))
    }

    fn call(&self, number: usize) -> String {
        let arrays = format!(", to{number}, from{number}");
        format!("nest{number}(n, m{})", if self.has_parameters { &arrays } else { "" })
    }

    /// For each `n` and `m`, whether all accesses are in bounds, and whether there are any.
    fn truths(&self) -> impl Iterator<Item = ([i64; 2], bool, bool)> {
        SIZES.flat_map(|n| SIZES.map(move |m| [n, m])).map(|sizes| {
            let mut all = Vec::new();
            self.root.run(&mut sizes.to_vec(), &mut all);
            let fits = |pair: &[i64; 2]| (0..2).all(|at| (0..self.lengths[at]).contains(&pair[at]));
            (sizes, all.iter().all(fits), !all.is_empty())
        })
    }
}

/// A `main` that prints a line for each action, which it does for every `n` and `m`. Its loops have
/// no model.
fn driver(actions: impl Iterator<Item = String>) -> String {
    let (start, end) = (SIZES.start, SIZES.end);
    let each = actions.map(|action| {
        format!("for (int n = {start}; n < {end}; n++) for (int m = {start}; m < {end}; m++) {{ {action}; putchar(' '); }} puts(\"\");\n")
    });
    format!("int main(void) {{ {} }}", String::from_iter(each))
}

/// The same IR, in which a function only prints whether its guard holds, in short runs too.
fn with_bare_guards(ir: &str) -> String {
    let line = |line: &str| match line.trim_start().strip_prefix("branch %guard, ") {
        Some(_) => {
            "%passes = select i32 %guard, 49, 48\n%printed = putchar %passes\nreturn\n".into()
        }
        None if let Some((_, rest)) = line.split_once(", nest.long") => {
            format!("jump nest.long{}\n", &rest[..rest.find(',').unwrap()])
        }
        None => format!("{line}\n"),
    };
    ir.lines().map(line).collect()
}

#[test]
fn a_guard_holds_exactly_where_the_accesses_are_in_bounds() {
    let all: Vec<_> = cases(BATCH as u64).map(Case::new).collect();
    let guarded: usize = all.chunks(BATCH).map(examine).sum();
    println!("of {} nests, {guarded} have a guard and no other check", all.len());
    assert!(guarded * 2 > all.len());
}

/// Runs each guard, and evaluates its words as C. Returns the number of guards.
fn examine(batch: &[Case]) -> usize {
    let functions: String =
        batch.iter().enumerate().map(|(number, case)| case.function(number)).collect();
    let listing = on_source(&format!("emit loops --passes {PASSES}"), &functions).text();
    let words = |number: usize| {
        let nest = listing.split_once(&format!(", in nest{number}\n"))?.1.split("\n\n").next()?;
        let guard = nest.lines().next()?.strip_prefix("// the original nest runs unless ")?;
        // An access that is out of bounds for all sizes keeps its check.
        (!nest.contains("check_")).then_some((number, guard))
    };
    let guarded: Vec<_> = (0..batch.len()).filter_map(words).collect();

    let source = functions + &driver(guarded.iter().map(|&(number, _)| batch[number].call(number)));
    let ir = on_source(&format!("emit ir --passes {PASSES}"), source).text();
    let files = folder(&[("guards.ir", &with_bare_guards(&ir))]);
    let tested = on_file("run -O0 --interpret", &files.path().join("guards.ir")).text();
    let says = |&(number, guard): &(usize, &str)| match batch[number].has_parameters {
        true => String::new(),
        false => format!("putchar('0' + ({guard}))"),
    };
    let said =
        on_source("run -O0 --interpret", FLOOR_DIV.to_owned() + &driver(guarded.iter().map(says)))
            .text();

    for (&(number, guard), (tested, said)) in guarded.iter().zip(tested.lines().zip(said.lines())) {
        let (case, answers) = (&batch[number], tested.split(' ').zip(said.split(' ')));
        let code = ir.split_once(&format!("function @nest{number}(")).unwrap().1;
        let tests_length = code.split_once("\n}").unwrap().0.contains("nest.long");
        // An empty run does not get past the test of its length, and the guard counts on that.
        let is_asked = |((_, _, runs), _): &((_, _, bool), _)| *runs || !tests_length;
        for ((sizes, is_in_bounds, runs), (tested, said)) in
            case.truths().zip(answers).filter(is_asked)
        {
            let truth = if is_in_bounds { "1" } else { "0" };
            let is_said = said == truth || !runs || case.has_parameters;
            assert!(
                tested == truth && is_said,
                "at {sizes:?} the guard is {tested} and `{guard}` is {said}, not {truth}, in\n{}",
                case.function(number)
            );
        }
    }
    guarded.len()
}

#[test]
fn a_guard_is_put_in_few_words() {
    let square = "for (int i = 0; i < n; i++) for (int j = 0; j < k; j++)";
    for (nest, expected) in [
        ("for (int i = 0; i < n; i += 2) a[i + 1] = 0;", "n <= 100"),
        ("for (int i = 0; i <= n; i++) a[i] = a[i + 1] + b[i];", "n <= 98"),
        ("for (unsigned i = 0; i < x; i++) a[i] = 0;", "x <= 100"),
        ("for (int i = 0; i < n; i++) a[i + k] = 0;", "k >= 0, n + k <= 100"),
        (
            "for (int i = 0; i < n; i++) if (k > 3) a[i] = 0; else f[0] += 1;",
            "(k <= 3 || n <= 100)",
        ),
        ("for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) m[i][j] = 0;", "n <= 20"),
        (
            "for (int i = 1; i < n; i++) p[i] = a[i];",
            "n <= 100, in_bounds(p[1 ... n - 1]), apart(a, p)",
        ),
        (
            "for (int i = 0; i < (n & 255); i++) a[i] = b[k & 63] / ((k & 7) + 1);",
            "(n & 255) <= 100",
        ),
        ("while (n > 0) a[n--] = 0;", "n <= 99"),
        (&format!("{square} m[i][j] = 0;"), "n <= 20, k <= 30"),
        (&format!("{square} a[i * k + j] = 0;"), "n * k <= 100"),
        (
            &format!("{square} p[i * k + j] = p[(i + 1) * k + j];"),
            "in_bounds(p[0 ... n * k + k - 1])",
        ),
    ] {
        let source = format!("{ARRAYS} void nest(int n, int k, unsigned x, int p[]) {{ {nest} }}");
        let answer = on_source("deps --format json", source).json();
        let clauses = answer["nests"][0]["assumptions"].as_array().unwrap();
        let found =
            Vec::from_iter(clauses.iter().map(|clause| clause.as_str().unwrap())).join(", ");
        assert_eq!(found, expected, "{nest}");
    }
}
