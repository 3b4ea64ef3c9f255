//! `printf`. It gives the bytes that glibc gives, on every host, except that a NaN has no sign.

use std::io::{self, Read, Write};

use loupec_ir::Texts;
use loupec_ir::format::{Amount, Conversion, Piece};
use loupec_ir::meaning::sign_extend;
use smallvec::SmallVec;

use super::Operands;
use crate::failure::Stop;

/// Every `f64` is exact with this many digits, so any further ones are zeros.
const EXACT_DIGITS: usize = 1100;

type Bytes = SmallVec<[u8; 64]>;

/// Writes `operands` in the format `pieces`, and returns the number of bytes.
pub(super) fn print(
    mut output: impl Write,
    pieces: &[Piece],
    operands: &mut Operands,
    texts: &Texts,
) -> Result<usize, Stop> {
    let mut count = 0;
    for piece in pieces {
        count += match piece {
            Piece::Literal(bytes) => output.write_all(bytes).map(|()| bytes.len())?,
            Piece::Conversion(conversion) => convert(&mut output, conversion, operands, texts)?,
        };
    }
    Ok(count)
}

fn convert(
    output: &mut impl Write,
    conversion: &Conversion,
    operands: &mut Operands,
    texts: &Texts,
) -> Result<usize, Stop> {
    let mut amount = |amount| match amount {
        Amount::Fixed(amount) => i64::from(amount),
        Amount::Argument => i64::from(operands.word() as i32),
    };
    let width = conversion.width.map_or(0, &mut amount);
    let precision = conversion.precision.map(amount).and_then(|given| usize::try_from(given).ok());
    let mut field = Field::default();
    match conversion.letter {
        b'c' => field.body.push(operands.word() as u8),
        b's' => field.body = operands.string(texts, precision.unwrap_or(usize::MAX))?.into(),
        _ if conversion.scalar.is_float() => {
            field.float(conversion, precision, f64::from_bits(operands.word()))
        }
        _ => field.integer(conversion, precision, operands.word()),
    }
    if conversion.letter.is_ascii_uppercase() {
        for part in [&mut field.prefix, &mut field.body, &mut field.exponent] {
            part.make_ascii_uppercase();
        }
    }
    let is_left = width < 0 || conversion.flags.contains(&b'-');
    Ok(field.write(output, width.unsigned_abs() as usize, is_left)?)
}

/// The parts of a converted value, in order. Zeros are counted, since there may be billions.
#[derive(Default)]
struct Field {
    /// The sign, and `0x`.
    prefix: Bytes,
    leading_zeros: usize,
    body: Bytes,
    trailing_zeros: usize,
    exponent: Bytes,
    pads_with_zeros: bool,
}

impl Field {
    fn write(&self, output: &mut impl Write, width: usize, is_left: bool) -> io::Result<usize> {
        let length = self.prefix.len() + self.body.len() + self.exponent.len();
        let length = length + self.leading_zeros + self.trailing_zeros;
        let padding = width.saturating_sub(length);
        let (before, zeros, after) = match (is_left, self.pads_with_zeros) {
            (true, _) => (0, 0, padding),
            (false, true) => (0, padding, 0),
            (false, false) => (padding, 0, 0),
        };
        repeat(output, b' ', before)?;
        output.write_all(&self.prefix)?;
        repeat(output, b'0', zeros + self.leading_zeros)?;
        output.write_all(&self.body)?;
        repeat(output, b'0', self.trailing_zeros)?;
        output.write_all(&self.exponent)?;
        repeat(output, b' ', after)?;
        Ok(length + padding)
    }

    fn sign(&mut self, conversion: &Conversion, is_negative: bool) {
        let asked = [b'+', b' '].into_iter().find(|flag| conversion.flags.contains(flag));
        self.prefix.extend(if is_negative { Some(b'-') } else { asked });
    }

    fn integer(&mut self, conversion: &Conversion, precision: Option<usize>, bits: u64) {
        let mut magnitude = bits & conversion.scalar.mask();
        if matches!(conversion.letter, b'd' | b'i') {
            let value = sign_extend(conversion.scalar, magnitude);
            self.sign(conversion, value < 0);
            magnitude = value.unsigned_abs();
        }
        let is_alternate = conversion.flags.contains(&b'#');
        match conversion.letter {
            b'o' => self.digits::<8>(magnitude),
            b'x' | b'X' => self.digits::<16>(magnitude),
            _ => self.digits::<10>(magnitude),
        }
        self.leading_zeros = precision.unwrap_or(1).saturating_sub(self.body.len());
        match conversion.letter {
            b'o' if is_alternate => self.leading_zeros = self.leading_zeros.max(1),
            b'x' | b'X' if is_alternate && magnitude != 0 => self.prefix.extend(*b"0x"),
            _ => {}
        }
        self.pads_with_zeros = precision.is_none() && conversion.flags.contains(&b'0');
    }

    /// Zero has no digits.
    fn digits<const BASE: u64>(&mut self, mut magnitude: u64) {
        while magnitude != 0 {
            self.body.push(b"0123456789abcdef"[(magnitude % BASE) as usize]);
            magnitude /= BASE;
        }
        self.body.reverse();
    }

    fn float(&mut self, conversion: &Conversion, precision: Option<usize>, value: f64) {
        self.sign(conversion, value.is_sign_negative() && !value.is_nan());
        if !value.is_finite() {
            return self.body.extend(if value.is_nan() { *b"nan" } else { *b"inf" });
        }
        self.pads_with_zeros = conversion.flags.contains(&b'0');
        let (magnitude, is_alternate) = (value.abs(), conversion.flags.contains(&b'#'));
        match conversion.letter.to_ascii_lowercase() {
            b'f' => self.fixed(magnitude, precision.unwrap_or(6)),
            b'e' => _ = self.scientific(magnitude, precision.unwrap_or(6)),
            b'g' => self.general(magnitude, precision.unwrap_or(6).max(1), is_alternate),
            _ => self.hexadecimal(magnitude, precision),
        }
        if is_alternate && !self.body.contains(&b'.') {
            self.body.push(b'.');
        }
    }

    fn fixed(&mut self, magnitude: f64, decimals: usize) {
        let exact = decimals.min(EXACT_DIGITS);
        self.body = format!("{magnitude:.exact$}").as_bytes().into();
        self.trailing_zeros = decimals - exact;
    }

    /// Returns the exponent.
    fn scientific(&mut self, magnitude: f64, decimals: usize) -> i64 {
        let exact = decimals.min(EXACT_DIGITS);
        let text = format!("{magnitude:.exact$e}");
        let (digits, exponent) = text.split_once('e').expect("the format has an exponent");
        let exponent = exponent.parse().expect("an exponent is an integer");
        self.body = digits.as_bytes().into();
        self.trailing_zeros = decimals - exact;
        self.exponent = format!("e{exponent:+03}").as_bytes().into();
        exponent
    }

    fn general(&mut self, magnitude: f64, digits: usize, keeps_zeros: bool) {
        let exponent = self.scientific(magnitude, digits - 1);
        if (-4..digits as i64).contains(&exponent) {
            self.exponent.clear();
            self.fixed(magnitude, (digits as i64 - 1 - exponent) as usize);
        }
        if !keeps_zeros {
            self.drop_trailing_zeros();
        }
    }

    fn hexadecimal(&mut self, magnitude: f64, precision: Option<usize>) {
        const FRACTION_DIGITS: usize = 13;
        let (biased, fraction) = (magnitude.to_bits() >> 52, magnitude.to_bits() & ((1 << 52) - 1));
        let exponent = if magnitude == 0.0 { 0 } else { biased.max(1) as i64 - 1023 };
        let kept = precision.unwrap_or(FRACTION_DIGITS).min(FRACTION_DIGITS);
        let significand = u64::from(biased != 0) << 52 | fraction;
        let dropped = 4 * (FRACTION_DIGITS - kept) as u32;
        let rounded = super::scan::round_to_even(significand.into(), dropped);
        self.prefix.extend(*b"0x");
        self.body = format!("{rounded:00$x}", kept + 1).as_bytes().into();
        if kept > 0 {
            self.body.insert(1, b'.');
        }
        match precision {
            Some(precision) => self.trailing_zeros = precision - kept,
            None => self.drop_trailing_zeros(),
        }
        self.exponent = format!("p{exponent:+}").as_bytes().into();
    }

    fn drop_trailing_zeros(&mut self) {
        self.trailing_zeros = 0;
        if let Some(point) = self.body.iter().position(|&byte| byte == b'.') {
            let last = self.body.iter().rposition(|&byte| byte != b'0').unwrap_or(point);
            self.body.truncate(if last == point { point } else { last + 1 });
        }
    }
}

fn repeat(output: &mut impl Write, byte: u8, count: usize) -> io::Result<()> {
    match count {
        0..64 => output.write_all(&[byte; 64][..count]),
        _ => io::copy(&mut io::repeat(byte).take(count as u64), output).map(drop),
    }
}
