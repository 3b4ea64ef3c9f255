//! Dependences are exact, and `deps --steps` shows why.

mod enumeration;
mod working;

use std::collections::BTreeMap;

use loupec::passes::loops::{DependenceReport, NestReport, Request, describe};
use loupec::{Options, Program, Source};

use self::enumeration::{Edge, any_nest, enumerated};
use crate::nests::case::cases;
use crate::support::{assert_has, on_source};

/// What `deps` says of the nests of the function `kernel`.
fn described(source: &str, shows_working: bool) -> Vec<NestReport> {
    let program = Program::translate(Source::new("nest.c", source), &Options::default()).unwrap();
    let mut nests = describe(program.module(), &Request::default(), shows_working).unwrap();
    nests.retain(|nest| nest.function == "kernel");
    nests
}

/// "flow dependence (1) from `a[i]` in S1 to `a[i - 1]` in S1", as in a remark.
fn in_words(dependence: &DependenceReport) -> String {
    let entries = Vec::from_iter(dependence.vector.iter().map(ToString::to_string)).join(", ");
    let [from, to] = [0, 1]
        .map(|end| format!("`{}` in {}", dependence.accesses[end], dependence.statements[end]));
    format!("{} dependence ({entries}) from {from} to {to}", dependence.kind.name())
}

fn edges(nest: &NestReport) -> Vec<Edge> {
    let line = |label: &String| {
        nest.statements.iter().find(|statement| statement.label == *label).unwrap().location.line
    };
    let edge = |dependence: &DependenceReport| Edge {
        kind: dependence.kind.name(),
        array: dependence.name.clone(),
        lines: dependence.statements.each_ref().map(line),
        vector: dependence.vector.iter().map(ToString::to_string).collect(),
    };
    let mut edges: Vec<_> = nest.dependences.iter().map(edge).collect();
    edges.sort();
    edges
}

#[test]
fn dependences_equal_an_enumeration_s() {
    let mut entries = BTreeMap::new();
    let mut nests = 0;
    for mut random in cases(100) {
        let case = any_nest(&mut random, false);
        let (source, expected) = (case.source(), enumerated(&case));
        let found: Vec<_> = described(&source, false).iter().flat_map(edges).collect();
        assert_eq!(found, expected, "{source}");
        for entry in expected.into_iter().flat_map(|edge| edge.vector) {
            let kind = if entry.parse::<i64>().is_ok() { "a distance".into() } else { entry };
            *entries.entry(kind).or_insert(0) += 1;
        }
        nests += 1;
    }
    println!("{nests} nests, with these entries in their vectors: {entries:?}");
    assert_eq!(entries.len(), 6, "{entries:?}");
}

#[test]
fn symbolic_bounds_are_exact_too() {
    let cases: [(&str, &[&str]); 5] = [
        ("for (int j = 0; j < 3; j++) a[3 * i + 5 * j] = i;", &[]),
        ("for (int j = 0; j < 4; j++) a[3 * i + 5 * j] = i;", &["output (5, -3)"]),
        ("for (int j = 0; j < 7; j++) a[3 * i + 5 * j] = i;", &["output (+, -)"]),
        ("a[i + n] = a[i];", &[]),
        ("a[2 * i] = a[2 * (n - i) - 2];", &["anti (+)", "anti (0)", "flow (+)"]),
    ];
    for (body, expected) in cases {
        let source =
            format!("void kernel(int n, int a[]) {{ for (int i = 0; i < n; i++) {body} }}");
        let text = |edge: Edge| format!("{} ({})", edge.kind, edge.vector.join(", "));
        let found: Vec<_> = edges(&described(&source, false)[0]).into_iter().map(text).collect();
        assert_eq!(found, expected, "{body}");
    }
}

const SPREAD: &str = "void kernel(int n, int a[]) {
    for (int i = 0; i < n; i++) for (int j = 0; j < LIMIT; j++) a[3 * i + 5 * j] = i;
}";

#[test]
fn a_transformation_is_refused_only_for_a_pair_in_integers() {
    let verdict =
        |limit| on_source(&format!("deps -D LIMIT={limit} --transform reverse(i)"), SPREAD);
    assert_has(&verdict(3).text(), &["is legal"]);
    assert_has(&verdict(4).text(), &["is illegal", "v = (5, -3)"]);
}

/// The remarks of `-O2`, less the passes that would give the nest other accesses, or split it.
fn remarks(source: &str) -> Vec<String> {
    let mut options = Options::default();
    options.disabled = ["promote", "dse", "schedule"].map(String::from).into();
    options.wants_remarks = true;
    let program = loupec::compile(Source::new("nest.c", source), &options).unwrap();
    let lines = |message: &str| Vec::from_iter(message.lines().map(String::from));
    program.remarks().iter().flat_map(|remark| lines(&remark.message)).collect()
}

/// `-O2` may keep a stored value in a scalar, whose statement then takes a label of its own.
fn unlabelled(text: &str) -> String {
    let mut parts = text.split("` in S");
    let first = parts.next();
    first.into_iter().chain(parts.map(|part| part.trim_start_matches(char::is_numeric))).collect()
}

#[test]
fn a_remark_asserts_only_what_deps_finds() {
    let (mut asserted, mut doubted) = (0, 0);
    for mut random in cases(60) {
        let source = any_nest(&mut random, true).source();
        let source = &source[..source.find("void fill").unwrap()];
        let nests = described(source, false);
        let listed: Vec<_> =
            nests.iter().flat_map(|nest| &nest.dependences).map(in_words).collect();
        for remark in remarks(source).iter().filter(|remark| remark.contains("` in S")) {
            if remark.contains("a possible") {
                assert_has(remark, &["not proven"]);
                doubted += 1;
            } else {
                let is_listed =
                    listed.iter().any(|words| unlabelled(remark).contains(&unlabelled(words)));
                assert!(is_listed, "{remark}\n{listed:#?}\n{source}");
                asserted += 1;
            }
        }
    }
    assert!(asserted >= 10 && doubted >= 1, "{asserted} and {doubted}");
}

#[test]
fn a_remark_says_why_a_dependence_is_not_proven() {
    let cases = [
        ("a[i + 1] = a[i] * 3 + 1;", "the flow dependence (1) from `a[i + 1]` in S1"),
        ("a[b[i]] = i;", "(not proven: a subscript is not affine)"),
        ("if (b[i]) a[i + 1] = a[i] / b[i];", "(not proven: a condition is not affine)"),
        ("for (int j = 0; j < 3; j++) a[3 * i + 5 * j] = i;", "(not proven: only the exact test"),
    ];
    for (body, words) in cases {
        let source = format!(
            "int a[9000000], b[1000000]; void kernel(void) {{ for (int i = 0; i < 1000000; i++) {body} }}"
        );
        let remarks = remarks(&source).join("\n");
        assert_has(&remarks, &[words]);
        assert_eq!(remarks.contains("not proven"), words.contains("not proven"), "{remarks}");
    }
}

/// The only vector is (1, 1), but fractional ones go backward in `j`.
#[test]
fn a_remark_does_not_assert_a_reversal_that_is_only_fractional() {
    let source = "int a[30000][9], b[100][100];
        void kernel(void) {
            for (int i = 0; i < 100; i++) for (int j = 0; j < 100; j++)
                a[101 * i + 103 * j + 204][0] = a[101 * i + 103 * j][0] + b[j][i];
        }";
    let remarks = on_source("explain --only schedule", source).text();
    assert_has(&remarks, &["the flow dependence (1, 1)", "not proven to be in the way"]);
    assert_has(&on_source("deps --transform interchange(i,j)", source).text(), &["is legal"]);
}
