//! Calls of the library.

use std::rc::Rc;

use loupec_ir::Opcode;

use super::conversions::Licence;
use super::{Checked, Checker, all};
use crate::diagnostic::count;
use crate::library::Builtin;
use crate::span::Span;
use crate::syntax::ast::{self, Word};
use crate::typed::{Expression, ExpressionKind as Kind, Operand, Pointer, PointerKind};
use crate::types::Primitive::{self, *};
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    pub(super) fn builtin_call(
        &mut self,
        builtin: Builtin,
        name: Word<'a>,
        arguments: &[ast::Expression<'a>],
    ) -> Checked<Operand> {
        match builtin {
            Builtin::Source(text, real) => {
                let arguments = all(arguments.iter().map(|it| Ok((self.operand(it)?, it.span))))?;
                self.expand(name, text, real, arguments)
            }
            Builtin::Allocate(ignored, factors) => {
                self.require_arity(name, ignored + factors, arguments.len())?;
                let mut values = all(arguments.iter().map(|it| self.value_as(it, UnsignedLong)))?;
                let kind = PointerKind::Allocate {
                    factors: values.split_off(ignored),
                    number: self.flows.new_block(),
                };
                let block = Operand::Pointer(Pointer::new(kind, Type::from(Void), name.span));
                Ok(values.into_iter().fold(block, |block, ignored| block.after(ignored, name.span)))
            }
            _ => self.scalar_builtin(builtin, name, arguments).map(Operand::Scalar),
        }
    }

    pub(super) fn require_arity(
        &mut self,
        name: Word<'a>,
        expected: usize,
        found: usize,
    ) -> Checked<()> {
        if expected == found {
            return Ok(());
        }
        self.error(
            name.span,
            format!("`{}` takes {}, not {found}", name.text, count(expected, "argument")),
        )
        .fail()
    }

    fn scalar_builtin(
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
            (Builtin::RoundToLong(rounding, ty), [value]) => {
                instruction(rounding, vec![self.value_as(value, ty)?], ty).converted(Long)
            }
            (Builtin::IsNan, [value]) => {
                node(Kind::IsNan(self.any_float(value)?), Bool).converted(Int)
            }
            (Builtin::IsInfinite, [value]) => node(Kind::IsInfinite(self.any_float(value)?), Int),
            (Builtin::Assert, [condition]) => self.claim(Opcode::CheckAssert, condition, span)?,
            (Builtin::Abort, []) => {
                let message = Expression::text("the program has called `abort`", span);
                instruction(
                    Opcode::CheckUse,
                    vec![Expression::integer(0, Bool, span), message],
                    Void,
                )
            }
            (Builtin::Print(medium), _) => self.print(medium, name, arguments)?,
            (Builtin::Scan(medium), _) => self.scan(medium, name, arguments)?,
            (Builtin::Puts, [line]) => self.puts(line, span)?,
            (Builtin::Free, [written]) => {
                let pointer =
                    self.operand(written).and_then(|it| self.pointer(it, written.span))?;
                let number = self.note_free(&pointer);
                node(Kind::Free(pointer, number), Void)
            }
            (Builtin::Room, [written]) => {
                node(Kind::Room(self.operand(written).and_then(|it| self.pointer(it, span))?), Long)
            }
            (Builtin::Require, _) if let Some(three) = arguments.as_array() => {
                self.requirement(three, span)?
            }
            (Builtin::EachMember, _) if let Some(four) = arguments.as_array() => {
                self.each_member(four, span)?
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
                node(Kind::GetArray(self.array_of(ty, written, true)?), Int)
            }
            (Builtin::PutArray(ty), [length, array]) => {
                let (length, array) = (self.value_as(length, Int), self.array_of(ty, array, false));
                node(Kind::PutArray(Box::new(length?), array?), Void)
            }
            _ => {
                let expected = match builtin {
                    Builtin::Instruction(_, _, arity, _) | Builtin::Overloaded(_, arity) => arity,
                    Builtin::Abort | Builtin::GetCharacter | Builtin::Get(_) => 0,
                    Builtin::PutArray(_) | Builtin::Minimum | Builtin::Maximum | Builtin::Swap => 2,
                    _ => 1,
                };
                return Err(self
                    .require_arity(name, expected, arguments.len())
                    .expect_err("no arm took them"));
            }
        })
    }

    fn any_float(&mut self, written: &ast::Expression<'a>) -> Checked<Box<Expression>> {
        let value = self.value(written)?;
        Ok(Box::new(if value.ty.is_float() { value } else { value.converted(Double) }))
    }

    /// An array of `element`, of any rank, that the library reads or writes.
    pub(super) fn array_of(
        &mut self,
        element: Primitive,
        written: &ast::Expression<'a>,
        is_written: bool,
    ) -> Checked<Box<Pointer>> {
        let pointer = self.operand(written).and_then(|it| self.pointer(it, written.span))?;
        if is_written {
            self.write_through(&pointer, written.span)?;
        }
        let target = Rc::new(Type { is_const: true, ..element.into() });
        self.pointer_as(Operand::Pointer(pointer), &target, Licence::Nothing, written.span)
    }

    pub(super) fn write_through(&mut self, pointer: &Pointer, span: Span) -> Checked<()> {
        if pointer.target.is_const {
            let name = self.program.name_of_pointer(pointer);
            return self
                .error(span, format!("`{name}` is `const`, so it cannot be read into"))
                .fail();
        }
        self.note_write(self.sources(pointer), span);
        Ok(())
    }
}
