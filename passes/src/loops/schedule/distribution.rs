//! Loop distribution, also called fission: a copy of a loop for each part of its body.
//!
//! The statements on a cycle of dependences must stay together, so the smallest parts are the
//! strongly connected components of the dependence graph. See Allen and Kennedy, "Optimizing
//! Compilers for Modern Architectures" (2001), section 2.4.2.

use super::{LoopKind, LoopNode, Node, Path, Schedule, Unsatisfied, sibling};
use crate::loops::model::StatementId;

impl Node {
    /// The part of it that runs the statements which `keep` accepts.
    pub(crate) fn restricted(&self, keep: &dyn Fn(StatementId) -> bool) -> Option<Self> {
        let level = match self {
            Self::Statement(statement) => return keep(*statement).then(|| self.clone()),
            Self::Loop(level) => level,
        };
        let body: Vec<_> = level.body.iter().filter_map(|node| node.restricted(keep)).collect();
        let (mut rows, accumulators) = (level.rows.clone(), level.accumulators.clone());
        rows.retain(|&statement, _| keep(statement));
        let (alias, roles) = (level.alias.clone(), level.roles.clone());
        let mut part = LoopNode { alias, rows, accumulators, roles, body, ..*level };
        // Roles hold only for the statements that they were handed out among.
        if !part.roles.is_empty() && part.rows.len() < level.rows.len() {
            (part.kind, part.roles, part.accumulators) =
                (LoopKind::Sequential, [].into(), Vec::new());
        }
        (!part.body.is_empty()).then_some(Self::Loop(part))
    }
}

impl Schedule {
    /// Replaces the loop at `path` by a copy for each of `parts`.
    pub(crate) fn distribute(&mut self, path: &[usize], parts: &[Vec<StatementId>]) {
        let (sequence, position) = self.sequence_of(path);
        let whole = sequence[position].clone();
        let copies = parts.iter().filter_map(|part| whole.restricted(&|id| part.contains(&id)));
        sequence.splice(position..=position, copies);
    }

    /// Distributes the loop at `outer` so that the loop at `inner` is perfectly nested in a copy of
    /// it, and returns the path of that copy.
    pub(crate) fn isolate(&mut self, outer: &[usize], inner: &[usize]) -> Path {
        let (all, isolated) = (self.node(outer).statements(), self.node(inner).statements());
        let start = all.iter().take_while(|statement| !isolated.contains(statement)).count();
        let (before, after) = (all[..start].to_vec(), all[start + isolated.len()..].to_vec());
        self.distribute(outer, &[before, isolated, after]);
        sibling(outer, usize::from(start > 0))
    }
}

/// The strongly connected components of the dependence graph, in an order that the dependences
/// allow and as near to that of `statements` as can be. The statements of each list in `glued`
/// stay together.
pub(crate) fn components(
    statements: &[StatementId],
    dependences: &[Unsatisfied],
    glued: &[Vec<StatementId>],
) -> Vec<Vec<StatementId>> {
    let mut edges: Vec<_> = dependences.iter().map(|edge| edge.dependence.statements()).collect();
    for pair in glued.iter().flat_map(|group| group.windows(2)) {
        edges.extend([[pair[0], pair[1]], [pair[1], pair[0]]]);
    }

    // Warshall's closure, a row of bits for each statement: nests are small.
    let mut reaches: Vec<u64> = (0..statements.len()).map(|node| 1 << node).collect();
    for ends in edges {
        if let [Some(from), Some(to)] = ends.map(|end| statements.iter().position(|&id| id == end))
        {
            reaches[from] |= 1 << to;
        }
    }
    for middle in 0..reaches.len() {
        let onward = reaches[middle];
        reaches.iter_mut().filter(|row| **row >> middle & 1 == 1).for_each(|row| *row |= onward);
    }

    let leads = |from: usize, to: usize| reaches[from] >> to & 1 == 1;
    let precedes = |from: usize, to: usize| leads(from, to) && !leads(to, from);
    let (mut left, mut parts) = (Vec::from_iter(0..statements.len()), Vec::new());
    while let Some(&next) = left.iter().find(|&&to| !left.iter().any(|&from| precedes(from, to))) {
        let component = left.extract_if(.., |node| leads(*node, next));
        parts.push(component.map(|node| statements[node]).collect());
    }
    parts
}
