//! The moves from one schedule to another. None asks whether it is legal.

use super::{Level, Manner, Node, Open, Path, Rows, Schedule};

impl Node {
    /// The part of it that runs the statements which `keep` accepts.
    pub(crate) fn restricted(&self, keep: &dyn Fn(usize) -> bool) -> Option<Self> {
        let level = match self {
            Self::Statement(statement) => return keep(*statement).then(|| self.clone()),
            Self::Loop(level) => level,
        };
        let body: Vec<_> = level.body.iter().filter_map(|node| node.restricted(keep)).collect();
        let rows = level
            .rows
            .iter()
            .filter(|row| keep(*row.0))
            .map(|(&statement, row)| (statement, row.clone()));
        let (rows, accumulators) = (rows.collect(), level.accumulators.clone());
        (!body.is_empty()).then_some(Self::Loop(Level { rows, accumulators, body, ..*level }))
    }
}

impl Schedule {
    /// Replaces the loop at `path` by a copy for each of `parts`.
    pub(crate) fn distribute(&mut self, path: &[usize], parts: &[Vec<usize>]) {
        let (&position, outer) = path.split_last().expect("the path is not empty");
        let sequence = self.body_mut(outer);
        let whole = sequence[position].clone();
        let copies = parts
            .iter()
            .filter_map(|part| whole.restricted(&|statement| part.contains(&statement)));
        sequence.splice(position..=position, copies);
    }

    /// Moves the body of the loop after `path` to the end of the loop at `path`.
    pub(crate) fn fuse(&mut self, path: &[usize]) {
        let (&position, outer) = path.split_last().expect("the path is not empty");
        if let Node::Loop(second) = self.body_mut(outer).remove(position + 1) {
            let first = self.at_mut(path);
            first.rows.extend(second.rows);
            first.body.extend(second.body);
        }
    }

    /// Exchanges the loop at `path` with the one `depth` levels down its band.
    pub(crate) fn interchange(&mut self, path: &[usize], depth: usize) {
        let inner_path = [path, &vec![0; depth]].concat();
        let heads =
            [&inner_path[..], path].map(|path| (self.at(path).origin, self.at(path).rows.clone()));
        for (path, (origin, rows)) in [path, &inner_path].into_iter().zip(heads) {
            let level = self.at_mut(path);
            (level.origin, level.rows) = (origin, rows);
        }
    }

    /// Puts a new loop around the one at `path`.
    pub(crate) fn wrap(&mut self, path: &[usize], origin: usize, rows: Rows, manner: Manner) {
        let slot = self.at_mut(path);
        let inner = std::mem::replace(slot, Level::new(origin, rows, manner, Vec::new()));
        slot.body.push(Node::Loop(inner));
    }
}

/// Distributes the loop at `outer` so that the loop at `inner` is perfectly nested in a copy of
/// it, and returns the path of that copy.
pub(crate) fn isolated(schedule: &mut Schedule, outer: &[usize], inner: &[usize]) -> Path {
    let own: Vec<_> = schedule.at(inner).statements().collect();
    let mut all: Vec<_> = schedule.placements().into_iter().map(|placement| placement.0).collect();
    all.retain(|statement| schedule.at(outer).rows.contains_key(statement));
    let start = all.iter().take_while(|statement| !own.contains(statement)).count();
    let (before, after) = (all[..start].to_vec(), all[start + own.len()..].to_vec());
    schedule.distribute(outer, &[before, own, after]);
    let mut path = outer.to_vec();
    path[outer.len() - 1] += usize::from(start > 0);
    path
}

/// The strongly connected components of the dependence graph, in an order that the dependences
/// allow and as near to that of `statements` as can be. The statements of each list in `glued`
/// stay together.
pub(crate) fn components(
    statements: &[usize],
    dependences: &[Open],
    glued: &[Vec<usize>],
) -> Vec<Vec<usize>> {
    let position = |statement: usize| statements.iter().position(|&own| own == statement);
    let ends = dependences
        .iter()
        .map(|open| (open.dependence.from.statement, open.dependence.to.statement));
    let ties = glued
        .iter()
        .flat_map(|group| group.windows(2))
        .flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])]);

    // Warshall's closure, a row of bits for each statement: nests are small.
    let mut reaches: Vec<u64> = (0..statements.len()).map(|own| 1 << own).collect();
    for (from, to) in ends.chain(ties).filter_map(|(from, to)| position(from).zip(position(to))) {
        reaches[from] |= 1 << to;
    }
    for middle in 0..reaches.len() {
        let onward = reaches[middle];
        reaches.iter_mut().filter(|row| **row >> middle & 1 == 1).for_each(|row| *row |= onward);
    }

    let leads = |from: usize, to: usize| reaches[from] >> to & 1 == 1;
    let (mut left, mut parts): (Vec<_>, _) = ((0..statements.len()).collect(), Vec::new());
    while let Some(&next) =
        left.iter().find(|&&own| left.iter().all(|&other| !leads(other, own) || leads(own, other)))
    {
        parts.push(
            left.extract_if(.., |other| leads(*other, next)).map(|own| statements[own]).collect(),
        );
    }
    parts
}
