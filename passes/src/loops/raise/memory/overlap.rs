//! Dependences are sought only within an array, so the guard must see that no two overlap.

use cranelift_entity::PrimaryMap;
use loupec_ir::Opcode::{CheckBounds, Store};
use loupec_ir::{Location, Value};

use super::{AccessFinder, Group};
use crate::analysis::element_count;
use crate::loops::math::{Affine, LoopId, Polyhedron};
use crate::loops::model::ArrayId;
use crate::loops::model::guard::{Clause, Span};
use crate::loops::raise::domains::Domain;
use crate::loops::raise::{Refusal, refuse};

impl AccessFinder<'_, '_> {
    /// Makes the guard demand that no array that is written overlaps another.
    pub(super) fn keep_apart(
        &mut self,
        groups: &PrimaryMap<ArrayId, Group>,
    ) -> Result<(), Refusal> {
        let is_store = |&member: &Value| self.function.opcode(member) == Some(Store);
        for second in groups.keys() {
            for first in groups.keys().take_while(|&first| first < second) {
                let [a, b] = [first, second].map(|array| self.found.arrays[array].clone());
                if groups[first].members.iter().chain(&groups[second].members).any(is_store)
                    && a.element == b.element
                    && self.region.may_overlap(groups[first].base, groups[second].base)
                {
                    let [Some(a), Some(b)] = [first, second].map(|id| self.span(id, &groups[id]))
                    else {
                        let reason = format!(
                            "there is no telling whether `{}` and `{}` overlap",
                            a.name, b.name
                        );
                        return refuse(Location::UNKNOWN, reason);
                    };
                    if !a.rows.is_empty() && !b.rows.is_empty() {
                        self.guard.add(Clause::Apart([a, b].into()));
                    }
                }
            }
        }
        Ok(())
    }

    fn span(&mut self, array: ArrayId, Group { base, members }: &Group) -> Option<Span> {
        let mut span = Span { array, rows: Vec::new() };
        let parts = |&member| self.reach(*base, member).into_iter().map(move |part| (member, part));
        for (member, domain) in Vec::from_iter(members.iter().flat_map(parts)) {
            let subscript = self.found.cells[&member].subscripts.first().cloned();
            let rows = match subscript.unwrap_or(Ok(Affine::default())) {
                _ if domain.is_empty() => continue,
                Ok(form) => [form.clone(), form],
                Err(index) => self.range_of_first(*base, index, member)?,
            };
            self.guard.cover(self.function, &mut span, rows, &domain)?;
        }
        Some(span)
    }

    /// The iterations in which the new code may make an access, be it only to put back what it found.
    fn reach(&self, base: Value, member: Value) -> Vec<Polyhedron> {
        let (cell, domain) = (&self.found.cells[&member], self.domain(member));
        if cell.subscripts.is_empty() && self.region.is_named(base) {
            // A scalar is loaded ahead of the nest and stored after it, whatever runs in between.
            vec![Polyhedron::default()]
        } else if cell.is_proved {
            vec![domain.polyhedron()]
        } else {
            domain.parts().into_iter().map(|part| part.polyhedron).collect()
        }
    }

    /// Bounds on a first subscript that is not affine: those of the array, or of any check on it.
    fn range_of_first(&mut self, base: Value, index: Value, member: Value) -> Option<[Affine; 2]> {
        let Some(&check) = self.region.checks_of(CheckBounds, index, member).first() else {
            let count = element_count(self.function, &self.region.around.module.globals, base)?;
            let (count, rank) =
                (Affine::from(count as i64), self.found.cells[&member].subscripts.len());
            return (rank == 1 && count.is_modest()).then(|| [0.into(), count - 1]);
        };
        let outside = Domain::outside(self.region.loops[LoopId::OUTERMOST].preheader);
        let [low, high] =
            [1, 2].map(|end| self.affine(self.function.operands(check)[end], &outside));
        Some([low?, high? - 1])
    }
}
