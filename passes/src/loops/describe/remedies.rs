//! What removes the dependences on each scalar of a nest as it was written.
//!
//! A scalar is one cell, so it ties every iteration to every other. Unless a value really passes from
//! one to another, that is an accident of storage, for which there are these cures:
//!
//! - *forwarding* writes the value in place of each use, and *substitution* a counter's formula;
//! - *privatization* gives each iteration a copy, and *expansion* a cell of a new array.
//!
//! Where a value does pass, a *reduction* can still be split into partial results. See Allen and
//! Kennedy, "Optimizing Compilers for Modern Architectures" (2001), chapters 4 to 6.

use crate::loops::dependence::{Dependence, DependenceKind};
use crate::loops::math::{LoopId, Symbol};
use crate::loops::model::{Nest, Place, Statement, StatementId, VariableId};
use crate::loops::plan::Plan;
use crate::loops::tune::reductions::accumulations;

/// A scalar of the nest as written.
struct WrittenScalar<'a> {
    nest: &'a Nest,
    id: VariableId,
    name: &'a str,
    /// The loops around all of its accesses.
    around: &'a [LoopId],
}

/// A sentence for each scalar that has a dependence. `forwarded` is the same nest as the optimizer
/// sees it, unless nothing is left of that.
pub(super) fn remedies(
    Plan { nest, dependences, .. }: &Plan,
    forwarded: Option<&Plan>,
) -> Vec<String> {
    let mut sentences = Vec::new();
    for (id, variable) in &nest.variables {
        let own = dependences.values().filter(|edge| edge.from.place == Place::Variable(id));
        let (kinds, users) = (Vec::from_iter(own.map(Dependence::kind)), nest.users_of(id));
        let shared = users
            .iter()
            .map(|&user| nest.statements[users[0]].common_loops(&nest.statements[user]));
        let Some(around) = shared.min_by_key(|loops| loops.len()).filter(|_| !kinds.is_empty())
        else {
            continue;
        };
        let scalar = WrittenScalar { nest, id, name: &variable.name, around };
        let is_kept =
            |other: &&Plan| other.nest.variables.values().any(|kept| kept.name == variable.name);
        let remedy = match forwarded.filter(is_kept) {
            _ if around.is_empty() => outside_loops(&kinds),
            _ if scalar.readers().next().is_none() => scalar.when_unread(),
            Some(other) => scalar.when_kept(other),
            None => scalar.when_replaced(),
        };
        sentences.push(format!("`{}`: {remedy}", variable.name));
    }
    sentences
}

fn outside_loops(kinds: &[DependenceKind]) -> String {
    let remedy = |(is_flow, remedy)| {
        kinds.iter().any(|&kind| (kind == DependenceKind::Flow) == is_flow).then_some(remedy)
    };
    let remedies = [
        (true, "forwarding removes its flow dependences"),
        (false, "a new name for each of its values removes its anti and output dependences"),
    ];
    Vec::from_iter(remedies.into_iter().filter_map(remedy)).join(", and ")
}

impl WrittenScalar<'_> {
    fn readers(&self) -> impl Iterator<Item = StatementId> {
        let reads_it =
            |&id: &StatementId| self.nest.reads(id).any(|place| *place == Place::Variable(self.id));
        self.nest.statements.keys().filter(reads_it)
    }

    /// Whether each read comes after a write that is sure to run in the same iteration.
    fn is_written_first(&self) -> bool {
        let statements = &self.nest.statements;
        let precedes = |writer: &Statement, reader: &Statement| {
            let shared = writer.common_loops(reader);
            let is_shared =
                |symbol| !matches!(symbol, Symbol::Iteration(id) if !shared.contains(&id));
            let runs = writer.domain.clone().projected(is_shared);
            writer.location < reader.location
                && writer.condition.is_none()
                && runs.constraints().all(|bound| reader.domain.implies(&bound))
        };
        self.readers().all(|reader| {
            let mut writers =
                statements.values().filter(|it| it.target == Place::Variable(self.id));
            writers.any(|writer| precedes(writer, &statements[reader]))
        })
    }

    fn when_unread(&self) -> String {
        format!(
            "the nest never reads it, so expansion to `{}` removes its output dependences; only the last value written counts",
            self.cell(self.around)
        )
    }

    /// The remedy for a scalar that the optimizer does without.
    fn when_replaced(&self) -> String {
        if self.nest.induction_variables.iter().any(|name| name == self.name) {
            "it is an induction variable, which substitution replaces by a formula in the counters"
                .into()
        } else {
            format!("forwarding removes it; short of that, {}", self.privacy())
        }
    }

    /// The remedy for a scalar that the optimizer's nest has too.
    fn when_kept(&self, other @ Plan { nest, dependences, .. }: &Plan) -> String {
        let is_it = |place: &Place| place.cell().is_none() && nest.storage_name(place) == self.name;
        let flows = dependences
            .values()
            .filter(|edge| edge.kind() == DependenceKind::Flow && is_it(&edge.from.place));
        let is_written_first = self.is_written_first();
        let is_possible = |carrier: &LoopId| !(is_written_first && self.around.contains(carrier));
        let Some(carrier) = flows.filter_map(Dependence::carrier).filter(is_possible).min() else {
            let is_shared = |place: &Place| {
                place.variable().is_some_and(|id| nest.variables[id].private_to.is_empty())
            };
            let mut reads = nest.statements.keys().flat_map(|id| nest.reads(id));
            return if !is_written_first && reads.any(|place| is_it(place) && is_shared(place)) {
                format!(
                    "no value passes between iterations, so expansion to `{}` removes what the loops carry",
                    self.cell(self.around)
                )
            } else if nest.last_values.iter().any(|name| name == self.name) {
                format!("{}; its last value must be kept", self.privacy())
            } else {
                self.privacy()
            };
        };
        let over = nest.loop_name(carrier);
        let reductions = accumulations(other);
        let remedy = match reductions
            .iter()
            .find(|found| is_it(found.place) && found.loops.contains(&carrier))
        {
            Some(found) => {
                let caveat = if found.is_reorderable { "" } else { ", given `--fp reassociate`" };
                format!(
                    "it is a reduction by `{}` over `{over}`, which partial results remove{caveat}",
                    found.operator
                )
            }
            None => {
                let inner = Vec::from_iter((!self.around.contains(&carrier)).then_some(carrier));
                let cell = self.cell(&[self.around, &inner].concat());
                format!(
                    "it can pass a value from one iteration of `{over}` to a later one, a flow dependence that stays; expansion to `{cell}` removes the rest"
                )
            }
        };
        if self.around.contains(&carrier) {
            remedy
        } else {
            format!("{remedy}; {}", self.privacy())
        }
    }

    fn privacy(&self) -> String {
        let innermost = self.nest.loop_name(self.around[self.around.len() - 1]);
        match self.nest.variables[self.id].private_to.is_empty() {
            true => format!(
                "each iteration of `{innermost}` writes it first, so privatization or expansion to `{}` removes what that loop carries",
                self.cell(self.around)
            ),
            false => format!(
                "it is declared in the loop, and so is private to each iteration of `{innermost}`"
            ),
        }
    }

    fn cell(&self, loops: &[LoopId]) -> String {
        let subscripts = loops.iter().map(|&id| format!("[{}]", self.nest.loops[id].name));
        self.name.to_owned() + &subscripts.collect::<String>()
    }
}
