//! The source's statements as they were typed.

use loupec_frontend::StatementRole::{self, *};
use loupec_frontend::{Options, simple_statements, translate};
use loupec_ir::{Location, Opcode};

fn options(is_snippet: bool) -> Options {
    let mut options = Options::default();
    options.is_snippet = is_snippet;
    options
}

#[track_caller]
fn assert_lists(snippet: &str, expected: &[(StatementRole, &str)]) {
    let found = simple_statements(snippet, &options(true)).result.unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|found| (found.role, &*found.text))), expected);
}

#[test]
fn each_part_has_its_role_and_its_own_spelling() {
    assert_lists(
        "for (int i = 0, k; i<n; i += 2, k++) {
             int t = a[i]  /* first */ + // second
                     a[i+1], u[2];
             if (t > 0) S1: puts(\"a  b\"); else do t++; while (std::abs(t));
         }
         return n;",
        &[
            (ForStart, "i = 0"),
            (ForStart, "k"),
            (LoopCondition, "i<n"),
            (ForStep, "i += 2, k++"),
            (InitializedDeclarator, "t = a[i] + a[i+1]"),
            (Declarator, "u[2]"),
            (Condition, "t > 0"),
            (Expression, "puts(\"a  b\")"),
            (Expression, "t++"),
            (LoopCondition, "std::abs(t)"),
            (Result, "n"),
        ],
    );
}

#[test]
fn the_call_of_a_macro_stays_whole() {
    assert_lists(
        "#define SAME(x) x
         #define SET(value, x) x = value
         #define SWAP(x, y) { t = x; x = y; y = t; }
         SAME(a[0]) = SAME((1)); SET(2, b); SWAP(b, c);",
        &[(Expression, "SAME(a[0]) = SAME((1))"), (Expression, "SET(2, b)"), (Macro, "SWAP(b, c)")],
    );
}

#[test]
fn each_instruction_of_a_body_lies_in_one_statement() {
    let programs = [
        (include_str!("../../tests/programs/language/arrays.c"), false),
        (include_str!("../../tests/programs/language/control.c"), false),
        (include_str!("../../tests/programs/language/preprocessor.c"), false),
        ("x = é + 1;\nfor (i = 0; i < n; i++) std::swap(a[i], x);", true),
    ];
    for (text, is_snippet) in programs {
        let statements = simple_statements(text, &options(is_snippet)).result.unwrap();
        assert!(statements.array_windows().all(|[first, second]| first.end <= second.start));
        for function in translate(text, &options(is_snippet)).result.unwrap().functions.values() {
            let has = |at: Location| statements.iter().any(|it| (it.start..it.end).contains(&at));
            for value in function.instructions() {
                let at = function[value].location;
                let is_of_function = match is_snippet {
                    true => !at.is_known(),
                    false => {
                        at.line == function.location.line
                            || matches!(function.opcode(value), Some(Opcode::CheckReturn))
                    }
                };
                assert!(has(at) || is_of_function, "{at} in {}", function.name);
            }
        }
    }
}
