//! Privatization: which scalars each iteration, lane or task of a loop can have a copy of.
//!
//! A scalar that is private in the source still fits in one register if the schedule finishes one
//! of the iterations that it is private to before it starts another: if the loops around all of its
//! users begin with loops that fix those iterations and depend on no others. The accumulator of a
//! reduction can be private too, if the copies are combined afterwards.

use loupec_ir::Type;

use super::{LoopNode, Placement, Schedule};
use crate::loops::math::{Matrix, Symbol};
use crate::loops::model::{Accumulator, Combiner, Nest, Place, ScalarVariable, VariableId};

impl Schedule {
    /// Each variable with the loops in each of whose iterations it is a new one, or with none if
    /// one register is not enough for it.
    pub(crate) fn privatization(&self, nest: &Nest) -> Vec<(VariableId, Option<Vec<&LoopNode>>)> {
        let placements = self.placements();
        nest.variables.keys().map(|id| (id, private_levels(nest, id, &placements))).collect()
    }

    /// The variables for which one register is not enough.
    pub(crate) fn needing_expansion(&self, nest: &Nest) -> Vec<VariableId> {
        let needy = self.privatization(nest).into_iter().filter(|(_, levels)| levels.is_none());
        needy.map(|(variable, _)| variable).collect()
    }
}

fn private_levels<'a>(
    nest: &Nest,
    variable: VariableId,
    placements: &[Placement<'a>],
) -> Option<Vec<&'a LoopNode>> {
    let ScalarVariable { private_to, ty, .. } = &nest.variables[variable];
    let is_exempt = private_to.is_empty() || *ty == Type::VOID;
    let users = if is_exempt { Vec::new() } else { nest.users_of(variable) };
    let placed: Vec<_> = placements.iter().filter(|(id, _)| users.contains(id)).collect();
    let Some((first, around)) = placed.first() else { return Some(Vec::new()) };
    let is_private = |symbol| matches!(symbol, Symbol::Iteration(id) if private_to.contains(&id));
    let mut fixed = Vec::new();
    for (depth, level) in around.iter().enumerate() {
        let row = &level.rows[first];
        let is_common = placed.iter().all(|(user, _)| level.rows.get(user) == Some(row));
        if !is_common || !row.symbols().all(is_private) {
            break;
        }
        fixed.extend(level.kind.is_point_loop().then(|| row.as_row(private_to)));
        if fixed.len() >= private_to.len()
            && Matrix::orthogonal_to(private_to.len(), &fixed).ok()?.rows.is_empty()
        {
            return Some(around[..=depth].to_vec());
        }
    }
    None
}

impl LoopNode {
    /// The places that the loop only ever updates as one reduction, and that stay the same in it.
    pub(crate) fn possible_accumulators(
        &self,
        nest: &Nest,
        allows_cells: bool,
    ) -> Vec<Accumulator> {
        let mut found: Vec<Accumulator> = Vec::new();
        for (id, statement) in self.statements().map(|id| (id, &nest.statements[id])) {
            let Some(reduction) = statement.reduction.filter(|update| update.is_reorderable) else {
                continue;
            };
            let (place, combiner) = (&statement.target, reduction.combiner);
            let in_innermost_lanes = allows_cells && self.is_innermost();
            let is_one_place = match *place {
                Place::Variable(variable) => {
                    nest.variables[variable].private_to.is_empty()
                        || !nest.users_of(variable).into_iter().all(|user| self.contains(user))
                }
                Place::Cell(_) => {
                    let stays_put = |source| !place.varies_with(source);
                    // A search keeps no cell in a register.
                    in_innermost_lanes
                        && !nest.is_search()
                        && self.source_loop(id).is_some_and(stays_put)
                }
            };
            let only_updates = self.statements().all(|id| {
                let other = &nest.statements[id];
                let is_at_hand = other.after_checks.is_empty() && other.may_always_run()
                    || place.cell().is_none();
                let is_update = other.target == *place && other.reduction == Some(reduction);
                let mut touched = nest.places(id).filter(|touched| touched.shares_storage(place));
                touched.all(|touched| touched == place && is_update && is_at_hand)
            });
            // `x = x && c` makes 1 of 5, so its partial results must each have had an update.
            let is_combinable = !matches!(combiner, Combiner::Logical(_))
                || in_innermost_lanes
                || statement.loops.len() == 1 && self.rows.len() == 1;
            let is_new = found.iter().all(|known| known.place != *place);
            if is_one_place && only_updates && is_combinable && is_new {
                found.push(Accumulator { place: place.clone(), combiner });
            }
        }
        found
    }
}
