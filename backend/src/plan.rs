//! What both back ends need to know ahead: how each value is used, and where the loops are.

use cranelift_entity::{EntitySet, SecondaryMap};
use loupec_ir::{Block, ControlFlowGraph, Function, Opcode, Terminator, Type, Value};

pub(crate) struct Plan {
    pub graph: ControlFlowGraph,
    /// How often each value is used. Instructions that nothing needs do not count as users.
    pub uses: SecondaryMap<Value, u32>,
    /// How many of those uses only decide a branch, a check or a `select`.
    pub tests: SecondaryMap<Value, u32>,
    /// The position of each block in the layout.
    pub positions: SecondaryMap<Block, usize>,
    /// The header of the innermost loop that holds each block.
    pub loops: SecondaryMap<Block, Option<Block>>,
    /// Whether each header's loop holds another.
    pub has_inner_loop: SecondaryMap<Block, bool>,
    /// The header of the loop around each header's loop.
    parents: SecondaryMap<Block, Option<Block>>,
    /// The values that an iteration passes to the next.
    carried: EntitySet<Value>,
}

impl Plan {
    pub fn of(function: &Function) -> Self {
        let mut plan = Self {
            graph: ControlFlowGraph::new(function),
            uses: function.value_table(),
            tests: function.value_table(),
            positions: function.block_table(),
            loops: function.block_table(),
            has_inner_loop: SecondaryMap::new(),
            parents: SecondaryMap::new(),
            carried: EntitySet::new(),
        };
        plan.count_uses(function);
        plan.find_loops(function);
        plan
    }

    /// Whether `block` lies in the innermost loop that holds `neighbour`.
    pub fn stays_in_loop(&self, neighbour: Block, block: Block) -> bool {
        self.loops[neighbour].is_none_or(|header| self.around(block).any(|found| found == header))
    }

    /// The headers of the loops around `block`, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(self.loops[block], |&header| self.parents[header])
    }

    /// A subscript as a value, if it needs one, plus a constant for the address's displacement.
    ///
    /// A counter's next value stays whole. Splitting it would keep the old value alive beside the new.
    pub fn split_subscript(&self, function: &Function, index: Value) -> (Option<Value>, i64) {
        let known = |value| function.as_integer(value);
        match function.operation(index).filter(|_| !self.carried.contains(index)) {
            Some((Opcode::Add, &[x, y])) if let Some(y) = known(y) => (Some(x), y),
            Some((Opcode::Subtract, &[x, y])) if let Some(y) = known(y) => {
                (Some(x), y.wrapping_neg())
            }
            _ => known(index).map_or((Some(index), 0), |constant| (None, constant)),
        }
    }

    /// Backward, so that each value's uses are all counted before it is reached.
    fn count_uses(&mut self, function: &Function) {
        for &block in function.layout.iter().rev() {
            let terminator = &function[block].terminator;
            terminator.uses().for_each(|value| self.uses[value] += 1);
            if let Terminator::Branch { condition, .. } = *terminator {
                self.tests[condition] += 1;
            }
            for &value in function[block].instructions.iter().rev() {
                let (opcode, operands) = function.operation(value).expect("it is in a block");
                if self.uses[value] > 0 || opcode.has_effect() {
                    operands.iter().for_each(|&operand| self.uses[operand] += 1);
                    let is_test = matches!(
                        opcode,
                        Opcode::Select
                            | Opcode::CheckAssert
                            | Opcode::CheckAssume
                            | Opcode::CheckUse
                    );
                    if is_test && function.type_of(operands[0]) == Type::BOOL {
                        self.tests[operands[0]] += 1;
                    }
                }
            }
        }
    }

    /// Walks back from each edge that closes a loop, inner loops first.
    fn find_loops(&mut self, function: &Function) {
        for (position, &block) in function.layout.iter().enumerate() {
            self.positions[block] = position;
        }
        for &header in function.layout.iter().rev() {
            let closes = |&from: &Block| self.positions[from] >= self.positions[header];
            let mut pending: Vec<_> =
                self.graph.predecessors(header).iter().copied().filter(closes).collect();
            if !pending.is_empty() {
                self.loops[header] = Some(header);
            }
            let edges = pending.iter().flat_map(|&latch| function[latch].terminator.edges());
            for back in edges.filter(|edge| edge.target == header) {
                self.carried.extend(back.arguments.iter().copied());
            }
            while let Some(block) = pending.pop() {
                match self.around(block).last() {
                    None => {
                        self.loops[block] = Some(header);
                        pending.extend(self.graph.predecessors(block));
                    }
                    Some(inner) if inner != header => {
                        (self.parents[inner], self.has_inner_loop[header]) = (Some(header), true);
                        pending.extend(self.graph.predecessors(inner));
                    }
                    Some(_) => {}
                }
            }
        }
    }
}
