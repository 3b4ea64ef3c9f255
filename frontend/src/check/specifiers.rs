//! The words at the start of a declaration, such as `static const unsigned long`.

use super::{Checked, Checker};
use crate::library;
use crate::syntax::ast::{TypeName, Word};
use crate::types::Primitive::{self, *};

#[derive(Clone, Copy)]
pub(super) struct Specifiers {
    pub ty: Primitive,
    pub is_const: bool,
    pub is_constexpr: bool,
    pub is_static: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn specifiers(&mut self, words: &[Word<'a>]) -> Checked<Specifiers> {
        let mut found =
            Specifiers { ty: Void, is_const: false, is_constexpr: false, is_static: false };
        let (mut sign, mut sizes, mut bases) = (Vec::new(), Vec::new(), Vec::new());
        for word in words {
            match word.text {
                "const" => found.is_const = true,
                "constexpr" => (found.is_const, found.is_constexpr) = (true, true),
                "static" => found.is_static = true,
                "inline" | "register" | "restrict" | "__restrict" | "__restrict__" => {}
                "signed" | "unsigned" => sign.push(word.text),
                "short" | "long" => sizes.push(word.text),
                base => bases.push(base),
            }
        }
        let span = words[0].span.to(words[words.len() - 1].span);
        let integer = |signed, unsigned| Some(if sign == ["unsigned"] { unsigned } else { signed });
        let ty = match (&sign[..], &sizes[..], &bases[..]) {
            ([], [], []) => {
                return self
                    .error(span, "this declaration has no type")
                    .hint("add one, such as `int`")
                    .fail();
            }
            ([], ["long"], ["double"]) => {
                return self
                    .error(span, "`long double` is not supported")
                    .hint("use `double`")
                    .fail();
            }
            ([_, _, ..], _, _) => None,
            (_, [], ["char"]) => integer(Char, UnsignedChar),
            (_, ["short"], [] | ["int"]) => integer(Short, UnsignedShort),
            (_, [], [] | ["int"]) => integer(Int, UnsignedInt),
            (_, ["long"] | ["long", "long"], [] | ["int"]) => integer(Long, UnsignedLong),
            ([], [], ["void"]) => Some(Void),
            ([], [], ["_Bool"]) => Some(Bool),
            ([], [], ["float"]) => Some(Float),
            ([], [], ["double"]) => Some(Double),
            ([], [], [other]) => library::type_named(other),
            _ => None,
        };
        let written = || [&sign[..], &sizes, &bases].concat().join(" ");
        let ty =
            ty.ok_or_else(|| self.error(span, format!("`{}` is not a type", written())).done())?;
        Ok(Specifiers { ty, ..found })
    }

    pub(super) fn type_name(&mut self, name: &TypeName<'a>) -> Checked<Primitive> {
        if let Some(star) = name.stars.first() {
            return (self
                .error(star.span, "pointer types are not supported in casts and `sizeof`"))
            .hint("declare an array, as in `int a[n];`, and convert its elements one by one")
            .fail();
        }
        Ok(self.specifiers(&name.specifiers)?.ty)
    }
}
