//! Every lanewise opcode, at every type and lane count, against `meaning`.

use std::fmt::Write;

use loupec_backend::Resources;
use loupec_ir::{Constant, Opcode, Scalar, Shape, Type, meaning};

use crate::{parse, run};

const LANES: [u8; 6] = [1, 2, 4, 8, 16, 32];

/// The number of interesting values of each type. Every pair of them is tried.
const SAMPLES: usize = 32;

fn elements() -> impl Iterator<Item = Scalar> + Clone {
    Scalar::ALL.into_iter().filter(|scalar| scalar.is_element())
}

fn samples(scalar: Scalar) -> Vec<Constant> {
    let (ty, mut random) = (Type::of(scalar), fastrand::Rng::with_seed(scalar.bits().into()));
    let mut samples: Vec<_> = if scalar.is_float() {
        let small = [0.0, -0.0, 0.5, -0.5, 1.0, -1.5, 2.5, 0.499_999_999_999_999_94, 1e-310, 1e-40];
        let edges = [127.9, 128.0, -129.0, 255.5, 256.0, 32768.0, -32769.0, 65536.0, 2147483648.0];
        let large = [-2147483649.0, 4294967295.0, 4294967296.0, 9.3e18, -9.3e18, 1.9e19, 1e300];
        let special = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        [&small[..], &edges, &large, &special]
            .concat()
            .iter()
            .map(|&x| Constant::float(ty, x))
            .collect()
    } else {
        let top = 1i64 << (scalar.bits() - 1);
        // The last of these rounds differently to `f32` by way of `f64`.
        let edges = [top, top.wrapping_sub(1), top + 1, (1 << 60) + (1 << 36) + 1];
        let small = [0, 1, -1, 2, -2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 255, 256, 65535];
        small.iter().chain(&edges).map(|&x| Constant::integer(ty, x)).collect()
    };
    samples.resize_with(SAMPLES, || match scalar.is_float() {
        true => Constant::float(ty, random.f64() * 200.0 - 100.0),
        false => Constant::from_bits(ty, random.u64(..)),
    });
    samples
}

/// One instruction, applied to columns of operands.
struct Case {
    opcode: Opcode,
    written: Scalar,
    result: Scalar,
    columns: Vec<Vec<Constant>>,
}

impl Case {
    fn new(opcode: Opcode, written: Scalar, result: Scalar) -> Self {
        let scalars = match opcode.shape() {
            Shape::Unary | Shape::Convert => vec![written],
            Shape::Binary | Shape::Compare => vec![written; 2],
            Shape::Ternary => vec![written; 3],
            _ => vec![Scalar::Bool, written, written],
        };
        let rows = SAMPLES.pow(scalars.len().min(2) as u32);
        let column = |(position, &scalar): (usize, &Scalar)| {
            let mut samples = samples(scalar);
            if opcode.is_division() && position == 1 {
                samples.iter_mut().filter(|sample| sample.bits() == 0).for_each(|zero| {
                    *zero = Constant::integer(scalar.into(), 10);
                });
            }
            (0..rows).map(|row| samples[(row + position * (row / SAMPLES)) % SAMPLES]).collect()
        };
        Self { opcode, written, result, columns: scalars.iter().enumerate().map(column).collect() }
    }

    /// The same, with the last operand always `constant`.
    fn with_last(&self, constant: Constant) -> Self {
        let mut columns: Vec<_> =
            self.columns.iter().map(|column| column[..SAMPLES].to_vec()).collect();
        columns.last_mut().unwrap().fill(constant);
        Self { columns, ..*self }
    }

    /// A program that prints each result. `literal` replaces the last operand.
    fn program(&self, lanes: u8, literal: Option<Constant>) -> String {
        let (rows, result) = (self.columns[0].len(), self.result);
        let vector = |scalar| Type { scalar, lanes };
        let (mut globals, mut loads, mut operands) = (String::new(), String::new(), Vec::new());
        for (index, column) in self.columns.iter().enumerate() {
            let scalar = column[0].ty().scalar;
            let values: Vec<_> = column.iter().map(Constant::to_string).collect();
            // One element ahead of the column leaves each vector unaligned, which matters without AVX.
            let (length, values) = (rows + 1, format!("{}, {}", values[0], values.join(", ")));
            writeln!(globals, "global @in{index}: {scalar}[{length}] = {{ {values} }}").unwrap();
            writeln!(loads, "%x{index} = load {} @in{index}[%row]", vector(scalar)).unwrap();
            operands.push(format!("%x{index}"));
        }
        if let Some(literal) = literal {
            *operands.last_mut().unwrap() = literal.to_string();
        }
        let is_conversion = self.opcode.shape() == Shape::Convert;
        let target = if is_conversion { format!(" to {}", vector(result)) } else { String::new() };
        let operation = format!(
            "{} {} {}{target}",
            self.opcode.mnemonic(),
            vector(self.written),
            operands.join(", ")
        );
        let print = match result {
            Scalar::F64 => "printf \"%.17e\\n\", %y".into(),
            Scalar::I64 => "printf \"%lu\\n\", %y".into(),
            Scalar::F32 => "%wide = fwiden f32 %y to f64\nprintf \"%.17e\\n\", %wide".into(),
            _ => format!("%wide = zext {result} %y to i64\nprintf \"%lu\\n\", %wide"),
        };
        // It computes backward, so that a store that is too wide spoils a result.
        format!(
            "{globals}global @out: {result}[{rows}]
            function @main() -> i32 {{
            entry:
                jump compute({rows})
            compute(%end: i64):
                %i = sub i64 %end, {lanes}
                %row = add i64 %i, 1
                {loads}%r = {operation}
                store {stored} %r, @out[%i]
                %more = ne i64 %i, 0
                branch %more, compute(%i), print(0)
            print(%j: i64):
                %y = load {result} @out[%j]
                {print}
                %next = add i64 %j, 1
                %done = eq i64 %next, {rows}
                branch %done, end, print(%next)
            end:
                return 0
            }}",
            stored = vector(result)
        )
    }

    fn is_valid(&self) -> bool {
        let module =
            loupec_ir::parse(&self.with_last(self.columns.last().unwrap()[0]).program(1, None));
        module.is_ok_and(|module| loupec_ir::verify(&module).is_ok())
    }

    fn check(&self, lanes: u8, literal: Option<Constant>) {
        let ty = Type::of(self.result);
        let module = parse(&self.program(lanes, literal));
        for (engine, (output, ending)) in run(&module, Resources::default(), "") {
            let title =
                format!("{:?} on {lanes} x {} to {ty} in the {engine}", self.opcode, self.written);
            assert!(matches!(ending, Ok(0)), "{title}: {ending:?}");
            assert_eq!(output.lines().count(), self.columns[0].len(), "{title}");
            for (row, line) in output.lines().enumerate() {
                let operands: Vec<_> = self.columns.iter().map(|column| column[row]).collect();
                let expected = meaning::evaluate(self.opcode, ty, &operands).unwrap();
                let found = match self.result.is_float() {
                    true => Constant::float(ty, line.parse().unwrap()),
                    false => Constant::from_bits(ty, line.parse().unwrap()),
                };
                let is_same = found == expected || found.to_string() == expected.to_string();
                assert!(is_same, "{title}: {operands:?} gives {found}, not {expected}");
            }
        }
    }
}

fn check_all(shapes: &[Shape]) {
    let opcodes = Opcode::PLAIN.iter().filter(|opcode| shapes.contains(&opcode.shape()));
    for &opcode in opcodes.filter(|&&opcode| opcode != Opcode::Address) {
        let pairs = elements().flat_map(|written| elements().map(move |result| (written, result)));
        let pairs = pairs.filter(|&(written, result)| match opcode.shape() {
            Shape::Convert => true,
            Shape::Compare => result == Scalar::Bool,
            _ => result == written,
        });
        let cases: Vec<_> = pairs
            .map(|(written, result)| Case::new(opcode, written, result))
            .filter(Case::is_valid)
            .collect();
        assert!(!cases.is_empty(), "{opcode:?} was not tested");
        for case in cases {
            LANES.into_iter().for_each(|lanes| case.check(lanes, None));
            let last = case.columns.last().unwrap();
            for (position, lanes) in [(2, 1), (18, 1), (29, 1), (5, 4), (12, 16)] {
                case.with_last(last[position]).check(lanes, Some(last[position]));
            }
        }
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
