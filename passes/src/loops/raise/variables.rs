//! Undoing SSA for the scalars that loops carry: `%sum.1`, `%sum.2` and `%sum.3` are `sum` again.
//!
//! Any choice here is correct, because a value that is overwritten too early gets a
//! [copy](super::statements). The aim is the variables that the programmer wrote.

use cranelift_entity::PrimaryMap;
use loupec_ir::{Block, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::forms::Forms;
use super::statements::Raised;
use crate::analysis::uses_in;
use crate::loops::math::LoopId;
use crate::loops::model::{Array, ArrayId, Memory, ScalarVariable, Start, VariableId};

#[derive(Default)]
pub(super) struct Scalars {
    pub(super) all: PrimaryMap<VariableId, ScalarVariable>,
    /// The variable of each header parameter that is not a counter, and of the values that are
    /// assigned to one on the way round.
    pub(super) of_value: FxHashMap<Value, VariableId>,
    /// The variable that stands for each scalar in memory.
    pub(super) of_array: FxHashMap<ArrayId, VariableId>,
}

impl Scalars {
    /// `assigned` holds the merges that are to be an assignment on each path, not a `?:`.
    pub(super) fn new(
        Raised { forms, domains, accesses }: Raised,
        assigned: &FxHashSet<Value>,
    ) -> Self {
        let (region, function, (found, seen)) =
            (forms.region, forms.region.function, Default::default());
        let mut tracer = Tracer { forms, assigned, found, seen, is_used: false };
        for (id, shape) in &region.loops {
            let (loops, parameters) =
                (&domains.of_block[&shape.header].loops, &function[shape.header].parameters);
            for &parameter in parameters.iter().filter(|value| !forms.counters.contains_key(value))
            {
                let initial = Start::Value(region.argument(shape.entry(), parameter));
                let new = ScalarVariable {
                    name: region.name(parameter, "carried"),
                    ty: function.type_of(parameter),
                    private_to: loops[..loops.len() - 1].to_vec(),
                    start: if id == LoopId::OUTERMOST { initial } else { Start::Nothing },
                };
                let Self { of_value, all, .. } = &mut tracer.found;
                let variable = *of_value.entry(parameter).or_insert_with(|| all.push(new));
                let mut blocks =
                    region.around.induction.forest[shape.natural].blocks.iter().skip(1);
                tracer.is_used =
                    blocks.any(|&block| uses_in(function, block).any(|used| used == parameter));
                for &edge in &shape.back_edges {
                    tracer.trace(region.argument(edge, parameter), variable, &shape.body, true);
                }
            }
        }
        let mut found = tracer.found;
        let varying = region.instructions().filter(|&value| !region.is_invariant(value));
        for cell in varying.filter_map(|value| accesses.cells.get(&value)) {
            if let Array { name, element, memory: Memory::Given { base, .. } } =
                &accesses.arrays[cell.array]
                && cell.subscripts.is_empty()
                && region.is_named(*base)
            {
                let (name, ty, start) = (name.clone(), (*element).into(), Start::Memory(*base));
                let new = ScalarVariable { name, ty, private_to: Vec::new(), start };
                found.of_array.entry(cell.array).or_insert_with(|| found.all.push(new));
            }
        }
        found
    }
}

struct Tracer<'a> {
    forms: &'a Forms<'a>,
    assigned: &'a FxHashSet<Value>,
    found: Scalars,
    seen: FxHashSet<Value>,
    /// Whether the loop's body uses what the variable had before. If it starts afresh, as a global `sum`
    /// may for each row, an inner loop's version is a variable of its own, which is private.
    is_used: bool,
}

impl Tracer<'_> {
    /// Walks back from `value` through the other versions of `variable` in a loop's `body`.
    /// `is_assignment` says whether the variable must come to hold this very value.
    fn trace(&mut self, value: Value, variable: VariableId, body: &[Block], is_assignment: bool) {
        let (region, function) = (self.forms.region, self.forms.region.function);
        let ScalarVariable { name, ty, .. } = &self.found.all[variable];
        let Some(block) = region.block_of(value).filter(|block| body.contains(block)) else {
            return;
        };
        let is_version = region.name(value, "") == *name && function.type_of(value) == *ty;
        let is_free = !region.is_invariant(value) && !self.forms.counters.contains_key(&value);
        if !is_free || !(is_version || is_assignment) || !self.seen.insert(value) {
            return;
        }
        let is_merge = function.instruction(value).is_none();
        if let Some(inner) = region.headed_by(block) {
            let has_it = |neighbour| self.found.of_value.get(neighbour) == Some(&variable);
            if is_merge && !function[block].parameters.iter().any(has_it) && self.is_used {
                self.found.of_value.insert(value, variable);
                self.trace(
                    region.argument(region.loops[inner].entry(), value),
                    variable,
                    body,
                    true,
                );
            }
            return;
        }
        let is_assigned = self.assigned.contains(&value);
        if is_assigned || is_assignment && is_version && self.is_read(name) {
            self.found.of_value.insert(value, variable);
        }
        let edges = if is_merge { region.edges_into(block) } else { Vec::new() };
        let arguments = edges.into_iter().map(|edge| region.argument(edge, value));
        for source in arguments.chain(function.operands(value).iter().copied()) {
            self.trace(source, variable, body, is_assigned);
        }
    }

    /// Whether an iteration reads what an earlier one left in the variable. If none does, the
    /// variable is assigned once, at the end of the body, and its readers get the value directly.
    fn is_read(&self, name: &str) -> bool {
        let (region, function) = (self.forms.region, self.forms.region.function);
        let is_carried = |&operand: &Value| {
            region.header_defining(operand).is_some()
                && function.instruction(operand).is_none()
                && region.name(operand, "") == name
        };
        region.instructions().any(|value| function.operands(value).iter().any(is_carried))
    }
}
