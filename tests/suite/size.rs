//! Large programs work, and those past a limit are refused by its name.

use crate::support::on_source;

/// The pieces for `0..count`, with `separator` between them.
fn joined(count: usize, separator: &str, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect::<Vec<_>>().join(separator)
}

/// Runs `body` as `main`, where `x` is a -1 that the optimizer cannot see.
#[track_caller]
fn prints(declarations: &str, body: &str, expected: &str) {
    let source = format!(
        "{declarations}\nint main(void) {{ int x = getchar();\n{body}\nprintf(\"%d\", x); }}"
    );
    for mode in ["run -O2", "run -O0 --interpret"] {
        assert_eq!(on_source(mode, &source).text(), expected, "{mode}");
    }
}

#[test]
fn an_expression_of_12_000_operators() {
    prints("", &format!("x = {};", joined(12_001, " + ", |_| "x".into())), "-12001");
    prints("", &format!("x = {}x{};", "(1 - ".repeat(12_000), ")".repeat(12_000)), "-1");
}

#[test]
fn deep_pointers_members_and_calls_of_the_library() {
    let walk = format!("{}a{}", "(1 + ".repeat(6000), " - 1)".repeat(6000));
    prints("int a[] = {5};", &format!("x = *{walk};"), "5");
    prints("int a[] = {5};", &format!("x = *{}a;", "&*".repeat(6000)), "5");
    let member = format!("{}0{}", "s[".repeat(3000), "].next".repeat(3000));
    prints("struct { int next; } s[] = {{1}, {0}};", &format!("x = {member};"), "0");
    prints("", &format!("x = {}'a'{};", "toupper(".repeat(1000), ")".repeat(1000)), "65");
}

#[test]
fn two_thousand_cases_and_labels() {
    let cases = joined(2000, "\n", |case| format!("case {case} - 1500: x = {case}; break;"));
    prints("", &format!("switch (x) {{ {cases} }}"), "1499");
    let step = |label| format!("L{label}: if (++x < 3000) goto L{};", (label * 7 + 3) % 2000);
    prints("", &format!("{} x = x >= 3000;", joined(2000, "\n", step)), "1");
}

#[test]
fn two_hundred_nested_blocks() {
    let opening = joined(200, "\n", |depth| format!("if (x < {depth}) {{ int y = x + 1; x = y;"));
    prints("", &(opening + &"}".repeat(200)), "199");
}

#[test]
fn a_thousand_parameters() {
    let parameters = joined(1000, ", ", |index| format!("int p{index}"));
    let sum = joined(1000, " + ", |index| format!("p{index}"));
    let arguments = joined(1000, ", ", |index| format!("x + {index}"));
    prints(
        &format!("int f({parameters}) {{ return {sum}; }}"),
        &format!("x = f({arguments});"),
        "498500",
    );
}

#[test]
fn nine_hundred_array_parameters() {
    let parameters = joined(900, ", ", |index| format!("int p{index}[]"));
    let updates = joined(900, " ", |index| format!("p{index}[{}] += 1;", index % 2));
    let function = format!("int a[2]; int f({parameters}) {{ {updates} return a[0] + a[1]; }}");
    prints(&function, &format!("x += f({});", joined(900, ", ", |_| "a".into())), "899");
}

#[test]
fn an_array_of_rank_19() {
    let (extents, last) = ("[2]".repeat(18), "[-x]".repeat(19));
    let function = format!("int last(int a[]{extents}, int x) {{ return a{last}; }}");
    prints(&function, &format!("int a[2]{extents} = {{1}}; a{last} = 7; x = last(a, x);"), "7");
}

#[test]
fn large_arrays() {
    prints("", "int a[1 << 19] = {1}; a[(1 << 19) + x] = 2; x = a[0] + a[(1 << 19) - 1];", "3");
    let globals = "int a[600][600][600], b[600][600][600] = {4};";
    prints(globals, "a[599][599][600 + x] = 5; x = a[599][599][599] + b[0][0][x + 1];", "9");
}

#[test]
fn recursion_a_million_calls_deep() {
    let function = "int depth(int n) { return n ? depth(n - 1) % 1000003 + 1 : 0; }";
    prints(function, "x = depth(1000001 + x);", "1000000");
}

#[test]
fn functions_on_several_threads_keep_their_remarks_in_order() {
    let functions = joined(600, "\n", |index| format!("int f{index}(int x) {{ return x * 8; }}"));
    let calls = joined(600, "\n", |index| format!("x = f{index}(x) / 8 + 1;"));
    prints(&functions, &calls, "599");
    let remarks =
        on_source("explain --passes ssa,strength --only strength --format json", &functions);
    let names: Vec<_> = remarks
        .text()
        .split("\"function\"")
        .skip(1)
        .map(|rest| rest.split('"').nth(1).unwrap().to_owned())
        .collect();
    assert_eq!(names.join(" "), joined(600, " ", |index| format!("f{index}")));
}

#[test]
fn a_function_over_the_budget_keeps_its_checks() {
    let lines =
        joined(9000, "\n", |_| "if (a[x & 7] >= 0) x += a[x & 7] + 1; else return 1;".into());
    let source =
        format!("int a[8];\nint main(void) {{ int x = getchar();\n{lines}\nreturn a[x]; }}");
    on_source("run", &source).fails(70, &["the subscript 8999 is out of bounds"]);
    assert!(on_source("explain --only cse", &source).text().contains("exceeds the budget"));
}

#[test]
fn each_limit_is_named() {
    let doubling = joined(40, "\n", |level| format!("#define M{} M{level} + M{level}", level + 1));
    let cases = [
        (format!("int x = {}1;", "1 + ".repeat(60_000)), "limit of 25000 levels"),
        (format!("void f(int x) {{ {}; }}", "if (x) ".repeat(30_000)), "limit of 25000 levels"),
        (format!("void f(void) {}", "{".repeat(3_000)), "limit of 2000"),
        (
            format!("#define F(x) x\nint x = {}1{};", "F(".repeat(1_100), ")".repeat(1_100)),
            "limit of 1000",
        ),
        (format!("{doubling}\nint x = M40;"), "limit of 5000000 tokens"),
        (format!("int a{};", "[1]".repeat(65)), "limit of 64 dimensions"),
        (" ".repeat(33 << 20), "limit of 32 MiB"),
    ];
    for (source, limit) in cases {
        let run = on_source("emit ir", source).fails(1, &[limit]);
        assert!(run.errors.len() < 2000, "{}", run.errors);
    }
}

#[test]
fn a_dependence_through_too_many_pieces_is_only_assumed() {
    let is_assumed = |bends| {
        let subscript = joined(bends, " + ", |at| format!("abs(i - {at}) + abs(k - {at})"));
        let loops = "for (int i = -9; i < 9; i++) for (int k = -9; k < 9; k++)";
        let source = format!("int a[199]; void f(void) {{ {loops} a[{subscript}] = k; }}");
        on_source("deps --steps", source).text().contains("too many pieces")
    };
    assert!(is_assumed(5) && !is_assumed(1));
}

#[test]
fn the_working_gives_no_example_that_ignores_pieces() {
    let has_example = |names: &[char]| {
        let each =
            |text: &str| String::from_iter(names.iter().map(|x| text.replace('#', &x.to_string())));
        let (loops, sum) = (each("for (int # = -9; # < 9; #++)"), each("# / 2 + "));
        let source = format!("int a[199]; void f(void) {{ {loops} a[{sum} 99] = 1; }}");
        on_source("deps --steps", source).text().contains("the Omega test finds")
    };
    assert!(has_example(&['i']) && !has_example(&['i', 'j', 'k', 'l', 'm']));
}

#[test]
fn a_nest_has_one_budget_for_the_pieces_of_all_its_dependences() {
    let is_assumed = |statements| {
        let body = joined(statements, " ", |at| format!("a[abs(i - {at}) + abs(k + {at})] = k;"));
        let simple = "if (k % 2 == 0) b[k + 20] = b[k + 21];";
        let loops = "for (int i = -19; i < 19; i++) for (int k = -19; k < 19; k++)";
        let source = format!("int a[199], b[99]; void f(void) {{ {loops} {{ {body} {simple} }} }}");
        let working = on_source("deps --steps", source);
        let working = working.text();
        assert!(!working.contains("without all the pieces"), "an example must be a real pair");
        assert!(!working.contains("from `b[k + 21]`"), "a few pieces are always tried");
        working.contains("too many pieces")
    };
    assert!(is_assumed(14) && !is_assumed(2));
}

#[test]
fn a_remainder_has_the_same_pieces_wherever_it_is_used() {
    for (command, arms, remainder) in
        [("deps --steps --as-written", 40, "i % 2"), ("deps --steps", 15, "(i + k) % 2")]
    {
        let body = joined(arms, " ", |at| format!("if (b[i] > {at}) a[{remainder}] += {at};"));
        let loops = "for (int i = 0; i < 99; i++) for (int k = 0; k < 9; k++)";
        let source = format!("double a[2], b[99]; void f(void) {{ {loops} {{ {body} }} }}");
        let working = on_source(command, source).text();
        assert!(working.contains("and in pieces:") && !working.contains(" or: "));
        assert!(!working.contains("too many"));
    }
}

#[test]
fn only_equal_divisions_share_their_pieces() {
    let meet = |other| {
        let body = format!("if (b[i]) a[i % 2][0] = 1; if (c[i]) d[i] = a[{other}][0];");
        let source = format!(
            "int a[9][1], b[9], c[9], d[9]; void f(void) {{ for (int i = 4; i < 6; i++) {{ {body} }} }}"
        );
        on_source("deps --as-written", source).text().contains("loop-independent")
    };
    assert!(meet("i % 2") && meet("i % 4"));
    assert!(!meet("(i + 1) % 2") && !meet("i % 3") && !meet("i / 2"));
}

#[test]
fn the_working_counts_the_cases_that_are_too_many_to_list() {
    let working = |subscript| {
        let loops = "for (int i = -9; i < 9; i++) for (int k = -9; k < 9; k++)";
        let source = format!("int a[99]; void f(void) {{ {loops} a[{subscript}] = k; }}");
        on_source("deps --steps", source).text()
    };
    let [long, short] = ["abs(i) + abs(k) + abs(i + k - 3) + abs(i - k)", "abs(i)"].map(working);
    assert!(long.contains("cases, too many to list") && long.contains("where each `_q`"));
    assert!(!long.contains(" or: ") && short.contains(" or: ") && !short.contains("too many"));
}

#[test]
fn a_simple_condition_is_exact_after_a_long_chain_of_choices() {
    let chain = joined(16, " ", |at| format!("if (c < t) c += {at} + 1; else c = t - c;"));
    let has_dependence = |distance| {
        let last = format!("if (i % 2 == 0) b[i] = b[i + {distance}];");
        let body = format!("int c = i; {chain} a[i] = c; {last}");
        let source = format!(
            "int a[99], b[99]; void f(int t) {{ for (int i = 0; i < 90; i++) {{ {body} }} }}"
        );
        on_source("deps --steps --as-written", source).text().contains(" from `b[")
    };
    assert!(has_dependence(2) && !has_dependence(1));
}
