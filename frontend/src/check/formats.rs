//! `printf`, `scanf` and their kin, whose formats are checked against their arguments.

use loupec_ir::format::{self, Conversion, Direction};
use loupec_ir::{Opcode, Scalar};

use super::conversions::flattened;
use super::{Checked, Checker, all};
use crate::diagnostic::count;
use crate::library::Medium;
use crate::span::Span;
use crate::syntax::ast::{self, ExpressionKind as Written, Word};
use crate::typed::{
    Expression, ExpressionKind as Kind, Formatted, Operand, PointerKind, Subscript,
};
use crate::types::Primitive::{self, *};
use crate::types::Type;

/// A format that has been parsed.
struct Format {
    bytes: Vec<u8>,
    conversions: Vec<Conversion>,
    span: Span,
}

const STANDARD_OUTPUT: u64 = 1;

impl<'a> Checker<'a, '_> {
    pub(super) fn print(
        &mut self,
        medium: Medium,
        name: Word<'a>,
        arguments: &[ast::Expression<'a>],
    ) -> Checked<Expression> {
        let (before, format, values) = self.around_format(medium, name, arguments)?;
        self.print_by(medium, before, format, values, name.span)
    }

    fn print_by(
        &mut self,
        medium: Medium,
        before: &[ast::Expression<'a>],
        format: &ast::Expression<'a>,
        values: &[ast::Expression<'a>],
        span: Span,
    ) -> Checked<Expression> {
        // A choice between two formats is a choice between two calls.
        if let Written::Conditional(_, parts) = &format.without_parentheses().kind
            && parts[1..].iter().all(|part| matches!(part.kind, Written::Strings(_)))
            && values.iter().chain(before).all(prints_nothing)
        {
            let test = self.condition(&parts[0])?;
            let first = self.print_by(medium, before, &parts[1], values, span)?;
            return Ok(Expression::choice(
                test,
                first,
                self.print_by(medium, before, &parts[2], values, span)?,
                span,
            ));
        }
        let (opcode, mut operands) = match (medium, before) {
            (Medium::Stream, [stream]) => match self.stream(stream)? {
                known if known.as_constant().is_some_and(|it| it.bits() == STANDARD_OUTPUT) => {
                    (Opcode::Print, Vec::new())
                }
                stream => (Opcode::PrintTo, vec![Formatted::Value(stream)]),
            },
            (_, [buffer, size @ ..]) => {
                let buffer = Formatted::String {
                    pointer: self.array_of(Char, buffer, true)?,
                    is_item: false,
                };
                let unlimited = || Ok(Expression::integer(-1, UnsignedLong, span));
                let size = size
                    .first()
                    .map_or_else(unlimited, |size| self.value_as(size, UnsignedLong))?;
                (Opcode::PrintInto, vec![buffer, Formatted::Value(size)])
            }
            _ => (Opcode::Print, Vec::new()),
        };
        let format = self.format(format, Direction::Output)?;
        let types =
            format.conversions.iter().flat_map(|it| it.printed_types().map(move |ty| (it, ty)));
        let types = Vec::from_iter(types);
        self.check_count(&format, types.len(), values)?;
        operands.push(Formatted::Value(Expression::text(format.bytes.clone(), format.span)));
        let printed = types.into_iter().zip(values);
        operands.extend(all(printed
            .map(|((conversion, ty), written)| self.printed(&format, conversion, ty, written)))?);
        Ok(Expression::new(Kind::Formatted(opcode, operands), Int, span))
    }

    pub(super) fn puts(&mut self, line: &ast::Expression<'a>, span: Span) -> Checked<Expression> {
        let operands =
            vec![Formatted::Value(Expression::text("%s\n", span)), self.string_to_read(line)?];
        Ok(Expression::new(Kind::Formatted(Opcode::Print, operands), Int, span))
    }

    fn printed(
        &mut self,
        format: &Format,
        conversion: &Conversion,
        expected: Scalar,
        written: &ast::Expression<'a>,
    ) -> Checked<Formatted> {
        if expected == Scalar::Text
            && matches!(
                written.without_parentheses().kind,
                Written::Strings(_) | Written::Name("__func__")
            )
        {
            return self.string_to_read(written);
        }
        let found = match self.operand(written)? {
            Operand::Pointer(pointer)
                if pointer.target.element.is_character() && expected == Scalar::Text =>
            {
                return Ok(Formatted::String { pointer: flattened(pointer), is_item: false });
            }
            operand @ Operand::Pointer(_)
                if expected == Scalar::Text
                    || operand.ty().target().is_some_and(|it| it.element.is_character()) =>
            {
                operand.ty()
            }
            operand => {
                let value = self.scalar(operand, written.span)?;
                let passed = if value.ty.is_float() { Double } else { value.ty.promoted() };
                if passed.scalar() == expected {
                    return Ok(Formatted::Value(value.converted(passed)));
                }
                let fitting = conversion_for(passed, Direction::Output);
                return self.refuse_mismatch(
                    format,
                    conversion,
                    &value.ty.into(),
                    fitting,
                    written.span,
                );
            }
        };
        let fitting = found.target().filter(|it| it.element.is_character()).map(|_| "%s");
        self.refuse_mismatch(format, conversion, &found, fitting, written.span)
    }

    fn string_to_read(&mut self, written: &ast::Expression<'a>) -> Checked<Formatted> {
        Ok(match self.literal_bytes(written).transpose()? {
            Some(bytes) => Formatted::Value(Expression::text(terminated(bytes), written.span)),
            None => {
                Formatted::String { pointer: self.array_of(Char, written, false)?, is_item: false }
            }
        })
    }

    pub(super) fn scan(
        &mut self,
        medium: Medium,
        name: Word<'a>,
        arguments: &[ast::Expression<'a>],
    ) -> Checked<Expression> {
        let (before, format, targets) = self.around_format(medium, name, arguments)?;
        let (mut opcode, mut operands, mut stream) = (Opcode::Scan, Vec::new(), None);
        match (medium, before) {
            (Medium::Stream, [written]) => stream = Some(self.stream(written)?),
            (_, [string]) => {
                opcode = Opcode::ScanFrom;
                operands.push(Formatted::String {
                    pointer: self.array_of(Char, string, false)?,
                    is_item: false,
                });
            }
            _ => {}
        }
        let format = self.format(format, Direction::Input)?;
        self.check_count(&format, format.conversions.len(), targets)?;
        operands.push(Formatted::Value(Expression::text(format.bytes.clone(), format.span)));
        let scanned = format.conversions.iter().zip(targets);
        operands.extend(all(
            scanned.map(|(conversion, written)| self.scanned(&format, conversion, written))
        )?);
        let scan = Expression::new(Kind::Formatted(opcode, operands), Int, name.span);
        Ok(match stream {
            // Only standard input, which is 0, can be read.
            Some(stream) => Expression::choice(
                stream.converted(Bool),
                Expression::integer(-1, Int, name.span),
                scan,
                name.span,
            ),
            None => scan,
        })
    }

    fn scanned(
        &mut self,
        format: &Format,
        conversion: &Conversion,
        written: &ast::Expression<'a>,
    ) -> Checked<Formatted> {
        let span = written.span;
        let Operand::Pointer(pointer) = self.operand(written)? else {
            return self
                .error(span, "`scanf` needs the address of a variable")
                .hint("put `&` before it")
                .fail();
        };
        self.write_through(&pointer, span)?;
        let found = pointer.target.shaped(&[]);
        match found.primitive() {
            _ if conversion.scalar == Scalar::Text && found.element.is_character() => {
                Ok(Formatted::String { pointer: flattened(pointer), is_item: true })
            }
            Some(ty) if ty.scalar() == conversion.scalar => {
                let first = || Subscript { index: None, span };
                let mut place = match pointer.kind {
                    PointerKind::Decay(array) => array,
                    _ => self.subscripted(Operand::Pointer(pointer), first(), span)?,
                };
                while place.ty.is_array() {
                    place = place.subscripted(first());
                }
                Ok(Formatted::Target { place, is_position: conversion.letter == b'n' })
            }
            ty => {
                let fitting = ty.and_then(|ty| conversion_for(ty, Direction::Input));
                self.refuse_mismatch(format, conversion, &found, fitting, span)
            }
        }
    }

    /// The arguments before the format, the format, and those after it.
    fn around_format<'w>(
        &mut self,
        medium: Medium,
        name: Word<'a>,
        arguments: &'w [ast::Expression<'a>],
    ) -> Checked<Split<'w, 'a>> {
        let (position, needs) = match medium {
            Medium::Terminal => (0, "a format"),
            Medium::Stream => (1, "a stream and a format"),
            Medium::String => (1, "a string and a format"),
            Medium::SizedString => (2, "a string, its size and a format"),
        };
        match arguments.split_at_checked(position) {
            Some((before, [format, after @ ..])) => Ok((before, format, after)),
            _ => self.error(name.span, format!("`{}` needs {needs}", name.text)).fail(),
        }
    }

    fn stream(&mut self, written: &ast::Expression<'a>) -> Checked<Expression> {
        match self.operand(written)? {
            Operand::Scalar(stream) if stream.ty == Int => Ok(stream),
            _ => self.error(written.span, "this must be `stdin`, `stdout` or `stderr`").fail(),
        }
    }

    fn format(&mut self, written: &ast::Expression<'a>, direction: Direction) -> Checked<Format> {
        let span = written.span;
        let Some(bytes) = self.literal_bytes(written).transpose()?.map(terminated) else {
            let starts_as_literal = self.text[span.range()].starts_with('"');
            let hint = match (!starts_as_literal).then(|| self.operand(written)).transpose()? {
                None => "is a `,` missing after the string?",
                _ if matches!(written.kind, Written::Character(_)) => {
                    "a string takes double quotes"
                }
                Some(Operand::Pointer(_)) => {
                    "a string is printed through a format, as in `printf(\"%s\", s)`"
                }
                _ => "a value is printed through a format, as in `printf(\"%d\\n\", x)`",
            };
            return self.error(span, "the format must be a string literal").hint(hint).fail();
        };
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

    fn refuse_mismatch<T>(
        &mut self,
        format: &Format,
        conversion: &Conversion,
        ty: &Type,
        fitting: Option<&str>,
        span: Span,
    ) -> Checked<T> {
        let hint = match fitting {
            Some(fitting) => Some(format!("`{fitting}` is the conversion for `{ty}`")),
            None => (ty.primitive() == Some(Bool)).then(|| "read an `int`, and assign it".into()),
        };
        let spelt = String::from_utf8_lossy(&format.bytes[conversion.range.clone()]);
        (self.error(span, format!("`{spelt}` does not fit an argument of type `{ty}`")))
            .related(format.span, "in this format")
            .maybe_hint(hint)
            .fail()
    }
}

type Split<'w, 'a> =
    (&'w [ast::Expression<'a>], &'w ast::Expression<'a>, &'w [ast::Expression<'a>]);

/// Whether an expression can be checked twice without doubling the work at each of many levels.
fn prints_nothing(written: &ast::Expression<'_>) -> bool {
    let is_printing = |callee: &ast::Expression<'_>| matches!(callee.without_parentheses().kind, Written::Name(name) if name.ends_with("printf") || name == "putf");
    !matches!(&written.kind, Written::Call(callee, _) if is_printing(callee))
        && written.kind.operands().all(prints_nothing)
}

/// The bytes up to the first NUL.
fn terminated(bytes: Vec<u8>) -> Vec<u8> {
    bytes.into_iter().take_while(|&byte| byte != 0).collect()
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
