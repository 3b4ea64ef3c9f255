//! The type that a declarator makes of its specifiers, and the types that the language leaves out.

use loupec_ir::Constant;

use super::specifiers::Specifiers;
use super::{Checked, Checker, all};
use crate::limits;
use crate::span::Span;
use crate::syntax::ast::{self, Declarator, TypeName, Word};
use crate::types::{Element, Extent, Primitive, Type};

/// What is being declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A global or `static` variable.
    Lasting,
    /// A local variable, a `typedef` or a function's result.
    Other,
    Parameter,
    Member,
    /// The type in a cast or a `sizeof`, which may be a `void *`.
    Unnamed,
}

pub(super) const NO_FUNCTION_POINTERS: [&str; 2] = [
    "pointers to functions are not supported",
    "pass an `enum`, and choose the function with `switch`",
];

impl<'a> Checker<'a, '_> {
    pub(super) fn type_name(&mut self, name: &TypeName<'a>) -> Checked<Type> {
        if let Some(tagged) = name.specifiers.tagged.as_ref().filter(|it| it.body.is_some()) {
            let message = "a type cannot be defined inside an expression";
            return self.error(tagged.keyword.span, message).hint("define it above").fail();
        }
        let specifiers = self.specifiers(&name.specifiers, None)?;
        self.declared_type(&specifiers, &name.declarator, Role::Unnamed)
    }

    /// The type of a variable, or of a function's result. An `&` is left to the parameter that has it.
    pub(super) fn declared_type(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator<'a>,
        role: Role,
    ) -> Checked<Type> {
        let Declarator { name, prefixes, is_parenthesized, .. } = declarator;
        if declarator.parameters.is_some() && *is_parenthesized {
            let [message, hint] = NO_FUNCTION_POINTERS;
            return self.error(prefixes[0].span, message).hint(hint).fail();
        }
        if let Some(reference) = prefixes.iter().find(|prefix| prefix.text == "&") {
            let is_alone = declarator.indirections() == 1 && declarator.extents.is_empty();
            if role != Role::Parameter || !is_alone {
                return (self
                    .error(reference.span, "a reference can only be a parameter of one value"))
                .hint("use a pointer, or the variable that it would refer to")
                .fail();
            }
        }
        let mut prefixes = &prefixes[..];
        if specifiers.is_stream && prefixes.split_off_first().is_none_or(|first| first.text != "*")
        {
            return self
                .error(name.span, "a `FILE` can only be pointed to")
                .hint("write `FILE *`")
                .fail();
        }
        // In `(*a)[n]`, the last `*` applies after the extents.
        let last_star = prefixes.iter().rposition(|prefix| prefix.text == "*");
        let (before, after) =
            prefixes.split_at(last_star.filter(|_| *is_parenthesized).unwrap_or(prefixes.len()));
        let mut ty = self.prefixed(specifiers.ty.clone(), before, role)?;
        let may_vary =
            !matches!(role, Role::Lasting | Role::Member) && !self.scopes.is_at_top_level();
        let extents = all(declarator.extents.iter().enumerate().map(|(dimension, extent)| {
            let is_first = dimension == 0 && !is_parenthesized;
            self.extent(extent, is_first, may_vary, (*name, &ty))
        }))?;
        if !extents.is_empty() {
            self.require_size(&ty, name.span)?;
            ty.extents.splice(..0, extents);
            self.require_storable(&ty.element, name.span, role)?;
        }
        self.check_size(&ty, *name)?;
        let ty = self.prefixed(ty, after, role)?;
        if role == Role::Member {
            self.require_storable(&ty.element, name.span, role)?;
        }
        if matches!(role, Role::Lasting | Role::Member) && ty.is_variably_modified() {
            return self
                .error(name.span, format!("`{}` cannot have a run-time extent", name.text))
                .fail();
        }
        Ok(ty)
    }

    fn prefixed(&mut self, mut ty: Type, prefixes: &[Word<'a>], role: Role) -> Checked<Type> {
        for &Word { text, span } in prefixes {
            match text {
                "*" if ty.is_void() && role != Role::Unnamed => {
                    return (self.error(span, "`void *` is not supported"))
                        .hint(
                            "name the type of the elements; a macro can wrap `malloc` for any type",
                        )
                        .fail();
                }
                "*" if ty.extents.contains(&Extent::Open) => self.require_size(&ty, span)?,
                "*" => {
                    self.require_storable(&ty.element, span, role)?;
                    ty = Type::pointer_to(ty);
                }
                "const" => ty.is_const = true,
                "volatile" => ty.is_volatile = true,
                "&" | "restrict" | "__restrict" | "__restrict__" => {}
                _ => return self.error(span, format!("`{text}` belongs before the `*`")).fail(),
            }
        }
        Ok(ty)
    }

    /// Of all pointers, only those to strings may be in an array or a `struct`, or be pointed to.
    fn require_storable(&mut self, element: &Element, span: Span, role: Role) -> Checked<()> {
        let Element::Pointer(target) = element else { return Ok(()) };
        if target.primitive() == Some(Primitive::Char) {
            return Ok(());
        }
        let mut innermost = &target.element;
        while let Element::Pointer(inner) = innermost {
            innermost = &inner.element;
        }
        let hint = match innermost {
            Element::Struct(_) => {
                "keep the structs in one array, and store a subscript for each link".into()
            }
            _ if role == Role::Member => {
                "make it an array of a fixed size, or keep the pointer in a variable beside the \
                 `struct`"
                    .into()
            }
            _ => format!(
                "write a matrix as `{innermost} (*a)[n] = malloc(m * sizeof *a)`, and return a \
                 pointer that is to change"
            ),
        };
        let message = "pointers to pointers, and pointers in arrays and structs, are not supported";
        self.error(span, message).hint(hint).fail()
    }

    /// Requires that there can be variables of this type.
    pub(super) fn require_size(&mut self, ty: &Type, span: Span) -> Checked<()> {
        match ty.element {
            _ if ty.extents.contains(&Extent::Open) => self.refuse_open_extent(span),
            _ if ty.element.bytes().is_some() => Ok(()),
            Element::Struct(_) => self
                .error(span, format!("the members of `{}` are not known here", ty.element))
                .fail(),
            _ => (self.error(span, "only a function can be `void`"))
                .hint("give it a type, such as `int`")
                .fail(),
        }
    }

    fn refuse_open_extent<T>(&mut self, span: Span) -> Checked<T> {
        (self.error(span, "this array needs an extent"))
            .hint("only the first may be left out, in a parameter or before an initializer")
            .fail()
    }

    pub(super) fn check_size(&mut self, ty: &Type, name: Word<'a>) -> Checked<()> {
        match (excess_size(ty), name.text) {
            (None, _) => Ok(()),
            (Some(excess), "") => self.error(name.span, format!("this type {excess}")).fail(),
            (Some(excess), text) => self.error(name.span, format!("`{text}` {excess}")).fail(),
        }
    }

    fn extent(
        &mut self,
        extent: &ast::Extent<'a>,
        may_be_open: bool,
        may_vary: bool,
        (name, element): (Word<'a>, &Type),
    ) -> Checked<Extent> {
        let Some(written) = &extent.size else {
            return if may_be_open {
                Ok(Extent::Open)
            } else {
                self.refuse_open_extent(extent.span)
            };
        };
        let size = self.integer(written, "an extent")?;
        let is_unsigned = size.ty.is_unsigned();
        let size = size.converted(Primitive::Long);
        match self.evaluate(&size).map(Constant::signed) {
            Some(negative @ ..0) if !is_unsigned => {
                self.error(written.span, format!("the extent {negative} is negative")).fail()
            }
            Some(fixed) => Ok(Extent::Fixed(fixed as u64)),
            None if may_vary => {
                let name =
                    if name.text.is_empty() { format!("{element}[]") } else { name.text.into() };
                self.program.extents.push((size, name));
                Ok(Extent::Computed(self.program.extents.len() - 1))
            }
            None => {
                let message =
                    "the extent of a global, a `static` array or a member must be a constant";
                (self.error(written.span, message))
                    .hint("use `const int` or `#define`, or make the array a local")
                    .fail()
            }
        }
    }
}

/// What to say if an array is too large. An extent of zero does not excuse the others, so no
/// product of extents can overflow.
pub(super) fn excess_size(ty: &Type) -> Option<String> {
    if ty.extents.len() > limits::RANK {
        return Some(format!("has more than the limit of {} dimensions", limits::RANK));
    }
    let fixed = ty.extents.iter().filter_map(Extent::fixed);
    let bytes =
        fixed.fold(ty.element.bytes()?, |bytes, extent| bytes.saturating_mul(extent.max(1)));
    (bytes > limits::ARRAY_BYTES)
        .then(|| format!("is larger than the limit of {} GiB", limits::ARRAY_BYTES >> 30))
}
