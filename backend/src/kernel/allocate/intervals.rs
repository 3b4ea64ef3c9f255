//! Live intervals: what the scan hands out registers to.
//!
//! If the two sides of a copy are never live at once, they are *coalesced* into one interval, and the
//! copy disappears. That is how a loop's counter keeps one register, and how a two-address instruction
//! overwrites an operand that has no later use.

use std::cmp::Reverse;
use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::Lifetime;
use crate::kernel::mir::{Code, Contents, Instruction, Operand};
use crate::kernel::operations::{Field, Operation, Role};
use crate::kernel::registers::Register;

/// The weight of an interval that must have a register.
pub(in crate::kernel) const UNSPILLABLE: u64 = u64::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::kernel) struct IntervalId(u32);
entity_impl!(IntervalId, "interval");

#[derive(Clone)]
pub(in crate::kernel) struct Interval {
    /// The registers of the machine IR that it stands for.
    pub members: Vec<Register>,
    pub contents: Contents,
    pub lifetime: Lifetime,
    /// The cost of spilling it: how often it is guessed to be read or written.
    pub weight: u64,
    /// The positions at which it would need a register even if it were spilled, one instruction each.
    pub demands: Vec<Range<u32>>,
    /// A physical register that it is copied from or to.
    pub hint: Option<Register>,
    /// What the scan has given it, if it is not spilled.
    pub register: Option<Register>,
    /// If it is spilled, a tiny interval for each of its demands.
    pub pieces: Vec<IntervalId>,
}

pub(in crate::kernel) struct Intervals {
    pub all: PrimaryMap<IntervalId, Interval>,
    of_register: SecondaryMap<Register, Option<IntervalId>>,
}

impl Intervals {
    pub fn new(code: &Code, mut lifetimes: SecondaryMap<Register, Lifetime>) -> Self {
        let mut intervals = Self { all: PrimaryMap::new(), of_register: SecondaryMap::new() };
        for (register, lifetime) in lifetimes.iter_mut().filter(|(_, it)| !it.0.is_empty()) {
            let fixed = register.is_physical().then_some(register);
            intervals.of_register[register] = Some(intervals.all.push(Interval {
                members: vec![register],
                contents: code.registers[register],
                lifetime: std::mem::take(lifetime),
                weight: if fixed.is_some() { UNSPILLABLE } else { 0 },
                demands: Vec::new(),
                hint: None,
                register: fixed,
                pieces: Vec::new(),
            }));
        }
        code.copies_by_frequency().into_iter().for_each(|copy| intervals.coalesce(copy));
        for (number, (block, instruction)) in (0..).zip(code.instructions()) {
            if !intervals.is_needless(instruction) {
                intervals.weigh(instruction, 2 * number, block.frequency);
            }
        }
        intervals
    }

    pub fn id_of(&self, register: Register) -> IntervalId {
        self.of_register[register].expect("each register that is mentioned has an interval")
    }

    pub fn get(&self, register: Register) -> &Interval {
        &self.all[self.id_of(register)]
    }

    fn get_mut(&mut self, register: Register) -> &mut Interval {
        let id = self.id_of(register);
        &mut self.all[id]
    }

    /// Whether an instruction is a copy whose sides have been coalesced.
    pub fn is_needless(&self, instruction: &Instruction) -> bool {
        matches!((instruction.operation, &instruction.operands[..]),
            (Operation::Copy, &[Operand::Register(to), Operand::Register(from)])
                if self.id_of(to) == self.id_of(from))
    }

    fn coalesce(&mut self, [to, from]: [Register; 2]) {
        if to.is_physical() || from.is_physical() {
            let (fixed, other) = if to.is_physical() { (to, from) } else { (from, to) };
            self.get_mut(other).hint.get_or_insert(fixed);
            return;
        }
        let (first, second) = (self.get(to), self.get(from));
        // A constant stays apart, so that it can be made again.
        let is_constant = first.contents.constant.is_some() || second.contents.constant.is_some();
        if is_constant || first.lifetime.overlaps(&second.lifetime) {
            return;
        }
        let [kept, gone] =
            if first.members.len() > second.members.len() { [to, from] } else { [from, to] };
        let (id, gone) = (self.id_of(kept), self.get_mut(gone));
        let (members, lifetime) =
            (std::mem::take(&mut gone.members), std::mem::take(&mut gone.lifetime));
        let (bits, hint) = (gone.contents.bits, gone.hint);
        members.iter().for_each(|&member| self.of_register[member] = Some(id));
        let kept = &mut self.all[id];
        kept.members.extend(members);
        kept.lifetime.extend(lifetime);
        (kept.contents.bits, kept.hint) = (kept.contents.bits.max(bits), kept.hint.or(hint));
    }

    /// Adds what an instruction, which reads at the position `reads`, asks of its registers.
    fn weigh(&mut self, instruction: &Instruction, reads: u32, frequency: u64) {
        for reference in instruction.references().filter(|it| !it.register.is_physical()) {
            let interval = self.get_mut(reference.register);
            let constant = interval.contents.constant;
            let is_in_memory = matches!(constant, None | Some(Operand::Memory(_)));
            let needs_register = match (instruction.operation, reference.field, reference.role) {
                // A spilled constant is never stored.
                (_, _, Role::Write) if constant.is_some() => continue,
                // The arguments of a jump are mostly coalesced, and a failure is rare.
                (Operation::Jmp, ..) => continue,
                (Operation::Fail, ..) if is_in_memory => continue,
                (Operation::Copy, _, Role::Read) => false,
                (_, Field::Rm, Role::Read) => !is_in_memory,
                _ => true,
            };
            interval.weight += frequency;
            let start = reads + u32::from(reference.role == Role::Write);
            let end = reads + 1 + u32::from(reference.role != Role::Read);
            match interval.demands.last_mut() {
                _ if !needs_register => {}
                Some(last) if last.end > reads => *last = last.start.min(start)..last.end.max(end),
                _ => interval.demands.push(start..end),
            }
        }
    }
}

impl Code {
    /// Each copy between registers, as `[to, from]`, the most frequent first. Among equals the
    /// arguments of jumps come first, since a loop gains the most from keeping its registers.
    pub(in crate::kernel) fn copies_by_frequency(&self) -> Vec<[Register; 2]> {
        let mut copies = Vec::new();
        for (block, instruction) in self.instructions() {
            let (rank, targets) = match (instruction.operation, instruction.operands.first()) {
                (Operation::Jmp, Some(&Operand::Label(label))) => {
                    (0, &self.blocks[label].parameters[..])
                }
                (Operation::Copy, Some(Operand::Register(to))) => (1, std::slice::from_ref(to)),
                _ => continue,
            };
            for (&to, source) in targets.iter().zip(&instruction.operands[1..]) {
                copies.extend(
                    source.register().map(|from| ((Reverse(block.frequency), rank), [to, from])),
                );
            }
        }
        copies.sort_by_key(|&(order, _)| order);
        copies.into_iter().map(|(_, copy)| copy).collect()
    }
}
