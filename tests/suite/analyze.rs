//! The `analyze` command. The analyses themselves are tested in `passes/tests`.

use loupec::passes::analysis::ANALYSES;
use serde_json::{Value, json};

use crate::support::{Run, assert_has, folder, for_each, on_file, on_source, programs_in, same};

const PROGRAM: &str = "int cells[10];
int f(int a, int b) {
    int x = a + b;
    for (int i = 0; i < 10; i++) {
        cells[i] = 3 * i + x;
        if (a + b > i) a = cells[0];
    }
    return a + b;
}";

/// The shape of the running example in section 9.5 of Aho, Lam, Sethi and Ullman, without its loop.
const LAZY: &str = "function @f(%p: bool) {
    slot %b: i32; slot %c: i32
B1:; branch %p, B2, B5
B2:; store i32 2, %c; jump B3
B3:; jump B4
B4:; jump B7
B5:; %0 = load i32 %b; %1 = load i32 %c; %a = add i32 %0, %1; jump B6
B6:; jump B7
B7:; %2 = load i32 %b; %3 = load i32 %c; %d = add i32 %2, %3; return
}";

/// Its cycle can be entered at `left` and at `right`. Only the way from `left` makes `%y` 100.
const IRREDUCIBLE: &str = "function @f(%c: bool) {
    slot %x: i32
entry:; store i32 1, %x; branch %c, left, right(1)
left:; store i32 2, %x; branch %c, right(100), done
right(%y: i32):; jump left
done:; %z = load i32 %x; return
}";

/// Runs a command on IR in which `; ` stands for a line end.
fn on_ir(words: &str, text: &str) -> Run {
    let folder = folder(&[("a.ir", &text.replace("; ", "\n"))]);
    on_file(words, &folder.path().join("a.ir"))
}

/// The words of the first line that starts with the word `first`, with single spaces.
fn line(text: &str, first: &str) -> String {
    let mut lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    lines.find(|words| words.first() == Some(&first)).unwrap_or_else(|| panic!("{text}")).join(" ")
}

/// One column of the row whose `key` column is `wanted`.
fn cell(analysis: &str, (key, wanted): (&str, &str), column: &str) -> Value {
    let report = on_source(&format!("analyze {analysis} --format json"), PROGRAM).json();
    let rows = report["functions"][0]["rows"].as_array().unwrap();
    rows.iter().find(|row| row[key] == wanted).unwrap_or_else(|| panic!("{report}"))[column].clone()
}

#[test]
fn each_analysis_prints_a_table_at_any_level() {
    for analysis in ANALYSES {
        for level in ["", "-O2"] {
            assert_has(
                &on_source(&format!("analyze {} {level}", analysis.name), PROGRAM).text(),
                &["function f\n"],
            );
        }
    }
}

#[test]
fn the_answers_are_the_textbooks() {
    let (head, body) = (("block", "for.head"), ("block", "for.body"));
    assert_eq!(cell("dominators", body, "dominators"), json!(["entry", "for.head", "for.body"]));
    assert_eq!(cell("postdominators", head, "immediate"), "for.exit");
    assert_eq!(cell("frontiers", body, "frontier"), json!(["for.head"]));
    assert_eq!(cell("control", body, "depends_on"), json!(["for.head (true)"]));
    assert_eq!(cell("loops", ("header", "for.head"), "line"), 4);
    assert_eq!(cell("liveness", head, "in").as_array().unwrap().len(), 4);
    assert_eq!(cell("available", ("block", "entry"), "out"), json!(["a + b"]));
    assert_eq!(cell("available", head, "in"), json!([]));
    assert_eq!(cell("anticipated", head, "in"), json!(["a + b", "i < 10"]));
    assert_eq!(cell("ranges", ("source", "i * 3"), "high"), 27);
    assert_eq!(cell("induction", ("kind", "basic"), "iterations"), 10);
    assert_eq!(cell("induction", ("kind", "derived"), "step"), 3);
    assert_eq!(cell("aliases", ("alias", "may"), "reason"), Value::Null);
}

#[test]
fn steps_lead_up_to_the_fixed_point() {
    let report = on_source("analyze reaching --steps --format json", PROGRAM).json();
    let (function, steps) =
        (&report["functions"][0], report["functions"][0]["steps"].as_array().unwrap());
    assert_ne!(steps[0], function["rows"]);
    assert!(steps.ends_with(&[function["rows"].clone(), function["rows"].clone()]));
    assert_has(&on_source("analyze liveness --steps", PROGRAM).text(), &["round 1", "fixed point"]);
}

#[test]
fn lazy_code_motion_has_the_books_answers() {
    let blocks = |analysis: &str, column: &str| {
        let report = on_ir(&format!("analyze {analysis} --format json"), LAZY).json();
        let rows = report["functions"][0]["rows"].as_array().unwrap().iter();
        let rows = rows.filter(|row| row[column] == json!(["b + c"]));
        rows.map(|row| row["block"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(blocks("earliest", "anticipated"), "B3 B4 B5 B6 B7");
    assert_eq!(blocks("earliest", "earliest"), "B3 B5");
    assert_eq!(blocks("postponable", "out"), "B3 B4");
    assert_eq!(blocks("latest", "latest"), "B4 B5");
    assert_eq!(blocks("used", "insert"), "B4 B5");
    assert_eq!(blocks("used", "replace"), "B5 B7");
}

#[test]
fn lazy_code_motion_adds_the_blocks_that_it_needs() {
    let source = "int f(int b, int c, int p) { int a = b + c; if (p) c = p; return b + c; }";
    let text = on_source("analyze latest", source).text();
    assert_eq!(line(&text, "(if.then"), "(if.then -> if.end) {b + c} {} {} {b + c}");
    assert_eq!(line(&text, "(entry"), "(entry -> if.end) {} {} {} {}");
    let text = on_source("analyze latest", source.replace("int a =", "b = 1; int a =")).text();
    assert_has(&text, &["entry/2", "`A/2` is the rest of `A`"]);
}

#[test]
fn constants_move_down_the_lattice() {
    let source = "int g;
        void change(void) { g++; }
        int f(int n) {
            int same = 2, i = 0;
            g = 1;
            while (i < n) { int t = same * 3; same = t - 4; i++; }
            change();
            return same;
        }";
    let report = on_source("analyze constants --steps --function f --format json", source).json();
    let steps = &report["functions"][0]["steps"];
    let facts = |round: usize, row: usize, side: &str| steps[round][row][side].to_string();
    assert_has(&facts(0, 0, "in"), &["same = UNDEF", "g = NAC"]);
    assert_has(&facts(0, 1, "in"), &["n = NAC", "same = 2", "i = 0", "t = UNDEF", "g = 1"]);
    assert_has(&facts(1, 1, "in"), &["same = 2", "i = NAC", "t = 6", "g = 1"]);
    assert_has(&facts(1, 3, "out"), &["same = 2", "g = NAC"]);
}

#[test]
fn text_has_the_names_of_the_source() {
    for analysis in ANALYSES {
        let text = on_source(&format!("analyze {}", analysis.name), PROGRAM).text();
        assert!(!text.contains(['%', '@']), "{text}");
        assert!(!on_ir(&format!("analyze {}", analysis.name), LAZY).text().contains('@'));
    }
    let reaching = on_source("analyze reaching", PROGRAM).text();
    assert!(line(&reaching, "if.then").starts_with("if.then {d6} {d1} {d1, d2, d3,"), "{reaching}");
    assert_eq!(line(&reaching, "d1"), "d1 parameter a line 2");
    assert_eq!(line(&reaching, "d6"), "d6 a = cells[0] line 6");
    assert_eq!(line(&on_ir("analyze reaching", LAZY).text(), "d1"), "d1 c = 2 B2");
    let shadowed = "int f(int x) { if (x) { int x = 1; if (x) return x; } return x; }";
    assert_has(&on_source("analyze liveness", shadowed).text(), &["{x, x#2}"]);
    assert_has(&on_source("analyze liveness -O0", PROGRAM).text(), &["i.2"]);
}

#[test]
fn a_snippet_has_only_the_definitions_that_were_typed() {
    let snippet = "i = m; do { i = i + 1; } while (i < n);";
    let reaching = on_source("analyze reaching --snippet", snippet).text();
    assert_eq!(line(&reaching, "do.body"), "do.body {d2} {d1} {d1, d2} {d2}");
    assert_eq!(line(&reaching, "entry"), "entry {d1} {d2} {} {d1}");
    assert!(!reaching.contains("d3"), "{reaching}");
    assert_has(&on_source("analyze constants --snippet", "x = 2;").text(), &["{x = 2}"]);
}

#[test]
fn json_has_exact_names() {
    let block = ("block", "if.then");
    assert_eq!(cell("reaching", block, "kill"), json!(["a@2:11", "a@6:24"]));
    assert_eq!(cell("liveness", block, "kill"), json!(["%a.1"]));
}

#[test]
fn an_irreducible_graph_can_be_analyzed_and_no_more() {
    for analysis in ANALYSES {
        assert_has(
            &on_ir(&format!("analyze {}", analysis.name), IRREDUCIBLE).text(),
            &["function f"],
        );
    }
    assert_has(&on_ir("analyze loops", IRREDUCIBLE).text(), &["The graph is irreducible"]);
    let loops = on_ir("analyze loops -O0 --format json", IRREDUCIBLE).json();
    assert_eq!(loops["functions"][0]["irreducible"][0]["entries"], json!(["right", "left"]));
    let ranges = on_ir("analyze ranges", IRREDUCIBLE).text();
    assert!(
        ranges.lines().any(|row| row.split_whitespace().eq(["right", "y", "y", "1", "100"])),
        "{ranges}"
    );
    for words in ["run", "emit ir", "explain", "deps", "analyze loops -O1"] {
        on_ir(words, IRREDUCIBLE).fails(1, &["irreducible", "can be analyzed"]);
    }
    on_ir("analyze loops --function g", IRREDUCIBLE).fails(2, &["no function `g`"]);
    let broken = IRREDUCIBLE.replace("%z = load i32 %x", "exit %y");
    on_ir("analyze loops", &broken).fails(1, &["`%y` is not defined on every path"]);
}

#[test]
fn phi_functions_read_back() {
    for_each(programs_in("examples"), |file| {
        ["-O0", "-O2"].into_iter().try_for_each(|level| {
            let with_phi = on_file(&format!("emit ir {level} --phi"), file).success()?;
            let folder = folder(&[("a.ir", &with_phi)]);
            let read = on_file("emit ir --passes none", &folder.path().join("a.ir")).success()?;
            same(level, &on_file(&format!("emit ir {level}"), file).success()?, &read)
        })
    });
}

#[test]
fn tables_come_as_markdown_and_latex() {
    let markdown = on_source("analyze reaching --format markdown", PROGRAM).text();
    assert_has(
        &markdown,
        &[
            "### function f",
            "| block | gen | kill | in | out |",
            "| `d6` | `a = cells[0]` | line 6 |",
        ],
    );
    let source = "int f(int a_b, int c) { if (c) c = a_b % 3 | c; return c; }";
    assert_has(
        &on_source("analyze anticipated --format markdown", source).text(),
        &[r"a_b % 3 \| c"],
    );
    let latex = on_source("analyze anticipated --steps --format latex", source).text();
    assert_has(&latex, &[r"\begin{tabular}", r"a{\char95}b \% 3", "round 2"]);
    on_source("analyze loops --format svg", PROGRAM).fails(2, &["no SVG format"]);
}

#[test]
fn wrong_usage_is_explained() {
    on_source("analyze livenes", PROGRAM).fails(2, &["liveness"]);
    on_source("analyze loops --steps", PROGRAM).fails(2, &["no steps", "reaching"]);
}

#[test]
fn parameters_have_their_values_before_the_first_block() {
    let entry = |analysis: &str, source: &str| {
        line(&on_source(&format!("analyze {analysis}"), source).text(), "entry")
    };
    let source = "int f(int a, int p[]) { int x = a + 1; return x + p[0]; }";
    assert_eq!(entry("liveness", source), "entry {a, p} {x} {a, p} {}");
    assert_has(&entry("anticipated", source), &["entry {a + 1}"]);
    assert_has(&entry("constants", source), &["entry {a = NAC, x = UNDEF"]);
    assert_eq!(
        entry("reaching --snippet", "y = x + 1; if (p) x = 2; z = x;"),
        "entry {d1} {} {} {d1}"
    );
}

#[test]
fn the_result_of_a_choice_has_no_name_from_the_ir() {
    for analysis in ["reaching", "available", "ranges"] {
        let text = on_source(
            &format!("analyze {analysis} --snippet"),
            "m = (a > b ? a : b) + 1; t = p && q;",
        )
        .text();
        assert!(text.contains("(...) + 1") && !text.contains('%'), "{text}");
    }
}
