//! Liveness: the positions at which each register holds a value that is still needed.
//!
//! Instruction n reads at position 2n and writes at 2n + 1. So a value that it reads for the last
//! time does not overlap its result, and the two can share a register.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use crate::kernel::mir::{Code, Label};
use crate::kernel::operations::Role;
use crate::kernel::registers::Register;

/// Ranges of positions, in order. Between them lie *holes*, such as the other arm of an `if`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::kernel) struct Lifetime(pub Vec<Range<u32>>);

impl Lifetime {
    pub fn start(&self) -> u32 {
        self.0[0].start
    }

    pub fn end(&self) -> u32 {
        self.0[self.0.len() - 1].end
    }

    pub fn covers(&self, position: u32) -> bool {
        self.meets(&(position..position + 1))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (fewer, more) =
            if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        fewer.0.iter().any(|range| more.meets(range))
    }

    fn meets(&self, range: &Range<u32>) -> bool {
        let next = self.0.partition_point(|own| own.end <= range.start);
        self.0.get(next).is_some_and(|own| own.start < range.end)
    }

    /// Adds some ranges, which may touch those that it has.
    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
        self.0.sort_by_key(|range| range.start);
        self.0.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        });
    }
}

/// The lifetime of each register, physical ones included.
pub(in crate::kernel) fn lifetimes(code: &Code) -> SecondaryMap<Register, Lifetime> {
    let (live_out, mut ranges) = (live_out(code), SecondaryMap::<Register, Vec<_>>::new());
    // Going backward through a block, where each live register is needed for the last time.
    let mut ends = SecondaryMap::<Register, Option<u32>>::new();
    let mut start = 0;
    for (label, block) in &code.blocks {
        let end = start + 2 * block.instructions.len() as u32;
        let mut live = live_out[label].clone();
        live.iter().for_each(|&register| ends[register] = Some(end));
        for (instruction, reads) in block.instructions.iter().zip((start..end).step_by(2)).rev() {
            let writes = reads + 1;
            for written in instruction.references().filter(|it| it.role != Role::Read) {
                let end = ends[written.register].take().unwrap_or(writes + 1);
                ranges[written.register].push(writes..end);
            }
            for read in instruction.references().filter(|it| it.role != Role::Write) {
                ends[read.register].get_or_insert(writes);
                live.push(read.register);
            }
        }
        // Even a parameter that nothing reads is written.
        block.parameters.iter().for_each(|&parameter| _ = ends[parameter].get_or_insert(start + 1));
        for &register in live.iter().chain(&block.parameters) {
            ranges[register].extend(ends[register].take().map(|end| start..end));
        }
        start = end;
    }
    let mut lifetimes = SecondaryMap::<Register, Lifetime>::new();
    for (register, ranges) in ranges.iter_mut() {
        lifetimes[register].extend(Lifetime(std::mem::take(ranges)));
    }
    lifetimes
}

/// The registers that are live at the end of each block.
///
/// Since one block has all writes of a virtual register, no fixed point is needed: it is live on every
/// path that leads back from a use to that block. A physical register never outlives its block.
fn live_out(code: &Code) -> SecondaryMap<Label, Vec<Register>> {
    let mut predecessors = SecondaryMap::<Label, Vec<Label>>::new();
    let mut homes = SecondaryMap::<Register, Option<Label>>::new();
    let mut users = SecondaryMap::<Register, Vec<Label>>::new();
    for (label, block) in &code.blocks {
        block.successors().for_each(|successor| predecessors[successor].push(label));
        block.parameters.iter().for_each(|&parameter| homes[parameter] = Some(label));
        let references = block.instructions.iter().flat_map(|instruction| instruction.references());
        for reference in references.filter(|it| !it.register.is_physical()) {
            if reference.role == Role::Write {
                homes[reference.register] = Some(label);
            } else if homes[reference.register] != Some(label) {
                users[reference.register].push(label);
            }
        }
    }
    let mut live_out = SecondaryMap::<Label, Vec<Register>>::new();
    for (register, pending) in users.iter_mut() {
        while let Some(label) = pending.pop() {
            for &predecessor in &predecessors[label] {
                if live_out[predecessor].last() != Some(&register) {
                    live_out[predecessor].push(register);
                    pending.extend((homes[register] != Some(predecessor)).then_some(predecessor));
                }
            }
        }
    }
    live_out
}
