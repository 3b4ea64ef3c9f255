//! `loupec compare`.

use serde_json::{Value, json};

use crate::support::{
    Run, assert_has, command, finish, folder, for_each, loupec, on_file, programs_in, same,
};

const ECHO: &str = "int main(void) { int n = -1; scanf(\"%d\", &n); printf(\"%d\\n\", 12 / n); }";

fn compare(words: &str, against: &str, input: &str) -> Run {
    finish(command(&format!("compare {words}")).args(["--against", against]), input.as_bytes())
}

fn as_json(words: &str, against: &str, input: &str) -> Value {
    compare(&format!("{words} --format json"), against, input).json()
}

/// The rows of the IR that differ, each as its two cells.
fn differing(comparison: &Value) -> Value {
    let rows = comparison["lines"].as_array().unwrap().iter().filter(|row| row["same"] == false);
    let cell = |cell: &Value| cell.as_str().map(|text| text.trim().to_owned());
    rows.map(|row| json!([cell(&row["left"]), cell(&row["right"])])).collect()
}

#[test]
fn each_side_is_what_its_options_make_alone() {
    let shared = "examples/scale.c --cache 32K,1M";
    let comparison = as_json(&format!("{shared} -O1 --disable strength"), "-O1", "");
    for (side, options) in [("left", "-O1 --disable strength"), ("right", "-O1")] {
        assert_eq!(comparison[side]["options"], options);
        assert_eq!(comparison[side]["ir"], loupec(&format!("emit ir {shared} {options}")).text());
        let checked = loupec(&format!("check --format json {shared} {options}")).json();
        assert_eq!(comparison[side]["score"], checked["files"][0]["after"]);
    }
    let cycles = |side: &str| comparison[side]["score"]["cycles"].as_f64().unwrap();
    let ratio = comparison["ratios"]["cycles"].as_f64().unwrap();
    assert!(ratio < 1.0 && (ratio - cycles("right") / cycles("left")).abs() < 1e-12, "{ratio}");
    assert_eq!(comparison["behaviour"], "same");
}

#[test]
fn each_column_has_every_line_of_its_side() {
    for_each(programs_in("examples"), |file| {
        let comparison = on_file("compare --no-run --format json -O1 --against=-O2", file).json();
        for (side, level) in [("left", "-O1"), ("right", "-O2")] {
            let ir = on_file(&format!("emit ir --no-locations {level}"), file).success()?;
            let mut expected: Vec<_> = ir.lines().skip(2).filter(|line| !line.is_empty()).collect();
            let rows = comparison["lines"].as_array().unwrap();
            let mut found: Vec<_> = rows.iter().filter_map(|row| row[side].as_str()).collect();
            // The right side's functions come in the left's order.
            if side == "right" {
                expected.sort();
                found.sort();
            }
            same(side, &expected.join("\n"), &found.join("\n"))?;
        }
        Ok(())
    });
}

#[test]
fn only_differences_are_marked() {
    let source = "int f(int x, int y) {\nint a = x * y;\nif (x) return x * y;\nreturn a + 2 * 3; }";
    let comparison = as_json("- --passes ssa,fold,lvn", "--passes ssa,fold,cse", source);
    let rows = differing(&comparison);
    assert_eq!(rows.as_array().unwrap().len(), 2, "{rows}");
    assert_has(&rows.to_string(), &[r#"= mul i32 %x, %y",null]"#, r#""return %a.1"]"#]);
    let passes = |side: &str| -> Vec<_> {
        comparison[side]["remarks"].as_array().unwrap().iter().map(|it| &it["pass"]).collect()
    };
    assert!(passes("left").is_empty() && passes("right") == ["cse"], "{comparison}");

    let text =
        compare("- --passes ssa,fold,lvn --context 0", "--passes ssa,fold,cse", source).text();
    assert_has(&text, &["function @f", " equal lines)", " <\n", "|     return %a.1", "\n> 3:"]);
    assert_has(&text, &["no `main` to run"]);
    assert!(!text.contains("branch"), "{text}");
    assert_has(&compare("-", "", source).text(), &["The IR is the same", "No remark differs"]);
}

#[test]
fn a_long_list_of_remarks_is_cut_to_the_main_ones() {
    let page = |words| compare(&format!("examples/matmul.c --no-run {words}"), "-O1", "").text();
    let (main, all) = (page(""), page("--all"));
    assert_has(&main, &["applied vectorize", "`--all` shows"]);
    let count = |page: &str| page.matches(": applied ").count();
    assert!(count(&main) < count(&all) && !all.contains("`--all` shows"), "{all}");
}

#[test]
fn a_narrow_page_wraps_and_loses_nothing() {
    let source = "void f(int x) { printf(\"ÉéÉéÉéÉéÉéÉéÉéÉéÉéÉéÉéÉéÉéÉéÉéÉéÉéÉé %d\", x); }";
    let page = |width| compare(&format!("- --passes none --width {width}"), "-O0", source).text();
    let (narrow, wide) = (page(40), page(400));
    let columns = |page: &str| page.split("\n\n").next().unwrap().to_owned();
    assert!(columns(&narrow).lines().all(|line| line.chars().count() <= 40), "{narrow}");
    let letters = |page: &str| columns(page).matches(char::is_alphanumeric).count();
    assert_eq!(letters(&narrow), letters(&wide));
}

#[test]
fn macros_and_the_function_are_shared() {
    let source = "int f(void) { return A; } int g(void) { return B; }";
    assert_eq!(differing(&as_json("- -D A=1 -D B=2", "-O1", source)), json!([]));
    let run = compare("- -D A=1 -D B=2 --format json", "-D B=3", source).fails(0, &[]);
    assert_eq!(run.errors, "");
    assert_eq!(differing(&run.json()), json!([["return 2", "return 3"]]));
    assert_eq!(differing(&as_json("- -D A=1 -D B=2 --function f", "-D B=3", source)), json!([]));
    compare("- -D A -D B -O1", "--disable licm", source).fails(0, &["the right side has -O2"]);
}

#[test]
fn a_pass_of_your_own_is_shared() {
    let mut command = command("compare examples/scale.c -O0 --format json");
    command.args(["--external-pass", "mine=json:python3 examples/shifts.py"]);
    let run = finish(command.arg("--against=--passes ssa,mine"), b"");
    assert_eq!(run.errors, "");
    assert_has(&differing(&run.json()).to_string(), &["udiv", "ushr"]);
}

#[test]
fn a_snippet_is_one_on_both_sides() {
    let comparison = as_json("- --snippet -O0", "-O1", "for (i = 0; i < n; i++) a[i] = x * y;");
    assert_has(&comparison["right"]["remarks"].to_string(), &["licm"]);
}

#[test]
fn a_mistake_inside_the_quotes_is_put_there() {
    for (against, complaint) in [
        ("--disabel licm", "'--disable'"),
        ("--disable licn", "did you mean `licm`?"),
        ("-O7", "the levels are"),
        ("other.c", "'other.c'"),
        ("--transform 'skew(", "a quote is not closed"),
        ("--function main", "outside the quotes"),
    ] {
        compare("examples/ssa.c", against, "").fails(2, &["in `--against`: ", complaint]);
    }
    let run = compare("examples/ssa.c --disable licn", "-O1", "").fails(2, &["`licm`"]);
    assert!(!run.errors.contains("--against"), "{}", run.errors);
}

#[test]
fn a_difference_in_behaviour_is_said() {
    let source = "int main(void) { printf(\"same\\n%d\\n\", N); return N; }";
    let text = compare("- -D N=1", "-D N=2", source).text();
    assert_has(&text, &["differ in line 2", r#"left  "1\n""#, r#"right "2\n""#, "exit status 2"]);
    assert_eq!(as_json("- -D N=1", "-D N=2", source)["behaviour"], "different");
}

#[test]
fn both_sides_get_the_input() {
    let folder = folder(&[("a.c", ECHO), ("b.c", ECHO), ("b.in", "0"), ("other", "4")]);
    let outcome = |words: &str, input: &[u8]| {
        let mut command = command(&format!("compare --against=-O0 {words}"));
        finish(command.current_dir(&folder), input).text()
    };
    assert_has(&outcome("a.c", b"0"), &["was standard input", "end with a run-time error"]);
    assert_has(&outcome("a.c", b""), &["was empty", "end with exit status 0"]);
    assert_has(
        &outcome("b.c", b"4"),
        &["was b.in", "end with a run-time error", "estimated cycles"],
    );
    assert_has(&outcome("b.c --input other", b""), &["was other", "end with exit status 0"]);
    assert!(!outcome("b.c --no-run", b"").contains("estimated cycles"));
}

#[test]
fn a_program_that_never_ends_has_no_score() {
    let source = "int main(void) { for (;;) {} }";
    let comparison = as_json("- --timeout 0.1", "-O0", source);
    assert_eq!(comparison["behaviour"], "unknown");
    assert!(comparison["left"]["score"].is_null() && comparison["left"]["seconds"].is_null());
    assert_has(&compare("- --timeout 0.1", "-O0", source).text(), &["The right was stopped"]);
}

#[test]
#[cfg(all(feature = "jit", target_arch = "x86_64", unix))]
fn a_program_that_is_too_long_to_interpret_is_timed() {
    // A processor overlaps these operations and the interpreter cannot, so the limit is far from both.
    let source = "int main(void) { int x = 1;
        for (int i = 0; i < 400000000; i++) x += (i >> 3 ^ i) + (i << 2 | i) + (i >> 5 & i);
        printf(\"%d\", x); }";
    let comparison = as_json("- -O1 --timeout 2", "-O1 -D UNUSED", source);
    assert_eq!(comparison["behaviour"], "same");
    let left = &comparison["left"];
    assert!(left["score"].is_null() && left["seconds"].is_f64(), "{left}");
}

#[test]
fn unchecked_code_cannot_crash_the_comparison() {
    let source = "int a[2]; int main(void) { for (long i = 0;; i += N) a[i] = 1; }";
    let text = compare("- -D N=0 --timeout 0.1", "-O0 --unchecked -D N=99999", source).text();
    assert_has(&text, &["The left was stopped"]);
}
