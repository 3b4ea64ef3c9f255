//! Affine partitions: what `deps` says of them, `--transform 'partition()'`, and the code that results.

mod random;

use serde_json::{Value, json};

use crate::support::{Run, assert_has, on_source};

const SQUARE: &str = "for (int i = 1; i <= n; i++) for (int j = 1; j <= n; j++)";
const CHAINS: &str = "{ a[i][j] += b[i - 1][j]; b[i][j] = a[i][j - 1] * b[i][j]; }";

/// Runs a command on a program whose nest starts on line 3, and which prints a hash of its arrays.
fn on_nest(words: &str, nest: &str) -> Run {
    let source = format!(
        "unsigned a[40][40], b[40][40], v[99], w[99], x[12][12][12], y[12][12][12];
        void kernel(int n, int m) {{
        {nest}
        }}
        void fill(unsigned z[], int size) {{ int at = 0; do z[at] = 2 * at + 1; while (++at < size); }}
        void show(unsigned z[], int size) {{ unsigned hash = 0; do hash = hash * 31 + z[--size]; while (size); printf(\"%u \", hash); }}
        int main(void) {{
            fill(a, 1600); fill(b, 1600); fill(v, 99); fill(w, 99); fill(x, 1728); fill(y, 1728);
            kernel(v[4], v[1]); kernel(v[0], v[0]); kernel(v[0] - 1, v[0]);
            show(a, 1600); show(b, 1600); show(v, 99); show(w, 99); show(x, 1728); show(y, 1728);
        }}"
    );
    on_source(words, source)
}

fn deps(nest: &str) -> Value {
    on_nest("deps --format json --nest 3", nest).json()["nests"][0].take()
}

/// The code for these steps, without its comments on the guard. It must print what the source does.
fn transformed(steps: &[&str], nest: &str) -> String {
    let options: String = steps.iter().map(|step| format!(" --transform {step}")).collect();
    let expected = on_nest("run -O0", nest).text();
    assert_eq!(on_nest(&format!("run --nest 3{options}"), nest).text(), expected, "{nest}");
    let answer = on_nest(&format!("deps --format json --nest 3{options}"), nest).json();
    let lines = answer["nests"][0]["transform"]["code"].as_str().unwrap().lines();
    lines.filter(|line| !line.starts_with("//")).map(|line| format!("{line}\n")).collect()
}

#[test]
fn the_working_is_the_textbooks() {
    let expected = "  partition
    let each instance belong to the chain P
      S1  P = C11*i + C12*j + c1
      S2  P = C21*i + C22*j + c2
    both ends of a dependence must have the same P
      S1 a[i][j] -> S2 a[i][j - 1], where i' == i and j' == j + 1
        C11 = C21, C12 = C22, C22 + c2 = c1
      S2 b[i][j] -> S1 b[i - 1][j], where i' == i + 1 and j' == j
        C11 = C21, C12 = C22, C11 + c1 = c2
    a solution, whose chains are independent
      S1  P = i - j
      S2  P = i - j + 1
    apply it with --transform 'partition()'
";
    assert_has(&on_nest("deps --nest 3", &format!("{SQUARE} {CHAINS}")).text(), &[expected]);
}

#[test]
fn each_kind_of_nest_has_its_partition() {
    let cube = format!("{SQUARE} for (int k = 1; k <= n; k++)");
    let cases = [
        (format!("{SQUARE} {CHAINS}"), json!([{"S1": [1, -1, 0], "S2": [1, -1, 1]}])),
        (format!("{SQUARE} a[i][j] = a[j][i] + 1;"), json!([{"S1": [1, 1, 0]}])),
        (format!("{SQUARE} a[i + 2][j + 1] = a[i][j] + 1;"), json!([{"S1": [1, -2, 0]}])),
        // The coefficients are those of the counters, whatever their steps.
        (
            "for (int i = n; i >= 1; i--) for (int j = 1; j <= n; j++) a[i][j] += a[i + 1][j - 1];".into(),
            json!([{"S1": [1, 1, 0]}]),
        ),
        (
            "for (int i = 2; i <= n; i += 2) for (int j = 1; j <= n; j++) a[i][j] += a[i - 2][j - 1];".into(),
            json!([{"S1": [1, -2, 0]}]),
        ),
        (
            "for (int i = 1; i <= n; i++) { v[i] = a[i - 1][n]; for (int j = 1; j <= n; j++) a[i][j] += a[i][j - 1]; }".into(),
            json!([{"S1": [1, 0], "S2": [1, 0, 1]}]),
        ),
        (
            "for (int i = 0; i < n; i++) { v[i] = i * i; w[i] = v[i + m]; }".into(),
            json!([{"S1": [1, 0], "S2": [1, "m"]}]),
        ),
        (
            format!("{cube} {{ x[i][j][k] += y[i - 1][j][k]; y[i][j][k] *= x[i][j - 1][k - 1]; }}"),
            json!([{"S1": [1, 0, -1, 0], "S2": [1, 0, -1, 1]}, {"S1": [0, 1, -1, 0], "S2": [0, 1, -1, 0]}]),
        ),
        (
            "for (int i = 0; i < n; i++) { if (i >= m) v[0] += i; if (i <= m) w[i] = v[0]; }".into(),
            Value::Null,
        ),
        (format!("{SQUARE} a[i][j] = a[i - 1][j] + a[i][j - 1];"), Value::Null),
        // The map i - j satisfies the equations, but is 0 for every instance.
        (format!("{SQUARE} if (i == j) a[i][j] += a[i - 1][j - 1];"), Value::Null),
    ];
    for (nest, dimensions) in cases {
        let answer = deps(&nest);
        assert_eq!(answer["partition_dimensions"], dimensions, "{nest}");
        assert_eq!(answer["partition"], dimensions[0], "{nest}");
        for step in ["partition()", "partition(2)"].into_iter().filter(|_| dimensions.is_array()) {
            transformed(&[step], &nest);
        }
    }
}

#[test]
fn an_unknown_multiplies_the_whole_of_a_parameter() {
    let nest = "for (int i = 0; i < 9; i++) { a[n % 3 + 9] += 1; a[i % 5 + i + 9] += 2; }";
    let text = on_source("deps", format!("int a[99]; void f(int n) {{ {nest} }}")).text();
    assert!(text.contains("S1  P = C11*i + C12*(n % 3) + c1"), "{text}");
}

#[test]
fn an_equality_that_only_the_bounds_imply_is_used() {
    let nest = format!("{SQUARE} {{ if (j <= i) a[i][j] += 1; if (j >= i) b[i][j] = a[i][j]; }}");
    let constraint = &deps(&nest)["partition_constraints"][0];
    assert_eq!(constraint["where"], json!(["j == i", "i' == i", "j' == i"]));
    assert_eq!(constraint["equations"], json!(["C11 + C12 = C21 + C22", "c1 = c2"]));
}

#[test]
fn the_working_names_no_quotient_or_remainder() {
    let nest =
        format!("{SQUARE} {{ if (j % 2 == 0) a[i][j] += b[i - 1][j]; b[i][j] *= a[i][j - 1]; }}");
    assert_eq!(deps(&nest)["partition_constraints"][0]["where"], json!(["i' == i", "j' == j + 1"]));
    transformed(&["partition()"], &nest);
}

#[test]
fn a_shift_is_called_one() {
    let nest = format!("{SQUARE} {{ v[i] = 3 * v[i] + j; b[i][j] = v[i + 1]; }}");
    assert_eq!(
        deps(&nest)["partition_shifts"],
        json!([{"loop": "i", "delays": {"S1": 0, "S2": 1}}])
    );
    assert_has(
        &on_nest("deps --nest 3", &nest).text(),
        &["a shift along i: it delays S2 by 1 iteration\n"],
    );
    let downward = "for (int i = n; i >= 2; i -= 2) { v[i] = w[i + 4]; w[i] = i; }";
    assert_eq!(deps(downward)["partition_shifts"][0]["delays"], json!({"S1": 0, "S2": 2}));
    assert_eq!(deps(&format!("{SQUARE} {CHAINS}"))["partition_shifts"], json!([]));
}

#[test]
fn loops_that_are_parallel_as_they_stand_need_no_working_and_no_advice() {
    let text = on_nest("deps --nest 3", &format!("{SQUARE} a[i][j] += a[i][j - 1];")).text();
    assert_has(&text, &["  partition\n    S1  P = i\n"]);
    let cube = format!("{SQUARE} for (int k = 1; k <= n; k++)");
    for nest in [
        format!("{cube} x[i][j][k] = x[i][j][k - 1] + x[i][j - 1][k];"),
        format!("{SQUARE} a[i][j] = a[i - 1][j] + a[i - 1][j + 1];"),
    ] {
        let text = on_nest("deps --nest 3", &nest).text();
        assert!(text.contains("parallelism") && !text.contains("apply it"), "{text}");
    }
}

#[test]
fn the_inner_loop_is_solved_for_and_the_ends_are_peeled() {
    let expected = "\
for (long P = 1 - n; P <= n; P++) {
    if (P >= 1)
        b[P][1] = a[P][0] * b[P][1];  // S2
    for (long i = max(1, P + 1); i <= min(n, P + n - 1); i++) {
        a[i][i - P] += b[i - 1][i - P];  // S1
        b[i][i - P + 1] = a[i][i - P] * b[i][i - P + 1];  // S2
    }
    if (P <= 0)
        a[P + n][n] += b[P + n - 1][n];  // S1
}
";
    assert_eq!(transformed(&["partition()"], &format!("{SQUARE} {CHAINS}")), expected);

    let by_hand = format!(
        "for (int P = 1 - n; P <= n; P++) {SQUARE} {{
            if (P == i - j) a[i][j] += b[i - 1][j];
            if (P == i - j + 1) b[i][j] = a[i][j - 1] * b[i][j];
        }}"
    );
    assert_eq!(transformed(&["matrix([[1]])"], &by_hand), expected);
}

#[test]
fn the_optimizer_solves_for_a_loop_and_lists_what_it_leaves_as_it_is() {
    let code = |body: &str| {
        let nest = format!("for (i = 0; i < 9; i++) for (j = 0; j < 9; j++) {{ {body} }}");
        on_source("emit loops --snippet --passes ssa,fold,simplify-cfg,schedule", nest).text()
    };
    let solved = code("if (j == i + 1) a[i][j] += 1;");
    assert!(!solved.contains("left as it is") && !solved.contains("long j"), "{solved}");
    let left = code("if (j == i + 1) a[i][j] += 1; b[i][j] += 1;");
    assert_has(&left, &["left as it is", "if (j == i + 1)"]);
}

#[test]
fn a_chain_that_skips_values_takes_strides() {
    let code = transformed(&["partition()"], &format!("{SQUARE} a[i + 2][j + 1] = a[i][j] + 1;"));
    assert_has(&code, &["a[P + 2 * i + 2][i + 1] = a[P + 2 * i][i] + 1;"]);
    let in_turns = format!("{SQUARE} {{ a[i][j] += b[i - 1][j]; b[i][j] *= a[i - 1][j - 1]; }}");
    assert!(!transformed(&["partition()"], &in_turns).contains("long j"));
    let scaled =
        "for (int i = 0; i < n; i++) v[2 * i] = i;\nfor (int j = 0; j < 2 * n; j++) w[j] = v[j];";
    let code = transformed(&["fuse(i,j)", "partition()"], scaled);
    assert_has(&code, &["v[2 * P] = P;", "w[2 * P] = v[2 * P];", "w[2 * P + 1] = v[2 * P + 1];"]);
    assert_eq!(code.matches("for (").count(), 1, "{code}");
}

#[test]
fn separation_is_given_up_where_the_code_would_grow_too_long() {
    let code = |count: usize| {
        let guarded = |row| format!("if (i >= 3 * {row} - m) a[{row}][i] += i;");
        let body: String = (1..=count).map(guarded).collect();
        transformed(&["reverse(i)"], &format!("for (int i = 0; i < n; i++) {{ {body} }}"))
    };
    let (short, long) = (code(3), code(12));
    assert_eq!((short.matches("for (").count(), short.matches("if (").count()), (3, 0), "{short}");
    assert_eq!((long.matches("for (").count(), long.matches("// S").count()), (1, 12), "{long}");
}

/// The peeled iteration leaves `t` a scalar, and the loop after it has one in each lane.
#[test]
fn a_private_scalar_survives_peeling() {
    let nest = format!(
        "{SQUARE} {{ unsigned t = a[i][j]; if (j == 1) t = v[i]; a[i][j] = 0; b[i][j] = t; }}"
    );
    transformed(&["partition(2)"], &nest);
    transformed(&["partition()", "interchange(P1,P2)"], &nest);
    assert_eq!(on_nest("run -O2", &nest).text(), on_nest("run -O0", &nest).text());
}

#[test]
fn a_partition_composes_with_other_steps() {
    let nest = format!("{SQUARE} {CHAINS}");
    assert_has(&transformed(&["partition(4)"], &nest), &["for (long P_tile", "for (long j"]);
    assert_has(
        &transformed(&["partition()", "tile(4)"], &nest),
        &["for (long P_tile", "for (long P ="],
    );
    assert!(transformed(&["partition()", "interchange(P,i)"], &nest).starts_with("for (long i"));
    transformed(&["partition()", "reverse(P)"], &nest);
    transformed(&["interchange(i,j)", "partition()"], &nest);

    let apart =
        "for (int i = 0; i < n; i++) v[i] += i;\nfor (int j = 0; j < n; j++) w[j] = v[j + 1];";
    assert_has(
        &transformed(&["fuse(i,j)", "shift(S2,i,2)", "partition()"], apart),
        &["w[P - 1] = v[P];"],
    );
}

#[test]
fn refusals_say_why() {
    let run = |steps: &str, body: &str| {
        on_nest(&format!("run --nest 3 {steps}"), &format!("{SQUARE} {body}"))
    };
    run("--transform partition()", "a[i][j] = a[i - 1][j] + a[i][j - 1];")
        .fails(1, &["no affine partition", "(0, 1) from `a[i][j]` in S1 to `a[i][j - 1]` in S1"]);
    run("--transform partition() --transform shift(S1,P,2)", CHAINS).fails(1, &["is illegal"]);
    run("--transform partition() --transform partition(2)", CHAINS)
        .fails(2, &["partitioned already"]);
    run("--transform partition(0)", CHAINS).fails(2, &["`0` is not an integer from 1"]);
    run("--transform partition(2,2)", CHAINS).fails(2, &["write it like `partition()`"]);
}
