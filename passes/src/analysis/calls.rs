//! The call graph, and its strongly connected components: the groups of mutually recursive
//! functions (Tarjan, "Depth-First Search and Linear Graph Algorithms", 1972).

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::{FunctionId, Module, Opcode};

/// Who calls whom in one module.
#[derive(Clone, Debug, Default)]
pub struct CallGraph {
    callees: SecondaryMap<FunctionId, Vec<FunctionId>>,
    call_counts: SecondaryMap<FunctionId, usize>,
    components: Vec<Vec<FunctionId>>,
    component_of: SecondaryMap<FunctionId, Option<usize>>,
}

impl CallGraph {
    /// The graph of the module's `call` and `parallel` instructions.
    pub fn new(module: &Module) -> Self {
        let mut graph = Self::default();
        for (id, function) in &module.functions {
            let mut callees: Vec<_> = function
                .instructions()
                .filter_map(|value| function.opcode(value)?.callee())
                .collect();
            callees.iter().for_each(|&callee| graph.call_counts[callee] += 1);
            callees.sort_unstable();
            callees.dedup();
            graph.callees[id] = callees;
        }
        graph.find_components(module);
        graph
    }

    fn find_components(&mut self, module: &Module) {
        // A function's position on `open`, and the lowest position that it is known to reach.
        let mut position = SecondaryMap::<FunctionId, Option<usize>>::new();
        let mut lowest = SecondaryMap::<FunctionId, usize>::new();
        let mut open = Vec::new();
        for root in module.functions.keys() {
            let mut path = Vec::from_iter(position[root].is_none().then_some((root, 0)));
            while let Some((id, next)) = path.pop() {
                if position[id].is_none() {
                    (position[id], lowest[id]) = (Some(open.len()), open.len());
                    open.push(id);
                }
                match self.callees[id].get(next) {
                    Some(&callee) if position[callee].is_none() => {
                        path.extend([(id, next), (callee, 0)])
                    }
                    Some(&callee) => {
                        if self.component_of[callee].is_none() {
                            lowest[id] = lowest[id].min(lowest[callee]);
                        }
                        path.push((id, next + 1));
                    }
                    None if position[id] == Some(lowest[id]) => {
                        let mut members = open.split_off(lowest[id]);
                        members.sort_unstable();
                        let index = Some(self.components.len());
                        members.iter().for_each(|&member| self.component_of[member] = index);
                        self.components.push(members);
                    }
                    None => {}
                }
            }
        }
    }

    /// The functions that `caller` calls, each once.
    pub fn callees(&self, caller: FunctionId) -> &[FunctionId] {
        &self.callees[caller]
    }

    /// The number of places that call `callee`.
    pub fn call_count(&self, callee: FunctionId) -> usize {
        self.call_counts[callee]
    }

    /// The groups of functions that can all reach each other, callees before their callers.
    pub fn components(&self) -> &[Vec<FunctionId>] {
        &self.components
    }

    /// Whether the two are the same, or each can reach the other.
    pub fn are_in_one_component(&self, first: FunctionId, second: FunctionId) -> bool {
        self.component_of[first] == self.component_of[second]
    }

    /// Whether a call of the function can lead to another.
    pub fn is_recursive(&self, id: FunctionId) -> bool {
        self.callees[id].iter().any(|&callee| self.are_in_one_component(id, callee))
    }

    /// The functions that running `roots` can reach, themselves included.
    pub fn reachable_from(
        &self,
        roots: impl IntoIterator<Item = FunctionId>,
    ) -> EntitySet<FunctionId> {
        let mut reached = EntitySet::new();
        let mut pending = Vec::from_iter(roots);
        while let Some(id) = pending.pop() {
            if reached.insert(id) {
                pending.extend(self.callees(id));
            }
        }
        reached
    }
}

/// The functions that a `parallel` runs.
pub(crate) fn tasks(module: &Module) -> impl Iterator<Item = FunctionId> + '_ {
    module.functions.values().flat_map(|function| {
        let opcodes = function.instructions().filter_map(|value| function.opcode(value));
        opcodes.filter_map(
            |opcode| if let Opcode::Parallel(task) = opcode { Some(task) } else { None },
        )
    })
}
