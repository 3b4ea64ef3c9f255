//! The printer, the parser and the verifier.

use loupec_ir::{
    Function, Instruction, Location, Module, Opcode, Printer, Type, parse, verify, verify_any_graph,
};

const EVERY_FORM: &str = include_str!("every-form.ir");

/// A module whose one function has `body` after its first label.
fn with_body(body: &str) -> String {
    let globals = "global @g: i32[4]\nglobal const @k: i32";
    format!(
        "{globals}\nfunction @f(%x: i32, %c: bool) {{\nentry:\n{}\n}}",
        body.replace("; ", "\n")
    )
}

fn valid(text: &str) -> Module {
    let module = parse(text).unwrap();
    verify(&module).unwrap();
    module
}

#[test]
fn every_form_prints_back_unchanged() {
    assert_eq!(valid(EVERY_FORM).to_string(), EVERY_FORM);
}

#[test]
fn line_ends_comments_and_a_byte_order_mark_change_nothing() {
    let text = format!("\u{feff}{}", EVERY_FORM.replace('\n', " // 注释 \"\r\n\r\n"));
    assert_eq!(valid(&text).to_string(), EVERY_FORM);
}

#[test]
fn blocks_come_in_any_order_and_unreachable_ones_are_dropped() {
    let body =
        "jump first; last:; putchar %0; return; lost:; return; first:; %0 = neg i32 %x; jump last";
    let module = valid(&with_body(body));
    let function = module.functions.values().next().unwrap();
    let labels: Vec<_> = function.layout.iter().map(|&b| function[b].name().to_string()).collect();
    assert_eq!(labels, ["entry", "first", "last"]);
}

#[test]
fn odd_names_are_kept_and_new_ones_avoid_them() {
    let names = ["x.0", "x.1", "x.01", "x.1.1", "007", "7", "4294967295", "x.4294967295", ".5"];
    let body = names.map(|name| format!("%{name} = neg i32 %x; ")).concat();
    let mut module = valid(&with_body(&(body + "return")));
    assert!(names.iter().all(|name| module.to_string().contains(&format!("%{name} = "))));
    let function = module.functions.values_mut().next().unwrap();
    for stem in names {
        function.add_parameter(function.entry(), Type::I32, Some(stem));
    }
    assert_eq!(valid(&module.to_string()).to_string(), module.to_string());
}

#[test]
fn phi_notation_lists_each_incoming_edge() {
    let text = Printer::new(&valid(EVERY_FORM)).with_phi().without_locations().to_string();
    assert!(text.contains("for.head: tuned\n    %i.1 = phi i64 [0, entry], [%i.2, for.body]\n"));
    assert!(text.contains("    jump for.head\n"));
}

#[test]
fn phi_notation_reads_back() {
    let text = Printer::new(&valid(EVERY_FORM)).with_phi().to_string();
    assert_eq!(valid(&text).to_string(), EVERY_FORM);
}

#[test]
fn a_phi_gives_each_edge_its_argument() {
    for (phi, edges) in [
        ("[3, other], [1, entry], [2, entry]", "join(1), join(2)"),
        ("[%x, entry], [3, other]", "join(%x), join(%x)"),
    ] {
        let body = format!(
            "branch %c, join, join; other:; jump join; join:; %y = phi i32 {phi}; exit %y; return"
        );
        let text = valid(&with_body(&body)).to_string();
        assert!(text.contains(&format!("branch %c, {edges}\njoin(%y: i32):")), "{text}");
    }
    let mixed = valid(&with_body("jump a(1); a(%y: i32):; %z = phi i8 [2, entry]; return"));
    assert!(mixed.to_string().contains("jump a(1, 2)\na(%y: i32, %z: i8):"));
}

#[test]
fn an_irreducible_graph_is_checked_for_all_else() {
    let module =
        |end| parse(&with_body(&format!("branch %c, a, b; a:; jump b; b:; {end}; jump a")));
    assert_eq!(verify_any_graph(&module("getchar").unwrap()), Ok(()));
    for check in [verify, verify_any_graph] {
        let error = check(&module("%y = neg i32 %y").unwrap()).unwrap_err();
        assert!(error.message.contains("not defined on every path"));
    }
}

#[test]
fn a_parse_error_points_at_its_cause() {
    for (body, culprit, message) in [
        ("%y = add i32 %z, 1; return", "%z", "is not defined"),
        ("%x = add i32 1, 1; return", "%x", "defined twice"),
        ("%y = add i64 %x, 1; return", "%x", "type i64, not i32"),
        ("%y = add i8 256, 1; return", "256", "a value of type i8"),
        ("%y = add i32 1.5, 1; return", "1.5", "a value of type i32"),
        ("%y = add i32 1; return", "add", "takes 2 values, not 1"),
        ("%y = plus i32 1, 1; return", "plus", "expected an instruction"),
        ("%y = load i32 @g, 1; return", "1", "takes an element"),
        ("%y = exit 1; return", "%y", "no result"),
        ("printf \"%d\"; return", "printf", "takes 2 values"),
        ("printf \"%n\"; return", "printf", "not a conversion"),
        ("printf \"\\q\"; return", "\"\\q\"", "escapes"),
        ("call @g(); return", "@g", "not a function"),
        ("call @f(1); return", "@f", "takes 2 values"),
        ("jump next(1); next:; return", "next", "takes 0 values"),
        ("getchar at 99999999999:1; return", "99999999999", "a line number"),
        ("getchar", "entry", "must end with"),
        ("%y = phi i32 [1, entry]; return", "%y", "first block cannot"),
        ("jump a; a:; getchar; %y = phi i32 [1, entry]; return", "phi", "must come before"),
        ("jump a; a:; phi i32 [1, entry]; return", "phi", "needs a name"),
        ("jump a; a:; %y = phi [1, entry]; return", "[", "a type"),
        ("jump a; a:; %y = phi i32 1, 2; return", "1", "a value and a label"),
        ("jump a; a:; %y = phi i32 [1, entry], [2, b]; return", "b", "no edge leads from `b`"),
        ("jump a; a:; %y = phi i32 [1, entry]; jump a", "%y", "no value for `a`"),
        ("jump a; a:; %y = phi i32 [1, entry], [2, entry]; return", "entry", "already"),
        ("jump a; a:; %y = phi i64 [%x, entry]; return", "%x", "type i64, not i32"),
    ] {
        let text = with_body(body);
        let error = parse(&text).expect_err(body);
        assert_eq!(&text[error.range.clone()], culprit, "{body}");
        assert!(error.message.contains(message), "{body}: {error}");
    }
    assert!(parse("loupec-ir 2").unwrap_err().message.contains("version 1"));
    assert!(parse("global @a: i8[1] = { 1, 2 }").unwrap_err().message.contains("past the end"));
}

#[test]
fn the_verifier_names_the_broken_invariant() {
    let bodies = [
        ("%y = neg i32 %y; return", "not defined on every path"),
        ("branch %c, a, b; a:; %y = getchar; jump b; b:; exit %y; return", "every path"),
        ("branch %c, a, b; a:; jump b; b:; jump a", "irreducible"),
        ("jump entry(1, true)", "leads to the entry"),
        ("%y = fadd i32 %x, %x; return", "does not work on i32"),
        ("%y = add bool %c, %c; return", "does not work on bool"),
        ("%y = sext i32 %x to i16; return", "cannot yield i16"),
        ("%y = sext i32x2 1 to i64x4; return", "cannot yield i64x4"),
        ("%y = splat i32x3 1; return", "no value can have type i32x3"),
        ("%y = extract i32x4 1, 4; return", "constant below 4"),
        ("%y = select text %c, \"a\", \"b\"; return", "string literal"),
        ("jump a(\"a\"); a(%t: text):; return", "string literal"),
        ("%y = load f32 @g[0]; return", "holds i32, not f32"),
        ("scanf \"%ld\", @g; return", "holds i32, not i64"),
        ("store i32 1, @k; return", "is constant"),
        ("%y = call i32 @f(1, true); return", "cannot yield i32"),
        ("parallel @f(1, true); return", "task number"),
    ];
    let modules = [
        ("function @main() {\nentry:\nreturn\n}", "return an i32"),
        ("function @f() -> i8 {\nentry:\nreturn\n}", "takes 1 value, not 0"),
        ("global @a: i64[4294967296][4294967296]", "does not fit"),
    ];
    let bodies = bodies.map(|(body, message)| (with_body(body), message));
    for (text, message) in bodies.into_iter().chain(modules.map(|(a, b)| (a.to_owned(), b))) {
        let error = verify(&parse(&text).expect(&text)).expect_err(&text);
        assert!(error.message.contains(message), "{text}: {error}");
    }
}

#[test]
fn the_verifier_catches_what_only_a_pass_can_break() {
    let complaint = |damage: fn(&mut Function)| {
        let mut module = valid(&with_body("%y = getchar; jump a; a:; exit %y; jump b; b:; return"));
        damage(module.functions.values_mut().next().unwrap());
        verify(&module).unwrap_err().message
    };
    assert!(complaint(|function| function.layout.swap(1, 2)).contains("reverse postorder"));
    assert!(complaint(|function| function.layout.truncate(2)).contains("not in the layout"));
    assert!(complaint(|function| function.name = "g".into()).contains("have this name"));
    let listed_twice = complaint(|function| {
        let (first, last) = (function.instructions().next().unwrap(), function.layout[2]);
        function[last].instructions.push(first);
    });
    assert!(listed_twice.contains("listed twice"));
    let mistyped = complaint(|function| {
        let (status, entry) = (function.integer(Type::I64, 1), function.entry());
        let exit = Instruction::new(Opcode::Exit, &[status]);
        let exit = function.add_instruction(exit, Type::VOID, Location::UNKNOWN);
        function[entry].instructions.push(exit);
    });
    assert!(mistyped.contains("has type i64, where i32 is needed"));
}

#[test]
fn damaged_text_is_refused_or_prints_back() {
    let pieces: Vec<_> = EVERY_FORM.split_inclusive([' ', '\n', '(', '[', '"', '%']).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..3000 {
        let mut damaged = pieces.clone();
        let other = pieces[random.usize(..pieces.len())];
        damaged[random.usize(..pieces.len())] =
            random.choice([other, other, "", "18446744073709551616 ", "é", "\\", "\0"]).unwrap();
        let text = damaged.concat();
        match parse(&text) {
            Err(error) => assert!(text.get(error.range).is_some()),
            Ok(module) if verify(&module).is_ok() => {
                accepted += 1;
                assert_eq!(valid(&module.to_string()).to_string(), module.to_string());
            }
            Ok(_) => {}
        }
    }
    assert!(accepted > 0);
}
