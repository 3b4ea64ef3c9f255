//! Run-time errors and limits. Each comes back as a value, after the output that preceded it.

use std::num::NonZeroUsize;
use std::time::Duration;

use loupec_backend::{Failure, Measuring, Resources, Streams};

use crate::{main_with, parse, run};

/// Runs `instructions` in `main` and in a task, where `%zero` is a zero that is not a constant.
fn assert_fails(instructions: &str, resources: Resources, is_expected: impl Fn(&Failure) -> bool) {
    let body = format!(
        "global @zero: i64
        function @forever() {{\nentry:\ncall @forever()\nreturn\n}}
        function @body() {{\nentry:\n%zero = load i64 @zero\n{instructions}\nreturn\n}}
        function @task(%task: i64) {{
        entry:
            %is-late = sge i64 %task, 40
            branch %is-late, late, early
        late:
            call @body()
            return
        early:
            return
        }}\n"
    );
    let resources = Resources { threads: NonZeroUsize::new(3), ..resources };
    for call in ["call @body()", "parallel @task(64)"] {
        let main = main_with(&format!("printf \"before\"\n{call}\nprintf \"after\""));
        for (engine, (output, ending)) in run(&parse(&format!("{body}{main}")), resources, "") {
            let is_right = output == "before" && ending.as_ref().is_err_and(&is_expected);
            assert!(is_right, "{instructions} by {call} in the {engine}: {output} {ending:?}");
        }
    }
}

#[test]
fn each_check_names_its_cause_and_values() {
    for (check, expected) in [
        (
            "check.bounds 8, %zero, 8, \"a\"",
            "the subscript 8 is out of bounds for `a`: it must lie between 0 and 7",
        ),
        (
            "check.bounds %zero, 1, 3, \"a\"",
            "the subscript 0 is out of bounds for `a`: it must lie between 1 and 2",
        ),
        (
            "check.bounds -1, 0, %zero, \"a\"",
            "the subscript -1 is out of bounds for `a`: it has no elements",
        ),
        (
            "%low = sub i64 %zero, 2\ncheck.bounds -3, %low, %zero, \"a\"",
            "-3 is out of bounds for `a`: it must lie between -2 and -1",
        ),
        ("%low = sub i64 %zero, 2\ncheck.bounds 0, %low, %zero, \"a\"", "the subscript 0 is out"),
        ("check.bounds unsigned -1, 0, 2, \"a\"", "the subscript 18446744073709551615 is out"),
        ("check.address 1, -2, %zero, \"a\"", "after `&` it must lie between -2 and 0"),
        ("check.divisor i64 %zero, -7", "division of -7 by zero"),
        (
            "%less = sub i64 %zero, 1\n%x = trunc i64 %less to i32\ncheck.divisor unsigned i32 0, %x",
            "of 4294967295 by",
        ),
        (
            "%n = sub i64 %zero, 2\ncheck.extent %n, \"b\"",
            "the array `b` has a negative extent, -2",
        ),
        ("%c = sgt i64 %zero, 0\ncheck.assert %c, \"x > 0\"", "the assertion `x > 0` is false"),
        ("check.assume false, \"y\"", "the assumption `y` is false"),
        ("check.return false, \"f\"", "`f` ended without returning a value"),
    ] {
        assert_fails(&format!("{check} at 7:9"), Resources::default(), |failure| {
            matches!(failure, Failure::Fault(message, at)
                if message.contains(expected) && at.line == 7)
        });
    }
    assert_fails("unreachable\nnever:", Resources::default(), |failure| {
        matches!(failure, Failure::Fault(..))
    });
}

#[test]
fn a_check_passes_at_the_edge_of_its_range() {
    let variable =
        "%low = add i64 -2, 0\ncheck.bounds -2, %low, 3, \"a\"\ncheck.address 3, %low, 3, \"a\"";
    crate::assert_prints(&main_with(variable), "", "");
    let checks =
        "check.bounds -2, -2, 3, \"a\"\ncheck.bounds 2, -2, 3, \"a\"\ncheck.address 3, 0, 3, \"a\"
        check.extent 0, \"a\"\ncheck.divisor i8 -1, 0\ncheck.return true, \"f\"";
    crate::assert_prints(&main_with(checks), "", "");
}

#[test]
fn stack_memory_and_time_run_out() {
    let memory = Resources { memory: Some(8 << 20), ..Resources::default() };
    let time = Resources { timeout: Some(Duration::from_millis(100)), ..Resources::default() };
    for (instructions, resources, expected) in [
        ("call @forever()", memory, "the stack is exhausted"),
        ("%a = allocate i64 1000000", memory, "the memory is exhausted: 7.6 MiB"),
        ("%a = allocate i64 -1", Resources::default(), "the memory is exhausted"),
        ("jump spin\nspin:\njump spin\nnever:", time, "the time limit of 0.1 s"),
    ] {
        assert_fails(
            instructions,
            resources,
            |failure| matches!(failure, Failure::Limit(message, _) if message.contains(expected)),
        );
    }
}

#[test]
fn globals_and_slots_that_are_too_large_are_refused() {
    let global =
        format!("global @a: i64[1000000000000000000]\n{}", main_with("store i64 1, @a[5]"));
    let slot = main_with("store i64 1, %a[5]")
        .replace("entry:", "slot %a: i64[1000000000000000000]\nentry:");
    for text in [global, slot] {
        for (engine, (_, ending)) in run(&parse(&text), Resources::default(), "") {
            assert!(matches!(ending, Err(Failure::Limit(..))), "{engine}: {ending:?}");
        }
    }
}

/// Each call makes a larger array, so the stack of arrays grows many times with arrays alive on it.
#[test]
fn arrays_keep_their_contents_and_start_as_zeros_while_their_stack_grows() {
    let text = "function @nest(%count: i64) -> i64 {
        entry:
            %mark = allocate i64 0
            %a = allocate i64 %count
            %last = sub i64 %count, 1
            %old = load i64 %a[%last]
            check.bounds %old, 0, 1, \"old\"
            store i64 %count, %a[%last]
            %more = slt i64 %count, 1000000
            branch %more, deeper, done(0)
        deeper:
            %larger = mul i64 %count, 3
            %inner = call i64 @nest(%larger)
            jump done(%inner)
        done(%rest: i64):
            %own = load i64 %a[%last]
            %sum = add i64 %own, %rest
            release %mark
            return %sum
        }\n";
    // Unless each round frees all of its arrays, the later ones exceed the limit.
    let round =
        |first| format!("%r{first} = call i64 @nest({first})\nprintf \"%ld \", %r{first}\n");
    let firsts = [1, 900_000, 2, 500_000, 3, 9, 27];
    let module = parse(&format!("{text}{}", main_with(&firsts.map(round).concat())));
    let resources = Resources { memory: Some(48 << 20), ..Resources::default() };
    for (engine, (output, ending)) in run(&module, resources, "") {
        let expected = "2391484 3600000 1594322 2000000 2391483 2391480 2391471 ";
        assert_eq!((&*output, ending.unwrap()), (expected, 0), "{engine}");
    }
}

/// A program without recursion gets only the stack that its frames add up to.
#[test]
fn a_long_chain_of_calls_and_tasks_has_the_stack_that_it_needs() {
    let link = |number: usize| {
        let next = number + 1;
        let call = match number % 10 {
            0 => format!("parallel @f{next}(1)"),
            _ => format!("call @f{next}(%task)"),
        };
        format!(
            "function @f{number}(%task: i64) {{
            slot %a: i64[128]\nentry:\nstore i64 1, %a[%task]\n{call}\nreturn\n}}\n"
        )
    };
    let chain: String = (0..300).map(link).collect();
    let last = "function @f300(%task: i64) {\nentry:\nputchar 33\nreturn\n}\n";
    crate::assert_prints(&format!("{chain}{last}{}", main_with("parallel @f0(4)")), "", "!!!!");
}

#[test]
fn exit_ends_the_run_from_any_thread() {
    let task = "function @task(%task: i64) {\nentry:\nexit 7\nunreachable\n}\n";
    let module = parse(&format!("{task}{}", main_with("putchar 33\nparallel @task(100)")));
    for (_, (output, ending)) in run(&module, Resources::default(), "") {
        assert_eq!((&*output, ending.unwrap()), ("!", 7));
    }
}

fn measure(
    text: &str,
    most_operations: Option<u64>,
) -> (Result<i32, Failure>, loupec_backend::Statistics) {
    let streams = Streams {
        input: &mut std::io::empty(),
        output: &mut std::io::sink(),
        is_interactive: false,
    };
    let measuring = Measuring { cache_bytes: [1 << 10, 1 << 13], most_operations };
    loupec_backend::measure(&parse(text), Resources::default(), streams, measuring)
}

#[test]
fn the_interpreter_contains_an_access_that_nothing_checks() {
    for access in ["store i32 1, null", "%x = load i32 null[100000000000]", "zero i32 null, -1"] {
        assert!(matches!(measure(&main_with(access), None).0, Err(Failure::Fault(..))), "{access}");
    }
}

/// Two sweeps over 64 lines, which fit the second cache but not the first.
#[test]
fn operations_and_misses_are_counted() {
    let sweep = "global @a: i64[512]\n".to_owned()
        + &main_with(
            "jump loop(0)
            loop(%i: i64):
            %j = and i64 %i, 511
            store i64 1, @a[%j]
            %next = add i64 %i, 1
            %more = slt i64 %next, 1024
            branch %more, loop(%next), end
            end:",
        );
    let (_, statistics) = measure(&sweep, None);
    assert_eq!((statistics.operations, statistics.misses), (5 * 1024 + 2, [128, 64]));
    assert_eq!(statistics.cycles, 5 * 1024 + 2 + 128 * 10 + 64 * 60);
    let (ending, statistics) = measure(&sweep, Some(100));
    assert!(matches!(ending, Err(Failure::Limit(..))) && statistics.operations == 96);
}
