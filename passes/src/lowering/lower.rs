//! Lowering: subscripts become address arithmetic. See `lower.md`.

use cranelift_entity::SecondaryMap;
use loupec_ir::Opcode::*;
use loupec_ir::{Block, Builder, Function, Scalar, Type, Value};
use smallvec::SmallVec;

use crate::analysis::{LoopForest, accessed_type};
use crate::edit::{Outcome, Scope, each_function, rewrite};
use crate::{Action, Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "lower",
    summary: "Turns subscripts into address arithmetic, grouped by the loop that changes it",
    explanation: include_str!("lower.md"),
    level: Some(Level::O1),
    action: Action::Transform(|module, context| each_function(module, context, run)),
};

/// How many additions and multiplications deep a subscript is taken apart.
const DEPTH: u32 = 6;

/// `factor` times the product of some values.
#[derive(Clone)]
struct Summand {
    values: SmallVec<[Value; 2]>,
    factor: i64,
}

/// The position of an element, as a sum of terms. It wraps, as addresses do.
#[derive(Default)]
struct Position {
    terms: Vec<Summand>,
    constant: i64,
}

impl Position {
    /// Adds `index * scale`.
    fn add(&mut self, function: &Function, index: Value, scale: &Summand, depth: u32) {
        let times =
            |factor: i64| Summand { factor: scale.factor.wrapping_mul(factor), ..scale.clone() };
        if let Some(constant) = function.as_integer(index) {
            return self.add_term(times(constant));
        }
        let operation = function.operation(index).filter(|_| depth > 0);
        match operation {
            Some((opcode @ (Add | Subtract), &[x, y])) => {
                self.add(function, x, scale, depth - 1);
                self.add(function, y, &times(if opcode == Add { 1 } else { -1 }), depth - 1);
            }
            Some((Multiply, &[x, y])) if let Some(factor) = function.as_integer(y) => {
                self.add(function, x, &times(factor), depth - 1);
            }
            Some((ShiftLeft, &[x, y])) if let Some(count) = function.as_integer(y) => {
                self.add(function, x, &times(1 << (count & 63)), depth - 1);
            }
            _ => {
                let mut term = scale.clone();
                term.values.push(index);
                self.add_term(term);
            }
        }
    }

    fn add_term(&mut self, term: Summand) {
        if term.values.is_empty() {
            self.constant = self.constant.wrapping_add(term.factor);
        } else if let Some(like) = self.terms.iter_mut().find(|like| like.values == term.values) {
            like.factor = like.factor.wrapping_add(term.factor);
        } else {
            self.terms.push(term);
        }
    }
}

struct Lowerer {
    forest: LoopForest,
    homes: SecondaryMap<Value, Option<Block>>,
}

fn run(function: &mut Function, scope: &mut Scope) -> bool {
    if function
        .instructions()
        .all(|value| function.access(value).is_none_or(|access| access.rank() == 0))
    {
        return false;
    }
    let lowerer = Lowerer { forest: LoopForest::of(function), homes: function.defining_blocks() };
    rewrite(function, |builder, value| lowerer.lower(builder, value, scope))
}

impl Lowerer {
    fn lower(&self, builder: &mut Builder, value: Value, scope: &mut Scope) -> Outcome {
        let function = &*builder.function;
        let (Some(access), Some(opcode)) = (function.access(value), function.opcode(value)) else {
            return Outcome::Keep;
        };
        let Some(mut position) = position_of(function, value) else { return Outcome::Keep };
        position.terms.retain(|term| term.factor != 0);
        let (mut base, rank) = (access.base(), access.rank());
        let level = |term: &Summand| {
            term.values.iter().map(|&value| self.level(value, builder.block)).max()
        };
        let mut levels: Vec<_> =
            position.terms.into_iter().map(|term| (level(&term), term)).collect();
        levels.sort_by_key(|(level, term)| (*level, term.values.clone()));
        let is_one_level = levels.first().map(|first| first.0) == levels.last().map(|last| last.0);
        if rank == 1 && is_one_level && (levels.len() != 1 || levels[0].1.factor == 1) {
            return Outcome::Keep;
        }
        if rank > 1 {
            scope.applied(function, value, |words| {
                format!("`{}` became address arithmetic", words.expression(value))
            });
        }

        // Each loop adds its own part to the pointer of the loop around it, so `licm` can move
        // all but the last. That one, and the constant, fit the machine's addressing mode.
        let element: Scalar = if let Element(element) = opcode {
            element
        } else {
            accessed_type(function, value).scalar
        };
        let stored = function.operands(value)[..usize::from(opcode == Store)].to_vec();
        let ty = function.type_of(value);
        let mut index = None;
        for group in levels.chunk_by(|first, second| first.0 == second.0) {
            if let Some(outer) = index {
                base = builder.instruction(Element(element), Type::POINTER, &[base, outer]);
            }
            index =
                group.iter().fold(None, |sum, (_, term)| Some(self.add_term(builder, sum, term)));
        }
        let index = match (index, position.constant) {
            (Some(index), 0) => index,
            (Some(index), constant) => builder.binary_with(Add, index, constant),
            (None, constant) => builder.integer(Type::I64, constant),
        };
        Outcome::Replace(builder.instruction(opcode, ty, &[&stored[..], &[base, index]].concat()))
    }

    /// The depth of the innermost loop around `block` in which `value` may change.
    fn level(&self, value: Value, block: Block) -> usize {
        let Some(home) = self.homes[value] else { return 0 };
        let shared = self.forest.around(block).find(|&id| self.forest.contains(id, home));
        shared.map_or(0, |id| self.forest[id].depth)
    }

    fn add_term(&self, builder: &mut Builder, sum: Option<Value>, term: &Summand) -> Value {
        let mut values = term.values.clone();
        values.sort_by_key(|&value| self.level(value, builder.block));
        let is_subtracted = term.factor == -1 && sum.is_some();
        let mut product = values[0];
        if term.factor != 1 && !is_subtracted {
            product = builder.binary_with(Multiply, product, term.factor);
        }
        let product = values[1..]
            .iter()
            .fold(product, |product, &value| builder.binary(Multiply, value, product));
        sum.map_or(product, |sum| {
            builder.binary(if is_subtracted { Subtract } else { Add }, sum, product)
        })
    }
}

/// How many elements past its base an access with subscripts is.
fn position_of(function: &Function, value: Value) -> Option<Position> {
    let access = function.access(value)?;
    let mut position = Position::default();
    let mut stride = Summand { values: SmallVec::new(), factor: 1 };
    for inner in access.inner().rev() {
        position.add(function, inner.index, &stride, DEPTH);
        match function.as_integer(inner.extent) {
            Some(extent) => stride.factor = stride.factor.wrapping_mul(extent),
            None => stride.values.push(inner.extent),
        }
    }
    position.add(function, access.first()?, &stride, DEPTH);
    Some(position)
}
