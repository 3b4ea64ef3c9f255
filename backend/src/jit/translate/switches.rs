//! A chain of comparisons of one value with constants becomes a table of jumps, or a binary search.
//! That is what a `switch` is in the IR, so the passes need know only of branches.

use std::collections::BTreeMap;

use cranelift_codegen::ir::InstBuilder;
use cranelift_frontend::Switch;
use loupec_ir::{Block, Edge, Opcode, Terminator, Value};

use super::Translator;

/// Fewer are as quickly tested one by one.
const FEWEST_CASES: usize = 5;

/// A table may have this many entries for each case.
const SPARSEST: u64 = 8;

/// One comparison of a chain.
struct Link<'a> {
    block: Block,
    tested: Value,
    constant: i64,
    if_equal: &'a Edge,
    otherwise: &'a Edge,
}

impl<'a> Translator<'a> {
    /// Ends the current block with the whole chain that its branch starts, if that is a long one.
    pub(super) fn switch(&mut self) -> bool {
        let chain = Vec::from_iter(std::iter::successors(self.link(self.block), |last| {
            self.next_link(last)
        }));
        if chain.len() < FEWEST_CASES || self.is_hasty {
            return false;
        }
        self.absorbed.extend(chain[1..].iter().map(|link| link.block));
        let (last, mut ways) = (&chain[chain.len() - 1], Vec::new());
        let mut way = |translator: &mut Self, block, edge| {
            ways.push_mut((translator.builder.create_block(), block, edge)).0
        };
        let (default, mut cases) = (way(self, last.block, last.otherwise), BTreeMap::new());
        for link in &chain {
            cases.entry(link.constant).or_insert_with(|| way(self, link.block, link.if_equal));
        }
        let (least, most) =
            (*cases.keys().next().unwrap_or(&0), *cases.keys().last().unwrap_or(&0));
        // Cranelift makes a table of each run of consecutive cases, so the holes are filled.
        if most.abs_diff(least) < SPARSEST * cases.len() as u64 {
            (least..most).for_each(|constant| _ = cases.entry(constant).or_insert(default));
        }
        let mut switch = Switch::new();
        cases.iter().for_each(|(constant, &block)| {
            switch.set_entry(constant.abs_diff(least).into(), block)
        });
        let mut index = self.single(last.tested);
        if least != 0 {
            let start = self.bits(
                self.register_type(index),
                least as u64 & self.type_of(last.tested).scalar.mask(),
            );
            index = self.ins().isub(index, start);
        }
        switch.emit(&mut self.builder, index, default);
        let (first, globals) = (self.block, self.recent_globals);
        for (start, block, edge) in ways {
            self.builder.switch_to_block(start);
            let mut exits = Vec::new();
            self.block = block;
            let (target, arguments) = self.branch_edge(edge, &mut exits);
            self.ins().jump(target, &arguments);
            exits.into_iter().for_each(|exit| self.leave_loop(exit));
            (self.block, self.recent_globals) = (first, globals);
        }
        true
    }

    fn link(&self, block: Block) -> Option<Link<'a>> {
        let function = self.function;
        let Terminator::Branch { condition, edges: [if_true, if_false], .. } =
            &function[block].terminator
        else {
            return None;
        };
        let (if_equal, otherwise, tested, constant) = match function.operation(*condition)? {
            (Opcode::Equal, &[tested, constant]) => (if_true, if_false, tested, constant),
            (Opcode::NotEqual, &[tested, constant]) => (if_false, if_true, tested, constant),
            _ => return None,
        };
        Some(Link { block, tested, constant: function.as_integer(constant)?, if_equal, otherwise })
    }

    /// The link after `last`, in a block that does nothing else.
    fn next_link(&self, last: &Link) -> Option<Link<'a>> {
        let (block, plan) = (last.otherwise.target, &self.plan);
        let data = &self.function[block];
        let is_only_tested =
            |&value: &Value| plan.uses[value] == 1 && data.terminator.operand() == Some(value);
        let is_bare = data.parameters.is_empty()
            && data.instructions.iter().all(is_only_tested)
            && plan.graph.predecessors(block).len() == 1
            && last.if_equal.target != block
            && plan.loops[block] == plan.loops[last.block];
        self.link(block).filter(|link| is_bare && link.tested == last.tested)
    }
}
