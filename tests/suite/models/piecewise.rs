//! Random nests with quotients, remainders and joined tests everywhere, against an enumeration.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use crate::nests::case::cases;
use crate::support::on_source;

/// An integer expression: its text, and its value at (i, j).
struct Term(String, Box<dyn Fn(i64, i64) -> i64>);

impl Term {
    fn joined(self, operator: &'static str, Self(text, value): Self) -> Self {
        let apply = move |x: i64, y: i64| match operator {
            "+" => x + y,
            "/" => x / y,
            "%" => x % y,
            ">>" => x >> y,
            "&" => x & y,
            "<" => (x < y).into(),
            ">=" => (x >= y).into(),
            "==" => (x == y).into(),
            "!=" => (x != y).into(),
            "&&" => (x != 0 && y != 0).into(),
            _ => (x != 0 || y != 0).into(),
        };
        let own = self.1;
        Self(
            format!("({} {operator} {text})", self.0),
            Box::new(move |i, j| apply(own(i, j), value(i, j))),
        )
    }
}

fn constant(value: i64) -> Term {
    Term(value.to_string(), Box::new(move |_, _| value))
}

fn affine(random: &mut Rng, has_j: bool) -> Term {
    let [a, b, c] =
        [random.i64(-1..=2), if has_j { random.i64(-1..=2) } else { 0 }, random.i64(-3..=5)];
    let inner = if has_j { format!(" + {b} * j") } else { String::new() };
    Term(format!("({a} * i{inner} + {c})"), Box::new(move |i, j| a * i + b * j + c))
}

fn term(random: &mut Rng, has_j: bool) -> Term {
    let (form, divisor) = (affine(random, has_j), random.i64(2..5));
    match random.u8(..9) {
        0 | 1 => form.joined("/", constant(divisor)),
        2 => form.joined("%", constant(divisor)),
        3 => form.joined(">>", constant(1)),
        4 => form.joined("&", constant(3)),
        5 => {
            let (test, other) =
                (affine(random, has_j).joined("<", constant(4)), affine(random, has_j));
            let text = format!("({} ? {} : {})", test.0, form.0, other.0);
            Term(
                text,
                Box::new(move |i, j| if test.1(i, j) != 0 { form.1(i, j) } else { other.1(i, j) }),
            )
        }
        _ => form,
    }
}

fn condition(random: &mut Rng, has_j: bool) -> Term {
    let mut comparison = || {
        term(random, has_j)
            .joined(["<", ">=", "==", "!="][random.usize(..4)], constant(random.i64(0..3)))
    };
    let [first, second] = [comparison(), comparison()];
    match random.u8(..5) {
        0 => first.joined("&&", second),
        1 => first.joined("||", second),
        2 => first,
        _ => constant(1),
    }
}

/// `for i, if (outer) for (j = start; test; j += step), if (inner) a[write] = a[read] ...`
struct Case {
    outer: Term,
    start: Term,
    test: Term,
    step: i64,
    inner: Term,
    /// The subscripts of the read and of the write.
    subscripts: [Term; 2],
}

/// A dependence's kind, and the depth of the loop that carries it.
type Edge = (String, Option<usize>);

impl Case {
    fn new(random: &mut Rng) -> Self {
        let step: i64 = [1, 1, 1, 2, 3, -1, -2][random.usize(..7)];
        let mut bound = || {
            let (counter, limit) = (Term("j".into(), Box::new(|_, j| j)), term(random, false));
            counter.joined(
                if step > 0 { "<" } else { ">=" },
                limit.joined("+", constant(4 * step.signum())),
            )
        };
        let [first, second] = [bound(), bound()];
        Self {
            test: match random.u8(..4) {
                0 => first.joined("&&", second),
                1 => first.joined("||", second),
                _ => first,
            },
            outer: if random.bool() { constant(1) } else { condition(random, false) },
            start: term(random, false),
            step,
            inner: condition(random, true),
            subscripts: [(); 2].map(|()| term(random, true).joined("+", constant(100))),
        }
    }

    fn source(&self) -> String {
        let Self {
            outer: Term(outer, _),
            start: Term(start, _),
            test: Term(test, _),
            step,
            inner: Term(inner, _),
            subscripts: [Term(read, _), Term(write, _)],
        } = self;
        format!(
            "#include <stdio.h>\nunsigned a[200];
            void kernel(void) {{ for (int i = 0; i < 8; i++) if ({outer})
                for (int j = {start}; {test}; j += {step}) if ({inner}) a[{write}] = a[{read}] * 3 + i + 7 * j; }}
            int main(void) {{ kernel(); for (int k = 0; k < 200; k++) printf(\"%u \", a[k]); }}"
        )
    }

    fn enumerated(&self) -> BTreeSet<Edge> {
        let (mut accesses, mut edges) = (Vec::new(), BTreeSet::new());
        for i in (0..8).filter(|&i| self.outer.1(i, 0) != 0) {
            let all = std::iter::successors(Some(self.start.1(i, 0)), |j| Some(j + self.step));
            for j in
                all.take_while(|&j| self.test.1(i, j) != 0).filter(|&j| self.inner.1(i, j) != 0)
            {
                accesses.extend([0, 1].map(|end| ([i, j], end, self.subscripts[end].1(i, j))));
            }
        }
        for (position, &(earlier, first, cell)) in accesses.iter().enumerate() {
            for &(later, second, _) in
                accesses[position + 1..].iter().filter(|other| other.2 == cell)
            {
                let kind = [[None, Some("anti")], [Some("flow"), Some("output")]][first][second];
                edges.extend(kind.map(|kind| {
                    (kind.into(), (0..2).find(|&depth| earlier[depth] != later[depth]))
                }));
            }
        }
        edges
    }
}

fn edges(nest: &Value) -> BTreeSet<Edge> {
    let edge = |dependence: &Value| {
        let carrier = dependence["vector"].as_array().unwrap().iter().position(|entry| *entry != 0);
        (dependence["kind"].as_str().unwrap().into(), carrier)
    };
    nest["dependences"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|found| found["name"] == "a")
        .map(edge)
        .collect()
}

#[test]
fn dependences_in_pieces_equal_an_enumeration_s() {
    let (mut all, mut exact) = (0, 0);
    for mut random in cases(25) {
        let case = Case::new(&mut random);
        let (source, expected) = (case.source(), case.enumerated());
        for view in ["", " --as-written"] {
            let answer =
                on_source(&format!("deps --format json --function kernel{view}"), &source).json();
            let (nest, is_reached) = (&answer["nests"][0], !expected.is_empty());
            // Past the budget of cases an answer may be a refusal, or cautious, but never too small.
            let is_modelled = nest["loops"].as_array().is_some_and(|loops| loops.len() == 2);
            assert!(!is_modelled || edges(nest).is_superset(&expected), "{view}\n{source}");
            let is_exact =
                (is_modelled || !is_reached) && (!is_modelled || edges(nest) == expected);
            if !is_exact {
                println!(
                    "{view} {} {:?} {expected:?}\n{source}",
                    nest["reason"],
                    is_modelled.then(|| edges(nest))
                );
            }
            (all, exact) = (all + 1, exact + usize::from(is_exact));
        }
    }
    println!("{exact} of {all} answers are exact");
    assert!(exact * 100 >= all * 95, "{exact} of {all}");
}

#[test]
fn a_transformation_of_a_nest_in_pieces_keeps_its_results() {
    let mut applied = 0;
    for mut random in cases(25) {
        let source = Case::new(&mut random).source();
        let step = ["reverse(i)", "reverse(j)", "interchange(i,j)", "skew(j,i,1)", "tile(2,3)"]
            [random.usize(..5)];
        let expected = on_source("run --interpret -O0", &source).text();
        assert_eq!(on_source("run --interpret", &source).text(), expected, "{source}");
        match on_source(&format!("run --interpret -O0 --nest 3 --transform {step}"), &source)
            .success()
        {
            Ok(found) => {
                assert_eq!(found, expected, "{step}\n{source}");
                applied += 1;
            }
            Err(message) => assert!(
                ["illegal", "cannot be", "no loop", "no nest"]
                    .iter()
                    .any(|why| message.contains(why)),
                "{message}\n{source}"
            ),
        }
    }
    assert!(applied >= 5, "{applied}");
}
