//! Code as it comes from a slide or an article: `--snippet`, and the words of C++ and CUDA.

use loupec::{Options, Source};
use serde_json::{Value, json};

use crate::support::{assert_has, on_source};

const NEST: &str = "\
for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
        b[i][j] = a[i][j] + 1;
        a[i + 1][j + 2] = c * i;
    }";

#[track_caller]
fn nest(snippet: &str) -> Value {
    on_source("deps --snippet --format json", snippet).json()["nests"][0].take()
}

fn vectors(nest: &Value) -> Value {
    nest["dependences"].as_array().unwrap().iter().map(|found| found["vector"].clone()).collect()
}

#[test]
fn a_bare_nest_has_its_dependences_at_its_own_lines() {
    let found = nest(NEST);
    assert_eq!(vectors(&found), json!([[1, 2]]));
    assert_eq!([&found["line"], &found["column"], &found["statements"][1]["line"]], [1, 1, 4]);
    assert_eq!(found["assumptions"], json!([]));
    assert_eq!(nest(&format!("\u{feff}{}", NEST.replace('\n', "\r\n"))), found);

    let mut options = Options::default();
    options.is_snippet = true;
    let answer = loupec::dependences(Source::new("slide.c", NEST), &options, false).unwrap();
    assert_has(&answer.to_string(), &["slide.c:1:1", "(1, 2)"]);
}

#[test]
fn whatever_is_declared_no_bound_is_broken() {
    let body =
        "for (i = 0; i < N; i++) for (j = 0; j <= N; j++) S1: A[i][j] = A[i - 1][j + 1] / d[j];";
    for head in [
        "",
        "#define N 2000\n",
        "int i, j, N;",
        "int N; double A[N][N], *d;",
        "const int N = 10; static float A[N][N];",
        "int N = 8; int d[] = {1, 2, 3};",
    ] {
        let found = nest(&format!("{head} {body}"));
        assert_eq!(
            (vectors(&found), &found["assumptions"]),
            (json!([[1, -1]]), &json!([])),
            "{head}"
        );
    }
}

#[test]
fn types_follow_from_use() {
    let snippet = "for (i = max(0, m, 2); i < n; i++) { k = at[i]; b[k] = sqrt(a[i]) / n; c[i] = b[i]; u[i]++; }";
    let ir = on_source("emit ir --snippet -O0", snippet).text();
    assert_has(&ir, &["@a: f64", "@b: f64", "@c: f64", "@at: i32", "@u: i32", "%n: i32", "smax"]);
}

#[test]
fn assigned_scalars_are_results_but_counters_are_not() {
    let snippet = "int t = a * b; for (i = 0; i < n; i++) s += v[i]; { int inner = a; }";
    let ir = on_source("emit ir --snippet -O1", snippet).text();
    assert_has(&ir, &["mul i32 %a, %b", "@t.out", "@s.out", "load i32 @v"]);
    assert!(!ir.contains("i.out") && !ir.contains("inner"), "{ir}");
}

#[test]
fn a_snippet_may_bring_its_own_functions() {
    let snippet = "int max(int x, int y) { return x + y + bias; }\n\
                   for (i = n; i > 0; i--) a[i] = max(a[i + 1], 0);";
    let found = nest(snippet);
    assert_eq!(vectors(&found), json!([[1]]));
    assert_has(found["statements"][0]["text"].as_str().unwrap(), &["bias"]);
}

#[test]
fn the_commands_that_look_take_it_and_those_that_run_refuse_it() {
    for command in ["explain", "analyze liveness", "emit ast", "emit cfg", "emit loops", "report"] {
        assert!(!on_source(&format!("{command} --snippet"), NEST).text().is_empty(), "{command}");
    }
    for command in ["run", "report --run"] {
        on_source(&format!("{command} --snippet"), NEST).fails(2, &["needs a whole program"]);
    }
    on_source("deps", NEST).fails(1, &["`--snippet`"]);
}

#[test]
fn mistakes_are_named_where_they_are() {
    for (snippet, parts) in [
        ("x = 1;\nA[i, j] = 0;", ["`A[i][j]`", ":2:4"]),
        ("A[i][j] = A[i];", ["`A` has 1 subscript here, but 2 elsewhere", ":1:11"]),
        ("a[i] = f(i);", ["what `f` reads and writes", ":1:8"]),
        ("x = 1; }", ["has no `{`", ":1:8"]),
        ("while (x) {\n  x--;", ["never closed", ":1:11"]),
        ("x = (1 +", ["not the end of the file", ":1:9"]),
    ] {
        on_source("deps --snippet", snippet).fails(1, &parts);
    }
}

#[test]
fn pasted_functions_mean_what_they_do_in_cpp() {
    let program = r#"
        #include <cmath>
        __host__ __device__ inline void twice(float &result, const float x) { result = x + x; }
        __attribute__((noinline, aligned(16))) std::int64_t cents(double price) {
            return std::llround(price * 100);
        }
        int main() {
            float six, a[2] = {1, 2};
            twice(six, static_cast<float>(7) / 2 - 0.5f);
            std::swap(a[0], a[1]);
            std::printf("%ld %g %g %g %d ", cents(0.29), six, a[0], std::abs(-2.5), std::abs(-3));
            std::printf("%zu %zu ", sizeof std::sqrt(six), sizeof static_cast<std::uint8_t>(300));
            std::printf("%g %g %u", std::min(NAN, six), std::max(six, NAN), std::max(1u, -1u));
        }"#;
    for level in ["-O0", "-O2"] {
        let output = on_source(&format!("run {level}"), program).text();
        assert_eq!(output, "29 6 2 2.5 3 4 1 nan 6 4294967295");
    }
    let body = r#"int main() { printf("%g", 1.0 * abs(-2.5)); }"#;
    assert_eq!(on_source("run", body).text(), "2");
    assert_eq!(on_source("run", format!("using namespace std; {body}")).text(), "2.5");
}

#[test]
fn the_words_of_cpp_are_still_names() {
    let program = r#"int main(void) {
        int std = 2, static_cast = 1, using = 0;
        printf("%d %d %d", using ? std : 3, static_cast < std > (using), static_cast < (int)2.5);
    }"#;
    assert_eq!(on_source("run", program).text(), "3 1 1");
}

#[test]
fn a_loop_s_temporary_is_no_result() {
    let swap = nest("for (i = 0; i < n; i++) { t = a[i]; a[i] = b[i]; b[i] = t; }");
    assert_eq!(swap["statements"].as_array().unwrap().len(), 3);
    let results = |body: &str| {
        on_source("emit ast --snippet", format!("for (i = 0; i < n; i++) {{ {body} }}"))
            .text()
            .contains("t.out")
    };
    assert!(!results("t = a[i]; b[i] = t;"));
    assert!(results("t = t + a[i];") && results("t += a[i]; b[i] = t;") && results("t = a[i];"));
}

#[test]
fn a_loop_that_starts_a_snippet_gets_its_remarks() {
    let remarks = on_source(
        "explain --snippet --only vectorize",
        "for (i = 1; i < n; i++) a[i] = a[i - 1] + 1;",
    );
    assert_has(&remarks.text(), &["missed vectorize"]);
}

#[test]
fn what_books_write_and_c_reads_otherwise_is_pointed_out() {
    let warnings = |text: &str| on_source("deps --snippet", text).errors;
    assert_has(&warnings("x = 1/3 * y;"), &["`1/3` is 0", "write `1/3.0`"]);
    assert_has(&warnings("S2: x = 1; S3: y = x;"), &["whatever their labels"]);
    assert_eq!(warnings("S1: x = 4/3 * y; S2: y = 1/3.0;"), "");
    assert_has(&on_source("deps --snippet", "").text(), &["it assigns nothing"]);
    on_source("deps --snippet", "A[i] := 1;").fails(1, &["an assignment is written with `=`"]);
    on_source("deps --snippet", "A[2i] = 1;").fails(1, &["a product is written with `*`"]);
}

#[test]
fn more_of_c_plus_plus_is_read_or_refused_by_name() {
    let source = "using std::abs; alignas(32) float a[8]; int main(void) { printf(\"%g\", abs(a[0] - 1.5)); }";
    assert_eq!(on_source("run", source).text(), "1.5");
    on_source("deps", "template<typename T> T f(T x) { return x; }")
        .fails(1, &["templates are not"]);
    on_source("deps --snippet", "y = std::max<double>(x, 0);").fails(1, &["template arguments"]);
}
