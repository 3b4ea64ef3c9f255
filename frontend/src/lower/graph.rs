//! The control-flow graph of a function that has labels.

use loupec_ir::{
    Block, Builder, ControlFlowGraph, DominatorTree, Edge, Function, Opcode, Terminator, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Leads each edge past the blocks that only jump, so that `if (x) goto L;` is one branch, as in a
/// book. The program's own labels stay, and so do the headers of its loops.
pub(super) fn bypass_empty_blocks(function: &mut Function) {
    let mut shortcuts = FxHashMap::default();
    for &block in function.layout[1..].iter().rev() {
        let data = &function[block];
        if let Terminator::Jump(Edge { target, arguments }) = &data.terminator
            && data.instructions.is_empty()
            && data.parameters.is_empty()
            && arguments.is_empty()
            && !data.location.is_known()
        {
            shortcuts.insert(block, *shortcuts.get(target).unwrap_or(target));
        }
    }
    for block in function.layout.clone() {
        for edge in function[block].terminator.edges_mut() {
            edge.target = *shortcuts.get(&edge.target).unwrap_or(&edge.target);
        }
    }
    function.normalize();
}

/// Gives each loop one entry, which the passes rely on.
///
/// A loop with several gets a new header that *dispatches*: each edge to an entry goes there instead,
/// with the number of that entry. Unlike node splitting, this copies no code. See Erosa and Hendren,
/// "Taming Control Flow" (1994).
pub(super) fn make_reducible(function: &mut Function) {
    loop {
        let graph = ControlFlowGraph::new(function);
        let tree = DominatorTree::new(function, &graph);
        let (mut seen, mut handled) = (FxHashSet::default(), FxHashSet::default());
        let mut loops = Vec::new();
        for &block in &function.layout {
            seen.insert(block);
            for target in function[block].terminator.successors() {
                // An edge that leads backward, but not to a dominator, closes such a loop.
                if seen.contains(&target)
                    && !tree.dominates(target, block)
                    && !handled.contains(&target)
                {
                    let region = cycles_through(target, function, &graph, &tree);
                    if region.is_disjoint(&handled) {
                        handled.extend(&region);
                        loops.push(region);
                    }
                }
            }
        }
        if loops.is_empty() {
            return;
        }
        for region in loops {
            let is_entry =
                |block: &Block| graph.predecessors(*block).iter().any(|it| !region.contains(it));
            let mut entries = Vec::from_iter(region.iter().copied().filter(is_entry));
            entries.sort();
            dispatch(function, &entries, &graph, &tree);
        }
        function.normalize();
    }
}

/// The blocks that lie on a cycle through `start`, below its immediate dominator.
fn cycles_through(
    start: Block,
    function: &Function,
    graph: &ControlFlowGraph,
    tree: &DominatorTree,
) -> FxHashSet<Block> {
    let top = tree.parent(start).expect("no edge leads to the entry");
    let reach = |neighbours: &dyn Fn(Block) -> Vec<Block>| {
        let (mut reached, mut pending) = (FxHashSet::default(), vec![start]);
        while let Some(block) = pending.pop() {
            if block != top && tree.dominates(top, block) && reached.insert(block) {
                pending.extend(neighbours(block));
            }
        }
        reached
    };
    let forward = reach(&|block| function[block].terminator.successors().collect());
    reach(&|block| {
        graph.predecessors(block).iter().copied().filter(|it| forward.contains(it)).collect()
    })
}

fn dispatch(
    function: &mut Function,
    entries: &[Block],
    graph: &ControlFlowGraph,
    tree: &DominatorTree,
) {
    let header = function.add_block("dispatch");
    function[header].location = function[entries[0]].location;
    let wanted = function.add_parameter(header, Type::I32, Some("entry"));
    let mut builder = Builder::new(function, header);
    for (number, &entry) in (0..).zip(entries) {
        let own = builder.integer(Type::I32, number);
        // A loop that has this block for its only entry stays as it is.
        for &from in graph.predecessors(entry).iter().filter(|&&from| !tree.dominates(entry, from))
        {
            let edges = builder.function[from].terminator.edges_mut().iter_mut();
            edges
                .filter(|edge| edge.target == entry)
                .for_each(|edge| *edge = Edge::new(header, &[own]));
        }
        if Some(&entry) == entries.last() {
            builder.jump(entry, &[]);
        } else {
            let (is_wanted, next) = (
                builder.compare(Opcode::Equal, wanted, own),
                builder.function.add_block("dispatch"),
            );
            builder.branch(is_wanted, Edge::new(entry, &[]), Edge::new(next, &[]));
            builder.block = next;
        }
    }
}
