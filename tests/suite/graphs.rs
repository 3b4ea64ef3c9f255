//! An expression is a graph. No command may walk or print it as a tree.

use crate::support::{assert_has, on_source};

/// A program whose last loop, on line 4, has this body.
fn program(body: &str) -> String {
    format!(
        "int a[1000], b[1000]; double d[1000];
         int main(void) {{ int s = 0, n = getchar() + 1001;
         for (int i = 0; i < 1000; i++) d[i] = a[i] = i * 7 % 41;
         for (int i = 0; i < n; i++) {{ {body} }}
         printf(\"%d %d %g\", s, b[77], d[77]); }}"
    )
}

fn updates(count: usize) -> String {
    (0..count).map(|step| format!("if (a[i] > {step}) s += {}; ", step + 1)).collect()
}

fn chain(step: &str, count: usize, ending: &str) -> String {
    format!("int x = a[i]; {} {ending}", step.repeat(count))
}

#[test]
fn many_conditional_updates_are_a_reduction() {
    let source = program(&updates(100));
    let nest = &on_source("deps --format json", &source).json()["nests"][1];
    assert_eq!(nest["reductions"][0]["operator"], "+");
    assert_eq!(on_source("run -O2", &source).text(), on_source("run -O0", &source).text());

    let spoilt = program(&format!("{} if (a[i] > 7) s *= 3; {}", updates(50), updates(50)));
    assert_eq!(on_source("deps --format json", spoilt).json()["nests"][1]["parallel"][0], false);
}

#[test]
fn a_description_grows_with_the_length_of_a_chain() {
    let chains = [
        ("x = x * x + x;", "b[i] = x;"),
        ("x = x & 1 ? (x >> 1) ^ 0x5bd1 : x >> 1;", "if (x > 5) b[i] = x;"),
        ("x = x * x + x;", "b[x & 511] += 1;"),
    ];
    for (step, ending) in chains {
        for command in ["deps", "deps --steps", "emit loops", "explain", "report"] {
            let [short, long] = [10, 100]
                .map(|count| on_source(command, program(&chain(step, count, ending))).text().len());
            assert!(long < 15 * short, "{command} on `{step}`: {short} bytes, then {long}");
        }
    }
}

#[test]
fn emulated_doubles_are_described_briefly() {
    let source = program("d[i] = (d[i] + d[999 - i] + d[i / 2]) * 0.3125 / 1.01;");
    for command in ["deps", "emit loops", "explain"] {
        let text = on_source(&format!("{command} --emulate-double"), &source).text();
        assert!(text.len() < 100_000, "{command}: {} bytes", text.len());
    }
}

#[test]
fn a_statement_with_named_parts_means_what_the_source_does() {
    for ending in ["b[i] = x;", "if (x & 2) b[i] = (x * x + x) * (x * x + x) + x;"] {
        let source = program(&chain("x = x * x + x + 1;", 20, ending));
        let nest = &on_source("deps --format json", &source).json()["nests"][1];
        let statement = nest["statements"][0]["text"].as_str().unwrap();
        assert_has(statement, &["{ int _t1 = "]);
        assert_eq!(on_source("run", program(statement)).text(), on_source("run", source).text());
    }
}

#[test]
fn a_part_does_not_take_a_name_of_the_program() {
    let body = chain("x = x * x + x;", 3, "b[i] = x * x + _t1;");
    let source =
        format!("int a[9], b[9]; void f(int _t1) {{ for (int i = 0; i < 9; i++) {{ {body} }} }}");
    assert_has(&on_source("deps", source).text(), &["{ int _t2 = ", " + _t1; }"]);
}

#[test]
fn a_small_shared_part_is_written_out() {
    let text = on_source("deps", program(&chain("x = x + 1;", 1, "b[i] = x * x;"))).text();
    assert_has(&text, &["b[i] = (a[i] + 1) * (a[i] + 1);"]);
}
