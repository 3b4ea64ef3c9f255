//! Expressions that name memory: variables, elements, members and literals.

use std::rc::Rc;

use loupec_ir::Constant;

use super::points_to::Source;
use super::scopes::Symbol;
use super::{Checked, Checker, all};
use crate::diagnostic::{count, suggestion};
use crate::literal;
use crate::span::Span;
use crate::syntax::ast::{self, ExpressionKind as Written, Initializer, TypeName, Word};
use crate::typed::{
    Expression, ExpressionKind as Kind, Operand, Origin, Place, Pointer, PointerKind, Root, Step,
    Storage, Subscript, VariableIndex,
};
use crate::types::Primitive::{Char, Long, UnsignedLong, Void};
use crate::types::{Extent, Struct, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn name(&mut self, name: &'a str, span: Span) -> Checked<Operand> {
        match self.resolve(name, span)? {
            Symbol::Variable(variable) => {
                let place = self.variable_place(variable, span);
                if self.program.variables[variable].storage != Storage::Reference {
                    return Ok(Operand::Place(place));
                }
                let pointer = self.read(place);
                self.subscripted(pointer, Subscript { index: None, span }, span).map(Operand::Place)
            }
            Symbol::Constant(ty, value) => {
                Ok(Operand::Scalar(Expression::constant(value, ty, span)))
            }
            Symbol::Null => {
                Ok(Operand::Pointer(Pointer::new(PointerKind::Null, Type::from(Void), span)))
            }
            Symbol::Type(_) => self.error(span, format!("`{name}` is a type, not a value")).fail(),
            _ => (self.error(span, format!("`{name}` is a function, and can only be called")))
                .hint(format!("write `{name}(...)`; there are no pointers to functions"))
                .fail(),
        }
    }

    pub(super) fn variable_place(&self, variable: VariableIndex, span: Span) -> Box<Place> {
        Place::new(Root::Variable(variable), self.program.variables[variable].ty.clone(), span)
    }

    /// Notes that the place needs its memory.
    pub(super) fn access(&mut self, place: &Place) {
        if let Root::Variable(variable) = place.root {
            self.program.variables[variable].is_accessed = true;
        }
    }

    /// The value in a place. That of an array is a pointer to its start.
    pub(super) fn read(&mut self, place: Box<Place>) -> Operand {
        let span = place.span;
        if let Some(ty) = place.ty.primitive().filter(|_| place.steps.is_empty())
            && let Some(value) = self.known_element(&place)
        {
            return Operand::Scalar(Expression::constant(value, ty, span));
        }
        self.access(&place);
        if place.ty.is_array() {
            let row = place.ty.row();
            Operand::Pointer(Pointer::new(PointerKind::Decay(place), row, span))
        } else if let Some(target) = place.ty.target().cloned() {
            Operand::Pointer(Pointer::new(PointerKind::Read(place), target, span))
        } else if let Some(ty) = place.ty.primitive() {
            Operand::Scalar(Expression::new(Kind::Read(place), ty, span))
        } else {
            Operand::Place(place)
        }
    }

    pub(super) fn subscript(
        &mut self,
        [array, index]: &[ast::Expression<'a>; 2],
        bracket: Span,
    ) -> Checked<Box<Place>> {
        let (operand, index) = (self.unread(array), self.integer(index, "a subscript"));
        let (operand, index) = (operand?, index?);
        let ty = if index.ty == UnsignedLong { UnsignedLong } else { Long };
        self.subscripted(
            operand,
            Subscript { index: Some(index.converted(ty)), span: bracket },
            array.span,
        )
    }

    /// What the `[` or `*` of `subscript` makes of an operand at `span`.
    pub(super) fn subscripted(
        &mut self,
        operand: Operand,
        subscript: Subscript,
        span: Span,
    ) -> Checked<Box<Place>> {
        let operator = subscript.span;
        let operand = match operand {
            Operand::Place(array) if array.ty.is_array() => return Ok(array.subscripted(subscript)),
            Operand::Place(place) if place.ty.target().is_some() => self.read(place),
            Operand::Place(place) => return self.refuse_subscript(&place, operator),
            other => other,
        };
        match operand {
            Operand::Pointer(pointer) if pointer.target.is_void() => self
                .error(operator, "this points to `void`")
                .hint("assign it to a pointer first")
                .fail(),
            Operand::Pointer(pointer) => {
                self.require_size(&pointer.target, operator)?;
                Ok(match pointer.kind {
                    PointerKind::Address(place) if subscript.index.is_none() => place,
                    _ => pointer.subscripted(subscript),
                })
            }
            _ if self.text[..operator.start as usize].ends_with('*') => {
                self.error(operator, "there is no `**` operator").hint("use `pow(x, y)`").fail()
            }
            _ => self.error(span, "this is not an array or a pointer").fail(),
        }
    }

    fn refuse_subscript<T>(&mut self, place: &Place, operator: Span) -> Checked<T> {
        let name = self.program.name_of_place(&place.root, &place.steps);
        let rank =
            place.steps.iter().rev().take_while(|it| matches!(it, Step::Subscript(_))).count();
        let message = match rank {
            0 => format!("`{name}` is a single `{}`, not an array or a pointer", place.ty),
            _ => format!("too many subscripts: `{name}` has {}", count(rank, "dimension")),
        };
        let declaration = self.declaration_of(place);
        let report = self.error(operator, message);
        declaration.inspect(|&span| _ = report.related(span, "declared here"));
        report.fail()
    }

    /// Where the variable is declared that a place is in, or is reached through.
    pub(super) fn declaration_of(&self, place: &Place) -> Option<Span> {
        let [Source::Pointer(variable) | Source::Object(variable)] =
            self.sources_of_place(place)[..]
        else {
            return None;
        };
        let variable = &self.program.variables[variable];
        (variable.origin == Origin::Source).then_some(variable.span)
    }

    pub(super) fn member(
        &mut self,
        whole: &ast::Expression<'a>,
        [operator, name]: [Word<'a>; 2],
    ) -> Checked<Box<Place>> {
        let operand = self.unread(whole)?;
        let ty = operand.ty();
        let is_pointer = ty.is_array() || ty.target().is_some();
        let place = match (operator.text, operand) {
            ("->", operand) if is_pointer => self.subscripted(
                operand,
                Subscript { index: None, span: operator.span },
                whole.span,
            )?,
            (".", Operand::Place(place)) if !is_pointer => place,
            (written, _) => {
                let hint = match written {
                    "." if ty.is_array() => Some("name an element first, as in `a[i].x`"),
                    "." if is_pointer => Some("write `->` after a pointer"),
                    _ => ty.structure().map(|_| "write `.` after a `struct` itself"),
                };
                let message = format!("`{written}` does not work on the type `{ty}`");
                return self.error(operator.span, message).maybe_hint(hint).fail();
            }
        };
        let (structure, number) = self.member_named(&place.ty, name)?;
        Ok(place.member(structure, number))
    }

    pub(super) fn member_named(
        &mut self,
        ty: &Type,
        name: Word<'a>,
    ) -> Checked<(Rc<Struct>, usize)> {
        let Some(structure) = ty.structure() else {
            return self
                .error(name.span, format!("`{ty}` is not a `struct`, so it has no members"))
                .fail();
        };
        let names = structure.members().iter().map(|member| &member.name[..]);
        match names.clone().position(|known| known == name.text) {
            Some(number) => Ok((structure.clone(), number)),
            None => (self.error(name.span, format!("`{ty}` has no member `{}`", name.text)))
                .maybe_hint(suggestion(name.text, names))
                .fail(),
        }
    }

    pub(super) fn address_of(
        &mut self,
        written: &ast::Expression<'a>,
        span: Span,
    ) -> Checked<Box<Pointer>> {
        let Operand::Place(place) = self.unread(written)? else {
            return self
                .error(written.span, "only a variable or a part of one has an address")
                .fail();
        };
        if place.as_variable().is_some() && place.ty.target().is_some() {
            let name = self.program.name_of_place(&place.root, &[]);
            let is_string = place.ty.target().is_some_and(|it| it.element.is_character());
            let end =
                if is_string { ". `strtol` and `strtod` take `NULL` for the end" } else { "" };
            return (self.error(span, "pointers to pointers are not supported"))
                .hint(format!(
                    "`{name}` is an address already; to change it, return its new value{end}"
                ))
                .fail();
        }
        self.require_size(&place.ty, span)?;
        self.access(&place);
        let target = place.ty.clone();
        Ok(Pointer::new(PointerKind::Address(place), target, span))
    }

    /// The bytes of string literals that stand side by side, or of `__func__`.
    pub(super) fn literal_bytes(
        &mut self,
        written: &ast::Expression<'a>,
    ) -> Option<Checked<Vec<u8>>> {
        match &written.without_parentheses().kind {
            Written::Strings(parts) => {
                let decoded = parts.iter().map(|part| {
                    literal::string(part.text)
                        .map_err(|message| self.error(part.span, message).done())
                });
                Some(all(decoded).map(|parts| parts.concat()))
            }
            Written::Name(name @ ("__func__" | "__FUNCTION__"))
                if !self.scopes.is_at_top_level() && self.scopes.get(name).is_none() =>
            {
                Some(Ok(self.program.functions.get(self.current_function)?.name.into()))
            }
            _ => None,
        }
    }

    /// The array that a literal stands for. It is constant in the IR unless a pointer may write it.
    pub(super) fn string(&mut self, bytes: &[u8], span: Span) -> Box<Place> {
        let ty = Type::from(Char).shaped(&[Extent::Fixed(bytes.len() as u64 + 1)]);
        let constant = Type { is_const: true, ..ty.clone() };
        let index = self.new_variable(
            Word { text: "string", span },
            constant,
            Storage::Static,
            Origin::Literal,
        );
        let characters = (0..).zip(bytes).filter(|&(_, &byte)| byte != 0);
        let initial =
            characters.map(|(at, &byte)| ((0, at), Constant::from_bits(Char.ir(), byte.into())));
        let variable = &mut self.program.variables[index];
        (variable.initial, variable.is_known) = (initial.collect(), true);
        Place::new(Root::Variable(index), ty, span)
    }

    pub(super) fn compound_literal(
        &mut self,
        name: &TypeName<'a>,
        list: &Initializer<'a>,
        span: Span,
    ) -> Checked<Box<Place>> {
        let ty = self.type_name(name)?;
        self.require_size(&ty.shaped(&[]), span)?;
        if ty.is_variably_modified() || ty.target().is_some() {
            return self.error(span, format!("there are no literals of type `{ty}`")).fail();
        }
        let variable = self.temporary("literal", format!("({ty}){{...}}"), ty, span);
        let filled = Kind::Run(Box::new(self.define(variable, Some(list), false)?));
        let place = self.variable_place(variable, span);
        Ok(place.after(Expression::new(filled, Void, span)))
    }
}
