//! Limits on address space and on data, such as a marking script sets.

use super::{PARALLEL, launched};
use crate::support::{Run, assert_has, folder, for_each, programs_in, project_path, read, same};

const LIMITS: [&str; 2] = ["-v 200000", "-d 200000"];
const ENGINES: [&str; 2] = ["run -O0 -", "run -O0 --interpret -"];

fn limited(limit: &str, words: &str, input: &str) -> Run {
    launched(&["sh", "-c", &format!("ulimit {limit} && exec \"$0\" \"$@\"")], words, input)
}

#[test]
fn the_examples_run() {
    for_each(programs_in("examples"), |file| {
        let output = limited("-v 500000", "run --threads 64 -", &read(file)?).success()?;
        same("the output", &read(&file.with_extension("out"))?, &output)
    });
}

#[test]
fn an_example_is_interpreted_and_checked() {
    let file = project_path("examples/tabulate.c");
    let output = limited("-v 500000", "run --interpret -", &read(&file).unwrap()).text();
    assert_eq!(output, read(&file.with_extension("out")).unwrap());
    let verdict = limited("-v 500000", "check examples/scale.c", "").text();
    assert_has(&verdict, &["correct", "with the expected output"]);
}

#[test]
fn check_tells_a_right_output_from_a_wrong_one() {
    let source = r#"int main(void) { printf("%d\n", 6 * 7); }"#;
    for limit in LIMITS {
        for (expected, status, verdict) in [("42\n", 0, "correct"), ("41\n", 1, "wrong-output")] {
            let folder = folder(&[("a.c", source), ("a.out", expected)]);
            let words = format!("check --format json {}", folder.path().display());
            assert_has(&limited(limit, &words, "").fails(status, &[]).output, &[verdict]);
        }
    }
}

#[test]
fn recursion_goes_as_deep_as_the_host_allows() {
    let source = |depth: u32| {
        format!(
            "int depth(int n) {{ return n ? depth(n - 1) % 1000003 + 1 : 0; }}
            int main(void) {{ printf(\"%d\", depth({depth})); }}"
        )
    };
    for limit in LIMITS {
        for engine in ENGINES {
            assert_eq!(limited(limit, engine, &source(300_000)).text(), "300000");
            limited(limit, engine, &source(1 << 30)).fails(70, &["the stack is exhausted"]);
        }
    }
}

#[test]
fn local_arrays_grow_as_large_as_the_host_allows() {
    let source = |megabytes: u32| {
        format!(
            "int main(void) {{
                int n = {megabytes} << 18, a[n];
                a[n - 1] = 3;
                int b[n];
                b[n - 1] = 4;
                printf(\"%d\", a[n - 1] + b[n - 1] + b[0]);
            }}"
        )
    };
    for limit in LIMITS {
        for engine in ENGINES {
            assert_eq!(limited(limit, engine, &source(50)).text(), "7");
            limited(limit, engine, &source(110)).fails(70, &["MiB"]);
        }
    }
}

#[test]
fn threads_leave_room_for_the_program() {
    let function = |index| format!("int f{index}(int x) {{ return x * x % {index} + 1; }}\n");
    let functions: String = (1..600).map(function).collect();
    let large = "int b[20000000]; b[getchar() + 2] = 1; return b[getchar() + 1];";
    let source = functions + &PARALLEL.replace("getchar();", large);
    for limit in LIMITS {
        assert_eq!(limited(limit, "run --threads 64 --timeout 600 -", &source).text(), "-0.053\n");
    }
}

#[test]
fn only_deep_source_needs_a_deep_stack() {
    let table =
        format!("int a[] = {{{}7}}; int main(void) {{ return a[0]; }}", "0,".repeat(50_000));
    let deep = |terms| format!("int f(int x) {{ return {}x; }}", "x + ".repeat(terms));
    assert_eq!(limited("-v 200000", "run -", &table).text(), "");
    let flat = format!("void f(int x) {{ {} }}", "if (x) { x++; } if (x) x--;".repeat(6_000));
    assert_has(&limited("-v 100000", "emit ast -", &flat).text(), &["if"]);
    assert_has(&limited("-v 200000", "emit ir -", &deep(3_000)).text(), &["function @f"]);
    limited("-d 100000", "emit ir -", &deep(24_000))
        .fails(1, &["of stack, which the host refuses"]);
}
