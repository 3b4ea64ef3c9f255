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
use loupec::ir::{Function, Module, Opcode, Value};
use loupec::passes::edit::{Outcome, each_function, rewrite};
use loupec::passes::{Context, Pass};

static SHIFTS: Pass = Pass::new("shifts", "Multiplies by a power of two with a shift", run);

fn main() -> ExitCode {
    CommandLine::new().with_pass(&SHIFTS).main()
}

/// Says whether the module has changed.
fn run(module: &mut Module, context: &mut Context) -> bool {
    each_function(module, context, |function, scope| {
        // The builder inserts ahead of `value`, and `rewrite` redirects the uses of what it replaces.
        rewrite(function, |builder, value| {
            let Some((factor, count)) = as_shift(builder.function, value) else {
                return Outcome::Keep;
            };
            scope.applied(builder.function, value, |_| {
                format!("a multiplication by {} is a shift by {count}", 1u64 << count)
            });
            Outcome::Replace(builder.binary_with(Opcode::ShiftLeft, factor, count.into()))
        })
    })
}

/// `x` and `n`, if `value` is `x` times two to the `n`. Both wrap alike, so the sign is no matter.
fn as_shift(function: &Function, value: Value) -> Option<(Value, u32)> {
    let (Opcode::Multiply, &[left, right]) = function.operation(value)? else { return None };
    [(left, right), (right, left)].into_iter().find_map(|(factor, other)| {
        let constant = function.as_constant(other)?.bits();
        constant.is_power_of_two().then(|| (factor, constant.ilog2()))
    })
}
