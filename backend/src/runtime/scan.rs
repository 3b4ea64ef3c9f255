//! `scanf`. Like glibc's, it looks one byte ahead, and an integer that is too large saturates to
//! 64 bits before it is cut to its type.

use std::io;

use loupec_ir::Scalar;
use loupec_ir::format::{Amount, Conversion, Piece};
use loupec_ir::meaning::float_bits;

use super::Operands;
use super::input::Input;
use crate::Failure;
use crate::failure::Stop;

/// Reads by the format `pieces`, and returns the number of values that were stored, not counting
/// those of `%n`. There is none if the input ended before the first.
pub(super) fn scan(
    input: &mut impl Input,
    pieces: &[Piece],
    operands: &mut Operands,
) -> Result<Option<i32>, Stop> {
    let mut reader =
        Reader { input, width: u32::MAX, position: 0, string: Vec::new(), error: None };
    let (mut stored, mut outcome) = (0, Ok(()));
    for piece in pieces {
        outcome = match piece {
            Piece::Literal(bytes) => bytes.iter().try_for_each(|&byte| reader.literal(byte)),
            Piece::Conversion(conversion) => match reader.convert(conversion) {
                Ok(bits) if !conversion.is_discarded => {
                    store(operands, conversion.scalar, bits, &reader.string)?;
                    stored += i32::from(conversion.letter != b'n');
                    Ok(())
                }
                other => other.map(drop),
            },
        };
        if outcome.is_err() {
            break;
        }
    }
    match (reader.error, outcome) {
        (Some(error), _) => Err(error.into()),
        (None, Err(Halt::EndOfInput)) if stored == 0 => Ok(None),
        (None, _) => Ok(Some(stored)),
    }
}

fn store(operands: &mut Operands, scalar: Scalar, bits: u64, string: &[u8]) -> Result<(), Failure> {
    if scalar == Scalar::Text {
        let buffer = operands.buffer();
        return operands.fill(buffer, string);
    }
    let pointer = operands.word();
    operands.cells.store(pointer, 0, scalar, bits & scalar.mask())
}

enum Halt {
    EndOfInput,
    Mismatch,
}

struct Reader<'a, I> {
    input: &'a mut I,
    /// How many more bytes the field may take.
    width: u32,
    /// How many bytes this call has taken.
    position: u64,
    /// What the last `%s` or `%[` read.
    string: Vec<u8>,
    /// Why the prompt could not be flushed.
    error: Option<io::Error>,
}

impl<I: Input> Reader<'_, I> {
    fn peek(&mut self) -> Option<u8> {
        self.input.peek().unwrap_or_else(|error| {
            self.error = Some(error);
            None
        })
    }

    fn take(&mut self, accept: impl Fn(u8) -> bool) -> Option<u8> {
        let byte = (self.width > 0).then(|| self.peek())?.filter(|&byte| accept(byte))?;
        self.input.advance();
        self.width -= 1;
        self.position += 1;
        Some(byte)
    }

    /// Takes `letter` in either case.
    fn eat(&mut self, letter: u8) -> bool {
        self.take(|byte| byte.to_ascii_lowercase() == letter).is_some()
    }

    fn digit(&mut self, base: u32) -> Option<u32> {
        char::from(self.take(|byte| char::from(byte).is_digit(base))?).to_digit(base)
    }

    /// Takes a sign if there is one, and says whether it is a minus.
    fn sign(&mut self) -> bool {
        self.take(|byte| byte == b'+' || byte == b'-') == Some(b'-')
    }

    fn skip_spaces(&mut self) {
        while self.take(is_space).is_some() {}
    }

    fn literal(&mut self, expected: u8) -> Result<(), Halt> {
        self.width = u32::MAX;
        // `%%` is a conversion to C, and so skips spaces too.
        if is_space(expected) || expected == b'%' {
            self.skip_spaces();
        }
        if !is_space(expected) {
            self.peek().ok_or(Halt::EndOfInput)?;
            self.take(|byte| byte == expected).ok_or(Halt::Mismatch)?;
        }
        Ok(())
    }

    fn convert(&mut self, conversion: &Conversion) -> Result<u64, Halt> {
        let letter = conversion.letter;
        if letter == b'n' {
            return Ok(self.position.min(conversion.scalar.mask() >> 1));
        }
        self.width = u32::MAX;
        if !b"c[".contains(&letter) {
            self.skip_spaces();
        }
        self.peek().ok_or(Halt::EndOfInput)?;
        self.width = match conversion.width {
            Some(Amount::Fixed(width @ 1..)) => width,
            _ if letter == b'c' => 1,
            _ => u32::MAX,
        };
        let bits = match (letter, conversion.scalar) {
            (b'c', _) => self.run(conversion, |_| true),
            (b's', _) => self.run(conversion, |byte| !is_space(byte)),
            (b'[', _) => self.run(conversion, |byte| conversion.takes(byte)),
            (_, scalar) if scalar.is_float() => {
                let sign = u64::from(self.sign()) << (scalar.bits() - 1);
                self.float(scalar).map(|bits| bits | sign)
            }
            _ => self.integer(letter),
        };
        bits.ok_or(Halt::Mismatch)
    }

    /// Takes bytes for as long as they are accepted, and returns the last.
    fn run(&mut self, conversion: &Conversion, accept: impl Fn(u8) -> bool) -> Option<u64> {
        self.string.clear();
        let mut last = None;
        while let Some(byte) = self.take(&accept) {
            self.string.extend((!conversion.is_discarded).then_some(byte));
            last = Some(byte.into());
        }
        last
    }

    fn integer(&mut self, letter: u8) -> Option<u64> {
        let is_negative = self.sign();
        let has_zero = self.eat(b'0');
        let has_x = has_zero && b"ixX".contains(&letter) && self.eat(b'x');
        let base = match letter {
            _ if has_x => 16,
            b'x' | b'X' => 16,
            b'o' => 8,
            b'i' if has_zero => 8,
            _ => 10,
        };
        let mut magnitude = has_zero.then_some(0);
        while let Some(digit) = self.digit(base) {
            let so_far: i128 = magnitude.unwrap_or(0);
            magnitude = Some((so_far * i128::from(base) + i128::from(digit)).min(1 << 64));
        }
        let value = if is_negative { -magnitude? } else { magnitude? };
        Some(match letter {
            b'd' | b'i' => value.clamp(i64::MIN.into(), i64::MAX.into()) as u64,
            _ if value.abs() == 1 << 64 => u64::MAX,
            _ => value as u64,
        })
    }

    /// The bits of a float without a sign.
    fn float(&mut self, scalar: Scalar) -> Option<u64> {
        if self.eat(b'n') {
            return self.word("an").then(|| float_bits(scalar, f64::NAN));
        }
        if self.eat(b'i') {
            let is_whole = self.word("nf") && (!self.eat(b'i') || self.word("nity"));
            return is_whole.then(|| float_bits(scalar, f64::INFINITY));
        }
        let has_zero = self.eat(b'0');
        let base = if has_zero && self.eat(b'x') { 16 } else { 10 };
        let mut digits: Vec<_> = (has_zero && base == 10).then_some(0).into_iter().collect();
        digits.extend(std::iter::from_fn(|| self.digit(base)));
        let whole_digits = digits.len();
        if self.eat(b'.') {
            digits.extend(std::iter::from_fn(|| self.digit(base)));
        }
        digits.first()?;
        let decimals = (digits.len() - whole_digits) as i64;
        let exponent =
            if self.eat(if base == 16 { b'p' } else { b'e' }) { self.exponent() } else { 0 };
        if base == 16 {
            return Some(hexadecimal_float(scalar, &digits, exponent - 4 * decimals));
        }
        let digits: String =
            digits.iter().filter_map(|&digit| char::from_digit(digit, 10)).collect();
        let text = format!("{digits}e{}", exponent - decimals);
        match scalar {
            Scalar::F32 => text.parse().ok().map(|value: f32| value.to_bits().into()),
            _ => text.parse().ok().map(f64::to_bits),
        }
    }

    fn word(&mut self, word: &str) -> bool {
        word.bytes().all(|letter| self.eat(letter))
    }

    fn exponent(&mut self) -> i64 {
        let sign = if self.sign() { -1 } else { 1 };
        let digits = std::iter::from_fn(|| self.digit(10));
        sign * digits.fold(0, |so_far, digit| (so_far * 10 + i64::from(digit)).min(1 << 40))
    }
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'\x0b'
}

/// The float nearest to the integer with these hexadecimal `digits`, times two to the `exponent`.
fn hexadecimal_float(scalar: Scalar, digits: &[u32], mut exponent: i64) -> u64 {
    let mut significand = 0u128;
    for &digit in digits {
        if significand >> 100 == 0 {
            significand = significand << 4 | u128::from(digit);
        } else {
            // So far down, all that matters to the rounding is whether any bit is set.
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let Some(top_bit) = significand.checked_ilog2() else { return 0 };
    let (fraction_bits, least_exponent) =
        if scalar == Scalar::F32 { (23, -149) } else { (52, -1074) };
    let last_place = (exponent + i64::from(top_bit) - fraction_bits).max(least_exponent);
    let rounded = match last_place - exponent {
        dropped @ ..=0 => significand << -dropped,
        dropped => round_to_even(significand, dropped.min(127) as u32),
    };
    // The leading bit adds one to the exponent's field, which is right for subnormals and carries.
    let bits = (((last_place - least_exponent) as u128) << fraction_bits) + rounded;
    bits.min(float_bits(scalar, f64::INFINITY).into()) as u64
}

/// `value` without its lowest `dropped` bits: rounded to the nearest, and a tie to even.
pub(super) fn round_to_even(value: u128, dropped: u32) -> u128 {
    match dropped {
        0 => value,
        _ => (value + (1 << (dropped - 1)) - 1 + (value >> dropped & 1)) >> dropped,
    }
}
