//! The values of number, character and string literals. An error is its message.

use loupec_ir::Constant;

use crate::Dialect;
use crate::types::Primitive::{self, *};

pub(crate) fn number(text: &str, dialect: Dialect) -> Result<(Primitive, Constant), String> {
    typed_number(text, dialect, narrowest_type)
}

/// A number in an `#if`, where every integer has 64 bits (C17 6.10.1).
pub(crate) fn widest_number(text: &str) -> Result<(Primitive, Constant), String> {
    typed_number(text, Dialect::C, |integer| {
        let is_signed = !integer.is_unsigned && i64::try_from(integer.value).is_ok();
        Some(if is_signed { Long } else { UnsignedLong })
    })
}

fn typed_number(
    text: &str,
    dialect: Dialect,
    type_of: fn(Integer) -> Option<Primitive>,
) -> Result<(Primitive, Constant), String> {
    let lowercase = text.to_ascii_lowercase();
    let exponent_letter = if lowercase.starts_with("0x") { 'p' } else { 'e' };
    let value = match lowercase.contains(['.', exponent_letter]) {
        true => float(&lowercase, dialect),
        false => integer(&lowercase).and_then(|integer| {
            let ty = type_of(integer).ok_or("is too large for `long`; add the suffix `u`")?;
            Ok((ty, Constant::from_bits(ty.ir(), integer.value)))
        }),
    };
    value.map_err(|problem| format!("`{text}` {problem}"))
}

/// An integer literal, with what its spelling says about its type.
#[derive(Clone, Copy)]
struct Integer {
    value: u64,
    is_decimal: bool,
    is_unsigned: bool,
    is_long: bool,
}

/// The first type that the spelling allows and that holds the value (C17 6.4.4.1).
fn narrowest_type(integer: Integer) -> Option<Primitive> {
    [Int, UnsignedInt, Long, UnsignedLong].into_iter().find(|&ty| {
        let has_right_sign = match ty.is_unsigned() {
            true => integer.is_unsigned || !integer.is_decimal,
            false => !integer.is_unsigned,
        };
        let greatest = ty.scalar().mask() >> u32::from(!ty.is_unsigned());
        has_right_sign && (ty >= Long || !integer.is_long) && integer.value <= greatest
    })
}

const MALFORMED: &str = "is not a valid number";

fn integer(text: &str) -> Result<Integer, &'static str> {
    let unsuffixed = text.trim_end_matches(['u', 'l']);
    let suffix = &text[unsuffixed.len()..];
    let (radix, digits) = match unsuffixed.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ if text.starts_with('0') => (8, unsuffixed),
        _ => (10, unsuffixed),
    };
    let has_digits_of = |radix| digits.chars().all(|digit| digit.is_digit(radix));
    if radix == 8 && !has_digits_of(8) && has_digits_of(10) {
        return Err("starts with 0, so it is octal and cannot have the digits 8 and 9");
    }
    let is_suffix = matches!(suffix, "" | "u" | "l" | "ll" | "ul" | "lu" | "ull" | "llu");
    if radix == 10 && digits.ends_with(['i', 'j', 'k', 'm', 'n']) {
        return Err("is not a valid number; a product is written with `*`");
    } else if digits.is_empty() || !has_digits_of(radix) || !is_suffix {
        return Err(MALFORMED);
    }
    Ok(Integer {
        value: u64::from_str_radix(digits, radix).map_err(|_| "does not fit in 64 bits")?,
        is_decimal: radix == 10,
        is_unsigned: suffix.contains('u'),
        is_long: suffix.contains('l'),
    })
}

fn float(text: &str, dialect: Dialect) -> Result<(Primitive, Constant), &'static str> {
    let (ty, digits) = match text.strip_suffix('f') {
        Some(digits) => (Float, digits),
        None if text.ends_with('l') => {
            return Err(
                "is a `long double`, which is not supported; drop the `L` to get a `double`",
            );
        }
        None => (if dialect == Dialect::SysY { Float } else { Double }, text),
    };
    // A `float` is rounded from the digits: by way of `double` it would be rounded twice.
    let value = match digits.strip_prefix("0x") {
        Some(digits) => hexadecimal_float(digits, ty),
        None if ty == Float => digits.parse::<f32>().ok().map(f64::from),
        None => digits.parse().ok(),
    };
    Ok((ty, Constant::float(ty.ir(), value.ok_or(MALFORMED)?)))
}

/// The value of digits like `1.8p-3`, rounded to the nearest `ty`, ties to even.
fn hexadecimal_float(text: &str, ty: Primitive) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    // The value is `significand * 2^exponent`. Digits that do not fit only break ties.
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if significand < 1 << 100 {
            significand = significand << 4 | digit;
        } else {
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let (precision, least_exponent) = if ty == Float { (24, -149) } else { (53, -1074) };
    let width = i64::from(128 - significand.leading_zeros());
    let excess = (width - precision).max(least_exponent - exponent).max(0);
    if excess > width || significand == 0 {
        return Some(0.0);
    }
    let (kept, dropped) = (significand >> excess, significand & ((1 << excess) - 1));
    let rounds_up = 2 * dropped + (kept & 1) > 1 << excess;
    // Doubling and halving are exact here, since the result is representable or infinite.
    let exponent = (exponent + excess).min(1024);
    let step = if exponent < 0 { 0.5 } else { 2.0 };
    Some((0..exponent.abs()).fold((kept + u128::from(rounds_up)) as f64, |value, _| value * step))
}

/// The `int` that a literal like `'a'` stands for.
pub(crate) fn character(text: &str) -> Result<Constant, String> {
    match string(text)?[..] {
        [byte] => Ok(Constant::integer(Int.ir(), (byte as i8).into())),
        [] => Err("`''` has no character in it".into()),
        _ => Err(format!("{text} does not fit in one `char`; a string takes double quotes")),
    }
}

/// The bytes between a literal's quotes.
pub(crate) fn string(text: &str) -> Result<Vec<u8>, String> {
    let (mut rest, mut bytes) = (&text[1..text.len() - 1], Vec::new());
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        rest = &escaped[escape(escaped, &mut bytes)?..];
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

/// Appends what the escape at the start of `text` stands for, and returns its length.
fn escape(text: &str, bytes: &mut Vec<u8>) -> Result<usize, String> {
    const SIMPLE: (&str, &[u8]) = ("abefnrtv\\'\"?", b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?");
    let letter = text.chars().next().unwrap_or_default();
    let (start, radix, most_digits) = match letter {
        '0'..='7' => (0, 8, 3),
        'x' => (1, 16, usize::MAX),
        'u' => (1, 16, 4),
        'U' => (1, 16, 8),
        _ => {
            let unknown =
                || format!("`\\{letter}` is not an escape; a backslash is written `\\\\`");
            bytes.push(SIMPLE.1[SIMPLE.0.find(letter).ok_or_else(unknown)?]);
            return Ok(1);
        }
    };
    let digits = text[start..].chars().take(most_digits).take_while(|digit| digit.is_digit(radix));
    let end = start + digits.count();
    let code = u32::from_str_radix(&text[start..end], radix).ok();
    let invalid = || format!("the escape `\\{}` does not stand for a character", &text[..end]);
    if matches!(letter, 'u' | 'U') {
        let character = code.filter(|_| end - start == most_digits).and_then(char::from_u32);
        bytes.extend(character.ok_or_else(invalid)?.to_string().bytes());
    } else {
        bytes.push(code.and_then(|code| code.try_into().ok()).ok_or_else(invalid)?);
    }
    Ok(end)
}
