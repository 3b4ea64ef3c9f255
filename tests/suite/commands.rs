//! The commands and their options.

use crate::support::{assert_has, command, finish, loupec, on_source, project_path, read, same};

const SQUARE: &str = "\
int square(int x) { int y = x * x; return y; }
int main(void) {
    int sum = 0;
    for (int i = 0; i < 4; i++)
        sum += square(i);
    printf(\"%d\\n\", sum);
}
";

#[test]
fn the_exit_status_says_what_happened() {
    on_source("run", "int main(void) { return 259; }").fails(3, &[]);
    on_source("run", "int main(void) { exit(-1); }").fails(255, &[]);
    on_source("run", "int main(void) { return x; }").fails(1, &["error", "<stdin>:1:25"]);
    on_source("run", "int main(void) { assert(0); }").fails(70, &["run-time error"]);
    for words in ["", "run", "rnu a.c", "run -O4 a.c", "run --threads 0 a.c", "emit byte a.c"] {
        assert_eq!(loupec(words).fails(2, &[]).output, "");
    }
    for option in ["--cache 32K", "--cache 1M,1K", "--timeout nan", "--max-memory 1X", "--fp all"] {
        on_source(&format!("run {option}"), SQUARE).fails(2, &["invalid value"]);
    }
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    for option in ["--passes", "--disable", "--print-before", "--print-after"] {
        on_source(&format!("run {option} sas"), SQUARE).fails(2, &["did you mean `ssa`?"]);
    }
    loupec("passes sas").fails(2, &["did you mean `ssa`?"]);
    loupec("passes xylophone").fails(2, &["`loupec passes` lists them"]);
    on_source("emit ir --function sqare", SQUARE).fails(2, &["did you mean `square`?"]);
}

#[test]
fn passes_can_be_chosen_and_left_out() {
    let has_slots =
        |options| on_source(&format!("emit ir {options}"), SQUARE).text().contains("slot");
    assert!(has_slots("--passes none") && has_slots("-O0 --disable ssa"));
    assert!(!has_slots("--passes ssa") && !has_slots("-O0"));
    assert_eq!(on_source("emit ir -O0 -O3", SQUARE).text(), on_source("emit ir", SQUARE).text());
}

#[test]
fn macros_are_defined() {
    let source = "int main(void) { printf(\"%d %d\", A, B); }";
    assert_eq!(on_source("run -DA -D B=2==2", source).text(), "1 1");
}

#[test]
fn liberties_reach_the_ir() {
    let ir = |options| {
        on_source(&format!("emit ir -O0 {options}"), "float f(float x) { return x * x + 1 / x; }")
            .text()
    };
    let words = ["reassociate", "contract", "reciprocal"];
    assert_eq!(words.map(|word| ir("").contains(word)), [false; 3]);
    assert_eq!(
        words.map(|word| ir("--fp contract,reciprocal").contains(word)),
        [false, true, true]
    );
    assert_has(&ir("--fast-math"), &words);
}

#[test]
fn unchecked_drops_the_checks_at_every_level() {
    let source = "int a[4]; int f(int i) { return a[i]; }";
    for options in ["-O0", "-O2", "--passes none"] {
        assert_has(&on_source(&format!("emit ir {options}"), source).text(), &["check.bounds"]);
        let unchecked = on_source(&format!("emit ir --unchecked {options}"), source).text();
        assert!(!unchecked.contains("check."), "{unchecked}");
    }
}

#[test]
fn dumps_go_to_standard_error() {
    let dumps = |options: &str| {
        let run = on_source(&format!("run --passes ssa,ssa {options}"), SQUARE);
        assert_eq!(run.output, "14\n");
        run.errors
    };
    let headings = |options| {
        let dumps = dumps(options);
        let headings = dumps.lines().filter_map(|line| line.strip_prefix("// ---- "));
        headings.map(|line| line.trim_end_matches(" ----")).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(dumps(""), "");
    assert_eq!(headings("--print-before ssa"), "before ssa, before ssa");
    assert_eq!(headings("--print-after all"), "after ssa, after ssa");
    assert_eq!(headings("--print-changed"), "before ssa, after ssa");
    assert_eq!(headings("--diff"), "changed by ssa");
    assert_eq!(headings("--diff --print-after ssa"), "changed by ssa, ssa changed nothing");
    assert_has(&dumps("--diff"), &["\n@@ -", "\n-    slot %y: i32"]);
    assert!(!dumps("--print-changed --function square").contains("@main"));
}

#[test]
fn each_stage_can_be_emitted() {
    let emit = |stage: &str| on_source(&format!("emit {stage} -O0"), SQUARE).text();
    assert_has(&emit("tokens"), &["square", "+="]);
    assert_has(&emit("ast"), &["square", "main"]);
    assert_has(&emit("ir"), &["function @square(%x: i32) -> i32", "for.head(%"]);
    assert_has(&emit("ir --phi"), &["= phi i32 [0, entry]"]);
    assert_has(&emit("cfg"), &["digraph", "[label=true]", r#"printf \"%d\\n\""#]);
    assert_has(&emit("clif"), &["imul"]);
    assert_has(&emit("asm"), &["imul", "sum += square(i);"]);
    for stage in ["ir", "cfg", "clif", "asm"] {
        let selected = emit(&format!("{stage} --function square"));
        assert!(selected.contains("mul") && !selected.contains("main"), "{selected}");
    }
}

#[test]
fn dumps_are_the_same_from_run_to_run() {
    for words in ["emit ir", "emit cfg", "emit clif", "emit asm", "explain"] {
        let output = || loupec(&format!("{words} examples/matmul.c")).text();
        assert_eq!(same(words, &output(), &output()), Ok(()));
    }
}

#[test]
fn only_strength_reduction_removes_a_division() {
    let divides = |options| {
        let listing = on_source(&format!("emit asm {options}"), "int f(int x) { return x / 100; }");
        listing.text().split_whitespace().any(|word| word == "idiv" || word == "div")
    };
    assert!(divides("--disable strength"));
    assert!(!divides(""));
}

#[test]
fn explain_shows_remarks_on_the_source() {
    let text = on_source("explain -O0", SQUARE).text();
    assert_has(&text, &["<stdin>:3:", "in main", "3 |     int sum = 0;", "^ applied ssa: "]);
    assert!(!on_source("explain --function square", SQUARE).text().contains("in main"));
    assert!(!on_source("explain --only inline", SQUARE).text().contains("ssa:"));
}

#[test]
fn explain_has_a_json_form() {
    let explained = on_source("explain --format json", SQUARE).json();
    let remarks = explained["remarks"].as_array().unwrap();
    assert!(remarks.iter().any(|remark| remark["pass"] == "ssa" && remark["function"] == "main"));
    for (position, remark) in remarks.iter().enumerate() {
        assert!(["applied", "missed", "warning"].iter().any(|word| remark["verdict"] == *word));
        assert!(remark["line"].is_u64() && remark["message"].is_string(), "{remark}");
        assert!(!remarks[..position].contains(remark), "{remark} is repeated");
    }
    on_source("run --format json", SQUARE).fails(2, &["no JSON"]);
}

#[test]
fn time_and_statistics_go_to_standard_error() {
    let timed =
        on_source("run --time", SQUARE).fails(0, &["front end", "ssa", "machine code", "total"]);
    let counted =
        || on_source("run --stats --cache 32K,1M", SQUARE).fails(0, &["cycles", "L1 misses"]);
    assert_eq!((&*timed.output, &*counted().output), ("14\n", "14\n"));
    assert_eq!(counted().errors, counted().errors);
    assert_eq!(on_source("run --no-run", SQUARE).text(), "");
}

#[test]
fn a_runaway_program_is_stopped() {
    for engine in ["", "--interpret"] {
        let endless = "int main(void) { puts(\"start\"); for (;;) {} }";
        let stopped =
            on_source(&format!("run --timeout 0.2 {engine}"), endless).fails(70, &["time"]);
        assert_eq!(stopped.output, "start\n");
        let greedy = "int a[50000000]; int main(void) { a[getchar() + 2] = 1; return a[1] - 1; }";
        on_source(&format!("run --max-memory 16M {engine}"), greedy).fails(70, &["memory"]);
        on_source(&format!("run --max-memory 1G {engine}"), greedy).fails(0, &[]);
    }
}

#[test]
fn colour_follows_the_terminal_and_the_options() {
    let is_coloured = |words, variables: &[(&str, &str)]| {
        let run = finish(command(words).envs(variables.iter().copied()), b"int main(void) { x; }");
        (run.output + &run.errors).contains('\x1b')
    };
    assert!(!is_coloured("run -", &[]) && !is_coloured("passes", &[]));
    assert!(is_coloured("run --color always -", &[("NO_COLOR", "1")]));
    assert!(is_coloured("passes", &[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured("passes", &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(!is_coloured("passes --color never", &[("CLICOLOR_FORCE", "1")]));
}

#[test]
fn every_pass_is_listed_and_explained() {
    let listing = loupec("passes").text();
    for pass in loupec::passes::PASSES {
        assert_has(&listing, &[pass.name, pass.summary]);
        assert_has(
            &loupec(&format!("passes {}", pass.name)).text(),
            &[pass.explanation.trim_end()],
        );
    }
}

#[test]
fn the_manual_of_passes_matches_the_pass_table() {
    let page = read(&project_path("docs/passes.md")).unwrap();
    let verdict = same("docs/passes.md", &loupec("passes --markdown").text(), &page);
    assert_eq!(verdict, Ok(()), "renew it with `cargo run -- passes --markdown > docs/passes.md`");
}

#[test]
fn an_enormous_cell_widens_only_its_own_row() {
    let name = "x".repeat(70_000);
    let source = format!("void {name}(void) {{}} void f(void) {{ {name}(); }} void g(void) {{}}");
    let table = on_source("analyze calls", source).text();
    assert_has(&table, &[&name]);
    assert!(table.lines().all(|line| line.contains(&name) || line.len() < 200));

    let source = format!("int f(int y) {{ int {name} = y; if (y) y = 2; return y + {name}; }}");
    let table = on_source("analyze liveness", source).text();
    let (wide, narrow): (Vec<_>, Vec<_>) = table.lines().partition(|line| line.contains(&name));
    assert!(!wide.is_empty() && narrow.iter().all(|line| line.len() < 200));
}
