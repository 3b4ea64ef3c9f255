//! The words at the start of a declaration, such as `static const unsigned long`.

use super::scopes::Symbol;
use super::{Checked, Checker};
use crate::library;
use crate::syntax::ast;
use crate::types::Primitive::*;
use crate::types::Type;

#[derive(Clone)]
pub(super) struct Specifiers {
    pub ty: Type,
    pub is_constexpr: bool,
    pub is_static: bool,
    pub is_extern: bool,
    pub is_typedef: bool,
    /// Whether the type is `FILE`, so that the first `*` belongs to it.
    pub is_stream: bool,
}

impl<'a> Checker<'a, '_> {
    /// `alias` is what a `typedef` is about to call the type, for a `struct` that has no tag.
    pub(super) fn specifiers(
        &mut self,
        written: &ast::Specifiers<'a>,
        alias: Option<&str>,
    ) -> Checked<Specifiers> {
        let words = &written.words;
        let (mut sign, mut sizes, mut bases) = (Vec::new(), Vec::new(), Vec::new());
        for word in words {
            match word.text {
                "const" | "constexpr" | "volatile" | "static" | "extern" | "typedef" => {}
                "inline" | "register" | "restrict" | "__restrict" | "__restrict__" => {}
                "signed" | "unsigned" => sign.push(word.text),
                "short" | "long" => sizes.push(word.text),
                base => bases.push(base),
            }
        }
        let span = words[0].span.to(words[words.len() - 1].span);
        let integer = |signed, unsigned| {
            Some(Type::from(if sign == ["unsigned"] { unsigned } else { signed }))
        };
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
            _ if let Some(tagged) = written.tagged.as_ref().filter(|it| it.body.is_some())
                && sign.len() + sizes.len() + bases.len() > 1 =>
            {
                let message =
                    format!("a `;` is missing after the `}}` of this `{}`", tagged.keyword.text);
                return self.error(tagged.keyword.span, message).fail();
            }
            ([_, _, ..], _, _) => None,
            (_, [], ["char"]) => integer(Char, UnsignedChar),
            (_, ["short"], [] | ["int"]) => integer(Short, UnsignedShort),
            (_, [], [] | ["int"]) => integer(Int, UnsignedInt),
            (_, ["long"] | ["long", "long"], [] | ["int"]) => integer(Long, UnsignedLong),
            ([], [], ["void"]) => Some(Void.into()),
            ([], [], ["_Bool"]) => Some(Bool.into()),
            ([], [], ["float"]) => Some(Float.into()),
            ([], [], ["double"]) => Some(Double.into()),
            ([], [], [_]) if let Some(tagged) = &written.tagged => {
                Some(self.tagged(tagged, alias)?)
            }
            ([], [], [name]) => match self.scopes.get(name) {
                Some(Symbol::Type(named)) => Some(self.named_types[named].clone()),
                Some(Symbol::Faulty(reported)) => return Err(reported),
                _ => library::type_named(name).map(Type::from),
            },
            _ => None,
        };
        let spelt = || [&sign[..], &sizes, &bases].concat().join(" ");
        let mut ty =
            ty.ok_or_else(|| self.error(span, format!("`{}` is not a type", spelt())).done())?;
        let [is_constexpr, is_static, is_extern, is_typedef] =
            ["constexpr", "static", "extern", "typedef"].map(|word| written.has(word));
        if u8::from(is_static) + u8::from(is_extern) + u8::from(is_typedef) > 1 {
            let message = "a declaration can have only one of `static`, `extern` and `typedef`";
            return self.error(span, message).fail();
        }
        ty.is_const |= is_constexpr || written.has("const");
        ty.is_volatile |= written.has("volatile");
        let is_stream = bases == ["FILE"] && self.scopes.get("FILE").is_none();
        Ok(Specifiers { ty, is_constexpr, is_static, is_extern, is_typedef, is_stream })
    }
}
