//! What the front end says about faulty programs.

use loupec_frontend::{Diagnostic, Options, Severity, translate};

fn line_of(source: &str, diagnostic: &Diagnostic) -> usize {
    source[..diagnostic.labels[0].range.start].matches('\n').count()
}

/// The line, severity and text of each `// error:` and `// warning:` in a case.
fn expectations(source: &str) -> Vec<(usize, Severity, &str)> {
    let comments = source
        .lines()
        .enumerate()
        .flat_map(|(line, text)| text.split("// ").map(move |comment| (line, comment)));
    let expectation = |(line, comment)| match str::split_once(comment, ": ")? {
        ("error", text) => Some((line, Severity::Error, text.trim_end())),
        ("warning", text) => Some((line, Severity::Warning, text.trim_end_matches([' ', '\\']))),
        _ => None,
    };
    comments.filter_map(expectation).collect()
}

#[test]
fn each_mistake_is_reported_on_its_line_and_nothing_else_is() {
    let mut failures = Vec::new();
    for case in include_str!("mistakes.c").split("// ---- ").skip(1) {
        let (title, source) = case.split_once('\n').unwrap();
        let (expected, outcome) = (expectations(source), translate(source, &Options::default()));
        let found = outcome.diagnostics.iter().map(|found| {
            (
                line_of(source, found),
                found.severity,
                format!("{}; {}", found.message, found.hints.join("; ")),
            )
        });
        let found: Vec<_> = found.collect();
        let agrees = found.len() == expected.len()
            && found.iter().zip(&expected).all(|(found, &(line, severity, text))| {
                (found.0, found.1) == (line, severity) && found.2.contains(text)
            });
        let has_errors = expected.iter().any(|&(_, severity, _)| severity == Severity::Error);
        if !agrees || outcome.result.is_some() == has_errors {
            let lines = found.iter().map(|(line, _, text)| format!("\n    {}: {text}", line + 1));
            failures.push(format!("{title}:{}", lines.collect::<String>()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_mistake_inside_a_macro_shows_the_call_and_the_definition() {
    let source = "#define ODD(x) ((x) % 2)\nint f(double d) { return ODD(d); }";
    let diagnostics = translate(source, &Options::default()).diagnostics;
    let places: Vec<_> =
        diagnostics[0].labels.iter().map(|label| &source[label.range.clone()]).collect();
    assert_eq!(places, ["ODD(d)", "%"]);
}

#[test]
fn only_the_first_twenty_errors_are_shown() {
    for mistake in ["1 = 2;", "putchar(1)\n", "@"] {
        let source = format!("int main(void) {{ {} }}", mistake.repeat(500));
        let diagnostics = translate(&source, &Options::default()).diagnostics;
        assert_eq!(diagnostics.len(), 20, "{mistake}");
        assert!(diagnostics[19].hints.concat().contains("only the first 20"));
    }
}

/// Drops, repeats or swaps a few characters or words of each case, as a hasty typist would.
#[test]
fn a_damaged_program_is_refused_or_becomes_valid_ir() {
    let mut random = fastrand::Rng::with_seed(1);
    let programs = [
        include_str!("../../tests/programs/language/arrays.c"),
        include_str!("../../tests/programs/language/control.c"),
        include_str!("../../tests/programs/language/preprocessor.c"),
    ];
    let mistakes =
        include_str!("mistakes.c").split("// ---- ").map(|case| case.split_once('\n').unwrap().1);
    for source in programs.repeat(20).into_iter().chain(mistakes) {
        for _ in 0..10 {
            let mut pieces: Vec<_> =
                source.split_inclusive(|character: char| !character.is_alphanumeric()).collect();
            for _ in 0..random.usize(1..3) {
                let (target, other) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
                pieces[target] = if random.bool() { "" } else { pieces[other] };
            }
            let damaged = pieces.concat();
            let outcome = translate(&damaged, &Options::default());
            let mut labels = outcome.diagnostics.iter().flat_map(|found| &found.labels);
            assert!(labels.all(|label| damaged.get(label.range.clone()).is_some()), "{damaged}");
            match outcome.result {
                Some(module) => assert_eq!(loupec_ir::verify(&module), Ok(()), "{damaged}"),
                None => assert!(!outcome.diagnostics.is_empty(), "{damaged}"),
            }
        }
    }
}

#[test]
fn a_damaged_snippet_is_refused_or_becomes_valid_ir() {
    let source = "const int N = 4 ; int n , * p ; float w [ N ] = { 1 } ; int f ( int x ) ; \
        int f ( int x ) { return x + g ; } for ( i = 0 ; i < min ( n , N ) ; i ++ ) { \
        S1 : a [ i ] [ k ] += std :: sqrt ( w [ i ] ) ? f ( t ) : static_cast < int > ( * p ) ; \
        swap ( t , k ) ; } if ( t ) return t ; __attribute__ ( ( x ) ) do u = 1 ; while ( u ) ;";
    let (mut random, mut options) = (fastrand::Rng::with_seed(1), Options::default());
    options.is_snippet = true;
    assert!(translate(source, &options).result.is_some());
    for _ in 0..800 {
        let mut words: Vec<_> = source.split(' ').collect();
        let (target, other) = (random.usize(..words.len()), random.usize(..words.len()));
        match random.u8(..3) {
            0 => words[target] = words[other],
            1 => _ = words.remove(target),
            _ => _ = words.drain(target.min(other)..target.max(other)),
        }
        let damaged = words.join(" ");
        let outcome = translate(&damaged, &options);
        match outcome.result {
            Some(module) => assert_eq!(loupec_ir::verify(&module), Ok(()), "{damaged}"),
            None => assert!(!outcome.diagnostics.is_empty(), "{damaged}"),
        }
        loupec_frontend::simple_statements(&damaged, &options);
    }
}
