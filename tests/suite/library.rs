//! The library, as a caller uses it.

use std::io::{empty, sink};

use loupec::passes::Level;
use loupec::{Error, Options, Program, RunOptions, Source};

use crate::support::{assert_has, loupec};

/// A nest whose loops cannot be interchanged.
const NEST: &str = "examples/transform.c";

fn compile(text: &str) -> Result<Program, Error> {
    loupec::compile(Source::new("a.c", text), &Options::default())
}

#[test]
fn a_compile_error_shows_its_place() {
    let error = compile("int main(void) {\n    return x;\n}").unwrap_err();
    assert_eq!(error.diagnostics()[0].location.line, 2);
    assert!(error.to_string().contains("a.c:2:12") && !error.to_string().contains('\x1b'));
}

#[test]
fn a_program_starts_afresh_each_time_and_its_exit_ends_only_the_run() {
    let program = compile("int runs = 4; int main(void) { exit(++runs); }").unwrap();
    for interprets in [false, true, false] {
        let mut options = RunOptions::default();
        options.interprets = interprets;
        assert_eq!(program.run(&options, &mut empty(), &mut sink()).unwrap(), 5);
    }
}

#[test]
fn deep_source_compiles_from_a_thread_with_a_small_stack() {
    let terms = "x + ".repeat(12_000);
    let program = compile(&format!("int main(void) {{ int x = getchar(); return {terms} 0; }}"));
    let status = program.unwrap().run(&RunOptions::default(), &mut empty(), &mut sink());
    assert_eq!(status.unwrap(), -12_000);
}

#[test]
fn the_pass_of_an_option_follows_those_that_it_needs() {
    let mut options = Options::default();
    (options.level, options.is_unchecked, options.emulates_double) = (Level::O1, true, true);
    let names: Vec<_> = options.pipeline().iter().map(|pass| pass.name).collect();
    assert_eq!(names[..2], ["ssa", "emulate-double"]);
    assert!(names.windows(3).any(|three| three == ["ranges", "unchecked", "trust"]));
}

#[test]
fn a_report_is_the_page_that_the_command_writes() {
    let html = loupec::report(Source::read(NEST).unwrap(), &Options::default()).unwrap();
    assert_has(&html, &[r#""pass":"ssa""#, r#""verdict":"applied""#, r#""kind":"flow""#]);
    assert!(html == loupec(&format!("report {NEST}")).text());
}

#[test]
fn dependences_are_what_the_command_prints() {
    let mut options = Options::default();
    options.request.steps = vec!["interchange(i,j)".parse().unwrap()];
    for (shows_steps, flag) in [(false, ""), (true, "--steps")] {
        let source = Source::read(NEST).unwrap();
        let answer = loupec::dependences(source, &options, shows_steps).unwrap();
        let words = format!("deps {flag} --transform interchange(i,j) {NEST}");
        assert_has(&answer.to_string(), &["(1, -1)", "is illegal"]);
        assert_eq!(answer.to_string(), loupec(&words).text());
        assert_eq!(answer.json(), loupec(&format!("{words} --format json")).text());
    }
}

#[test]
fn a_program_without_loops_has_an_empty_answer() {
    let source = Source::new("a.c", "int main(void) { return 0; }");
    let answer = loupec::dependences(source, &Options::default(), false).unwrap();
    assert_eq!(answer.to_string(), "");
    assert_eq!(answer.json(), "{\n  \"nests\": []\n}\n");
}

#[test]
fn a_wrong_program_has_neither_a_report_nor_dependences() {
    let (source, options) =
        (Source::new("a.c", "int main(void) { return x; }"), Options::default());
    assert!(matches!(loupec::report(source.clone(), &options), Err(Error::Compile(_))));
    assert!(matches!(loupec::dependences(source, &options, false), Err(Error::Compile(_))));
}
