//! What `deps` and `emit loops` print means what the source does.

mod generate;
mod guards;
mod witness;

use crate::support::{assert_has, on_source};

const ARRAYS: &str = "int g, a[100], b[100], m[20][30]; unsigned u[100]; unsigned char bytes[100];
    long wide[100]; float f[100];";

/// The texts of the statements of the last nest in `code`.
#[track_caller]
fn statements(code: &str) -> String {
    let answer = on_source("deps --format json", format!("{ARRAYS}\n{code}")).json();
    let nest = answer["nests"].as_array().unwrap().last().unwrap();
    let texts =
        nest["statements"].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap());
    Vec::from_iter(texts).join(" ")
}

#[track_caller]
fn loops(code: &str) -> String {
    on_source("emit loops --disable parallelize", format!("{ARRAYS}\n{code}")).text()
}

#[test]
fn a_second_counter_is_spelled_by_the_first() {
    let spelled = |head| statements(&format!("void k(int n) {{ for ({head}) b[k] = a[i]; }}"));
    assert_eq!(spelled("int i = 0, k = 0; i < n; i += 2, k++"), "b[i / 2] = a[i];");
    assert_eq!(spelled("int i = 1, k = 0; i < n; i += 2, k += 4"), "b[2 * i - 2] = a[i];");
    assert_eq!(spelled("int i = n, k = 0; i > 0; i -= 3, k += 2"), "b[2 * ((n - i) / 3)] = a[i];");
}

#[test]
fn a_statement_that_needs_no_cast_is_spelled_as_it_was_typed() {
    for statement in [
        "u[i] = u[i] / x + (u[i] >> 3) + (a[i] >> 2);",
        "a[i] = (int)u[i] / 3 + ((unsigned)b[i] >> 1);",
        "bytes[i] = bytes[i] * 3 + (char)bytes[i + 1];",
        "wide[i] = (long)a[i] * i + (1L << i);",
        "u[i] = u[i] * 2654435761u + 1;",
        "f[i] = sqrtf(f[i]) * 0.1f + INFINITY;",
        "p[i * n + j] = p[(i + 1) * n + j];",
        "p[8 * i + j] = j;",
    ] {
        let nest = format!("for (int i = 0; i < n; i++) for (int j = 0; j < 8; j++) {statement}");
        assert_eq!(
            statements(&format!("void k(int n, unsigned x, int p[]) {{ {nest} }}")),
            statement
        );
    }
}

#[test]
fn a_value_is_not_called_by_a_name_that_holds_another() {
    let after = |before, body| {
        statements(&format!(
            "void k(int n) {{ {before} for (int i = 0; i < 50; i++) {{ {body} }} }}"
        ))
    };
    assert_eq!(after("int old = n; n = n * n;", "a[i] = old + n;"), "a[i] = old + n;");
    assert_eq!(after("int old = n; n = 5;", "a[i] = old + n;"), "a[i] = old + 5;");
    assert_eq!(after("int next = n + 1; n = 0;", "a[i + next] = 0;"), "a[i + next] = 0;");
    assert_eq!(after("int twice = 2 * n; n = 0;", "a[i + twice] = 0;"), "a[i + 2 * n_old] = 0;");
    assert_eq!(after("int at = a[0] * 2;", "a[i + at] = 0;"), "a[i + 2 * old(a[0])] = 0;");
    assert_eq!(after("int t = a[0] > 0 ? a[0] : n;", "a[i] = t;"), "a[i] = t;");
    assert_eq!(after("if (n > 9) n = 9;", "a[i] = n;"), "a[i] = n;");
    assert_eq!(after("", "int t = n * n; a[i] = t;"), "a[i] = n * n;");
    assert_eq!(after("{ int t = n * n; g = t; }", "a[i] = n * n;"), "a[i] = n * n;");
}

#[test]
fn an_inlined_function_is_spelled_in_the_arrays_of_its_caller() {
    let with = |argument| {
        let callee = "static void clear(int p[], int n) { for (int j = 0; j < n; j++) p[j] = 0; }";
        loops(&format!("{callee}\nvoid k(int n, int r) {{ clear({argument}, n); }}"))
    };
    assert_has(&with("m[r]"), &["m[r][j] = 0;"]);
    assert_has(&with("&a[r]"), &["(&a[r])[j] = 0;"]);
}

#[test]
fn a_cell_in_a_register_keeps_its_name() {
    let text = loops("void k(int n) { for (int i = 0; i < n; i++) m[1][2] += a[i]; }");
    assert_has(&text, &["m[1][2] += a[i];"]);
}

#[test]
fn a_long_counter_is_cast_only_where_an_int_would_wrap() {
    let with =
        |value| loops(&format!("void k(int n) {{ for (int i = 0; i < n; i++) a[i] = {value}; }}"));
    assert_has(&with("(i * i + 1) % 7"), &["a[i] = (i * i + 1) % 7;"]);
    assert_has(&with("(i * n + 1) % 7"), &["a[i] = (int)(i * n + 1) % 7;"]);
}
