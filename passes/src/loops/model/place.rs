//! Where a nest keeps its values: in scalar variables, and in the cells of arrays.

use cranelift_entity::entity_impl;
use loupec_ir::{Scalar, Type, Value};

use super::ExpressionId;
use crate::loops::math::{Affine, Formula, LoopId, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ArrayId(u32);
entity_impl!(ArrayId, "array");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VariableId(u32);
entity_impl!(VariableId, "variable");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Variable(VariableId),
    Cell(ArrayCell),
}

/// An element of an array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ArrayCell {
    pub(crate) array: ArrayId,
    pub(crate) subscripts: Vec<Subscript>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subscript {
    Affine(Affine),
    /// Anything else. It is assumed to meet every other subscript.
    Computed(ExpressionId),
}

/// An array. The guard sees to it that no other overlaps the part that the nest touches.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub(crate) name: String,
    pub(crate) element: Scalar,
    pub(crate) memory: Memory,
}

#[derive(Clone, Debug)]
pub(crate) enum Memory {
    /// An array of the program, with the extent of each dimension after the first.
    Given { base: Value, inner_extents: Vec<Affine> },
    /// An expanded scalar, with the first and last subscript of each dimension.
    Temporary { ranges: Vec<[Formula; 2]> },
}

/// A scalar that the nest writes.
#[derive(Clone, Debug)]
pub(crate) struct ScalarVariable {
    pub(crate) name: String,
    pub(crate) ty: Type,
    /// The loops, outermost first, in each of whose iterations it is a new variable.
    pub(crate) private_to: Vec<LoopId>,
    pub(crate) start: Start,
}

/// What a variable holds before the nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    Nothing,
    Value(Value),
    /// What lies at this address, where it must be put back afterwards.
    Memory(Value),
}

impl Array {
    pub(crate) fn is_given(&self) -> bool {
        matches!(self.memory, Memory::Given { .. })
    }

    /// How many elements apart two cells are whose subscripts differ by `gaps`, if that is a constant.
    pub(crate) fn elements_across(&self, gaps: impl IntoIterator<Item = i64>) -> Option<i64> {
        let mut elements = 0_i64;
        for (dimension, gap) in gaps.into_iter().enumerate() {
            if elements != 0 {
                let Memory::Given { inner_extents, .. } = &self.memory else { return None };
                elements = elements.checked_mul(inner_extents[dimension - 1].as_constant()?)?;
            }
            elements = elements.checked_add(gap)?;
        }
        Some(elements)
    }
}

impl Place {
    pub(crate) fn cell(&self) -> Option<&ArrayCell> {
        if let Self::Cell(cell) = self { Some(cell) } else { None }
    }

    pub(crate) fn variable(&self) -> Option<VariableId> {
        if let Self::Variable(variable) = *self { Some(variable) } else { None }
    }

    pub(crate) fn subscripts(&self) -> &[Subscript] {
        self.cell().map_or(&[], |cell| &cell.subscripts)
    }

    /// Whether both are the same variable, or cells of the same array.
    pub(crate) fn shares_storage(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Cell(first), Self::Cell(second)) => first.array == second.array,
            _ => self == other,
        }
    }

    /// Whether the two are plainly different places, when named in the same iteration.
    pub(crate) fn differs_from(&self, other: &Self) -> bool {
        let gap = |(a, b): (&Subscript, &Subscript)| a.affine()?.offset_from(b.affine()?);
        let mut gaps = self.subscripts().iter().zip(other.subscripts()).filter_map(gap);
        !self.shares_storage(other) || gaps.any(|gap| gap != 0)
    }

    /// Whether it may be a different place when `symbol` changes.
    pub(crate) fn varies_with(&self, symbol: impl Into<Symbol> + Copy) -> bool {
        self.subscripts().iter().any(|at| at.affine().is_none_or(|form| form.mentions(symbol)))
    }
}

impl Subscript {
    pub(crate) fn affine(&self) -> Option<&Affine> {
        if let Self::Affine(form) = self { Some(form) } else { None }
    }

    pub(crate) fn computed(&self) -> Option<ExpressionId> {
        if let Self::Computed(index) = *self { Some(index) } else { None }
    }
}

impl ArrayCell {
    /// The subscripts, if all are affine.
    pub(crate) fn forms(&self) -> Option<Vec<&Affine>> {
        self.subscripts.iter().map(Subscript::affine).collect()
    }
}
