//! A run's score, which is the same on every machine.

use std::collections::BTreeMap;

use loupec_ir::{Function, Opcode, Shape, Target, Terminator, Type, Value};

use super::cache::Caches;
use super::steps::Program;

/// The cycles that a miss adds: the way to the second level, and the way from there to memory.
const MISS_CYCLES: [u64; 2] = [10, 60];

/// How to [`measure`](super::measure).
#[derive(Clone, Copy, Debug)]
pub struct Measuring {
    /// The sizes of the two simulated caches.
    pub cache_bytes: [u64; 2],
    /// The number of operations after which the run is stopped.
    pub most_operations: Option<u64>,
}

impl Measuring {
    /// The message of a run that has reached [`most_operations`](Self::most_operations).
    pub const SPENT: &str = "the budget of operations has run out";
}

/// What a run did. A block counts in full once it is entered, and a vector operation counts once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The executed operations of each kind, the commonest first, with their cycles.
    pub kinds: Vec<(String, u64, u64)>,
    /// The number of executed operations.
    pub operations: u64,
    /// The cycles of the operations by the cost table, and of the misses.
    pub cycles: u64,
    /// The misses in the first and in the second cache.
    pub misses: [u64; 2],
    /// The part of the cycles that is due to the misses in each cache.
    pub miss_cycles: [u64; 2],
}

impl Statistics {
    pub(super) fn new(program: &Program, visits: &[u64], caches: &Caches, target: Target) -> Self {
        let mut totals = BTreeMap::<_, (u64, u64)>::new();
        for (block, &visits) in program.blocks.iter().zip(visits).filter(|&(_, &visits)| visits > 0)
        {
            let function = &program.module.functions[block.function];
            let data = &function[block.block];
            let instructions =
                data.instructions.iter().map(|&value| price(function, value, target));
            let terminator = match data.terminator {
                Terminator::Jump(_) => "jump",
                Terminator::Branch { .. } => "branch",
                Terminator::Return(_) => "return",
                _ => "unreachable",
            };
            for (kind, cycles) in instructions.chain([((terminator, false), 1)]) {
                let total = totals.entry(kind).or_default();
                *total = (total.0 + visits, total.1 + visits * cycles);
            }
        }
        let row = |((mnemonic, is_vector), (count, cycles))| {
            (format!("{mnemonic}{}", if is_vector { " (vector)" } else { "" }), count, cycles)
        };
        let mut kinds: Vec<_> = totals.into_iter().map(row).collect();
        kinds.sort_by_key(|&(_, count, _)| std::cmp::Reverse(count));
        let misses = caches.levels.each_ref().map(|cache| cache.misses);
        let miss_cycles = [0, 1].map(|level| misses[level] * MISS_CYCLES[level]);
        Self {
            operations: kinds.iter().map(|&(_, count, _)| count).sum(),
            cycles: kinds.iter().map(|&(_, _, cycles)| cycles).chain(miss_cycles).sum(),
            kinds,
            misses,
            miss_cycles,
        }
    }
}

/// An instruction's mnemonic, whether it works on vectors, and its cycles.
fn price(function: &Function, value: Value, target: Target) -> ((&'static str, bool), u64) {
    let (opcode, operands) = function.operation(value).expect("a block holds instructions");
    let result = function.type_of(value);
    let ty = match (opcode.shape(), opcode) {
        (Shape::Compare, _) => function.type_of(operands[0]),
        _ if opcode.is_store() => function.type_of(operands[0]),
        (Shape::Convert, _) => {
            std::cmp::max_by_key(result, function.type_of(operands[0]), |ty| ty.scalar.bits())
        }
        _ => result,
    };
    // Each subscript after the first hides a multiplication and an addition, until it is lowered.
    let hidden = function.access(value).map_or(0, |access| access.inner().count() as u32);
    let subscript = Opcode::Multiply.cycles(Type::I64) + Opcode::Add.cycles(Type::I64);
    ((opcode.mnemonic(), ty.is_vector()), (target.cycles(opcode, ty) + hidden * subscript).into())
}
