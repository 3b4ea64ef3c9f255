//! The formats of `printf` and `scanf`. The front end checks arguments against them, and the
//! runtime carries them out.

use std::ops::Range;

use crate::Scalar;

/// Which of the two functions a format is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// `printf`.
    Output,
    /// `scanf`.
    Input,
}

/// A part of a format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Bytes that stand for themselves.
    Literal(Vec<u8>),
    /// A `%` and what follows it.
    Conversion(Conversion),
}

/// A width or a precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// Written in the format.
    Fixed(u32),
    /// `*`: taken from an `int` argument.
    Argument,
}

/// One conversion, such as `%-8.3lf`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conversion {
    /// Where it stands in the format.
    pub range: Range<usize>,
    /// Those of `-+ #0` that were given. A scanset has none, and keeps [its members](Self::takes) here.
    pub flags: Vec<u8>,
    /// Whether `scanf` reads the item and stores it nowhere (`%*d`).
    pub is_discarded: bool,
    /// The field's width.
    pub width: Option<Amount>,
    /// The precision.
    pub precision: Option<Amount>,
    /// The type that is printed or read: `i8` for `%hhd` and `%c`, `text` for `%s` and `%[`.
    pub scalar: Scalar,
    /// The letter at its end, or `[` for a scanset.
    pub letter: u8,
}

impl Conversion {
    /// Whether this is a scanset, such as `%*[a-z]`, that has `byte` as a member.
    pub fn takes(&self, byte: u8) -> bool {
        self.letter == b'[' && self.flags.binary_search(&byte).is_ok()
    }

    /// The type of each operand that `printf` takes for this conversion.
    pub fn printed_types(&self) -> impl Iterator<Item = Scalar> + use<> {
        let amounts = [self.width, self.precision].into_iter().flatten();
        let promoted = match self.scalar {
            Scalar::I8 | Scalar::I16 => Scalar::I32,
            other => other,
        };
        amounts.filter(|&amount| amount == Amount::Argument).map(|_| Scalar::I32).chain([promoted])
    }
}

/// What is wrong with a format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    /// The faulty conversion's place in the format.
    pub range: Range<usize>,
    /// What is wrong with it.
    pub message: String,
}

/// The conversions among `pieces`.
pub fn conversions(pieces: &[Piece]) -> impl Iterator<Item = &Conversion> {
    pieces.iter().filter_map(|piece| match piece {
        Piece::Conversion(conversion) => Some(conversion),
        Piece::Literal(_) => None,
    })
}

/// Splits a format into its pieces.
pub fn parse(format: &[u8], direction: Direction) -> Result<Vec<Piece>, FormatError> {
    let mut reader = Reader { format, position: 0, direction };
    let mut pieces = Vec::new();
    while let Some(&byte) = format.get(reader.position) {
        let start = reader.position;
        reader.position += 1;
        if byte == b'%' && !reader.eat(b"%") {
            let conversion = reader.conversion(start);
            let range = start..reader.position;
            pieces.push(Piece::Conversion(
                conversion.map_err(|message| FormatError { range, message })?,
            ));
        } else if let Some(Piece::Literal(bytes)) = pieces.last_mut() {
            bytes.push(byte);
        } else {
            pieces.push(Piece::Literal(vec![byte]));
        }
    }
    Ok(pieces)
}

struct Reader<'a> {
    format: &'a [u8],
    position: usize,
    direction: Direction,
}

impl<'a> Reader<'a> {
    fn conversion(&mut self, start: usize) -> Result<Conversion, String> {
        let is_output = self.direction == Direction::Output;
        let is_discarded = !is_output && self.eat(b"*");
        let mut flags = self.take_while(|byte| is_output && b"-+ #0".contains(&byte)).to_vec();
        let width = self.amount()?;
        let precision = match is_output && self.eat(b".") {
            true => Some(self.amount()?.unwrap_or(Amount::Fixed(0))),
            false => None,
        };
        let length = self.take_while(|byte| b"hljztL".contains(&byte));
        let Some(&letter) = self.format.get(self.position) else {
            return Err("the format ends inside a conversion; `%%` is a percent sign".into());
        };
        self.position += 1;
        let scalar = self.scalar(length, letter).ok_or_else(|| {
            let written = String::from_utf8_lossy(&self.format[start..self.position]);
            let function = if is_output { "printf" } else { "scanf" };
            let advice = match letter {
                b'p' => {
                    "; an address would differ from run to run, so print a difference like `p - a`"
                }
                _ if letter.is_ascii_alphabetic() => "",
                _ => "; `%%` is a percent sign",
            };
            let written = written.escape_debug();
            format!("`{written}` is not a conversion that `{function}` supports{advice}")
        })?;
        let is_single = matches!(width, None | Some(Amount::Fixed(1)));
        if !is_output && !is_discarded && letter == b'c' && !is_single {
            return Err("`%c` reads one character, so it takes no width".into());
        }
        if letter == b'[' {
            flags = self.scanset()?;
        }
        let range = start..self.position;
        Ok(Conversion { range, flags, is_discarded, width, precision, scalar, letter })
    }

    /// Reads what follows the `[` of a scanset, and returns the bytes that the set has.
    fn scanset(&mut self) -> Result<Vec<u8>, String> {
        let (is_negated, start) = (self.eat(b"^"), self.position);
        // A `]` that comes first is a member.
        self.eat(b"]");
        self.take_while(|byte| byte != b']');
        let listed = &self.format[start..self.position];
        if !self.eat(b"]") {
            return Err("the format ends inside a `%[`; it needs a `]`".into());
        }
        let mut is_listed = [false; 256];
        for (position, &byte) in listed.iter().enumerate() {
            let members = match (&listed[..position], byte, &listed[position + 1..]) {
                (&[.., first], b'-', &[last, ..]) if first <= last => first..=last,
                _ => byte..=byte,
            };
            members.for_each(|member| is_listed[usize::from(member)] = true);
        }
        Ok((0..=u8::MAX).filter(|&byte| is_listed[usize::from(byte)] != is_negated).collect())
    }

    fn scalar(&self, length: &[u8], letter: u8) -> Option<Scalar> {
        let is_output = self.direction == Direction::Output;
        let is_integer = b"diuoxX".contains(&letter);
        let is_position = letter == b'n' && !is_output;
        let is_float = b"fFeEgGaA".contains(&letter);
        Some(match length {
            b"hh" if is_integer => Scalar::I8,
            b"h" if is_integer => Scalar::I16,
            b"" if is_integer || is_position => Scalar::I32,
            b"l" | b"ll" | b"j" | b"z" | b"t" if is_integer || is_position => Scalar::I64,
            b"" if is_float && !is_output => Scalar::F32,
            b"" | b"l" if is_float => Scalar::F64,
            b"" if letter == b'c' => Scalar::I8,
            b"" if letter == b's' => Scalar::Text,
            b"" if letter == b'[' && !is_output => Scalar::Text,
            _ => return None,
        })
    }

    fn amount(&mut self) -> Result<Option<Amount>, String> {
        if self.direction == Direction::Output && self.eat(b"*") {
            return Ok(Some(Amount::Argument));
        }
        let digits = String::from_utf8_lossy(self.take_while(|byte| byte.is_ascii_digit()));
        match digits.parse::<i32>() {
            _ if digits.is_empty() => Ok(None),
            Ok(amount) => Ok(Some(Amount::Fixed(amount.unsigned_abs()))),
            Err(_) => Err(format!("the width or precision {digits} does not fit an `int`")),
        }
    }

    fn eat(&mut self, expected: &[u8]) -> bool {
        let found = self.format[self.position..].starts_with(expected);
        self.position += if found { expected.len() } else { 0 };
        found
    }

    fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.format[self.position..];
        let length = rest.iter().take_while(|&&byte| accept(byte)).count();
        self.position += length;
        &rest[..length]
    }
}
