//! Whether a private scalar still fits in one register under a new schedule.
//!
//! It does if the schedule finishes one of the iterations that the scalar is private to before it
//! starts another: if the loops around all of its users begin with loops that fix those iterations
//! and depend on no others.

use loupec_ir::Type;

use super::{Level, Schedule};
use crate::loops::math::{Matrix, Symbol};
use crate::loops::model::Nest;

impl Schedule {
    /// For each variable, the loops in each of whose iterations it is a new one, or none if one
    /// register is not enough for it.
    pub(crate) fn privacies<'a>(&'a self, nest: &Nest) -> Vec<Option<Vec<&'a Level>>> {
        let placements = self.placements();
        let privacy = |variable: usize| {
            let own = &nest.variables[variable];
            let users = if own.private_to.is_empty() || own.ty == Type::VOID {
                Vec::new()
            } else {
                nest.users_of(variable)
            };
            let placed: Vec<_> =
                placements.iter().filter(|placement| users.contains(&placement.0)).collect();
            let Some((first, around)) = placed.first() else { return Some(Vec::new()) };
            let mut fixed = Vec::new();
            for (depth, &level) in around.iter().enumerate() {
                let row = &level.rows[first];
                let is_private =
                    |symbol| own.private_to.iter().any(|&it| symbol == Symbol::Iteration(it));
                let is_shared = placed.iter().all(|(user, _)| level.rows.get(user) == Some(row));
                (is_shared && row.symbols().all(is_private)).then_some(())?;
                if level.manner.visits_points() {
                    fixed.push(
                        own.private_to
                            .iter()
                            .map(|&it| row.coefficient(Symbol::Iteration(it)))
                            .collect(),
                    );
                    if fixed.len() >= own.private_to.len()
                        && Matrix::orthogonal_to(own.private_to.len(), &fixed)?.is_empty()
                    {
                        return Some(around[..=depth].to_vec());
                    }
                }
            }
            None
        };
        (0..nest.variables.len()).map(privacy).collect()
    }
}
