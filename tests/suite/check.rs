//! The `check` command. Passes with bugs are put to it in `tests/faulty_passes.rs`.

use std::io;

use serde_json::Value;

use crate::support::{assert_has, command, finish, folder, loupec, on_file};

const ECHO: &str =
    "int main(void) { int n; scanf(\"%d\", &n); puts(\"echo\"); printf(\"%d\\n\", n); }";

/// The exit status of `check` on a folder with these files, and what it says of each program.
fn check(options: &str, files: &[(&str, &str)]) -> (i32, Vec<Value>) {
    let run = on_file(&format!("check --format json {options}"), folder(files).path());
    let results: Value = serde_json::from_str(&run.output).expect(&run.errors);
    (run.status.unwrap(), results["files"].as_array().unwrap().clone())
}

fn verdicts(options: &str, files: &[(&str, &str)]) -> (i32, String) {
    let (status, rows) = check(options, files);
    let verdicts: Vec<_> = rows.iter().map(|row| row["verdict"].as_str().unwrap()).collect();
    (status, verdicts.join(" "))
}

#[test]
fn a_correct_program_passes() {
    let text = loupec("check tests/programs/pitfalls/sccp-late-change.c").text();
    assert_has(&text, &["correct", "with the expected output"]);
}

#[test]
fn the_expected_output_is_for_the_given_input() {
    let files = |output| [("a.c", ECHO), ("a.in", "5"), ("a.out", output)];
    assert_eq!(verdicts("", &files("echo\r\n5\r\n")), (0, "correct".into()));
    let (status, rows) = check("", &files("echo\n6\n"));
    assert_eq!((status, &rows[0]["verdict"]), (1, &"wrong-output".into()));
    assert_has(rows[0]["message"].as_str().unwrap(), &["line 2", r#"expected "6\n""#, r#""5\n""#]);
}

#[test]
fn a_sysy_output_ends_with_the_exit_status() {
    let verdict = |body: &str, output| {
        verdicts("", &[("a.sy", &format!("int main() {{ {body} }}")), ("a.out", output)]).1
    };
    assert_eq!(verdict("putint(7); return 258;", "7\r\n2\r\n"), "correct");
    assert_eq!(verdict("putint(7); putch(10); return 2;", "7\n2"), "correct");
    assert_eq!(verdict("return 2;", "2\n"), "correct");
    assert_eq!(verdict("putint(7); return 3;", "7\n2\n"), "wrong-output");
}

#[test]
fn one_bad_program_does_not_stop_the_batch() {
    let files = [
        ("a.c", "int main(void) { return }"),
        ("b.c", "int main(void) { for (;;) {} }"),
        ("c.c", "int main(void) { return 1 / (getchar() + 1); }"),
        ("d.c", "int f(int x) { return x; }"),
        ("notes.txt", "not a program"),
    ];
    assert_eq!(verdicts("--timeout 0.5", &files), (1, "error inconclusive correct correct".into()));
    let run = loupec("check absent.c tests/programs/errors/false-assume.c").fails(1, &[]);
    assert_has(&run.output, &["cannot read absent.c", "1 correct, 0 inconclusive, 1 failed"]);
    on_file("check", folder(&[]).path()).fails(2, &["has no .c, .sy or .ir file"]);
}

#[test]
fn a_faulty_program_without_its_checks_is_inconclusive() {
    let files = [("a.c", "int a[2]; int main(void) { return a[getchar()]; }")];
    assert_eq!(verdicts("--unchecked", &files), (0, "inconclusive".into()));
}

#[test]
fn a_closed_pipe_does_not_hide_the_verdict() {
    for (last, status) in [("int main(void) {}", 0), ("int main(void) { return }", 1)] {
        let folder = folder(&[("a.c", "int main(void) {}"), ("b.c", last)]);
        for options in ["", "--color always", "--format json", "--format csv"] {
            let (_, closed) = io::pipe().unwrap();
            let mut check = command(&format!("check -O0 {options}"));
            let run = finish(check.arg(folder.path()).stdout(closed), b"");
            assert_eq!((run.status, &*run.errors), (Some(status), ""), "{options}");
        }
    }
}

#[test]
fn no_cell_reaches_a_spreadsheet_as_a_formula() {
    let names = ["=1+1.c", "+1.c", "-1.c", "@a.c", "\ta.c", "\ra.c", "a=1.c"];
    let sheet = finish(command("check --format csv --").args(names), b"").fails(1, &[]).output;
    let rows = csv::Reader::from_reader(sheet.as_bytes()).into_records();
    let cells: Vec<_> = rows.map(|row| row.unwrap()[0].to_owned()).collect();
    assert_eq!(cells, ["'=1+1.c", "'+1.c", "'-1.c", "'@a.c", "'\ta.c", "'\ra.c", "a=1.c"]);

    let words = "check --format csv --external-pass=-A1=python3 --passes=-A1 examples/scale.c";
    assert_has(&loupec(words).fails(1, &[]).output, &["examples/scale.c,crash,'-A1,"]);
}
