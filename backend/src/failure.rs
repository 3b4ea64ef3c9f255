//! The ways in which a run ends early, and the words for them.

use std::ops::Range;
use std::{fmt, io};

use loupec_ir::meaning::{DANGLING, sign_extend};
use loupec_ir::{Definition, Function, Location, Module, Opcode, Value};

/// Why a program did not run to its end.
#[derive(Debug)]
#[non_exhaustive]
pub enum Failure {
    /// There is no `main`.
    NoMain,
    /// The program did something that the language forbids, or the interpreter met a
    /// [violation](crate::Audit::Violation).
    Fault(String, Location),
    /// The program ran out of stack, memory or time.
    Limit(String, Location),
    /// The output could not be written.
    Output(io::Error),
    /// No machine code could be made, for this reason.
    NoMachineCode(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoMain => formatter.write_str("there is no function `main` to run"),
            Self::Fault(message, _) | Self::Limit(message, _) => formatter.write_str(message),
            Self::Output(cause) => write!(formatter, "cannot write the output: {cause}"),
            Self::NoMachineCode(cause) => write!(formatter, "cannot make machine code: {cause}"),
        }
    }
}

impl std::error::Error for Failure {}

impl Failure {
    /// The failure of the instruction `check`, whose numeric operands were `values`.
    pub(crate) fn of_check(
        module: &Module,
        function: &Function,
        check: Value,
        values: &[u64],
    ) -> Self {
        let (opcode, operands) = function.operation(check).expect("a check is an instruction");
        let last = operands[operands.len() - 1];
        let name = match function[last].definition {
            Definition::Text(text) => String::from_utf8_lossy(&module.texts[text]),
            _ => "".into(),
        };
        let shown = |position: usize| match function.flags(check).unsigned {
            true => values[position].to_string(),
            false => sign_extend(function.type_of(operands[position]).scalar, values[position])
                .to_string(),
        };
        let message = match opcode {
            Opcode::CheckBounds | Opcode::CheckAddress => {
                let [index, low, end] = [0, 1, 2].map(|position| values[position] as i64);
                match name.strip_prefix('*') {
                    Some(pointer) => stray_pointer(pointer, index, low..end),
                    None => stray_subscript(opcode, &name, &shown(0), low..end),
                }
            }
            Opcode::CheckUse => name.into(),
            Opcode::CheckDivisor => format!("division of {} by zero", shown(1)),
            Opcode::CheckExtent => {
                format!("the array `{name}` has a negative extent, {}", shown(0))
            }
            Opcode::CheckAssert => format!("the assertion `{name}` is false"),
            Opcode::CheckAssume => format!("the assumption `{name}` is false"),
            _ => format!("`{name}` ended without returning a value, but its caller uses one"),
        };
        Self::Fault(message, function[check].location)
    }

    /// A run-time error that is yet to be [placed](Self::at).
    pub(crate) fn fault(message: impl Into<String>) -> Self {
        Self::Fault(message.into(), Location::UNKNOWN)
    }

    /// The same failure, with this as its place if it is a limit or has none.
    pub(crate) fn at(self, location: Location) -> Self {
        match self {
            Self::Limit(message, _) => Self::Limit(message, location),
            Self::Fault(message, Location::UNKNOWN) => Self::Fault(message, location),
            other => other,
        }
    }

    pub(crate) fn unreachable(function: &Function) -> Self {
        let message = format!("control reached `unreachable` in `{}`", function.source_name());
        Self::Fault(message, function.location)
    }

    pub(crate) fn stack_exhausted(function: &Function) -> Self {
        let name = function.source_name();
        let message = format!("the stack is exhausted: the calls from `{name}` nest too deeply");
        Self::Limit(message, function.location)
    }
}

fn stray_subscript(check: Opcode, array: &str, index: &str, range: Range<i64>) -> String {
    let (low, high) = (range.start, range.end.wrapping_sub((check == Opcode::CheckBounds).into()));
    let valid = match check {
        _ if high < low => "it has no elements, or is NULL".into(),
        Opcode::CheckBounds => format!("it must lie between {low} and {high}"),
        _ => format!("after `&` it must lie between {low} and {high}"),
    };
    format!("the subscript {index} is out of bounds for `{array}`: {valid}")
}

fn stray_pointer(pointer: &str, index: i64, range: Range<i64>) -> String {
    let (element, length) = (index.wrapping_sub(range.start), range.end.wrapping_sub(range.start));
    match length {
        0 if range.start == DANGLING => format!(
            "`{pointer}` is dangling: what it pointed to has been freed, or its scope has ended"
        ),
        0 => format!("`{pointer}` is NULL, or points to a block too small for one element"),
        _ => format!(
            "`{pointer}` is out of bounds: this is element {element} of the array that it points \
             into, whose length is {length}"
        ),
    }
}

/// What ends a run from within: `exit`, or a failure.
#[derive(Debug)]
pub(crate) enum Stop {
    Exit(i32),
    Failure(Failure),
}

impl Stop {
    pub fn at(self, location: Location) -> Self {
        match self {
            Self::Failure(failure) => Self::Failure(failure.at(location)),
            exit => exit,
        }
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Self {
        Self::Failure(Failure::Output(cause))
    }
}
