//! The tree of like operations under a seed.
//!
//! Each node has a *bundle* of values, one for each member of the seed. If all are made by one
//! operation, the vector of their lanes is that operation on the vectors of their operands' lanes.
//! Otherwise the node is a leaf, and its vector must be had in another way.

use loupec_ir::Opcode::{self, *};
use loupec_ir::{Builder, Function, Shape, Type, Value};

use super::runs::are_neighbours;

/// The most nodes in a tree. An expression is a graph, but a bundle has a node for each of its uses.
const MOST_NODES: usize = 64;

pub(super) struct TreeNode {
    pub(super) bundle: Vec<Value>,
    /// The nodes of its operands, which come before it. A leaf has none.
    pub(super) operands: Vec<usize>,
}

pub(super) struct Tree {
    /// The root is last.
    pub(super) nodes: Vec<TreeNode>,
    /// For each lane of a node's vector, the member that it comes from and the lane of that.
    lanes: Vec<(usize, usize)>,
    /// For each leaf of vectors, those that hold its lanes once shuffles are looked through, and where.
    origins: Vec<Option<Vec<(Value, usize)>>>,
    /// Whether some leaf is made of shuffles, and whether any takes more than two vectors.
    cancels: bool,
    is_scattered: bool,
}

/// The vectors of a shuffle, and for each lane which of them it takes, and which lane of that.
pub(super) fn parts_of_shuffle(
    function: &Function,
    shuffle: Value,
) -> (Vec<Value>, Vec<(usize, usize)>) {
    let (operands, lanes) =
        (function.operands(shuffle), usize::from(function.type_of(shuffle).lanes));
    let (vectors, choices) = operands.split_at(operands.len() - lanes);
    let choices =
        choices.iter().map(|&it| function.as_integer(it).expect("a lane is a constant") as usize);
    (vectors.to_vec(), choices.map(|choice| (choice / lanes, choice % lanes)).collect())
}

impl Tree {
    pub(super) fn grow(
        function: &Function,
        seed: Vec<Value>,
        lanes: Vec<(usize, usize)>,
    ) -> Option<Self> {
        let mut tree = Self {
            nodes: Vec::new(),
            lanes,
            origins: Vec::new(),
            cancels: false,
            is_scattered: false,
        };
        tree.add(function, seed, &mut (0..MOST_NODES))?;
        Some(tree)
    }

    pub(super) fn members(&self) -> usize {
        self.nodes[0].bundle.len()
    }

    pub(super) fn saves_shuffles(&self) -> bool {
        self.members() > 1 && self.cancels && !self.is_scattered
    }

    fn add(
        &mut self,
        function: &Function,
        bundle: Vec<Value>,
        budget: &mut impl Iterator,
    ) -> Option<usize> {
        budget.next()?;
        let columns = operands_by_column(function, &bundle).unwrap_or_default();
        let operands: Vec<_> = columns
            .into_iter()
            .map(|column| self.add(function, column, budget))
            .collect::<Option<_>>()?;
        let is_leaf_of_vectors = operands.is_empty() && function.type_of(bundle[0]).is_vector();
        let origins = is_leaf_of_vectors.then(|| self.trace(function, &bundle));
        self.origins.push(origins);
        self.nodes.push(TreeNode { bundle, operands });
        Some(self.nodes.len() - 1)
    }

    fn trace(&mut self, function: &Function, bundle: &[Value]) -> Vec<(Value, usize)> {
        let shuffles: Vec<_> = bundle
            .iter()
            .map(|&it| {
                (function.opcode(it) == Some(Shuffle)).then(|| parts_of_shuffle(function, it))
            })
            .collect();
        let origin = |&(member, lane): &(usize, usize)| match &shuffles[member] {
            Some((vectors, lanes)) => (vectors[lanes[lane].0], lanes[lane].1),
            None => (bundle[member], lane),
        };
        let origins: Vec<_> = self.lanes.iter().map(origin).collect();
        // What is the same in each iteration is shuffled once, ahead of the loop.
        let varies = |&&it: &&Value| {
            !matches!(function.opcode(it), Some(Splat | Pack)) && function.as_constant(it).is_none()
        };
        self.cancels |= shuffles.iter().all(Option::is_some);
        self.is_scattered |= vectors_in(&origins).iter().filter(varies).count() > 2;
        origins
    }

    /// Builds the root's vector. A leaf of scalars must be neighbouring loads, or else is packed.
    pub(super) fn build(&self, builder: &mut Builder) -> Value {
        let mut built = Vec::new();
        for (TreeNode { bundle, operands }, origins) in self.nodes.iter().zip(&self.origins) {
            let (first, ty) =
                (bundle[0], builder.function.type_of(bundle[0]).with_lanes(self.lanes.len() as u8));
            let operands: Vec<_> = operands.iter().map(|&node| built[node]).collect();
            built.push(match origins {
                Some(origins) => shuffled(builder, origins),
                None if !operands.is_empty() => self.operation(builder, bundle, ty, &operands),
                None if bundle.iter().all(|&it| it == first) => {
                    builder.instruction(Splat, ty, &[first])
                }
                None if are_neighbours(builder.function, bundle) => {
                    let access = builder.function.operands(first).to_vec();
                    builder.load(ty, &access)
                }
                None => builder.instruction(Pack, ty, bundle),
            });
        }
        built[built.len() - 1]
    }

    /// Where some members add and others subtract, as in a complex product, both are done and blended.
    fn operation(
        &self,
        builder: &mut Builder,
        bundle: &[Value],
        ty: Type,
        operands: &[Value],
    ) -> Value {
        let flags =
            bundle.iter().map(|&it| builder.function.flags(it)).reduce(|x, y| x.intersection(y));
        let mut results: Vec<(Opcode, Value)> = Vec::new();
        let mut origins = Vec::new();
        for (lane, &(member, _)) in self.lanes.iter().enumerate() {
            let opcode = builder.function.opcode(bundle[member]).expect("it is an operation");
            if results.iter().all(|(known, _)| *known != opcode) {
                results.push((
                    opcode,
                    builder.flagged(opcode, flags.unwrap_or_default(), ty, operands),
                ));
            }
            origins.extend(
                results
                    .iter()
                    .find(|(known, _)| *known == opcode)
                    .map(|&(_, result)| (result, lane)),
            );
        }
        shuffled(builder, &origins)
    }
}

/// The first operands of the bundle's members, their second ones and so on, if their operations are alike.
fn operands_by_column(function: &Function, bundle: &[Value]) -> Option<Vec<Vec<Value>>> {
    let (opcode, model) = function.operation(bundle[0])?;
    let kin = |opcode| match opcode {
        Subtract => Add,
        FloatSubtract => FloatAdd,
        _ => opcode,
    };
    let ty = function.written_type(bundle[0]);
    let is_apt =
        opcode.is_lanewise() && opcode.has_vector_form(ty.scalar) && ty.scalar.is_element();
    let mut columns = Some(vec![Vec::new(); model.len()])
        .filter(|_| is_apt && bundle.iter().any(|&it| it != bundle[0]))?;
    for &member in bundle {
        let (its_opcode, operands) = function.operation(member)?;
        if kin(its_opcode) != kin(opcode) || function.written_type(member) != ty {
            return None;
        }
        let mut operands = operands.to_vec();
        let fit = |operands: &[Value]| {
            model.iter().zip(operands).map(|(&x, &y)| likeness(function, x, y, 2)).sum::<u32>()
        };
        if its_opcode.is_commutative() && fit(&[operands[1], operands[0]]) > fit(&operands) {
            operands.reverse();
        }
        columns.iter_mut().zip(operands).for_each(|(column, operand)| column.push(operand));
    }
    Some(columns)
}

/// How well two values would go into one bundle.
fn likeness(function: &Function, x: Value, y: Value, depth: u32) -> u32 {
    match (function.operation(x), function.operation(y)) {
        _ if x == y => 2,
        (Some((first, &[x, ..])), Some((second, &[y, ..]))) if first == second => {
            match first.shape() {
                Shape::Memory | Shape::Shuffle => 1 + u32::from(x == y),
                _ if depth > 0 => 1 + likeness(function, x, y, depth - 1) / 2,
                _ => 1,
            }
        }
        _ => 0,
    }
}

fn vectors_in(origins: &[(Value, usize)]) -> Vec<Value> {
    let mut vectors: Vec<_> = origins.iter().map(|&(vector, _)| vector).collect();
    vectors.sort();
    vectors.dedup();
    vectors
}

/// The vector that has these lanes of others, which may be just one of those.
fn shuffled(builder: &mut Builder, origins: &[(Value, usize)]) -> Value {
    let mut operands = vectors_in(origins);
    let is_uniform = builder.function.as_constant(operands[0]).is_some()
        || builder.function.opcode(operands[0]) == Some(Splat);
    if operands.len() == 1
        && (is_uniform || origins.iter().enumerate().all(|(lane, origin)| origin.1 == lane))
    {
        return operands[0];
    }
    let choice = |&(vector, lane): &(Value, usize)| {
        let position = operands.binary_search(&vector).expect("it is among them");
        builder.integer(Type::I64, (position * origins.len() + lane) as i64)
    };
    let choices: Vec<_> = origins.iter().map(choice).collect();
    operands.extend(choices);
    builder.instruction(Shuffle, builder.function.type_of(operands[0]), &operands)
}
