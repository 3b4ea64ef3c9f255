//! `struct` and `enum`.

use std::cell::OnceCell;
use std::rc::Rc;

use loupec_ir::Constant;

use super::declarators::Role;
use super::scopes::Symbol;
use super::{Checked, Checker, all};
use crate::library::source;
use crate::limits;
use crate::syntax::ast::{self, Declaration, Item, Tagged, TaggedBody, Word};
use crate::types::{Element, Extent, Layout, Primitive, Struct, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn tagged(&mut self, tagged: &Tagged<'a>, alias: Option<&str>) -> Checked<Type> {
        let keyword = tagged.keyword;
        // Tags are names of their own, which the space keeps apart from all others.
        let tag = tagged.tag.map(|tag| Word {
            text: self.arena.alloc_str(&format!("{} {}", keyword.text, tag.text)),
            ..tag
        });
        let known = match (tag, &tagged.body) {
            (None, _) => None,
            (Some(tag), Some(_)) => self.scopes.get_here(tag.text),
            (Some(tag), None) => self.scopes.get(tag.text).or_else(|| self.library_struct(tag)),
        };
        let ty = match (known, &tagged.body) {
            (Some(Symbol::Faulty(reported)), _) => return Err(reported),
            (_, Some(TaggedBody::Enumerators(enumerators))) => {
                let ty = self.enumeration(enumerators)?;
                return self.name_type(tag, ty);
            }
            (Some(Symbol::Type(named)), _) => self.named_types[named].clone(),
            _ if let (Some(tag), "enum") = (tag, keyword.text) => {
                return self.error(tag.span, format!("`{}` is not declared", tag.text)).fail();
            }
            _ => {
                let name = tag.map(|tag| tag.text).or(alias).unwrap_or("struct {...}").into();
                let structure = Struct { name, layout: OnceCell::new() };
                self.name_type(tag, Element::Struct(Rc::new(structure)).into())?
            }
        };
        if let (Some(structure), Some(TaggedBody::Members(members))) =
            (ty.structure(), &tagged.body)
        {
            let layout = self.layout(keyword, members).inspect_err(|&reported| {
                tag.inspect(|tag| self.scopes.replace(tag.text, Symbol::Faulty(reported)));
            })?;
            if structure.layout.set(layout).is_err() {
                return self.error(keyword.span, format!("`{ty}` is defined twice")).fail();
            }
        }
        Ok(ty)
    }

    /// Declares a `typedef` or a tag.
    pub(super) fn name_type(&mut self, name: Option<Word<'a>>, ty: Type) -> Checked<Type> {
        if let Some(name) = name {
            self.named_types.push(ty.clone());
            self.declare(name, Symbol::Type(self.named_types.len() - 1))?;
        }
        Ok(ty)
    }

    fn library_struct(&mut self, tag: Word<'a>) -> Option<Symbol> {
        if !self.library_symbols.contains_key(tag.text) {
            let text = source::structure(tag.text.strip_prefix("struct ")?)?;
            let Item::Declaration(definition) = source::parse(text, tag.span) else { return None };
            let outer = std::mem::take(&mut self.scopes);
            _ = self.specifiers(&definition.specifiers, None);
            let symbol = std::mem::replace(&mut self.scopes, outer).get(tag.text)?;
            self.library_symbols.insert(tag.text, symbol);
        }
        Some(self.library_symbols[tag.text])
    }

    /// Declares the constants, and returns their type. As under gcc, that is unsigned if it can be.
    fn enumeration(
        &mut self,
        enumerators: &[(Word<'a>, Option<ast::Expression<'a>>)],
    ) -> Checked<Type> {
        let (mut next, mut ty) = (0, Primitive::UnsignedInt);
        let declared = enumerators.iter().map(|(name, written)| {
            let given = written.as_ref().map(|value| self.constant_integer(value, "an enumerator"));
            let constant = given.unwrap_or(Ok(next)).and_then(|value| {
                (next, ty) = (value + 1, if value < 0 { Primitive::Int } else { ty });
                let own = match value {
                    _ if i32::try_from(value).is_ok() => Primitive::Int,
                    _ if u32::try_from(value).is_ok() => Primitive::UnsignedInt,
                    _ => {
                        return self
                            .error(name.span, format!("{value} does not fit an `enum`"))
                            .fail();
                    }
                };
                Ok(Symbol::Constant(own, Constant::integer(own.ir(), value as i64)))
            });
            self.declare(*name, constant.unwrap_or_else(Symbol::Faulty)).and(constant)
        });
        all(declared).map(|_| ty.into())
    }

    fn layout(&mut self, keyword: Word<'a>, members: &[Declaration<'a>]) -> Checked<Layout> {
        let mut layout = Layout::default();
        all(members.iter().map(|declaration| self.add_members(&mut layout, declaration)))?;
        if layout.bytes == 0 {
            return self.error(keyword.span, "a `struct` needs at least one member").fail();
        }
        Ok(layout)
    }

    fn add_members(&mut self, layout: &mut Layout, declaration: &Declaration<'a>) -> Checked<()> {
        let specifiers = self.specifiers(&declaration.specifiers, None)?;
        let start = declaration.specifiers.words[0].span;
        if specifiers.is_static || specifiers.is_extern || specifiers.is_typedef {
            let message = "a member cannot be `static`, `extern` or a `typedef`";
            return self.error(start, message).fail();
        } else if declaration.declarators.is_empty() {
            return (self.error(start, "members without a name are not supported"))
                .hint("name it, as in `struct { int x, y; } position;`")
                .fail();
        }
        for (declarator, width) in &declaration.declarators {
            let Word { text: name, span } = declarator.name;
            if let Some(width) = width {
                return (self.error(width.span(), "bit fields are not supported"))
                    .hint("leave the width out, or pack the bits with `<<` and `&`")
                    .fail();
            }
            let ty = self.declared_type(&specifiers, declarator, Role::Member)?;
            if ty.extents.first() == Some(&Extent::Open) {
                return (self.error(span, "flexible array members are not supported"))
                    .hint("give it an extent, or keep the array beside the `struct`")
                    .fail();
            }
            self.require_size(&ty, span)?;
            let bytes = ty.count().unwrap_or(0).saturating_mul(ty.element.bytes().unwrap_or(0));
            let leaves = ty.element.leaves();
            let problem = if layout.members.iter().any(|other| other.name == name) {
                "is declared twice".into()
            } else if layout.bytes + bytes > limits::ARRAY_BYTES {
                "makes its `struct` too large".into()
            } else if layout.leaves.len() + leaves.len() > limits::STRUCT_LEAVES {
                format!("is past the limit of {} scalars and arrays", limits::STRUCT_LEAVES)
            } else if ty.depth() >= limits::STRUCT_DEPTH {
                format!("nests deeper than the limit of {} levels", limits::STRUCT_DEPTH)
            } else if bytes == 0 {
                "has no elements".into()
            } else {
                layout.add(name, ty);
                continue;
            };
            return self.error(span, format!("the member `{name}` {problem}")).fail();
        }
        Ok(())
    }
}
