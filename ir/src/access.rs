//! The operands that name an array element.

use crate::{Function, Opcode, Operands, Value};

/// One subscript after the first, with the extent of its dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subscript {
    /// The `i64` index.
    pub index: Value,
    /// The `i64` extent.
    pub extent: Value,
}

/// The element that a `load`, `store` or `element` names, such as `%a[%i][%j of %m]`.
///
/// Its operands are the base pointer, then the first index, then an index and an extent for each
/// further dimension; the element lies `i * m + j` elements past the base. With no subscripts it
/// is the element at the base, and with one it is a machine's addressing mode.
///
/// Whoever emits a `load` or `store` sees to it, usually with `check.bounds`, that each inner
/// index lies within its extent and that the element lies within the base's array. So two accesses
/// with one base and the same extents meet only if they meet in every dimension. Memory is only
/// ever accessed as the type that it was declared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access<'a> {
    operands: &'a [Value],
}

impl<'a> Access<'a> {
    /// The operands for `base[first][inner]...`.
    pub fn operands_for(base: Value, first: Value, inner: &[Subscript]) -> Operands {
        let inner = inner.iter().flat_map(|subscript| [subscript.index, subscript.extent]);
        [base, first].into_iter().chain(inner).collect()
    }

    /// The base pointer, then the indices and extents.
    pub fn operands(self) -> &'a [Value] {
        self.operands
    }

    /// The pointer that the subscripts count from.
    pub fn base(self) -> Value {
        self.operands[0]
    }

    /// The number of subscripts.
    pub fn rank(self) -> usize {
        self.operands.len() / 2
    }

    /// The first index, unless there are no subscripts.
    pub fn first(self) -> Option<Value> {
        self.operands.get(1).copied()
    }

    /// The subscripts after the first.
    pub fn inner(self) -> impl DoubleEndedIterator<Item = Subscript> + 'a {
        let pairs = self.operands.get(2..).unwrap_or_default().chunks_exact(2);
        pairs.map(|pair| Subscript { index: pair[0], extent: pair[1] })
    }

    /// Every index, outermost first.
    pub fn indices(self) -> impl Iterator<Item = Value> + 'a {
        self.first().into_iter().chain(self.inner().map(|subscript| subscript.index))
    }
}

impl Function {
    /// The element that `value` names, if it is a `load`, `store` or `element`.
    pub fn access(&self, value: Value) -> Option<Access<'_>> {
        match self.operation(value)? {
            (Opcode::Load | Opcode::Element(_), operands) | (Opcode::Store, [_, operands @ ..]) => {
                Some(Access { operands })
            }
            _ => None,
        }
    }
}
