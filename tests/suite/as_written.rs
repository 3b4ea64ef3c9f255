//! `deps --as-written`.

use serde_json::{Value, json};

use crate::support::{assert_has, on_source};

fn program(body: &str) -> String {
    format!(
        "int a[99], b[99], m[99][99], g;
        static int twice(int v) {{ return 2 * v + b[0]; }}
        static void put(int *p, int v) {{ *p = v; }}
        int f(int n, int A, float sum) {{ int X, Y; {body} return A + sum; }}"
    )
}

fn nest(body: &str) -> Value {
    on_source("deps --as-written --format json", program(body)).json()["nests"][0].take()
}

fn texts(nest: &Value) -> Vec<&str> {
    nest["statements"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["text"].as_str().unwrap())
        .collect()
}

/// Such as `flow X S1 S2 [0]`.
fn edges(nest: &Value) -> Vec<String> {
    let text = |edge: &Value| {
        ["kind", "name", "from", "to", "vector"]
            .map(|key| edge[key].to_string())
            .join(" ")
            .replace('"', "")
    };
    let mut edges: Vec<_> = nest["dependences"].as_array().unwrap().iter().map(text).collect();
    edges.sort();
    edges
}

const LOOP: &str = "for (int i = 0; i < n; i++)";

#[test]
fn every_dependence_on_a_scalar_is_listed() {
    let body = format!("{LOOP} {{ X = A; A = 3*X /* odd */\n - 1; }}");
    assert_eq!(texts(&nest(&body)), ["X = A;", "A = 3*X - 1;"]);
    let expected = [
        "anti A S1 S2 [+]",
        "anti A S1 S2 [0]",
        "anti X S2 S1 [+]",
        "flow A S2 S1 [+]",
        "flow X S1 S2 [+]",
        "flow X S1 S2 [0]",
        "output A S2 S2 [+]",
        "output X S1 S1 [+]",
    ];
    assert_eq!(edges(&nest(&body)), expected);
    assert_has(
        &on_source("deps --as-written", program(&body)).text(),
        &["loop-independent", "loop-carried by i"],
    );
}

#[test]
fn a_scalar_is_in_the_way_unless_the_loop_declares_it() {
    let body = |declaration| {
        format!("{LOOP} for (int j = 0; j < n; j++) {{ {declaration} X = m[i][j]; m[i][j] += X; }}")
    };
    assert_eq!(nest(&body(""))["parallel"], json!([false, false]));
    for declaration in ["int", "int X;"] {
        assert_eq!(nest(&body(declaration))["parallel"], json!([true, true]));
        assert_eq!(texts(&nest(&body(declaration))).len(), 2);
    }
    assert_eq!(
        on_source("deps --format json", program(&body(""))).json()["nests"][0]["parallel"],
        json!([true, true])
    );
}

#[test]
fn subscripts_and_bounds_are_exact_through_scalars() {
    let found = edges(&nest(&format!("{LOOP} {{ X = 2 * i; a[X] = a[X + 1] + a[X + 4]; }}")));
    assert_eq!(
        Vec::from_iter(found.iter().filter(|edge| edge.contains(" a "))),
        ["anti a S2 S2 [2]"]
    );
    let bounded =
        nest(&format!("{LOOP} {{ Y = n - i; for (int j = 0; j < Y; j++) m[i][j] = 0; }}"));
    assert_eq!(texts(&bounded), ["Y = n - i;", "j < Y", "m[i][j] = 0;"]);
    assert!(edges(&bounded).contains(&"flow Y S1 S2 [0]".into()));
    assert_eq!(
        edges(&nest("g = 0; while (g < n) { a[g] = a[g + 1]; g++; }")),
        ["anti a S1 S1 [1]"]
    );
}

#[test]
fn a_statement_stays_one_with_its_arms_its_calls_and_its_other_writes() {
    let found = nest(&format!(
        "{LOOP} {{ if (a[i] > 0) b[i] = i < 5 ? b[i + 50] : 0; a[i] = X = twice(i); put(&Y, X); }}"
    ));
    assert_eq!(
        texts(&found),
        [
            "if (a[i] > 0)",
            "b[i] = i < 5 ? b[i + 50] : 0;  // if a[i] > 0",
            "a[i] = X = twice(i);",
            "put(&Y, X);"
        ]
    );
    for edge in [
        "anti a S1 S3 [0]",
        "anti b S2 S2 [50]",
        "flow b S2 S3 [+]",
        "flow X S3 S4 [0]",
        "output Y S4 S4 [+]",
    ] {
        assert!(edges(&found).contains(&edge.into()), "{edge} in {:?}", edges(&found));
    }
}

#[test]
fn each_scalar_has_its_remedy() {
    let cases = [
        ("{ X = a[i]; b[i] = X; }", "`X`: forwarding removes it"),
        (
            "{ X = a[i]; a[i] = b[i]; b[i] = X; }",
            "`X`: each iteration of `i` writes it first, so privatization or expansion to `X[i]`",
        ),
        ("{ g = a[i]; b[i] = g; }", "its last value must be kept"),
        ("A += a[i];", "`A`: it is a reduction by `+` over `i`"),
        ("sum *= a[i];", "given `--fp reassociate`"),
        (
            "{ X = 0; for (int j = 0; j < n; j++) X += m[i][j]; a[i] = X; }",
            "over `j`, which partial results remove; each iteration of `i`",
        ),
        (
            "{ b[i] = X; X = a[i]; }",
            "`X`: it can pass a value from one iteration of `i` to a later one",
        ),
        ("a[X++] = i;", "`X`: it is an induction variable"),
    ];
    for (body, remedy) in cases {
        assert_has(&nest(&format!("{LOOP} {body}"))["scalars"].to_string(), &[remedy]);
    }
}

#[test]
fn a_snippet_declares_no_scalar_by_using_it() {
    let answer = on_source(
        "deps --snippet --as-written --format json",
        "for (i = 0; i < n; i++) { X = a[i]; b[i] = X; }",
    )
    .json();
    assert_eq!(answer["nests"][0]["parallel"], json!([false]));
}

#[test]
fn bare_statements_have_dependences_too() {
    for view in ["", " --as-written"] {
        let answer = on_source(
            &format!("deps --snippet --format json{view}"),
            "X = A; Y = X + 2; A = 3*Y - 1;",
        )
        .json();
        assert_eq!(
            edges(&answer["nests"][0]),
            ["anti A S1 S3 []", "flow X S1 S2 []", "flow Y S2 S3 []"]
        );
    }
}

#[test]
fn it_takes_one_nest_but_no_transformation() {
    let source = program(&format!("{LOOP} X = a[i];\n{LOOP} Y = b[i];"));
    assert_eq!(
        texts(&on_source("deps --as-written --nest 5 --format json", &source).json()["nests"][0]),
        ["Y = b[i];"]
    );
    on_source("deps --as-written --nest 5 --transform reverse(i)", &source)
        .fails(2, &["without `--as-written`"]);
}

#[test]
fn a_statement_shows_its_branch_and_is_not_parted_from_its_test() {
    let found = nest(&format!("{LOOP} if (a[i] > 0) b[i + 1] = b[i]; else b[i + 1] = 2;"));
    let expected =
        ["if (a[i] > 0)", "b[i + 1] = b[i];  // if a[i] > 0", "b[i + 1] = 2;  // unless a[i] > 0"];
    assert_eq!(texts(&found), expected);
    assert_eq!(edges(&found), ["flow b S2 S2 [1]", "flow b S3 S2 [1]"]);
    assert!(found["partition"].is_null());
    assert!(nest(&format!("{LOOP} {{ a[i] = 1; b[i] = a[i]; }}"))["partition"].is_object());
}

#[test]
fn a_value_is_said_to_pass_between_iterations_only_if_it_can() {
    let says = |body: &str, words: &str| {
        assert_has(
            &on_source("deps --as-written", program(&format!("{LOOP} {body}"))).text(),
            &[words],
        );
    };
    says("if (a[i] > 0) A = i;", "`A`: the nest never reads it");
    says(
        "{ for (int j = 0; j < 9; j++) A = m[i][j]; b[i] = A; }",
        "`A`: each iteration of `i` writes it first",
    );
    says("{ for (int j = i; j < 9; j++) A = m[i][j]; b[i] = A; }", "`A`: it can pass a value");
}
