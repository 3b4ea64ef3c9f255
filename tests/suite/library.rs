//! The library, as a caller uses it.

use std::io::{empty, sink};

use loupec::passes::Level;
use loupec::{Error, Options, Program, RunOptions, Source};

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
fn the_pass_of_an_option_follows_ssa_construction() {
    let mut options = Options::default();
    (options.level, options.is_unchecked) = (Level::O1, true);
    let names: Vec<_> = options.pipeline().iter().map(|pass| pass.name).collect();
    assert_eq!(names[..2], ["ssa", "unchecked"]);
}
