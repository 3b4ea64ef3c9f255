//! Undoing SSA for the scalars that loops carry: `%sum.1`, `%sum.2` and `%sum.3` are `sum` again.
//!
//! Any choice here is correct, because a value that is overwritten too early gets a
//! [copy](super::statements). The aim is the variables that the programmer wrote.

use loupec_ir::{Block, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::forms::Forms;
use super::memory::Accesses;
use super::scopes::Scopes;
use crate::loops::model::{Memory, Start, Variable};

#[derive(Default)]
pub(super) struct Variables {
    pub(super) all: Vec<Variable>,
    /// The variable of each header parameter that is not a counter, and of the values that are
    /// assigned to one on the way round.
    pub(super) homes: FxHashMap<Value, usize>,
    /// The variable that stands for each scalar in memory.
    pub(super) of_array: FxHashMap<usize, usize>,
}

impl Variables {
    /// `assigned` holds the merges that are to be an assignment on each path, not a `?:`.
    pub(super) fn new(
        forms: &Forms,
        scopes: &Scopes,
        accesses: &Accesses,
        assigned: &FxHashSet<Value>,
    ) -> Self {
        let (region, function) = (forms.region, forms.region.function);
        let mut tracer =
            Tracer { forms, assigned, found: Self::default(), seen: FxHashSet::default() };
        for (index, shape) in region.loops.iter().enumerate() {
            let loops = &scopes.of_block[&shape.header].loops;
            for &parameter in function[shape.header]
                .parameters
                .iter()
                .filter(|it| !forms.counters.contains_key(it))
            {
                let fresh = tracer.found.all.len();
                let variable = *tracer.found.homes.entry(parameter).or_insert(fresh);
                if variable == fresh {
                    let initial = region.argument((shape.preheader, 0), parameter);
                    tracer.found.all.push(Variable {
                        name: region.name(parameter, "carried"),
                        ty: function.type_of(parameter),
                        private_to: loops[..loops.len() - 1].to_vec(),
                        start: if index == 0 { Start::Value(initial) } else { Start::Nothing },
                    });
                }
                for &edge in &shape.back_edges {
                    tracer.trace(region.argument(edge, parameter), variable, &shape.body, true);
                }
            }
        }
        let mut found = tracer.found;
        for load_or_store in region.instructions().filter(|&value| !region.is_invariant(value)) {
            let Some(cell) = accesses.cells.get(&load_or_store).filter(|it| it.indices.is_empty())
            else {
                continue;
            };
            let array = &accesses.arrays[cell.array];
            if let Memory::Given { base, .. } = array.memory
                && region.is_named(base)
                && !found.of_array.contains_key(&cell.array)
            {
                found.of_array.insert(cell.array, found.all.len());
                let (name, ty) = (array.name.clone(), array.element.into());
                found.all.push(Variable {
                    name,
                    ty,
                    private_to: Vec::new(),
                    start: Start::Memory(base),
                });
            }
        }
        found
    }
}

struct Tracer<'a> {
    forms: &'a Forms<'a>,
    assigned: &'a FxHashSet<Value>,
    found: Variables,
    seen: FxHashSet<Value>,
}

impl Tracer<'_> {
    /// Walks back from `value` through the other versions of `variable` in a loop's `body`.
    /// `is_assignment` says whether the variable must come to hold this very value.
    fn trace(&mut self, value: Value, variable: usize, body: &[Block], is_assignment: bool) {
        let (region, function) = (self.forms.region, self.forms.region.function);
        let own = &self.found.all[variable];
        let Some(block) = region.block_of(value).filter(|block| body.contains(block)) else {
            return;
        };
        let is_version = region.name(value, "") == own.name && function.type_of(value) == own.ty;
        let is_free = !region.is_invariant(value) && !self.forms.counters.contains_key(&value);
        if !is_free || !(is_version || is_assignment) || !self.seen.insert(value) {
            return;
        }
        let is_merge = function.instruction(value).is_none();
        if let Some(inner) = region.headed_by(block) {
            let mut neighbours = function[block].parameters.iter();
            if is_merge && !neighbours.any(|it| self.found.homes.get(it) == Some(&variable)) {
                self.found.homes.insert(value, variable);
                self.trace(
                    region.argument((region.loops[inner].preheader, 0), value),
                    variable,
                    body,
                    true,
                );
            }
            return;
        }
        let is_assigned = self.assigned.contains(&value);
        if is_assigned || is_assignment && is_version && self.is_read(&own.name) {
            self.found.homes.insert(value, variable);
        }
        let sources = match is_merge {
            true => region
                .edges_into(block)
                .into_iter()
                .map(|edge| region.argument(edge, value))
                .collect(),
            false => function.operands(value).to_vec(),
        };
        sources.into_iter().for_each(|source| self.trace(source, variable, body, is_assigned));
    }

    /// Whether an iteration reads what an earlier one left in the variable. If none does, the
    /// variable is assigned once, at the end of the body, and its readers get the value directly.
    fn is_read(&self, name: &str) -> bool {
        let (region, function) = (self.forms.region, self.forms.region.function);
        let is_carried = |&operand: &Value| {
            let is_in_header =
                region.block_of(operand).is_some_and(|block| region.headed_by(block).is_some());
            is_in_header
                && function.instruction(operand).is_none()
                && region.name(operand, "") == name
        };
        region.instructions().any(|value| function.operands(value).iter().any(is_carried))
    }
}
