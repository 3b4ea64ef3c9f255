//! Calls of the library, with the formats of `printf` and `scanf` checked against their arguments.

use loupec_ir::format::{self, Conversion, Direction};
use loupec_ir::{Opcode, Scalar};

use super::scopes::Symbol;
use super::{Checked, Checker, all};
use crate::diagnostic::count;
use crate::library::Builtin;
use crate::literal;
use crate::span::Span;
use crate::syntax::ast::{self, ExpressionKind as Written, Word};
use crate::typed::{Expression, ExpressionKind as Kind, Place, ScanTarget, Subscript};
use crate::types::Primitive::{self, *};

/// A format that has been parsed.
struct Format {
    bytes: Vec<u8>,
    conversions: Vec<Conversion>,
    span: Span,
}

impl Format {
    fn spell(&self, conversion: &Conversion) -> String {
        String::from_utf8_lossy(&self.bytes[conversion.range.clone()]).into()
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn builtin_call(
        &mut self,
        builtin: Builtin,
        name: Word<'a>,
        arguments: &[ast::Expression<'a>],
    ) -> Checked<Expression> {
        let span = name.span;
        let node = |kind, ty| Expression::new(kind, ty, span);
        let instruction =
            |opcode, operands, ty| Expression::instruction(opcode, operands, ty, span);
        Ok(match (builtin, arguments) {
            (Builtin::Instruction(opcode, operand, arity, result), _)
                if arguments.len() == arity =>
            {
                instruction(
                    opcode,
                    all(arguments.iter().map(|argument| self.value_as(argument, operand)))?,
                    result,
                )
            }
            (Builtin::Overloaded(opcode, arity), _) if arguments.len() == arity => {
                self.overloaded(opcode, arguments, span)?
            }
            (Builtin::Magnitude, [value]) => self.magnitude(value, span)?,
            (Builtin::Minimum | Builtin::Maximum, [_, _, ..]) => {
                self.extreme(builtin == Builtin::Maximum, arguments, span)?
            }
            (Builtin::Swap, [first, second]) => self.swap([first, second], span)?,
            (Builtin::RoundToLong(ty), [value]) => {
                instruction(Opcode::Round, vec![self.value_as(value, ty)?], ty).converted(Long)
            }
            (Builtin::IsNan, [value]) => {
                node(Kind::IsNan(self.any_float(value)?), Bool).converted(Int)
            }
            (Builtin::IsInfinite, [value]) => node(Kind::IsInfinite(self.any_float(value)?), Int),
            (Builtin::Assert, [condition]) => self.claim(Opcode::CheckAssert, condition, span)?,
            (Builtin::Printf, [format, values @ ..]) => {
                instruction(Opcode::Print, self.printed(format, values)?, Int)
            }
            (Builtin::Scanf, [format, targets @ ..]) => node(self.scanned(format, targets)?, Int),
            (Builtin::Puts, [line]) => {
                let line = Expression::text(self.string(line, "the argument of `puts`")?, span);
                instruction(Opcode::Print, vec![Expression::text("%s\n", span), line], Int)
            }
            (Builtin::GetCharacter, []) => {
                instruction(Opcode::GetCharacter, Vec::new(), Int).converted(Char).converted(Int)
            }
            (Builtin::Get(ty), []) => node(Kind::Get, ty),
            (Builtin::Put(ty), [value]) => {
                let (format, printed) = if ty == Float { ("%a", Double) } else { ("%d", Int) };
                let value = self.value_as(value, ty)?.converted(printed);
                instruction(Opcode::Print, vec![Expression::text(format, span), value], Int)
                    .converted(Void)
            }
            (Builtin::GetArray(ty), [written]) => {
                let array = self.array_argument(written, ty)?;
                self.write_to(&array.place, written.span, "it cannot be read into")?;
                node(Kind::GetArray(array), Int)
            }
            (Builtin::PutArray(ty), [length, array]) => {
                let (length, array) = (self.value_as(length, Int), self.array_argument(array, ty));
                node(Kind::PutArray(Box::new(length?), array?), Void)
            }
            _ => {
                let expected = match builtin {
                    Builtin::Printf | Builtin::Scanf => {
                        return self.error(span, format!("`{}` needs a format", name.text)).fail();
                    }
                    Builtin::Instruction(_, _, arity, _) | Builtin::Overloaded(_, arity) => arity,
                    Builtin::GetCharacter | Builtin::Get(_) => 0,
                    Builtin::PutArray(_) | Builtin::Minimum | Builtin::Maximum | Builtin::Swap => 2,
                    _ => 1,
                };
                let message = format!(
                    "`{}` takes {}, not {}",
                    name.text,
                    count(expected, "argument"),
                    arguments.len()
                );
                return self.error(span, message).fail();
            }
        })
    }

    fn any_float(&mut self, written: &ast::Expression<'a>) -> Checked<Box<Expression>> {
        let value = self.value(written)?;
        Ok(Box::new(if value.ty.is_float() { value } else { value.converted(Double) }))
    }

    /// The bytes of `what`, which must be a string literal, up to its first NUL.
    fn string(&mut self, written: &ast::Expression<'a>, what: &str) -> Checked<Vec<u8>> {
        let Written::Strings(parts) = &written.without_parentheses().kind else {
            let is_joined = self.text[written.span.range()].starts_with('"');
            let hint = match written.without_parentheses().kind {
                Written::Name(name)
                    if let Some(Symbol::Faulty(reported)) = self.scopes.get(name) =>
                {
                    return Err(reported);
                }
                _ if is_joined => "is a `,` missing after the string?",
                Written::Conditional(..) => {
                    "strings are not values, so choose between two calls with `if`"
                }
                Written::Character(_) => "a string takes double quotes",
                _ if self.is_pointer_like(written) => {
                    "print an array of characters with a loop and `putchar`"
                }
                _ => "a value is printed through a format, as in `printf(\"%d\\n\", x)`",
            };
            return self
                .error(written.span, format!("{what} must be a string literal"))
                .hint(hint)
                .fail();
        };
        Ok(self.joined(parts)?.into_iter().take_while(|&byte| byte != 0).collect())
    }

    /// The bytes of string literals that stand side by side.
    pub(super) fn joined(&mut self, parts: &[Word<'a>]) -> Checked<Vec<u8>> {
        let decoded = parts.iter().map(|part| {
            literal::string(part.text).map_err(|message| self.error(part.span, message).done())
        });
        Ok(all(decoded)?.concat())
    }

    fn format(&mut self, written: &ast::Expression<'a>, direction: Direction) -> Checked<Format> {
        let (bytes, span) = (self.string(written, "the format")?, written.span);
        let pieces = format::parse(&bytes, direction)
            .map_err(|error| self.error(span, error.message).done())?;
        let conversions =
            format::conversions(&pieces).filter(|found| !found.is_discarded).cloned().collect();
        Ok(Format { bytes, conversions, span })
    }

    fn check_count(
        &mut self,
        format: &Format,
        needed: usize,
        given: &[ast::Expression<'a>],
    ) -> Checked<()> {
        if needed == given.len() {
            return Ok(());
        }
        let message =
            format!("the format needs {}, but has {}", count(needed, "argument"), given.len());
        self.error(given.get(needed).map_or(format.span, |extra| extra.span), message).fail()
    }

    /// The operands of a `printf`.
    fn printed(
        &mut self,
        format: &ast::Expression<'a>,
        values: &[ast::Expression<'a>],
    ) -> Checked<Vec<Expression>> {
        let format = self.format(format, Direction::Output)?;
        let types: Vec<_> = format
            .conversions
            .iter()
            .flat_map(|conversion| conversion.printed_types().map(move |ty| (conversion, ty)))
            .collect();
        self.check_count(&format, types.len(), values)?;
        let operands = types.into_iter().zip(values).map(|((conversion, expected), written)| {
            if expected == Scalar::Text {
                return Ok(Expression::text(
                    self.string(written, "the argument for `%s`")?,
                    written.span,
                ));
            }
            let value = self.value(written)?;
            let passed = if value.ty.is_float() { Double } else { value.ty.promoted() };
            if passed.scalar() != expected {
                return self.refuse_mismatch(
                    &format,
                    conversion,
                    value.ty,
                    conversion_for(passed, Direction::Output),
                    written.span,
                );
            }
            Ok(value.converted(passed))
        });
        all([Ok(Expression::text(format.bytes.clone(), format.span))].into_iter().chain(operands))
    }

    fn scanned(
        &mut self,
        format: &ast::Expression<'a>,
        targets: &[ast::Expression<'a>],
    ) -> Checked<Kind> {
        let format = self.format(format, Direction::Input)?;
        self.check_count(&format, format.conversions.len(), targets)?;
        let targets = all(format.conversions.iter().zip(targets).map(|(conversion, written)| {
            let place = self.scanned_place(written)?;
            match self.variable_of(&place).element {
                ty if ty.scalar() == conversion.scalar => {
                    Ok(ScanTarget { place, is_position: conversion.letter == b'n' })
                }
                ty => self.refuse_mismatch(
                    &format,
                    conversion,
                    ty,
                    conversion_for(ty, Direction::Input),
                    written.span,
                ),
            }
        }))?;
        Ok(Kind::Scan(format.bytes, targets))
    }

    fn scanned_place(&mut self, written: &ast::Expression<'a>) -> Checked<Place> {
        let Some(address) = self.address(written)? else {
            return self
                .error(written.span, "`scanf` needs the address of a variable")
                .hint("put `&` before it")
                .fail();
        };
        let mut place = address.place;
        self.write_to(&place, written.span, "it cannot be read into")?;
        let rank = self.variable_of(&place).extents.len();
        place.subscripts.resize_with(rank, || Subscript { index: None, span: written.span });
        Ok(place)
    }

    fn refuse_mismatch<T>(
        &mut self,
        format: &Format,
        conversion: &Conversion,
        ty: Primitive,
        fitting: Option<&str>,
        span: Span,
    ) -> Checked<T> {
        let hint = fitting.map_or("read an `int`, and assign it".into(), |fitting| {
            format!("`{fitting}` is the conversion for `{ty}`")
        });
        (self.error(
            span,
            format!("`{}` does not fit an argument of type `{ty}`", format.spell(conversion)),
        ))
        .related(format.span, "in this format")
        .hint(hint)
        .fail()
    }
}

fn conversion_for(ty: Primitive, direction: Direction) -> Option<&'static str> {
    Some(match ty {
        Void | Bool => return None,
        Char | UnsignedChar => "%c",
        Short => "%hd",
        UnsignedShort => "%hu",
        Int => "%d",
        UnsignedInt => "%u",
        Long => "%ld",
        UnsignedLong => "%lu",
        Double if direction == Direction::Input => "%lf",
        Float | Double => "%f",
    })
}
