//! `loupec mark`, and the assignments.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{
    Run, assert_has, command, files_in, finish, folder, loupec, project_path, read,
};

const IDLE: &str = "import sys\nprint(sys.stdin.read())\n";

const SLOWER: &str = r#"import sys
waste = '"instructions":[{"op":"neg","type":"i32","operands":["1"]},{'
print(sys.stdin.read().replace('"instructions":[{', waste))"#;

/// A temporary folder with these files, in whatever folders their names have.
fn tree(files: &[(&str, &str)]) -> TempDir {
    let root = folder(&[]);
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

/// Marks `class` on examples/scale.c, against examples/shifts.py.
fn mark(class: impl AsRef<Path>, options: &str) -> Run {
    let words = format!("examples/scale.c --reference examples/shifts.py {options}");
    finish(command("mark").arg(class.as_ref()).args(words.split_whitespace()), b"")
}

fn shifts() -> String {
    read(&project_path("examples/shifts.py")).unwrap()
}

/// Each student's name, verdict and share.
fn marks(sheet: &Value) -> Vec<String> {
    let row = |row: &Value| {
        let [student, verdict] = ["student", "verdict"].map(|key| row[key].as_str().unwrap());
        format!("{student} {verdict} {:.2}", row["share"].as_f64().unwrap_or(f64::NAN))
    };
    sheet["students"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_share_is_of_the_reference_s_saving() {
    let class = tree(&[
        ("all.py", &shifts()),
        ("half.py", &shifts().replace(r#"("udiv",)"#, "()")),
        ("idle.py", IDLE),
        ("slower.py", SLOWER),
        ("wrong.py", &shifts().replace(r#"("udiv",)"#, r#"("udiv", "sdiv")"#)),
    ]);
    let sheet = mark(&class, "--format json").json();
    // In each of 1000 rounds, a multiplication gains 2 cycles and each of two divisions 24.
    assert_eq!(sheet["programs"][0]["saved"], 50_000);
    let expected = [
        "all correct 1.00",
        "half correct 0.52",
        "idle correct 0.00",
        "slower correct 0.00",
        "wrong wrong-output 0.00",
    ];
    assert_eq!(marks(&sheet), expected);
    assert!(sheet["students"][3]["saved"].as_i64().unwrap() < 0);
}

#[test]
fn no_pass_has_credit_for_the_work_of_others() {
    let class = tree(&[("idle.py", IDLE), ("real.py", &shifts())]);
    let sheet = mark(&class, "--format json --passes ssa,fold,submission,cse,licm,dce").json();
    assert_eq!(marks(&sheet), ["idle correct 0.00", "real correct 1.00"]);

    let options = "--passes ssa,strength,submission,strength";
    let sheet = mark(&class, &format!("--format json {options}")).json();
    assert!(
        sheet["students"][1]["share"].is_null() && sheet["students"][1]["saved"] == 0,
        "{sheet}"
    );
    assert_has(&mark(&class, options).text(), &["saves no cycles"]);
}

#[test]
#[cfg(unix)]
fn a_pass_runs_in_whatever_state_it_is_handed_in() {
    let from_windows = format!("\u{feff}#!C:\\python.exe\n{}", shifts()).replace('\n', "\r\n");
    let class = tree(&[
        ("-Zoë O'Neil.PY", &from_windows),
        (".DS_Store", ""),
        ("__MACOSX/._ann.py", ""),
        ("ann.py", &shifts()),
        ("ann.sh", "true\r\ncat\r\n"),
        ("bare", "#!/bin/sh\r\ncat\r\n"),
        ("deep/hand in/mine.py", &shifts()),
        ("deep/report.pdf", ""),
        ("empty/notes.txt", ""),
        ("json.py", &shifts()),
        ("modules/helper.py", &shifts()),
        ("modules/main.py", "import helper\nopen('log', 'w')"),
        ("notes.txt", ""),
        ("two/a.py", IDLE),
        ("two/b.py", &shifts()),
    ]);
    let sheet = mark(&class, "--format json").fails(0, &["notes.txt is not a pass"]).json();
    let expected = [
        "-Zoë O'Neil correct 1.00",
        "ann.py correct 1.00",
        "ann.sh correct 0.00",
        "bare correct 0.00",
        "deep correct 1.00",
        "empty error 0.00",
        "json correct 1.00",
        "modules correct 1.00",
        "two error 0.00",
    ];
    assert_eq!(marks(&sheet), expected);
    assert_has(&sheet["students"][8].to_string(), &["--entry", "a.py, b.py"]);
    assert_eq!(fs::read_dir(class.path().join("modules")).unwrap().count(), 2);

    let class = tree(&[("two/a.py", IDLE), ("two/b.py", &shifts())]);
    assert_eq!(marks(&mark(&class, "--format json --entry b.py").json()), ["two correct 1.00"]);
}

#[test]
#[cfg(unix)]
fn a_compiled_pass_needs_no_permission_and_may_read_text() {
    let class = tree(&[("b.sh", "sed 's/mul i32 \\(.*\\), 8 /shl i32 \\1, 3 /'")]);
    fs::write(class.path().join("a"), fs::read("/bin/cat").unwrap()).unwrap();
    let mut command = command("mark --ir text --format json --reference");
    command.arg(class.path().join("b.sh")).arg(class.path()).arg("examples/scale.c");
    assert_eq!(marks(&finish(&mut command, b"").json()), ["a correct 0.00", "b correct 1.00"]);
}

#[test]
#[cfg(unix)]
fn a_bad_pass_harms_no_other() {
    let endless = r#"print("function @main() -> i32 {\nentry:\njump spin\nspin:\njump spin\n}")"#;
    let class = tree(&[
        ("a.py", "import sys\nsys.stderr.write('noise\\n' * 999999)\n{}['key']"),
        ("b.sh", "sleep 600"),
        ("c.py", "print('\\x1b[2Jrubbish')"),
        ("d.sh", "yes"),
        ("e.sh", "kill -9 $PPID"),
        ("f.py", r#"print('{"version": 1, "functions": []}')"#),
        ("g.py", endless),
        ("h", "#!/absent/interpreter"),
        ("z.py", &shifts()),
    ]);
    let run = mark(&class, "--timeout 3 --color always");
    assert_eq!(run.errors, "");
    let text = run.text();
    assert!(!text.contains("\x1b[2J"), "{text}");
    let text = anstream::adapter::strip_str(&text).to_string();
    let rows = text.lines().skip(1).take(9);
    let rows: Vec<_> =
        rows.map(|row| Vec::from_iter(row.split_whitespace().take(3)).join(" ")).collect();
    let expected = [
        "a crash 0%",
        "b time-out 0%",
        "c invalid-ir 0%",
        "d invalid-ir 0%",
        "e crash 0%",
        "f error 0%",
        "g inconclusive 0%",
        "h error 0%",
        "z correct 100%",
    ];
    assert_eq!(rows, expected, "{text}");
    assert_has(&text, &["KeyError: 'key'", "wrote more than 64 MiB", "/absent/interpreter"]);
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let class = tree(&[("=1+1.py", &shifts()), ("Díaz, José.py", "print('-')")]);
    let sheet = mark(&class, "--format csv").text();
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(sheet.as_bytes());
    let rows: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows[0][..5], ["student", "verdict", "share", "saved", "examples/scale.c verdict"]);
    assert_eq!(rows[1], ["'=1+1", "correct", "1.0000", "50000", "correct", "1.0000", ""]);
    assert_eq!(rows[2][..6], ["Díaz, José", "invalid-ir", "0.0000", "", "invalid-ir", ""]);
}

#[test]
fn the_teacher_s_mistakes_stop_the_marking() {
    let files = tree(&[("a.py", "raise SystemExit(3)"), ("a.c", "int main(void) { return }")]);
    let path = |name| files.path().join(name);
    let with = |words: &str, name| finish(command(words).arg(path(name)), b"");
    let own = "mark examples/shifts.py";
    with(&format!("{own} examples/scale.c --reference"), "a.py")
        .fails(1, &["the reference is not correct on examples/scale.c", "exit status: 3"]);
    with(&format!("{own} examples/scale.c --reference"), "absent.py").fails(2, &["absent.py"]);
    with(&format!("{own} --reference examples/shifts.py"), "a.c")
        .fails(1, &["no pass can be marked"]);
    mark(folder(&[]), "").fails(2, &["has no pass"]);
    mark("absent", "").fails(1, &["cannot read absent"]);
    mark(&files, "--passes ssa,dce").fails(2, &["ssa,submission,dce"]);
    mark(&files, "--snippet").fails(2, &["`mark` needs a whole program"]);
    loupec("check --snippet examples/scale.c").fails(2, &["`check` needs a whole program"]);
}

#[test]
fn the_binary_carries_the_assignments() {
    let place = folder(&[]);
    let run = |words| finish(command(words).current_dir(&place), b"");
    run("assignments -o assignments").text();
    for file in files_in("assignments", &["c", "in", "py", "md"]) {
        let copy = place.path().join(file.strip_prefix(project_path("")).unwrap());
        assert_eq!(read(&copy), read(&file));
    }
    run("assignments dead-code -o one").text();
    assert_eq!(Ok(run("assignments dead-code").text()), read(&place.path().join("one/README.md")));
    assert_has(&run("assignments").text(), &["dead-code", "loop-invariants", "value-numbering"]);
    run("assignments dead").fails(2, &["did you mean `dead-code`?"]);
}

/// A change to the reference: its name, the text that it replaces, and the new text.
type Edit = (&'static str, &'static str, &'static str);

/// Each `partial` pass must get part of the mark. Each `wrong` one must fail on the program that it
/// is named after, which is the one that the task sheet names for that mistake.
fn holds_for(assignment: &str, partial: &[Edit], wrong: &[Edit]) {
    let home = project_path("assignments").join(assignment);
    let reference = read(&home.join("reference.py")).unwrap();
    let run = |words: &[&str]| finish(command("").args(words).current_dir(&home), b"");
    let marked = |class: &[(&str, &str)], programs: &str| {
        let class = folder(class);
        let class = class.path().to_str().unwrap();
        marks(&run(&["mark", class, programs, "--reference=reference.py", "--format=json"]).json())
    };
    let edited = |&(_, old, new): &Edit| {
        assert!(reference.contains(old), "no `{old}` in the reference");
        reference.replace(old, new)
    };

    let mut class = vec![("starter.py".to_owned(), read(&home.join("starter.py")).unwrap())];
    class.push(("whole.py".into(), reference.clone()));
    class.extend(partial.iter().map(|edit| (format!("without {}.py", edit.0), edited(edit))));
    let marks =
        marked(&Vec::from_iter(class.iter().map(|(name, text)| (&**name, &**text))), "programs");
    assert_eq!(marks[..2], ["starter correct 0.00", "whole correct 1.00"]);
    for mark in &marks[2..] {
        assert!(mark.contains(" correct 0.") && !mark.ends_with("0.00"), "{mark}");
    }

    for edit @ (program, ..) in wrong {
        let mark = &marked(&[("a.py", &edited(edit))], &format!("programs/{program}.c"))[0];
        assert!(mark.contains("wrong-output") || mark.contains("invalid-ir"), "{edit:?}: {mark}");
    }

    let sheet = read(&home.join("README.md")).unwrap();
    for line in sheet.lines().filter_map(|line| line.strip_prefix("loupec ")) {
        let words = shlex::split(line).unwrap();
        run(&Vec::from_iter(words.iter().map(String::as_str))).text();
    }
}

#[test]
fn the_assignment_on_dead_code() {
    let partial = [(
        "parameters",
        r#"made_from[parameter["name"]] = "#,
        "worklist += [parameter['name']] + ",
    )];
    let wrong = [
        ("stores", r#""zero", "#, ""),
        ("calls", r#""call", "#, ""),
        ("calls", r#""getchar", "#, ""),
        ("calls", "[1:]", ""),
        ("divisor", r#""check.""#, r#""check.bounds""#),
        ("bounds", r#""check.""#, r#""check.divisor""#),
        ("stores", r#""store", "#, ""),
    ];
    holds_for("dead-code", &partial, &wrong);
}

#[test]
fn the_assignment_on_value_numbering() {
    let partial = [
        ("dominators", "if parent is None", "if True"),
        ("loads", "table = loaded", "table = {}"),
        ("order", "op in COMMUTATIVE", "False"),
    ];
    let by_name =
        "loaded = {k: v for k, v in loaded.items() if k[3] not in instruction['operands']}";
    let wrong = [
        ("stores", "loaded.clear()", "pass"),
        ("stores", "loaded.clear()", by_name),
        ("stores", "loaded: dict[Key, str] = {}", "loaded = computed"),
        ("calls", "loaded.clear()", r#"op == "call" or loaded.clear()"#),
        ("calls", r#""getchar", "#, ""),
        ("order", "op in COMMUTATIVE", r#"op in COMMUTATIVE or op == "sub""#),
        ("order", "op in COMMUTATIVE", r#"op in COMMUTATIVE or op == "slt""#),
        ("branches", "dict(tables[parent])", "tables[parent]"),
        ("types", r#"instruction.get("to", "")"#, r#""""#),
    ];
    holds_for("value-numbering", &partial, &wrong);
}

#[test]
fn the_assignment_on_loop_invariants() {
    let partial = [
        ("divisions", "return operands[1].isdigit()", "return False"),
        ("loads", "not loop_writes", "False"),
        ("outer loops", "sorted(loops, key", "sorted(loops[-1:], key"),
    ];
    let wrong = [
        ("divisor", "op in DIVISIONS", r#"op == "srem""#),
        ("divisor", "op in DIVISIONS", r#"op == "sdiv""#),
        ("divisor", r#""check.""#, r#""check.bounds""#),
        ("bounds", "len(operands) == 1", "True"),
        ("bounds", r#""check.""#, r#""check.divisor""#),
        ("effects", "not loop_writes", "True"),
        ("effects", r#"instruction["op"] in WRITES"#, r#"instruction["op"] == "store""#),
        ("effects", r#""putchar", "#, ""),
        ("effects", "return not has_effect", r#"return op == "store" or not has_effect"#),
    ];
    holds_for("loop-invariants", &partial, &wrong);
}
