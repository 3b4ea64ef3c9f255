//! Passes of the user's own, and the other commands that a course hands out.

use std::path::Path;

use serde_json::Value;

use crate::support::{
    Run, assert_has, command, finish, folder, loupec, on_source, project_path, read,
};

/// Runs `words` with the Python program `script` as the pass `mine`.
fn with_script(words: &str, form: &str, script: &str, target: &Path) -> Run {
    let folder = folder(&[("my pass.py", script)]);
    let definition = format!("mine={form}python3 '{}'", folder.path().join("my pass.py").display());
    finish(
        command(words).args(["--passes", "ssa,mine", "--external-pass", &definition]).arg(target),
        b"",
    )
}

fn checked(form: &str, script: &str) -> Value {
    let run =
        with_script("check --format json --timeout 2", form, script, Path::new("examples/scale.c"));
    serde_json::from_str::<Value>(&run.output).expect(&run.errors)["files"][0].clone()
}

#[test]
fn the_python_example_is_correct_and_lowers_the_score() {
    let row = checked("json:", &loupec("examples shifts").text());
    assert_eq!(row["verdict"], "correct", "{row}");
    assert_eq!(row["before"]["operations"], row["after"]["operations"]);
    // In each of 1000 rounds, a multiplication and two divisions become one cycle each.
    let cycles = |when: &str| row[when]["cycles"].as_u64().unwrap();
    assert_eq!(cycles("before") - cycles("after"), 1000 * (2 + 24 + 24));
}

#[test]
fn a_bug_in_a_copy_of_the_python_example_is_named() {
    let faulty = loupec("examples shifts.py").text().replace(r#"("udiv",)"#, r#"("udiv", "sdiv")"#);
    let row = checked("json:", &faulty);
    assert_eq!((&row["verdict"], &row["pass"]), (&"wrong-output".into(), &"mine".into()), "{row}");
    assert_has(row["message"].as_str().unwrap(), &["line 2", "-7 / 4 = -1"]);
    assert_has(row["diff"].as_str().unwrap(), &["sdiv", "ushr"]);
}

#[test]
fn a_pass_may_filter_the_text() {
    let script = "import sys; print(sys.stdin.read().replace('%u', '%x'))";
    let output = with_script("run", "", script, Path::new("examples/scale.c")).text();
    assert!(output.starts_with("3efce0\n"), "{output}");
}

#[test]
fn each_way_to_fail_has_its_verdict() {
    for (script, verdict, message) in [
        ("raise SystemExit(3)", "crash", "exit status: 3"),
        ("import time; time.sleep(600)", "time-out", "did not end within 2 s"),
        (
            "import sys; print(sys.stdin.read().replace('return 0', 'return'))",
            "invalid-ir",
            "takes 1 value",
        ),
        ("pass", "invalid-ir", "wrote nothing"),
        ("print('debugging')", "invalid-ir", "line 1: debugging"),
        ("print('{\"version\": 1}')", "invalid-ir", "missing field `functions`"),
        (
            "import sys; print(sys.stdin.read().replace('mul i32', 'mul i64'))",
            "invalid-ir",
            "of type i64, not i32",
        ),
    ] {
        let row = checked("", script);
        assert_eq!((&row["verdict"], &row["pass"]), (&verdict.into(), &"mine".into()), "{row}");
        assert_has(row["message"].as_str().unwrap(), &[message]);
    }
}

#[test]
fn a_bad_definition_is_refused() {
    let source = "int main(void) {}";
    for definition in ["mine", "mine=", "a,b=cat", "none=cat", "mine='cat"] {
        on_source(&format!("run --external-pass {definition}"), source)
            .fails(2, &["invalid value"]);
    }
    on_source("run --external-pass mine=./absent --passes mine", source)
        .fails(1, &["cannot run `./absent`"]);
    on_source("run --external-pass mine=./absent", source).fails(0, &["does not name it"]);
}

#[test]
fn check_has_a_csv_form() {
    let sheet = loupec("check --format csv -O1 examples/scale.c absent.c").fails(1, &[]).output;
    let rows: Vec<Vec<_>> = sheet.lines().map(|line| line.splitn(12, ',').collect()).collect();
    assert_eq!(rows[0][..5], ["file", "verdict", "pass", "operations_before", "cycles_before"]);
    assert_eq!((rows[1][1], rows[2][1], rows[2][4]), ("correct", "error", ""));
    assert!(rows[1][8].parse::<u64>().unwrap() < rows[1][4].parse().unwrap(), "{sheet}");
    loupec("explain --format csv examples/scale.c").fails(2, &["no CSV"]);
}

#[test]
fn the_ir_has_a_json_form() {
    let module = on_source("emit ir --format json -O0", "int f(int x) { return x * 3; }").json();
    let product = &module["functions"][0]["blocks"][0]["instructions"][0];
    assert_eq!(
        (&product["op"], &product["operands"]),
        (&"mul".into(), &serde_json::json!(["%x", "3"]))
    );
}

#[test]
#[cfg(unix)]
fn a_slot_stays_uncleared_in_json() {
    let command = "emit ir --external-pass same=json:cat --passes ssa,simplify,tabulate,same";
    let source = "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }";
    assert_has(&on_source(command, source).text(), &[" uncleared"]);
}

#[test]
fn the_examples_are_listed_and_printed() {
    for line in loupec("examples").text().lines() {
        let (file, summary) = line.split_once(' ').unwrap();
        assert!(!summary.trim().is_empty(), "{file} opens with no comment");
        let text = read(&project_path(&format!("examples/{file}"))).unwrap();
        assert_eq!(loupec(&format!("examples {file}")).text(), text);
    }
    loupec("examples -o examples").fails(1, &["cannot create examples", "exists"]);
    loupec("examples matmull").fails(2, &["did you mean `matmul`?"]);
}

#[test]
fn each_shell_has_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert_has(&loupec(&format!("completions {shell}")).text(), &["explain", "external-pass"]);
    }
}

/// The processes that a pass starts share `check`'s standard error, which ends when the last does.
#[cfg(unix)]
mod children {
    use std::io::{BufRead, BufReader, Read};
    use std::process::Command;

    use crate::support::{assert_has, command, finish};

    /// It speaks up unless it is killed first.
    const CHILD: &str = "(sleep 60; echo survivor >&2)";

    fn check_with(options: &str, script: &str) -> Command {
        let mut check = command(&format!("check {options} --passes mine examples/scale.c"));
        check.args(["--external-pass", &format!("mine=sh -c '{script}'")]);
        check
    }

    #[test]
    fn none_outlives_the_verdict() {
        for (script, status, message) in [
            (format!("{CHILD} & wait"), 1, "did not end within 2 s"),
            (format!("exec >&-; {CHILD} & wait"), 1, "did not end within 2 s"),
            (format!("{CHILD} & cat"), 1, "left a process that did not close its output"),
            (format!("{CHILD} & exit 3"), 1, "exit status: 3"),
            (format!("{CHILD} & kill -9 $PPID"), 1, "crashed (signal: 9"),
            (format!("{CHILD} >&2 & cat"), 0, "correct"),
        ] {
            let run = finish(&mut check_with("--timeout 2", &script), b"").fails(status, &[]);
            assert_has(&run.output, &[message]);
            assert_eq!(run.errors, "", "{script}");
        }
    }

    #[test]
    fn none_outlives_a_check_that_is_killed() {
        let script = format!("{CHILD} & echo started >&2; wait");
        let mut check = check_with("--timeout 600", &script).spawn().unwrap();
        let (mut errors, mut text) = (BufReader::new(check.stderr.take().unwrap()), String::new());
        errors.read_line(&mut text).unwrap();
        check.kill().and_then(|()| check.wait()).unwrap();
        errors.read_to_string(&mut text).unwrap();
        assert_eq!(text, "started\n");
    }
}
