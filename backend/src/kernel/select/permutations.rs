//! The instruction `shuffle`: each register of the result takes its lanes from any of some others.
//!
//! AVX2 can permute the doublewords of one register in any way, but bytes only within each half of one.
//! So the sources are permuted one by one, and the results merged.

use loupec_ir::{Scalar, Type, Value};

use super::shuffles::of_bytes;
use super::values::part_type;
use super::{Parts, Selector};
use crate::kernel::mir::Operand::{self, Immediate};
use crate::kernel::mir::VECTOR_BYTES;
use crate::kernel::operations::Operation::*;

pub(super) const DOUBLEWORDS: Type = Type { scalar: Scalar::I32, lanes: 8 };

const HALF_BYTES: usize = VECTOR_BYTES as usize / 2;

/// In the order of `vpshufb`, this makes a byte zero.
const NO_BYTE: i64 = -1;

/// Where a piece of the result comes from: one of the sources, and a position in that.
type Choice = (usize, usize);

impl Selector<'_> {
    pub(super) fn permutation(&mut self, value: Value, operands: &[Value]) -> Parts {
        let (ty, function) = (self.held_type(value), self.function);
        let (vectors, lanes) = operands.split_at(operands.len() - usize::from(ty.lanes));
        let sources: Vec<_> = vectors.iter().flat_map(|&it| self.parts_as(it, ty)).collect();
        let (part, size) = (part_type(ty), ty.scalar.bytes() as usize);
        let (sources, per_part) = (self.in_registers(&sources, ty), usize::from(part.lanes));
        let unit = if size >= 4 && part.bytes() == VECTOR_BYTES { 4 } else { 1 };
        let pieces = |&lane: &Value| {
            let lane = function.as_integer(lane).expect("a lane is a constant") as usize;
            (0..size / unit)
                .map(move |piece| (lane / per_part, lane % per_part * size / unit + piece))
        };
        let choose = |lanes: &[Value]| match Vec::from_iter(lanes.iter().flat_map(pieces)) {
            choices if unit == 4 => self.permute_doublewords(&sources, &choices),
            choices => self.permute_bytes(&sources, &choices),
        };
        lanes.chunks(per_part).map(choose).collect()
    }

    fn permute_doublewords(&mut self, sources: &[Operand], choices: &[Choice]) -> Operand {
        let needed = distinct(choices.iter().map(|&(source, _)| source));
        let picks_alike = |lane: usize| {
            choices[lane] == (needed[lane / 4], choices[lane % 2].1 + lane % 4 / 2 * 4)
        };
        if needed.len() == 2 && (0..8).all(picks_alike) {
            // Two of each half, as the even lanes are.
            let pair = choices[0].1 | choices[1].1 << 2;
            let operands =
                [sources[needed[0]], sources[needed[1]], Immediate((pair | pair << 4) as i64)];
            let picked = self.compute(Vshufps, DOUBLEWORDS, &operands);
            return self.compute(Vpermq, DOUBLEWORDS, &[picked, Immediate(0b11_01_10_00)]);
        }
        // If no two sources give from the same position, they can be merged before they are permuted.
        let is_apart = choices.iter().all(|x| choices.iter().all(|y| x.1 != y.1 || x.0 == y.0));
        let permuted = |this: &mut Self, whole: Operand| {
            let position = |lane: usize| choices[lane].1;
            if (0..8).all(|lane| position(lane) == lane) {
                whole
            } else if (0..4).all(|lane| position(lane + 4) == position(lane) + 4) {
                // It is quicker to stay within each half.
                let order = (0..4).map(|lane| position(lane) << (2 * lane)).sum::<usize>();
                this.compute(Vshufps, DOUBLEWORDS, &[whole, whole, Immediate(order as i64)])
            } else {
                let order = this.pooled(Scalar::I32, |lane| position(lane) as i64);
                this.compute(Vpermd, DOUBLEWORDS, &[order, whole])
            }
        };
        let mut merged = None;
        for source in needed {
            let own = (0..8).filter(|&lane| choices[lane].0 == source);
            let taken = own
                .map(|lane| 1 << if is_apart { choices[lane].1 } else { lane })
                .fold(0, |x, y| x | y);
            let next = if is_apart { sources[source] } else { permuted(self, sources[source]) };
            merged = Some(merged.map_or(next, |others| {
                self.compute(Vpblendd, DOUBLEWORDS, &[others, next, Immediate(taken)])
            }));
        }
        let merged = merged.expect("a lane has a source");
        if is_apart { permuted(self, merged) } else { merged }
    }

    /// In each round, each half of the result takes what it needs from one half of a source.
    fn permute_bytes(&mut self, sources: &[Operand], choices: &[Choice]) -> Operand {
        let ty = of_bytes(choices.len().max(HALF_BYTES) as u32);
        let half_of = |&(source, byte): &Choice| (source, byte / HALF_BYTES);
        let needed: Vec<_> =
            choices.chunks(HALF_BYTES).map(|half| distinct(half.iter().map(half_of))).collect();
        let mut merged = None;
        for round in 0..needed.iter().map(Vec::len).fold(0, usize::max) {
            let halves: Vec<_> = needed.iter().map(|halves| halves.get(round).copied()).collect();
            let lined_up = match halves[..] {
                [Some((source, 0))] | [Some((source, 0)), None] | [None, Some((source, 1))] => {
                    sources[source]
                }
                [Some((source, 0)), Some(high)] if high == (source, 1) => sources[source],
                _ => {
                    let [low, high] =
                        [0, 1].map(|side| halves[side].or(halves[1 - side]).expect("one has work"));
                    let which = Immediate((low.1 | (2 + high.1) << 4) as i64);
                    self.compute(Vperm2i128, ty, &[sources[low.0], sources[high.0], which])
                }
            };
            let order = self.pooled(Scalar::I8, |byte| match choices.get(byte) {
                Some(choice) if halves[byte / HALF_BYTES] == Some(half_of(choice)) => {
                    (choice.1 % HALF_BYTES) as i64
                }
                _ => NO_BYTE,
            });
            let next = self.compute(Vpshufb, ty, &[lined_up, order]);
            merged = Some(merged.map_or(next, |others| self.compute(Vpor, ty, &[others, next])));
        }
        merged.expect("a lane has a source")
    }
}

/// The items in order, each once.
fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    Vec::from_iter(std::collections::BTreeSet::from_iter(items))
}
