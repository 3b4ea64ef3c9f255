//! C expressions with their types, so that a cast is written where it matters and nowhere else.
//!
//! In the IR an operation says whether it is signed, and its operands have one width. In C the
//! operands' types say both. The text for an integer of the IR need only agree with it modulo 2 to
//! its width, which sums, products and assignments preserve. So a `long` counter may stand for an
//! `int`, until a division, a comparison or a widening [reads](Typed::read_as) its exact value.

use std::ops::RangeInclusive;

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Constant, Scalar, Shape};

use crate::analysis::c_syntax::{ATOM, PREFIX, Spelled, operator, type_name};

/// A scalar type of C. Of two integer types, the usual arithmetic conversions choose the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CType {
    pub(super) scalar: Scalar,
    pub(super) is_unsigned: bool,
}

type Values = RangeInclusive<i128>;

impl CType {
    pub(super) const INT: Self = Self::signed(Scalar::I32);
    pub(super) const LONG: Self = Self::signed(Scalar::I64);

    pub(super) const fn signed(scalar: Scalar) -> Self {
        Self { scalar, is_unsigned: false }
    }

    pub(super) fn name(self) -> String {
        match (self.is_unsigned, self.scalar) {
            (true, Scalar::I32) => "unsigned".into(),
            (true, scalar) if scalar.is_integer() => format!("unsigned {}", type_name(scalar)),
            (_, scalar) => type_name(scalar).into(),
        }
    }

    /// The type in which C computes with this one.
    pub(super) fn promoted(self) -> Self {
        if self.scalar.bits() < 32 { Self::INT } else { self }
    }

    fn values(self) -> Values {
        let greatest = i128::from(self.scalar.mask());
        let is_natural = self.is_unsigned || self.scalar == Scalar::Bool;
        if is_natural { 0..=greatest } else { -greatest / 2 - 1..=greatest / 2 }
    }

    pub(super) fn holds(self, values: &Values) -> bool {
        self.values().contains(values.start()) && self.values().contains(values.end())
    }
}

/// A C expression and its type.
#[derive(Clone)]
pub(super) struct Typed {
    pub(super) spelled: Spelled,
    pub(super) ty: CType,
    /// For an integer, bounds on the value that C gives it.
    pub(super) values: Values,
}

impl Typed {
    pub(super) fn new(spelled: Spelled, ty: CType) -> Self {
        Self { spelled, ty, values: ty.values() }
    }

    /// The same, known to lie within `values` unless it wraps.
    pub(super) fn within(self, values: Values) -> Self {
        if self.ty.holds(&values) { Self { values, ..self } } else { self }
    }

    pub(super) fn literal(constant: Constant) -> Self {
        match constant.ty().scalar {
            scalar if scalar.is_integer() => Self::integer(constant.signed().into(), CType::INT),
            scalar => Self::new(Spelled::literal(constant), CType::signed(scalar)),
        }
    }

    /// The literal for `value`, with a type no less than `least`.
    fn integer(value: i128, least: CType) -> Self {
        // C has no negative literals, so the most negative `int` would be a `long`.
        if let Some((ty, name)) = [(CType::INT, "INT_MIN"), (CType::LONG, "LONG_MIN")]
            .into_iter()
            .find(|(ty, _)| *ty >= least && *ty.values().start() == value)
        {
            return Self { spelled: Spelled::atom(name), ty, values: value..=value };
        }
        let is_long = !least.promoted().holds(&(value..=value)) || least.scalar == Scalar::I64;
        let ty = CType { scalar: if is_long { Scalar::I64 } else { Scalar::I32 }, ..least };
        let unsigned = if ty.is_unsigned { "u" } else { "" };
        let long =
            if is_long && (ty.is_unsigned || value.unsigned_abs() >> 31 == 0) { "L" } else { "" };
        let precedence = if value < 0 { PREFIX } else { ATOM };
        let spelled = Spelled { text: format!("{value}{unsigned}{long}"), precedence };
        Self { spelled, ty, values: value..=value }
    }

    fn as_literal(&self) -> Option<i128> {
        let digits = self.spelled.text.trim_end_matches(['u', 'L']);
        digits.parse().ok().filter(|_| self.ty.scalar.is_integer())
    }

    pub(super) fn cast(self, ty: CType) -> Self {
        if let Some(value) = self.as_literal().filter(|_| ty.scalar.is_integer()) {
            let (low, count) = (*ty.values().start(), 1 << ty.scalar.bits());
            return Self::integer((value - low).rem_euclid(count) + low, ty.promoted());
        }
        let text = format!("({}){}", ty.name(), self.spelled.within(PREFIX));
        let cast = Self::new(Spelled { text, precedence: PREFIX }, ty);
        if self.ty.scalar.is_float() { cast } else { cast.within(self.values) }
    }

    /// A text whose very value is that of this integer as a `ty`.
    pub(super) fn read_as(self, ty: CType) -> Self {
        if ty.holds(&self.values) { self } else { self.cast(ty) }
    }

    /// `opcode` applied to operands that are each a `from` in the IR, but for a condition.
    pub(super) fn operation(opcode: Opcode, from: Scalar, to: Scalar, operands: Vec<Self>) -> Self {
        if opcode.shape() == Shape::Convert {
            return operands[0].clone().converted(opcode, from, to);
        }
        let operands = Self::prepared(opcode, from, operands);
        let deciding = match opcode {
            Select => &operands[1..],
            _ if is_shift(opcode) => &operands[..1],
            _ => &operands[..],
        };
        let ty = if to.is_integer() { common_type(deciding) } else { CType::signed(to) };
        let texts: Vec<_> = operands.iter().map(|operand| operand.spelled.clone()).collect();
        let spelled = match function_name(opcode, to) {
            Some(name) => Spelled::call(&name, &texts),
            None => Spelled::operation(opcode, to, &texts),
        };
        match values_of(opcode, to, deciding).filter(|_| to.is_integer()) {
            Some(values) => Self::new(spelled, ty).within(values),
            None => Self::new(spelled, ty),
        }
    }

    fn converted(self, opcode: Opcode, from: Scalar, to: Scalar) -> Self {
        let is_unsigned = matches!(opcode, ZeroExtend | UnsignedToFloat | FloatToUnsigned);
        let [from, to] = [from, to].map(|scalar| CType { scalar, is_unsigned });
        match opcode {
            Truncate => self,
            SignExtend | ZeroExtend => self.read_as(from),
            SignedToFloat | UnsignedToFloat => self.read_as(from).cast(CType::signed(to.scalar)),
            _ => self.cast(to),
        }
    }

    /// The operands, with the casts that make C's operator do what `opcode` does to a `scalar`.
    pub(super) fn prepared(opcode: Opcode, scalar: Scalar, mut operands: Vec<Self>) -> Vec<Self> {
        if !scalar.is_integer() {
            return operands;
        }
        let condition = (opcode == Select).then(|| operands.remove(0));
        let count = is_shift(opcode).then(|| operands.remove(1));
        let has_unsigned = operands.iter().any(|x| x.ty == CType { scalar, is_unsigned: true });
        let reading = match opcode {
            Equal | NotEqual => Some(has_unsigned),
            _ => is_unsigned(opcode),
        };
        let ty = CType { scalar, is_unsigned: reading.unwrap_or(has_unsigned) };
        // An operand of the very type converts the other to it.
        for position in 0..operands.len() {
            let is_negative = operands[position].as_literal().is_some_and(|value| value < 0);
            let is_mask = is_negative && ty.is_unsigned && opcode != Add;
            if is_mask || reading.is_some() && (common_type(&operands) != ty || opcode == Absolute)
            {
                operands[position] = operands[position].clone().read_as(ty);
            }
        }
        let common = common_type(&operands);
        let is_narrow = common.scalar.bits() < scalar.bits() && opcode.shape() != Shape::Compare;
        let loses_sign =
            reading.is_some() && common != ty && !operands.iter().all(|x| common.holds(&x.values));
        if is_narrow || loses_sign {
            let literal = operands.iter().position(|x| x.as_literal().is_some());
            let unsigned = operands.iter().position(|x| x.ty == common).filter(|_| loses_sign);
            let position = unsigned.or(literal).unwrap_or(0);
            operands[position] = operands[position].clone().cast(ty);
        }
        let count = count.map(|count| count.read_as_either(scalar));
        condition.into_iter().chain(operands).chain(count).collect()
    }

    /// For a number that is not negative, which reads the same as signed and as unsigned.
    pub(super) fn read_as_either(self, scalar: Scalar) -> Self {
        let is_wider = self.ty.scalar.bits() > scalar.bits();
        if is_wider { self.read_as(CType::signed(scalar)) } else { self }
    }
}

fn common_type(operands: &[Typed]) -> CType {
    operands.iter().map(|operand| operand.ty.promoted()).fold(CType::INT, CType::max)
}

fn is_shift(opcode: Opcode) -> bool {
    matches!(opcode, ShiftLeft | SignedShiftRight | UnsignedShiftRight)
}

/// Whether the operation reads its operands as unsigned, if that makes any difference.
fn is_unsigned(opcode: Opcode) -> Option<bool> {
    match opcode {
        Negate | Not | Add | Subtract | Multiply | And | Or | Xor | ShiftLeft | Select => None,
        UnsignedDivide | UnsignedRemainder | UnsignedShiftRight | UnsignedMultiplyHigh
        | UnsignedMinimum | UnsignedMaximum | LeadingZeros => Some(true),
        _ => Some((UnsignedLess..=UnsignedGreaterOrEqual).contains(&opcode)),
    }
}

/// The library's name for an operation, where that depends on its type.
fn function_name(opcode: Opcode, result: Scalar) -> Option<String> {
    let (name, precedence) = operator(opcode, result);
    match result {
        Scalar::F32 if precedence == ATOM => Some(format!("{name}f")),
        Scalar::I64 if opcode == Absolute => Some("labs".into()),
        _ => None,
    }
}

/// Bounds on the result, unless it wraps.
fn values_of(opcode: Opcode, scalar: Scalar, operands: &[Typed]) -> Option<Values> {
    let ends = |operand: &Typed| [*operand.values.start(), *operand.values.end()];
    let ([a, b], [c, d]) = (ends(&operands[0]), ends(operands.last()?));
    Some(match opcode {
        Add => a + c..=b + d,
        Subtract => a - d..=b - c,
        Negate => -b..=-a,
        Multiply => {
            let corners =
                [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?];
            *corners.iter().min()?..=*corners.iter().max()?
        }
        And if c >= 0 => 0..=d,
        SignedRemainder | UnsignedRemainder if c > 0 && (a >= 0 || opcode == SignedRemainder) => {
            a.clamp(1 - d, 0)..=d - 1
        }
        SignedShiftRight | UnsignedShiftRight => a.min(0)..=b.max(0),
        SignedDivide | UnsignedDivide if c >= 0 => a.min(0)..=b.max(0),
        Select | SignedMinimum | SignedMaximum | UnsignedMinimum | UnsignedMaximum => {
            a.min(c)..=b.max(d)
        }
        And | Or | Xor | SignedRemainder => {
            let signed = CType::signed(scalar);
            operands.iter().all(|operand| signed.holds(&operand.values)).then(|| signed.values())?
        }
        _ => return None,
    })
}
