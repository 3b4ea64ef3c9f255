//! Remarks are true, are said once, and give only advice that helps.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use loupec::passes::Pass;
use serde_json::Value;

use crate::support::{
    Verdict, assert_has, files_in, for_each, loupec, on_file, on_source, programs_in, read,
};

const ADVICE: &str = "`--fp reassociate`";

/// What may be quoted although the program does not have it: advice, instructions and operators.
const VOCABULARY: &str = "fp reassociate reciprocal pragma loupec strict assume \
                          and lea fma min max abs round inf true false \
                          deps transform schedule vectorize once";

/// The figure that an example's comment may name, its row in `run --stats`, and whether more is better.
const FIGURES: [(&str, &str, bool); 13] = [
    ("Saves cycles.", "estimated cycles", false),
    ("Saves operations.", "all operations", false),
    ("Saves L1 misses.", "L1 misses", false),
    ("Saves L2 misses.", "L2 misses", false),
    ("Saves bounds checks.", "check.bounds", false),
    ("Saves branches.", "branch", false),
    ("Saves calls.", "call", false),
    ("Saves extensions.", "sext", false),
    ("Saves jumps.", "jump", false),
    ("Saves loads.", "load", false),
    ("Saves multiplications.", "mul", false),
    ("Saves stores.", "store", false),
    ("Gains parallel loops.", "parallel", true),
];

fn remarks_in(json: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(json).unwrap()["remarks"].as_array().unwrap().clone()
}

fn text<'a>(remark: &'a Value, key: &str) -> &'a str {
    remark[key].as_str().unwrap()
}

/// Each remark of these passes on `source`, as `LINE FUNCTION VERDICT PASS: MESSAGE`.
fn said(options: &str, source: &str) -> Vec<String> {
    let remarks =
        remarks_in(&on_source(&format!("explain --format json {options}"), source).text());
    let line = |remark: &Value| {
        let [function, verdict, pass, message] =
            ["function", "verdict", "pass", "message"].map(|key| text(remark, key));
        format!("{} {function} {verdict} {pass}: {message}", remark["line"])
    };
    remarks.iter().map(line).collect()
}

fn corpus() -> Vec<PathBuf> {
    [files_in("examples", &["c"]), programs_in("benches/programs")].concat()
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_.%".contains(letter);
    let is_name = |word: &&str| {
        word.starts_with(|first: char| first.is_alphabetic() || "_%".contains(first))
            && *word != "%"
    };
    code.split(move |letter| !is_in_word(letter)).filter(is_name)
}

fn quotes_only_the_source(remarks: &[Value], source: &str) -> Verdict {
    let known: HashSet<_> = words(source).chain(words(VOCABULARY)).collect();
    // `ssa` and the back end show their working on the IR, and `i@12` is the `i` of the loop on line 12.
    for remark in remarks.iter().filter(|it| it["pass"] != "ssa" && it["pass"] != "backend") {
        let mut quoted = text(remark, "message").split('`').skip(1).step_by(2).flat_map(words);
        // A member of an array of structs is `a.x[i]`, and where a pointer has got to is `p.offset`.
        let is_known = |name: &str| {
            let mut parts = name.strip_suffix(".offset").unwrap_or(name).split('.');
            known.contains(name) || parts.all(|part| known.contains(part))
        };
        if let Some(name) = quoted.find(|name| !is_known(name)) {
            return Err(format!("the program has no `{name}`: {remark}"));
        }
    }
    Ok(())
}

fn is_said_once(remarks: &[Value]) -> Verdict {
    let mut seen = HashSet::new();
    let key = |remark: &Value| ["line", "column", "message"].map(|key| remark[key].to_string());
    let repeated = remarks.iter().find(|remark| !seen.insert(key(remark)));
    repeated.map_or(Ok(()), |remark| Err(format!("repeated: {remark}")))
}

fn advice_helps(remarks: &[Value], file: &Path) -> Verdict {
    let advising: Vec<_> =
        remarks.iter().filter(|it| text(it, "message").contains(ADVICE)).collect();
    if advising.is_empty() {
        return Ok(());
    }
    let advised = remarks_in(&on_file("explain --format json --fp reassociate", file).success()?);
    let is_followed = |remark: &&Value| {
        let is_same =
            |other: &Value| ["pass", "line", "column"].iter().all(|&key| other[key] == remark[key]);
        advised.iter().any(|other| is_same(other) && other["verdict"] == "applied")
    };
    let vain = advising.into_iter().find(|remark| !is_followed(remark));
    vain.map_or(Ok(()), |remark| Err(format!("the advice does not help: {remark}")))
}

#[test]
fn remarks_on_whole_programs_are_sound() {
    for_each(corpus(), |file| {
        let remarks = remarks_in(&on_file("explain --format json", file).success()?);
        quotes_only_the_source(&remarks, &read(file)?)?;
        is_said_once(&remarks)?;
        advice_helps(&remarks, file)
    });
}

#[test]
fn a_made_up_name_is_noticed() {
    for name in ["%12", "carried", "x.1", "x.low", "_t1", "splat(x)"] {
        let remark =
            serde_json::json!({ "pass": "licm", "message": format!("moved `x % {name}`") });
        assert!(quotes_only_the_source(&[remark], "int x;").is_err(), "{name}");
    }
}

#[test]
fn reassociation_is_advised_only_where_it_helps() {
    let sum = |pragma: &str, term: &str| {
        let source = format!(
            "double a[4000]; int at[4000]; char bytes[99];
             double sum(void) {{\n{pragma}
                 double s = 0;
                 for (int i = 0; i < 4000; i++) {{ {term} }}
                 return s;
             }}"
        );
        said("--only reductions,vectorize", &source).concat()
    };
    assert_eq!(sum("", "s += a[i];").matches(ADVICE).count(), 2);
    let overridden = sum("#pragma loupec fp(strict)", "s += a[i];");
    let gathered = sum("", "s += bytes[at[i]];");
    for vain in [overridden, gathered] {
        assert_has(&vain, &["its rounding depends on the order"]);
        assert!(!vain.contains(ADVICE), "{vain}");
    }
    let recursion = |end: &str| {
        let source = format!("double f(int n) {{ return n ? (f(n - 1) + 1.0 / n){end} : 0; }}");
        said("--only tail-recursion", &source).concat().contains(ADVICE)
    };
    assert!(recursion("") && !recursion(" * 0.5"));
}

#[test]
fn an_advised_assumption_removes_the_check() {
    let source = |line: &str| format!("int a[9];\nint f(int i) {{ {line} return a[i]; }}");
    let missed = said("--only ranges", &source("")).concat();
    let assumption = missed.split('`').find(|quoted| quoted.starts_with("[[assume")).unwrap();
    let advised = said("--only ranges", &source(&format!("{assumption};"))).concat();
    assert_has(&advised, &["removed the bounds check on `i`"]);
}

#[test]
fn a_remark_on_a_copy_names_its_call() {
    let source = "static int clip(int n) { return n > 4 ? 4 : n; }
                  int low(void) { return clip(1); }
                  int high(void) { return clip(9) + low(); }
                  int both(int x) { return clip(7) * x + clip(8); }";
    let expected = [
        "1 clip applied fold: `n > 4` is always false, so the branch goes [for the call on line 2 in `low`]",
        "1 clip applied fold: `n > 4` is always true, so the branch goes [for the calls on line 3 in \
         `high`, line 4 (column 44) and line 4 (column 58) in `both`]",
    ];
    let mut found = said("--only fold", source);
    found.retain(|remark| remark.starts_with("1 "));
    assert_eq!(found, expected);
    assert_eq!(said("--only fold --function low", source), expected[..1]);
    let remarks = remarks_in(&on_source("explain --format json --only fold", source).text());
    assert_eq!(
        remarks[0]["calls"],
        serde_json::json!([{ "function": "low", "line": 2, "column": 42 }])
    );
}

#[test]
fn a_remark_on_a_specialized_copy_names_its_call() {
    let source = "int digits(int n, int base) { return n ? 1 + 2 * digits(n / base, base) : 0; }
                  int main(void) { return digits(getchar(), 10); }";
    let found = said("--only strength", source).join("\n");
    assert_has(&found, &["is not a constant [in the general version of `digits`]"]);
    assert_has(&found, &["a shift by 34 [for the call on line 2 in `main`]"]);
    assert_eq!(found.matches("became a shift").count(), 1, "{found}");
}

#[test]
fn what_holds_of_one_unrolled_iteration_is_not_said_of_all() {
    let source =
        "void f(unsigned x) { for (int i = 0; i < 3; i++) putchar(i * 7 + x / (i + 5) + x % 10); }";
    let found = said("--only unroll,fold,strength", source).join("\n");
    assert_has(&found, &["unrolled the loop's 3 iterations", "`x % 10` now uses"]);
    assert!(!found.contains("always") && !found.contains("`x / (i + 5)`"), "{found}");
}

#[test]
fn a_miss_that_is_made_good_is_withdrawn() {
    let source = "int a[99][99];
                  void f(int n, int i) { for (int j = 0; j < n; j++) a[i][j] = j; }";
    assert_has(
        &said("--passes ssa,licm", source).concat(),
        &["missed licm: the bounds check on `i`"],
    );
    for options in ["-O1 --only licm", "--only licm,ranges"] {
        let found = said(options, source).concat();
        assert!(!found.contains("missed"), "{options}: {found}");
    }
    let checked = "int a[9]; int f(int i) { return a[i]; }";
    assert_eq!(said("--passes ssa,ranges --only ranges", checked).len(), 1);
    assert_eq!(said("--passes ssa,ranges,unchecked --only ranges", checked).len(), 0);
}

#[test]
fn warnings_are_among_the_remarks_and_are_shown_once() {
    let source = "int cents(double price) { return (int)(price * 100); }
                  float scaled(float x) { return x * 3.14159; }";
    let found = said("", source).join("\n");
    assert_has(
        &found,
        &["1 cents warning front end: ", "2 scaled warning front end: ", "3.14159f"],
    );
    for options in ["", "--only ssa"] {
        let run = on_source(&format!("explain {options}"), source);
        assert_eq!((run.output + &run.errors).matches("warning").count(), 2, "{options}");
    }
}

#[test]
fn the_report_has_the_remarks_that_stand() {
    let source = "int a[99][99]; float scaled(float x) { return x * 3.14159; }
                  void f(int n, int i) { for (int j = 0; j < n; j++) a[i][j] = j; }";
    let miss = "is invariant, but stays";
    assert_has(&on_source("report --passes ssa,licm", source).text(), &[miss]);
    let page = on_source("report -O1", source).text();
    assert_has(&page, &["3.14159f", "moved the bounds check on `i`"]);
    assert!(!page.contains(miss));
}

#[test]
fn only_the_main_remarks_are_shown_unless_all_are_asked_for() {
    let explain = |options: &str| loupec(&format!("explain {options} examples/matmul.c")).text();
    let count = |listing: &str| listing.matches(" ^ ").count();
    let (few, remarks) = (explain(""), remarks_in(&explain("--format json")));
    assert!((5..=12).contains(&count(&few)), "{few}");
    assert_has(&few, &["applied schedule", "applied vectorize", "missed vectorize"]);
    assert!(
        few.ends_with(&format!("`--all` shows {} more remarks\n", remarks.len() - count(&few)))
    );
    assert_eq!(remarks.iter().filter(|remark| remark["prominent"] == true).count(), count(&few));
    assert_eq!(count(&explain("--all")), remarks.len());
    let of_ssa = remarks.iter().filter(|remark| remark["pass"] == "ssa").count();
    assert!(of_ssa > 0 && count(&explain("--only ssa")) == of_ssa && !few.contains("ssa:"));
}

/// The count in a row of `run --stats`, which has no row for what never ran.
fn figure(options: &str, file: &Path, row: &str) -> u64 {
    let caches = if options.contains("--cache") { "" } else { "--cache 32K,1M" };
    let run = on_file(&format!("run --stats {caches} {options}"), file);
    assert_eq!(run.status, Some(0), "{}", run.errors);
    let counts = run.errors.lines().filter_map(|line| line.strip_prefix(row)?.strip_prefix("  "));
    counts.filter_map(|counts| counts.split_whitespace().next()?.parse::<u64>().ok()).sum()
}

#[test]
fn each_examples_pass_improves_the_figure_that_it_names() {
    for_each(files_in("examples", &["c"]), |file| {
        let (source, pass) = (read(file)?, file.file_stem().unwrap().to_string_lossy());
        // Two do what they are told, whatever it costs, and the score knows no back end.
        let exempt = ["transform", "emulate-double", "outline"];
        if Pass::named(&pass).is_none() || exempt.contains(&&*pass) {
            return Ok(());
        }
        let named = FIGURES.iter().find(|(sentence, ..)| source.contains(sentence));
        let &(_, row, is_gain) = named.ok_or("its comment names no figure")?;
        let command = source.lines().find_map(|line| line.strip_prefix("//   loupec "));
        let mut words = command.ok_or("its comment has no command")?.split(' ');
        let mut options = String::new();
        while let Some(word) = words.next() {
            match word {
                "--only" => _ = words.next(),
                "--unchecked" => options += " --unchecked",
                _ if word.starts_with("--") => {
                    options += &format!(" {word} {}", words.next().unwrap())
                }
                _ => {}
            }
        }
        let with = figure(&options, file, row);
        let without = figure(&format!("{options} --disable {pass}"), file, row);
        let improves = if is_gain { with > without } else { with < without };
        if improves { Ok(()) } else { Err(format!("{row}: {with} with it, {without} without")) }
    });
}

#[test]
fn a_pass_whose_work_another_took_can_be_asked_alone() {
    let notes = |source: &str| on_source("explain --snippet --only pre", source).errors;
    assert_has(&notes("if (p) c = 2; else a = b + c; d = b + c;"), &["`--passes ssa,pre`"]);
    assert!(!notes("d = b + c;").contains("--passes"));
}
