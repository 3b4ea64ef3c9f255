//! A pass in Rust, which turns a multiplication by a power of two into a shift.
//!
//! This program is the whole `loupec` command, with one more pass:
//!
//! ```sh
//! cargo run --example my_pass -- explain --passes ssa,shifts examples/scale.c
//! cargo run --example my_pass -- check --passes ssa,shifts tests/programs/pitfalls
//! ```

use std::process::ExitCode;

use loupec::CommandLine;
use loupec::ir::{Function, Instruction, Module, Opcode, Value};
use loupec::passes::{Context, Pass};

static SHIFTS: Pass = Pass::new("shifts", "Multiplies by a power of two with a shift", run);

fn main() -> ExitCode {
    CommandLine::new().with_pass(&SHIFTS).main()
}

/// Says whether the module has changed.
fn run(module: &mut Module, context: &mut Context) -> bool {
    let mut has_changed = false;
    for function in module.functions.values_mut() {
        for value in function.instructions().collect::<Vec<_>>() {
            let Some((factor, count)) = as_shift(function, value) else { continue };
            let message = || format!("a multiplication by {} is a shift by {count}", 1u64 << count);
            context.remarks.applied(function, function[value].location, message);

            // The instruction changes in place, so its name and all of its uses stay.
            let count = function.integer(function.type_of(value), count.into());
            let instruction = function.instruction_mut(value).expect("it is a multiplication");
            *instruction = Instruction::new(Opcode::ShiftLeft, &[factor, count]);
            has_changed = true;
        }
    }
    has_changed
}

/// `x` and `n`, if `value` is `x` times two to the `n`. Both wrap alike, so the sign is no matter.
fn as_shift(function: &Function, value: Value) -> Option<(Value, u32)> {
    let (Opcode::Multiply, &[left, right]) = function.operation(value)? else { return None };
    [(left, right), (right, left)].into_iter().find_map(|(factor, other)| {
        let constant = function.as_constant(other)?.bits();
        constant.is_power_of_two().then(|| (factor, constant.ilog2()))
    })
}
