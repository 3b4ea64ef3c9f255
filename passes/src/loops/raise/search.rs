//! Searches: lone loops that may leave early, on what they read.
//!
//! ```c
//! for (i = 0; i < n; i++) if (a[i] == key) break;
//! while (text[i] != 0) i++;
//! ```
//!
//! No formula says how long such a loop runs. So its model is of a stretch of iterations in which
//! nothing special happens: each way out is a check, and new code hands over to the original loop before
//! one fails. The stretch may therefore end anywhere. It ends where the counter would fail a test, or
//! a subscript its check, so that lanes can read ahead and stay within their arrays.

use loupec_ir::Opcode::CheckBounds;
use loupec_ir::Value;

use super::counters::lower_bounds;
use super::domains::{Domain, DomainFinder};
use super::forms::AffineTest;
use super::{Refusal, refuse};
use crate::loops::math::{Affine, LoopId, Polyhedron};
use crate::loops::model::SourceLoop;

const ID: LoopId = LoopId::OUTERMOST;

impl DomainFinder<'_, '_> {
    pub(super) fn add_search(&mut self, outside: Domain) -> Result<(), Refusal> {
        let shape = &self.region.loops[ID];
        let Some(inside) = self.bound_search(&outside) else {
            return refuse(self.region.function[shape.header].location, "it is no search");
        };
        self.add_block(shape.header, &inside)?;
        shape.body.iter().try_for_each(|&block| self.add_block(block, &inside))
    }

    /// Finds the counters, and returns the domain of the stretch.
    fn bound_search(&mut self, outside: &Domain) -> Option<Domain> {
        let (region, function, shape) = (self.region, self.region.function, &self.region.loops[ID]);
        let is_check = |&value: &Value| function.opcode(value) == Some(CheckBounds);
        let checks: Vec<_> = region.instructions().filter(is_check).collect();
        let (counter, step) = function[shape.header].parameters.iter().find_map(|&parameter| {
            let is_subscript = checks.iter().any(|&check| self.feeds(parameter, check, 8));
            Some((parameter, self.constant_step(ID, parameter).filter(|_| is_subscript)?))
        })?;
        if self.resumes(region.argument(shape.entry(), counter)) {
            return None;
        }
        let (offset, firsts) = self.start(ID, counter, step, outside)?;
        self.forms.counters.insert(counter, (Affine::from(ID) * step + offset.clone()).into());
        if let [first] = &firsts[..] {
            self.add_followers(ID, Affine::from(ID) - first.clone(), outside);
        }

        let (mut limits, mut leaves_on_data) = (AffineTest::default(), false);
        for &block in [shape.header].iter().chain(&shape.body) {
            let Some(stays) = region.way_out(block) else { continue };
            match self.forms.test(stays, &[ID], &Polyhedron::default()) {
                Some(test) if test.constraints.iter().all(is_upper_bound) => {
                    self.found.bounding.push(block);
                    limits.constraints.extend(test.constraints);
                    limits.needs.extend(test.needs);
                }
                _ => leaves_on_data = true,
            }
        }
        let rooms = checks.iter().filter_map(|&check| self.room(check)).flatten();
        limits.constraints.extend(Vec::from_iter(rooms.filter(is_upper_bound)));
        if !leaves_on_data || limits.constraints.is_empty() {
            return None;
        }

        self.note_extent(ID, Some((&firsts, &limits)));
        let bounds = [lower_bounds(ID, &firsts), limits.constraints].concat();
        let inside = outside.around(ID, shape.header, bounds);
        inside.constraints.iter().for_each(|form| self.guard.demand_modest(function, form));
        let (name, location) = (region.name(counter, "counter"), function[shape.header].location);
        let header = shape.header;
        self.found.loops.push(SourceLoop { name, shadows: 0, header, location, step, offset });
        self.demand(&limits.needs, &inside).then_some(inside)
    }

    /// Whether a search starts where the loop around it has got to, as in a partition or a scanner.
    /// Such searches share one pass over the array between them, so most are too short for lanes.
    fn resumes(&self, start: Value) -> bool {
        let (induction, function) = (&self.region.around.induction, self.region.function);
        induction.forest[self.region.loops[ID].natural].parent.is_some_and(|outer| {
            function[induction.forest[outer].header].parameters.contains(&start)
                && induction.constant_step(function, outer, start).is_none()
        })
    }

    /// How far the subscript of a check is from the two ends of its array.
    fn room(&mut self, check: Value) -> Option<[Affine; 2]> {
        let mut form = |position: usize| {
            let form = self.forms.of(self.region.function.operands(check)[position])?;
            form.polynomial.as_affine().filter(|_| form.lies_in(&[ID]))
        };
        let (index, low, high) = (form(0)?, form(1)?, form(2)?);
        Some([index.clone() - low, high - index - 1])
    }
}

fn is_upper_bound(constraint: &Affine) -> bool {
    constraint.coefficient(ID) < 0
}
