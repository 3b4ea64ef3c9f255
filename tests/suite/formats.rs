//! The forms of `deps` that are for slides and exams.

use std::collections::BTreeSet;
use std::process::Command;

use loupec::passes::loops::{Request, describe};
use serde_json::json;

use crate::support::{assert_has, folder, on_file, on_source};

const AWKWARD: &str = "for (i = 1; i < n; i++) for (j = 0; j < n; j++)
    φ_1[i][j] = (φ_1[i - 1][j + 1] % 3 | x) & ~注 ^ j << 2;";

#[test]
fn directions_compare_the_earlier_iteration_with_the_later() {
    let around = "for (i = 0; i < n; i++) for (j = 0; j < n; j++) for (k = 0; k < n; k++)";
    for (statement, directions) in [
        ("a[i][j][k] = a[i - 2][j][k + 1];", ["<", "=", ">"]),
        ("a[i][j][k] = a[i - 1][n - 1][n - 1];", ["<", ">=", ">="]),
        ("a[i][j][k] = a[i - 1][k][j];", ["<", "*", "*"]),
    ] {
        let snippet = format!("{around} {statement}");
        let text = on_source("deps --snippet --directions", &snippet).text();
        assert_has(&text, &[&format!("({})", directions.join(", "))]);
        let answer = on_source("deps --snippet --format json", &snippet).json();
        assert_eq!(answer["nests"][0]["dependences"][0]["directions"], json!(directions));
    }
}

#[test]
fn the_identity_is_never_advised() {
    let around = "for (i = 0; i < n; i++) for (j = 0; j < n; j++)";
    let text = on_source("deps --snippet", format!("{around} a[i][j] = a[i][j - 1];")).text();
    assert!(text.contains("parallel as it stands") && !text.contains("matrix("), "{text}");
    let text = on_source("deps --snippet", format!("{around} a[i][j] = a[i - 1][j];")).text();
    assert_has(&text, &["matrix([[0,1],[1,0]])"]);
}

#[test]
fn markdown_keeps_code_in_its_cell() {
    let text = on_source("deps --snippet --format markdown", AWKWARD).text();
    assert_has(&text, &[r"### \<stdin\>:1:1", r" \| x", "| `(1, -1)` | carried by i |"]);
}

#[test]
fn latex_compiles_with_no_package() {
    let folder = folder(&[("a_b%&#{}.c", AWKWARD)]);
    let words = "deps --snippet --steps --directions --transform skew(j,i,1) --format latex";
    let fragment = on_file(words, &folder.path().join("a_b%&#{}.c")).text();
    assert_has(&fragment, &[r"\begin{tabular}", r"$\phi$", r"\%"]);
    // In a command's argument, as on a slide.
    let document = format!(
        "\\documentclass{{article}}\\newcommand\\slide[1]{{#1}}\\begin{{document}}\n\
         \\slide{{{fragment}}}\\end{{document}}\n"
    );
    std::fs::write(folder.path().join("slide.tex"), document).unwrap();
    let mut latex = Command::new("pdflatex");
    latex.args(["-interaction=nonstopmode", "slide.tex"]).current_dir(folder.path());
    let Ok(finished) = latex.output() else { return eprintln!("skipped: there is no pdflatex") };
    assert!(finished.status.success(), "{}", String::from_utf8_lossy(&finished.stdout));
}

#[test]
fn a_picture_has_an_arrow_for_each_pair_and_marks_the_reversed() {
    let snippet =
        "for (i = 0; i < 3; i++) for (j = 9; j > 0; j -= 3) a[i][j] = a[i - 1][j - 3] < x;";
    let picture = |options: &str| {
        let svg = on_source(&format!("deps --snippet --format svg {options}"), snippet).text();
        let heads = |colour: &str| {
            svg.lines().filter(|line| line.starts_with("<polygon") && line.contains(colour)).count()
        };
        ([svg.matches("<circle").count(), heads("#1a3e8c"), heads("#c4161c")], svg.clone())
    };
    // Each panel has four arrows, and the legend one of each style.
    let (counts, svg) = picture("");
    assert_eq!(counts, [18, 9, 0]);
    assert_has(&svg, &["&lt;stdin&gt;", "After T = ", ">9</text>", ">6</text>"]);
    let (counts, svg) = picture("--transform interchange(i,j)");
    assert_eq!(counts, [18, 5, 5]);
    assert_has(&svg, &["illegal", "reversed"]);
    let (counts, svg) = picture("--transform tile(2,2)");
    assert_eq!(counts, [9, 5, 0]);
    assert_has(&svg, &["not drawn"]);
}

/// The inner loop `k` is not drawn, so projecting it away would bring arrows that are false.
#[test]
fn the_pairs_of_a_sample_are_those_of_an_enumeration() {
    let (mut random, mut options) = (fastrand::Rng::with_seed(1), loupec::Options::default());
    options.is_snippet = true;
    let mut total = 0;
    for _ in 0..12 {
        let [write, read] = [(); 2].map(|()| [2, 3, 4, 30].map(|most| random.i64(-most..=most)));
        let text = |[i, j, k, constant]: [i64; 4]| {
            format!("a[{i} * i + {j} * j + {k} * k + {constant}][0]")
        };
        let snippet = format!(
            "for (i = 0; i < 20; i++) for (j = 0; j < n; j++) {{
                 b[i][j] = 0; for (k = 0; k < 30; k++) {} = {} * k; }}",
            text(write),
            text(read)
        );
        let program =
            loupec::Program::translate(loupec::Source::new("a.c", &snippet), &options).unwrap();
        let nest = &describe(program.module(), &Request::default(), false).unwrap()[0];
        let sample = nest.instances.sample(&[]);
        let cells = |[i, j, k, constant]: [i64; 4], point: usize| {
            let first = i * sample.points[point][0] + j * sample.points[point][1] + constant;
            BTreeSet::from_iter((0..30).map(|inner| first + k * inner))
        };
        let all = (0..sample.points.len()).flat_map(|to| (0..to).map(move |from| [from, to]));
        let expected = all.filter(|&[from, to]| !cells(write, from).is_disjoint(&cells(read, to)));
        let flows = nest
            .dependences
            .iter()
            .zip(&sample.pairs)
            .filter(|(found, _)| found.kind.name() == "flow");
        let found = BTreeSet::from_iter(flows.flat_map(|(_, pairs)| pairs.iter().copied()));
        assert_eq!(found, BTreeSet::from_iter(expected), "{snippet}");
        total += found.len();
    }
    assert!(total > 200);
}

/// One dependence stands for all five pieces of the subscript, and its hull has other pairs too.
#[test]
fn the_pairs_of_a_subscript_in_pieces_are_those_that_meet() {
    let mut options = loupec::Options::default();
    options.is_snippet = true;
    let source = loupec::Source::new("a.c", "for (i = 0; i < n; i++) a[i % 5 + 9] = a[i];");
    let program = loupec::Program::translate(source, &options).unwrap();
    let nest = &describe(program.module(), &Request::default(), false).unwrap()[0];
    let sample = nest.instances.sample(&[]);
    let [written, read]: [fn(i64) -> i64; 2] = [|i| i % 5 + 9, |i| i];
    for (kind, first, then) in [("flow", written, read), ("anti", read, written)] {
        let all = (0..sample.points.len()).flat_map(|to| (0..to).map(move |from| [from, to]));
        let meet =
            |&[from, to]: &[usize; 2]| first(sample.points[from][0]) == then(sample.points[to][0]);
        let at = nest.dependences.iter().position(|found| found.kind.name() == kind).unwrap();
        assert_eq!(BTreeSet::from_iter(sample.pairs[at].clone()), all.filter(meet).collect());
        assert!(!sample.pairs[at].is_empty() && !sample.depends_on_data[at]);
    }
}

#[test]
fn the_window_holds_a_witness_however_far_it_is() {
    let svg =
        on_source("deps --snippet --format svg", "for (i = 0; i < 900; i++) a[i + 500] = a[i];")
            .text();
    assert_has(&svg, &[">500</text>", "left out"]);
    assert!(!svg.contains("none among"), "{svg}");
}
