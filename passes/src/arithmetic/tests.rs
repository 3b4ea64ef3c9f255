//! The division sequences and the arithmetic on pairs, against the operations that they replace.

use fastrand::Rng;
use loupec_ir::Opcode::{self, *};
use loupec_ir::meaning::evaluate;
use loupec_ir::{Builder, Constant, Function, Type, Value};

use super::division::{divide, is_multiple, multiply};
use super::emulate_double::pair::Pairs;
use super::invariant_division::Reciprocal;
use super::magic::Magic;

const DIVISIONS: [Opcode; 4] = [SignedDivide, SignedRemainder, UnsignedDivide, UnsignedRemainder];

/// Straight code with some parameters and one result.
struct Sequence {
    function: Function,
    result: Value,
}

impl Sequence {
    fn new<const N: usize>(
        ty: Type,
        build: impl FnOnce(&mut Builder, [Value; N]) -> Value,
    ) -> Self {
        let mut function = Function::new("f", ty);
        let entry = function.entry();
        let parameters = [(); N].map(|()| function.add_parameter(entry, ty, None));
        let result = build(&mut Builder::new(&mut function, entry), parameters);
        Self { function, result }
    }

    fn run(&self, arguments: &[Constant]) -> Constant {
        let function = &self.function;
        let mut values = cranelift_entity::SecondaryMap::<Value, Option<Constant>>::new();
        function
            .parameters()
            .iter()
            .zip(arguments)
            .for_each(|(&parameter, &argument)| values[parameter] = Some(argument));
        for value in function.instructions() {
            let (opcode, operands) = function.operation(value).unwrap();
            let operands: Vec<_> = operands
                .iter()
                .map(|&operand| values[operand].or(function.as_constant(operand)).unwrap())
                .collect();
            values[value] = evaluate(opcode, function.type_of(value), &operands);
        }
        values[self.result].or(function.as_constant(self.result)).unwrap()
    }
}

/// Checks each sequence for one constant against the real operation.
fn check_constant(divisor: Constant, dividends: &[u64]) {
    let ty = divisor.ty();
    let dividends = || dividends.iter().map(|&bits| Constant::from_bits(ty, bits));
    for opcode in DIVISIONS {
        let sequence = Sequence::new(ty, |builder, [x]| divide(builder, opcode, x, divisor).0);
        let test = Sequence::new(ty, |builder, [x]| {
            is_multiple(builder, opcode == SignedRemainder, x, divisor)
        });
        for x in dividends() {
            let expected = evaluate(opcode, ty, &[x, divisor]).unwrap();
            assert_eq!(sequence.run(&[x]), expected, "{opcode:?} {ty} {x}, {divisor}");
            if matches!(opcode, SignedRemainder | UnsignedRemainder) {
                assert_eq!(
                    test.run(&[x]).bits() == 1,
                    expected.bits() == 0,
                    "{opcode:?} {ty} {x}, {divisor}"
                );
            }
        }
    }
}

/// The numbers next to each power of two, with both signs, and some others.
fn awkward_numbers(ty: Type) -> Vec<u64> {
    let mut random = Rng::with_seed(1);
    let near_powers =
        (0..ty.scalar.bits()).flat_map(|bit| [(1u64 << bit) - 1, 1 << bit, (1 << bit) + 1]);
    let others = (0..60).map(|_| random.u64(..) >> random.u32(0..64));
    let numbers = near_powers.chain(others).chain([7, 10, 100, 641, 1_000_000_007]);
    numbers
        .flat_map(|bits| [bits, bits.wrapping_neg()])
        .map(|bits| bits & ty.scalar.mask())
        .filter(|&bits| bits != 0)
        .collect()
}

/// The dividends around zero, the extremes, and the multiples of `divisor` nearest to each.
fn boundaries(divisor: Constant) -> Vec<u64> {
    let (mask, magnitude) = (divisor.ty().scalar.mask(), divisor.signed().unsigned_abs());
    let last_signed = mask / 2 / magnitude * magnitude;
    let centres = [
        0,
        mask / 2 + 1,
        magnitude,
        magnitude.wrapping_neg(),
        mask / divisor.bits() * divisor.bits(),
        last_signed,
        last_signed.wrapping_neg(),
    ];
    centres
        .into_iter()
        .flat_map(|centre| [centre.wrapping_sub(1), centre, centre.wrapping_add(1)])
        .collect()
}

#[test]
fn every_division_at_8_bits() {
    // A scalar multiplies in a wider type, and a vector takes the upper half, as 64 bits do.
    for ty in [Type::I8, Type::I8.with_lanes(2)] {
        (1..256).for_each(|bits| {
            check_constant(Constant::from_bits(ty, bits), &Vec::from_iter(0..256))
        });
    }
}

/// `x * m >> s` never falls as `x` rises, so it is right for every dividend if it is right at both
/// ends of each run of dividends with one quotient.
#[test]
fn every_magic_number_at_16_bits() {
    for divisor in (3..1 << 16).filter(|divisor: &i64| divisor.count_ones() > 1) {
        let (unsigned, signed) =
            (Magic::new(divisor as u64, 16, 16), Magic::new(divisor as u64, 15, 16));
        let apply = |magic: Magic, x: i64| (x * magic.multiplier as i64) >> magic.shift;
        for first in (0..1 << 16).step_by(divisor as usize) {
            for x in [first, first + divisor - 1] {
                let (wide, positive, negative) =
                    (x.min(0xffff), x.min(0x7fff), -x.clamp(1, 0x8000));
                assert_eq!(apply(unsigned, wide), wide / divisor);
                assert_eq!(apply(signed, positive), positive / divisor);
                assert_eq!(apply(signed, negative) + 1, negative / divisor);
            }
        }
    }
}

#[test]
fn the_boundaries_at_16_32_and_64_bits() {
    for ty in [Type::I16, Type::I16.with_lanes(2), Type::I32, Type::I32.with_lanes(2), Type::I64] {
        for divisor in awkward_numbers(ty).into_iter().map(|bits| Constant::from_bits(ty, bits)) {
            check_constant(divisor, &boundaries(divisor));
        }
    }
}

#[test]
fn every_multiplication_at_8_bits() {
    for factor in -128..128 {
        let sequence = Sequence::new(Type::I8, |builder, [x]| match multiply(builder, x, factor) {
            Some((product, _)) => product,
            None => builder.binary_with(Multiply, x, factor),
        });
        for x in 0..256 {
            assert_eq!(
                sequence.run(&[Constant::integer(Type::I8, x)]),
                Constant::integer(Type::I8, x * factor)
            );
        }
    }
}

#[test]
fn run_time_divisors_at_the_boundaries() {
    let ways =
        DIVISIONS.map(|opcode| (opcode, false)).into_iter().chain([(UnsignedRemainder, true)]);
    for (ty, (opcode, is_alone)) in ways.flat_map(|way| [Type::I32, Type::I64].map(|ty| (ty, way)))
    {
        let sequence = Sequence::new(ty, |builder, [x, divisor]| {
            let original = builder.binary(opcode, x, divisor);
            let reciprocal = match is_alone {
                true => Reciprocal::rounded_down(builder, divisor),
                false => Reciprocal::new(
                    builder,
                    divisor,
                    matches!(opcode, SignedDivide | SignedRemainder),
                ),
            };
            reciprocal.divide(builder, original)
        });
        for divisor in awkward_numbers(ty).into_iter().map(|bits| Constant::from_bits(ty, bits)) {
            for x in boundaries(divisor).into_iter().map(|bits| Constant::from_bits(ty, bits)) {
                assert_eq!(
                    Some(sequence.run(&[x, divisor])),
                    evaluate(opcode, ty, &[x, divisor]),
                    "{opcode:?} {ty} {x}, {divisor}"
                );
            }
        }
    }
}

/// An operation on two doubles that goes by way of pairs.
fn on_pairs(opcode: Opcode) -> impl Fn(f64, f64) -> (f64, f64) {
    let sequence = Sequence::new(Type::F64, |builder, operands| {
        let mut pairs = Pairs(builder);
        let [x, y] = operands.map(|operand| pairs.of_double(operand));
        let result = match opcode {
            FloatAdd => pairs.add(x, y),
            FloatMultiply => pairs.multiply(x, y),
            FloatDivide => pairs.divide(x, y),
            _ => pairs.square_root(x),
        };
        pairs.join(result)
    });
    move |x, y| {
        let operands = [x, y].map(|number| Constant::float(Type::F64, number));
        let exact =
            evaluate(opcode, Type::F64, &operands[..if opcode == SquareRoot { 1 } else { 2 }]);
        (sequence.run(&operands).as_float(), exact.unwrap().as_float())
    }
}

#[test]
fn pairs_keep_44_bits_and_the_special_values() {
    let mut random = Rng::with_seed(2);
    for opcode in [FloatAdd, FloatMultiply, FloatDivide, SquareRoot] {
        let compute = on_pairs(opcode);
        for _ in 0..4000 {
            // Each has 48 bits, so a pair holds it exactly. Every other couple nearly cancels.
            let (first, second, cancels) =
                (random.i32(-100..100), random.i32(-100..100), random.bool());
            let mut number =
                |exponent: i32| random.i64(1 << 47..1 << 48) as f64 * 2f64.powi(exponent - 47);
            let (x, y) = (number(first), if cancels { -number(first) } else { number(second) });
            let (found, exact) = compute(x, y);
            if (2f64.powi(-100)..=2f64.powi(100)).contains(&exact.abs()) {
                assert!((found / exact - 1.0).abs() <= 2f64.powi(-44), "{opcode:?} {x:e}, {y:e}");
            }
        }
        let special = [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        for (x, y) in special.into_iter().flat_map(|x| special.map(|y| (x, y))) {
            let (found, exact) = compute(x, y);
            assert_eq!(format!("{found:?}"), format!("{exact:?}"), "{opcode:?} {x}, {y}");
        }
    }
}

#[test]
fn pairs_convert_to_and_from_integers() {
    for (ty, is_signed) in
        [Type::I32, Type::I64].into_iter().flat_map(|ty| [(ty, false), (ty, true)])
    {
        let (to_float, to_integer) = if is_signed {
            (SignedToFloat, FloatToSigned)
        } else {
            (UnsignedToFloat, FloatToUnsigned)
        };
        let widen = Sequence::new(ty, |builder, [x]| {
            let pair = Pairs(builder).of_integer(x, is_signed);
            Pairs(builder).join(pair)
        });
        let narrow = Sequence::new(Type::F64, |builder, [x]| {
            let pair = Pairs(builder).of_double(x);
            Pairs(builder).truncate(pair, ty, is_signed)
        });
        for x in awkward_numbers(ty).into_iter().map(|bits| Constant::from_bits(ty, bits)) {
            let exact = evaluate(to_float, Type::F64, &[x]).unwrap().as_float();
            assert!((widen.run(&[x]).as_float() / exact - 1.0).abs() <= 2f64.powi(-44), "{x}");
        }
        let near_powers = (-2..70).flat_map(|bit| {
            [-1.0, 0.0, 1.0].map(|side| 2f64.powi(bit) + side * 2f64.powi(bit - 40))
        });
        for x in near_powers
            .chain([0.0, f64::INFINITY, f64::NAN])
            .flat_map(|number| [number, -number])
            .map(|number| Constant::float(Type::F64, number))
        {
            assert_eq!(Some(narrow.run(&[x])), evaluate(to_integer, ty, &[x]), "{x} to {ty}");
        }
    }
}
