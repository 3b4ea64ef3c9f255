//! Scalars that hand a value to the next iteration: *first-order recurrences*.
//!
//! ```c
//! for (int i = 0; i < n; i++) { out[i] = in[i] - previous; previous = in[i]; }
//! ```
//!
//! The new value of `previous` owes nothing to the old one, so all lanes can compute theirs at once.
//! Each lane's old value is then its neighbour's new one, and the first lane's is the last of the
//! strip before: one shuffle. The assignment must be able to move up to the first statement that
//! reads the old value. See Allen and Kennedy, "Optimizing Compilers for Modern Architectures" (2001),
//! section 5.3.

use super::body::Body;
use crate::loops::model::{Place, Role, StatementId, VariableId};

pub(super) fn find_handed_values(body: &mut Body) {
    let mut candidates = Vec::new();
    for variable in body.unsettled() {
        if let [assignment] = body.writers(&Place::Variable(variable))[..]
            && body.nest.statements[assignment].condition.is_none()
            && !body.readers(&Place::Variable(variable)).contains(&assignment)
        {
            candidates.push((variable, assignment));
        }
    }
    let first_use = |&(variable, assignment): &(VariableId, StatementId)| {
        body.readers(&Place::Variable(variable)).into_iter().fold(assignment, StatementId::min)
    };
    let mut places: Vec<_> = candidates.iter().map(first_use).collect();
    // One may hand on what another has handed to it, so the other must be computed no later.
    for _ in &candidates {
        for (giver, &(variable, _)) in candidates.iter().enumerate() {
            let readers = body.readers(&Place::Variable(variable));
            let takers = (0..places.len()).filter(|&it| readers.contains(&candidates[it].1));
            places[giver] = takers.map(|taker| places[taker]).fold(places[giver], StatementId::min);
        }
    }
    for ((variable, assignment), ahead_of) in candidates.into_iter().zip(places) {
        let is_in_the_way = |writer: &StatementId| (ahead_of..assignment).contains(writer);
        let is_ready = |read: &Place| !body.writers(read).iter().any(is_in_the_way);
        if body.nest.reads(assignment).all(is_ready) {
            body.roles.insert(assignment, Role::HandsOn { variable, ahead_of });
        }
    }
}
