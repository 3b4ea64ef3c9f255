//! Schedules: the order in which a nest's statement instances run.
//!
//! A schedule is a tree of loops. Each loop has a *row* for every statement inside it: an affine
//! form that says in which of the loop's iterations an instance runs. So each statement has an
//! affine map of its own, and a unimodular matrix is the case in which all have the same rows.

mod edit;
mod legality;
mod privacy;

use std::collections::BTreeMap;

pub(crate) use edit::{components, isolated};
pub(crate) use legality::{Judge, Open, Violation};

use super::math::{Affine, Symbol};
use super::model::{Combiner, Nest, Place};

/// Nodes that run one after the other.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Schedule {
    pub(crate) nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Statement(usize),
    Loop(Level),
}

/// The position of a node in its sequence, after those of the loops around it.
pub(crate) type Path = Vec<usize>;

/// A row for each statement.
pub(crate) type Rows = BTreeMap<usize, Affine>;

/// Is shown a node, with its path and the loops around it.
type Visitor<'a, 'b> = &'b mut dyn FnMut(&[usize], &'a Node, &[&'a Level]);

/// A loop of a schedule.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Level {
    /// The source loop whose name it has.
    pub(crate) origin: usize,
    pub(crate) rows: Rows,
    pub(crate) manner: Manner,
    /// The reductions of which each lane or task keeps a partial result.
    pub(crate) accumulators: Vec<(Place, Combiner)>,
    pub(crate) body: Vec<Node>,
}

/// How a loop goes through the values of its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manner {
    /// One at a time.
    Plain,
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

impl Manner {
    /// Whether the loop's counter is the row itself.
    pub(crate) fn visits_points(self) -> bool {
        matches!(self, Self::Plain | Self::Jammed(_) | Self::Vector(_))
    }

    pub(crate) fn is_lockstep(self) -> bool {
        matches!(self, Self::Jammed(_) | Self::Vector(_))
    }

    /// How many values of the row one iteration takes.
    pub(crate) fn width(self) -> i64 {
        match self {
            Self::Plain | Self::Threads => 1,
            Self::Jammed(count) | Self::Vector(count) => count.into(),
            Self::Tiles(size) | Self::Wavefront(size) => size,
        }
    }
}

impl Level {
    pub(crate) fn new(origin: usize, rows: Rows, manner: Manner, body: Vec<Node>) -> Self {
        Self { origin, rows, manner, accumulators: Vec::new(), body }
    }

    pub(crate) fn statements(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.rows.keys().copied()
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Level> {
        self.body.iter().filter_map(Node::level)
    }

    pub(crate) fn is_innermost(&self) -> bool {
        self.children().next().is_none()
    }

    /// The loop that is this loop's whole body.
    pub(crate) fn only_child(&self) -> Option<&Level> {
        match &self.body[..] {
            [Node::Loop(child)] => Some(child),
            _ => None,
        }
    }

    /// This loop, and those that are perfectly nested in it.
    pub(crate) fn band(&self) -> Vec<&Level> {
        std::iter::successors(Some(self), |level| level.only_child()).collect()
    }

    /// The source loop that this loop steps through for `statement`, if it is just that.
    pub(crate) fn direction(&self, statement: usize) -> Option<Symbol> {
        match self.rows.get(&statement)?.terms() {
            &[(symbol, 1)] => Some(symbol),
            _ => None,
        }
    }
}

impl Node {
    pub(crate) fn level(&self) -> Option<&Level> {
        match self {
            Self::Loop(level) => Some(level),
            Self::Statement(_) => None,
        }
    }

    pub(crate) fn statements(&self) -> Vec<usize> {
        match self {
            Self::Statement(statement) => vec![*statement],
            Self::Loop(level) => level.statements().collect(),
        }
    }
}

impl Schedule {
    /// The order of the source.
    pub(crate) fn as_written(nest: &Nest) -> Self {
        let mut nodes = Vec::new();
        for (index, statement) in nest.statements.iter().enumerate() {
            let mut sequence = &mut nodes;
            for &origin in &statement.loops {
                if !matches!(sequence.last(), Some(Node::Loop(level)) if level.origin == origin) {
                    sequence.push(Node::Loop(Level::new(
                        origin,
                        Rows::new(),
                        Manner::Plain,
                        Vec::new(),
                    )));
                }
                let Some(Node::Loop(level)) = sequence.last_mut() else { unreachable!() };
                level.rows.insert(index, Symbol::Iteration(origin).into());
                sequence = &mut level.body;
            }
            sequence.push(Node::Statement(index));
        }
        Self { nodes }
    }

    /// The loops around every statement, outermost first.
    pub(crate) fn shared(&self) -> Vec<&Level> {
        match &self.nodes[..] {
            [Node::Loop(root)] => root.band(),
            _ => Vec::new(),
        }
    }

    /// The path of every loop, each before those inside it.
    pub(crate) fn paths(&self) -> Vec<Path> {
        let mut paths = Vec::new();
        self.visit(&mut |path, node, _| paths.extend(node.level().map(|_| path.to_vec())));
        paths
    }

    /// Every statement, in order, with the loops around it.
    pub(crate) fn placements(&self) -> Vec<(usize, Vec<&Level>)> {
        let mut placements = Vec::new();
        self.visit(&mut |_, node, around| {
            if let Node::Statement(statement) = *node {
                placements.push((statement, around.to_vec()));
            }
        });
        placements
    }

    fn visit<'a>(&'a self, visitor: Visitor<'a, '_>) {
        fn walk<'a>(
            nodes: &'a [Node],
            path: &mut Path,
            around: &mut Vec<&'a Level>,
            visitor: Visitor<'a, '_>,
        ) {
            for (position, node) in nodes.iter().enumerate() {
                path.push(position);
                visitor(path, node, around);
                if let Node::Loop(level) = node {
                    around.push(level);
                    walk(&level.body, path, around, visitor);
                    around.pop();
                }
                path.pop();
            }
        }
        walk(&self.nodes, &mut Path::new(), &mut Vec::new(), visitor);
    }

    /// The loops along `path`, outermost first.
    pub(crate) fn along(&self, path: &[usize]) -> Vec<&Level> {
        let mut nodes = &self.nodes[..];
        let mut levels = Vec::new();
        for &position in path {
            let level = nodes[position].level().expect("the path leads to a loop");
            levels.push(level);
            nodes = &level.body;
        }
        levels
    }

    pub(crate) fn at(&self, path: &[usize]) -> &Level {
        self.along(path).pop().expect("the path is not empty")
    }

    pub(crate) fn at_mut(&mut self, path: &[usize]) -> &mut Level {
        let (&last, outer) = path.split_last().expect("the path is not empty");
        match &mut self.body_mut(outer)[last] {
            Node::Loop(level) => level,
            Node::Statement(_) => unreachable!("the path leads to a loop"),
        }
    }

    /// The body of the loop at `path`, or the whole if the path is empty.
    pub(crate) fn body_mut(&mut self, path: &[usize]) -> &mut Vec<Node> {
        if path.is_empty() { &mut self.nodes } else { &mut self.at_mut(path).body }
    }
}
