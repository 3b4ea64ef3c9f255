//! What the loop optimizer can model, and why it refuses the rest.

mod piecewise;

use serde_json::{Value, json};

use crate::support::{assert_has, on_source};

fn program(body: &str) -> String {
    format!("int a[9000], b[9000], m[90][90], g; float x[90];\nvoid f(int n, int k) {{ {body} }}")
}

fn first_nest(body: &str) -> Value {
    on_source("deps --format json", program(body)).json()["nests"][0].take()
}

const ROWS: &str = "for (int i = 1; i < n; i++)";

/// Each nest's `parallel`, and a near miss, in which one replacement makes the last loop sequential.
#[test]
fn quotients_joined_tests_and_running_subscripts_are_modelled() {
    let cases = [
        ("for (int i = 0; i < n / 2; i++) a[i] = a[n - 1 - i];", 1, ["n / 2", "n / 2 + 1"]),
        ("for (int i = 0; i < n; i++) m[i / 8][i % 8] = i;", 1, ["% 8", "% 7"]),
        ("for (int i = 0; i < n; i++) m[i >> 3][i & 7] = i;", 1, ["& 7", "& 3"]),
        ("for (int i = 0; i < n; i += 2) a[i / 2] = i;", 1, ["/ 2", "/ 3"]),
        ("for (int i = 0; i < 20; i++) a[i < 10 ? i : i + 5] = i;", 1, ["+ 5", "- 5"]),
        ("ROWS if (i % 2 == 0) a[i] = a[i - 1];", 1, ["- 1", "- 2"]),
        ("ROWS if (i < 3 || i > 7) a[i] = a[5];", 1, ["> 7", "> 4"]),
        ("ROWS if (i != k) a[i] = a[k];", 1, ["!= k", "!= k + 1"]),
        ("for (int i = 0; i < (k ? n / 2 : n); i++) a[i] += i;", 1, ["+= i", "+= a[i + 1]"]),
        ("for (int i = 0; i < n || i < k; i++) a[i] += i;", 1, ["+= i", "+= a[i + 1]"]),
        ("ROWS for (int j = 0; j < 9 && i - j > 0; j++) m[i][j] = m[i][j + 9];", 2, ["+ 9", "+ 8"]),
        ("ROWS for (int j = 0; j < i / 2; j++) m[i][j] = m[i][i - 1 - j];", 2, ["- 1", "- 3"]),
        ("ROWS for (int j = 0; j < i % 3; j++) m[i][j] = m[i][j + 2];", 2, ["+ 2", "+ 1"]),
        (
            "ROWS for (int j = i % 2; j < n; j += 2) m[i][j] = m[i - 1][j] + m[i][j + 1];",
            2,
            ["j + 1", "j + 2"],
        ),
        (
            "ROWS if (i % 2) for (int j = 0; j < n; j++) m[i][j] = m[i - 1][j + 1];",
            2,
            ["i - 1", "i"],
        ),
        ("ROWS for (int j = 0; j < 60; j++) a[k++] = m[i][j];", 2, ["m[i][j]", "a[k + 1]"]),
        ("ROWS for (int j = 0; j < n; j++) { a[k] = m[i][j]; k++; }", 2, ["m[i][j]", "a[k + 1]"]),
        (
            "k = 0; ROWS for (int j = 1; j < n - 1; j++) a[k++] = m[i][j];",
            2,
            ["m[i][j]", "a[k + 1]"],
        ),
        (
            "k = 0; ROWS for (int j = 0; j < n; j++) { a[k++] = i; a[k++] = j; }",
            2,
            ["= j;", "= a[k + 1];"],
        ),
        ("ROWS { for (int j = 0; j < n; j++) a[k + j] = i; k += n; }", 2, ["k + j", "k + j / 2"]),
        (
            "ROWS for (int j = 0; j < n; j++) { g = m[i][j]; m[i][j] = g * g; }",
            2,
            ["g = m", "g += m"],
        ),
    ];
    for (body, depth, [old, new]) in cases {
        let body = body.replace("ROWS", ROWS);
        assert_eq!(first_nest(&body)["parallel"], json!(vec![true; depth]), "{body}");
        assert_eq!(
            first_nest(&body.replacen(old, new, 1))["parallel"][depth - 1],
            false,
            "{body} with {new}"
        );
    }
}

#[test]
fn a_global_that_each_row_starts_afresh_is_private() {
    let body = format!("{ROWS} {{ g = 0; for (int j = 0; j < n; j++) g += m[i][j]; a[i] = g; }}");
    assert_eq!(first_nest(&body)["parallel"][0], true);
    assert_eq!(first_nest(&body.replace("g = 0;", "if (b[i]) g = 0;"))["parallel"][0], false);
}

#[test]
fn a_refusal_names_what_is_in_the_way() {
    let cases = [
        ("ROWS for (int j = 0; j < b[i]; j++) m[i][j] = 1;", "`b[i]` is read from memory"),
        (
            "ROWS for (int j = 0; j < i * i; j++) a[j] = i;",
            "`i * i` multiplies two values that change",
        ),
        ("ROWS for (int j = 0; j < i * k; j++) a[j] = i;", "multiplies a counter by a variable"),
        (
            "ROWS for (int j = 0; j < n / i; j++) a[j] = i;",
            "`n / i` does not divide by a small constant",
        ),
        ("ROWS { for (int j = 0; j < k; j++) a[j] = i; k += b[i]; }", "`k` changes in the nest"),
        ("ROWS if (b[i]) for (int j = 0; j < n; j++) a[j] = i;", "`b[i]` is read from memory"),
        ("for (int i = 0; i < x[0]; i++) a[i] = 1;", "computes with floating point"),
        (
            "for (int i = 1; i < n; i *= 2) a[i] = 1;",
            "tests `i`, which is no integer that moves by a constant step",
        ),
        ("for (int i = 0; i % 7 != 6; i++) a[i] = 1;", "may hold again after it has failed"),
        ("ROWS { if (b[i] < 0) break; a[i] = 1; }", "a second way out, on `b[i] < 0`"),
        (
            "for (int i = 0; i < 2; i++) for (int j = 2; j < i; j++) a[j] = 1;",
            "none of its statements run",
        ),
        ("int i = 0; do a[i++] = 1; while (i < n);", "tests at its bottom"),
        ("ROWS for (g = 0; g < i % 3; g++) m[i][g] = 1;", "`g` is used after its loop"),
    ];
    for (body, reason) in cases {
        let nest = first_nest(&body.replace("ROWS", ROWS));
        assert_has(nest["reason"].as_str().unwrap_or(body), &[reason]);
    }
}

#[test]
fn the_optimizer_asserts_nothing_that_only_pieces_could_prove() {
    let reversal =
        "for (int i = 0; i < n / 2; i++) { int t = a[i]; a[i] = a[n - 1 - i]; a[n - 1 - i] = t; }";
    for body in [reversal, "for (int i = 1; i < n; i++) if (i % 2 == 0) a[i] = a[i - 1] * 3;"] {
        let remarks = on_source("explain --only vectorize,parallelize", program(body)).text();
        let mut lines = remarks.lines().filter(|line| line.contains("` in S")).peekable();
        assert!(
            lines.peek().is_some() && lines.all(|line| line.contains("not proven")),
            "{remarks}"
        );
    }
}
