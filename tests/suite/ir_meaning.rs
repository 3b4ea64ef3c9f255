//! IR that passes the verifier has one meaning, or else the interpreter stops and `check` says why.

use serde_json::Value;

use crate::support::{
    MODES, Run, assert_has, command, finish, folder, for_each, on_file, prints, programs_in, read,
};

/// The exit status of a `check` of one file, and its finding.
fn finding(run: Run) -> (i32, Value) {
    let results: Value = serde_json::from_str(&run.output).expect(&run.errors);
    (run.status.unwrap(), results["files"][0].clone())
}

fn check(options: &str, files: &[(&str, &str)]) -> (i32, Value) {
    finding(on_file(&format!("check --format json {options}"), folder(files).path()))
}

/// `check`, with a pass `mine` that replaces one text by another, and then some of ours.
fn check_replacement(options: &str, file: (&str, &str), [old, new]: [&str; 2]) -> (i32, Value) {
    let script = format!("import sys; print(sys.stdin.read().replace({old:?}, {new:?}))");
    let folder = folder(&[file, ("mine.py", &script)]);
    let mut command = command(&format!("check --format json --passes mine,inline,cse {options}"));
    let definition = format!("mine=python3 '{}'", folder.path().join("mine.py").display());
    finding(finish(command.args(["--external-pass", &definition]).arg(folder.path()), b""))
}

#[track_caller]
fn assert_finding((status, row): (i32, Value), verdict: &str, pass: Option<&str>, message: &str) {
    assert_eq!((row["verdict"].as_str(), row["pass"].as_str()), (Some(verdict), pass), "{row}");
    assert_eq!(status, i32::from(verdict == "wrong-output"), "{row}");
    assert_has(row["message"].as_str().unwrap(), &[message]);
}

/// A program whose `main` passes `argument` to a function of `%p` with this body.
fn passing(argument: &str, body: &str) -> String {
    format!(
        r#"global @a: i32[4][4]
        global @b: i32[16]
        global const @limit: i32[2] = {{ 5, 6 }}
        function @own() -> ptr {{
            slot %x: i32
        entry:
            return %x
        }}
        function @array(%v: ptr, %v.low: i64, %v.high: i64) {{
        entry:
            return
        }}
        static function @f(%p: ptr) {{
            slot %s: i32[20]
            slot %raw: i32[20] uncleared
        entry:
            {body}
            return
        }}
        function @main() -> i32 {{
        entry:
            %callers = allocate i32 4
            call @f({argument})
            return 0
        }}"#
    )
}

#[test]
fn each_broken_rule_is_named_and_no_pass_is_blamed() {
    for (argument, body, cause) in [
        ("@a", "store i32 1, %p[16]", "element 16 leaves `@a`, whose length is 16"),
        ("@b", "load i32 %p[-1]", "element -1 leaves `@b`"),
        ("@a", "load i32 %p[4611686018427387904]", "leaves `@a`"),
        ("@a", "load i32x4 %p[13]", "element 16 leaves `@a`"),
        ("@a", "load i32 %s[20]", "leaves `%s` of `@f`"),
        ("%callers", "zero i32 %p, 5", "5 elements from element 0 on leaves `%callers`"),
        ("@a", "zero i32 %p, -1", "-1 elements"),
        ("@a", "store i32 1, %p[0][4 of 4]", "`[4 of 4]` lies outside its row"),
        ("@a", "load i32 %p[1][-1 of 4]", "`[-1 of 4]` lies outside its row"),
        ("@a", "load i32 %p[4611686018427387904][0 of 4]", "lies outside any array"),
        ("@a", "load f32 %p", "`@a` holds i32, but is accessed as f32"),
        ("@a", "load bool %p", "is accessed as bool"),
        ("@a", "%q = element i8 %p[4]\nload i32 %q", "an `element` of another type"),
        ("@limit", "store i32 1, %p", "`@limit` is constant"),
        ("@limit", "zero i32 %p, 1", "`@limit` is constant"),
        ("@limit", "scanf \"%d\", %p", "`@limit` is constant"),
        ("null", "load i32 %p[1024]", "goes through `null`"),
        ("@a", "%q = allocate i32 1\nrelease %q\nallocate i32 1\nload i32 %q", "was freed"),
        ("@a", "%q = allocate i8 1\n%r = allocate i8 1\nrelease %q\nrelease %r", "was freed"),
        ("@a", "%q = call ptr @own()\nload i32 %q", "was freed"),
        ("%callers", "release %p", "no pointer that this call allocated"),
        ("@a", "release %s", "no pointer that this call allocated"),
        ("@a", "%q = allocate i8 2\n%r = element i8 %q[1]\nrelease %r", "no pointer that"),
        ("@a", "store i32 1, %raw[3]\nload i32 %raw[2]", "is read before it is written"),
        ("@a", "call @array(%p, 0, 17)", "bounds 0..17, but its array spans 0..16"),
        ("@a", "check.bounds 9, 5, 2, \"a\"", "lower bound, 5, lies above"),
        ("@a", "udiv i32 1, 0", "division by zero, with no check"),
        ("@a", "srem no_overflow i8 -128, -1", "marked `no_overflow`"),
    ] {
        let folder = folder(&[("a.ir", &passing(argument, body)), ("a.in", "7")]);
        let file = folder.path().join("a.ir");
        on_file("run --passes none --interpret", &file).fails(70, &[cause]);
        assert_finding(finding(on_file("check --format json", &file)), "inconclusive", None, cause);
        // The passes leave even such a program valid.
        let optimized = on_file("emit ir -O2", &file).text();
        std::fs::write(&file, optimized).unwrap();
        on_file("emit ir --passes none", &file).text();
    }
}

#[test]
fn what_only_comes_near_a_rule_is_correct() {
    for (argument, body) in [
        ("@a", "store i32x4 1, %p[2][3 of 4]\nload i32 %p[3][3 of 4]"),
        ("@a", "%far = element i32 %p[9][99 of 4]\nload i32 %far[-130]"),
        ("null", "zero i32 %p, 0\nelement f64 %p[3]\ncall @array(%p, 0, 0)"),
        ("@limit", "%q = select ptr false, %p, @b\nstore i32 1, %q[15]\nload i32 %p[1]"),
        ("@a", "%q = allocate i8 0\n%r = allocate i8 0\nrelease %r\nrelease %q"),
        ("@a", "zero i32 %raw, 3\nstore i32 1, %raw[3]\nload i32x4 %raw"),
        ("@a", "%q = element i32 %p[16]\ncall @array(%q, -16, 0)"),
        ("@a", "sdiv no_overflow i8 -127, -1\nsdiv i8 -128, -1"),
        ("@a", "check.bounds 0, 0, 0, \"a\""),
    ] {
        assert_finding(check("", &[("a.ir", &passing(argument, body))]), "correct", None, "same");
    }
}

/// Four tasks with this body.
fn tasks(body: &str) -> String {
    format!(
        "global @a: i64[5]
        function @task(%task: i64) {{
            slot %own: i64[2]
        entry:
            {body}
            return
        }}
        function @main() -> i32 {{
        entry:
            parallel @task(4)
            return 0
        }}"
    )
}

#[test]
fn tasks_must_not_conflict() {
    let verdict = |body| check("", &[("a.ir", &tasks(body))]);
    for (body, cause) in [
        ("store i64 0, @a[2]", "tasks 0 and 1 of a `parallel` both touch element 2 of `@a`"),
        ("load i64 @a[3]\nstore i64 1, @a[%task]", "tasks 0 and 3"),
        ("load i64 @a[0]\nstore i64 1, @a[%task]", "tasks 0 and 1"),
        ("%p = element i64 @a[%task]\nzero i64 %p, 2", "element 1 of `@a`"),
        ("putchar 33", "both do input or output"),
    ] {
        assert_finding(verdict(body), "inconclusive", None, cause);
    }
    let apart = "%x = load i64 @a[4]\nstore i64 %x, %own[1]\nstore i64 %x, @a[%task]";
    assert_finding(verdict(apart), "correct", None, "the same");
}

#[test]
fn the_pass_that_breaks_a_rule_is_named_though_the_output_stays() {
    let row = passing("@a", "store i32 1, %p[1][0 of 4]");
    let found = check_replacement("", ("a.ir", &row), ["[1][0 of", "[0][4 of"]);
    assert_has(found.1["diff"].as_str().unwrap(), &["[0][4 of 4]"]);
    assert_finding(found, "wrong-output", Some("mine"), "lies outside its row");

    let apart = tasks("store i64 0, @a[%task]");
    let found = check_replacement("", ("a.ir", &apart), ["@a[%task]", "@a[0]"]);
    assert_finding(found, "wrong-output", Some("mine"), "both touch element 0");
}

#[test]
fn a_program_too_slow_to_interpret_is_audited_all_the_same() {
    let slow = "int a[4][4];
        int main(void) { a[1][0] = 1; for (long i = 0; i < 300000000; i++) {} return a[1][0]; }";
    let found = check_replacement("", ("a.c", slow), ["1, @a[1][0 of", "1, @a[0][4 of"]);
    assert_finding(found, "wrong-output", Some("mine"), "lies outside its row");
}

#[test]
fn a_printed_address_blames_nobody() {
    let shown = passing("@a", "%x = address ptr %p to i64\nprintf \"%ld\", %x");
    let found = check("-O0", &[("a.ir", &shown), ("a.out", "0")]);
    assert_finding(found, "inconclusive", None, "computes with an `address`");

    let compared = "%x = address ptr %p to i64\n%y = add i64 %x, 4\n%c = slt i64 %x, %y";
    let found = check("-O0", &[("a.ir", &passing("@a", compared)), ("a.out", "0")]);
    assert_finding(found, "wrong-output", None, ".out file");
}

#[test]
fn output_before_a_limit_can_be_wrong() {
    let greedy = "int main(void) { puts(\"one\"); char a[getchar() + (1L << 40)]; }";
    let verdict = |output| check("", &[("a.c", greedy), ("a.out", output)]);
    assert_finding(verdict("one\r\ntwo\r\n"), "inconclusive", None, "memory is exhausted");
    assert_finding(verdict("two\n"), "wrong-output", None, r#"expected "two\n""#);
    assert_finding(verdict("on"), "wrong-output", None, "line 1");

    let modest = "int main(void) { puts(\"one\"); char a[getchar() + 2]; puts(\"two\"); }";
    let limited = |old, new| check_replacement("", ("a.c", modest), [old, new]);
    let (grown, both) = ("allocate i8 -1 //", "putchar 33\n%a = allocate i8 -1 //");
    assert_finding(limited("allocate i8", grown), "inconclusive", Some("mine"), "exhausted");
    assert_finding(limited("%a = allocate i8", both), "wrong-output", Some("mine"), "line 2");
}

#[test]
fn frames_mean_the_same_at_every_level_in_little_memory() {
    for_each(programs_in("tests/programs/frames"), |file| {
        let expected = read(&file.with_extension("out"))?;
        let run = |mode| prints(&format!("{mode} --max-memory 128M"), file, &expected);
        MODES.into_iter().try_for_each(run)
    });
}

#[test]
fn what_the_front_end_clears_is_not_cleared_again() {
    let source = "static int part(int n) {
            int cleared[40], listed[2][2] = {{n, n ? 2 : 3}, {4, 5}};
            return cleared[n] + listed[n][n];
        }
        int main(void) { int s = 0; for (int i = 0; i < 2; i++) s += part(i); return s; }";
    let folder = folder(&[("a.c", source)]);
    let text = on_file("emit ir --passes ssa,inline", &folder.path().join("a.c")).text();
    assert_eq!((text.matches("call ").count(), text.matches("zero ").count()), (0, 1), "{text}");
}

/// Interprets `file` with 500 MB of address space.
#[cfg(target_os = "linux")]
fn interpret_confined(file: &std::path::Path) -> Run {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"ulimit -v 500000 && exec "$0" run -O0 --interpret "$1""#]);
    let finished = shell.arg(env!("CARGO_BIN_EXE_loupec")).arg(file).output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let (output, errors) = (text(&finished.stdout), text(&finished.stderr));
    Run { status: finished.status.code(), output, errors }
}

#[cfg(target_os = "linux")]
#[test]
fn the_interpreter_takes_memory_as_it_is_needed() {
    let run = |source: &str| interpret_confined(&folder(&[("a.c", source)]).path().join("a.c"));
    let passing_arrays = "int scratch(int n) { char a[n]; a[n - 1] = 1; return a[n - 1]; }
        int deep(int n) { int own[300]; own[n] = scratch(5000000 + n); return n ? deep(n - 1) + own[n] : 0; }
        int main(void) { printf(\"%d\", deep(200)); }";
    assert_eq!(run(passing_arrays).text(), "200");
    for (body, limit) in [
        ("return 1 - f(n + 1);", "the stack is exhausted"),
        ("char a[20]; a[n % 20] = 1; return f(n + 1) - a[0];", "run-time error"),
        ("char a[9000]; a[n % 20] = 1; return f(n + 1) - a[0];", "cannot reserve"),
        ("char a[n + 1000000000]; return a[n];", "cannot reserve"),
    ] {
        let source = format!("int f(int n) {{ {body} }} int main(void) {{ puts(\"a\"); f(0); }}");
        assert_eq!(run(&source).fails(70, &[limit]).output, "a\n");
    }
}
