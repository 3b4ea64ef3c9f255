//! `deps`, `--transform` and `emit loops`.

use loupec::passes::PASSES;
use serde_json::{Value, json};

use crate::support::{Run, assert_has, command, finish, folder, on_source};

/// A function whose nest starts on line 3.
fn kernel(body: &str) -> String {
    format!(
        "int a[40][40], b[40][40], v[99], w[99]; double x[99];\nlong f(int n, int *p, int *q) {{ long s = 0; double d = 0; int t = 0;\n{body}\nreturn s + d + t; }}"
    )
}

fn deps(options: &str, body: &str) -> Value {
    on_source(&format!("deps --format json {options}"), kernel(body)).json()["nests"][0].take()
}

/// The dependences, each as its kind, name, statements and vector.
fn dependences(body: &str) -> Vec<String> {
    let text = |dependence: &Value| {
        let fields =
            ["kind", "name", "from", "to", "vector"].map(|key| dependence[key].to_string());
        fields.join(" ").replace('"', "")
    };
    let mut all: Vec<_> =
        deps("", body)["dependences"].as_array().unwrap().iter().map(text).collect();
    all.sort();
    all
}

const SQUARE: &str = "for (int i = 1; i < n; i++) for (int j = 1; j < n; j++)";

#[test]
fn the_examples_in_the_explanations_are_what_the_passes_do() {
    let block = |text: &'static str, language: &str| {
        Some(text.split_once(&format!("```{language}\n"))?.1.split_once("```")?.0)
    };
    let examples: Vec<_> = PASSES
        .iter()
        .filter_map(|pass| {
            Some((pass.name, block(pass.explanation, "c")?, block(pass.explanation, "loops")?))
        })
        .collect();
    assert_eq!(examples.len(), 10);
    for (name, source, expected) in examples {
        let options = source
            .lines()
            .find_map(|line| line.strip_prefix("// options:"))
            .map_or(format!("--passes ssa,{name}"), String::from);
        let options = if name == "transform" { options + " -O0" } else { options };
        let found = on_source(&format!("emit loops --vector-bits 256 {options}"), source).text();
        assert_eq!(found.split_once('\n').unwrap().1, expected, "{name}:\n{found}");
    }
}

#[test]
fn vectors_are_differences_of_iterations() {
    let cases: [(&str, &[&str]); 12] = [
        (&format!("{SQUARE} a[i + 1][j + 2] = a[i][j];"), &["flow a S1 S1 [1,2]"]),
        (&format!("{SQUARE} a[i][j] = a[i + 1][j - 1];"), &["anti a S1 S1 [1,-1]"]),
        (&format!("{SQUARE} {{ t = a[i][j]; b[i][j] += t; }} t = 0;"), &["anti b S1 S1 [0,0]"]),
        (&format!("{SQUARE} v[j] = i;"), &["output v S1 S1 [+,0]"]),
        (&format!("{SQUARE} p[i * n + j] = p[(i - 1) * n + j];"), &["flow p S1 S1 [1,0]"]),
        ("for (int i = 0; i < n; i++) v[2 * i + 4] = v[2 * i];", &["flow v S1 S1 [2]"]),
        ("for (int i = 0; i < n; i++) v[2 * i] = v[2 * i + 1];", &[]),
        ("for (int i = 0; i < n; i += 3) v[i + 6] = v[i];", &["flow v S1 S1 [2]"]),
        ("for (int i = n; i > 0; i--) v[i - 1] = v[i];", &["flow v S1 S1 [1]"]),
        ("for (int i = 0; i < 5; i++) v[i + 5] = v[i];", &[]),
        (
            "for (int i = 0; i < n; i++) { v[i] *= 1; v[i + 1] = i; }",
            &["anti v S1 S1 [0]", "flow v S2 S1 [1]", "output v S2 S1 [1]"],
        ),
        ("for (int i = 0; i < n; i++) v[w[i]] = i;", &["output v S1 S1 [+]"]),
    ];
    for (body, expected) in cases {
        assert_eq!(dependences(body), expected, "{body}");
    }
}

#[test]
fn reductions_are_told_from_their_look_alikes() {
    let cases = [
        ("s += v[i]; if (w[i]) s -= 3;", Some("+")),
        ("s *= v[i];", Some("*")),
        ("t ^= v[i];", Some("^")),
        ("if (v[i] < t) t = v[i];", Some("min")),
        ("t = v[i] > t ? v[i] : t;", Some("max")),
        ("t = t && v[i] > 0;", Some("&&")),
        ("t = t || v[i] > 0;", Some("||")),
        ("t >>= v[i];", Some(">>")),
        ("a[0][n] |= v[i];", Some("|")),
        ("t /= v[i];", None),
        ("t = v[i] - t;", None),
        ("t = t * 3 + v[i];", None),
        ("t <<= 1; t >>= v[i];", None),
        ("s += v[i]; w[i] = s;", None),
        ("if (s < 9) s += v[i];", None),
    ];
    for (update, operator) in cases {
        let nest = deps("", &format!("t = n; s = n; for (int i = 0; i < n; i++) {{ {update} }}"));
        assert_eq!(nest["reductions"][0]["operator"].as_str(), operator, "{update}");
        assert_eq!(nest["parallel"], json!([operator.is_some()]), "{update}");
    }
    let sum = "for (int i = 0; i < n; i++) d += x[i];";
    assert_eq!(
        (&deps("", sum)["reductions"][0]["name"], &deps("", sum)["parallel"]),
        (&json!("d"), &json!([false]))
    );
    assert_eq!(deps("--fp reassociate", sum)["parallel"], json!([true]));
}

#[test]
fn deps_shows_scalars_assumptions_matrices_and_steps() {
    let text =
        |options: &str, body: &str| on_source(&format!("deps {options}"), kernel(body)).text();
    let scalars =
        "for (int i = 0; i < n; i++) { int x = v[i], y = w[i]; v[i] = y; w[i] = x; t = i * i; }";
    assert_has(
        &text("", scalars),
        &["`y` is forwarded", "`x` is private", "`t` is assigned only in the last iteration"],
    );
    assert_has(
        &text("", "for (int i = w[n]; i < 99; i++) *p += v[i];"),
        &["*p += v[i];", "w[n] >= 0"],
    );
    assert_has(&text("", "for (int i = 0; i < n; i++) p[i] = q[i];"), &["apart(q, p)", "none"]);
    assert_has(
        &text("", "for (int i = 0; i < n; i++) putchar(i);"),
        &["not modelled", "input or output"],
    );
    assert_has(
        &text("--steps", "for (int i = 0; i < n; i++) v[2 * i] = v[2 * i + 1];"),
        &["2 does not divide 1", "never meet"],
    );

    let diagonal = deps("", &format!("{SQUARE} a[i][j] = a[i - 1][j - 1];"));
    assert_eq!(
        (&diagonal["parallelism"]["matrix"][0], &diagonal["parallelism"]["product"][0]),
        (&json!([1, -1]), &json!([0]))
    );
    let both = deps("", &format!("{SQUARE} a[i][j] = a[i - 1][j] + a[i][j - 1];"));
    assert_eq!(
        (&both["parallelism"]["matrix"][0], &both["parallelism"]["zero_rows"]),
        (&json!([1, 1]), &json!(0))
    );
}

fn program(body: &str) -> String {
    let show = "int h = 0, at = 0; do h = h * 31 + a[at / 40][at % 40] + b[at / 40][at % 40] + v[at % 99] + w[at % 99]; while (++at < 1600);";
    let fill = "int k = 0; do a[k / 40][k % 40] = b[k / 40][k % 40] = v[k % 99] = k * k % 17; while (++k < 1600);";
    format!(
        "{}\nint main(void) {{ {fill} long r = f(30, v, w); {show} printf(\"%ld %d\", r, h); }}",
        kernel(body)
    )
}

fn transformed(steps: &str, body: &str) -> Run {
    let steps: String = steps
        .split(' ')
        .map(|step| {
            if step.starts_with('-') { format!(" {step}") } else { format!(" --transform {step}") }
        })
        .collect();
    on_source(&format!("run --nest 3{steps}"), program(body))
}

#[test]
fn bounds_in_macros_or_arrays_and_global_counters_are_modelled() {
    let prelude = "#define MIN(x, y) ((x) < (y) ? (x) : (y))\nint i, j, a[40][40], length[40];";
    for (nest, parallel) in [
        (
            "for (int p = 2; p < n; p++) for (int q = 1; q <= MIN(n, p - 1); q++) a[q][p - q] = a[q - 1][p - q];",
            json!([false, true]),
        ),
        (
            "for (i = 1; i < 40; i++) for (j = 0; j < 39; j++) a[i][j] = a[i - 1][j + 1];",
            json!([false, true]),
        ),
        ("for (int q = 0; q < length[n]; q++) a[n][q] += q;", json!([true])),
        // A bound that the loop may change is no bound.
        ("for (int q = 0; q < length[n]; q++) length[q] = 1;", json!([])),
    ] {
        let source = format!("{prelude}\nvoid f(int n) {{ {nest} }}");
        let found = on_source("deps --format json", source).json();
        assert_eq!(found["nests"][0]["parallel"], parallel, "{nest}");
    }
}

#[test]
fn global_counters_leave_a_nest_perfect_and_keep_their_last_values() {
    let source = |middle: &str| {
        format!(
            "int i, j, k, a[9][9][9];
            void f(int l, int m, int n) {{ for (i = 0; i < l; i++) for ({middle}; j++) for (k = 1; k < n; k += 2) a[i][j][k]++; }}
            int main(void) {{ int at = 0; do {{ i = j = k = -1; f(at % 3, at / 3 % 3, at / 9 * 3); printf(\"%d %d %d \", i, j, k); }} while (++at < 27); }}"
        )
    };
    // In a triangular nest the last `i` may have no `j`, so the assignment to `k` must stay inside.
    for (middle, statements) in [("j = 0; j < m", 1), ("j = i; j < m", 2)] {
        let found = on_source("deps --format json --nest 2", source(middle)).json();
        assert_eq!(found["nests"][0]["statements"].as_array().unwrap().len(), statements);
        let expected = on_source("run -O0", source(middle)).text();
        for options in
            ["-O2", "-O0 --nest 2 --transform reverse(k)", "--nest 2 --transform tile(2,2)"]
        {
            assert_eq!(on_source(&format!("run {options}"), source(middle)).text(), expected);
        }
    }
}

#[test]
fn a_global_scalar_s_statements_keep_their_order() {
    let source =
        "int a[9], b[9], s; void f(void) { for (int i = 0; i < 9; i++) { s += a[i]; b[i] = s; } }";
    let nest = on_source("deps --format json", source).json()["nests"][0].take();
    assert_eq!(
        [0, 1].map(|at| nest["statements"][at]["text"].clone()),
        ["s += a[i];", "b[i] = s;"]
    );
}

#[test]
fn a_transformed_function_stays_right_for_a_call_that_passes_it_a_global() {
    let source = "int g = 1, a[9];
        static void add(int *p) { for (int i = 0; i < 5; i++) { g += *p; a[i] = i; } }
        int main(void) { add(&g); printf(\"%d\", g); }";
    for level in ["-O0", "-O2"] {
        assert_eq!(
            on_source(&format!("run {level} --transform distribute(i)"), source).text(),
            "32"
        );
    }
    let found = on_source("deps --format json", source).json();
    assert_has(&found["nests"][0]["assumptions"].to_string(), &["apart(p, g)"]);
}

#[test]
fn inlined_loops_can_be_told_apart() {
    let source = "int a[9][9];
        void row(int r) { for (int i = 0; i < 9; i++) a[r][i] = i; }
        void f(void) { for (int i = 0; i < 4; i++) { row(2 * i); row(2 * i + 1); } }";
    let words = "deps --format json --nest 3 --transform reverse(i@2.2)";
    let nest = on_source(words, source).json()["nests"][0].take();
    assert_eq!(nest["loops"], json!(["i@3", "i@2", "i@2.2"]));
    assert_eq!(nest["statements"][0]["text"], "a[2 * i][i_] = i_;");
    assert_eq!(nest["transform"]["legal"], true);
}

#[test]
fn deps_keeps_the_accesses_and_scalars_that_the_optimizer_would_remove() {
    let cases: [(&str, &[&str]); 5] = [
        ("for (int i = 0; i < n; i++) { v[i] = i; w[i] = v[i]; }", &["flow v S1 S2 [0]"]),
        ("for (int i = 0; i < n; i++) { v[i] = 1; v[i] = 2; }", &["output v S1 S2 [0]"]),
        ("for (int i = 0; i < n; i++) v[0] = i;", &["output v S1 S1 [+]"]),
        (
            "for (int i = 0; i < n; i++) if (w[i]) v[0] = 1; else v[0] = 2;",
            &[
                "output v S1 S1 [+]",
                "output v S1 S2 [+]",
                "output v S2 S1 [+]",
                "output v S2 S2 [+]",
            ],
        ),
        ("int own[99]; for (int i = 0; i < 98; i++) own[i + 1] = own[i];", &["flow own S1 S1 [1]"]),
    ];
    for (body, expected) in cases {
        assert_eq!(dependences(body), expected, "{body}");
    }
    let unused = deps("", "int unused = 0; for (int i = 0; i < n; i++) unused += v[i];");
    assert_eq!(unused["reductions"][0]["name"], "unused");
    // Other dead code is in the way of neither.
    let idle = deps("", "for (int i = 0; i < n; i++) { int idle[9] = {}; v[i] = i; }");
    assert_eq!(idle["parallel"], json!([true]));
}

#[test]
fn a_nest_is_listed_in_its_own_function_and_in_a_loop_that_calls_it() {
    let source = "int a[99];
        static void step(int by) { for (int i = 0; i < 90; i++) a[i] += by; }
        static void hop(int by) { for (int i = 0; i < 90; i += by) a[i] = 0; }
        int main(void) { step(1); hop(3);
            for (int t = 0; t < 9; t++) step(t); }";
    let found = on_source("deps --format json", source).json();
    let summary = |nest: &Value| {
        format!("{} {} {}", nest["line"], nest["function"], nest["loops"]).replace('"', "")
    };
    let found: Vec<_> = found["nests"].as_array().unwrap().iter().map(summary).collect();
    assert_eq!(found, ["2 step [i]", "3 hop []", "3 main [i]", "5 main [t,i]"]);
    // A verdict on the copy for one call would not hold for the others.
    on_source("run --nest 3 --transform reverse(i)", source).fails(1, &["cannot be transformed"]);
}

#[test]
fn a_request_can_name_an_inner_loop_and_prefers_a_function_s_own_nest() {
    let source = "int a[9][9];
        void sweep(void) { for (int i = 0; i < 9; i++)
            for (int j = 0; j < 9; j++) a[i][j] += j; }
        int main(void) { for (int t = 0; t < 9; t++) sweep(); return a[1][1]; }";
    for (option, loops) in
        [("", json!(["i", "j"])), ("--nest 3", json!(["j"])), ("--nest 4", json!(["t", "i", "j"]))]
    {
        let words = format!("{option} --transform reverse(j)");
        let found = on_source(&format!("deps --format json {words}"), source).json();
        assert_eq!(found["nests"][0]["loops"], loops);
        on_source(&format!("run -O0 {words}"), source).fails(9, &[]);
    }
}

#[test]
fn legal_requests_keep_the_result() {
    let shifted = format!("{SQUARE} {{ v[i] += a[i][j]; b[i][j] = v[i + 1]; }}");
    let product = format!(
        "{SQUARE} {{ int sum = 0; for (int k = 0; k < n; k++) sum = sum * 3 + a[k][j]; b[i][j] = sum; }}"
    );
    let cases = [
        ("skew(j,i,1) interchange(i,j)", format!("{SQUARE} a[i][j] = a[i - 1][j + 1];")),
        ("reverse(i) reverse(i)", format!("{SQUARE} a[i][j] = a[i - 1][j + 1];")),
        ("skew(j,i,1) tile(4,8)", format!("{SQUARE} a[i][j] = a[i - 1][j + 1];")),
        ("reverse(i) interchange(i,j)", format!("{SQUARE} {{ s += a[i][j]; t = i * j; }}")),
        ("shift(S2,i,1) distribute(j)", shifted),
        ("interchange(j,k)", product.clone()),
        ("tile(4,8,3)", product.clone()),
        ("reverse(i)", "for (int i = 0; i < (n < 20 ? n : 20); i++) v[i] += i;".into()),
        ("interchange(i,k)", product.replace("b[i][j] = sum", "v[j] += sum")),
        (
            "fuse(i@3,i@4) shift(S3,i@3,1)",
            "for (int i = 0; i < n; i++) v[i] = i;\nfor (int i = 0; i < n; i++) s += v[i + 1] * i;"
                .into(),
        ),
    ];
    for (steps, body) in cases {
        let expected = on_source("run -O0", program(&body)).text();
        for level in ["-O0", "-O2"] {
            assert_eq!(transformed(&format!("{steps} {level}"), &body).text(), expected, "{steps}");
        }
    }
}

#[test]
fn a_refusal_names_both_accesses_and_both_vectors() {
    let body = format!("{SQUARE} a[i][j] = a[i - 1][j + 1];");
    let told = ["`a[i][j]` in S1", "`a[i - 1][j + 1]` in S1", "v = (1, -1)", "T·v = (-1, 1)"];
    transformed("interchange(i,j)", &body).fails(1, &told);
    transformed("tile(4,4)", &body).fails(1, &["skew `j` first"]);
    transformed("matrix([[2,0],[0,1]])", &body).fails(1, &["determinant 2"]);
    let verdict = &deps("--transform interchange(i,j)", &body)["transform"];
    assert_eq!(
        (&verdict["matrix"], &verdict["legal"], &verdict["violated"]),
        (&json!([[0, 1], [1, 0]]), &json!(false), &json!([0]))
    );
    assert_ne!(
        transformed("interchange(i,j) --force", &body).text(),
        on_source("run", program(&body)).text()
    );

    // The reader's whole `j` loop must come before the writer's.
    let shifted = format!("{SQUARE} {{ v[i] += a[i][j]; b[i][j] = v[i + 1]; }}");
    transformed("shift(S2,i,1)", &shifted).fails(1, &["anti", "`v[i + 1]` in S2"]);
    let neighbours =
        "for (int i = 0; i < n; i++) v[i] = i;\nfor (int i = 0; i < n; i++) w[i] = v[i + 1];";
    transformed("fuse(i@3,i@4)", neighbours).fails(1, &["flow", "`v[i]` in S1"]);
    transformed("reverse(i)", "for (int i = 0; i < n; i++) putchar(i);")
        .fails(1, &["input or output"]);
}

#[test]
fn a_store_of_a_cells_own_value_stays_behind_the_write_of_its_subscript() {
    let source = "int a[64], at[65]; int main(void) {
        for (int i = 1; i < 65; i++) at[i] = 1000000000;
        for (int i = 0; i < 64; i++) { a[at[i]] *= 1; at[i + 1] = i; }
        printf(\"%d\", at[64]); }";
    for level in ["-O0", "-O2"] {
        let run = |step| on_source(&format!("run {level} --nest 3 --transform {step}"), source);
        assert_eq!(run("distribute(i)").text(), "63");
        run("shift(S2,i,2)").fails(1, &["flow", "`at[i]` in S1"]);
    }
}

#[test]
fn nothing_overtakes_an_earlier_iterations_check_that_it_relies_on() {
    let distributed = |passes: &str, statement: &str| {
        let source = format!(
            "int a[10], big[1000000], limit[1]; int main(void) {{ int n = getchar() + 100001;
             for (int i = 0; i < n; i++) {{ {statement} assert(i + 1 < (limit[0] + i * i & 7)); }} }}"
        );
        on_source(&format!("run --passes {passes},transform --transform distribute(i)"), source)
    };
    let cases = [
        ("a[i] = 7;", "a subscript may rely"),
        ("big[i * i] = a[i];", "a subscript may rely"),
        ("a[0] = 100 / (50 - i);", "a division may rely"),
    ];
    for (statement, reason) in cases {
        distributed("ssa,simplify,simplify-cfg,ranges", statement).fails(1, &[reason]);
        // With a check of its own, it may go first.
        distributed("ssa", statement).fails(70, &["run-time error"]);
    }
}

#[test]
fn a_request_that_makes_no_sense_is_wrong_usage() {
    let body = format!("{SQUARE} a[i][j] = 1;");
    let cases = [
        ("swap(i,j)", "the forms are"),
        ("skew(j,i,x)", "`x` is not an integer"),
        ("reverse(k)", "its loops are `i`, `j`"),
        ("matrix([[1,0]])", "square"),
        ("tile(2,2,2)", "share only `i`, `j`"),
        ("tile(0)", "from 1 to"),
        ("shift(S9,i,1)", "no statement `S9`"),
        ("reverse(i) --nest=2", "no nest starts on line 2"),
    ];
    for (steps, message) in cases {
        transformed(steps, &body).fails(2, &[message]);
    }
}

#[test]
fn the_arms_of_a_branch_do_not_meet_within_an_iteration() {
    let nest = |between: &str| {
        dependences(&format!(
            "for (int i = 0; i < n; i++) {{ if (p[i] > 0) v[i] = 1; {between} w[i] = v[i]; }}"
        ))
    };
    assert_eq!(nest("else"), [""; 0]);
    assert_eq!(nest("if (q[i] > 0)"), ["flow v S1 S2 [0]"]);
    let carried = "for (int i = 1; i < n; i++) if (p[i] > 0) v[i] = 1; else w[i] = v[i - 1];";
    assert_eq!(dependences(carried), ["flow v S1 S2 [1]"]);
}

#[test]
fn the_least_integer_is_its_own_absolute_value() {
    let source = "int a[9][9];
        int main(void) { int n; scanf(\"%d\", &n); int m = abs(n);
            for (int i = 1; i < 9; i++) for (int j = 0; j < 8; j++)
                if (j > m + 10) a[i][j] = a[i - 1][j + 1] + 1; else a[i][j] += 1;
            printf(\"%d\", a[8][0]); }";
    assert_eq!(printed("--transform interchange(i,j)", source, "-2147483648"), "8");
}

#[test]
fn a_cell_in_a_register_is_apart_from_pointers_even_if_its_statement_never_runs() {
    let source = "int g[8]; void f(int *p, int n, int m) {
            for (int i = 0; i < m; i++) { if (i > n || i < -n - 5) g[3] += i; p[i] = 7; } }
        int main(void) { int n, m; scanf(\"%d %d\", &n, &m); f(g, n, m); printf(\"%d\", g[3]); }";
    assert_eq!(printed("--transform tile(100)", source, "100 8"), "7");
}

#[test]
fn an_expanded_scalar_does_not_exhaust_the_memory() {
    let source = "double a[99][99], c[99];
        int main(void) { int n, m; scanf(\"%d %d\", &n, &m);
            for (int i = 0; i < n; i++) { double s = 1;
                for (int j = i; j < m; j++) s += a[j][i];
                if (i < m) c[i] += s; }
            printf(\"%g\", c[0]); }";
    assert_eq!(
        printed("--transform interchange(i,j) --max-memory 64M", source, "20000000 50"),
        "1"
    );
}

#[test]
fn a_request_finds_the_one_nest_that_has_its_loop() {
    let body = "for (int i = 0; i < n; i++) v[i] = 1; for (int j = 0; j < n; j++) w[j] = v[j];";
    assert_eq!(deps("--transform reverse(j)", body)["loops"], json!(["j"]));
    let body = "for (int i = 0; i < n; i++) { for (int j = 0; j < n; j++) v[j]++; for (int j = 0; j < n; j++) w[j]++; }";
    assert_eq!(deps("", body)["loops"], json!(["i", "j@3", "j@3.2"]));
}

#[test]
fn a_shift_is_advised_only_where_one_is_enough() {
    let fused = |index: &str| {
        let body = format!(
            "for (int i = 0; i < n; i++) v[{index}] = 1; for (int j = 0; j < n; j++) w[j] = v[j + 1];"
        );
        on_source("deps --snippet --transform fuse(i,j)", body).text()
    };
    assert_has(&fused("i"), &["`shift` can delay the second"]);
    assert_has(
        &fused("n - i"),
        &["no `shift` is enough", "'distribute(i)' --transform 'partition()'"],
    );
}

#[test]
fn a_load_across_two_fresh_vector_stores_gets_a_loop_of_its_own() {
    let vector_loops = |bits: u32, gap: u32| {
        let body = format!("for (int i = 8; i < n; i++) {{ v[i] += 3; w[i] *= v[i - {gap}]; }}");
        let words = format!("emit loops --vector-bits {bits}");
        on_source(&words, kernel(&body)).text().matches("omp simd").count()
    };
    assert_eq!([0, 1, 4].map(|gap| vector_loops(128, gap)), [1, 2, 1]);
    assert_eq!([0, 4, 8].map(|gap| vector_loops(256, gap)), [1, 2, 1]);
}

#[test]
fn an_invariant_is_one_parameter_however_often_it_is_computed() {
    let nest = |mask: u32| {
        dependences(&format!(
            "for (int i = 0; i < 9; i++) {{ if (w[i]) v[i + (n & 7)] = 1; if (w[i + 1]) v[i + (n & {mask})] = 2; }}"
        ))
    };
    assert_eq!(nest(7), ["output v S1 S2 [0]"]);
    assert!(nest(15).len() > 1);
}

/// What `source` prints, given `input`.
fn printed(options: &str, source: &str, input: &str) -> String {
    let folder = folder(&[("a.c", source)]);
    let mut run = command(&format!("run {options}"));
    finish(run.arg(folder.path().join("a.c")), input.as_bytes()).text()
}

#[test]
fn the_listing_of_a_piece_says_that_it_is_one() {
    let is_piece = |subscript: &str| {
        let body = format!("for (int i = 0; i < n; i++) v[i] = w[{subscript}];");
        on_source("emit loops", kernel(&body)).text().contains("the next listing is of one piece")
    };
    assert!(is_piece("(i + 7) % 99") && !is_piece("i + 7"));
}

#[test]
fn a_column_chooses_among_the_nests_of_one_line() {
    let source = "for (i = 0; i < n; i++) a[i] = 0; for (j = 1; j < n; j++) b[j] = b[j - 1];";
    for (place, loops) in [("1", ["i"]), ("1:1", ["i"]), ("1:35", ["j"])] {
        let found = on_source(&format!("deps --snippet --format json --nest {place}"), source);
        assert_eq!(found.json()["nests"][0]["loops"], json!(loops));
    }
    let as_written = on_source("deps --snippet --as-written --format json --nest 1:35", source);
    assert_eq!(as_written.json()["nests"][0]["loops"], json!(["j"]));
    on_source("deps --snippet --nest 1:9", source).fails(2, &["at 1:9", "has 1:1, 1:35"]);
}

#[test]
fn members_and_pointer_walks_are_modelled_under_their_own_names() {
    let source = "struct point { double x, y; } all[9];
        double *matrix(int n) { return malloc(n * n * sizeof(double)); }
        void shift(struct point *p, int n) { for (int i = 1; i < n; i++) p[i].x = p[i - 1].y; }
        void sum(struct point t) { for (int i = 0; i < 9; i++) t.x += all[i].y, all[i].x = t.x; }
        void copy(int n, int *to, int *from) { for (int i = 0; i < n; i++) *to++ = *from++; }
        int main(void) {
            double *a = matrix(9), *b = matrix(9);
            for (int i = 0; i < 81; i++) a[i] = b[i] + 1;
            return a[getchar()];
        }";
    let statements =
        ["p.x[i] = p.y[i - 1];", "t.x += all.y[i];", "to[i] = from[i];", "a[i] = b[i] + 1.0;"];
    assert_has(&on_source("deps", source).text(), &statements);
}

#[test]
fn a_search_has_the_counter_of_its_enclosing_loop_before_the_step() {
    let source = "int g[9], o[2][9]; void f(void) {
        for (int r = 0; r < 2; r++) { int k = getchar(); for (int c = 0; g[c]; c++) o[r][c] = k; }
    }";
    assert_has(&on_source("emit loops", source).text(), &["o[r][c] = k;"]);
}

#[test]
fn a_guard_names_the_block_that_a_function_has_returned() {
    let source = "double *make(int n) { return malloc(n * sizeof(double)); }
        int main(void) {
            int n = getchar(), m = getchar();
            double *row = make(n);
            for (int i = 0; i < m; i++) row[i] = i;
            return row[0];
        }";
    assert_has(&on_source("emit loops", source).text(), &["in_bounds(row[m - 1])"]);
}

#[test]
fn a_loop_that_swaps_its_buffers_is_modelled_from_the_next_one_in() {
    let source = "void relax(int n, double *old, double *new) {
            for (int t = 0; t < n; t++) {
                for (int i = 1; i < n; i++) new[i] = old[i - 1] + old[i];
                double *kept = old; old = new; new = kept;
            }
        }";
    assert_has(&on_source("deps", source).text(), &["it changes a pointer", "i  parallel"]);
}
