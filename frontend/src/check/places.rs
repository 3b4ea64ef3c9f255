//! Expressions that name memory: variables, elements, rows, and their addresses.

use super::scopes::Symbol;
use super::{Checked, Checker};
use crate::diagnostic::count;
use crate::span::Span;
use crate::syntax::ast::{self, ExpressionKind as Written};
use crate::typed::{
    Address, Expression, ExpressionKind as Kind, Extent, Place, Storage, Subscript, Variable,
};
use crate::types::Primitive::{Long, UnsignedLong};

impl<'a> Checker<'a, '_> {
    pub(super) fn variable_of(&self, place: &Place) -> &Variable<'a> {
        &self.program.variables[place.variable]
    }

    /// The extents that `place` has no subscripts for.
    pub(super) fn remaining_extents(&self, place: &Place) -> &[Extent] {
        &self.variable_of(place).extents[place.subscripts.len()..]
    }

    /// The place that an expression names, or none if it is a correct expression of another sort.
    pub(super) fn place(&mut self, written: &ast::Expression<'a>) -> Checked<Option<Place>> {
        let place = self.unmarked_place(written)?;
        if let Some(place) = &place {
            self.program.variables[place.variable].is_accessed = true;
        }
        Ok(place)
    }

    /// Like [`Self::place`], for a use that may not need the variable's memory.
    pub(super) fn unmarked_place(
        &mut self,
        written: &ast::Expression<'a>,
    ) -> Checked<Option<Place>> {
        let ast::Expression { kind, span, .. } = written.without_parentheses();
        match kind {
            Written::Name(name) => match self.resolve(name, *span)? {
                Symbol::Variable(variable) => {
                    Ok(Some(Place { variable, subscripts: Vec::new(), span: *span }))
                }
                Symbol::Constant(..) => Ok(None),
                _ => (self.error(*span, format!("`{name}` is a function, and can only be called")))
                    .hint(format!("write `{name}(...)`"))
                    .fail(),
            },
            Written::Subscript(bracket, parts) => {
                let (array, index) =
                    (self.array(&parts[0], *bracket), self.integer(&parts[1], "a subscript"));
                let (mut place, index) = (array?, index?);
                let ty = if index.ty == UnsignedLong { UnsignedLong } else { Long };
                place
                    .subscripts
                    .push(Subscript { index: Some(index.converted(ty)), span: *bracket });
                Ok(Some(place))
            }
            Written::Dereference(pointer) => {
                if let Written::AddressOf(target) = &pointer.without_parentheses().kind {
                    return self.unmarked_place(target);
                }
                let mut place = self.array(pointer, *span)?;
                place.subscripts.push(Subscript { index: None, span: *span });
                Ok(Some(place))
            }
            _ => self.expression(written).map(|_| None),
        }
    }

    /// The operand of the `[` or `*` at `operator`.
    fn array(&mut self, written: &ast::Expression<'a>, operator: Span) -> Checked<Place> {
        let Some(place) = self.unmarked_place(written)? else {
            if self.text[..operator.start as usize].ends_with('*') {
                return self
                    .error(operator, "there is no `**` operator")
                    .hint("use `pow(x, y)`")
                    .fail();
            }
            return self.error(written.span, "this is not an array").fail();
        };
        let Variable { name, span, element, ref extents, .. } = *self.variable_of(&place);
        let message = match extents.len() {
            rank if rank > place.subscripts.len() => return Ok(place),
            0 => format!("`{name}` is a single `{element}`, not an array or a pointer"),
            rank => format!("too many subscripts: `{name}` has {}", count(rank, "dimension")),
        };
        self.error(operator, message).related(span, "declared here").fail()
    }

    /// Requires that `place` is one element.
    pub(super) fn element(&mut self, place: Place, span: Span) -> Checked<Place> {
        let Variable { name, storage, ref extents, .. } = *self.variable_of(&place);
        let (rank, given) = (extents.len(), place.subscripts.len());
        if rank == given {
            return Ok(place);
        }
        let message = match given {
            0 => format!("`{name}` is an array, but a single value is needed here"),
            _ => format!(
                "`{name}` needs {} to name an element, but has {given}",
                count(rank, "subscript")
            ),
        };
        let alternative = if storage == Storage::ArrayParameter && rank == 1 {
            format!(" or `*{name}`")
        } else {
            String::new()
        };
        let subscripts: String =
            ('i'..='n').cycle().take(rank).map(|counter| format!("[{counter}]")).collect();
        self.error(span, message)
            .hint(format!("name an element, as in `{name}{subscripts}`{alternative}"))
            .fail()
    }

    pub(super) fn read(&mut self, written: &ast::Expression<'a>) -> Checked<Expression> {
        let Some(place) = self.unmarked_place(written)? else {
            return self.error(written.span, "this has no address").fail();
        };
        let place = self.element(place, written.span)?;
        let (ty, span) = (self.variable_of(&place).element, place.span);
        if let Some(value) =
            place.subscripts.is_empty().then(|| self.known_element(&place)).flatten()
        {
            return Ok(Expression::constant(value, ty, span));
        }
        self.program.variables[place.variable].is_accessed = true;
        Ok(Expression::new(Kind::Read(place), ty, span))
    }

    /// The target of an assignment, `++` or `--`.
    pub(super) fn assignable(&mut self, written: &ast::Expression<'a>) -> Checked<Place> {
        let Some(place) = self.place(written)? else {
            return (self
                .error(written.span, "only a variable or an array element can be assigned to"))
            .hint("a comparison is written `==`")
            .fail();
        };
        let place = self.element(place, written.span)?;
        self.write_to(&place, written.span, "it cannot be changed")?;
        Ok(place)
    }

    /// Requires that `place` may be written, and notes that it is.
    pub(super) fn write_to(&mut self, place: &Place, at: Span, consequence: &str) -> Checked<()> {
        self.require_writable(place, at, consequence)?;
        self.note_write(place.variable, at);
        Ok(())
    }

    pub(super) fn require_writable(
        &mut self,
        place: &Place,
        at: Span,
        consequence: &str,
    ) -> Checked<()> {
        let Variable { name, span, is_const, .. } = *self.variable_of(place);
        if is_const {
            return self
                .error(at, format!("`{name}` is `const`, so {consequence}"))
                .related(span, "declared here")
                .fail();
        }
        Ok(())
    }

    /// An array, a row, `&x` or `&a[i]`; or none if it is a correct expression of another sort.
    pub(super) fn address(&mut self, written: &ast::Expression<'a>) -> Checked<Option<Address>> {
        let Written::AddressOf(target) = &written.without_parentheses().kind else {
            let place =
                self.place(written)?.filter(|place| !self.remaining_extents(place).is_empty());
            return Ok(place.map(|place| Address { place, is_taken: false }));
        };
        let Some(place) = self.place(target)? else {
            return self
                .error(target.span, "only a variable or an array element has an address")
                .fail();
        };
        let variable = self.variable_of(&place);
        if place.subscripts.is_empty() && !variable.extents.is_empty() {
            let message = format!("`{}` stands for its address already", variable.name);
            return self.error(written.span, message).hint("leave out the `&`").fail();
        }
        Ok(Some(Address { place, is_taken: true }))
    }

    /// Whether C would take this for a pointer. It reports nothing.
    pub(super) fn is_pointer_like(&self, written: &ast::Expression<'a>) -> bool {
        let (mut root, mut subscripts) = (written.without_parentheses(), 0);
        while let Written::Subscript(_, parts) = &root.kind {
            (root, subscripts) = (&parts[0], subscripts + 1);
        }
        match root.kind {
            Written::Name(name) => {
                matches!(self.scopes.get(name), Some(Symbol::Variable(index))
                    if self.program.variables[index].extents.len() > subscripts)
            }
            Written::AddressOf(_) => subscripts == 0,
            _ => false,
        }
    }

    pub(super) fn refuse_pointer_arithmetic(
        &mut self,
        operand: &ast::Expression<'a>,
        operator: Span,
    ) -> Checked<()> {
        if self.is_pointer_like(operand) {
            return (self.error(operator, "pointer arithmetic is not supported"))
                .related(operand.span, "this is an array or a pointer")
                .hint("use a subscript: `a[i]` for `*(a + i)`, and `&a[i]` for `a + i`")
                .fail();
        }
        Ok(())
    }

    /// Refuses a string or an `&` where a value is needed.
    pub(super) fn refuse_pointer_value<T>(&mut self, written: &ast::Expression<'a>) -> Checked<T> {
        let (message, hint) = match written.kind {
            Written::Strings(_) => (
                "strings are not supported as values",
                "a literal can only go straight to `printf` or `puts`; a character is written \
                 'a', and an array {'a', 'b'}",
            ),
            _ => (
                "an address is not a value here",
                "`&` only passes a variable to `scanf` or to a parameter like `int *p`",
            ),
        };
        self.error(written.span, message).hint(hint).fail()
    }
}
