//! Tests of single passes: the files `tests/passes/PASS/*.c`, whose comments say what to expect.
//!
//! | comment | demands |
//! |---|---|
//! | `// applied PASS: TEXT` | such a remark on this line, with TEXT in its message; likewise `missed` and `warning` |
//! | `// no PASS` | no applied remark of that pass on this line |
//! | `// options: --passes ssa,fold` | these options, for the whole file. Vectors have 256 bits unless they say otherwise |
//! | `// ir has: TEXT`, `// ir lacks: TEXT` | that of the IR of the function defined next |
//! | `// asm has: TEXT`, `// asm lacks: TEXT` | that of its machine instructions |
//!
//! A line may have several, each after its own `//`. A file with a `NAME.out` is also run,
//! compiled and interpreted.

use std::collections::BTreeMap;
use std::path::Path;

use loupec::passes::Pass;
use serde_json::Value;

use crate::support::{Verdict, for_each, on_file, prints, programs_in, read};

#[test]
fn each_pass_does_what_its_tests_say() {
    for_each(programs_in("tests/passes"), test_file);
}

#[test]
fn the_harness_notices_a_wrong_expectation() {
    let verdict = |comment: &str| {
        let text = format!("// options: -O0\n{comment}\nint divide(int x) {{ return x / 3; }}\n");
        test_file(&crate::support::folder(&[("a.c", &text)]).path().join("a.c"))
    };
    assert_eq!(verdict("// ir has: sdiv // ir lacks: divide // no ssa"), Ok(()));
    for wrong in ["// ir lacks: sdiv", "// asm has: x / 3", "// missed ssa: x", "// no sas", ""] {
        assert!(verdict(wrong).is_err(), "{wrong}");
    }
}

enum Expectation<'a> {
    Remark { verdict: &'a str, pass: &'a str, text: &'a str },
    NothingApplied { pass: &'a str },
    Code { stage: &'a str, is_present: bool, text: &'a str },
}

fn expectation(comment: &str) -> Option<Expectation<'_>> {
    let (head, text) = comment.split_once(':').unwrap_or((comment, ""));
    let text = text.trim();
    Some(match head.split_whitespace().collect::<Vec<_>>()[..] {
        [verdict @ ("applied" | "missed" | "warning"), pass] => {
            Expectation::Remark { verdict, pass, text }
        }
        ["no", pass] => Expectation::NothingApplied { pass },
        [stage @ ("ir" | "asm"), verb @ ("has" | "lacks")] => {
            Expectation::Code { stage, is_present: verb == "has", text }
        }
        _ => return None,
    })
}

fn test_file(file: &Path) -> Verdict {
    let source = read(file)?;
    let lines: Vec<_> = source.lines().collect();
    let options = lines.iter().filter_map(|line| line.strip_prefix("// options:"));
    let mut options = options.collect::<Vec<_>>().join(" ");
    if !options.contains("--vector-bits") {
        options += " --vector-bits 256";
    }
    let explained = on_file(&format!("explain --format json {options}"), file).success()?;
    let explained: Value = serde_json::from_str(&explained).map_err(|error| error.to_string())?;
    let remarks = explained["remarks"].as_array().ok_or("`explain` lists no remarks")?;
    let mut subject = Subject { file, options: &options, remarks, listings: BTreeMap::new() };

    let mut verdicts = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        for expected in line.split("//").skip(1).filter_map(expectation) {
            let verdict = subject.meets(&expected, index + 1, &lines[index..]);
            verdicts.push(verdict.map_err(|problem| format!("line {}: {problem}", index + 1)));
        }
    }
    if let Ok(output) = read(&file.with_extension("out")) {
        verdicts.push(prints(&options, file, &output));
        verdicts.push(prints(&format!("--interpret {options}"), file, &output));
    }
    if verdicts.is_empty() {
        return Err("the file expects nothing".into());
    }
    let problems: Vec<_> = verdicts.into_iter().filter_map(Result::err).collect();
    if problems.is_empty() { Ok(()) } else { Err(format!("\n{}", problems.join("\n"))) }
}

/// What the compiler makes of one file.
struct Subject<'a> {
    file: &'a Path,
    options: &'a str,
    remarks: &'a [Value],
    /// The output of each `emit` command so far.
    listings: BTreeMap<String, String>,
}

impl Subject<'_> {
    fn meets(&mut self, expected: &Expectation<'_>, line: usize, rest: &[&str]) -> Verdict {
        let here: Vec<_> = self.remarks.iter().filter(|remark| remark["line"] == line).collect();
        let is_said = |verdict: &str, pass: &str, text: &str| {
            here.iter().any(|remark| {
                let has_text = remark["message"].as_str().is_some_and(|said| said.contains(text));
                remark["verdict"] == verdict && remark["pass"] == pass && has_text
            })
        };
        let said = || here.iter().map(|remark| format!("\n    {remark}")).collect::<String>();
        match *expected {
            Expectation::Remark { verdict, pass, text } if !is_said(verdict, pass, text) => {
                Err(format!("no remark `{verdict} {pass}: {text}` among:{}", said()))
            }
            Expectation::NothingApplied { pass } if Pass::named(pass).is_none() => {
                Err(format!("`{pass}` is not a pass"))
            }
            Expectation::NothingApplied { pass } if is_said("applied", pass, "") => {
                Err(format!("`{pass}` was applied:{}", said()))
            }
            Expectation::Code { stage, is_present, text } => {
                let function = next_function(rest).ok_or("no function follows")?;
                let listing = self.listing(stage, function)?;
                if instructions(listing).any(|code| code.contains(text)) == is_present {
                    return Ok(());
                }
                let verb = if is_present { "lacks" } else { "has" };
                Err(format!("the {stage} of `{function}` {verb} `{text}`:\n{listing}"))
            }
            _ => Ok(()),
        }
    }

    fn listing(&mut self, stage: &str, function: &str) -> Result<&str, String> {
        let words = format!("emit {stage} --function {function} {}", self.options);
        if !self.listings.contains_key(&words) {
            self.listings.insert(words.clone(), on_file(&words, self.file).success()?);
        }
        Ok(&self.listings[&words])
    }
}

/// The name in the first line that starts a function's definition.
fn next_function<'a>(lines: &[&'a str]) -> Option<&'a str> {
    let code = lines.iter().map(|line| line.split("//").next().unwrap_or_default().trim_end());
    let mut headings = code.filter(|code| !code.starts_with(['#', ' ']) && !code.ends_with(';'));
    headings.find_map(|code| code.split_once('(')?.0.trim_end().rsplit([' ', '@']).next())
}

/// A listing's lines without what comes from the source: its text, its places and functions' names.
fn instructions(listing: &str) -> impl Iterator<Item = &str> {
    let is_heading = |line: &str| {
        let is_symbol = line.ends_with(':') && listing.starts_with(line);
        is_symbol || line.starts_with("function ") || line.starts_with("static function ")
    };
    let code = listing.lines().filter(move |line| !is_heading(line));
    code.filter(|line| !line.trim_start().starts_with(';')).map(|line| {
        let is_place = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
        line.rsplit_once(" at ").filter(|(_, end)| is_place(end)).map_or(line, |(code, _)| code)
    })
}
