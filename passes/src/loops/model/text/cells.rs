//! The cells of arrays, in the shape that the source declares.
//!
//! The model may see other dimensions: it [recovers rows](crate::loops::raise) from `p[i * n + j]`,
//! and an inlined function may see a matrix as one long row.

use loupec_ir::{Definition, Opcode, Value};

use super::Speller;
use super::typed::{CType, Typed};
use crate::analysis::c_syntax::{PREFIX, PRODUCT, SUM, Spelled};
use crate::loops::math::Affine;
use crate::loops::model::{Array, ArrayCell, ArrayId, Memory, Subscript};

impl Speller<'_> {
    pub(super) fn cell(&self, cell @ ArrayCell { array, subscripts }: &ArrayCell) -> Typed {
        let Array { name, element, memory } = &self.nest.arrays[*array];
        let text = |subscript: &Subscript| match subscript {
            Subscript::Affine(form) => self.wrapping(form, 0).spelled.text,
            Subscript::Computed(index) => self.expression(*index).spelled.text,
        };
        let mut texts: Vec<_> = subscripts.iter().map(text).collect();
        let Memory::Given { base, inner_extents } = memory else {
            return Typed::new(subscripted(name, &texts), CType::signed(*element));
        };
        let mut extents: Vec<_> =
            inner_extents.iter().map(|x| self.wrapping(x, 0).spelled).collect();
        if !self.has_shape(*base, texts.len(), &extents)
            && let Some(flat) = cell.forms().and_then(|forms| flattened(&forms, inner_extents))
        {
            (texts, extents) = (vec![self.wrapping(&flat, 0).spelled.text], Vec::new());
        }
        Typed::new(self.cell_at(*base, &texts, &extents), self.element_type(*base, *element))
    }

    /// The cell with these subscripts, of an array at `base` with these extents after the first.
    pub(super) fn cell_at(
        &self,
        base: Value,
        subscripts: &[String],
        extents: &[Spelled],
    ) -> Spelled {
        let function = self.vocabulary.function;
        let (name, mut origin) = match function.access(base) {
            Some(_) if function.opcode(base) == Some(Opcode::Load) => {
                return subscripted(&self.accessed_cell(base).text, subscripts);
            }
            Some(_) => (self.accessed_cell(base).text, Vec::new()),
            None => {
                let name = self.vocabulary.stem(base).or(function[base].name().stem.as_deref());
                let name = name.unwrap_or("array").to_owned();
                match self.vocabulary.rank(base) {
                    Some(1..) | None if subscripts.is_empty() => {
                        let stars = "*".repeat(self.vocabulary.rank(base).unwrap_or(1));
                        return Spelled { text: stars + &name, precedence: PREFIX };
                    }
                    _ if self.has_shape(base, subscripts.len(), extents) => {
                        return subscripted(&name, subscripts);
                    }
                    rank => (name, vec!["0".to_owned(); rank.unwrap_or(1)]),
                }
            }
        };
        let first = subscripted(&name, &origin).text;
        let Some(distance) = horner(subscripts, extents) else { return Spelled::atom(first) };
        origin = vec![distance];
        match first.strip_suffix("[0]") {
            Some(row) => subscripted(row, &origin),
            None => subscripted(&format!("(&{first})"), &origin),
        }
    }

    /// The name of an array, or `&a[k]` for one that starts within another.
    pub(super) fn pointer(&self, array: ArrayId) -> String {
        match &self.nest.arrays[array] {
            Array { memory: Memory::Given { base, .. }, .. }
                if self.vocabulary.function.access(*base).is_some() =>
            {
                format!("&{}", self.accessed_cell(*base).text)
            }
            Array { name, .. } => name.clone(),
        }
    }

    /// The cell that an instruction with invariant subscripts names.
    pub(super) fn accessed_cell(&self, instruction: Value) -> Spelled {
        let access = self.vocabulary.function.access(instruction).expect("it names a cell");
        let subscripts: Vec<_> = access.indices().map(|x| self.invariant(x).spelled.text).collect();
        let extents: Vec<_> = access.inner().map(|x| self.invariant(x.extent).spelled).collect();
        self.cell_at(access.base(), &subscripts, &extents)
    }

    fn has_shape(&self, base: Value, rank: usize, extents: &[Spelled]) -> bool {
        let function = self.vocabulary.function;
        if let Definition::Global(global) = function[base].definition {
            let declared = self.vocabulary.module.globals[global].extents.iter().skip(1);
            if !declared.map(u64::to_string).eq(extents.iter().map(|extent| extent.text.clone())) {
                return false;
            }
        }
        !matches!(function.opcode(base), Some(Opcode::Element(_)))
            && self.vocabulary.rank(base).unwrap_or(0) == rank
    }
}

fn subscripted(name: &str, subscripts: &[String]) -> Spelled {
    Spelled::atom(subscripts.iter().fold(name.to_owned(), |text, at| format!("{text}[{at}]")))
}

/// The distance from the first cell, if the extents are constants.
fn flattened(subscripts: &[&Affine], extents: &[Affine]) -> Option<Affine> {
    let (&first, inner) = subscripts.split_first()?;
    let mut rest = inner.iter().zip(extents);
    rest.try_fold(first.clone(), |rows, (at, extent)| rows.combined(extent.as_constant()?, at, 1))
}

/// The same as text: `(i * m + j) * n + k`.
fn horner(subscripts: &[String], extents: &[Spelled]) -> Option<String> {
    let operand = |text: &str| if text.contains(' ') { format!("({text})") } else { text.into() };
    let (first, inner) = subscripts.split_first()?;
    Some(inner.iter().zip(extents).fold(first.clone(), |rows, (at, extent)| {
        let start = match &*rows {
            "0" => return at.clone(),
            "1" => extent.within(SUM),
            _ => format!("{} * {}", operand(&rows), extent.within(PRODUCT + 1)),
        };
        match at.strip_prefix('-') {
            _ if at == "0" => start,
            _ if at.contains(['<', '>', '&', '|', '^', '?', '=']) => format!("{start} + ({at})"),
            Some(rest) => format!("{start} - {rest}"),
            None => format!("{start} + {at}"),
        }
    }))
}
