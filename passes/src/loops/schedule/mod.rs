//! Schedules: the order in which a nest's statement instances run.
//!
//! A schedule is a tree of loops. Each loop has a *row* for every statement inside it: an affine
//! form that says in which of the loop's iterations an instance runs. So each statement has an
//! affine map of its own, and a unimodular matrix is the case in which all have the same rows.
//!
//! See Verdoolaege, Guelton, Grosser and Cohen, "Schedule Trees" (2014).

mod distribution;
mod edit;
pub(crate) mod legality;
pub(crate) mod partition;
mod privatization;
mod unsatisfied;

use std::collections::BTreeMap;

pub(crate) use distribution::components;
pub(crate) use unsatisfied::Unsatisfied;

use crate::loops::math::{Affine, LoopId, Symbol};
use crate::loops::model::{Accumulator, Nest, Place, Roles, StatementId};

/// Nodes that run one after the other.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Schedule {
    pub(crate) nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Statement(StatementId),
    Loop(LoopNode),
}

/// The position of a node in its sequence, after those of the loops around it.
pub(crate) type Path = Vec<usize>;

pub(crate) type Rows = BTreeMap<StatementId, Affine>;

/// A statement, and the loops around it.
pub(crate) type Placement<'a> = (StatementId, Vec<&'a LoopNode>);

/// One level of the new nest.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LoopNode {
    /// The source loop whose name it has.
    pub(crate) origin: LoopId,
    /// A name of its own instead, as a loop over the chains of a partition has.
    pub(crate) alias: Option<String>,
    pub(crate) rows: Rows,
    pub(crate) kind: LoopKind,
    pub(crate) accumulators: Vec<Accumulator>,
    /// In an innermost vector loop, the statements that lanes run in a way of their own.
    pub(crate) roles: Roles,
    pub(crate) body: Vec<Node>,
}

/// How a loop goes through the values of its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopKind {
    /// One at a time.
    Sequential,
    /// So many at a time, with every statement inside repeated for each: unroll-and-jam.
    Jammed(u8),
    /// So many at a time, each in a lane of a vector.
    Vector(u8),
    /// A tile of so many at a time, which a loop further in goes through.
    Tiles(i64),
    /// The same, with a loop of tiles as its body. The two go through their tiles by diagonals,
    /// and the tiles of a diagonal run on threads.
    Wavefront(i64),
    /// Each thread takes a range, which loops further in go through.
    Threads,
}

impl LoopKind {
    /// Whether the loop's counter is the row itself, and not the number of a tile or a range.
    pub(crate) fn is_point_loop(self) -> bool {
        matches!(self, Self::Sequential | Self::Jammed(_) | Self::Vector(_))
    }

    /// Whether a strip of neighbouring iterations runs as one.
    pub(crate) fn is_strip_mined(self) -> bool {
        matches!(self, Self::Jammed(_) | Self::Vector(_))
    }

    pub(crate) fn is_vector(self) -> bool {
        matches!(self, Self::Vector(_))
    }

    /// How many values of the row one iteration takes.
    pub(crate) fn width(self) -> i64 {
        match self {
            Self::Sequential | Self::Threads => 1,
            Self::Jammed(count) | Self::Vector(count) => count.into(),
            Self::Tiles(size) | Self::Wavefront(size) => size,
        }
    }
}

impl LoopNode {
    pub(crate) fn new(origin: LoopId, rows: Rows, kind: LoopKind) -> Self {
        let (accumulators, roles, body) = Default::default();
        Self { origin, alias: None, rows, kind, accumulators, roles, body }
    }

    pub(crate) fn statements(&self) -> impl Iterator<Item = StatementId> + Clone + '_ {
        self.rows.keys().copied()
    }

    pub(crate) fn contains(&self, statement: StatementId) -> bool {
        self.rows.contains_key(&statement)
    }

    pub(crate) fn accumulates(&self, place: &Place) -> bool {
        self.accumulators.iter().any(|accumulator| accumulator.place == *place)
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Self> {
        self.body.iter().filter_map(Node::as_loop)
    }

    pub(crate) fn is_sequential(&self) -> bool {
        self.kind == LoopKind::Sequential
    }

    pub(crate) fn is_innermost(&self) -> bool {
        self.children().next().is_none()
    }

    /// The loop that is this loop's whole body.
    pub(crate) fn only_child(&self) -> Option<&Self> {
        if let [Node::Loop(child)] = &self.body[..] { Some(child) } else { None }
    }

    /// This loop, and those that are perfectly nested in it.
    pub(crate) fn band(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |level| level.only_child())
    }

    /// This loop, and those inside it on the way to `statement`.
    pub(crate) fn toward(&self, statement: StatementId) -> impl Iterator<Item = &Self> {
        let is_on_the_way = move |child: &&Self| child.contains(statement);
        std::iter::successors(Some(self), move |level| level.children().find(is_on_the_way))
    }

    /// The source loop that this loop steps through for `statement`, if it is just that.
    pub(crate) fn source_loop(&self, statement: StatementId) -> Option<LoopId> {
        let &[(Symbol::Iteration(id), 1)] = self.rows.get(&statement)?.terms() else { return None };
        Some(id)
    }
}

impl Node {
    pub(crate) fn as_loop(&self) -> Option<&LoopNode> {
        if let Self::Loop(level) = self { Some(level) } else { None }
    }

    /// The statements in it, in the order that they stand.
    pub(crate) fn statements(&self) -> Vec<StatementId> {
        match self {
            Self::Statement(statement) => vec![*statement],
            Self::Loop(level) => level.body.iter().flat_map(Self::statements).collect(),
        }
    }
}

impl Schedule {
    /// The order of the source.
    pub(crate) fn as_written(nest: &Nest) -> Self {
        let mut nodes = Vec::new();
        for (id, statement) in &nest.statements {
            let mut sequence = &mut nodes;
            for &origin in &statement.loops {
                if !matches!(sequence.last(), Some(Node::Loop(level)) if level.origin == origin) {
                    sequence.push(Node::Loop(LoopNode::new(
                        origin,
                        Rows::new(),
                        LoopKind::Sequential,
                    )));
                }
                let Some(Node::Loop(level)) = sequence.last_mut() else { unreachable!() };
                level.rows.insert(id, origin.into());
                sequence = &mut level.body;
            }
            sequence.push(Node::Statement(id));
        }
        Self { nodes }
    }

    /// The paths of the loops around every statement, outermost first.
    pub(crate) fn common_band(&self) -> Vec<Path> {
        let depth = if let [Node::Loop(root)] = &self.nodes[..] { root.band().count() } else { 0 };
        (1..=depth).map(|length| vec![0; length]).collect()
    }

    /// Every loop with its path, each before those inside it.
    pub(crate) fn loops(&self) -> Vec<(Path, &LoopNode)> {
        let mut loops = Vec::new();
        walk(&self.nodes, &mut Path::new(), &mut |path, node| {
            loops.extend(node.as_loop().map(|level| (path.to_vec(), level)));
        });
        loops
    }

    /// The paths of the loops that `keep` accepts, in the same order.
    pub(crate) fn paths(&self, keep: impl Fn(&[usize], &LoopNode) -> bool) -> Vec<Path> {
        let kept = self.loops().into_iter().filter(|(path, level)| keep(path, level));
        kept.map(|(path, _)| path).collect()
    }

    /// The paths of the loops directly in the body at `outer`.
    pub(crate) fn paths_within(&self, outer: &[usize]) -> Vec<Path> {
        self.paths(|path, _| path[..path.len() - 1] == *outer)
    }

    /// Every statement, in order.
    pub(crate) fn placements(&self) -> Vec<Placement<'_>> {
        let mut placements = Vec::new();
        walk(&self.nodes, &mut Path::new(), &mut |path, node| {
            if let Node::Statement(statement) = *node {
                placements.push((statement, self.around(path)));
            }
        });
        placements
    }

    /// The loops along `path`, outermost first.
    pub(crate) fn along(&self, path: &[usize]) -> Vec<&LoopNode> {
        (1..=path.len()).map(|length| self.at(&path[..length])).collect()
    }

    /// The loops around the node at `path`, outermost first.
    pub(crate) fn around(&self, path: &[usize]) -> Vec<&LoopNode> {
        self.along(&path[..path.len() - 1])
    }

    pub(crate) fn node(&self, path: &[usize]) -> &Node {
        let (&position, outer) = path.split_last().expect("the path is not empty");
        if outer.is_empty() { &self.nodes[position] } else { &self.at(outer).body[position] }
    }

    pub(crate) fn at(&self, path: &[usize]) -> &LoopNode {
        self.node(path).as_loop().expect("the path leads to a loop")
    }

    pub(crate) fn at_mut(&mut self, path: &[usize]) -> &mut LoopNode {
        let (sequence, position) = self.sequence_of(path);
        let Node::Loop(level) = &mut sequence[position] else { panic!("the path leads to a loop") };
        level
    }

    /// The sequence that holds the node at `path`, and its position there.
    pub(crate) fn sequence_of(&mut self, path: &[usize]) -> (&mut Vec<Node>, usize) {
        let (&position, outer) = path.split_last().expect("the path is not empty");
        (if outer.is_empty() { &mut self.nodes } else { &mut self.at_mut(outer).body }, position)
    }
}

/// The path of the node `offset` places after the one at `path`.
pub(crate) fn sibling(path: &[usize], offset: usize) -> Path {
    let (position, outer) = path.split_last().expect("the path is not empty");
    [outer, &[position + offset]].concat()
}

fn walk<'a>(nodes: &'a [Node], path: &mut Path, visit: &mut dyn FnMut(&[usize], &'a Node)) {
    for (position, node) in nodes.iter().enumerate() {
        path.push(position);
        visit(path, node);
        if let Node::Loop(level) = node {
            walk(&level.body, path, visit);
        }
        path.pop();
    }
}
