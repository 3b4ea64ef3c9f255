//! Initializers: which element each value of a list is for.

use super::{Checked, Checker, all};
use crate::span::Span;
use crate::syntax::ast::Initializer;
use crate::typed::{Expression, Extent, VariableIndex};
use crate::types::Primitive;

/// An array that is being filled.
struct Target {
    element: Primitive,
    /// The number of elements in the whole array, in a row, and so on down to 1.
    sizes: Vec<u64>,
    values: Vec<(u64, Expression)>,
}

impl<'a> Checker<'a, '_> {
    /// The values that are given, each with its position. Fills in the extent of `int a[]`.
    pub(super) fn initializer(
        &mut self,
        index: VariableIndex,
        written: &Initializer<'a>,
    ) -> Checked<Vec<(u64, Expression)>> {
        let variable = &self.program.variables[index];
        let (name, element) = (variable.name, variable.element);
        let is_open = matches!(variable.extents.first(), Some(Extent::Open));
        let (items, span) = match written {
            Initializer::List(items, span) => (&items[..], *span),
            _ if variable.extents.is_empty() => (std::slice::from_ref(written), written.span()),
            _ => return self.refuse_unbraced(written),
        };
        let fixed: Option<Vec<_>> =
            variable.extents[usize::from(is_open)..].iter().map(Extent::fixed).collect();
        let Some(fixed) = fixed else {
            return match items {
                [] if !is_open => Ok(Vec::new()),
                [Initializer::Value(zero)] if !is_open && &self.text[zero.span.range()] == "0" => {
                    Ok(Vec::new())
                }
                _ => (self.error(
                    span,
                    format!("`{name}` has a run-time extent, so it cannot have an initializer"),
                ))
                .hint("it starts as zeros; assign its elements afterwards")
                .fail(),
            };
        };
        let mut sizes: Vec<u64> =
            (0..=fixed.len()).map(|level| fixed[level..].iter().product()).collect();
        if is_open {
            sizes.insert(0, if sizes[0] == 0 { 0 } else { u64::MAX });
        }
        let mut target = Target { element, sizes, values: Vec::new() };
        let filled = self.fill(&mut target, items, 0, 0)?;
        if is_open {
            self.program.variables[index].extents[0] =
                Extent::Fixed(filled.div_ceil(target.sizes[1].max(1)));
            self.check_size(index)?;
        }
        Ok(target.values)
    }

    fn refuse_unbraced<T>(&mut self, written: &Initializer<'a>) -> Checked<T> {
        if let Initializer::Value(value) = written {
            self.value(value)?;
        }
        self.error(written.span(), "an array's initializer must be a list")
            .hint("put it in braces: `{1, 2}`")
            .fail()
    }

    /// Fills the part of `target` that starts at `start`, at depth `level`. Returns how far it got.
    fn fill(
        &mut self,
        target: &mut Target,
        items: &[Initializer<'a>],
        level: usize,
        start: u64,
    ) -> Checked<u64> {
        let (mut filled, scalar_level) = (0, target.sizes.len() - 1);
        let mut results = Vec::new();
        for item in items {
            if filled >= target.sizes[level] {
                return self.refuse_excess(item.span(), filled);
            }
            // Braces stand for the largest part that can start here.
            let starts_here = |&inner: &usize| filled % target.sizes[inner] == 0;
            let inner = (level + 1..scalar_level).find(starts_here).unwrap_or(scalar_level);
            match item {
                Initializer::Value(value) => {
                    let value = self.value_as(value, target.element);
                    results.push(value.map(|value| target.values.push((start + filled, value))));
                    filled += 1;
                }
                Initializer::List(items, _) => {
                    results.push(self.fill(target, items, inner, start + filled).map(drop));
                    filled += target.sizes[inner];
                }
                Initializer::Designated(span) => {
                    return (self.error(*span, "designated initializers are not supported"))
                        .hint("list the elements in order, or assign them afterwards")
                        .fail();
                }
            }
        }
        all(results.into_iter()).map(|_| filled)
    }

    fn refuse_excess<T>(&mut self, span: Span, room: u64) -> Checked<T> {
        self.error(span, format!("too many initializers: there is room for {room}")).fail()
    }
}
