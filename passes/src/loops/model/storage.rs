//! Scalar expansion: giving a private scalar a cell for each iteration.
//!
//! A private scalar needs one register as long as each iteration finishes with it before the next
//! begins. A schedule that interleaves iterations needs more: the array cell that the scalar ends
//! up in anyway, or failing that a temporary array.
//!
//! See Allen and Kennedy, "Optimizing Compilers for Modern Architectures" (2001), section 5.3.

use super::{Array, ArrayCell, Memory, Nest, Place, ScalarVariable, Subscript, VariableId};
use crate::loops::math::{Affine, Formula, LoopId, Polyhedron};

/// The greatest extent of a temporary array, which must not exhaust a memory that was enough before.
const LONGEST_TEMPORARY: i64 = 1 << 24;

impl Nest {
    /// The cell that `variable` can live in: `c[i][j]` for `sum = 0; ...; c[i][j] = sum;`.
    ///
    /// The variable's last user must overwrite the cell in every iteration, and nothing may touch
    /// that array while the variable is in use, so that no one sees the values on the way.
    pub(crate) fn final_cell(&self, variable: VariableId) -> Option<&Place> {
        let users = self.users_of(variable);
        let (&first, &last) = (users.first()?, users.last()?);
        let ScalarVariable { private_to, ty, .. } = &self.variables[variable];
        let (closing, cell) = (&self.statements[last], &self.statements[last].target);
        let always_runs = closing.condition.is_none()
            && closing.after_checks.is_empty()
            && closing.loops == *private_to
            && users.iter().all(|&user| {
                let domain = &self.statements[user].domain;
                closing.domain.constraints().all(|constraint| domain.implies(&constraint))
            });
        let before = self.statements.keys().filter(|id| (first..last).contains(id));
        let mut touched = before.flat_map(|id| self.places(id)).chain(self.reads(last));
        let is_undisturbed = !touched.any(|place| place.shares_storage(cell));
        let fits = cell.cell()?.forms().is_some() && self.element_type(cell) == *ty;
        let is_in_order = self.statements.values().all(|statement| statement.piece_of.is_none());
        (always_runs && is_in_order && is_undisturbed && fits).then_some(cell)
    }

    /// Moves `variable` into its [final cell](Self::final_cell), if it has one.
    pub(crate) fn map_onto_cell(&mut self, variable: VariableId) -> Option<Place> {
        let cell = self.final_cell(variable)?.clone();
        let closing = *self.users_of(variable).last()?;
        self.redirect(variable, &cell);
        // `c[i][j] = sum` has become `c[i][j] = c[i][j]`, which needs no iterations.
        let closing = &mut self.statements[closing];
        if self.expressions[closing.value].place() == Some(&cell) {
            closing.domain = Polyhedron::empty();
        }
        Some(cell)
    }

    /// Moves `variable` into a new array, with a dimension for each of `loops`.
    pub(crate) fn expand(&mut self, variable: VariableId, loops: &[LoopId]) -> Option<Place> {
        let ScalarVariable { name, ty, .. } = self.variables[variable].clone();
        let element = Some(ty.scalar).filter(|scalar| scalar.is_element())?;
        let mut ranges = Vec::new();
        for iteration in loops.iter().copied().map(Affine::from) {
            let (mut floors, mut ceilings) = (Vec::new(), Vec::new());
            for user in self.users_of(variable) {
                floors.push(Formula::floor_of(&iteration, &self.statements[user].domain)?);
                ceilings.push(Formula::ceiling_of(&iteration, &self.statements[user].domain)?);
            }
            ranges.push([Formula::least(floors), Formula::greatest(ceilings)]);
        }
        // The array is allocated even if the loops around its users are empty.
        ranges.iter().flatten().for_each(|end| self.guard.insist_on(end));
        ranges.iter().for_each(|range| self.guard.limit_range(range, LONGEST_TEMPORARY));
        let array = self.arrays.push(Array { name, element, memory: Memory::Temporary { ranges } });
        let subscripts = loops.iter().map(|&id| Subscript::Affine(id.into())).collect();
        let place = Place::Cell(ArrayCell { array, subscripts });
        self.redirect(variable, &place);
        Some(place)
    }

    pub(crate) fn is_temporary(&self, place: &Place) -> bool {
        let memory = place.cell().map(|cell| &self.arrays[cell.array].memory);
        matches!(memory, Some(Memory::Temporary { .. }))
    }

    fn redirect(&mut self, variable: VariableId, place: &Place) {
        let old = Place::Variable(variable);
        self.expressions.redirect(&old, place);
        for statement in self.statements.values_mut().filter(|statement| statement.target == old) {
            statement.target = place.clone();
        }
    }
}
