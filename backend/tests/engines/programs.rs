//! The programs in `programs/`. A line `//> TEXT` is a line of the expected output.

use std::fs;
use std::num::NonZeroUsize;

use loupec_backend::Resources;

use crate::{assert_prints, main_with, parse, run};

#[test]
fn each_program_prints_what_it_says() {
    for entry in
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engines/programs")).unwrap()
    {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().filter_map(|line| line.trim().strip_prefix("//> "));
        let expected: String = lines.flat_map(|line| [line, "\n"]).collect();
        for threads in [1, 2, 5] {
            let resources =
                Resources { threads: NonZeroUsize::new(threads), ..Resources::default() };
            for (engine, (output, ending)) in run(&parse(&text), resources, "") {
                let title = format!("{} in the {engine} on {threads} threads", path.display());
                assert_eq!((&output, ending.expect(&title)), (&expected, 0), "{title}");
            }
        }
    }
}

/// Every lane of a vector that was packed, passed to a block and a function, and reversed.
#[test]
fn vectors_of_every_type_survive_shuffles_and_calls() {
    for scalar in ["bool", "i8", "i16", "i32", "i64", "f32", "f64"] {
        for lanes in [2, 4, 8, 16, 32] {
            let ty = format!("{scalar}x{lanes}");
            let value = |lane: usize| match scalar {
                "bool" => (lane % 3 == 1).to_string(),
                _ => (lane + 1).to_string(),
            };
            let equal = if scalar.starts_with('f') { "feq" } else { "eq" };
            let test = |name: &str, vector: &str, lane: usize, expected: String| {
                format!(
                    "%{name}{lane} = extract {ty} {vector}, {lane}
                    %is-{name}{lane} = {equal} {scalar} %{name}{lane}, {expected}
                    check.assert %is-{name}{lane}, \"{name} {lane}\"\n"
                )
            };
            let packed: Vec<_> = (0..lanes).map(value).collect();
            let tests: String = (0..lanes)
                .map(|lane| {
                    test("turned", "%r", lane, value(lanes - 1 - lane))
                        + &test("same", "%s", lane, value(1))
                })
                .collect();
            let main = main_with(&format!(
                "%v = pack {ty} {}
                jump next(%v)
                next(%w: {ty}):
                %r = call {ty} @turn(%w)
                %second = extract {ty} %w, 1
                %s = splat {ty} %second
                {tests}",
                packed.join(", ")
            ));
            let turn = format!(
                "function @turn(%x: {ty}) -> {ty} {{\nentry:\n%y = reverse {ty} %x\nreturn %y\n}}\n"
            );
            assert_prints(&(turn + &main), "", "");
        }
    }
}

#[test]
fn zero_clears_exactly_its_elements() {
    for count in (0..40).chain([255, 256, 257, 290]) {
        let ones = vec!["1"; 300].join(", ");
        let main = main_with(&format!(
            "%p = element i8 @a[1]
            zero i8 %p, {count}
            jump show(0)
            show(%i: i64):
            %byte = load i8 @a[%i]
            %digit = zext i8 %byte to i32
            printf \"%d\", %digit
            %next = add i64 %i, 1
            %more = slt i64 %next, 300
            branch %more, show(%next), end
            end:"
        ));
        let expected = format!("1{}{}", "0".repeat(count), "1".repeat(299 - count));
        assert_prints(&format!("global @a: i8[300] = {{ {ones} }}\n{main}"), "", &expected);
    }
}
