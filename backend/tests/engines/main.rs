//! Textual IR, run by the interpreter and by both back ends.

mod cases;
mod formats;
mod limits;
mod operations;
mod programs;

use loupec_backend::{Backend, BackendOptions, Failure, MachineCode, Resources, Streams};
use loupec_ir::Module;

/// The output of a run, and its exit status or failure.
type Outcome = (String, Result<i32, Failure>);

fn parse(text: &str) -> Module {
    let module = loupec_ir::parse(text).unwrap_or_else(|error| panic!("{error:?} in\n{text}"));
    loupec_ir::verify(&module).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    module
}

/// The outcome in each engine that this host has, with the engine's name.
fn run(module: &Module, resources: Resources, input: &str) -> Vec<(&'static str, Outcome)> {
    let observe = |engine: &dyn Fn(Streams) -> Result<i32, Failure>| {
        let (mut input, mut output) = (input.as_bytes(), Vec::new());
        let ending =
            engine(Streams { input: &mut input, output: &mut output, is_interactive: false });
        (String::from_utf8_lossy(&output).into_owned(), ending)
    };
    let interpreted = observe(&|streams| loupec_backend::interpret(module, resources, streams));
    let mut outcomes = vec![("interpreter", interpreted)];
    if MachineCode::is_supported() {
        outcomes.push((
            "JIT",
            observe(&|streams| MachineCode::compile(module, resources)?.run(streams)),
        ));
    }
    if MachineCode::is_supported() && loupec_backend::host_runs_kernels() {
        for (name, registers) in
            [("own back end", None), ("own back end with 4 registers", Some(4))]
        {
            let mut options = BackendOptions::default();
            (options.backend, options.registers, options.verifies) =
                (Backend::Own, registers, true);
            let code = || MachineCode::compile_with(module, resources, options);
            outcomes.push((name, observe(&|streams| code()?.run(streams))));
        }
    }
    outcomes
}

/// A `main` with these instructions.
fn main_with(instructions: &str) -> String {
    format!("function @main() -> i32 {{\nentry:\n{instructions}\nreturn 0\n}}\n")
}

#[track_caller]
fn assert_prints(text: &str, input: &str, expected: &str) {
    for (engine, (output, ending)) in run(&parse(text), Resources::default(), input) {
        assert_eq!((&*output, ending.unwrap()), (expected, 0), "in the {engine}:\n{text}");
    }
}
