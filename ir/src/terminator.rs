//! How control leaves a block.

use std::slice;

use crate::{Block, Location, Value};

/// A way into a block, with a value for each of that block's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// Where control goes.
    pub target: Block,
    /// What the target's parameters become.
    pub arguments: Vec<Value>,
}

impl Edge {
    /// The edge that passes `arguments` to `target`.
    pub fn new(target: Block, arguments: &[Value]) -> Self {
        Self { target, arguments: arguments.to_vec() }
    }
}

/// The last thing that a block does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Terminator {
    /// Goes on elsewhere.
    Jump(Edge),
    /// Takes the first edge if the `bool` is true and the second if it is false. Both may lead to
    /// the same block.
    Branch {
        /// What decides.
        condition: Value,
        /// The edges for true and for false.
        edges: [Edge; 2],
        /// The test's place in the source.
        location: Location,
    },
    /// Leaves the function, with a value unless its result is `void`.
    Return(Option<Value>),
    /// Control never gets here, as after `exit`. If it does, that is a run-time error.
    #[default]
    Unreachable,
}

impl Terminator {
    /// The edges that leave the block.
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => slice::from_ref(edge),
            Self::Branch { edges, .. } => edges,
            Self::Return(_) | Self::Unreachable => &[],
        }
    }

    /// The edges that leave the block, to be changed.
    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => slice::from_mut(edge),
            Self::Branch { edges, .. } => edges,
            Self::Return(_) | Self::Unreachable => &mut [],
        }
    }

    /// The target of each edge.
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.edges().iter().map(|edge| edge.target)
    }

    /// The value that the terminator itself reads: a condition or a result.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Self::Branch { condition, .. } => Some(condition),
            Self::Return(result) => result,
            Self::Jump(_) | Self::Unreachable => None,
        }
    }

    /// Every value that is read or passed along an edge.
    pub fn uses(&self) -> impl Iterator<Item = Value> + '_ {
        let arguments = self.edges().iter().flat_map(|edge| edge.arguments.iter().copied());
        self.operand().into_iter().chain(arguments)
    }

    /// Replaces every value that is read or passed along an edge.
    pub fn map_uses(&mut self, mut replace: impl FnMut(Value) -> Value) {
        if let Self::Branch { condition: value, .. } | Self::Return(Some(value)) = self {
            *value = replace(*value);
        }
        for argument in self.edges_mut().iter_mut().flat_map(|edge| &mut edge.arguments) {
            *argument = replace(*argument);
        }
    }
}
