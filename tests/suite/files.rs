//! Files as people save them, and outputs that go wrong.

use std::io::{BufRead, BufReader, Read, Write};

use crate::support::{command, folder, loupec, on_file, on_source, project_path, read};

const CLEAN: &str = "// 你好\nint main(void) {\n    printf(\"%d\\n\", 6 * 7);\n}\n";

const ENDLESS: &str = "int main(void) { for (;;) puts(\"y\"); }";

#[test]
fn encodings_and_line_ends_change_nothing() {
    let marked = format!("\u{feff}{CLEAN}");
    let gbk = [b"// \xc4\xe3\xba\xc3", &CLEAN.as_bytes()["// 你好".len()..]].concat();
    let variants = [
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.trim_end().into(),
        marked.clone().into_bytes(),
        marked.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        gbk,
    ];
    let clean = on_source("emit ir", CLEAN).text();
    for bytes in variants {
        assert_eq!(on_source("run", &bytes).text(), "42\n");
        assert_eq!(on_source("emit ir", &bytes).text(), clean);
    }
}

/// How far the caret stands from the start of `word` in the line above it, in a terminal's columns.
fn caret_offset(report: &str, word: &str) -> isize {
    let lines: Vec<_> = report.lines().collect();
    let under = lines.iter().position(|line| line.contains('^')).expect(report);
    let column = |line: &str, text: &str| {
        let before = line[..line.find(text).expect(report)].chars();
        before.map(|character| if character > '\u{2e80}' { 2 } else { 1 }).sum::<isize>()
    };
    column(lines[under], "^") - column(lines[under - 1], word)
}

#[test]
fn carets_line_up_under_tabs_wide_characters_and_enormous_lines() {
    let long = "x += 1; ".repeat(20_000);
    for before in ["\t\t", "/* 你好\t世界 */ ", &long] {
        let source =
            |last: &str| format!("int main(void) {{ int x = 0;\r\n{before}{last}; {long}\r\n}}");
        let place = format!("<stdin>:2:{}", before.chars().count() + 1);
        for (last, word, status) in [("missing = 1", "missing", 1), ("assert(0)", "assert", 70)] {
            let report =
                on_source("run -O0 --interpret", source(last)).fails(status, &[&place]).errors;
            assert_eq!(caret_offset(&report, word), 0, "{report}");
            assert!(report.len() < 1000);
        }
    }
}

#[test]
fn a_file_that_cannot_be_read_takes_one_line() {
    for file in ["absent.c", "tests"] {
        let run = loupec(&format!("run {file}")).fails(1, &["cannot read", file]);
        assert_eq!(run.errors.lines().count(), 1);
    }
}

#[test]
fn an_empty_file_compiles_but_does_not_run() {
    assert!(on_source("emit ir", "").text().starts_with("loupec-ir 1"));
    on_source("run", "").fails(1, &["`main`"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for words in ["run -", "run --interpret -", "emit ir -", "emit tokens -"] {
        let mut child = command(words).spawn().unwrap();
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(ENDLESS.as_bytes()).unwrap();
        let finished = child.wait_with_output().unwrap();
        assert_eq!((finished.status.code(), &finished.stderr[..]), (Some(0), &[][..]), "{words}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_takes_one_line() {
    use crate::support::finish;

    for (words, source) in
        [("run -", CLEAN), ("run -", ENDLESS), ("emit ir -", CLEAN), ("passes", "")]
    {
        let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
        let run = finish(command(words).stdout(full), source.as_bytes());
        assert_eq!(run.fails(1, &["cannot write"]).errors.lines().count(), 1, "{words}");
    }
}

#[test]
fn a_prompt_is_shown_before_input_is_read() {
    let folder = folder(&[("ask.c", "int main(void) { printf(\"name?\"); putchar(getchar()); }")]);
    let mut child = command("run --timeout 60").arg(folder.path().join("ask.c")).spawn().unwrap();
    let (mut output, mut text) = (BufReader::new(child.stdout.take().unwrap()), Vec::new());
    output.read_until(b'?', &mut text).unwrap();
    child.stdin.take().unwrap().write_all(b"x").unwrap();
    output.read_to_end(&mut text).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(text, b"name?x");
}

#[test]
fn bad_ir_is_refused_at_its_place() {
    let main = |line: &str| format!("function @main() -> i32 {{\nentry:\n    {line}\n}}\n");
    let folder = folder(&[("a.ir", &main("return %x")), ("b.ir", &main("return"))]);
    on_file("run", &folder.path().join("a.ir")).fails(1, &["a.ir:3:12", "`%x` is not defined"]);
    on_file("run", &folder.path().join("b.ir")).fails(1, &["b.ir", "`return` takes 1 value"]);
}

#[test]
fn ir_prints_back_as_it_was_read() {
    let file = project_path("ir/tests/every-form.ir");
    assert_eq!(on_file("emit ir --passes none", &file).text(), read(&file).unwrap());
}

#[test]
fn an_error_in_ir_names_the_line_of_the_original_source() {
    let text = on_source("emit ir", "int main(void) {\n    assert(getchar() > 0);\n}").text();
    on_file("run", &folder(&[("a.ir", &text)]).path().join("a.ir")).fails(70, &["<stdin>:2:5"]);
}

#[test]
fn an_enormous_word_gets_its_diagnostic() {
    let name = "x".repeat(70_000);
    on_source("run", format!("int main(void) {{ return {name}; }}")).fails(1, &["<stdin>:1:25"]);
    let twice = format!("int main(void) {{ int {name}; int {name}; }}");
    on_source("run", twice).fails(1, &["<stdin>:1:70028"]);
}
