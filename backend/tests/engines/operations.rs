//! Every operation, at every type and lane count, against `meaning`.

use loupec_backend::Resources;
use loupec_ir::{Constant, Shape, Type, meaning};

use crate::{cases, parse, run};

/// Asserts that each engine prints the `expected` lanes. `describe` says where one came from.
fn assert_lanes(program: &str, expected: &[Constant], describe: impl Fn(usize) -> String) {
    for (engine, (output, ending)) in run(&parse(program), Resources::default(), "") {
        assert!(matches!(ending, Ok(0)), "{} in the {engine}: {ending:?}", describe(0));
        assert_eq!(output.lines().count(), expected.len(), "{} in the {engine}", describe(0));
        for (row, (line, &expected)) in output.lines().zip(expected).enumerate() {
            let found = match expected.ty().scalar.is_float() {
                true => Constant::float(expected.ty(), line.parse().unwrap()),
                false => Constant::from_bits(expected.ty(), line.parse().unwrap()),
            };
            let is_same = found == expected || found.to_string() == expected.to_string();
            assert!(is_same, "{} gives {found} in the {engine}, not {expected}", describe(row));
        }
    }
}

fn check_all(shapes: &[Shape]) {
    for (case, lanes, literal) in cases::lanewise(shapes) {
        let (opcode, ty) = (case.opcode, Type::of(case.result));
        let operands = |row: usize| Vec::from_iter(case.columns.iter().map(|column| column[row]));
        let evaluate = |row| meaning::evaluate(opcode, ty, &operands(row)).unwrap();
        let expected = Vec::from_iter((0..case.columns[0].len()).map(evaluate));
        assert_lanes(&case.program(lanes, literal), &expected, |row| {
            format!("{opcode:?} on {lanes} x {} to {ty}, of {:?},", case.written, operands(row))
        });
    }
}

#[test]
fn unary_operations_agree_with_their_meaning() {
    check_all(&[Shape::Unary]);
}

#[test]
fn binary_operations_agree_with_their_meaning() {
    check_all(&[Shape::Binary, Shape::Ternary]);
}

#[test]
fn comparisons_and_select_agree_with_their_meaning() {
    check_all(&[Shape::Compare, Shape::Select]);
}

#[test]
fn conversions_agree_with_their_meaning() {
    check_all(&[Shape::Convert]);
}

#[test]
fn shuffles_masked_accesses_and_gathers_move_the_right_lanes() {
    for cases::Movement { program, expected } in cases::movements() {
        assert_lanes(&program, &expected, |lane| format!("{program}\nlane {lane}"));
    }
}

#[test]
fn a_frame_starts_as_zeros_and_a_failing_check_shows_its_value() {
    for (engine, (_, ending)) in run(&parse(cases::FRAME), Resources::default(), "") {
        let message = ending.unwrap_err().to_string();
        assert!(message.contains("7") && message.contains("`out`"), "{engine}: {message}");
    }
}
