//! `deps --steps`.

use super::enumeration::any_nest;
use super::{described, in_words};
use crate::nests::case::cases;
use crate::support::assert_has;

fn working(nest: &str) -> String {
    let source = format!("int a[400], b[40][40], s; void kernel(int n) {{ {nest} }}");
    described(&source, true).remove(0).working.join("\n")
}

#[test]
fn each_pair_of_subscripts_is_classified() {
    let cases = [
        ("b[0][i] = b[1][i];", ["ZIV: 0 == 1", "never holds"]),
        ("a[i + 2] = a[i];", ["strong SIV: i - i' == -2", "i' - i is 2"]),
        ("a[2 * i] = a[2 * i + 1];", ["i' - i is -1/2", "2 does not divide 1"]),
        ("a[2 * i] = a[6];", ["weak-zero SIV: 2 * i == 6", "only if i is 3"]),
        ("a[i] = a[9 - i];", ["weak-crossing SIV: i + i' == 9", "equally far from 9/2"]),
        ("a[2 * i] = a[i + 20];", ["is weak SIV", "-9 <= 2 * i - i' <= 18, and 20 lies outside"]),
        ("for (int j = 0; j < 5; j++) a[i + j] = a[i];", ["MIV", "0 <= j' <= 4"]),
        ("a[b[0][i]] = 1;", ["subscript 1 is not affine", "a possible output dependence (+)"]),
    ];
    for (body, words) in cases {
        assert_has(&working(&format!("for (int i = 0; i < 10; i++) {body}")), &words);
    }
}

#[test]
fn each_test_settles_what_the_one_before_it_cannot() {
    let square = "for (int i = 0; i < 10; i++) for (int j = 0; j < 10; j++)";
    assert_has(
        &working(&format!("{square} a[10 * i + j + 150] = a[2 * i + 3 * j];")),
        &["1 divides 150", "-45 <= 10 * i + j - 2 * i' - 3 * j' <= 99, and -150 lies outside"],
    );
    assert_has(
        &working("for (int i = 0; i < n; i++) a[i + n] = a[i];"),
        &["1 - n <= i - i' <= n - 1, and -n lies outside"],
    );
    assert_has(
        &working("for (int i = 0; i < 10; i++) for (int j = 0; j < i; j++) b[i][j] = b[j][i];"),
        &["the system: 0 <= i <= 9, 0 <= j <= i - 1", "j + 1 <= i <= j - 1: a contradiction"],
    );
    let spread = |limit| {
        working(&format!(
            "for (int i = 0; i < n; i++) for (int j = 0; j < {limit}; j++) a[3 * i + 5 * j] = i;"
        ))
    };
    assert_has(&spread(3), &["the Omega test finds no solution in integers"]);
    assert_has(&spread(4), &["the Omega test finds n = 6, i = 0, j = 3, i' = 5, j' = 0"]);
}

#[test]
fn loops_that_do_not_count_up_by_ones_are_shown_truthfully() {
    assert_has(
        &working("for (int i = 1; i < 20; i += 2) a[i + 4] = a[i];"),
        &["i == 2 * #i + 1", "0 <= #i <= 9", "#i' - #i is 2"],
    );
    assert_has(
        &working("for (int i = 9; i > 0; i--) a[i - 1] = a[i];"),
        &["1 <= i <= 9", "with i > i'?", "finds i = 2, i' = 1", "flow dependence (1)"],
    );
}

/// The conclusions are the list of dependences, and each follows from the line above it.
#[test]
fn the_working_leads_to_the_dependences_that_are_listed() {
    for (index, mut random) in cases(40).enumerate() {
        let source = any_nest(&mut random, index % 2 == 0).source();
        for nest in described(&source, true) {
            let mut concluded = Vec::new();
            for lines in nest.working.windows(2) {
                let has_example =
                    lines[0].contains("the Omega test finds") && lines[0].contains(" = ");
                let conclusion = lines[1].trim().strip_prefix("so there is the ");
                assert_eq!(has_example, conclusion.is_some(), "{lines:#?}\n{source}");
                concluded.extend(conclusion);
            }
            let mut listed: Vec<_> = nest.dependences.iter().map(in_words).collect();
            listed.sort();
            concluded.sort_unstable();
            assert_eq!(concluded, listed, "{source}");
        }
    }
}
