//! `check` must name a pass that has a bug. Like a student's program, this one registers passes of
//! its own and then is the whole command line; without that role, it is the test of itself.

use std::process::{Command, ExitCode};
use std::{env, fs};

use loupec::CommandLine;
use loupec::ir::{Constant, Instruction, Module, Opcode};
use loupec::passes::Pass;
use serde_json::Value;

const ROLE: &str = "LOUPEC_TEST_AS_COMMAND";

static PASSES: [Pass; 5] = [
    Pass::new("harmless", "", |module, _| edit(module, Opcode::Add, |add| add.operands.reverse())),
    Pass::new("wrong", "", |module, _| {
        edit(module, Opcode::Subtract, |sub| sub.operands.reverse())
    }),
    Pass::new("invalid", "", |module, _| edit(module, Opcode::Add, |add| add.operands.clear())),
    Pass::new("panicking", "", |module, _| edit(module, Opcode::Add, |_| panic!("on purpose"))),
    Pass::new("lenient", "", |module, _| {
        for function in module.functions.values_mut() {
            let truth = function.constant(Constant::boolean(true));
            let first = function
                .instructions()
                .find(|&value| function.opcode(value) == Some(Opcode::CheckAssert));
            if let Some(check) = first.and_then(|first| function.instruction_mut(first)) {
                check.operands[0] = truth;
            }
        }
        true
    }),
];

fn edit(module: &mut Module, opcode: Opcode, change: fn(&mut Instruction)) -> bool {
    for function in module.functions.values_mut() {
        for value in function.instructions().collect::<Vec<_>>() {
            function.instruction_mut(value).filter(|found| found.opcode == opcode).map(change);
        }
    }
    true
}

/// What `check` says of each of these bodies of `main`.
fn check(passes: &str, bodies: &[&str]) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    for (index, body) in bodies.iter().enumerate() {
        let text = format!("int main(void) {{ int x = getchar(); {body} }}");
        fs::write(folder.path().join(format!("{index}.c")), text).unwrap();
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.env(ROLE, "1").args(["check", "--format", "json", "--passes", passes]);
    let finished = command.arg(folder.path()).output().unwrap();
    assert_eq!(finished.status.code(), Some(1), "{finished:?}");
    let results: Value = serde_json::from_slice(&finished.stdout).unwrap();
    results["files"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_finding(row: &Value, verdict: &str, pass: Option<&str>, message: &str) {
    assert_eq!((row["verdict"].as_str(), row["pass"].as_str()), (Some(verdict), pass), "{row}");
    assert!(row["message"].as_str().unwrap().contains(message), "{row}");
}

fn the_first_wrong_pass_is_named_with_its_diff() {
    let bodies = [r#"printf("%d\n%d\n", x + 2, x - 2);"#, "return x - 2;"];
    let rows = check("ssa,harmless,wrong,wrong", &bodies);
    assert_finding(&rows[0], "wrong-output", Some("wrong"), "line 2 of the output");
    assert!(rows[0]["diff"].as_str().unwrap().contains("sub i32 2, %"));
    assert_finding(&rows[1], "wrong-output", Some("wrong"), "expected exit status 253");
}

fn a_broken_pass_does_not_stop_the_batch() {
    for (pass, verdict) in [("invalid", "invalid-ir"), ("panicking", "crash")] {
        let rows = check(pass, &["return x + 2;", "return x;"]);
        assert_finding(&rows[0], verdict, Some(pass), pass);
        assert_finding(&rows[1], "correct", None, "the same");
    }
}

fn only_within_a_nest_may_another_error_be_reported() {
    let (first, second) = ("assert(x > 0);", "assert(x > 1);");
    let in_loop = |code: &str| format!("for (int i = 0; i < 2; i++) {{ {code} }}");
    let (together, apart) = (in_loop(&[first, second].concat()), in_loop(first) + &in_loop(second));
    let rows = check("ssa,lenient", &[&together, &apart, first]);
    assert_finding(&rows[0], "correct", None, "run-time error");
    assert_finding(&rows[1], "wrong-output", Some("lenient"), "x > 1");
    assert_finding(&rows[2], "wrong-output", Some("lenient"), "exit status 0");
}

fn main() -> ExitCode {
    if env::var_os(ROLE).is_some() {
        return PASSES.iter().fold(CommandLine::new(), CommandLine::with_pass).main();
    }
    // A test runner that asks for the list of tests expects it in the standard harness's form.
    if env::args().any(|argument| argument == "--list") {
        if !env::args().any(|argument| argument == "--ignored") {
            println!("faulty_passes: test");
        }
        return ExitCode::SUCCESS;
    }
    the_first_wrong_pass_is_named_with_its_diff();
    a_broken_pass_does_not_stop_the_batch();
    only_within_a_nest_may_another_error_be_reported();
    println!("`check` named each faulty pass");
    ExitCode::SUCCESS
}
