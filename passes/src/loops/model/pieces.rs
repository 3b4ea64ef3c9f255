//! What is known of subscripts and parameters that are affine only in pieces, such as `i % 2`.
//!
//! The new code computes those as it does any other expression. The pieces only sharpen dependences.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ExpressionId;
use crate::loops::math::{Affine, Polyhedron, Symbol};

/// The parts of an access's domain, each with the form that a subscript has there.
pub(crate) type Piecewise = Vec<(Polyhedron, Affine)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Pieces {
    /// How parameters such as `n / 2` are tied to others: one of these holds, if there are any.
    pub(crate) parameters: Vec<Polyhedron>,
    /// The parameters of that kind which those say nothing of.
    pub(crate) untied: Vec<Symbol>,
    /// For each computed subscript, its pieces in all the accesses that have it, if all have some.
    subscripts: FxHashMap<ExpressionId, Option<Arc<Piecewise>>>,
}

impl Pieces {
    /// Adds what one access knows of a subscript.
    pub(crate) fn add(&mut self, subscript: ExpressionId, pieces: Option<&Piecewise>) {
        let all = self.subscripts.entry(subscript).or_insert(Some(Arc::default()));
        let (Some(known), Some(pieces)) = (&mut *all, pieces) else { return *all = None };
        for piece @ (part, form) in pieces {
            let is_same = |(other, its_form): &(Polyhedron, Affine)| {
                its_form == form && other.constraints().eq(part.constraints())
            };
            if !known.iter().any(is_same) {
                Arc::make_mut(known).push(piece.clone());
            }
        }
    }

    pub(crate) fn of(&self, subscript: ExpressionId) -> Option<&Arc<Piecewise>> {
        self.subscripts.get(&subscript)?.as_ref()
    }
}
