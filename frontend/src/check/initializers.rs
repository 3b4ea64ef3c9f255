//! Initializers: which part of a variable each value of a list is for.
//!
//! A cursor walks the parts in order. A designator moves it, and a value that is not in braces takes
//! it down to the first part that the value fits (C17 6.7.9).

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::{Checked, Checker};
use crate::span::Span;
use crate::syntax::ast::{
    self, Designator, ExpressionKind as Written, Initializer, ListItem, Word,
};
use crate::typed::{Expression, Initial, Operand, VariableIndex};
use crate::types::{Element, Extent, Type};

type Path = SmallVec<[u64; 2]>;

#[derive(Default)]
pub(super) struct Initials {
    pub values: Vec<Initial>,
    /// Whether they leave nothing to be zero.
    pub is_complete: bool,
}

impl Initials {
    pub fn whole(value: Operand) -> Self {
        Self { values: vec![Initial { path: Path::new(), value }], is_complete: true }
    }
}

/// The values so far for one variable, in the order of its parts. That is the order in which they
/// are computed, which C leaves open.
struct Filling {
    variable: VariableIndex,
    values: BTreeMap<Path, Operand>,
}

impl Filling {
    /// Forgets the earlier values of the part at `path`.
    fn clear(&mut self, path: &Path) {
        while let Some((inner, _)) =
            self.values.range(path.clone()..).next().filter(|(it, _)| it.starts_with(path))
        {
            self.values.remove(&inner.clone());
        }
    }
}

impl<'a> Checker<'a, '_> {
    /// The values that are given. Fills in the extent of `int a[]`.
    pub(super) fn initializer(
        &mut self,
        index: VariableIndex,
        written: &Initializer<'a>,
    ) -> Checked<Initials> {
        let variable = &self.program.variables[index];
        let (name, ty) = (Word { text: variable.name, span: variable.span }, variable.ty.clone());
        if ty.extents.iter().any(|extent| matches!(extent, Extent::Computed(_))) {
            return self.zeros_only(name.text, &ty, written);
        }
        let mut filling = Filling { variable: index, values: BTreeMap::new() };
        let length = match written {
            Initializer::List(items, _) => self.fill(&mut filling, &ty, &Path::new(), items)?,
            Initializer::Value(value) if takes_string(&ty, value) => {
                self.fill_with_string(&mut filling, &ty, &Path::new(), value)?
            }
            Initializer::Value(value) if ty.is_array() => {
                self.operand(value)?;
                return (self.error(value.span, "an array's initializer must be a list"))
                    .hint("put it in braces: `{1, 2}`")
                    .fail();
            }
            Initializer::Value(value) => {
                let operand = self.operand(value)?;
                let value = self.initial_value(index, &Path::new(), &ty, operand, value.span)?;
                return Ok(Initials::whole(value));
            }
        };
        let mut ty = ty;
        if let [first @ Extent::Open, ..] = &mut ty.extents[..] {
            *first = Extent::Fixed(length);
            self.check_size(&ty, name)?;
            self.program.variables[index].ty = ty.clone();
        }
        let given = filling.values.len() as u64;
        let has_structs = filling.values.values().any(|value| matches!(value, Operand::Place(_)));
        let values =
            filling.values.into_iter().map(|(path, value)| Initial { path, value }).collect();
        Ok(Initials { values, is_complete: !has_structs && given == scalars_in(&ty) })
    }

    fn zeros_only(
        &mut self,
        name: &str,
        ty: &Type,
        written: &Initializer<'a>,
    ) -> Checked<Initials> {
        let is_zero = |item: &ListItem<'a>| {
            matches!(
                &item.value,
                Initializer::Value(ast::Expression { kind: Written::Number("0"), .. })
            )
        };
        match written {
            Initializer::List(items, _)
                if items.len() <= 1
                    && items.iter().all(is_zero)
                    && ty.extents[0] != Extent::Open =>
            {
                Ok(Initials::default())
            }
            _ => {
                let message =
                    format!("`{name}` has a run-time extent, so it cannot have an initializer");
                (self.error(written.span(), message))
                    .hint("it starts as zeros; assign its elements afterwards")
                    .fail()
            }
        }
    }

    /// Fills the part at `start`, whose type is `whole`. Returns how many of its own parts it reached.
    fn fill(
        &mut self,
        filling: &mut Filling,
        whole: &Type,
        start: &Path,
        items: &[ListItem<'a>],
    ) -> Checked<u64> {
        filling.clear(start);
        if let [ListItem { designators, value: Initializer::Value(value) }] = items
            && designators.is_empty()
            && takes_string(whole, value)
        {
            return self.fill_with_string(filling, whole, start, value);
        }
        // Each type on the way down, with the number of the part at which the cursor is.
        let mut cursor = vec![(whole.clone(), 0)];
        let (mut reached, mut status) = (0, Ok(()));
        for item in items {
            self.move_cursor(&mut cursor, item)?;
            reached = reached.max(cursor[0].1 + 1);
            status = self.fill_at(filling, start, &mut cursor, &item.value).and(status);
            cursor.last_mut().expect("it starts with the whole").1 += 1;
        }
        status.map(|()| reached)
    }

    /// Moves to the part that the designators name, or else on to one that exists.
    fn move_cursor(&mut self, cursor: &mut Vec<(Type, u64)>, item: &ListItem<'a>) -> Checked<()> {
        for (depth, designator) in item.designators.iter().enumerate() {
            cursor.truncate(depth.max(1));
            if depth > 0 {
                cursor.push((part_of(&cursor[depth - 1].0, cursor[depth - 1].1), 0));
            }
            cursor[depth].1 = self.designated(&cursor[depth].0, designator)?;
        }
        while let Some((ty, _)) = cursor.pop_if(|(ty, number)| *number >= parts_in(ty)) {
            let Some((_, outer)) = cursor.last_mut() else {
                return self.refuse_excess(item.value.span(), &ty);
            };
            *outer += 1;
        }
        Ok(())
    }

    fn designated(&mut self, ty: &Type, designator: &Designator<'a>) -> Checked<u64> {
        match designator {
            Designator::Member(name) => Ok(self.member_named(ty, *name)?.1 as u64),
            Designator::Element(index) if !ty.is_array() => self
                .error(index.span, format!("this is for the type `{ty}`, which is not an array"))
                .fail(),
            Designator::Element(index) => {
                let number = self.constant_integer(index, "a designator")?;
                u64::try_from(number).ok().filter(|&number| number < parts_in(ty)).ok_or_else(
                    || self.error(index.span, format!("`{ty}` has no element {number}")).done(),
                )
            }
        }
    }

    /// Puts a value at the cursor, or further down.
    fn fill_at(
        &mut self,
        filling: &mut Filling,
        start: &Path,
        cursor: &mut Vec<(Type, u64)>,
        written: &Initializer<'a>,
    ) -> Checked<()> {
        let mut checked = None;
        loop {
            let (outer, number) = cursor.last().expect("it starts with the whole");
            let (ty, mut path) = (part_of(outer, *number), start.clone());
            path.extend(cursor.iter().filter(|(ty, _)| !is_scalar(ty)).map(|&(_, number)| number));
            let value = match written {
                Initializer::List(items, _) => {
                    return self.fill(filling, &ty, &path, items).map(drop);
                }
                Initializer::Value(value) if takes_string(&ty, value) => {
                    return self.fill_with_string(filling, &ty, &path, value).map(drop);
                }
                Initializer::Value(value) => value,
            };
            if ty.is_array() && parts_in(&ty) == 0 {
                return self.refuse_excess(value.span, &ty);
            }
            let is_string = matches!(value.without_parentheses().kind, Written::Strings(_));
            if checked.is_none() && !ty.is_array() && (is_scalar(&ty) || !is_string) {
                checked = Some(self.operand(value)?);
            }
            if let Some(operand) = checked.take_if(|it| is_scalar(&ty) || it.ty().agrees_with(&ty))
            {
                let value =
                    self.initial_value(filling.variable, &path, &ty, operand, value.span)?;
                filling.clear(&path);
                filling.values.insert(path, value);
                return Ok(());
            }
            cursor.push((ty, 0));
        }
    }

    /// Returns the length of the string with its terminator, which is left out if it does not fit.
    fn fill_with_string(
        &mut self,
        filling: &mut Filling,
        ty: &Type,
        start: &Path,
        written: &ast::Expression<'a>,
    ) -> Checked<u64> {
        let bytes = self.literal_bytes(written).expect("it is a literal")?;
        if bytes.len() as u64 > parts_in(ty) {
            let message = format!(
                "this string has {} characters, but there is room for {}",
                bytes.len(),
                parts_in(ty)
            );
            return self.error(written.span, message).fail();
        }
        filling.clear(start);
        let element = ty.element.primitive().expect("it is a character");
        for (position, &byte) in (0..).zip(&bytes) {
            let path = start.iter().copied().chain([position]).collect();
            filling.values.insert(
                path,
                Operand::Scalar(Expression::integer(byte.into(), element, written.span)),
            );
        }
        Ok(bytes.len() as u64 + 1)
    }

    pub(super) fn initial_value(
        &mut self,
        variable: VariableIndex,
        path: &[u64],
        ty: &Type,
        operand: Operand,
        span: Span,
    ) -> Checked<Operand> {
        let value = self.converted(operand, ty, span)?;
        if let Operand::Pointer(pointer) = &value {
            self.store_pointer(path.is_empty().then_some(variable), pointer, span);
        }
        Ok(value)
    }

    fn refuse_excess<T>(&mut self, span: Span, ty: &Type) -> Checked<T> {
        let room = if ty.element.primitive().is_some() { scalars_in(ty) } else { parts_in(ty) };
        self.error(span, format!("too many initializers: there is room for {room}")).fail()
    }
}

fn takes_string(ty: &Type, value: &ast::Expression<'_>) -> bool {
    let is_string = matches!(value.without_parentheses().kind, Written::Strings(_));
    is_string && ty.extents.len() == 1 && ty.element.is_character()
}

fn is_scalar(ty: &Type) -> bool {
    !ty.is_array() && ty.structure().is_none()
}

/// A scalar in braces is its own one part.
fn parts_in(ty: &Type) -> u64 {
    match ty.extents.first() {
        Some(extent) => extent.fixed().unwrap_or(u64::MAX - 1),
        None => ty.structure().map_or(1, |structure| structure.members().len() as u64),
    }
}

fn part_of(ty: &Type, number: u64) -> Type {
    match ty.structure() {
        Some(structure) => structure.members()[number as usize].ty.clone(),
        None => ty.shaped(ty.extents.get(1..).unwrap_or_default()),
    }
}

fn scalars_in(ty: &Type) -> u64 {
    let element = ty.shaped(&[]);
    let members =
        element.structure().map(|it| it.members().iter().map(|member| scalars_in(&member.ty)));
    ty.count().unwrap_or(0) * members.map_or(1, Iterator::sum)
}

/// The leaf that a path ends in, and the position in that.
pub(super) fn position_in(mut ty: &Type, mut path: &[u64]) -> (usize, u64) {
    let (mut leaf, mut position) = (0, 0);
    loop {
        for (extent, index) in ty.extents.iter().zip(path) {
            position = position * extent.fixed().unwrap_or(0) + index;
        }
        path = &path[ty.extents.len()..];
        let (Element::Struct(structure), Some(&number)) = (&ty.element, path.split_off_first())
        else {
            return (leaf, position);
        };
        let member = &structure.members()[number as usize];
        (leaf, ty) = (leaf + member.leaves.start, &member.ty);
    }
}
