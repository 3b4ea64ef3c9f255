//! Last values: a scalar that the nest only assigns needs only the last of those assignments.

use super::{ExpressionId, Nest, Place, Start, StatementId, VariableId};
use crate::loops::math::{Affine, LoopId};

/// The value at which a counter that outlives the nest, such as a global one, is left.
#[derive(Clone, Debug)]
pub(crate) struct FinalCount {
    pub(crate) variable: VariableId,
    pub(crate) value: ExpressionId,
    /// The last iteration of each loop around the counter's own.
    pub(crate) iterations: Vec<(LoopId, Affine)>,
    /// Forms that are at least zero there, unless the counter's loop is never reached.
    pub(crate) constraints: Vec<Affine>,
}

impl Nest {
    /// Narrows an assignment that no one in the nest reads to the last iteration that makes it.
    pub(crate) fn keep_only_last_values(&mut self) {
        let mut moved = Vec::new();
        for variable in self.variables.keys() {
            let [user] = self.users_of(variable)[..] else { continue };
            let (data, statement) = (&self.variables[variable], &self.statements[user]);
            let is_read = self.reads(user).any(|read| *read == Place::Variable(variable));
            if is_read || statement.condition.is_some() || !data.ty.scalar.is_element() {
                continue;
            }
            let bounds = self.last_bounds(user);
            self.last_values.extend((!bounds.is_empty()).then(|| data.name.clone()));
            if let Some(count) = self.as_final_count(variable, user, &bounds) {
                self.final_counts.push(count);
                moved.push(user);
            }
            let is_last = |(id, upper): (LoopId, Affine)| upper.opposite() - upper.coefficient(id);
            self.statements[user].domain.extend(bounds.into_iter().map(is_last));
        }
        let all = std::mem::take(&mut self.statements).into_iter();
        self.statements = all.filter(|(id, _)| !moved.contains(id)).map(|(_, kept)| kept).collect();
    }

    /// From the inside out, the loops around a statement that have a last iteration for it, each
    /// with its upper bound.
    fn last_bounds(&self, statement: StatementId) -> Vec<(LoopId, Affine)> {
        let constraints: Vec<_> = self.statements[statement].domain.constraints().collect();
        let mut found: Vec<(LoopId, Affine)> = Vec::new();
        for &id in self.statements[statement].loops.iter().rev() {
            let bounds = || constraints.iter().filter(|bound| bound.mentions(id));
            // If an inner loop's bounds depend on this one, the last iteration may skip it.
            let is_free =
                bounds().all(|bound| !found.iter().any(|&(inner, _)| bound.mentions(inner)));
            let upper: Vec<_> = bounds().filter(|bound| bound.coefficient(id) < 0).collect();
            let (&[upper], true) = (&upper[..], is_free) else { break };
            found.push((id, upper.clone()));
        }
        found
    }

    /// The source has no statement that assigns an inner loop's counter after that loop. Made after
    /// the whole nest, the assignment leaves a perfect nest perfect.
    fn as_final_count(
        &self,
        variable: VariableId,
        id: StatementId,
        bounds: &[(LoopId, Affine)],
    ) -> Option<FinalCount> {
        let (data, statement) = (&self.variables[variable], &self.statements[id]);
        let is_counter = self.loops.values().any(|source| source.name == data.name);
        let has_deeper = self.statements.values().any(|other| other.loops.len() > bounds.len());
        let is_movable = data.start != Start::Nothing
            && self.reads(id).next().is_none()
            && bounds.len() == statement.loops.len()
            && bounds.iter().all(|(id, upper)| upper.coefficient(*id) == -1);
        (is_counter && has_deeper && is_movable).then(|| FinalCount {
            variable,
            value: statement.value,
            iterations: bounds.iter().map(|(id, upper)| (*id, upper.clone() + *id)).collect(),
            constraints: statement.domain.constraints().collect(),
        })
    }
}
